"""Equilibrium distributions of the reduced speed u = v / sqrt(T / m)."""

import numpy as np
from scipy import stats

from simcore.model.state import Floats


def maxwell_density(speeds: Floats, dimensions: int) -> Floats:
    """Maxwell's law: u exp(-u^2 / 2) for disks, and sqrt(2 / pi) u^2 exp(-u^2 / 2) for spheres."""
    return np.asarray(stats.chi.pdf(speeds, dimensions))


def finite_gas_cdf(speeds: Floats, dimensions: int, freedom: float, recoil: float = 0.0) -> Floats:
    """The chance of a speed below u in an isolated gas with `freedom` degrees of freedom.

    One particle's share of the fixed energy has a Beta distribution, which tends to Maxwell's law
    in a large gas. `recoil` is the part of the particle's energy that fixing the total momentum
    removes: its share of the total mass, times the fraction of the axes that are periodic.
    """
    if freedom == np.inf:
        return np.asarray(stats.chi.cdf(speeds, dimensions))
    share = np.asarray(speeds) ** 2 / (freedom * (1 - recoil))
    return np.asarray(stats.beta.cdf(share, dimensions / 2, (freedom - dimensions) / 2))


def equilibrium_fourth_moment(dimensions: int, freedom: float = np.inf) -> float:
    """<v^4> / <v^2>^2 in an isolated gas."""
    return (dimensions + 2) / dimensions / (1 + 2 / freedom)
