#!/usr/bin/env bash
# Records cases of tests/fixtures/recorded/cases.py again: those named, or else all that are meant
# for the rig's version of PyTorch.
#
# Usage: tests/rig/record.sh RIG/python [NAME]...
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
fixtures=$here/../fixtures/recorded
python=$(realpath --no-symlinks "$(command -v "${1:?usage: record.sh RIG/python [NAME]...}")")

# Stacks name the folder that a program ran in, so that is not the checkout.
job=/tmp/snapviz-recorded
mkdir "$job"
trap 'rm -rf "$job"' EXIT
cd "$job"
cp "$here/record.py" "$fixtures/cases.py" "$fixtures"/programs/*.py .
FAKE_CUDA_MIB=4096 "$python" -B record.py "$fixtures" "${@:2}"
