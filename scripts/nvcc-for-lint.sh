#!/usr/bin/env bash
# Stands in for nvcc while clippy checks thrustle-candle's feature `cuda`. candle's own kernels take
# many minutes to compile, and a lint needs only their files to exist.
set -euo pipefail

kernel=$(basename -- "${*: -1}" .cu)
while [[ $# != 0 ]]; do
  case $1 in
    -o) touch "$2" ;;
    --output-directory) touch "$2/$kernel.ptx" ;;
  esac
  shift
done
