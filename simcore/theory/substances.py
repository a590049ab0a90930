"""The measured properties of real gases, in SI units. `fitting` makes molecules of them.

Viscosities are fitted to CoolProp's correlations, or else to Cantera's kinetic theory. Potentials
and rotational collision numbers are those of GRI-Mech 3.0, where it has the gas. Vibrational
relaxation times have Landau and Teller's form, with shock-tube values from memory.
"""

import math
from typing import NamedTuple

BOLTZMANN = 1.380649e-23  # J/K
REFERENCE_TEMPERATURE = 273.15  # K
ATMOSPHERE = 101_325.0  # Pa
_ROOM = 300.0  # K


class Potential(NamedTuple):
    """A Lennard-Jones potential. Its collision integrals are the fits of Neufeld et al. (1972)."""

    diameter: float
    depth: float  # K

    def mixed_with(self, other: "Potential") -> "Potential":
        return Potential((self.diameter + other.diameter) / 2, math.sqrt(self.depth * other.depth))

    def diffusion_integral(self, temperature: float) -> float:
        """Omega(1, 1), over that of hard spheres of the same diameter."""
        t = temperature / self.depth
        terms = (0.193, 0.47635), (1.03587, 1.52996), (1.76474, 3.89411)
        return float(1.06036 / t**0.1561 + sum(a * math.exp(-b * t) for a, b in terms))

    def viscosity_integral(self, temperature: float) -> float:
        """Omega(2, 2), likewise."""
        t, terms = temperature / self.depth, ((0.52487, 0.7732), (2.16178, 2.43787))
        return float(1.16145 / t**0.14874 + sum(a * math.exp(-b * t) for a, b in terms))

    def diffusion_ratio(self, temperature: float) -> float:
        """rho D / mu, for self-diffusion."""
        return 1.2 * self.viscosity_integral(temperature) / self.diffusion_integral(temperature)


class Interior(NamedTuple):
    """The rotation, vibration and bond of a molecule."""

    rotational_freedom: int = 0
    rotational_collisions: float = 0.0  # at 298 K, in collision times of pi mu / (4 p)
    modes: tuple[float, ...] = ()  # the characteristic temperatures of its vibrations
    relaxation: tuple[float, float] = (0.0, 0.0)  # a and b in p tau = a exp(b / T^(1/3)) atm s
    dissociation: float = math.inf  # the energy of its weakest bond, in kelvin
    fragility: float = 20.0  # the chance that a collision breaks it, over exp(-dissociation / T)


class Substance(NamedTuple):
    formula: str
    mass: float
    valid: tuple[float, float]  # the temperatures between which its molecule is tested
    log_viscosity: tuple[float, ...]  # ln(mu / 1e-6 Pa s), by the powers of ln(T / 300 K)
    potential: Potential
    omega: float  # near room temperature, for a molecule whose `radius` is given
    alpha: float  # likewise
    interior: Interior = Interior()

    def viscosity(self, temperature: float) -> float:
        """The viscosity of the dilute gas. Beyond the `valid` range it goes on as a power law.

        >>> round(SUBSTANCES["argon"].viscosity(300) * 1e6, 1)
        22.7
        """
        edge = min(max(temperature, self.valid[0]), self.valid[1])
        x, terms = math.log(edge / _ROOM), list(enumerate(self.log_viscosity))
        slope = min(max(sum(n * term * x ** (n - 1) for n, term in terms[1:]), 0.5), 1.0)
        inside = 1e-6 * math.exp(sum(term * x**n for n, term in terms))
        return float(inside * (temperature / edge) ** slope)

    def diffusion_ratio(self, temperature: float) -> float:
        """rho D / mu, for the diffusion D of the molecule, and of the energy within it.

        Water's dipoles hand their rotation back and forth, so that it diffuses more slowly than
        they do. Its ratio is the one that gives its conductivity.
        """
        if self.formula == "H2O":
            return float(0.86 * (temperature / 1000) ** 0.3)
        return self.potential.diffusion_ratio(temperature)

    def rotational_time(self, temperature: float) -> float:
        """The relaxation time of the rotation, times the pressure. It follows Parker's law.

        That law is classical, and does not hold for the widely spaced levels of hydrogen.
        """

        def parker(temperature: float) -> float:
            root = math.sqrt(self.potential.depth / temperature) * (self.formula != "H2")
            return float(1 + math.pi**1.5 * (root / 2 + root**3) + (math.pi**2 / 4 + 2) * root**2)

        collisions = self.interior.rotational_collisions * parker(298) / parker(temperature)
        return collisions * math.pi / 4 * self.viscosity(temperature)

    def vibrational_time(self, temperature: float) -> float:
        """The relaxation time of the vibration, times the pressure."""
        factor, slope = self.interior.relaxation
        return ATMOSPHERE * factor * math.exp(slope / temperature ** (1 / 3))


# fmt: off
SUBSTANCES = {
    "helium": Substance(
        "He", 6.65e-27, (20, 2000), (2.98854, 0.68084, 0.0261, -0.00326, -0.00253),
        Potential(2.576e-10, 10.2), 0.66, 1.26,
    ),
    "neon": Substance(
        "Ne", 33.5e-27, (100, 800), (3.45072, 0.65911, -0.01859, 0.0138, -0.00476),
        Potential(2.789e-10, 35.7), 0.66, 1.31,
    ),
    "argon": Substance(
        "Ar", 66.3e-27, (80, 8000), (3.12298, 0.83069, -0.08358, 0.00738, 0.00216),
        Potential(3.33e-10, 136.5), 0.81, 1.40,
    ),
    "krypton": Substance(
        "Kr", 139.1e-27, (120, 2000), (3.23529, 0.90911, -0.08749, -0.02028, 0.01299),
        Potential(3.655e-10, 178.9), 0.80, 1.32,
    ),
    "xenon": Substance(
        "Xe", 218e-27, (170, 2000), (3.14237, 0.96041, -0.0539, -0.04824, 0.01747),
        Potential(4.047e-10, 231.0), 0.85, 1.44,
    ),
    "hydrogen": Substance(
        "H2", 3.34e-27, (270, 1400), (2.1903, 0.69207, -0.00041, 0.00817, -0.00277),
        Potential(2.92e-10, 38.0), 0.67, 1.35,
        Interior(2, 280, (5987,), (3.9e-10, 100), 52_000, 0.6),
    ),
    "nitrogen": Substance(
        "N2", 46.5e-27, (100, 4000), (2.87924, 0.77157, -0.08126, 0.02229, -0.00147),
        Potential(3.621e-10, 97.53), 0.74, 1.36,
        Interior(2, 4.0, (3371,), (1.7e-11, 220), 113_200),
    ),
    "oxygen": Substance(
        "O2", 53.12e-27, (150, 1500), (3.02678, 0.80292, -0.08181, 0.00696, 0.00331),
        Potential(3.458e-10, 107.4), 0.77, 1.40,
        Interior(2, 3.8, (2256,), (2.1e-10, 129), 59_400),
    ),
    "carbon dioxide": Substance(
        "CO2", 73.1e-27, (250, 3000), (2.70861, 0.96303, -0.09908, -0.012, 0.00716),
        Potential(3.763e-10, 244.0), 0.93, 1.61,
        Interior(2, 2.1, (960, 960, 1919, 3382), (2.0e-8, 36.5), 63_300),
    ),
    "nitric oxide": Substance(
        "NO", 49.83e-27, (350, 3000), (2.92995, 0.75418, -0.08284, 0.02869, -0.00379),
        Potential(3.621e-10, 97.53), 0.79, 1.42,
        Interior(2, 4.0, (2719,), (1.25e-9, 49.5), 75_500),
    ),
    "water": Substance(
        "H2O", 29.915e-27, (280, 1800), (2.27926, 1.01237, 0.33422, -0.27039, 0.05577),
        Potential(2.605e-10, 572.4), 1.0, 1.0,
        Interior(3, 4.0, (2295, 5262, 5404), (1e-8, 0), 59_400),
    ),
    "atomic hydrogen": Substance(
        "H", 1.674e-27, (200, 5000), (2.25304, 0.83997, -0.12575, 0.03682, -0.0041),
        Potential(2.05e-10, 145.0), 0.83, 1.4,
    ),
    "atomic nitrogen": Substance(
        "N", 23.259e-27, (200, 3000), (2.80781, 0.71141, -0.05939, 0.02426, -0.00374),
        Potential(3.298e-10, 71.4), 0.72, 1.33,
    ),
    "atomic oxygen": Substance(
        "O", 26.567e-27, (600, 3500), (3.21666, 0.71223, -0.05139, 0.01779, -0.00233),
        Potential(2.75e-10, 80.0), 0.73, 1.33,
    ),
}
# fmt: on
MIXTURES = {"air": {"nitrogen": 0.79, "oxygen": 0.21}}  # by number
MIXTURES_VALID = {"air": (100, 2500)}  # wider than oxygen's range, as there is little of it
