"""The few parts of PyTorch that the recorder touches, so that CI can test it without PyTorch.

Each tensor gets a segment of its own on a device of 1 GiB. tests/rig/run.sh tests the real one.
"""

import collections
import sys
import time
from types import SimpleNamespace

__version__ = "0.0.stand-in"
CAPACITY = 1 << 30
strided = "strided"


class OutOfMemoryError(RuntimeError):
    pass


class _Allocator:
    def __init__(self):
        self.live = {}
        self.peak = 0
        self.trace = None
        self.observers = []
        self.snapshots = 0

    def log(self, action, size, **fields):
        if self.trace is not None:
            frames = [{"filename": "train.py", "line": 1, "name": "main"}]
            time_us = time.time_ns() // 1000
            self.trace.append(
                dict(action=action, size=size, stream=0, time_us=time_us, frames=frames, **fields)
            )

    def allocate(self, size):
        free = CAPACITY - sum(self.live.values())
        if size > free:
            self.log("oom", size, device_free=free)
            for observer in self.observers:
                observer(0, size, CAPACITY, free)
            raise OutOfMemoryError
        address = next(a for a in range(CAPACITY, 1 << 50, CAPACITY) if a not in self.live)
        self.live[address] = size
        self.peak = max(self.peak, sum(self.live.values()))
        self.log("segment_alloc", size, addr=address)
        self.log("alloc", size, addr=address)
        return address

    def free(self, address):
        size = self.live.pop(address)
        for action in ("free_requested", "free_completed", "segment_free"):
            self.log(action, size, addr=address)

    def set_history(self, enabled, max_entries):
        self.trace = collections.deque(self.trace or (), max_entries) if enabled else None

    def reset_peak(self, device):
        self.peak = sum(self.live.values())

    def stats(self, device):
        peak = {"all": {"peak": 0 if device else self.peak}}
        return {"allocated_bytes": peak, "reserved_bytes": peak}

    def snapshot(self):
        hasattr(sys.modules[__name__], "_inductor")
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
    layout = strided
    device = SimpleNamespace(type="cuda", index=0)
    is_leaf = True
    grad = None
    address = None

    def __init__(self, mebibytes):
        _init()
        self.size = mebibytes << 20
        self.address = allocator.allocate(self.size)

    def __del__(self):
        if self.address and not sys.is_finalizing():
            allocator.free(self.address)

    def untyped_storage(self):
        return self

    def data_ptr(self):
        return self.address

    def nbytes(self):
        return self.size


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


def _disable_dynamo(function):
    function.is_disabled = True  # PyTorch's also marks it, which a bound method does not allow
    return function


def _record_memory_history(enabled="all", stacks="all", max_entries=None):
    _C._cuda_record_memory_history(enabled, max_entries)


_C = SimpleNamespace(
    _cuda_record_memory_history=allocator.set_history,
    _cuda_attach_out_of_memory_observer=allocator.observers.append,
    _cuda_resetPeakMemoryStats=allocator.reset_peak,
)
cuda = SimpleNamespace(
    init=_init,
    _lazy_call=_queued_calls.append,
    device_count=lambda: 2,
    get_device_properties=lambda _: SimpleNamespace(name="Stand-in", total_memory=CAPACITY),
    memory_stats_as_nested_dict=allocator.stats,
    reset_peak_memory_stats=lambda: _C._cuda_resetPeakMemoryStats(0),
    memory=SimpleNamespace(
        _record_memory_history=_record_memory_history, _snapshot=allocator.snapshot
    ),
)
distributed = SimpleNamespace(is_available=lambda: False)
optim = sys.modules["torch.optim"] = SimpleNamespace(Optimizer=Optimizer)
sys.modules["torch.optim.optimizer"] = SimpleNamespace(
    register_optimizer_step_post_hook=_step_hooks.append
)
