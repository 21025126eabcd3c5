#!/usr/bin/env bash
# Builds the tests, examples and benchmarks for a GPU machine that has no Rust, into bundle/.
# Copy that folder there, and start bundle/run.
#
#   scripts/bundle.sh [tests] [examples] [benches]     with no argument, all three
#
# The build takes the usual variables, such as CUDA_HOME. Set CUDAARCHS for the other machine.
set -euo pipefail
cd "$(dirname "$0")/.."

parts=("$@")
[[ $# != 0 ]] || parts=(tests examples benches)
for part in "${parts[@]}"; do
  if [[ ! $part =~ ^(tests|examples|benches)$ ]]; then
    echo "usage: $0 [tests] [examples] [benches]" >&2
    exit 2
  fi
done

export THRUSTLE_CUDA=require
staged=$(mktemp -d)
trap 'rm -r "$staged"' EXIT

# Runs a cargo command, and stages each executable that it builds under its target's name.
stage() {
  local folder=$staged/$1 command=$2 executable name
  shift 2
  mkdir -p "$folder"
  cargo "$command" --release --features thrustle/cudarc,thrustle/half \
    --message-format json-render-diagnostics "$@" |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' |
    while read -r executable; do
      name=$(basename "$executable")
      strip -o "$folder/${name%-*}" "$executable"
    done
}

for part in "${parts[@]}"; do
  case $part in
    # The suite is large and is never timed, so it alone is compiled incrementally.
    tests)
      stage tests rustc --package thrustle --test suite -- -C incremental=target/suite-cache
      stage tests test --package thrustle --lib --no-run
      stage tests test --package thrustle-arrow --test against_arrow --no-run
      ;;
    examples)
      stage examples build --examples
      stage examples build --package thrustle-arrow --examples
      ;;
    benches) stage benches build --bench sorts --features thrustle-bench/half ;;
  esac
done

# Each executable holds the same kernels, which a window this large stores only once.
mkdir -p bundle
tar -C "$staged" -c . | xz --lzma2=preset=1,dict=128MiB >bundle/programs.tar.xz
cp scripts/run-bundle.sh bundle/run
du -h bundle/programs.tar.xz
