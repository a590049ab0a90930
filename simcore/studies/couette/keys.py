"""The keys of `kind: couette`."""

import math

from pydantic import Field

from simcore.model.surfaces import Wall
from simcore.model.values import Positive
from simcore.studies._plates.keys import Plates
from simcore.theory import kinetic


class Keys(Plates):
    """The shear stress between sliding plates, from near continuum to collisionless."""

    plate_speed: Positive = Field(
        0.2,
        le=10,
        description="The plates slide along x at plus and minus this, in units of sqrt(2 T / m).",
    )

    flux = "stress"
    watched = ("stress_ratio",)

    def _speed(self) -> float:
        return self.plate_speed * math.sqrt(2 * self.temperature / self.mass)

    def plates(self) -> tuple[Wall, Wall]:
        low, high = ((sign * self._speed(), 0.0, 0.0)[: self.dimensions] for sign in (-1, 1))
        return Wall(self.temperature, low), Wall(self.temperature, high)

    def collisionless(self) -> float:
        return kinetic.collisionless_stress(
            self.number_density, self._speed(), self.temperature, self.mass
        )

    def noise(self) -> float:
        rough_ratio = self.knudsen / (self.knudsen + 0.55)
        # Fast plates heat the gas, and the noise then falls no further.
        return math.sqrt(math.pi) / 2 * (1 + self.plate_speed**-2) / rough_ratio
