"""Measuring a steady state: find the end of the transient, and run until the error is met."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, Protocol

import numpy as np

from simcore.engines.base import Engine
from simcore.measure.job import Job, JobKeys
from simcore.measure.journal import Values
from simcore.measure.statistics import batch_correlation, estimate, transient
from simcore.model.state import Floats

BLOCKS = 128  # per replicate, in `duration`
_MOST_BLOCKS = 1024  # beyond this, neighbouring blocks merge
# An extension aims below the target. The final check then rarely decides when to stop, which
# would favour error bars that are small by chance.
_AIM = 0.8

Series = dict[str, Floats]  # each is [replicate, block, ...]


class SteadyKeys(JobKeys, Protocol):
    relax: float
    duration: float
    max_duration: float
    target_error: float | None


def measure(
    job: Job[SteadyKeys],
    observe: Callable[[Engine, Fraction], Values],
    main: str | None = None,
    watch: Sequence[str] | None = (),
    **options: Any,
) -> Series:
    """Run all replicates, and return their steady blocks.

    `observe(sim, duration)` advances through the job, and returns averages over that time. `main`
    names the scalar that `target_error` is about, by default the first. The transient of those in
    `watch` must end too, and None watches all.
    A scalar `x` may come with `x_swing` (see `statistics.estimate`). Scalars go to blocks.parquet.
    `options` go to `job.start`.
    """
    point = job.point
    unit = Fraction(point.duration) / BLOCKS
    cap = max(round(point.max_duration / point.duration * BLOCKS), BLOCKS)
    job.expect(point.replicates * point.relax)
    sims = [job.start(index, f"replicate {index}", **options) for index in range(point.replicates)]
    job.expect(point.replicates * point.duration)
    for sim in sims:
        job.advance(sim, point.relax)

    series: Series = {}
    done, wanted, merged = 0, BLOCKS, 1  # in units, and units per block
    while True:
        blocks = (wanted - done) // merged
        more = [[_mean(observe, sim, unit, merged) for _ in range(blocks)] for sim in sims]
        for name in more[0][0]:
            new = np.array([[block[name] for block in replicate] for replicate in more])
            series[name] = np.concatenate([series[name], new], axis=1) if done else new
        main = main or next(iter(series))
        watch = [name for name in series if series[name].ndim == 2] if watch is None else watch
        pilot, done = done == 0, wanted

        cuts = [transient(series[name]) for name in (main, *watch)]
        equilibrated = None not in cuts
        cut = max(done // merged // 2 if each is None else each for each in cuts)
        steady = {name: values[:, cut:] for name, values in series.items()}
        value, error = estimate(steady[main], steady.get(f"{main}_swing"))
        decorrelated = batch_correlation(steady[main]) < 0.6 or error <= 1e-9 * abs(value)
        excess = (
            error / (point.target_error * abs(value) or math.nan) if point.target_error else 0.0
        )
        converged = bool(decorrelated and not excess > 1)
        if equilibrated and converged and not (pilot and point.target_error):
            break
        factor = min(max(2.0 if pilot or not equilibrated else 1.5, (excess / _AIM) ** 2), 16)
        wanted = min(math.ceil(done * factor / BLOCKS) * BLOCKS, cap)
        while wanted // merged > _MOST_BLOCKS and done // merged % 2 == 0:
            series = {name: (each[:, ::2] + each[:, 1::2]) / 2 for name, each in series.items()}
            merged, cut = 2 * merged, -(-cut // 2)
        wanted -= wanted % (merged * (1 if wanted == cap else 16))
        if wanted <= done:
            break
        job.expect(point.replicates * unit * (wanted - done))

    block_time = float(unit * merged)
    blocks = done // merged
    job.results |= {
        "equilibrated": equilibrated,
        "converged": converged,
        "discarded_time": point.relax + cut * block_time,
        "measured_time": (blocks - cut) * block_time,
    }
    job.write(
        "blocks",
        replicate=np.arange(point.replicates)[:, None],
        time=point.relax + block_time * np.arange(1, blocks + 1),
        steady=np.arange(blocks) >= cut,
        **{name: values for name, values in series.items() if values.ndim == 2},
    )
    return {name: values[:, cut:] for name, values in series.items()}


def _mean(
    observe: Callable[[Engine, Fraction], Values], sim: Engine, unit: Fraction, count: int
) -> Values:
    total = observe(sim, unit)
    for _ in range(count - 1):
        total = {name: total[name] + value for name, value in observe(sim, unit).items()}
    return {name: value / count for name, value in total.items()}


def rates(
    job: Job[JobKeys], sim: Engine, duration: Fraction, read: Callable[[Engine], Values]
) -> Values:
    """Advance, and return how fast the running totals that `read` gives grew."""
    before = job.step(read, sim)
    job.advance(sim, duration)
    return {
        name: (now - before[name]) / float(duration) for name, now in job.step(read, sim).items()
    }


def sample(
    job: Job[JobKeys],
    sim: Engine,
    duration: Fraction,
    spacing: float,
    read: Callable[[Engine], Values],
) -> Values:
    """Advance, and return the mean of what `read` gives about every `spacing` of time."""

    def later(sim: Engine, wait: Fraction) -> Values:
        job.advance(sim, wait)
        return job.step(read, sim)

    count = max(round(duration / spacing), 1)
    return _mean(later, sim, duration / count, count)
