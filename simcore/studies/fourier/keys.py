"""The keys of `kind: fourier`."""

import math

from pydantic import Field

from simcore.model.faces import Wall
from simcore.model.values import Positive
from simcore.studies._plates.keys import Plates
from simcore.theory import kinetic, vibration
from simcore.theory.fitting import Range
from simcore.theory.molecules import Molecule
from simcore.theory.scales import Scales


class Keys(Plates):
    """The heat flux between a cold plate and a hot one, from near continuum to collisionless."""

    temperature_difference: Positive = Field(
        0.2, lt=2, description="The plates' difference over `temperature`, which is their mean."
    )

    flux = "heat_flux"
    watched = ("heat_flux_ratio",)

    def _temperatures(self) -> tuple[float, float]:
        half = self.temperature_difference / 2
        return self.heat * (1 - half), self.heat * (1 + half)

    def temperature_range(self, scales: Scales | None = None) -> Range:
        cold, hot = self._temperatures()
        return cold / self.boltzmann, hot / self.boltzmann

    def plates(self) -> tuple[Wall, Wall]:
        cold, hot = self._temperatures()
        return Wall(cold), Wall(hot)

    def collisionless(self) -> float:
        cold, hot = self._temperatures()
        density, dimensions = self.whole_density, self.dimensions

        def internal_freedom(it: Molecule) -> float:
            low, high = (vibration.energy(it.vibrational_modes, at) for at in (cold, hot))
            return it.rotational_freedom + 2 * (high - low) / (hot - cold)

        return math.fsum(
            kinetic.collisionless_heat_flux(each.share * density, cold, hot, each.mass, dimensions)
            * (1 + internal_freedom(each) / (dimensions + 1))
            for each in self.molecules()
        )

    def noise(self) -> float:
        rough_ratio = self.knudsen / (self.knudsen + 0.3)
        drive = (self.dimensions + 1) / (1 + self.temperature_difference**-2)
        return 8 * math.sqrt(math.pi) / (drive * rough_ratio)
