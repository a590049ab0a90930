"""An obstacle as a body in the box: its mirror images, its reference area, and whether it fits."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from simcore.errors import InputError
from simcore.model.bodies import Shape
from simcore.model.bodies.shape import original
from simcore.model.faces import Reservoir
from simcore.model.geometry import FACES
from simcore.model.setup import Setup

if TYPE_CHECKING:
    from shapely import Geometry

CHORD, FRONTAL = "chord", "frontal area"  # the rules for a reference area

# An aerofoil is at most so thick, and tapers over at least so much at its ends, in chords.
_THICKEST, _NOSE, _TAIL = 0.45, 0.07, 0.3
_PLATE = 0.05  # a body that is thinner still is a plate, whatever its ends
_LEAST_INSIDE = 0.49  # of a body's surface, with its mirror images
_TOUCHING = 1e-9  # of the box's side
_ARC_SEGMENTS = 256  # in a quarter of a circle


class Area(NamedTuple):
    value: float
    rule: str


def free_stream(setup: Setup) -> Reservoir:
    """The fastest of the gases beyond the open faces. Without any it is a vacuum."""
    return max(setup.feeds, key=lambda it: math.hypot(*it.velocity or ()), default=Reservoir(0.0))


class Surroundings(NamedTuple):
    """The box around a body, and the velocity of the stream in it, which may be empty."""

    setup: Setup
    box: Sequence[float]
    stream: Sequence[float]

    @classmethod
    def of(cls, setup: Setup, box: Sequence[float]) -> Self:
        return cls(setup, box, free_stream(setup).velocity or ())

    def faces_reached(self, shape: Shape, margin: float = -_TOUCHING) -> list[str]:
        """The faces beyond which the shape extends by more than `margin` of the box's side."""
        reached = []
        for face, (axis, side) in FACES.items():
            if axis < len(spans := shape.bounds) and not self.setup.periodic[axis]:
                beyond = spans[axis][1] - self.box[axis] if side else -spans[axis][0]
                reached += [face] * (beyond > margin * self.box[axis])
        return reached

    def mirrors(self, shape: Shape) -> list[tuple[int, float]]:
        """The axis and the place of each mirror along the stream that has the rest of it behind.

        A body that reaches from one mirror to the opposite one has no end, and gets no image there.
        """
        cut = [FACES[face] for face in self.faces_reached(shape) if face not in self.setup.walls]
        return [
            (axis, side * self.box[axis])
            for axis, side in cut
            if (axis, 1 - side) not in cut and not (self.stream and self.stream[axis])
        ]

    def within(self, shape: Shape, section: "Geometry") -> "Geometry":
        """The part of the shape's `section` that is in the box, or in one period of it."""
        import shapely

        spans = zip(shape.bounds[:2], self.setup.periodic, strict=False)
        lows = [low * wraps for (low, _), wraps in spans]
        slack = [_TOUCHING * side for side in self.box]
        corners = [low - gap for low, gap in zip(lows, slack, strict=False)]
        corners += [low + side + gap for low, side, gap in zip(lows, self.box, slack, strict=False)]
        return section.intersection(shapely.box(*corners))

    def reference_area(self, shape: Shape) -> Area:
        """An aerofoil's chord times the depth, or any other body's frontal area.

        Both are those of the part in the box, together with its mirror images.
        """
        import shapely.affinity

        if shape.triangulated:
            return Area(self._frontal_area_of_mesh(shape), FRONTAL)
        if self.setup.geometry.axisymmetric:
            _, inner, _, outer = self.within(shape, section_of(shape)).bounds
            return Area(math.pi * (outer**2 - max(inner, 0.0) ** 2), FRONTAL)
        if shape.axes == 3:
            return Area(self._frontal_area_of_sphere(shape), FRONTAL)
        whole = self.within(shape, section_of(shape))
        for axis, plane in self.mirrors(shape):
            flip = (1 - 2 * (axis == 0), 1 - 2 * (axis == 1))
            whole = whole.union(shapely.affinity.scale(whole, *flip, origin=(plane, plane)))
        depth, hull = math.prod(self.box[2:]), _corners(whole.convex_hull)
        size = _proportions(hull)
        if not shape.silhouette.radius and (size.is_aerofoil or size.thickness < _PLATE):
            return Area(size.chord * depth, CHORD)
        along = complex(*self.stream[:2]) or 1.0
        across = (hull * abs(along) / along).imag
        return Area(float(across.max() - across.min()) * depth, FRONTAL)

    def _frontal_area_of_mesh(self, mesh: Any) -> float:
        return float(2 ** len(self.mirrors(mesh)) * mesh.frontal_area(self.box, self.stream))

    def _frontal_area_of_sphere(self, shape: Any) -> float:
        """The area of the disk that a sphere presents to the stream, as the faces cut it."""
        import shapely

        disk = shapely.Point(0, 0).buffer(shape.radius, _ARC_SEGMENTS)
        level = [k for k, part in enumerate(self.stream) if not (part or self.setup.periodic[k])]
        ends = [(-shape.centre[k], self.box[k] - shape.centre[k]) for k in level]
        (left, right), (bottom, top) = [*ends, *[(-shape.radius, shape.radius)] * 2][:2]
        seen = disk.intersection(shapely.box(left, bottom, right, top))
        copies = 2 ** len(self.mirrors(shape))
        return float(copies * math.pi * shape.radius**2 * seen.area / disk.area)

    def share_inside(self, shape: Any) -> float:
        """The fraction of a shape's surface, with its mirror images, that is in the box."""
        if not self.faces_reached(shape, _TOUCHING):
            return 1.0
        if shape.triangulated:
            return float(2 ** len(self.mirrors(shape)) * shape.share_within(self.box))
        section = section_of(shape)
        edge = section.boundary if section.area else section
        images = sum(axis < 2 for axis, _ in self.mirrors(shape))
        return float(2**images * self.within(shape, edge).length / edge.length)

    def is_wall(self, shape: Shape) -> bool:
        """Whether a shape is plainly a wall of the flow.

        A wall stands on closed faces alone, or runs along the stream from one face to the opposite.
        """
        if shape.solid and _proportions(_corners(section_of(shape).convex_hull)).is_aerofoil:
            return False
        crossed = self.faces_reached(shape, _TOUCHING)
        ends = [FACES[face] for face in self.faces_reached(shape)]
        along = [k for k in range(len(self.box)) if not any(self.stream) or self.stream[k]]
        spans = any((axis, 0) in ends and (axis, 1) in ends for axis in along)
        return spans or self.setup.reservoirs.keys().isdisjoint(crossed)


def require_bodies_inside(setup: Setup, box: Sequence[float]) -> None:
    """Refuse an obstacle that is mostly outside the box, unless it is plainly a wall."""
    around = Surroundings.of(setup, box)
    outside: dict[str, float] = {}
    fitting = set()
    for name, shape in setup.obstacles.items():
        if original(name) not in fitting and shape.meets(box, setup.periodic):
            if (share := around.share_inside(shape)) >= _LEAST_INSIDE or around.is_wall(shape):
                fitting.add(original(name))
            else:
                outside.setdefault(original(name), 1 - share)
    for name in (name for name in outside if name not in fitting):
        shape = next(it for copy, it in setup.obstacles.items() if original(copy) == name)
        sides = " by ".join(f"{side:g}" for side in box[:2])
        raise InputError(
            f"obstacles.{name}",
            f"{outside[name]:.0%} of {name!r} is outside the box: it is {shape.chord:.3g} long, "
            f"and the box is {sides}. If its size is in other units, such as millimetres or per "
            f"cent, set `scale`. Otherwise move it, enlarge the `box`, or end it at the face",
        )


def section_of(shape: Shape) -> "Geometry":
    """The shape seen along z, as a shapely geometry."""
    import shapely

    points, radius = shape.silhouette
    if radius:
        return shapely.Point(points[0]).buffer(radius, _ARC_SEGMENTS)
    return (shapely.Polygon if shape.solid else shapely.LineString)(points)


def _corners(hull: "Geometry") -> Any:
    """The corners of a `hull`, as complex numbers."""
    import shapely

    return shapely.get_coordinates(hull) @ (1, 1j)


class _Proportions(NamedTuple):
    """A shape's longest chord, and its other lengths in chords."""

    chord: float
    thickness: float
    tapers: Sequence[float]  # from each end to nearly its full thickness; the shorter first

    @property
    def is_aerofoil(self) -> bool:
        return self.thickness <= _THICKEST and self.tapers[0] >= _NOSE and self.tapers[1] >= _TAIL


def _proportions(hull: Any) -> _Proportions:
    """The proportions of a convex `hull`."""
    import numpy as np

    tail = hull[np.argmax(np.abs(hull - hull.mean()))]
    for _ in range(3):
        nose = hull[np.argmax(np.abs(hull - tail))]
        tail = hull[np.argmax(np.abs(hull - nose))]
    if not (chord := float(abs(tail - nose))):
        return _Proportions(0.0, 1.0, (0.0, 0.0))
    unit, stations = (hull - nose) / (tail - nose), np.linspace(0, 1, 201)
    sides = (np.sort(np.append(unit[sign * unit.imag > 0], (0, 1))) for sign in (1, -1))
    thickness = sum(np.interp(stations, side.real, np.abs(side.imag)) for side in sides)
    full = stations[thickness >= 0.98 * np.max(thickness)]
    return _Proportions(chord, float(np.max(thickness)), sorted([full[0], 1 - full[-1]]))
