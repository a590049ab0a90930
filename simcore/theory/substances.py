"""Real gases as variable hard and soft spheres, in SI units.

The values are those of Bird, Molecular Gas Dynamics and the Direct Simulation of Gas Flows (1994),
appendix A. Each diameter gives the gas's measured viscosity at the reference temperature.
"""

import math
from typing import NamedTuple

from simcore.theory.molecules import Molecule

BOLTZMANN = 1.380649e-23  # J/K
REFERENCE_TEMPERATURE = 273.15  # K


class Substance(NamedTuple):
    formula: str
    mass: float
    diameter: float  # of the variable hard sphere
    omega: float
    alpha: float  # of the variable soft sphere
    rotational_freedom: int

    def radius(self, alpha: float) -> float:
        """The VSS radius that keeps the viscosity, for the scattering exponent `alpha`.

        >>> round(2e10 * SUBSTANCES["argon"].radius(1.4), 2)
        4.11
        """
        return self.diameter / 2 * math.sqrt((alpha + 1) * (alpha + 2) / (6 * alpha))

    def matching_radius(self, omega: float, alpha: float, reference: float, at: float) -> float:
        """The radius at `reference` that keeps the viscosity `at` a temperature, both in kelvin.

        >>> round(2e10 * SUBSTANCES["argon"].matching_radius(0.5, 1, 273.15, 273.15), 2)
        3.63
        """
        own = Molecule(1, 1, self.diameter / 2, self.omega, 1, REFERENCE_TEMPERATURE, 0)
        changed = own._replace(omega=omega, alpha=alpha, reference_temperature=reference)
        return own.radius * math.sqrt(changed.viscosity(at) / own.viscosity(at))


SUBSTANCES = {
    "helium": Substance("He", 6.65e-27, 2.33e-10, 0.66, 1.26, 0),
    "neon": Substance("Ne", 33.5e-27, 2.77e-10, 0.66, 1.31, 0),
    "argon": Substance("Ar", 66.3e-27, 4.17e-10, 0.81, 1.40, 0),
    "krypton": Substance("Kr", 139.1e-27, 4.76e-10, 0.80, 1.32, 0),
    "xenon": Substance("Xe", 218e-27, 5.74e-10, 0.85, 1.44, 0),
    "hydrogen": Substance("H2", 3.34e-27, 2.92e-10, 0.67, 1.35, 2),
    "nitrogen": Substance("N2", 46.5e-27, 4.17e-10, 0.74, 1.36, 2),
    "oxygen": Substance("O2", 53.12e-27, 4.07e-10, 0.77, 1.40, 2),
    "carbon dioxide": Substance("CO2", 73.1e-27, 5.62e-10, 0.93, 1.61, 2),
    "nitric oxide": Substance("NO", 49.83e-27, 4.20e-10, 0.79, 1.42, 2),
    "water": Substance("H2O", 29.915e-27, 6.22e-10, 1.0, 1.6, 3),
    "atomic hydrogen": Substance("H", 1.674e-27, 2.75e-10, 0.75, 1.4, 0),
    "atomic nitrogen": Substance("N", 23.259e-27, 3.4e-10, 0.70, 1.3, 0),
    "atomic oxygen": Substance("O", 26.567e-27, 3.0e-10, 0.80, 1.3, 0),
}
MIXTURES = {"air": {"nitrogen": 0.79, "oxygen": 0.21}}  # by number
