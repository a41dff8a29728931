"""Completions and plans after a first failure, against what the programs do on a larger device.

tests/rig/plans.py remakes the recordings, which come from the stand-in driver.
"""

import gzip
import json
import pickle

from harness import FIXTURES, ProgramTest, bundled

ANSWERS = json.loads((FIXTURES / "plans" / "answers.json").read_text())
CHANGE_RESULTS = ("batch", "pure_bf16", "optimizer", "efficient_attention")


def recording(name):
    return FIXTURES / "plans" / f"{name}.pickle.gz"


def without_facts(name):
    snapshot = pickle.loads(gzip.decompress(recording(name).read_bytes()))
    del snapshot["snapviz"]
    return snapshot


def changes_results(plan):
    return any(change.partition("=")[0] in CHANGE_RESULTS for change in plan["changes"])


def options(changes):
    return [f"--change={change}" for change in changes]


class Completion(ProgramTest):
    def prose(self, *words):
        return " ".join(self.text(*words).split())

    def test_the_need_and_the_floor_are_those_of_the_whole_run(self):
        for name, answer in ANSWERS.items():
            with self.subTest(name):
                device = self.device(recording(name))
                needed = device["ooms"][-1]["needed"]
                self.assertAlmostEqual(needed, answer["needed"], delta=answer["needed"] * 0.2)
                self.assertGreater(needed, answer["needed"] * 0.95)
                self.assertAlmostEqual(device["floor"], answer["floor"], delta=answer["floor"] / 50)

    def test_a_plain_snapshot_gets_a_lower_bound_and_no_plan(self):
        for name, answer in ANSWERS.items():
            with self.subTest(name):
                device = self.device(without_facts(name))
                self.assertLessEqual(device["ooms"][-1]["needed"] or 0, answer["needed"] * 1.03)
                self.assertIsNone(device["plan"])
        prose = self.prose("summary", self.save(without_facts("bert-6144")))
        self.assertRegex(prose, "needs at least .* `snapviz record` would tell")

    def test_savings_and_what_if_are_about_the_completed_run(self):
        path = recording("writer-8192")
        device = self.device(path)
        (halved,) = (row for row in device["savings"] if row["change"] == "batch=0.5")
        self.assertGreater(halved["peak_after"], device["peak"]["allocated"])
        predicted = self.json("what-if", path, "--change=batch=0.5")["predicted"]
        self.assertEqual(predicted["allocated"], halved["peak_after"])

    def test_no_remedy_leaves_the_step_too_large(self):
        for name in ANSWERS:
            oom = self.device(recording(name))["ooms"][-1]
            for remedy in oom["remedies"]:
                with self.subTest(name, remedy=remedy):
                    answer = self.json("what-if", recording(name), f"--change={remedy}")
                    self.assertLess(answer["predicted"]["allocated"], oom["reachable"] * 1.03)

    def test_the_rerun_with_each_plan_fits(self):
        for name, answer in ANSWERS.items():
            with self.subTest(name):
                plan = self.device(recording(name))["plan"]
                self.assertEqual(plan["changes"], answer["changes"])
                self.assertLess(answer["peak_after"], plan["capacity"])
                self.assertLess(plan["peak_after"], plan["capacity"])
                self.assertGreater(plan["peak_after"], answer["peak_after"] * 0.95)

    def test_results_change_only_where_the_floor_leaves_no_room(self):
        for name, answer in ANSWERS.items():
            with self.subTest(name):
                plan = self.device(recording(name))["plan"]
                self.assertEqual(changes_results(plan), answer["floor"] > plan["capacity"])
        prose = self.prose("summary", recording("table-1900"))
        self.assertIn("no batch size or checkpointing helps", prose)

    def test_the_plan_leads_the_summary_and_the_closing_lines(self):
        path = recording("bert-6144")
        for words in ("summary", path), ("report", path, "-o", "page.html"):
            with self.subTest(words[0]):
                first_lines = " ".join(self.text(*words).splitlines()[:9])
                self.assertIn("The whole step needs about", first_lines)
                self.assertRegex(first_lines, r"per_device_train_batch_size=16, gradient_acc")

    def test_a_larger_card_needs_less_and_a_large_one_nothing(self):
        path = recording("writer-8192")
        plans = [
            self.json("what-if", path, f"--capacity={size}")["plan"]
            for size in ("6GiB", "16GiB", "80GiB")
        ]
        self.assertLess(plans[0]["peak_after"], 6 << 30)
        self.assertTrue(6 << 30 < plans[1]["peak_after"] < 16 << 30)
        self.assertIsNone(plans[2])

    def test_a_batch_is_not_split_where_that_only_raises_the_peak(self):
        plan = self.json("what-if", bundled("finetune-oom"), "--capacity=23.5GiB")["plan"]
        self.assertEqual(plan["changes"], ["checkpoint", "chunked_loss"])

    def test_a_plan_comes_on_top_of_what_was_asked(self):
        path = recording("writer-8192")
        plan = self.json("what-if", path, "--change=checkpoint")["plan"]
        self.assertNotIn("checkpoint", plan["changes"])
        both = self.json("what-if", path, *options(["checkpoint", *plan["changes"]]))
        self.assertEqual(both["predicted"]["allocated"], plan["peak_after"])

    def test_a_run_that_ended_well_gets_a_plan_for_a_smaller_card(self):
        path = FIXTURES / "changes" / "writer.pickle.gz"
        capacity = self.device(path)["peak"]["allocated"] * 3 // 4
        plan = self.json("what-if", path, f"--capacity={capacity}")["plan"]
        question = [f"--capacity={capacity}", f"--conf={plan['conf']}", *options(plan["changes"])]
        self.assertTrue(self.json("what-if", path, *question)["predicted"]["fits"])

    def test_two_peaks_that_nearly_tie_take_a_pair_of_changes(self):
        path = recording("table-81920")
        device = self.device(path)
        peak, pair = device["peak"]["allocated"], device["pair"]
        self.assertEqual(pair["changes"], ["zero_grad_first", "fused_optimizer"])
        self.assertLess(pair["peak_after"], peak * 0.9)
        self.assertGreater(min(row["peak_after"] for row in device["savings"]), peak * 0.97)
        self.assertIn("two peaks nearly tie", self.prose("summary", path))

    def test_a_block_that_ends_in_a_normalisation_keeps_its_output_when_checkpointed(self):
        rerun = 2968933376  # planned.py top_layers batch=64 checkpoint=1
        answer = self.json("what-if", recording("top_layers-3072"), "--change=checkpoint")
        self.assertAlmostEqual(answer["predicted"]["allocated"], rerun, delta=rerun / 25)

    def test_a_saved_summary_keeps_the_plan(self):
        self.call("summary", recording("writer-8192"), "-o", "saved.json")
        saved, fresh = (
            self.device(self.folder / "saved.json"),
            self.device(recording("writer-8192")),
        )
        self.assertEqual((saved["plan"], saved["floor"]), (fresh["plan"], fresh["floor"]))
