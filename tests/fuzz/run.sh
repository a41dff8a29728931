#!/usr/bin/env bash
# Builds the libFuzzer targets with sanitizers and runs each one. Needs clang and its runtime.
#
# Usage: tests/fuzz/run.sh [SECONDS] [pickle|json|wrappings|runs|settings]...
# An input that breaks something is left in build-fuzz; make it a case in tests/unit/test_load.c.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(pickle json wrappings runs settings)

cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DSNAPVIZ_FUZZ=ON -DSNAPVIZ_SANITIZE=address,undefined
cmake --build build-fuzz --parallel "$(nproc)"
for target in "${targets[@]}"; do
    corpus=build-fuzz/corpus-$target
    mkdir -p "$corpus"
    case $target in
    runs)
        PYTHONPATH=tests python3 -B tests/fuzz/seed_runs.py "$corpus"
        words=(build-fuzz/tests/fuzz/fuzz_pickle "$corpus" -max_len=262144)
        ;;
    settings)
        words=(build-fuzz/tests/fuzz/fuzz_settings "$corpus" -max_len=256 -dict=tests/fuzz/settings.dict)
        ;;
    *) words=("build-fuzz/tests/fuzz/fuzz_$target" "$corpus" tests/fixtures/forms -max_len=8192) ;;
    esac
    "${words[@]}" -max_total_time="$seconds" -timeout=10 -artifact_prefix=build-fuzz/
done
