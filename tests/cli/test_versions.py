"""Every version of PyTorch gives the same account of one program, over a stand-in driver."""

from fixtures.recorded.cases import CASES
from harness import FIXTURES, ProgramTest

RECORDED = FIXTURES / "recorded"
NAMES = [name for name, case in CASES.items() if case.program == "everyday.py"]
# Up to 2.10 cuBLAS keeps 17 MiB of workspaces, and so later blocks fill other holes.
WORKSPACES = 18 << 20
HOLES = 1 << 20


def savings(device):
    return {saving["change"]: saving["peak_after"] for saving in device["savings"]}


def holdings(device):
    return device["categories"] | {"workspace": 0}


class Versions(ProgramTest):
    def setUp(self):
        super().setUp()
        self.devices = {name: self.device(RECORDED / f"{name}.pickle.gz") for name in NAMES}
        self.reference = self.devices.pop("everyday-2.10")
        self.assertGreaterEqual(len(self.devices), 4)

    def assert_near(self, found, expected, tolerance):
        self.assertEqual(found.keys(), expected.keys())
        for name, size in found.items():
            self.assertAlmostEqual(size, expected[name], delta=tolerance, msg=name)

    def test_what_holds_the_peak(self):
        for name, device in self.devices.items():
            with self.subTest(name):
                self.assert_near(holdings(device), holdings(self.reference), HOLES)
                self.assertEqual(device["sites"][0]["site"], self.reference["sites"][0]["site"])

    def test_the_savings(self):
        for name, device in self.devices.items():
            expected = savings(self.reference)
            self.assertIn("no_grad", expected)
            if CASES[name].stacks == "python":
                del expected["efficient_attention"]  # x.softmax() leaves no Python frame
            with self.subTest(name):
                self.assert_near(savings(device), expected, WORKSPACES)

    def test_no_site_is_inside_an_operator(self):
        for name in NAMES:
            sites = {event["site"] for event in self.json("events", RECORDED / f"{name}.pickle.gz")}
            self.assertEqual([site for site in sites if "router" in (site or "")], [], name)
