"""Finds the way from one of the program's variables to each tensor.

The shortest way from the program's own code wins; then that from a library's running functions,
from an exception that is being handled, from inside a module's call, and last through a graph.
"""

from __future__ import annotations

import collections
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from .calls import MARK
from .graphs import GraphWalk
from .modules import Modules
from .peek import attributes, frames_from, is_a, variables
from .references import ANY_ITEM, ENDS, is_bounded, steps_from
from .sightings import Holder, Label, Seen
from .sources import is_library_file, is_library_module
from .tensors import Place, Tensors

# From each kind of start. It bounds a walk to about a fifth of a second.
MOST_OBJECTS = 50_000
# Nobody would follow a longer way, and a linked list would have one for each item.
MOST_STEPS = 12


def _running_frames() -> tuple[list[types.FrameType], list[types.FrameType]]:
    """Those of all threads: outside any module's call, and inside one."""
    outside, inside = [], []
    # No variable may hold this function's own frame. That cycle would keep all that a walk has met.
    for frames in list(map(frames_from, sys._current_frames().values())):
        marked = (n for n, frame in enumerate(frames) if MARK in frame.f_code.co_name)
        first_call = next(marked, len(frames))
        outside += frames[:first_call]
        inside += frames[first_call:]
    return outside, inside


def _is_own(frame: types.FrameType) -> bool:
    return not is_library_file(frame.f_code.co_filename)


def _outside_torch(frames: list[types.FrameType]) -> list[types.FrameType]:
    """PyTorch's own variables hold only what they were just passed."""
    return [each for each in frames if not str(each.f_globals.get("__name__")).startswith("torch.")]


def _locals_of(frames: list[types.FrameType]) -> Iterator[tuple[str, Any]]:
    for frame in frames:
        if frame.f_code.co_name != "<module>":
            function = getattr(frame.f_code, "co_qualname", frame.f_code.co_name)  # Python 3.11
            for name, value in variables(frame).items():
                yield f"{function.rpartition('<locals>.')[2]}(): {name}", value


def _globals_of(own_frames: list[types.FrameType]) -> Iterator[tuple[str, Any]]:
    """A notebook's cells and a script under runpy have globals that no module lists."""
    tables = [frame.f_globals for frame in own_frames]
    for name, module in sys.modules.copy().items():
        if name == "__main__" or not is_library_module(module):
            tables.append(attributes(module))
    for table in {id(each): each for each in tables}.values():
        module_name = table.get("__name__")
        is_script = module_name in ("__main__", "__mp_main__") or type(module_name) is not str
        for name, value in table.copy().items():
            if type(name) is str and not name.startswith("__"):
                yield name if is_script else f"{module_name}.{name}", value


def _handled_exceptions() -> Iterator[tuple[str, Any]]:
    """Before Python 3.10 only this thread's is to be had, and before 3.12 each is in a triple."""
    of_threads = getattr(sys, "_current_exceptions", lambda: {0: sys.exc_info()})()
    for handled in of_threads.values():
        error = handled[1] if type(handled) is tuple else handled
        if error is not None:
            yield f"except {type(error).__name__}", error


class HolderWalk:
    """One walk. It refers to much of the program, so it must not be kept."""

    def __init__(self, tensors: Tensors, modules: Modules, meet: Callable[[Any], None]) -> None:
        """`meet` is shown each object on the way."""
        self._tensors = tensors
        self._modules = modules
        self._is_in_own_code = True
        self._meet = meet
        self._visited: dict[int, object] = {}
        self._blocks: dict[tuple[int, int], tuple[Place, Holder]] = {}
        self._other_views: collections.Counter[tuple[int, int]] = collections.Counter()
        self._graphs: list[tuple[Any, Holder]] = []
        self._running: set[int] = set()

    def walk(self, seen: Seen, can_read_graphs: bool) -> None:
        outside, inside = _running_frames()
        self._running = {id(frame) for frame in outside + inside}
        outside, inside = _outside_torch(outside), _outside_torch(inside)
        own = [frame for frame in outside if _is_own(frame)]
        self._spread([*_globals_of(own), *_locals_of(own)])
        self._is_in_own_code = False
        self._spread(list(_locals_of([frame for frame in outside if not _is_own(frame)])))
        self._spread(list(_handled_exceptions()))
        # Any variable of a pass that is under way leads to its graph, and none is to blame for it.
        lasting = self._graphs.copy()
        self._spread(list(_locals_of(sorted(inside, key=_is_own, reverse=True))))
        graphs = GraphWalk()
        for node, holder in lasting if can_read_graphs else ():
            for saved in graphs.saved_by(node):
                self._note(saved, holder)
        for block, (place, holder) in self._blocks.items():
            seen.note([place], Label(holder=holder, other_views=self._other_views[block]))

    def _spread(self, starts: list[tuple[str, Any]]) -> None:
        waiting = collections.deque((value, Holder(path), 0) for path, value in starts)
        limit = len(self._visited) + MOST_OBJECTS
        while waiting and len(self._visited) < limit:
            value, holder, depth = waiting.popleft()
            if type(value) in ENDS or id(value) in self._visited:
                continue
            self._visited[id(value)] = value
            if is_a(value, self._tensors.kind):
                self._reach(value, holder)
            elif depth < MOST_STEPS and len(waiting) < MOST_OBJECTS:
                waiting += [(part, way, depth + 1) for part, way in self._parts(value, holder)]

    def _parts(self, value: Any, holder: Holder) -> Iterator[tuple[Any, Holder]]:
        if is_a(value, BaseException):
            yield from self._failed_calls(value, holder)
            return
        self._meet(value)
        holder = self._by_module(value, holder)
        bounded = holder.is_bounded or is_bounded(value)
        try:
            steps = list(steps_from(value))
        except RuntimeError:  # another thread changed it
            return
        ways: dict[str, Holder] = {}
        for step, part in steps:
            if type(part) not in ENDS:
                if step not in ways:
                    path = holder.path if holder.is_traceback else holder.path + step
                    ways[step] = Holder(path, False, holder.is_traceback, bounded)
                yield part, ways[step]

    def _by_module(self, value: object, holder: Holder) -> Holder:
        """A module's name says more than `self`, or than a way through a framework's insides."""
        node = self._modules.living.get(id(value))
        if not (node and node.root and node.root.is_for_gpu) or holder.is_traceback:
            return holder
        if not self._is_in_own_code or "._" in holder.path or holder.path.endswith(": self"):
            return holder._replace(path=node.path)
        node.held_by = node.held_by or holder.path
        return holder

    def _failed_calls(self, error: Any, holder: Holder) -> Iterator[tuple[Any, Holder]]:
        """All that the calls held which the exception ended has one holder: its traceback."""
        holder = holder._replace(is_traceback=True)
        traceback = vars(BaseException)["__traceback__"].__get__(error)
        while traceback:
            if id(traceback.tb_frame) not in self._running:
                yield from ((value, holder) for _, value in _locals_of([traceback.tb_frame]))
            traceback = traceback.tb_next
        yield vars(BaseException)["__context__"].__get__(error), holder

    def _reach(self, tensor: Any, holder: Holder) -> None:
        path = holder.path
        while path.endswith(ANY_ITEM):
            path = path[: -len(ANY_ITEM)]
        node = self._tensors.graph_of(tensor)
        holder = holder._replace(path=path, keeps_graph=node is not None)
        self._note(tensor, holder)
        if node is not None:
            self._graphs.append((node, holder))

    def _note(self, tensor: Any, holder: Holder) -> None:
        for place in self._tensors.places(tensor):
            block = (place.device, place.address)
            if block in self._blocks:
                self._other_views[block] += place.shape.size()
            elif place.address:
                self._blocks[block] = (place, holder)
