"""What keeps the recorder out of the program's way."""

from __future__ import annotations

import _thread
import contextlib
import functools
import gc
import os
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from . import settings

_said: set[str] = set()


def say(text: str) -> None:
    """Once for each text. It goes past sys.stderr, which the program may have captured."""
    if text not in _said:
        _said.add(text)
        with contextlib.suppress(OSError):
            os.write(2, f"snapviz: {text}\n".encode(errors="replace"))


def note(text: str) -> None:
    if not settings.IS_QUIET:
        say(f"note: {text}")


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """A snapshot is a million containers with no cycle among them, which Python would search again
    and again. A collection would also free the program's own garbage sooner than it does."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def guarded(task: str) -> Iterator[None]:
    """Turns a failure into one line of warning."""
    try:
        yield
    except Exception as error:
        reason = str(error).partition("\n")[0]
        say(f"warning: cannot {task}: {type(error).__name__}: {reason}")


def before_calls(owner: object, name: str, action: Callable[..., object]) -> None:
    """Has `action` see each call of a function first, if this version has such a function."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def watched(*args: Any, **kwargs: Any) -> Any:
        with guarded(f"follow {name}"):
            action(*args, **kwargs)
        return original(*args, **kwargs)

    setattr(owner, name, watched)


def start_thread(target: Callable[[], None]) -> None:
    """Unknown to `threading`, so that a program which joins every thread does not wait for it."""
    _thread.start_new_thread(target, ())


class Worker:
    """Runs jobs one at a time, on a thread of its own.

    There no signal handler or KeyboardInterrupt breaks into a job, and neither torch.compile nor a
    tensor mode of the program's sees it.
    """

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], None], threading.Lock, list[bool]]]
        self._jobs = queue.SimpleQueue()
        start_thread(self._serve)

    def run(self, job: Callable[[], None]) -> None:
        """Returns when the job is done. A signal handler may call this, whatever it interrupted.

        What a handler raises meanwhile, as Ctrl-C's does, waits for the job unless it comes twice.
        """
        pending = threading.Lock()
        pending.acquire()
        done: list[bool] = []
        try:
            self._jobs.put((job, pending, done))
            pending.acquire()
        except BaseException:
            if not done:
                say("finishing the snapshot first; interrupt again to lose it")
                pending.acquire()
            raise

    def _serve(self) -> None:
        # The addr2line processes that PyTorch may start from here inherit this, and so outlive a
        # signal to the whole job.
        signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGHUP, signal.SIGINT, signal.SIGTERM))
        while True:
            job, pending, done = self._jobs.get()
            with guarded("record"):
                job()
            done.append(True)
            pending.release()
