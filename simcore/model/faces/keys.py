"""The config key `walls`. A new kind of face gets its key in `FaceKeys`."""

from typing import Literal, Self

from pydantic import Field

from simcore.errors import InputError, under_key
from simcore.model.faces.face import Face
from simcore.model.faces.oscillating import OscillatingWall, OscillationKeys
from simcore.model.faces.piston import PistonKeys
from simcore.model.faces.reservoir import ReservoirKeys
from simcore.model.faces.scheduled import ScheduleKeys
from simcore.model.faces.subsonic import HeldPressure, MassFlow
from simcore.model.faces.wall import WallKeys
from simcore.model.parts import PartKeys, StudyGas
from simcore.model.values import Keys, NonNegative, Number, Positive


class FaceKeys(WallKeys):
    """One face: the keys of a wall, or one other kind of face in its place."""

    reservoir: ReservoirKeys | None = Field(None, description="Opens the face to another gas.")
    pressure: Positive | None = Field(
        None, description="Opens the face, and holds this static pressure at it."
    )
    mass_flow: Number | None = Field(
        None, description="Opens the face, and holds this net flow into the box."
    )
    shares: dict[str, NonNegative] | None = Field(
        None, description="With either: of the gas that flows in. By default the gas's own."
    )
    piston: PistonKeys | None = Field(None, description="In place of the wall, on a `_high` face.")
    oscillation: OscillationKeys | None = Field(None, description="Vibrates the wall.")
    schedule: ScheduleKeys | None = Field(
        None, description="The wall's `position` or `temperature` in time."
    )

    @property
    def moves(self) -> bool:
        return bool(self.piston or self.oscillation or (self.schedule and self.schedule.position))

    @property
    def scheduled_temperatures(self) -> list[float]:
        return self.schedule.temperatures() if self.schedule else []

    def shortest(self) -> Self:
        """The same face, without the keys that change nothing."""
        return self.model_copy(update=dict.fromkeys(self.written_defaults()))

    @property
    def is_open(self) -> bool:
        return bool(self.reservoir or self.pressure or self.mass_flow is not None)

    def density(self, temperature: float, boltzmann: float) -> float | None:
        """The number density beyond the face, if one is given. `temperature` is the study's."""
        if self.reservoir:
            return self.reservoir.density(temperature, boltzmann)
        return self.pressure and self.pressure / (boltzmann * self._inflow_temperature(temperature))

    def _inflow_temperature(self, usual: float) -> float:
        if isinstance(self.temperature, str):
            raise InputError("temperature", "must be one number at an open face")
        return self.temperature or usual

    def _held(self, gas: StudyGas) -> Face:
        key = "pressure" if self.pressure else "mass_flow"
        if others := [it for it in self.chosen() if it not in (key, "temperature", "shares")]:
            raise InputError(others[0], f"cannot go with `{key}`, which opens the face")
        temperature = gas.boltzmann * self._inflow_temperature(gas.temperature / gas.boltzmann)
        if self.pressure:
            return HeldPressure(self.pressure / temperature, temperature, shares=self.shares)
        flow = self.mass_flow or 0.0
        return MassFlow(gas.number_density, temperature, mass_flow=flow, shares=self.shares)

    def build(self, gas: StudyGas) -> Face:
        if self.pressure or self.mass_flow is not None:
            return self._held(gas)
        if self.shares and not self.reservoir:
            raise InputError("shares", "needs `pressure` or `mass_flow`")
        for kind, keys in self:
            if isinstance(keys, PartKeys):
                if others := [key for key in self.chosen() if key != kind]:
                    raise InputError(others[0], f"cannot go with a {kind}, which replaces the wall")
                with under_key(kind):
                    return keys.build(gas)
        if self.schedule:
            return self._scheduled(self.schedule, gas)
        if self.oscillation:
            return OscillatingWall(**dict(self.oscillation), surface=super().build(gas))
        surface: Face = super().build(gas)
        return surface

    def _scheduled(self, schedule: ScheduleKeys, gas: StudyGas) -> Face:
        if self.oscillation:
            raise InputError("oscillation", "give this or a `schedule`, not both")
        if schedule.temperature and self.temperature:
            raise InputError("temperature", "the `schedule` gives it: leave one of the two out")
        hottest = max(self.scheduled_temperatures, default=self.temperature)
        surface = WallKeys.build(self.model_copy(update={"temperature": hottest}), gas)
        with under_key("schedule"):
            return schedule.build(surface, gas.boltzmann)


_Face = FaceKeys | Literal["specular", "open", "vacuum"] | None


class Walls(Keys):
    """The faces of the box."""

    x_low: _Face = None
    x_high: _Face = None
    y_low: _Face = None
    y_high: _Face = None
    z_low: _Face = None
    z_high: _Face = None
