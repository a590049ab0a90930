"""The names that a kind's run.py imports."""

from simcore.engines.base import Engine
from simcore.limits import NAMED_SPECIES
from simcore.measure.job import Job
from simcore.measure.temperature import peculiar_state, temperatures
from simcore.studies._default.run import observe_steadily as measure

__all__ = ["Engine", "Job", "measure", "temperature"]


def temperature(sim: Engine, species: str | None = None) -> float:
    """The temperature of the gas, or of one `species`, in the frame of the local mean flow.

    It is the definition that the built-in kinds use, as an energy: for a substance, k T in joules.
    `sim.state.temperature` takes out only a uniform drift.

    >>> import simcore
    >>> round(temperature(simcore.EDMD(simcore.gas(50, temperature=2.0))), 12)
    2.0
    """
    state, setup = peculiar_state(sim), sim.setup
    names = [] if state.species is None else list(dict.fromkeys(state.species.tolist()))
    if species is not None and species not in names:
        raise ValueError(f"the gas has no species {species!r}")
    if len(names) > NAMED_SPECIES:
        names = ["", species or ""]  # all other particles fall in the first
    varying = setup.varying_axes if setup.driven or setup.moving_faces else []
    found = temperatures(state, setup.free_axes, varying, names)
    return float(found[0 if species is None else 1 + names.index(species)])
