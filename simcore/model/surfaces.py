"""What a particle can meet at a face of the box. Free of numpy."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, TypeAlias

from simcore.errors import RecipeError


@dataclass(frozen=True)
class Wall:
    """A face of the box, or the surface of an obstacle.

    With a `temperature` it is diffuse: it re-emits particles with that, and with its own sliding
    `velocity`. It does so with the probability `accommodation`, and else mirrors them.
    Without a temperature it is specular, and gives back `restitution` times the normal speed.
    Engines take `walls={"y_low": Wall(...), "y_high": Wall(...)}`. Other walls are elastic mirrors.

    >>> Wall(temperature=1.1, velocity=(0.2, 0.0))
    Wall(temperature=1.1, velocity=(0.2, 0.0), accommodation=1.0, restitution=1.0)
    """

    temperature: float | None = None
    velocity: Sequence[float] | None = None
    _: KW_ONLY
    accommodation: float = 1.0
    restitution: float = 1.0

    def __post_init__(self) -> None:
        for key in ("accommodation", "restitution"):
            object.__setattr__(self, key, fraction(key, getattr(self, key)))
        if self.temperature is None:
            if self.accommodation != 1:
                raise RecipeError("temperature", "an accommodation needs a temperature too")
            if self.velocity is not None:
                raise RecipeError(
                    "temperature", "a specular wall drags nothing along: give it a temperature too"
                )
            return
        object.__setattr__(self, "temperature", positive("temperature", self.temperature, "wall"))
        if self.restitution != 1:
            raise RecipeError(
                "restitution",
                "a wall with a temperature forgets how fast a particle came, "
                "so it can have no restitution",
            )


@dataclass(frozen=True)
class Piston:
    """An elastic mirror that moves, on one of the faces `x_high`, `y_high` and `z_high`.

    It is driven at `speed`, until its coordinate is `stop_at` if that is given. With a `mass` it is
    free: it starts at `speed`, and particles, `force` and gravity push it. `speed` and `force`
    count along the axis, so negative values compress.
    """

    speed: float = 0.0
    _: KW_ONLY
    stop_at: float | None = None
    mass: float | None = None
    force: float = 0.0

    def __post_init__(self) -> None:
        for key in ("speed", "force"):
            object.__setattr__(self, key, finite(key, getattr(self, key), "piston"))
        for key in ("stop_at", "mass"):
            if getattr(self, key) is not None:
                object.__setattr__(self, key, positive(key, getattr(self, key), "piston"))
        if self.mass is None and self.force:
            raise RecipeError("force", "a force moves only a free piston: give it a mass too")
        if self.stop_at is not None and (self.mass or not self.speed):
            raise RecipeError("stop_at", "stop_at is for a driven piston: a speed, and no mass")

    @property
    def driven(self) -> bool:
        """Whether it moves, whatever the gas does."""
        return self.mass is None and self.speed != 0


@dataclass(frozen=True)
class Reservoir:
    """An open face of the box, for DSMC. Particles leave through it, and the gas beyond flows in.

    That gas has a `number_density` of real particles, which is 0 for a vacuum, a `temperature` and
    a `velocity`. Its species have the `shares` given by name, or else those of the starting gas.
    """

    number_density: float
    temperature: float = 1.0
    velocity: Sequence[float] | None = None
    _: KW_ONLY
    shares: Mapping[str, float] | None = None

    def __post_init__(self) -> None:
        density = finite("number_density", self.number_density, "reservoir")
        if density < 0:
            raise RecipeError("number_density", "a reservoir's number_density cannot be negative")
        object.__setattr__(self, "number_density", density)
        temperature = positive("temperature", self.temperature, "reservoir")
        object.__setattr__(self, "temperature", temperature)
        if self.shares is not None:
            given = dict(self.shares) if isinstance(self.shares, Mapping) else {}
            values = numbers(given.values())
            if not values or min(values) < 0 or not max(values):
                raise RecipeError("shares", "shares must give species numbers of 0 or more")
            object.__setattr__(self, "shares", dict(zip(map(str, given), values, strict=True)))


Face: TypeAlias = Wall | Piston | Reservoir


def finite(key: str, value: Any, owner: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise RecipeError(key, f"a {owner}'s {key} must be a finite number, not {value!r}")
    return float(value)


def positive(key: str, value: Any, owner: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise RecipeError(key, f"a {owner}'s {key} must be positive, not {value!r}")
    return float(value)


def fraction(key: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise RecipeError(key, f"{key} must be from 0 to 1, not {value!r}")
    return float(value)


def numbers(values: Any) -> tuple[float, ...]:
    """`values` as finite floats. Anything else gives none."""
    try:
        found = () if isinstance(values, str | dict) else tuple(map(float, values))
    except (TypeError, ValueError):
        return ()
    return found if all(map(math.isfinite, found)) else ()
