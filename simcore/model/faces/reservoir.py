"""An open face, and the gas beyond it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar

from pydantic import Field

from simcore.errors import InputError
from simcore.model.faces.face import Face, velocity_of
from simcore.model.features import Feature
from simcore.model.parts import PartKeys, StudyGas
from simcore.model.values import Coordinates, NonNegative, Positive, Vector


@dataclass(frozen=True)
class Reservoir(Face, tag="reservoir"):
    """An open face of the box. Particles leave through it and, on DSMC, the gas beyond flows in.

    That gas has a `number_density` of real particles, which is 0 for a vacuum, a `temperature` and
    a `velocity`. Its species have the `shares` given by name, or else those of the starting gas.
    """

    number_density: NonNegative
    temperature: Positive = 1.0
    velocity: Coordinates | None = None
    _: KW_ONLY
    shares: Mapping[str, NonNegative] | None = None

    is_open: ClassVar[bool] = True

    @classmethod
    def named(cls, name: str, gas: StudyGas) -> "Reservoir":
        """The face that a config calls `open`, with the study's own gas beyond it, or `vacuum`."""
        if name == "open":
            return cls(gas.number_density, gas.temperature, gas.stream)
        return cls(0.0, gas.temperature)

    def validate(self) -> None:
        if self.shares is not None and not any(self.shares.values()):
            raise InputError("shares", "shares must give some species a number above 0")

    @property
    def drives(self) -> bool:
        return True

    @property
    def features(self) -> set[Feature]:
        return {Feature.OPEN_FACES if self.number_density else Feature.VACUUM}

    def placed(self, name: str, dimensions: int) -> Face:
        return replace(self, velocity=velocity_of(name, self.velocity, dimensions))


class ReservoirKeys(PartKeys):
    """The gas beyond an open face."""

    number_density: NonNegative | None = Field(None, description="By default the study's.")
    pressure: NonNegative | None = Field(None, description="In place of `number_density`.")
    temperature: Positive | None = Field(None, description="By default the study's.")
    velocity: Vector = Field(Vector(), description="By default it is at rest.")
    shares: dict[str, NonNegative] | None = Field(None, description="By default the gas's own.")

    def density(self, temperature: float, boltzmann: float) -> float | None:
        """The number density, if these keys give one. `temperature` is the study's."""
        if self.pressure is None:
            return self.number_density
        if self.number_density is not None:
            raise InputError("pressure", "give this or `number_density`, not both")
        return self.pressure / (boltzmann * (self.temperature or temperature))

    def build(self, gas: StudyGas) -> Reservoir:
        temperature = self.temperature or gas.temperature / gas.boltzmann
        density = self.density(temperature, gas.boltzmann)
        return Reservoir(
            gas.number_density if density is None else density,
            temperature * gas.boltzmann,
            self.velocity.parts(gas.dimensions, "velocity"),
            shares=self.shares,
        )
