"""`check`: a result says what it covered, and what it did not cover is visible."""

import gzip
import json
import pickle
import random
import shutil
from collections import OrderedDict
from dataclasses import replace
from pathlib import Path

from forms import MIB, torch_save
from harness import FIXTURES, ProgramTest, example
from runs import BASE, crashed, failing, holding, peaking, profile, spike, without_history
from simulate.allocator import snapshot
from simulate.scenarios import train


class GateTest(ProgramTest):
    def rules(self, *words, status=0):
        result = self.json("check", *words, status=status)
        self.assertEqual(result["passed"], status == 0)
        return result["rules"]

    def outcomes(self, *words, status=0):
        """A rule that was not checked gives its reason."""
        return [rule["reason"] or rule["outcome"] for rule in self.rules(*words, status=status)]


class Rules(GateTest):
    def test_a_limit_is_exact_to_the_byte(self):
        peak = self.device(example("training"))["peak"]
        for option, measure in (("--max-peak", "allocated"), ("--max-reserved", "reserved")):
            self.call("check", example("training"), option, peak[measure])
            failure = self.text("check", example("training"), option, peak[measure] - 1, status=1)
            self.assertIn(f"{peak[measure]:,} bytes", failure)
            self.assertIn("model.py:28:attend", failure)

    def test_growth_names_the_site_that_grew(self):
        self.call("summary", self.save(train(BASE), "base"), "-o", "base.json")
        grown = self.save(train(replace(BASE, keeps_outputs=True, line_shift=2)))
        for baseline in ("base", "base.json"):
            self.call("check", grown, "--baseline", baseline, "--max-growth", "5%")
            failure = self.text(
                "check", grown, "--baseline", baseline, "--max-growth", "1MiB", status=1
            )
            self.assertIn("grown: metrics.py:29:track_outputs (+64.0 MiB)", failure)

    def test_ooms_and_leaks_fail_their_rules(self):
        self.call("check", example("training"), "--no-oom", "--no-leak", "--strict")
        self.assertIn(
            "score_batch", self.text("check", example("fragmentation"), "--no-oom", status=1)
        )
        self.assertIn("track_outputs", self.text("check", example("leak"), "--no-leak", status=1))

    def test_a_stage_cannot_grow_beneath_the_other(self):
        path = FIXTURES / "recorded" / "epochs.pickle.gz"
        saved = self.json("summary", path)
        stages = saved["inputs"][0]["devices"][0]["stages"]
        self.assertGreater(stages["evaluation"], stages["training"])
        words = [path, "--baseline", "old.json", "--max-growth", "5%"]
        self.save(saved, "old.json")
        self.assertIn("each keep to it", self.text("check", *words))
        stages["training"] -= 10 * MIB
        self.save(saved, "old.json")
        (rule,) = self.rules(*words, status=1)
        self.assertEqual((rule["stage"], rule["measured"]), ("training", 10 * MIB))

    def test_a_leak_is_excused_by_its_site_or_holder_and_every_format_says_so(self):
        saved = self.json("summary", example("leak"))
        saved["inputs"][0]["devices"][0]["leaks"][0]["held_by"] = "main(): self.cache"
        words = ["check", self.save(saved, "saved.json"), "--no-leak", "--allow-leak", "other"]
        self.assertIn("main(): self.cache", self.text(*words, status=1))
        for pattern in (r"^metrics\.py:[0-9]+:track", r"self\.cache$"):
            for form in ("text", "markdown", "json"):
                said = self.text(*words, "--allow-leak", pattern, "--format", form)
                self.assertRegex(said, r"excuses\s+main")
        for wrong in (["--no-leak", "--allow-leak", "("], ["--no-leak", "--allow-leak", ""]):
            self.assertIn("--allow-leak", self.error("check", "saved.json", *wrong, status=2))
        self.assertIn("goes with", self.error("check", "saved.json", "--allow-leak", "x", status=2))

    def test_an_unanswerable_rule_fails_only_under_strict(self):
        path = self.save(train(BASE))
        self.assertIn("not checked --no-leak", self.text("check", path, "--no-leak"))
        self.call("check", path, "--no-leak", "--strict", status=1)

    def test_a_caught_oom_fails_unless_it_was_a_workspace_probe(self):
        saved = self.json("summary", self.save(crashed(40, survives=True)))
        self.assertEqual(self.outcomes("input.pickle", "--no-oom", status=1), ["failed"])
        oom = saved["inputs"][0]["devices"][0]["ooms"][0]
        oom["probe"] = True
        self.assertIn(
            "1 workspace probe", self.text("check", self.save(saved, "p.json"), "--no-oom")
        )
        del oom["survived"]
        self.call("check", self.save(saved, "p.json"), "--no-oom", status=1)

    def test_json_gives_the_figures_and_the_sites(self):
        (rule,) = self.rules(self.save(peaking(40)).name, "--max-peak", "30MiB", status=1)
        wanted = {"rule": "max-peak", "path": "input.pickle", "device": 0, "outcome": "failed"}
        self.assertLessEqual(wanted.items(), rule.items())
        self.assertEqual((rule["limit"], rule["measured"]), (30 * MIB, 40 * MIB))
        self.assertEqual([(s["line"], s["bytes"]) for s in rule["sites"]], [(7, 40 * MIB)])

    def test_markdown_leads_with_failures_and_keeps_names_as_text(self):
        self.save(peaking(40), "run/<b>|`.pickle")
        self.save(peaking(20), "run/small.pickle")
        self.call("check", "run", "--max-peak", "30MiB", "-o", "gate.md", status=1)
        shown, folded = (self.folder / "gate.md").read_text().split("<details>")
        self.assertTrue(shown.startswith("### GPU memory check: failed"))
        self.assertIn(r"run/&lt;b&gt;\|\`.pickle", shown)
        self.assertIn("small.pickle", folded)

    def test_an_unreadable_file_is_in_every_format(self):
        self.save(peaking(20), "run/rank0.pickle")
        self.save(b"\x80\x04}", "run/rank1.pickle")
        self.assertEqual(self.outcomes("run", "--no-oom", status=3), ["passed"])
        for form in ("text", "markdown", "json"):
            said = self.text("check", "run", "--no-oom", "--format", form, status=3)
            self.assertIn("could not be read", said)


class LowerBounds(GateTest):
    def recorded(self, reason, ending=None, content=None, **counters):
        key = {"version": 1, "reason": reason, "ending": ending}
        key["devices"] = [{"device": 0, "peak_allocated": 40 * MIB, "ooms": 0} | counters]
        return self.save((content or peaking(40)) | {"snapviz": key}, reason)

    def wrapped(self):
        allocator = holding(("a.py:1:f", 40))
        for _ in range(400):
            allocator.free(allocator.malloc(MIB, []), [])
        whole = snapshot(allocator)
        return whole | {"device_traces": [whole["device_traces"][0][-1000:]]}

    def test_counters_or_a_chosen_window_fill_the_gap(self):
        words = ["--max-peak", "1GiB", "--no-oom", "--strict"]
        self.call("check", self.recorded("exit", content=self.wrapped()), *words)
        self.call("check", self.recorded("turned_off", {"by": "completion"}), *words)
        self.call("check", self.recorded("steps"), *words)
        self.call("check", self.save(self.wrapped()), "--from", 10, *words)

    def test_an_oom_after_the_history_stops_fails_if_the_process_died_of_it(self):
        ending = {"by": "exception", "name": "OutOfMemoryError"}
        path = self.recorded("turned_off", ending, ooms=1)
        words = ["--max-peak", "1GiB", "--no-oom"]
        self.assertEqual(self.outcomes(path, *words, status=1), ["oom", "failed"])

    def test_a_crash_on_one_device_cuts_the_other_short(self):
        path = self.save(snapshot(spike(90), failing(40, device=1)))
        rules = self.rules(path, "--max-peak", "1GiB")
        self.assertEqual([rule["outcome"] for rule in rules], ["not_checked"] * 2)

    def lower_bounds(self):
        """Each peaks at 1 KiB or more, and at under 1 GiB."""
        held = snapshot(holding(("a.py:1:f", 40)))
        self.call("summary", self.save(peaking(40)), "--to", 1, "-o", "window.json")
        return {
            "no_history": self.save(without_history(held), "none"),
            "one_event": self.save(held | {"device_traces": [held["device_traces"][0][1:]]}, "one"),
            "oom": self.save(crashed(40), "crashed"),
            "failed": self.recorded("exit", {"by": "signal", "name": "SIGTERM"}),
            "went_on": self.recorded("request"),
            "wrapped": self.save(self.wrapped(), "wrapped"),
            "window": "window.json",
            "host_only": self.save(profile(device=-1), "host.json"),
            "undercounts": self.save(profile(logs_totals=False), "old.json"),
        }

    def test_one_can_fail_a_limit_but_not_pass_it_even_when_saved(self):
        for reason, path in self.lower_bounds().items():
            self.call("summary", path, "-o", "saved.json")
            for form in (path, "saved.json"):
                with self.subTest(reason, form=form):
                    self.assertEqual(self.outcomes(form, "--max-peak", "1GiB"), [reason])
                    self.call("check", form, "--max-peak", "1GiB", "--strict", status=1)
                    self.assertEqual(self.outcomes(form, "--max-peak", 1, status=1), ["failed"])

    def test_one_cannot_pass_a_baseline_either(self):
        self.save(peaking(900), "base")
        for path in self.lower_bounds().values():
            words = ["--baseline", "base", "--max-growth", "5%", "--strict"]
            self.assertNotIn("passed", self.outcomes(path, *words, status=1))

    def test_a_baseline_that_is_one_shows_growth_only_like_for_like(self):
        words = ["--baseline", self.save(crashed(40), "base"), "--max-growth", "5%"]
        self.assertEqual(self.outcomes(self.save(peaking(40)), *words), ["passed"])
        self.assertEqual(self.outcomes(self.save(peaking(90)), *words), ["baseline_is_lower_bound"])
        self.assertEqual(self.outcomes(self.save(crashed(90)), *words, status=1), ["failed"])

    def test_a_saved_window_cannot_clear_a_run_of_ooms_or_leaks(self):
        self.call("summary", example("training"), "--from", 3, "-o", "part.json")
        self.assertEqual(self.outcomes("part.json", "--no-oom", "--no-leak"), ["window"] * 2)

    def test_what_pytorch_counted_but_the_history_lost_is_not_overlooked(self):
        saved = self.json("summary", self.save(peaking(40), "base"))
        counters = {"peak_allocated": 90 * MIB, "peak_reserved": 90 * MIB, "ooms": 1}
        saved["inputs"][0]["devices"][0]["facts"] = counters
        del saved["inputs"][0]["devices"][0]["coverage"]
        path = self.save(saved, "wrapped.json")
        words = ["--max-peak", "50MiB", "--max-reserved", "90MiB", "--no-oom"]
        words += ["--baseline", "base", "--max-growth", "5%"]
        wanted = ["failed", "passed", "lost_ooms", "failed"]
        self.assertEqual(self.outcomes(path, *words, status=1), wanted)

    def test_a_window_that_is_asked_for_passes_and_is_named(self):
        said = self.text("check", self.save(crashed(40)), "--to", 1, "--no-oom", "--strict")
        self.assertIn("passed      --no-oom: no out-of-memory event in events 0 to 1", said)

    def test_a_profile_of_the_host_warns_and_is_checked_only_on_request(self):
        path = self.save(profile(device=-1), "host.json")
        self.assertIn(b"only host memory", self.call("check", path, "--no-oom").stderr)
        self.assertEqual(self.outcomes(path, "--max-peak", "1MiB", "-d", "-1"), ["passed"])


class Pairing(GateTest):
    def pairs(self, new, old):
        """By input: the name of its baseline."""
        for side, names in (("new", new), ("old", old)):
            shutil.rmtree(self.folder / side, ignore_errors=True)
            for name in names:
                self.save(peaking(20), f"{side}/{name}")
        rules = self.rules("new", "--baseline", "old", "--max-growth", "0%")
        found = {r["path"]: r["baseline"] and r["baseline"]["path"][4:] for r in rules}
        return [found[f"new/{name}"] for name in new]

    def devices(self, new, old, status=0):
        words = ["--baseline", self.save(snapshot(*old), "old"), "--max-growth", "5%"]
        return self.outcomes(self.save(snapshot(*new)), *words, status=status)

    def test_files_pair_by_their_path_below_the_common_folder(self):
        names = ["a/rank0.pickle", "b/rank0.pickle", "b/eval.pickle"]
        self.assertEqual(self.pairs(names, names), names)

    def test_failing_that_they_pair_by_rank(self):
        new = ["host9_rank1_1700.pickle", "rank_10.pickle"]
        for old in (
            ["RANK-01.pickle", "rank10_local_rank2.pickle"],
            ["rank1/snapshot.pickle", "rank10/snapshot.pickle"],
            ["000001_step_100.pickle", "000010_step_100.pickle"],
        ):
            self.assertEqual(self.pairs(new, old), old)
        old = ["1/b_rank0.pickle", "2/b_rank0.pickle"]
        self.assertEqual(self.pairs(["1/a_rank0.pickle", "2/a_rank0.pickle"], old), old)

    def test_a_doubtful_pair_is_not_made(self):
        for new, old in (
            (["rank0.pickle"], ["1/rank0.pickle", "2/rank0.pickle"]),
            (["a_step1.pickle"], ["b_step1.pickle", "b_step2.pickle"]),
            (["a_7b.pickle"], ["b_7b.pickle", "b_13b.pickle"]),
        ):
            self.assertEqual(self.pairs(new, old), [None])

    def test_a_baseline_of_one_file_serves_every_input(self):
        self.assertEqual(self.pairs(["rank0.pickle", "x.pickle"], ["b.pickle"]), ["b.pickle"] * 2)

    def test_each_rank_is_held_against_its_own_baseline(self):
        for rank, (old, new) in enumerate([(900, 900), (100, 900)]):
            self.save(peaking(old), f"old/rank{rank}.pickle")
            self.save(peaking(new), f"new/rank{rank}.pickle")
        self.call("summary", "old", "-o", "old.json")
        for baseline in ("old", "old.json"):
            words = ["new", "--baseline", baseline, "--max-growth", "5%"]
            self.assertEqual(self.outcomes(*words, status=1), ["passed", "failed"])

    def test_a_rank_that_left_no_file_is_listed(self):
        self.pairs(["rank0.pickle"], ["rank0.pickle", "rank1.pickle"])
        words = ["new", "--baseline", "old", "--max-growth", "5%", "--strict"]
        self.assertEqual(self.outcomes(*words, status=1), ["passed", "only_in_baseline"])

    def test_devices_pair_by_number_or_a_lone_one_with_a_lone_one(self):
        self.assertEqual(self.devices([spike(20, 3)], [spike(20)]), ["passed"])
        self.assertEqual(
            self.devices([spike(900), spike(900, 1), spike(2, 2)], [spike(900), spike(90, 1)], 1),
            ["passed", "failed", "no_baseline"],
        )
        self.assertEqual(
            self.devices([spike(20, 2)], [spike(20), spike(20, 1)]),
            ["no_baseline", "only_in_baseline", "only_in_baseline"],
        )


class NeverAFalsePass(GateTest):
    """However a failing recording joins the input, `check --strict` no longer passes."""

    TRIALS = 120

    def setUp(self):
        super().setUp()
        self.leaking = pickle.loads(example("leak").read_bytes())
        self.healthy = pickle.loads(example("training").read_bytes())

    def case(self, chance):
        """Rules, a recording that passes them, and one that fails them."""
        device = chance.randrange(4)
        good, large = peaking(100, device), peaking(300, device)
        return chance.choice(
            [
                (["--max-peak", "200MiB"], good, large),
                (["--max-reserved", "200MiB"], good, large),
                (["--max-peak", "200MiB"], good, snapshot(spike(100), spike(300, device + 1))),
                (["--max-peak", "200MiB"], good, without_history(large)),
                (["--no-oom"], good, crashed(20, device, survives=chance.random() < 0.5)),
                (["--no-oom"], good, snapshot(spike(100), failing(20, device + 1))),
                (["--no-leak"], self.healthy, self.leaking),
                (["--baseline", "old", "--max-growth", "5%"], good, large),
                (["--baseline", "old.json", "--max-growth", "9MiB"], good, large),
            ]
        )

    def encode(self, chance, content):
        """Returns the bytes and a name's ending."""
        pickled = pickle.dumps(content, chance.randrange(2, 6))
        return chance.choice(
            [
                lambda: (pickled, ".pickle"),
                lambda: (pickled, ""),
                lambda: (gzip.compress(pickled, 1), ".pickle.gz"),
                lambda: (json.dumps(content).encode(), ".json"),
                lambda: (torch_save(pickle.dumps(content, 2)), ".pt"),
            ]
        )()

    def pack(self, chance, good, bad):
        """A file that holds the bad recording, alone or among good ones."""
        ranks = [good] * chance.randrange(3)
        ranks.insert(chance.randrange(len(ranks) + 1), bad)
        return chance.choice(
            [
                lambda: self.encode(chance, bad),
                lambda: self.encode(chance, OrderedDict(bad)),
                lambda: self.encode(chance, {"step": 7, "snapshot": bad}),
                lambda: self.encode(chance, ranks),
                lambda: self.encode(chance, tuple(ranks)),
                lambda: self.encode(chance, dict(enumerate(ranks))),
                lambda: (b"".join(map(pickle.dumps, ranks)), ".pickle"),
                lambda: ("\n".join(map(json.dumps, ranks)).encode(), ".jsonl"),
            ]
        )()

    def add(self, chance, data, ending, rank_count):
        """Returns the operands and the standard input of a check that takes in the file."""
        name = chance.choice([f"rank{rank_count}", "rank0_retry", "snapshot"])
        place = chance.choice(["new", "new/deeper", "apart", "-"])
        if place == "-":
            return ["new", "-"], data
        operands = ["new", "apart"] if place == "apart" else ["new"]
        path = self.save(data, f"{place}/{name}{ending}")
        if chance.random() < 0.3:
            window = chance.choice([[], ["--to", 1], ["--to", 2]])
            self.call("summary", path, *window, "-o", Path(place, f"{name}.summary.json"))
            path.unlink()
        if chance.random() < 0.2:
            self.call("summary", *operands, "-o", "merged.json")
            return ["merged.json"], b""
        return operands, b""

    def test_adding_a_failing_recording_fails_the_gate(self):
        for seed in range(self.TRIALS):
            chance = random.Random(seed)
            rules, good, bad = self.case(chance)
            rank_count = chance.randrange(1, 4)
            for side in ("new", "old", "apart"):
                shutil.rmtree(self.folder / side, ignore_errors=True)
            for rank in range(rank_count):
                self.save(good, f"new/rank{rank}.pickle")
                self.save(good, f"old/rank{rank}.pickle")
            with self.subTest(seed=seed):
                if "old.json" in rules:
                    self.call("summary", "old", "-o", "old.json")
                self.call("check", "new", *rules, "--strict")
                operands, piped = self.add(chance, *self.pack(chance, good, bad), rank_count)
                self.call("check", *operands, *rules, "--strict", input=piped, status=1)
