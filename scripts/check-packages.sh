#!/usr/bin/env bash
# Packs each crate, and runs a cargo command on its package alone, outside the checkout.
#
#   scripts/check-packages.sh [COMMAND...]     with no argument, `test`
set -euo pipefail
cd "$(dirname "$0")/.."

[[ $# != 0 ]] || set -- test
checkout=$PWD
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
version=$(cargo pkgid --package thrustle | sed 's/.*[#@]//')
folders=(macros . integrations/{arrow,mpi,candle})

# No registry has this version yet, so the crates find each other in their unpacked folders.
patches=()
for name in thrustle thrustle-macros; do
  patches+=(--config "patch.crates-io.$name.path='$outside/$name-$version'")
done
# As in the workspace, so that its dependencies are reused.
profile=(--config profile.dev.debug=false --config profile.dev.opt-level=2 --config 'profile.dev.package."*".opt-level=0')

for folder in "${folders[@]}"; do
  name=$(sed -n 's/^name = "\(thrustle.*\)"/\1/p' "$folder/Cargo.toml")
  cargo package --quiet --no-verify --allow-dirty --exclude-lockfile --package "$name" \
    --manifest-path "$folder/Cargo.toml" --target-dir "$outside/packed"
  tar -C "$outside" -xzf "$outside/packed/package/$name-$version.crate"
  unpacked=$outside/$name-$version
  ls "$unpacked"/{README.md,LICENSE-MIT,LICENSE-APACHE} >/dev/null

  own=$checkout target=$checkout/target
  if [[ -e $folder/Cargo.lock && $folder != . ]]; then
    own=$checkout/$folder target=$checkout/target/integrations
  fi
  cp "$own/Cargo.lock" "$unpacked"
  echo "$name: cargo $*"
  case $name in
    thrustle-macros) used=() ;;
    thrustle) used=("${patches[@]:2}") ;;
    *) used=("${patches[@]}") ;;
  esac
  (cd "$unpacked" && CARGO_TARGET_DIR=$target cargo --quiet "${used[@]}" "${profile[@]}" "$@")
done
