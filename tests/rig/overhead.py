"""Measures what `snapviz record` costs on the host. docs/record.md has the figures.

Usage: overhead.py SNAPVIZ PYTHON
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 3
STEPS = 200  # enough to fill the history
PROGRAM = """
import json, os, resource, sys, time, torch

layer = torch.nn.TransformerEncoderLayer(256, 4, batch_first=True)
model = torch.nn.TransformerEncoder(layer, 12).cuda()
optimizer = torch.optim.AdamW(model.parameters())

def train(steps):
    for _ in range(steps):
        optimizer.zero_grad()
        model(torch.zeros(8, 128, 256, device="cuda")).sum().backward()
        optimizer.step()

def allocations():
    return torch.cuda.memory_stats()["allocation.all.allocated"]

steps = int(sys.argv[1])
train(2)
before, start = allocations(), time.process_time()
train(steps)
figures = {
    "ms a step": (time.process_time() - start) / steps * 1000,
    "allocations a step": (allocations() - before) / steps,
    "MiB resident while training": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    "ended": time.time(),
    "processor time": time.process_time(),
}
print(json.dumps(figures))
"""


def measure(launcher: list[str], python: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        printed = subprocess.check_output(
            [*launcher, python, "-c", PROGRAM, str(STEPS)], cwd=folder
        )
        figures: dict[str, float] = json.loads(printed)
        del figures["ended"], figures["processor time"]  # these are for end_to_report.py
        for snapshot in Path(folder).glob("*/*.pickle"):
            figures["MiB written"] = snapshot.stat().st_size / 2**20
    return figures


def main(snapviz: str, python: str) -> None:
    record = [str(Path(snapviz).resolve()), "record", "-q"]
    cases = {
        "not recorded": [],
        "recorded": [*record, "--"],
        "--stacks python": [*record, "--stacks", "python", "--"],
    }
    # In turns, so that a busy spell on the machine falls on all alike.
    rounds = [[measure(launcher, python) for launcher in cases.values()] for _ in range(RUNS)]
    for name, runs in zip(cases, zip(*rounds, strict=True), strict=True):
        medians = (f"{statistics.median(run[key] for run in runs):.1f} {key}" for key in runs[0])
        print(f"{name}: {', '.join(medians)}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
