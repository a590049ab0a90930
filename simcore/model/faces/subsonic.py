"""Open faces whose inflow follows the gas, as a subsonic flow needs."""

from dataclasses import dataclass, field

from simcore.errors import InputError
from simcore.model.faces.reservoir import Reservoir
from simcore.model.values import Number, Positive


@dataclass(frozen=True)
class _AtRest(Reservoir):
    number_density: Positive

    def validate(self) -> None:
        super().validate()
        if any(self.velocity or ()):
            raise InputError("velocity", "this face finds the velocity of its gas by itself")


@dataclass(frozen=True)
class Vessel(_AtRest, tag="vessel"):
    """An opening into a large vessel, whose gas is at rest far away.

    The vessel is simulated to this `depth` beyond the face, and as far to each side of the opening.
    """

    depth: Positive = field(kw_only=True)


@dataclass(frozen=True)
class HeldPressure(_AtRest, tag="held_pressure"):
    """A face at which the static pressure is held at `number_density` times `temperature`.

    Gas that flows in has that temperature, and the `shares`. Gas that flows out keeps its own.
    """


@dataclass(frozen=True)
class MassFlow(_AtRest, tag="mass_flow"):
    """A face with a net `mass_flow` into the box. `number_density` is a first guess of its gas."""

    mass_flow: Number = field(kw_only=True)


@dataclass(frozen=True)
class FarField(Reservoir, tag="far_field"):
    """The edge of an unbounded subsonic stream, through which the bodies' disturbance passes."""

    number_density: Positive

    def validate(self) -> None:
        super().validate()
        if not any(self.velocity or ()):
            raise InputError("velocity", "a far field needs the velocity of its stream")
