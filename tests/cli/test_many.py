"""Commands that look at more than one recording: compare, ranks and check."""

import json
from dataclasses import replace

from forms import MIB, frames
from harness import FIXTURES, ProgramTest, example
from simulate.allocator import Allocator, snapshot
from simulate.scenarios import train
from simulate.training import Recipe

BASE = Recipe(steps=2, layers=2, batch=2)


def holding(*places, device=0):
    """Each place is (file:line:function, MiB)."""
    allocator = Allocator(device)
    for place, mebibytes in places:
        allocator.malloc(mebibytes * MIB, frames(place))
    return allocator


class Compare(ProgramTest):
    def compare(self, before, after, *words):
        return self.json("compare", self.save(before, "a"), self.save(after, "b"), *words)

    def changes(self, before, after):
        sites = self.compare(before, after)["sites"]
        return [
            (s["site"], (s["after"] - s["before"]) // MIB)
            for s in sites
            if s["after"] != s["before"]
        ]

    def test_moved_code_is_no_change(self):
        moved = replace(BASE, folder="/ci/other", line_shift=7)
        self.assertEqual(self.changes(train(BASE), train(moved, device=3)), [])

    def test_a_new_line_does_not_disturb_its_neighbours(self):
        before = holding(("/x/m.py:10:f", 10), ("/x/m.py:11:f", 20))
        after = holding(("/y/m.py:10:f", 50), ("/y/m.py:11:f", 10), ("/y/m.py:12:f", 20))
        self.assertEqual(self.changes(snapshot(before), snapshot(after)), [("m.py:10:f", 50)])

    def test_files_of_one_name_stay_apart(self):
        before = holding(("/x/vision/m.py:1:f", 10), ("/x/text/m.py:1:f", 20))
        after = holding(("/y/text/m.py:1:f", 10), ("/y/vision/m.py:1:f", 40))
        wanted = [("vision/m.py:1:f", 30), ("text/m.py:1:f", -10)]
        self.assertEqual(self.changes(snapshot(before), snapshot(after)), wanted)

    def test_notebook_cells_match_but_files_of_other_packages_do_not(self):
        def sides(before, after):
            return [snapshot(holding((f"{path}:1:f", 10))) for path in (before, after)]

        self.assertEqual(
            self.changes(*sides("/tmp/ipykernel_1/23.py", "/tmp/ipykernel_4/56.py")), []
        )
        self.assertEqual(
            len(self.changes(*sides("/site-packages/a/m.py", "/site-packages/b/m.py"))), 2
        )

    def test_sides_add_up_at_any_moment(self):
        for moment in ("peak", "start", "end", "40"):
            result = self.compare(train(BASE), train(replace(BASE, batch=4)), "--at", moment)
            for side in ("before", "after"):
                self.assertEqual(
                    sum(s[side] for s in result["sites"]), result[side]["at"]["allocated"]
                )

    def test_equal_devices_are_paired_by_number(self):
        before = snapshot(holding(("a.py:1:f", 90)), holding(("a.py:1:f", 10), device=1))
        after = snapshot(holding(("a.py:1:f", 10)), holding(("a.py:1:f", 50), device=1))
        result = self.compare(before, after)
        self.assertEqual((result["before"]["device"], result["after"]["device"]), (1, 1))

    def test_settings_segments_and_large_growth_are_reported(self):
        after = snapshot(holding(("a.py:1:f", 40)))
        after["allocator_settings"]["expandable_segments"] = True
        result = self.compare(snapshot(holding(("a.py:1:f", 20))), after)
        self.assertEqual(list(result["allocator_settings"]), ["expandable_segments"])
        self.assertEqual(
            [(s["size"] // MIB, s["after"]) for s in result["segments"]], [(40, 1), (20, 0)]
        )
        self.assertIn("more than half", result["warnings"][0])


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
        self.assertEqual(pages.pop().count('<article class="sv-panel"'), 8)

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


class Check(ProgramTest):
    def test_a_limit_is_exact_to_the_byte(self):
        peak = self.device(example("training"))["peak"]
        for option, measure in (("--max-peak", "allocated"), ("--max-reserved", "reserved")):
            self.call("check", example("training"), option, peak[measure])
            failure = self.text("check", example("training"), option, peak[measure] - 1, status=1)
            self.assertIn(f"{peak[measure]:,} bytes", failure)
            self.assertIn("model.py:28:attend", failure)

    def test_growth_names_the_site_that_grew(self):
        self.call("summary", self.save(train(BASE), "base"), "-o", "base.json")
        grown = self.save(train(replace(BASE, keeps_outputs=True, line_shift=2)))
        for baseline in ("base", "base.json"):
            self.call("check", grown, "--baseline", baseline, "--max-growth", "5%")
            failure = self.text(
                "check", grown, "--baseline", baseline, "--max-growth", "1MiB", status=1
            )
            self.assertIn("grown: metrics.py:29:track_outputs (+64.0 MiB)", failure)

    def test_ooms_and_leaks_fail_their_rules(self):
        self.call("check", example("training"), "--no-oom", "--no-leak", "--strict")
        self.assertIn(
            "score_batch", self.text("check", example("fragmentation"), "--no-oom", status=1)
        )
        self.assertIn("track_outputs", self.text("check", example("leak"), "--no-leak", status=1))

    def test_an_unanswerable_rule_fails_only_under_strict(self):
        path = self.save(train(BASE))
        self.assertIn("not checked --no-leak", self.text("check", path, "--no-leak"))
        self.call("check", path, "--no-leak", "--strict", status=1)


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
