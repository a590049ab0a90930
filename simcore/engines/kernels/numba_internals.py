"""All that simcore uses of numba beyond its documented interface.

pyproject.toml bounds numba's version for this module's sake, and its tests say what must hold.

numba's own cache checks only the file that defines a function, not those of its callees. Two
processes can race for its index, and a damaged file stays an error until it is deleted. So a
dispatcher gets a store of ours: one file for each signature, with a checksum, and with no lock.
"""

import hashlib
import logging
import pickle
import sys
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import codegen, compiler, serialize

from simcore.storage.memo import recall, remember

# No fast-math: a trajectory must not depend on the processor. Without numba's runtime (`_nrt`)
# arrays are not reference-counted, and cannot be allocated: callers pass in all the memory.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
UNCALLABLE: dict[str, Any] = {"no_cpython_wrapper": True}


def host_features() -> str:
    return str(codegen.get_host_cpu_features())


def cache_in(folder: Path, dispatcher: Any) -> None:
    """Keep what `dispatcher` compiles in `folder`."""
    if hasattr(dispatcher, "py_func"):  # not so under NUMBA_DISABLE_JIT
        dispatcher._cache = _Store(folder, dispatcher.py_func)


class _Store:
    """What a dispatcher asks of its cache."""

    def __init__(self, folder: Path, function: Any) -> None:
        self.cache_path = folder
        self._name = f"{function.__module__}.{function.__qualname__}"

    def _path(self, signature: Any) -> Path:
        key = f"{signature} {sys.implementation.cache_tag}".encode()
        return self.cache_path / f"{self._name}-{hashlib.sha256(key).hexdigest()[:16]}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (stored := recall(self._path(signature))) is None:
            return None
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            return
        if failure := remember(self._path(signature), serialize.dumps(result._reduce())):
            _complain(f"{self.cache_path.parent}: {failure.strerror}")

    def flush(self) -> None:
        """Nothing here can be out of date: the folder is named after the sources."""


@cache
def _complain(cause: str) -> None:
    logging.getLogger("simcore").warning(
        "warning: compiled code cannot be kept in %s. Every job will compile again, until "
        "NUMBA_CACHE_DIR names a folder that is open to writing",
        cause,
    )
