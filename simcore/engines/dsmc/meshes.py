"""Trace straight paths among the triangles of `mesh_tree`.

Triangles have two sides, and overlap their neighbours by far more than round-off. A particle turns
a `skin` short of a triangle, at a point of the path that it came by. So it crosses none.
"""

from typing import Any, NamedTuple

import numpy as np

from simcore.engines.dsmc.mesh_tree import NODE, Meshes
from simcore.engines.kernels.boundaries import FIRST_OBSTACLE
from simcore.engines.kernels.instructions import first_set, signed
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lane_memory import lanes_at
from simcore.engines.kernels.lanes import WIDTH, greater, lesser, mask_bits
from simcore.engines.kernels.obstacles import Obstacles
from simcore.engines.kernels.vectors import Vector, dot, plus

NO_TRIANGLE = -1
# Among the mover's targets. The front of triangle k is 2 k more, and its back follows.
FIRST_TRIANGLE = 2**40
_OVERLAP = 1e-3  # of the skin
_SKEW = 0.3183098861, 0.5772156649, 0.7548776662  # a direction that no drawing favours
_ONE, _BYTE, _LANES = np.uint64(1), np.uint64(WIDTH), np.uint64(2**WIDTH - 1)
_NOWHERE = 0.0, 0.0, 0.0


class _Ray(NamedTuple):
    """A path, or a box that moves along it, prepared for testing against the boxes of nodes."""

    front: Vector  # the corner that leads
    back: Vector
    slowness: Vector
    near: tuple[int, int, int]  # the places in a node of the ends that it meets first


@inline
def _ray(place: Vector, velocity: Vector, half: Vector) -> _Ray:
    x, y, z = _slowness(velocity[0]), _slowness(velocity[1]), _slowness(velocity[2])
    ahead = np.copysign(half[0], x), np.copysign(half[1], y), np.copysign(half[2], z)
    near = WIDTH * (x < 0.0), WIDTH * (2 + (y < 0.0)), WIDTH * (4 + (z < 0.0))
    return _Ray(plus(place, ahead, 1.0), plus(place, ahead, -1.0), (x, y, z), near)


@inline
def _slowness(speed: float) -> float:
    return 1.0 / speed if abs(speed) > 1e-200 else 1e200


@inline
def _slab(meshes: Meshes, ray: _Ray, node: int, axis: int) -> tuple[Any, Any]:
    """When the ray enters and leaves each child's box, along one axis."""
    near = lanes_at(meshes.nodes, NODE * node + ray.near[axis])
    far = lanes_at(meshes.nodes, NODE * node + (ray.near[axis] ^ WIDTH))
    slowness = ray.slowness[axis]
    return (near - ray.front[axis]) * slowness, (far - ray.back[axis]) * slowness


@inline
def _children_met(meshes: Meshes, ray: _Ray, node: int, limit: float) -> np.uint64:
    x, y, z = _slab(meshes, ray, node, 0), _slab(meshes, ray, node, 1), _slab(meshes, ray, node, 2)
    enters = greater(greater(x[0], y[0]), greater(z[0], 0.0))
    return np.uint64(mask_bits(enters <= lesser(lesser(x[1], y[1]), lesser(z[1], limit))))


@inline
def _next_leaf(
    meshes: Meshes, ray: _Ray, limit: float, node: int, trail: np.uint64
) -> tuple[int, int, np.uint64]:
    """The next triangle whose box the ray meets, and the `node` and `trail` to go on from.

    The trail has a byte for each level, with a bit for each child that is still to be visited.
    """
    count = len(meshes.nodes) // NODE
    while trail:
        if not trail & _LANES:
            trail, node = trail >> _BYTE, (node - meshes.shift) >> 3
            continue
        child = WIDTH * node + signed(first_set(trail)) + meshes.shift
        trail &= trail - _ONE
        if child >= count:
            return signed(meshes.leaves[np.uint64(child - count)]), node, trail
        node, trail = child, trail << _BYTE | _children_met(meshes, ray, child, limit)
    return NO_TRIANGLE, node, trail


@inline
def _plane(meshes: Meshes, triangle: int, number: int) -> tuple[Vector, float]:
    row = meshes.planes[np.uint64(triangle), number]
    return (row[0], row[1], row[2]), row[3]


@inline
def _height(meshes: Meshes, triangle: int, number: int, place: Vector) -> float:
    normal, offset = _plane(meshes, triangle, number)
    return dot(normal, place) + offset


@kernel
def next_crossing(
    meshes: Meshes,
    place: Vector,
    velocity: Vector,
    limit: float,
    skin: float,
    after: tuple[float, int],
) -> tuple[float, int]:
    """When a path is first a `skin` before a triangle, and which; or `limit` and NO_TRIANGLE.

    Only a time and a triangle that come `after` those given count.
    """
    ray, found = _ray(place, velocity, _NOWHERE), NO_TRIANGLE
    node, trail = signed(0), _children_met(meshes, ray, 0, limit)
    while True:
        triangle, node, trail = _next_leaf(meshes, ray, limit, node, trail)
        if triangle == NO_TRIANGLE:
            return limit, found
        height = _height(meshes, triangle, 0, place)
        rise = dot(_plane(meshes, triangle, 0)[0], velocity)
        if not height * rise < 0.0:
            continue
        slowness = 1.0 / abs(rise)
        time, there = max(abs(height) - skin, 0.0) * slowness, abs(height) * slowness
        if after < (time, triangle) < (limit, found):
            point = plus(place, velocity, there)
            depth = min(_height(meshes, triangle, 1, point), _height(meshes, triangle, 2, point))
            if min(depth, _height(meshes, triangle, 3, point)) >= -_OVERLAP * meshes.skin:
                limit, found = time, triangle


@inline
def first_crossing(
    meshes: Meshes, place: Vector, velocity: Vector, limit: float, skin: float
) -> tuple[float, int]:
    return next_crossing(meshes, place, velocity, limit, skin, (-1.0, signed(NO_TRIANGLE)))


@inline
def _cube(meshes: Meshes, place: Vector, axis: int) -> tuple[np.uint64, float]:
    """Along one axis, the nearest cube of `clearance`, and how many cubes `place` is beyond it."""
    scaled = (place[axis] - meshes.low[axis]) * meshes.per_length
    within = min(max(scaled, 0.0), meshes.clearance.shape[axis] - 1e-9)
    return np.uint64(np.int64(within)), scaled - within


@inline
def passes_clear(meshes: Meshes, place: Vector, velocity: Vector, limit: float) -> bool:
    """Whether a path meets not even the box of a triangle."""
    (i, x), (j, y), (k, z) = (
        _cube(meshes, place, 0),
        _cube(meshes, place, 1),
        _cube(meshes, place, 2),
    )
    gap = meshes.clearance[i, j, k] + x * x + y * y + z * z
    if dot(velocity, velocity) * (limit * meshes.per_length) ** 2 < gap:
        return True
    ray = _ray(place, velocity, _NOWHERE)
    trail = _children_met(meshes, ray, 0, limit)
    return _next_leaf(meshes, ray, limit, 0, trail)[0] == NO_TRIANGLE


@inline
def next_target(
    meshes: Meshes, obstacles: Obstacles, place: Vector, velocity: Vector, limit: float, target: int
) -> tuple[float, int]:
    """The time to a side of a triangle, and that target, if it is before `limit` and `target`."""
    periods, inverse, end = obstacles.periods, obstacles.per_period, plus(place, velocity, limit)
    if dot(periods, periods) == 0.0 and _is_beside(meshes, place, end):  # as most paths are
        return limit, target
    x, y = _laps(place[0], end[0], inverse[0]), _laps(place[1], end[1], inverse[1])
    z = _laps(place[2], end[2], inverse[2])
    for i in range(x[0], x[1]):
        for j in range(y[0], y[1]):
            for k in range(z[0], z[1]):
                start = plus(place, (i * periods[0], j * periods[1], k * periods[2]), -1.0)
                limit, triangle = first_crossing(meshes, start, velocity, limit, meshes.skin)
                if triangle != NO_TRIANGLE:
                    behind = dot(_plane(meshes, triangle, 0)[0], velocity) > 0.0
                    target = FIRST_TRIANGLE + 2 * triangle + behind
    return limit, target


@inline
def _is_beside(meshes: Meshes, start: Vector, end: Vector) -> bool:
    """Whether a path stays on one side of the box round all triangles."""
    beside = False
    for axis in range(3):
        low, high = min(start[axis], end[axis]), max(start[axis], end[axis])
        beside |= (high < meshes.low[axis]) | (low > meshes.high[axis])
    return beside


@inline
def _laps(start: float, end: float, per_period: float) -> tuple[int, int]:
    """The range of the periodic images that a path passes through, along one axis."""
    first, last = np.floor(min(start, end) * per_period), np.floor(max(start, end) * per_period)
    return int(first), int(last) + 1


@inline
def facing(meshes: Meshes, target: int) -> tuple[int, Vector, float, float]:
    """The same as `surfaces.facing`, for a side of a triangle."""
    triangle, sign = (target - FIRST_TRIANGLE) >> 1, 1.0 - 2.0 * (target & 1)
    outward = plus(_NOWHERE, _plane(meshes, triangle, 0)[0], sign)
    return FIRST_OBSTACLE + signed(meshes.obstacles[triangle]), outward, 0.0, 0.0


@inline
def label_along(meshes: Meshes, place: Vector, velocity: Vector, limit: float) -> np.uint64:
    """The exclusive or of the labels of the triangles that a path crosses."""
    label, last = np.uint64(0), first_crossing(meshes, place, velocity, limit, 0.0)
    while last[1] != NO_TRIANGLE:
        label ^= meshes.labels[last[1]]
        last = next_crossing(meshes, place, velocity, limit, 0.0, last)
    return label


@inline
def label_at(meshes: Meshes, place: Vector) -> np.uint64:
    """The label of the solid in which `place` is; 0 in the gas."""
    if _is_beside(meshes, place, place):
        return np.uint64(0)
    return label_along(meshes, place, _SKEW, 1e100)


@inline
def touches(meshes: Meshes, centre: Vector, half: Vector) -> bool:
    """Whether a triangle may reach into the box with these `half` widths."""
    ray = _ray(centre, _NOWHERE, half)
    node, trail = signed(0), _children_met(meshes, ray, 0, 0.0)
    while True:
        triangle, node, trail = _next_leaf(meshes, ray, 0.0, node, trail)
        if triangle == NO_TRIANGLE:
            return False
        apart = False
        for number in range(4):
            normal, offset = _plane(meshes, triangle, number)
            reach = dot((abs(normal[0]), abs(normal[1]), abs(normal[2])), half) + 4 * meshes.skin
            height = dot(normal, centre) + offset
            apart |= height < -reach or (number == 0 and height > reach)
        if not apart:
            return True
