"""The README's commands and the examples folder do what they say."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import ROOT, SNAPVIZ, ProgramTest, bundled
from recording import STAND_IN


class Recordings(ProgramTest):
    """Each shows what it is there for, at lines that its program still has."""

    def line_of(self, site):
        program = ROOT / "examples" / "programs" / Path(site["file"]).name
        return program.read_text().splitlines()[site["line"] - 1]

    def test_training_has_a_saving_that_the_rerun_bears_out(self):
        before, after = (self.device(bundled(name)) for name in ("training", "patched"))
        (saving,) = (each for each in before["savings"] if each["change"] == "release_outputs")
        # The patch leaves the loss alone, which has one small block.
        self.assertAlmostEqual(saving["peak_after"], after["peak"]["allocated"], delta=512)
        self.assertEqual((before["steps"], before["leaks"], before["ooms"]), (5, [], []))

    def test_the_comparison_shows_the_patch_and_nothing_else(self):
        sites = self.json("compare", bundled("training"), bundled("patched"))["sites"]
        (changed,) = (site for site in sites if site["before"] != site["after"])
        self.assertIn("self.head(hidden)", self.line_of(changed))

    def test_the_leak_is_found(self):
        (leak,) = self.device(bundled("leak"))["leaks"]
        self.assertIn("predictions.append", self.line_of(leak))
        self.assertEqual(leak["bytes_per_step"], 4 * 128 * 32000 * 4)

    def test_the_oom_comes_from_fragmentation(self):
        (oom,) = self.device(bundled("fragmentation"))["ooms"]
        self.assertEqual(oom["verdict"], "fragmentation")
        self.assertIn("expandable_segments", oom["remedies"])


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

    def test_the_readmes_commands_run(self):
        stand_ins = {
            "snapshot": "training",
            "before": "training",
            "after": "patched",
            "ranks/0": "leak",
        }
        for name, recording in stand_ins.items():
            self.save(bundled(recording).read_bytes(), f"{name}.pickle")
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
        commands = re.findall(r"^snapviz .*", "".join(blocks), re.M)
        self.assertGreater(len(commands), 4)
        self.save(b"import torch; torch.Tensor(2); print(1)", "train.py")
        (self.folder / "python").symlink_to(sys.executable)
        for command in commands:
            self.assertTrue(self.shell(f"PATH=$PWD:$PATH PYTHONPATH={STAND_IN} {command}"))

    def test_render_all(self):
        self.shell("examples/render-all.sh pages")
        self.assertEqual(len(list((self.folder / "pages").glob("*.html"))), 5)

    def make(self, targets, program=None, status=0):
        """Trains with the stand-in for PyTorch, and notes each run in a log."""
        if program:
            log = "open('log', 'a').write('x')"
            steps = "for _ in range(5):\n  torch.Tensor(1)\n  torch.Tensor(2)\n"
            source = f"import torch; {log}\n{steps}  {program}"
            self.save(source.encode(), "examples/programs/train.py")
        return self.shell(f"PYTHONPATH={STAND_IN} make -C examples/make {targets} 2>&1", status)

    def test_the_makefile_trains_again_only_when_something_has_changed(self):
        log = self.folder / "examples" / "make" / "log"
        self.assertIn("make baseline", self.make("gate", "torch.Tensor(100)", status=2))
        self.make("baseline")
        self.assertIn("0 failed", self.make("report gate"))
        self.assertEqual(log.read_text(), "x")
        self.assertIn("FAILED", self.make("gate", "torch.Tensor(110)", status=2))
        self.make("report TRAIN='python3 -u ../programs/train.py'")
        self.assertEqual(log.read_text(), "xxx")

    def test_the_makefile_reports_on_a_run_that_dies_and_never_passes_it(self):
        self.make("baseline", "torch.Tensor(100)")
        self.make("gate", "torch.Tensor(100); exit(1)", status=2)
        self.make("gate", status=2)
        self.make("report", "torch.Tensor(2000)", status=2)
        page = self.folder / "examples" / "make" / "memory" / "report.html"
        self.assertIn("ut of memory", page.read_text())

    def test_the_notebook_runs(self):
        notebook = json.loads((ROOT / "examples" / "notebook" / "memory.ipynb").read_text())
        cells = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
        self.save("\n".join(cells).encode(), "examples/notebook/cells.py")
        printed = self.shell(f"cd examples/notebook; PYTHONPATH={ROOT}/src/python python3 cells.py")
        self.assertRegex(printed, r"Peak: .* GiB\n.* keeps [1-9]\d* MiB a step")

    def test_ranks_are_summarised_in_parallel_and_merged(self):
        self.shell("HOME=$PWD examples/ranks/parallel.sh examples/snapshots 'the output'")
        merged = json.loads(self.shell("snapviz summary 'the output/summaries' --format json"))
        self.assertEqual(merged, self.json("summary", "examples/snapshots"))
        self.assertIn("Out of memory", (self.folder / "the output" / "ranks.html").read_text())

    def test_the_slurm_script_summarises_its_rank_however_it_is_named(self):
        command = "SLURM_ARRAY_TASK_ID={} examples/ranks/slurm-array.sh {} out"
        names = ["{:06}_step_100.pickle", "rank{}_memory_snapshot.pickle", "rank{}.snapviz.pickle"]
        for folder, name in enumerate(names):
            for rank in (0, 1, 10, 11):
                self.save(bundled("leak").read_bytes(), f"{folder}/{name.format(rank)}")
            for rank in (0, 1):
                self.shell(command.format(rank, folder))
                inputs = self.json("summary", f"out/rank{rank}.json")["inputs"]
                self.assertEqual(
                    [each["path"] for each in inputs], [f"{folder}/{name.format(rank)}"]
                )
            self.shell(command.format(2, folder), status=1)
