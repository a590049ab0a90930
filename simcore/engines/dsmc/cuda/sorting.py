"""A counting sort that stores the particles cell by cell, and within a cell by sub-cell.

Threads reach a cell in any order. Each particle then counts the keys below its own in that cell,
which gives it a place that does not depend on that order.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc import boundaries, resolution
from simcore.engines.dsmc.cuda.jit import cuda, inline, kernel, ported
from simcore.engines.dsmc.layout import Box, Gas, Model
from simcore.engines.dsmc.resolution import ADAPTIVE

Counts: TypeAlias = NDArray[np.int32]

FAN = 128  # counts that are added up into one of the next level
SLOTS = 1 << 32  # a key is its sub-cell times this, plus its slot

layer, adaptive_parts = ported(boundaries.layer), ported(resolution.adaptive_parts)


class Census(NamedTuple):
    """Which particles are in which cell, rebuilt at every step."""

    cell: Counts  # by slot
    arrival: Counts  # by slot: how many threads had reached its cell before
    population: Counts  # by cell; 0 between steps
    start: Counts  # by cell: its first place
    keys: NDArray[np.int64]  # by place, in the order of arrival
    partners: Counts  # [2, place], with sub-cells: the range in the cell from which it draws one


@kernel
def add_up(counts: Counts, sums: Counts) -> None:
    group = cuda.grid(1)
    if group < len(sums):
        total = 0
        for k in range(group * FAN, min((group + 1) * FAN, len(counts))):
            total += counts[k]
        sums[group] = total


@kernel
def allot_places(counts: Counts, group_starts: Counts, starts: Counts) -> None:
    """Each start is the sum of all the counts before it."""
    own = cuda.grid(1)
    if own < len(counts):
        place = group_starts[own // FAN]
        for k in range(own - own % FAN, own):
            place += counts[k]
        starts[own] = place


@inline
def subcell_of(gas: Gas, box: Box, model: Model, slot: int, count: int) -> int:
    """Sub-cells are numbered along a winding path, so that consecutive ones touch."""
    parts, axes, subcell = model.subcells, 0, 0
    if parts == ADAPTIVE:
        for axis in range(gas.dimensions):
            axes += int(box.divided[axis])
        parts = adaptive_parts(float(count), axes, model.cell_error)
    for axis in range(gas.dimensions):
        if box.divided[axis]:
            x, side, layers = gas.table[axis, slot], box.sides[axis], box.cells[axis]
            width = side / layers
            part = layer(x - layer(x, side, layers) * width, width, parts)
            subcell = subcell * parts + (parts - 1 - part if subcell & 1 else part)
    return subcell


@kernel
def list_keys(gas: Gas, box: Box, model: Model, census: Census) -> None:
    slot = cuda.grid(1)
    if slot < len(census.cell):
        cell, subcell = census.cell[slot], 0
        if model.subcells != 1:
            subcell = subcell_of(gas, box, model, slot, census.population[cell])
        census.keys[census.start[cell] + census.arrival[slot]] = subcell * SLOTS + slot


@inline
def count_below(keys: NDArray[np.int64], begin: int, count: int, bound: int) -> int:
    below = 0
    for place in range(begin, begin + count):
        below += int(keys[place] < bound)
    return below


@kernel
def reorder(gas: Gas, ordered: Gas, census: Census) -> None:
    """Copy each particle to its place. One that is alone in its sub-cell looks in the next ones."""
    listed = cuda.grid(1)
    if listed >= len(census.keys):
        return
    key = census.keys[listed]
    slot = key & (SLOTS - 1)
    begin, count = census.start[census.cell[slot]], census.population[census.cell[slot]]
    place = begin + count_below(census.keys, begin, count, key)
    for row in range(gas.table.shape[0]):
        ordered.table[row, place] = gas.table[row, slot]
    for row in range(gas.labels.shape[0]):
        ordered.labels[row, place] = gas.labels[row, slot]
    if census.partners.shape[1] == len(census.keys):
        low = count_below(census.keys, begin, count, key - slot)
        high = count_below(census.keys, begin, count, key - slot + SLOTS)
        alone = int(high - low == 1)
        census.partners[0, place] = max(low - alone, 0)
        census.partners[1, place] = min(high + alone, count)
