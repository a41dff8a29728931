"""One snapshot in every form that users have, and small profiler files.

Run as a script, it writes the samples in tests/fixtures/forms that the C tests and the fuzzers use.
"""

import base64
import collections
import copy
import gzip
import io
import json
import pickle
import struct
import sys
import zipfile
from pathlib import Path

MIB = 1 << 20
BASE = 0x7F0000000000


def frames(*places):
    parsed = (place.rsplit(":", 2) for place in places)
    return [{"filename": file, "line": int(line), "name": name} for file, line, name in parsed]


def entry(action, offset, size, stack=(), stream=0, **extra):
    place = {} if action == "oom" else {"addr": BASE + offset}
    return {
        "action": action,
        **place,
        "size": size,
        "stream": stream,
        "frames": list(stack),
        **extra,
    }


def block(offset, size, state="active_allocated", stack=(), requested=None):
    return {
        "address": BASE + offset,
        "size": size,
        "requested_size": requested or size,
        "state": state,
        "frames": list(stack),
    }


def segment(offset, blocks, **extra):
    size = sum(b["size"] for b in blocks)
    kind = "small" if size == 2 * MIB else "large"
    basics = {"device": 0, "address": BASE + offset, "total_size": size, "stream": 0}
    return {**basics, "segment_type": kind, "blocks": blocks, **extra}


def tiny_snapshot():
    """Peaks at 15 MiB allocated, and ends with 4 MiB."""
    stack = frames("/job/model.py:7:forward", "/job/tráin.py:3:<module>")
    other = [stack[1]]
    trace = [
        entry("segment_alloc", 0, 20 * MIB, stack),
        entry("alloc", 0, 4 * MIB - 100, stack, user_metadata="weights"),
        entry("alloc", 4 * MIB, 11 * MIB, other, compile_context="0/0"),
        entry("oom", 0, 6 * MIB, stack, device_free=MIB),
        entry("free_requested", 4 * MIB, 11 * MIB, other),
        entry("free_completed", 4 * MIB, 11 * MIB, other),
        entry("segment_map", 64 * MIB, 20 * MIB),
        entry("segment_unmap", 64 * MIB, 20 * MIB),
    ]
    for number, item in enumerate(trace):
        item["time_us"] = 1_760_000_000_000_000 + 10 * number
    blocks = [
        block(0, 4 * MIB, stack=stack, requested=4 * MIB - 100),
        block(4 * MIB, 16 * MIB, "inactive"),
    ]
    halves = [("START", trace[1]["time_us"]), ("END", trace[3]["time_us"])]
    return {
        "segments": [segment(0, blocks, segment_pool_id=(0, 0), is_expandable=False)],
        "device_traces": [trace],
        "allocator_settings": {"max_split_size": -1, "garbage_collection_threshold": 0.5},
        "external_annotations": [
            {"name": "step", "stage": s, "device": 0, "time_us": t} for s, t in halves
        ],
    }


def cpp_pickle(value):
    """As PyTorch's C++ pickler writes: one batch for each container, memoised once it is full."""
    memo = {}

    def dump(item):
        if id(item) in memo:
            return b"j" + struct.pack("<I", memo[id(item)])
        if isinstance(item, (bool, float)) or item is None:
            return pickle.dumps(item, 2)[2:-1]
        if isinstance(item, int):
            return b"\x8a\x08" + (item % 2**64).to_bytes(8, "little")
        if isinstance(item, str):
            body = b"X" + struct.pack("<I", len(item.encode())) + item.encode()
        elif isinstance(item, dict):
            body = b"}(" + b"".join(dump(k) + dump(v) for k, v in item.items()) + b"u"
        elif isinstance(item, tuple):
            body = b"(" + b"".join(map(dump, item)) + b"t"
        else:
            body = b"](" + b"".join(map(dump, item)) + b"e"
        memo[id(item)] = len(memo)
        return body + b"r" + struct.pack("<I", memo[id(item)])

    return b"\x80\x02" + dump(value) + b"."


def torch_save(data, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (("archive/version", b"3\n"), ("archive/data.pkl", data)):
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()


def legacy_torch_save(data):
    preamble = (0x1950A86A20F9469CFC6C, 1001, {"little_endian": True})
    return b"".join(pickle.dumps(part, 2) for part in preamble) + data + pickle.dumps([], 2)


def pytorch_page(data):
    padded = base64.b64encode(data + bytes(3 - len(data) % 3)).decode()
    files = json.dumps([{"name": "snapshot.pickle", "base64": padded}])
    return f"\n<!DOCTYPE html>\n<script>const local_files = {files}</script>".encode()


def with_user_objects(snapshot):
    extras = {
        "stats": collections.OrderedDict(peak=1),
        "odd": [{1, 2}, frozenset([3]), b"bytes", bytearray(3), 1j, 2**200, Path("x").parts],
        "action": "a key of the user's",
        "rollout": {"action": 3, "state": [0.5]},
    }
    return {**extras, **snapshot}


def snapshot_forms(snapshot):
    plain = pickle.dumps(snapshot, 4)
    text = json.dumps(snapshot)
    indented = json.dumps(snapshot, indent=1, sort_keys=True, ensure_ascii=False)
    return {
        **{f"protocol{n}.pickle": pickle.dumps(snapshot, n) for n in range(6)},
        "cpp.pickle": cpp_pickle(snapshot),
        "unshared.pickle": pickle.dumps(json.loads(text), 4),
        "objects0.pickle": pickle.dumps(with_user_objects(snapshot), 0),
        "objects5.pickle": pickle.dumps(with_user_objects(snapshot), 5),
        "aliased.pickle": pickle.dumps(
            {"first": copy.copy(snapshot["device_traces"]), **snapshot}, 4
        ),
        "members.pickle.gz": b"".join(gzip.compress(p, mtime=0) for p in (plain[:99], plain[99:])),
        "ordered.pickle": pickle.dumps(collections.OrderedDict(snapshot), 4),
        "keyed.pickle": pickle.dumps((5, {"snapshot": snapshot}), 4),
        "keyed.json": json.dumps([5, {"snapshot": snapshot}]).encode(),
        "save.pt": torch_save(pickle.dumps(snapshot, 2)),
        "deflated.pt": torch_save(plain, zipfile.ZIP_DEFLATED),
        "legacy.pt": legacy_torch_save(pickle.dumps(snapshot, 2)),
        "page.html": pytorch_page(plain),
        "plain.json": text.encode(),
        "nan.json": json.dumps({"notes": [float("nan"), -float("inf")], **snapshot}).encode(),
        "windows.json": indented.replace("\n", "\r\n").encode("utf-8-sig"),
        "utf16.json": text.encode("utf-16"),
        "utf16be.json": json.dumps(snapshot, ensure_ascii=False).encode("utf-16-be"),
    }


def memory_event(time, size, address, total, name="[memory]", device=0):
    arguments = {"Bytes": size, "Device Type": 1 if device >= 0 else 0, "Device Id": device}
    if total is not None:
        arguments |= {"Addr": address, "Total Allocated": total, "Total Reserved": 20 * MIB}
    return {"ph": "i", "name": name, "pid": 1, "tid": 1, "ts": time, "args": arguments}


def call_event(name, time, duration, kind="cpu_op"):
    return {"ph": "X", "cat": kind, "name": name, "pid": 1, "tid": 1, "ts": time, "dur": duration}


def chrome_trace():
    """1,000 bytes are older than the trace. It peaks at 1,700, and misses one allocation."""
    events = [
        memory_event(30.5, -512, 64, 1188),
        memory_event(12.25, 512, 64, 1512),
        memory_event(22, 88, 640, 1700),
        memory_event(25, 64 * MIB, 0, 1700, "[OutOfMemory]"),
        memory_event(13, 8, 4096, 8, device=-1),
        call_event("ProfilerStep#1", 0, 100, "user_annotation"),
        call_event("train.py(9): step", 5, 80, "python_function"),
        call_event("aten::addmm", 10, 8),
        call_event("aten::empty", 12, 1),
        call_event("aten::relu", 20, 8),
    ]
    return {"traceEvents": events, "baseTimeNanoseconds": 1_760_000_000_000_000_000}


def level_timeline():
    """Peaks at 600. Applying the last row's rise before its fall would give 900."""
    rows = [
        [0, 100, 0, 0, 0, 0, 0, 0, 0],
        [0, 100, 0, 0, 0, 500, 0, 0, 0],
        [0, 100, 300, 0, 0, 0, 0, 0, 0],
    ]
    return [[1_760_000_000_000_000 + t for t in (0, 0, 9)], rows]


def raw_timeline():
    """Peaks at 600, and one tensor changes its category."""
    start = 1_760_000_000_000_000_001
    return [
        [-1, 1, 100, 0],
        [start, 2, 500, 4],
        [start + 999, 3, -500, 4],
        [start + 999, 3, 500, 5],
    ]


def write_samples(folder):
    profiles = {"chrome": chrome_trace(), "levels": level_timeline(), "raw": raw_timeline()}
    samples = {f"snapshot-{name}": data for name, data in snapshot_forms(tiny_snapshot()).items()}
    samples |= {
        f"profile-{name}.json": json.dumps(data).encode() for name, data in profiles.items()
    }
    for name, data in samples.items():
        (folder / name).write_bytes(data)


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
