"""The particles that enter and leave through open faces, which are divided into patches.

Arrivals are one Poisson process in time, so part of a step has the first of the step's arrivals.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.layout import Stream
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.random import normal, uniform
from simcore.engines.kernels.vectors import Vector, dot
from simcore.model.bodies.primitives import Primitives
from simcore.model.state import Floats

FILLING = -1  # in place of a face: the inlet is a volume, which gets a gas in equilibrium
# One species at one patch, from `low` to `high`. `rate` is that of its arrivals and those of the
# inlets before it. `region` is 0 on a face of the box: see `vessels`.
INLET = np.dtype(
    [
        *((name, "i8") for name in ("face", "region", "patch", "species")),
        *((name, "f8") for name in ("rate", "mass", "radius", "temperature")),
        *((name, "f8", 3) for name in ("velocity", "low", "high")),
    ]
)
# The patches of a face whose inflow follows the gas. `first` is -1 for any other face.
PATCH_GRID = np.dtype([("first", "i8"), *((it, "f8", 3) for it in ("low", "per_length", "counts"))])
# What is counted at a patch: of the particles that leave, their number, their velocities, and their
# squared velocities along the face; and the number that enter.
LEFT, VELOCITY, TANGENTIAL, CAME, TALLIES = 0, 1, 4, 5, 6


class Inflow(NamedTuple):
    inlets: NDArray[Any]
    solids: Primitives  # of the bodies that reach the box's faces, behind which nothing enters
    grids: NDArray[Any]  # [region, face]
    tallies: Floats  # [block, patch, species, tally]; with no patches if none is counted

    def most(self, duration: float) -> int:
        """An upper bound, in practice, on the arrivals in this time."""
        mean = float(self.inlets["rate"].max(initial=0.0)) * duration
        return math.ceil(mean + 10 * math.sqrt(mean) + 40) if mean else 0


@inline
def drawn_from(so_far: Floats, first: int, end: int, stream: Stream) -> int:
    """An index from `first` up to `end`, drawn by the weights whose running sums are `so_far`."""
    draw, last = uniform(stream) * so_far[end - 1], end - 1
    while first < last:
        half = (first + last) >> 1
        first, last = (half + 1, last) if so_far[half] <= draw else (first, half)
    return first


@inline
def arriving_coordinate(inlet: Any, axis: int, is_radius: bool, stream: Stream) -> float:
    low, high = inlet.low[axis], inlet.high[axis]
    if low == high:
        return float(low)
    if is_radius:
        return math.sqrt(low * low + uniform(stream) * (high * high - low * low))
    return float(low + uniform(stream) * (high - low))


@inline
def count_leaving(
    inflow: Inflow, block: int, grid: Any, face: int, species: int, place: Vector, velocity: Vector
) -> None:
    """Add a particle that leaves through a `face` with this `grid` to the tallies of its patch."""
    if grid.first < 0 or not inflow.tallies.shape[1]:
        return
    patch = 0.0
    for axis in range(3):
        layer = np.floor((place[axis] - grid.low[axis]) * grid.per_length[axis])
        patch = patch * grid.counts[axis] + min(max(layer, 0.0), grid.counts[axis] - 1.0)
    tallies = inflow.tallies[block, grid.first + int(patch), species]
    tallies[LEFT] += 1.0
    for axis in range(3):
        tallies[VELOCITY + axis] += velocity[axis]
    tallies[TANGENTIAL] += dot(velocity, velocity) - velocity[face >> 1] ** 2


@inline
def is_covered(solids: Primitives, place: Vector) -> bool:
    """Whether `place` is inside a solid. A ray from within crosses an odd number of edges."""
    odd, last = False, -1
    for part in solids:
        if odd and part.obstacle != last:
            break
        x, y, z = place[0] - part.x, place[1] - part.y, (place[2] - part.z) * part.deep
        last = part.obstacle
        if x * x + y * y + z * z < part.radius**2:
            return True
        if (y < 0.0) != (y < part.length * part.along_y):
            odd ^= x < y / part.along_y * part.along_x
    return odd


@inline
def arriving_velocity(
    face: int, spread: float, drift: Vector, dimensions: int, stream: Stream
) -> Vector:
    """Draw the velocity of a particle that comes in through `face` from a drifting Maxwellian."""
    axis, inward, across = face >> 1, 1.0 - 2.0 * (face & 1), 0.0
    if face != FILLING:
        across = inward * spread * _crossing_speed(inward * drift[axis] / spread, stream)
    x = across if axis == 0 else drift[0] + spread * normal(stream)
    y = across if axis == 1 else drift[1] + spread * normal(stream)
    z = across if axis == 2 else drift[2] + spread * normal(stream) if dimensions == 3 else 0.0
    return x, y, z


@inline
def _crossing_speed(drift: float, stream: Stream) -> float:
    """Draw a positive z = drift + w, with the density z exp(-w^2 / 2).

    It is drawn under (max(drift, 0) + max(w, 0)) exp(-w^2 / 2): a normal part, and Rayleigh's.
    """
    ahead, behind = max(drift, 0.0), min(drift, 0.0)
    while True:
        if uniform(stream) * (1.0 + ahead * math.sqrt(math.tau)) < 1.0:
            w = math.sqrt(behind * behind - 2.0 * math.log(1.0 - uniform(stream)))
        else:
            w = normal(stream)
        if uniform(stream) * (ahead + max(w, 0.0)) < drift + w:
            return drift + w
