"""A model of PyTorch's CUDA caching allocator under its default settings.

It turns a sequence of requests into a consistent snapshot whose answers are known.
"""

from __future__ import annotations

import bisect
from dataclasses import dataclass
from typing import Any

MIB = 1 << 20
GIB = 1 << 30

Record = dict[str, Any]
Frames = list[Record]


@dataclass(frozen=True)
class Pool:
    stream: int
    small: bool


@dataclass(eq=False)
class Block:
    address: int
    size: int
    pool: Pool
    requested: int = 0
    frames: Frames | None = None  # None while the block is free
    below: Block | None = None
    above: Block | None = None


class OutOfMemory(Exception):
    pass


def round_up(size: int, step: int) -> int:
    return max(step, -(-size // step) * step)


def segment_size(size: int) -> int:
    if size <= MIB:
        return 2 * MIB
    return 20 * MIB if size < 10 * MIB else round_up(size, 2 * MIB)


class Allocator:
    def __init__(self, device: int = 0, capacity: int = 1 << 50) -> None:
        self.device = device
        self.capacity = capacity
        self.trace: list[Record] = []
        self.annotations: list[Record] = []
        self.segments: dict[int, tuple[Block, int]] = {}
        self.free_blocks: dict[Pool, list[tuple[int, int, Block]]] = {}
        self.reserved = 0
        self.allocated = 0
        self.peak_allocated = 0
        self.next_address = 0x7F0000000000 + (device << 36)
        self.time_us = 1_760_000_000_000_000

    def malloc(
        self, requested: int, frames: Frames, stream: int = 0, retries: bool = True
    ) -> Block:
        """Logs an `oom` entry and raises OutOfMemory if the request cannot be met, even after
        emptying the cache if `retries`."""
        size = round_up(requested, 512)
        pool = Pool(stream, size <= MIB)
        free = self.free_blocks.setdefault(pool, [])
        index = bisect.bisect_left(free, (size, 0))
        block = free.pop(index)[2] if index < len(free) else self._grow(size, pool, frames, retries)
        if block.size - size >= (512 if pool.small else MIB + 1):
            self._split(block, size)
        block.requested = requested
        block.frames = frames
        self.allocated += block.size
        self.peak_allocated = max(self.peak_allocated, self.allocated)
        self._log("alloc", {"addr": block.address}, requested, stream, frames)
        return block

    def free(self, block: Block, frames: Frames) -> None:
        for action in ("free_requested", "free_completed"):
            self._log(action, {"addr": block.address}, block.requested, block.pool.stream, frames)
        self.allocated -= block.size
        block.frames = None
        if block.above and block.above.frames is None:
            self._withdraw(block.above)
            self._join(block, block.above)
        if block.below and block.below.frames is None:
            self._withdraw(block.below)
            block = self._join(block.below, block)
        self._offer(block)

    def empty_cache(self, frames: Frames) -> None:
        for address, (head, size) in list(self.segments.items()):
            if head.frames is None and head.size == size:
                self._withdraw(head)
                del self.segments[address]
                self.reserved -= size
                self._log("segment_free", {"addr": address}, size, head.pool.stream, frames)

    def annotate(self, name: str, stage: str) -> None:
        self.time_us += 5
        self.annotations.append(
            {"stage": stage, "name": name, "device": self.device, "time_us": self.time_us}
        )

    def segment_records(self) -> list[Record]:
        return [self._segment_record(*self.segments[a]) for a in sorted(self.segments)]

    def _segment_record(self, head: Block, size: int) -> Record:
        blocks: list[Record] = []
        block: Block | None = head
        while block:
            blocks.append(
                {
                    "address": block.address,
                    "size": block.size,
                    "requested_size": block.requested,
                    "state": "inactive" if block.frames is None else "active_allocated",
                    "frames": block.frames or [],
                }
            )
            block = block.above
        used = [b for b in blocks if b["state"] != "inactive"]
        return {
            "device": self.device,
            "address": head.address,
            "total_size": size,
            "allocated_size": sum(b["size"] for b in used),
            "active_size": sum(b["size"] for b in used),
            "requested_size": sum(b["requested_size"] for b in used),
            "stream": head.pool.stream,
            "segment_type": "small" if head.pool.small else "large",
            "segment_pool_id": (0, 0),
            "is_expandable": False,
            "frames": [],
            "blocks": blocks,
        }

    def _grow(self, rounded: int, pool: Pool, frames: Frames, retries: bool) -> Block:
        size = segment_size(rounded)
        if retries and self.reserved + size > self.capacity:
            self.empty_cache(frames)
        if self.reserved + size > self.capacity:
            device_free = {"device_free": self.capacity - self.reserved}
            self._log("oom", device_free, rounded, pool.stream, frames)
            raise OutOfMemory
        block = Block(self.next_address, size, pool)
        self.next_address += round_up(size, 32 * MIB)
        self.segments[block.address] = (block, size)
        self.reserved += size
        self._log("segment_alloc", {"addr": block.address}, size, pool.stream, frames)
        return block

    def _split(self, block: Block, size: int) -> None:
        rest = Block(block.address + size, block.size - size, block.pool)
        rest.below = block
        rest.above = block.above
        if block.above:
            block.above.below = rest
        block.above = rest
        block.size = size
        self._offer(rest)

    @staticmethod
    def _join(lower: Block, upper: Block) -> Block:
        lower.size += upper.size
        lower.above = upper.above
        if lower.above:
            lower.above.below = lower
        return lower

    def _offer(self, block: Block) -> None:
        bisect.insort(self.free_blocks[block.pool], (block.size, block.address, block))

    def _withdraw(self, block: Block) -> None:
        free = self.free_blocks[block.pool]
        del free[bisect.bisect_left(free, (block.size, block.address))]

    def _log(self, action: str, place: Record, size: int, stream: int, frames: Frames) -> None:
        self.time_us += 20 + (size >> 18 if action == "alloc" else 0)
        self.trace.append(
            {
                "action": action,
                **place,
                "size": size,
                "stream": stream,
                "time_us": self.time_us,
                "frames": frames,
            }
        )


def snapshot(*allocators: Allocator) -> Record:
    traces: list[list[Record]] = [[] for _ in range(max(a.device for a in allocators) + 1)]
    for allocator in allocators:
        traces[allocator.device] = allocator.trace
    return {
        "segments": [s for a in allocators for s in a.segment_records()],
        "device_traces": traces,
        "allocator_settings": {
            "PYTORCH_CUDA_ALLOC_CONF": "",
            "max_split_size": -1,
            "garbage_collection_threshold": 0.0,
            "expandable_segments": False,
        },
        "external_annotations": [half for a in allocators for half in a.annotations],
    }
