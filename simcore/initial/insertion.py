"""Random sequential insertion, at a constant cost per try.

Particles go in from the largest down. Each octave of radii has cells of its own, at least a
diameter wide, so a newcomer meets every earlier particle within one cell of its own.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.jit import inline, kernel
from simcore.model.state import Floats

Integers = NDArray[np.int64]

_TRIES_PER_PARTICLE = 30
_SPARE_TRIES = 10_000
_BATCH = 1 << 17


class Group(NamedTuple):
    """Consecutive particles of one radius, whose centres have a box of their own."""

    last: int
    low: Floats
    sides: Floats
    are_clear: Callable[[Floats], NDArray[np.bool_]]


def insert(
    radius: Floats,
    box: Floats,
    periodic: NDArray[np.bool_],
    random: np.random.Generator,
    groups: Sequence[Group] = (),
) -> Floats | None:
    """Positions without overlaps, or None if the box fills up first. Larger `groups` come first."""
    count, dimensions = len(radius), len(box)
    order = np.argsort(-radius, kind="stable")
    radius = radius[order]
    octave = np.log2(radius[0] / radius).astype(np.int64)
    _, firsts, level, members = np.unique(
        octave, return_index=True, return_inverse=True, return_counts=True
    )
    cells = np.array([_cells(box, 2 * radius[i], n) for i, n in zip(firsts, members, strict=True)])
    starts = np.concatenate([[0], np.cumsum(cells.prod(axis=1))])
    heads, links = np.full(starts[-1], -1, np.int32), np.empty(count, np.int32)
    positions = np.empty((count, dimensions))

    placed, tries_left = 0, _TRIES_PER_PARTICLE * count + _SPARE_TRIES
    grid = (cells, starts, heads, links)
    turns: list[Group | None] = [*groups] if groups else [None]
    for group in turns:
        end = count if group is None else int(np.argmax(order == group.last)) + 1
        while placed < end and tries_left > 0:
            tries = random.random((min(_BATCH, 2 * count + 1000), dimensions))
            if group is not None:
                tries = group.low + tries * group.sides
                tries = tries[group.are_clear(tries)]
            scaled, room = group is None, positions[:end]
            placed = _try_places(tries, scaled, placed, room, radius, level, box, periodic, grid)
            tries_left -= max(len(tries), 1)
    if placed < count:
        return None
    unsorted = np.empty_like(positions)
    unsorted[order] = positions
    return unsorted


def _cells(box: Floats, diameter: float, members: int) -> list[int]:
    """Cells along three axes: no narrower than `diameter`, and at most a few per particle."""
    cells, width = [math.inf], diameter
    while math.prod(cells) > 4 * members:
        cells, width = [max(1, int(side / width)) for side in box], 1.25 * width
    return [int(n) for n in (*cells, 1)][:3]


Cells = tuple[Integers, Integers, NDArray[np.int32], NDArray[np.int32]]


@inline
def _cell(positions: Floats, i: int, axis: int, box: Floats, cells: int) -> int:
    if axis >= len(box):
        return 0
    return min(int(positions[i, axis] / box[axis] * cells), cells - 1)


@inline
def _overlap(
    i: int, j: int, positions: Floats, radius: Floats, box: Floats, periodic: NDArray[np.bool_]
) -> bool:
    squared = 0.0
    for axis in range(len(box)):
        apart = abs(positions[i, axis] - positions[j, axis])
        squared += (min(apart, box[axis] - apart) if periodic[axis] else apart) ** 2
    return squared <= (radius[i] + radius[j]) ** 2


@inline
def _around(home: int, step: int, cells: int) -> int:
    """The cell itself for step 0, where a clash is likeliest, then the one above and below."""
    cell = home + (step if step < 2 else -1)
    return 0 if cell == cells else cells - 1 if cell < 0 else cell


@inline
def _is_free(
    i: int,
    level: int,
    positions: Floats,
    radius: Floats,
    box: Floats,
    periodic: NDArray[np.bool_],
    grid: Cells,
) -> bool:
    cells, starts, heads, links = grid
    for k in range(level + 1):
        nx, ny, nz = cells[k, 0], cells[k, 1], cells[k, 2]
        x, y = _cell(positions, i, 0, box, nx), _cell(positions, i, 1, box, ny)
        z = _cell(positions, i, 2, box, nz)
        for dz in range(min(3, nz)):
            for dy in range(min(3, ny)):
                row = starts[k] + nx * (_around(y, dy, ny) + ny * _around(z, dz, nz))
                for dx in range(min(3, nx)):
                    j = heads[row + _around(x, dx, nx)]
                    while j >= 0:
                        if _overlap(i, j, positions, radius, box, periodic):
                            return False
                        j = links[j]
    return True


@kernel
def _try_places(
    tries: Floats,
    scaled: bool,
    i: int,
    positions: Floats,
    radius: Floats,
    level: Integers,
    box: Floats,
    periodic: NDArray[np.bool_],
    grid: Cells,
) -> int:
    """Spend `tries`, in the unit cube if `scaled`, on particles from `i` on. Return the next."""
    cells, starts, heads, links = grid
    for attempt in range(len(tries)):
        if i == len(positions):
            break
        for axis in range(len(box)):
            margin = 0.0 if periodic[axis] else radius[i]
            place = tries[attempt, axis]
            positions[i, axis] = margin + place * (box[axis] - 2 * margin) if scaled else place
        k = level[i]
        if _is_free(i, k, positions, radius, box, periodic, grid):
            cell = 0
            for axis in range(2, -1, -1):
                cell = cell * cells[k, axis] + _cell(positions, i, axis, box, cells[k, axis])
            links[i] = heads[starts[k] + cell]
            heads[starts[k] + cell] = i
            i += 1
    return i
