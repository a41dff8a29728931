"""The program's modules as trees, with their weights. The record of a module outlives it."""

from __future__ import annotations

import functools
import itertools
import weakref
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from .peek import attributes, is_a, package_of
from .sightings import Label, Seen, Sight
from .sources import is_library_class
from .tensors import HOST, Shape, Tensors, shape_of

# A program may copy its model for every task. The oldest of the dead copies are then forgotten.
MOST_GONE_MODULES = 20_000
LISTS = ("ModuleList", "ModuleDict")

# Quicker than attributes(), for a name that every module stores.
_stored = object.__getattribute__


class Weight(NamedTuple):
    module: Node
    name: str
    shape: Shape
    size: int  # the bytes of this process's part
    device: int
    is_buffer: bool
    is_trained: bool
    is_tied: bool
    is_wrapped: bool  # sharded or quantised
    gradient: Sight
    identity: int  # a weak reference would stop PyTorch from swapping the tensor


class Node:
    """All that is known of one module. Until a survey has reached it, that is only its serial."""

    shortcut: Callable[..., Any] | None = None  # see Hooks.reroute_calls()
    marker: Callable[..., Any] | None = None
    root: Node | None = None
    parent: Node | None = None
    position = 0  # among its parent's children
    name = path = class_name = torch_class = package = ""
    is_from_library = False
    was_called = False
    is_watched = False  # its next call is to be looked at
    is_inner = False  # another module calls it
    is_gone = False  # the program went on without it

    # These are about a whole tree, and are set on its root.
    is_for_gpu = False
    is_trained = False
    held_by: str | None = None
    mode_from: Node | None = None  # the module whose `training` stands for the model's

    def __init__(self, serial: int, module: object, on_death: Callable[..., object]) -> None:
        self.serial = serial
        self.module: Callable[[], Any] = weakref.ref(module, on_death)
        self.weights: dict[str, Weight] = {}


def _children(module: object) -> list[tuple[str, Any]]:
    children: Any = attributes(module).get("_modules")
    return list(children.items()) if is_a(children, dict) else []


def _child_ids(modules: Iterable[object]) -> set[int]:
    return {id(child) for module in modules for _, child in _children(module)}


def _tensors(module: object, table: str) -> dict[str, Any]:
    """The tables of a TorchScript module are no dicts, so its weights stay unknown."""
    tensors: Any = attributes(module).get(table)
    return dict(tensors) if is_a(tensors, dict) else {}


def _torch_class(kind: type) -> str:
    in_torch = (each for each in kind.__mro__ if each.__module__.startswith("torch.nn.modules."))
    return next(in_torch).__name__


def _is_bundle(module: object) -> bool:
    """A list of unlike models, made to move or save them together, is no model itself."""
    if type(module).__name__ not in LISTS:
        return False
    children = _children(module)
    return len({type(child) for _, child in children}) == len(children)


class Modules:
    def __init__(self, tensors: Tensors) -> None:
        self._tensors = tensors
        self._serials = itertools.count(1)
        self.living: dict[int, Node] = {}  # by the module's id, in order of making
        self._surveyed: dict[int, Node] = {}  # by serial
        self._by_identity: dict[int, Weight] = {}
        self._trained: dict[int, Node] = {}  # by serial; those with trained weights on a GPU

    def add(self, module: object) -> None:
        if id(module) not in self.living:
            # The callback is no Python function, so torch.compile has no frame to look at.
            forget = functools.partial(self.living.pop, id(module))
            self.living[id(module)] = Node(next(self._serials), module, forget)

    def survey_new(self) -> None:
        """Places the modules made since the last survey, at a cost that follows their number."""
        newest_first = reversed(self.living.copy().values())
        new = list(itertools.takewhile(lambda node: node.root is None, newest_first))
        self._survey(new[::-1], is_whole=False)

    def survey_all(self) -> None:
        """For a program at work. At its end, models have died or been moved off the GPU."""
        self._by_identity.clear()
        self._survey(list(self.living.copy().values()), is_whole=True)
        gone = [node for node in self._surveyed.copy().values() if node.module() is None]
        for node in gone:
            node.is_gone = True
            self._trained.pop(node.serial, None)
        for node in gone[:-MOST_GONE_MODULES]:
            self._surveyed.pop(node.serial, None)

    def tree_of(self, node: Node) -> list[Node]:
        """A living module and all below it, in order."""
        nodes = [node]
        # A module may hold one child under several names.
        for identity in dict.fromkeys(id(child) for _, child in _children(node.module())):
            inner = self.living.get(identity)
            if inner and inner.parent is node:
                nodes += self.tree_of(inner)
        return nodes

    def has_own_weights(self, node: Node) -> bool:
        """Whether it has a parameter, or a module below it has that is in no other model."""
        waiting, visited = [node], set()
        while waiting:
            node = waiting.pop()
            visited.add(node)
            if _tensors(node.module(), "_parameters"):
                return True
            inner = (self.living.get(id(child)) for _, child in _children(node.module()))
            unvisited = (each for each in inner if each and each not in visited)
            waiting += [each for each in unvisited if each.parent in (None, node)]
        return False

    def roots(self) -> list[Node]:
        return [node for node in self.living.copy().values() if node.root is node]

    def weigh(self, nodes: Iterable[Node], seen: Seen, is_at_work: bool = True) -> None:
        """Looks at the modules' weights and gradients."""
        storages: set[int] = set()
        for node in nodes:
            module, weights = node.module(), {}
            for table in ("_parameters", "_buffers"):
                for name, tensor in _tensors(module, table).items():
                    weight = self._weigh(node, name, tensor, table == "_buffers", seen, storages)
                    if weight:
                        weights[name] = self._keep(weight, node.weights.get(name), is_at_work)
            node.weights = weights if module is not None else node.weights

    def note_gradients(self, seen: Seen) -> None:
        """This runs in every step, so a plain gradient is taken to be shaped as its weight is."""
        for node in self._trained.copy().values():
            module = node.module()
            parameters = {} if module is None else _stored(module, "_parameters")
            for weight in node.weights.values():
                tensor = parameters.get(weight.name)
                if tensor is None or weight.is_tied or not weight.is_trained:
                    continue
                address = self._tensors.plain_gradient_address(tensor)
                if address is None:
                    seen.note(self._tensors.gradient_places(tensor), weight.gradient[1])
                elif address:
                    seen.by_device[weight.device].append((address, weight.gradient))

    def trained_count(self) -> int:
        return len(self._trained)

    def weight_of(self, tensor: Any) -> Weight | None:
        weight = self._by_identity.get(id(tensor))
        return (
            weight
            if weight and weight.shape.sizes == tuple(self._tensors.as_base(tensor).shape)
            else None
        )

    def in_order(self) -> list[Node]:
        """The trees that bear on a GPU's memory, each parent before its children."""
        children: dict[Node | None, list[Node]] = {}
        nodes = list(self._surveyed.copy().values())
        called = {node.root for node in nodes if node.was_called}
        for node in sorted(nodes, key=lambda node: (node.position, node.serial)):
            if node.is_for_gpu or node in called or node.parent:
                children.setdefault(node.parent, []).append(node)
        ordered: list[Node] = []
        waiting = children.get(None, [])[::-1]
        while waiting:
            ordered.append(waiting.pop())
            waiting += children.get(ordered[-1], [])[::-1]
        return ordered

    def _survey(self, nodes: list[Node], is_whole: bool) -> None:
        modules = [node.module() for node in nodes]
        bundles = {id(module) for module in modules if _is_bundle(module)} - _child_ids(modules)
        inner = _child_ids(module for module in modules if id(module) not in bundles)
        placed: set[Node] = set()
        # A child that refers back to its model leaves no module outermost. Then the oldest is.
        for node in sorted(nodes, key=lambda node: id(node.module()) in inner):
            if id(node.module()) in bundles:
                node.root = node
            elif node not in placed:
                self._place(node, None, "", placed, is_whole)

    def _place(
        self, node: Node, parent: Node | None, name: str, placed: set[Node], is_whole: bool
    ) -> None:
        module = node.module()
        if module is None:
            return
        kind: type = type(module)
        placed.add(node)
        self._surveyed[node.serial] = node
        node.class_name, node.torch_class = kind.__name__, _torch_class(kind)
        node.package, node.is_from_library = package_of(kind), is_library_class(kind)
        root = (parent and parent.root) or node
        root.is_for_gpu |= bool(node.root and node.root.is_for_gpu and node.weights)
        node.root, node.parent, node.name = root, parent, name
        node.path = f"{parent.path}.{name}" if parent else kind.__name__
        node.position = 0
        root.mode_from = _tells_mode_better(root.mode_from if parent else None, node)
        for position, (child_name, child) in enumerate(_children(module)):
            inner = self.living.get(id(child))
            if inner and inner not in placed and (is_whole or not _has_living_parent(inner, node)):
                self._place(inner, node, str(child_name), placed, is_whole)
                inner.position = position

    def _weigh(
        self, node: Node, name: str, tensor: Any, is_buffer: bool, seen: Seen, storages: set[int]
    ) -> Weight | None:
        places = self._tensors.places(tensor)
        if not places:
            return None
        base, gradient = self._tensors.as_base(tensor), self._tensors.gradient_places(tensor)
        # Views of one flat storage are not tied, so the tensor's own address counts.
        is_wrapped = self._tensors.is_wrapper(type(tensor))
        storage = base.data_ptr() if places[0].address and not is_wrapped else id(tensor)
        is_tied = storage in storages
        storages.add(storage)
        if not is_tied:
            seen.note(places, Label("parameter", node, name))
            seen.note(gradient, Label("gradient", node, name))
        return Weight(
            module=node,
            name=str(name),
            shape=shape_of(base),
            size=sum(each.shape.size() for each in places),
            device=places[0].device,
            is_buffer=is_buffer,
            is_trained=base.requires_grad or bool(gradient),
            is_tied=is_tied,
            is_wrapped=is_wrapped,
            gradient=(shape_of(base), Label("gradient", node, name)),
            identity=id(tensor),
        )

    def _keep(self, weight: Weight, known: Weight | None, is_at_work: bool) -> Weight:
        # FSDP puts whole weights in the place of the shards while a module runs.
        is_gathered = known and known.is_wrapped and not weight.is_wrapped
        is_put_away = known and not is_at_work and weight.device == HOST
        weight = known if known and (is_gathered or is_put_away) else weight
        node = weight.module
        if not weight.is_tied:
            self._by_identity[weight.identity] = weight
        if node.root:
            node.root.is_for_gpu |= weight.device != HOST
            node.root.is_trained |= weight.is_trained
        if weight.is_trained and weight.device != HOST and not weight.is_tied:
            self._trained[node.serial] = node
        return weight


def _tells_mode_better(best: Node | None, node: Node) -> Node | None:
    """A wrapper may store no mode, or its own. Checkpointing goes by that of its module."""
    stored, earlier = attributes(node.module()), attributes(best and best.module())
    is_switch = stored.get("gradient_checkpointing") is True
    if "training" not in stored or earlier.get("gradient_checkpointing") is True:
        return best
    return node if is_switch or not best else best


def _has_living_parent(node: Node, other_than: Node) -> bool:
    """A slice of a Sequential is a new module, which must not take the old one's children."""
    parent = node.parent
    return bool(parent and parent is not other_than and parent.module() is not None)
