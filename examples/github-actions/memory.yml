# Copy this to .github/workflows. It expects a runner of version 2.327.1 or later with a GPU, and
# with PyTorch, snapviz and the GitHub CLI on its PATH. It is linted, but has not been run on GitHub.
name: GPU memory

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  memory:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false

      - name: Record the base branch
        working-directory: base
        run: snapviz record -o ../memory/before -- python train.py
        # This change may be the cure for an OOM there.
        continue-on-error: true

      - name: Record this change
        run: snapviz record -o memory/after -- python train.py

      # These run after a failure too: a run that died of an OOM is the one worth looking at.
      - name: Compare
        id: compare
        if: ${{ !cancelled() }}
        run: |
          cd memory
          snapviz compare {before,after}/rank0.snapviz.pickle -o compare.html
          snapviz compare {before,after}/rank0.snapviz.pickle -o compare.md
          cat compare.md >> "$GITHUB_STEP_SUMMARY"

      # A pull request from a fork has a token that cannot write. It has the job summary.
      - name: Comment on the pull request
        if: >-
          !cancelled() && steps.compare.outcome == 'success' &&
          github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          COMMENTS: repos/${{ github.repository }}/issues/${{ github.event.number }}/comments
          MARK: <!-- snapviz -->
        # The mark finds this workflow's own comment, so that each push updates it.
        run: |
          { echo "$MARK"; cat memory/compare.md; } > comment.md
          own='.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .url'
          comment=$(gh api "$COMMENTS" --paginate --jq "$own" | tail -n 1)
          if [[ -n $comment ]]; then
            gh api "$comment" --method PATCH --field body=@comment.md --silent
          else
            gh api "$COMMENTS" --field body=@comment.md --silent
          fi

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: gpu-memory
          path: memory/**/*.html

      - name: Gate
        run: snapviz check memory/after --baseline memory/before --max-growth 5% --no-oom --no-leak --strict
