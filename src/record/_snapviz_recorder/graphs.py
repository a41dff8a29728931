"""What an autograd graph keeps for its backward pass.

`_raw_saved_*.data`, from PyTorch 2.10 on, only looks. `_saved_*` would run unpack hooks, which
under checkpointing recompute the pass, so older versions tell nothing here.
"""

from __future__ import annotations

import types
from collections.abc import Iterator
from typing import Any

from .peek import by_class, class_attribute, is_a

# A step of a large model has some tens of thousands, but a sum of losses grows without end.
MOST_NODES = 100_000


@by_class
def _saved_readers(kind: type) -> list[Any]:
    return [
        member.__get__
        for base in kind.__mro__
        for name, member in vars(base).items()
        if name.startswith("_raw_saved_") and type(member) is types.GetSetDescriptorType
    ]


def can_read_graphs(torch: Any) -> bool:
    saved_tensor = getattr(getattr(torch._C, "_autograd", None), "SavedTensor", object)
    return all(class_attribute(saved_tensor, name) for name in ("data", "unpack_hook"))


class GraphWalk:
    """Visits each node once, however many tensors lead to it."""

    def __init__(self) -> None:
        # A node's Python object lasts only while it is referred to, and its id with it.
        self._visited: dict[int, object] = {}

    def saved_by(self, node: Any) -> Iterator[Any]:
        waiting = [node]
        while waiting and len(self._visited) < MOST_NODES:
            node = waiting.pop()
            if node is not None and id(node) not in self._visited:
                self._visited[id(node)] = node
                yield from _saved_in(node)
                waiting += [earlier for earlier, _ in node.next_functions]


def _saved_in(node: Any) -> Iterator[Any]:
    kind: type = type(node)
    for read in _saved_readers(kind):
        try:
            saved = read(node)
        except RuntimeError:  # a backward pass has freed it
            continue
        for each in saved if is_a(saved, tuple) else (saved,):
            if each is not None and each.unpack_hook is None:
                yield each.data
