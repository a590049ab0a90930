"""Cell lists, which tell which particles are near one another.

Each cell lists the particles in it and in the cells that adjoin it, so a prediction reads one list.
Particles whose cells do not adjoin cannot meet before one of them changes cell. One that is wider
than a cell counts as being in every cell within its `reach`.

A list is padded with particle 0, which is as harmless to test as any other.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.edmd.records import GONE
from simcore.engines.kernels.instructions import first_set, signed
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lane_memory import huge_page_zeros, matches
from simcore.engines.kernels.lanes import WIDTH
from simcore.model.state import Floats

Steps = tuple[int, int, int]

# The rows of `CellGrid.bounds`. A column is one side of one axis: its outward normal and,
# along that, the distance between cells, the face of cell 0 and the wall; then its `face_code`.
NORMAL, PITCH, FACE, WALL, FACE_CODE = range(0, 5 * WIDTH, WIDTH)


class Lists(NamedTuple):
    """Lists of particles, in any order."""

    entries: NDArray[np.uint32]  # flat, with `stride` places for each list
    lengths: NDArray[np.uint32]
    stride: int


def new_lists(count: int, stride: int) -> Lists:
    if count * stride >= 2**33:
        raise ValueError("the particles are packed too unevenly for the grid of cells to hold them")
    entries = huge_page_zeros((count * stride + 2 * WIDTH,), np.uint32)
    return Lists(entries, np.zeros(count, np.uint32), stride)


@inline
def span_of(lists: Lists, row: int) -> tuple[int, int]:
    """Where one of the lists starts and ends in `entries`."""
    start = row * lists.stride
    return start, start + signed(lists.lengths[np.uint64(row)])


class CellGrid(NamedTuple):
    lists: Lists  # by cell
    # [axis, margin + slice]: what that slice of the box adds to the number of a cell. This look-up
    # wraps periodic axes, and folds a mostly empty box onto O(N) lists.
    offsets: NDArray[np.uint32]
    margin: int
    counts: tuple[int, ...]
    bounds: Floats  # see NORMAL
    divided: Steps  # 0 for an axis whose cells all share one list, else 1
    plain: bool  # every axis is divided


@inline
def cell_at(grid: CellGrid, plan: Any, steps: Steps) -> int:
    """The number of the cell that is so many steps from a particle's own."""
    cell = 0
    for axis in range(len(grid.counts)):
        cell += signed(grid.offsets[axis, np.uint64(grid.margin + plan.cell[axis] + steps[axis])])
    return cell


@inline
def extent(grid: CellGrid, cells: int) -> Steps:
    return cells * grid.divided[0], cells * grid.divided[1], cells * grid.divided[2]


@inline
def slab_cell(grid: CellGrid, plan: Any, axis: int, depth: int, first: int, second: int) -> int:
    """The cell `depth` along `axis` from a particle's, `first` and `second` along the others."""
    if len(grid.counts) == 2:
        return cell_at(grid, plan, (first if axis else depth, depth if axis else first, 0))
    y = depth if axis == 1 else second if axis else first
    return cell_at(grid, plan, (first if axis else depth, y, depth if axis == 2 else second))


@inline
def enter(grid: CellGrid, plan: Any, i: int) -> bool:
    """Add `i` to its lists. False if one is full, which leaves the grid to be built again."""
    x_most, y_most, z_most = extent(grid, plan.reach + 1)
    for z in range(-z_most, z_most + 1):
        for y in range(-y_most, y_most + 1):
            for x in range(-x_most, x_most + 1):
                if not add(grid.lists, cell_at(grid, plan, (x, y, z)), i):
                    return False
    return True


@inline
def unlist(grid: CellGrid, plan: Any, i: int) -> None:
    """Take `i` out of all its lists."""
    x_most, y_most, z_most = extent(grid, plan.reach + 1)
    for z in range(-z_most, z_most + 1):
        for y in range(-y_most, y_most + 1):
            for x in range(-x_most, x_most + 1):
                remove(grid.lists, cell_at(grid, plan, (x, y, z)), i)


@inline
def shift(grid: CellGrid, plan: Any, i: int, axis: int, step: int) -> bool:
    """Update the lists before `i` goes `step` cells along `axis`. False if one is full."""
    if grid.plain and plan.reach == 0:  # constant bounds let the compiler unroll the usual case
        return _shift(grid, plan, i, axis, step, 1, 1, len(grid.counts) - 2)
    x, y, z = extent(grid, plan.reach + 1)
    depth = (x, y, z)[axis]
    first, second = y if axis == 0 else x, y if axis == 2 else z
    return depth == 0 or _shift(grid, plan, i, axis, step, depth, first, second)


@inline
def _shift(
    grid: CellGrid, plan: Any, i: int, axis: int, step: int, depth: int, wide: int, high: int
) -> bool:
    for second in range(-high, high + 1):
        for first in range(-wide, wide + 1):
            behind = slab_cell(grid, plan, axis, -step * depth, first, second)
            ahead = slab_cell(grid, plan, axis, step * (depth + 1), first, second)
            remove(grid.lists, behind, i)
            if not add(grid.lists, ahead, i):
                return False
    return True


@inline
def add(lists: Lists, row: int, i: int) -> bool:
    """Add `i` to one of the lists. False if that is full."""
    length = signed(lists.lengths[np.uint64(row)])
    if length == lists.stride:
        return False
    lists.entries[np.uint64(row * lists.stride + length)] = i
    lists.lengths[np.uint64(row)] = length + 1
    return True


@inline
def remove(lists: Lists, row: int, i: int) -> None:
    place = row * lists.stride
    while matches(lists.entries, place, i) == 0:
        place += 2 * WIDTH
    remove_at(lists, row, place + first_set(matches(lists.entries, place, i)))


@inline
def remove_at(lists: Lists, row: int, place: int) -> None:
    length = signed(lists.lengths[np.uint64(row)]) - 1
    last = np.uint64(row * lists.stride + length)
    lists.entries[np.uint64(place)] = lists.entries[last]
    lists.entries[last] = 0
    lists.lengths[np.uint64(row)] = length


@kernel
def fill(grid: CellGrid, plans: Any) -> bool:
    """List every particle in an empty grid. False if a cell is too small."""
    for i in range(len(plans)):
        if plans[i].reach != GONE and not enter(grid, plans[i], i):
            return False
    return True
