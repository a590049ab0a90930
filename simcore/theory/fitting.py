"""Variable soft spheres that have a real gas's properties over a range of temperatures, in kelvin.

Values are rounded, so that every machine finds the same molecule.
"""

import math
from collections.abc import Callable

from simcore.model.magnitudes import significant
from simcore.theory.molecules import Molecule, Pair, rate_factor
from simcore.theory.substances import BOLTZMANN, Substance

Range = tuple[float, float]
_NODES = 17
_FEWEST_VIBRATIONAL, _FROZEN = 10.0, 1e15  # collisions. Millikan and White's law fails below


def _nodes(span: Range) -> list[float]:
    low, high = span
    return [low * (high / low) ** (k / (_NODES - 1)) for k in range(_NODES)]


def _middle(span: Range) -> float:
    return math.sqrt(span[0] * span[1])


def _exponent(curve: Callable[[float], float], span: Range) -> float:
    """The `omega` of a curve that goes as the viscosity: the slope of its chord."""
    low, high = span[0] / 1.01, span[1] * 1.01  # so that one temperature has a slope
    slope = math.log(curve(high) / curve(low)) / math.log(high / low)
    return round(min(max(slope, 0.5), 1.0), 3)


def _alpha(diffusion_ratio: float, omega: float) -> float:
    """The scattering exponent that gives rho D / mu."""
    return round(min(max(2 / (0.6 * (7 - 2 * omega) / diffusion_ratio - 1), 0.5), 2.0), 3)


def _size(unit_over_real: Callable[[float], float], span: Range) -> float:
    """The size that makes the largest error least, for a property that goes as 1 / size^2."""
    ratios = [unit_over_real(each) for each in _nodes(span)]
    return significant((min(ratios) * max(ratios)) ** 0.25, 9)


def exponents(gas: Substance, span: Range) -> tuple[float, float]:
    """The `omega` that fits the viscosity, and the `alpha` that then fits the self-diffusion."""
    omega = _exponent(gas.viscosity, span)
    return omega, _alpha(gas.diffusion_ratio(_middle(span)), omega)


def radius(gas: Substance, span: Range, omega: float, alpha: float, reference: float) -> float:
    """The radius at the `reference` temperature that fits the viscosity.

    >>> from simcore.theory.substances import SUBSTANCES
    >>> round(2e10 * radius(SUBSTANCES["argon"], (273.15, 273.15), 0.5, 1, 273.15), 2)
    3.64
    """
    unit = Molecule(1, gas.mass, 1, omega, alpha, BOLTZMANN * reference, 0)
    return _size(lambda at: unit.viscosity(BOLTZMANN * at) / gas.viscosity(at), span)


def pair(
    one: Substance,
    other: Substance,
    span: Range,
    reference_temperature: float,
    omega: float | None = None,
    alpha: float | None = None,
) -> Pair:
    """The law that fits the binary diffusion of two gases, with any exponents that are given."""
    potential, masses = one.potential.mixed_with(other.potential), (one.mass, other.mass)
    hard = Pair(potential.diameter, 0.5, 1, 1)

    def real(at: float) -> float:
        return hard.diffusion(masses, 1, BOLTZMANN * at) / potential.diffusion_integral(at)

    omega = omega or _exponent(real, span)
    alpha = alpha or _alpha(potential.diffusion_ratio(_middle(span)), omega)
    unit = Pair(1, omega, alpha, BOLTZMANN * reference_temperature)
    diameter = _size(lambda at: unit.diffusion(masses, 1, BOLTZMANN * at) / real(at), span)
    return Pair(diameter, omega, alpha, reference_temperature)


def rotational_collisions(
    gas: Substance, span: Range, omega: float, alpha: float, freedom: int
) -> float:
    """The collisions in the rotation's relaxation time, or the fewest that any partner allows."""
    at = _middle(span)
    found = rate_factor(omega, alpha) * gas.rotational_time(at) / gas.viscosity(at)
    return significant(max(found, 2.01 * (1 + freedom / 3)), 3)


def vibrational_collisions(gas: Substance, span: Range, omega: float, alpha: float) -> float:
    """The collisions in the vibration's relaxation time, where the gas is hottest."""
    found = rate_factor(omega, alpha) * gas.vibrational_time(span[1]) / gas.viscosity(span[1])
    return significant(min(max(found, _FEWEST_VIBRATIONAL), _FROZEN), 3)


def viscosity_misfit(gas: Substance, molecule: Molecule, span: Range) -> float:
    """The largest relative error of the molecule's viscosity."""
    ratios = (molecule.viscosity(BOLTZMANN * at) / gas.viscosity(at) for at in _nodes(span))
    return max(abs(ratio - 1) for ratio in ratios)
