"""The records of the algorithm. `Numbers` are at the engine's precision; `Floats` are doubles."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.all_pairs.precision import Doubles, Multiprecision, Number, Numbers
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.vectors import Vector
from simcore.model.state import ROUND_OFF, Floats, State

# Entries of `Microstate.counts`. A burst is a series of collisions between which nothing moves.
COLLISIONS, BURST_LENGTH, BURST_SIZE = range(3)
# In place of a partner. Beyond a bare box, a wall is a surface. A round is the thermostat's.
BOUNDARY, SURFACE, ROUND = -1, -2, -3


class Event(NamedTuple):
    """A predicted event.

    Crossing a periodic boundary is an event too. So centres stay in the box, and as each side is
    longer than a diameter, only the images in the adjoining boxes are within reach.
    """

    wait: Number
    particle: int
    partner: int
    which: int  # the partner's image, the boundary's axis, or the target among the surfaces


class Constants(NamedTuple):
    """The quantities that a run never changes."""

    radius: Numbers
    mass: Numbers
    box: Numbers
    periodic: NDArray[np.bool_]
    images: Numbers  # a row per shift: -1, 0 or 1 sides along each periodic axis
    walls: Floats
    round_off: Number  # a bound on the relative error of a few operations
    no_distance: float  # a flight this short is round-off
    root_mass_ratio: float


class Microstate(NamedTuple):
    """The particles and the tallies, just after the last event."""

    positions: Numbers
    velocities: Numbers
    clock: Numbers  # the sum of a leading part and a remainder, so that it loses no digits
    crossings: NDArray[np.int64]
    stream: NDArray[np.uint64]
    virial: Floats
    wall_momentum: Floats
    wall_energy: Floats
    counts: NDArray[np.int64]
    in_burst: NDArray[np.bool_]

    def copy(self) -> Microstate:
        return Microstate._make(array.copy() for array in self)


@inline
def row_of(vectors: Floats, i: int) -> Vector:
    return vectors[i, 0], vectors[i, 1], vectors[i, 2] if vectors.shape[1] == 3 else 0.0


def new_constants(state: State, walls: Floats, kind: Doubles | Multiprecision) -> Constants:
    shifts = itertools.product(*((0, -1, 1) if wraps else (0,) for wraps in state.periodic))
    longest = float(state.box.max())
    blur = max(ROUND_OFF, 2.0 ** (2 - kind.bits)) * longest
    with kind.arithmetic():
        round_off = kind.numbers([2.0])[0] ** (3 - kind.bits)
    return Constants(
        radius=kind.numbers(state.radius),
        mass=kind.numbers(state.mass),
        box=kind.numbers(state.box),
        periodic=np.array(state.periodic),
        images=kind.numbers(np.array(list(shifts)) * state.box),
        walls=walls,
        round_off=round_off,
        no_distance=min(blur, 1e-3 * float(state.radius.min())),
        root_mass_ratio=float(np.sqrt(state.mass.max() / state.mass.min())),
    )


def new_gas(state: State, stream: NDArray[np.uint64], kind: Doubles | Multiprecision) -> Microstate:
    count, dimensions = state.positions.shape
    return Microstate(
        positions=kind.numbers(state.positions),
        velocities=kind.numbers(state.velocities),
        clock=kind.numbers([0.0, 0.0]),
        crossings=np.zeros((count, dimensions), np.int64),
        stream=stream,
        virial=np.zeros(1),
        wall_momentum=np.zeros((dimensions, 2, dimensions)),
        wall_energy=np.zeros((dimensions, 2)),
        counts=np.zeros(3, np.int64),
        in_burst=np.zeros(count, bool),
    )
