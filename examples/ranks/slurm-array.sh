#!/usr/bin/env bash
# Summarises one rank for each task of a Slurm array. This has not been run on a cluster.
#
#   job=$(sbatch --parsable --array=0-511 slurm-array.sh iteration_100 summaries)
#   sbatch --dependency="afterany:$job" --wrap 'snapviz report summaries -o ranks.html'
#
#SBATCH --job-name=snapviz
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --time=5
set -euo pipefail
rank=rank${SLURM_ARRAY_TASK_ID:?run this with sbatch --array}

mkdir -p "$2"
snapviz summary "$1/${rank}_memory_snapshot.pickle" -o "$2/$rank.json"
