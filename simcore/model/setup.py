"""Everything about an experiment but its particles. Free of numpy."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Real
from typing import Any, Self

from simcore.errors import RecipeError
from simcore.model.features import Feature
from simcore.model.geometry import AXES

# The axis and the side of each face of the box. Side 0 is at the origin.
FACES = {
    f"{name}_{end}": (axis, side)
    for axis, name in enumerate(AXES)
    for side, end in enumerate(("low", "high"))
}


@dataclass(frozen=True)
class Wall:
    """A diffuse wall, which re-emits particles with its own temperature and sliding velocity.

    Engines take `walls={"y_low": Wall(...), "y_high": Wall(...)}`. Other walls are specular, and so
    is one without a temperature.

    >>> Wall(temperature=1.1, velocity=(0.2, 0.0))
    Wall(temperature=1.1, velocity=(0.2, 0.0))
    """

    temperature: float | None = None
    velocity: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if self.temperature is None:
            if self.velocity is not None:
                raise ValueError("a specular wall drags nothing along: give it a temperature too")
        elif not isinstance(self.temperature, Real) or not 0 < self.temperature < math.inf:
            raise ValueError(f"a wall's temperature must be positive, not {self.temperature!r}")


@dataclass(frozen=True)
class Setup:
    """The container of a gas. `Setup.of` makes one, checked against the box.

    It lists only the walls that are not specular, so equal experiments have equal set-ups.
    """

    walls: dict[str, Wall] = field(default_factory=dict)

    @classmethod
    def of(cls, periodic: Sequence[bool], walls: Mapping[str, Wall] | None = None) -> Self:
        """The set-up of a box that is `periodic` along these axes.

        >>> Setup.of([True, False], {"y_low": Wall(2), "y_high": Wall()})
        Setup(walls={'y_low': Wall(temperature=2.0, velocity=(0.0, 0.0))})
        """
        checked = {name: _checked(name, wall, periodic) for name, wall in (walls or {}).items()}
        return cls({name: checked[name] for name in FACES if checked.get(name, Wall()) != Wall()})

    def arguments(self) -> dict[str, Any]:
        """The keywords with which every engine takes this set-up."""
        return {"walls": dict(self.walls)}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], periodic: Sequence[bool]) -> Self:
        return cls.of(periodic, {name: Wall(**wall) for name, wall in stored["walls"].items()})

    @property
    def features(self) -> set[Feature]:
        return {Feature.DIFFUSE_WALLS} if self.walls else set()

    def diffuse_walls(self) -> Iterator[tuple[int, int, float, Sequence[float]]]:
        """The axis, side, temperature and velocity of each."""
        for name, wall in self.walls.items():
            if wall.temperature and wall.velocity:
                yield *FACES[name], wall.temperature, wall.velocity

    @property
    def isolated(self) -> bool:
        """Whether the gas keeps its energy."""
        return not self.walls

    @property
    def temperature(self) -> float | None:
        """The mean of the walls' different temperatures. Unless `driven`, the gas settles to it."""
        temperatures = {temperature for _, _, temperature, _ in self.diffuse_walls()}
        return math.fsum(temperatures) / len(temperatures) if temperatures else None

    @property
    def driven(self) -> bool:
        """Whether the gas is kept from coming to rest at one temperature."""
        temperatures = {wall.temperature for wall in self.walls.values()}
        return len(temperatures) > 1 or any(any(wall[3]) for wall in self.diffuse_walls())


def _checked(name: str, wall: Wall, periodic: Sequence[bool]) -> Wall:
    """The wall in plain floats, with its velocity written out."""
    key, dimensions = f"walls.{name}", len(periodic)
    if name not in (faces := list(FACES)[: 2 * dimensions]):
        raise RecipeError(key, f"unknown wall {name!r}: choose from {', '.join(faces)}")
    if not isinstance(wall, Wall):
        raise RecipeError(key, f"wall {name} must be a simcore.Wall, not {wall!r}")
    axis = FACES[name][0]
    if periodic[axis]:
        raise RecipeError(key, f"there is no wall {name}: the {AXES[axis]} axis is periodic")
    if wall.temperature is None:
        return wall
    try:
        velocity = tuple(map(float, [0] * dimensions if wall.velocity is None else wall.velocity))
    except (TypeError, ValueError):
        velocity = ()
    if len(velocity) != dimensions or not all(map(math.isfinite, velocity)):
        raise RecipeError(key, f"the velocity of wall {name} must be {dimensions} finite numbers")
    if velocity[axis] != 0:
        raise RecipeError(key, f"wall {name} can only slide: its {AXES[axis]} velocity must be 0")
    return Wall(float(wall.temperature), velocity)
