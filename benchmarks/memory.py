"""Bytes per particle: how much a fresh process grows when it builds an engine and runs it."""

import ctypes
import gc
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import TypeAlias

import simcore
from benchmarks.monte_carlo import Case
from benchmarks.rows import Row, Settings
from simcore.engines.base import Engine
from simcore.engines.dsmc.stepping import REORDER_EVERY

# Makes the caller's State for so many particles. Gives a function that builds and runs an engine.
Preparation: TypeAlias = Callable[[int], Callable[[], object]]

# A run of this size loads the kernels first, so that their code does not count.
REHEARSAL_PARTICLES = 30_000


def rows(settings: Settings) -> Iterator[Row]:
    """The memory that `EDMD` and `DSMC` hold after a run, and their peak."""
    cases: list[tuple[str, Preparation]] = [
        (f"EDMD, packing {packing:g}", partial(_event_driven, packing))
        for packing in settings.packings_or(0.05, 0.3, 0.7)
    ]
    cases.append(("DSMC", _monte_carlo))
    for particles in settings.sizes_or(100_000 if settings.quick else 1_000_000):
        for name, prepare in cases:
            with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as fresh:
                held, peak = fresh.submit(growth, prepare, particles).result()
            yield Row(f"{name}, held", particles, "bytes/particle", [held])
            yield Row(f"{name}, peak", particles, "bytes/particle", [peak])


def growth(prepare: Preparation, particles: int) -> tuple[float, float]:
    """The resident bytes per particle that a run leaves behind, and the most that it took."""
    prepare(REHEARSAL_PARTICLES)()
    run = prepare(particles)
    before = _resident()
    Path("/proc/self/clear_refs").write_text("5")  # restarts the peak from the present size
    engine = run()
    peak, held = _status("VmHWM"), _resident()
    del engine
    return (held - before) / particles, (peak - before) / particles


def _event_driven(packing: float, particles: int) -> Callable[[], Engine]:
    state = simcore.gas(particles, packing_fraction=packing, periodic=True)

    def run() -> Engine:
        engine = simcore.EDMD(state)
        while engine.collisions < particles:
            engine.advance(0.02 / packing)
        return engine

    return run


def _monte_carlo(particles: int) -> Callable[[], Engine]:
    case = Case(particles)
    state = case.state()

    def run() -> Engine:
        engine = case.engine(state)
        engine.advance(2 * REORDER_EVERY * case.time_step)
        return engine

    return run


def _resident() -> int:
    gc.collect()
    # Freed memory that malloc keeps would count as held, or hide an allocation that reuses it.
    ctypes.CDLL(None).malloc_trim(0)
    return _status("VmRSS")


def _status(name: str) -> int:
    (kibibytes,) = re.findall(rf"{name}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)
