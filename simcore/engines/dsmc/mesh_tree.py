"""Build the bounding volume hierarchy of a set-up's triangles, which `meshes` searches.

Each node holds the boxes of its eight children, to be tested at once. The tree is complete, so the
numbers of a node's children and parent follow from its own, and a search needs no stack.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.lane_memory import aligned_zeros
from simcore.engines.kernels.lanes import WIDTH
from simcore.engines.kernels.obstacles import triple
from simcore.engines.kernels.vectors import Vector
from simcore.model.bodies.primitives import Indices, point_radius
from simcore.model.setup import Setup
from simcore.model.state import Floats

NODE = 6 * WIDTH  # numbers in a node: for each axis, its children's low ends and high ends
_LARGEST_BOX = 16  # in area, over that of the whole mesh's box divided among its triangles
_FEWEST_TRIANGLES, _SPARE_LEAVES, _MOST_ROUNDS = 4000, 30_000, 24
_CUBES = 64  # along the longest side of the grid of clearances
_NO_AREA = 1e-14  # of the square of a triangle's longest side


class Meshes(NamedTuple):
    """The triangles of all meshes, in the order of the obstacles. With none, arrays are empty."""

    nodes: Floats  # flat. Child k of node i is number 8 i + k + `shift`
    leaves: NDArray[np.uint32]  # the triangle of each child whose number is past the nodes
    shift: int
    # [triangle, plane, (unit normal, offset)]: its own plane, then one through each edge, facing in
    planes: Floats
    labels: NDArray[np.uint64]  # see `topology.Topology`
    obstacles: NDArray[np.int32]  # the number of each triangle's
    skin: float  # the height above a triangle at which a particle turns
    low: Vector  # the corners of the box round them all
    high: Vector
    # On a grid of cubes from `low`: the squared gap to the nearest leaf's box, in cubes
    clearance: NDArray[np.uint8]
    per_length: float  # of those cubes


NO_MESHES = Meshes(
    np.zeros(0),
    np.zeros(0, np.uint32),
    0,
    np.zeros((0, 4, 4)),
    np.zeros(0, np.uint64),
    np.zeros(0, np.int32),
    0.0,
    (np.inf, np.inf, np.inf),
    (-np.inf, -np.inf, -np.inf),
    np.zeros((0, 0, 0), np.uint8),
    0.0,
)


def meshes_of(setup: Setup, box: Sequence[float] | Floats) -> Meshes:
    """The hierarchy of a set-up's meshes. The result is shared: read only."""
    if not setup.meshes:
        return NO_MESHES
    shapes = enumerate(setup.obstacles.values())
    return _built(tuple(it for it in shapes if it[1].triangulated), point_radius(box))


@lru_cache(maxsize=2)
def _built(numbered: tuple[tuple[int, Any], ...], skin: float) -> Meshes:
    corners = np.concatenate([mesh.corners for _, mesh in numbered])
    labels = []
    for number, mesh in numbered:  # turned bit by bit, so that overlapping copies do not cancel
        own, turn = mesh.triangles.topology.labels, np.uint64(1 + number % 63)
        labels.append(own << turn | own >> (np.uint64(64) - turn))
    planes, sound = _planes(corners)
    low, high, triangle = _leaf_boxes(corners[sound])
    low, high = low - 2 * skin, high + 2 * skin
    order, repeated = _median_order((low + high) / 2)
    empty = np.where(repeated, np.inf, 0.0)[:, None]
    nodes, shift = _nodes(low[order] + empty, high[order] - empty)
    clearance, per_length = _clearance(low, high)
    return Meshes(
        nodes=nodes,
        leaves=sound[triangle[order]].astype(np.uint32),
        shift=shift,
        planes=planes,
        labels=np.concatenate(labels),
        obstacles=np.concatenate([np.full(len(it), number, np.int32) for number, it in numbered]),
        skin=skin,
        low=triple(low.min(axis=0)),
        high=triple(high.max(axis=0)),
        clearance=clearance,
        per_length=per_length,
    )


def _planes(corners: Floats) -> tuple[Floats, Indices]:
    """The four planes of each triangle, and the numbers of the triangles that have an area."""
    edges = np.roll(corners, -1, axis=1) - corners
    normal = np.cross(edges[:, 0], edges[:, 1])
    sound = np.linalg.norm(normal, axis=1) > _NO_AREA * (edges**2).sum(axis=2).max(axis=1)
    planes = aligned_zeros((len(corners), 4, 4), np.float64)
    for k in range(4):
        vectors = np.cross(normal, edges[:, k - 1]) if k else normal
        unit = vectors / np.where(sound, np.linalg.norm(vectors, axis=1), np.inf)[:, None]
        planes[:, k, :3], planes[:, k, 3] = unit, -np.sum(unit * corners[:, k - 1], axis=1)
    return planes, np.flatnonzero(sound)


def _leaf_boxes(pieces: Floats) -> tuple[Floats, Floats, Indices]:
    """Boxes that cover the triangles, and the triangle of each.

    A large or slanting triangle is halved again and again, since its own box is mostly empty.
    """

    def surface(sides: Floats) -> Floats:
        return np.asarray(np.sum(sides * np.roll(sides, 1, axis=-1), axis=-1))

    triangle, spare, done = np.arange(len(pieces)), len(pieces) + _SPARE_LEAVES, []
    whole = surface(np.ptp(pieces, axis=(0, 1)))
    largest = _LARGEST_BOX * whole / max(len(pieces), _FEWEST_TRIANGLES)
    for turn in range(_MOST_ROUNDS, -1, -1):
        low, high = pieces.min(axis=1), pieces.max(axis=1)
        sizes = surface(high - low)
        halved = sizes > largest
        if not turn or halved.sum() > spare:
            halved[:] = False
        done.append((low[~halved], high[~halved], triangle[~halved]))
        pieces, triangle, spare = pieces[halved], np.tile(triangle[halved], 2), spare - halved.sum()
        longest = np.sum((np.roll(pieces, -1, axis=1) - pieces) ** 2, axis=2).argmax(axis=1)
        a, b, c = (pieces[np.arange(len(pieces)), (longest + k) % 3] for k in range(3))
        pieces = np.concatenate([np.stack([end, (a + b) / 2, c], axis=1) for end in (a, b)])
    low, high, triangle = map(np.concatenate, zip(*done, strict=True))
    return low, high, triangle


def _clearance(low: Floats, high: Floats) -> tuple[NDArray[np.uint8], float]:
    """The grid of `Meshes.clearance` round boxes with these corners, and its cubes per length."""
    from scipy.ndimage import distance_transform_edt

    corner = low.min(axis=0)
    per_length = (_CUBES - 0.5) / float((high - corner).max())
    first, last = (((ends - corner) * per_length).astype(np.int64) for ends in (low, high))
    counts = last.max(axis=0) + 1
    # A gap between cubes is the distance between centres, once each box has grown by a cube.
    ends, marks = np.clip([first - 1, last + 2], 0, counts), np.zeros(counts + 1, np.int64)
    for x, y, z in np.ndindex(2, 2, 2):
        np.add.at(marks, (ends[x, :, 0], ends[y, :, 1], ends[z, :, 2]), (-1) ** (x + y + z))
    empty = marks.cumsum(axis=0).cumsum(axis=1).cumsum(axis=2)[:-1, :-1, :-1] == 0
    return np.minimum(np.rint(distance_transform_edt(empty) ** 2), 255).astype(np.uint8), per_length


def _median_order(centres: Floats) -> tuple[Indices, NDArray[np.bool_]]:
    """Halve the boxes at the median of their longest spread, and each half likewise.

    Some are repeated to make a power of 2. Returns their order, and which are the repeats.
    """
    count = 1 << max(len(centres) - 1, 1).bit_length()
    sources = np.arange(count) * len(centres) // count
    order, places = np.arange(count), np.ascontiguousarray(centres[sources].T)
    for level in range(count.bit_length() - 2):
        groups = places.reshape(3, 1 << level, -1)
        keys = groups[np.ptp(groups, axis=2).argmax(axis=0), np.arange(1 << level)]
        ranks = np.argsort(keys, kind="stable") + np.arange(0, count, count >> level)[:, None]
        order, places = order[ranks.ravel()], places.take(ranks.ravel(), axis=1)
    return sources[order], (np.diff(sources, prepend=-1) == 0)[order]


def _nodes(low: Floats, high: Floats) -> tuple[Floats, int]:
    """The nodes over these leaves, level by level, and the shift of a child's number.

    The root may have fewer than eight children, in its last lanes.
    """
    levels, lanes = [], WIDTH
    while len(low) > 1:
        lanes = min(len(low), WIDTH)
        low, high = low.reshape(-1, lanes, 3), high.reshape(-1, lanes, 3)
        level = np.empty((len(low), 3, 2, WIDTH))
        level[:, :, 0], level[:, :, 1] = np.inf, -np.inf
        level[..., -lanes:] = np.stack([low, high]).transpose(1, 3, 0, 2)
        levels.append(level.ravel())
        low, high = low.min(axis=1), high.max(axis=1)
    nodes = aligned_zeros((sum(map(len, levels)),), np.float64)
    return np.concatenate(levels[::-1], out=nodes), lanes - (WIDTH - 1)
