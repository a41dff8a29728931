"""What the observer has learnt of the program, as the plain data of docs/recorder-key.md."""

from __future__ import annotations

from typing import Any

from .calls import Call
from .modules import Node, Weight
from .observer import Observer

HALF_SIZE = 2


def _known(facts: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in facts.items() if value is not None}


def _module(node: Node, numbers: dict[int, int]) -> dict[str, Any]:
    return _known(
        {
            "name": node.name,
            "parent": node.parent and numbers[node.parent.serial],
            "class": node.class_name,
            "torch_class": node.torch_class,
            "package": node.package if node.is_from_library else None,
            "marker": node.serial if node.was_called else None,
            "held_by": None if node.parent else node.held_by,
        }
    )


def _weight(weight: Weight, module: int, optimizer: int | None) -> dict[str, Any]:
    flags = ("is_buffer", "is_trained", "is_tied")
    facts = {"name": weight.name, "module": module, "bytes": weight.size, "device": weight.device}
    facts.update({flag: True for flag in flags if getattr(weight, flag)})
    return _known({**facts, **weight.shape.as_plain(), "optimizer": optimizer})


def _batch(call: Call | None, is_time_first: bool) -> int | None:
    if not (call and call.first_input):
        return None
    sizes = call.first_input.sizes
    return sizes[1] if is_time_first and len(sizes) > 1 else sizes[0]


def _input(call: Call | None) -> dict[str, object] | None:
    return call.first_input.as_plain() if call and call.first_input else None


def _precision(observer: Observer, weights: list[Weight]) -> str | None:
    if observer.calls.saw_autocast:
        return "mixed"
    sizes = {True: 0, False: 0}
    for weight in weights:
        sizes[weight.shape.element_size <= HALF_SIZE] += weight.size
    return None if not weights else "half" if sizes[True] > sizes[False] else "float32"


def _setup(observer: Observer, weights: list[Weight]) -> dict[str, Any]:
    """What a framework says beats what the calls show."""
    calls = observer.calls
    trained = [each for each in weights if each.module.root and each.module.root.is_trained]
    largest = calls.training.largest_input if calls.training else None
    from_calls = {
        "precision": _precision(observer, trained or weights),
        "batch": _batch(calls.training, calls.is_time_first),
        "eval_batch": _batch(calls.evaluation, calls.is_time_first) if calls.training else None,
        "is_in_training_mode": calls.training and calls.training.is_in_training_mode,
        "input": _input(calls.training),
        "largest_input": largest.as_plain() if largest else None,
        "eval_input": _input(calls.evaluation or (None if calls.training else calls.inference)),
    }
    setup = _known({**from_calls, **observer.switches, **observer.at_oom})
    setup.update(_known(observer.framework))
    if calls.training and calls.evaluation:
        setup["evaluates"] = True
    if calls.saw_checkpointing:
        setup.update(checkpointing_is_on=True, checkpointing_ran=True)
    elif calls.training and not setup.get("is_compiled"):  # calls inside a graph go unseen
        setup["checkpointing_ran"] = False
        setup.setdefault("checkpointing_is_on", False)
    return setup


class Description:
    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._nodes = observer.modules.in_order()
        self._numbers = {node.serial: number for number, node in enumerate(self._nodes, 1)}

    def of_device(self, device: int) -> dict[str, object]:
        return self._observer.sightings.as_plain(device, self._numbers)

    def of_program(self) -> dict[str, object]:
        in_use = [n for n in self._nodes if not n.is_gone and n.root and n.root.is_for_gpu]
        weights = [weight for node in in_use for weight in list(node.weights.values())]
        setup = _setup(self._observer, weights)
        records = self._observer.optimizers.records()
        optimizers = [_known(record.options) for record in records]
        owners = {key: n for n, record in enumerate(records, 1) for key in record.owned.copy()}
        planned = setup.pop("planned_optimizer", None)
        if planned and not optimizers:
            optimizers = [_known({**planned, "is_planned": True})]
            owners = {(each.module.serial, each.name): 1 for each in weights if each.is_trained}
        listed = []
        for weight in weights:
            serial = weight.module.serial
            listed.append(_weight(weight, self._numbers[serial], owners.get((serial, weight.name))))
        for number, record in enumerate(records, 1):
            listed += [{**loose, "optimizer": number} for loose in record.loose_weights]
        return {
            "modules": [_module(node, self._numbers) for node in self._nodes],
            "weights": listed,
            "optimizers": optimizers,
            "setup": setup,
        }
