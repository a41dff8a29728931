"""How the process ends. Of an exception only the type is kept, since its text may be private."""

from __future__ import annotations

import signal
import sys
import threading
from typing import NamedTuple

from .safety import before_calls


class Ending(NamedTuple):
    by: str  # "completion", "status", "exception", "signal" or "exec"
    name: str | None = None  # of the exception's type, or of the signal


COMPLETION = Ending("completion")
EXEC = Ending("exec")


def ending_by_signal(number: int) -> Ending:
    return Ending("signal", signal.Signals(number).name)


def _uncaught_exception() -> type | None:
    """pytest and prompts also leave an exception in `sys`, and go on."""
    traceback = getattr(sys, "last_traceback", None)
    if traceback is None or traceback.tb_frame.f_back is not None or hasattr(sys, "ps1"):
        return None
    return getattr(sys, "last_type", None)


class EndingWatch:
    """Launchers such as torch.multiprocessing and Hydra catch the exception, and call exit(1)."""

    def __init__(self) -> None:
        self._asked_for = COMPLETION
        before_calls(sys, "exit", self._on_sys_exit)

    def _on_sys_exit(self, status: object = None) -> None:
        if threading.current_thread() is threading.main_thread():
            self.note_exit(status)

    def note_exit(self, status: object) -> None:
        handled = sys.exc_info()[0]
        if status is None or (isinstance(status, int) and status == 0):
            self._asked_for = COMPLETION
        elif handled is not None and handled is not SystemExit:
            self._asked_for = Ending("exception", handled.__name__)
        elif self._asked_for == COMPLETION:
            self._asked_for = Ending("status")

    def ending(self) -> Ending:
        uncaught = _uncaught_exception()
        return Ending("exception", uncaught.__name__) if uncaught else self._asked_for
