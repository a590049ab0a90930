"""The config keys of an obstacle. A new shape gets its key in `ObstacleKeys`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from operator import sub

from pydantic import Field

from simcore import limits
from simcore.errors import InputError, under_key
from simcore.model.bodies.circle import CircleKeys
from simcore.model.bodies.mesh import MeshKeys
from simcore.model.bodies.outline import OutlineKeys
from simcore.model.bodies.shape import Shape, ShapeKeys, point_count
from simcore.model.faces.wall import SurfaceKeys
from simcore.model.values import Count, Keys, NonNegative, Positive, Sides, Vector


class Repeat(Keys):
    """How many copies there are along each axis."""

    x: Count = 1
    y: Count = 1
    z: Count = 1
    spacing: Positive | Sides | None = Field(
        None, description="By default the copies fill the box."
    )
    staggered: bool = Field(False, description="Moves every other row along x, by half a spacing.")

    def shifts(self, box: Sequence[float]) -> Iterator[tuple[float, float, float]]:
        sides, counts = (*box, 0.0)[:3], (self.x, self.y, self.z)
        steps = [side / count for side, count in zip(sides, counts, strict=True)]
        if isinstance(self.spacing, Sides):
            steps = [self.spacing.x, self.spacing.y, self.spacing.z or steps[2]]
        elif self.spacing:
            steps = [self.spacing] * 3
        for k, j, i in product(*map(range, reversed(counts))):
            yield (i + self.staggered * (j % 2) / 2) * steps[0], j * steps[1], k * steps[2]


class ObstacleKeys(SurfaceKeys):
    """A `circle`, an `outline` or a `mesh`."""

    circle: CircleKeys | None = None
    outline: OutlineKeys | None = None
    mesh: MeshKeys | None = None
    accommodation: NonNegative = Field(1.0, description="The share of hits that are diffuse.")
    restitution: NonNegative = Field(1.0, description="Of a specular surface.")
    repeat: Repeat | None = Field(None, description="Copies on a lattice, such as `{x: 4, y: 2}`.")
    moment_about: Vector | None = Field(
        None,
        description="The point of `moment_NAME_x` to `_z`, in the shape's own coordinates, so that "
        "it is scaled, turned and moved with it. By default their origin, or a circle's centre.",
    )

    def shape_keys(self) -> tuple[str, ShapeKeys]:
        """The key of its one shape, and what that holds."""
        given = [(kind, keys) for kind, keys in self if isinstance(keys, ShapeKeys)]
        if len(given) != 1:
            raise InputError("", "give either a `circle` or an `outline` or a `mesh`")
        return given[0]

    def shapes(
        self, box: Sequence[float], earlier: int, boltzmann: float, origin: Sequence[float]
    ) -> list[Shape]:
        """The obstacle and its copies, in a `box` at `origin` that holds `earlier` obstacles."""
        return list(_shapes(self.model_dump_json(), tuple(box), earlier, boltzmann, tuple(origin)))


@lru_cache(maxsize=32)
def _shapes(
    stored: str, box: tuple[float, ...], earlier: int, boltzmann: float, origin: tuple[float, ...]
) -> list[Shape]:
    """Build an obstacle's copies. Planning asks for the same ones many times over."""
    keys = ObstacleKeys.model_validate_json(stored)
    (kind, own), repeat = keys.shape_keys(), keys.repeat or Repeat.model_construct()
    surface = keys.surface(
        boltzmann, accommodation=keys.accommodation, restitution=keys.restitution
    )
    with under_key(kind):
        shape = own.build(surface)
    if repeat.z > 1 and shape.axes < 3:
        raise InputError("repeat.z", "only a mesh or a sphere, with a `z`, can be repeated along z")
    points = earlier + point_count(shape) * repeat.x * repeat.y * repeat.z
    limits.require_at_most("circles and corners", points, limits.OBSTACLE_POINTS)
    shifts = (tuple(map(sub, shift, origin)) for shift in repeat.shifts(box))
    return [_copy(shape, shift) if any(shift) else shape for shift in shifts]


def _copy(shape: Shape, shift: Sequence[float]) -> Shape:
    moved = shape.moved(shift)
    if not shape.surface.profile:
        return moved
    return replace(moved, surface=shape.surface.shifted(shift, shape.bounds))
