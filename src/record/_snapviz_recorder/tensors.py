"""Where a tensor's memory is and what shape it has. Nothing here makes a tensor or a storage."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from .peek import attributes, by_class, is_a

HOST = -1
# A sharded tensor may wrap a quantised one, which wraps the plain ones.
DEEPEST_WRAPPING = 3


class Shape(NamedTuple):
    sizes: tuple[int, ...]
    dtype: Any
    element_size: int

    def size(self) -> int:
        return math.prod(self.sizes) * self.element_size

    def as_plain(self) -> dict[str, object]:
        dtype = str(self.dtype).rpartition(".")[2]
        return {"shape": list(self.sizes), "dtype": dtype, "element_size": self.element_size}


class Place(NamedTuple):
    device: int
    address: int  # of the storage, and so of the allocator's block; 0 if there is none
    shape: Shape


def shape_of(tensor: Any) -> Shape:
    return Shape(tuple(tensor.shape), tensor.dtype, tensor.element_size())


class Tensors:
    def __init__(self, torch: Any) -> None:
        self.kind = torch.Tensor
        self._gradient_of = torch.Tensor.grad.__get__
        self.graph_of = torch.Tensor.grad_fn.__get__
        self._strided = torch.strided
        self._subclasses = by_class(lambda kind: kind.__mro__[: kind.__mro__.index(self.kind)])
        self.is_wrapper = by_class(self._is_wrapper)

    def places(self, value: object, depth: int = 0) -> list[Place]:
        """One for a plain tensor, those inside a wrapper such as DTensor, and none for the rest."""
        tensor: Any = value
        if not is_a(tensor, self.kind) or depth > DEEPEST_WRAPPING:
            return []
        if self.is_wrapper(type(tensor)):
            parts = list(attributes(tensor).values())
            return [place for part in parts for place in self.places(part, depth + 1)]
        tensor = self.as_base(tensor)
        try:
            if tensor.layout is not self._strided:
                return []
            shape = shape_of(tensor)
            if not tensor.is_cuda:
                return [Place(HOST, 0, shape)]
            address = tensor.data_ptr() - tensor.storage_offset() * shape.element_size
            return [Place(tensor.get_device(), max(address, 0), shape)]
        except RuntimeError:  # nested tensors have no shape, and those inside vmap no storage
            return []

    def as_base(self, tensor: Any) -> Any:
        """The tensor without what its class overrides."""
        kind: type = type(tensor)
        return tensor if kind is self.kind else super(self._subclasses(kind)[-1], tensor)

    def gradient_places(self, tensor: Any) -> list[Place]:
        is_leaf = is_a(tensor, self.kind) and self.graph_of(tensor) is None
        return self.places(self._gradient_of(tensor)) if is_leaf else []

    def plain_gradient_address(self, tensor: Any) -> int | None:
        """0 if there is no gradient, and None if it takes gradient_places() to find it."""
        gradient = self._gradient_of(tensor) if self.graph_of(tensor) is None else None
        if gradient is None:
            return 0
        is_plain = type(gradient) is self.kind and gradient.layout is self._strided
        return gradient.data_ptr() if is_plain and not gradient.storage_offset() else None

    def _is_wrapper(self, kind: type) -> bool:
        return any("__torch_dispatch__" in vars(each) for each in self._subclasses(kind))
