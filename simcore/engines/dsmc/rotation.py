"""Rotational energy: in equilibrium, and shared in a collision after Larsen and Borgnakke."""

import math

import numpy as np

from simcore.engines.dsmc.layout import Gas, Model, Stream, species_at
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.random import normal, uniform


@inline
def thermal_spin(freedom: float, temperature: float, stream: Stream) -> float:
    """The rotational energy of a molecule in equilibrium."""
    if freedom == 0.0:
        return 0.0
    third = 0.5 * normal(stream) ** 2 if freedom == 3.0 else 0.0
    return temperature * (third - math.log(1.0 - uniform(stream)))


@inline
def exchange(
    gas: Gas, model: Model, i: np.uint32, j: np.uint32, energy: float, stream: Stream
) -> float:
    """One of the pair may pool its spin with their relative `energy`. Returns what that becomes."""
    a, b, draw = species_at(gas, i), species_at(gas, j), uniform(stream)
    law, slot = model.laws[a, b], i
    if draw >= law.chance:
        draw, law, slot = draw - law.chance, model.laws[b, a], j
    if draw >= law.chance:
        return energy
    while True:  # the share is Beta(freedom / 2, 5 / 2 - omega)
        share = 1.0 - uniform(stream) ** (2.0 / (3.0 + law.power))
        if law.freedom == 2.0 or uniform(stream) ** 2 < share:
            break
    pooled = energy + gas.table[gas.spin_row, slot]
    gas.table[gas.spin_row, slot] = share * pooled
    return float((1.0 - share) * pooled)
