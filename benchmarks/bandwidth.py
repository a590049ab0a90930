"""The machine's own limits on one core: streaming through memory, and waiting for it."""

from collections.abc import Callable, Iterator
from functools import partial
from timeit import repeat

import numba
import numpy as np
from numpy.typing import NDArray

from benchmarks.rows import Row, Settings
from benchmarks.timing import one_core
from simcore.model.state import Floats

MEBIBYTE = 2**20
CACHE_LINE = 64

# From the second-level cache to far beyond the last.
WORKING_SETS = (MEBIBYTE // 2, 8 * MEBIBYTE, 64 * MEBIBYTE, 512 * MEBIBYTE)


@numba.njit
def drift(positions: Floats, velocities: Floats, sweeps: int) -> None:
    """The least that a time step can do: two reads and a write for each coordinate."""
    for _ in range(sweeps):
        for index in range(len(positions)):
            positions[index] += 0.1 * velocities[index]


@numba.njit
def chase(links: NDArray[np.int64], loads: int) -> int:
    """Follow links from line 0. Each load needs the one before, so none can overlap."""
    line = 0
    for _ in range(loads):
        line = links[line, 0]
    return line


def random_cycle(lines: int) -> NDArray[np.int64]:
    """Cache lines whose first words link all of them into one loop, in a random order."""
    order = np.random.default_rng(1).permutation(lines)
    links = np.zeros((lines, CACHE_LINE // 8), np.int64)
    links[order, 0] = np.roll(order, -1)
    return links


def rows(settings: Settings) -> Iterator[Row]:
    """Bandwidth and latency for working sets of several sizes."""
    sizes = WORKING_SETS[:2] if settings.quick else WORKING_SETS
    with one_core():
        for size in sizes:
            positions, velocities = np.ones((2, size // 16))
            sweeps = max(1, round(5e9 * settings.window / size))
            moved = 3 * positions.nbytes * sweeps
            times = _seconds(partial(drift, positions, velocities, sweeps), settings)
            speeds = [moved / seconds / 1e9 for seconds in times]
            yield Row(f"streaming, {size / MEBIBYTE:g} MiB", None, "GB/s", speeds)
        for size in sizes:
            loads = max(1, round(5e6 * settings.window))
            times = _seconds(partial(chase, random_cycle(size // CACHE_LINE), loads), settings)
            waits = [1e9 * seconds / loads for seconds in times]
            yield Row(f"latency, {size / MEBIBYTE:g} MiB", None, "ns/load", waits)


def _seconds(run: Callable[[], object], settings: Settings) -> list[float]:
    """The time of each repeat, after one that compiles and fills the caches."""
    return repeat(run, number=1, repeat=settings.repeats + 1)[1:]
