"""Sample the speeds of each species in the steady state."""

from fractions import Fraction

import numpy as np

from simcore.engines.base import Engine
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.measure.observables import SPEED_EDGES, fourth_moment, reduced_speeds, speed_shares
from simcore.measure.statistics import batches
from simcore.measure.steady import measure, sample
from simcore.measure.temperature import peculiar_state
from simcore.studies.speeds.keys import Keys


def run(job: Job[Keys]) -> None:
    scales = job.scales
    ends = np.cumsum(list(job.species.values()))[:-1]

    def read(sim: Engine) -> Values:
        state, own = peculiar_state(sim), {}
        if job.setup.isolated or not job.setup.bare:
            state = state.without_drift()
        if not job.setup.bare:  # a driven gas finds its own temperature
            own["gas_temperature"] = state.temperature
        speeds = reduced_speeds(state, own.get("gas_temperature", scales.temperature))
        by_species = np.split(speeds, ends)
        return {
            **own,
            "mean_speed": state.speeds.mean(),
            "fourth_moment": fourth_moment(speeds),
            "shares": [speed_shares(own) for own in by_species],
            "mean_square": [np.mean(own**2) for own in by_species],
            "mass": [own.mean() for own in np.split(state.mass, ends)],
        }

    def observe(sim: Engine, duration: Fraction) -> Values:
        return sample(job, sim, duration, 2 * scales.collision_time, read)

    steady = measure(job, observe)
    shares, mean_square = batches(steady["shares"], 64), batches(steady["mean_square"], 64)
    replicate, batch, species = np.indices(mean_square.shape)
    names = np.array(list(job.species))
    index = {"replicate": replicate, "batch": batch, "species": names[species]}
    job.write(
        "energies",
        **index,
        particles=list(job.species.values()),
        mass=steady["mass"][0, 0],
        mean_square=mean_square,
    )
    job.write(
        "histograms",
        **{name: values[..., None] for name, values in index.items()},
        reduced_speed=(SPEED_EDGES[:-1] + SPEED_EDGES[1:]) / 2,
        share=shares,
    )
