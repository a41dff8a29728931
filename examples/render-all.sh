#!/usr/bin/env bash
# Renders every bundled recording. They come from PyTorch over a stand-in driver; see remake.sh.
#
# Usage: examples/render-all.sh [FOLDER]    (default: build/examples)
set -euo pipefail
here=$(dirname "$0")
snapviz=${SNAPVIZ:-$here/../build/snapviz}
pages=${1:-$here/../build/examples}
snapshots=$here/snapshots

mkdir -p "$pages"
for name in finetune-oom training leak fragmentation; do
    "$snapviz" "$snapshots/$name.pickle.gz" -o "$pages/$name.html"
done
"$snapviz" compare "$snapshots/training.pickle.gz" \
    "$snapshots/patched.pickle.gz" -o "$pages/before-after.html"
