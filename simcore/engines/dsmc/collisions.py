"""Choosing pairs within each cell, and colliding them.

A group of cells takes turns: in each round, every cell that has candidates left tries one. The
pairs of a round share no particle, so drawing, testing and scattering them are separate loops
without unpredictable branches, in which the processor overlaps many pairs and their cache misses.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.layout import (
    ACCEPTED,
    CANDIDATES,
    DISTANCE,
    FETCH_FROM,
    GROUP,
    IDENTITY,
    LAST_PARTNER,
    OVERRUNS,
    RADIUS,
    REPEATS,
    STREAM_FROM,
    VIRIAL,
    Box,
    Gas,
    Index,
    Model,
    Tallies,
    Worker,
    block_start,
    branch,
)
from simcore.engines.dsmc.pairs import accelerate, difference, masses, poisson
from simcore.engines.dsmc.scattering import (
    dot,
    fill_with_points_in_disk,
    scatter_disks,
    scatter_spheres,
    sweep_squared,
)
from simcore.engines.dsmc.sorting import round_up
from simcore.engines.dsmc.subcells import regroup
from simcore.engines.kernels.instructions import first_set, prefetch, signed
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.random import as_fraction, below, fill_with_bits, random_bits, uniform
from simcore.model.state import Floats

BATCH = 64  # items, with one bit each in a word
MANY = 4096  # particles in a cell, up to which drawing a pair leaves 40 of 64 random bits
LEAD = 3  # layers of cells: about as far as particles stray between two reorderings


@kernel
def collide(
    gas: Gas,
    box: Box,
    model: Model,
    index: Index,
    tallies: Tallies,
    worker: Worker,
    block: int,
    key: np.uint64,
) -> None:
    """One step's collisions in a block of cells."""
    blocks, cells, stream = len(tallies.pair_totals), len(index.start) - 1, worker.stream
    stream[0] = branch(key, block)
    tally, end = tallies.pair_totals[block], block_start(block + 1, blocks, cells)
    waiting, lead = 0, LEAD * len(index.members) // box.cells[0]
    for cell in range(block_start(block, blocks, cells), end):
        begin = signed(index.start[np.uint64(cell)])
        count = signed(index.start[np.uint64(cell + 1)]) - begin
        if len(index.members) >= STREAM_FROM:
            for slot in range(begin + lead, begin + lead + count, 8):
                fetch_velocity(gas, slot)
        if count > 1:
            # No pair is faster than twice the cell's fastest particle.
            top_squared = 4.0 * round_up(index.census[0, np.uint64(cell)].fastest)
            majorant = sweep_squared(model, top_squared, 0.5 * gas.mass)
            mean = 0.5 * count * (count - 1) * model.rate * math.sqrt(majorant)
            left = poisson(mean, stream) if model.poisson else int(mean + uniform(stream))
            if left:
                if model.subcells != 1:
                    regroup(gas, box, model, index, worker, begin, begin + count)
                turn = worker.turns[np.uint64(waiting)]
                turn.begin, turn.count, turn.left, turn.majorant = begin, count, left, majorant
                waiting += 1
        while waiting == GROUP or (waiting and cell == end - 1):
            waiting = take_turns(gas, model, index, worker, waiting, tally)


@kernel
def take_turns(
    gas: Gas, model: Model, index: Index, worker: Worker, waiting: int, tally: Floats
) -> int:
    """Try candidates until half of the waiting cells are done. Returns how many are left."""
    if is_plain(gas, model):  # with constants for its settings, the compiler drops their branches
        plain = Gas(gas.table, gas.labels[:LAST_PARTNER], 3, False, gas.mass, gas.radius)
        return rounds(
            plain, Model(model.rate, False, 1, 0.0, 0.5, 1.0, 0.0), index, worker, waiting, tally
        )
    return rounds(gas, model, index, worker, waiting, tally)


@inline
def is_plain(gas: Gas, model: Model) -> bool:
    """Equal hard spheres, in whole cells."""
    hard = model.omega == 0.5 and model.alpha == 1.0
    equal = gas.dimensions == 3 and not gas.mixed
    return hard and equal and model.subcells == 1 and len(gas.labels) <= LAST_PARTNER


@inline
def rounds(
    gas: Gas, model: Model, index: Index, worker: Worker, waiting: int, tally: Floats
) -> int:
    enough = waiting // 2
    while waiting > enough:
        drawn, waiting = waiting, draw_pairs(gas, model, index, worker, waiting)
        accepted = select(gas, model, worker, drawn, tally)
        scatter(gas, model, worker, accepted, tally)
        tally[CANDIDATES] += drawn
        tally[ACCEPTED] += accepted
    return waiting


@inline
def draw_pairs(gas: Gas, model: Model, index: Index, worker: Worker, waiting: int) -> int:
    """In each waiting cell, any particle and another in its cell or sub-cell.

    Returns how many cells still have candidates.
    """
    fill_with_bits(worker.bits[: (waiting + 7) // 8 * 8], worker.stream)
    kept = 0
    for batch in range(0, waiting, BATCH):
        unfinished = 0
        for k in range(batch, min(batch + BATCH, waiting)):
            turn, pair = worker.turns[np.uint64(k)], worker.pairs[np.uint64(k)]
            begin, count = turn.begin, turn.count
            first, bits = below(count, worker.bits[np.uint64(k)])
            low, high = 0, signed(count)
            if model.subcells != 1:
                place = np.uint64(begin + first)
                low, high = signed(index.cell[place]), signed(index.rank[place])
            second, bits = below(high - low - 1, bits)
            second += low + (second + low >= first)
            if count > MANY:
                bits = random_bits(worker.stream)
            pair.i = i = index.members[np.uint64(begin + first)]
            pair.j = j = index.members[np.uint64(begin + second)]
            if len(index.members) >= FETCH_FROM:
                fetch_velocity(gas, i)
                fetch_velocity(gas, j)
            pair.threshold, pair.majorant = turn.majorant * as_fraction(bits) ** 2, turn.majorant
            turn.left -= 1
            unfinished |= (turn.left > 0) << (k - batch)
        kept = keep(worker.turns, batch, unfinished, kept)
    return kept


@inline
def keep(items: NDArray[Any], batch: int, chosen: int, kept: int) -> int:
    """Of the items from `batch` on, put those with a bit in `chosen` after the `kept` ones.

    Choosing as it goes would make a loop's stores depend on its loads, and hold up the next ones.
    """
    while chosen:
        items[np.uint64(kept)] = items[np.uint64(batch + first_set(np.uint64(chosen)))]
        chosen &= chosen - 1
        kept += 1
    return kept


@inline
def fetch_velocity(gas: Gas, slot: int) -> None:
    """Start to load it."""
    for axis in (0, 1, gas.dimensions - 1):
        prefetch(gas.table, (gas.dimensions + axis) * gas.table.shape[1] + slot)


@inline
def select(gas: Gas, model: Model, worker: Worker, drawn: int, tally: Floats) -> int:
    """Move the pairs that collide to the front, and count them."""
    accepted = overruns = 0
    for batch in range(0, drawn, BATCH):
        colliding = 0
        for k in range(batch, min(batch + BATCH, drawn)):
            pair = worker.pairs[np.uint64(k)]
            i, j = pair.i, pair.j
            g = difference(gas, gas.dimensions, i, j)
            sweep = sweep_squared(model, dot(g, g), masses(gas, i, j)[1])
            if gas.mixed:
                size = (gas.table[RADIUS, i] + gas.table[RADIUS, j]) / (2.0 * gas.radius)
                sweep *= (size * size) * (size * size if gas.dimensions == 3 else 1.0)
            colliding |= (sweep > pair.threshold) << (k - batch)
            overruns += sweep > pair.majorant
        accepted = keep(worker.pairs, batch, colliding, accepted)
    tally[OVERRUNS] += overruns
    return accepted


@inline
def scatter(gas: Gas, model: Model, worker: Worker, accepted: int, tally: Floats) -> None:
    if gas.dimensions == 3:
        fill_with_points_in_disk(worker.bits, accepted, worker.stream)
    for k in range(accepted):
        pair = worker.pairs[np.uint64(k)]
        i, j = pair.i, pair.j
        g = difference(gas, gas.dimensions, i, j)
        if gas.dimensions == 3:
            turned = scatter_spheres(g, model.alpha, worker.bits[k])
        else:
            turned = scatter_disks(g, worker.stream)
        change = (turned[0] - g[0], turned[1] - g[1], turned[2] - g[2])
        share, reduced_mass = masses(gas, i, j)
        accelerate(gas, i, change, share)
        accelerate(gas, j, change, share - 1.0)
        if len(gas.labels) > LAST_PARTNER:  # only these diagnostics need the positions
            apart = difference(gas, 0, i, j)
            tally[VIRIAL] += reduced_mass * dot(apart, change)
            identity, last = gas.labels[IDENTITY], gas.labels[LAST_PARTNER]
            tally[REPEATS] += last[i] == identity[j] and last[j] == identity[i]
            tally[DISTANCE] += math.sqrt(dot(apart, apart))
            last[i], last[j] = identity[j], identity[i]
