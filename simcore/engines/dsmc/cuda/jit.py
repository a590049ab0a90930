"""How kernels are compiled for the GPU and launched, and how they borrow the CPU's formulas."""

import inspect
import math
import os
import warnings
from collections.abc import Callable
from copy import copy
from functools import cache
from types import FunctionType
from typing import Any, TypeVar, cast

import numba.cuda
import numpy as np
from numba.extending import is_jitted

from simcore.engines.kernels.instructions import signed

Function = TypeVar("Function", bound=Callable[..., Any])

cuda: Any = numba.cuda  # its type stubs do not describe what a kernel may do
THREADS_PER_BLOCK = 128


def inline(function: Function) -> Function:
    """Compile a piece of a kernel."""
    return cast(Function, cuda.jit(device=True)(function))


def kernel(function: Callable[..., None]) -> Any:
    """Compile a function that every thread of a launch runs."""
    return cuda.jit(function)


@inline
def _signed(number: Any) -> Any:
    return np.int64(number)


_SUBSTITUTES: dict[Any, Any] = {signed: _signed, np.floor: math.floor}  # for what only a CPU has


def ported(function: Function) -> Function:
    """A piece of a CPU kernel, and the pieces that it calls, compiled from the same source."""
    return cast(Function, _ported(function))


@cache
def _ported(function: Any) -> Any:
    if function in _SUBSTITUTES:
        return _SUBSTITUTES[function]
    source = inspect.unwrap(function)
    used = {name: source.__globals__.get(name) for name in source.__code__.co_names}
    callees = {
        name: _ported(value)
        for name, value in used.items()
        if is_jitted(value) or (callable(value) and value in _SUBSTITUTES)
    }
    return inline(FunctionType(source.__code__, source.__globals__ | callees))


def launcher(function: Any, threads: int, *example: Any) -> Callable[..., None]:
    """A kernel compiled for arguments like `example`, to be run by at least so many threads."""
    compiled = function.specialize(*example)
    if os.environ.get("NUMBA_ENABLE_CUDASIM") == "1":  # where a kernel holds one launch size
        compiled = copy(compiled)
    with warnings.catch_warnings():  # that a small gas does not fill the GPU
        warnings.filterwarnings("ignore", "(?s).*under-utilization")
        blocks = -(-threads // THREADS_PER_BLOCK)
        return cast(Callable[..., None], compiled[blocks, min(threads, THREADS_PER_BLOCK)])
