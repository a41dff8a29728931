"""Runs the built program in a scratch folder. ctest sets SNAPVIZ to its path."""

import atexit
import functools
import json
import os
import pickle
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from simulate.scenarios import SCENARIOS

SNAPVIZ = os.environ["SNAPVIZ"]
IS_SANITIZED = bool(os.environ.get("SNAPVIZ_SANITIZE"))
ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"


@functools.cache
def example(name):
    """The path of one of the simulated runs."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    path = Path(folder, f"simulated-{name}.pickle")
    path.write_bytes(pickle.dumps(SCENARIOS[name](), 4))
    return path


def bundled(name):
    """The path of a recording in the examples folder."""
    return ROOT / "examples" / "snapshots" / f"{name}.pickle.gz"


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def save(self, content, name="input.pickle"):
        """Writes bytes as they are, and anything else as the name's ending says."""
        if not isinstance(content, bytes):
            is_json = name.endswith(".json")
            content = json.dumps(content).encode() if is_json else pickle.dumps(content, 4)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def call(self, *words, status=0, **options):
        options.setdefault("input", b"")
        command = [SNAPVIZ, *map(str, words)]
        done = subprocess.run(
            command, capture_output=True, cwd=self.folder, timeout=120, check=False, **options
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def text(self, *words, **options):
        return self.call(*words, **options).stdout.decode()

    def json(self, *words, **options):
        return json.loads(self.text(*words, "--format", "json", **options))

    def summary(self, snapshot, *words):
        path = snapshot if isinstance(snapshot, Path) else self.save(snapshot)
        return self.json("summary", path, *words)["inputs"][0]

    def device(self, snapshot, *words):
        return self.summary(snapshot, *words)["devices"][-1]

    def error(self, *words, status, **options):
        """Asserts that the program fails with one line, and returns that line."""
        lines = self.call(*words, status=status, **options).stderr.decode().splitlines()
        self.assertEqual(len(lines), 1, lines)
        return lines[0]
