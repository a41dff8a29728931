"""Simulated snapshots that are large in one direction each, to check that time grows linearly."""

from __future__ import annotations

import gc
import random
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inputs import save
from simulate.allocator import MIB, Allocator, Frames, OutOfMemory, snapshot

FRAMES = [{"filename": f"/job/m{i % 50}.py", "line": i, "name": f"f{i % 200}"} for i in range(5000)]


def stack(number: int, depth: int = 12) -> Frames:
    return random.Random(number).choices(FRAMES, k=depth)


def events(allocator: Allocator, count: int) -> None:
    stacks = [stack(i) for i in range(100)]
    for i in range(count // 3):
        allocator.free(allocator.malloc(512 * (1 + i % 7), list(stacks[i % 100])), [])


def live_blocks(allocator: Allocator, count: int) -> None:
    stacks = [stack(i) for i in range(100)]
    for i in range(count):
        allocator.malloc(512 * (1 + i % 7), list(stacks[i % 100]))


def segments(allocator: Allocator, count: int) -> None:
    stacks = [stack(i) for i in range(100)]
    for i in range(count):
        allocator.malloc((10 + 2 * (i % 20)) * MIB, list(stacks[i % 100]))


def distinct_stacks(allocator: Allocator, count: int) -> None:
    for i in range(count):
        allocator.malloc(512, stack(i))


def stack_depth(allocator: Allocator, count: int) -> None:
    for i in range(2000):
        allocator.malloc(512, stack(i, count))


def oom_events(allocator: Allocator, count: int) -> None:
    blocks = [allocator.malloc(2 * MIB, stack(i % 100)) for i in range(count * 2)]
    allocator.capacity = allocator.reserved
    for block in blocks[::2]:
        allocator.free(block, [])
        with suppress(OutOfMemory):
            # Emptying the cache would change nothing here, and costs the simulator a full scan.
            allocator.malloc(30 * MIB, stack(0), retries=False)


DIRECTIONS: dict[str, tuple[Callable[[Allocator, int], None], int]] = {
    "events": (events, 2_000_000),
    "live blocks": (live_blocks, 200_000),
    "segments": (segments, 50_000),
    "distinct stacks": (distinct_stacks, 200_000),
    "stack depth": (stack_depth, 2000),
    "OOM events": (oom_events, 20_000),
}


def write_grown(path: Path, direction: str, count: int) -> None:
    gc.disable()
    allocator = Allocator()
    DIRECTIONS[direction][0](allocator, count)
    save(snapshot(allocator), path)
