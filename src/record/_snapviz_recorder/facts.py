"""A snapshot, with what a plain one lacks under the key "snapviz". docs/record.md lists it."""

from __future__ import annotations

import collections
import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from .optimizers import Optimizers, find_in_trace, still_live
from .safety import before_calls, guarded

VERSION = 1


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
        self.optimizers = Optimizers(torch)
        self.ooms: collections.Counter[int] = collections.Counter()
        self.max_entries = 0  # unknown
        # Training loops that log their memory reset the peaks every few steps.
        for name in ("_cuda_resetPeakMemoryStats", "_accelerator_resetPeakStats"):
            before_calls(torch._C, name, self._note_peaks)

    def snapshot(self, reason: str) -> dict[str, Any] | None:
        """None if the process has asked no GPU for memory."""
        # The peaks come first, so that the trace has got at least as far as they have.
        for device in range(self._torch.cuda.device_count()):
            self._note_peaks(device)
        used = [d for d, peaks in sorted(self._peaks.items()) if peaks["reserved"] or self.ooms[d]]
        if not used:
            return None
        held = self.optimizers.held_now()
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
            "max_entries": self.max_entries,
            "devices": [self._device_facts(device, snapshot, held) for device in used],
        }
        return snapshot

    def _note_peaks(self, device: int) -> None:
        stats = self._torch.cuda.memory_stats_as_nested_dict(device)
        peaks = self._peaks.setdefault(device, {"allocated": 0, "reserved": 0})
        for measure in peaks if stats else ():
            peaks[measure] = max(peaks[measure], stats[f"{measure}_bytes"]["all"]["peak"])

    def _device_facts(self, device: int, snapshot: dict[str, Any], held: list[Any]) -> Any:
        facts: dict[str, object] = {
            "device": device,
            "peak_allocated": self._peaks[device]["allocated"],
            "peak_reserved": self._peaks[device]["reserved"],
            "ooms": self.ooms[device],
        }
        with guarded("ask for the device's name and size"):
            properties = self._torch.cuda.get_device_properties(device)
            facts.update(device_name=properties.name, total_memory=properties.total_memory)
        with guarded("find the optimizers' blocks"):
            segments = [each for each in snapshot["segments"] if each["device"] == device]
            facts["held"] = still_live([each for each in held if each.device == device], segments)
            earlier = [each for each in self.optimizers.held_earlier() if each.device == device]
            facts["held_earlier"] = find_in_trace(earlier, snapshot["device_traces"][device])
        return facts
