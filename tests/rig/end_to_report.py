"""Measures the time from a program's last line to its report, with a full history.

Usage: end_to_report.py PYTHON SNAPVIZ...

Name the release first, to see how much faster the others are. docs/record.md has the figures.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from overhead import PROGRAM, RUNS, STEPS


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(snapviz: str, python: str) -> tuple[float, float]:
    """Seconds on the processor, which a busy machine disturbs less, and on the clock."""
    command = [str(Path(snapviz).resolve()), "record", "-q", "--", python, "-c", PROGRAM]
    with tempfile.TemporaryDirectory() as folder:
        before = processor_time()
        figures = json.loads(subprocess.check_output([*command, str(STEPS)], cwd=folder))
        waited = time.time() - figures["ended"]
        if not Path(folder, "snapviz-recording", "report.html").exists():
            sys.exit(f"{snapviz} wrote no report")
        return processor_time() - before - figures["processor time"], waited


def main(python: str, programs: list[str]) -> None:
    # In turns, so that a busy spell on the machine falls on all alike.
    rounds = [[measure(snapviz, python) for snapviz in programs] for _ in range(RUNS)]
    medians = [
        [statistics.median(times) for times in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]
    for snapviz, (processor, clock) in zip(programs, medians, strict=True):
        print(
            f"{snapviz}: {processor:.2f} s on the processor ({medians[0][0] / processor:.2f}x),"
            f" {clock:.2f} s on the clock ({medians[0][1] / clock:.2f}x)"
        )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
