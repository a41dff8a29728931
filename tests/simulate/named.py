"""A simulated run with the names that `snapviz record` adds: modules, tensors and holders."""

from __future__ import annotations

from .allocator import Allocator, Block, Frames, Record, snapshot
from .stacks import SITE_PACKAGES

FLOAT = 4
STEPS = 5


def frame(path: str, line: int, name: str) -> Record:
    return {"filename": path, "line": line, "name": name}


def main_line(line: int) -> Frames:
    return [frame("/job/train.py", line, "main")]


class NamedRun:
    """Modules are numbered from 1, in the order in which they are added."""

    def __init__(self) -> None:
        self.allocator = Allocator()
        self.modules: list[Record] = []
        self.labels: list[Record] = []
        self.looks: list[Record] = []
        self.allocations = 0

    def module(self, name: str, class_name: str, parent: int = 0) -> int:
        number = len(self.modules) + 1
        self.modules.append({"name": name, "class": class_name, "parent": parent, "marker": number})
        return number

    def call(self, module: int) -> Frames:
        """The stack of a library's line within a module's call."""
        wrapper = f"_wrapped_call_impl (module {module}, name)"
        return [
            frame(f"{SITE_PACKAGES}/zoo/nets.py", 7, "forward"),
            frame(f"{SITE_PACKAGES}/torch/nn/modules/module.py", 1, wrapper),
            *main_line(20),
        ]

    def tensor(self, shape: list[int], frames: Frames, **label: object) -> Block:
        size = FLOAT
        for length in shape:
            size *= length
        block = self.allocator.malloc(size, frames)
        self.allocations += 1
        if label:
            seen = [block.address, len(self.labels)]
            self.looks.append({"allocations": self.allocations, "blocks": seen})
            self.labels.append({"shape": shape, "dtype": "float32", "element_size": FLOAT, **label})
        return block

    def weight(self, module: int, shape: list[int], name: str = "weight") -> None:
        self.tensor(shape, main_line(10), category="parameter", module=module, name=name)

    def run(self, modules: list[int], shape: list[int]) -> None:
        """Each step calls the modules in turn, and keeps their results until its end."""
        calls = [self.call(module) for module in modules]
        for _ in range(STEPS):
            batch = self.tensor([128], main_line(19))
            for block in [batch, *(self.tensor(shape, frames) for frames in calls)]:
                self.allocator.free(block, main_line(21))

    def snapshot(self, **facts: object) -> Record:
        device = {"device": 0, "allocations": self.allocations, **facts}
        device |= {"labels": self.labels, "looks": self.looks}
        key = {"version": 2, "modules": self.modules, "devices": [device]}
        return {**snapshot(self.allocator), "snapviz": key}
