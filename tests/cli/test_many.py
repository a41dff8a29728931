"""Many ranks, and the summaries that stand in for them."""

import json
from dataclasses import replace

from harness import FIXTURES, ProgramTest, example
from runs import BASE, crashed, holding, peaking, without_history
from simulate.allocator import snapshot
from simulate.scenarios import train


class Ranks(ProgramTest):
    def setUp(self):
        super().setUp()
        for rank in range(12):
            recipe = replace(BASE, keeps_outputs=rank == 10)
            self.save(train(recipe, device=rank % 8), f"run/iteration_1/rank{rank}.pickle")

    def test_ranks_come_in_natural_order_and_the_outlier_is_explained(self):
        result = self.json("summary", "run")
        self.assertEqual(
            [i["path"] for i in result["inputs"]],
            [f"run/iteration_1/rank{n}.pickle" for n in range(12)],
        )
        self.assertEqual(result["worst"], {"input": 10, "device": 2})
        self.assertRegex(self.text("summary", "run"), r"more in\s+metrics.py:27:track_outputs")

    def test_ranks_are_compared_within_their_iteration(self):
        for rank in range(12):
            self.save(train(replace(BASE, batch=4)), f"run/iteration_2/rank{rank}.pickle")
        self.assertIn("stands out is iteration_1/rank10.pickle", self.text("summary", "run"))

    def test_the_page_does_not_depend_on_the_number_of_jobs(self):
        pages = {self.text("run", "-o", "-", "-j", jobs) for jobs in (1, 2, 5)}
        self.assertEqual(len(pages), 1)
        self.assertEqual(pages.pop().count('class="sv-data"'), 8)

    def test_other_files_are_skipped_but_a_damaged_rank_is_an_error(self):
        self.save(b"[rank0] starting", "run/log.txt")
        self.save({"lr": 0.1}, "run/config.json")
        self.assertEqual(self.call("summary", "run").stderr.count(b"skipped"), 2)
        self.save(b"\x80\x04}", "run/iteration_1/rank3.pickle")
        done = self.call("summary", "run", "--format", "json", status=3)
        self.assertIn(b"rank3.pickle: truncated", done.stderr)
        self.assertEqual(len(json.loads(done.stdout)["inputs"]), 11)
        self.call("check", "run", "--max-peak", "1", status=3)

    def test_a_damaged_snapshot_is_an_error_whatever_its_name(self):
        self.save(b"\x80\x04}", "run/dump-of-rank-12")
        self.assertIn("truncated", self.error("check", "run", status=3))

    def test_saved_summaries_merge_into_the_same_result(self):
        (self.folder / "saved").mkdir()
        for rank in range(12):
            self.call("summary", f"run/iteration_1/rank{rank}.pickle", "-o", f"saved/{rank}.json")
        self.assertEqual(self.json("summary", "saved"), self.json("summary", "run"))
        self.assertIn("rank10.pickle", self.text("report", "saved", "-o", "-"))


class WhichRank(ProgramTest):
    def finding(self, *ranks):
        for rank, content in enumerate(ranks):
            self.save(content, f"run/rank{rank}.pickle")
        finding = self.json("summary", "run")["finding"]
        return " ".join([finding["text"], *finding["evidence"]])

    def test_one_device_has_no_such_finding(self):
        self.assertIsNone(self.json("summary", example("training"))["finding"])

    def test_a_crash_is_set_against_what_its_peers_reached(self):
        said = self.finding(peaking(200), crashed(40), peaking(220), crashed(20), peaking(210))
        self.assertIn("2 of 5 devices ran out of memory; the fullest is rank1.pickle", said)
        self.assertIn("The 3 peers that did not run out peaked at 200 MiB to 220 MiB.", said)
        self.assertIn("asked for 4.00 GiB, 19.5 times the largest block on rank4.pickle", said)

    def test_the_lower_of_two_peers_is_no_median(self):
        self.assertNotIn("median", self.finding(peaking(100), peaking(200), crashed(300)))
        self.assertNotIn("median", self.text("summary", "run"))

    def test_a_survived_oom_does_not_make_the_worst_but_can_still_be_shown(self):
        said = self.finding(crashed(40, survives=True), peaking(200), peaking(100))
        self.assertIn("stands out is rank1.pickle", said)
        self.assertIn("On 1 device the program survived", said)
        self.assertEqual(self.json("summary", "run")["worst"]["input"], 1)
        self.assertIn("run/rank0.pickle, device 0", self.text("summary", "run", "--at", "oom"))

    def test_a_rank_with_no_history_is_not_called_low(self):
        said = self.finding(peaking(200), without_history(peaking(200)), peaking(200))
        self.assertIn("None of the 3 devices stands out", said)
        self.assertIn("may be higher on 1 device with no history", said)

    def test_far_larger_blocks_are_told_from_more_of_them(self):
        def rank(*sizes):
            return snapshot(holding(("a.py:1:f", 500), *(("m.py:7:pad", n) for n in sizes)))

        self.assertIn(
            "m.py:7:pad holds at the peak are 4 times as large on rank2.pickle as on rank1.pickle",
            self.finding(rank(20, 20), rank(20, 20), rank(80, 80)),
        )
        self.assertNotIn("times", self.finding(rank(20, 20), rank(20, 20), rank(*[20] * 8)))


class StoredSummaries(ProgramTest):
    """The fixture was written by the first release. It must never be regenerated."""

    FIXTURE = FIXTURES / "summary-schema-1.json"

    def assert_contains(self, got, wanted):
        if isinstance(wanted, dict):
            for key, value in wanted.items():
                self.assert_contains(got[key], value)
        elif isinstance(wanted, list):
            for pair in zip(got, wanted, strict=True):
                self.assert_contains(*pair)
        else:
            self.assertEqual(got, wanted)

    def test_schema_1_opens_whole(self):
        self.assert_contains(
            self.json("summary", self.FIXTURE), json.loads(self.FIXTURE.read_text())
        )

    def test_schema_1_serves_as_a_baseline_and_as_an_input(self):
        self.call("check", example("training"), "--baseline", self.FIXTURE, "--max-growth", "0%")
        self.call("check", self.FIXTURE, "--no-leak", status=1)
        self.assertIn("need a recording", self.error("summary", self.FIXTURE, "--to", 5, status=2))
        self.assertIn("Out of memory", self.text("report", self.FIXTURE, "-o", "-"))
