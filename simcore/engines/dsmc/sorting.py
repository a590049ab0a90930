"""A counting sort of the particles into cells, whose first pass also moves them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.flight import fly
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
from simcore.engines.dsmc.team import meet
from simcore.engines.kernels.instructions import eight_at, prefetch
from simcore.engines.kernels.jit import inline, kernel
from simcore.model.state import Floats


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
    rooms: Rooms | None,
    index: Index,
    tallies: Tallies,
    worker: Worker,
    duration: float,
    key: np.uint64,
) -> None:
    """Fly the worker's particles, and find how many reach each cell, and the fastest of them."""
    census = index.census[worker.number]
    for cell in range(len(census)):
        census[cell].count = census[cell].fastest = 0
    blocks, count = len(tallies.wall_totals), len(index.cell)
    for block in range(worker.first_block, worker.end_block):
        block_end = block_start(block + 1, blocks, count)
        for begin in range(block_start(block, blocks, count), block_end, CHUNK):
            cells = index.cell[begin : min(begin + CHUNK, block_end)]
            fly(gas, box, worker, begin, cells, duration, key, 0, tallies.wall_totals[block])
            if rooms is not None:
                find_rooms(gas, box, rooms, begin, cells)
            enrol_chunk(gas, census, begin, cells, index.rank[begin:], worker.speed_squared)


@inline
def enrol_chunk(
    gas: Gas, census: NDArray[Any], begin: int, cells: Indices, ranks: Indices, squares: Floats
) -> None:
    count, whole = gas.table.shape[1], len(cells) - len(cells) % 8
    for k in range(0, whole, 8):
        eight = eight_at(cells, k)
        for lane in range(8):
            ranks[k + lane] = enrol(census[eight[lane]], squares[k + lane])
            if count >= FETCH_FROM:  # meanwhile the next chunk loads
                prefetch(gas.table, min(lane, len(gas.table) - 1) * count + begin + CHUNK + k)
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
def list_members(index: Index, tallies: Tallies, worker: Worker) -> None:
    """Write each of the worker's slots into its place in `members`."""
    census = index.census[worker.number]
    blocks, count = len(tallies.wall_totals), len(index.cell)
    begin = block_start(worker.first_block, blocks, count)
    end = block_start(worker.end_block, blocks, count)
    for first in range(begin, end, CHUNK):
        cells, ranks = index.cell[first : min(first + CHUNK, end)], index.rank[first:]
        for k in range(len(cells) if count >= STREAM_FROM else 0):
            prefetch(index.members, place_of(census, cells, ranks, k))
        whole = len(cells) - len(cells) % 4
        for k in range(0, whole, 4):  # loads first: see `eight_at`
            a, b = place_of(census, cells, ranks, k), place_of(census, cells, ranks, k + 1)
            c, d = place_of(census, cells, ranks, k + 2), place_of(census, cells, ranks, k + 3)
            index.members[a], index.members[b] = first + k, first + k + 1
            index.members[c], index.members[d] = first + k + 2, first + k + 3
        for k in range(whole, len(cells)):
            index.members[place_of(census, cells, ranks, k)] = first + k


@inline
def place_of(census: NDArray[Any], cells: Indices, ranks: Indices, k: int) -> np.uint64:
    return census[cells[k]].count + ranks[k]


@kernel
def reorder(gas: Gas, index: Index, worker: Worker) -> None:
    """Store the particles cell by cell, so that partners are close in memory."""
    for row in range(len(gas.table)):
        reorder_row(gas.table[row], index.members, index.spare, worker)
    for row in range(len(gas.labels)):
        reorder_row(gas.labels[row], index.members, index.cell, worker)


@inline
def reorder_row(row: NDArray[Any], members: Indices, spare: NDArray[Any], worker: Worker) -> None:
    team = len(worker.arrivals)
    begin, end = (
        block_start(worker.number, team, len(row)),
        block_start(worker.number + 1, team, len(row)),
    )
    own, sources, copies = row[begin:end], members[begin:end], spare[begin:end]
    for k in range(len(own)):
        copies[k] = row[sources[k]]
    meet(worker.arrivals, worker.number)
    for k in range(len(own)):
        own[k] = copies[k]
    meet(worker.arrivals, worker.number)
