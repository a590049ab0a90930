"""Measure the shear stress between plates that slide along x."""

from simcore.measure.job import Job
from simcore.studies._plates.run import ACROSS, run_plates
from simcore.studies.couette.keys import Keys


def run(job: Job[Keys]) -> None:
    run_plates(
        job,
        received=lambda sim: sim.wall_momentum[ACROSS, :, 0],
        carried=lambda _, state: state.mass * state.velocities[:, 0],
    )
