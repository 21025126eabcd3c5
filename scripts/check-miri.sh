#!/usr/bin/env bash
# Runs Host's sorts and primitives on short inputs under Miri, which detects undefined behaviour.
# Needs no GPU. Install Miri with: rustup toolchain install nightly --component miri,rust-src
set -euo pipefail
cd "$(dirname "$0")/.."

export THRUSTLE_CUDA=off
# rayon's threads outlive the tests, and its queues break the rules of Stacked Borrows.
export MIRIFLAGS="-Zmiri-tree-borrows -Zmiri-ignore-leaks -Zmiri-permissive-provenance"
# With two processors the pool has two threads, so Miri looks for data races too.
MIRIFLAGS+=" -Zmiri-num-cpus=2"
cargo +nightly miri test --locked --package thrustle --lib "$@" host::tests::short
