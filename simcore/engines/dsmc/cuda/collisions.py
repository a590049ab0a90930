"""Choosing pairs and colliding them. A cell's candidates are tried in turn, by one thread."""

import math
from typing import Any

import numpy as np

from simcore.engines.dsmc import layout, pairs, scattering
from simcore.engines.dsmc.cuda.jit import cuda, inline, kernel, ported
from simcore.engines.dsmc.cuda.sorting import Census
from simcore.engines.dsmc.layout import (
    ACCEPTED,
    CANDIDATES,
    DISTANCE,
    IDENTITY,
    LAST_PARTNER,
    OVERRUNS,
    RADIUS,
    REPEATS,
    VIRIAL,
    Gas,
    Model,
    Stream,
)
from simcore.engines.dsmc.scattering import DISK
from simcore.engines.kernels import random
from simcore.model.state import Floats

HEADROOM = 1.0 + 1e-6  # of the majorant, so that round-off does not count as an overrun

branch, uniform = ported(layout.branch), ported(random.uniform)
random_bits, poisson = ported(random.random_bits), ported(pairs.poisson)
masses, difference = ported(pairs.masses), ported(pairs.difference)
accelerate, dot = ported(pairs.accelerate), ported(scattering.dot)
sweep_squared, as_point = ported(scattering.sweep_squared), ported(scattering.as_point)
scatter_disks = ported(scattering.scatter_disks)
scatter_spheres = ported(scattering.scatter_spheres)


@kernel
def collide(gas: Gas, model: Model, census: Census, pair_totals: Floats, key: np.uint64) -> None:
    """One step's collisions, with a thread for each row of the tally. Empties the census."""
    collider, stream = cuda.grid(1), cuda.local.array(1, np.uint64)
    if collider >= len(pair_totals):
        return
    for cell in range(collider, len(census.population), len(pair_totals)):
        begin, count = np.int64(census.start[cell]), np.int64(census.population[cell])
        census.population[cell] = 0
        if count > 1:
            stream[0] = branch(key, cell)
            collide_in_cell(gas, model, census, begin, count, stream, pair_totals[collider])


@inline
def collide_in_cell(
    gas: Gas, model: Model, census: Census, begin: Any, count: Any, stream: Stream, tally: Floats
) -> None:
    # No pair is faster than twice the cell's fastest particle. Majorants and sweeps are squared.
    top_squared = 4.0 * HEADROOM * fastest_squared(gas, begin, count)
    majorant = sweep_squared(model, top_squared, 0.5 * gas.mass)
    mean = 0.5 * count * (count - 1) * model.rate * math.sqrt(majorant)
    candidates = poisson(mean, stream) if model.poisson else int(mean + uniform(stream))
    accepted = overruns = 0
    for _ in range(candidates):
        i, j = draw_pair(model, census, begin, count, stream)
        g = difference(gas, gas.dimensions, i, j)
        sweep = sweep_squared(model, dot(g, g), masses(gas, i, j)[1])
        if gas.mixed:
            size = (gas.table[RADIUS, i] + gas.table[RADIUS, j]) / (2.0 * gas.radius)
            sweep *= (size * size) * (size * size if gas.dimensions == 3 else 1.0)
        overruns += int(sweep > majorant)
        if sweep > majorant * uniform(stream) ** 2:
            scatter(gas, model, i, j, g, stream, tally)
            accepted += 1
    tally[CANDIDATES] += candidates
    tally[ACCEPTED] += accepted
    tally[OVERRUNS] += overruns


@inline
def fastest_squared(gas: Gas, begin: int, count: int) -> float:
    fastest, row = 0.0, gas.dimensions
    for slot in range(begin, begin + count):
        z = gas.table[row + 2, slot] if gas.dimensions == 3 else 0.0
        velocity = (gas.table[row, slot], gas.table[row + 1, slot], z)
        fastest = max(fastest, dot(velocity, velocity))
    return fastest


@inline
def draw_pair(
    model: Model, census: Census, begin: int, count: int, stream: Stream
) -> tuple[Any, Any]:
    """Any particle, and another in its cell or sub-cell."""
    first, low, high = int(count * uniform(stream)), 0, count
    if model.subcells != 1:
        low, high = census.partners[0, begin + first], census.partners[1, begin + first]
    second = low + int((high - low - 1) * uniform(stream))
    return begin + first, begin + second + int(second >= first)


@inline
def point_in_disk(stream: Stream) -> np.uint64:
    while True:
        bits = random_bits(stream)
        x, y = as_point(bits)
        if x * x + y * y < DISK * DISK:
            return bits


@inline
def scatter(
    gas: Gas, model: Model, i: Any, j: Any, g: scattering.Vector, stream: Stream, tally: Floats
) -> None:
    if gas.dimensions == 3:
        turned = scatter_spheres(g, model.alpha, point_in_disk(stream))
    else:
        turned = scatter_disks(g, stream)
    change = (turned[0] - g[0], turned[1] - g[1], turned[2] - g[2])
    share, reduced_mass = masses(gas, i, j)
    accelerate(gas, i, change, share)
    accelerate(gas, j, change, share - 1.0)
    if len(gas.labels) > LAST_PARTNER:
        apart = difference(gas, 0, i, j)
        tally[VIRIAL] += reduced_mass * dot(apart, change)
        identity, last = gas.labels[IDENTITY], gas.labels[LAST_PARTNER]
        tally[REPEATS] += int(last[i] == identity[j] and last[j] == identity[i])
        tally[DISTANCE] += math.sqrt(dot(apart, apart))
        last[i], last[j] = identity[j], identity[i]
