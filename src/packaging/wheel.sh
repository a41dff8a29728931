#!/usr/bin/env bash
# Builds the wheel for Linux with glibc 2.28 or later, and prints its path.
#
# Usage: src/packaging/wheel.sh FOLDER
set -euo pipefail
folder=${1:?usage: wheel.sh FOLDER}
# shellcheck source=src/packaging/portable.sh
source "$(dirname "$0")/portable.sh"

rm -rf "$build/stage"
cmake --install "$build" --prefix "$build/stage" --strip >/dev/null
python3 "$checkout/src/packaging/pack_wheel.py" "$build/stage" "$folder"
