#!/usr/bin/env bash
# Summarises each rank's snapshot under GNU parallel, then merges the summaries into one page.
# Add --sshlogin to the parallel command to summarise each snapshot on the node where it lies.
#
# Usage: examples/ranks/parallel.sh SNAPSHOT_FOLDER OUTPUT_FOLDER
set -euo pipefail
snapviz=${SNAPVIZ:-snapviz}
snapshots=${1:?the folder of snapshots}
output=${2:?the folder for the results}

mkdir -p "$output/summaries"
# Hidden folders are passed over: `snapviz record` keeps the run before in one.
find "$snapshots" -mindepth 1 -name '.*' -prune -o \( -name '*.pickle' -o -name '*.pickle.gz' \) \
    -print0 | sort -zV |
    parallel -0 --quote "$snapviz" summary --jobs 1 {} -o "$output/summaries/{#}.json"
"$snapviz" report "$output/summaries" -o "$output/ranks.html"
