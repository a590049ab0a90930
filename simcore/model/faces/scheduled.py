"""A wall whose position and temperature follow a schedule."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import isclose
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from simcore import limits
from simcore.errors import InputError, under_key
from simcore.model.faces.face import Face, Stage
from simcore.model.faces.wall import MIRROR, Wall, placed_surface
from simcore.model.features import Feature
from simcore.model.geometry import FACES
from simcore.model.values import Keys, Positive, pairs_in, read_as, validated

SPECULAR = "specular"  # in place of a temperature
_STAND_IN = -1e300  # for that word, while the numbers are read


def schedule_of(given: Any) -> tuple[tuple[float, Any], ...]:
    """Check a schedule, which is text or a sequence of pairs.

    >>> schedule_of("0,2 50,specular")
    ((0.0, 2.0), (50.0, 'specular'))
    """
    try:
        if isinstance(given, str):
            given = pairs_in(given.replace(SPECULAR, repr(_STAND_IN)))
        pairs = [(time, _STAND_IN if value == SPECULAR else value) for time, value in given]
        found: tuple[tuple[float, float], ...] = validated(pairs, tuple[tuple[float, float], ...])
    except (ValueError, TypeError):
        raise ValueError('should be pairs time,value such as "0,20 50,10"') from None
    limits.require_at_most("pairs", len(found), limits.SCHEDULE_PAIRS)
    if found and (len(found) < 2 or found[0][0] != 0 or found[-1][0] == 0):
        raise ValueError("should start at time 0 and have a later time too")
    if any(after < before for (before, _), (after, _) in pairwise(found)):
        raise ValueError("should have its times in rising order")
    if any(_STAND_IN < value < 0 for _, value in found):
        raise ValueError("should have no negative value")
    return tuple((time, SPECULAR if value < 0 else value) for time, value in found)


def _as_text(given: Any) -> str | None:
    """A schedule stays text in a config, in one spelling."""
    pairs = () if given is None else schedule_of(given)
    return " ".join(",".join(str(it).removesuffix(".0") for it in pair) for pair in pairs) or None


_Pairs = Annotated[Sequence[Sequence[Any]] | str, read_as(Any), BeforeValidator(schedule_of)]
_Text = Annotated[str | None, BeforeValidator(_as_text)]


class _Series:
    """One quantity of a schedule, at exact times."""

    def __init__(self, pairs: Any, period: float | None) -> None:
        unit = Fraction(period) / Fraction(pairs[-1][0]) if period and pairs else 1
        self.times = [Fraction(time) * unit for time, _ in pairs]
        self.values: list[float] = [0.0 if it == SPECULAR else it for _, it in pairs]

    def at(self, time: Fraction, direction: int, has_gaps: bool) -> tuple[float, float]:
        """The value and its rate of change. If it `has_gaps`, nothing ramps to or from a 0."""
        after = (bisect_right if direction > 0 else bisect_left)(self.times, time)
        if after in (0, len(self.times)):
            return self.values[min(after, len(self.times) - 1)], 0.0
        (start, end), (first, last) = (
            it[after - 1 : after + 1] for it in (self.times, self.values)
        )
        if has_gaps and not (first and last):
            return float(first), 0.0
        rate = float((last - first) / (end - start))
        return float(last if time == end else first + rate * (time - start)), direction * rate


@dataclass(frozen=True)
class ScheduledWall(Face, tag="scheduled"):
    """A face whose coordinate and temperature are given at some times, as pairs (time, value).

    Both are linear between the pairs, and keep their last values. A `temperature` of "specular"
    insulates the wall until the next pair. With a `period` the schedule repeats: it must then end
    as it starts, and its times are stretched to fill the period. `surface` has the other laws.

    >>> ScheduledWall(position="0,20 1,10 2,20", period=100).stage(20.0, Fraction(125), 1)[1:3]
    (15.0, -0.2)
    """

    position: _Pairs = ()
    temperature: _Pairs = ()
    _: KW_ONLY
    period: Positive | None = None
    surface: Wall = MIRROR

    def validate(self) -> None:
        given: dict[str, Any] = {key: getattr(self, key) for key in ("position", "temperature")}
        if not any(given.values()):
            raise InputError("", "a schedule needs a `position` or a `temperature`")
        if any(a == b and x != y for (a, x), (b, y) in pairwise(given["position"])):
            raise InputError("position", "a wall cannot jump: give each time one position")
        if any(value == SPECULAR for _, value in given["position"]):
            raise InputError("position", f"`{SPECULAR}` stands for a temperature")
        if any(value == 0 for _, value in given["temperature"]):
            raise InputError("temperature", f"should be above 0, or `{SPECULAR}`")
        if self.temperature and not any(self._series[1].values):
            raise InputError("temperature", "the wall is always specular: leave this out")
        if self.temperature and self.surface.profile:
            raise InputError("temperature", "cannot vary both in time and along the wall")
        for key, pairs in given.items():
            if self.period and pairs and pairs[0][1] != pairs[-1][1]:
                raise InputError(
                    key,
                    f"a schedule with a `period` must end as it starts: add a last pair with the "
                    f"value {pairs[0][1]}",
                )
        if self.period and len({pairs[-1][0] for pairs in given.values() if pairs}) > 1:
            raise InputError("temperature", "must end at the same time as `position`")

    @cached_property
    def _series(self) -> tuple[_Series, _Series]:
        return _Series(self.position, self.period), _Series(self.temperature, self.period)

    @cached_property
    def knots(self) -> list[Fraction]:
        """The times of the pairs, within the first period if there is one."""
        times = sorted({time for series in self._series for time in series.times})
        return times[:-1] if self.period else times

    def _number(self, clock: Fraction, direction: int) -> tuple[int, Fraction]:
        """The knots up to the stage that follows `clock`, and the time within the period."""
        laps, time = divmod(clock, Fraction(self.period)) if self.period else (0, clock)
        if self.period and not time and direction < 0:
            laps, time = laps - 1, Fraction(self.period)
        passed = (bisect_right if direction > 0 else bisect_left)(self.knots, time)
        return laps * len(self.knots) + passed, time

    def stage(self, start: float, clock: Fraction, direction: int) -> Stage:
        (number, time), (places, heats) = self._number(clock, direction), self._series
        motion = places.at(time, direction, False) if self.position else (start, 0.0)
        heat = heats.at(time, direction, True) if self.temperature else (None, 0.0)
        return Stage(number, *motion, *heat)

    def next_switch(self, start: float, clock: Fraction, direction: int) -> Fraction | None:
        laps, knot = divmod(self._number(clock, direction)[0] - (direction < 0), len(self.knots))
        if laps and not self.period:
            return None
        return laps * Fraction(self.period or 0) + self.knots[knot]

    @property
    def duration(self) -> float:
        """The time of the last pair."""
        return self.period or float(self.knots[-1])

    @property
    def temperatures(self) -> set[float]:
        return set(filter(None, self._series[1].values)) or super().temperatures

    @property
    def top_speed(self) -> float:
        places = self._series[0]
        return max((abs(places.at(time, 1, False)[1]) for time in places.times), default=0.0)

    def travel(self, start: float) -> tuple[float, float]:
        places = self._series[0].values or [start]
        return min(places), max(places)

    @property
    def drives(self) -> bool:
        return True

    @property
    def features(self) -> set[Feature]:
        moves = {Feature.MOVING_WALLS} if self.top_speed else set()
        return {Feature.SCHEDULE} | moves | self.surface.features

    def placed(self, name: str, dimensions: int) -> Face:
        surface = self.surface
        if self.temperature:
            with under_key("schedule"):
                surface = replace(surface, temperature=max(self.temperatures))
        return replace(self, surface=placed_surface(surface, name, dimensions))

    def require_within(self, name: str, side: float) -> None:
        start = side * FACES[name][1]
        if self.position and not isclose(first := self._series[0].values[0], start, rel_tol=1e-13):
            raise InputError(
                f"walls.{name}.schedule.position",
                f"the wall starts at {start:.15g}, and its schedule at {first:.15g}: "
                f"give coordinates, in a `box` of known sides",
            )

    def work(self, momentum: Sequence[float], energy: float) -> float:
        return self.surface.work(momentum, energy)


class ScheduleKeys(Keys):
    """Pairs time,value, between which the value is linear."""

    position: _Text = Field(None, description='The wall\'s coordinate, as "0,20 50,10".')
    temperature: _Text = Field(
        None, description='As "0,2 50,specular 80,1". `specular` lasts until the next pair.'
    )
    period: Positive | None = Field(
        None, description="Repeats the schedule, whose times are stretched to fill this."
    )

    def temperatures(self) -> list[float]:
        return [
            value for _, value in schedule_of(self.temperature or ()) if value not in (0, SPECULAR)
        ]

    def build(self, surface: Wall, boltzmann: float) -> ScheduledWall:
        pairs = schedule_of(self.temperature or ())
        heats = [(time, it if it == SPECULAR else it * boltzmann) for time, it in pairs]
        return ScheduledWall(self.position or (), heats, period=self.period, surface=surface)
