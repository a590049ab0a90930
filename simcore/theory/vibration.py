"""Harmonic oscillators in equilibrium. A mode is its quantum, in the unit of the temperature."""

import math
from collections.abc import Callable, Sequence


def energy(modes: Sequence[float], temperature: float) -> float:
    """The mean energy of a molecule's `modes`, above their ground state.

    >>> round(energy([3371], 3371))
    1962
    """
    ratios = (mode / temperature for mode in modes if mode < 700 * temperature)
    return temperature * math.fsum(x / math.expm1(x) for x in ratios)


def heat_capacity(modes: Sequence[float], temperature: float) -> float:
    """The derivative of `energy`."""
    halves = (mode / (2 * temperature) for mode in modes if mode < 700 * temperature)
    return math.fsum((x / math.sinh(x)) ** 2 for x in halves)


def crossing(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a function rises through 0. Planning does without scipy, which is slow to import."""
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return middle
