"""Sums of the powers of the velocity over the cells of a grid, from which all fields follow."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lane_memory import lanes_at, lanes_or, store_lanes
from simcore.engines.kernels.lanes import WIDTH, spread, transposed
from simcore.engines.kernels.vectors import Vector
from simcore.model.state import Floats

# What is summed: 1, m, the radius to the power of the dimensions, and a share of the virial; m v;
# m v v, in the order of PAIRS; m v^2 v; the rotational energy; all internal energy times v;
# and, only in a gas that vibrates, the vibrational energy.
COUNT, MASS, SIZE, VIRIAL, MOMENTUM, STRESS, FLUX, SPIN, SPIN_FLUX = 0, 1, 2, 3, 4, 7, 13, 16, 17
MOMENTS = VIBRATION = 20
PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))
NOWHERE = -1


class Particles(NamedTuple):
    """The particles to sample. An empty array stands for 0, or for a shared value."""

    x: Floats
    y: Floats
    z: Floats
    u: Floats
    v: Floats
    w: Floats
    masses: Floats
    radii: Floats
    species: Floats
    spins: Floats
    virials: Floats
    mass: float
    radius: float
    zones: Floats  # on a refined grid
    weights: Floats  # by zone
    vibrations: Floats  # [mode, particle]


class Bins(NamedTuple):
    """Equal bins along each axis. With counts of 0, the zones are the bins."""

    counts: Vector
    per_length: Vector


@inline
def bin_of(bins: Bins, x: float, y: float, z: float) -> int:
    """The bin that holds a position; NOWHERE for a particle that has left, and so has none."""
    counts, scale = bins.counts, bins.per_length
    number = np.floor(min(x * scale[0], counts[0] - 1.0))
    number = number * counts[1] + np.floor(min(y * scale[1], counts[1] - 1.0))
    number = number * counts[2] + np.floor(min(z * scale[2], counts[2] - 1.0))
    return np.int32(number if x + y + z >= 0.0 else NOWHERE)  # type: ignore[return-value]


@kernel
def add_moments(
    gas: Particles, bins: Bins, first: int, end: int, found: NDArray[np.int64], sums: Floats
) -> None:
    """Add to sums[bin, species, moment], for the bins `first` to `end`. `found` is scratch."""
    for begin in range(0, len(gas.x), len(found)):
        x, y = gas.x[begin : begin + len(found)], gas.y[begin:]
        z, wanted = gas.z[begin:] if len(gas.z) else y, False
        for k in range(len(x)):
            found[k] = bin_of(bins, x[k], y[k], z[k])
        for k in range(0 if bins.counts[0] else len(x)):
            found[k] = np.int32(gas.zones[begin + k]) if x[k] > -np.inf else NOWHERE
        for k in range(len(x)):
            wanted |= (found[k] >= first) & (found[k] < end)
        for k in range(0, len(x) if wanted else 0, WIDTH):
            low, high = _powers(gas, begin + k)
            for lane in range(WIDTH):
                if k + lane < len(x) and first <= found[k + lane] < end:
                    at, own = np.uint64(begin + k + lane), sums[np.uint64(found[k + lane])]
                    _add(gas, at, low[lane], high[lane], own)


@inline
def _powers(gas: Particles, at: int) -> tuple[Any, Any]:
    """The first eight moments, and the next eight, of each of eight particles."""
    u, v, w = lanes_or(gas.u, at, 0.0), lanes_or(gas.v, at, 0.0), lanes_or(gas.w, at, 0.0)
    mass, radius = lanes_or(gas.masses, at, gas.mass), lanes_or(gas.radii, at, gas.radius)
    size = radius * radius * (radius if len(gas.w) else spread(1.0))
    p, q, r, square = mass * u, mass * v, mass * w, u * u + v * v + w * w
    low = spread(1.0), mass, size, lanes_or(gas.virials, at, 0.0), p, q, r, p * u
    high = q * v, r * w, p * v, p * w, q * w, p * square, q * square, r * square
    return transposed(low), transposed(high)


@inline
def _add(gas: Particles, at: np.uint64, low: Any, high: Any, sums: Floats) -> None:
    own = sums[np.uint64(np.int64(gas.species[at]) if len(gas.species) else 0)]
    weight = gas.weights[np.uint32(np.int32(gas.zones[at]))] if len(gas.weights) else 1.0
    store_lanes(own, 0, lanes_at(own, 0) + weight * low)
    store_lanes(own, WIDTH, lanes_at(own, WIDTH) + weight * high)
    if len(gas.spins) or len(gas.vibrations):
        spin = weight * gas.spins[at] if len(gas.spins) else 0.0
        own[SPIN] += spin
        for mode in range(len(gas.vibrations)):
            own[VIBRATION] += weight * gas.vibrations[mode, at]
            spin += weight * gas.vibrations[mode, at]
        own[SPIN_FLUX] += spin * gas.u[at]
        own[SPIN_FLUX + 1] += spin * gas.v[at]
        own[SPIN_FLUX + 2] += spin * gas.w[at] if len(gas.w) else 0.0
