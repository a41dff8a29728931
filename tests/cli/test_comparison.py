"""`compare`: what is matched with what, and what the verdict may claim."""

import copy
from dataclasses import replace

from forms import MIB, frames
from harness import ProgramTest
from runs import BASE, crashed, failing, holding, peaking, spike, without_history
from simulate.allocator import Allocator, snapshot
from simulate.scenarios import train


class ComparisonTest(ProgramTest):
    def compare(self, before, after, *words):
        return self.json("compare", self.save(before, "a"), self.save(after, "b"), *words)

    def changes(self, before, after):
        sites = self.compare(before, after)["sites"]
        return [
            (s["site"], (s["after"] - s["before"]) // MIB)
            for s in sites
            if s["after"] != s["before"]
        ]

    def verdict(self, before, after, *words):
        finding = self.compare(before, after, *words)["finding"]
        return [finding["text"], *finding["evidence"]]


class Matching(ComparisonTest):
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

    def test_a_line_that_moves_to_the_number_of_one_that_went_is_listed_once(self):
        before = snapshot(holding(("m.py:1:f", 10), ("m.py:2:f", 40)))
        after = snapshot(holding(("m.py:1:f", 40)))
        self.assertEqual(self.changes(before, after), [("m.py:1:f", -10)])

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


def script(name, *calls):
    """Each call is (operator, MiB), on a line of its own."""
    allocator = Allocator()
    for line, (operator, mebibytes) in enumerate(calls, len(name)):
        callee = f"/site-packages/torch/nn/functional.py:1:{operator}"
        allocator.malloc(mebibytes * MIB, frames(callee, f"/x/{name}:{line}:main"))
    return snapshot(allocator)


class Renames(ComparisonTest):
    OLD = script("train.py", ("embedding", 20), ("linear", 40), ("softmax", 60))

    def test_a_renamed_script_is_known_by_its_operators_and_sizes(self):
        new = script("v2.py", ("pad", 12), ("embedding", 20), ("linear", 40), ("softmax", 60))
        self.assertEqual(self.changes(self.OLD, new), [("v2.py:5:main", 12)])
        self.assertIn("v2.py is taken to be train.py renamed", self.verdict(self.OLD, new)[-1])
        self.assertNotIn("train.py:main", self.text("compare", "a", "b", "-o", "-", "--static"))
        self.assertNotIn(">train.py:", self.text("compare", "a", "b", "--format=svg", "-o", "-"))

    def test_it_is_known_by_its_operators_when_every_size_has_changed(self):
        new = script("v2.py", ("embedding", 22), ("linear", 44), ("softmax", 66))
        self.assertEqual([change for _, change in self.changes(self.OLD, new)], [6, 4, 2])

    def test_another_script_is_not_taken_for_it(self):
        other = script("v2.py", ("conv2d", 20), ("linear", 30), ("relu", 60))
        self.assertEqual(len(self.changes(self.OLD, other)), 6)


class Verdict(ComparisonTest):
    def test_a_crash_on_either_side_leads_and_is_never_a_saving(self):
        sides = {
            "The run after ran out of memory": (peaking(100), crashed(90)),
            "The run before ran out of memory": (crashed(90), peaking(200)),
            "Both runs ran out of memory": (crashed(100), crashed(90)),
        }
        for opening, (before, after) in sides.items():
            self.assertTrue(self.verdict(before, after)[0].startswith(opening))
            for form in ("text", "markdown", "json", "html", "svg"):
                said = self.text("compare", "a", "b", "--format", form, "-o", "-")
                self.assertIn(opening, said)
                self.assertNotRegex(said, "(fell|grew) by|is held by")

    def test_what_grew_before_a_crash_is_still_named(self):
        said = self.verdict(peaking(100), crashed(300))
        self.assertIn("More is held by train.py:7:main (+200 MiB).", said)
        after = self.json("compare", "a", "b")["after"]
        self.assertEqual((after["peak_is_lower_bound"], after["oom_event"]), (True, 2))

    def test_a_survived_oom_is_mentioned_but_does_not_lead(self):
        said = self.verdict(peaking(100), crashed(40, survives=True))
        self.assertIn("The allocated peak fell", said[0])
        self.assertIn("The run after survived an OOM at event 2", " ".join(said))

    def test_a_fall_is_explained_by_what_shrank_and_a_rise_by_what_grew(self):
        high = snapshot(holding(("m.py:1:f", 100), ("m.py:2:g", 20)))
        low = snapshot(holding(("m.py:1:f", 40), ("m.py:2:g", 30)))
        self.assertEqual(self.verdict(high, low)[1], "Less is held by m.py:1:f (-60.0 MiB).")
        self.assertEqual(self.verdict(low, high)[1], "More is held by m.py:1:f (+60.0 MiB).")

    def test_a_side_with_no_history_is_no_fall_and_warns_in_every_format(self):
        said = self.verdict(train(BASE), without_history(train(BASE)))
        self.assertIn("cannot be compared", said[0])
        for form in ("text", "markdown", "json", "html", "svg"):
            written = self.text("compare", "a", "b", "--format", form, "-o", "-", "-q")
            self.assertRegex(written, r"in the run after,(\s|<[^>]*>)+no")

    def test_a_shorter_recording_of_a_leak_is_no_saving(self):
        leaking = replace(BASE, steps=12, keeps_outputs=True)
        said = " ".join(self.verdict(train(leaking), train(replace(leaking, steps=6))))
        self.assertIn("Both runs still leak, at the same rate", said)
        self.assertNotRegex(said, "fell|Less is held")
        said = self.verdict(train(leaking), train(replace(leaking, steps=2)))
        self.assertIn("too few steps to tell", said[0])
        said = self.verdict(train(leaking), train(replace(BASE, steps=6)))
        self.assertIn("The allocated peak fell", said[0])
        self.assertIn("The run after does not leak", said[1])

    def test_an_oom_is_named_by_its_cause(self):
        leaking = train(replace(BASE, steps=200, keeps_outputs=True), capacity=3072 * MIB)
        self.assertIn("(cause: a leak)", " ".join(self.verdict(train(BASE), leaking)))

    def test_a_side_without_native_frames_changes_no_site(self):
        native = train(BASE)
        python = copy.deepcopy(native)
        blocks = [block for segment in python["segments"] for block in segment["blocks"]]
        for entry in python["device_traces"][0] + blocks:
            entry["frames"] = [f for f in entry.get("frames", []) if f["filename"].endswith(".py")]
        self.assertIn("recorded differently", self.verdict(native, python)[1])
        self.assertEqual(self.changes(native, python), [])

    def test_a_window_is_named(self):
        said = self.verdict(train(BASE), train(replace(BASE, batch=4)), "--from", 5, "--to", 60)
        self.assertIn("The allocated peak in events 5 to 60", said[0])

    def test_growth_on_a_device_that_is_left_out_is_named(self):
        before = snapshot(spike(900), spike(100, device=1))
        after = snapshot(spike(900), spike(800, device=1))
        self.assertIn("On device 1, the peak grew by 700 MiB", self.verdict(before, after)[-1])

    def test_at_oom_finds_the_device_that_survived_one(self):
        both = snapshot(spike(900), failing(40, device=1, survives=True))
        self.assertEqual(self.compare(both, both, "--at", "oom")["after"]["device"], 1)
        self.assertIn("a, device 1", self.text("segments", "a", "--at", "oom", "-o", "-"))

    def test_markdown_shows_one_table_and_a_chart_and_folds_the_rest(self):
        self.compare(train(BASE), train(replace(BASE, batch=4)))
        shown, folded = self.text("compare", "a", "b", "--format", "markdown").split("<details>")
        self.assertEqual(shown.count("|:--|"), 1)
        self.assertRegex(shown, r"(?s)```text\nBefore\n.*█.*After\n.*█.*```")
        self.assertLess(len(shown.splitlines()), 45)
        self.assertIn("| Site |", folded)
        self.assertTrue(folded.endswith("</details>\n\n"))
