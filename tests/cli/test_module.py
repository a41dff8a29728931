"""The Python module. .ci/install-test also tries it from the wheel."""

import os
import pickle
import sys
from pathlib import Path
from unittest import mock

from harness import FIXTURES, ROOT, SNAPVIZ, ProgramTest

sys.path.insert(0, str(ROOT / "src" / "python"))
import snapviz  # noqa: E402

RECORDING = FIXTURES / "recorded-version-1.pickle"


class Module(ProgramTest):
    def setUp(self):
        super().setUp()
        path = mock.patch.dict(os.environ, PATH=str(Path(SNAPVIZ).parent))
        path.start()
        self.addCleanup(path.stop)

    def test_a_summary_is_the_programs_json_whatever_the_input(self):
        expected = self.json("summary", RECORDING, "--from", "3", "-d", "0")
        self.assertEqual(snapviz.summary(RECORDING, from_=3, device=0, to=None), expected)
        from_dict = snapviz.summary(pickle.loads(RECORDING.read_bytes()), from_=3)
        self.assertEqual(from_dict["inputs"][0]["devices"], expected["inputs"][0]["devices"])

    def test_a_report_is_a_fragment_that_shows_itself(self):
        report = snapviz.report(str(RECORDING), title="-é", category=["a=fit", "b=x"], static=False)
        words = ["--fragment", "--title=-é", "--category=a=fit", "--category=b=x", "-o", "-"]
        self.assertEqual(report, self.text(RECORDING, *words))
        self.assertEqual((report._repr_html_(), type(report._repr_html_())), (report, str))
        self.assertLess(len(repr(report)), 80)
        self.assertRegex(snapviz.report(RECORDING, fragment=False), "(?i)^<!doctype")

    def test_a_failure_carries_the_programs_message(self):
        with self.assertRaisesRegex(snapviz.Error, "^snapviz: error: --absent: cannot open"):
            snapviz.summary("--absent")
        with self.assertRaisesRegex(snapviz.Error, "did you mean --group-by"):
            snapviz.report(RECORDING, groupby="site")
