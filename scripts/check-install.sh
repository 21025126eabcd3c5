#!/usr/bin/env bash
# Runs the main example as a new crate outside the checkout would: on what `cargo package` packs,
# and on a git URL. THRUSTLE_CUDA says which build to expect: off, or require.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! ${THRUSTLE_CUDA:-} =~ ^(off|require)$ ]]; then
  echo "usage: THRUSTLE_CUDA=off|require $0" >&2
  exit 2
fi

checkout=$PWD
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
export CARGO_TARGET_DIR=$checkout/target
# As in the workspace, so that its dependencies are reused.
export CARGO_PROFILE_DEV_DEBUG=false

# Makes a crate whose dependencies are the standard input, and enters it.
new_crate() {
  mkdir -p "$outside/$1/src"
  cd "$outside/$1"
  printf '[package]\nname = "%s"\nedition = "2024"\n[dependencies]\nrand = "0.9"\n' "$1" >Cargo.toml
  cat >>Cargo.toml
  cp "$checkout/Cargo.lock" .
  cp "$checkout/examples/sort_by_key.rs" src/main.rs
  cp -r "$checkout/examples/common" src
}

run_crate() {
  local output built=require
  output=$(cargo run --quiet)
  echo "$output"
  [[ $output != *'built without CUDA'* ]] || built=off
  [[ $built == "$THRUSTLE_CUDA" && $output == *"std's sort agrees"* ]]
}

cargo package --quiet --no-verify --allow-dirty --package thrustle-macros --package thrustle
version=$(cargo pkgid --package thrustle | sed 's/.*[#@]//')
for package in thrustle thrustle-macros; do
  tar -C "$outside" -xzf "$CARGO_TARGET_DIR/package/$package-$version.crate"
done
packaged="path = \"$outside/thrustle-$version\""
macros="[patch.crates-io]
thrustle-macros = { path = \"$outside/thrustle-macros-$version\" }"

# A repository of its own also holds what is not yet committed.
git init --quiet "$outside/repository"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp -a --parents -t "$outside/repository"
git -C "$outside/repository" add --all
git -C "$outside/repository" -c user.name=check -c user.email=check@localhost commit --quiet -m Check

new_crate from-package <<END
thrustle = { $packaged }
$macros
END
run_crate

new_crate from-git <<END
thrustle = { git = "file://$outside/repository" }
END
run_crate

# An application's choice of cudarc's linking and CUDA version must win, and it may make none.
[[ $THRUSTLE_CUDA == off ]] || exit 0
for features in '"dynamic-linking", "cuda-12080"' '"dynamic-loading", "cuda-13000"' ''; do
  new_crate with-cudarc <<END
thrustle = { $packaged, features = ["cudarc"] }
cudarc = { version = "0.19", default-features = false, features = [$features] }
$macros
END
  cat >src/main.rs <<'END'
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stream = cudarc::driver::CudaContext::new(0)?.default_stream();
    let mut keys = stream.clone_htod(&[2u32, 1])?;
    Ok(thrustle::sort(&mut thrustle::Gpu::from_cudarc(stream)?, &mut keys)?)
}
END
  cargo check --quiet
done

# cudarc's build panics on an nvcc that it does not know. The manual's remedy must work.
mkdir "$outside/newer"
printf '#!/bin/sh\nprintf "\\n\\n\\nCuda compilation tools, release 13.99, V13.99.0\\n"\n' >"$outside/newer/nvcc"
chmod +x "$outside/newer/nvcc"
PATH=$outside/newer:$PATH CUDARC_CUDA_VERSION=13040 cargo check --quiet
