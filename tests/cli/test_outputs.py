"""Pages, pictures and lists."""

import csv
import io
import random
import re
import xml.etree.ElementTree as ElementTree

from forms import MIB, block, entry, frames, segment, tiny_snapshot
from harness import FIXTURES, ProgramTest, example

VIEWS = ("report", "timeline", "segments", "flamegraph")
HOSTILE = '</script><b id="x">&\x1b[31m;|'


def folded(text):
    return {stack: int(size) for stack, size in (line.rsplit(" ", 1) for line in text.splitlines())}


class Pages(ProgramTest):
    def test_pages_repeat_exactly_and_forbid_the_network(self):
        for view in VIEWS:
            page = self.text(view, example("leak"), "-o", "-")
            elsewhere = {"LC_ALL": "de_DE.UTF-8", "TZ": "Asia/Tokyo"}
            self.assertEqual(page, self.text(view, example("leak"), "-o", "-", env=elsewhere))
            self.assertIn("default-src 'none'", page)
            self.assertNotIn("http", page.replace("http-equiv", ""))

    def test_static_and_fragment(self):
        self.assertNotIn("<script", self.text(example("leak"), "--static", "-o", "-"))
        fragment = self.text(example("leak"), "--fragment", "-o", "-")
        self.assertTrue(fragment.startswith('<div class="snapviz">'))
        self.assertNotRegex(fragment, r"<(html|head|body|meta)\b(?!er)")

    def test_each_picture_is_a_valid_file_of_its_own(self):
        for view in VIEWS:
            for image in ("svg", "png"):
                self.call(view, example("fragmentation"), "--image", image, "-o", "view.svg")
                tags = {
                    node.tag.split("}")[1]
                    for node in ElementTree.parse(self.folder / "view.svg").iter()
                }
                self.assertEqual("image" in tags, image == "png")

    def test_a_view_that_cannot_be_filled_says_how_to_record_it(self):
        no_history = self.save(tiny_snapshot()["segments"])
        self.assertIn("History is not recorded", self.text("timeline", no_history, "-o", "-"))
        profile = FIXTURES / "forms" / "profile-levels.json"
        self.assertIn("Segments are not recorded", self.text("segments", profile, "-o", "-"))

    def test_the_timeline_can_plot_segments_or_what_is_never_freed(self):
        path = self.save(tiny_snapshot())
        for flag, peak in {"-s": "40.0 MiB", "-f": "4.00 MiB", "-q": "15.0 MiB"}.items():
            self.assertIn(
                f">peak {peak}<", self.text("trace_plot", flag, path, "--format", "svg", "-o", "-")
            )

    def test_a_page_stays_small_when_nothing_repeats(self):
        rng = random.Random(1)
        blocks = []
        for index in range(60_000):
            stack = frames(
                *(f"/{rng.getrandbits(200):x}.py:1:{rng.getrandbits(200):x}" for _ in range(2))
            )
            blocks.append(block(index * MIB, MIB, stack=stack, requested=rng.randint(1, MIB)))
        page = self.text(self.save([segment(0, blocks)]), "-o", "-")
        self.assertIn('class="sv-data"', page)
        self.assertLess(len(page), 8 * MIB)

    def test_text_from_the_input_stays_text(self):
        snapshot = tiny_snapshot()
        for frame in snapshot["device_traces"][0][1]["frames"]:
            frame.update(filename=f"={HOSTILE}.py".replace("/", ""), name=HOSTILE)
        snapshot["allocator_settings"] |= {HOSTILE: HOSTILE, "nested": [HOSTILE]}
        path = self.save(snapshot)
        outputs = [self.text(view, path, "--title", HOSTILE, "-o", "-") for view in VIEWS]
        outputs += [self.text("summary", path, "--format", form) for form in ("markdown", "json")]
        for output in outputs:
            self.assertNotIn("<b id", output)
        for output in [*outputs, self.text("summary", path), self.text("events", path)]:
            self.assertNotIn("\x1b", output)
        rows = list(csv.DictReader(io.StringIO(self.text("events", path, "--format", "csv"))))
        self.assertTrue(rows[1]["site"].startswith("'=<script>"))
        self.assertEqual(self.device(path)["sites"][0]["function"], HOSTILE)


class Flamegraph(ProgramTest):
    def stacks(self, path, *words):
        return folded(self.text("flamegraph", path, "--format", "folded", *words))

    def test_every_variant_adds_up(self):
        peak = self.device(example("training"))["peak"]["allocated"]
        variants = [("--frames", mode) for mode in ("user", "python", "all")]
        variants += [
            ("--group-by", key)
            for key in ("category", "module", "site", "stream", "pool", "allocation")
        ]
        for words in variants:
            self.assertEqual(sum(self.stacks(example("training"), *words).values()), peak)

    def test_by_default_it_shows_the_users_frames_and_the_operator(self):
        stacks = self.stacks(example("training"))
        callers = "train.py:88:<module>;train.py:74:main;train.py:40:train_step;model.py:80:forward"
        self.assertEqual(
            stacks[f"{callers};model.py:55:forward;model.py:28:attend;aten::softmax"], 6 * 512 * MIB
        )
        self.assertIn("backward pass;MmBackward0;aten::mm", stacks)

    def test_a_users_function_is_never_mistaken_for_noise(self):
        stack = frames("/job/Register/hooks.py:3:on_train_start", "??:0:_start")
        path = self.save([segment(0, [block(0, 2 * MIB, stack=stack)])])
        self.assertEqual(self.stacks(path), {"hooks.py:3:on_train_start": 2 * MIB})

    def test_by_segment_it_adds_up_to_the_reserved_bytes(self):
        stacks = self.stacks(self.save(tiny_snapshot()), "--group-by", "segment", "--at", "4")
        states = {stack.split(";")[2]: size for stack, size in stacks.items()}
        self.assertEqual(
            states,
            {"active_allocated": 4 * MIB, "active_pending_free": 11 * MIB, "inactive": 5 * MIB},
        )

    def test_blocks_are_given_the_pool_of_the_segment_around_them(self):
        starts = [0, 20 * MIB, 40 * MIB]
        grown = segment(
            0,
            [block(start, 20 * MIB) for start in starts],
            segment_pool_id=(0, 1),
            is_expandable=True,
        )
        trace = [
            entry(action, start, 20 * MIB)
            for start in starts
            for action in ("segment_map", "alloc")
        ]
        stacks = self.stacks(
            self.save({"segments": [grown], "traces": trace}), "--group-by", "pool"
        )
        self.assertEqual(stacks, {"private pool (0, 1);no stack recorded": 60 * MIB})

    def test_memory_is_the_flamegraph_at_the_end(self):
        stacks = folded(self.text("memory", self.save(tiny_snapshot()), "--format", "folded"))
        self.assertEqual(sum(stacks.values()), 4 * MIB)


class Events(ProgramTest):
    def test_rows_carry_running_totals(self):
        rows = self.json("events", self.save(tiny_snapshot()))
        totals = [(row["allocated"] // MIB, row["reserved"] // MIB) for row in rows]
        self.assertEqual(
            totals, [(0, 20), (4, 20), (15, 20), (15, 20), (4, 20), (4, 20), (4, 40), (4, 20)]
        )
        self.assertIsNone(rows[3]["address"])

    def test_a_range_keeps_its_numbers_and_its_whole_state(self):
        path = self.save(tiny_snapshot())
        self.assertEqual(
            self.json("events", path, "--from", 2, "--to", 4), self.json("events", path)[2:5]
        )
        device = self.device(path, "--from", 4, "--to", 5)
        self.assertEqual(
            (device["events"], device["start"]["allocated"], device["ooms"]), (2, 15 * MIB, [])
        )

    def test_csv_leaves_what_was_not_recorded_empty(self):
        path = self.save({"segments": [], "traces": [entry("snapshot", 0, 0)]})
        self.assertTrue(
            re.search(r"^0,,snapshot,,0,", self.text("events", path, "--format", "csv"), re.M)
        )
