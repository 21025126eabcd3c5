#!/usr/bin/env bash
# Stands in for nvcc. It logs `start` and `end` to the file `calls`, with its threads and its source.
# A source that holds the word `error` fails, and one that holds `edited` changes while it compiles.
set -euo pipefail

threads=1
while [[ $# != 0 ]]; do
  case $1 in
    --version) exit ;;
    --threads=*) threads=${1#*=} ;;
    -c) source=$2 ;;
    -o) object=$2 ;;
  esac
  shift
done

echo "start $threads $source" >>calls
if grep --quiet error "$source"; then exit 1; fi
if grep --quiet edited "$source"; then echo >"$source"; fi
# The test can hold every compiler here, until it has seen enough of them start.
while [[ -e hold ]] && ((SECONDS < 60)); do sleep 0.1; done
sleep 0.2
cc -x c -c /dev/null -o "$object"
echo "end $threads $source" >>calls
