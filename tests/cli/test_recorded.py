"""Steps, growth and categories of real PyTorch programs, recorded over a stand-in driver."""

import gzip
import json
import pickle
from pathlib import Path

from fixtures.recorded.cases import CASES
from forms import MIB, frames
from harness import FIXTURES, ProgramTest
from simulate.allocator import Allocator, snapshot

RECORDED = FIXTURES / "recorded"
# Biases and counters match other blocks' sizes by chance.
CATEGORY_TOLERANCE = 32 << 10


def native(function):
    return [{"filename": "??", "line": 0, "name": function}]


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
                self.check_growth(device["suspects"], case.suspects)
                self.call("check", path, "--no-leak", status=int(bool(case.leaks)))
            if truth.exists():
                with self.subTest(name, of="categories"):
                    self.check_categories(path, json.loads(truth.read_text()))

    def test_autocasts_copies_are_named(self):
        path = RECORDED / "epochs.pickle.gz"
        halves = [512 * 1280 * 2, 1280 * 384 * 2]
        events = self.json("events", path)
        last_cast = next(event["event"] for event in events if event["size"] == halves[1])
        found = self.device(path, "--at", last_cast)["at"]["categories"]
        biases = (1280 * 2) + 1024  # the second is rounded up
        self.assertEqual(found["autocast_copy"], sum(halves) + biases)

    def test_autocasts_cache_is_no_pile_up(self):
        device = self.device(FIXTURES / "advice" / "embedder.pickle.gz")
        self.assertEqual(device["categories"]["autocast_copy"], 8 * (2048 * 2048 + 2048) * 2)
        self.assertEqual(device["steps"], 2)
        self.assertFalse(device["garbage"])

    def test_nothing_is_advised_that_is_absent_or_done_already(self):
        for name, change in [
            ("pretrained", "efficient_attention"),
            ("lstm", "efficient_attention"),
            ("checkpointed", "checkpoint"),
        ]:
            savings = self.device(RECORDED / f"{name}.pickle.gz")["savings"]
            self.assertNotIn(change, [saving["change"] for saving in savings], name)

    def test_a_retry_is_told_of_the_pass_that_failed(self):
        remedy = self.device(RECORDED / "retried.pickle.gz")["findings"][0]["remedy"]
        self.assertIn("ran out of memory earlier still holds", remedy)
        self.assertIn("at retried.py:12:<module> to None", remedy)

    def test_a_carried_state_is_to_be_detached(self):
        remedy = self.device(RECORDED / "carried_state.pickle.gz")["findings"][0]["remedy"]
        self.assertIn(".detach() on any state", remedy)

    def test_what_a_leaking_line_makes_once_is_not_leaked(self):
        found = self.device(RECORDED / "compiled.pickle.gz", "--at", "end")["at"]["categories"]
        self.assertEqual(found["leak"] % CASES["compiled"].leaks["outputs = fast"], 0)
        self.assertGreater(found["leak"], 0)

    def test_generated_code_names_no_site(self):
        sites = {event["site"] for event in self.json("events", RECORDED / "compiled.pickle.gz")}
        self.assertLessEqual({"compiled.py:13:<module>", "compiled code"}, sites)
        self.assertEqual([site for site in sites if site.endswith(":call")], [])

    def test_a_librarys_site_shows_its_package_and_the_calling_line(self):
        self.assertRegex(
            self.text("summary", RECORDED / "pretrained.pickle.gz"),
            r"2 × 500 KiB +modeling_llama.py:\d+:forward +transformers, from pretrained.py:18:",
        )

    def test_a_request_of_the_backward_pass_is_placed_in_its_step(self):
        text = self.device(RECORDED / "backward_oom.pickle.gz")["findings"][0]["text"]
        self.assertIn("Out of memory in the backward pass of step 5.", text)

    def test_a_leak_leads_its_oom_and_no_grad_is_a_remedy(self):
        path = RECORDED / "validation_oom.pickle.gz"
        device = self.device(path)
        self.assertIn("Out of memory from a leak", device["findings"][0]["text"])
        self.assertEqual(device["ooms"][0]["remedies"][0], "fix_leak")
        self.assertIn("no_grad", device["ooms"][0]["remedies"])
        self.assertIn("> ", self.text("what-if", path).split("has piled up")[0])

    def test_rates_of_different_loops_are_not_added(self):
        leak = self.device(RECORDED / "sweep.pickle.gz")["findings"][0]
        self.assertIn("keeps growing", leak["text"])
        self.assertRegex(leak["evidence"][0], r"grows by 4\.\d\d MiB a round on average, over 4 ")

    def test_steps_need_no_times(self):
        content = pickle.loads(gzip.decompress((RECORDED / "critic.pickle.gz").read_bytes()))
        for event in content["device_traces"][0][1:]:
            del event["time_us"]
        path = self.save(content)
        self.assertEqual(self.device(path)["steps"], CASES["critic"].steps)
        self.assertIn("sv-data", self.text(path, "-o", "-"))

    def test_a_headline_does_not_skip_what_is_unknown(self):
        findings = self.device(RECORDED / "staging.pickle.gz")["findings"]
        self.assertIn("unknown purpose (1.97 MiB, mostly from staging.py:11:", findings[0]["text"])
        self.assertNotIn("steps", [finding["kind"] for finding in findings])


class Sites(ProgramTest):
    PACKAGES = "/venv/lib/python3.12/site-packages"

    def holding(self, *places):
        allocator = Allocator()
        allocator.malloc(MIB, frames(*places))
        return self.save(snapshot(allocator))

    def site(self, *places):
        return self.device(self.holding(*places))["sites"][0]["site"]

    def test_cells_have_readable_names(self):
        self.assertEqual(self.site("<ipython-input-3-9f2a>:4:<module>"), "<cell 3>:4:<module>")
        self.assertEqual(self.site("/tmp/ipykernel_7/1844674407.py:2:f"), "<cell #184467>:2:f")

    def test_autotuning_is_named_as_such(self):
        tuner = f"{self.PACKAGES}/torch/_inductor/runtime/benchmarking.py:9:benchmark_gpu"
        self.assertEqual(self.site(tuner, "/job/a.py:1:main"), "autotuning buffers")

    def test_a_compiled_backward_pass_recomputes_nothing_though_it_names_forward(self):
        backward = f"{self.PACKAGES}/torch/_functorch/_aot_autograd/runtime_wrappers.py:9:backward"
        graph = f"{self.PACKAGES}/torch/_inductor/output_code.py:6:__call__"
        for between, category in ([graph], "gradient"), ([], "activation"):
            path = self.holding("/job/a.py:4:forward", *between, backward)
            self.assertEqual(self.device(path)["categories"][category], MIB)

    def test_a_librarys_wrappers_are_plumbing_but_the_programs_own_are_not(self):
        for function in ("wrapper", "_wrapped_fn", "decorate_context"):
            wrapper = f"{self.PACKAGES}/zoo/utils.py:9:{function}"
            self.assertEqual(self.site(wrapper, "/job/a.py:1:main"), "a.py:1:main")
        self.assertEqual(self.site("/job/a.py:4:wrapper", "/job/a.py:1:main"), "a.py:4:wrapper")

    def test_a_site_is_not_credited_to_an_operator_that_made_a_sliver_of_it(self):
        allocator = Allocator()
        generated = f"/tmp/inductor/c{'a' * 51}.py:5:call"
        allocator.malloc(MIB, frames(generated, "/job/a.py:1:main"))
        allocator.malloc(MIB // 32, native("aten::addmm") + frames(generated, "/job/a.py:1:main"))
        self.assertEqual(self.device(snapshot(allocator))["sites"][0]["operators"], "compiled code")

    def test_weights_with_no_stack_do_not_join_the_pass_that_they_fall_in(self):
        allocator = Allocator()
        forward = native("aten::mm") + frames("/job/a.py:4:forward", "/job/a.py:9:main")
        allocator.malloc(512, forward)
        allocator.malloc(MIB, [])
        for _ in range(3):
            result = allocator.malloc(4096, forward)
            gradient = allocator.malloc(MIB, native("torch::autograd::Engine::evaluate()"))
            allocator.free(result, frames("/job/a.py:10:main"))
            allocator.free(gradient, frames("/job/a.py:2:zero_grad", "/job/a.py:11:main"))
        self.assertEqual(self.device(snapshot(allocator))["categories"]["parameter"], MIB)

    def test_launchers_are_folded_away(self):
        path = self.holding(
            "/job/a.py:9:training_step",
            f"{self.PACKAGES}/lightning/pytorch/loops/fit_loop.py:5:advance",
            f"{self.PACKAGES}/hydra/main.py:3:decorated_main",
            f"{self.PACKAGES}/ipykernel/kernelbase.py:2:dispatch",
            "/job/a.py:1:<module>",
        )
        folded = self.text("flamegraph", path, "--format", "folded", "--frames", "user", "-o", "-")
        self.assertIn("a.py:1:<module>;a.py:9:training_step ", folded)
