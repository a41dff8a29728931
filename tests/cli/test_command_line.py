"""Usage, help, file names and the terminal."""

import os
import pty
import re
import subprocess
import time

from harness import ROOT, SNAPVIZ, ProgramTest, example

COMMANDS = [
    "report",
    "timeline",
    "segments",
    "flamegraph",
    "compare",
    "summary",
    "events",
    "export",
    "check",
    "record",
]


class CommandLine(ProgramTest):
    def test_mistakes_are_status_2_with_a_hint(self):
        path = example("leak")
        cases = {
            "snapviz summary": ["sumary", path],
            "--max-peak?": ["check", path, "--max-peek", "1"],
            "did you mean category?": ["timeline", path, "--group-by", "catgory"],
            "does not apply": ["summary", path, "--static"],
            "BEFORE AFTER": ["compare", path],
            "needs a value": [path, "-o"],
            "go together": ["check", path, "--max-growth", "5%"],
            "it has 0": [path, "-d", "3"],
            "no out-of-memory": ["segments", path, "--at", "oom"],
            "from -1 to": ["flamegraph", path, "--at", "999999"],
            "past the end": ["events", path, "--from", "999999"],
            ".raw.json.gz": ["export", path],
            "not csv": ["summary", path, "-o", "out.csv"],
            "only once": ["compare", "-", "-"],
        }
        for hint, words in cases.items():
            with self.subTest(hint):
                self.assertIn(hint, self.error(*words, status=2))

    def test_pages_are_named_after_their_input(self):
        data = example("leak").read_bytes()
        self.save(data, "in/run.1.pickle")
        self.save(data, "memory")
        printed = self.text("in/run.1.pickle")
        self.assertRegex(printed, r"^Wrote run.1.report.html\n.*track_outputs")
        self.assertEqual(self.text("segment_plot", "./memory", "-q"), "")
        self.call("timeline", "-", input=data)
        self.call("in")
        names = {"run.1.report", "memory.segments", "snapviz.timeline", "snapviz.report"}
        self.assertEqual({path.stem for path in self.folder.glob("*.html")}, names)

    def test_help_fits_a_screen_and_the_manual_has_every_option(self):
        manual = (ROOT / "docs" / "commands.md").read_text()
        for command in COMMANDS:
            lines = self.text(command, "--help").splitlines()
            self.assertLessEqual(len(lines), 26, command)
            self.assertLessEqual(max(map(len, lines)), 80, command)
            self.assertIn(f"  snapviz {command}", lines[-1])
            for option in re.findall(r"--[a-z_-]+", " ".join(lines)):
                self.assertIn(option, manual)

    def test_open_passes_the_path_as_one_argument(self):
        browser = self.save(
            b'#!/bin/sh\nprintf %s "$1" > seen.tmp && mv seen.tmp seen\n', "browser"
        )
        browser.chmod(0o755)
        name = "-a; touch b.html"
        self.call(
            example("leak"), "--open", "-o", name, env={**os.environ, "BROWSER": str(browser)}
        )
        deadline = time.monotonic() + 60
        while not (self.folder / "seen").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual((self.folder / "seen").read_text(), str(self.folder.resolve() / name))


class Terminal(ProgramTest):
    def start(self, *words, **variables):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        process = subprocess.Popen(
            [SNAPVIZ, *words],
            stdin=subprocess.PIPE,
            stdout=terminal,
            stderr=terminal,
            env=variables,
        )
        self.addCleanup(process.communicate)
        return process, screen

    def test_colour_needs_a_terminal_and_no_no_color(self):
        for variables, is_coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
            _, screen = self.start("check", example("leak"), "--no-oom", **variables)
            self.assertEqual(b"\x1b[" in os.read(screen, 4096), is_coloured)

    def test_slow_work_shows_progress(self):
        process, screen = self.start("check", "-")
        process.stdin.write(b'{"segments": [')
        process.stdin.flush()
        self.assertRegex(os.read(screen, 4096).decode(), r"B read, .*/s")
