"""What was seen at which address, and when.

Addresses are reused, so each look is dated by the number of allocations that its device had served.
Counting the trace's allocations back from the end then finds the moment, in any version of PyTorch.
"""

from __future__ import annotations

import array
import collections
from typing import Any, NamedTuple, Tuple

from .safety import before_calls
from .tensors import Place, Shape

EVENTS_PER_ALLOCATION = 3
# For a program that records for itself, whose history may be of any length.
DEFAULT_ALLOCATIONS_KEPT = 500_000
# Shapes may vary without end, so the table of those that looks share is emptied now and then.
MOST_SHARED = 100_000


class Holder(NamedTuple):
    path: str
    keeps_graph: bool = False  # the tensor at the path has an autograd graph
    is_traceback: bool = False
    is_bounded: bool = False  # a container on the path drops its old items


class Label(NamedTuple):
    """What a tensor is. Each look fills in the parts that it knows."""

    category: str | None = None
    module: Any = None
    name: str | None = None
    holder: Holder | None = None
    other_views: int = 0  # the bytes that further tensors show of the same block
    is_saved: bool = False  # for a backward pass


Sight = Tuple[Shape, Label]


class Look(NamedTuple):
    allocations: int
    addresses: array.array[int]
    tensors: list[Sight]
    is_full: bool


class Seen:
    """What one look finds, on all devices."""

    def __init__(self) -> None:
        self.by_device: dict[int, list[tuple[int, Sight]]] = collections.defaultdict(list)

    def note(self, places: list[Place], label: Label) -> None:
        for device, address, shape in places:
            if address:
                self.by_device[device].append((address, (shape, label)))


class Sightings:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._looks: dict[int, collections.deque[Look]] = collections.defaultdict(collections.deque)
        self._last_forgotten: dict[int, Look] = {}
        self._before_reset: collections.Counter[int] = collections.Counter()
        self._shared: dict[Sight, Sight] = {}
        self.max_entries = 0  # unknown
        for name in ("_cuda_resetAccumulatedMemoryStats", "_accelerator_resetAccumulatedStats"):
            before_calls(torch._C, name, self._note_reset)

    def allocations(self, device: int) -> int:
        stats = self._torch._C._cuda_memoryStats(device)
        return self._before_reset[device] + int(stats["allocation"]["all"]["allocated"])

    def allocations_on_all(self) -> int:
        """On the devices where anything has been seen, and this thread's."""
        return sum(map(self.allocations, {*self._looks, self._torch.cuda.current_device()}))

    def history(self) -> int:
        """About how many allocations a full history holds."""
        return self.max_entries // EVENTS_PER_ALLOCATION or DEFAULT_ALLOCATIONS_KEPT

    def add(self, seen: Seen, is_full: bool = False) -> None:
        """Keeps few new objects, since they would hasten the program's garbage collections."""
        if len(self._shared) > MOST_SHARED:
            self._shared = {}
        for device, rows in seen.by_device.items():
            addresses = array.array("Q", [row[0] for row in rows])
            tensors = [row[1] for row in rows]
            if is_full:
                tensors = [self._shared.setdefault(each, each) for each in tensors]
            look = Look(self.allocations(device), addresses, tensors, is_full)
            self._looks[device].append(look)
            self._forget(device, look.allocations)

    def as_plain(self, device: int, module_numbers: dict[int, int]) -> dict[str, object]:
        forgotten = [self._last_forgotten[device]] if device in self._last_forgotten else []
        numbers: dict[Sight, int] = {}
        looks = []
        for look in forgotten + list(self._looks[device]):
            blocks = []
            for address, tensor in zip(look.addresses, look.tensors):
                blocks += [address, numbers.setdefault(tensor, len(numbers))]
            looks.append({"allocations": look.allocations, "blocks": blocks})
        labels = [_plain_label(shape, label, module_numbers) for shape, label in numbers]
        return {"labels": labels, "looks": looks}

    def _note_reset(self, device: int) -> None:
        self._before_reset[device] = self.allocations(device)

    def _forget(self, device: int, allocations: int) -> None:
        """Of the looks from before the history, the last full one names its oldest blocks."""
        looks = self._looks[device]
        # Blocks that are never freed take one event each, so the history may reach further back.
        while looks[0].allocations < allocations - EVENTS_PER_ALLOCATION * self.history():
            look = looks.popleft()
            if look.is_full:
                self._last_forgotten[device] = look


def _plain_label(shape: Shape, label: Label, module_numbers: dict[int, int]) -> dict[str, object]:
    parts = {
        "category": label.category,
        "module": label.module and module_numbers.get(label.module.serial),
        "name": label.name,
        "other_views": label.other_views,
        "is_saved": label.is_saved,
    }
    if label.holder:
        parts.update(label.holder._asdict())
        parts["held_by"] = parts.pop("path")
    return {**shape.as_plain(), **{key: value for key, value in parts.items() if value}}
