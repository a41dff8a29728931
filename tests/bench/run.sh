#!/usr/bin/env bash
# Builds snapviz and runs the benchmark. --help lists the options; docs/performance.md has the method.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

"$root/third_party/install.sh" build test
[[ -d $root/tests/web/node_modules ]] || npm --prefix "$root/tests/web" ci --silent
cmake -S "$root" -B "$root/build" >/dev/null
cmake --build "$root/build" --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
PYTHONPATH=$root/tests exec python3 -B "$root/tests/bench/bench.py" \
    --snapviz "$root/build/snapviz" --folder "$root/build/bench" "$@"
