"""A fixed wall, or the surface of an obstacle: how it reflects, traps and gives off gas."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from simcore.errors import InputError
from simcore.model.faces.face import Face, velocity_of
from simcore.model.faces.temperatures import (
    Profile,
    Temperature,
    TemperatureKey,
    in_energy_units,
    require_on_surface,
)
from simcore.model.features import Feature
from simcore.model.geometry import AXES, FACES
from simcore.model.parts import PartKeys, StudyGas
from simcore.model.roughness import Roughness, TangentialRestitution
from simcore.model.values import Coordinates, Keys, NonNegative, Number, Share, Vector, validated


def _by_species(number: Any) -> BeforeValidator:
    """Check one `number`, or a mapping of them, with the message that fits what was given."""
    return BeforeValidator(
        lambda it: validated(it, dict[str, number] if isinstance(it, Mapping) else number)
    )


_Axis = Literal["x", "y", "z"] | None
_Tangential = Annotated[Number, Field(ge=0, le=2)]
_Sticking = Annotated[Share | Mapping[str, Share], _by_species(Share)]
_Outgassing = Annotated[NonNegative | Mapping[str, NonNegative], _by_species(NonNegative)]
_EXCHANGES = ("sticking", "outgassing")
_COEFFICIENTS = ("energy_accommodation", "normal_accommodation", "tangential_accommodation")


@dataclass(frozen=True, repr=False)
class Wall(Face, tag="wall"):
    """A face of the box, or the surface of an obstacle.

    With a `temperature` it is diffuse: it re-emits particles with that, and with its own sliding
    `velocity`. It does so with the probability `accommodation`, and else mirrors them.
    Without a temperature it is specular, and gives back `restitution` times the normal speed.
    `tangential_restitution` or `friction` makes it rough, as between particles, and it may slide.
    Engines take `walls={"y_low": Wall(...), "y_high": Wall(...)}`. Other walls are elastic mirrors.

    The `temperature` may be pairs (place, value), between which it is linear. The places are
    coordinates along `temperature_axis`: by default x, or y on a surface at one x.
    Below an `energy_accommodation` of 1, re-emitted particles keep a part of their energy.
    `normal_accommodation`, of energy, and `tangential_accommodation`, of momentum, choose the
    Cercignani-Lampis kernel. `internal_accommodation` is that of a molecule's internal energy.
    On DSMC, the share `sticking` of the hits stays on the surface, which gives off `outgassing`,
    a pressure times a volume per time and area. Both may map species to their own values.

    >>> Wall(temperature=1.1, velocity=(0.2, 0.0))
    Wall(temperature=1.1, velocity=(0.2, 0.0))
    """

    temperature: Temperature = None
    velocity: Coordinates | None = None
    _: KW_ONLY
    accommodation: Share = 1.0
    restitution: Share = 1.0
    tangential_restitution: TangentialRestitution | None = None
    friction: NonNegative | None = None
    temperature_axis: _Axis = None
    energy_accommodation: Share = 1.0
    normal_accommodation: Share = 1.0
    tangential_accommodation: _Tangential = 1.0
    internal_accommodation: Share | None = None
    sticking: _Sticking = field(default=0.0, hash=False)
    outgassing: _Outgassing = field(default=0.0, hash=False)

    def __repr__(self) -> str:
        values = ((it, getattr(self, it.name)) for it in fields(self))
        given = (f"{it.name}={value!r}" for it, value in values if value != it.default)
        return f"Wall({', '.join(given)})"

    def validate(self) -> None:
        if self.temperature is None and (self.accommodation != 1 or self.remembers):
            raise InputError("temperature", "an accommodation needs a temperature too")
        if self.temperature is None and self.velocity is not None and not self.is_rough:
            raise InputError(
                "temperature",
                "a specular wall drags nothing along: give it a temperature, or `friction`",
            )
        if self.temperature is not None and self.is_rough:
            raise InputError("temperature", "a wall is either diffuse or rough, not both")
        if self.temperature is None and self.outgasses:
            raise InputError("temperature", "outgassing needs the temperature of the surface too")
        if self.temperature is not None and self.restitution != 1:
            raise InputError(
                "restitution",
                "a wall with a temperature forgets how fast a particle came, "
                "so it can have no restitution",
            )
        if self.temperature_axis and not self.profile:
            raise InputError("temperature_axis", "is for a temperature of place,value pairs")
        if self.energy_accommodation != 1 and self.cercignani_lampis:
            raise InputError(
                "energy_accommodation",
                "give this, or the `normal_accommodation` and `tangential_accommodation` of the "
                "Cercignani-Lampis kernel, not both",
            )

    @property
    def surface(self) -> "Wall":
        return self

    @property
    def roughness(self) -> Roughness:
        return Roughness.of(self.tangential_restitution, self.friction)

    @property
    def is_rough(self) -> bool:
        return bool(self.roughness.features)

    @property
    def profile(self) -> Profile:
        """The places and values of a temperature that varies. It is empty for any other."""
        return self.temperature if isinstance(self.temperature, Sequence) else ()

    @property
    def extremes(self) -> tuple[float, float]:
        """The lowest and the highest temperature. Both are 0 on a specular surface."""
        values: Any = [value for _, value in self.profile] or [self.temperature or 0.0]
        return min(values), max(values)

    @property
    def cercignani_lampis(self) -> bool:
        return self.normal_accommodation != 1 or self.tangential_accommodation != 1

    @property
    def internal(self) -> float:
        """The accommodation of internal energy, by default that of the energy of motion."""
        given = self.internal_accommodation
        return min(self.energy_accommodation, self.normal_accommodation) if given is None else given

    @property
    def remembers(self) -> bool:
        """Whether a re-emitted particle keeps a part of what it came with."""
        return self.cercignani_lampis or self.energy_accommodation != 1 or self.internal != 1

    @property
    def thermalises(self) -> bool:
        """Whether the surface brings a gas to its own temperature."""
        elastic = self.normal_accommodation == 0 and self.tangential_accommodation in (0, 2)
        adiabatic = (elastic or self.energy_accommodation == 0) and not self.internal
        return bool(self.temperature and self.accommodation and not adiabatic)

    @property
    def sticks(self) -> bool:
        return _any(self.sticking)

    @property
    def outgasses(self) -> bool:
        return _any(self.outgassing)

    @property
    def exchanges_particles(self) -> bool:
        return self.sticks or self.outgasses

    @property
    def drives(self) -> bool:
        return any(self.velocity or ()) or self.exchanges_particles

    @property
    def features(self) -> set[Feature]:
        needs = {
            Feature.DIFFUSE_WALLS: self.temperature,
            Feature.ACCOMMODATION: self.accommodation < 1 or self.remembers,
            Feature.RESTITUTION: self.restitution < 1,
            Feature.TEMPERATURE_PROFILE: self.profile,
            Feature.STICKING: self.sticks,
            Feature.OUTGASSING: self.outgasses,
        }
        return {feature for feature, needed in needs.items() if needed} | self.roughness.features

    def axis_on(self, bounds: Sequence[Sequence[float]]) -> int:
        """The axis of the `profile`, on a surface that has these `bounds`."""
        if self.temperature_axis:
            return AXES.index(self.temperature_axis)
        (left, right), (low, high) = bounds[:2]
        return int(right - left <= 1e-9 * (high - low))

    def require_on(self, bounds: Sequence[Sequence[float]], box: Sequence[float]) -> None:
        """Refuse a `profile` that does not suit a surface with these `bounds`."""
        if not self.profile:
            return
        axis = self.axis_on(bounds)
        if axis >= len(bounds) or bounds[axis][0] == bounds[axis][1]:
            raise InputError("temperature_axis", f"the surface has no extent along {AXES[axis]}")
        require_on_surface(self.profile, AXES[axis], bounds[axis], box[axis])

    def shifted(self, offset: Sequence[float], bounds: Sequence[Sequence[float]]) -> Self:
        """The surface of a copy of a body with these `bounds`. Its `profile` moves with it."""
        if not self.profile:
            return self
        shift = offset[self.axis_on(bounds)]
        return replace(self, temperature=[(place + shift, value) for place, value in self.profile])

    def from_origin(self, name: str, origin: Sequence[float]) -> Face:
        bounds = [(0.0, float(axis != FACES[name][0])) for axis in range(3)]
        return self.shifted([-part for part in origin], bounds)

    def stuck(self, species: Sequence[str]) -> list[float]:
        """The sticking coefficient of each of the `species`."""
        return _of_each("sticking", self.sticking, species, [1.0] * len(species))

    def given_off(self, species: Sequence[str], shares: Sequence[float]) -> list[float]:
        """The outgassing of each of the `species`. One number is divided by their `shares`."""
        return _of_each("outgassing", self.outgassing, species, shares)

    def placed(self, name: str, dimensions: int) -> Face:
        if self.temperature is None and self.velocity is None:
            return self if self.features else MIRROR
        velocity, axis = velocity_of(name, self.velocity, dimensions), FACES[name][0]
        if velocity[axis] != 0:
            raise InputError("", f"wall {name} can only slide: its {AXES[axis]} velocity must be 0")
        acts = self.accommodation or self.exchanges_particles
        return replace(self, velocity=velocity) if acts else MIRROR

    def work(self, momentum: Sequence[float], energy: float) -> float:
        import numpy as np

        return float(np.dot(self.velocity, momentum)) if self.velocity else 0.0


def _any(values: float | Mapping[str, float]) -> bool:
    return any(values.values()) if isinstance(values, Mapping) else bool(values)


def _of_each(
    key: str, values: float | Mapping[str, float], species: Sequence[str], shares: Sequence[float]
) -> list[float]:
    if not isinstance(values, Mapping):
        return [values * share for share in shares]
    if unknown := set(values) - set(species):
        named = ", ".join(filter(None, species))
        advice = f"choose from {named}" if named else "give one number"
        raise InputError(key, f"the gas has no species {min(unknown)!r}: {advice}")
    return [values.get(name, 0.0) for name in species]


MIRROR = Wall()


def placed_surface(surface: Wall, name: str, dimensions: int) -> Wall:
    """The `surface` of a face that moves or keeps a schedule, in its normal form."""
    if surface.exchanges_particles:
        raise InputError("", "a wall with an oscillation or a schedule cannot stick or outgas")
    return surface.placed(name, dimensions).surface


class SurfaceKeys(Keys):
    """The keys that walls and obstacles share."""

    temperature: TemperatureKey = Field(
        None,
        description='Makes the surface diffuse. Pairs place,value, as "0,300 0.02,600", vary it.',
    )
    temperature_axis: _Axis = Field(
        None, description="That of the places. By default x, or y on a surface at one x."
    )
    energy_accommodation: Share | None = Field(
        None, description="The share of a diffuse hit's excess energy that is lost. By default 1."
    )
    normal_accommodation: Share | None = Field(
        None, description="Cercignani-Lampis: that of the normal energy. By default 1."
    )
    tangential_accommodation: _Tangential | None = Field(
        None, description="Cercignani-Lampis: that of the tangential momentum. By default 1."
    )
    internal_accommodation: Share | None = Field(
        None, description="That of internal energy. By default that of the (normal) energy."
    )
    tangential_restitution: TangentialRestitution | None = Field(
        None, description="Makes a specular surface rough. By default -1, or 0 with `friction`."
    )
    friction: NonNegative | None = Field(None, description="Coulomb's coefficient.")
    sticking: _Sticking | None = Field(
        None, description="`dsmc`: the share of hits that stay, as on a pump. Also by species."
    )
    outgassing: _Outgassing | None = Field(
        None,
        description="`dsmc`: the gas given off, in Pa m³/s per m² at the surface's temperature. "
        "Also by species.",
    )

    @property
    def coldest(self) -> float:
        """The lowest temperature, or 0 on a specular surface."""
        return Wall(in_energy_units(self.temperature, 1.0)).extremes[0]

    @property
    def exchanges(self) -> list[str]:
        """The keys with which the surface traps gas or gives it off."""
        return [key for key in _EXCHANGES if _any(getattr(self, key))]

    def written_defaults(self) -> list[str]:
        """The keys that were given the value which they would have anyway."""
        ones = [key for key in _COEFFICIENTS if getattr(self, key) == 1]
        return ones + [key for key in _EXCHANGES if key not in self.exchanges]

    def surface(self, boltzmann: float, **others: Any) -> Wall:
        """The surface with these keys, and with `others` of a wall's arguments."""
        given = {key: getattr(self, key) for key in SurfaceKeys.model_fields} | others
        given["temperature"] = in_energy_units(self.temperature, boltzmann)
        return Wall(**{key: value for key, value in given.items() if value is not None})


class WallKeys(SurfaceKeys, PartKeys):
    """One wall."""

    velocity: Vector | None = Field(None, description="How a diffuse or rough wall slides.")
    accommodation: NonNegative | None = Field(
        None, description="The share of hits on a diffuse wall that are diffuse. By default 1."
    )
    restitution: NonNegative | None = Field(None, description="Of a specular wall. By default 1.")

    def written_defaults(self) -> list[str]:
        still = ["velocity"] * bool(self.velocity and not self.velocity.chosen())
        ones = [key for key in ("accommodation", "restitution") if getattr(self, key) == 1]
        return super().written_defaults() + still + ones

    def build(self, gas: StudyGas) -> Any:
        rough = Roughness.of(self.tangential_restitution, self.friction).features
        if self.velocity is not None and self.temperature is None and not rough:
            raise InputError("temperature", "is missing: only a diffuse wall drags, or a rough one")
        return self.surface(
            gas.boltzmann,
            velocity=self.velocity.parts(gas.dimensions, "velocity") if self.velocity else None,
            accommodation=self.accommodation,
            restitution=self.restitution,
        )
