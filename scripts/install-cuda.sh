#!/usr/bin/env bash
# Installs the CUDA toolkit that thrustle is tested with, from NVIDIA's wheels, into one folder.
# Needs pip, but no root, driver or GPU. Prints the value for CUDA_HOME:
#
#   export CUDA_HOME=$(scripts/install-cuda.sh ~/cuda)
set -euo pipefail

readonly VERSION=13.4.3

if [[ $# != 1 || $1 == -* ]]; then
  echo "usage: $0 FOLDER" >&2
  exit 2
fi

folder=$(realpath -m -- "$1")
stamp=$folder/installed-$VERSION
if [[ ! -e $stamp ]]; then
  if [[ -n $(ls -A "$folder" 2>/dev/null) ]]; then
    echo "$folder holds something other than CUDA $VERSION: name an empty or new folder" >&2
    exit 1
  fi
  python3 -m pip install --quiet --disable-pip-version-check --only-binary :all: \
    --target "$folder" "cuda-toolkit[nvcc,cccl,cudart,nvrtc,crt,nvvm,nvtx]==$VERSION" >&2
  touch "$stamp"
fi
echo "$folder/nvidia/cu13"
