"""The laws by which a surface with a temperature re-emits a particle, in the surface's frame.

A partial accommodation is one step of an Ornstein-Uhlenbeck process: each degree of freedom keeps a
part of its amplitude, and gains Gaussian noise at the wall's temperature. That obeys detailed
balance, so a gas at that temperature stays Maxwellian. For the normal and tangential velocities it
is the kernel of Cercignani and Lampis, and for internal energy Lord's extension of it.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.boundaries import Boundaries
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.obstacles import whole_periods
from simcore.engines.kernels.random import normal, rayleigh, uniform
from simcore.engines.kernels.vectors import Vector, dot, plus

# Of the wall's temperature. In equilibrium, 4 hits in 1e8 bring more kinetic energy.
HYPERTHERMAL = 20.0
_ZERO = 0.0, 0.0, 0.0


@inline
def temperature_at(boundaries: Boundaries, surface: Any, place: Vector) -> float:
    """The temperature of a surface at `place`, or at the image of it that is on the surface."""
    if surface.first_knot == surface.end_knot:
        return float(surface.temperature)
    middle, knots = surface.middle, boundaries.profiles
    apart = plus(place, (middle, middle, middle), -1.0)
    x = place[surface.axis] - whole_periods(boundaries.obstacles, apart, 0.5)[surface.axis]
    low, high = surface.first_knot, surface.end_knot - 1
    if x <= knots[low, 0] or x >= knots[high, 0]:
        return float(knots[low if x <= knots[low, 0] else high, 1])
    while high - low > 1:
        half = (low + high) >> 1
        low, high = (half, high) if knots[half, 0] <= x else (low, half)
    share = (x - knots[low, 0]) / (knots[high, 0] - knots[low, 0])
    return float(knots[low, 1] + share * (knots[high, 1] - knots[low, 1]))


@inline
def diffuse_velocity(dimensions: int, outward: Vector, stream: NDArray[np.uint64]) -> Vector:
    """A velocity from a fully diffuse surface, in units of the thermal speed."""
    x, y = normal(stream), normal(stream)
    drawn = x, y, normal(stream) if dimensions == 3 else 0.0
    return plus(drawn, outward, rayleigh(stream) - dot(drawn, outward))


@inline
def accommodated_velocity(
    surface: Any,
    dimensions: int,
    outward: Vector,
    arriving: Vector,
    drawn: Vector,
    stream: NDArray[np.uint64],
) -> Vector:
    """The velocity after a partial accommodation, given one `drawn` for a full one.

    All velocities are in units of the thermal speed at the wall's temperature.
    """
    if surface.energy_accommodation < 1.0:
        return plus(_ZERO, drawn, _speed_factor(surface, dimensions, arriving, drawn, stream))
    closing, kept = dot(arriving, outward), 1.0 - surface.tangential_accommodation
    along = plus(plus(_ZERO, arriving, kept), drawn, math.sqrt(1.0 - kept * kept))
    energy = accommodated_energy(0.5 * closing**2, 2.0, surface.normal_accommodation, stream)
    return plus(along, outward, math.sqrt(2.0 * energy) - dot(along, outward))


@inline
def _speed_factor(
    surface: Any, dimensions: int, arriving: Vector, drawn: Vector, stream: NDArray[np.uint64]
) -> float:
    """The factor on a fully diffuse velocity that gives the energy accommodation.

    A hyperthermal particle follows the convention of satellite drag: it is re-emitted at the
    temperature (1 - a) m v^2 / (3 k) + a T_w, unless `a` is so low that it would gain energy.
    """
    a, square = surface.energy_accommodation, dot(arriving, arriving)
    if square > 2.0 * HYPERTHERMAL and a * (dimensions + 1) > 1.0:
        return math.sqrt((1.0 - a) * square / dimensions + a)
    energy = accommodated_energy(0.5 * square, dimensions + 1.0, a, stream)
    return math.sqrt(2.0 * energy / dot(drawn, drawn))


@inline
def accommodated_energy(
    energy: float, freedom: float, accommodation: float, stream: NDArray[np.uint64]
) -> float:
    """The `energy` of 2, 3 or 4 degrees of `freedom` after a hit, over the wall's temperature.

    On average, it loses the share `accommodation` of its excess over `freedom` / 2.
    """
    kept = math.sqrt(2.0 * (1.0 - accommodation) * energy)
    noise = math.sqrt(accommodation) * rayleigh(stream)
    angle = math.tau * uniform(stream)
    twice = (kept + noise * math.cos(angle)) ** 2 + (noise * math.sin(angle)) ** 2
    for _ in range(int(freedom) - 2):
        twice += accommodation * normal(stream) ** 2
    return 0.5 * twice
