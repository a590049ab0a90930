"""Flight in a set-up that is not bare: each particle follows its parabola from surface to surface.

One that reaches a free piston is parked there. The parked ones then strike it in the order of time,
so the flight is exact however light the piston.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.layout import IDENTITY, MASS, Gas, Stream, branch
from simcore.engines.kernels.apparatus import Apparatus, carry_faces, face_at
from simcore.engines.kernels.calendar import NOBODY, Calendar, new_calendar, pop, schedule
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.obstacles import clearance, whole_periods
from simcore.engines.kernels.surfaces import NO_TARGET, is_free_piston, next_target, strike
from simcore.engines.kernels.vectors import Vector, dot, flown, plus

_MOST_HITS = 10_000_000  # in one flight. A point that is wedged in a cusp then waits there


class Course(NamedTuple):
    """What particles fly through, and the notes of their flights."""

    apparatus: Apparatus
    crossings: NDArray[np.int32]  # by identity; with no rows in a box without a periodic axis
    parked: Calendar
    pistons: bool


def new_course(
    apparatus: Apparatus, crossings: NDArray[np.int32], count: int, pistons: bool
) -> Course:
    free = apparatus.high_faces["inverse_mass"].any()
    return Course(apparatus, crossings, new_calendar(count if free else 1), pistons)


@kernel
def trace_block(
    gas: Gas,
    course: Course,
    stream: Stream,
    duration: float,
    key: np.uint64,
    block: int,
    begin: int,
    end: int,
) -> None:
    """Fly the slots from `begin` to `end`, or up to a free piston. `finish` comes last."""
    apparatus, gravity = course.apparatus, course.apparatus.gravity
    sag = math.sqrt(dot(gravity, gravity)) * duration * duration / 8  # of a path, from its chord
    x_most, y_most = _nearest(apparatus, 0, duration) - sag, _nearest(apparatus, 1, duration) - sag
    z_most = _nearest(apparatus, gas.dimensions - 1, duration) - sag
    for slot in range(begin, end):
        at = np.uint64(slot)
        place, velocity = _vector(gas, 0, at), _vector(gas, gas.dimensions, at)
        goal = flown(place, velocity, gravity, duration)
        # Most flights are far from every surface, and need no search.
        free = _between(place[0], goal[0], sag, x_most) & _between(place[1], goal[1], sag, y_most)
        if gas.dimensions == 3:
            free &= _between(place[2], goal[2], sag, z_most)
        if len(apparatus.obstacles.parts):
            chord, room = plus(goal, place, -1.0), clearance(apparatus.obstacles, place) - sag
            free &= (room > 0.0) & (dot(chord, chord) < room * room)
        if free:
            _store(gas, 0, at, goal)
            _store(gas, gas.dimensions, at, plus(velocity, gravity, duration))
        else:
            _trace(gas, course, stream, duration, key, block, slot, -1.0)


@inline
def _nearest(apparatus: Apparatus, axis: int, duration: float) -> float:
    """A coordinate that the high face stays beyond."""
    face = apparatus.high_faces[axis]
    travel = (abs(face.velocity) + 0.5 * abs(face.acceleration) * duration) * duration
    return float(face.position - travel)


@inline
def _between(start: float, end: float, low: float, high: float) -> bool:
    return (start > low) & (end > low) & (start < high) & (end < high)


@kernel
def finish(gas: Gas, course: Course, stream: Stream, duration: float, key: np.uint64) -> None:
    """Fly the parked particles on, and bring the pistons to the end of the flight."""
    while True:
        slot, time = pop(course.parked, np.inf)
        if slot == NOBODY:
            break
        _trace(gas, course, stream, duration, key, 0, slot, time)
    carry_faces(course.apparatus.high_faces, duration)


@inline
def _trace(
    gas: Gas,
    course: Course,
    stream: Stream,
    duration: float,
    key: np.uint64,
    block: int,
    slot: int,
    turn: float,
) -> None:
    """`turn` is the time at which it was parked, and may now strike; or negative."""
    apparatus, at, time = course.apparatus, np.uint64(slot), max(turn, 0.0)
    place, velocity = _vector(gas, 0, at), _vector(gas, gas.dimensions, at)
    for hits in range(_MOST_HITS):
        wait, target = next_target(apparatus, place, velocity, 0.0, time, duration - time)
        place = flown(place, velocity, apparatus.gravity, wait)
        velocity, time = plus(velocity, apparatus.gravity, wait), time + wait
        if target == NO_TARGET:
            break
        if is_free_piston(apparatus, target) and time > turn:
            schedule(course.parked, slot, time)
            break
        if hits == 0:
            stream[0] = branch(branch(key, slot), np.float64(turn).view(np.int64))  # type: ignore[arg-type]
        mass, given = gas.table[MASS, at] if gas.mixed else gas.mass, apparatus.given[block]
        velocity = strike(apparatus, target, place, velocity, mass, time, False, stream, given)
    shift = whole_periods(apparatus.obstacles, place, 0.0)
    for axis in range(3):
        if axis < gas.dimensions:
            side = face_at(apparatus.high_faces[axis], time)[0]
            gas.table[axis, at] = min(max(place[axis] - shift[axis], 0.0), side)
            gas.table[gas.dimensions + axis, at] = velocity[axis]
            if shift[axis] != 0.0:
                course.crossings[gas.labels[IDENTITY, at], axis] += round(shift[axis] / side)


@inline
def _vector(gas: Gas, row: int, at: np.uint64) -> Vector:
    z = gas.table[row + 2, at] if gas.dimensions == 3 else 0.0
    return gas.table[row, at], gas.table[row + 1, at], z


@inline
def _store(gas: Gas, row: int, at: np.uint64, vector: Vector) -> None:
    gas.table[row, at], gas.table[row + 1, at] = vector[0], vector[1]
    if gas.dimensions == 3:
        gas.table[row + 2, at] = vector[2]
