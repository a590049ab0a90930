"""Direct simulation Monte Carlo: beside SPARTA, and on two threads."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import simcore
from benchmarks import peers
from benchmarks.rows import Row, Settings
from benchmarks.timing import (
    Runner,
    Sample,
    compare_rates,
    interleave,
    one_core,
    settling_collisions,
    time_engine,
)
from simcore.engines.base import Engine
from simcore.engines.dsmc.stepping import REORDER_EVERY
from simcore.initial import point_gas
from simcore.model.state import State

SPEED = "M particle-steps/s"

PARTICLES_PER_CELL = 20
CELLS_PER_FREE_PATH = 3
STEPS_PER_COLLISION_TIME = 5
GRAIN = math.lcm(REORDER_EVERY, 16)  # steps: whole periods of reordering, in any checkout


@dataclass(frozen=True)
class Case:
    """Hard spheres in a periodic cube, with unit diameter, mass, weight and temperature."""

    particles: int

    @property
    def cells(self) -> int:
        """Cells along a side."""
        return max(1, round((self.particles / PARTICLES_PER_CELL) ** (1 / 3)))

    @property
    def side(self) -> float:
        """Makes the free path, side^3 / (sqrt2 pi N), as long as CELLS_PER_FREE_PATH cells."""
        return math.sqrt(math.sqrt(2) * math.pi * self.particles * CELLS_PER_FREE_PATH / self.cells)

    @property
    def time_step(self) -> float:
        free_path = CELLS_PER_FREE_PATH * self.side / self.cells
        mean_speed = math.sqrt(8 / math.pi)
        return free_path / mean_speed / STEPS_PER_COLLISION_TIME

    @property
    def collision_rate(self) -> float:
        """Pair collisions per unit time, in equilibrium."""
        return (self.particles - 1) / 2 / (STEPS_PER_COLLISION_TIME * self.time_step)

    def state(self, periodic: bool = True) -> State:
        return point_gas(self.particles, box=self.side, dimensions=3, periodic=periodic)

    def options(self) -> dict[str, Any]:
        return {"cell_size": self.side / self.cells, "time_step": self.time_step, "subcells": 1}

    def engine(self, state: State, threads: int = 1) -> Engine:
        return simcore.DSMC(state, threads=threads, **self.options())

    def speeds(self, samples: Sequence[Sample]) -> list[float]:
        return [
            self.particles * sample.duration / self.time_step / sample.seconds / 1e6
            for sample in samples
        ]


def one_thread(settings: Settings) -> Iterator[Row]:
    """`DSMC` beside SPARTA, and beside another checkout."""
    given = [name for name in (peers.SPARTA, peers.SIMCORE) if name in settings.peers]
    with one_core():
        for particles in settings.sizes_or(10_000, 100_000, 1_000_000, 10_000_000):
            for name in given or [peers.SPARTA]:
                yield _race(Case(particles), name, settings)


def walls(settings: Settings) -> Iterator[Row]:
    """The same gas between six specular walls, beside the periodic one."""
    with one_core():
        for particles in settings.sizes_or(10_000, 100_000):
            case = Case(particles)
            runs = [_settled(case, case.state(periodic), settings) for periodic in (False, True)]
            ours, peer = interleave(settings.repeats, *runs)
            check, sound = compare_rates(ours, peer, case.collision_rate)
            yield Row(
                "specular walls",
                particles,
                SPEED,
                case.speeds(ours),
                case.speeds(peer),
                "periodic",
                check,
                sound,
            )


def two_threads(settings: Settings) -> Iterator[Row]:
    """Two threads beside one, through the very same steps."""
    cores = len(os.sched_getaffinity(0))
    for particles in settings.sizes_or(100_000 if settings.quick else 1_000_000):
        case = Case(particles)
        start = case.state()
        double, single = case.engine(start, threads=2), case.engine(start)
        leader = _runner(partial(time_engine, double), case, REORDER_EVERY, settings)
        leader.warm_up(settling_collisions(particles))
        single.advance(round(double.time / case.time_step) * case.time_step)
        duration = max(1, round(leader.duration / leader.grain)) * leader.grain
        runs = [partial(time_engine, engine, duration) for engine in (double, single)]
        unrelated = partial(_side_by_side, [case.engine(start) for _ in range(2)], duration)
        unrelated()
        ours, peer, both = interleave(settings.repeats, *runs, unrelated)
        identical = double.collisions == single.collisions and double.state == single.state
        yield Row(
            "2 threads",
            particles,
            SPEED,
            case.speeds(ours),
            case.speeds(peer),
            against="1 thread",
            check=f"results {'identical' if identical else 'differ'}; cores: {cores}",
            sound=identical,
        )
        yield Row(
            "2 threads", particles, SPEED, case.speeds(ours), case.speeds(both), "2 unrelated runs"
        )


def _side_by_side(engines: Sequence[Engine], duration: float) -> Sample:
    """What the cores can do when they share nothing but the memory."""
    start = perf_counter()
    with ThreadPoolExecutor(len(engines)) as pool:
        samples = list(pool.map(partial(time_engine, duration=duration), engines))
    collisions = sum(sample.collisions for sample in samples)
    return Sample(duration * len(engines), collisions, perf_counter() - start)


def _runner(advance: peers.Advance, case: Case, steps: int, settings: Settings) -> Runner:
    """Windows of whole multiples of `steps`, so that each pays its share of the reordering."""
    grain = steps * case.time_step
    return Runner(advance, settings.window, duration=grain, grain=grain)


def _settled(case: Case, state: State, settings: Settings) -> Runner:
    runner = _runner(partial(time_engine, case.engine(state)), case, GRAIN, settings)
    return runner.warm_up(settling_collisions(case.particles))


def _race(case: Case, name: str, settings: Settings) -> Row:
    runner = _settled(case, case.state(), settings)
    with ExitStack() as stack:
        rival = None
        if name == peers.SIMCORE:
            other = peers.checkout(settings.peers[name], case.state(), "DSMC", **case.options())
            rival = _runner(stack.enter_context(other), case, GRAIN, settings)
            rival.warm_up(settling_collisions(case.particles))
        elif executable := settings.peers.get(name):
            advance = stack.enter_context(
                peers.sparta(executable, case.particles, case.side, case.cells, case.time_step)
            )
            rival = _runner(advance, case, peers.SPARTA_REORDER_STEPS, settings)
            rival.warm_up(settling_collisions(case.particles) / 2)
        ours, peer = interleave(settings.repeats, runner, rival)
    check, sound = compare_rates(ours, peer, case.collision_rate)
    return Row(
        "hard spheres",
        case.particles,
        SPEED,
        case.speeds(ours),
        case.speeds(peer),
        against=name,
        check=check,
        sound=sound,
    )
