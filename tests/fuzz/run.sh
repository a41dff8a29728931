#!/usr/bin/env bash
# Builds the libFuzzer targets with sanitizers and runs each one. Needs clang and its runtime.
#
# Usage: tests/fuzz/run.sh [SECONDS] [pickle|json|wrappings]...
# An input that breaks something is left in build-fuzz; make it a case in tests/unit/test_load.c.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(pickle json wrappings)

cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DSNAPVIZ_FUZZ=ON -DSNAPVIZ_SANITIZE=address,undefined
cmake --build build-fuzz --parallel "$(nproc)"
for target in "${targets[@]}"; do
    mkdir -p "build-fuzz/corpus-$target"
    "build-fuzz/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=8192 -timeout=10 \
        -artifact_prefix=build-fuzz/ "build-fuzz/corpus-$target" tests/fixtures/forms
done
