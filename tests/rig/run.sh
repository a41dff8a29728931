#!/usr/bin/env bash
# Tests `snapviz record` against real PyTorch.
#
# Usage: tests/rig/run.sh SNAPVIZ RIG/python [UNITTEST_ARGUMENT]...
#
# Any Python with PyTorch's CUDA build and two devices of a few GiB will do for the rig's. Tests
# that need a package which it lacks are skipped.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
SNAPVIZ=$(realpath "${1:?usage: run.sh SNAPVIZ RIG/python}")
RIG_PYTHON=$(realpath --no-symlinks "$(command -v "${2:?usage: run.sh SNAPVIZ RIG/python}")")
export SNAPVIZ RIG_PYTHON
PATH=${SNAPVIZ%/*}:$PATH PYTHONPATH=$here/../../src/python python3 -B "$here/test_real.py" "${@:3}"
