"""Makes the benchmark's inputs by repeating the requests of a snapshot."""

from __future__ import annotations

import gc
import json
import pickle
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from simulate.allocator import Allocator, Block, Record, snapshot
from simulate.scenarios import train
from simulate.training import Recipe


class DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"the snapshot refers to {module}.{name}")


def source_snapshot(path: Path | None, deep_stacks: bool) -> Record:
    if path is None:
        return train(Recipe(steps=2, layers=48, batch=1, deep_stacks=deep_stacks))
    with path.open("rb") as file:
        loaded: Record = DataOnly(file).load()
    return loaded


def repeat(source: Record, events: int) -> Record:
    trace = max(source["device_traces"], key=len)
    allocator = Allocator()
    traced = {entry["addr"] for entry in trace if entry["action"] == "alloc"}
    for segment in source["segments"]:
        for old in segment["blocks"]:
            if old["state"] != "inactive" and old["address"] not in traced:
                allocator.malloc(old["requested_size"], list(old["frames"]))
    left_over: dict[int, list[Block]] = defaultdict(list)
    while len(allocator.trace) < events:
        left_over = replay_once(allocator, trace, left_over)
    return snapshot(allocator)


def replay_once(
    allocator: Allocator, trace: list[Record], left_over: dict[int, list[Block]]
) -> dict[int, list[Block]]:
    """What one pass leaves live stands in, by size, for what the next frees but never allocates."""
    live: dict[int, Block] = {}
    for entry in trace:
        frames = list(entry.get("frames", ()))
        if entry["action"] == "alloc":
            live[entry["addr"]] = allocator.malloc(entry["size"], frames)
        elif entry["action"] == "free_completed" and entry["addr"] in live:
            allocator.free(live.pop(entry["addr"]), frames)
        elif entry["action"] == "free_completed" and left_over[entry["size"]]:
            allocator.free(left_over[entry["size"]].pop(), frames)
    for blocks in left_over.values():
        for block in blocks:
            allocator.free(block, [])
    by_size = defaultdict(list)
    for block in live.values():
        by_size[block.requested].append(block)
    return by_size


def save(content: Record, path: Path) -> None:
    unfinished = path.with_suffix(".part")
    with unfinished.open("wb") as file:
        if path.suffix == ".json":
            file.write(json.dumps(content).encode())
        else:
            pickle.dump(content, file, protocol=4)
    unfinished.rename(path)


def write_repeated(path: Path, source: Path | None, deep_stacks: bool, events: int) -> None:
    gc.disable()
    save(repeat(source_snapshot(source, deep_stacks), events), path)


def write_made(path: Path, make: Callable[[int], Record], count: int) -> None:
    gc.disable()
    save(make(count), path)
