"""The records in which EDMD holds a gas.

A particle's path is a straight line, `origin + velocity * t`, where t counts from a recent epoch.
So nothing moves between collisions, and a disk takes half a cache line. Under gravity that holds in
a frame that has been falling freely since the epoch, so pairs need not know of it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.boundaries import Boundaries
from simcore.engines.kernels.instructions import element
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lane_memory import store_four
from simcore.engines.kernels.lanes import plus_exact_product
from simcore.engines.kernels.vectors import Vector, flown, plus
from simcore.model.state import Floats

GONE = -1  # a particle that has left through a vacuum is in no cell, and has a path of NaN
PLAN = np.dtype(
    [
        ("partner", "i4"),  # the code of the next event: see `kinds`
        ("planned", "i4"),  # the event count when that was predicted
        ("deflected", "i4"),  # the event count when the velocity last changed
        ("reach", "i4"),  # how many cells a large particle covers on each side of its own; or GONE
        ("cell", "i4", (3,)),
        ("label", "i4"),  # the particle's row in the user's state
    ],
    align=True,
)

COUNTERS = np.dtype(
    [
        ("now", "f8"),  # the time of the last event, from the epoch
        ("epoch", "f8"),
        ("epoch_remainder", "f8"),  # what rounding took from the epoch
        ("size", "f8"),  # while particles grow: their radii at the epoch, over the final ones
        ("virial", "f8"),
        ("collisions", "i8"),
        ("events", "i8"),  # since the grid was built
        ("logged", "i8"),
        ("unplanned", "i8"),  # particles that await a prediction, after a round of the thermostat
    ],
    align=True,
)

COLLISION = np.dtype(
    [("time", "f8"), ("first", "i4"), ("second", "i4"), ("normal_speed", "f8")], align=True
)


class HardGas(NamedTuple):
    """The particles, in spatial order."""

    paths: Floats  # a row holds the origin, then the velocity
    plans: NDArray[Any]
    radius: Floats  # of length 1 if all are equal
    mass: Floats  # likewise


class CentralBox(NamedTuple):
    """The box. Its tuples have an entry per axis, so the dimension is a compile-time constant."""

    sides: Floats
    periods: tuple[float, ...]  # 0 between walls
    inverse_periods: tuple[float, ...]  # 0 between walls
    walled: bool  # any axis is not periodic
    images: Floats  # shifts to try beside the nearest image; none unless the box is tiny
    walls: Floats


class EventTallies(NamedTuple):
    counters: NDArray[Any]  # one record
    wall_momentum: Floats
    wall_energy: Floats
    crossings: NDArray[np.int32]  # by label
    log: NDArray[Any]  # of length 0 unless collisions are recorded
    stream: NDArray[np.uint64]


@inline
def row_length(box: CentralBox) -> int:
    """The number of doubles in a path, which in 3D is padded to a cache line."""
    return 4 if len(box.periods) == 2 else 8


@inline
def path_of(gas: HardGas, box: CentralBox, i: int) -> tuple[Vector, Vector]:
    """The origin and the velocity of particle `i`."""
    first = i * row_length(box)
    return _vector(gas, box, first), _vector(gas, box, first + len(box.periods))


@inline
def motion_of(
    gas: HardGas, box: CentralBox, boundaries: Boundaries, i: int, now: float
) -> tuple[Vector, Vector]:
    """The position and the velocity of particle `i`, in the frame of the box."""
    origin, velocity = path_of(gas, box, i)
    return flown(origin, velocity, boundaries.gravity, now), plus(velocity, boundaries.gravity, now)


@inline
def _vector(gas: HardGas, box: CentralBox, first: int) -> Vector:
    z = element(gas.paths, first + 2) if len(box.periods) == 3 else 0.0
    return element(gas.paths, first), element(gas.paths, first + 1), z


@inline
def set_path(gas: HardGas, box: CentralBox, i: int, origin: Vector, velocity: Vector) -> None:
    if len(box.periods) == 2:
        store_four(gas.paths, 4 * i, (origin[0], origin[1], velocity[0], velocity[1]))
    else:
        store_four(gas.paths, 8 * i, (origin[0], origin[1], origin[2], velocity[0]))
        store_four(gas.paths, 8 * i + 4, (velocity[1], velocity[2], 0.0, 0.0))


@inline
def nearest_image(box: CentralBox, axis: int, apart: Any) -> Any:
    """Between walls this changes nothing, which costs less than a branch would."""
    laps = np.rint(apart * box.inverse_periods[axis])
    return plus_exact_product(apart, laps, -box.periods[axis])  # two laps at most


@inline
def separation(
    box: CentralBox, axis: int, origins_apart: Any, relative_velocity: Any, time: float
) -> Any:
    """One component of the vector to the nearest image of another particle, or of eight."""
    return nearest_image(box, axis, origins_apart + relative_velocity * time)


@inline
def value_of(values: Floats, i: int) -> float:
    """The radius or mass of particle `i`."""
    return values[np.uint32(i if len(values) > 1 else 0)]


@kernel
def read_out(
    gas: HardGas,
    sides: Floats,
    periodic: NDArray[np.bool_],
    time: float,
    gravity: Vector,
    out: Floats,
) -> None:
    """Fill `out` with the positions in the box at `time`, and then the velocities, by label."""
    paths, plans, positions, velocities = gas.paths, gas.plans, out[0], out[1]
    for i in range(len(plans)):
        for axis in range(len(sides)):
            velocity, side = paths[i, len(sides) + axis], sides[axis]
            place = paths[i, axis] + velocity * time
            pull = gravity[axis]
            if pull != 0.0:
                place, velocity = place + 0.5 * pull * time * time, velocity + pull * time
            if periodic[axis]:
                place -= side if place > side else -side if place < 0.0 else 0.0
            positions[plans[i].label, axis] = min(max(place, 0.0), side)
            velocities[plans[i].label, axis] = velocity
