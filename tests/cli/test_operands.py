"""A folder in place of a FILE, and a saved summary as a side of a comparison."""

import shutil

from harness import ProgramTest, bundled, example

FILE_COMMANDS = ("timeline", "segments", "flamegraph", "events", "export", "what-if")


class Folders(ProgramTest):
    def recorded(self, *names):
        """A folder as `record` leaves it."""
        (self.folder / "run").mkdir()
        for rank, name in enumerate(names):
            shutil.copy(example(name), self.folder / f"run/rank{rank}.snapviz.pickle")
        self.call("run", "-o", "run/report.html")
        return "run"

    def test_a_folder_gives_what_its_recording_gives(self):
        folder = self.recorded("leak")
        shutil.copy(example("fragmentation"), self.folder / "run/rank0-oom.snapviz.pickle")
        self.call("summary", folder, "-o", "run/summary.json")
        self.save(b"loss 0.3\n", "run/log.txt")
        for words in (
            *([command] for command in FILE_COMMANDS),
            ("compare", example("fragmentation")),
        ):
            from_folder = self.call(*words, folder, "-o", "-")
            from_file = self.call(*words, "run/rank0.snapviz.pickle", "-o", "-")
            self.assertTrue(from_folder.stdout == from_file.stdout, words)
            self.assertEqual(from_folder.stderr, from_file.stderr)

    def test_of_several_ranks_the_worst_is_taken_and_named(self):
        done = self.call("what-if", self.recorded("leak", "fragmentation", "leak"))
        self.assertIn(b"holds 3 snapshots; showing the worst, run/rank1.", done.stderr)
        self.assertTrue(done.stdout.startswith(b"run/rank1.snapviz.pickle"))

    def test_a_damaged_rank_is_not_passed_over(self):
        folder = self.recorded("leak")
        self.save(example("leak").read_bytes()[:5000], "run/rank1.snapviz.pickle")
        self.assertIn("rank1", self.error("timeline", folder, status=3))

    def test_a_folder_with_no_recording_is_refused(self):
        self.save(b"loss 0.3\n", "run/log.txt")
        self.assertIn("holds no memory snapshot", self.error("what-if", "run", status=3))


class SavedSides(ProgramTest):
    def saved(self, name):
        self.call("summary", bundled(name), "-o", f"{name}.json")
        return f"{name}.json"

    def test_a_summary_compares_as_its_recording_does(self):
        for before, after in (("training", "patched"), ("leak", "fragmentation")):
            wanted = self.json("compare", bundled(before), bundled(after))
            for sides in (
                (self.saved(before), bundled(after)),
                (bundled(before), self.saved(after)),
                (self.saved(before), self.saved(after)),
            ):
                got = self.json("compare", *sides)
                self.assertEqual(got["finding"]["text"], wanted["finding"]["text"])
                self.assertEqual(got["categories"], wanted["categories"])
                for side in ("before", "after"):
                    for key in ("path", "device", "event", "peak", "end", "oom_event"):
                        self.assertEqual(got[side][key], wanted[side][key], key)
                    peak = got[side]["peak"]["allocated"]
                    self.assertEqual(sum(site[side] for site in got["sites"]), peak)
                    self.assertEqual(got[side]["at"]["allocated"], peak)
                    self.assertIsNone(got[side]["at"]["reserved"])

    def test_every_format_names_the_site_that_changed_most(self):
        sides = (self.saved("training"), bundled("patched"))
        site = self.json("compare", *sides)["sites"][0]["site"]
        for form in ("text", "markdown", "html", "svg"):
            output = self.text("compare", *sides, "--format", form, "-o", "-")
            self.assertTrue(site in output, form)
            self.assertFalse("No stack holds" in output or 'label="Memory over' in output, form)

    def test_what_a_summary_does_not_keep_is_refused(self):
        sides = (self.saved("training"), bundled("patched"))
        for words in (("--at", "end"), ("--from", 5), ("--category", "a=b")):
            self.assertIn("need a recording", self.error("compare", *sides, *words, status=2))
        self.assertIn("has no device 3", self.error("compare", *sides, "-d", 3, status=2))
        self.assertIn("saved summary", self.error("what-if", sides[0], status=3))
