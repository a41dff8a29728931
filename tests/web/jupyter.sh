#!/usr/bin/env bash
# Runs the example notebook in a real JupyterLab, on this machine's loopback address only.
# It is not among CI's tests, since JupyterLab is a download of about 200 MB.
#
# Usage: tests/web/jupyter.sh SNAPVIZ [ENVIRONMENT]
#
# JupyterLab is installed from PyPI into ENVIRONMENT, unless it is there already.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
SNAPVIZ=$(realpath "${1:?usage: jupyter.sh SNAPVIZ [ENVIRONMENT]}")
environment=$(realpath "${2:-$here/../../build/jupyterlab}")

[[ -d $here/node_modules ]] || npm ci --prefix "$here" --no-audit --no-fund
if [[ ! -x $environment/bin/jupyter-lab ]]; then
    python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check 'jupyterlab==4.*'
fi
SNAPVIZ=$SNAPVIZ JUPYTER_LAB=$environment/bin/jupyter-lab node --test "$here/jupyter.js"
