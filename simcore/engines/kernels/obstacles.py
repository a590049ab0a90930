"""Find the next obstacle on a path, at a cost that does not grow with their number.

Each cell of a grid lists the parts that a particle can touch within the cell's `reach`. A search
goes along the path in such strides.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.contact import time_to_part
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.vectors import Vector, cross, dot, flown, plus
from simcore.model.bodies import Shape
from simcore.model.bodies.primitives import Primitives, cells_near, point_radius, primitives_of
from simcore.model.bodies.shape import point_count
from simcore.model.state import Floats

NO_PART = -1
_CELLS_PER_PART, _FEWEST_CELLS, _MOST_CELLS = 16, 2**12, 2**21
_LONGEST_STRIDE = 8  # cells


class Obstacles(NamedTuple):
    parts: Primitives
    first: NDArray[np.int64]  # by cell, and one more: where its list starts in `listed`
    listed: NDArray[np.int64]
    reach: Floats  # by cell
    counts: Vector  # of cells
    per_length: Vector
    periods: Vector  # 0 between walls
    per_period: Vector  # likewise
    least_radius: float  # of a particle
    centres: Floats  # [obstacle, axis]


def triple(values: Any, missing: float = 0.0) -> Vector:
    x, y, z = (*map(float, values), missing)[:3]
    return x, y, z


@lru_cache(maxsize=4)
def list_obstacles(
    shapes: tuple[Shape, ...],
    sides: tuple[float, ...],
    periodic: tuple[bool, ...],
    radius: float,
) -> Obstacles:
    """Build the obstacles' grid, for particles up to `radius`. The result is shared: read only."""
    box, least = np.array(sides), point_radius(sides)
    deep = any(shape.axes == 3 for shape in shapes)
    spanned, touch = box[: 2 + deep], max(radius, least) + least
    pieces = sum(1 if shape.silhouette.radius else 2 * point_count(shape) for shape in shapes)
    wanted = min(max(_CELLS_PER_PART * pieces, _FEWEST_CELLS), _MOST_CELLS) if shapes else 1
    width = spanned.max()
    while np.prod(np.ceil(spanned / width)) < wanted and width > touch:
        width /= 1.2
    counts = np.ceil(spanned / width).astype(int).tolist()
    stride = float(min(width, spanned.min()))

    parts = primitives_of(shapes, box, periodic, stride + touch)
    cells, listed = cells_near(parts, box, counts, stride + touch)
    lengths = np.bincount(cells, minlength=math.prod(counts))
    empty, reach = (lengths == 0).reshape(counts), np.full(counts, stride)
    for _ in range(_LONGEST_STRIDE):  # each turn keeps those with one more empty layer around
        for axis in range(len(counts)):
            empty = empty & np.roll(empty, 1, axis) & np.roll(empty, -1, axis)
        reach += empty * (spanned / counts).min()
    return Obstacles(
        parts=parts,
        first=np.concatenate([[0], np.cumsum(lengths)]),
        listed=listed,
        reach=reach.ravel(),
        counts=triple(counts, 1.0),
        per_length=triple(counts / spanned),
        periods=triple(box * periodic),
        per_period=triple(periodic / box),
        least_radius=least,
        centres=np.reshape([triple(it.middle, box[-1] / 2) for it in shapes], (-1, 3)),
    )


@inline
def next_part(
    obstacles: Obstacles,
    place: Vector,
    velocity: Vector,
    gravity: Vector,
    radius: float,
    limit: float,
) -> tuple[float, int]:
    """The time until a particle touches a part, and which; or `limit` and NO_PART."""
    radius, pull = max(radius, obstacles.least_radius), math.sqrt(dot(gravity, gravity))
    time, found = 0.0, NO_PART
    while time < limit:
        here = flown(place, velocity, gravity, time)
        moving, shift = plus(velocity, gravity, time), whole_periods(obstacles, here, 0.0)
        if time and _has_left(obstacles, here, moving, gravity, radius):
            break
        cell = cell_at(obstacles, plus(here, shift, -1.0))
        for k in range(obstacles.first[cell], obstacles.first[cell + np.uint64(1)]):
            number = obstacles.listed[np.uint64(k)]
            part = obstacles.parts[np.uint64(number)]
            wait = time_to_part(part, plus(place, shift, -1.0), velocity, gravity, radius, limit)
            if wait < limit:
                limit, found = wait, number
        squared, reach = dot(moving, moving), obstacles.reach[cell]
        if pull == 0.0:
            time += reach / math.sqrt(squared)
        else:
            time += 2.0 * reach / (math.sqrt(squared) + math.sqrt(squared + 2.0 * pull * reach))
    return limit, found


@inline
def _has_left(
    obstacles: Obstacles, place: Vector, velocity: Vector, gravity: Vector, radius: float
) -> bool:
    """Whether a particle is off the grid for good, as one may be that follows a receding face."""
    for axis in range(3):
        x, scale = place[axis], obstacles.per_length[axis]
        low = x < -radius and velocity[axis] < 0.0 and gravity[axis] <= 0.0
        high = (x - radius) * scale > obstacles.counts[axis] and velocity[axis] > 0.0
        if scale and not obstacles.periods[axis] and (low or (high and gravity[axis] >= 0.0)):
            return True
    return False


@inline
def is_clear(obstacles: Obstacles, place: Vector, distance: float) -> bool:
    """Whether a point at this `place` in the box can surely go so far without touching a part."""
    cell = cell_at(obstacles, place)
    if not distance < obstacles.reach[cell]:
        return False
    clear, distance = True, distance + 2.0 * obstacles.least_radius
    for k in range(obstacles.first[cell], obstacles.first[cell + np.uint64(1)]):
        part = obstacles.parts[np.uint64(obstacles.listed[np.uint64(k)])]
        r = place[0] - part.x, place[1] - part.y, (place[2] - part.z) * part.deep
        along = part.along_x, part.along_y, 0.0
        r = plus(r, along, -min(max(dot(r, along), 0.0), part.length))
        clear &= dot(r, r) > (part.radius + distance) ** 2
    return bool(clear)


@inline
def whole_periods(obstacles: Obstacles, place: Vector, offset: float) -> Vector:
    """The shift of `place` from the box; or, with an `offset` of 0.5, from its nearest image."""
    periods, inverse = obstacles.periods, obstacles.per_period
    x = periods[0] * np.floor(place[0] * inverse[0] + offset)
    y = periods[1] * np.floor(place[1] * inverse[1] + offset)
    return x, y, periods[2] * np.floor(place[2] * inverse[2] + offset)


@inline
def moment_of(obstacles: Obstacles, number: int, place: Vector, impulse: Vector) -> Vector:
    """The moment of an `impulse` at `place`, about the nearest image of an obstacle's centre."""
    centre = obstacles.centres[number]
    arm = plus(place, (centre[0], centre[1], centre[2]), -1.0)
    return cross(plus(arm, whole_periods(obstacles, arm, 0.5), -1.0), impulse)


@inline
def cell_at(obstacles: Obstacles, place: Vector) -> np.uint64:
    cell = 0.0
    for axis in range(3):
        count, layer = obstacles.counts[axis], np.floor(place[axis] * obstacles.per_length[axis])
        cell = cell * count + min(max(layer, 0.0), count - 1.0)
    return np.uint64(np.int64(cell))


@inline
def normal_of(obstacles: Obstacles, part: Any, place: Vector) -> Vector:
    """The unit vector from `part`, or from an image of it, to a particle that touches it."""
    r = place[0] - part.x, place[1] - part.y, (place[2] - part.z) * part.deep
    if part.length == 0.0:
        r = plus(r, whole_periods(obstacles, r, 0.5), -1.0)
        return plus((0.0, 0.0, 0.0), r, 1.0 / math.sqrt(dot(r, r)))
    # Of the images that it is beside, it touches the nearest.
    along, across = (part.along_x, part.along_y, 0.0), (-part.along_y, part.along_x, 0.0)
    r = plus(r, along, -0.5 * part.length)
    r = plus(r, whole_periods(obstacles, r, 0.5), -1.0)
    periods, nearest, side = obstacles.periods, np.inf, 1.0
    x_laps = int(0.5 * part.length * obstacles.per_period[0]) + (periods[0] > 0.0)
    y_laps = int(0.5 * part.length * obstacles.per_period[1]) + (periods[1] > 0.0)
    for x_lap in range(-x_laps, x_laps + 1):
        for y_lap in range(-y_laps, y_laps + 1):
            image = r[0] + x_lap * periods[0], r[1] + y_lap * periods[1], 0.0
            height, beyond = dot(image, across), abs(dot(image, along)) - 0.5 * part.length
            squared = height * height + max(beyond, 0.0) ** 2
            if squared < nearest:
                nearest, side = squared, math.copysign(1.0, height)
    return plus((0.0, 0.0, 0.0), across, side)
