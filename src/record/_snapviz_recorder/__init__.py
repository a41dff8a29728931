"""The recorder behind `snapviz record`. It runs inside the user's own interpreter.

This file is loaded by every Python process under the command, so it imports next to nothing. The
rest is loaded only once the program has imported torch.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def _attach(torch: ModuleType) -> None:
    try:
        from .recorder import Recorder

        Recorder(torch)
    except Exception as error:
        print(f"snapviz: warning: cannot record: {error!r}", file=sys.stderr)


class _TorchFinder:
    """Finds torch where the other finders do, and attaches the recorder when it has loaded."""

    def __init__(self) -> None:
        self._is_searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "torch" or self._is_searching:
            return None
        import importlib.util

        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec is None or spec.loader is None:
            return spec
        load = spec.loader.exec_module

        # Libraries look for torch without importing it, so this finder stays until it has loaded.
        def load_and_attach(module: ModuleType) -> None:
            load(module)
            if module.__name__ == "torch" and self in sys.meta_path:
                sys.meta_path.remove(self)
                _attach(module)

        spec.loader.exec_module = load_and_attach  # type: ignore[method-assign]
        return spec


def wait_for_torch() -> None:
    if "torch" in sys.modules:
        _attach(sys.modules["torch"])
    elif not any(isinstance(finder, _TorchFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _TorchFinder())
