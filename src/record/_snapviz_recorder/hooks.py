"""Gets between a program and PyTorch where torch.compile, tensor modes and tracebacks see nothing.

A hook meets torch.compile in two ways. While a graph is traced, the hook must be no more than the
function that it replaces. Between graphs, every Python frame that starts is offered to the
compiler, so the hook's own frame is marked to be skipped, and it stops the offers while it works.
"""

from __future__ import annotations

import functools
import signal
import sys
import traceback
from typing import Any, Callable

from .peek import forget_classes
from .safety import guarded

Function = Callable[..., Any]


def _is_from_signal_handler(error: Exception) -> bool:
    handlers = (signal.getsignal(number) for number in signal.valid_signals())
    codes = {getattr(handler, "__code__", None) for handler in handlers}
    return any(frame.f_code in codes for frame, _ in traceback.walk_tb(error.__traceback__))


def _report(task: str, error: Exception) -> None:
    """Warns of it, unless the program's signal handler raised it. Then it is the program's."""
    if _is_from_signal_handler(error):
        raise error
    with guarded(task):
        raise error


class Hooks:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._frames = torch._C._dynamo.eval_frame
        self._is_compiling = vars(torch.compiler).get("is_compiling") or torch._utils.is_compiling

    def unseen(self, task: str, action: Function) -> Function:
        """`action`, as a hook may call it. If it fails, the result is None."""
        set_frame_handler = self._frames.set_eval_frame
        without_overrides = self._torch._C.DisableTorchFunction
        is_finalizing, tracing_state = sys.is_finalizing, self._torch._C._get_tracing_state

        def run(*args: Any) -> Any:
            # At the end this module's globals are gone, and torch.jit.trace would trace the action.
            if is_finalizing() or tracing_state():
                return None
            handler = set_frame_handler(None)
            try:
                with without_overrides():
                    return action(*args)
            except Exception as error:
                _report(task, error)
                error.__traceback__ = None  # its frames refer to the error, and to the program
                return None
            finally:
                forget_classes()
                set_frame_handler(handler)

        self._skip(run)
        return run

    def around(
        self, owner: object, name: str, before: Function, after: Function | None = None
    ) -> None:
        """Calls `before` with the function's arguments, and `after` once it has returned."""
        original = getattr(owner, name)
        is_compiling = self._is_compiling
        before = self.unseen(f"follow {name}", before)
        after = after and self.unseen(f"follow {name}", after)

        @functools.wraps(original)
        def hook(*args: Any, **kwargs: Any) -> Any:
            if is_compiling():
                return original(*args, **kwargs)
            try:
                before(args)
                result = original(*args, **kwargs)
                if after:
                    after()
                return result
            except BaseException as error:
                _set_traceback(error, error.__traceback__ and error.__traceback__.tb_next)
                raise

        self._skip(hook)
        setattr(owner, name, hook)

    def reroute_calls(self, kind: Any, routes: dict[int, Any], choose: Function) -> None:
        """Has a class's instances called through other functions than its `__call__`.

        `routes` has an entry for each instance's id, whose `shortcut` is that function. Where the
        shortcut is None, `choose` is given the entry and the arguments, and may return one.
        """
        original = kind.__call__
        is_compiling = self._is_compiling
        choose = self.unseen("follow a module's call", choose)

        @functools.wraps(original)
        def call(self: object, *args: Any, **kwargs: Any) -> Any:
            if is_compiling():
                return original(self, *args, **kwargs)
            try:
                entry = routes.get(id(self))
                route = entry and (entry.shortcut or choose(entry, args, kwargs))
                return (route or original)(self, *args, **kwargs)
            except BaseException as error:
                _set_traceback(error, error.__traceback__ and error.__traceback__.tb_next)
                raise

        self._skip(call)
        kind.__call__ = call

    def _skip(self, function: Function) -> None:
        frames, code = self._frames, function.__code__
        if hasattr(frames, "skip_code"):  # up to PyTorch 2.6
            frames.skip_code(code)
        else:
            skip, default = frames._FrameAction.SKIP, frames._FrameAction.DEFAULT
            frames.set_code_exec_strategy(code, frames._FrameExecStrategy(skip, default))


# Leaves a hook's frame out of a traceback, even if the exception's class forbids assignment. Before
# Python 3.11 a bare `raise` puts it back.
_set_traceback = BaseException.with_traceback
