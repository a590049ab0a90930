"""Measure the heat flux from a hot plate to a cold one."""

from simcore.measure.job import Job
from simcore.studies._plates.run import ACROSS, run_plates
from simcore.studies.fourier.keys import Keys


def run(job: Job[Keys]) -> None:
    run_plates(
        job,
        received=lambda sim: sim.wall_energy[ACROSS],
        carried=lambda sim, state: (
            0.5 * state.mass * state.speeds**2
            + getattr(sim, "rotational_energy", 0.0)
            + getattr(sim, "vibrational_energy", 0.0)
        ),
    )
