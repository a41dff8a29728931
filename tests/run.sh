#!/usr/bin/env bash
# Builds snapviz and runs all its tests, installing missing packages first.
#
# Usage: tests/run.sh [CMAKE_OPTION]...    BUILD_DIR names the build folder (default: build).
set -euo pipefail
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-build}
jobs=$(getconf _NPROCESSORS_ONLN)

third_party/install.sh build test
if ! cmp -s tests/web/package-lock.json tests/web/node_modules/.installed-from; then
    echo "Installing the browser tests' npm packages in tests/web"
    npm --prefix tests/web ci --silent --no-audit --no-fund
    cp tests/web/package-lock.json tests/web/node_modules/.installed-from
fi
cmake -S . -B "$build" -DSNAPVIZ_TESTS=ON "$@"
cmake --build "$build" --parallel "$jobs"
cd "$build"
ctest --output-on-failure --no-tests=error --parallel "$jobs"
