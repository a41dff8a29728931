"""Simulated recordings that end in an OOM, so that a report completes the run and finds a plan."""

from __future__ import annotations

from contextlib import suppress

from simulate.allocator import GIB, MIB, Allocator, OutOfMemory, Record, snapshot
from simulate.named import FLOAT, NamedRun, frame, main_line
from simulate.training import Recipe, Training

BATCH = 16
CAPACITY = 16 * GIB
USUAL_SEQUENCE = 256
LAYERS = 12
EVENTS_IN_A_STEP = 858
ADAMW = {"class": "AdamW", "package": "torch"}


def training(steps: int, last_sequence: int, catches_ooms: bool = False) -> Record:
    """The last step has a sequence of its own."""
    allocator = Allocator(capacity=CAPACITY)
    sequences = (USUAL_SEQUENCE,) * (steps - 1) + (last_sequence,)
    run = Training(allocator, Recipe(layers=LAYERS, batch=BATCH, sequences=sequences))
    with suppress(OutOfMemory), run.stack.inside("train.py:88:<module>"):
        run.build_model()
        for step in range(steps):
            if catches_ooms:
                with suppress(OutOfMemory):
                    run.new(CAPACITY, "empty", "train.py:36:try_everything")
            run.step(step)
    key = {
        "version": 2,
        "optimizers": [ADAMW],
        "setup": {"batch": BATCH},
        "devices": [{"device": 0, "total_memory": CAPACITY}],
    }
    return {**snapshot(allocator), "snapviz": key}


def no_oom(events: int) -> Record:
    return training(events // EVENTS_IN_A_STEP, USUAL_SEQUENCE)


def late_oom(events: int) -> Record:
    """The same steps as those of no_oom(), but the last has too long a sequence."""
    return training(events // EVENTS_IN_A_STEP, 8 * USUAL_SEQUENCE)


def earlier_ooms(count: int) -> Record:
    """Each step begins with an OOM that the program catches."""
    return training(count, 8 * USUAL_SEQUENCE, catches_ooms=True)


def modules(count: int) -> Record:
    """A first forward pass, which fails halfway through the blocks."""
    run = NamedRun()
    width, rows = 256, 256
    net = run.module("", "Net")
    layers = run.module("layers", "ModuleList", net)
    blocks = [run.module(str(i), "Block", layers) for i in range(count)]
    weight = {"shape": [width, width], "dtype": "float32", "element_size": FLOAT}
    weight |= {"bytes": width * width * FLOAT, "device": 0, "optimizer": 1, "is_trained": True}
    for block in blocks:
        run.weight(block, [width, width])
    run.allocator.capacity = run.allocator.reserved + count * 4 * MIB
    with suppress(OutOfMemory):
        run.tensor([BATCH, rows, width], main_line(19))
        run.tensor([BATCH, rows, width], [frame("/job/net.py", 30, "forward"), *run.call(net)[1:]])
        for block in blocks:
            for line in 11, 12:
                frames = [frame("/job/net.py", line, "forward"), run.call(block)[1]]
                run.tensor([BATCH, rows, width], frames + run.call(net))
    recording = run.snapshot(total_memory=run.allocator.capacity)
    batch = {"shape": [BATCH, rows, width], "dtype": "float32", "element_size": FLOAT}
    recording["snapviz"] |= {
        "weights": [{"module": block, **weight} for block in blocks],
        "optimizers": [ADAMW],
        "setup": {"batch": BATCH, "input": batch, "had_grad_at_oom": True},
    }
    return recording
