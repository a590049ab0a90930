"""Lists of neighbours, which take the place of cells where particles rattle in cages.

Each particle stays within `skin` of its anchor, and lists those whose anchors are close enough for
them to meet. When it strays further it drops a new anchor, and the cells, which here hold anchors,
tell who its neighbours are now. The lists follow from the anchors alone, so only those are saved.
"""

import math
from typing import NamedTuple

import numpy as np

from simcore.engines.edmd.cells import Grid, Lists, add, cell_at, remove
from simcore.engines.edmd.records import Box, Gas, nearest_image, path_of, value_of
from simcore.engines.kernels.instructions import element, first_set, signed
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lanes import (
    WIDTH,
    aligned_zeros,
    gather,
    gather_columns,
    mask_bits,
    spread,
)
from simcore.model.state import Floats

STRAYS = -14  # in place of a partner: the particle reaches the end of its skin
_SPAN = 64  # candidates that are tested before any is listed
_MARGIN = 1 + 1e-10  # against round-off. Cells have a wider one


class Neighbours(NamedTuple):
    anchors: Floats  # a row of four for each particle
    skin: float
    near: Lists  # by particle


def new_anchors(positions: Floats) -> Floats:
    anchors = aligned_zeros((len(positions), 4), np.float64)
    anchors[:, : positions.shape[1]] = positions
    return anchors


@inline
def time_to_stray(gas: Gas, box: Box, neighbours: Neighbours, now: float, i: int) -> float:
    """Until particle `i` is a skin away from its anchor."""
    origin, velocity = path_of(gas, box, i)
    rr = rv = vv = -0.0
    for axis in range(len(box.periods)):
        r = origin[axis] + velocity[axis] * now - element(neighbours.anchors, 4 * i + axis)
        rr, rv, vv = rr + r * r, rv + r * velocity[axis], vv + velocity[axis] ** 2
    discriminant = rv * rv + (neighbours.skin**2 - rr) * vv
    return (math.sqrt(max(discriminant, 0.0)) - rv) * (1.0 / vv) if vv > 0.0 else np.inf


@inline
def _close(gas: Gas, box: Box, grid: Grid, neighbours: Neighbours, i: int, start: int) -> np.uint64:
    """A bit for each of eight particles in the grid's lists: whether it is a neighbour of `i`."""
    contact = spread(2 * gas.radius[0])
    if len(gas.radius) > 1:
        contact = gather(gas.radius, grid.lists.entries, start) + value_of(gas.radius, i)
    reach = (contact + 2 * neighbours.skin) * _MARGIN
    anchors, rr = gather_columns(neighbours.anchors, 4, 0, grid.lists.entries, start), spread(-0.0)
    for axis in range(len(box.periods)):
        r = nearest_image(box, axis, anchors[axis] - element(neighbours.anchors, 4 * i + axis))
        rr = rr + r * r
    return mask_bits(rr < reach * reach)


@inline
def relist(gas: Gas, box: Box, grid: Grid, neighbours: Neighbours, i: int, mutual: bool) -> bool:
    """List the neighbours of `i` anew, and if `mutual` mend theirs. False if a list is full."""
    near = neighbours.near
    for place in range(i * near.stride, i * near.stride + signed(near.lengths[np.uint64(i)])):
        remove(near, signed(near.entries[np.uint64(place)]), i)
        near.entries[np.uint64(place)] = 0
    near.lengths[np.uint64(i)] = 0
    cell = cell_at(grid, gas.plans[np.uint32(i)], (0, 0, 0))
    first = cell * grid.lists.stride
    end = first + signed(grid.lists.lengths[np.uint64(cell)])
    for start in range(first, end, _SPAN):
        bits = np.uint64(0)
        for batch in range(start, min(start + _SPAN, end), WIDTH):
            bits |= _close(gas, box, grid, neighbours, i, batch) << np.uint64(batch - start)
        bits &= ~np.uint64(0) >> np.uint64(max(start + _SPAN - end, 0))  # less the padding
        while bits:
            j = signed(grid.lists.entries[np.uint64(start + first_set(bits))])
            bits &= bits - np.uint64(1)
            if j != i and not (add(near, i, j) and (not mutual or add(near, j, i))):
                return False
    return True


@kernel
def fill_lists(gas: Gas, box: Box, grid: Grid, neighbours: Neighbours) -> bool:
    """Fill empty lists. False if they are too short."""
    for i in range(len(gas.plans)):  # noqa: SIM110 (numba compiles no generators)
        if not relist(gas, box, grid, neighbours, i, False):
            return False
    return True
