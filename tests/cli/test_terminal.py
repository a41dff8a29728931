"""What a terminal is enough for: the chart, other moments, stacks, and narrow screens."""

import csv
import io
import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

from forms import MIB, frames
from harness import SNAPVIZ, ProgramTest, example
from runs import crashed, holding, peaking
from simulate.allocator import Allocator, snapshot


def calls():
    """main holds 100 MiB through two callees, and 2 MiB that is freed at once."""
    allocator = Allocator()
    for place, mebibytes in (("m.py:1:wide", 60), ("m.py:2:narrow", 40)):
        allocator.malloc(mebibytes * MIB, frames(place, "m.py:8:step", "t.py:9:main"))
    allocator.free(allocator.malloc(2 * MIB, frames("t.py:5:main"), 7), frames("t.py:6:main"))
    return snapshot(allocator)


class Chart(ProgramTest):
    def chart(self, *words):
        lines = self.text("summary", *words).splitlines()
        first = next(i for i, line in enumerate(lines) if "▼" in line)
        return lines[first : lines.index("", first)]

    def test_a_spike_of_one_event_reaches_the_top_under_its_mark(self):
        allocator = holding(("a.py:1:f", 20))
        for index in range(3000):
            size = 500 * MIB if index == 1234 else 512
            allocator.free(allocator.malloc(size, []), [])
        mark, top, *_ = self.chart(self.save(snapshot(allocator)))
        self.assertIn("peak 520 MiB", mark)
        self.assertEqual(top.count("█"), 1)
        self.assertEqual(top.index("█"), mark.index("▼"))

    def test_an_oom_is_marked_as_fatal_or_survived(self):
        *_, axis, mark, _ = self.chart(self.save(crashed(40)))
        self.assertIn("out of memory", mark)
        self.assertEqual(axis.index("x"), mark.index("▲"))
        self.assertIn("1 OOM, survived", self.chart(self.save(crashed(40, survives=True)))[-2])

    def test_a_window_is_named_in_the_title_and_on_the_axis(self):
        words = [example("training"), "--from", 100, "--to", 300]
        self.assertRegex(self.text("summary", *words), r"^.*: events 100 to 300 of \d")
        self.assertRegex(self.chart(*words)[-1], r"event 100 +300$")


class Closeups(ProgramTest):
    def test_at_gives_the_state_that_compare_gives(self):
        path = example("training")
        for moment in ("start", "end", 40):
            at = self.device(path, "--at", moment)["at"]
            wanted = self.json("compare", path, path, "--at", moment)["after"]
            self.assertEqual((at["event"], at["totals"]), (wanted["event"], wanted["at"]))
        self.assertIn("At event 40: ", self.text("summary", path, "--at", 40))

    def test_every_grouping_adds_up(self):
        for grouping in ("stream", "pool", "allocation"):
            device = self.device(example("training"), "--group-by", grouping)
            total = sum(group["bytes"] for group in device["at"]["groups"])
            self.assertEqual(total, device["peak"]["allocated"])
        said = self.text("summary", self.save(calls()), "--group-by", "stream")
        self.assertRegex(said, r"2.00 MiB +2%  stream.* (0x)?7")

    def test_a_moment_that_no_input_has_is_wrong_usage(self):
        paths = [self.save(peaking(20), name) for name in "ab"]
        self.assertIn("--at", self.error("summary", *paths, "--at", "oom", status=2))
        self.call("summary", "a", "--at", "end", "-o", "a.json")
        self.assertIn("need a recording", self.error("summary", "a.json", "--at", "end", status=2))
        self.assertIn("At the peak", self.text("summary", "a.json"))


class OwnCategories(ProgramTest):
    def test_one_that_matches_is_shown_however_small(self):
        path = self.save(calls())
        words = ["--category", "scratch=t.py:5"]
        self.assertRegex(self.text("summary", path, *words), r"2.00 MiB +2%  scratch")
        self.assertRegex(self.text("summary", path, *words, "--at", "end"), r"0 B +0%  scratch")
        compared = self.text("compare", path, path, *words, "--at", "end", "--format", "text")
        self.assertIn("scratch", compared)
        self.assertIn("scratch", self.text("timeline", path, *words, "--format=svg", "-o", "-"))
        self.assertEqual(self.call("summary", path, *words).stderr, b"")

    def test_one_that_matches_no_block_draws_a_warning(self):
        for pattern in ("nowhere", "t.py:6"):
            said = self.error("summary", self.save(calls()), "--category", f"x={pattern}", status=0)
            self.assertIn("--category x matches no block", said)
        self.call("summary", "input.pickle", "-o", "saved.json")
        said = self.error("summary", "saved.json", "--category", "x=main", status=0)
        self.assertIn("--category matches nothing", said)


class Stacks(ProgramTest):
    TREE = """\
      Size  Share  Stack
   102 MiB   100%  all allocated memory
   100 MiB    98%  ├ t.py:9:main
                   │ m.py:8:step
  60.0 MiB    59%  │ ├ m.py:1:wide
  40.0 MiB    39%  │ └ m.py:2:narrow
  2.00 MiB     2%  └ """

    def test_the_flamegraph_and_the_summary_draw_one_tree(self):
        path = self.save(calls())
        self.assertIn(self.TREE + "t.py:5:main", self.text("flamegraph", path, "--format", "text"))
        self.assertIn(self.TREE + "1 other stack", self.text("summary", path, "--frames", "user"))

    def test_a_txt_file_still_gets_folded_stacks(self):
        self.call("flamegraph", self.save(calls()), "-o", "stacks.txt")
        folded = (self.folder / "stacks.txt").read_text()
        self.assertIn(f"t.py:9:main;m.py:8:step;m.py:1:wide {60 * MIB}\n", folded)

    def test_a_frame_cannot_close_the_fence_in_markdown(self):
        path = self.save(snapshot(holding(("a.py:1:f\n```\n<script>", 20))))
        said = self.text("summary", path, "--frames", "all", "--format", "markdown")
        self.assertEqual(re.findall(r"(?m)^ {0,3}```(.*)", said), ["text", ""] * 2)

    def test_events_have_stacks_only_on_request(self):
        path = self.save(calls())
        stack = ["t.py:9:main", "m.py:8:step", "m.py:1:wide"]
        self.assertNotIn("stack", self.json("events", path)[1])
        rows = self.json("events", path, "--frames", "user")
        self.assertEqual((rows[1]["stack"], rows[-1]["stack"]), (stack, ["t.py:6:main"]))
        table = self.text("events", path, "--frames", "user", "--format", "csv")
        self.assertEqual(list(csv.DictReader(io.StringIO(table)))[1]["stack"], ";".join(stack))
        self.assertRegex(self.text("events", path, "--frames", "user"), r"\n +".join(stack))


class Width(ProgramTest):
    def on_terminal(self, columns, *words):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        termios.tcsetwinsize(terminal, (24, columns))
        command = [SNAPVIZ, *words, "-q"]
        with subprocess.Popen(command, stdout=terminal, cwd=self.folder, env={"NO_COLOR": "1"}):
            os.close(terminal)
            seen = b""
            with suppress(OSError):
                while chunk := os.read(screen, 4096):
                    seen += chunk
        return seen.decode().splitlines()

    def setUp(self):
        super().setUp()
        for name in ("training", "leak", "fragmentation"):
            self.save(example(name).read_bytes(), f"run/{name}")

    def lines_to_paste(self):
        devices = [each["devices"][0] for each in self.json("summary", "run")["inputs"]]
        advice = [each for device in devices for each in device["findings"] + device["savings"]]
        return {line.strip() for each in advice for line in each["paste"]}

    def test_every_line_fits_the_terminal_but_those_to_paste(self):
        to_paste = self.lines_to_paste()
        for words in (
            ["summary", "run", "--frames", "python"],
            ["compare", "run/training", "run/leak", "--format", "text"],
            ["flamegraph", "run/leak", "--format", "text"],
            ["check", "run", "--max-peak", "1", "--no-oom"],
        ):
            for columns in (56, 72, 110):
                lines = self.on_terminal(columns, *words)
                longest = max((line for line in lines if line.strip() not in to_paste), key=len)
                self.assertLessEqual(len(longest), columns, longest)

    def test_the_ranks_are_still_a_table_in_80_columns(self):
        self.assertRegex("\n".join(self.on_terminal(80, "summary", "run")), r"File +Device +Peak")

    def test_a_wide_terminal_is_used(self):
        lines = self.on_terminal(130, "summary", "run/fragmentation")
        self.assertEqual(len(next(line for line in lines if "└" in line)), 130)

    def test_a_pipe_gets_the_same_bytes_whatever_the_environment(self):
        said = {self.text("summary", "run", env={"COLUMNS": width}) for width in ("40", "200")}
        self.assertEqual(len(said), 1)


class SiteRows(ProgramTest):
    def test_a_row_gives_the_blocks_the_package_and_the_calling_line(self):
        allocator = Allocator()
        stack = frames("/env/site-packages/models/net.py:7:forward", "/job/t.py:9:main")
        for _ in range(9):
            allocator.malloc(384 * MIB, stack)
        for size in (20, 40):
            allocator.malloc(size * MIB, frames("/job/t.py:3:main"))
        text = self.text("summary", self.save(snapshot(allocator)))
        self.assertRegex(text, r"9 × 384 MiB +net.py:7:forward +models, from t.py:9:main\n")
        self.assertRegex(text, r"% +2 +t.py:3:main\n")
