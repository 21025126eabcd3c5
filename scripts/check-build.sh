#!/usr/bin/env bash
# Builds and starts a program on the kinds of machine that break CUDA crates, each one imitated.
# Needs a toolkit in CUDA_HOME, and no GPU.
set -euo pipefail
cd "$(dirname "$0")/.."

# For a dev build that sorts on either executor.
readonly LARGEST_PROGRAM=8400000
nvcc=${CUDA_HOME:?set it to a toolkit}/bin/nvcc
mock=$(mktemp -d)
trap 'rm -r "$mock"' EXIT
export THRUSTLE_CUDA=require

# The command must print the text, and end with the status.
says() {
  local expected=$1 text=$2 output status=0
  shift 2
  output=$("$@" 2>&1) || status=$?
  if [[ $status != "$expected" || $output != *"$text"* ]]; then
    printf '%s\nexpected status %s, and the words: %s\n' "$output" "$expected" "$text" >&2
    return 1
  fi
}
refused() { says 101 "$@"; }

echo "A program that sorts"
build=(cargo build --quiet --locked --package thrustle --example sort_by_key)
"${build[@]}"
program=${CARGO_TARGET_DIR:-target}/debug/examples/sort_by_key
strip -o "$mock/stripped" "$program"
if (($(stat --format %s "$mock/stripped") > LARGEST_PROGRAM)); then
  echo "$program has more than $LARGEST_PROGRAM bytes when stripped" >&2
  exit 1
fi

echo "Driver 535"
echo 'int cuDriverGetVersion(int* version) { *version = 12020; return 0; }' |
  cc -x c - -shared -fPIC -o "$mock/libcuda.so.1"
LD_LIBRARY_PATH=$mock says 0 'or later was found, but one for 12.2' "$program"

echo "sm_120, where a kernel that calls into the driver takes gigabytes of stack for good"
# Only this source has instructions that ptxas could turn into such a call.
bridges=$("${build[@]}" --message-format json |
  grep -o '"out_dir":"[^"]*/build/thrustle-[0-9a-f]*/out' | cut -d '"' -f 4)/cxxbridge/include
sample_sort=(-std=c++17 --expt-relaxed-constexpr -I cpp -I "$bridges" cpp/sort/sample_sort.cu)
"$nvcc" "${sample_sort[@]}" -arch=sm_120 -cubin -o "$mock/kernels.cubin"
if grep --quiet __cuda_syscall "$mock/kernels.cubin"; then
  echo "the sample sort calls __cuda_syscall on sm_120" >&2
  exit 1
fi

echo "CUDA 13.0, whose compiler never finishes some loops over shared addresses"
python3 -m pip install --quiet --disable-pip-version-check --target "$mock/cuda-13.0" \
  'cuda-toolkit[nvcc,cccl,cudart,crt,nvvm]==13.0.2'
timeout 200 "$mock/cuda-13.0/nvidia/cu13/bin/nvcc" "${sample_sort[@]}" -arch=compute_75 -ptx -o "$mock/kernels.ptx"

check=(cargo check --locked --package thrustle)

echo "glibc 2.42, whose math.h declares rsqrt"
cat >"$mock/features.h" <<'END'
#include_next <features.h>
#undef __GLIBC_MINOR__
#define __GLIBC_MINOR__ 42
END
cat >"$mock/math.h" <<'END'
#include_next <math.h>
extern "C" double rsqrt(double) noexcept;
extern "C" float rsqrtf(float) noexcept;
END
echo '#include <math.h>' >"$mock/uses_math.cu"
"$nvcc" -I "$mock" -c "$mock/uses_math.cu" -o "$mock/uses_math.o"
# The error that older toolkits give there.
echo 'void declared_twice(); void declared_twice() noexcept;' >"$mock/contradiction.h"
NVCC_APPEND_FLAGS="-include $mock/contradiction.h" refused 'use CUDA 13.2 or later' "${check[@]}"

echo "No nvcc, and a C++ compiler that it rejects"
env -u THRUSTLE_CUDA NVCC=/nonexistent "${check[@]}" --quiet
NVCC=/nonexistent refused 'THRUSTLE_CUDA=require, but' "${check[@]}"
NVCC_CCBIN=false refused 'set NVCC_CCBIN' "${check[@]}"

echo "A GPU newer than nvcc, whose PTX the failed command shows"
newest=$("$nvcc" --list-gpu-arch | sort -V | tail -n 1)
CUDAARCHS=999 NVCC_CCBIN=false refused "code=$newest" "${check[@]}"

echo "Windows, where no toolkit would help"
script=$(THRUSTLE_CUDA=off cargo check --quiet --locked --package thrustle --message-format json |
  grep -o '"[^"]*/build/thrustle-[0-9a-f]*/build-script-build"' | tr -d '"')
THRUSTLE_CUDA=auto CARGO_CFG_TARGET_OS=windows says 0 'GPUs are not supported on Windows' "$script"
