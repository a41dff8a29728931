"""Savings and OOM remedies, against reruns of the programs with the advice followed."""

import gzip
import pickle
import re

from harness import ProgramTest, bundled
from reruns import ADVICE, change_options, recording, runs

# How far a prediction may be from the rerun, as a share of the recorded peak.
TOLERANCE = {"batch=0.5": 0.03, "no_grad": 0.05, "efficient_attention": 0.05, "checkpoint": 0.06}
REPLAY_TOLERANCE = 0.005


def recorded_peak(program):
    return runs("recording", program=program)[0]["allocated"]


def allowance(run):
    shares = (TOLERANCE.get(name, REPLAY_TOLERANCE) for name in run["changes"].split())
    return max(shares) * recorded_peak(run["program"])


def loaded(name):
    return pickle.loads(gzip.decompress(recording(name).read_bytes()))


class AdviceTest(ProgramTest):
    def savings(self, snapshot):
        return {saving["change"]: saving for saving in self.device(snapshot)["savings"]}

    def prose(self, snapshot):
        return " ".join(self.text("summary", snapshot).split())


class Savings(AdviceTest):
    def test_predicted_peaks_are_those_of_the_reruns(self):
        for run in runs("change"):
            with self.subTest(run["program"], changes=run["changes"]):
                answer = self.json("what-if", recording(run["program"]), *change_options(run))
                self.assertEqual(answer["recorded"]["allocated"], recorded_peak(run["program"]))
                self.assertAlmostEqual(
                    answer["predicted"]["allocated"], run["allocated"], delta=allowance(run)
                )
                is_estimate = TOLERANCE.keys() & run["changes"].split()
                self.assertEqual(answer["basis"], "estimate" if is_estimate else "replay")

    def test_a_change_is_advised_only_if_its_rerun_saves_something(self):
        for run in runs("change"):
            if " " in run["changes"]:
                continue
            with self.subTest(run["program"], change=run["changes"]):
                saving = self.savings(recording(run["program"])).get(run["changes"])
                saves = run["allocated"] < 0.99 * recorded_peak(run["program"])
                self.assertEqual(saving is not None, saves)
                if saves:
                    self.assertAlmostEqual(
                        saving["peak_after"], run["allocated"], delta=allowance(run)
                    )

    def test_each_change_names_the_line_to_edit(self):
        for program, change, code in [
            ("autoencoder", "zero_grad_first", "optimizer.zero_grad()"),
            ("tagger", "release_outputs", "logits, hidden = model(words)"),
            ("recommender", "fused_optimizer", "optimizer.step()"),
            ("tagger", "fix_leak", "history.append("),
            ("recommender", "load_on_cpu", "torch.load("),
            ("distil", "no_grad", "teacher(features)"),
            ("vision", "checkpoint", "else block(x)"),
            ("vision", "efficient_attention", "scores = q @ k"),
        ]:
            with self.subTest(change):
                saving = self.savings(recording(program))[change]
                self.assertTrue(saving["file"].endswith(f"{program}.py"), saving)
                lines = (ADVICE / "programs" / f"{program}.py").read_text().splitlines()
                self.assertIn(code, lines[saving["line"] - 1])

    def test_the_free_changes_are_replayed_together(self):
        (run,) = runs("change", changes="release_outputs fix_leak")
        row = re.search(r"All the free ones: to (\d+) MiB", self.prose(recording("tagger")))
        self.assertAlmostEqual(int(row[1]) << 20, run["allocated"], delta=allowance(run))

    def test_free_changes_lead_and_estimates_say_what_they_assume(self):
        prose = self.prose(recording("autoencoder"))
        self.assertLess(prose.index("optimizer.zero_grad()"), prose.index("torch.utils.checkpoint"))
        self.assertRegex(prose, r"\(checkpoint\): to about \d+ MiB; slower")
        answer = self.json("what-if", recording("autoencoder"), "--change=checkpoint")
        self.assertIn("each block then keeps only its input", " ".join(answer["caveats"]))

    def test_nobody_is_told_to_delete_the_loss_before_its_backward_pass(self):
        self.assertIn("before backward()", self.prose(recording("tagger")))
        prose = self.prose(recording("autoencoder"))
        self.assertIn("once it has been used", prose)
        self.assertNotIn("before backward()", prose)

    def test_a_change_that_is_made_already_says_so(self):
        answer = self.json("what-if", recording("vision"), "--change=zero_grad_first")
        self.assertEqual(answer["predicted"]["allocated"], answer["recorded"]["allocated"])
        self.assertIn("finds nothing to change", answer["caveats"][0])


class Remedies(AdviceTest):
    def oom(self, program):
        return self.device(recording(f"{program}-oom"))["ooms"][-1]

    def test_a_remedy_is_offered_only_if_its_rerun_gets_further(self):
        for run in runs("remedy"):
            with self.subTest(run["program"], remedy=run["changes"]):
                (crash,) = runs("oom", program=run["program"])
                gets_further = run["fits"] or run["requests"] > crash["requests"]
                offered = self.oom(run["program"])["remedies"]
                self.assertEqual(run["changes"] in offered, gets_further)

    def test_the_device_is_what_was_reachable(self):
        for crash in runs("oom"):
            oom = self.oom(crash["program"])
            self.assertEqual((oom["reachable"], oom["survived"]), (crash["mib"] << 20, False))

    def test_the_whole_step_is_projected(self):
        # These two die in the step that has the peak: the first one, and the last.
        for program in "recommender", "server":
            peak = recorded_peak(program)
            self.assertAlmostEqual(self.oom(program)["needed"], peak, delta=peak / 100)

    def test_a_step_that_cannot_be_projected_says_how_far_it_got(self):
        self.assertIsNone(self.oom("capture")["needed"])
        self.assertIn(", in the forward pass: capture.py", self.prose(recording("capture-oom")))

    def test_a_capture_is_told_to_empty_the_cache_first(self):
        prose = self.prose(recording("capture-oom"))
        self.assertIn("Release the cache before the capture.", prose)
        self.assertIn("torch.cuda.empty_cache()", prose)

    def test_getting_past_is_not_called_fitting(self):
        path = recording("graphs-oom")
        self.assertIn("Whether the rest of the run fits", self.prose(recording("capture-oom")))
        answer = self.json("what-if", path, "--change=expandable_segments")
        self.assertIsNone(answer["predicted"]["fits"])
        self.assertEqual(answer["capacity"], self.oom("graphs")["reachable"])
        unchanged = self.json("what-if", path, "--conf=")["predicted"]
        self.assertEqual(unchanged["oom_event"], self.oom("graphs")["event"])

    def test_the_users_other_settings_stay_in_the_string(self):
        snapshot = loaded("graphs-oom")
        snapshot["allocator_settings"]["PYTORCH_CUDA_ALLOC_CONF"] = "pinned_num_register_threads:8"
        self.assertIn(
            "=pinned_num_register_threads:8,expandable_segments:True",
            self.prose(self.save(snapshot)),
        )

    def test_windows_is_not_told_to_expand(self):
        snapshot = loaded("graphs-oom")
        for entry in snapshot["device_traces"][0]:
            for frame in entry["frames"]:
                if frame["filename"] == "graphs.py":
                    frame["filename"] = "C:\\job\\graphs.py"
        remedies = set(self.device(snapshot)["ooms"][-1]["remedies"])
        self.assertEqual(set(self.oom("graphs")["remedies"]) - remedies, {"expandable_segments"})

    def test_a_device_that_pytorch_had_to_itself_blames_nobody(self):
        prose = self.prose(bundled("fragmentation"))
        self.assertIn("Headroom: none, of 6.00 GiB", prose)
        self.assertNotIn("NCCL", prose)
