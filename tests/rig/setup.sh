#!/usr/bin/env bash
# Installs PyTorch's CUDA build and the stand-in driver, and writes FOLDER/python, which runs them
# together. README.md describes the rig.
#
# Usage: tests/rig/setup.sh FOLDER [current|2.10|2.5|2.1]
#        tests/rig/setup.sh FOLDER extra RIG
#
# `extra` adds TRL, DeepSpeed and bitsandbytes to the packages of another rig, which it leaves as it
# is. This needs x86-64 Linux, gcc and Python 3.11, and about 7 GB of disk for each version.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: setup.sh FOLDER [current|2.10|2.5|2.1|extra RIG]}/lib"
rig=$(realpath "$1")
version=${2:-current}
python=$rig/env/bin/python

install() { "$python" -m pip install --quiet --no-cache-dir --disable-pip-version-check "$@"; }
packages_of() { "$1" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }

install_pytorch() {
    python3.11 -m venv "$rig/env"
    install "$@"
}

install_beside() {
    "$1/env/bin/python" -m venv "$rig/env"
    packages_of "$1/env/bin/python" >"$(packages_of "$python")/rig.pth"
    install "${@:2}"
}

case $version in
current) install_pytorch torch numpy transformers accelerate peft ;;
2.10)
    install_pytorch 'torch==2.10.*' 'transformers==4.57.*' peft accelerate lightning diffusers \
        datasets sentence-transformers
    ;;
2.5) install_pytorch 'torch==2.5.*' numpy ;;
2.1) install_pytorch 'torch==2.1.*' 'numpy<2' ;;
extra)
    base=$(realpath "${3:?extra needs the folder of another rig}")
    install_beside "$base" 'transformers==4.57.*' trl deepspeed bitsandbytes
    ;;
*)
    echo "setup.sh: there is no version '$version'" >&2
    exit 2
    ;;
esac

# The driver's types must be those of the CUDA that PyTorch was built with.
cuda=$("$python" -c 'import torch; print(torch.version.cuda)')
if [[ $cuda == 12.* ]]; then
    headers=("nvidia-cuda-runtime-cu12==$cuda.*" "nvidia-cuda-nvcc-cu12==$cuda.*")
else
    headers=("nvidia-cuda-runtime==$cuda.*" "nvidia-cuda-crt==$cuda.*")
fi
install --no-deps --upgrade --target "$rig/headers" "${headers[@]}"
includes=$(printf '%s:' "$rig"/headers/nvidia/*/include)
CPATH=${includes%:} gcc -std=gnu11 -O1 -Wall -shared -fPIC -Wl,-soname,libcuda.so.1 \
    -DVERSION=$((${cuda%.*} * 1000 + ${cuda#*.} * 10)) \
    -Wl,-Bsymbolic "$here"/driver/*.c -o "$rig/lib/libcuda.so.1"
ln -sf libcuda.so.1 "$rig/lib/libcuda.so"
ln -sf libcuda.so.1 "$rig/lib/libnvidia-ml.so.1"

cat >"$rig/python" <<END
#!/bin/sh
export LD_PRELOAD="$rig/lib/libcuda.so.1" LD_LIBRARY_PATH="$rig/lib"
export OMP_NUM_THREADS=1 HF_HUB_OFFLINE=1 USE_HUB_KERNELS=NO PATH="\$PATH:$rig/env/bin"
# Inductor compiles its kernels for real.
export TRITON_LIBCUDA_PATH="$rig/lib" LIBRARY_PATH="$rig/lib" CC=gcc TORCHINDUCTOR_COMPILE_THREADS=1
exec "$python" "\$@"
END
chmod +x "$rig/python"
"$rig/python" -c 'import torch
torch.ones(8, 8, device="cuda").sum()
print("PyTorch", torch.__version__, "on", torch.cuda.get_device_name())'
