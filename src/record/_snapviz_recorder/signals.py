"""Notices the signals that end a job, and SIGURG, without changing what they do to the program."""

from __future__ import annotations

import ctypes
import importlib
import os
import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from .safety import guarded, start_thread

# SIGURG asks for a snapshot. Processes ignore it by default, so it can be sent to a whole job, and
# SIGUSR1 and SIGUSR2 stay free for the libraries that take them as notice of pre-emption.
ALWAYS_WRITTEN = (signal.SIGTERM, signal.SIGURG)
# A closed terminal and schedulers send these. They matter only if the program would die of them.
WRITTEN_IF_FATAL = (signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU)
WATCHED = ALWAYS_WRITTEN + WRITTEN_IF_FATAL
MAIN_THREAD_PATIENCE_S = 1.0

_signal: Any = importlib.import_module("_signal")
_set_handler = _signal.signal
_get_handler = _signal.getsignal
_set_wakeup_fd = signal.set_wakeup_fd


def die_of(number: int) -> None:
    """From any thread; Python lets only the main one restore the default."""
    ctypes.CDLL(None).signal(int(number), None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, (number,))
    signal.raise_signal(number)


def _is_handled_outside_python(number: int) -> bool:
    """faulthandler and C libraries set handlers, which could not be called from here."""
    get_disposition = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(
        ("PyOS_getsig", ctypes.pythonapi)
    )
    handler = _get_handler(number)
    return handler is None or (handler == signal.SIG_DFL and bool(get_disposition(number)))


def _needs_watching(number: int, handler: Any) -> bool:
    """A signal that the program ignores is left so, since its children inherit that."""
    return bool(handler == signal.SIG_DFL or (callable(handler) and number in ALWAYS_WRITTEN))


class SignalWatch:
    """Calls respond(number, is_fatal) for each signal, after the program's own handler.

    The program goes on seeing and setting its own handlers. Libraries decide what to do from the
    handler that they find, and call it in turn, so they must never find this one.
    """

    def __init__(self, respond: Callable[[int, bool], None]) -> None:
        self._respond = respond
        self._handlers: dict[int, Any] = {}
        self.got_sigterm = False
        self._was_handled = threading.Event()
        self._masks: dict[int, set[Any]] = {}
        self._pending_call = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(self._install)
        self._arrivals, self._wakeup_fd = os.pipe()
        os.set_blocking(self._wakeup_fd, False)
        if threading.current_thread() is threading.main_thread():
            self._install(None)
        else:
            ctypes.pythonapi.Py_AddPendingCall(self._pending_call, None)

    def _install(self, _argument: object) -> int:
        with guarded("watch for signals"):
            start_thread(self._listen)
            os.register_at_fork(
                before=self._block, after_in_parent=self._unblock, after_in_child=self._uninstall
            )
            self._swap_wakeup_fd(_set_wakeup_fd(-1))
            for number in WATCHED:
                if not _is_handled_outside_python(number):
                    self._handlers[number] = handler = _get_handler(number)
                    if _needs_watching(number, handler):
                        _set_handler(int(number), self._handle)
            _signal.signal = self._swap_handler
            _signal.getsignal = lambda number: self._handlers.get(number, _get_handler(number))
            signal.set_wakeup_fd = self._swap_wakeup_fd
        return 0

    def _swap_handler(self, number: int, handler: Any) -> Any:
        is_valid = callable(handler) or handler in (signal.SIG_DFL, signal.SIG_IGN)
        if number not in self._handlers or not is_valid:
            return _set_handler(number, handler)
        _set_handler(number, self._handle if _needs_watching(number, handler) else handler)
        previous, self._handlers[number] = self._handlers[number], handler
        return previous

    def _swap_wakeup_fd(self, fd: int, /, **options: bool) -> int:
        """There is only one, so the program's comes first, and ours stands in for none."""
        previous = _set_wakeup_fd(self._wakeup_fd if fd == -1 else fd, **options)
        return -1 if previous == self._wakeup_fd else previous

    def _is_fatal(self, number: int) -> bool:
        return number != signal.SIGURG and self._handlers[number] == signal.SIG_DFL

    def _handle(self, number: int, frame: FrameType | None) -> None:
        self._was_handled.set()
        self.got_sigterm |= number == signal.SIGTERM
        handler = self._handlers[number]
        is_fatal = self._is_fatal(number)
        if callable(handler):
            handler(number, frame)  # first, since it may have little time to save a checkpoint
        self._respond(number, is_fatal)

    def _listen(self) -> None:
        """Stands in for a main thread that is stuck in a collective, and so runs no handlers."""
        with guarded("watch for signals"):
            while True:
                number = os.read(self._arrivals, 1)[0]
                if _needs_watching(number, self._handlers.get(number)):
                    if not self._was_handled.wait(MAIN_THREAD_PATIENCE_S):
                        self._respond(number, self._is_fatal(number))
                    self._was_handled.clear()

    # A forked child shares the pipe, and its signals would pass for the parent's. So they are held
    # back until it has let go.

    def _block(self) -> None:
        self._masks[threading.get_ident()] = signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED)

    def _unblock(self) -> None:
        mask = self._masks.pop(threading.get_ident(), None)
        if mask is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _uninstall(self) -> None:
        if self._handlers:
            _signal.signal, _signal.getsignal = _set_handler, _get_handler
            signal.set_wakeup_fd = _set_wakeup_fd
            previous = _set_wakeup_fd(-1)
            _set_wakeup_fd(-1 if previous == self._wakeup_fd else previous)
        while self._handlers:
            number, handler = self._handlers.popitem()
            if _needs_watching(number, handler):
                _set_handler(number, handler)
        self._unblock()
