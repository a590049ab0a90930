"""Obstacles as a table of circles and segments, and what lies near them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.errors import InputError
from simcore.model.bodies import Mesh, Shape
from simcore.model.bodies.shape import Primitive
from simcore.model.state import Floats, State, describe_row

Primitives: TypeAlias = NDArray[Any]
Indices: TypeAlias = NDArray[np.int64]

# The fields of a `Primitive`, and the number of its obstacle.
PRIMITIVE = np.dtype(
    [*((name, "f8") for name in Primitive._fields), ("obstacle", "i8")], align=True
)
_CELLS_PER_PART, _MOST_CELLS = 8, 2**20  # of the grid in which `blockers` looks for parts
_BLOCK = 32  # cells, in a block that is not worth halving
_AT_ONCE = 2**16  # rows of the arrays that are worked on together


def point_radius(box: Sequence[float] | Floats) -> float:
    """The radius that a point is given beside an obstacle. A planar gas's depth does not count.

    It is far above round-off, so it is never in doubt on which side of a sheet a point is.
    """
    return 1e-9 * float(max(box[:2]))


def images(shape: Shape, box: Floats, periodic: Sequence[bool], margin: float) -> Iterator[Floats]:
    """The shifts by whole periods that bring `shape` within `margin` of the box."""
    return map(np.array, _shifts(shape, box.tolist(), periodic, margin))


def _shifts(
    shape: Shape, box: Sequence[float], periodic: Sequence[bool], margin: float
) -> Iterator[tuple[float, ...]]:
    for (bottom, top), side, wraps in zip(bounds := shape.bounds, box, periodic, strict=False):
        if wraps and (bottom <= 2 * margin or top >= side - 2 * margin):
            break
    else:  # as most are, so that thousands of circles cost little
        return iter([(0.0,) * len(bounds)])
    periods = [
        range(math.ceil((-margin - top) / side), math.floor((side + margin - bottom) / side) + 1)
        if wraps
        else range(1)
        for (bottom, top), side, wraps in zip(bounds, box, periodic, strict=False)
    ]
    if math.prod([each.stop - each.start for each in periods]) > 1000:
        raise InputError("obstacles", "an obstacle reaches too many times around the periodic box")
    return product(
        *[[period * side for period in each] for each, side in zip(periods, box, strict=False)]
    )


def primitives_of(
    shapes: Iterable[Shape], box: Floats, periodic: Sequence[bool], margin: float
) -> Primitives:
    """The primitives of the `shapes`, and of their periodic images within `margin` of the box."""
    rows: list[tuple[Any, ...]] = []
    sides = box.tolist()
    for number, shape in enumerate(shapes):
        for shift in _shifts(shape, sides, periodic, margin):
            rows += [(*each, number) for each in shape.primitives(shift)]
            limits.require_at_most("parts of obstacles", len(rows), 20 * limits.OBSTACLE_POINTS)
    return np.array(rows, PRIMITIVE)


def distance(part: Any, x: Any, y: Any, z: Any = 0.0) -> Floats:
    """The distance from the surface of a primitive to points. It is negative inside a circle."""
    dx, dy, dz = x - part["x"], y - part["y"], (z - part["z"]) * part["deep"]
    along = np.clip(dx * part["along_x"] + dy * part["along_y"], 0, part["length"])
    dx, dy = dx - along * part["along_x"], dy - along * part["along_y"]
    return np.sqrt(dx * dx + dy * dy + dz * dz) - part["radius"]


def spans(parts: Primitives, margin: float) -> tuple[Floats, Floats]:
    """The low and high corners, as [part, axis], of the box round each part and its `margin`."""
    start = np.column_stack([parts[axis] for axis in "xyz"])
    along = np.column_stack([parts["along_x"], parts["along_y"], np.zeros(len(parts))])
    end = start + parts["length"][:, None] * along
    reach = np.repeat(parts["radius"][:, None] + margin, 3, axis=1)
    reach[parts["deep"] == 0, 2] = np.inf
    return np.minimum(start, end) - reach, np.maximum(start, end) + reach


def enumerate_ragged(lengths: Indices) -> tuple[Indices, Indices]:
    """For each item of lists with these `lengths`: the number of its list, and its place there.

    >>> [each.tolist() for each in enumerate_ragged(np.array([2, 0, 1]))]
    [[0, 0, 2], [0, 1, 0]]
    """
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]


def batches(lengths: Indices) -> Iterator[slice]:
    """Runs of lists with these `lengths`, each with few enough items to be held at once."""
    starts = np.flatnonzero(np.diff(np.cumsum(lengths) // _AT_ONCE, prepend=-1))
    return (slice(*ends) for ends in pairwise([*starts.tolist(), len(lengths)]))


def cells_near(
    parts: Primitives, box: Floats, counts: Sequence[int], margin: float
) -> tuple[Indices, Indices]:
    """The cells of a grid that may have a point within `margin` of a part, and each one's part.

    The pairs are in order of cell, and then of part.
    """
    widths, axes = box[: len(counts)] / counts, len(counts)
    half_diagonals = np.where(parts["deep"], math.hypot(*widths), math.hypot(*widths[:2])) / 2
    owners, low, sizes = _blocks_near(parts, widths, counts, margin)
    found = [np.zeros(0, np.int64)]
    for batch in batches(volumes := sizes.prod(axis=1)):
        block, rest = enumerate_ragged(volumes[batch])
        block += batch.start
        places = np.empty((axes, len(block)), np.int64)
        for axis in range(axes):
            rest, places[axis] = np.divmod(rest, sizes[block, axis])
        places += low[block].T
        part = owners[block]
        centres = (places + 0.5) * widths[:, None]
        near = distance(parts[part], *centres) <= margin + half_diagonals[part]
        cells = np.ravel_multi_index(tuple(places[:, near]), tuple(counts))
        found.append(cells * len(parts) + part[near])
    return np.divmod(np.sort(np.concatenate(found)), max(len(parts), 1))


def _blocks_near(
    parts: Primitives, widths: Floats, counts: Sequence[int], margin: float
) -> tuple[Indices, Indices, Indices]:
    """Small blocks of cells that cover the parts: each one's part, first cell and size.

    The box round a part is halved again and again, and halves far from the part are dropped. So a
    slanting segment costs as its length, and not as the square of it.
    """
    first, last = (
        np.clip(ends[:, : len(counts)] / widths, 0, counts) for ends in spans(parts, margin)
    )
    owners, low = np.arange(len(parts)), first.astype(np.int64)
    sizes, done = np.ceil(last).astype(np.int64) - low, []
    while True:
        small = sizes.prod(axis=1) <= _BLOCK
        done.append((owners[small], low[small], sizes[small]))
        if small.all():
            owners, low, sizes = map(np.concatenate, zip(*done, strict=True))
            return owners, low, sizes
        owners, low, sizes = owners[~small], low[~small], sizes[~small]
        longest = np.arange(len(counts)) == sizes.argmax(axis=1)[:, None]
        half = sizes // 2 * longest
        owners, low = np.tile(owners, 2), np.concatenate([low, low + half])
        sizes = np.concatenate([np.where(longest, half, sizes), sizes - half])
        reach = margin + np.linalg.norm((sizes + 1) * widths, axis=1) / 2
        near = distance(parts[owners], *((low + sizes / 2) * widths).T) <= reach
        owners, low, sizes = owners[near], low[near], sizes[near]


def blockers(
    shapes: Iterable[Shape], box: Floats, periodic: Sequence[bool], places: Floats, radius: Any
) -> Indices:
    """For each ball at `places`, the number of an obstacle that it overlaps or is in; or -1."""
    shapes, radius = list(shapes), np.broadcast_to(radius, len(places))
    found, largest = np.full(len(places), -1), float(radius.max(initial=0.0))
    # Among the primitives only a ball has an inside, so points of no size need no others.
    numbers = np.flatnonzero([largest > 0 or shape.silhouette.radius > 0 for shape in shapes])
    parts = primitives_of([shapes[number] for number in numbers], box, periodic, largest)
    for ball, part in _neighbours(parts, places, largest):
        hit = distance(parts[part], *places[ball].T) < radius[ball]
        np.maximum.at(found, ball[hit], numbers[parts["obstacle"][part[hit]]])
    for number, inside in _in_polygons(shapes, box, periodic, places):
        found[inside] = number
    for number, mesh in Mesh.among(dict(enumerate(shapes))).items():
        found[mesh.contains(places)] = number
    return found


def _neighbours(
    parts: Primitives, places: Floats, margin: float
) -> Iterator[tuple[Indices, Indices]]:
    """Batches of pairs of a place and a part, among them all that are within `margin`."""
    if not len(parts) or not len(places):
        return
    places = places[:, : 2 + bool(parts["deep"].any())]
    corner = places.min(axis=0)
    sides = places.max(axis=0) - corner
    sides = np.maximum(sides, 1e-3 * sides.max() or 1.0)
    wanted = min(_CELLS_PER_PART * len(parts) + len(places) // 64, _MOST_CELLS)
    width = max((sides.prod() / wanted) ** (1 / len(sides)), margin / 2)
    counts = np.ceil(sides / width).astype(int)
    moved = parts.copy()
    for axis, low in zip("xyz", corner, strict=False):
        moved[axis] -= low
    # The margin is widened by more than the round-off of that move.
    cells, listed = cells_near(moved, sides, counts.tolist(), margin + 1e-3 * width)
    lengths = np.bincount(cells, minlength=counts.prod())
    first, homes = np.cumsum(lengths) - lengths, np.zeros(len(places), np.int64)
    for x, low, side, count in zip(places.T, corner, sides, counts, strict=True):
        homes = homes * count + np.minimum((x - low) * (count / side), count - 1).astype(np.int64)
    balls = np.flatnonzero(lengths[homes])
    for batch in batches(lengths[homes[balls]]):
        ball, rank = enumerate_ragged(lengths[homes[balls[batch]]])
        ball = balls[batch][ball]
        yield ball, listed[first[homes[ball]] + rank]


def _in_polygons(
    shapes: Sequence[Shape], box: Floats, periodic: Sequence[bool], places: Floats
) -> Iterator[tuple[int, Indices]]:
    """The number of each closed outline, and the rows of the `places` inside it or an image."""
    solids = {
        n: it
        for n, it in enumerate(shapes)
        if it.solid and it.axes == 2 and not it.silhouette.radius
    }
    if not solids:
        return
    import shapely

    order = np.argsort(places[:, 0])
    x, y = places[order, 0], places[order, 1]
    for number, shape in solids.items():
        for shift in images(shape, box, periodic, 0.0):
            across, (bottom, top) = np.add(shape.bounds, shift[:, None])
            start, stop = x.searchsorted(across)
            near = start + np.flatnonzero((y[start:stop] >= bottom) & (y[start:stop] <= top))
            if len(near):
                solid = shapely.polygons(shape.silhouette.points + shift)
                shapely.prepare(solid)  # else each place would visit every edge
                yield number, order[near[shapely.contains_xy(solid, x[near], y[near])]]


def require_clear(state: State, obstacles: Mapping[str, Shape], excludes_volume: bool) -> None:
    """Refuse, by row, a particle that overlaps an obstacle by more than round-off."""
    if not obstacles:
        return
    least = point_radius(state.box) / 2
    radius = np.maximum(state.radius - 2e-3 * least, least) if excludes_volume else least
    periodic = state.periodic.tolist()
    found = blockers(obstacles.values(), state.box, periodic, state.positions, radius)
    if found.max() >= 0:
        row = int(np.argmax(found >= 0))
        name = list(obstacles)[found[row]]
        raise InputError(
            f"obstacles.{name}",
            f"the particle in {describe_row(row)} overlaps the obstacle {name!r}, or is inside it",
        )
