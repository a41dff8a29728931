"""What `snapviz record` adds to a snapshot is stored data, which every later release reads.

fixtures/recorded-version-N.pickle are from PyTorch 2.10 on a stand-in driver. Never remake them.
"""

import gzip
import pickle
import random

from harness import FIXTURES, ProgramTest
from simulate.damage import ODD_VALUES, damage_history, damage_key, places_in

FIXTURE = FIXTURES / "recorded-version-1.pickle"
MIB = 1 << 20
FACTS = {
    "device_name": "Stand-in sm_80",
    "total_memory": 1024 * MIB,
    "peak_allocated": 20 * MIB,
    "peak_reserved": 22 * MIB,
    "ooms": 0,
    "outside": None,
}


def edited(device=None, **changes):
    snapshot = pickle.loads(FIXTURE.read_bytes())
    snapshot["snapviz"]["devices"][0].update(device or {})
    snapshot["snapviz"].update(changes)
    return snapshot


class RecorderKey(ProgramTest):
    def test_version_1_as_a_pickle_as_json_and_through_a_saved_summary(self):
        self.call("summary", FIXTURE, "-o", "saved.json")
        for path in (FIXTURE, self.save(edited(), "input.json"), self.folder / "saved.json"):
            summary = self.summary(path)
            self.assertEqual((summary["torch_version"], summary["warnings"]), ("2.10.0", []))
            self.assertEqual(summary["devices"][0]["facts"], FACTS)
            self.assertEqual(summary["devices"][0]["peak"]["allocated"], FACTS["peak_allocated"])

    def test_a_later_version_is_read_as_far_as_it_is_known(self):
        later = edited({"clock": {"name": "x", "line": 1}}, version=7, segments_by_rank=[[1]])
        self.assertEqual(self.device(later)["facts"], FACTS)

    def test_what_is_missing_or_misshapen_is_unknown(self):
        odd = {"total_memory": "large", "device_name": 3, "ooms": -1, "peak_reserved": None}
        odd.update(held=[1], held_earlier={"parameter": [[1, 1 << 40], [], 5], "gradient": {1: 2}})
        unknown = dict.fromkeys(FACTS) | {"peak_allocated": FACTS["peak_allocated"]}
        self.assertEqual(self.device(edited(odd))["facts"], unknown)
        self.assertNotIn("Headroom", self.text("summary", "input.pickle"))
        plain = [edited(devices=None), edited({"device": 9}), edited() | {"snapviz": "mine"}]
        for snapshot in plain:
            self.assertEqual([each["facts"] for each in self.summary(snapshot)["devices"]], [None])

    def test_the_headroom_is_above_the_reserved_peak_of_the_whole_run(self):
        path = self.save(edited({"peak_reserved": 124 * MIB, "device_name": "<b>"}))
        self.assertIn("900 MiB of 1.00 GiB on <b>", " ".join(self.text("summary", path).split()))
        page = self.text("report", path, "--static", "-o", "-")
        self.assertRegex(page, r"Headroom.{0,80}900.{0,80}of 1.00 GiB on &lt;b&gt;")

    def test_what_the_history_has_lost_is_said(self):
        events = len(edited()["device_traces"][0])
        wrapped = edited({"peak_allocated": 30 * MIB, "ooms": 2}, max_entries=events)
        peak, ooms = self.summary(wrapped)["warnings"]
        self.assertRegex(peak, "a peak of 30.0 MiB, which is 10.0 MiB above .* --max-entries")
        self.assertIn("2 OOMs that the history does not hold", ooms)
        self.assertEqual(self.summary(FIXTURE, "--to", "3")["warnings"], [])

    def test_what_the_optimizers_held_is_not_inferred(self):
        def categories(snapshot, *words):
            found = self.device(snapshot, *words)["categories"]
            return [found[name] for name in ("parameter", "gradient", "optimizer_state")]

        self.assertEqual(categories(FIXTURE), [4 * MIB, 4 * MIB, 8 * MIB])
        self.assertEqual(categories(FIXTURE, "--to", "3"), [16384] * 3)

        # As if the history had wrapped, past the allocations of the optimizer that is gone.
        wrapped = edited(max_entries=14)
        del wrapped["device_traces"][0][:4]
        for (block,) in wrapped["snapviz"]["devices"][0]["held_earlier"].values():
            block[1] = -1
        self.assertEqual(categories(wrapped, "--to", "0"), [16384] * 3)
        self.assertEqual(self.device(wrapped)["history"], "wrapped")


NAMED = FIXTURES / "recorded-version-2.pickle"


class Names(ProgramTest):
    def setUp(self):
        super().setUp()
        self.snapshot = pickle.loads(NAMED.read_bytes())
        self.key = self.snapshot["snapviz"]

    def test_version_2_as_a_pickle_as_json_and_through_a_saved_summary(self):
        self.call("summary", NAMED, "-o", "saved.json")
        for path in (NAMED, self.save(self.snapshot, "input.json"), self.folder / "saved.json"):
            device = self.device(path)
            (layers,) = [each for each in device["modules"] if each["name"] == "Net.layers.*"]
            for category in ("parameter", "gradient", "optimizer_state"):
                self.assertEqual(layers["categories"][category], 2 * MIB)
            (leak,) = device["leaks"]
            self.assertEqual((leak["held_by"], leak["line"]), ("main(): outputs", 9))
            self.assertTrue(leak["keeps_graph"] and leak["small_view"])

    def test_markers_change_nothing_that_frames_tell(self):
        del self.snapshot["snapviz"]
        marked = self.device(self.snapshot)
        for event in self.snapshot["device_traces"][0]:
            event["frames"] = [
                frame | {"name": frame["name"].partition(" (")[0]}
                for frame in event.get("frames", [])
                if "hooks.py" not in frame["filename"]
            ]
        self.assertEqual(self.device(self.snapshot), marked)

    def test_a_damaged_key_costs_names_and_never_figures(self):
        peak = self.device(NAMED)["peak"]
        chance = random.Random(1)
        for _ in range(40):
            snapshot = pickle.loads(NAMED.read_bytes())
            for container, key in chance.sample(list(places_in(snapshot["snapviz"])), 25):
                container[key] = chance.choice(ODD_VALUES)
            device = self.device(snapshot)
            self.assertEqual(device["peak"], peak)
            named = sum(each["bytes"] for each in device["modules"] or [])
            self.assertIn(named, (0, peak["allocated"]))

    def test_modules_nested_without_end_have_names_of_bounded_length(self):
        self.key["modules"] += [{"name": "n" * 300, "parent": n} for n in range(4, 20_000)]
        for label in self.key["devices"][0]["labels"]:
            label["module"] = 190
        names = [each["name"] or "" for each in self.device(self.snapshot)["modules"]]
        self.assertEqual(max(map(len, names)), 400)

    def test_a_key_that_the_memo_multiplies_is_refused(self):
        look = {"allocations": 1, "blocks": [0, 0] * 5000}
        for owner, key, repeated in (
            (self.key["devices"][0], "looks", [look] * 5000),
            (self.key, "weights", self.key["weights"] * 100_000),
        ):
            before, owner[key] = owner[key], repeated
            line = self.error("summary", self.save(self.snapshot), status=3)
            self.assertIn("the recorder's key passes the limit on repeats", line)
            owner[key] = before

    def test_names_stay_text(self):
        markup = "<img src=x>\x1b[2J"
        for container, key in places_in(self.key):
            if key in ("name", "class", "held_by", "dtype"):
                container[key] = markup
        path = self.save(self.snapshot)
        self.assertNotIn("\x1b", self.text("summary", path, "--group-by", "allocation"))
        page = self.text("report", path, "-o", "-")
        self.assertIn("&lt;img src=x&gt;", page)
        self.assertNotIn("<img src=x>", page)


class FirstStep(ProgramTest):
    """The key also says what was still to come after an OOM, and so drives the plan."""

    def test_any_model_and_batch_are_completed_or_left_unknown(self):
        recorded = gzip.decompress((FIXTURES / "named" / "oom.pickle.gz").read_bytes())
        peak = self.device(pickle.loads(recorded))["peak"]
        plans = 0
        for seed in range(30):
            with self.subTest(seed=seed):
                snapshot = pickle.loads(recorded)
                dice = random.Random(seed)
                damage_key(snapshot, dice)
                damage_history(snapshot, dice)
                device = self.device(snapshot)
                self.assertEqual(device["peak"], peak)
                needed = device["ooms"][-1]["needed"]
                self.assertTrue(needed is None or needed > device["ooms"][-1]["size"])
                if device["plan"]:
                    plans += 1
                    self.assertIn(device["plan"]["peak_after"], range(device["plan"]["capacity"]))
                self.call("report", "input.pickle", "-o", "-")
                self.call("what-if", "input.pickle", "--capacity", "2GiB", "--change", "checkpoint")
        self.assertGreater(plans, 5)
