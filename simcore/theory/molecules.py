"""Variable soft spheres that rotate and vibrate, after Bird (1994). Temperatures are energies."""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from simcore.errors import InputError
from simcore.theory import kinetic, vibration


class Molecule(NamedTuple):
    """One species of a dilute gas in three dimensions."""

    share: float  # of the particles
    mass: float
    radius: float  # at the reference temperature
    omega: float
    alpha: float
    reference_temperature: float
    rotational_freedom: int
    rotational_collisions: float = 5.0
    vibrational_modes: tuple[float, ...] = ()  # their quanta
    vibrational_collisions: float = 50.0

    def viscosity(self, temperature: float) -> float:
        """The first Chapman-Enskog viscosity. Higher terms add 1.6% at most, for hard spheres.

        >>> argon = Molecule(1, 66.3e-27, 2.085e-10, 0.81, 1, 3.771e-21, 0)
        >>> round(argon.viscosity(3.771e-21) * 1e5, 2)
        2.12
        """
        omega, alpha, reference = self.omega, self.alpha, self.reference_temperature
        shape = rate_factor(omega, alpha) / 4
        momentum = math.sqrt(self.mass * reference / math.pi)
        return float(shape * momentum * (temperature / reference) ** omega / (2 * self.radius) ** 2)

    def conductivity(self, temperature: float) -> float:
        """Mason and Monchick's conductivity over Boltzmann's constant, for slow vibration."""
        ratio = 0.6 * (7 - 2 * self.omega) * self.alpha / (2 + self.alpha)  # rho D / mu
        rotation = self.rotational_freedom / 2
        internal = rotation + vibration.heat_capacity(self.vibrational_modes, temperature)
        slowness = 2 * self.rotational_collisions / rate_factor(self.omega, self.alpha)
        coupling = rotation * (2.5 - ratio) ** 2 / (slowness + 5 / 3 * rotation + ratio)
        return (3.75 + ratio * internal - coupling) * self.viscosity(temperature) / self.mass


class Pair(NamedTuple):
    """The law by which two species collide."""

    diameter: float  # at the reference temperature
    omega: float
    alpha: float
    reference_temperature: float

    def diffusion(self, masses: Sequence[float], density: float, temperature: float) -> float:
        """The first Chapman-Enskog coefficient of binary diffusion."""
        area = math.pi * self.diameter**2 * (2.5 - self.omega) / (self.alpha + 1)
        area *= (self.reference_temperature / temperature) ** (self.omega - 0.5)
        speed = math.sqrt(2 * math.pi * temperature * (1 / masses[0] + 1 / masses[1]))
        return float(3 * speed / (16 * density * area))


def rate_factor(omega: float, alpha: float) -> float:
    """The collision rate of a molecule in its own gas, over p / mu."""
    return 5 * (alpha + 1) * (alpha + 2) / (alpha * (5 - 2 * omega) * (7 - 2 * omega))


def mean_mass(gas: Sequence[Molecule]) -> float:
    return math.fsum(each.share * each.mass for each in gas)


def mean_free_path(
    gas: Sequence[Molecule], density: float, temperature: float, dimensions: int
) -> float:
    """The mean free path, from the mean cross-section of all pairs and the mean exponent."""
    radius, omega, reference = (
        math.fsum(each.share * getattr(each, key) for each in gas)
        for key in ("radius", "omega", "reference_temperature")
    )
    if dimensions == 3 and len(gas) > 1:
        radius = math.sqrt((math.fsum(it.share * it.radius**2 for it in gas) + radius**2) / 2)
    hard = kinetic.mean_free_path(density, radius, dimensions)
    return float(hard * (temperature / reference) ** (omega - 0.5))


def without_vibration(gas: Sequence[Molecule]) -> list[Molecule]:
    return [each._replace(vibrational_modes=()) for each in gas]


def energy(gas: Sequence[Molecule], moving: float, rotating: float, vibrating: float) -> float:
    """The mean energy of a molecule, at these three temperatures."""
    return 1.5 * moving + math.fsum(
        it.share
        * (it.rotational_freedom / 2 * rotating + vibration.energy(it.vibrational_modes, vibrating))
        for it in gas
    )


def heat_capacity(gas: Sequence[Molecule], temperature: float) -> float:
    """The heat capacity of a molecule at constant volume, over Boltzmann's constant."""
    return 1.5 + math.fsum(
        it.share
        * (it.rotational_freedom / 2 + vibration.heat_capacity(it.vibrational_modes, temperature))
        for it in gas
    )


def heat_capacity_ratio(gas: Sequence[Molecule], temperature: float) -> float:
    return 1 + 1 / heat_capacity(gas, temperature)


def viscosity(gas: Sequence[Molecule], temperature: float) -> float:
    """The viscosity of a mixture by Wilke's rule, which is good to a few per cent."""

    def weight(one: Molecule, other: Molecule) -> float:
        ratio = math.sqrt(one.viscosity(temperature) / other.viscosity(temperature))
        lift = (1 + ratio * (other.mass / one.mass) ** 0.25) ** 2
        return float(other.share * lift / math.sqrt(8 * (1 + one.mass / other.mass)))

    return math.fsum(
        one.share * one.viscosity(temperature) / sum(weight(one, other) for other in gas)
        for one in gas
    )


def viscous_free_path(gas: Sequence[Molecule], density: float, temperature: float) -> float:
    """The mean free path of hard spheres that have the same viscosity."""
    momentum = math.sqrt(2 * math.pi * mean_mass(gas) * temperature)
    return 16 * viscosity(gas, temperature) / (5 * density * momentum)


def exchange_chance(omega: float, freedom: int, collisions: float) -> float:
    """The Larsen-Borgnakke exchange probability per collision that gives Jeans's relaxation.

    That is dT_r/dt = (T_t - T_r) nu / Z, with Z `collisions`.
    """
    return (1 + freedom / (5 - 2 * omega)) / collisions if freedom else 0.0


def require_reachable(species: Sequence[tuple[float, int, float]]) -> None:
    """Refuse `species`, as arguments of `exchange_chance`, whose pair probability exceeds 1."""
    for one, other in combinations_with_replacement(species, 2):
        require_pair_reachable((one[0] + other[0]) / 2, one[1:], other[1:])


def require_pair_reachable(omega: float, *rotations: tuple[int, float]) -> None:
    """The same for one pair, given the freedom and the collision number of each."""
    if (chance := sum(exchange_chance(omega, *each) for each in rotations)) > 1:
        least = math.ceil(10 * chance * min(collisions for _, collisions in rotations)) / 10
        raise InputError(
            "rotational_collisions",
            f"rotation cannot relax that fast: rotational_collisions must be {least:g} or more",
        )


def shock_jump(mach: float, gamma: float) -> tuple[float, float]:
    """The density and the temperature behind a normal shock, over those ahead (Rankine, Hugoniot).

    >>> [round(ratio, 3) for ratio in shock_jump(2, 5 / 3)]
    [2.286, 2.078]
    """
    density = (gamma + 1) * mach**2 / ((gamma - 1) * mach**2 + 2)
    return density, (2 * gamma * mach**2 - gamma + 1) / (gamma + 1) / density


def relaxed_jump(gas: Sequence[Molecule], temperature: float, speed: float) -> tuple[float, float]:
    """`shock_jump` for a gas that enters at this `speed`, once all its modes are in equilibrium."""
    push = mean_mass(gas) * speed**2
    if not any(each.vibrational_modes for each in gas):
        gamma = heat_capacity_ratio(gas, temperature)
        return shock_jump(math.sqrt(push / (gamma * temperature)), gamma)

    def behind(density: float) -> float:
        return (temperature + push * (1 - 1 / density)) / density

    def enthalpy(density: float) -> float:
        at = behind(density)
        return at + energy(gas, at, at, at) + push / (2 * density**2)

    density = vibration.crossing(lambda ratio: enthalpy(1) - enthalpy(ratio), 1.0, 1e3)
    return density, behind(density) / temperature
