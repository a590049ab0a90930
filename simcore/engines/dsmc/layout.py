"""The records that the kernels work on. The same types serve 2D and 3D, and compile once.

Particles and cells are each cut into the same number of blocks. That number depends only on the
gas. Random streams and tallies belong to blocks, and a thread takes whole blocks, so the number
of threads cannot change a result.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.resolution import MAX_SUBCELLS
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.lane_memory import aligned_zeros
from simcore.engines.kernels.lanes import WIDTH
from simcore.engines.kernels.random import GOLDEN_GAMMA, scramble
from simcore.model.state import Floats

Indices: TypeAlias = NDArray[np.uint32]
Stream: TypeAlias = NDArray[np.uint64]

PARTICLES_PER_BLOCK = 8_192
MAX_BLOCKS = 240
CACHE_LINE = 16  # words by which the counters of different threads are kept apart
CHUNK = 512  # particles moved together: their scratch stays in the first-level cache
GROUP = 128  # cells that try a candidate in one round
FETCH_FROM = 30_000  # particles; more outgrow the second-level cache, and are prefetched
STREAM_FROM = 200_000  # more outgrow the third too, and are loaded in order, ahead of use

MASS, RADIUS = -2, -1  # the last rows of a mixture's table
IDENTITY, LAST_PARTNER = 0, 1  # rows of the labels
CANDIDATES, ACCEPTED, OVERRUNS, REPEATS, DISTANCE, VIRIAL, DISSIPATED = range(7)  # of pair tallies
ENERGY = -1  # the last column of the wall tally; the others hold momentum
OUTSIDE = 2**32 - 1  # in place of a cell's number: -1, without its sign

# How many particles a cell holds, and the largest squared speed among them: see `high_bits`.
CELL_COUNT = np.dtype([("count", "u4"), ("fastest", "u4")], align=True)


class GasTable(NamedTuple):
    """The particles. Each has a slot: a column of both arrays.

    With open faces, there are spare slots at the end. A particle that has left keeps its slot until
    the next reordering, with NaN for its position.
    """

    table: Floats  # rows: position, velocity, the optional rows, and MASS and RADIUS
    labels: Indices  # rows: IDENTITY and, with pair diagnostics, LAST_PARTNER
    dimensions: int
    axes: int  # the rows of the position. A planar gas has one less than its dimensions
    mixed: bool  # whether the table has the rows MASS and RADIUS
    mass: float  # the smallest
    radius: float  # the largest
    rotation_row: int  # of the rotational energy; 0 for none
    species_row: int  # of the species' number; 0 for none
    zone_row: int  # of the zone's number; 0 on a uniform grid
    vibration_row: int  # of the first mode's energy
    modes: int  # the rows of vibrational energy


class Domain(NamedTuple):
    """The container and its cells."""

    sides: Floats
    periodic: NDArray[np.bool_]
    walls: Floats  # see `wall_table`
    cells: NDArray[np.int64]  # per axis; on a refined grid, the root zones
    divided: NDArray[np.bool_]  # the axes that sub-cells cut


class CollisionModel(NamedTuple):
    """The parameters of pair selection and scattering."""

    candidate_rate: float  # candidates per step, for each pair in a cell and unit of majorant
    poisson_candidates: bool  # the majorant frequency scheme; else no time counter
    subcells: int  # per divided axis, or ADAPTIVE
    cell_error: float  # in the viscosity, for adaptive sub-cells to remove
    per_cell: float  # the particles with which a cell has that error; 0 if with any number
    restitution: float
    tighten_from: float  # candidates per particle, from which a closer majorant saves time
    simple: bool  # hard spheres or disks, without rotation or vibration
    laws: NDArray[Any]  # [species, species]: see `molecules.LAW`
    majorants: Floats  # of `sigma_cr`, by squared speed; empty if the two are equal
    isotropic: bool  # every pair has an `alpha` of 1
    quanta: Floats  # [species, mode]: see `vibration`


class CellIndex(NamedTuple):
    """The list of the particles in each cell, rebuilt at every step."""

    # By slot: its cell, and how many of its worker's slots came into that cell before it.
    # `sort_subcells` then reuses both, by place in `members`.
    cell: Indices
    rank: Indices
    spare: Floats  # the memory of those two, which are free while the particles are reordered
    counts: NDArray[Any]  # [worker, cell]
    start: Indices  # by cell, and one more: its first place in `members`
    members: Indices  # slots, by cell
    claims: NDArray[np.int64]  # by block of cells: see `claim`
    collision_sums: NDArray[np.int64]  # see `FieldSums`
    bins: NDArray[np.int64]  # of the field sums, per axis
    zone_scales: Floats  # empty on a uniform grid
    in_box: NDArray[np.bool_]  # by zone; empty if there is no vessel


class GasSystem(NamedTuple):
    """The particles, their cells and their collision model, as the kernels take them."""

    gas: GasTable
    box: Domain
    model: CollisionModel
    cell_index: CellIndex


class Flight(NamedTuple):
    """The motion of the particles between two rounds of collisions."""

    duration: float
    key: np.uint64  # of its random streams
    block: int  # whose tallies receive the surface hits


class BlockTallies(NamedTuple):
    """Running totals for each block, without the weight."""

    wall_totals: Floats  # [block, axis, side, (momentum..., ENERGY)]
    pair_totals: Floats  # [block, (CANDIDATES, ...)]


class CellQueue(NamedTuple):
    """The cells that wait to try a candidate."""

    begin: Indices  # its first place in `CellIndex.members`
    population: Indices
    left: Floats  # candidates
    majorant: Floats  # squared


class Candidates(NamedTuple):
    """The candidates of a round."""

    i: Indices  # a place in `CellIndex.members`, and then its slot
    j: Indices
    threshold: Floats  # the `sigma_cr` above which it collides
    sigma_cr: Floats  # squared
    turned: Floats  # [component, pair]: the relative velocity after a collision


class Worker(NamedTuple):
    """One thread's share of the blocks, and its scratch memory."""

    number: int
    barrier: NDArray[np.int64]  # shared by all workers: see `threads`
    first_block: int
    end_block: int
    stream: Stream
    cell: Indices  # for a chunk; on a refined grid, the zones
    speed_squared: Floats  # for a chunk
    impacts: Floats  # for a chunk: the velocities that hit a mirror, or the times left in zones
    crossing: Indices  # for a chunk: the slots that are on their way through zones
    bins: NDArray[np.int64]  # for a chunk, in a sample
    listed: NDArray[np.int64]  # slots that are to be traced
    departures: Floats  # when each listed slot starts its flight
    queue: CellQueue
    pairs: Candidates
    bits: NDArray[np.uint64]  # random, for a round
    subcell_start: Indices


def resized(gas: GasTable, count: int, slots: int) -> GasTable:
    """Copy the first `count` slots into a table of `slots` slots."""
    table = aligned_zeros((len(gas.table), slots), np.float64)
    labels = np.zeros((len(gas.labels), slots), np.uint32)
    table[:, :count], labels[:, :count] = gas.table[:, :count], gas.labels[:, :count]
    return gas._replace(table=table, labels=labels)


def new_tallies(count: int, dimensions: int) -> BlockTallies:
    blocks = min(-(-count // PARTICLES_PER_BLOCK), MAX_BLOCKS)
    return BlockTallies(
        np.zeros((blocks, dimensions, 2, dimensions + 1)), np.zeros((blocks, DISSIPATED + 1))
    )


def new_workers(count: int, blocks: int, subcells: bool) -> list[Worker]:
    """Share the `blocks` among `count` workers with a common barrier."""
    barrier = np.zeros((count, CACHE_LINE), np.int64)
    return [_new_worker(number, barrier, blocks, subcells) for number in range(count)]


def _new_worker(number: int, barrier: NDArray[np.int64], blocks: int, subcells: bool) -> Worker:
    workers, length = len(barrier), GROUP + 2 * WIDTH
    begin, population, i, j = aligned_zeros((4, length), np.uint32)
    left, majorant, threshold, sigma_cr = aligned_zeros((4, length), np.float64)
    return Worker(
        number,
        barrier,
        first_block=blocks * number // workers,
        end_block=blocks * (number + 1) // workers,
        stream=np.zeros(CACHE_LINE, np.uint64),
        cell=np.zeros(CHUNK, np.uint32),
        speed_squared=aligned_zeros((CHUNK,), np.float64),
        impacts=aligned_zeros((CHUNK + WIDTH,), np.float64),
        crossing=np.zeros(CHUNK, np.uint32),
        bins=aligned_zeros((CHUNK,), np.int64),
        listed=np.zeros(CHUNK, np.int64),
        departures=np.zeros(CHUNK),
        queue=CellQueue(begin, population, left, majorant),
        pairs=Candidates(i, j, threshold, sigma_cr, aligned_zeros((3, length), np.float64)),
        bits=aligned_zeros((3 * GROUP,), np.uint64),
        subcell_start=np.empty(MAX_SUBCELLS + 1 if subcells else 0, np.uint32),
    )


@inline
def block_start(block: int, blocks: int, items: int) -> int:
    return items * block // blocks


@inline
def share_of(worker: Worker, items: int) -> tuple[int, int]:
    """The range of `items` that falls to this worker."""
    number, workers = worker.number, len(worker.barrier)
    return block_start(number, workers, items), block_start(number + 1, workers, items)


@inline
def branch(key: np.uint64, number: int) -> np.uint64:
    """The key of a random stream that is unrelated to those of other keys and numbers."""
    return scramble(key + np.uint64(number) * GOLDEN_GAMMA)


@inline
def species_at(gas: GasTable, slot: Any) -> int:
    return int(gas.table[gas.species_row, slot]) if gas.species_row else 0
