"""Average the loads on the surfaces, and the fields."""

from fractions import Fraction
from typing import NamedTuple

from simcore.engines.base import Engine
from simcore.measure.fields import Batches, Gatherer, Grid
from simcore.measure.frames import PICTURED, read_frame, write_scenery
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.measure.loads import received
from simcore.measure.observables import thermal_temperature
from simcore.measure.standard import BLOCKS
from simcore.measure.steady import Series, measure, sample
from simcore.model.geometry import AXES
from simcore.model.state import State
from simcore.studies.flow.keys import Keys


class Flow(NamedTuple):
    steady: Series
    batches: Batches


def run(job: Job[Keys]) -> None:
    measure_flow(job)


def measure_flow(job: Job[Keys]) -> Flow:
    point, scales = job.point, job.scales
    grid = Grid(point.grid(scales), job.named_species, scales, job.setup)
    gatherers: dict[Engine, Gatherer] = {}
    # Collisions are listed between samples, which a long wait would fill the memory with.
    spacing = min(point.sample_time, 2e6 * point.pace(scales).collision_time / scales.particles)

    def totals(sim: Engine) -> Values:
        state = sim.state
        loads, account = received(sim, state)
        counts = {"collision_rate": sim.collisions, "guarded_rate": sim.guarded}
        losses = {"dissipation": account["dissipated"]} if job.setup.inelastic else {}
        each = {name: 2 * count / len(state) for name, count in counts.items()}
        return loads | each | losses | _stored(state, scales.weight)

    def observe(sim: Engine, duration: Fraction) -> Values:
        if sim not in gatherers:
            memory = job.memory(f"fields {len(gatherers)}")
            gatherers[sim] = Gatherer(sim, memory, grid, scales.hard)
        wait = float(duration) / max(round(duration / spacing), 1)

        def read(sim: Engine) -> Values:
            gatherers[sim].add(state := sim.state, wait)
            return _means(job, state)

        job.step(gatherers[sim].begin_block)
        before = job.step(totals, sim)
        means = sample(job, sim, duration, spacing, read)
        after = job.step(totals, sim)
        return means | {name: (after[name] - before[name]) / float(duration) for name in after}

    steady = measure(job, observe)
    discarded = round((job.results["discarded_time"] - point.relax) / point.duration * BLOCKS)
    batches = Batches(grid, [job.step(each.batches, discarded) for each in gatherers.values()])
    job.write("fields", **batches.table())
    end = job.results["discarded_time"] + job.results["measured_time"]
    job.write("snapshots", time=end, **job.step(read_frame, next(iter(gatherers)), PICTURED))
    write_scenery(job)
    return Flow(steady, batches)


def _means(job: Job[Keys], state: State) -> Values:
    means = {"gas_temperature": thermal_temperature(state, moving=state.periodic)}
    if job.setup.isolated:  # the drift of an energy that is conserved is only round-off
        means["gas_temperature"] = float(f"{means['gas_temperature']:.6g}")
    if job.setup.pistons:
        means["volume"] = state.volume
    shares = state.mass / state.mass.sum()
    for axis, wraps in enumerate(state.periodic):
        name, vectors = ("velocity", state.velocities) if wraps else ("centre", state.positions)
        mean = float(shares @ vectors[:, axis])
        # Round-off in a momentum that is conserved would pass for a drift.
        means[f"{name}_{AXES[axis]}"] = mean * (abs(mean) > 1e-9 * job.scales.thermal_speed * wraps)
    for name in job.named_species:
        chosen = state.species == name
        means[f"temperature_{name}"] = thermal_temperature(state, chosen, state.periodic)
    return means


def _stored(state: State, weight: float) -> Values:
    """The momentum and the energy that the gas holds, and how they are spread between the walls.

    What a surface receives comes out of these first: see `swing` in `statistics.estimate`.
    """
    held = dict(zip(AXES, weight * state.mass * state.velocities.T, strict=False))
    held["energy"] = weight * state.mass * state.speeds**2 / 2
    stored = {f"stored_{name}_swing": values.sum() for name, values in held.items()}
    for axis in (axis for axis, wraps in enumerate(state.periodic) if not wraps):
        place = state.positions[:, axis] / state.box[axis]
        stored |= {f"stored_{name}_by_{AXES[axis]}_swing": held[name] @ place for name in held}
    return stored
