"""What the event-driven engines add to a normal impulse: friction, spin, and leaving the box.

A particle is given by its row in the user's state. `time` is that since the start of the run.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.boundaries import (
    ANGULAR,
    ENERGY,
    FIRST_OBSTACLE,
    HITS,
    MASS,
    Boundaries,
)
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.laws import LawRecord, least_parting
from simcore.engines.kernels.laws.hard import ANGLE
from simcore.engines.kernels.surfaces import SurfaceHit, accommodates, facing, give_moment, leave
from simcore.engines.kernels.vectors import Vector, cross, dot, plus

_ZERO = 0.0, 0.0, 0.0


class Ball(NamedTuple):
    """A particle as it collides."""

    row: int
    mass: float
    radius: float


class Arrival(NamedTuple):
    """A particle's motion as it meets the surface `target`, at `now` on the clock of the faces."""

    target: int
    place: Vector
    velocity: Vector
    now: float
    time: float


@inline
def strike(
    boundaries: Boundaries, law: LawRecord, ball: Ball, arrival: Arrival, stream: NDArray[np.uint64]
) -> Vector:
    """The velocity with which a particle leaves a surface, whose sums are brought up to date."""
    target, place, velocity, now, time = arrival
    front = facing(boundaries, target, place, now)
    number, outward, speed, _ = front
    least = least_parting(law, ball.row, time, abs(speed - dot(velocity, outward)))
    least = min(least, boundaries.resting_speed or least)
    hit, given = SurfaceHit(target, place, velocity, ball.mass, now, least), boundaries.given[0]
    leaving = leave(boundaries, hit, front, accommodates(boundaries, number, stream), stream, given)
    surface = boundaries.surfaces[number]
    if surface.tangential_restitution == -1.0:
        return leaving

    spin, inertia = _spin_of(law, ball), law.inertia * ball.mass * ball.radius**2
    slip = plus(leaving, (surface.vx, surface.vy, surface.vz), -1.0)
    slip = plus(slip, cross(spin, outward), -ball.radius)
    pressing = ball.mass * abs(dot(plus(leaving, velocity, -1.0), outward))
    impulse, _ = _tangential_impulse(surface, law.inertia, ball.mass, slip, outward, pressing)
    _turn(law, ball, cross(outward, impulse), time)
    after, turned = plus(leaving, impulse, 1.0 / ball.mass), _spin_of(law, ball)
    for axis in range(3):
        given[number, axis] -= impulse[axis]
        if number >= FIRST_OBSTACLE:
            given[number, ANGULAR + axis] += inertia * (spin[axis] - turned[axis])
    given[number, ENERGY] += 0.5 * inertia * (dot(spin, spin) - dot(turned, turned))
    given[number, ENERGY] -= 0.5 * dot(impulse, plus(leaving, after, 1.0))
    give_moment(boundaries, number, place, impulse, -1.0, given[number])
    return after


@inline
def is_vacuum(boundaries: Boundaries, target: int) -> bool:
    return bool(target < FIRST_OBSTACLE and boundaries.surfaces[target].open)


@inline
def escape(boundaries: Boundaries, law: LawRecord, ball: Ball, arrival: Arrival) -> None:
    """Give a vacuum face all that a particle has. That includes its potential energy."""
    given, velocity = boundaries.given[0, arrival.target], arrival.velocity
    for axis in range(3):
        given[axis] += ball.mass * velocity[axis]
    energy = 0.5 * dot(velocity, velocity) - dot(boundaries.gravity, arrival.place)
    if len(law.spins):
        spin = _spin_of(law, ball)
        energy += 0.5 * law.inertia * ball.radius**2 * dot(spin, spin)
    given[ENERGY] += ball.mass * energy
    given[HITS] += 1.0
    given[MASS] += ball.mass


@kernel
def rub(
    law: LawRecord, pair: tuple[Ball, Ball], arm: Vector, apart: Vector, push: float, time: float
) -> Vector:
    """The tangential impulse on the second of a rough pair, whose spins are changed here.

    `arm` and `apart` are its position and its velocity less the first's, and its normal impulse is
    `push` times `arm`.
    """
    (first, second), distance = pair, math.sqrt(dot(arm, arm))
    normal = plus(_ZERO, arm, 1.0 / distance)
    rims = plus(
        plus(_ZERO, _spin_of(law, first), first.radius), _spin_of(law, second), second.radius
    )
    slip, mass = (
        plus(apart, cross(rims, normal), -1.0),
        1.0 / (1.0 / first.mass + 1.0 / second.mass),
    )
    impulse, loss = _tangential_impulse(law, law.inertia, mass, slip, normal, abs(push) * distance)
    law.losses[0].dissipated += loss
    _turn(law, first, cross(normal, impulse), time)
    _turn(law, second, cross(normal, impulse), time)
    return impulse


@inline
def add_virial(law: LawRecord, arm: Vector, impulse: Vector) -> None:
    for a in range(3):
        for b in range(3):
            law.virial_tensor[a, b] += impulse[a] * arm[b]


@inline
def _tangential_impulse(
    rough: Any, inertia: float, mass: float, slip: Vector, normal: Vector, pressing: float
) -> tuple[Vector, float]:
    """The impulse against the `slip` of a contact, and the energy that it takes."""
    slip, mass = plus(slip, normal, -dot(slip, normal)), mass * inertia / (1.0 + inertia)
    squared, share = dot(slip, slip), 1.0 + rough.tangential_restitution
    if (share * mass) ** 2 * squared > (rough.friction * pressing) ** 2:
        share = rough.friction * pressing / (mass * math.sqrt(squared))
    return plus(_ZERO, slip, -share * mass), mass * squared * share * (1.0 - 0.5 * share)


@inline
def _spin_of(law: LawRecord, ball: Ball) -> Vector:
    return law.spins[ball.row, 0], law.spins[ball.row, 1], law.spins[ball.row, 2]


@inline
def _turn(law: LawRecord, ball: Ball, twist: Vector, time: float) -> None:
    """Give a particle the angular momentum of minus its radius times `twist`."""
    gain = -1.0 / (law.inertia * ball.mass * ball.radius)
    for axis in range(3):
        law.spins[ball.row, axis] += gain * twist[axis]
    law.spins[ball.row, ANGLE] -= gain * twist[2] * time
