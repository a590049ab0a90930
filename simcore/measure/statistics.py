"""Means and standard errors of correlated time series.

A series is an array [replicate, block, ...] of averages over blocks of equal duration.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simcore.model.state import Floats

BATCHES = 32  # pooled over replicates, which leaves an error 20 or more degrees of freedom
ERROR_FREEDOM = 20


class Estimate(NamedTuple):
    value: Any
    error: Any


def batches(series: Floats, count: int = BATCHES) -> Floats:
    """Averages over about `count` stretches of equal length, as [replicate, batch, ...].

    The earliest few blocks are left out if they do not fill a batch.
    """
    replicates, blocks = series.shape[:2]
    size = max(blocks // math.ceil(count / replicates), 1)
    whole = series[:, blocks % size :]
    return whole.reshape(replicates, blocks // size, size, *series.shape[2:]).mean(axis=2)


def estimate(series: Floats, swing: Floats | None = None) -> Estimate:
    """The mean of a stationary series, and its standard error by overlapping batch means.

    Correlation biases a batch's variance in inverse proportion to its length, so two lengths are
    extrapolated to the whole run. Where whole batches are still correlated, the error grows more.

    `swing` is any part of the series that is the rate of change of a bounded quantity, such as the
    momentum that sound carries to and fro. It enters every batch at both ends, but the whole run
    only at two, so batches would overstate it. Its variance is taken from the quantity itself.
    """
    # In units of a power of two, which changes no digit, so that no square leaves a double's range.
    unit = np.ldexp(1.0, np.frexp(np.abs(series).max(axis=(0, 1), initial=0.0))[1])
    value, error = _estimate(series / unit, None if swing is None else swing / unit)
    return Estimate(value * unit, error * unit)


def _estimate(series: Floats, swing: Floats | None = None) -> Estimate:
    if swing is not None:
        replicates, blocks = series.shape[:2]
        stored = np.cumsum(swing, axis=1).var(axis=1).mean(axis=0)
        variance = _estimate(series - swing).error ** 2 + 2 * stored / (blocks**2 * replicates)
        return Estimate(series.mean(axis=(0, 1)), np.sqrt(variance))
    replicates, blocks = series.shape[:2]
    mean, count = series.mean(axis=(0, 1)), replicates * blocks
    if count < 2:
        return Estimate(mean, np.full(series.shape[2:], np.nan)[()])
    long = max(blocks // math.ceil(BATCHES / replicates), 1)
    short = max(long // 4, 1)
    plain = corrected = _variance_per_block(series - mean, long)
    if short < long:
        trend = (plain - _variance_per_block(series - mean, short)) / (1 / short - 1 / long)
        corrected = np.maximum(plain + trend * (1 / long - 1 / blocks), plain / 2)
    memory = np.minimum(batch_correlation(series), 0.9)
    inflated = np.where(memory > 0.4, plain * (1 + memory) / (1 - np.maximum(memory, 0)), 0.0)
    return Estimate(mean, np.sqrt(np.maximum(corrected, inflated) / count)[()])


def _variance_per_block(centred: Floats, size: int) -> Any:
    """The variance that independent blocks would need, for batches of `size` to scatter as much."""
    sums = np.cumsum(np.concatenate([np.zeros_like(centred[:, :1]), centred], axis=1), axis=1)
    means = (sums[:, size:] - sums[:, :-size]) / size
    return np.mean(means**2, axis=(0, 1)) / (1 / size - 1 / math.prod(centred.shape[:2]))


def batch_correlation(series: Floats) -> Any:
    """The correlation between successive batches. Above about 0.5, the run was too short."""
    means = batches(series) / (np.abs(series).max() or 1.0)
    if means.shape[1] < 2:
        return np.zeros(series.shape[2:])
    centred = means - means.mean(axis=(0, 1))
    variance = np.mean(centred**2, axis=(0, 1))
    return np.mean(centred[:, 1:] * centred[:, :-1], axis=(0, 1)) / np.where(variance, variance, 1)


def transient(series: Floats) -> int | None:
    """How many blocks to discard before a scalar series is steady; None if it never is.

    The marginal standard error rule (MSER) proposes the cut that minimises the error of what
    remains. On a steady series that would still trim noise and so shrink the error bar, so the cut
    is made only if the head differs from the rest by four standard errors. It is then made half as
    long again, because the tail of a transient hides in the noise.
    """
    steps = batches(series.mean(axis=0, keepdims=True), 64)[0]
    size = series.shape[1] // len(steps)
    if len(steps) < 8 or np.ptp(steps) <= 1e-9 * np.abs(steps).max():
        return 0
    steps = steps / np.abs(steps).max()
    latest = len(steps) * 5 // 8
    cut = int(np.argmin([steps[k:].var() / (len(steps) - k) for k in range(latest + 1)]))
    if cut == 0:
        return 0
    first = series.shape[1] % size + cut * size
    rest = estimate(series[:, first:])
    noise = rest.error * math.sqrt(len(steps) / cut)
    if abs(series[:, :first].mean() - rest.value) < 4 * noise:
        return 0
    return None if 2 * cut > len(steps) else min(math.ceil(1.5 * first), series.shape[1] // 2)


def jackknife(samples: Floats, statistic: Callable[[Floats], Any]) -> Estimate:
    """A function of the mean over independent `samples` (axis 0), and its standard error."""
    count, total = len(samples), samples.sum(axis=0)
    value = statistic(total / count)
    if count < 2:
        return Estimate(value, np.full(np.shape(value), np.nan)[()])
    others = np.array([statistic((total - sample) / (count - 1)) for sample in samples])
    return Estimate(value, others.std(axis=0) * math.sqrt(count - 1))


def across(samples: Floats) -> Estimate:
    """The mean over independent `samples` (axis 0), and its standard error."""
    if len(samples) < 2:
        return Estimate(samples[0], np.full(samples.shape[1:], np.nan)[()])
    return Estimate(samples.mean(axis=0), samples.std(axis=0, ddof=1) / math.sqrt(len(samples)))
