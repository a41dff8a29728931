"""The README's commands and the examples folder do what they say."""

import json
import os
import pickle
import re
import shutil
import subprocess
from pathlib import Path

from harness import ROOT, SNAPVIZ, ProgramTest, example
from simulate.scenarios import SCENARIOS


class Examples(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples", self.folder / "examples")

    def shell(self, command, status=0):
        variables = {**os.environ, "PATH": f"{Path(SNAPVIZ).parent}:{os.environ['PATH']}"}
        done = subprocess.run(
            ["bash", "-ec", command],
            cwd=self.folder,
            env=variables,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def test_the_snapshots_are_what_their_generator_makes(self):
        for name, scenario in SCENARIOS.items():
            path = self.folder / "examples" / "snapshots" / f"{name}.pickle"
            self.assertEqual(pickle.loads(path.read_bytes()), scenario(), name)

    def test_the_readmes_commands_run(self):
        stand_ins = {
            "snapshot": "training",
            "before": "training",
            "after": "fused-attention",
            "ranks/0": "leak",
        }
        for name, scenario in stand_ins.items():
            self.save(example(scenario).read_bytes(), f"{name}.pickle")
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
        commands = re.findall(r"^snapviz .*", "".join(blocks), re.M)
        self.assertGreater(len(commands), 4)
        for command in commands:
            self.assertTrue(self.shell(command))

    def test_render_all(self):
        self.shell("examples/render-all.sh pages")
        self.assertEqual(len(list((self.folder / "pages").glob("*.html"))), 4)

    def test_the_makefile_reports_and_gates(self):
        self.assertIn("3 passed", self.shell("make -C examples/make report gate"))
        leaky = "make -C examples/make clean gate TRAIN='cp ../snapshots/simulated-leak.pickle'"
        self.assertIn("FAILED", self.shell(leaky, status=2))

    def test_ranks_are_summarised_in_parallel_and_merged(self):
        self.shell("HOME=$PWD examples/ranks/parallel.sh examples/snapshots 'the output'")
        merged = json.loads(self.shell("snapviz summary 'the output/summaries' --format json"))
        self.assertEqual(merged, self.json("summary", "examples/snapshots"))
        self.assertIn("Out of memory", (self.folder / "the output" / "ranks.html").read_text())

    def test_the_slurm_script_summarises_its_rank(self):
        self.save(example("leak").read_bytes(), "run/rank7_memory_snapshot.pickle")
        self.shell("SLURM_ARRAY_TASK_ID=7 examples/ranks/slurm-array.sh run out")
        self.assertEqual(
            self.device(self.folder / "out" / "rank7.json"), self.device(example("leak"))
        )
