#!/usr/bin/env bash
# Runs the released commit's examples, doc tests and suite, unchanged, on today's
# library. It builds for `Host` alone, so the code that uses a GPU is only compiled.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly RELEASED=dfa17e5

if ! git cat-file -e "$RELEASED^{commit}" 2>/dev/null; then
  echo "the released commit $RELEASED is not in this clone: run git fetch --unshallow" >&2
  exit 1
fi

checkout=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target} THRUSTLE_CUDA=off
# Always the same path and file times, so that Cargo rebuilds only what has changed.
crate=$checkout/target/released
rm -rf "$crate"
mkdir -p "$crate/src"
git archive $RELEASED examples tests/suite README.md docs | tar -C "$crate" -x
cp Cargo.lock "$crate"

# The doc comments alone, with a blank line after each, since their items are the old library.
git archive $RELEASED src macros/src | tar -xO --wildcards '*.rs' |
  sed -E 's|^\s*//[/!] ?||; t; s|.*||' >"$crate/docs/api.md"
# The example of `scatter_reduce` has an index out of range, which fails as CHANGELOG.md says.
sed -zi 's/\nuse thrustle::{Host, Sum, scatter_reduce};/no_run&/' "$crate/docs/api.md"
cat >"$crate/src/lib.rs" <<'END'
#![doc = include_str!("../docs/api.md")]
#![doc = include_str!("../README.md")]
#![doc = include_str!("../docs/guide.md")]
#![doc = include_str!("../docs/comparators.md")]
#![doc = include_str!("../docs/functions.md")]
#![doc = include_str!("../docs/algorithms.md")]
#![doc = include_str!("../docs/fusion.md")]
#![doc = include_str!("../docs/equivalents.md")]
#![doc = include_str!("../docs/tables.md")]
END

# The workspace's dev profile lets the dependencies be reused.
cat >"$crate/Cargo.toml" <<END
[package]
name = "released"
edition = "2024"

[workspace]

[lints.rust]
unexpected_cfgs = "allow"

[features]
default = ["algorithms", "cudarc", "half"]
algorithms = ["thrustle/algorithms"]
cudarc = ["thrustle/cudarc"]
half = ["thrustle/half"]

[dependencies]
thrustle = { path = "$checkout" }
half = "2.4"
libloading = "0.8"

$(git show $RELEASED:Cargo.toml | sed -n '/^\[dev-dependencies\]/,/^$/p')

[[test]]
name = "suite"
harness = false

$(sed -n '/^\[profile.dev\]/,/^$/p' Cargo.toml)

[profile.dev.package."*"]
opt-level = 0

[profile.dev.package.thrustle]
opt-level = 2

# Optimising the suite would take minutes.
[profile.dev.package.released]
opt-level = 0
END

cd "$crate"
cargo test --quiet --doc
cargo build --quiet --examples
for example in examples/*.rs; do
  cargo run --quiet --example "$(basename "$example" .rs)"
done
# Each of these tests expects a behaviour whose change is in CHANGELOG.md.
changed=(
  # A division by zero, or an index out of range, fails.
  device_fn::bits::group_{0,1,2,3,4,5,6,8,9} device_fn::programs::program_
  device_fn::functions::{tables_of_every_kind,large_arrays_and_constants}
  algorithms::sources::{gathers_of_wild_indices,counts_of_any_value}
  algorithms::grouping::{integers_and_extremes,float_sums_are_nearly_exact}
  # A captured index in a branch fails only where it is reached.
  device_fn::forms::an_index_out_of_bounds_is_refused
  # A histogram takes any finite range.
  algorithms::grouping::bad_bins_are_refused
  # A search takes `rows`.
  algorithms::top_k::positions_in_rows
  # A measured call returns a stand-in.
  measuring::a_result_for_the_host_ends_the_closure
)
THRUSTLE_TEST_CAP=17011 cargo test --quiet --test suite -- "${changed[@]/#/--skip=}" --format terse
