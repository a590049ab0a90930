"""Free flight, and what the walls do to it."""

import numpy as np

from simcore.engines.dsmc.layout import (
    CHUNK,
    ENERGY,
    MASS,
    OUTSIDE,
    Box,
    Gas,
    Indices,
    Stream,
    Worker,
    branch,
)
from simcore.engines.kernels.instructions import signed
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.walls import TEMPERATURE, emitted_velocity
from simcore.model.state import Floats


@inline
def clamp(value: float, high: float) -> float:
    value = value if value > 0.0 else 0.0
    return value if value < high else high


@inline
def wrap(x: float, side: float) -> float:
    return clamp(x - side * np.floor(x * (1.0 / side)), side)


@inline
def layer(x: float, side: float, layers: int) -> int:
    """Which of `layers` equal slices of `side` holds `x`, or is nearest to it."""
    return signed(np.int32(clamp(x * (layers / side), layers - 1.0)))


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


@inline
def first_wall_passed(gas: Gas, box: Box, slot: int) -> tuple[int, int, float]:
    """The axis and side of that wall, and how long ago it was passed. Axis -1 means none."""
    hit_axis, hit_side, ago = -1, 0, -1.0
    for axis in range(gas.dimensions):
        x, v = gas.table[axis, slot], gas.table[gas.dimensions + axis, slot]
        side = int(v > 0.0)
        beyond = x - side * box.sides[axis]
        if not box.periodic[axis] and beyond * v > 0.0 and beyond / v > ago:
            hit_axis, hit_side, ago = axis, side, beyond / v
    return hit_axis, hit_side, ago


@kernel
def rebound(gas: Gas, box: Box, slot: int, stream: Stream, tally: Floats) -> tuple[int, float]:
    """Redo the end of a flight that went through walls. Returns the cell and the squared speed."""
    table, dimensions = gas.table, gas.dimensions
    mass = table[MASS, slot] if gas.mixed else gas.mass
    while True:
        axis, side, ago = first_wall_passed(gas, box, slot)
        if axis < 0:
            break
        diffuse = box.walls[axis, side, TEMPERATURE] > 0.0
        for component in range(dimensions):
            old = table[dimensions + component, slot]
            new = -old if component == axis else old
            if diffuse:
                new = emitted_velocity(box.walls, axis, side, component, mass, stream)
            table[dimensions + component, slot] = new
            if component == axis:
                table[axis, slot] = side * box.sides[axis] + new * ago
            else:
                table[component, slot] += (new - old) * ago
            tally[axis, side, component] += mass * (old - new)
            tally[axis, side, ENERGY] += 0.5 * mass * (old * old - new * new)

    cell, speed_squared = 0, 0.0
    for axis in range(dimensions):
        x, length, layers = table[axis, slot], box.sides[axis], box.cells[axis]
        table[axis, slot] = x = wrap(x, length) if box.periodic[axis] else clamp(x, length)
        cell = cell * layers + layer(x, length, layers)
        speed_squared += table[dimensions + axis, slot] ** 2
    return cell, speed_squared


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
