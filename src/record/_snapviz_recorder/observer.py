"""Looks at the program when it calls a model, runs a backward pass or runs out of memory.

It looks on the program's own thread, while that waits: a reference held from another thread would
delay a free, and so change the allocations that are being recorded.
"""

from __future__ import annotations

import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from .calls import Calls
from .frameworks import FrameworkSearch, model_setup
from .graphs import GraphWalk, can_read_graphs
from .holders import HolderWalk
from .hooks import Hooks
from .modules import Modules, Node
from .optimizers import Optimizers
from .peek import forget_classes, frames_from, is_a, variables
from .safety import guarded
from .schedule import Schedule
from .sightings import Label, Seen, Sightings
from .tensors import Tensors

# After this many calls with gradients on, the program is doing something else than training.
MOST_CALLS_A_PASS = 4


class Observer:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._tensors = Tensors(torch)
        self._can_read_graphs = can_read_graphs(torch)
        self._looking = threading.Lock()  # never waited for: a look can be left out
        self._calls_since_backward = 0
        self.is_recording = False
        self.modules = Modules(self._tensors)
        self.optimizers = Optimizers(self._tensors, self.modules)
        self.calls = Calls(torch, self.modules)
        self.sightings = Sightings(torch)
        self._schedule = Schedule(self.sightings)
        self.framework: dict[str, Any] = {}
        self.switches: dict[str, Any] = {}
        self.at_oom: dict[str, bool | None] = {}
        self.look_at_oom: Callable[[], None] = lambda: None
        with guarded("follow the program's modules and optimizers"):
            self._attach(Hooks(torch))

    def look_for_snapshot(self) -> None:
        """The program may be over, so what has died or has left the GPU keeps its description."""
        seen = Seen()
        with guarded("look at the program"), self._torch._C.DisableTorchFunction():
            self.modules.survey_new()
            self._look(seen, is_at_work=False)
        forget_classes()

    def _attach(self, hooks: Hooks) -> None:
        module, optimizer = self._torch.nn.Module, self._torch.optim.Optimizer
        for name in ("__init__", "__setstate__"):
            hooks.around(module, name, lambda args: self.modules.add(args[0]))
        hooks.reroute_calls(module, self.modules.living, self._on_call)
        hooks.around(optimizer, "__init__", lambda args: self.optimizers.add(args[0]))
        optimizer.__del__ = hooks.unseen("read an optimizer", self._on_optimizer_death)
        hooks.around(self._torch.autograd, "backward", self._before_backward, self._after_backward)
        self.look_at_oom = hooks.unseen("look at the program", self._on_oom)
        os.register_at_fork(after_in_child=lambda: setattr(self, "is_recording", False))

    def _alone(self, action: Callable[[Seen], None]) -> None:
        """The collector waits, or a look's objects would have it free the program's garbage."""
        if self.is_recording and self._looking.acquire(blocking=False):
            was_collecting = gc.isenabled()
            try:
                gc.disable()
                action(Seen())
            finally:
                if was_collecting:
                    gc.enable()
                self._looking.release()

    def _on_call(self, node: Node, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        is_new = self.is_recording and not node.marker
        if is_new:
            self._alone(lambda seen: self._mark(node, seen))
        elif node.is_watched:
            self.calls.look_again(node)
        is_entry = self.is_recording and not node.shortcut and node.root and node.root.is_for_gpu
        if is_entry and self.calls.enter(node, args, kwargs):
            self._look_if_due()
        if is_new:
            self.calls.note_layout(node, args)
        return node.shortcut or node.marker

    def _look_if_due(self) -> None:
        """Once there are backward passes, the looks before those serve for training."""
        has_grad = self._torch.is_grad_enabled()
        if not (has_grad and self._awaits_backward()) and self._schedule.is_due(f"call {has_grad}"):
            self._alone(self._look_at_work)

    def _awaits_backward(self) -> bool:
        self._calls_since_backward += 1
        return (
            self.optimizers.backward_passes > 0 and self._calls_since_backward < MOST_CALLS_A_PASS
        )

    def _mark(self, node: Node, seen: Seen) -> None:
        self.calls.mark(node, seen)
        self.sightings.add(seen)

    def _is_in_backward(self) -> bool:
        """Reentrant checkpointing runs backward passes inside the program's."""
        return bool(self._torch._C._current_graph_task_id() != -1)

    def _before_backward(self, args: tuple[Any, ...]) -> None:
        if self.is_recording and not self._is_in_backward() and self._schedule.is_due("backward"):
            self._alone(lambda seen: self._look_at_work(seen, losses=args[0] if args else ()))

    def _after_backward(self) -> None:
        self.optimizers.backward_passes += 1
        self._calls_since_backward = 0
        count = self.modules.trained_count() if self.is_recording else 0
        if count and not self._is_in_backward() and self._schedule.are_gradients_due(count):
            self._alone(self._note_gradients)

    def _note_gradients(self, seen: Seen) -> None:
        """They are new in every step."""
        self.modules.note_gradients(seen)
        self.sightings.add(seen)

    def _on_optimizer_death(self, optimizer: object) -> None:
        if self.is_recording:
            seen = Seen()
            self.optimizers.look_at_dying(optimizer, seen)
            self.sightings.add(seen)

    def _on_oom(self) -> None:
        self.at_oom = {"had_grad_at_oom": self._has_grad()}
        if self._schedule.can_afford(is_urgent=True):
            self._alone(self._look_at_failure)

    def _has_grad(self) -> bool | None:
        """PyTorch turns gradients off for itself: in a custom function, a step or a move."""
        if self._torch.is_grad_enabled() or self._is_in_backward():
            return True
        return self.calls.last_had_grad if self.calls.look_at_callers() else None

    def _look_at_failure(self, seen: Seen) -> None:
        """A model may run out of memory with its very first weight, or before it is whole."""
        self.modules.survey_new()
        for frame in frames_from(sys._getframe()):
            function = frame.f_code.co_name
            owner = variables(frame).get("self") if function in ("_apply", "__init__") else None
            node = self.modules.living.get(id(owner))
            if node and node.root:
                node.root.is_for_gpu = True
            if node and function == "__init__":
                self.at_oom["was_building_model"] = True
        self._look_at_work(seen)

    def _look_at_work(self, seen: Seen, losses: Any = ()) -> None:
        began = time.process_time()
        try:
            self.modules.survey_all()
            self.calls.watch_again()
            self.optimizers.forget_replaced()
            self._note_saved(losses, seen)
            self._look(seen, is_at_work=True)
        finally:
            self._schedule.spent_s += time.process_time() - began

    def _look(self, seen: Seen, is_at_work: bool) -> None:
        trees = [self.modules.tree_of(root) for root in self.modules.roots()]
        self.modules.weigh((node for tree in trees for node in tree), seen, is_at_work)
        self.optimizers.look_at_all(seen)
        if is_at_work or not self.switches:
            self._read_switches(trees)
        try:
            self._find_holders(seen, is_at_work)
        finally:
            self.sightings.add(seen, is_full=is_at_work)

    def _note_saved(self, losses: Any, seen: Seen) -> None:
        graphs = GraphWalk()
        for loss in losses if type(losses) in (list, tuple) else (losses,):
            if self._can_read_graphs and is_a(loss, self._tensors.kind):
                for saved in graphs.saved_by(self._tensors.graph_of(loss)):
                    seen.note(self._tensors.places(saved), Label(is_saved=True))

    def _read_switches(self, trees: list[list[Node]]) -> None:
        """Those of the largest model that is trained, or failing that of the largest."""

        def rank(tree: list[Node]) -> tuple[bool, int]:
            size = sum(weight.size for node in tree for weight in node.weights.values())
            return tree[0].is_trained, size

        models = [tree for tree in trees if tree[0].is_for_gpu]
        if models:
            self.switches = model_setup([node.module() for node in max(models, key=rank)])

    def _find_holders(self, seen: Seen, is_at_work: bool) -> None:
        search = FrameworkSearch()
        HolderWalk(self._tensors, self.modules, search.meet).walk(seen, self._can_read_graphs)
        if is_at_work or not self.framework:
            self.framework = search.setup() or self.framework
