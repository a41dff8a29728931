"""How a framework was set up, from what its objects store. Each reader gives what it knows."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .peek import attributes, by_class, class_attribute, follow, package_of

# Trainer's `optim` argument: a pattern, and the class and package of what it makes.
TRAINER_OPTIMIZERS = (
    ("adamw_(torch|torch_fused|hf)", "AdamW", "torch"),
    ("(paged_)?adamw_(bnb_)?8bit", "AdamW8bit", "bitsandbytes"),
    ("paged_adamw_32bit", "AdamW", "bitsandbytes"),
    ("adafactor", "Adafactor", "transformers"),
    ("sgd", "SGD", "torch"),
    ("adagrad", "Adagrad", "torch"),
    ("rmsprop", "RMSprop", "torch"),
)


def _count(value: Any) -> int | None:
    return value if type(value) is int and value > 0 else None


def _is_set(value: Any) -> bool:
    """Truth, for plain values only."""
    return type(value) in (bool, int, float) and value > 0


def _word(value: Any) -> str | None:
    word = attributes(value).get("_value_", value)  # an enum's
    return word if type(word) is str else None


def _planned_optimizer(trainer: object) -> dict[str, Any] | None:
    name = _word(follow(trainer, "args", "optim"))
    makers = (class_attribute(kind, "create_optimizer") for kind in type(trainer).__mro__)
    is_stock = all(package_of(maker) == "transformers" for maker in makers if maker)
    if not name or not is_stock or follow(trainer, "optimizer_cls_and_kwargs") is not None:
        return None
    known = (row[1:] for row in TRAINER_OPTIMIZERS if re.fullmatch(row[0], name))
    kind, package = next(known, (name, "transformers"))
    options = {"class": kind, "package": package, "is_fused": name.endswith("_fused")}
    return {**options, "has_momentum": False if name == "sgd" else None, "has_stepped": False}


def _trainer_setup(trainer: object) -> dict[str, Any]:
    arguments = attributes(follow(trainer, "args"))
    if not arguments:
        return {}
    strategy = _word(arguments.get("eval_strategy") or arguments.get("evaluation_strategy"))
    keeps_all = not (
        _is_set(arguments.get("eval_accumulation_steps"))
        or _is_set(arguments.get("prediction_loss_only"))
        or _is_set(arguments.get("batch_eval_metrics"))
    )
    is_mixed = _is_set(arguments.get("bf16")) or _is_set(arguments.get("fp16"))
    has_optimizer = follow(trainer, "optimizer") is not None
    return {
        "framework": "trainer",
        "precision": "mixed" if is_mixed else None,
        "batch": _count(arguments.get("per_device_train_batch_size")),
        "accumulation": _count(arguments.get("gradient_accumulation_steps")),
        "eval_batch": _count(arguments.get("per_device_eval_batch_size")),
        "evaluates": strategy not in (None, "no") or _is_set(arguments.get("do_eval")),
        "gathers_logits": keeps_all and follow(trainer, "compute_metrics") is not None,
        "clips_gradients": _is_set(arguments.get("max_grad_norm")),
        "steps_by_hand": False,
        "checkpointing_is_on": _is_set(arguments.get("gradient_checkpointing")) or None,
        "planned_optimizer": None if has_optimizer else _planned_optimizer(trainer),
    }


def _loader_batch(loop: object) -> int | None:
    loaders = follow(loop, "_combined_loader", "_flattened")
    loader = loaders[0] if type(loaders) is list and loaders else None
    loader = follow(loop, "_data_source", "instance") if loader is None else loader
    sampled = follow(loader, "batch_sampler", "batch_size")
    return _count(sampled) or _count(follow(loader, "batch_size"))


def _lightning_precision(plugin: object) -> str | None:
    word = _word(follow(plugin, "precision")) or ""
    return "mixed" if word.endswith("-mixed") else None


def _defines(module: object, method: str) -> bool:
    """Lightning's own classes have every hook, as a placeholder."""
    function = class_attribute(type(module), method)
    return function is not None and "lightning" not in package_of(function)


def _lightning_setup(trainer: object) -> dict[str, Any]:
    strategy = follow(trainer, "_accelerator_connector", "strategy")
    module = follow(strategy, "_lightning_module")
    if module is None:
        return {}
    validation = follow(trainer, "fit_loop", "epoch_loop", "val_loop")
    source = follow(validation, "_data_source", "instance")
    is_hook = class_attribute(type(source), "val_dataloader") is not None
    has_data = _defines(source, "val_dataloader") if is_hook else source is not None
    is_allowed = _is_set(follow(trainer, "limit_val_batches"))
    return {
        "framework": "lightning",
        "precision": _lightning_precision(follow(strategy, "_precision_plugin")),
        "batch": _loader_batch(follow(trainer, "fit_loop")),
        "accumulation": _count(follow(trainer, "accumulate_grad_batches")),
        "eval_batch": _loader_batch(validation),
        "evaluates": has_data and is_allowed and _defines(module, "validation_step"),
        "gathers_logits": False,
        "clips_gradients": _is_set(follow(trainer, "gradient_clip_val")),
        "steps_by_hand": follow(module, "_automatic_optimization") is False,
    }


def _fabric_setup(fabric: object) -> dict[str, Any]:
    precision = _lightning_precision(follow(fabric, "_precision"))
    return {"framework": "fabric", "precision": precision, "steps_by_hand": True}


def _accelerate_setup(accelerator: object) -> dict[str, Any]:
    is_mixed = _word(follow(accelerator, "state", "_mixed_precision")) not in (None, "no")
    plugin: Any = follow(accelerator, "gradient_state", "plugin_kwargs")
    return {
        "framework": "accelerate",
        "precision": "mixed" if is_mixed else None,
        "accumulation": _count(plugin.get("num_steps", 1)) if type(plugin) is dict else None,
        "steps_by_hand": True,
    }


# Trainer has an Accelerator inside it, so the first of these that the program has counts.
READERS: dict[tuple[str, str], Callable[[object], dict[str, Any]]] = {
    ("transformers", "Trainer"): _trainer_setup,
    ("lightning", "Trainer"): _lightning_setup,
    ("pytorch_lightning", "Trainer"): _lightning_setup,
    ("lightning", "Fabric"): _fabric_setup,
    ("lightning_fabric", "Fabric"): _fabric_setup,
    ("accelerate", "Accelerator"): _accelerate_setup,
}


@by_class
def _framework_of(kind: type) -> tuple[str, str] | None:
    names = ((package_of(base), base.__name__) for base in kind.__mro__)
    return next((name for name in names if name in READERS), None)


class FrameworkSearch:
    """Is shown the program's objects, nearest first, and keeps what the frameworks' say."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], dict[str, Any]] = {}

    def meet(self, value: object) -> None:
        kind: type = type(value)
        name = _framework_of(kind)
        if name and not self._found.get(name):
            self._found[name] = READERS[name](value)

    def setup(self) -> dict[str, Any]:
        return next((self._found[name] for name in READERS if self._found.get(name)), {})


def model_setup(modules: list[Any]) -> dict[str, Any]:
    """What a model's modules, outermost first, say of the switches that it has."""

    def first(*names: str) -> Any:
        values = (follow(module, name) for module in modules for name in names)
        return next((value for value in values if type(value) is bool), None)

    switches = [attributes(module).get("gradient_checkpointing") for module in modules]
    is_wrapped = any(type(module).__name__ == "CheckpointWrapper" for module in modules)
    is_on = is_wrapped or any(map(_is_set, switches))
    compiled = ("_compiled_call_impl", "dynamo_ctx")
    attention = (_word(follow(m, "config", "_attn_implementation_internal")) for m in modules)
    return {
        "checkpointing_is_on": is_on if is_on or any(s is False for s in switches) else None,
        "is_compiled": any(
            attributes(m).get(name) is not None for m in modules for name in compiled
        ),
        "can_checkpoint": first(
            "supports_gradient_checkpointing", "_supports_gradient_checkpointing"
        ),
        "can_use_sdpa": first("_supports_sdpa"),
        "attention": next((word for word in attention if word), None),
    }
