"""A wall that oscillates along its axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import Field

from simcore.errors import InputError
from simcore.model.faces.face import Face
from simcore.model.faces.wall import MIRROR, Wall, placed_surface
from simcore.model.features import Feature
from simcore.model.geometry import FACES
from simcore.model.values import Keys, Number, Positive


@dataclass(frozen=True)
class OscillatingWall(Face, tag="oscillating"):
    """A face that is displaced along its axis by `amplitude` (1 - cos(2 pi t / `period`)).

    So it starts at rest, at the side of the box. It reflects particles as its `surface` does.

    >>> OscillatingWall(0.1, period=0.5).travel(20.0)
    (20.0, 20.2)
    """

    amplitude: Number
    period: Positive
    surface: Wall = MIRROR

    @property
    def frequency(self) -> float:
        """The angular frequency."""
        return math.tau / self.period

    @property
    def oscillation(self) -> tuple[float, float]:
        return self.amplitude, self.frequency

    @property
    def top_speed(self) -> float:
        return abs(self.amplitude) * self.frequency

    def travel(self, start: float) -> tuple[float, float]:
        return start + min(2 * self.amplitude, 0.0), start + max(2 * self.amplitude, 0.0)

    @property
    def drives(self) -> bool:
        return True

    @property
    def features(self) -> set[Feature]:
        return {Feature.MOVING_WALLS} | self.surface.features

    def placed(self, name: str, dimensions: int) -> Face:
        if self.amplitude < 0 and not FACES[name][1]:
            raise InputError(
                "oscillation.amplitude", f"must be positive at {name}, which stays within the box"
            )
        surface = placed_surface(self.surface, name, dimensions)
        return replace(self, surface=surface) if self.amplitude else surface

    def work(self, momentum: Sequence[float], energy: float) -> float:
        return self.surface.work(momentum, energy)


class OscillationKeys(Keys):
    """The wall is displaced along its axis by amplitude (1 - cos(2 pi t / period))."""

    amplitude: Number = Field(description="Half of the stroke.")
    period: Positive
