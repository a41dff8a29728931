"""Which blocks the optimizers hold. Nothing here keeps a tensor alive or runs on every step."""

from __future__ import annotations

import collections
import time
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

from .safety import before_calls, guarded

CATEGORIES = ("parameter", "gradient", "optimizer_state")
MOST_REMEMBERED = 100_000
BEFORE_THE_TRACE = -1


class Holding(NamedTuple):
    category: str
    device: int
    address: int
    size: int
    time_us: int


class Optimizers:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._living: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._earlier: collections.deque[Holding] = collections.deque(maxlen=MOST_REMEMBERED)
        self.is_recording = False
        before_calls(torch.optim.Optimizer, "__init__", self._add)
        # An optimizer that is local to main() is gone by the time of the last snapshot.
        torch.optim.Optimizer.__del__ = lambda optimizer: self._remember(optimizer)

    def held_now(self) -> list[Holding]:
        holdings: list[Holding] = []
        for reference in self._living.valuerefs():
            optimizer = reference()
            if optimizer is not None:
                with guarded("read an optimizer"):
                    holdings.extend(self._holdings(optimizer))
        return holdings

    def held_earlier(self) -> list[Holding]:
        return list(self._earlier)

    def _add(self, optimizer: Any, *_args: object, **_kwargs: object) -> None:
        self._living[id(optimizer)] = optimizer

    def _remember(self, optimizer: Any) -> None:
        if self.is_recording:
            with guarded("read an optimizer"):
                self._earlier.extend(self._holdings(optimizer))

    def _holdings(self, optimizer: Any) -> Iterator[Holding]:
        # Through vars(), to pass over wrappers whose properties lead to another optimizer.
        fields = vars(optimizer)
        parameters = [each for group in fields.get("param_groups", ()) for each in group["params"]]
        gradients = [each.grad for each in parameters if each.is_leaf]
        now_us = time.time_ns() // 1000
        for category, values in zip(CATEGORIES, (parameters, gradients, fields.get("state"))):
            for storage in self._storages(values):
                if storage.device.type == "cuda" and storage.nbytes() > 0:
                    address = storage.data_ptr()
                    yield Holding(category, storage.device.index, address, storage.nbytes(), now_us)

    def _storages(self, value: Any) -> Iterator[Any]:
        parts: list[Any] = []
        if isinstance(value, dict):
            parts = list(value.values())
        elif isinstance(value, (list, tuple)):
            parts = list(value)
        elif not isinstance(value, self._torch.Tensor):
            return
        elif hasattr(value, "__tensor_flatten__"):  # a DTensor, or a quantised state
            parts = [getattr(value, name) for name in value.__tensor_flatten__()[0]]
        elif value.layout == self._torch.strided:
            yield value.untyped_storage()
        for part in parts:
            yield from self._storages(part)


def still_live(holdings: list[Holding], segments: list[Any]) -> dict[str, list[int]]:
    """Addresses by category. Another thread may have freed a block since it was looked at."""
    sizes = {
        block["address"]: block["requested_size"]
        for segment in segments
        for block in segment["blocks"]
        if block["state"] == "active_allocated"
    }
    held: dict[str, list[int]] = {category: [] for category in CATEGORIES}
    for holding in holdings:
        if sizes.get(holding.address) == holding.size:
            held[holding.category].append(holding.address)
            del sizes[holding.address]
    return held


def find_in_trace(holdings: list[Holding], trace: list[Any]) -> dict[str, list[list[int]]]:
    """[address, the event that allocated the block] by category, since addresses are reused."""
    held: dict[str, list[list[int]]] = {category: [] for category in CATEGORIES}
    if not holdings or not trace or "time_us" not in trace[0]:
        return held
    allocations: dict[int, list[int]] = {holding.address: [] for holding in holdings}
    for number, event in enumerate(trace):
        if event["action"] == "alloc" and event["addr"] in allocations:
            allocations[event["addr"]].append(number)
    seen = set()
    for holding in holdings:
        before = (n for n in allocations[holding.address] if trace[n]["time_us"] <= holding.time_us)
        born = max(before, default=BEFORE_THE_TRACE)
        if born == BEFORE_THE_TRACE:
            fits = trace[0]["time_us"] <= holding.time_us
        else:
            fits = trace[born]["size"] == holding.size
        if fits and (holding.address, born) not in seen:
            seen.add((holding.address, born))
            held[holding.category].append([holding.address, born])
    return held
