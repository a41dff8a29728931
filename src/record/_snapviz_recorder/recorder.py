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

from .endings import Ending, EndingWatch, ending_by_signal
from .facts import Facts
from .files import Files
from .safety import Worker, before_calls, guarded, say, start_thread
from .signals import SignalWatch, die_of_sigterm

RANK_VARIABLES = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID")
ALLOCATOR_VARIABLES = (
    "PYTORCH_CUDA_ALLOC_CONF",
    "PYTORCH_HIP_ALLOC_CONF",
    "PYTORCH_NPU_ALLOC_CONF",
    "PYTORCH_ALLOC_CONF",
)
SYMBOLIZER = "TORCH_SYMBOLIZE_MODE"

# A program may catch thousands of OOMs. Only the first few are written at once; after each there is
# also a later snapshot, which shows whether the program went on, and those come ever more rarely.
OOMS_WRITTEN_AT_ONCE = 3
FIRST_OOM_PAUSE_S = 10.0
LONGEST_OOM_PAUSE_S = 600.0


class Settings:
    """What src/cli/record/record.c passes down."""

    def __init__(self) -> None:
        self.folder = os.environ["SNAPVIZ_RECORD_FOLDER"]
        self.roster = os.environ["SNAPVIZ_RECORD_ROSTER"] + os.uname().nodename
        self.max_entries = int(os.environ["SNAPVIZ_RECORD_MAX_ENTRIES"])
        self.stacks = os.environ["SNAPVIZ_RECORD_STACKS"]
        self.steps = int(os.environ["SNAPVIZ_RECORD_STEPS"])
        self.then_exit = os.environ["SNAPVIZ_RECORD_THEN_EXIT"] == "1"


# Read now, since the program may change its environment.
_settings = Settings()


class Recorder:
    """Made when torch has been imported. It does nothing until the program starts CUDA."""

    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._facts = Facts(torch)
        self._files = Files(_settings.folder)
        self._pid: int | None = None  # of the process that started CUDA; its forks must not write
        self._is_on = False
        self._program_records = False
        self._was_turned_off = False  # by the program, whose end is then added to the last snapshot
        self._environment: dict[str, str] = {}
        self._endings = EndingWatch()
        self._is_own_call = False
        self._chose_symbolizer = False
        self._group_rank: int | None = None
        self._steps: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._is_pausing = False
        self._oom_pause_s = FIRST_OOM_PAUSE_S

        for name in ("_cuda_record_memory_history", "_cuda_record_memory_history_legacy"):
            self._yield_to_program(name)
        before_calls(torch.distributed, "destroy_process_group", lambda *_, **__: self._rank())
        atexit.register(self._finish)
        torch.cuda._lazy_call(self._start)

    def _start(self) -> None:
        """PyTorch calls this while it starts CUDA, before the first allocation."""
        with guarded("record"):
            self._worker = Worker()
            # PyTorch has just read these, and takes no notice of later changes.
            self._environment = {n: os.environ[n] for n in ALLOCATOR_VARIABLES if n in os.environ}
            if not self._program_records:
                self._start_history()
            self._pid = os.getpid()
            self._facts.observer.is_recording = True
            self._torch._C._cuda_attach_out_of_memory_observer(self._on_oom)
            # The children of multiprocessing end this way, and run no atexit.
            before_calls(os, "_exit", self._on_os_exit)
            self._join_roster()
            self._signals = SignalWatch(self._on_signal)
            if _settings.steps:
                self._count_steps()

    def _start_history(self) -> None:
        # By default C++ frames are named by addr2line processes. Slim images lack that program, and
        # a SIGTERM to the whole job ends them, and either way no snapshot could be taken.
        self._chose_symbolizer = SYMBOLIZER not in os.environ
        os.environ.setdefault(SYMBOLIZER, "fast")
        try:
            self._set_history(stacks=_settings.stacks, max_entries=_settings.max_entries)
        except RuntimeError:  # PyTorch cannot unwind C++ stacks on every processor
            self._set_history(stacks="python", max_entries=_settings.max_entries)
        self._facts.observer.sightings.max_entries = _settings.max_entries
        self._is_on = True

    def _set_history(self, **options: object) -> None:
        self._is_own_call = True
        try:
            self._torch.cuda.memory._record_memory_history(**options)
        finally:
            self._is_own_call = False

    def _join_roster(self) -> None:
        """The launcher finds this process by its lock, to pass on requests and to wait for it."""
        with contextlib.suppress(OSError):  # not every file system has locks
            roster = os.open(_settings.roster, os.O_WRONLY | os.O_CREAT, 0o666)
            fcntl.lockf(roster, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, os.getpid())

    def _rank(self) -> int:
        distributed = self._torch.distributed
        if distributed.is_available() and distributed.is_initialized():
            self._group_rank = distributed.get_rank()
        if self._group_rank is not None:
            return self._group_rank
        values = (os.environ.get(name, "") for name in RANK_VARIABLES)
        return next((int(value) for value in values if value.isdecimal()), 0)

    def _write(self, reason: str, ending: Ending | None) -> None:
        is_last_word = self._was_turned_off and ending is not None
        snapshot = self._facts.snapshot(reason) if self._is_on or is_last_word else None
        if not snapshot:
            return
        snapshot["snapviz"]["environment"] = self._environment
        if ending:
            snapshot["snapviz"]["ending"] = ending._asdict()
        if self._is_on:
            self._files.write(snapshot, self._rank())
        else:
            self._files.add_ending(snapshot["snapviz"])
        self._was_turned_off = reason == "turned_off"

    def _dump(
        self, reason: str, ending: Ending | None = None, then: Callable[[], None] = lambda: None
    ) -> None:
        """`then` follows in the same job, so that no other snapshot is begun in between."""

        def write() -> None:
            with guarded("write a snapshot"):
                self._write(reason, ending)
            then()

        if (self._is_on or self._was_turned_off) and self._pid == os.getpid():
            self._worker.run(write)
        else:
            then()

    def _stop(self) -> None:
        self._is_on = False

    def _finish(self) -> None:
        self._dump("exit", self._endings.ending(), then=self._stop)
        self._facts.observer.is_recording = False

    def _on_os_exit(self, status: int) -> None:
        self._endings.note_exit(status)
        self._finish()

    def _on_signal(self, number: int, is_fatal: bool) -> None:
        if is_fatal:
            self._dump("sigterm", ending_by_signal(number), then=die_of_sigterm)
        else:
            self._dump("sigterm" if number == signal.SIGTERM else "request")

    def _on_oom(self, device: int, *_sizes: int) -> None:
        """PyTorch calls this with the OOM in the trace, before anything is unwound."""
        with guarded("record an out-of-memory error"):
            self._facts.note_oom(device)
            if sum(self._facts.ooms.values()) <= OOMS_WRITTEN_AT_ONCE:
                self._dump("oom")
            if self._is_on and not self._is_pausing:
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
            if self._steps[optimizer] != _settings.steps:
                return
            if self._is_on and not self._program_records:
                self._dump("steps", then=self._stop)
                self._set_history(enabled=None)
            if _settings.then_exit:
                raise SystemExit(0)

    def _yield_to_program(self, name: str) -> None:
        """A program that records for itself gets the history as if this recorder were not there."""
        original = getattr(self._torch._C, name, None)

        def set_history(enabled: object, *args: object, **kwargs: object) -> None:
            if not self._is_own_call:
                if not enabled and not self._program_records:
                    return  # it is tidying up after a recording that it never began
                with guarded("hand over to the program"):
                    self._hand_over(bool(enabled))
            original(enabled, *args, **kwargs)  # type: ignore[misc]

        if original is not None:
            setattr(self._torch._C, name, set_history)

    def _hand_over(self, is_turning_on: bool) -> None:
        if not self._program_records:
            say("note: the program records for itself, so its settings hold")
            self._program_records = True
            self._facts.observer.sightings.max_entries = 0
            if self._chose_symbolizer:
                os.environ.pop(SYMBOLIZER, None)
            if self._is_on:
                self._set_history(enabled=None)
        if is_turning_on:
            self._is_on = True
        else:
            self._dump("turned_off", then=self._stop)  # turning it off empties the history
