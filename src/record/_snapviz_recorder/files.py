"""One process's files in the output folder. The launcher knows them by their ending."""

from __future__ import annotations

import contextlib
import itertools
import os
import pickle
from collections.abc import Callable
from typing import Any

ENDING = ".snapviz.pickle"
# The newest that every version of PyTorch's viewer reads.
PICKLE_PROTOCOL = 4
SAMPLE_BYTES = 1 << 16
# PyTorch goes on counting these when its history is off.
COUNTERS = ("peak_allocated", "peak_reserved", "ooms")


def _actions(snapshot: dict[str, Any]) -> set[str]:
    return {event["action"] for trace in snapshot["device_traces"] for event in trace}


def _share_stacks(trace: list[Any]) -> None:
    """Gives events with equal stacks one list, which is pickled once: that halves the file.

    PyTorch shares the frames already, so equal lists compare quickly, but hashing one is slow. As
    programs repeat themselves, the stack that came next the last time is tried first.
    """
    stacks: list[Any] = []
    last_places: dict[tuple[int, ...], int] = {}
    guess = 0
    for event in trace:
        frames = event.get("frames")
        if not frames:
            continue
        if guess >= len(stacks) or stacks[guess] != frames:
            key = tuple(map(id, frames))
            guess = last_places.get(key, len(stacks))
            last_places[key] = len(stacks)
        if guess < len(stacks):
            frames = event["frames"] = stacks[guess]
        stacks.append(frames)
        guess += 1


def _identity(path: str) -> bytes | None:
    """A piece of the trace, with its times. Inodes and dates change on some shared file systems."""
    try:
        with open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) // 2 - SAMPLE_BYTES // 2, 0))
            return file.read(SAMPLE_BYTES)
    except FileNotFoundError:
        return None


class Files:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._stem: str | None = None
        self._written: bytes | None = None
        self._shows_oom = False

    def write(self, snapshot: dict[str, Any], rank: int) -> None:
        """Replaces the last snapshot, which is kept beside it if only that one shows an OOM."""
        if self._stem and _identity(self._stem + ENDING) != self._written:
            # Another run has moved it aside, and may have taken its name.
            self._stem, self._shows_oom = None, False
        actions = _actions(snapshot)
        if self._shows_oom and "oom" not in actions:
            self._amend("-oom", lambda added: added.update(went_on="alloc" in actions))
        for trace in snapshot["device_traces"]:
            _share_stacks(trace)
        part = self._write_part(snapshot)
        self._stem = self._stem or self._claim(rank)
        os.replace(part, self._stem + ENDING)
        self._written = _identity(self._stem + ENDING)
        self._shows_oom = "oom" in actions

    def add_ending(self, latest: dict[str, Any]) -> None:
        """Tells the last snapshot, whose history stopped early, what became of the process."""
        devices = {device["device"]: device for device in latest["devices"]}

        def update(added: dict[str, Any]) -> None:
            added["ending"] = latest["ending"]
            for device in added["devices"]:
                device.update({name: devices[device["device"]][name] for name in COUNTERS})

        if self._stem and _identity(self._stem + ENDING) == self._written:
            self._amend("", update)
            self._written = _identity(self._stem + ENDING)

    def _amend(self, suffix: str, change: Callable[[dict[str, Any]], None]) -> None:
        """Saves the last snapshot again, with a change to the recorder's key."""
        with contextlib.suppress(FileNotFoundError), open(f"{self._stem}{ENDING}", "rb") as file:
            snapshot = pickle.load(file)
            change(snapshot["snapviz"])
            os.replace(self._write_part(snapshot), f"{self._stem}{suffix}{ENDING}")

    def _write_part(self, snapshot: dict[str, Any]) -> str:
        # Hidden, so that what a SIGKILL leaves of it is not taken for a damaged snapshot.
        os.makedirs(self._folder, exist_ok=True)
        path = os.path.join(self._folder, f".{os.uname().nodename}-{os.getpid()}.part")
        try:
            with open(path, "wb") as file:
                pickle.dump(snapshot, file, PICKLE_PROTOCOL)
        except BaseException:
            with contextlib.suppress(OSError):
                os.unlink(path)
            raise
        return path

    def _claim(self, rank: int) -> str:
        """A restarted worker, or a child that uses the GPU too, has the rank of another process."""
        stem = first = os.path.join(self._folder, f"rank{rank}")
        for number in itertools.count(2):
            with contextlib.suppress(FileExistsError), open(stem + ENDING, "xb"):
                break
            stem = f"{first}-{number}"
        return stem
