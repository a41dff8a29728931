"""Changes the values in the recorder's key at random, for the tests and as seeds for the fuzzer."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any

from .allocator import Record

ODD_VALUES: list[object] = [None, True, -1, 0, 1, 3, 1 << 31, 1 << 53, 1 << 64, 0.5]
ODD_VALUES += ["", "x" * 5000, [], [[]], {}]
COUNTS = [0, 1, 2, 3, 7, 16, 1000, 1 << 20, 1 << 31, 1 << 40, 1 << 49, 1 << 52, 1 << 53]
# The words that decide how a run is completed.
WORDS = {
    "class": ["AdamW", "AdamW8bit", "SGD", "Adafactor", "Block", "Linear"],
    "torch_class": ["Module", "Linear", "Embedding", "Sequential", "ModuleList", "BatchNorm2d"],
    "dtype": ["float32", "bfloat16", "int64"],
    "precision": ["float32", "mixed", "half"],
    "framework": ["trainer", "lightning", "accelerate"],
    "category": ["parameter", "gradient", "optimizer_state"],
}
# What a recording lacks unless its program had it.
SETUP = {
    "framework": "",
    "accumulation": 0,
    "eval_batch": 0,
    "evaluates": False,
    "gathers_logits": False,
    "checkpointing_ran": False,
    "had_grad_at_oom": True,
}


def places_in(value: object) -> Iterator[tuple[Any, str | int]]:
    """Every container in a key, with each of its keys or positions."""
    if isinstance(value, (dict, list)):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def another(key: str | int, value: object, dice: random.Random) -> object:
    """A value of the same type, which the reader will let through to the rest of the program."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return dice.choice(COUNTS) if dice.random() < 0.6 else dice.randrange(40)
    if key == "shape":
        return dice.choices(COUNTS[:9], k=dice.randrange(4))
    if isinstance(value, list):
        return dice.choices(value, k=dice.randrange(2 * len(value))) if value else value
    return dice.choice(WORDS.get(str(key), [value]))


def damage_key(snapshot: Record, dice: random.Random) -> None:
    key = snapshot["snapviz"]
    key["setup"] = SETUP | key["setup"]
    for part in "modules", "weights", "optimizers", "setup", "devices":
        places = [(key, part), *places_in(key[part])]
        share = dice.choice([0, 0.02, 0.3])
        for container, name in places:
            if dice.random() < share:
                container[name] = another(name, container[name], dice)


def damage_history(snapshot: Record, dice: random.Random) -> None:
    """Gives some events the stacks of others, and lets some requests fail once before they pass."""
    trace = snapshot["device_traces"][0]
    stacks = [event.get("frames", []) for event in trace]
    share = dice.choice([0, 0, 0.02, 0.5])
    for event in trace:
        if dice.random() < share:
            event["frames"] = dice.choice(stacks)
    for _ in range(dice.choice([0, 0, 1, 3])):
        at = dice.randrange(len(trace))
        failure = trace[at] | {"action": "oom", "device_free": 0}
        failure.pop("addr", None)
        trace.insert(at, failure)
