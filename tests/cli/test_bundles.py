"""Files that hold several snapshots, and folders that hold other things beside them."""

import bz2
import collections
import gzip
import io
import json
import lzma
import pickle
import random
import shutil
import struct
import subprocess
import tarfile
import types
import zipfile

from forms import (
    MIB,
    block,
    chrome_trace,
    entry,
    frames,
    legacy_torch_save,
    level_timeline,
    pytorch_page,
    raw_timeline,
    segment,
    snapshot_forms,
    tiny_snapshot,
    torch_save,
)
from harness import SNAPVIZ, ProgramTest

Gathered = collections.namedtuple("Gathered", "rank snapshot")
ZSTD = b"\x28\xb5\x2f\xfd" + bytes(20)


def healthy(mebibytes=2):
    stack = frames(f"/job/rank.py:{mebibytes}:main")
    size = mebibytes * MIB
    trace = [entry("segment_alloc", 0, size, stack), entry("alloc", 0, size, stack)]
    return {"segments": [segment(0, [block(0, size, stack=stack)])], "device_traces": [trace]}


def zipped(members, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def encodings(value):
    yield from (pickle.dumps(value, protocol) for protocol in range(6))
    try:
        yield json.dumps(value).encode()
        yield json.dumps(value, indent=1, sort_keys=True).encode()
    except TypeError:
        pass


class Bundles(ProgramTest):
    def inputs(self, data):
        self.save(data, "all")
        return {i["path"]: i["devices"] for i in self.json("summary", "all")["inputs"]}

    def test_a_wrapped_snapshot_reads_as_a_plain_one(self):
        snapshot = tiny_snapshot()
        wanted = self.inputs(pickle.dumps(snapshot))
        ordered = json.loads(json.dumps(snapshot), object_pairs_hook=collections.OrderedDict)
        for value in (
            {"step": 5, "config": {"segments": 3}, "snapshot": snapshot},
            {"action": "dump", "size": 1, "inputs": [{"state": snapshot}]},
            (7, snapshot),
            ["step", None, [snapshot]],
            ordered,
            collections.defaultdict(list, snapshot),
            Gathered(0, snapshot),
            types.SimpleNamespace(memory=snapshot),
        ):
            for data in encodings(value):
                with self.subTest(data[:40]):
                    self.assertEqual(self.inputs(data), wanted)

    def test_each_snapshot_of_a_bundle_is_an_input_with_a_name(self):
        first, second = healthy(), tiny_snapshot()
        alone = [self.summary(snapshot)["devices"] for snapshot in (first, second)]
        for value, places in (
            ([first, second], ["[0]", "[1]"]),
            ([None, first, second], ["[1]", "[2]"]),
            ({0: first, 1: second}, ["[0]", "[1]"]),
            ({"ranks": {"a/0": first, "a/1": second}}, ["[a_0]", "[a_1]"]),
            ([{"rank": 0, "snapshot": first}, {"rank": 1, "snapshot": second}], ["[0]", "[1]"]),
            ([(0, first), (1, second)], ["[0]", "[1]"]),
            ({"a": [first, None], "b": [second]}, ["[a]", "[b]"]),
            ({**first, "later": second}, ["", "[later]"]),
            (collections.deque([first, second]), ["[0]", "[1]"]),
        ):
            for data in encodings(value):
                with self.subTest(data[:40]):
                    wanted = {f"all{p}": d for p, d in zip(places, alone, strict=True)}
                    self.assertEqual(self.inputs(data), wanted)

    def test_ranks_may_share_their_records_or_be_bare_lists(self):
        snapshot = tiny_snapshot()
        devices = self.summary(snapshot)["devices"]
        self.assertEqual(list(self.inputs(pickle.dumps([snapshot] * 64)).values()), [devices] * 64)
        for data in encodings([healthy(4)["segments"], healthy(6)["segments"]]):
            peaks = [devices[0]["peak"]["allocated"] for devices in self.inputs(data).values()]
            self.assertEqual(peaks, [4 * MIB, 6 * MIB])

    def test_appended_documents_are_read_whole(self):
        documents = [{"note": "no snapshot"}, healthy(), [healthy(4), tiny_snapshot()]]
        lines = "".join(json.dumps(document) + "\n" for document in documents).encode()
        pickles = [b"".join(pickle.dumps(d, protocol) for d in documents) for protocol in (0, 2, 5)]
        members = b"".join(gzip.compress(pickle.dumps(document)) for document in documents)
        for data in (lines, *pickles, members):
            self.assertEqual(list(self.inputs(data)), ["all[1]", "all[2][0]", "all[2][1]"])
            self.assertIn("input[2][1]", self.text("check", "-", "--no-oom", input=data, status=1))
            self.error("check", self.save(data[:-30]), status=3)

    def test_no_form_hides_a_snapshot_appended_in_another(self):
        rest = list(snapshot_forms(tiny_snapshot()).items())
        choose = random.Random(1).sample
        for name, first in snapshot_forms(healthy()).items():
            for other, second in [*choose(rest, 5), (name, dict(rest)[name])]:
                command = [SNAPVIZ, "check", "-", "--no-oom"]
                done = subprocess.run(
                    command, input=first + second, capture_output=True, check=False
                )
                self.assertIn(done.returncode, (1, 3), (name, other))

    def test_text_printed_after_a_pickle_is_harmless(self):
        self.assertEqual(len(self.inputs(pickle.dumps(healthy()) + b"[rank0] done\n")), 1)

    def test_a_fault_names_the_snapshot_it_is_in(self):
        broken = {**healthy(), "device_traces": [[{"action": "alloc"}]]}
        message = self.error("summary", self.save([healthy(), broken]), status=3)
        self.assertIn("[1]: device_traces[0][0].size", message)

    def test_a_memo_that_multiplies_snapshots_is_refused(self):
        value = healthy()
        for _ in range(40):
            value = [value, value]
        self.assertIn("limit", self.error("summary", self.save(value), status=3))

    def test_one_file_commands_take_the_worst_or_the_one_named(self):
        self.save([healthy(40), tiny_snapshot(), healthy(50)], "all.pickle")
        done = self.call("events", "all.pickle")
        self.assertIn(b"oom", done.stdout)
        self.assertIn(b"holds 3 snapshots; showing the worst, all.pickle[1]", done.stderr)
        self.assertIn("rank.py:50", self.text("events", "all.pickle[2]"))
        self.assertIn("no snapshot at [3]", self.error("events", "all.pickle[3]", status=3))

    def test_a_report_has_a_panel_for_each_whatever_the_jobs(self):
        self.save([healthy(40), tiny_snapshot(), healthy(50)], "all.pickle")
        pages = {self.text("all.pickle", "-o", "-", "-j", jobs) for jobs in (1, 3)}
        self.assertEqual([page.count('<article class="sv-panel"') for page in pages], [3])

    def test_archives_are_refused_by_name_with_the_remedy(self):
        data = pickle.dumps(tiny_snapshot())
        saved = {"run/data.pkl": data, "run/version": b"3"}
        for content, remedy in (
            (zipped({"rank0.pickle": data}, zipfile.ZIP_DEFLATED), "unzip FILE"),
            (zipped({"rank0.pt": torch_save(data)}), "unzip FILE"),
            (zipped({"run/metadata.pkl": data}), "unzip FILE"),
            (zipped({**saved, "run/rank1.pickle": data}, zipfile.ZIP_DEFLATED), "unzip FILE"),
            (zipped({**saved, "other/data.pkl": data}), "unzip FILE"),
            (tarred({"a": data}), "tar -xf FILE"),
            (gzip.compress(tarred({"rank0.pickle": data})), "tar -xf FILE"),
            (ZSTD, "zstd -dc"),
            (lzma.compress(data), "xz -dc"),
            (bz2.compress(data), "bzip2 -dc"),
        ):
            self.assertIn(remedy, self.error("summary", self.save(content), status=3))

    def test_torch_save_may_hold_tensors_too(self):
        members = {"run/data.pkl": pickle.dumps(healthy(), 2), "run/.format_version": b"1"}
        members |= {"run/data/0": b"PK\x03\x04" + b"\xff" * 99, "run/.data/serialization_id": b"1"}
        self.assertEqual(self.summary(self.save(zipped(members)))["format"], "torch.save")


class Folders(ProgramTest):
    def paths(self, *words):
        return [i["path"] for i in self.json("summary", *words)["inputs"]]

    def test_ordinary_files_are_skipped(self):
        looped = {"lr": 0.1}
        looped["self"] = looped
        ordinary = {
            "train.log": b"{'loss': 2.31}\n{'loss': 2.1}\n",
            "args.json": b"{'lr': 0.001}",
            "stdout": b"[12:00] (loading) device_traces\n",
            "notes": b"(loading the data)\n",
            "chat.jinja": b"{%- if tools %}",
            "conf.toml": b"[[tool.x]]\na=1\n",
            "metrics.json": b'{"loss": 1}\n{"loss": 2}\n',
            "metrics.jsonl": b'{"loss": 1}\n{"lo',
            "metrics.jsonl.gz": gzip.compress(b'{"loss": 1}\n' * 999)[:-9],
            "boxes.json": [[10, 1, 200, 3], [12, 2, 180, 4]],
            "errors.json": [],
            "pairs.json": [[], []],
            "transcript.json": {"segments": [{"id": 0, "start": 0.0}]},
            "silence.json": {"text": "", "segments": []},
            "rollout.json": [{"action": "left", "size": 3}],
            "index.json": {"metadata": {"total_size": 5}},
            "job.json": {"schema": 1, "inputs": ["a.txt"]},
            "kernels.json": {"traceEvents": []},
            "config.pkl": looped,
            "scaler.pkl": pickle.dumps({"mean": list(range(99))})[:-1] + b"\xff raw array",
            "model.pt": torch_save(pickle.dumps(collections.OrderedDict(weight=1), 2)),
            "old.pt": legacy_torch_save(pickle.dumps({"weight": 1}, 2)) + bytes(range(256)),
            "code.tar.gz": gzip.compress(tarred({"config.json": b"{}", "a.py": b"x.pickle"})),
            "arrays.npz": zipped({"x.npy": b"\x93NUMPY"}),
            "train.log.xz": lzma.compress(b"loss"),
        }
        for length in (0x280, 0x6428, 0x78):
            header = b'{"w": {}}'.ljust(length)
            ordinary[f"{length}.safetensors"] = struct.pack("<Q", length) + header
        for name, content in {**ordinary, "rank0.pickle": healthy()}.items():
            self.save(content, f"run/{name}")
        self.assertEqual(self.paths("run"), ["run/rank0.pickle"])
        notes = self.call("check", "run", "--no-oom", "--strict").stderr
        self.assertEqual(notes.count(b"skipped"), len(ordinary))

    def test_profiler_output_is_no_ordinary_file(self):
        profiles = {"a.json": level_timeline(), "b.json": raw_timeline(), "c.json": chrome_trace()}
        for name, content in {**profiles, "d.raw.json": [[0, 2, 512, 0]]}.items():
            self.save(content, f"run/{name}")
        self.assertEqual(len(self.paths("run")), 4)

    def test_what_looks_like_a_recording_but_cannot_be_read_is_an_error(self):
        data = pickle.dumps(tiny_snapshot())
        text = json.dumps(tiny_snapshot()).encode()
        self.save(healthy(), "run/rank0.pickle")
        for name, content in {
            "rank1.pickle.zst": ZSTD,
            "snapshots.tar.xz": lzma.compress(data),
            "artifact.zip": zipped({"log.txt": b"", "rank1.pickle": data}),
            "results.tgz": gzip.compress(tarred({"log.txt": b"x", "out/rank1.pt": data})),
            "empty.pickle": b"",
            "zeros.pickle": data[:11] + bytes(999),
            "cut": data[:300],
            "cut.gz": gzip.compress(data)[:-20],
            "cut.txt": text[:300],
            "garbled": text.replace(b":", b";", 9),
            "half": {"device_traces": [[]]},
            "levels": json.dumps(level_timeline()).encode()[:-9],
        }.items():
            with self.subTest(name):
                path = self.save(content, f"run/{name}")
                self.assertIn(name, self.error("check", "run", status=3))
                path.unlink()

    def test_a_saved_summary_does_not_count_its_ranks_twice(self):
        for rank in range(2):
            self.save(healthy(2 + 2 * rank), f"run/rank{rank}.pickle")
        self.call("summary", "run", "-o", "run/summary.json")
        self.save(healthy(8), "run/rank1.pickle")
        self.assertEqual(self.paths("run"), ["run/rank0.pickle", "run/rank1.pickle"])
        self.call("summary", "run", "-o", "run/summary.json")
        shutil.move(self.folder / "run", self.folder / "moved")
        self.assertEqual(self.paths("moved"), ["moved/rank0.pickle", "moved/rank1.pickle"])
        (self.folder / "moved/rank1.pickle").unlink()
        self.assertEqual(self.paths("moved"), ["moved/rank0.pickle", "run/rank1.pickle"])
        self.error("summary", "moved", "-o", "moved/summary.json", status=2)

    def test_a_merged_summary_does_not_count_its_parts_twice(self):
        (self.folder / "saved").mkdir()
        for rank in range(2):
            self.call("summary", self.save(healthy(), f"{rank}.pickle"), "-o", f"saved/{rank}.json")
        for _ in range(2):
            self.call("summary", "saved", "-o", "saved/00-all.json")
            self.assertEqual(len(self.paths("saved")), 2)

    def test_output_may_be_redirected_into_the_folder(self):
        self.save(healthy(), "run/rank0.pickle")
        with (self.folder / "run/summary.json").open("wb") as output:
            subprocess.run([SNAPVIZ, "summary", self.folder / "run"], stdout=output, check=True)

    def test_the_baseline_is_never_its_own_input(self):
        def check(inputs, baseline, status):
            words = ["check", inputs, "--baseline", baseline, "--max-growth", "5%"]
            return self.call(*words, status=status).stderr.decode()

        self.save(healthy(), "ci/old/rank0.pickle")
        self.assertIn("nothing is left", check("ci", "./ci/old/rank0.pickle", 3))
        self.assertIn("nothing is left", check("ci/old", "ci/old", 3))
        self.save(healthy(4), "ci/new/rank0.pickle")
        self.assertIn("old/rank0.pickle: not checked", check("ci", "ci/old", 1))
        check("ci/new", "ci", 1)

    def test_a_rendering_never_overwrites_a_recording(self):
        source = self.save(healthy())
        data = pickle.dumps(tiny_snapshot())
        recordings = snapshot_forms(tiny_snapshot()) | {
            "cut.pickle": data[:300],
            "bundle.pickle": pickle.dumps([{"snapshot": healthy()}]),
            "rank0.pickle.zst": ZSTD,
            "trace.json": json.dumps(chrome_trace()).encode(),
            "levels.json": json.dumps(level_timeline()).encode(),
            "page.htm": pytorch_page(data),
        }
        for name, content in recordings.items():
            with self.subTest(name):
                target = self.save(content, name)
                message = self.error("summary", "--format", "text", "-o", target, source, status=2)
                self.assertIn("will not be overwritten", message)
                self.assertEqual(target.read_bytes(), content)

    def test_any_rendering_may_be_replaced(self):
        source = self.save(tiny_snapshot())
        for words, name in (
            (["summary"], "out.json"),
            (["events"], "out.json"),
            (["compare", source], "out.json"),
            (["export"], "out.json"),
            (["export"], "out.raw.json.gz"),
            (["report"], "out.html"),
        ):
            target = self.save(b"", name)
            for _ in range(2):
                self.call(*words, source, "-o", target)
        conflict = self.text("summary", source, "--format", "json").replace("\n", "\n=======\n", 2)
        self.call("summary", source, "-o", self.save(conflict.encode(), "baseline.json"))
