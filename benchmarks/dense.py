"""What a dense gas costs: Enskog's collisions, and the sums for the transport coefficients."""

from collections.abc import Iterator
from functools import partial

import simcore
from benchmarks.monte_carlo import GRAIN, Case
from benchmarks.rows import Row, Settings
from benchmarks.timing import (
    Runner,
    compare_rates,
    interleave,
    one_core,
    settling_collisions,
    time_engine,
)
from simcore.engines.base import Engine
from simcore.initial import point_gas
from simcore.theory.equations_of_state import rough_contact_value
from simcore.theory.kinetic import collision_rate

PACKING = 0.3


def _rate(particles: int, volume: float) -> float:
    """Enskog's pair collisions per unit time."""
    each = collision_rate(particles / volume, 0.5, 1, 1, 3) * rough_contact_value(PACKING, 3)
    return particles * each / 2


def _settled(engine: Engine, particles: int, settings: Settings) -> Runner:
    grain = GRAIN * getattr(engine, "time_step", 0.0)
    runner = Runner(partial(time_engine, engine), settings.window, grain or 1e-3, grain)
    return runner.warm_up(settling_collisions(particles) / 4)


def enskog(settings: Settings) -> Iterator[Row]:
    """Beside the gas of the group `dsmc`. Both take five steps per collision time."""
    with one_core():
        for particles in settings.sizes_or(10_000, 100_000):
            gas, case = point_gas(particles, PACKING, dimensions=3, periodic=True), Case(particles)
            dense = simcore.Enskog(gas)
            runs = (_settled(it, particles, settings) for it in (dense, case.engine(case.state())))
            taken = interleave(settings.repeats, *runs)
            ours, peer = (
                [1e9 * it.seconds * step / (it.duration * particles) for it in side]
                for side, step in zip(taken, (dense.time_step, case.time_step), strict=True)
            )
            check = compare_rates(taken[0], [], _rate(particles, gas.volume))
            yield Row("Enskog's spheres", particles, "ns/particle-step", ours, peer, "dsmc", *check)


def fluxes(settings: Settings) -> Iterator[Row]:
    """`EDMD` that records them, beside one that does not."""
    with one_core():
        for particles in settings.sizes_or(4000):
            gas = simcore.gas(particles, PACKING, dimensions=3, periodic=True)
            recording, plain = simcore.EDMD(gas), simcore.EDMD(gas)
            recording.record_fluxes()
            runs = (_settled(it, particles, settings) for it in (recording, plain))
            taken = interleave(settings.repeats, *runs)
            ours, peer = ([1e9 * it.seconds / it.collisions for it in side] for side in taken)
            check = compare_rates(taken[0], taken[1], _rate(particles, gas.volume))
            yield Row("with fluxes", particles, "ns/collision", ours, peer, "without", *check)
