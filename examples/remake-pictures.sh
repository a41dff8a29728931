#!/usr/bin/env bash
# Makes the manual's pictures again, into docs/pictures, by the commands that the manual shows.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
snapviz=$(realpath "${SNAPVIZ:-$here/../build/snapviz}")
docs=$here/../docs

# A picture names its input, so the commands run beside the snapshots, where the names are short.
cd "$here/snapshots"
sed -n 's|examples/snapshots/||; s|^\$ snapviz \(.*\) -o \(.*\.png\)$|\2 \1|p' "$docs"/*.md |
    while read -r -a words; do
        "$snapviz" "${words[@]:1}" -o "$docs/pictures/${words[0]}"
    done
