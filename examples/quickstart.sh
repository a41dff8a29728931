#!/usr/bin/env bash
# Builds snapviz, installing missing packages first, and renders a bundled recording.
# That comes from PyTorch over a stand-in driver; see remake.sh.
set -euo pipefail
cd "$(dirname "$0")/.."

third_party/install.sh build
cmake -S . -B build >/dev/null
echo "Building build/snapviz"
cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
build/snapviz examples/snapshots/training.pickle.gz -o build/example.html
