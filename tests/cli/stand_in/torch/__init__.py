"""The few parts of PyTorch that the recorder touches, so that CI can test it without PyTorch.

Each tensor gets a segment of its own on a device of 1 GiB. tests/rig/run.sh tests the real one.
"""

import collections
import contextlib
import functools
import shutil
import sys
import time
from types import SimpleNamespace

from . import nn as nn

__version__ = "2.10.stand-in"
CAPACITY = 1 << 30
OUTSIDE = 0
strided = "strided"


class OutOfMemoryError(RuntimeError):
    pass


@functools.cache
def _frame(filename, line, name):
    return {"filename": filename, "line": line, "name": name}


def _frames():
    frames, frame = [], sys._getframe()
    while frame := frame.f_back:
        code = frame.f_code
        if code.co_filename != __file__:
            frames.append(_frame(code.co_filename, frame.f_lineno, code.co_name))
    return frames


class _Allocator:
    def __init__(self):
        self.live = {}
        self.peak = 0
        self.served = 0
        self.trace = None
        self.stacks = None
        self.observers = []
        self.snapshots = 0

    def log(self, action, size, **fields):
        if self.trace is not None:
            frames = _frames()
            time_us = time.time_ns() // 1000
            self.trace.append(
                dict(action=action, size=size, stream=0, time_us=time_us, frames=frames, **fields)
            )

    def free_bytes(self):
        return CAPACITY - OUTSIDE - sum(self.live.values())

    def allocate(self, size):
        free = self.free_bytes()
        if size > free:
            self.log("oom", size, device_free=free)
            for observer in self.observers:
                observer(0, size, CAPACITY, free)
            raise OutOfMemoryError
        address = next(a for a in range(CAPACITY, 1 << 50, CAPACITY) if a not in self.live)
        self.live[address] = size
        self.served += 1
        self.peak = max(self.peak, sum(self.live.values()))
        self.log("segment_alloc", size, addr=address)
        self.log("alloc", size, addr=address)
        return address

    def free(self, address):
        size = self.live.pop(address)
        for action in ("free_requested", "free_completed", "segment_free"):
            self.log(action, size, addr=address)

    def set_history(self, enabled, context, stacks, max_entries):
        self.stacks = stacks if enabled else None
        self.trace = collections.deque(self.trace or (), max_entries) if enabled else None

    def reset_peak(self, device):
        self.peak = sum(self.live.values())

    def stats(self, device):
        size = {"all": {"peak": 0 if device else self.peak, "current": sum(self.live.values())}}
        served = {"all": {"allocated": 0 if device else self.served}}
        return {"allocated_bytes": size, "reserved_bytes": size, "allocation": served}

    def snapshot(self):
        hasattr(sys.modules[__name__], "_inductor")
        is_old = __version__.startswith("2.1.")
        if self.stacks == "all" and is_old and not shutil.which("addr2line"):
            raise RuntimeError("PyTorch would hang here")
        segments = [
            {
                "device": 0,
                "address": address,
                "total_size": size,
                "segment_type": "large",
                "blocks": [
                    dict(address=address, size=size, requested_size=size, state="active_allocated")
                ],
            }
            for address, size in sorted(self.live.items())
        ]
        idle_trace = [{"action": "snapshot", "addr": 0, "size": 0}] * self.snapshots
        self.snapshots += 1
        return {"segments": segments, "device_traces": [list(self.trace or ()), idle_trace]}


allocator = _Allocator()
_queued_calls = []


def _init():
    while _queued_calls:
        _queued_calls.pop(0)()


class Tensor:
    """Rows of 1 MiB of float32."""

    __slots__ = ("grad", "grad_fn", "requires_grad", "shape", "size", "address", "base")
    layout = strided
    dtype = "torch.float32"
    is_nested = False

    def __init__(self, mebibytes, requires_grad=False, base=None, is_cuda=True):
        self.grad = self.grad_fn = self.address = None
        self.requires_grad, self.base = requires_grad, base
        self.shape, self.size = (mebibytes, 1 << 18), mebibytes << 20
        if is_cuda and not base:
            self.cuda()

    def __del__(self):
        if self.address and not sys.is_finalizing():
            allocator.free(self.address)

    def cuda(self):
        _init()
        self.address = allocator.allocate(self.size)

    def first_row(self):
        return Tensor(1, base=self)

    @property
    def is_cuda(self):
        return bool(Tensor.data_ptr(self))

    def data_ptr(self):
        return (self.base or self).address

    def dim(self):
        return len(self.shape)

    def element_size(self):
        return 4

    def storage_offset(self):
        return 0

    def get_device(self):
        return 0


_step_hooks = []


class Optimizer:
    def __init__(self, parameters):
        self.param_groups = [{"params": parameters}]
        self.state = {}

    def step(self):
        for parameter in self.param_groups[0]["params"]:
            if parameter not in self.state:
                self.state[parameter] = {"step": 1, "average": Tensor(2 * parameter.size >> 20)}
        for hook in _step_hooks:
            hook(self, (), {})


def __getattr__(name):
    if name != "_inductor":
        raise AttributeError(name)
    print("imported torch._inductor")


def is_grad_enabled():
    return True


def is_autocast_enabled():
    return False


def _disable_dynamo(function):
    function.is_disabled = True  # PyTorch's also marks it, which a bound method does not allow
    return function


def _record_memory_history(enabled="all", stacks="all", max_entries=None):
    _C._cuda_record_memory_history(enabled, "all", stacks, max_entries)


_C = SimpleNamespace(
    _cuda_record_memory_history=allocator.set_history,
    _cuda_attach_out_of_memory_observer=allocator.observers.append,
    _cuda_resetPeakMemoryStats=allocator.reset_peak,
    _cuda_memoryStats=allocator.stats,
    _current_graph_task_id=lambda: -1,
    _get_tracing_state=lambda: None,
    _dynamo=SimpleNamespace(eval_frame=SimpleNamespace(set_eval_frame=id, skip_code=id)),
    DisableTorchFunction=contextlib.nullcontext,
)
cuda = SimpleNamespace(
    init=_init,
    _lazy_call=_queued_calls.append,
    device_count=lambda: 2,
    current_device=lambda: 0,
    mem_get_info=lambda _: (allocator.free_bytes(), CAPACITY),
    get_device_properties=lambda _: SimpleNamespace(name="Stand-in", total_memory=CAPACITY),
    memory_stats_as_nested_dict=allocator.stats,
    reset_peak_memory_stats=lambda: _C._cuda_resetPeakMemoryStats(0),
    memory=SimpleNamespace(
        _record_memory_history=_record_memory_history, _snapshot=allocator.snapshot
    ),
)
autograd = SimpleNamespace(backward=lambda make_gradients: make_gradients())
compiler = SimpleNamespace(is_compiling=lambda: False)
distributed = SimpleNamespace(is_available=lambda: False)
optim = sys.modules["torch.optim"] = SimpleNamespace(Optimizer=Optimizer)
sys.modules["torch.optim.optimizer"] = SimpleNamespace(
    register_optimizer_step_post_hook=_step_hooks.append
)
