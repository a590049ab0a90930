"""Cut and split cells at meshes.

A cell's open volume is the mean open length of a lattice of lines across it, each traced exactly.
Where a thin panel divides a cell, each part has a seed: a particle belongs to the first that it can
see. So particles on opposite sides of the panel do not collide.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc import meshes as tracing
from simcore.engines.dsmc.layout import GasTable
from simcore.engines.dsmc.mesh_tree import Meshes, meshes_of
from simcore.engines.dsmc.meshes import NO_TRIANGLE, first_crossing, label_along, next_crossing
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.vectors import Vector, plus
from simcore.model.bodies.primitives import Indices
from simcore.model.geometry import Cartesian
from simcore.model.setup import Setup
from simcore.model.state import Floats

# Fibonacci lattices, as lines and stride: to choose the axis, for collisions, and for the fields.
_PILOT, COARSE, FINE = (8, 5), (55, 34), (233, 144)
_INSET = 1e-6  # of a cell, so that no line starts in a triangle that lies on the cell's face
_JITTER = 1.4142135e-3, 1.7320508e-3  # of the lines' spacing, to keep them off shared edges
_GOLDEN = (math.sqrt(5) - 1) / 2
_MOST_PARTS, _MOST_SAMPLES = 6, 2048  # in a cell
_LARGE_PART = 1 / 8  # of the open volume. A smaller part stays joined to one that it is open to
_LEAST_SHARE = 0.004  # of a cell: a corner that may lie between the lines


class MeshCut(NamedTuple):
    """How meshes cut a list of cells."""

    shares: Floats  # by cell: the open fraction of its volume
    split: Indices  # the cell of each seed, in order
    seeds: Floats  # [seed, (x, y, z, its part's fraction of the cell's open volume)]

    def shares_of_pieces(self, extra: Sequence[tuple[int, Any]], layers: int) -> Floats:
        """The `shares` of the cells, and then of the cell of each `extra` piece: see `cutting.Cut`.

        None is less than the lines can resolve, as collision rates divide by them.
        """
        shares = np.maximum(self.shares, _LEAST_SHARE).reshape(-1, layers)
        return np.append(shares, shares[[column for column, _ in extra]])


class SplitCells(NamedTuple):
    """The cells that meshes split, as kernels take them."""

    first: NDArray[np.int32]  # by cell, and two more: its first seed. Empty if none is split
    seeds: Floats  # [seed, (x, y, z, the number of its part among all cells)]


NO_CUT = MeshCut(np.zeros(0), np.zeros(0, np.int64), np.zeros((0, 4)))


def split_cells(volume_ratios: Floats, cut: MeshCut) -> tuple[Floats, SplitCells]:
    """The volume ratios with those of the new parts, and the table that finds a particle's part."""
    later = np.diff(cut.split, prepend=-1) == 0  # a cell's first part keeps the cell's number
    numbers = np.where(later, len(volume_ratios) + np.cumsum(later) - 1, cut.split)
    ratios = np.append(volume_ratios, np.zeros(later.sum()))
    ratios[numbers] = volume_ratios[cut.split] / np.maximum(cut.seeds[:, 3], _LEAST_SHARE)
    first = np.searchsorted(cut.split, np.arange(len(cut.shares) + 2 if len(cut.split) else 0))
    return ratios, SplitCells(first.astype(np.int32), np.column_stack([cut.seeds[:, :3], numbers]))


@inline
def find_parts(gas: GasTable, meshes: Meshes, split: SplitCells, begin: int, cells: Any) -> None:
    """For the slots from `begin`, replace each split cell in `cells` by the part that holds it."""
    for k in range(len(cells) if len(split.first) else 0):
        cell = min(np.uint64(cells[k]), np.uint64(len(split.first) - 2))
        first, end = split.first[cell], split.first[cell + np.uint64(1)]
        if first < end:
            seeds = split.seeds[first:end]
            place = gas.table[0, begin + k], gas.table[1, begin + k], gas.table[2, begin + k]
            cells[k] = np.int32(seeds[max(_first_seen(meshes, seeds, place), 0), 3])


@inline
def _point(row: Floats) -> Vector:
    return row[0], row[1], row[2]


@inline
def _first_seen(meshes: Meshes, seeds: Floats, place: Vector) -> int:
    """The number of the first seed that no triangle hides from `place`, or -1."""
    for number in range(len(seeds)):
        way = plus(_point(seeds[number]), place, -1.0)
        if first_crossing(meshes, place, way, 1.0, 0.0)[1] == NO_TRIANGLE:
            return number
    return -1


def touched_cells(meshes: Meshes, low: Floats, high: Floats) -> NDArray[np.bool_]:
    """Whether a triangle may reach into each cell with these corners."""
    return np.isnan(_whole_shares(meshes, low, high))


def _whole_shares(meshes: Meshes, low: Floats, high: Floats) -> Floats:
    """1 for a cell in the gas, 0 for one in a solid, and NaN if a triangle may reach into it."""
    shares = np.ones(len(low))
    if len(meshes.nodes):
        _classify(meshes, np.ascontiguousarray(low), np.ascontiguousarray(high), shares)
    return shares


@kernel
def _classify(meshes: Meshes, low: Floats, high: Floats, shares: Floats) -> None:
    for cell in range(len(shares)):
        half = plus((0.0, 0.0, 0.0), plus(_point(high[cell]), _point(low[cell]), -1.0), 0.5)
        centre = plus(_point(low[cell]), half, 1.0)
        if tracing.touches(meshes, centre, half):
            shares[cell] = np.nan
        elif tracing.label_at(meshes, centre):
            shares[cell] = 0.0


def cut_cells(meshes: Meshes, low: Floats, high: Floats, lattice: tuple[int, int]) -> MeshCut:
    """Cut the cells with these corners. Only on the COARSE lattice are they split too."""
    shares = _whole_shares(meshes, low, high)
    if not len(cells := np.flatnonzero(np.isnan(shares))):
        return NO_CUT._replace(shares=shares)
    found, parts = np.zeros(len(cells)), _MOST_PARTS * (lattice == COARSE)
    seeds, samples = np.zeros((len(cells), parts, 4)), np.zeros((_MOST_SAMPLES, 4))
    _cut(meshes, low[cells], (high - low)[cells], lattice, samples, found, seeds)
    shares[cells], used = found, seeds[..., 3] > 0
    used &= used.sum(axis=1, keepdims=True) > 1
    return MeshCut(shares, cells[np.nonzero(used)[0]], seeds[used])


def cut_grid(
    setup: Setup, box: Sequence[float], counts: Sequence[int], lattice: tuple[int, int]
) -> MeshCut:
    """Cut a uniform grid. Do not edit the cached result."""
    return _cut_grid(tuple(setup.obstacles.items()), tuple(box), tuple(counts), lattice)


@lru_cache(maxsize=4)
def _cut_grid(
    obstacles: Any, box: tuple[float, ...], counts: tuple[int, ...], lattice: tuple[int, int]
) -> MeshCut:
    meshes = meshes_of(Setup(Cartesian((False,) * 3), obstacles=dict(obstacles)), box)
    widths = np.divide(box, counts)
    first = np.clip(np.floor(meshes.low / widths), 0, counts).astype(np.int64)
    last = np.clip(np.ceil(meshes.high / widths), 0, counts).astype(np.int64)
    indices = np.indices((last - first).tolist()).reshape(3, -1).T + first
    cut = cut_cells(meshes, indices * widths, (indices + 1) * widths, lattice)
    return among_all(cut, np.ravel_multi_index(tuple(indices.T), counts), math.prod(counts))


def among_all(cut: MeshCut, cells: Indices, count: int) -> MeshCut:
    """The `cut` of some `cells`, as one of all the `count` cells of a grid."""
    shares = np.ones(count)
    shares[cells] = cut.shares
    return MeshCut(shares, cells[cut.split], cut.seeds)


@kernel
def _cut(
    meshes: Meshes,
    low: Floats,
    widths: Floats,
    lattice: tuple[int, int],
    samples: Floats,
    shares: Floats,
    seeds: Floats,
) -> None:
    for cell in range(len(shares)):
        corner = plus(_point(low[cell]), _point(widths[cell]), _INSET)
        sides = plus(_point(widths[cell]), _point(widths[cell]), -2.0 * _INSET)
        best, most = 0, -1
        for axis in range(3):  # the lines should cross the surface, and not run along it
            met = 0
            for line in range(_PILOT[0]):
                start, way = _line(corner, sides, axis, line, _PILOT)
                met += first_crossing(meshes, start, way, 1.0, 0.0)[1] != NO_TRIANGLE
            if met > most:
                best, most = axis, met
        shares[cell], count = _trace_lines(meshes, corner, sides, best, lattice, samples)
        if count and seeds.shape[1]:
            _find_seeds(meshes, samples[:count], seeds[cell])


@inline
def _line(
    corner: Vector, sides: Vector, axis: int, line: int, lattice: tuple[int, int]
) -> tuple[Vector, Vector]:
    """The start of a line across a cell along `axis`, and the vector to its end."""
    lines, stride = lattice
    u, v = (line + 0.5 + _JITTER[0]) / lines, (line * stride % lines + 0.5 + _JITTER[1]) / lines
    at = (0.0, u, v) if axis == 0 else (v, 0.0, u) if axis == 1 else (u, v, 0.0)
    start = plus(corner, (at[0] * sides[0], at[1] * sides[1], at[2] * sides[2]), 1.0)
    return start, (sides[0] * (axis == 0), sides[1] * (axis == 1), sides[2] * (axis == 2))


@inline
def _trace_lines(
    meshes: Meshes,
    corner: Vector,
    sides: Vector,
    axis: int,
    lattice: tuple[int, int],
    samples: Floats,
) -> tuple[float, int]:
    """The open fraction of a cell, and the number of `samples` that it has filled in.

    A sample is a point in an open stretch of a line, and that stretch's length.
    """
    last = _line(corner, sides, axis, 0, lattice)[0]
    at_start, total, count = tracing.label_at(meshes, last), 0.0, 0
    for line in range(lattice[0]):
        start, way = _line(corner, sides, axis, line, lattice)
        at_start ^= label_along(meshes, last, plus(start, last, -1.0), 1.0)
        last, label, since = start, at_start, 0.0
        crossing = first_crossing(meshes, start, way, 1.0, 0.0)
        while True:
            length = 0.0 if label else crossing[0] - since
            total += length
            if length > _INSET and count < len(samples):
                point = plus(start, way, since + length * ((0.5 + count * _GOLDEN) % 1.0))
                row, count = samples[count], count + 1
                row[0], row[1], row[2], row[3] = point[0], point[1], point[2], length
            if crossing[1] == NO_TRIANGLE:
                break
            label, since = label ^ meshes.labels[crossing[1]], crossing[0]
            crossing = next_crossing(meshes, start, way, 1.0, 0.0, crossing)
    return total / lattice[0], count


@inline
def _find_seeds(meshes: Meshes, samples: Floats, seeds: Floats) -> None:
    """Choose seeds among the samples, and give each its fraction. Unused ones are left with 0."""
    count, longest = 1, 0
    for k in range(len(samples)):
        longest = k if samples[k, 3] > samples[longest, 3] else longest
    _copy(samples[longest], seeds[0])
    for sample in samples:
        if count < len(seeds) and _first_seen(meshes, seeds[:count], _point(sample)) < 0:
            _copy(sample, seeds[count])
            count += 1
    _weigh(meshes, samples, seeds, count)
    kept = 1
    for number in range(1, count):
        large = seeds[number, 3] >= _LARGE_PART
        if large or not _joined(meshes, samples, seeds[number : number + 1], seeds[:kept]):
            _copy(seeds[number], seeds[kept])
            kept += 1
    _weigh(meshes, samples, seeds, kept)


@inline
def _copy(source: Floats, target: Floats) -> None:
    for column in range(4):
        target[column] = source[column]


@inline
def _weigh(meshes: Meshes, samples: Floats, seeds: Floats, count: int) -> None:
    total = 0.0
    for seed in seeds:
        seed[3] = 0.0
    for sample in samples:
        part = max(_first_seen(meshes, seeds[:count], _point(sample)), 0) if count > 1 else 0
        seeds[part, 3], total = seeds[part, 3] + sample[3], total + sample[3]
    for seed in seeds:
        seed[3] /= total


@inline
def _joined(meshes: Meshes, samples: Floats, one: Floats, others: Floats) -> bool:
    """Whether a sample sees both `one` seed and any of the `others`."""
    for sample in samples:
        place = _point(sample)
        if _first_seen(meshes, one, place) >= 0 and _first_seen(meshes, others, place) >= 0:
            return True
    return False
