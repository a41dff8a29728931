"""Shows what holds GPU memory in a PyTorch run, and why. A thin layer over the snapviz program.

An input is the path of a file or a folder, or the dict that torch.cuda.memory._snapshot() returns.
Keyword arguments are the command's options: `device=1`, `group_by="site"`, `from_=9`.
"""

from __future__ import annotations

import json
import os
import pickle
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    Input = str | os.PathLike[str] | dict[str, Any]

__all__ = ["Error", "Report", "program", "report", "summary"]

# From PREFIX/lib/python3.X/site-packages/snapviz up to PREFIX.
_MOST_LEVELS_TO_PREFIX = 5


class Error(Exception):
    """The program failed. The text is its own message."""


class Report(str):
    """A report's HTML, as a fragment. It shows itself in a notebook, and is a string elsewhere."""

    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f"<snapviz.Report of {len(self):,} characters>"


def report(*inputs: Input, **options: object) -> Report:
    """What `snapviz report --fragment` writes."""
    return Report(_run("report", inputs, {"fragment": True, **options}))


def summary(*inputs: Input, **options: object) -> dict[str, Any]:
    """What `snapviz summary --format json` writes."""
    parsed: dict[str, Any] = json.loads(_run("summary", inputs, {**options, "format": "json"}))
    return parsed


def program() -> str:
    """The program that was installed with this module. A kernel's PATH often lacks its folder."""
    prefixes = list(Path(__file__).resolve().parents)[:_MOST_LEVELS_TO_PREFIX]
    places = (prefix / "bin" / "snapviz" for prefix in prefixes)
    return next((str(place) for place in places if place.is_file()), "snapviz")


def _flags(name: str, value: object) -> list[str]:
    flag = "--" + name.rstrip("_").replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    return [f"{flag}={each}" for each in (value if isinstance(value, list) else [value])]


def _run(command: str, inputs: tuple[Input, ...], options: dict[str, object]) -> str:
    flags = [flag for name, value in options.items() for flag in _flags(name, value)]
    paths = ["-" if isinstance(each, dict) else os.fspath(each) for each in inputs]
    piped = b"".join(pickle.dumps(each) for each in inputs if isinstance(each, dict))
    # Quiet, since both results hold their warnings.
    words = [program(), command, *flags, "--quiet", "--output=-", "--", *paths]
    done = subprocess.run(words, input=piped, capture_output=True, check=False)
    if done.returncode != 0:
        message = done.stderr.decode(errors="replace").strip()
        raise Error(message or f"snapviz ended with status {done.returncode}")
    return done.stdout.decode()
