"""Numbers and sentences for a study's answer."""

import math
from collections.abc import Sequence
from typing import Any

from simcore.measure.units import unit_of

_MOST_SENTENCES = 4


def measured(value: float, error: float = math.nan) -> str:
    """A value to the digits that its error supports.

    >>> measured(1.28634, 0.00031), measured(4.14e-21, 2.3e-24), measured(2.0)
    ('1.28634 ± 0.00031', '(4.1400 ± 0.0023)e-21', '2')
    """
    if math.isnan(value):
        return "–"
    if not (math.isfinite(value) and 1e-12 * abs(value) < error < math.inf):
        return f"{value:.5g}"
    size = math.floor(math.log10(max(abs(value), error)))
    power = size if not -4 <= size < 6 else 0
    decimals = max(power + 1 - math.floor(math.log10(error)), 0)
    pair = f"{value / 10**power:.{decimals}f} ± {error / 10**power:.{decimals}f}"
    return f"({pair})e{power}" if power else pair


def measured_in(row: Any, name: str) -> str:
    """The column `name` of a table's row, with its `_error` and any unit."""
    return f"{measured(row[name], row[f'{name}_error'])} {unit_of(name, row)}".rstrip()


def amount_in(row: Any, name: str, value: float, form: str = ".4g") -> str:
    """A `value` without an error, in the unit of the column `name`."""
    return f"{value:{form}} {unit_of(name, row)}".rstrip()


def about(name: str, sentence: str) -> str:
    """A sentence that starts in lower case, said of the point or group `name` if there is one."""
    return f"For {name}, {sentence}" if name else sentence[0].upper() + sentence[1:]


def few(sentences: Sequence[str]) -> list[str]:
    """The first few of a sentence per group, and a pointer to the rest."""
    if len(sentences) <= _MOST_SENTENCES + 1:
        return list(sentences)
    rest = len(sentences) - _MOST_SENTENCES
    return [*sentences[:_MOST_SENTENCES], f"The tables hold the other {rest} cases."]


def span(values: Sequence[float], form: str = ".3g") -> str:
    """The range of `values`, as "1 to 4", or "2" if they all look alike."""
    low, high = format(min(values), form), format(max(values), form)
    return low if low == high else f"{low} to {high}"


def covering(compared: int, points: int) -> str:
    """The clause that a sentence needs if it holds for only some of the points.

    >>> covering(2, 2), covering(1, 2)
    ('', ' at the 1 of 2 points where that is known')
    """
    return f" at the {compared} of {points} points where that is known" * (compared < points)


def guard_warning(guarded: float, collisions: float) -> dict[str, str]:
    """A run's `warning`, if the guard against inelastic collapse acted too often to be harmless."""
    if guarded <= max(0.02 * collisions, 10):
        return {}
    return {
        "warning": "The guard against inelastic collapse acted in more than one collision in "
        "fifty, so particles in lasting contact lose too little energy. "
        "See `guarded_collisions`."
    }
