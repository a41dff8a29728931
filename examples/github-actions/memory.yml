# Copy this to .github/workflows. It expects a runner with a GPU, PyTorch and snapviz on its PATH,
# and a train.py that takes --snapshot, like the one in the folder above.
name: GPU memory

on: pull_request

permissions:
  contents: read

jobs:
  memory:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4

      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base

      - name: Record the base branch
        working-directory: base
        run: python train.py --snapshot ../before.pickle

      - name: Record this change
        run: python train.py --snapshot after.pickle

      # These run after a failure too: a run that died of an OOM is the one worth looking at.
      - name: Report
        if: ${{ !cancelled() && hashFiles('after.pickle') != '' }}
        run: |
          mkdir -p memory
          snapviz report after.pickle -o memory/report.html
          snapviz compare before.pickle after.pickle -o memory/compare.html
          snapviz compare before.pickle after.pickle --format markdown >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gpu-memory
          path: memory

      - name: Gate
        run: snapviz check after.pickle --baseline before.pickle --max-growth 5% --no-oom --no-leak
