"""Call stacks for the simulated run, shared as PyTorch shares them: one dict for each frame and
one list for each capture."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from .allocator import Frames, Record

SITE_PACKAGES = "/opt/venv/lib/python3.12/site-packages"
ALLOCATOR_FRAMES = [
    "torch::unwind::unwind()",
    "torch::CapturedTraceback::gather(bool, bool, bool)",
    "c10::cuda::CUDACachingAllocator::Native::DeviceCachingAllocator::malloc(signed char, long)",
    "at::detail::empty_cuda(c10::ArrayRef<long>, c10::TensorOptions const&)",
]
INTERPRETER_FRAMES = ["_PyEval_EvalFrameDefault", "_PyObject_MakeTpCall", "_PyObject_Call_Prepend"]


class CallStack:
    """With `deep`, captures also hold the dispatcher's and interpreter's many C++ frames."""

    def __init__(self, folder: str, deep: bool, line_shift: int = 0) -> None:
        self.folder = folder
        self.deep = deep
        self.line_shift = line_shift
        self.known: dict[tuple[str, int, str], Record] = {}
        self.open: Frames = []

    def frame(self, filename: str, line: int, name: str) -> Record:
        frame = {"name": name, "filename": filename, "line": line}
        return self.known.setdefault((filename, line, name), frame)

    @contextmanager
    def inside(self, *places: str) -> Iterator[None]:
        """Each place is file:line:function, outermost first."""
        depth = len(self.open)
        for place in places:
            path, line, name = place.split(":")
            is_torch = path.startswith("torch/")
            folder = SITE_PACKAGES if is_torch else self.folder
            shift = 0 if is_torch else self.line_shift
            self.open.append(self.frame(f"{folder}/{path}", int(line) + shift, name))
            if self.deep:
                self.open += [self.frame("Python/ceval.c", 578, n) for n in INTERPRETER_FRAMES]
        try:
            yield
        finally:
            del self.open[depth:]

    def native(self, operator: str) -> Frames:
        arguments = "(c10::DispatchKeySet, at::Tensor const&, at::Tensor const&)"
        dispatch = [
            f"c10::impl::wrap_kernel_functor_unboxed_<{operator}, {key}>::call{arguments}"
            for key in range(24 if self.deep else 0)
        ]
        names = [*ALLOCATOR_FRAMES, *dispatch, f"at::_ops::{operator}::call{arguments}"]
        return [self.frame("??", 0, name) for name in names]

    def capture(self, operator: str = "") -> Frames:
        return (self.native(operator) if operator else []) + self.open[::-1]

    def capture_backward(self, node: str, operator: str) -> Frames:
        """The backward pass runs on a thread that has no Python frames."""
        names = [
            f"torch::autograd::generated::{node}::apply(std::vector<at::Tensor>&&)",
            "torch::autograd::Engine::evaluate_function(std::shared_ptr<GraphTask>&)",
            "torch::autograd::Engine::thread_main(std::shared_ptr<GraphTask> const&)",
        ]
        return self.native(operator) + [self.frame("??", 0, name) for name in names]
