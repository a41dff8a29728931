"""Snapshots of every age and shape, and profiler output."""

import gzip
import json
import pickle

from forms import (
    BASE,
    MIB,
    block,
    chrome_trace,
    cpp_pickle,
    entry,
    frames,
    level_timeline,
    memory_event,
    raw_timeline,
    segment,
    snapshot_forms,
    tiny_snapshot,
)
from harness import ProgramTest, example
from simulate.scenarios import training


def without(snapshot, action):
    traces = [[e for e in trace if e["action"] != action] for trace in snapshot["device_traces"]]
    return {**snapshot, "device_traces": traces}


def allocated(device):
    return [device[moment]["allocated"] for moment in ("start", "peak", "end")]


class Snapshots(ProgramTest):
    def test_every_form_gives_the_same_summary_from_a_file_and_a_pipe(self):
        snapshot = training()
        wanted = self.summary(snapshot)["devices"]
        for name, data in snapshot_forms(snapshot).items():
            with self.subTest(name):
                self.assertEqual(self.summary(self.save(data, "no-ending"))["devices"], wanted)
                piped = self.json("summary", "-", input=data)
                self.assertEqual(piped["inputs"][0]["devices"], wanted)

    def test_a_long_pickle_that_shares_no_frames_reads_like_one_that_does(self):
        stacks = [frames(*(f"/job/m{n}.py:{i + 1}:f" for i in range(40))) for n in range(5)]
        shared = [entry("alloc", 512 * i, 512, stacks[i % 5]) for i in range(4000)]
        unshared = json.loads(json.dumps(shared))
        for trace in (shared, unshared):
            trace += [{**e, "action": "free_completed"} for e in trace[::7]]
        paths = [self.save({"segments": [], "traces": shared}, "shared")]
        paths.append(self.save({"segments": [], "traces": unshared}, "unshared"))
        self.assertEqual(self.text("events", paths[0]), self.text("events", paths[1]))

    def test_devices_keep_their_events_apart_however_the_file_shares_them(self):
        first = [entry("alloc", 512 * i, 512 + i, frames(f"/job/a.py:{i + 1}:f")) for i in range(9)]
        second = [entry("alloc", 512 * (9 - i), 600 + i) for i in range(9)]
        traces = [first, second, second, first[::2], second[3:]]
        path = self.save({"segments": [], "device_traces": traces})
        for device, trace in enumerate(traces):
            events = self.json("events", path, "-d", device)
            self.assertEqual(
                [(e["address"], e["size"]) for e in events],
                [(hex(e["addr"]), e["size"]) for e in trace],
            )

    def test_addresses_past_2_to_the_63_stay_exact(self):
        offset = 2**63 + 2**40 + 512 - BASE
        snapshot = {
            "segments": [segment(offset, [block(offset, 2 * MIB)])],
            "device_traces": [[entry("alloc", offset, 2 * MIB)]],
        }
        for data in (pickle.dumps(snapshot), cpp_pickle(snapshot), json.dumps(snapshot).encode()):
            self.assertEqual(self.json("events", self.save(data))[0]["address"], hex(BASE + offset))

    def test_awkward_text_is_the_same_in_json_and_pickle(self):
        stack = frames("/job/a\udc80\0😀\\u0041.py:1:f")
        snapshot = {"segments": [segment(0, [block(0, 2 * MIB, stack=stack)])]}
        for data in (
            pickle.dumps(snapshot, 0),
            pickle.dumps(snapshot),
            json.dumps(snapshot).encode(),
        ):
            self.assertEqual(
                self.device(self.save(data))["sites"][0]["file"], "/job/a��😀\\u0041.py"
            )

    def test_a_bare_list_with_history_blocks_and_no_addresses(self):
        owner = {"addr": BASE, "real_size": 100, "frames": frames("/job/old.py:5:main")}
        blocks = [
            {"size": 512, "state": "active_allocated", "history": [owner]},
            {"size": 2 * MIB - 512, "state": "inactive", "history": [owner]},
        ]
        summary = self.summary([segment(0, blocks)])
        device = summary["devices"][0]
        self.assertEqual(
            device["peak"], {"allocated": 512, "active": 512, "requested": 100, "reserved": 2 * MIB}
        )
        self.assertEqual(device["sites"][0]["site"], "old.py:5:main")
        self.assertIsNone(device["ooms"])
        self.assertIn("_record_memory_history", summary["warnings"][0])

    def test_a_requested_size_that_was_not_recorded_is_null(self):
        blocks = [{"size": 2 * MIB, "state": "active_allocated"}]
        self.assertIsNone(self.device([segment(0, blocks)])["peak"]["requested"])

    def test_an_empty_snapshot_is_no_error(self):
        path = self.save({"segments": [], "device_traces": [[]]})
        self.assertIsNone(self.json("summary", path)["worst"])
        for words in (["report"], ["timeline"], ["segments"], ["flamegraph"], ["compare", path]):
            self.assertIn("<!doctype html>", self.text(*words, path, "-o", "-"))

    def test_either_free_action_may_be_skipped(self):
        whole = self.device(training())
        for action in ("free_requested", "free_completed"):
            device = self.device(without(training(), action))
            self.assertEqual((device["peak"], device["end"]), (whole["peak"], whole["end"]))

    def test_a_lone_free_completed_was_pending_at_the_start(self):
        snapshot = {
            "segments": [segment(0, [block(0, 2 * MIB, "inactive")])],
            "traces": [entry("free_completed", 0, 512)],
        }
        start = self.device(snapshot)["start"]
        self.assertEqual((start["allocated"], start["active"]), (0, 512))

    def test_padding_of_another_backend_is_learnt_from_the_final_blocks(self):
        blocks = [block(0, 1024, requested=512), block(1024, 2 * MIB - 1024, "inactive")]
        trace = [
            entry(action, 1024, 1024) for action in ("alloc", "free_requested", "free_completed")
        ]
        device = self.device({"segments": [segment(0, blocks)], "device_traces": [trace]})
        self.assertEqual(allocated(device), [1024, 1024 + 1536, 1024])

    def test_host_memory_is_a_device_of_its_own_and_never_the_worst(self):
        snapshot = tiny_snapshot()
        snapshot["host_segments"] = [segment(0, [block(0, 64 * MIB)], device=-1)]
        snapshot["host_traces"] = [entry("alloc", 0, 64 * MIB)]
        path = self.save(snapshot)
        result = self.json("summary", path)
        peaks = {d["device"]: d["peak"]["allocated"] for d in result["inputs"][0]["devices"]}
        self.assertEqual(peaks, {-1: 64 * MIB, 0: 15 * MIB})
        self.assertEqual(result["worst"]["device"], 0)
        self.call("check", path, "--max-peak", "20MiB")
        self.call("check", path, "--max-peak", "20MiB", "-d", "-1", status=1)

    def test_any_metadata_comes_out_whole(self):
        place = {"filename": "net.py", "line": 3, "name": "block"}
        for metadata in (
            {"line": 3, "name": "block", "epoch": 7},
            {"callers": [place, place]},
            {"stage": "warmup", "time_us": 5},
            {"state": "inactive", "size": 3, "why": None},
            segment(0, [block(0, 512)]),
            entry("alloc", 2**63, 3, [place], time_us=1.5, extra=[]),
            {"moves": [{"action": "left", "size": n, "time_us": n} for n in range(3)]},
            {"action": "oom", "device_free": 5, "addr": "here", "size": -1, "frames": []},
            {"lr": 1e-12, "flops": 1.25e30, "sum": 0.1 + 0.2},
            {f"key{n}": n for n in range(200)},
        ):
            snapshot = tiny_snapshot()
            snapshot["device_traces"][0][1]["user_metadata"] = metadata
            for name in ("input.pickle", "input.json"):
                events = self.json("events", self.save({"same": metadata, **snapshot}, name))
                self.assertEqual(json.loads(events[1]["user_metadata"]), metadata)

    def test_metadata_too_long_to_keep_is_still_json_and_shows_the_cut(self):
        for metadata in (list(range(9000)), dict.fromkeys(range(9000)), {"text": "<" * 9000}):
            snapshot = tiny_snapshot()
            snapshot["device_traces"][0][1]["user_metadata"] = metadata
            text = self.json("events", self.save(snapshot))[1]["user_metadata"]
            self.assertIn("…", str(json.loads(text)))

    def test_dicts_outside_their_places_leave_no_trace(self):
        blocks = [block(0, 2 * MIB)]
        bare = {"address": BASE, "total_size": 2 * MIB, "blocks": blocks}
        snapshot = {"segments": [bare], "device_traces": [[entry("alloc", 0, 2 * MIB)]]}
        strays = {
            "run": {"name": "gpt", "filename": "attn.cu"},
            "callers": frames("/job/other.py:1:backward"),
            "log": [entry("alloc", 0, 1, category="input", compile_context="9/9", stream=7)],
            "held": block(0, 512, stack=frames("/job/more.py:2:f")) | {"category": "input"},
            "phase": {"name": "warmup", "stage": "START", "time_us": 5},
        }
        clean = self.text("report", self.save(snapshot), "-o", "-")
        for content in ({**strays, **snapshot}, {"config": strays, "snapshot": snapshot}):
            self.assertEqual(self.text("report", self.save(content), "-o", "-"), clean)

    def test_newer_fields_are_kept_and_unknown_actions_counted(self):
        snapshot = tiny_snapshot()
        snapshot["device_traces"][0][1]["user_metadata"] = {"layer": 1}
        snapshot["device_traces"][0].append({"action": "teleport", "size": "far"})
        events = self.json("events", self.save(snapshot))
        self.assertEqual(events[1]["user_metadata"], '{"layer": 1}')
        self.assertEqual((events[-1]["event"], events[-1]["action"]), (8, "teleport"))
        context = {"name": "0/0", "kind": "compile_context", "count": 1, "peak": 15 * MIB}
        self.assertIn(context, self.device(snapshot)["ranges"])


class ProfilerOutput(ProgramTest):
    def test_timelines_peak_at_a_row_and_not_between_rows(self):
        for timeline in (level_timeline(), raw_timeline()):
            device = self.device(self.save(timeline, "timeline.json"))
            self.assertEqual(
                device["peak"],
                {"allocated": 600, "active": None, "requested": None, "reserved": None},
            )
            self.assertEqual(device["categories"]["activation"], 500)
            self.assertFalse(device["categories_inferred"])

    def test_a_chrome_trace_uses_logged_totals_and_names_operators(self):
        device = self.device(self.save(chrome_trace(), "trace.json"))
        self.assertEqual(allocated(device), [1000, 1700, 1188])
        sites = {site["site"]: site["bytes"] for site in device["sites"]}
        self.assertEqual(
            sites,
            {
                "older than the recording": 1000,
                "aten::addmm": 512,
                "no stack recorded": 100,
                "aten::relu": 88,
            },
        )
        self.assertEqual([site["count"] for site in device["sites"]], [None, 1, None, 1])
        self.assertIn("gives only its total", self.text("summary", "trace.json"))
        oom = device["ooms"][0]
        self.assertEqual((oom["size"], oom["device_free"], oom["verdict"]), (64 * MIB, None, None))

    def test_an_old_chrome_trace_gives_lower_bounds_and_says_so(self):
        events = [memory_event(t, size, 0, None) for t, size in enumerate([100, -300, 50])]
        summary = self.summary(self.save({"traceEvents": events}, "old.json"))
        self.assertEqual(allocated(summary["devices"][0]), [200, 300, 50])
        self.assertIn("lower bounds", summary["warnings"][0])

    def test_a_snapshot_from_a_profile_has_no_rounding_and_no_reserved(self):
        blocks = [{"size": 40, "requested_size": 40, "state": "active_allocated", "frames": []}]
        made_up = {"device": 1, "address": BASE, "total_size": 40, "stream": 0, "blocks": blocks}
        stack = [{"filename": "none", "line": 0, "name": "train.py(9): step"}]
        trace = [entry("alloc", 0, 40, stack, category="gradient")]
        device = self.device({"segments": [made_up], "device_traces": [[], trace]})
        self.assertEqual((device["device"], device["peak"]["reserved"]), (1, None))
        self.assertEqual(device["categories"]["gradient"], 40)
        self.assertEqual(device["sites"][0]["site"], "train.py:9:step")

    def test_exports_keep_the_peak_and_its_categories(self):
        source = self.device(example("training"))
        for name in ("out.json", "out.json.gz", "out.raw.json.gz"):
            self.call("export", example("training"), "-o", name)
            exported = self.device(self.folder / name)
            self.assertEqual(allocated(exported), allocated(source))
            self.assertEqual(exported["categories"], source["categories"])
        times, sizes = json.loads(gzip.decompress((self.folder / "out.json.gz").read_bytes()))
        self.assertEqual((len(times), len(sizes[0]), times), (len(sizes), 9, sorted(times)))
