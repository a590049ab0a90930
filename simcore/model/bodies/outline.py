"""A sheet through some points, or the solid polygon that they enclose."""

import cmath
import math
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, SerializationInfo, model_serializer

from simcore import limits
from simcore.errors import InputError
from simcore.model.bodies.shape import Primitive, Shape, ShapeKeys, Silhouette, extruded
from simcore.model.faces import MIRROR, Wall
from simcore.model.values import TABLES, Number, Positive, pairs_in, read_as

_EXAMPLE = 'such as "0,0 10,0 10,5"'
_Points = Annotated[Sequence[Sequence[float]], read_as(tuple[tuple[float, float], ...])]


@dataclass(frozen=True)
class Outline(Shape, tag="outline"):
    """A sheet without thickness through (x, y) `points`, along all of z. If `closed` it is solid.

    >>> Outline([(0, 0), (2, 2), (2, 0), (0, 2)])
    Traceback (most recent call last):
    simcore.errors.InputError: the outline crosses or touches itself between its points 3 and 4
    """

    points: _Points
    surface: Wall = MIRROR
    _: KW_ONLY
    closed: bool = False

    def validate(self) -> None:
        limits.require_at_most("points in an outline", len(self.points), limits.OBSTACLE_POINTS)
        points = [point for point, _ in groupby(self.points)]
        if self.closed and points[:1] == points[-1:]:
            points = points[:-1]
        if len(points) < (fewest := 3 if self.closed else 2):
            raise InputError("points", f"the outline needs at least {fewest} different points")
        if (side := first_crossing(points, self.closed)) is not None:
            where = f"between its points {side + 1} and {(side + 1) % len(points) + 1}"
            raise InputError("points", f"the outline crosses or touches itself {where}")
        object.__setattr__(self, "points", tuple(points))
        super().validate()

    @property
    def path(self) -> Sequence[Sequence[float]]:
        """The points, and the first one again if it is closed."""
        return (*self.points, *self.points[: self.closed])

    @cached_property
    def bounds(self) -> list[tuple[float, float]]:
        return [(min(values), max(values)) for values in zip(*self.points, strict=True)]

    @property
    def solid(self) -> bool:
        return self.closed

    @property
    def silhouette(self) -> Silhouette:
        return Silhouette(self.points)

    @cached_property
    def chord(self) -> float:
        import numpy as np
        import shapely

        hull = shapely.get_coordinates(shapely.linestrings(self.points).convex_hull) @ (1, 1j)
        if len(hull) > 2:  # a ring, which GEOS gives clockwise
            hull = hull[:0:-1]
        # Rotating calipers: the farthest pair lies where two edges of the hull run opposite ways.
        turns = np.unwrap(np.angle(np.roll(hull, -1) - hull))
        opposite = np.searchsorted(np.append(turns, turns + math.tau), turns + math.pi)
        ends = hull[(opposite + np.arange(-1, 2)[:, None]) % len(hull)]
        return float(max(abs(ends - hull).max(), abs(ends - np.roll(hull, -1)).max()))

    @property
    def perimeter(self) -> float:
        """The length once round a solid, or along both sides of a sheet."""
        return float(self._circuit()[1][-1])

    def _circuit(self) -> tuple[Any, Any]:
        """The corners once round, as complex numbers, and the length up to each."""
        import numpy as np

        path = self.path if self.closed else (*self.points, *self.points[-2::-1])
        corners = np.array(path) @ (1, 1j)
        return corners, np.append(0.0, np.cumsum(np.abs(np.diff(corners))))

    def moved(self, offset: Sequence[float]) -> Self:
        return replace(self, points=[(x + offset[0], y + offset[1]) for x, y in self.points])

    def meets(self, box: Sequence[float], periodic: Sequence[bool]) -> bool:
        import shapely

        shape = (shapely.polygons if self.closed else shapely.linestrings)(self.points)
        low, high = [0.0, 0.0], list(box[:2])
        for axis in (axis for axis in (0, 1) if periodic[axis]):
            bottom, top = self.bounds[axis]
            low[axis], high[axis] = bottom - box[axis], top + box[axis]
        return bool(shape.intersects(shapely.box(*low, *high)))

    def primitives(self, shift: Sequence[float]) -> list[Primitive]:
        path = [(x + shift[0], y + shift[1]) for x, y in self.path]
        found, arc = [Primitive(x, y) for x, y in path[: len(self.points)]], 0.0
        for (x, y), end in pairwise(path):
            if length := math.dist((x, y), end):  # a shift can round two points into one
                along_x, along_y = (end[0] - x) / length, (end[1] - y) / length
                found.append(Primitive(x, y, 0.0, 0.0, along_x, along_y, length, arc=arc))
                arc += length
        return found

    def surface_points(self, along: Any, across: Any, skin: float, box: Any) -> tuple[Any, Any]:
        """The points follow the outline's order. A sheet's left side comes first."""
        import numpy as np

        corners, arcs = self._circuit()
        edge = np.diff(corners)[np.searchsorted(arcs, along * arcs[-1]) - 1]
        anticlockwise = self.closed and (corners[:-1].conj() * corners[1:]).imag.sum() > 0
        left = 1j * edge / np.abs(edge)
        outward = -left if anticlockwise else left
        points = np.interp(along * arcs[-1], arcs, corners) + skin * outward
        return extruded(points, across, self.perimeter, box)


def first_crossing(points: Sequence[Sequence[float]], closed: bool) -> int | None:
    """The index of the point that starts the first side to meet an earlier one, if any does."""
    import numpy as np
    import shapely

    path = np.array([*points, *points[:closed]], float)

    def crosses(side: int) -> bool:
        return not shapely.is_simple(shapely.linestrings(path[: side + 2]))

    if len(path) < 3 or not crosses(len(path) - 2):
        return None
    return bisect(range(len(path) - 1), False, key=crosses)


class OutlineKeys(ShapeKeys):
    """A sheet through some points. They are scaled, then turned about the origin, then moved."""

    points: str = Field("", description=f"Pairs x,y with spaces between them, {_EXAMPLE}.")
    file: str | None = Field(None, description="In place of `points`, such as an aerofoil's.")
    closed: bool = Field(False, description="Makes it a solid polygon, as a `file` is by default.")
    scale: Positive = 1.0
    angle: Number = Field(0.0, description="In degrees, anticlockwise.")
    x: Number = 0.0
    y: Number = 0.0

    def read_file(self, read: Callable[[Path, bool], Any]) -> None:
        if self.file is None:
            return
        if self.points:
            raise InputError("file", "give this or `points`, not both")
        self.closed = self.closed or "closed" not in self.model_fields_set
        try:
            points = read(Path(self.file), self.closed)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError("file", f"cannot read {self.file}: {reason}") from None
        self.points = " ".join(f"{x!r},{y!r}" for x, y in points)

    @model_serializer(mode="wrap")
    def _listed(self, usual: Any, info: SerializationInfo) -> Any:
        """Leave a file's points out of the tables, which name the file."""
        return usual(self) | ({"points": None} if self.file and info.context == TABLES else {})

    def build(self, surface: Wall) -> Outline:
        try:
            pairs = pairs_in(self.points)
        except ValueError as odd:
            raise InputError("points", f"must be pairs x,y, {_EXAMPLE}; found {odd}") from None
        turn = cmath.rect(self.scale, math.radians(self.angle))
        corners = [complex(*point) * turn + complex(self.x, self.y) for point in pairs]
        return Outline([(it.real, it.imag) for it in corners], surface, closed=self.closed)

    def placed(self, point: Sequence[float]) -> tuple[float, ...]:
        turned = complex(*point[:2]) * cmath.rect(self.scale, math.radians(self.angle))
        return turned.real + self.x, turned.imag + self.y, point[2]
