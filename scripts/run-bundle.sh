#!/usr/bin/env bash
# Runs the programs that scripts/bundle.sh packed. It becomes bundle/run.
set -euo pipefail

usage() {
  cat >&2 <<END
usage: $0 tests [ARGUMENT...]     the suite, then the other tests that need a GPU; libtest's
                                  arguments, such as gpu::, run a part of the suite alone
       $0 tests-apart             the GPU tests, each module in a process of its own, so that
                                  a kernel fault fails no other module; prints only failures
       $0 examples                every example
       $0 benches [ARGUMENT...]   the benchmarks; see --help
       $0 unpack                  prints the folder that holds the programs

Comparators, and the example cudarc_kernels, need the toolkit's NVRTC on the library path.
END
  exit 2
}

[[ $# != 0 ]] || usage
here=$(dirname "$(realpath "$0")")
programs=$here/programs
if [[ ! $programs -nt $programs.tar.xz ]]; then
  rm -rf "$programs"
  mkdir "$programs"
  tar -C "$programs" --touch -xJf "$programs.tar.xz"
fi
export THRUSTLE_TEST_GPU=${THRUSTLE_TEST_GPU:-require}

unit_tests() { "$programs/tests/thrustle" --include-ignored on_gpu; }
arrow_tests() { "$programs/tests/against_arrow" gpu::; }

# Some tests fill the device or measure it, so they run with no other process.
tests_apart() {
  local suite=$programs/tests/suite logs module status=0 processes=()
  local alone=(gpu::{cudarc_slices,exhaustion,graphs,scratch,staged,survival}::)
  logs=$(mktemp -d)
  run_module() { timeout "${MODULE_SECONDS:-300}" "$suite" "$1" --format terse >"$logs/$1" 2>&1; }
  for module in $("$suite" gpu:: --list | grep -o '^gpu::[a-z_]*::' | sort -u); do
    if [[ " ${alone[*]} " != *" $module "* ]]; then
      run_module "$module" &
      processes+=($!)
    fi
  done
  arrow_tests >"$logs/arrow" 2>&1 || status=1
  for process in "${processes[@]}"; do wait "$process" || status=1; done
  for module in "${alone[@]}"; do run_module "$module" || status=1; done
  unit_tests >"$logs/unit" 2>&1 || status=1

  for log in "$logs"/*; do
    echo "$(basename "$log") $(grep '^test result' "$log" || echo 'crashed or timed out')"
    # After a fault every later test fails alike, so the first few failures say it all.
    grep -m 3 -A 1 --no-group-separator 'panicked at' "$log" || true
  done
  echo "The whole output is in $logs"
  return $status
}

command=$1
shift
case $command in
  tests)
    "$programs/tests/suite" "$@"
    [[ $# != 0 ]] || { unit_tests && arrow_tests; }
    ;;
  tests-apart) tests_apart ;;
  examples) for example in "$programs"/examples/*; do "$example"; done ;;
  benches) exec "$programs/benches/sorts" --bench "$@" ;;
  unpack) echo "$programs" ;;
  *) usage ;;
esac
