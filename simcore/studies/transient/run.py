"""Follow each replicate from its start."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from simcore.engines.base import Engine
from simcore.errors import PistonJamError
from simcore.measure.frames import PICTURED, picture_times, read_frame, write_scenery
from simcore.measure.job import Job
from simcore.measure.journal import Memory, Values
from simcore.measure.loads import received
from simcore.measure.observables import gas_temperatures, thermal_temperature
from simcore.measure.timing import suited_options
from simcore.model.geometry import AXES
from simcore.model.state import State
from simcore.studies.transient.keys import Keys

_SNAPSHOTS = 6


def run(job: Job[Keys]) -> None:
    point, ticks = job.point, job.point.ticks(job.scales)
    tick = Fraction(point.duration) / ticks[-1]
    job.expect(point.replicates * (point.relax + point.duration))
    options = suited_options(job, float(tick), point.starts_even)
    if not job.scales.hard:
        options["count_crossings"] = True
    times = [tick * count for count in ticks]
    pictured = picture_times(times, _SNAPSHOTS, point.film_frames)
    write_scenery(job)
    jams = []
    for replicate in range(point.replicates):
        sim = _start(job, replicate, options)
        try:
            _follow(job, replicate, sim, set(times), {} if replicate else pictured)
        except PistonJamError as jam:
            jams.append(jam)
    if jams:
        job.warn(min(jams, key=lambda jam: jam.time).remark)


def _start(job: Job[Keys], replicate: int, options: dict[str, Any]) -> Engine:
    if not job.point.relax:
        return job.start(replicate, deliberate=tuple(options), **options)
    seed = int(job.random(replicate, "relax").integers(2**63))
    at_rest: dict[str, Any] = {"walls": {}, "gravity": None, "restitution": 1.0, "seed": seed}
    first = job.start(replicate, deliberate=tuple(options), **options, **at_rest)
    job.advance(first, job.point.relax)
    return job.start(replicate, state=lambda: first.state, deliberate=tuple(options), **options)


def _follow(
    job: Job[Keys],
    replicate: int,
    sim: Engine,
    times: set[Fraction],
    pictured: dict[str, set[Fraction]],
) -> None:
    memory, now = job.memory("start"), Fraction(0)
    for time in sorted(times.union(*pictured.values())):
        job.advance(sim, time - now)
        now = time
        for table in (table for table in pictured if time in pictured[table]):
            job.write(table, time=float(time), **job.step(read_frame, sim, PICTURED))
        if time in times:
            readings = job.step(_read, job, sim, memory)
            job.write("history", replicate=replicate, time=float(time), **readings)


def _read(job: Job[Keys], sim: Any, memory: Memory) -> Values:
    """Forces and flows of heat and mass are means since the last reading."""
    state, weight, closed = sim.state, job.scales.weight, not job.setup.reservoirs
    places = state.positions + (sim.crossings * state.box if closed and state.periodic.any() else 0)
    loads, account = received(sim, state)
    totals = np.array([sim.time, sim.collisions, *loads.values()])
    elapsed, collisions, *gains = totals - memory.get("totals", totals)
    memory["totals"] = totals
    memory["each"] = memory.get("each", 0.0) + 2 * collisions / max(len(state), 1)
    moved = places - memory.setdefault("places", places) if closed else np.full((1, 1), np.nan)
    pull = np.array(job.setup.gravity or np.zeros(state.dimensions))
    return {
        **gas_temperatures(job, sim, state, job.setup.free_axes(job.scales.periodic), True),
        "kinetic_energy": weight * state.kinetic_energy,
        "potential_energy": 0.0 - weight * state.mass @ places @ pull,
        **account,
        "volume": state.volume,
        "collisions_per_particle": memory["each"],
        "guarded_collisions": float(sim.guarded),
        "square_displacement": np.mean(np.sum(moved**2, axis=1)),
        **({} if closed else {"gas_count": weight * len(state)}),
        **_probed(job, state, job.named_species),
        **{name: gain / (elapsed or np.nan) for name, gain in zip(loads, gains, strict=True)},
    }


def _probed(job: Job[Keys], state: State, names: Sequence[str]) -> Values:
    species, values = {name: state.species == name for name in names}, {}
    for name, probe in (job.point.probes or {}).items():
        inside = np.ones(len(state), bool)
        for axis, (low, high) in probe.ends().items():
            places = state.positions[:, AXES.index(axis)]
            inside &= (places >= (low or 0.0)) & (places < (high or np.inf))
        values[f"count_{name}"] = job.scales.weight * inside.sum()
        for each, members in species.items():
            values[f"count_{name}_{each}"] = job.scales.weight * (inside & members).sum()
        values[f"temperature_{name}"] = thermal_temperature(state, inside) / job.scales.boltzmann
    return values
