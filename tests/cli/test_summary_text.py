"""`summary` as text: one screen, the action before the reason, and lines that can be pasted."""

import gzip
import json
import pickle
import re

from forms import MIB
from harness import FIXTURES, ROOT, ProgramTest, bundled
from reruns import recording
from runs import peaking

SCREEN_LINES = 50


def changed(name):
    return FIXTURES / "changes" / f"{name}.pickle.gz"


class TextTest(ProgramTest):
    def prose(self, *words):
        return " ".join(self.text(*words).split())


class OneScreen(TextTest):
    def test_no_device_takes_more_than_a_screen(self):
        paths = [*FIXTURES.rglob("*.pickle.gz"), *(ROOT / "examples").rglob("*.pickle.gz")]
        self.assertGreater(len(paths), 50)
        for path in paths:
            lines = self.text("summary", path).splitlines()
            (title,) = (i for i, line in enumerate(lines) if re.search(r", device \d+:", line))
            self.assertLessEqual(len(lines) - title, SCREEN_LINES, path)

    def test_the_parts_come_in_order(self):
        text = self.text("summary", recording("autoencoder"))
        parts = "The peak is", "  > ", "▼ peak", "At the peak", "What else would lower"
        places = [text.index(part) for part in parts]
        self.assertEqual(places, sorted(places))
        self.assertEqual(text.count("zero_grad"), 1)

    def test_after_a_crash_the_tables_are_of_the_crash(self):
        path = bundled("fragmentation")
        device = self.device(path)
        event = device["ooms"][-1]["event"]
        self.assertEqual(device["at"]["event"], event)
        saved = self.save(self.text("summary", path, "--format=json").encode(), "saved.json")
        for source in path, saved:
            self.assertIn(f"At the OOM (event {event:,})", self.text("summary", source))

    def test_holes_are_evidence_only_where_they_are_the_cause(self):
        self.assertIn("pinned by", self.prose("summary", bundled("fragmentation")))
        full = recording("recommender-oom")
        self.assertEqual(self.device(full)["ooms"][-1]["cause"], "capacity")
        self.assertNotRegex(self.prose("summary", full), "pinned by|largest free block")

    def test_json_keeps_the_evidence_that_the_text_leaves_out(self):
        finding = self.device(bundled("fragmentation"))["findings"][0]
        self.assertIn("largest holders were", finding["evidence"][-1])
        self.assertNotIn("largest holders were", self.prose("summary", bundled("fragmentation")))

    def test_a_peak_in_the_evaluation_is_called_that(self):
        prose = self.prose("summary", changed("writer-evaluates"))
        self.assertRegex(prose, r"The peak is [\d.]+ .iB, in the evaluation,")
        self.assertIn("Training itself peaks at", prose)

    def test_logits_that_lead_the_peak_are_named(self):
        self.assertIn("of that is the logits", self.prose("summary", changed("writer")))
        self.assertNotIn("logits", self.prose("summary", recording("autoencoder")))

    def test_a_traceback_that_holds_a_failed_pass_is_named(self):
        self.assertIn("except block", self.prose("summary", changed("retries")))


class Pasting(TextTest):
    def test_lines_to_paste_are_code_in_markdown(self):
        markdown = self.text("summary", recording("autoencoder"), "--format=markdown")
        self.assertIn("\n\n    optimizer.zero_grad()\n\n", markdown)

    def test_lines_to_paste_are_never_wrapped(self):
        savings = self.device(recording("autoencoder"))["savings"]
        longest = max((line for saving in savings for line in saving["paste"]), key=len)
        self.assertGreater(len(longest), 100)
        self.assertIn(f"      {longest}\n", self.text("summary", recording("autoencoder")))

    def test_a_saved_line_stays_one_line_of_code(self):
        summary = self.json("summary", recording("autoencoder"))
        for finding in summary["inputs"][0]["devices"][0]["findings"]:
            finding["paste"] = ["```\n<b>\x1b[2J"]
        path = self.save(json.dumps(summary).encode(), "saved.json")
        markdown = self.text("summary", path, "--format=markdown")
        self.assertNotRegex(markdown, "\n<b>|\x1b")


class Settings(TextTest):
    def advice(self, version, environment):
        snapshot = pickle.loads(gzip.decompress(recording("graphs").read_bytes()))
        key = {"version": 1, "torch_version": version, "environment": environment}
        return self.prose("what-if", self.save(snapshot | {"snapviz": key}))

    def test_the_variable_is_the_one_in_force(self):
        for version, variables, expected in [
            ("2.10.0", [], "PYTORCH_CUDA_ALLOC_CONF"),
            ("2.10.0", ["PYTORCH_ALLOC_CONF"], "PYTORCH_ALLOC_CONF"),
            (
                "2.10.0",
                ["PYTORCH_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"],
                "PYTORCH_CUDA_ALLOC_CONF",
            ),
            ("2.8.0", ["PYTORCH_ALLOC_CONF"], "PYTORCH_CUDA_ALLOC_CONF"),
            ("2.12.0+rocm7.1", [], "PYTORCH_HIP_ALLOC_CONF"),
        ]:
            with self.subTest(version, variables=variables):
                advice = self.advice(version, dict.fromkeys(variables, "backend:native"))
                self.assertRegex(advice, rf"export {expected}=\S*expandable_segments:True")

    def test_older_rocm_is_not_told_to_expand(self):
        for version in "2.7.1+rocm6.3", "2.12.0+rocm6.4":
            self.assertNotIn("expandable", self.advice(version, {}))

    def test_what_if_names_the_variable(self):
        prose = self.prose("what-if", recording("graphs"), "--conf=max_split_size_mb:128MB")
        self.assertIn("export PYTORCH_CUDA_ALLOC_CONF=max_split_size_mb:128MB", prose)


class Capacities(TextTest):
    def test_a_printed_capacity_fits(self):
        for name in "graphs", "autoencoder", "vision", "server":
            prose = self.prose("what-if", recording(name))
            rows = re.findall(r"([\d.]+ .iB) -[\d.]+ .iB (\w+:\w+)", prose)
            for size, conf in [(re.search(r"fits in ([\d.]+ .iB)", prose)[1], ""), *rows]:
                answer = self.json("what-if", recording(name), f"--conf={conf}", "--capacity", size)
                self.assertTrue(answer["predicted"]["fits"], (name, size, conf))

    def recorded(self, reason, peak):
        counters = {"device": 0, "peak_allocated": peak * MIB, "peak_reserved": peak * MIB}
        key = {"version": 1, "reason": reason, "devices": [counters]}
        return self.save(peaking(40) | {"snapviz": key})

    def fits(self, path, capacity):
        return self.json("what-if", path, "--capacity", capacity)["predicted"]["fits"]

    def test_a_lower_bound_fails_a_capacity_and_fits_none(self):
        path = self.recorded("request", 40)
        self.assertEqual([self.fits(path, size) for size in ("20M", "1G")], [False, None])
        self.assertIn("only lower bounds", self.prose("what-if", path, "--capacity=1G"))
        self.assertIn("needs at least 40.0 MiB", self.prose("what-if", path))

    def test_a_peak_that_only_pytorch_counted_is_given(self):
        path = self.recorded("exit", 900)
        self.assertEqual([self.fits(path, size) for size in ("500M", "1G")], [False, True])
        answer = self.json("what-if", path, "--capacity=1G", "--conf=expandable_segments:True")
        self.assertEqual(answer["predicted"]["allocated"], 900 * MIB)
        self.assertIsNone(answer["predicted"]["fits"])
        self.assertIn("PyTorch counted a peak of 900 MiB", " ".join(answer["caveats"]))
        self.assertIn("needs at least 900 MiB", self.prose("what-if", path))
