"""Obstacles as a table of circles and segments, and what lies near them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.errors import RecipeError
from simcore.model.obstacles import Circle, Obstacle
from simcore.model.state import Floats, State, describe_row

Parts: TypeAlias = NDArray[Any]

# A circle, or a segment from (x, y) along a unit vector. Each corner of an outline is a circle too.
PART = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "z", "radius", "along_x", "along_y", "length")),
        ("deep", "f8"),  # 1 for a sphere; 0 for what is the same along z
        ("arc", "f8"),  # the length of its outline before it
        ("obstacle", "i8"),
    ],
    align=True,
)


def point_radius(box: Sequence[float] | Floats) -> float:
    """The radius that a point is given beside an obstacle. A planar gas's depth does not count.

    It is far above round-off, so it is never in doubt on which side of a sheet a point is.
    """
    return 1e-9 * float(max(box[:2]))


def images(
    shape: Obstacle, box: Floats, periodic: Sequence[bool], margin: float
) -> Iterator[Floats]:
    """The shifts by whole periods that bring `shape` within `margin` of the box."""
    if isinstance(shape, Circle):
        low, high = (np.add(shape.centre, sign * shape.radius) for sign in (-1, 1))
    else:
        low, high = np.min(shape.points, axis=0), np.max(shape.points, axis=0)
    laps = [
        range(math.ceil((-margin - top) / side), math.floor((side + margin - bottom) / side) + 1)
        if wraps
        else range(1)
        for bottom, top, side, wraps in zip(low, high, box, periodic, strict=False)
    ]
    if math.prod(each.stop - each.start for each in laps) > 1000:
        raise RecipeError("obstacles", "an obstacle reaches too many times around the periodic box")
    return (np.multiply(lap, box[: len(lap)]) for lap in product(*laps))


def parts_of(
    shapes: Iterable[Obstacle], box: Floats, periodic: Sequence[bool], margin: float
) -> Parts:
    """Those of the `shapes`, and of their periodic images within `margin` of the box."""
    rows: list[tuple[Any, ...]] = []
    for number, shape in enumerate(shapes):
        for shift in images(shape, box, periodic, margin):
            if isinstance(shape, Circle):
                x, y, z = (*(shape.centre + shift), 0.0)[:3]
                rows.append((x, y, z, shape.radius, 0, 0, 0, len(shift) == 3, 0, number))
                continue
            rows += [(x, y, 0, 0, 0, 0, 0, 0, 0, number) for x, y in shape.points + shift]
            arc = 0.0
            for start, end in pairwise(shape.path + shift):
                length = math.dist(start, end)
                rows.append((*start, 0, 0, *(end - start) / length, length, 0, arc, number))
                arc += length
            limits.require_at_most("parts of obstacles", len(rows), 20 * limits.OBSTACLE_POINTS)
    return np.array(rows, PART)


def distance(part: Any, x: Any, y: Any, z: Any = 0.0) -> Floats:
    """From the surface of `part` to points. It is negative inside a circle."""
    dx, dy, dz = x - part["x"], y - part["y"], (z - part["z"]) * part["deep"]
    along = np.clip(dx * part["along_x"] + dy * part["along_y"], 0, part["length"])
    dx, dy = dx - along * part["along_x"], dy - along * part["along_y"]
    return np.sqrt(dx * dx + dy * dy + dz * dz) - part["radius"]


def span(part: Any, axis: int, margin: float) -> tuple[float, float]:
    if axis == 2 and not part["deep"]:
        return -math.inf, math.inf
    start, reach = part[axis], part["radius"] + margin
    end = start + part["length"] * (part["along_x"], part["along_y"], 0.0)[axis]
    return min(start, end) - reach, max(start, end) + reach


def cells_near(part: Any, box: Floats, counts: Sequence[int], margin: float) -> NDArray[np.int64]:
    """The numbers of the cells of a grid that may have a point within `margin` of `part`."""
    widths, layers = box[: len(counts)] / counts, []
    for axis, (width, count) in enumerate(zip(widths, counts, strict=True)):
        low, high = span(part, axis, margin)
        layers.append(np.arange(int(min(max(low / width, 0), count)), min(high / width, count)))
    places = np.meshgrid(*(each.astype(np.int64) for each in layers), indexing="ij")
    centres = ((place + 0.5) * width for place, width in zip(places, widths, strict=True))
    half_diagonal = math.hypot(*widths[: 2 + int(part["deep"])]) / 2
    near = distance(part, *centres) <= margin + half_diagonal
    return np.asarray(np.ravel_multi_index([place[near] for place in places], tuple(counts)))


def blockers(
    shapes: Iterable[Obstacle], box: Floats, periodic: Sequence[bool], places: Floats, radius: Any
) -> NDArray[np.int64]:
    """For each ball at `places`, the number of an obstacle that it overlaps or is in; or -1."""
    shapes, order = list(shapes), np.argsort(places[:, 0])
    places, radius = places[order], np.broadcast_to(radius, len(places))[order]
    found, largest = np.full(len(places), -1), float(radius.max(initial=0.0))
    x = np.ascontiguousarray(places[:, 0])
    for part in parts_of(shapes, box, periodic, largest):
        near = slice(*np.searchsorted(x, span(part, 0, largest)))
        found[near][distance(part, *places[near].T) < radius[near]] = part["obstacle"]
    for number, shape in enumerate(shapes):
        if not isinstance(shape, Circle) and shape.closed:
            import shapely

            for shift in images(shape, box, periodic, 0.0):
                solid = shapely.Polygon(shape.points + shift)
                near = slice(*np.searchsorted(x, solid.bounds[::2]))
                found[near][shapely.contains_xy(solid, places[near, :2])] = number
    found[order] = found.copy()
    return found


def require_clear(state: State, obstacles: Mapping[str, Obstacle], hard: bool) -> None:
    """Refuse, by row, a particle that overlaps an obstacle by more than round-off."""
    if not obstacles:
        return
    least = point_radius(state.box) / 2
    radius = np.maximum(state.radius - 2e-3 * least, least) if hard else least
    found = blockers(
        obstacles.values(), state.box, state.periodic.tolist(), state.positions, radius
    )
    if found.max() >= 0:
        row = int(np.argmax(found >= 0))
        name = list(obstacles)[found[row]]
        raise RecipeError(
            f"obstacles.{name}",
            f"the particle in {describe_row(row)} overlaps the obstacle {name!r}, or is inside it",
        )
