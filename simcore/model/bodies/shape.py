"""The interface of an obstacle, as the engines, the measurements and the pictures use it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from simcore import limits
from simcore.errors import InputError, under_key
from simcore.model.faces import Wall
from simcore.model.features import Feature
from simcore.model.geometry import Geometry
from simcore.model.parts import Part
from simcore.model.values import Keys


class Primitive(NamedTuple):
    """A ball or a straight segment, as kernels take it. A corner is a ball of radius 0."""

    x: float
    y: float
    z: float = 0.0
    radius: float = 0.0
    along_x: float = 0.0  # a segment runs from (x, y) along this unit vector
    along_y: float = 0.0
    length: float = 0.0
    deep: bool = False  # a sphere; any other primitive is the same along all of z
    arc: float = 0.0  # the length of its outline before it


class Silhouette(NamedTuple):
    """A shape seen along z: a disk round one point, or the line through several."""

    points: Sequence[Sequence[float]]
    radius: float = 0.0


class Shape(Part, ABC):
    """An obstacle: a shape, and the law of its `surface`."""

    surface: Wall
    # Whether it is made of triangles. It then has no `primitives`, and no patches.
    triangulated: ClassVar[bool] = False

    def validate(self) -> None:
        if any(self.surface.velocity or ()):
            raise InputError("velocity", "the surface of an obstacle cannot slide")

    @property
    def features(self) -> set[Feature]:
        return self.surface.features - {Feature.DIFFUSE_WALLS} | {Feature.OBSTACLES}

    @property
    @abstractmethod
    def bounds(self) -> list[tuple[float, float]]:
        """The least and greatest x and y; and z, unless the shape is the same along all of z."""

    @property
    def axes(self) -> int:
        """The number of axes along which the shape is bounded: 2 for a prism, and else 3."""
        return len(self.bounds)

    @property
    def solid(self) -> bool:
        """Whether the shape has an inside. If not it is a sheet, with gas on both sides."""
        return True

    @property
    @abstractmethod
    def silhouette(self) -> Silhouette: ...

    def sections(self, height: float) -> Iterator[tuple[Silhouette, bool]]:
        """The outlines in a picture of the plane z = `height`, and whether each is solid."""
        yield self.silhouette, self.solid

    @property
    def middle(self) -> list[float]:
        """The middle of its `bounds`."""
        return [(low + high) / 2 for low, high in self.bounds]

    @property
    @abstractmethod
    def chord(self) -> float:
        """The longest distance between two points of the shape, seen along z."""

    @property
    @abstractmethod
    def perimeter(self) -> float:
        """The length that the surface patches divide."""

    @abstractmethod
    def moved(self, offset: Sequence[float]) -> Self:
        """A copy, shifted by `offset`."""

    @abstractmethod
    def meets(self, box: Sequence[float], periodic: Sequence[bool]) -> bool:
        """Whether any part of the shape is in the box."""

    @abstractmethod
    def primitives(self, shift: Sequence[float]) -> list[Primitive]:
        """The surface as primitives, shifted by `shift`."""

    @abstractmethod
    def surface_points(self, along: Any, across: Any, skin: float, box: Any) -> tuple[Any, Any]:
        """Points a `skin` off the surface, at fractions `along` the perimeter and `across` it.

        With each comes the area that the surface would have, if all of it were like that point.
        """

    def require_within(self, box: Sequence[float], periodic: Sequence[bool]) -> None:
        """Refuse a place in the box that engines cannot simulate."""


def extruded(points: Any, across: Any, perimeter: float, box: Any) -> tuple[Any, Any]:
    """The `surface_points` of a prism along z, from complex `points` in its cross-section."""
    import numpy as np

    places = np.stack([points.real, points.imag, across * box[-1]][: len(box)], axis=-1)
    return places, perimeter * box[2:].prod()


class ShapeKeys(Keys):
    """The config keys of a shape."""

    def read_file(self, read: Callable[[Path, bool], Any]) -> None:
        """Take the shape from its file, if it has one. It then counts in the run's identity."""

    def build(self, surface: Wall) -> Shape:
        raise NotImplementedError

    def placed(self, point: Sequence[float]) -> tuple[float, ...]:
        """Where a `point` in the shape's own coordinates is, once scaled, turned and moved."""
        raise NotImplementedError


def point_count(shape: Shape) -> int:
    """The centres and corners that count against `limits.OBSTACLE_POINTS`."""
    return len(shape.silhouette.points)


def checked_obstacles(obstacles: Any, geometry: Geometry) -> dict[str, Shape]:
    """Check the argument `obstacles` of an engine or a gas."""
    if not isinstance(obstacles := {} if obstacles is None else obstacles, Mapping):
        raise InputError("obstacles", 'obstacles must have names, as in {"pillar": Circle(...)}')
    for name, shape in obstacles.items():
        if not isinstance(name, str) or not isinstance(shape, Shape):
            raise InputError(
                f"obstacles.{name}",
                f"obstacle {name!r} must be a simcore.Circle, Outline or Mesh, named by text",
            )
        if shape.axes > geometry.axes:
            lack = "the gas is 2D" if geometry.dimensions == 2 else "the box has no z side"
            raise InputError(
                f"obstacles.{original(name)}", f"obstacle {name!r} has a z coordinate, but {lack}"
            )
    if (points := sum(map(point_count, obstacles.values()))) > limits.OBSTACLE_POINTS:
        raise InputError(
            "obstacles",
            f"{points:,} circles and corners are past the limit of {limits.OBSTACLE_POINTS:,}",
        )
    triangles = sum(len(shape) for shape in obstacles.values() if shape.triangulated)
    with under_key("obstacles"):
        limits.require_at_most("triangles", triangles, limits.TRIANGLES)
    return dict(obstacles)


def original(obstacle: str) -> str:
    """The name of the obstacle that this is a copy of, or its own.

    >>> original("pin/12"), original("post")
    ('pin', 'post')
    """
    return obstacle.partition("/")[0]
