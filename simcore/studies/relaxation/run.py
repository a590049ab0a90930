"""Follow Boltzmann's H and the moments of the speed from the start."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from simcore.engines.base import Engine
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.measure.observables import boltzmann_h, fourth_moment, reduced_speeds
from simcore.studies.relaxation.keys import Keys

_PER_CELL = 256


def run(job: Job[Keys]) -> None:
    point = job.point
    interval = Fraction(point.duration) / (point.frames - 1)
    job.expect(point.replicates * point.duration)
    options = {} if job.scales.hard else _resolution(job, float(interval))
    for replicate in range(point.replicates):
        sim = job.start(replicate, deliberate=tuple(options), **options)
        for frame in range(point.frames):
            job.advance(sim, interval if frame else 0)
            job.write(
                "history", replicate=replicate, time=float(frame * interval), **job.step(_read, sim)
            )


def _resolution(job: Job[Keys], interval: float) -> dict[str, Any]:
    """What suits a relaxation better than DSMC's defaults, unless the user has chosen."""
    point, scales, options = job.point, job.scales, {}
    sim: Any = job.start(0)
    default = job.step(lambda: {"step": sim.time_step, "cell": sim.cell_size})
    if point.time_step is None:  # whole steps between frames, or the curves would be staircases
        options["time_step"] = interval / math.ceil(interval / default["step"])
    if point.cell_size is None and point.starts_even:
        # An even gas has no gradient to resolve, and in small cells a pair often collides twice.
        volume = _PER_CELL * math.prod(scales.box) / scales.particles
        options["cell_size"] = max(float(default["cell"]), volume ** (1 / scales.dimensions))
    return options


def _read(sim: Engine) -> Values:
    state = sim.state
    speeds = reduced_speeds(state, state.temperature)
    return {
        "collisions_per_particle": 2 * sim.collisions / len(state),
        "h": boltzmann_h(state),
        "fourth_moment": fourth_moment(speeds),
        "sixth_moment": np.mean(speeds**6) / (np.mean(speeds**2) ** 3 or np.nan),
    }
