"""Small simulated runs, for tests that set one against another."""

from contextlib import suppress

from forms import MIB, frames, memory_event
from simulate.allocator import Allocator, OutOfMemory, snapshot
from simulate.training import Recipe

BASE = Recipe(steps=2, layers=2, batch=2)


def holding(*places, device=0):
    """Each place is (file:line:function, MiB)."""
    allocator = Allocator(device)
    for place, mebibytes in places:
        allocator.malloc(mebibytes * MIB, frames(place))
    return allocator


def spike(mebibytes, device=0):
    """Allocates that much and frees it."""
    allocator = Allocator(device)
    allocator.free(allocator.malloc(mebibytes * MIB, frames("train.py:7:main")), [])
    return allocator


def peaking(mebibytes, device=0):
    return snapshot(spike(mebibytes, device))


def failing(mebibytes, device=0, survives=False):
    """Holds that much when a request for 4 GiB fails."""
    allocator = holding(("train.py:7:main", mebibytes), device=device)
    allocator.capacity = 2048 * MIB
    with suppress(OutOfMemory):
        allocator.malloc(4096 * MIB, frames("train.py:9:main"))
    if survives:
        allocator.malloc(MIB, frames("train.py:11:main"))
    return allocator


def crashed(mebibytes, device=0, survives=False):
    return snapshot(failing(mebibytes, device, survives))


def without_history(recording):
    return recording | {"device_traces": []}


def profile(device=0, logs_totals=True):
    """A Chrome trace that peaks at 1,024 bytes."""
    events = [
        memory_event(time, 512, 512 * time, 512 * time if logs_totals else None, device=device)
        for time in (1, 2)
    ]
    return {"traceEvents": events}
