"""Setting up and reading the sums of `kernels.fluxes`."""

import numpy as np

from simcore.engines.kernels.fluxes import CLOCK, ENERGY, FLOWN, FLUXES, RATE, ROWS, TRANSFERRED
from simcore.engines.kernels.moments import PAIRS
from simcore.model.state import Floats, State


def read_fluxes(fluxes: Floats, time: float) -> Floats:
    flown = fluxes[FLOWN] + fluxes[RATE] * (time - fluxes[CLOCK, 0])
    return np.array([flown, fluxes[TRANSFERRED]])


def restarted(fluxes: Floats | None, state: State, time: float) -> Floats:
    """The sums so far, to be carried on from `state`."""
    if not state.periodic.all():
        raise ValueError("fluxes are recorded only in a box that is periodic along every axis")
    new, velocities = np.zeros((ROWS, FLUXES)), np.zeros((3, len(state)))
    if fluxes is not None:
        new[[FLOWN, TRANSFERRED]] = read_fluxes(fluxes, time)
    velocities[: state.dimensions] = state.velocities.T
    momenta = state.mass * velocities
    new[RATE, :ENERGY] = [np.sum(momenta[a] * velocities[b]) for a, b in PAIRS]
    new[RATE, ENERGY:] = np.sum(momenta * np.sum(velocities**2, axis=0), axis=1) / 2
    new[CLOCK, 0] = time
    return new
