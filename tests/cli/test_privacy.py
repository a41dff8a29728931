"""Pages are passed around, so they name no home folder and no user."""

import base64
import contextlib
import re
import zlib

from forms import MIB, frames
from harness import ProgramTest
from simulate.allocator import Allocator, snapshot

FILES = [
    "/home/alice/train.py",
    "/home/alice/old/train.py",
    "/scratch/alice/project/main.py",
    "/scratch/alice/project/nets/encoder.py",
    "/gpfs/alice/env/lib/python3.11/site-packages/peft/tuners/lora.py",
    "/gpfs/alice/env/lib/python3.11/runpy.py",
    "/tmp/torchinductor_alice/ab/kernel.py",
    "C:\\Users\\alice\\job\\run.py",
]


def run_of_alice():
    allocator = Allocator()
    for file in FILES:
        allocator.malloc(MIB, frames("x.py:1:work"))
        allocator.trace[-1]["frames"][0]["filename"] = file
    allocator.trace[-1]["forward_frames"] = ['  File "/Users/alice/net.py", line 3, in forward']
    allocator.trace[-1]["user_metadata"] = "data=/mnt/users/alice/set, /srv/users/table.csv"
    return snapshot(allocator)


def readable(page):
    """The page with its packed data spelled out."""
    for packed in re.findall(r"[A-Za-z0-9+/]{100,}=*", page):
        with contextlib.suppress(ValueError, zlib.error):
            page += zlib.decompress(base64.b64decode(packed), 47).decode(errors="replace")
    return page


class Privacy(ProgramTest):
    def setUp(self):
        super().setUp()
        self.path = self.save(run_of_alice(), "home/alice/run.pickle")

    def test_no_page_names_the_user(self):
        for words in (["report"], ["flamegraph"], ["compare", self.path], ["what-if"]):
            with self.subTest(words[0]):
                self.call(*words, self.path, "-o", "page.html")
                page = (self.folder / "page.html").read_text()
                self.assertEqual(re.findall(".{0,40}alice.{0,40}", readable(page)), [])

    def test_a_page_keeps_what_identifies_a_file(self):
        page = readable(self.text("report", self.path, "-o", "-"))
        kept = ["~/train.py:1", "old/train.py", '"nets/encoder.py"', '"peft/tuners/lora.py"']
        for text in [*kept, "~/net.py", "data=~/set, /srv/users/table.csv", "~/run.pickle"]:
            self.assertTrue(text in page, text)

    def test_json_keeps_the_path_as_recorded(self):
        self.assertCountEqual([site["file"] for site in self.device(self.path)["sites"]], FILES)
