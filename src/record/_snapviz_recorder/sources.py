"""Tells the program's own code from that of libraries."""

from __future__ import annotations

import functools
import os
import sys

from .peek import attributes, package_of

_LIBRARY_FOLDERS = ("/site-packages/", "/dist-packages/", f"/{__package__}/")
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_TORCH = (
    os.path.dirname(getattr(sys.modules.get("torch"), "__file__", None) or os.__file__) + os.sep
)


@functools.lru_cache(maxsize=None)
def is_library_file(path: str) -> bool:
    is_built_in = path.startswith("<frozen")
    is_installed = any(folder in path for folder in _LIBRARY_FOLDERS)
    return is_built_in or is_installed or path.startswith((_STANDARD_LIBRARY, _TORCH))


def is_library_module(module: object) -> bool:
    path = attributes(module).get("__file__")
    # torch.ops and the like make up a file's name, without a folder.
    return type(path) is not str or os.sep not in path or is_library_file(path)


def is_library_class(kind: type) -> bool:
    package = package_of(kind)
    return package != "__main__" and is_library_module(sys.modules.get(package))
