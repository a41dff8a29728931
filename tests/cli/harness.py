"""Runs the built program in a scratch folder. ctest sets SNAPVIZ to its path."""

import json
import os
import pickle
import subprocess
import tempfile
import unittest
from pathlib import Path

SNAPVIZ = os.environ["SNAPVIZ"]
IS_SANITIZED = bool(os.environ.get("SNAPVIZ_SANITIZE"))
ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"


def example(name):
    return ROOT / "examples" / "snapshots" / f"simulated-{name}.pickle"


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
