#!/usr/bin/env bash
# Tests `snapviz record`, installed from the wheel, against real PyTorch.
#
# Usage: tests/rig/run.sh PYTHON [UNITTEST_ARGUMENT]...
#
# PYTHON has PyTorch's CUDA build and two devices of a few GiB, which may be a stand-in driver's.
# The tests of accelerate and pytest are skipped if it cannot import those.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
RIG_PYTHON=$(realpath --no-symlinks "$(command -v "${1:?usage: run.sh PYTHON}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

wheel=$("$here/../../src/packaging/wheel.sh" "$scratch")
python3 -m venv "$scratch/environment"
"$scratch/environment/bin/pip" install --quiet --no-index --disable-pip-version-check "$wheel"
export RIG_PYTHON SNAPVIZ=$scratch/environment/bin/snapviz
"$scratch/environment/bin/python" -B "$here/test_real.py" "${@:2}"
