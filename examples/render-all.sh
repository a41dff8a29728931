#!/usr/bin/env bash
# Renders every bundled example. They are all simulated.
#
# Usage: examples/render-all.sh [FOLDER]    (default: build/examples)
set -euo pipefail
here=$(dirname "$0")
snapviz=${SNAPVIZ:-$here/../build/snapviz}
pages=${1:-$here/../build/examples}
snapshots=$here/snapshots

mkdir -p "$pages"
for name in training leak fragmentation; do
    "$snapviz" "$snapshots/simulated-$name.pickle" -o "$pages/$name.html"
done
"$snapviz" compare "$snapshots/simulated-training.pickle" \
    "$snapshots/simulated-fused-attention.pickle" -o "$pages/before-after.html"
