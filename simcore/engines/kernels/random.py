"""A 64-bit random generator that inlines into kernels: SplitMix64.

A stream is an array whose first element is a uint64 counter; the output is a hash of the counter.
"""

import math

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.instructions import signed
from simcore.engines.kernels.jit import inline

GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def new_stream(seed: int) -> NDArray[np.uint64]:
    """A stream that is unrelated to those of other seeds."""
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"seed must be a whole number of 0 or more, not {seed!r}")
    return np.random.SeedSequence(int(seed)).generate_state(1, np.uint64).astype(np.uint64)


@inline
def scramble(counter: np.uint64) -> np.uint64:
    """64 random bits for one value of the counter."""
    bits = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def random_bits(stream: NDArray[np.uint64]) -> np.uint64:
    stream[0] += GOLDEN_GAMMA
    return scramble(stream[0])


@inline
def fill_with_bits(bits: NDArray[np.uint64], stream: NDArray[np.uint64]) -> None:
    """The same as `random_bits` for each element, but vectorised."""
    counter = stream[0]
    for k in range(len(bits)):
        counter += GOLDEN_GAMMA
        bits[k] = scramble(counter)
    stream[0] = counter


@inline
def as_fraction(bits: np.uint64) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inline
def uniform(stream: NDArray[np.uint64]) -> float:
    """A number in [0, 1)."""
    return as_fraction(random_bits(stream))


@inline
def below(count: int, bits: np.uint64) -> tuple[int, np.uint64]:
    """An integer below a 32-bit `count`, from the top of random `bits`; and the bits that are left.

    That is the upper and the lower word of their product, in halves that vectorise.
    """
    factor, half = np.uint64(np.uint32(count)), np.uint64(32)
    low = factor * np.uint64(np.uint32(bits))
    high = factor * (bits >> half) + (low >> half)
    return signed(high >> half), high << half | np.uint64(np.uint32(low))


@inline
def rayleigh(stream: NDArray[np.uint64]) -> float:
    """A number with density x exp(-x^2 / 2): the flux-weighted normal speed at a wall."""
    return math.sqrt(-2.0 * math.log(1.0 - uniform(stream)))


@inline
def normal(stream: NDArray[np.uint64]) -> float:
    """A standard normal number."""
    return rayleigh(stream) * math.cos(2.0 * math.pi * uniform(stream))
