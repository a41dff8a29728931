"""Runs that many tests share. Each function returns a simulated snapshot."""

from __future__ import annotations

from contextlib import suppress

from .allocator import GIB, MIB, Allocator, OutOfMemory, Record, snapshot
from .training import Recipe, Training


def train(recipe: Recipe, device: int = 0, capacity: int = 80 * GIB) -> Record:
    """The snapshot at the end of a run, or at its first OOM."""
    allocator = Allocator(device, capacity)
    with suppress(OutOfMemory):
        Training(allocator, recipe).run()
    return snapshot(allocator)


def training() -> Record:
    return train(Recipe())


def fused_attention() -> Record:
    """The same program after a change that also shifted its lines."""
    return train(Recipe(fused_attention=True, line_shift=3))


def leak() -> Record:
    return train(Recipe(steps=12, layers=2, batch=4, keeps_outputs=True))


def fragmentation() -> Record:
    """An evaluation keeps a small result from each batch. Those settle in the segments that large
    temporaries have just left, and in the end no segment can be given back."""
    allocator = Allocator(capacity=15 * GIB)
    run = Training(allocator, Recipe(steps=2, layers=4, batch=4))
    run.run()
    with run.stack.inside("train.py:88:<module>", "train.py:79:main"), suppress(OutOfMemory):
        allocator.empty_cache([])
        for length in range(8, 40):
            scores = run.new(length * 128 * MIB, "matmul", "evaluate.py:33:score_batch")
            run.release([scores], "evaluate.py:34:score_batch")
            # Scratch space fills the older holes, so the result lands in the newest segment.
            filler = [
                run.new(size, "empty", "evaluate.py:36:score_batch")
                for size, _, _ in list(allocator.free_blocks[scores.pool])[:-1]
            ]
            run.new(24 * MIB, "topk", "evaluate.py:41:keep_best")
            run.release(filler, "evaluate.py:43:score_batch")
    return snapshot(allocator)


SCENARIOS = {
    "training": training,
    "fused-attention": fused_attention,
    "leak": leak,
    "fragmentation": fragmentation,
}
