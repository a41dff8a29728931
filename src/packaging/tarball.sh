#!/usr/bin/env bash
# Builds the tarball for Linux with glibc 2.28 or later, and prints its path.
#
# Usage: src/packaging/tarball.sh FOLDER
set -euo pipefail
folder=${1:?usage: tarball.sh FOLDER}
# shellcheck source=src/packaging/portable.sh
source "$(dirname "$0")/portable.sh"
build=${BUILD_DIR:-$checkout/build-portable}

echo "Building in $build" >&2
cmake -S "$checkout" -B "$build" "${options[@]}" >/dev/null
cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
rm -rf "$build/packages"
(cd "$build" && cpack -G TGZ -B packages >/dev/null)
mkdir -p "$folder"
tarball=$(echo "$build"/packages/*.tar.gz)
cp "$tarball" "$folder"
echo "$folder/${tarball##*/}"
