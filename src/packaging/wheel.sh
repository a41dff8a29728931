#!/usr/bin/env bash
# Builds the wheel for Linux with glibc 2.28 or later, and prints its path.
#
# Usage: src/packaging/wheel.sh FOLDER
set -euo pipefail
folder=${1:?usage: wheel.sh FOLDER}
# shellcheck source=src/packaging/portable.sh
source "$(dirname "$0")/portable.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo "Building the wheel" >&2
python3 -m venv "$scratch/environment"
SKBUILD_CMAKE_ARGS=$(IFS=';' && echo "${options[*]}") \
SKBUILD_WHEEL_TAGS=py3-none-manylinux_2_28_$(uname -m) \
    "$scratch/environment/bin/pip" wheel --quiet --disable-pip-version-check \
    --wheel-dir "$scratch" "$checkout/src/python" >&2
mkdir -p "$folder"
wheel=$(echo "$scratch"/*.whl)
cp "$wheel" "$folder"
echo "$folder/${wheel##*/}"
