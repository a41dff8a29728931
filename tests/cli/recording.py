"""Runs `snapviz record` on small programs, with the stand-in for PyTorch."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from harness import SNAPVIZ, ProgramTest

MIB = 1 << 20
STAND_IN = Path(__file__).with_name("stand_in")
PRELUDE = "import os, signal, sys, time\nimport torch\nfrom torch import Tensor\n"


class RecordTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.variables = {"PATH": os.environ["PATH"], "PYTHONPATH": str(STAND_IN)}
        self.variables["PYTHONDONTWRITEBYTECODE"] = "1"

    def python(self, program, prelude=PRELUDE):
        return [
            sys.executable,
            self.save((prelude + textwrap.dedent(program)).encode(), "train.py"),
        ]

    def run_command(self, command, *words, **options):
        return self.call(
            "record", "-o", "out", *words, "--", *command, env=self.variables, **options
        )

    def record(self, program, *words, **options):
        return self.run_command(self.python(program), *words, **options)

    def start(self, command):
        """Returns once the command has printed a line."""
        process = subprocess.Popen(
            [SNAPVIZ, "record", "-o", "out", "--", *command],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(self.stop, process)
        process.stdout.readline()
        return process

    def stop(self, process):
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        with process:
            pass

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def files(self):
        return sorted(path.name for path in (self.folder / "out").iterdir())

    def path(self, stem="rank0"):
        return self.folder / "out" / f"{stem}.snapviz.pickle"

    def snapshot(self, stem="rank0"):
        return pickle.loads(self.path(stem).read_bytes())

    def reason(self):
        return self.snapshot()["snapviz"]["reason"]

    def ending(self):
        return list(self.snapshot()["snapviz"]["ending"].values())

    def peak(self, stem="rank0"):
        return self.device(self.path(stem))["peak"]["allocated"] / MIB
