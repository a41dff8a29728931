#!/usr/bin/env bash
# Records the programs in programs/ again, into snapshots/.
#
# Usage: examples/remake.sh PYTHON [NAME]...    (by default, every snapshot)
#
# PYTHON has PyTorch's CUDA build and transformers. The bundled snapshots come from PyTorch 2.10 over
# the stand-in driver of tests/rig, not from a GPU: the allocator and the stacks are real, and the
# times are the host's. That driver takes its capacity from FAKE_CUDA_MIB. On a GPU, the programs that
# are meant to fail need one of the size given below. Then run remake-pictures.sh.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
python=$(realpath --no-symlinks "$(command -v "${1:?usage: remake.sh PYTHON [NAME]...}")")
snapviz=$(realpath "${SNAPVIZ:-$here/../build/snapviz}")
wanted=" ${*:2} "

# Stacks name the folder that a program ran in, so that is not the checkout.
job=/tmp/snapviz-example
mkdir "$job"
trap 'rm -rf "$job"' EXIT
cd "$job"
cp "$here"/programs/*.py .

# record NAME PROGRAM DEVICE_MIB [EXPECTED_STATUS]
record() {
    [[ $wanted == "  " || $wanted == *" $1 "* ]] || return 0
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

# A real device loses about this much to the CUDA context.
export FAKE_CUDA_TAKEN_MIB=500
record finetune-oom finetune.py 40960 1
patch --quiet <"$here/programs/plan.patch"
PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True record finetune-fits finetune.py 40960
