"""Checks of the engine's options, which return them as plain Python values."""

import math
from numbers import Real
from typing import Any

import numpy as np

from simcore import limits
from simcore.engines.dsmc.resolution import ADAPTIVE

SCHEMES = ("ntc", "majorant")


def _is_count(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and bool(value >= 1)


def positive(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def scheme(value: Any) -> str:
    if value not in SCHEMES:
        raise ValueError(f"unknown scheme {value!r}: choose one of {', '.join(SCHEMES)}")
    return str(value)


def threads(value: Any) -> int:
    if not _is_count(value):
        raise ValueError(f"threads must be a whole number of 1 or more, not {value!r}")
    limits.require_at_most("threads", int(value), limits.THREADS)
    return int(value)


def subcells(value: Any) -> int:
    if value is None:
        return 1
    if isinstance(value, str) and value == "adaptive":
        return ADAPTIVE
    if not _is_count(value):
        raise ValueError(
            f'subcells must be None, "adaptive" or a whole number of 1 or more, not {value!r}'
        )
    return int(value)


def exponent(name: str, value: Any, hard: float, softest: float, dimensions: int) -> float:
    """`omega` or `alpha`, which is `hard` for hard particles."""
    number = positive(name, value)
    if not hard <= number <= softest:
        raise ValueError(f"{name} must be from {hard:g} to {softest:g}, not {value!r}")
    if number != hard and dimensions != 3:
        raise ValueError(f"{name} = {number:g} needs 3 dimensions: disks are always hard")
    return number


def rotational_freedom(value: Any, dimensions: int) -> int:
    if isinstance(value, bool) or value not in (0, 2, 3):
        raise ValueError(f"rotational_freedom must be 0, 2 or 3, not {value!r}")
    if value and dimensions != 3:
        raise ValueError("rotation needs 3 dimensions")
    return int(value)
