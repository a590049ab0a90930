"""Grow each replicate until it jams, and save its packing."""

import math

import numpy as np

from simcore.engines.edmd.growth import grow_for, round_events
from simcore.files import write_state
from simcore.measure.contacts import contacts
from simcore.measure.frames import frame_of
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.measure.structure import bond_order
from simcore.model.state import State
from simcore.studies.jamming.keys import JAMMED, Keys

_TOUCHING = 1000 / JAMMED  # the widest relative gap of a contact; a typical one has 1 / Z
_ROUNDS = 0.02  # in a step, times the growth rate, so that Z grows by some 20%
_MOST_EVENTS = 2e6  # in a step


def run(job: Job[Keys]) -> None:
    job.expect(job.point.simulated_time(job.scales, job.point))
    for replicate in range(job.point.replicates):
        start = job.initial_state(replicate)
        packed = _jam(job, replicate, start)
        write_state(job.folder / f"packing-{replicate}.xyz", packed)
        _describe(job, replicate, packed)


def _jam(job: Job[Keys], replicate: int, start: State) -> State:
    """The jammed state, in a box so much smaller that the particles have their first radii."""
    memory = job.memory("gas")

    def current() -> State:
        return start.replace(**memory)

    def grow(rate: float, rounds: int) -> Values:
        before = current()
        state, compressibility = grow_for(before, rate, rounds)
        memory.update(positions=state.positions, velocities=state.velocities, radius=state.radius)
        halfway = (before.packing_fraction + state.packing_fraction) / 2
        return {"packing": halfway, "compressibility": compressibility}

    compressibility, events = 1.0, round_events(len(start))
    while compressibility < JAMMED:
        rate = job.point.rate_at(compressibility)
        rounds = math.ceil(min(_ROUNDS / rate, _MOST_EVENTS / events))
        found = job.step(grow, rate, rounds)
        job.write("growth", replicate=replicate, **found)
        job.passed(2 * rounds * events / len(start) * job.scales.collision_time)
        compressibility = found["compressibility"]
    end = start.replace(**job.step(lambda: dict(memory)))
    shrink = start.radius[0] / end.radius[0]
    return start.replace(
        positions=shrink * end.positions, velocities=end.velocities, box=shrink * end.box
    )


def _describe(job: Job[Keys], replicate: int, packed: State) -> None:
    found, order = contacts(packed, _TOUCHING), bond_order(packed)
    held = np.count_nonzero(found.counts)
    constraints = found.counts.sum() - len(found.first)
    # Maxwell's count: one for each degree of freedom but the drift, and one for the pressure.
    needed = packed.dimensions * held - packed.periodic.sum() + 1
    local = np.linalg.norm(order, axis=1)
    job.write(
        "packings",
        replicate=replicate,
        jamming_fraction=packed.packing_fraction,
        contacts=found.counts.sum() / (held or np.nan),
        rattlers=1 - held / len(packed),
        isostaticity=constraints / needed if held else 0.0,
        order=np.linalg.norm(order.mean(axis=0)),
        local_order=local.mean(),
    )
    if not replicate:
        columns = frame_of(packed, None, with_box=True)
        job.write("particles", **columns, contacts=found.counts, local_order=local)
        job.write("contacts", first=found.first, second=found.second)
