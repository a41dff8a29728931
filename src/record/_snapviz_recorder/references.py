"""What an object refers to, and how one would write the step there. No value is copied."""

from __future__ import annotations

import collections
import contextlib
import functools
import gc
import itertools
import re
import types
from typing import Any, Iterable, Tuple

from .peek import attributes, is_a
from .sources import is_library_class, is_library_file

Steps = Iterable[Tuple[str, Any]]

ANY_ITEM = "[*]"
# Nothing below these is a tensor of the program's.
ENDS = frozenset(
    (type(None), bool, int, float, complex, str, bytes, range, types.ModuleType, types.CodeType)
)
# A data set may have millions of items. What has grown lately is at the end.
MOST_ITEMS = 8192
# The keys of a larger dict are data, such as the names of files, and not part of the program.
MOST_NAMED_KEYS = 16
_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z_./-]{0,30}\d{0,2}")
_CACHED_FUNCTION = type(functools.lru_cache(print))
_MODULE_TABLES = ("_modules", "_parameters", "_buffers")


def steps_from(value: Any) -> Steps:
    if is_a(value, dict):
        return itertools.chain(_entries(value), _fields(value))
    for kind in (list, tuple, collections.deque):
        if is_a(value, kind):
            return _items(_newest(kind, value))
    if type(value) in (set, frozenset):
        return _items(list(itertools.islice(value, MOST_ITEMS)))
    if is_a(value, type):
        return () if is_library_class(value) else _named(vars(value).items())
    if type(value) is types.FunctionType:
        return _closure(value)
    if type(value) is types.MethodType:
        return [(".__self__", value.__self__)]
    if type(value) is functools.partial:
        return [(".func", value.func), (".args", value.args), (".keywords", value.keywords)]
    if type(value) is _CACHED_FUNCTION:
        return _items(gc.get_referents(value)[:MOST_ITEMS])
    return _fields(value)


def is_bounded(value: Any) -> bool:
    if is_a(value, collections.deque):
        return vars(collections.deque)["maxlen"].__get__(value) is not None
    return type(value) is _CACHED_FUNCTION and value.cache_info().maxsize is not None


def _newest(kind: Any, sequence: Any) -> list[Any]:
    """Through the base class, since a subclass may have methods of its own."""
    if kind is tuple:
        return list(tuple.__getitem__(sequence, slice(-MOST_ITEMS, None)))
    return list(itertools.islice(kind.__reversed__(sequence), MOST_ITEMS))


def _items(values: list[Any]) -> Steps:
    return zip(itertools.repeat(ANY_ITEM), values)


def _entries(table: Any) -> Steps:
    entries = list(itertools.islice(reversed(dict.items(table)), MOST_ITEMS))
    if len(entries) > MOST_NAMED_KEYS:
        return _items([value for _, value in entries])
    return [
        (f"['{key}']" if type(key) is str and _PLAIN_KEY.fullmatch(key) else ANY_ITEM, value)
        for key, value in entries[::-1]
    ]


def _named(pairs: Iterable[tuple[Any, Any]]) -> Steps:
    return [
        (f".{name}", value)
        for name, value in list(pairs)
        if type(value) not in ENDS and type(name) is str and not name.startswith("__")
    ]


def _fields(value: Any) -> Steps:
    stored = attributes(value)
    children: Any = stored.get("_modules")
    if not is_a(children, dict):
        # An optimizer's weights have names, or variables of their own.
        return _named(pair for pair in list(stored.items()) if pair[0] != "param_groups")
    # Most of a module's attributes are empty tables of hooks, and its weights have names already.
    own = [
        (name, part)
        for name, part in list(stored.items())
        if name not in _MODULE_TABLES and not (type(part) is collections.OrderedDict and not part)
    ]
    inner = [(ANY_ITEM if n.isdecimal() else f".{n}", part) for n, part in list(children.items())]
    return itertools.chain(_named(own), inner)


def _closure(function: types.FunctionType) -> Steps:
    steps = []
    if not is_library_file(function.__code__.co_filename):
        steps = [(".__defaults__", function.__defaults__), *_named(vars(function).items())]
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with contextlib.suppress(ValueError):  # the variable has no value yet
                steps.append((f".<{name}>", cell.cell_contents))
    return steps
