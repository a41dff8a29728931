"""`snapviz what-if`: the simulator against reruns, and the command."""

import json
import shutil
import subprocess
import unittest

from forms import MIB, block, entry, segment
from harness import FIXTURES, ROOT, SNAPVIZ, ProgramTest
from reruns import ADVICE, recording, runs

SHARED = ROOT.parent / "shared"


class Simulator(ProgramTest):
    def predicted(self, program, *words):
        return self.json("what-if", recording(program), *words)["predicted"]

    def assert_follows_its_recording(self, path, device):
        """For a whole trace on a roomy device, only the self-check can make it an estimate."""
        answer = self.json("what-if", path, "-d", device, "--capacity=1024GiB")
        caveats = " ".join(answer["caveats"])
        self.assertNotIn("This is an estimate", caveats)
        # What would have followed a fatal OOM is an estimate, however well the replay follows.
        if "What would have followed it" not in caveats:
            self.assertEqual(answer["basis"], "replay", caveats)

    def test_settings_and_capacities_give_the_peaks_of_the_reruns(self):
        for run in runs("setting"):
            with self.subTest(run["program"], conf=run["conf"], mib=run["mib"]):
                options = "--conf", run["conf"], "--capacity", run["mib"] * MIB
                predicted = self.predicted(run["program"], *options)
                for key in "fits", "allocated", "reserved":
                    self.assertEqual(predicted[key], run[key], key)
                self.assertEqual(predicted["oom_event"] is None, run["fits"])

    def test_conf_replaces_the_recorded_settings(self):
        (plain,) = runs("recording", program="graphs")
        predicted = self.predicted("graphs-collecting", "--conf=")
        self.assertEqual(predicted["reserved"], plain["reserved"])

    def test_the_ranking_agrees_with_the_reruns(self):
        ranking = self.json("what-if", recording("graphs"))
        capacities = [setting["smallest_capacity"] for setting in ranking["settings"]]
        self.assertEqual(capacities, sorted(capacities))
        smallest = {
            setting["conf"]: setting["smallest_capacity"] for setting in ranking["settings"]
        }
        self.assertLess(smallest["expandable_segments:True"], ranking["smallest_capacity"])
        self.assertNotIn("roundup_power2_divisions:4", smallest)
        smallest[""] = ranking["smallest_capacity"]
        for run in runs("setting", program="graphs"):
            if run["conf"] in smallest:
                self.assertEqual(run["mib"] * MIB >= smallest[run["conf"]], run["fits"], run)

    def test_the_largest_batch_fits_and_the_next_does_not(self):
        options = "--capacity=900MiB", "--change=expandable_segments"
        factor = self.json("what-if", recording("vision"), *options)["largest_batch_factor"]
        for tried, fits in (factor, True), (factor + 0.01, False):
            predicted = self.predicted("vision", *options, f"--change=batch={tried:.2f}")
            self.assertEqual(predicted["fits"], fits)

    def test_the_self_check_is_exact_on_the_fixtures(self):
        for path in sorted(ADVICE.glob("*.pickle.gz")):
            if self.device(path)["history"] == "whole":
                with self.subTest(path.name):
                    self.assert_follows_its_recording(path, 0)

    def test_a_late_recording_starts_from_its_first_state(self):
        (run,) = runs("recording", program="embedder")
        answer = self.json("what-if", recording("embedder"), "--capacity=16GiB")
        self.assertEqual(answer["predicted"]["reserved"], run["reserved"])
        self.assertEqual(answer["basis"], "estimate")
        (caveat,) = answer["caveats"]
        self.assertIn("when the recording began", caveat)

    @unittest.skipUnless(SHARED.is_dir(), "../shared is absent")
    def test_the_self_check_is_exact_on_every_whole_shared_trace(self):
        checked = 0
        for path in sorted([*SHARED.rglob("*.pickle"), *SHARED.rglob("*.pickle.gz")]):
            for device in self.whole_devices(path):
                with self.subTest(str(path.relative_to(SHARED)), device=device):
                    self.assert_follows_its_recording(path, device)
                    checked += 1
        self.assertGreater(checked, 100)

    def whole_devices(self, path):
        """Some files there are damaged on purpose, or are bundles or profiles."""
        done = subprocess.run(
            [SNAPVIZ, "summary", path, "--format=json"], capture_output=True, check=False
        )
        inputs = json.loads(done.stdout)["inputs"] if done.returncode == 0 else []
        return [
            device["device"]
            for device in (inputs[0]["devices"] if len(inputs) == 1 else [])
            if device["history"] == "whole"
            and device["device"] >= 0
            and device["events"] > 0
            and device["peak"]["reserved"] is not None
        ]

    def test_a_placement_that_it_cannot_reproduce_makes_an_estimate(self):
        trace = [entry("segment_alloc", 0, 20 * MIB), entry("alloc", 10 * MIB, 10 * MIB)]
        blocks = [block(0, 10 * MIB, "inactive"), block(10 * MIB, 10 * MIB)]
        path = self.save({"segments": [segment(0, blocks)], "device_traces": [trace]})
        answer = self.json("what-if", path, "--capacity=1GiB")
        self.assertEqual(answer["basis"], "estimate")
        self.assertIn("leaves the recorded addresses at event 1", answer["caveats"][0])


class Command(ProgramTest):
    def test_a_failure_names_the_first_request_that_does_not_fit(self):
        (crash,) = runs("oom", program="recommender")
        oom = self.device(recording("recommender-oom"))["ooms"][-1]
        text = self.text("what-if", recording("recommender"), "--capacity", crash["mib"] * MIB)
        text = " ".join(text.split())
        self.assertIn(f"does not fit in {crash['mib']} MiB", text)
        self.assertIn(f"{oom['site']} asks for 48.8 MiB", text)
        self.assertIn("Peak Recorded Until it fails allocated", text)

    def test_every_format_gives_the_answer(self):
        words = "what-if", recording("graphs"), "--conf=expandable_segments:True"
        for form in "text", "markdown", "html":
            self.assertIn("1.33 GiB", self.text(*words, "--format", form, "-o", "-"))

    def test_wrong_usage_names_what_is_wrong(self):
        for option, named in [
            ("--conf=expandable_segment:True", "'expandable_segment'"),
            ("--conf=expandable_segments:true", "expandable_segments takes True or False"),
            ("--conf=max_split_size_mb:5", "max_split_size_mb takes"),
            ("--conf=backend:cudaMallocAsync", "backend takes native"),
            ("--change=checkpoints", "did you mean checkpoint?"),
            ("--change=batch=0", "'batch=0'"),
            ("--capacity=lots", "--capacity"),
        ]:
            with self.subTest(option):
                self.assertIn(named, self.error("what-if", recording("graphs"), option, status=2))

    def test_a_change_is_given_once(self):
        words = "what-if", recording("graphs"), "--change=batch=2", "--change=batch=3"
        self.assertIn("batch=3 repeats", self.error(*words, status=2))

    def test_what_cannot_be_replayed_is_refused_in_one_line(self):
        for name in "profile-chrome.json", "profile-levels.json", "profile-raw.json":
            line = self.error("what-if", FIXTURES / "forms" / name, status=3)
            self.assertIn(f"{name}: cannot be replayed: a profiler export", line)
        path = self.save({"segments": [segment(0, [block(0, 2 * MIB)])], "device_traces": [[]]})
        self.assertIn("it has no history", self.error("what-if", path, "-q", status=3))

    def test_the_command_wins_over_a_file_of_its_name(self):
        shutil.copy(recording("graphs"), self.folder / "what-if")
        self.call("what-if", status=2)
        self.assertEqual(self.json("what-if", "what-if")["path"], "what-if")
