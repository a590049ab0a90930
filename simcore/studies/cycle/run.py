"""Take each replicate through its cycles, and read the work and the heat of each part of them."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from simcore.engines.base import Engine
from simcore.errors import PistonJamError
from simcore.measure.frames import PICTURED, frame_times, read_frame, write_scenery
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.measure.loads import received
from simcore.measure.temperature import gas_temperatures
from simcore.model.geometry import FACES
from simcore.studies.cycle.keys import Keys


def run(job: Job[Keys]) -> None:
    point, phases = job.point, job.point.phases(job.scales)
    discarded = point.discarded_cycles(job.scales)
    job.expect(point.simulated_time(job.scales, point))
    write_scenery(job)
    try:
        for replicate in range(point.replicates):
            sim = job.start(replicate)
            job.advance(sim, discarded * phases[-1])
            before = job.step(_totals, job, sim)
            for cycle in range(point.cycles):
                readings = [before]
                for start, end in pairwise(phases):
                    job.advance(sim, end - start)
                    readings.append(before := job.step(_totals, job, sim))
                _write(job, replicate, cycle, phases, readings)
            if not replicate:
                _film(job, sim, phases[-1])
    except PistonJamError as jam:
        job.warn(jam.remark)


def _totals(job: Job[Keys], sim: Engine) -> Values:
    state, (axis, side) = sim.state, FACES[job.point.driven_faces(job.setup)[-1]]
    gaps, balance = np.diff(sim.face_positions)[:, 0], received(sim, state)[1]
    return {
        "work": -balance["work"],
        "heat": balance["heat"],
        "impulse": (2 * side - 1) * sim.wall_momentum[axis, side, axis],
        "volume": gaps.prod(),
        "area": gaps.prod() / gaps[axis],
        "gas_temperature": gas_temperatures(job, sim, state)["gas_temperature"],
    }


def _write(
    job: Job[Keys], replicate: int, cycle: int, phases: list[Fraction], readings: list[Values]
) -> None:
    """A row for each interval between two readings."""
    series = {name: np.array([each[name] for each in readings]) for name in readings[0]}
    means = {name: (values[1:] + values[:-1]) / 2 for name, values in series.items()}
    times, ends = np.array(phases, float), np.array(job.point.strokes(job.scales), float)
    job.write(
        "intervals",
        replicate=replicate,
        cycle=cycle,
        stroke=np.searchsorted(ends, times[1:]),
        time=(times[1:] + times[:-1]) / 2,
        volume=means["volume"],
        pressure=np.diff(series["impulse"]) / (np.diff(times) * means["area"]),
        gas_temperature=means["gas_temperature"],
        work=np.diff(series["work"]),
        heat=np.diff(series["heat"]),
    )


def _film(job: Job[Keys], sim: Engine, period: Fraction) -> None:
    now = Fraction(0)
    for time in frame_times(float(period), job.point.film_frames):
        job.advance(sim, time - now)
        job.write("film", time=float(now := time), **job.step(read_frame, sim, PICTURED))
