"""Steps, growth and categories of real PyTorch programs, recorded over a stand-in driver."""

import json
from pathlib import Path

from fixtures.recorded.cases import CASES
from harness import FIXTURES, ProgramTest

RECORDED = FIXTURES / "recorded"
# Biases and counters match other blocks' sizes by chance.
CATEGORY_TOLERANCE = 32 << 10


def source_line(site):
    path = RECORDED / "programs" / Path(site["file"] or "").name
    return path.read_text().splitlines()[site["line"] - 1] if path.is_file() else site["site"]


class Recorded(ProgramTest):
    def check_growth(self, found, expected):
        lines = {source_line(site): site["bytes_per_step"] for site in found or []}
        self.assertEqual(len(lines), len(expected), lines)
        for part, rate in expected.items():
            rates = [lines[line] for line in lines if part in line]
            self.assertEqual(len(rates), 1, lines)
            self.assertAlmostEqual(rates[0], rate, delta=rate / 100)

    def check_categories(self, path, truth):
        found = self.device(path, "--at", truth["event"])["at"]["categories"]
        for category, size in truth["bytes"].items():
            self.assertAlmostEqual(found[category], size, delta=CATEGORY_TOLERANCE, msg=category)

    def test_each_program_is_understood(self):
        for name, case in CASES.items():
            path, truth = RECORDED / f"{name}.pickle.gz", RECORDED / f"{name}.json"
            device = self.device(path)
            with self.subTest(name, of="history"):
                self.assertEqual(device["history"], "began_late" if case.late else "whole")
            with self.subTest(name, of="steps"):
                self.assertEqual(device["steps"], case.steps)
            with self.subTest(name, of="growth"):
                self.check_growth(device["leaks"], case.leaks)
                self.check_growth(device["garbage"], case.garbage)
                self.check_growth(device["suspects"], {})
                self.call("check", path, "--no-leak", status=int(bool(case.leaks)))
            if truth.exists():
                with self.subTest(name, of="categories"):
                    self.check_categories(path, json.loads(truth.read_text()))
