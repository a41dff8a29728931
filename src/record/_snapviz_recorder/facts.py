"""A snapshot, with what a plain one lacks under the key "snapviz". See docs/recorder-key.md."""

from __future__ import annotations

import collections
import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from .description import Description
from .observer import Observer
from .safety import before_calls, guarded

VERSION = 2


@contextlib.contextmanager
def _without_lazy_imports(torch: Any) -> Iterator[None]:
    """PyTorch looks for torch._inductor to name frames, and so imports it.

    That takes seconds, makes Python forget that Ctrl-C ended the program, and never ends if the
    thread that waits for the snapshot was itself importing it.
    """
    look_up = vars(torch).get("__getattr__")
    if look_up is None:
        yield
        return
    thread = threading.get_ident()

    def look_up_for_others(name: str) -> Any:
        if threading.get_ident() == thread:
            raise AttributeError(name)
        return look_up(name)

    torch.__getattr__ = look_up_for_others
    try:
        yield
    finally:
        torch.__getattr__ = look_up


class Facts:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._peaks: dict[int, dict[str, int]] = {}
        self._outside_at_oom: dict[int, int] = {}
        self.observer = Observer(torch)
        self.ooms: collections.Counter[int] = collections.Counter()
        # Training loops that log their memory reset the peaks every few steps.
        for name in ("_cuda_resetPeakMemoryStats", "_accelerator_resetPeakStats"):
            before_calls(torch._C, name, self._note_peaks)

    def used_devices(self) -> list[int]:
        """Those that the process has asked for memory."""
        for device in range(self._torch.cuda.device_count()):
            self._note_peaks(device)
        return [d for d, peaks in sorted(self._peaks.items()) if peaks["reserved"] or self.ooms[d]]

    def snapshot(self, reason: str) -> dict[str, Any]:
        # The peaks come first, so that the trace has got at least as far as they have.
        used = self.used_devices()
        self.observer.look_for_snapshot()
        allocations = {device: self.observer.sightings.allocations(device) for device in used}
        with _without_lazy_imports(self._torch):
            snapshot: dict[str, Any] = self._torch.cuda.memory._snapshot()
        # Each snapshot leaves a mark in the trace of every device, the idle ones too.
        for trace in snapshot["device_traces"]:
            if all(event["action"] == "snapshot" for event in trace):
                trace.clear()
        snapshot["snapviz"] = {
            "version": VERSION,
            "torch_version": str(self._torch.__version__),
            "reason": reason,
            "max_entries": self.observer.sightings.max_entries,
            "devices": [self._device_facts(device, allocations[device]) for device in used],
        }
        with guarded("describe the program"):
            description = Description(self.observer)
            snapshot["snapviz"].update(description.of_program())
            for facts in snapshot["snapviz"]["devices"]:
                facts.update(description.of_device(facts["device"]))
        return snapshot

    def note_oom(self, device: int) -> None:
        """On the thread whose request failed, before anything is unwound."""
        self.ooms[device] += 1
        self.observer.look_at_oom()
        with guarded("ask for the device's free memory"):
            self._outside_at_oom[device] = self._outside(device)

    def _outside(self, device: int) -> int:
        """The CUDA context, libraries that allocate for themselves, and other processes."""
        free, total = self._torch.cuda.mem_get_info(device)
        stats = self._torch.cuda.memory_stats_as_nested_dict(device)
        return int(total - free - stats["reserved_bytes"]["all"]["current"])

    def _note_peaks(self, device: int) -> None:
        stats = self._torch.cuda.memory_stats_as_nested_dict(device)
        peaks = self._peaks.setdefault(device, {"allocated": 0, "reserved": 0})
        for measure in peaks if stats else ():
            peaks[measure] = max(peaks[measure], stats[f"{measure}_bytes"]["all"]["peak"])

    def _device_facts(self, device: int, allocations: int) -> Any:
        facts: dict[str, object] = {
            "device": device,
            "peak_allocated": self._peaks[device]["allocated"],
            "peak_reserved": self._peaks[device]["reserved"],
            "ooms": self.ooms[device],
            "allocations": allocations,
        }
        with guarded("ask for the device's name and size"):
            properties = self._torch.cuda.get_device_properties(device)
            facts.update(device_name=properties.name, total_memory=properties.total_memory)
        with guarded("ask for the device's free memory"):
            at_oom = self._outside_at_oom.get(device)
            facts["outside"] = self._outside(device) if at_oom is None else at_oom
        return facts
