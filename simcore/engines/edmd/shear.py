"""Lees-Edwards boundaries. The cells lean with the flow, so that it takes no particle out of one.

Velocities are those in the laboratory. A cell is a box in the coordinates x - strain y, y and z,
where the strain is the `slide` of the image above, over the side along y.
"""

import math
from typing import Any

import numpy as np

from simcore.engines.edmd.records import CentralBox
from simcore.engines.kernels.boundaries import Boundaries
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.vectors import Vector
from simcore.model.state import Floats


@inline
def nearest_sheared(
    boundaries: Boundaries | None, box: CentralBox, along: Any, across: Any, now: float
) -> Any:
    """The distance and the relative velocity `along` x, for the image that is nearest `across` y.

    `across` is the distance along y before any image is chosen. It serves one particle or eight.
    """
    if boundaries is None:
        return along
    (r, v), face = along, boundaries.high_faces[1]
    if face.slide_speed == 0.0:
        return r, v
    slide, laps = face.slide + face.slide_speed * now, np.rint(across * box.inverse_periods[1])
    leaning = r - across * (slide * box.inverse_periods[1])
    r = r - laps * slide - np.rint(leaning * box.inverse_periods[0]) * box.periods[0]
    return r, v - laps * face.slide_speed


@inline
def in_leaning_cells(
    boundaries: Boundaries, box: CentralBox, place: Vector, velocity: Vector, now: float
) -> tuple[Vector, Vector, Vector]:
    """A particle's position, velocity and acceleration in the coordinates of the cells."""
    face = boundaries.high_faces[1]
    if face.slide_speed == 0.0:
        return place, velocity, boundaries.gravity
    (x, y, z), (u, v, w), rate = place, velocity, face.slide_speed * box.inverse_periods[1]
    strain = face.slide * box.inverse_periods[1] + rate * now
    return (x - strain * y, y, z), (u - strain * v - rate * y, v, w), (-2.0 * rate * v, 0.0, 0.0)


def wrap_sheared(positions: Floats, velocities: Floats, sides: Floats, face: Any) -> None:
    """Replace each particle, in place, by its image within the box along y and z."""
    laps = np.floor(positions[:, 1] / sides[1])
    positions[:, 0] -= laps * face["slide"]
    velocities[:, 0] -= laps * face["slide_speed"]
    positions[:, 1] -= laps * sides[1]
    positions[:, 2:] %= sides[2:]


def upright(positions: Floats, sides: Floats, face: Any) -> tuple[Floats, float]:
    """Wrap x into the leaning box, in place. Returns the positions in the cells' coordinates.

    Their x is divided by the factor that is returned too, by which leaning can widen a particle.
    """
    leaning = positions[:, 0] - face["slide"] / sides[1] * positions[:, 1]
    laps, widening = np.floor(leaning / sides[0]), math.hypot(1.0, sides[0] / (2 * sides[1]))
    positions[:, 0] -= laps * sides[0]
    places = positions.copy()
    places[:, 0] = (leaning - laps * sides[0]) / widening
    return places, widening
