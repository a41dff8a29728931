"""The recordings in tests/fixtures/advice, and what PyTorch counted when they were run again."""

import json

from harness import FIXTURES

ADVICE = FIXTURES / "advice"
RUNS = [json.loads(line) for line in (ADVICE / "reruns.jsonl").read_text().splitlines()]


def recording(name):
    return ADVICE / f"{name}.pickle.gz"


def runs(kind, **wanted):
    found = [run for run in RUNS if run["kind"] == kind and wanted.items() <= run.items()]
    assert found, (kind, wanted)
    return found


def change_options(run):
    return [f"--change={name}" for name in run["changes"].split()]
