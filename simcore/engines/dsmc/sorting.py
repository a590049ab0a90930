"""A counting sort of the particles into cells, whose first pass also moves them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.flight import fly, locate
from simcore.engines.dsmc.layout import (
    CHUNK,
    FETCH_FROM,
    STREAM_FROM,
    Box,
    Gas,
    Index,
    Indices,
    Tallies,
    Worker,
    block_start,
)
from simcore.engines.dsmc.rooms import Rooms, find_rooms
from simcore.engines.dsmc.sifting import trace_chunk
from simcore.engines.dsmc.team import meet
from simcore.engines.dsmc.tracing import Course, admit
from simcore.engines.kernels.instructions import eight_at, prefetch
from simcore.engines.kernels.jit import inline, kernel
from simcore.model.state import Floats

_STRAY = 8192  # slots: most particles are within so many of their new ones


@inline
def abridge(square: float) -> np.uint32:
    """The upper half of a double that is not negative. It sorts as the double does."""
    return np.uint32(np.float64(square).view(np.uint64) >> np.uint64(32))


@inline
def round_up(abridged: np.uint32) -> float:
    """A double above all that `abridge` maps to `abridged`, by a millionth at most."""
    return np.uint64((np.uint64(abridged) + np.uint64(1)) << np.uint64(32)).view(np.float64)


@kernel
def move_and_count(
    gas: Gas,
    box: Box,
    course: Course | None,
    rooms: Rooms | None,
    index: Index,
    tallies: Tallies,
    worker: Worker,
    count: int,
    duration: float,
    key: np.uint64,
) -> int:
    """Fly the worker's particles, and find how many reach each cell, and the fastest of them.

    Returns the end of its slots. Those of the last worker take in the arrivals.
    """
    census, blocks = index.census[worker.number], len(tallies.wall_totals)
    for cell in range(len(census)):
        census[cell].count = census[cell].fastest = 0
    end = 0
    for block in range(worker.first_block, worker.end_block):
        flown = end = block_start(block + 1, blocks, count)
        if course is not None and course.opened and block == blocks - 1:
            end = admit(gas, course, worker, count, duration, key)
        for begin in range(block_start(block, blocks, count), end, CHUNK):
            cells = index.cell[begin : min(begin + CHUNK, end)]
            if course is None:
                fly(gas, box, worker, begin, cells, duration, key, 0, tallies.wall_totals[block])
            elif rooms is not None:
                if duration > 0.0 and begin < flown:
                    size = min(CHUNK, flown - begin)
                    trace_chunk(gas, course, worker, begin, size, duration, key, block)
                locate(gas, box, begin, cells, worker.speed_squared)
                find_rooms(gas, box, rooms, begin, cells)
                for k in range(len(cells)):
                    cells[k] = min(cells[k], np.uint32(len(census) - 1))
            enrol_chunk(gas, census, begin, cells, index.rank[begin:], worker.speed_squared)
    return end


@inline
def enrol_chunk(
    gas: Gas, census: NDArray[Any], begin: int, cells: Indices, ranks: Indices, squares: Floats
) -> None:
    count, whole = gas.table.shape[1], len(cells) - len(cells) % 8
    for k in range(0, whole, 8):
        eight = eight_at(cells, k)
        for lane in range(8):
            ranks[k + lane] = enrol(census[eight[lane]], squares[k + lane])
        row, column = 8 * k // CHUNK, begin + CHUNK + 8 * k % CHUNK
        if count >= FETCH_FROM and row < gas.axes + gas.dimensions:  # the next chunk loads
            for line in range(8):
                prefetch(gas.table, row * count + column + 8 * line)
    for k in range(whole, len(cells)):
        ranks[k] = enrol(census[cells[k]], squares[k])


@inline
def enrol(entry: Any, speed_squared: float) -> int:
    """Count a particle into a cell's census. Returns how many came before it."""
    rank = entry.count
    entry.count, entry.fastest = rank + 1, max(entry.fastest, abridge(speed_squared))
    return rank


@kernel
def allot_places(index: Index) -> None:
    """Turn each worker's counts into its first places in `members`. Pool `fastest` in worker 0."""
    census, place = index.census, 0
    for cell in range(census.shape[1]):
        index.start[cell] = place
        fastest = np.uint32(0)
        for worker in range(len(census)):
            entry = census[worker, cell]
            entry.count, place = place, place + entry.count
            fastest = max(fastest, entry.fastest)
        census[0, cell].fastest = fastest
    index.start[census.shape[1]] = place


@kernel
def list_members(index: Index, worker: Worker, begin: int, end: int) -> None:
    """Write each of the worker's slots into its place in `members`."""
    census, count = index.census[worker.number], len(index.cell)
    for first in range(begin, end, CHUNK):
        cells, ranks = index.cell[first : min(first + CHUNK, end)], index.rank[first:]
        for k in range(len(cells) if count >= STREAM_FROM else 0):
            prefetch(index.members, place_of(census, cells, ranks, k))
        whole = len(cells) - len(cells) % 4
        for k in range(0, whole, 4):  # loads first: see `eight_at`
            a, b = place_of(census, cells, ranks, k), place_of(census, cells, ranks, k + 1)
            c, d = place_of(census, cells, ranks, k + 2), place_of(census, cells, ranks, k + 3)
            prefetch(index.members, a + np.uint64(64))
            index.members[a], index.members[b] = first + k, first + k + 1
            index.members[c], index.members[d] = first + k + 2, first + k + 3
        for k in range(whole, len(cells)):
            index.members[place_of(census, cells, ranks, k)] = first + k


@inline
def place_of(census: NDArray[Any], cells: Indices, ranks: Indices, k: int) -> np.uint64:
    return census[cells[k]].count + ranks[k]


@kernel
def reorder(gas: Gas, index: Index, worker: Worker, count: int) -> None:
    """Store the first `count` members cell by cell, so that partners are close in memory."""
    for row in range(len(gas.table)):
        reorder_row(gas.table[row], index.members[:count], index.spare, worker)
    for row in range(len(gas.labels)):
        reorder_row(gas.labels[row], index.members[:count], index.cell, worker)


@inline
def reorder_row(row: NDArray[Any], members: Indices, spare: NDArray[Any], worker: Worker) -> None:
    team = len(worker.arrivals)
    begin, end = (
        block_start(worker.number, team, len(members)),
        block_start(worker.number + 1, team, len(members)),
    )
    own, sources, copies = row[begin:end], members[begin:end], spare[begin:end]
    whole = len(own) - len(own) % 8
    for k in range(0, whole, 8):
        prefetch(own, k + _STRAY)
        prefetch(copies, k + CHUNK)
        prefetch(sources, k + CHUNK)
        eight = eight_at(sources, k)
        for lane in range(8):
            copies[np.uint64(k + lane)] = row[eight[lane]]
    for k in range(whole, len(own)):
        copies[k] = row[sources[k]]
    meet(worker.arrivals, worker.number)
    for k in range(len(own)):
        own[k] = copies[k]
    meet(worker.arrivals, worker.number)
