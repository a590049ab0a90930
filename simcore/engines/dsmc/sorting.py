"""A counting sort of the particles into cells, whose first pass also moves them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc import layout
from simcore.engines.dsmc.cut_cells import CutCells, find_split_cells
from simcore.engines.dsmc.driving import shear_chunk
from simcore.engines.dsmc.emission import emit
from simcore.engines.dsmc.flight import fly, locate
from simcore.engines.dsmc.free_flight import trace_chunk
from simcore.engines.dsmc.layout import (
    CHUNK,
    CellIndex,
    Flight,
    GasSystem,
    GasTable,
    Indices,
    Worker,
)
from simcore.engines.dsmc.mesh_cells import find_parts
from simcore.engines.dsmc.mover import Mover, admit
from simcore.engines.dsmc.threads import wait_at_barrier
from simcore.engines.dsmc.zone_flight import fly_through_zones, locate_in_zones
from simcore.engines.kernels.instructions import eight_at, prefetch
from simcore.engines.kernels.jit import inline, kernel
from simcore.model.state import Floats

_STRAY = 8192  # slots: most particles are within so many of their new ones


@inline
def high_bits(square: float) -> np.uint32:
    """The upper half of a non-negative double, which sorts as the double does."""
    return np.uint32(np.float64(square).view(np.uint64) >> np.uint64(32))


@inline
def round_up(bits: np.uint32) -> float:
    """A double above all whose `high_bits` are `bits`, by a millionth at most."""
    return np.uint64((np.uint64(bits) + np.uint64(1)) << np.uint64(32)).view(np.float64)


@kernel
def move_and_count(
    system: GasSystem,
    mover: Mover | None,
    cuts: CutCells | None,
    totals: Floats,
    worker: Worker,
    flight: Flight,
    count: int,
) -> int:
    """Move the worker's particles, and find each cell's count and highest speed.

    Returns the end of the worker's slots. The last worker's include the arrivals.
    """
    gas, box, index = system.gas, system.box, system.cell_index
    counts, blocks = index.counts[worker.number], len(totals)
    for cell in range(len(counts)):
        counts[cell].count = counts[cell].fastest = 0
    end = 0
    for block in range(worker.first_block, worker.end_block):
        in_block = Flight(flight.duration, flight.key, block)
        flown = end = layout.block_start(block + 1, blocks, count)
        if mover is not None and mover.is_open and block == blocks - 1:
            end = admit(gas, mover, worker, flight, count)
            if len(mover.outgassing.rates):
                end = emit(gas, mover, worker, flight, end)
        for begin in range(layout.block_start(block, blocks, count), end, CHUNK):
            cells = index.cell[begin : min(begin + CHUNK, end)]
            if mover is None:
                fly(gas, box, worker, flight, begin, cells, 0, totals[block])
            elif cuts is not None:
                if flight.duration > 0.0 and begin < flown:
                    move_chunk(gas, mover, worker, in_block, begin, min(CHUNK, flown - begin))
                if gas.zone_row:
                    locate_in_zones(gas, mover.zones, worker, begin, cells)
                else:
                    locate(gas, box, begin, cells, worker.speed_squared)
                find_split_cells(gas, cuts, begin, cells)
                find_parts(gas, mover.meshes, cuts.split, begin, cells)
                for k in range(len(cells)):
                    cells[k] = min(cells[k], np.uint32(len(counts) - 1))
            bin_chunk(gas, counts, begin, cells, index.rank[begin:], worker.speed_squared)
    return end


@inline
def move_chunk(
    gas: GasTable, mover: Mover, worker: Worker, flight: Flight, begin: int, size: int
) -> None:
    if gas.zone_row:
        fly_through_zones(gas, mover, worker, flight, begin, size)
    elif mover.boundaries.high_faces[1].slide_speed:
        shear_chunk(gas, mover.boundaries.high_faces, flight.duration, begin, size)
    else:
        trace_chunk(gas, mover, worker, flight, begin, size)


@inline
def bin_chunk(
    gas: GasTable, counts: NDArray[Any], begin: int, cells: Indices, ranks: Indices, squares: Floats
) -> None:
    count, whole = gas.table.shape[1], len(cells) - len(cells) % 8
    for k in range(0, whole, 8):
        eight = eight_at(cells, k)
        for lane in range(8):
            ranks[k + lane] = bin_particle(counts[eight[lane]], squares[k + lane])
        row, column = 8 * k // CHUNK, begin + CHUNK + 8 * k % CHUNK
        if count >= layout.FETCH_FROM and row < gas.axes + gas.dimensions:  # the next chunk loads
            for line in range(8):
                prefetch(gas.table, row * count + column + 8 * line)
    for k in range(whole, len(cells)):
        ranks[k] = bin_particle(counts[cells[k]], squares[k])


@inline
def bin_particle(entry: Any, speed_squared: float) -> int:
    """Add a particle to a cell's count. Returns how many came before it."""
    rank = entry.count
    entry.count, entry.fastest = rank + 1, max(entry.fastest, high_bits(speed_squared))
    return rank


@kernel
def prefix_sum(index: CellIndex) -> None:
    """Turn each worker's counts into its first places in `members`. Pool `fastest` in worker 0."""
    counts, place = index.counts, 0
    for cell in range(counts.shape[1]):
        index.start[cell] = place
        fastest = np.uint32(0)
        for worker in range(len(counts)):
            entry = counts[worker, cell]
            entry.count, place = place, place + entry.count
            fastest = max(fastest, entry.fastest)
        counts[0, cell].fastest = fastest
    index.start[counts.shape[1]] = place


@kernel
def list_members(index: CellIndex, worker: Worker, begin: int, end: int) -> None:
    """Write each of the worker's slots into its place in `members`."""
    counts, count = index.counts[worker.number], len(index.cell)
    for first in range(begin, end, CHUNK):
        cells, ranks = index.cell[first : min(first + CHUNK, end)], index.rank[first:]
        for k in range(len(cells) if count >= layout.STREAM_FROM else 0):
            prefetch(index.members, place_of(counts, cells, ranks, k))
        whole = len(cells) - len(cells) % 4
        for k in range(0, whole, 4):  # loads first: see `eight_at`
            a, b = place_of(counts, cells, ranks, k), place_of(counts, cells, ranks, k + 1)
            c, d = place_of(counts, cells, ranks, k + 2), place_of(counts, cells, ranks, k + 3)
            prefetch(index.members, a + np.uint64(64))
            index.members[a], index.members[b] = first + k, first + k + 1
            index.members[c], index.members[d] = first + k + 2, first + k + 3
        for k in range(whole, len(cells)):
            index.members[place_of(counts, cells, ranks, k)] = first + k


@inline
def place_of(counts: NDArray[Any], cells: Indices, ranks: Indices, k: int) -> np.uint64:
    return counts[cells[k]].count + ranks[k]


@kernel
def reorder(gas: GasTable, index: CellIndex, worker: Worker, count: int) -> None:
    """Store the first `count` members cell by cell, so that partners are close in memory."""
    for row in range(len(gas.table)):
        reorder_row(gas.table[row], index.members[:count], index.spare, worker)
    for row in range(len(gas.labels)):
        reorder_row(gas.labels[row], index.members[:count], index.cell, worker)


@inline
def reorder_row(row: NDArray[Any], members: Indices, spare: NDArray[Any], worker: Worker) -> None:
    begin, end = layout.share_of(worker, len(members))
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
    wait_at_barrier(worker)
    for k in range(len(own)):
        own[k] = copies[k]
    wait_at_barrier(worker)
