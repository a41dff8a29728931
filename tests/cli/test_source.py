"""--source: which file a recorded path means, and when a line is left out."""

import os

from forms import entry
from harness import ROOT, ProgramTest, bundled

MODEL = '''\
"""A docstring with
def impostor():
in it."""
weights = load()

class Net:
    scale = ones()

    @decorated
    async def forward(self,
x):
        # a comment
        hidden = attend(x,
            "a ) # string")
        def inner():
            return inner_result()
        after = [grow(i) for i in x]
        return apply(lambda: lazy())

tail = finish()
'''


def snapshot(*frames):
    """One live block from each (path, line, function)."""
    trace = [entry("alloc", 1024 * i, 512) for i in range(len(frames))]
    for item, (path, line, function) in zip(trace, frames, strict=True):
        item["frames"] = [{"filename": path, "line": line, "name": function}]
    return {"segments": [], "traces": trace}


class Source(ProgramTest):
    def shown(self, *frame, folder="code"):
        """The line that a summary's table has beside the only site, or ""."""
        text = self.text("summary", self.save(snapshot(frame)), "--source", folder)
        site = f":{frame[1]}:{frame[2]}"
        rows = text.splitlines()
        at = next(i for i, row in enumerate(rows) if "100%" in row and site in row)
        return rows[at][rows[at - 1].index("Source") :] if "Source" in rows[at - 1] else ""

    def test_a_line_shows_only_in_its_own_function(self):
        lines = MODEL.splitlines()
        right = {(4, "<module>"), (7, "Net"), (9, "Net"), (10, "Net"), (10, "forward")}
        right |= {(13, "forward"), (14, "forward"), (16, "inner"), (17, "forward")}
        right |= {(17, "<listcomp>"), (18, "<lambda>"), (20, "<module>")}
        wrong = {(3, "impostor"), (4, "forward"), (5, "<module>"), (12, "forward"), (13, "Net")}
        wrong |= {(13, "<lambda>"), (16, "forward"), (17, "inner"), (20, "Net"), (21, "<module>")}
        forms = {"\n": b"", "\r\n": b"\xef\xbb\xbf"}
        for ending, mark in forms.items():
            self.save(mark + MODEL.replace("\n", ending).encode(), "code/model.py")
            for line, function in right | wrong:
                wanted = lines[line - 1].strip() if (line, function) in right else ""
                if wanted and function == "forward" and line > 10:
                    wanted = f"[Net] {wanted}"
                self.assertEqual(self.shown("/job/model.py", line, function), wanted, line)

    def test_the_longest_ending_wins_and_a_tie_shows_nothing(self):
        for path in "m.py", "a/m.py", "b/a/m.py", "x/t.py", "y/t.py", ".venv/lib/pkg/u.py", "v.py":
            self.save(f"use({path!r})".encode(), f"code/{path}")
        for recorded, wanted in {
            "/job/b/a/m.py": "b/a/m.py",
            "/job/c/a/m.py": "a/m.py",
            "/job/ba/m.py": "m.py",
            "m.py": "m.py",
            "C:\\job\\a\\m.py": "a/m.py",
            "/job/t.py": None,
            "/job/am.py": None,
            "/env/site-packages/pkg/u.py": ".venv/lib/pkg/u.py",
            "/env/site-packages/pkg/v.py": None,
        }.items():
            line = f"use({wanted!r})" if wanted else ""
            self.assertEqual(self.shown(recorded, 1, "<module>"), line, recorded)

    def test_nothing_outside_the_folder_is_read(self):
        outside = self.save(b"outside()", "code-old/other.py")
        inside = self.save(b"inside()", "code/real.py")
        code = inside.parent
        (code / "other.py").symlink_to(outside)
        (code / "linked").symlink_to(outside.parent)
        (code / "alias.py").symlink_to(inside)
        (code / "loop").symlink_to(code)
        os.mkfifo(code / "pipe.py")
        for recorded in str(outside), "../code-old/other.py", "linked/other.py", "pipe.py":
            self.assertEqual(self.shown(recorded, 1, "<module>"), "", recorded)
        self.assertEqual(self.shown("alias.py", 1, "<module>"), "inside()")

    def test_every_output_has_the_line_and_it_stays_text(self):
        self.save(b"x = grow('<b>|\x1b[31m\xff')\n", "code/m.py")
        frame = ("/job/m.py", 1, "<module>")
        one = self.save(snapshot(frame), "one.pickle")
        two = self.save(snapshot(frame, frame), "two.pickle")
        self.call("summary", two, "-o", "two.json")
        for words, status in (
            (("summary", two), 0),
            (("summary", "two.json"), 0),
            (("summary", two, "--format", "markdown"), 0),
            (("flamegraph", two, "--format", "text"), 0),
            (("compare", one, two, "--format", "text"), 0),
            (("compare", one, two, "--static", "-o", "-"), 0),
            (("report", two, "--static", "-o", "-"), 0),
            (("check", two, "--max-peak", "1"), 1),
            (("check", two, "--max-peak", "1", "--format", "markdown"), 1),
        ):
            self.assertNotIn("grow", self.text(*words, status=status).replace("growth", ""))
            text = self.text(*words, "--source", "code", status=status)
            self.assertIn("x = grow", text, words)
            self.assertNotIn("\x1b", text)
            if {"markdown", "--static"} & set(words):
                self.assertNotIn("'<b>|", text)

    def test_what_if_shows_the_line_to_change(self):
        words = ("what-if", bundled("training"), "--source", ROOT / "examples" / "programs")
        for question in ((), ("--change", "release_outputs")):
            for form in ("text", "markdown", "html"):
                text = self.text(*words, *question, "--format", form, "-o", "-")
                self.assertTrue("logits = model(inputs)" in text, (question, form))

    def test_inputs_that_disagree_on_a_line_show_none(self):
        self.save(b"first()", "code/a/m.py")
        self.save(b"second()", "code/b/m.py")
        ranks = [self.save(snapshot((f"/{n}/m.py", 1, "<module>")), f"{n}.pickle") for n in "ab"]
        self.assertNotRegex(self.text("summary", *ranks, "--source", "code"), r"first\(|second\(")

    def test_a_wrong_folder_is_said_to_be(self):
        path = self.save(snapshot(("/job/m.py", 1, "<module>")))
        for folder in "absent", path, "":
            self.assertIn("--source", self.error("summary", path, "--source", folder, status=2))
        self.assertIn(b"--source has no file", self.call("summary", path, "--source", ".").stderr)
