"""All that simcore uses of numba beyond its documented interface.

pyproject.toml bounds numba's version for this module's sake, and its tests say what must hold.

numba's own cache checks only the file that defines a function, not those of its callees. Two
processes can race for its index, and a damaged file stays an error until it is deleted. So a
dispatcher gets a store of ours: one file for each signature, with a checksum, and with no lock.
"""

import gc
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import codegen, compiler, serialize, types

from simcore.storage.memo import recall, remember

# No fast-math: a trajectory must not depend on the processor. Without numba's runtime (`_nrt`)
# arrays are not reference-counted, and cannot be allocated: callers pass in all the memory.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


class _Piece(codegen.JITCodeLibrary):
    """The code of a function that is only ever compiled into others.

    numba would optimise it and make machine code of it, and then again for each level of callers.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes, builder = self._codegen._function_pass_manager()
        for function in module.functions:
            if not function.is_declaration:
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _PieceCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Piece(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        # A dispatcher knows each version by a built-in function, which here nothing ever calls.
        name = object().__sizeof__
        self.state.targetctx.insert_user_function(name, result.fndesc, [result.library])
        return result._replace(entry_point=name)


class _KernelCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Compile without garbage collection, which would search millions of live objects."""
        was_on = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_on:
                gc.enable()


def compile_piece(function: Any, inlined: bool = True) -> Any:
    """A dispatcher that only kernels can call, and into which it is compiled."""
    options: dict[str, Any] = OPTIONS | {
        "no_cpython_wrapper": True,
        "pipeline_class": _PieceCompiler,
    }
    return _without_literals(numba.njit(forceinline=inlined, **options)(function))


def _without_literals(dispatcher: Any) -> Any:
    """Make one compiled version serve every constant that a function is called with."""
    if hasattr(dispatcher, "py_func"):  # not so under NUMBA_DISABLE_JIT
        template = dispatcher.get_call_template
        dispatcher.get_call_template = lambda kinds, named: template(
            tuple(map(types.unliteral, kinds)), named
        )
    return dispatcher


def compile_kernel(function: Any, folder: Path, imported: Callable[[], str]) -> Any:
    """A dispatcher that keeps what it compiles in `folder`.

    `imported` describes what else the code depends on. It is asked at the first call. Another
    kernel that calls it gets a piece, so that machine code is made only of the outermost one.
    """
    dispatcher = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **OPTIONS)(function)
    if hasattr(dispatcher, "py_func"):
        dispatcher._cache = _Store(folder, function, imported)
        piece = compile_piece(function, inlined=False)
        dispatcher.get_call_template = piece.get_call_template
        dispatcher.get_overload = piece.get_overload
    return dispatcher


def target_features() -> str:
    """The instruction sets that numba compiles for."""
    chosen = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
    return str(codegen.get_host_cpu_features() if chosen is None else chosen)


class _Store:
    """The cache of a dispatcher, with the methods that numba calls."""

    def __init__(self, folder: Path, function: Any, imported: Callable[[], str]) -> None:
        self.cache_path = folder
        self._imported = cache(imported)
        self._name = f"{function.__module__}.{function.__qualname__}"

    def _path(self, signature: Any) -> Path:
        key = f"{signature} {sys.implementation.cache_tag} {self._imported()}".encode()
        return self.cache_path / f"{self._name}-{hashlib.sha256(key).hexdigest()[:16]}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (stored := recall(self._path(signature))) is None:
            return None
        # numba would first register all that it can compile, which takes longer than a short job.
        if b"NRT_" in stored:
            context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            return
        if failure := remember(self._path(signature), serialize.dumps(result._reduce())):
            _complain(f"{self.cache_path.parent}: {failure.strerror}")

    def flush(self) -> None:
        """Nothing here can be out of date: the folder and the file are named after the sources."""


@cache
def _complain(cause: str) -> None:
    logging.getLogger("simcore").warning(
        "warning: compiled code cannot be kept in %s. Every job will compile again, until "
        "NUMBA_CACHE_DIR names a folder that is open to writing",
        cause,
    )
