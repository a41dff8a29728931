"""`export --format perfetto`."""

import gzip
import itertools
import json
import pickle

from harness import FIXTURES, ProgramTest, bundled

# The profiler counts from a multiple of this many nanoseconds.
PROFILER_EPOCH = 7_889_238 * 10**9


def of_phase(trace, phase):
    return [event for event in trace["traceEvents"] if event["ph"] == phase]


def counters(trace):
    values = {}
    for event in of_phase(trace, "C"):
        values.setdefault(event["name"], []).append(event["args"]["bytes"])
    return values


class Perfetto(ProgramTest):
    def trace(self, path, *words):
        return json.loads(self.text("export", path, "--format", "perfetto", *words))

    def test_counters_have_the_figures_of_the_summary(self):
        for words in ((), ("--from", 1000, "--to", 2000), ("--category", "mine=feed_forward")):
            device = self.device(bundled("training"), *words)
            values = counters(self.trace(bundled("training"), *words))
            for name in ("allocated", "reserved"):
                series = values.pop(name)
                self.assertEqual(
                    [series[0], max(series), series[-1]],
                    [device[moment][name] for moment in ("start", "peak", "end")],
                )
            self.assertEqual(sum(each[-1] for each in values.values()), device["end"]["allocated"])
            self.assertLessEqual({k for k, size in device["categories"].items() if size}, {*values})

    def test_steps_and_phases_are_slices_that_do_not_overlap(self):
        slices = of_phase(self.trace(bundled("training")), "X")
        names = [each["name"] for each in slices]
        self.assertLessEqual({"step 1", "step 2", "forward", "backward", "optimizer"}, set(names))
        for first, second in itertools.pairwise(slices):
            if first["tid"] == second["tid"]:
                self.assertLessEqual(first["ts"] + first["dur"], second["ts"])

    def test_an_oom_is_marked_on_the_profilers_clock(self):
        snapshot = pickle.loads(gzip.decompress(bundled("fragmentation").read_bytes()))
        failed = [entry for entry in snapshot["device_traces"][0] if entry["action"] == "oom"]
        trace = self.trace(bundled("fragmentation"))
        base = trace["baseTimeNanoseconds"]
        self.assertEqual(base, failed[0]["time_us"] * 1000 // PROFILER_EPOCH * PROFILER_EPOCH)
        self.assertEqual(
            [(mark["ts"] + base // 1000, mark["args"]["size"]) for mark in of_phase(trace, "i")],
            [(entry["time_us"], entry["size"]) for entry in failed],
        )

    def test_a_name_that_ends_in_gz_is_packed_and_the_title_stays_text(self):
        title = 'a "run"\\'
        words = ("--format", "perfetto", "--title", title, "-o", "trace.json.gz")
        self.call("export", bundled("leak"), *words)
        trace = json.loads(gzip.decompress((self.folder / "trace.json.gz").read_bytes()))
        self.assertEqual(trace["traceEvents"][0]["args"]["name"], f"{title}, device 0")

    def test_what_is_not_recorded_has_no_counter(self):
        profile = FIXTURES / "forms" / "profile-levels.json"
        self.assertNotIn("reserved", counters(self.trace(profile)))
        empty = self.save({"segments": [], "device_traces": []})
        self.assertEqual(self.trace(empty)["traceEvents"], [])
