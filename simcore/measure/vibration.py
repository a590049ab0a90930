"""The vibrational temperature: that at which harmonic modes hold the measured energy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simcore.model.state import Floats

Modes = Sequence[Sequence[float]]  # the quanta of each species
_STEPS = 12


def energy_and_capacity(modes: Modes, counts: Any, temperature: Any) -> tuple[Floats, Floats]:
    """The energy and the heat capacity of `counts[species]` molecules in equilibrium."""
    energy, capacity = np.zeros((2, *np.broadcast(counts[0], temperature).shape))
    with np.errstate(divide="ignore", invalid="ignore"):
        for quanta, count in zip(modes, counts, strict=True):
            for quantum in quanta:
                x = np.minimum(np.divide(quantum, temperature), 700.0)
                level = 1 / np.expm1(x)
                energy = energy + count * quantum * level
                capacity = capacity + count * x * x * level * (1 + level)
    return energy, capacity


def vibrational_temperature(modes: Modes, counts: Any, energy: Any) -> Floats:
    """The temperature, as an energy, of `counts[species]` molecules. NaN if none vibrates.

    Newton's method converges from any start, as ln E is convex in 1 / T.
    """
    oscillators = sum(len(quanta) * count for quanta, count in zip(modes, counts, strict=True))
    lowest = min((min(quanta) for quanta in modes if quanta), default=np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        found = lowest / np.log1p(np.divide(oscillators * lowest, energy))
        for _ in range(_STEPS):
            held, capacity = energy_and_capacity(modes, counts, found)
            gain = np.log(held / energy) * held / (capacity * found)
            found = found / np.maximum(1 + gain, 0.25)
    return np.where(oscillators > 0, np.where(energy > 0, found, 0.0), np.nan)


def linearised(modes: Modes, shares: Sequence[float], temperatures: Floats) -> Floats:
    """Readings [replicate, time], made to average to the temperature of their mean energy.

    A small gas holds few quanta, and the plain mean of its temperatures is too low.
    """
    energies = energy_and_capacity(modes, shares, temperatures)[0] * (temperatures > 0)
    centre = vibrational_temperature(modes, shares, mean := energies.mean(axis=0))
    return np.asarray(centre + (energies - mean) / energy_and_capacity(modes, shares, centre)[1])
