#!/usr/bin/env bash
# Summarises one rank for each task of a Slurm array. This has not been run on a cluster.
#
#   job=$(sbatch --parsable --array=0-511 slurm-array.sh step_000000000100 summaries)
#   sbatch --dependency="afterany:$job" --wrap 'snapviz report summaries -o ranks.html'
#
#SBATCH --job-name=snapviz
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --time=5
set -euo pipefail
rank=${SLURM_ARRAY_TASK_ID:?run this with sbatch --array}
snapshots=${1:?the folder of snapshots}
summaries=${2:?the folder for the summaries}

# As torchtitan names them, as it used to, and as `snapviz record` does.
shopt -s extglob nullglob
files=("$snapshots"/*(0)"$rank"_step_+([0-9]).pickle "$snapshots"/rank"$rank"[_.-]*pickle)
if ((${#files[@]} == 0)); then
    echo "$snapshots has no snapshot of rank $rank" >&2
    exit 1
fi
mkdir -p "$summaries"
snapviz summary "${files[@]}" -o "$summaries/rank$rank.json"
