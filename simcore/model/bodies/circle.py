"""A disk, a cylinder or a sphere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import add
from typing import Any, Self

from simcore.errors import InputError
from simcore.model.bodies.shape import Primitive, Shape, ShapeKeys, Silhouette, extruded
from simcore.model.faces import MIRROR, Wall
from simcore.model.values import Coordinates, Number, Positive


@dataclass(frozen=True)
class Circle(Shape, tag="circle"):
    """A solid disk. In 3D it is a sphere or, with two coordinates, a cylinder along z."""

    centre: Coordinates
    radius: Positive
    surface: Wall = MIRROR

    def validate(self) -> None:
        if len(self.centre) not in (2, 3):
            raise InputError(
                "centre", f"a circle's centre must be 2 or 3 finite numbers, not {self.centre!r}"
            )
        super().validate()

    @property
    def bounds(self) -> list[tuple[float, float]]:
        return [(x - self.radius, x + self.radius) for x in self.centre]

    @property
    def silhouette(self) -> Silhouette:
        return Silhouette([self.centre[:2]], self.radius)

    @property
    def chord(self) -> float:
        return 2 * self.radius

    @property
    def perimeter(self) -> float:
        """The circumference of a disk, or the distance from pole to pole of a sphere."""
        return math.pi * self.radius * (4 - len(self.centre))

    def moved(self, offset: Sequence[float]) -> Self:
        return replace(self, centre=tuple(map(add, self.centre, offset)))

    def meets(self, box: Sequence[float], periodic: Sequence[bool]) -> bool:
        axes = zip(self.centre, box, periodic, strict=False)
        gaps = (max(-x, x - side, 0) for x, side, wraps in axes if not wraps)
        return math.hypot(*gaps) < self.radius

    def primitives(self, shift: Sequence[float]) -> list[Primitive]:
        x, y, z = (*map(add, self.centre, shift), 0.0)[:3]
        return [Primitive(x, y, z, self.radius, deep=len(self.centre) == 3)]

    def surface_points(self, along: Any, across: Any, skin: float, box: Any) -> tuple[Any, Any]:
        """The points run from the least x: clockwise round a disk, and in rings over a sphere."""
        import numpy as np

        if len(self.centre) == 2:
            turned = (self.radius + skin) * np.exp(-2j * math.pi * along)
            return extruded(complex(*self.centre) - turned, across, self.perimeter, box)
        ring = np.sin(math.pi * along) * np.exp(2j * math.pi * across)
        outward = np.stack([-np.cos(math.pi * along), ring.real, ring.imag], axis=-1)
        areas = 2 * (math.pi * self.radius) ** 2 * np.abs(ring)
        return self.centre + (self.radius + skin) * outward, areas


class CircleKeys(ShapeKeys):
    """A disk. In 3D it is a sphere or, without `z`, a cylinder."""

    x: Number
    y: Number
    z: Number | None = None
    radius: Positive

    def build(self, surface: Wall) -> Circle:
        return Circle((self.x, self.y, *([] if self.z is None else [self.z])), self.radius, surface)

    def placed(self, point: Sequence[float]) -> tuple[float, ...]:
        return tuple(map(add, point, (self.x, self.y, self.z or 0.0)))
