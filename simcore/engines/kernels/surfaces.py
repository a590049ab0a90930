"""Predict when a particle meets a wall, a piston or an obstacle, and reflect or re-emit it.

A target is a face of the box, 2 axis + side, or FIRST_OBSTACLE plus the number of a part. `now` is
the time on the clock of the faces.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.boundaries import (
    ANGULAR,
    ENERGY,
    FIRST_OBSTACLE,
    GUARD,
    GUARDED,
    HITS,
    WORK,
    Boundaries,
)
from simcore.engines.kernels.faces import face_at, time_to_face
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.obstacles import NO_PART, moment_of, next_part, normal_of
from simcore.engines.kernels.random import uniform
from simcore.engines.kernels.reemission import (
    accommodated_velocity,
    diffuse_velocity,
    temperature_at,
)
from simcore.engines.kernels.vectors import Vector, dot, plus
from simcore.model.state import Floats

NO_TARGET = -1
# As shares of the fall speed: a particle that lands slower than the first would never get
# anywhere, and is lifted to the second.
_RESTING, _HOP = 1e-6, 1e-4


class SurfaceHit(NamedTuple):
    """A particle as it arrives at a surface."""

    target: int
    place: Vector
    velocity: Vector
    mass: float
    now: float
    least: float  # the least speed at which it leaves an inelastic surface, against collapse


@inline
def next_target(
    boundaries: Boundaries, place: Vector, velocity: Vector, radius: float, now: float, limit: float
) -> tuple[float, int]:
    """The time until a particle meets a surface, and which; or `limit` and NO_TARGET."""
    target = NO_TARGET
    for axis in range(3):
        if boundaries.walled[axis]:
            path = place[axis], velocity[axis], boundaries.gravity[axis]
            wait = time_to_face(boundaries.low_faces[axis], -1.0, path, radius, now, limit)
            if wait < limit:
                limit, target = wait, 2 * axis
            wait = time_to_face(boundaries.high_faces[axis], 1.0, path, radius, now, limit)
            if wait < limit:
                limit, target = wait, 2 * axis + 1
    if len(boundaries.obstacles.parts):
        limit, part = next_part(
            boundaries.obstacles, place, velocity, boundaries.gravity, radius, limit
        )
        if part != NO_PART:
            target = FIRST_OBSTACLE + part
    return limit, target


@inline
def face_of(boundaries: Boundaries, target: int) -> Any:
    return (boundaries.high_faces if target & 1 else boundaries.low_faces)[target >> 1]


@inline
def is_free_piston(boundaries: Boundaries, target: int) -> bool:
    """Whether `target` is a free piston. A hit can delay others' hits on one, never hasten them."""
    high = target < FIRST_OBSTACLE and target & 1 == 1
    return bool(high and boundaries.high_faces[target >> 1].inverse_mass > 0.0)


@inline
def accommodates(boundaries: Boundaries, number: int, stream: NDArray[np.uint64]) -> bool:
    """Whether this hit on the surface `number` is a diffuse one."""
    surface = boundaries.surfaces[number]
    if surface.temperature == 0.0:
        return False
    if number < FIRST_OBSTACLE and face_of(boundaries, number).insulated:
        return False
    return bool(surface.accommodation == 1.0 or uniform(stream) < surface.accommodation)


@inline
def temperature_met(boundaries: Boundaries, number: int, hit: SurfaceHit) -> float:
    """The temperature of the surface `number`, at the place and the time of a diffuse hit."""
    if number < FIRST_OBSTACLE and face_of(boundaries, number).temperature:
        face = face_of(boundaries, number)
        return float(face.temperature + face.warming * hit.now)
    return temperature_at(boundaries, boundaries.surfaces[number], hit.place)


@inline
def leave(
    boundaries: Boundaries,
    hit: SurfaceHit,
    front: tuple[int, Vector, float, float],
    diffuse: bool,
    stream: NDArray[np.uint64],
    given: Floats,
) -> Vector:
    """The velocity after a hit, for a caller that has called `facing` and `accommodates`."""
    (target, _, velocity, mass, now, least), (number, outward, speed, pull) = hit, front
    surface = boundaries.surfaces[number]
    if diffuse:
        sliding = plus((surface.vx, surface.vy, surface.vz), outward, speed)
        spread = math.sqrt(temperature_met(boundaries, number, hit) / mass)
        emitted = diffuse_velocity(boundaries.dimensions, outward, stream)
        if surface.partial:
            arriving = plus((0.0, 0.0, 0.0), plus(velocity, sliding, -1.0), 1.0 / spread)
            emitted = accommodated_velocity(
                surface, boundaries.dimensions, outward, arriving, emitted, stream
            )
            least = max(_RESTING * boundaries.fall_speed / spread, 2.0**-40)  # as for a mirror
            emitted = plus(emitted, outward, max(least - dot(emitted, outward), 0.0))
        leaving = plus(sliding, emitted, spread)
    else:
        closing = speed - dot(velocity, outward)
        natural = surface.restitution * abs(closing)
        parting = max(natural, least) if surface.restitution < 1.0 else natural
        if pull > 0.0 and not (boundaries.resting_speed and surface.restitution < 1.0):
            parting = max(parting, min(abs(closing), GUARD * boundaries.fall_speed))
            if parting < _RESTING * boundaries.fall_speed:
                parting = _HOP * boundaries.fall_speed
        given[number, GUARDED] += parting != natural
        # It must part fast enough to survive rounding, or it would hit again at once.
        fallen = math.sqrt(dot(boundaries.gravity, boundaries.gravity)) * now
        noise = 2.0**-48 * (math.sqrt(dot(velocity, velocity)) + abs(speed) + fallen)
        change = closing + max(parting, noise)
        if is_free_piston(boundaries, target):
            piston = boundaries.high_faces[target >> 1]
            change /= 1.0 + mass * piston.inverse_mass
            piston.velocity += mass * piston.inverse_mass * change
            piston.position -= mass * piston.inverse_mass * change * now
        leaving = plus(velocity, outward, change)
    for axis in range(3):
        given[number, axis] += mass * (velocity[axis] - leaving[axis])
    lost = plus(velocity, leaving, -1.0)
    given[number, ENERGY] += 0.5 * mass * dot(lost, plus(velocity, leaving, 1.0))
    given[number, HITS] += 1.0
    given[number, WORK] += mass * speed * dot(lost, outward)
    give_moment(boundaries, number, hit.place, lost, mass, given[number])
    return leaving


@inline
def give_moment(
    boundaries: Boundaries, number: int, place: Vector, lost: Vector, mass: float, given: Floats
) -> None:
    """If surface `number` is an obstacle, give it the moment of a velocity `lost` at `place`."""
    if number >= FIRST_OBSTACLE:
        moment = moment_of(boundaries.obstacles, number - FIRST_OBSTACLE, place, lost)
        for axis in range(3):
            given[ANGULAR + axis] += mass * moment[axis]


@inline
def facing(
    boundaries: Boundaries, target: int, place: Vector, now: float
) -> tuple[int, Vector, float, float]:
    """The surface's number, its normal into the gas, its speed along that, and the acceleration
    that presses the particle onto it."""
    if target >= FIRST_OBSTACLE:
        part = boundaries.obstacles.parts[target - FIRST_OBSTACLE]
        outward = normal_of(boundaries.obstacles, part, place)
        return FIRST_OBSTACLE + part.obstacle, outward, 0.0, -dot(boundaries.gravity, outward)
    axis, sign = target >> 1, 1.0 - 2.0 * (target & 1)
    outward = sign * (axis == 0), sign * (axis == 1), sign * (axis == 2)
    face = face_of(boundaries, target)
    pull = sign * (face.acceleration - boundaries.gravity[axis])
    if face.amplitude != 0.0:  # at its greatest
        pull = abs(pull) + abs(face.amplitude) * face.frequency**2
    return target, outward, sign * face_at(face, now)[1], pull
