"""PyTorch's history of allocations: turning it on and off, and yielding it to the program."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable
from typing import Any

from . import settings
from .safety import guarded, note

SYMBOLIZER = "TORCH_SYMBOLIZE_MODE"
FIRST_WITH_OWN_SYMBOLIZER = [2, 4]


class History:
    """A program that records for itself gets the history as if this recorder were not there."""

    def __init__(self, torch: Any, on_hand_over: Callable[[bool], None]) -> None:
        """`on_hand_over` is told whether the program is about to turn it on, or off."""
        self._torch = torch
        self._on_hand_over = on_hand_over
        self.is_on = False
        self.is_programs = False
        self._has_native_stacks = False
        self._is_own_call = False
        self._chose_symbolizer = False
        for name in ("_cuda_record_memory_history", "_cuda_record_memory_history_legacy"):
            self._yield_to_program(name)

    def start(self) -> None:
        # PyTorch's own symbolizer is much quicker than addr2line, which slim images also lack.
        self._chose_symbolizer = SYMBOLIZER not in os.environ
        os.environ.setdefault(SYMBOLIZER, "fast")
        stacks = settings.STACKS
        if stacks == "all" and self._lacks_symbolizer():
            note("addr2line is not installed, so only Python's frames are recorded")
            stacks = "python"
        try:
            self._set(stacks=stacks, max_entries=settings.MAX_ENTRIES)
        except RuntimeError:  # PyTorch cannot unwind C++ stacks on every processor
            self._set(stacks="python", max_entries=settings.MAX_ENTRIES)
        self.is_on = True

    def discard(self) -> None:
        self._set(enabled=None)

    def check_symbolizer(self) -> None:
        """Without one, PyTorch would wait for good when it is asked for a snapshot."""
        if self._has_native_stacks and self._lacks_symbolizer():
            raise FileNotFoundError("PyTorch needs addr2line (binutils) to name its C++ frames")

    def _lacks_symbolizer(self) -> bool:
        version = [int(part) for part in re.findall(r"\d+", str(self._torch.__version__))[:2]]
        has_own = version >= FIRST_WITH_OWN_SYMBOLIZER
        uses_own = has_own and os.environ.get(SYMBOLIZER, "addr2line") != "addr2line"
        return not uses_own and shutil.which("addr2line") is None

    def _set(self, **options: object) -> None:
        self._is_own_call = True
        try:
            self._torch.cuda.memory._record_memory_history(**options)
        finally:
            self._is_own_call = False

    def _yield_to_program(self, name: str) -> None:
        original = getattr(self._torch._C, name, None)

        def set_history(enabled: object, *args: object, **kwargs: object) -> None:
            if not self._is_own_call:
                if not enabled and not self.is_programs:
                    return  # it is tidying up after a recording that it never began
                with guarded("hand over to the program"):
                    self._hand_over(bool(enabled))
            original(enabled, *args, **kwargs)  # type: ignore[misc]
            # The arguments are the context and then the stacks; the legacy call's are booleans.
            self._has_native_stacks = bool(enabled) and args[1:2] == ("all",)

        if original is not None:
            setattr(self._torch._C, name, set_history)

    def _hand_over(self, is_turning_on: bool) -> None:
        if not self.is_programs:
            note("the program records for itself, so its settings hold")
            self.is_programs = True
            if self._chose_symbolizer and shutil.which("addr2line"):
                os.environ.pop(SYMBOLIZER, None)
            if self.is_on:
                self.discard()
        self._on_hand_over(is_turning_on)
        self.is_on = is_turning_on
