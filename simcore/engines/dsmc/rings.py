"""Motion in an axisymmetric flow, where a particle stands for a ring round the x axis.

A particle flies straight through space, and is then turned about the axis, back into the plane
z = 0. So y is its radius, and its velocity along z is azimuthal. Segments are cones, and a circle
on the axis is a sphere.
"""

import math
from typing import Any

import numpy as np

from simcore.engines.kernels.boundaries import FIRST_OBSTACLE, Boundaries
from simcore.engines.kernels.contact import time_to_circle
from simcore.engines.kernels.faces import time_to_face
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.lane_memory import lanes_at, store_lanes
from simcore.engines.kernels.lanes import where
from simcore.engines.kernels.obstacles import NO_PART, Obstacles, cell_at, whole_periods
from simcore.engines.kernels.surfaces import NO_TARGET
from simcore.engines.kernels.vectors import Vector, dot, plus
from simcore.model.state import Floats

_OFF_AXIS = 1e-150  # added to a radius, so that a particle on the axis has a radial direction
_OVERLAP = 100.0  # point radii, by which cones extend past their ends, and so close a corner
_OUTER_FACE = 3


@inline
def turned(radius: Any, radial: Any, azimuthal: Any, time: Any) -> tuple[Any, Any, Any]:
    """The radius and those two velocities after a flight, for one particle or for eight."""
    y, z = radius + radial * time + _OFF_AXIS, azimuthal * time
    end = math.sqrt(y * y + z * z)
    inverse = 1.0 / end
    return end, (radial * y + azimuthal * z) * inverse, (azimuthal * y - radial * z) * inverse


@inline
def flown_round(place: Vector, velocity: Vector, pull: float, time: float) -> tuple[Vector, Vector]:
    """The place and the velocity after `time`, with an acceleration `pull` along the axis."""
    radius, radial, azimuthal = turned(place[1], velocity[1], velocity[2], time)
    x = place[0] + (velocity[0] + 0.5 * pull * time) * time
    return (x, radius, 0.0), (velocity[0] + pull * time, radial, azimuthal)


@inline
def turn_eight(table: Floats, slot: int, time: Any) -> tuple[Any, Any, Any]:
    """`turned` for eight slots of a planar gas's table."""
    return turned(
        lanes_at(table[1], slot), lanes_at(table[3], slot), lanes_at(table[4], slot), time
    )


@inline
def store_turned(table: Floats, slot: int, ends: tuple[Any, Any, Any], staying: Any) -> None:
    """Store the velocities of `turn_eight`, but for those `staying` or gone, whose end is NaN."""
    radius = where(staying, np.nan, ends[0])
    store_lanes(table[3], slot, where(radius > 0.0, ends[1], lanes_at(table[3], slot)))
    store_lanes(table[4], slot, where(radius > 0.0, ends[2], lanes_at(table[4], slot)))


@inline
def time_out_of_ring(
    place: Vector, velocity: Vector, inner: float, outer: float
) -> tuple[float, int]:
    """The time to leave the radii from `inner` to `outer`, and the side: 0 for the inner one."""
    radius, square = place[1], velocity[1] ** 2 + velocity[2] ** 2
    half, gap = radius * velocity[1], (radius - inner) * (radius + inner)
    if inner > 0.0 and half < 0.0 and half * half > square * gap:
        return max(gap, 0.0) / (math.sqrt(half * half - square * gap) - half), 0
    room = max((outer - radius) * (outer + radius), 0.0)
    root = math.sqrt(half * half + square * room)
    if half > 0.0:
        return room / (half + root), 1
    return (root - half) / square if square > 0.0 else np.inf, 1


@inline
def next_revolved_target(
    boundaries: Boundaries, place: Vector, velocity: Vector, now: float, limit: float
) -> tuple[float, int]:
    """As `surfaces.next_target`, for a point among surfaces of revolution."""
    target, pull = NO_TARGET, boundaries.gravity[0]
    if boundaries.walled[0]:
        path = place[0], velocity[0], pull
        wait = time_to_face(boundaries.low_faces[0], -1.0, path, 0.0, now, limit)
        if wait < limit:
            limit, target = wait, 0
        wait = time_to_face(boundaries.high_faces[0], 1.0, path, 0.0, now, limit)
        if wait < limit:
            limit, target = wait, 1
    wait = time_out_of_ring(place, velocity, 0.0, boundaries.high_faces[1].position)[0]
    if wait < limit:
        limit, target = wait, _OUTER_FACE
    if len(boundaries.obstacles.parts):
        limit, part = _next_part(boundaries.obstacles, place, velocity, limit)
        if part != NO_PART:
            target = FIRST_OBSTACLE + part
    return limit, target


@inline
def _next_part(
    obstacles: Obstacles, place: Vector, velocity: Vector, limit: float
) -> tuple[float, int]:
    speed, skin = math.sqrt(dot(velocity, velocity)), obstacles.least_radius
    time, found, here = 0.0, NO_PART, place
    while time < limit:
        if time:
            here = flown_round(place, velocity, 0.0, time)[0]
        shift = whole_periods(obstacles, here, 0.0)
        cell, start = cell_at(obstacles, plus(here, shift, -1.0)), plus(place, shift, -1.0)
        for k in range(obstacles.first[cell], obstacles.first[cell + np.uint64(1)]):
            number = obstacles.listed[np.uint64(k)]
            part, wait = obstacles.parts[np.uint64(number)], np.inf
            if part.length:
                wait = _time_to_cone(part, start, velocity, skin, speed * limit)
            elif part.radius:
                apart = start[0] - part.x, start[1], 0.0
                wait = time_to_circle(apart, velocity, part.radius + skin)
            if wait < limit:
                limit, found = wait, number
        time += obstacles.reach[cell] / speed
    return limit, found


@inline
def _time_to_cone(part: Any, place: Vector, velocity: Vector, skin: float, reach: float) -> float:
    """The time to come within `skin` of a revolved segment, if that is within `reach`."""
    height, beyond = _relative(part, place)
    if max(abs(height), beyond) > reach + _OVERLAP * skin:
        return np.inf
    closing = part.along_x * velocity[1] - part.along_y * velocity[0]
    if abs(height) <= skin and beyond <= _OVERLAP * skin and height * closing < 0.0:
        return 0.0
    # On each side, along_x * radius = offset + rate * time. Squaring that adds a second cone.
    slope, rate, best = part.along_x, part.along_y * velocity[0], np.inf
    radius, radial, azimuthal = place[1], velocity[1], velocity[2]
    for side in (-1.0, 1.0):
        gap = height - side * skin
        offset = slope * radius - gap
        a = slope * slope * (radial * radial + azimuthal * azimuthal) - rate * rate
        b, c = slope * slope * radius * radial - offset * rate, gap * (slope * radius + offset)
        # The discriminant over slope^2, in a form that keeps its digits for a flat disk.
        reduced = (radius * rate - radial * offset) ** 2 - azimuthal * azimuthal * c
        if reduced < 0.0:
            continue
        q = -(b + math.copysign(slope * math.sqrt(reduced), b))
        for time in (q / a, c / q):
            if 0.0 <= time < best:
                end, moving = flown_round(place, velocity, 0.0, time)
                there, past = _relative(part, end)
                approaches = side * (slope * moving[1] - rate) < 0.0
                if approaches and abs(there - side * skin) < skin and past <= _OVERLAP * skin:
                    best = time
    return best


@inline
def _relative(part: Any, place: Vector) -> tuple[float, float]:
    """The height of a place over a segment's line, and its distance beyond the nearer end."""
    x, y = place[0] - part.x, place[1] - part.y
    along = x * part.along_x + y * part.along_y
    return y * part.along_x - x * part.along_y, abs(along - 0.5 * part.length) - 0.5 * part.length
