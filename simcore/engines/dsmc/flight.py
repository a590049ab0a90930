"""Free flight, a chunk of particles at a time."""

import numpy as np

from simcore.engines.dsmc.boundaries import layer, rebound, wrap
from simcore.engines.dsmc.layout import (
    CHUNK,
    OUTSIDE,
    Box,
    Gas,
    Indices,
    Worker,
    branch,
)
from simcore.engines.kernels.jit import inline, kernel
from simcore.model.state import Floats


@inline
def drift(
    gas: Gas, box: Box, begin: int, duration: float, cell: Indices, speed_squared: Floats
) -> None:
    """Move a chunk straight on, and note each particle's cell and squared speed.

    One that has passed through a wall gets the bit OUTSIDE in its cell. Each loop is vectorised.
    """
    size = len(cell)
    for k in range(size):
        cell[k], speed_squared[k] = 0, 0.0
    for axis in range(gas.dimensions):
        x, v = gas.table[axis, begin:], gas.table[gas.dimensions + axis, begin:]
        side, layers = box.sides[axis], box.cells[axis]
        if box.periodic[axis]:
            for k in range(size):
                speed_squared[k] += v[k] * v[k]
                x[k] = moved = wrap(x[k] + v[k] * duration, side)
                cell[k] = (cell[k] & OUTSIDE) | (cell[k] * layers + layer(moved, side, layers))
        else:
            for k in range(size):
                speed_squared[k] += v[k] * v[k]
                x[k] = moved = x[k] + v[k] * duration
                left = OUTSIDE if (moved < 0.0) | (moved > side) else cell[k] & OUTSIDE
                cell[k] = left | (cell[k] * layers + layer(moved, side, layers))


@kernel
def coast(
    gas: Gas,
    box: Box,
    worker: Worker,
    first_slot: int,
    duration: float,
    key: np.uint64,
    tally: Floats,
) -> None:
    """Fly a copy of the slots from `first_slot` on, along the paths that the next step takes."""
    count = gas.table.shape[1]
    for begin in range(0, count, CHUNK):
        end = min(begin + CHUNK, count)
        drift(gas, box, begin, duration, worker.cell[: end - begin], worker.speed_squared)
        for slot in range(begin, end):
            if worker.cell[slot - begin] & OUTSIDE:
                worker.stream[0] = branch(key, first_slot + slot)
                rebound(gas, box, slot, worker.stream, tally)
