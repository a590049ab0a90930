"""The box and its faces, and the sizes of disks and spheres. Free of numpy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from simcore.errors import InputError
from simcore.model.features import Feature
from simcore.model.parts import Part

AXES = "xyz"

# The axis and the side of each face of the box. Side 0 is at the origin.
FACES = {
    f"{name}_{end}": (axis, side)
    for axis, name in enumerate(AXES)
    for side, end in enumerate(("low", "high"))
}

# The packing fractions of the hexagonal and the face-centred cubic crystal at contact.
CLOSE_PACKING = {2: math.pi / math.sqrt(12), 3: math.pi / math.sqrt(18)}

Lengths = TypeVar("Lengths")


def ball_volume(radius: Lengths, dimensions: int) -> Lengths:
    """The area of a disk or the volume of a sphere, for one radius or an array of them."""
    factor = math.pi if dimensions == 2 else 4 * math.pi / 3
    return factor * radius**dimensions  # type: ignore[operator]


@dataclass(frozen=True)
class Geometry(Part):
    """The space that a gas moves in: a box, with some axes `periodic`."""

    periodic: tuple[bool, ...]

    axisymmetric: ClassVar[bool] = False

    def ring_factor(self, y: Any, box: Sequence[float]) -> Any:
        """The volume of a thin cell at `y`, over its volume as a part of a cuboid `box`."""
        return 1.0

    @property
    def dimensions(self) -> int:
        """The number of components of a velocity."""
        return len(self.periodic)

    @property
    def axes(self) -> int:
        """The number of components of a position."""
        return self.dimensions

    @property
    def features(self) -> set[Feature]:
        needs = {Feature.SPHERES: self.dimensions == 3, Feature.PERIODIC: any(self.periodic)}
        return {feature for feature, needed in needs.items() if needed}


@dataclass(frozen=True)
class Cartesian(Geometry, tag="cartesian"):
    """A rectangle of disks, or a cuboid of spheres."""


@dataclass(frozen=True)
class Planar(Geometry, tag="planar"):
    """Spheres in a flow that does not vary along z, so that they have no z coordinate."""

    def validate(self) -> None:
        if self.dimensions != 3 or not self.periodic[2]:
            raise InputError("periodic", "a planar gas has 3 dimensions, and z is periodic")

    @property
    def axes(self) -> int:
        return 2

    @property
    def features(self) -> set[Feature]:
        return super().features | {Feature.PLANAR}


@dataclass(frozen=True)
class Axisymmetric(Planar, tag="axisymmetric"):
    """Spheres in a flow that does not vary round the x axis. y is the radius, and z the azimuth.

    The box's z side is `mean_circumference`, so that the product of its sides is its volume.
    """

    axisymmetric: ClassVar[bool] = True

    def validate(self) -> None:
        if self.dimensions != 3 or not self.periodic[2]:
            raise InputError("periodic", "an axisymmetric gas has 3 dimensions, and z is periodic")
        if self.periodic[1]:
            raise InputError("periodic", "y is the radius of an axisymmetric flow, and cannot wrap")

    def ring_factor(self, y: Any, box: Sequence[float]) -> Any:
        return 2 * y / box[1]

    @property
    def features(self) -> set[Feature]:
        return super().features | {Feature.AXISYMMETRY}


def mean_circumference(radius: float) -> float:
    """The mean circumference of the rings from the axis out to `radius`."""
    return math.pi * radius
