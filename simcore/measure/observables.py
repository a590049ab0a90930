"""Quantities computed from one state."""

import numpy as np

from simcore.model.geometry import ball_volume
from simcore.model.state import Floats, State

# Bins of the reduced speed. Faster particles, one in 10^7, count in the last.
SPEED_EDGES = np.linspace(0.0, 6.0, 49)


def reduced_speeds(state: State, temperature: float) -> Floats:
    """Speeds in units of each particle's sqrt(T / m)."""
    return state.speeds * np.sqrt(state.mass / (temperature or 1.0))


def speed_shares(speeds: Floats) -> Floats:
    """The fraction of reduced `speeds` in each bin of SPEED_EDGES."""
    bins = len(SPEED_EDGES) - 1
    index = np.minimum(speeds * (bins / SPEED_EDGES[-1]), bins - 1).astype(np.int64)
    return np.bincount(index, minlength=bins) / len(speeds)


def boltzmann_h(state: State) -> float:
    """The mean of ln f over the particles, for an isotropic f of the reduced velocity.

    The histogram's bias at finite N is removed to first order (Miller and Madow).
    """
    shares = speed_shares(reduced_speeds(state, state.temperature))
    shells = np.diff(ball_volume(SPEED_EDGES, state.dimensions))
    filled = shares > 0
    plain = np.sum(shares[filled] * np.log(shares[filled] / shells[filled]))
    return float(plain - (filled.sum() - 1) / (2 * len(state)))


def fourth_moment(speeds: Floats) -> float:
    """<v^4> / <v^2>^2, which is 1 for equal speeds."""
    return float(np.mean(speeds**4) / (np.mean(speeds**2) ** 2 or np.nan))
