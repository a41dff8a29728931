"""The optimizers: their options, the weights that they own, and their state."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import Any

from .modules import Modules
from .peek import attributes, is_a, package_of
from .sightings import Label, Seen
from .sources import is_library_class
from .tensors import Tensors, shape_of

DEEPEST_STATE = 3


class OptimizerRecord:
    """It outlives its optimizer, which is often local to main()."""

    def __init__(self, optimizer: object, on_death: Callable[..., object], passes: int) -> None:
        self.optimizer: Callable[[], Any] = weakref.ref(optimizer, on_death)
        self.passes_before = passes  # the backward passes that had run when it was made
        self.options: dict[str, object] = {}
        self.owned: set[tuple[int, str]] = set()  # each weight's module's serial, and its name
        self.loose_weights: list[dict[str, object]] = []  # those that are in no module


def _groups(optimizer: object) -> list[dict[str, Any]]:
    """Those that it stores. A wrapper's properties would lead to another optimizer's."""
    groups: Any = attributes(optimizer).get("param_groups")
    return [each for each in groups if is_a(each, dict)] if type(groups) is list else []


def _parameters(optimizer: object) -> list[Any]:
    return [each for group in _groups(optimizer) for each in group.get("params", ())]


def _option(optimizer: object, name: str) -> bool | None:
    """Whether any group has it on; None if none says."""
    values = [group.get(name) for group in _groups(optimizer)]
    said = [bool(value) for value in values if type(value) in (bool, int, float)]
    return any(said) if said else None


def _options(optimizer: object) -> dict[str, object]:
    kind = type(optimizer)
    return {
        "class": kind.__name__,
        "package": package_of(kind) if is_library_class(kind) else None,
        "is_fused": bool(_option(optimizer, "fused")),
        "uses_foreach": _option(optimizer, "foreach"),
        "has_momentum": _option(optimizer, "momentum"),
        "is_amsgrad": _option(optimizer, "amsgrad"),
    }


class Optimizers:
    def __init__(self, tensors: Tensors, modules: Modules) -> None:
        self._tensors = tensors
        self._modules = modules
        self._living: dict[int, OptimizerRecord] = {}
        self._dead: list[OptimizerRecord] = []  # since the last one was made
        self.backward_passes = 0

    def add(self, optimizer: object) -> None:
        self._dead = []
        forget = functools.partial(self._living.pop, id(optimizer))
        self._living[id(optimizer)] = OptimizerRecord(optimizer, forget, self.backward_passes)

    def look_at_all(self, seen: Seen) -> None:
        for record in self._living.copy().values():
            self._look_at(record, record.optimizer(), seen)

    def look_at_dying(self, optimizer: object, seen: Seen) -> None:
        if _groups(optimizer):
            # In a cycle of garbage, it has lost its weak references by now.
            record = self._living.pop(id(optimizer), None) or OptimizerRecord(optimizer, id, 0)
            self._look_at(record, optimizer, seen)
            if not self._is_replaced(record):
                self._dead.append(record)

    def forget_replaced(self) -> None:
        """For when the program is seen at work."""
        if self._living:
            self._dead = []

    def records(self) -> list[OptimizerRecord]:
        return [each for each in [*self._dead, *self._living.copy().values()] if each.options]

    def _is_replaced(self, record: OptimizerRecord) -> bool:
        """It has been used, and dies just when a new one has been made."""
        newest = next(reversed(self._living.values()), None)
        is_new = newest is not None and newest.passes_before == self.backward_passes
        return is_new and record.passes_before < self.backward_passes

    def _look_at(self, record: OptimizerRecord, optimizer: object, seen: Seen) -> None:
        parameters = [each for each in _parameters(optimizer) if is_a(each, self._tensors.kind)]
        state: Any = attributes(optimizer).get("state")
        # By id, since looking a tensor up would compare it, and would add to a defaultdict.
        states = {id(k): v for k, v in list(dict.items(state))} if is_a(state, dict) else {}
        record.loose_weights = []
        for parameter in parameters:
            label = self._label_of(record, parameter)
            seen.note(self._tensors.places(parameter), label)
            seen.note(self._tensors.gradient_places(parameter), label._replace(category="gradient"))
            label = label._replace(category="optimizer_state")
            self._note_state(states.get(id(parameter)), label, seen)
        if parameters:
            record.options = _options(optimizer)
            record.options["has_stepped"] = self._has_stepped(record, parameters, states)

    def _label_of(self, record: OptimizerRecord, parameter: Any) -> Label:
        weight = self._modules.weight_of(parameter)
        if weight:
            record.owned.add((weight.module.serial, weight.name))
            return Label("parameter", weight.module, weight.name)
        for place in self._tensors.places(parameter)[:1]:
            base, size = self._tensors.as_base(parameter), place.shape.size()
            facts = {"bytes": size, "device": place.device, "is_trained": base.requires_grad}
            record.loose_weights.append({**shape_of(base).as_plain(), **facts})
        return Label("parameter")

    def _note_state(self, value: Any, label: Label, seen: Seen, depth: int = 0) -> None:
        if is_a(value, self._tensors.kind):
            seen.note(self._tensors.places(value), label)
        elif depth < DEEPEST_STATE and is_a(value, dict):
            for key, part in list(dict.items(value)):
                is_named = label.name and type(key) is str
                named = label._replace(name=f"{label.name}.{key}") if is_named else label
                self._note_state(part, named, seen, depth + 1)
        elif depth < DEEPEST_STATE and type(value) in (list, tuple):
            for part in value:
                self._note_state(part, label, seen, depth + 1)

    def _has_stepped(
        self, record: OptimizerRecord, parameters: list[Any], states: dict[int, Any]
    ) -> bool | None:
        """Yes once its state is whole. A step of plain SGD leaves nothing to tell it by."""
        if not any(states.values()):
            return None if self.backward_passes > record.passes_before else False
        with_gradient = (each for each in parameters if self._tensors.gradient_places(each))
        return all(states.get(id(each)) for each in with_gradient)
