"""A temperature that varies along a surface, given as pairs of a place and a value."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator

from simcore.errors import InputError
from simcore.model.values import Positive, pairs_in, read_as, validated

Profile: TypeAlias = Sequence[Sequence[float]]

_EXAMPLE = 'such as "0,300 0.02,600"'
_LONGEST = 10  # times the side of the box. A longer profile suggests a wrong unit


def profile_of(given: Any) -> tuple[tuple[float, float], ...]:
    """Check a profile, which is text or a sequence of pairs.

    >>> profile_of("0,300 0.02,600")
    ((0.0, 300.0), (0.02, 600.0))
    """
    try:
        pairs = pairs_in(given) if isinstance(given, str) else given
        pairs = validated(pairs, tuple[tuple[float, float], ...])
    except ValueError:
        pairs = ()
    if len(pairs) < 2:
        raise ValueError(f"should be a number, or two or more pairs place,value {_EXAMPLE}")
    if any(after < before for (before, _), (after, _) in pairwise(pairs)):
        raise ValueError("should have its places in rising order")
    if min(value for _, value in pairs) <= 0:
        raise ValueError("should be greater than 0 at every place")
    return tuple(pairs)


def _is_profile(value: Any) -> bool:
    return "," in value if isinstance(value, str) else bool(getattr(value, "ndim", 0))


def _in_python(value: Any) -> Any:
    if _is_profile(value) or isinstance(value, list | tuple):
        return profile_of(value)
    return None if value is None else validated(value, Positive)


def _in_config(value: Any) -> Any:
    """A profile stays text, in one spelling."""
    if _is_profile(value):
        return " ".join(f"{place:.15g},{each:.15g}" for place, each in profile_of(value))
    return None if value is None else validated(value, Positive)


Temperature = Annotated[float | Profile | None, read_as(Any), BeforeValidator(_in_python)]
TemperatureKey = Annotated[Positive | str | None, BeforeValidator(_in_config)]


def in_energy_units(key: float | str | None, boltzmann: float) -> float | Profile | None:
    """The temperature that a config key gives, times Boltzmann's constant."""
    if isinstance(key, str):
        return [(place, value * boltzmann) for place, value in profile_of(key)]
    return key and key * boltzmann


def require_on_surface(profile: Profile, axis: str, span: Sequence[float], side: float) -> None:
    """Refuse a profile that misses the `span` of its surface, or dwarfs the box's `side`."""
    first, last = profile[0][0], profile[-1][0]
    if last < span[0] or first > span[1] or last - first > _LONGEST * side:
        raise InputError(
            "temperature",
            f"its places run from {axis} = {first:g} to {last:g}, but the surface from "
            f"{span[0]:g} to {span[1]:g}: give coordinates of the box, or another "
            f"`temperature_axis`",
        )
