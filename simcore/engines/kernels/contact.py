"""When a ball in free fall first touches a plane, a segment or a circle.

Only an approach counts. So a ball that round-off has left a little inside is turned back at once
if it is going deeper, and else leaves in peace.
"""

import math
from typing import Any

import numpy as np

from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.vectors import Vector, dot, flown, plus


@inline
def time_to_plane(gap: float, speed: float, pull: float) -> float:
    """The time to cross `gap`, with `speed` and the acceleration `pull` towards the plane."""
    discriminant = speed * speed + 2.0 * pull * gap
    if speed > 0.0:
        if gap <= 0.0:
            return 0.0
        return 2.0 * gap / (speed + math.sqrt(discriminant)) if discriminant > 0.0 else np.inf
    return (math.sqrt(max(discriminant, 0.0)) - speed) / pull if pull > 0.0 else np.inf


@inline
def time_to_part(
    part: Any, place: Vector, velocity: Vector, gravity: Vector, radius: float, limit: float
) -> float:
    """The time until a ball touches a primitive. One past `limit` may be given as infinity."""
    r = place[0] - part.x, place[1] - part.y, (place[2] - part.z) * part.deep
    v = velocity[0], velocity[1], velocity[2] * part.deep
    g = gravity[0], gravity[1], gravity[2] * part.deep
    if part.length > 0.0:
        return _time_to_segment(part, r, v, g, radius)
    # Up to the limit, the parabola stays this close to a straight line.
    contact, sag = radius + part.radius, 0.5 * math.sqrt(dot(g, g)) * limit * limit
    if not sag > 0.0:
        return time_to_circle(r, v, contact)
    if dot(r, r) > (contact + sag) ** 2 and time_to_circle(r, v, contact + sag) > limit:
        return np.inf
    return _fall_to_circle(r, v, g, contact, limit)


@inline
def _time_to_segment(part: Any, r: Vector, v: Vector, g: Vector, radius: float) -> float:
    """The time to either flat side of a segment. Its ends are circles of their own."""
    along, across = (part.along_x, part.along_y, 0.0), (-part.along_y, part.along_x, 0.0)
    overhang, best = 1e-13 * (part.length + abs(part.x) + abs(part.y)), np.inf
    beside = abs(dot(r, along) - 0.5 * part.length) <= 0.5 * part.length + overhang
    for side in (-1.0, 1.0):
        height, speed, pull = side * dot(r, across), -side * dot(v, across), -side * dot(g, across)
        gap = height - radius
        comes_out = speed < 0.0 and speed * speed + 2.0 * pull * gap > 0.0
        if gap >= 0.0 or comes_out or (beside and height > 0.0):
            time = time_to_plane(gap, speed, pull)
            off_centre = abs(dot(flown(r, v, g, time), along) - 0.5 * part.length)
            if time < best and off_centre <= 0.5 * part.length + overhang:
                best = time
    return best


@inline
def time_to_circle(r: Vector, v: Vector, contact: float) -> float:
    """The time on a straight path. Using the closest approach keeps a tiny circle's digits."""
    if dot(r, v) >= 0.0:
        return np.inf
    closest = -dot(r, v) / dot(v, v)
    miss = plus(r, v, closest)
    depth = contact * contact - dot(miss, miss)
    return max(closest - math.sqrt(depth / dot(v, v)), 0.0) if depth > 0.0 else np.inf


@inline
def _fall_to_circle(r: Vector, v: Vector, g: Vector, contact: float, limit: float) -> float:
    """The time on a parabola, where the squared distance is a quartic."""
    # Between inflections, its slope has one root at most.
    gg, vg = dot(g, g), dot(v, g)
    half = math.sqrt(max(vg * vg - 2.0 / 3.0 * gg * (dot(v, v) + dot(r, g)), 0.0))
    start = 0.0
    for inflection in ((-vg - half) / gg, (half - vg) / gg, limit):
        low, high = start, min(max(inflection, start), limit)
        start = high
        first, last = _quartic(r, v, g, contact, low)[1], _quartic(r, v, g, contact, high)[1]
        if high == low or min(first, last) >= 0.0:
            continue
        if first > 0.0:
            low = _root(r, v, g, contact, 1, low, high)
        elif last > 0.0:
            high = _root(r, v, g, contact, 1, high, low)
        if _quartic(r, v, g, contact, high)[0] < 0.0:  # it approaches from `low` to `high`
            inside = _quartic(r, v, g, contact, low)[0] <= 0.0
            return low if inside else _root(r, v, g, contact, 0, low, high)
    return np.inf


@inline
def _quartic(r: Vector, v: Vector, g: Vector, contact: float, time: float) -> Vector:
    """Half the squared distance less that at contact, and its first two derivatives."""
    place, velocity = flown(r, v, g, time), plus(v, g, time)
    value = 0.5 * (dot(place, place) - contact * contact)
    return value, dot(place, velocity), dot(velocity, velocity) + dot(place, g)


@inline
def _root(
    r: Vector, v: Vector, g: Vector, contact: float, order: int, above: float, below: float
) -> float:
    """Newton's root of a derivative of the quartic, between times `above` and `below` 0."""
    time = 0.5 * (above + below)
    for _ in range(200):
        derivatives = _quartic(r, v, g, contact, time)
        above, below = (time, below) if derivatives[order] > 0.0 else (above, time)
        step = derivatives[order] / derivatives[order + 1]
        if abs(step) <= 2.0**-50 * time or abs(above - below) <= 2.0**-50 * time:
            break
        time -= step
        if not min(above, below) < time < max(above, below):
            time = 0.5 * (above + below)
    return time
