"""Harmonic vibration: its levels in equilibrium, and their quantum Larsen-Borgnakke exchange.

The table has a row of energy for each mode. `quanta` is [species, mode], with 0 for no such mode.
"""

import math
from typing import Any

import numpy as np

from simcore.engines.dsmc.layout import CollisionModel, GasTable, Stream, species_at
from simcore.engines.dsmc.scattering import power
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.random import uniform
from simcore.model.state import Floats

_CLASSICAL = 64  # levels, from which their sums are taken for integrals


def equilibrium_energies(
    quanta: Floats, numbers: Any, temperature: float, random: np.random.Generator
) -> Floats:
    """Energies [mode, particle] for particles of the species `numbers`, in stratified samples."""
    energies = np.zeros((quanta.shape[1], len(numbers)))
    for (species, mode), quantum in np.ndenumerate(quanta):
        if quantum:
            count = np.count_nonzero(chosen := numbers == species)
            shares = (random.permutation(count) + 1 - random.random(count)) / count
            energies[mode, chosen] = quantum * np.floor(-np.log(shares) * temperature / quantum)
    return energies


@inline
def vibrational_energy(gas: GasTable, at: Any) -> float:
    energy = 0.0
    for mode in range(gas.modes):
        energy += gas.table[gas.vibration_row + mode, at]
    return energy


@inline
def draw_vibration(
    gas: GasTable, quanta: Floats, at: Any, temperature: float, stream: Stream
) -> None:
    """Give the molecule in slot `at`, which has its species, levels in equilibrium."""
    for mode in range(gas.modes):
        quantum, level = quanta[species_at(gas, at), mode], 0.0
        if quantum:
            level = np.floor(-math.log(1.0 - uniform(stream)) * temperature / quantum)
        gas.table[gas.vibration_row + mode, at] = level * quantum


@inline
def exchange_vibration(
    gas: GasTable, model: CollisionModel, i: np.uint32, j: np.uint32, energy: float, stream: Stream
) -> float:
    """Perhaps share each mode of slot `i` with its `energy` relative to `j`. Returns the rest."""
    own = species_at(gas, i)
    law = model.laws[own, species_at(gas, j)]
    for mode in range(gas.modes):
        draw, quantum = uniform(stream) * law.vibrational_collisions, model.quanta[own, mode]
        if draw < 2.0 and quantum:
            pooled = energy + gas.table[gas.vibration_row + mode, i]
            level = shared_level(pooled / quantum, 0.5 + 0.5 * law.power, draw, stream)
            if level >= 0.0:
                gas.table[gas.vibration_row + mode, i] = level * quantum
                energy = max(pooled - level * quantum, 0.0)
    return energy


@kernel
def shared_level(pooled: float, exponent: float, draw: float, stream: Stream) -> float:
    """The level after sharing `pooled` quanta; or -1 to keep it, if the `draw` is too high.

    Level n has the weight (pooled - n)^exponent. The exchange takes place if `draw`, uniform up to
    Z, is below <n (n + 1) / 2> / var(n). That depends on the pooled energy alone, so detailed
    balance holds; and a mode near equilibrium then relaxes in Z collisions at every temperature.
    """
    if pooled <= 1.0:
        return -1.0
    levels, limit = np.ceil(pooled), (exponent + 2.0) / (exponent + 1.0)
    if levels < _CLASSICAL:
        total = first = second = 0.0
        for n in range(int(levels)):
            weight = power(1.0 - n / pooled, exponent)
            total, first, second = total + weight, first + n * weight, second + n * n * weight
        limit = 0.5 * (second + first) / (second - first * first / total)
    while draw < limit:
        level = np.floor(uniform(stream) * levels)
        if uniform(stream) < power(1.0 - level / pooled, exponent):
            return float(level)
    return -1.0
