"""When recording starts and stops, and when a snapshot is written."""

from __future__ import annotations

import atexit
import contextlib
import fcntl
import os
import signal
import time
import weakref
from collections.abc import Callable
from typing import Any

from . import settings
from .endings import COMPLETION, EXEC, Ending, EndingWatch, ending_by_signal
from .facts import Facts
from .files import Files
from .history import History
from .safety import Worker, before_calls, collector_paused, guarded, note, start_thread
from .signals import SignalWatch, die_of

RANK_VARIABLES = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID")
ALLOCATOR_VARIABLES = (
    "PYTORCH_CUDA_ALLOC_CONF",
    "PYTORCH_HIP_ALLOC_CONF",
    "PYTORCH_NPU_ALLOC_CONF",
    "PYTORCH_ALLOC_CONF",
)
SIGNAL_REASONS: dict[int, str] = {signal.SIGTERM: "sigterm", signal.SIGURG: "request"}

# A program may catch thousands of OOMs. Only the first few are written at once; after each there is
# also a later snapshot, which shows whether the program went on, and those come ever more rarely.
OOMS_WRITTEN_AT_ONCE = 3
FIRST_OOM_PAUSE_S = 10.0
LONGEST_OOM_PAUSE_S = 600.0


def _join_roster() -> None:
    """The launcher finds this process by its lock, to pass on requests and to wait for it."""
    with contextlib.suppress(OSError):  # not every file system has locks
        roster = os.open(settings.ROSTER, os.O_WRONLY | os.O_CREAT, 0o666)
        fcntl.lockf(roster, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, os.getpid())


class Recorder:
    """Made when torch has been imported. It does nothing until the program starts CUDA."""

    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._facts = Facts(torch)
        self._files = Files(settings.FOLDER)
        self._history = History(torch, self._on_hand_over)
        self._endings = EndingWatch()
        self._signals: SignalWatch | None = None
        self._pid: int | None = None  # of the process that started CUDA; its forks must not write
        self._awaits_ending = False  # the program turned the history off, and ran on
        self._environment: dict[str, str] = {}
        self._group_rank: int | None = None
        self._steps: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._is_pausing = False
        self._oom_pause_s = FIRST_OOM_PAUSE_S

        before_calls(torch.distributed, "destroy_process_group", lambda *_, **__: self._rank())
        atexit.register(self._finish)
        torch.cuda._lazy_call(self._start)

    def _start(self) -> None:
        """PyTorch calls this while it starts CUDA, before the first allocation."""
        with guarded("record"):
            self._worker = Worker()
            # PyTorch has just read these, and takes no notice of later changes.
            self._environment = {n: os.environ[n] for n in ALLOCATOR_VARIABLES if n in os.environ}
            if not self._history.is_programs:
                self._history.start()
                self._facts.observer.sightings.max_entries = settings.MAX_ENTRIES
            self._pid = os.getpid()
            self._facts.observer.is_recording = True
            self._torch._C._cuda_attach_out_of_memory_observer(self._on_oom)
            # These end the program and run no atexit. The children of multiprocessing use the
            # first, and the rest of the exec family calls the other two.
            before_calls(os, "_exit", self._on_os_exit)
            before_calls(os, "execv", self._on_exec)
            before_calls(os, "execve", self._on_exec)
            _join_roster()
            self._signals = SignalWatch(self._on_signal)
            if settings.STEPS:
                self._count_steps()

    def _rank(self) -> int:
        distributed = self._torch.distributed
        if distributed.is_available() and distributed.is_initialized():
            self._group_rank = distributed.get_rank()
        if self._group_rank is not None:
            return self._group_rank
        values = (os.environ.get(name, "") for name in RANK_VARIABLES)
        return next((int(value) for value in values if value.isdecimal()), 0)

    def _write(self, reason: str, ending: Ending | None) -> None:
        is_wanted = self._history.is_on or (self._awaits_ending and ending)
        if not is_wanted or not self._facts.used_devices():
            return
        self._history.check_symbolizer()
        if ending:
            note(f"writing the snapshot of rank {self._rank()}")
        snapshot = self._facts.snapshot(reason)
        snapshot["snapviz"]["environment"] = self._environment
        if ending:
            snapshot["snapviz"]["ending"] = ending._asdict()
        if self._history.is_on:
            self._files.write(snapshot, self._rank())
        else:
            self._files.add_ending(snapshot["snapviz"])
        self._awaits_ending = reason == "turned_off"

    def _dump(
        self, reason: str, ending: Ending | None = None, then: Callable[[], None] = lambda: None
    ) -> None:
        """`then` follows in the same job, so that no other snapshot is begun in between."""

        def write() -> None:
            with guarded("write a snapshot"), collector_paused():
                self._write(reason, ending)
            then()

        if (self._history.is_on or self._awaits_ending) and self._pid == os.getpid():
            self._worker.run(write)
        else:
            then()

    def _stop(self) -> None:
        self._history.is_on = False

    def _finish(self) -> None:
        ending = self._endings.ending()
        # A job that saves a checkpoint and leaves when it is pre-empted has not run its course.
        if ending == COMPLETION and self._signals and self._signals.got_sigterm:
            ending = ending_by_signal(signal.SIGTERM)
        # The program is over, so an interrupt has nothing left to stop.
        with contextlib.suppress(KeyboardInterrupt, SystemExit):
            self._dump("exit", ending, then=self._stop)
        self._facts.observer.is_recording = False

    def _on_os_exit(self, status: int) -> None:
        self._endings.note_exit(status)
        self._finish()

    def _on_exec(self, path: Any, *_args: object, **_kwargs: object) -> None:
        """execvp() tries each folder of PATH in turn, and any exec may fail and return."""
        if isinstance(path, int) or os.access(path, os.X_OK):
            self._dump("exit", EXEC)

    def _on_signal(self, number: int, is_fatal: bool) -> None:
        reason = SIGNAL_REASONS.get(number, "signal")
        if is_fatal:
            self._dump(reason, ending_by_signal(number), then=lambda: die_of(number))
        else:
            self._dump(reason)

    def _on_hand_over(self, is_turning_on: bool) -> None:
        self._facts.observer.sightings.max_entries = 0
        if not is_turning_on:
            self._dump("turned_off", then=self._stop)  # turning it off empties the history

    def _on_oom(self, device: int, *_sizes: int) -> None:
        """PyTorch calls this with the OOM in the trace, before anything is unwound."""
        with guarded("record an out-of-memory error"):
            self._facts.note_oom(device)
            if sum(self._facts.ooms.values()) <= OOMS_WRITTEN_AT_ONCE:
                self._dump("oom")
            if self._history.is_on and not self._is_pausing:
                self._is_pausing = True
                start_thread(self._dump_after_oom)

    def _dump_after_oom(self) -> None:
        time.sleep(min(self._oom_pause_s, LONGEST_OOM_PAUSE_S))
        self._oom_pause_s *= 2
        self._is_pausing = False
        self._dump("after_oom")

    def _count_steps(self) -> None:
        from torch.optim.optimizer import register_optimizer_step_post_hook

        def hook(optimizer: Any, *_arguments: object) -> None:
            self._on_step(optimizer)

        # torch.compile would otherwise trace the hook along with a compiled step.
        register_optimizer_step_post_hook(self._torch._disable_dynamo(hook))

    def _on_step(self, optimizer: Any) -> None:
        """Each optimizer counts for itself, so that a round with several is one step."""
        with guarded("count steps"):
            self._steps[optimizer] = self._steps.get(optimizer, 0) + 1
            if self._steps[optimizer] != settings.STEPS:
                return
            if self._history.is_on and not self._history.is_programs:
                self._dump("steps", then=self._stop)
                self._history.discard()
                self._facts.observer.is_recording = False
            if settings.THEN_EXIT:
                raise SystemExit(0)
