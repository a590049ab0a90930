"""How kernels are compiled, and where they are cached.

The cache has a folder for each engine's sources and each processor, which keeps the nodes of a
cluster apart.
"""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding

from simcore.engines.kernels.numba_internals import compile_kernel, compile_piece, target_features

Function = TypeVar("Function", bound=Callable[..., Any])


def inline(function: Function) -> Function:
    """Compile a piece of a kernel into each of its callers. Python cannot call it."""
    return cast(Function, compile_piece(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    folder = cache_folder(Path(inspect.getfile(function)).parent)
    return cast(Function, compile_kernel(function, folder))


@cache
def cache_folder(sources: Path) -> Path:
    """Where the kernels that are written in the folder `sources` are kept."""
    digest = hashlib.sha256()
    for folder in (Path(__file__).parent, sources):
        for path in sorted(folder.glob("*.py")):
            digest.update(path.read_bytes())
    user_cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(user_cache, "simcore")
    return Path(root, f"{sources.name}-{digest.hexdigest()[:16]}-{_target()}")


@cache
def _target() -> str:
    """A short name for the instruction set, and for all else that shapes numba's output."""
    parts = (
        os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name(),
        target_features(),
        os.environ.get("NUMBA_BOUNDSCHECK", ""),
        numba.__version__,
    )
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:8]
