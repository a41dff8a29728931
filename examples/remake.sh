#!/usr/bin/env bash
# Records the programs in programs/ again, into snapshots/.
#
# Usage: examples/remake.sh PYTHON
#
# PYTHON has PyTorch's CUDA build. The bundled snapshots come from PyTorch 2.10 over a stand-in
# driver, not from a GPU: the allocator and the stacks are real, and the times are the host's. That
# driver takes its capacity from FAKE_CUDA_MIB. On a GPU, fragmentation.py needs one of 6 GiB to fail.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
python=$(realpath --no-symlinks "$(command -v "${1:?usage: remake.sh PYTHON}")")
snapviz=$(realpath "${SNAPVIZ:-$here/../build/snapviz}")

# Stacks name the folder that a program ran in, so that is not the checkout.
job=/tmp/snapviz-example
mkdir "$job"
trap 'rm -rf "$job"' EXIT
cd "$job"
cp "$here"/programs/*.py .

# record NAME PROGRAM DEVICE_MIB [EXPECTED_STATUS]
record() {
    local status=0
    FAKE_CUDA_MIB=$3 "$snapviz" record -q -o "$1" -- "$python" -B "$2" >log 2>&1 || status=$?
    if ((status != ${4:-0})); then
        cat log >&2
        echo "$2 ended with status $status, not ${4:-0}" >&2
        exit 1
    fi
    gzip -9 --no-name <"$1/rank0.snapviz.pickle" >"$here/snapshots/$1.pickle.gz"
}

record training train.py 16384
record leak leak.py 16384
record fragmentation fragmentation.py 6144 1
patch --quiet <"$here/programs/after.patch"
record patched train.py 16384
