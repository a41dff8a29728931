"""Simulated snapshots that are large in one direction each, to check that time grows linearly."""

from __future__ import annotations

import random
from collections.abc import Callable
from contextlib import suppress

import named_shapes
import oom_shapes
import shapes
from simulate.allocator import MIB, Allocator, Frames, OutOfMemory, Record, snapshot
from simulate.training import Recipe, Training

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


def holes(allocator: Allocator, count: int) -> None:
    """Free blocks of many sizes for the simulator to search."""
    dice = random.Random(1)
    stacks = [stack(i) for i in range(100)]
    blocks = [
        allocator.malloc(512 * dice.randint(1, 99), stacks[i % 100]) for i in range(count * 2)
    ]
    for block in blocks[::2]:
        allocator.free(block, [])
    for _ in range(count):
        allocator.free(allocator.malloc(512 * dice.randint(1, 99), stacks[0]), [])


def streams(allocator: Allocator, count: int) -> None:
    frames = stack(0)
    for stream in range(count):
        allocator.free(allocator.malloc(4 * MIB, frames, stream), frames)


def steps(allocator: Allocator, count: int) -> None:
    """A leak puts the peak in the last step, so no replay can stop early."""
    Training(allocator, Recipe(steps=count, layers=1, batch=1, keeps_outputs=True)).run()


def layers(allocator: Allocator, count: int) -> None:
    Training(allocator, Recipe(steps=4, layers=count, batch=1)).run()


def loops(allocator: Allocator, count: int) -> None:
    """One after another, each with lines of its own, and each leaking."""
    for loop in range(count):
        for _ in range(5):
            work = allocator.malloc(8192, shapes.line(2 * loop))
            allocator.malloc(4096, shapes.line(2 * loop + 1))
            allocator.free(work, shapes.line(2 * loop + 1))


def lines_in_a_loop(allocator: Allocator, count: int) -> None:
    """Each of them leaks."""
    stacks = [shapes.line(number) for number in range(count)]
    for _ in range(6):
        for frames in stacks:
            allocator.free(allocator.malloc(8192, frames), frames)
            allocator.malloc(4096, frames)


def placed(requests: Callable[[Allocator, int], None]) -> Callable[[int], Record]:
    def make(count: int) -> Record:
        allocator = Allocator()
        requests(allocator, count)
        return snapshot(allocator)

    return make


DIRECTIONS: dict[str, tuple[Callable[[int], Record], int]] = {
    "events": (placed(events), 2_000_000),
    "live blocks": (placed(live_blocks), 200_000),
    "segments": (placed(segments), 50_000),
    "distinct stacks": (placed(distinct_stacks), 200_000),
    "stack depth": (placed(stack_depth), 2000),
    "OOM events": (placed(oom_events), 20_000),
    "retries": (shapes.retries, 100_000),
    "pinners": (shapes.pinners, 40_000),
    "churn": (shapes.churn, 400_000),
    "sizes": (shapes.sizes, 200_000),
    "holes": (placed(holes), 50_000),
    "streams": (placed(streams), 20_000),
    "private pools": (shapes.private_pools, 20_000),
    "steps": (placed(steps), 5000),
    "layers": (placed(layers), 2000),
    "loops": (placed(loops), 20_000),
    "lines in a loop": (placed(lines_in_a_loop), 20_000),
    "modules": (named_shapes.modules, 20_000),
    "named tensors": (named_shapes.named_tensors, 100_000),
    "holders": (named_shapes.holders, 20_000),
    "events before an OOM": (oom_shapes.late_oom, 500_000),
    "OOMs before the last": (oom_shapes.earlier_ooms, 500),
    "modules at an OOM": (oom_shapes.modules, 20_000),
}
