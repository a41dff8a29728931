"""Runs programs that do not fit, types the summary's lines into them, and runs them again.

Usage: follow.py SNAPVIZ PYTHON [PROGRAM]...

PYTHON needs TRL, DeepSpeed and bitsandbytes. The programs are in programs/followed.py.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent / "programs" / "followed.py"
DEVICE_MIB = {"trl_sft": 4096, "trl_dpo": 1800, "qlora": 2048, "patches": 1200, "zero": 1200}
MOST_RERUNS = 2


def with_places(finding):
    """For one change it is the sentence, and not a comment, that says where the lines go."""
    if finding["change"] is None:
        return finding["paste"]
    lines = finding["paste"] or [""]
    first = next(i for i, line in enumerate(lines) if not line.startswith(("import ", "from ")))
    lines[first] = f"{lines[first]}  # {finding['remedy']}".strip()
    return lines


def advice(snapviz, python, program, lines, folder):
    """The lines to type next, or None if the program finished."""
    (folder / "lines").write_text("\n".join(lines))
    variables = {"FAKE_CUDA_MIB": str(DEVICE_MIB[program]), "FAKE_CUDA_ECHO": "1"}
    variables |= dict(line[7:].split("=", 1) for line in lines if line.startswith("export "))
    out = tempfile.mkdtemp(dir=folder)
    command = [snapviz, "record", "-q", "-o", out, "--", python, SCRIPT, program, "lines"]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if done.returncode == 0:
        return None
    if "OutOfMemoryError" not in done.stderr:
        raise RuntimeError(done.stderr[-2000:])
    summary = json.loads(subprocess.check_output([snapviz, "summary", out, "--format=json"]))
    finding = summary["inputs"][0]["devices"][0]["findings"][0]
    print(finding["text"], finding["remedy"], *finding["paste"], sep="\n    ", flush=True)
    return with_places(finding)


def follow(snapviz, python, program, folder):
    lines = []
    for reruns in range(MOST_RERUNS + 1):
        more = advice(snapviz, python, program, lines, folder)
        if more is None:
            print(f"{program}: fits after {reruns}", flush=True)
            return reruns > 0
        lines += more
    print(f"{program}: does not fit after {MOST_RERUNS}")
    return False


def main():
    snapviz, python, *programs = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        tools = os.path.abspath(snapviz), os.path.abspath(python)
        fits = [follow(*tools, program, Path(folder)) for program in programs or DEVICE_MIB]
    return int(not all(fits))


if __name__ == "__main__":
    sys.exit(main())
