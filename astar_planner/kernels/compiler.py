"""The decorators that turn Python into kernels.

Kernels allocate nothing; their callers pass every array. That lets reference counting be turned
off, which would otherwise halve the speed of any loop that passes tuples of arrays around.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable

from astar_planner.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# For narrow or unsigned array items: Numba would mix them with signed integers as floats.
widen = cast(Callable[[Any], int], np.int64)


_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INLINE_OPTIONS = {"forceinline": True, **_OPTIONS}

_compile_timer = event.TimingListener()
event.register("numba:compiler_lock", _compile_timer)


def seconds_compiling() -> float:
    """How long this process has spent compiling kernels or loading them."""
    return _compile_timer.duration if _compile_timer.done else 0.0


def kernel(function: Function) -> Function:
    """Called from Python: compiled on first use, cached, and run without the GIL."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(
        f"{function.__module__.partition('kernels.')[2]}.{function.__name__}"
    )
    return cast(Function, compiled)


def specialised(compiled: Function, *arguments: Any) -> Function:
    """A kernel for exactly these arguments' types, which it then no longer checks.

    Working out the types of nested tuples takes Numba as long as a short search takes.
    """
    if numba.config.DISABLE_JIT:
        return compiled
    return cast(Any, compiled).compile(tuple(map(numba.typeof, arguments)))


def inline(function: Function) -> Function:
    """Part of a kernel's hot loop."""
    return cast(Function, register_jitable(**INLINE_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """Called from kernels, and too large or too rare to copy into each."""
    # Left unsaid, `forceinline` is inherited from the caller, and compiles take half as long again.
    return cast(Function, register_jitable(forceinline=False, **_OPTIONS)(function))


_versions: dict[tuple[Callable[..., Any], type], Callable[..., Any]] = {}


def operation(declaration: Function) -> Function:
    """A function that a search space may define for itself. The choice is made at compile time."""

    @wraps(declaration)
    def call(space: Any, *arguments: Any) -> Any:
        return _versions.get((call, type(space)), declaration)(space, *arguments)

    @overload(call, jit_options=INLINE_OPTIONS, strict=False)
    @wraps(declaration)
    def _choose(space: Any, *_arguments: Any) -> Any:
        return _versions.get((call, space.instance_class), declaration)

    return cast(Function, call)


def defines(declared: Callable[..., Any], space_class: type) -> Callable[[Function], Function]:
    """Marks a space's version of an `operation`."""

    def register(function: Function) -> Function:
        _versions[declared, space_class] = function
        return function

    return register
