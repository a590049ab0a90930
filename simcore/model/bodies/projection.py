"""Triangles seen along an axis: the area that they cover, and those in front of a point.

Triangles are arrays of [triangle, corner, axis].
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from simcore.model.bodies.primitives import Indices, batches, enumerate_ragged
from simcore.model.bodies.topology import Labels
from simcore.model.state import Floats

_SCAN_LINES, _FEWEST_LINES, _MOST_SPANS = 2048, 256, 4e6
_SKEW = 0.3183098861, 0.5772156649, 0.7548776662  # a direction that no drawing favours
_EDGE_ON = 1e-9  # the width of a shadow over its length


def transformed(points: Floats, rows: Sequence[Sequence[float]]) -> Floats:
    """The product of each point with the `rows`. Unlike BLAS, it rounds alike everywhere."""
    x, y, z = np.moveaxis(points, -1, 0)
    return np.stack([a * x + b * y + c * z for a, b, c in rows], axis=-1)


def frame_along(direction: Sequence[float], up: Sequence[float] = _SKEW) -> list[list[float]]:
    """Three unit vectors at right angles: right, about `up`, and the `direction`."""
    right = np.cross(up, direction)
    axes = right, np.cross(direction, right), np.array(direction, float)
    return [(axis / math.hypot(*axis)).tolist() for axis in axes]


def scan(flat: Floats, half: float = 0.0) -> Iterator[tuple[Indices, Indices, Floats, Floats]]:
    """Batches of a triangle, a row, and the least and greatest x of the triangle in that row.

    Row j is the strip within `half` of y = j + 1/2.
    """
    first = np.ceil(flat[..., 1].min(axis=1) - 0.5 - half).astype(np.int64)
    counts = np.floor(flat[..., 1].max(axis=1) + 0.5 + half).astype(np.int64) - first
    for batch in batches(counts):
        triangle, rank = enumerate_ragged(counts[batch])
        row, (x, y) = first[batch][triangle] + rank, flat[batch, :, :2][triangle].T
        y = y - (row + 0.5)
        to_x, to_y = np.roll(x, -1, axis=0), np.roll(y, -1, axis=0)
        slope = (to_x - x) / np.where(to_y == y, np.inf, to_y - y)
        ends = [x + slope * (np.clip(it, -half, half) - y) for it in (y, to_y)]
        meets = (np.minimum(y, to_y) <= half) & (np.maximum(y, to_y) >= -half)
        left = np.where(meets, np.minimum(*ends), np.inf).min(axis=0)
        right = np.where(meets, np.maximum(*ends), -np.inf).max(axis=0)
        kept = left <= right
        yield triangle[kept] + batch.start, row[kept], left[kept], right[kept]


def cells_covered(flat: Floats, half: float) -> Iterator[tuple[Indices, Indices, Indices]]:
    """Batches of a triangle, a row and a column: the unit squares whose centre it is near."""
    for triangle, row, left, right in scan(flat, half):
        first = np.ceil(left - 0.5 - half).astype(np.int64)
        span, rank = enumerate_ragged(np.floor(right + 0.5 + half).astype(np.int64) - first)
        yield triangle[span], row[span], first[span] + rank


def projected_area(corners: Floats, direction: Sequence[float]) -> float:
    """The area of the shadow that the triangles cast along a `direction`."""
    if not len(corners):
        return 0.0
    flat = transformed(corners, frame_along(direction)[:2])
    flat -= flat.min(axis=(0, 1))
    if not (sides := flat.max(axis=(0, 1))).all():
        return 0.0
    per_line = np.ptp(flat[..., 1], axis=1).sum() / sides[1]
    lines = int(np.clip(_MOST_SPANS / per_line, _FEWEST_LINES, _SCAN_LINES))
    spans = [(2 * row + a, 2 * row + b) for _, row, a, b in scan(flat / sides * (1, lines))]
    left, right = np.concatenate(spans, axis=1)
    order = np.argsort(left)
    reached = np.maximum.accumulate(right[order])
    share = np.sum(reached - np.maximum(left[order], np.append(-1.0, reached[:-1]))) / lines
    return float(share * sides.prod()) * bool(share > _EDGE_ON)


def clipped(corners: Floats, low: Sequence[float], high: Sequence[float]) -> Floats:
    """The parts of the triangles that are between the corners of a box, as triangles.

    Any coordinates after z are interpolated.
    """
    for axis in range(3):
        for sign, bound in ((1, low[axis]), (-1, high[axis])):
            depths = sign * (corners[..., axis] - bound)
            if (depths < 0).any():
                count, (a, b, c), ab, ac = _crossed(corners, depths)
                one, two = np.stack([a, ab, ac], 1), np.stack([[ab, b, c], [ab, c, ac]], 2)
                two = np.moveaxis(two[:, count == 2], 0, 2).reshape(-1, *corners.shape[1:])
                corners = np.concatenate([corners[(depths >= 0).all(axis=1)], one[count == 1], two])
    return corners


def section(corners: Floats, height: float) -> Floats:
    """The segments [segment, end, (x, y)] in which the triangles cross z = `height`."""
    _, _, ab, ac = _crossed(corners, corners[..., 2] - height)
    return np.stack([ab, ac], axis=1)[..., :2]


def _crossed(corners: Floats, depths: Floats) -> tuple[Indices, Floats, Floats, Floats]:
    """Of each triangle across depth 0: its corners at 0 or more, its corners, and two crossings.

    The first corner is alone on its side, and the crossings are on its edges.
    """
    count = (depths >= 0).sum(axis=1)
    rows = np.flatnonzero(count % 3)
    lone = ((depths[rows] >= 0) == (count[rows, None] == 1)).argmax(axis=1)
    order = rows, (lone + np.arange(3)[:, None]) % 3
    points, own = corners[order], depths[order][..., None]
    ab, ac = ((points[0] * own[k] - points[k] * own[0]) / (own[k] - own[0]) for k in (1, 2))
    return count[rows], points, ab, ac


class Interior:
    """Finds the points that are enclosed, from the labels of the triangles that a ray crosses."""

    def __init__(self, corners: Floats, labels: Labels) -> None:
        self._frame, self._labels = frame_along(_SKEW, (0, 0, 1)), labels
        seen = transformed(corners, self._frame)
        self._side = side = int(np.clip(2 * math.sqrt(len(seen)), 16, 1024))
        self._low = seen.min(axis=(0, 1))
        self._scale = (side - 0.5) / np.maximum(np.ptp(seen, axis=(0, 1)), 1e-300)
        self._corners = self._in_grid(corners)
        triangle, row, column = np.concatenate([*cells_covered(self._corners, 0.5)], axis=1)
        cell = row * side + np.clip(column, 0, side - 1)
        self._counts = np.bincount(cell, minlength=side * side)
        self._first = np.cumsum(self._counts) - self._counts
        self._listed = triangle[np.argsort(cell, kind="stable")]

    def _in_grid(self, points: Floats) -> Floats:
        return np.asarray((transformed(points, self._frame) - self._low) * self._scale + 0.25)

    def contains(self, places: Floats) -> NDArray[np.bool_]:
        places, found = self._in_grid(places), np.zeros(len(places), np.uint64)
        near = np.flatnonzero(((places >= 0) & (places < self._side)).all(axis=1))
        cells = places[near, :2].astype(np.int64) @ (1, self._side)
        for batch in batches(self._counts[cells]):
            point, rank = enumerate_ragged(self._counts[cells[batch]])
            triangle = self._listed[self._first[cells[batch]][point] + rank]
            point = near[batch][point]
            x, y, z = (self._corners[triangle] - places[point, None]).T
            # Twice the area opposite each corner. Neighbours get exactly opposite numbers.
            parts = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
            ahead = np.sum(parts * z, axis=0)
            hit = ((parts > 0).all(axis=0) & (ahead > 0)) | ((parts < 0).all(axis=0) & (ahead < 0))
            np.bitwise_xor.at(found, point[hit], self._labels[triangle[hit]])
        return found > 0
