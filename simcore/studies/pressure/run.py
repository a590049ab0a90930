"""Measure the pressure on the walls and from the virial, and the collision rate."""

from fractions import Fraction

from simcore.engines.base import Engine
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.measure.pressure import pressures
from simcore.measure.pressure import totals as running_totals
from simcore.measure.steady import measure, rates
from simcore.studies.pressure.keys import Keys


def run(job: Job[Keys]) -> None:
    def totals(sim: Engine) -> Values:
        return running_totals(sim, job.scales)

    def observe(sim: Engine, duration: Fraction) -> Values:
        return pressures(job.scales, rates(job, sim, duration, totals))

    measure(job, observe)
