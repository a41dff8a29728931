"""Changes that alter how a model trains, against reruns of the programs in tests/fixtures/changes."""

import json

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


class Changes(ProgramTest):
    def predicted(self, snapshot, changes):
        options = [f"--change={change}" for change in changes.split()]
        return self.json("what-if", snapshot, *options)["predicted"]["allocated"]

    def savings(self, snapshot):
        return {saving["change"]: saving for saving in self.device(snapshot)["savings"]}

    def test_predicted_peaks_are_those_of_the_reruns(self):
        for run in (run for run in RUNS if run["changes"]):
            name = run["recording"]
            with self.subTest(name, changes=run["changes"]):
                self.assertAlmostEqual(
                    self.predicted(recording(name), run["changes"]),
                    run["allocated"],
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
