"""Simulated snapshots that are large in what `snapviz record` names."""

from __future__ import annotations

from simulate.allocator import Record
from simulate.named import STEPS, NamedRun, main_line


def modules(count: int) -> Record:
    """Half of them fold into one row, and the others have a name each."""
    run = NamedRun()
    net = run.module("", "Net")
    layers = run.module("layers", "ModuleList", net)
    called = [run.module(str(i), "Linear", layers) for i in range(count // 2)]
    called += [run.module(f"head{i}", "Linear", net) for i in range(count // 2)]
    for module in called:
        run.weight(module, [16, 16])
    run.run(called, [4, 64])
    return run.snapshot()


def named_tensors(count: int) -> Record:
    run = NamedRun()
    net = run.module("", "Net")
    for i in range(count):
        run.weight(net, [16, 16 + i % 1000], f"weight{i}")
    run.run([net], [4, 64])
    return run.snapshot()


def holders(count: int) -> Record:
    """Each has a line of its own, and grows in every step."""
    run = NamedRun()
    call = run.call(run.module("", "Net"))
    lines = [main_line(100 + i) for i in range(count)]
    for _ in range(STEPS):
        run.allocator.free(run.tensor([4, 64], call), call)
        for i, frames in enumerate(lines):
            run.tensor([2048], frames, held_by=f"main(): history['metric{i}']")
    return run.snapshot()
