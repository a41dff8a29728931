"""Why the OOM, what leaks, and what the memory is for."""

from dataclasses import replace

from forms import MIB, block, entry, frames, segment
from harness import ProgramTest, example
from simulate.allocator import GIB, Allocator, snapshot
from simulate.scenarios import train
from simulate.training import Recipe

SMALL = Recipe(steps=10, layers=3, batch=2, annotated=False)
LEAKY = replace(SMALL, keeps_outputs=True)
LEAKED_EACH_STEP = 32 * MIB


def oom_snapshot(device_free, times=1, **segment_fields):
    """Asks for 60 MiB while two segments of 50 MiB hold 1 MiB and 10 MiB."""
    segments = [
        segment(
            start,
            [
                block(start, held, stack=frames(place)),
                block(start + held, 50 * MIB - held, "inactive"),
            ],
            **segment_fields,
        )
        for start, held, place in [(0, MIB, "/job/a.py:1:pin"), (GIB, 10 * MIB, "/job/a.py:2:hold")]
    ]
    request = entry("oom", 0, 60 * MIB, frames("/job/a.py:3:ask"), device_free=device_free)
    return {"segments": segments, "device_traces": [[request] * times]}


class OutOfMemory(ProgramTest):
    def remedy(self, snapshot):
        finding = self.device(snapshot)["findings"][0]
        return " ".join([finding["remedy"], *finding["paste"]])

    def test_verdicts(self):
        full = oom_snapshot(0)
        del full["segments"][0]
        cases = {
            "limit": oom_snapshot(92 * MIB),
            "fragmentation": oom_snapshot(91 * MIB),
            "capacity": full,
        }
        for verdict, case in cases.items():
            self.assertEqual(self.device(case)["ooms"][0]["verdict"], verdict)

    def test_pinning_sites_are_ranked_by_what_they_strand(self):
        oom = self.device(oom_snapshot(0))["ooms"][0]
        pins = [(pin["function"], pin["bytes"], pin["stranded"]) for pin in oom["pinned_by"]]
        self.assertEqual(pins, [("pin", MIB, 49 * MIB), ("hold", 10 * MIB, 40 * MIB)])
        self.assertEqual((oom["cached_free"], oom["largest_free_block"]), (89 * MIB, 49 * MIB))

    def test_the_remedy_follows_the_evidence(self):
        self.assertIn("expandable_segments:True", self.remedy(oom_snapshot(0)))
        already_on = {**oom_snapshot(0), "allocator_settings": {"expandable_segments": True}}
        self.assertNotIn("expandable", self.remedy(already_on))
        self.assertIn("CUDA graphs", self.remedy(oom_snapshot(0, segment_pool_id=(1, 0))))

    def test_retries_are_all_listed_but_share_a_finding(self):
        device = self.device(oom_snapshot(0, times=300))
        findings = [f for f in device["findings"] if f["kind"] == "oom"]
        self.assertEqual((len(device["ooms"]), len(findings)), (300, 1))
        self.assertIn("300 times", " ".join(findings[0]["evidence"]))

    def test_results_kept_in_large_segments_are_blamed(self):
        oom = self.device(example("fragmentation"))["ooms"][0]
        self.assertEqual(
            (oom["verdict"], oom["pinned_by"][0]["function"]), ("fragmentation", "keep_best")
        )


def loop(body, steps=12):
    """A program with no PyTorch frames, whose `body` runs at the end of each step."""
    allocator = Allocator()
    kept = []
    for step in range(steps):
        work = [allocator.malloc(MIB, frames(f"/job/a.py:{line}:work")) for line in (1, 2)]
        for used in work:
            allocator.free(used, frames("/job/a.py:3:work"))
        body(allocator, step, kept)
    return snapshot(allocator)


class Leaks(ProgramTest):
    def leaks(self, snapshot):
        leaks = self.device(snapshot)["leaks"]
        return leaks and [(leak["function"], leak["bytes_per_step"]) for leak in leaks]

    def test_a_leak_is_found_with_and_without_annotations(self):
        for annotated in (True, False):
            leaks = self.leaks(train(replace(LEAKY, annotated=annotated)))
            self.assertEqual(leaks, [("track_outputs", LEAKED_EACH_STEP)])

    def test_a_leak_is_found_in_a_wrapped_trace(self):
        wrapped = train(LEAKY)
        del wrapped["device_traces"][0][:701]
        self.assertEqual(self.leaks(wrapped), [("track_outputs", LEAKED_EACH_STEP)])

    def test_a_leak_is_found_though_it_ends_in_an_oom(self):
        device = self.device(train(replace(LEAKY, steps=200, batch=4), capacity=8 * GIB))
        self.assertEqual([f["kind"] for f in device["findings"][:2]], ["oom", "leak"])

    def test_varying_batches_neither_hide_nor_fake_a_leak(self):
        growing = tuple(range(100, 1100, 100))
        self.assertEqual(self.leaks(train(replace(SMALL, sequences=growing))), [])
        self.assertEqual(
            self.leaks(train(replace(LEAKY, sequences=growing)))[0][0], "track_outputs"
        )

    def test_collected_garbage_is_not_a_leak(self):
        device = self.device(train(replace(LEAKY, steps=15, collects_every=4)))
        self.assertEqual(device["leaks"], [])
        self.assertEqual(device["garbage"][0]["function"], "track_outputs")

    def test_the_layers_of_an_unfinished_step_are_not_steps(self):
        self.assertIsNone(self.leaks(train(replace(SMALL, layers=40), capacity=10 * GIB)))

    def test_growth_over_too_few_steps_is_a_suspect(self):
        device = self.device(train(replace(LEAKY, steps=2)))
        self.assertIsNone(device["leaks"])
        self.assertEqual(device["suspects"][0]["function"], "track_outputs")

    def test_a_bounded_cache_is_not_a_leak_but_an_unbounded_one_is(self):
        def caching(bound):
            def body(allocator, _step, kept):
                kept.append(allocator.malloc(4096, frames("/job/a.py:9:remember")))
                if len(kept) > bound:
                    allocator.free(kept.pop(0), frames("/job/a.py:9:remember"))

            return body

        self.assertEqual(self.leaks(loop(caching(5))), [])
        self.assertEqual(self.leaks(loop(caching(99))), [("remember", 4096)])

    def test_one_tensor_that_keeps_growing_is_a_leak(self):
        def body(allocator, step, kept):
            kept.append(allocator.malloc(4096 * (step + 1), frames("/job/a.py:9:concatenate")))
            if len(kept) > 1:
                allocator.free(kept.pop(0), frames("/job/a.py:9:concatenate"))

        self.assertEqual(self.leaks(loop(body)), [("concatenate", 4096)])

    def test_an_occasional_evaluation_does_not_hide_a_leak(self):
        def body(allocator, step, kept):
            kept.append(allocator.malloc(4096, frames("/job/a.py:9:remember")))
            for _ in range(40 if step % 5 == 4 else 0):
                allocator.free(allocator.malloc(MIB, frames("/job/a.py:20:evaluate")), [])

        self.assertEqual(self.leaks(loop(body, steps=20)), [("remember", 4096)])

    def test_what_a_site_makes_once_does_not_inflate_its_rate(self):
        def body(allocator, step, kept):
            kept.append(allocator.malloc(4096 if step else MIB, frames("/job/a.py:9:remember")))

        self.assertEqual(self.leaks(loop(body)), [("remember", 4096)])

    def test_a_leak_need_not_grow_in_every_step(self):
        def body(allocator, step, kept):
            if step in (1, 2, 6, 7, 8):
                kept.append(allocator.malloc(4096, frames("/job/a.py:9:remember")))

        self.assertEqual(self.leaks(loop(body))[0][0], "remember")

    def test_a_line_can_both_leak_and_make_garbage(self):
        def body(allocator, step, kept):
            allocator.malloc(4096, frames("/job/a.py:9:both"))
            kept.append(allocator.malloc(32768, frames("/job/a.py:9:both")))
            while step % 4 == 3 and kept:
                allocator.free(kept.pop(), frames("/job/a.py:9:both"))

        self.assertEqual(self.leaks(loop(body, steps=20)), [("both", 4096)])

    def test_a_full_cache_in_a_wrapped_trace_is_not_a_leak(self):
        def body(allocator, _step, kept):
            kept.append(allocator.malloc(4096, frames("/job/a.py:9:remember")))
            if len(kept) > 20:
                allocator.free(kept.pop(0), frames("/job/a.py:9:remember"))

        wrapped = loop(body, steps=40)
        del wrapped["device_traces"][0][:-90]
        self.assertEqual(self.leaks(wrapped), [])

    def test_a_loop_that_builds_weights_is_not_steps(self):
        allocator = Allocator()
        for _ in range(30):
            scratch = allocator.malloc(MIB, frames("/job/a.py:1:_build_parameters"))
            allocator.malloc(MIB, frames("/job/a.py:2:_build_parameters"))
            allocator.free(scratch, frames("/job/a.py:3:_build_parameters"))
        self.assertIsNone(self.leaks(snapshot(allocator)))

    def test_a_loop_between_two_forward_passes_is_not_steps(self):
        allocator = Allocator()
        for function, count in (("perturb", 40), ("forward", 200), ("perturb", 40)):
            for line in (1, 2) * count:
                allocator.free(allocator.malloc(MIB, frames(f"/job/a.py:{line}:{function}")), [])
        self.assertIsNone(self.leaks(snapshot(allocator)))

    def test_a_loop_that_frees_nothing_leaks(self):
        allocator = Allocator()
        for line in (1, 2) * 20:
            allocator.malloc(MIB, frames(f"/job/a.py:{line}:main"))
        self.assertEqual(self.leaks(snapshot(allocator)), [("main", MIB)] * 2)


class Categories(ProgramTest):
    WEIGHTS = (2 * 32000 * 1024 + 3 * 12 * 1024 * 1024) * 4

    def test_a_training_step_is_explained(self):
        run = train(SMALL)
        last_update = max(
            i for i, e in enumerate(run["device_traces"][0])
            if e["action"] == "alloc" and "_foreach" in str(e["frames"])
        )  # fmt: skip
        device = self.device(run, "--from", last_update, "--to", last_update)
        for name, copies in {
            "parameter": 1,
            "optimizer_state": 2,
            "gradient": 1,
            "temporary": 1,
        }.items():
            self.assertAlmostEqual(device["categories"][name], copies * self.WEIGHTS, delta=8 * MIB)
        self.assertEqual(
            (device["categories"]["activation"], device["categories"]["unknown"]), (0, 0)
        )
        self.assertTrue(device["categories_inferred"])

    def test_no_stack_means_the_backward_pass_only_with_python_only_stacks(self):
        for place, category in (
            ("/job/a.py:1:forward", "gradient"),
            ("??:0:gemm", "unknown"),
        ):
            allocator = Allocator()
            allocator.free(allocator.malloc(512, frames(place)), frames(place))
            allocator.malloc(MIB, [])
            self.assertEqual(self.device(snapshot(allocator))["categories"][category], MIB)

    def test_the_users_own_category_wins(self):
        categories = self.device(example("training"), "--category", "Scores=model.py:28:")[
            "categories"
        ]
        self.assertEqual(categories["scores"], 6 * 512 * MIB)
        self.assertIn(
            "regular expression", self.error("summary", "x", "--category", "a=(", status=2)
        )

    def test_each_annotation_range_has_its_peak(self):
        device = self.device(example("training"))
        ranges = {r["name"]: r for r in device["ranges"]}
        self.assertEqual(ranges["backward"]["peak"], device["peak"]["allocated"])
        self.assertLess(ranges["Optimizer.step#AdamW.step"]["peak"], ranges["forward"]["peak"])
        self.assertEqual(ranges["forward"]["count"], 5)
