"""A simulated run: a small transformer trained with AdamW. No GPU or PyTorch is involved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .allocator import Allocator, Block
from .stacks import CallStack

FLOAT = 4
MODULE_CALL = "torch/nn/modules/module.py:1750:_call_impl"


@dataclass
class Recipe:
    steps: int = 5
    layers: int = 6
    width: int = 1024
    heads: int = 16
    vocabulary: int = 32000
    batch: int = 8
    sequences: tuple[int, ...] = (1024,)  # used in turn
    fused_attention: bool = False
    keeps_outputs: bool = False  # the leak
    collects_every: int = 0  # steps between releases of what is kept; 0 for never
    annotated: bool = True
    deep_stacks: bool = False
    folder: str = "/simulated"
    line_shift: int = 0


@dataclass
class Saved:
    """An activation, and what the backward pass does when it reaches it."""

    block: Block
    node: str
    weight_size: int


class Training:
    def __init__(self, allocator: Allocator, recipe: Recipe) -> None:
        self.allocator = allocator
        self.recipe = recipe
        self.stack = CallStack(recipe.folder, recipe.deep_stacks, recipe.line_shift)
        self.weights: list[Block] = []
        self.gradients: list[Block] = []
        self.saved: list[Saved] = []
        self.kept: list[Block] = []
        self.sequence = 0

    def run(self) -> None:
        with self.stack.inside("train.py:88:<module>", "train.py:61:main"):
            self.build_model()
        with self.stack.inside("train.py:88:<module>", "train.py:74:main"):
            for step in range(self.recipe.steps):
                self.step(step)

    def new(self, size: int, operator: str, *places: str) -> Block:
        with self.stack.inside(*places):
            return self.allocator.malloc(size, self.stack.capture(operator))

    def release(self, blocks: list[Block], *places: str) -> None:
        with self.stack.inside(*places):
            while blocks:
                self.allocator.free(blocks.pop(), self.stack.capture())

    @contextmanager
    def annotation(self, name: str) -> Iterator[None]:
        if self.recipe.annotated:
            self.allocator.annotate(name, "START")
        yield
        if self.recipe.annotated:
            self.allocator.annotate(name, "END")

    def hidden(self, factor: int = 1) -> int:
        return self.recipe.batch * self.sequence * self.recipe.width * factor * FLOAT

    def matrix(self, factor: int) -> int:
        return self.recipe.width * self.recipe.width * factor * FLOAT

    def embedding(self) -> int:
        return self.recipe.vocabulary * self.recipe.width * FLOAT

    def build_model(self) -> None:
        layer = [self.matrix(factor) for factor in (3, 1, 4, 4)]
        for size in [self.embedding(), *layer * self.recipe.layers, self.embedding()]:
            move = "torch/nn/modules/module.py:915:_apply"
            self.weights.append(self.new(size, "_to_copy", "model.py:102:build_model", move))

    def save(self, block: Block, node: str, weight_size: int = 0) -> None:
        self.saved.append(Saved(block, node, weight_size))

    def linear(self, size: int, weight_size: int, place: str) -> None:
        block = self.new(size, "linear", place, "torch/nn/modules/linear.py:125:forward")
        self.save(block, "MmBackward0", weight_size)

    def attention(self) -> None:
        recipe = self.recipe
        self.linear(self.hidden(3), self.matrix(3), "model.py:24:attend")
        if recipe.fused_attention:
            output = self.new(self.hidden(), "scaled_dot_product_attention", "model.py:27:attend")
            self.save(output, "ScaledDotProductEfficientAttentionBackward0")
        else:
            size = recipe.batch * recipe.heads * self.sequence * self.sequence * FLOAT
            scores = self.new(size, "matmul", "model.py:27:attend")
            self.save(self.new(size, "softmax", "model.py:28:attend"), "SoftmaxBackward0")
            self.release([scores], "model.py:28:attend")
            self.save(self.new(self.hidden(), "matmul", "model.py:29:attend"), "BmmBackward0")
        self.linear(self.hidden(), self.matrix(1), "model.py:31:attend")

    def layer(self) -> None:
        with self.stack.inside(MODULE_CALL, "model.py:55:forward"):
            self.attention()
        with self.stack.inside(MODULE_CALL, "model.py:56:forward"):
            self.linear(self.hidden(4), self.matrix(4), "model.py:41:feed_forward")
            self.save(self.new(self.hidden(4), "gelu", "model.py:42:feed_forward"), "GeluBackward0")
            self.linear(self.hidden(), self.matrix(4), "model.py:43:feed_forward")

    def forward(self) -> None:
        embedded = self.new(self.hidden(), "embedding", "model.py:78:forward")
        self.save(embedded, "EmbeddingBackward0", self.embedding())
        with self.stack.inside("model.py:80:forward"):
            for _ in range(self.recipe.layers):
                self.layer()
        logits = self.recipe.batch * self.sequence * self.recipe.vocabulary * FLOAT
        self.linear(logits, self.embedding(), "model.py:82:forward")

    def backward(self) -> None:
        allocator = self.allocator
        flowing: list[Block] = []
        while self.saved:
            saved = self.saved.pop()
            frames = self.stack.capture_backward(saved.node, "mm")
            flowing.insert(0, allocator.malloc(saved.block.requested, frames))
            if saved.weight_size:
                self.gradients.append(allocator.malloc(saved.weight_size, list(frames)))
            allocator.free(saved.block, list(frames))
            while len(flowing) > (1 if self.saved else 0):
                allocator.free(flowing.pop(), list(frames))

    def optimize(self, is_first: bool) -> None:
        with self.stack.inside("train.py:44:train_step", "torch/optim/adam.py:236:step"):
            for weight in self.weights * 2 if is_first else []:
                self.new(weight.requested, "zeros_like", "torch/optim/adam.py:176:_init_group")
            update = "torch/optim/adam.py:689:_multi_tensor_adam"
            roots = [self.new(w.requested, "_foreach_sqrt", update) for w in self.weights]
            self.release(roots, update)

    def step(self, number: int) -> None:
        recipe = self.recipe
        self.sequence = recipe.sequences[number % len(recipe.sequences)]
        size = recipe.batch * self.sequence * 8
        batch = self.new(size, "_to_copy", "train.py:38:train_step", "data.py:19:next_batch")
        with self.annotation("forward"), self.stack.inside("train.py:40:train_step", MODULE_CALL):
            self.forward()
        if recipe.keeps_outputs:
            places = ("train.py:41:train_step", "metrics.py:27:track_outputs")
            self.kept.append(self.new(self.hidden(4), "clone", *places))
        with self.annotation("backward"):
            self.backward()
        with self.annotation("Optimizer.step#AdamW.step"):
            self.optimize(is_first=number == 0)
        zero_grad = "torch/optim/optimizer.py:975:zero_grad"
        self.release(self.gradients, "train.py:45:train_step", zero_grad)
        self.release([batch], "train.py:46:train_step")
        if recipe.collects_every and (number + 1) % recipe.collects_every == 0:
            self.release(self.kept, "train.py:46:train_step")
