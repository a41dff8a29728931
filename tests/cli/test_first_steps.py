"""First steps whose rest is easy to get wrong, from tests/fixtures/first_steps."""

from harness import FIXTURES, ProgramTest

FOLDER = FIXTURES / "first_steps"
PEAKS = dict(line.split() for line in (FOLDER / "peaks.txt").read_text().splitlines())


def recording(name):
    return FOLDER / f"{name}.pickle.gz"


class FirstSteps(ProgramTest):
    def prose(self, name, command="summary", *words):
        return " ".join(self.text(command, recording(name), *words).split())

    def plan(self, name):
        return self.device(recording(name))["plan"]["changes"]

    def assert_needs_its_peak(self, name, tolerance):
        needed, peak = self.device(recording(name))["ooms"][-1]["needed"], int(PEAKS[name])
        self.assertAlmostEqual(needed, peak, delta=peak * tolerance)

    def test_a_generator_keeps_its_graph(self):
        device = self.device(recording("adversarial"))
        self.assertNotIn("no_grad", [saving["change"] for saving in device["savings"]])
        self.assertNotIn("no_grad", device["plan"]["changes"] + device["ooms"][-1]["remedies"])

    def test_a_second_optimizer_is_still_to_come(self):
        self.assert_needs_its_peak("adversarial", 0.03)
        prose = self.prose("adversarial", "what-if", "--change=fused_optimizer", "--capacity=4GiB")
        self.assertIn("in each optimizer", prose)

    def test_the_rest_of_a_list_runs_after_a_failure_between_its_members(self):
        self.assert_needs_its_peak("between_blocks", 0.12)

    def test_stages_of_other_widths_make_a_rough_figure(self):
        self.assert_needs_its_peak("hourglass", 0.2)
        self.assertIn("rough figure", self.prose("hourglass"))

    def test_a_second_tower_may_be_given_the_larger_input(self):
        self.assert_needs_its_peak("towers", 0.1)

    def test_a_fused_validation_does_not_tell_what_training_needs(self):
        self.assertIsNone(self.device(recording("fused_validation"))["plan"])
        self.assertIn("needs at least", self.prose("fused_validation"))

    def test_equal_layers_of_a_sequential_are_one_call(self):
        self.assertEqual(self.plan("contrastive"), ["micro_batches=4"])

    def test_batch_norm_is_checkpointed_before_its_batch_is_split(self):
        self.assertEqual(self.plan("batch_norm"), ["checkpoint"])
        self.assertIn("running averages twice", self.prose("batch_norm"))
        self.assertNotIn("same results", self.prose("batch_norm", "what-if", "--capacity=600MiB"))

    def test_a_loss_that_never_ran_is_not_vouched_for(self):
        self.assertIn("ended before its loss", self.prose("contrastive"))
        self.assertNotIn("ended before its loss", self.prose("adversarial"))

    def test_a_sequence_is_never_split_in_time(self):
        self.assertIn("x.split(2048, dim=1)", self.prose("time_first"))
        self.assertIn("x.split(2048)", self.prose("transposed"))

    def test_an_update_by_parameter_comes_before_another_optimizer(self):
        self.assertEqual(self.plan("rmsprop"), ["fused_optimizer"])
        self.assertIn("foreach=False", self.prose("rmsprop"))

    def test_an_update_by_parameter_still_makes_two_temporaries(self):
        predicted = self.json("what-if", recording("nadam"), "--change=fused_optimizer")[
            "predicted"
        ]
        peak = int(PEAKS["nadam_by_parameter"])
        self.assertAlmostEqual(predicted["allocated"], peak, delta=peak * 0.02)

    def test_a_teacher_is_no_failed_pass_and_is_split_with_its_student(self):
        self.assertIn("the calls of all models", self.prose("taught"))
        released = self.prose("taught", "what-if", "--change=release_outputs", "--capacity=8GiB")
        self.assertNotIn("except block", released)
