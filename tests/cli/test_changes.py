"""Changes that alter how a model trains, against the reruns in tests/fixtures/changes."""

import gzip
import json
import pickle

from harness import FIXTURES, ProgramTest

CHANGES = FIXTURES / "changes"
RUNS = [json.loads(line) for line in (CHANGES / "reruns.jsonl").read_text().splitlines()]
# How far a prediction may be from the rerun, as a share of the recorded peak.
TOLERANCE = 0.03


def recording(name):
    return CHANGES / f"{name}.pickle.gz"


def peak_of(name, changes=""):
    (run,) = (run for run in RUNS if (run["recording"], run["changes"]) == (name, changes))
    return run["allocated"]


def loaded(name):
    return pickle.loads(gzip.decompress(recording(name).read_bytes()))


def frames_of(snapshot):
    return (frame for entry in snapshot["device_traces"][0] for frame in entry["frames"])


def called_from(snapshot, path, function):
    """The same run, as if a library's function had called all of it."""
    caller = {"filename": f"/env/site-packages/{path}", "name": function, "line": 1}
    for entry in snapshot["device_traces"][0]:
        if entry["frames"]:
            entry["frames"] = [*entry["frames"], caller]
    return snapshot


class ChangesTest(ProgramTest):
    def predicted(self, snapshot, changes):
        options = [f"--change={change}" for change in changes.split()]
        return self.json("what-if", snapshot, *options)["predicted"]["allocated"]

    def savings(self, snapshot, *words):
        return {saving["change"]: saving for saving in self.device(snapshot, *words)["savings"]}


class Predictions(ChangesTest):
    def test_predicted_peaks_are_those_of_the_reruns(self):
        for run in (run for run in RUNS if run["changes"]):
            name = run["recording"]
            with self.subTest(name, changes=run["changes"]):
                self.assertAlmostEqual(
                    self.predicted(recording(name), run["changes"]),
                    run["allocated"],
                    delta=TOLERANCE * peak_of(name),
                )

    def test_the_recorders_modules_and_types_give_the_same_peaks(self):
        for name, changes in [
            ("painter", "micro_batches=2 checkpoint"),
            ("painter", "pure_bf16"),
            ("matcher-adapter", "freeze"),
        ]:
            with self.subTest(name, changes=changes):
                self.assertAlmostEqual(
                    self.predicted(recording(f"{name}-named"), changes),
                    peak_of(name, changes),
                    delta=TOLERANCE * peak_of(name),
                )

    def test_changes_for_plans_are_not_listed_as_savings(self):
        listed = {name.partition("=")[0] for name in self.savings(recording("writer"))}
        self.assertIn("chunked_loss", listed)
        self.assertFalse(listed & {"micro_batches", "pure_bf16", "optimizer", "shard"})

    def test_the_evaluations_batch_is_listed_only_where_it_makes_the_peak(self):
        self.assertIn("eval_batch=0.5", self.savings(recording("writer-evaluates")))
        self.assertNotIn("eval_batch=0.5", self.savings(recording("writer")))

    def test_a_model_with_no_wide_output_has_no_loss_to_chunk(self):
        for name in "painter", "matcher":
            self.assertEqual(self.predicted(recording(name), "chunked_loss"), peak_of(name))

    def test_gradients_that_no_optimizer_owns_are_to_be_frozen_and_not_zeroed(self):
        savings = self.savings(recording("matcher-adapter"))
        self.assertIn("freeze", savings)
        self.assertNotIn("zero_grad_first", savings)
        self.assertNotIn("freeze", self.savings(recording("matcher")))

    def test_a_count_is_whole_and_a_choice_is_known(self):
        for change in "shard=1.5", "micro_batches=0", "shard", "optimizer=adam", "optimizer=1":
            with self.subTest(change):
                self.error("what-if", recording("writer"), f"--change={change}", status=2)


class Harm(ChangesTest):
    def test_losses_that_are_summed_keep_their_graphs(self):
        for name in "sums", "sums-oom":
            with self.subTest(name):
                device = self.device(recording(name))
                offered = {saving["change"] for saving in device["savings"]}
                offered.update(remedy for oom in device["ooms"] for remedy in oom["remedies"])
                self.assertFalse(offered & {"no_grad", "fix_leak", "release_outputs"})
                self.assertFalse(device["leaks"])

    def test_a_withheld_change_is_still_answered(self):
        peak = self.device(recording("sums-oom"))["peak"]["allocated"]
        self.assertLess(self.predicted(recording("sums-oom"), "no_grad"), peak / 2)

    def test_a_device_whose_peer_died_keeps_its_graph(self):
        snapshot = loaded("sums-oom")
        del snapshot["snapviz"]
        trace = snapshot["device_traces"][0]
        oom = trace.pop([entry["action"] for entry in trace].index("oom"))
        self.assertIn("no_grad", self.savings(snapshot))
        snapshot["device_traces"] = [trace, [oom]]
        self.assertNotIn("no_grad", self.savings(snapshot, "--device=0"))

    def test_a_failed_pass_is_released_before_a_retry_from_another_line(self):
        remedies = self.device(recording("retries"))["ooms"][-1]["remedies"]
        self.assertEqual(remedies[0], "release_outputs")
        self.assertNotIn("eval_batch=0.5", remedies)

    def test_a_split_batch_says_what_it_changes(self):
        def prose(name):
            return " ".join(
                self.text("what-if", recording(name), "--change=micro_batches=2").split()
            )

        self.assertRegex(prose("painter"), "[Bb]atch norm")
        self.assertRegex(prose("matcher"), "compares")
        self.assertNotRegex(prose("writer"), "[Bb]atch norm|compares")

    def test_the_blocks_to_checkpoint_are_those_that_save_most(self):
        line = self.savings(recording("guided"))["checkpoint"]["line"]
        source = (CHANGES / "programs" / "habits.py").read_text().splitlines()
        self.assertIn("x = block(x)", source[line - 1])

    def test_the_module_to_freeze_is_named(self):
        self.assertIn("Encoder.blocks", self.text("summary", recording("matcher-adapter-named")))

    def test_sgd_is_fused_only_where_it_can_be(self):
        old = loaded("decays")
        old["snapviz"]["torch_version"] = "2.1.2"
        trainers = called_from(loaded("decays"), "transformers/trainer.py", "train")
        for snapshot, price in (recording("decays"), "free"), (old, "slower"), (trainers, "slower"):
            self.assertEqual(self.savings(snapshot)["fused_optimizer"]["price"], price)

    def test_lightning_is_not_told_to_fuse_while_it_clips_under_autocast(self):
        lightnings = called_from(loaded("writer-small"), "lightning/pytorch/loops.py", "run")
        self.assertIn("fused_optimizer", self.savings(lightnings))
        clips = called_from(lightnings, "lightning/pytorch/precision.py", "clip_gradients")
        self.assertEqual(self.savings(clips)["fused_optimizer"]["price"], "slower")
        self.assertIn(
            "foreach=False", self.text("what-if", self.save(clips), "--change=fused_optimizer")
        )

    def test_sdpa_is_offered_only_to_a_model_that_shows_it_has_it(self):
        path = FIXTURES / "advice" / "vision.pickle.gz"
        for function, is_offered in ("eager_attention_forward", True), ("attend", False):
            snapshot = pickle.loads(gzip.decompress(path.read_bytes()))
            for frame in (frame for frame in frames_of(snapshot) if frame["name"] == "attend"):
                frame.update(filename="/env/site-packages/transformers/models/a.py", name=function)
            self.assertEqual("efficient_attention" in self.savings(snapshot), is_offered)

    def test_a_librarys_line_is_never_the_one_to_change(self):
        snapshot = loaded("writer")
        self.assertIn("writer.py", self.savings(snapshot)["chunked_loss"]["site"])
        for frame in frames_of(snapshot):
            if frame["filename"].endswith(("writer.py", "switches.py", "rerun.py")):
                frame["filename"] = "/env/site-packages/models/" + frame["filename"]
        sites = [saving["site"] for saving in self.savings(snapshot).values()]
        self.assertEqual(set(sites), {None})
