"""Gases and measurements that the DSMC tests share. Lengths are in mean free paths."""

import math
import warnings

import numpy as np

from simcore import DSMC, State, Wall
from simcore.engines.dsmc import CoarseResolutionWarning
from simcore.theory import kinetic

RADIUS = 0.5
WALLS = {"y_low": Wall(0.8, (0.3, 0, 0)), "y_high": Wall(1.3)}


def maxwellian(count, box, periodic=True, seed=1, **properties):
    """Uniform points with exactly no momentum and a temperature of exactly 1."""
    rng = np.random.default_rng(seed)
    mass = np.broadcast_to(properties.get("mass", 1.0), count)[:, None]
    velocities = rng.normal(size=(count, len(box))) / np.sqrt(mass)
    velocities -= np.sum(mass * velocities, axis=0) / mass.sum()
    positions = rng.uniform(0, box, velocities.shape)
    state = State(positions, velocities, box=box, periodic=periodic, **properties)
    return state.replace(velocities=velocities / math.sqrt(state.temperature))


def unit_path_weight(state):
    return kinetic.mean_free_path(len(state) / state.volume, RADIUS, state.dimensions)


def engine(state, **options):
    """A DSMC whose mean free path is 1, which may be coarse on purpose."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CoarseResolutionWarning)
        return DSMC(state, weight=unit_path_weight(state), **options)


def busy(count=25_000, **options):
    """A mixture with every kind of boundary. By default it is large enough to be reordered."""
    mass = 1.0 + np.arange(count) % 3
    state = maxwellian(count, [2.0] * 3, [True, False, False], mass=mass, radius=0.3 + mass / 10)
    return engine(state, walls=WALLS, pair_diagnostics=True, **options)


def readings(sim):
    tallies = sim.wall_momentum.tolist(), sim.wall_energy.tolist()
    return sim.state, sim.diagnostics, sim.virial, *tallies


def collision_time(dimensions):
    return math.sqrt(2) / kinetic.mean_relative_speed(1.0, 1.0, dimensions)


def mean_and_error(samples):
    return np.mean(samples, axis=0), np.std(samples, axis=0, ddof=1) / math.sqrt(len(samples))


def rate_ratio(scheme, dimensions, per_cell, count, steps, seed=1, **options):
    """Collisions over the exact number for equilibrium, and the Poisson error of that."""
    layers = round((count / per_cell) ** (1 / dimensions))
    count = round(per_cell * layers**dimensions)
    state = maxwellian(count, [layers / 3] * dimensions, seed=seed)
    step = 0.2 * collision_time(dimensions)
    sim = engine(state, scheme=scheme, cell_size=1 / 3, time_step=step, seed=seed, **options)
    sim.advance(steps * step)
    exact = 0.5 * (count - 1) * 0.2 * steps
    return sim.collisions / exact, 1 / math.sqrt(exact)


def plates(kind, knudsen, count, duration, dimensions=3, blocks=20, **options):
    """The stress or heat flux over its collisionless value, its error, and the engine.

    The duration and a warm-up are in units of the gap over the most probable speed.
    """
    gap, speed = 1 / knudsen, math.sqrt(2)
    box = [min(gap, 1) / 100, gap, min(gap, 1) / 100][:dimensions]
    state = maxwellian(count, box, periodic=[True, False, True][:dimensions])
    density = count * unit_path_weight(state) / state.volume
    if kind == "couette":
        slide = 0.2 * speed * np.eye(dimensions)[0]
        walls = {"y_low": Wall(1.0, -slide), "y_high": Wall(1.0, slide)}
        scale = kinetic.collisionless_stress(density, slide[0], 1.0, 1.0)
    else:
        walls = {"y_low": Wall(0.9), "y_high": Wall(1.1)}
        scale = kinetic.collisionless_heat_flux(density, 0.9, 1.1, 1.0, dimensions)
    sim = engine(state, walls=walls, **options)

    def transferred():
        low, high = sim.wall_momentum[1, :, 0] if kind == "couette" else sim.wall_energy[1]
        return (low - high) / 2

    sim.advance((20 + 2 / knudsen) * gap / speed)
    totals, block = [transferred()], duration * gap / speed / blocks
    for _ in range(blocks):
        sim.advance(block)
        totals.append(transferred())
    return *mean_and_error(np.diff(totals) / (block * scale * state.volume / gap)), sim


def bkw_moments(count, times, seed, **options):
    """Normalised <v^4> and <v^6> of Maxwell molecules, after `times` collisions per particle."""
    state = maxwellian(count, [1.0] * 3, seed=seed)
    speeds = np.sqrt(np.random.default_rng([seed, 1]).chisquare(5, count))
    velocities = state.velocities * (speeds / state.speeds)[:, None]
    state = state.replace(velocities=velocities / math.sqrt(np.mean(velocities**2)))
    sim = engine(state, time_step=0.2 * collision_time(3), seed=seed, **{"omega": 1.0} | options)
    moments = []
    for time in times:
        sim.advance(time * collision_time(3) - sim.time)
        squares = sim.state.speeds**2
        moments.append([np.mean(squares**2) / 15, np.mean(squares**3) / 105])
    return moments
