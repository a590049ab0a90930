"""Free flight. It follows the paths along which the host flies a copy of the gas for a reading."""

import numpy as np

from simcore.engines.dsmc import boundaries, layout
from simcore.engines.dsmc.cuda.jit import cuda, kernel, ported
from simcore.engines.dsmc.cuda.sorting import Census
from simcore.engines.dsmc.layout import Box, Gas
from simcore.model.state import Floats

wrap, layer = ported(boundaries.wrap), ported(boundaries.layer)
rebound, branch = ported(boundaries.rebound), ported(layout.branch)


@kernel
def move_and_count(
    gas: Gas,
    box: Box,
    census: Census,
    wall_totals: Floats,
    movers: int,
    duration: float,
    key: np.uint64,
) -> None:
    """Each of `movers` threads flies its share of the particles, and counts them into cells."""
    mover, stream = cuda.grid(1), cuda.local.array(1, np.uint64)
    if mover >= movers:
        return
    for slot in range(mover, len(census.cell), movers):
        cell, outside = 0, False
        for axis in range(gas.dimensions):
            side, layers = box.sides[axis], box.cells[axis]
            x = gas.table[axis, slot] + gas.table[gas.dimensions + axis, slot] * duration
            if box.periodic[axis]:
                x = wrap(x, side)
            gas.table[axis, slot] = x
            outside = outside or x < 0.0 or x > side
            cell = cell * layers + layer(x, side, layers)
        if outside:
            stream[0] = branch(key, slot)
            cell, _ = rebound(gas, box, slot, stream, wall_totals[mover])
        census.cell[slot] = cell
        census.arrival[slot] = cuda.atomic.add(census.population, cell, 1)
