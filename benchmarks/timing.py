"""Timed windows of simulations that stay alive, and take turns on one core."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple, TypeVar

from simcore.engines.base import Engine

# How far a collision rate may be from theory, and from the other code's, beyond counting noise.
RATE_TOLERANCE = 0.03

# The same where theory does not hold: near freezing, the rate drifts as order comes and goes.
DRIFT_TOLERANCE = 0.08

Taken = TypeVar("Taken")


class Sample(NamedTuple):
    """One timed window: the time simulated, the pair collisions in it, and its wall-clock time."""

    duration: float
    collisions: int
    seconds: float


@dataclass
class Runner:
    """A simulation that is advanced in windows of about `window` wall-clock seconds."""

    advance: Callable[[float], Sample]
    window: float
    duration: float  # simulated time in the next window
    grain: float = 0.0  # if set, a window simulates a whole multiple of this time

    def __call__(self) -> Sample:
        if self.grain:
            self.duration = max(1, round(self.duration / self.grain)) * self.grain
        sample = self.advance(self.duration)
        # A very short window is mostly overhead, and says little about the speed.
        self.duration *= self.window / max(sample.seconds, self.window / 8)
        return sample

    def warm_up(self, collisions: float) -> "Runner":
        """Run for at least so many collisions, and until the windows are long enough."""
        while True:
            sample = self()
            collisions -= sample.collisions
            if collisions <= 0 and sample.seconds > self.window / 8:
                return self


def time_engine(engine: Engine, duration: float) -> Sample:
    before = engine.collisions
    start = perf_counter()
    engine.advance(duration)
    seconds = perf_counter() - start
    return Sample(duration, engine.collisions - before, seconds)


def settling_collisions(particles: int, *, dense: bool = False) -> float:
    """The pair collisions before timing: many per particle if that is cheap, and at least 3."""
    wanted, affordable = (1000, 1e7) if dense else (100, 3e6)  # per particle, and in all
    return max(min(wanted * particles, affordable), 3 * particles) / 2


def interleave(repeats: int, *runs: Callable[[], Taken] | None) -> list[list[Taken]]:
    """Call each of `runs` in turn, `repeats` times over. An absent run gives no samples."""
    samples: list[list[Taken]] = [[] for _ in runs]
    for _ in range(repeats):
        for run, taken in zip(runs, samples, strict=True):
            if run is not None:
                taken.append(run())
    return samples


def compare_rates(
    ours: Sequence[Sample], peer: Sequence[Sample], theory: float, *, theory_holds: bool = True
) -> tuple[str, bool]:
    """Describe both sides' collisions per simulated time, and say whether they are as expected."""
    sides = [side for side in (ours, peer) if side]
    counts = [sum(sample.collisions for sample in side) for side in sides]
    rates = [
        count / sum(sample.duration for sample in side) / theory
        for count, side in zip(counts, sides, strict=True)
    ]
    compared = [*rates, 1.0] if theory_holds else rates
    tolerance = RATE_TOLERANCE if theory_holds else DRIFT_TOLERANCE
    tolerance += 4 * sum(1 / max(count, 1) for count in counts) ** 0.5
    sound = min(counts) > 0 and max(compared) / min(compared) - 1 <= tolerance
    return f"rate / theory: {', '.join(f'{rate:.3f}' for rate in rates)}", sound


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread, and the processes that it starts, on one core."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
