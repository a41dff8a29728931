"""Reads the program's objects without running any of their code, and without keeping them."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any, TypeVar

# Reading through these runs only the interpreter's own code.
_PLAIN_DESCRIPTORS = (types.GetSetDescriptorType, types.MemberDescriptorType)
# Before Python 3.13, `f_locals` is a copy that stays with the frame.
_LOCALS_ARE_COPIED = sys.version_info < (3, 13)
# The frame's, this module's and that of the call which counts them.
_REFERENCES_TO_UNUSED_COPY = 3

Answer = TypeVar("Answer")
_caches: list[Any] = []


def by_class(function: Callable[[type], Answer]) -> Callable[[type], Answer]:
    """Remembers a function's answers until forget_classes()."""
    cached = functools.lru_cache(maxsize=None)(function)
    _caches.append(cached)
    return cached


def forget_classes() -> None:
    """After each look. torch.fx makes classes that hold weights, and a cache would keep those."""
    for cache in _caches:
        cache.cache_clear()


def is_a(value: object, kind: Any) -> bool:
    """isinstance() would ask the object for its `__class__`, which a proxy answers with code."""
    return issubclass(type(value), kind)


def class_attribute(kind: type, name: str) -> Any:
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)


def package_of(class_or_function: Any) -> str:
    return str(class_or_function.__module__).partition(".")[0]


@by_class
def _layout(kind: type) -> tuple[Any, list[tuple[str, Any]]]:
    """The descriptors of a class's `__dict__` and of its slots."""
    of_dict = class_attribute(kind, "__dict__")
    slots = [
        (name, member)
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if type(member) is types.MemberDescriptorType
    ]
    return of_dict if type(of_dict) in _PLAIN_DESCRIPTORS else None, slots


def attributes(value: object) -> dict[str, Any]:
    """What an object stores. The result may be the object's own dict, so it must not be changed."""
    kind: type = type(value)
    of_dict, slots = _layout(kind)
    stored = of_dict.__get__(value) if of_dict else None
    found = stored if type(stored) is dict else {}
    if slots:
        found = dict(found)
        for name, member in slots:
            with contextlib.suppress(AttributeError):
                found[name] = member.__get__(value)
    return found


def follow(value: object, *names: str) -> Any:
    """A chain of stored attributes, each an instance's or its class's; None where it breaks."""
    for name in names:
        stored = attributes(value)
        value = stored[name] if name in stored else class_attribute(type(value), name)
    return value


def variables(frame: types.FrameType) -> dict[str, Any]:
    """A frame's local variables."""
    code = frame.f_code
    if not code.co_flags & inspect.CO_OPTIMIZED:
        return dict(frame.f_locals) if type(frame.f_locals) is dict else {}
    if not _LOCALS_ARE_COPIED:
        return dict(frame.f_locals)
    # The copy is the very dict that locals() returns, and that a debugger writes back from.
    if frame.f_trace or "locals" in code.co_names or "exec" in code.co_names:
        return {}
    copy = frame.f_locals
    found = dict(copy)
    if sys.getrefcount(copy) <= _REFERENCES_TO_UNUSED_COPY:
        copy.clear()  # or a tensor that the function deletes would live until it returns
    return found


def frames_from(frame: types.FrameType | None) -> list[types.FrameType]:
    """A frame and its callers, outermost first, without the recorder's own."""
    frames = []
    while frame:
        if frame.f_globals.get("__package__") != __package__:
            frames.append(frame)
        frame = frame.f_back
    return frames[::-1]
