"""Puts each module's identity into PyTorch's own stacks, and notes how the models are called.

A module is called through its marker: a copy of PyTorch's `Module.__call__` that differs only in
its name. src/load/schema/recorder_frames.c reads that name, and gives the frame its old one back.
"""

from __future__ import annotations

import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .modules import Modules, Node
from .peek import attributes, is_a
from .sightings import Seen
from .tensors import Shape, shape_of

MARK = " (module "
# The reader has three bytes for a serial.
LAST_SERIAL = (1 << 24) - 1
DEEPEST_INPUT = 3
INPUTS_TRIED = 8
SEQUENCE_DIMENSIONS = 3


class Call(NamedTuple):
    is_in_training_mode: bool
    first_input: Shape | None
    largest_input: Shape | None = None  # of those with the first one's type and dimensions


class Calls:
    def __init__(self, torch: Any, modules: Modules) -> None:
        self._torch = torch
        self._modules = modules
        self._original = torch.nn.Module.__call__
        self._passing_markers: dict[str, Callable[..., Any]] = {}
        self._first_entries: dict[tuple[int, bool], Node] = {}
        self._last_input: Shape | None = None
        self.is_time_first = False
        self.training: Call | None = None
        self.evaluation: Call | None = None
        self.inference: Call | None = None
        self.last_had_grad = False
        self.saw_autocast = False
        self.saw_checkpointing = False

    def mark(self, node: Node, seen: Seen) -> None:
        """At a module's first call. One that no other module called keeps getting enter()."""
        is_inner = self.look_at_callers()
        is_new = node.root is None
        if is_inner and not node.parent and not self._modules.has_own_weights(node):
            node.shortcut = self._original  # it is in no model, so it is part of its caller
            return
        if is_new:
            self._modules.survey_new()
        root = node.root or node
        if is_new or not (is_inner or root.is_for_gpu):
            self._modules.weigh(self._modules.tree_of(root), seen)
        node.marker = self._marker_of(node)
        node.is_inner = is_inner
        if is_inner:
            node.shortcut = node.marker

    def watch_again(self) -> None:
        """Has each module's next call looked at. Its first may have been in an evaluation."""
        for node in self._modules.living.copy().values():
            if node.marker:
                node.shortcut, node.is_watched = None, True

    def look_again(self, node: Node) -> None:
        self.look_at_callers()
        node.is_watched = False
        node.shortcut = node.marker if node.is_inner else None

    def enter(self, node: Node, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        """Whether it is a model's call. Where only its parts are called, that of the first is."""
        root, has_grad = node.root or node, self._torch.is_grad_enabled()
        self.last_had_grad = has_grad
        first = self._first_entries.setdefault((root.serial, has_grad), node)
        if node is not first and node is not root:
            return False
        self.saw_autocast |= self._torch.is_autocast_enabled()
        is_in_training_mode = _stored_mode(root.mode_from and root.mode_from.module())
        inputs = self._tensors_among([*args, *kwargs.values()])
        given = self._last_input = next(inputs, None)
        call = Call(is_in_training_mode, given)
        if has_grad and root.is_trained:
            self.training = Call(is_in_training_mode, given, given and _largest_like(given, inputs))
        elif root.is_trained and not is_in_training_mode:
            self.evaluation = call
        else:
            self.inference = call
        return True

    def note_layout(self, node: Node, args: tuple[Any, ...]) -> None:
        """An RNN or an attention takes (time, batch) by default. The model may transpose for it."""
        if self._last_input and attributes(node.module()).get("batch_first") is False:
            taken, given = next(self._tensors_among([*args]), None), self._last_input.sizes
            if taken and len(taken.sizes) == SEQUENCE_DIMENSIONS:
                self.is_time_first |= taken.sizes[:2] == given[:2] and given[0] != given[1]

    def look_at_callers(self) -> bool:
        """Whether a module's call is under way."""
        self.saw_autocast |= self._torch.is_autocast_enabled()
        frame: types.FrameType | None = sys._getframe()
        while frame and MARK not in frame.f_code.co_name:
            self.saw_checkpointing |= frame.f_globals.get("__name__") == "torch.utils.checkpoint"
            frame = frame.f_back
        return frame is not None

    def _marker_of(self, node: Node) -> Callable[..., Any]:
        """A loss that is made anew for each step would otherwise be a new model each time."""
        stored = attributes(node.module())
        is_alone = not (node.parent or node.weights or stored.get("_modules"))
        if is_alone and node.class_name in self._passing_markers:
            return self._passing_markers[node.class_name]
        marker = self._original if node.serial > LAST_SERIAL else self._new_marker(node)
        node.was_called = True
        if is_alone:
            self._passing_markers[node.class_name] = marker
        return marker

    def _new_marker(self, node: Node) -> Callable[..., Any]:
        original = self._original
        name = f"{original.__code__.co_name}{MARK}{node.serial}, {node.path})"
        code = original.__code__.replace(co_name=name)
        return types.FunctionType(code, original.__globals__, closure=original.__closure__)

    def _tensors_among(self, values: list[Any], depth: int = 0) -> Iterator[Shape]:
        for value in values[:INPUTS_TRIED]:
            if type(value) is self._torch.Tensor:
                if not value.is_nested and value.dim() > 0:
                    yield shape_of(value)
            elif depth < DEEPEST_INPUT:
                yield from self._tensors_among(_parts(value), depth + 1)


def _largest_like(first: Shape, others: Iterator[Shape]) -> Shape:
    largest = first
    for other in others:
        is_alike = other.dtype is first.dtype and len(other.sizes) == len(first.sizes)
        if is_alike and other.size() > largest.size():
            largest = other
    return largest


def _stored_mode(module: object) -> bool:
    """Quicker than attributes(), for a module that is known to store its mode."""
    return module is not None and object.__getattribute__(module, "training") is True


def _parts(value: Any) -> list[Any]:
    if is_a(value, dict):
        return list(dict.values(value))
    if is_a(value, list):
        return list.__getitem__(value, slice(INPUTS_TRIED))
    if is_a(value, tuple):
        return list(tuple.__getitem__(value, slice(INPUTS_TRIED)))
    return list(attributes(value).values())  # a tokenizer's or a graph library's batch
