"""The keys of `kind: couette`."""

import math

from pydantic import Field

from simcore.config.conditions import stagnation
from simcore.model.faces import Wall
from simcore.model.features import GRAINS, Feature
from simcore.model.setup import Setup
from simcore.model.values import Positive
from simcore.studies._plates.keys import Plates
from simcore.theory import kinetic
from simcore.theory.fitting import Range
from simcore.theory.scales import Scales


class Keys(Plates):
    """The shear stress between sliding plates, from near continuum to collisionless."""

    plate_speed: Positive = Field(
        0.2,
        le=10,
        description="The plates slide along x at plus and minus this, in units of sqrt(2 T / m).",
    )

    flux = "stress"
    watched = ("stress_ratio",)
    traits = Plates.traits._replace(beyond_bare=GRAINS)

    def takes(self, setup: Setup) -> frozenset[Feature]:
        return self.traits.beyond_bare

    def _speed(self) -> float:
        return self.plate_speed * self.speed

    def temperature_range(self, scales: Scales | None = None) -> Range:
        return self.temperature, stagnation(self, self.temperature, self._speed())

    def plates(self) -> tuple[Wall, Wall]:
        low, high = ((sign * self._speed(), 0.0, 0.0)[: self.dimensions] for sign in (-1, 1))
        return Wall(self.heat, low), Wall(self.heat, high)

    def collisionless(self) -> float:
        density, speed = self.whole_density, self._speed()
        return math.fsum(
            kinetic.collisionless_stress(each.share * density, speed, self.heat, each.mass)
            for each in self.molecules()
        )

    def noise(self) -> float:
        rough_ratio = self.knudsen / (self.knudsen + 0.55)
        # Fast plates heat the gas, and the noise then falls no further.
        return math.sqrt(math.pi) / 2 * (1 + self.plate_speed**-2) / rough_ratio
