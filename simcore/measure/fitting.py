"""Weighted straight-line fits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from simcore.measure.statistics import ERROR_FREEDOM


def fit_line(x: ArrayLike, y: ArrayLike, error: ArrayLike | None = None) -> dict[str, Any]:
    """Fit y = slope x + intercept, by the given standard errors.

    Without usable errors the points weigh alike, their scatter gives the parameters' errors, and
    there is no chi-square. At a single x the line goes through the origin, and has no intercept.
    """
    x, y = np.asarray(x, float), np.asarray(y, float)
    errors = np.zeros(len(y)) if error is None else np.asarray(error, float)
    # Powers of two change no digit, and keep the squares below within range in any units.
    x_unit, y_unit = (np.ldexp(1.0, np.frexp(np.abs(each).max())[1]) for each in (x, y))
    x, y, errors = x / x_unit, y / y_unit, errors / y_unit
    weighted = bool(np.all(errors > 1e-13 * np.abs(y)))
    weight = (errors.min() / errors) ** 2 if weighted else np.ones(len(y))
    sloped = np.ptp(x) > 0
    x_mean, y_mean = (np.average(each, weights=weight) if sloped else 0.0 for each in (x, y))
    leverage = np.sum(weight * (x - x_mean) ** 2) or np.nan
    slope = np.sum(weight * (x - x_mean) * (y - y_mean)) / leverage
    intercept = y_mean - slope * x_mean
    freedom = len(x) - 1 - int(sloped)
    misfit = np.sum(weight * (y - slope * x - intercept) ** 2)
    variance = errors.min() ** 2 if weighted else misfit / (freedom or np.nan)
    chi_square = misfit / variance if weighted else np.nan
    intercept_error = np.sqrt(variance * (1 / weight.sum() + x_mean**2 / leverage))
    # Errors are themselves estimates, so a residual over its error follows Student's law.
    pulls = np.abs(y - slope * x - intercept) / np.where(weighted, errors, np.nan)
    normal = special.ndtri(special.stdtr(ERROR_FREEDOM, -pulls))
    return {
        "slope": slope * y_unit / x_unit,
        "slope_error": np.sqrt(variance / leverage) * y_unit / x_unit,
        "intercept": intercept * y_unit if sloped else np.nan,
        "intercept_error": intercept_error * y_unit if sloped else np.nan,
        "chi_square": chi_square,
        "degrees_of_freedom": freedom,
        "p_value": special.chdtrc(freedom, np.sum(normal**2)) if freedom else np.nan,
    }
