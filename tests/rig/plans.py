"""Runs programs that do not fit, does what each plan says, and counts the reruns until they do.

Usage: plans.py SNAPVIZ PYTHON [PROGRAM]...
       plans.py SNAPVIZ PYTHON --fixtures     remakes tests/fixtures/plans

docs/accuracy.md has the count. The programs are in programs/planned.py.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

SCRIPT = Path(__file__).resolve().parent / "programs" / "planned.py"
FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "plans"
MOST_RERUNS = 3
ROOMY_MIB = 81920


class Case(NamedTuple):
    program: str
    mib: int
    batch: int
    eval_batch: int = 1


CASES = [
    Case("writer", 8192, 32),
    Case("long_writer", 6144, 8),
    Case("patches", 4096, 256),
    Case("pyramid", 4096, 256),
    Case("table", 3072, 16384),
    Case("table", 1900, 256),
    Case("top_layers", 3072, 64),
    Case("bert", 6144, 64, 256),
    Case("gpt2", 12288, 16, 32),
    Case("t5", 4096, 48),
    Case("lightning", 8192, 32, 16),
    Case("lightning", 6144, 16, 64),
]


def run(
    snapviz: str, python: str, case: Case, options: dict[str, Any], conf: str, keep: bool = False
) -> Any:
    """The device's summary. With `keep`, the recording becomes a fixture."""
    settings = {"FAKE_CUDA_MIB": str(case.mib), "FAKE_CUDA_ECHO": "1"}
    command = [python, SCRIPT.name, case.program, *(f"{k}={v}" for k, v in options.items())]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(SCRIPT, folder)
        done = subprocess.run(
            [snapviz, "record", "-q", "-o", "run", "--", *command],
            cwd=folder,
            env=os.environ | settings | {"PYTORCH_CUDA_ALLOC_CONF": conf},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0 and "OutOfMemoryError" not in done.stderr:
            sys.exit(f"{command} fails: {done.stderr[-2000:]}")
        summary = subprocess.check_output([snapviz, "summary", "run", "--format=json"], cwd=folder)
        if keep:
            recording = Path(folder, "run", "rank0.snapviz.pickle").read_bytes()
            fixture = FIXTURES / f"{case.program}-{case.mib}.pickle.gz"
            fixture.write_bytes(gzip.compress(recording, mtime=0))
    return json.loads(summary)["inputs"][0]["devices"][0]


def make_change(options: dict[str, Any], change: str) -> None:
    name, _, value = change.partition("=")
    if name == "micro_batches":
        options["batch"] //= int(value)
        options["accumulate"] *= int(value)
    elif name in ("batch", "eval_batch"):
        options[name] = round(options[name] * float(value))
    else:
        options[name] = value or 1


def follow(snapviz: str, python: str, case: Case) -> int | None:
    """The number of reruns, or None if it never fits."""
    options = {"batch": case.batch, "accumulate": 1, "eval_batch": case.eval_batch}
    conf = ""
    print(f"{case.program} in {case.mib} MiB:", end=" ")
    for reruns in range(MOST_RERUNS + 1):
        device = run(snapviz, python, case, options, conf)
        if not device["ooms"]:
            print(f"fits in {device['peak']['allocated'] >> 20} MiB", flush=True)
            return reruns
        plan = device["plan"]
        if not plan:
            break
        print(f"{', '.join(plan['changes'])} for {plan['peak_after'] >> 20} MiB;", end=" ")
        conf = plan["conf"]
        for change in plan["changes"]:
            make_change(options, change)
    print("does not fit", flush=True)
    return None


def remake_fixture(snapviz: str, python: str, case: Case) -> dict[str, Any]:
    """What the run needs on a device that is large enough, as it is and with its first plan."""
    options = {"batch": case.batch, "accumulate": 1, "eval_batch": case.eval_batch}
    plan = run(snapviz, python, case, options, "", keep=True)["plan"]
    roomy = case._replace(mib=ROOMY_MIB)
    whole = run(snapviz, python, roomy, options, "")
    for change in plan["changes"]:
        make_change(options, change)
    return {
        "needed": whole["peak"]["allocated"],
        "floor": whole["floor"],
        "changes": plan["changes"],
        "peak_after": run(snapviz, python, roomy, options, plan["conf"])["peak"]["allocated"],
    }


def remake_fixtures(snapviz: str, python: str) -> None:
    kept = ("writer", "table", "top_layers", "bert")
    answers = {
        f"{case.program}-{case.mib}": remake_fixture(snapviz, python, case)
        for case in CASES
        if case.program in kept
    }
    # With this batch the forward pass and the optimizer's step nearly tie for the peak.
    run(snapviz, python, Case("table", ROOMY_MIB, 1400), {"batch": 1400}, "", keep=True)
    (FIXTURES / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


def main(snapviz: str, python: str, names: list[str]) -> None:
    cases = [case for case in CASES if not names or case.program in names]
    counts = [follow(snapviz, python, case) for case in cases]
    print(f"Of {len(cases)}, {counts.count(1)} fit at the first rerun and {counts.count(2)} more")
    print("at the second.")


if __name__ == "__main__":
    program = str(Path(sys.argv[1]).resolve())
    if sys.argv[3:] == ["--fixtures"]:
        remake_fixtures(program, sys.argv[2])
    else:
        main(program, sys.argv[2], sys.argv[3:])
