"""Sizing up a state, without an array as large as its own."""

import sys
from collections.abc import Sequence

import numpy as np

from simcore.engines.dsmc.resolution import Outline
from simcore.model.state import State

PIECE = 16_384  # particles


def outline_of(state: State, weight: float, free: Sequence[bool], planar: bool) -> Outline:
    """The gas may drift along the axes that are `free`."""
    velocities, freedom = state.velocities, max(state.degrees_of_freedom, 1)
    twice_energy = float(np.einsum("i,ij,ij->", state.mass, velocities, velocities))
    return Outline(
        particles=len(state),
        box=state.box.tolist(),
        periodic=state.periodic.tolist(),
        weight=weight,
        radius=float(state.radius.mean()),
        radius_squared=float(np.einsum("i,i->", state.radius, state.radius)) / len(state),
        mass=float(state.mass.min()),
        temperature=twice_energy / freedom,
        thermal_temperature=_without_drift(state, free, twice_energy) / freedom,
        planar=planar,
    )


def _without_drift(state: State, free: Sequence[bool], twice_energy: float) -> float:
    """Twice the energy in the frame that follows the centre of mass along the `free` axes.

    Walls turn any other motion to heat.
    """
    mass = float(state.mass.sum())
    drift = np.array(free) * np.einsum("i,ij->j", state.mass, state.velocities) / mass
    if twice_energy - mass * sum(part * part for part in drift.tolist()) == twice_energy:
        return twice_energy
    thermal = 0.0  # summed anew, as a difference would lose a cold beam's heat in round-off
    for first in range(0, len(state), PIECE):
        peculiar = state.velocities[first : first + PIECE] - drift
        thermal += float(
            np.einsum("i,ij,ij->", state.mass[first : first + PIECE], peculiar, peculiar)
        )
    noise = len(state) * sys.float_info.epsilon  # at most, relative, in the drift
    return thermal if thermal > noise**2 * twice_energy else 0.0
