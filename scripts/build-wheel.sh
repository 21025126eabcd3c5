#!/usr/bin/env bash
# Builds the Python package's source distribution, and from that a wheel for glibc 2.28, into dist/.
# Needs cargo, pip, and micromamba, which fetches a C++ compiler for that glibc from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/target/wheel-tools
if [[ ! -e $tools/bin/maturin ]]; then
  micromamba create --quiet --yes --prefix "$tools" --channel conda-forge \
    python=3.12 pip gxx_linux-64=12 sysroot_linux-64=2.28
  "$tools/bin/pip" install --quiet 'maturin>=1.9.4,<2'
fi

compiler=$tools/bin/x86_64-conda-linux-gnu
export PATH=$tools/bin:$PATH CC=$compiler-gcc CXX=$compiler-g++ NVCC_CCBIN=$compiler-g++
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=$compiler-gcc
# conda's compiler would record its own folder in the library's search path.
sed -i 's|%{!static:-rpath [^}]*}||' "$("$CC" -print-file-name=specs)"
# The libstdc++ of systems with that glibc is older than this compiler's.
export CXXSTDLIB=static:-bundle=stdc++
# With this, maturin fails if the wheel needs anything that such a system lacks.
export MATURIN_PEP517_ARGS='--compatibility manylinux_2_28 --auditwheel check'

rm -rf dist
maturin sdist --manifest-path integrations/python/Cargo.toml --out dist
pip wheel --no-deps --no-cache-dir --wheel-dir dist dist/*.tar.gz
ls -l dist
