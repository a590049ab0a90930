"""What gravity, restitution, moving walls, obstacles and driving add to the cost of an event."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

import simcore
from benchmarks.rows import Row, Settings
from benchmarks.timing import Runner, Sample, interleave, one_core, settling_collisions
from simcore import Circle, OscillatingWall, Outline, Piston, Thermostat
from simcore.engines.base import Engine

PACKING = 0.3
DILUTE = 0.02  # for DSMC, whose default cells then hold a few particles
FIRST_DURATION = 1e-3


def event_driven(settings: Settings) -> Iterator[Row]:
    """An event is a collision with a particle or an obstacle."""
    return _rows(simcore.EDMD, PACKING, "ns/event", settings)


def monte_carlo(settings: Settings) -> Iterator[Row]:
    same_cells = partial(simcore.DSMC, adapt_cells=False)  # in every set-up
    return _rows(same_cells, DILUTE, "ns/particle-step", settings)


def _setups(particles: int, side: float, hard: bool) -> dict[str, dict[str, Any]]:
    """Each is gentle, so that the gas keeps its density and its temperature while it is timed."""
    weight = 1.0 / side
    zigzag = [(side * (0.2 + 0.03 * k), side * (0.5 + 0.02 * (k % 2))) for k in range(21)]
    return {
        "gravity": {"gravity": (0, -weight)},
        "restitution": {"restitution": 0.9999},
        "driven piston": {"walls": {"x_high": Piston(-1e-6 * side)}},
        "free piston": {"walls": {"x_high": Piston(mass=100, force=-2 * particles * weight)}},
        "oscillating wall": {"walls": {"y_low": OscillatingWall(0.01, period=10)}},
        "kicks": {"restitution": 0.99, "thermostat": Thermostat(heating=0.02)},
        "shear": {"restitution": 0.99, "shear_rate": 0.14},
        **({"rough": {"tangential_restitution": 1}} if hard else {}),
        "an outline of 20 segments": {"obstacles": {"sheet": Outline(zigzag)}},
        "10 circles": {"obstacles": _circles(5, 2, side)},
        "10 circles under gravity": {"obstacles": _circles(5, 2, side), "gravity": (0, -weight)},
    }


def _circles(across: int, up: int, side: float) -> dict[str, Circle]:
    """Together they fill 3% of the box."""
    radius = side * (0.03 / (np.pi * across * up)) ** 0.5
    centres = (np.indices((across, up)).reshape(2, -1).T + 0.5) * side / (across, up)
    return {str(number): Circle(centre, radius) for number, centre in enumerate(centres)}


def _rows(make: Any, packing: float, unit: str, settings: Settings) -> Iterator[Row]:
    def settled(particles: int, **setup: Any) -> Runner:
        shear, obstacles = setup.get("shear_rate", 0.0), setup.get("obstacles")
        gas = simcore.gas(particles, packing, obstacles=obstacles, periodic=bool(shear))
        engine = make(gas.with_shear(shear), **setup)
        runner = Runner(partial(_time, engine), settings.window, FIRST_DURATION)
        runner.grain = getattr(engine, "time_step", 0.0)
        return runner.warm_up(settling_collisions(particles))

    def row(case: str, particles: int, run: Runner, reference: Runner, against: str) -> Row:
        ours, peer = (
            [1e9 * sample.seconds / sample.collisions for sample in samples]
            for samples in interleave(settings.repeats, run, reference)
        )
        return Row(case, particles, unit, ours, peer, against)

    with one_core():
        for particles in settings.sizes_or(10_000):
            plain, side = settled(particles), float(simcore.gas(particles, packing).box[0])
            setups = _setups(particles, side, hard=make is simcore.EDMD)
            runs = {case: settled(particles, **it) for case, it in setups.items()}
            for case, run in runs.items():
                yield row(case, particles, run, plain, "bare box")
            many = settled(particles, obstacles=_circles(40, 25, side))
            yield row("1,000 circles", particles, many, runs["10 circles"], "10 circles")


def _time(engine: Engine, duration: float) -> Sample:
    before, start = _events(engine), perf_counter()
    engine.advance(duration)
    seconds = perf_counter() - start
    return Sample(duration, _events(engine) - before, seconds)


def _events(engine: Engine) -> int:
    if isinstance(engine, simcore.DSMC):
        return round(engine.time / engine.time_step) * len(engine.state)
    return engine.collisions + round(sum(engine.obstacle_hits.values()))
