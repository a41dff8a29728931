"""Simulated snapshots whose segments are awkward. They are written entry by entry, since the model
of the allocator has no expandable segments or private pools."""

from __future__ import annotations

import random

from simulate.allocator import MIB, Frames, Record

BASE = 0x7F0000000000
PAGE = 20 * MIB

Live = tuple[int, int, Frames]


def line(number: int) -> Frames:
    return [{"filename": "/job/train.py", "line": number + 1, "name": "main"}]


class Recording:
    def __init__(self) -> None:
        self.trace: list[Record] = []
        self.segments: list[Record] = []

    def log(self, action: str, address: int, size: int, frames: Frames) -> None:
        place = {"device_free" if action == "oom" else "addr": address}
        rest = {"size": size, "stream": 0, "time_us": 10 * len(self.trace), "frames": frames}
        self.trace.append({"action": action, **place, **rest})

    def free(self, address: int, size: int, frames: Frames) -> None:
        self.log("free_requested", address, size, frames)
        self.log("free_completed", address, size, frames)

    def end_with(self, address: int, size: int, live: list[Live], **traits: object) -> None:
        blocks = []
        at = address
        for start, length, frames in [*live, (address + size, 0, [])]:
            blocks.append({"address": at, "size": start - at, "state": "inactive"})
            used = {"state": "active_allocated", "requested_size": length, "frames": frames}
            blocks.append({"address": start, "size": length, **used})
            at = start + length
        self.segments.append(
            {
                "device": 0,
                "address": address,
                "total_size": size,
                "stream": 0,
                "segment_type": "small" if size == 2 * MIB else "large",
                "blocks": [block for block in blocks if block["size"]],
                **traits,
            }
        )

    def snapshot(self) -> Record:
        return {"segments": self.segments, "device_traces": [self.trace]}


def retries(count: int) -> Record:
    """One expandable segment full of holes, and a tenth as many OOMs that the program catches."""
    recording = Recording()
    main = line(0)
    live = [(BASE + 4 * MIB * i, 2 * MIB, line(i % (count // 100))) for i in range(count // 5)]
    recording.log("segment_map", BASE, 4 * MIB * len(live), main)
    for block in live:
        recording.log("alloc", *block)
    for _ in range(count // 10):
        recording.log("alloc", BASE + 2 * MIB, 2 * MIB, main)
        recording.log("oom", 0, 4 * MIB, main)
        recording.free(BASE + 2 * MIB, 2 * MIB, main)
    recording.end_with(BASE, 4 * MIB * len(live), live, is_expandable=True)
    return recording.snapshot()


def pinners(count: int) -> Record:
    """Each segment is pinned by a site of its own, and followed by an OOM."""
    recording = Recording()
    for i in range(count):
        address, frames = BASE + 2 * MIB * i, line(i)
        recording.log("segment_alloc", address, 2 * MIB, frames)
        recording.log("alloc", address, 512, frames)
        recording.log("oom", 0, 4 * MIB, frames)
        recording.end_with(address, 2 * MIB, [(address, 512, frames)])
    return recording.snapshot()


def churn(count: int) -> Record:
    """Half the pages of an expandable segment are unmapped and mapped again in random order."""
    recording = Recording()
    main = line(0)
    dice = random.Random(1)
    pages = [BASE + PAGE * i for i in range(1, count - 1, 2)]
    recording.log("segment_map", BASE, count * PAGE, main)
    for address in dice.sample(pages, len(pages)):
        recording.log("segment_unmap", address, PAGE, main)
    for address in dice.sample(pages, len(pages)):
        recording.log("segment_map", address, PAGE, main)
        recording.log("alloc", address, PAGE, main)
        recording.free(address, PAGE, main)
    recording.end_with(BASE, count * PAGE, [], is_expandable=True)
    return recording.snapshot()


def private_pools(count: int) -> Record:
    """Each graph has a pool of its own, which lies idle."""
    recording = Recording()
    main = line(0)
    for i in range(count):
        address = BASE + PAGE * i
        recording.log("segment_alloc", address, PAGE, main)
        recording.log("alloc", address, PAGE, main)
        recording.free(address, PAGE, main)
        recording.end_with(address, PAGE, [], segment_pool_id=(0, i + 1))
    return recording.snapshot()


def sizes(count: int) -> Record:
    """A tenth as many sizes as requests, in random order, with a segment for each and no stacks."""
    recording = Recording()
    dice = random.Random(1)
    addresses: dict[int, int] = {}
    lowest = 1 << 60
    for _ in range(count):
        size = 2 * MIB * (5 + dice.randrange(count // 10))
        if size not in addresses:
            addresses[size] = lowest = lowest - size
            recording.log("segment_alloc", lowest, size, [])
            recording.end_with(lowest, size, [])
        recording.log("alloc", addresses[size], size, [])
        recording.free(addresses[size], size, [])
    return recording.snapshot()
