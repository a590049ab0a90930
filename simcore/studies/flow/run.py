"""Average the loads on the surfaces and the fields over a steady state."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from simcore.engines.base import Engine
from simcore.engines.dsmc.sampling import HEAT, PRESSURE, SHEAR, Sampling
from simcore.files.vtk import write_image
from simcore.measure.accumulators import BATCHES, Batches, FieldAccumulator, jackknifed
from simcore.measure.criteria import BLOCKS
from simcore.measure.fields import FieldGrid
from simcore.measure.frames import PICTURED, read_frame, write_scenery
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.measure.loads import gas_pressure, received
from simcore.measure.steady import Series, measure, sample
from simcore.measure.temperature import (
    gas_temperatures,
    peculiar_state,
    recoils,
    temperature_columns,
)
from simcore.model.bodies import patches
from simcore.model.faces import MassFlow
from simcore.model.geometry import AXES, FACES
from simcore.model.magnitudes import significant
from simcore.model.passage import open_area
from simcore.model.state import Floats, State
from simcore.studies.flow.axis import write_axis
from simcore.studies.flow.bodies import bodies_in, exhaust_direction
from simcore.studies.flow.discharge import discharge_rate
from simcore.studies.flow.grains import as_pressures, kinetic_pressures
from simcore.studies.flow.keys import Keys
from simcore.studies.flow.moments import moment_reader
from simcore.studies.flow.outcomes import stress_columns
from simcore.studies.flow.refining import settle
from simcore.studies.flow.through_flow import through_flow
from simcore.studies.flow.triangle_loads import TriangleAccumulator, write_triangle_loads

_STEPS_PER_READING = 50  # of DSMC's whole state, which costs as much as several


class SteadyFlow(NamedTuple):
    steady: Series
    batches: Batches


def run(job: Job[Keys]) -> None:
    measure_flow(job)


def measure_flow(job: Job[Keys]) -> SteadyFlow:
    point, scales = job.point, job.scales
    bins, sampled = point.grid(scales), point.sampling_grid(scales)
    grid = FieldGrid(bins, job.named_species, scales, job.setup, point.molecules(), sampled)
    spacing, options = _sampling(job, grid)
    accumulators: dict[Engine, FieldAccumulator] = {}
    latest: dict[Engine, Values] = {}  # of the totals
    bodies, moments = bodies_in(job.setup, scales), moment_reader(point, job.setup, scales)
    triangles: dict[Engine, TriangleAccumulator] = {}
    through = through_flow(job.setup, scales)
    held = {it: open_area(job.setup, scales.box, it) for it in MassFlow.among(job.setup.walls)}

    def totals(sim: Engine) -> Values:
        state = peculiar_state(sim)
        loads, account = received(sim, state)
        pushes = sim.obstacle_momentum
        for name, body in bodies.items():
            for kind, directions in body.directions.items():
                loads[f"{kind}_{name}"] = sum(pushes[copy] @ it for copy, it in directions.items())
        if exhaust := exhaust_direction(job.setup):
            outlets = (face for face, it in job.setup.reservoirs.items() if not it.number_density)
            carried = np.sum([sim.wall_momentum[FACES[face]] for face in outlets], axis=0)
            loads["thrust"] = exhaust[1] * carried[exhaust[0]]
        if through:
            loads["mass_flow"] = sum(loads[f"mass_flow_{face}"] for face in through.outlets)
        for face, area in held.items():
            axis, side = FACES[face]
            loads[f"pressure_{face}"] = (2 * side - 1) * sim.wall_momentum[axis, side, axis] / area
        if job.setup.shear_rate:
            loads |= as_pressures(sim.virial_tensor, state.volume)
        counts = {"collision_rate": 2 * sim.collisions, "guarded_rate": 2 * sim.guarded}
        losses = {"dissipation": account["dissipated"]} if job.setup.inelastic else {}
        present = {"simulated_particles": float(len(state))} if point.refinement else {}
        return loads | moments(sim) | counts | losses | present | _stored(job, state)

    def observe(sim: Engine, duration: Fraction) -> Values:
        if sim not in accumulators:
            accumulators[sim] = FieldAccumulator(
                sim, job.memory(f"fields {len(accumulators)}"), grid
            )
            latest[sim] = job.step(totals, sim)
            if job.setup.meshes:
                triangles[sim] = TriangleAccumulator(sim, job.memory(f"triangles {len(triangles)}"))
        if triangles:
            job.step(triangles[sim].begin_block)
        wait = float(duration) / max(round(duration / spacing), 1)

        def read(sim: Engine) -> Values:
            if point.refinement:  # the particles of a state then differ in weight
                accumulators[sim].add_own_sums()
                return accumulators[sim].block_means()
            accumulators[sim].add(state := peculiar_state(sim), wait)
            return _means(job, sim, state)

        job.step(accumulators[sim].begin_block)
        means = sample(job, sim, duration, spacing, read)
        if job.setup.driven and not point.refinement:  # each reading takes out only a uniform drift
            own = job.step(accumulators[sim].block_temperatures)
            means |= {name: value for name, value in own.items() if np.isfinite(value)}
        if job.setup.exchanging_surfaces:
            count = job.step(accumulators[sim].block_count)["count"]
            means |= gas_pressure(job, count, means["gas_temperature"])
        before, latest[sim] = latest[sim], job.step(totals, sim)
        rates = {name: (latest[sim][name] - before[name]) / float(duration) for name in before}
        for name in stress_columns(scales.dimensions) if job.setup.shear_rate else ():
            rates[name] += means[name]
        if point.refinement:
            means["simulated_particles"] = latest[sim]["simulated_particles"]
        for face, area in held.items():
            stress, flux = rates[f"pressure_{face}"], rates[f"mass_flow_{face}"] / area
            rates[f"pressure_{face}"] = _static_pressure(job, face, stress, flux)
        for name in ("collision_rate", "guarded_rate"):
            rates[name] /= means.get("simulated_particles", scales.particles) or np.nan
        return rates | means if point.refinement else means | rates

    zones: list[Values] = []

    def refine(sim: Engine) -> None:
        zones.append(settle(job, sim, options["sampling"]))

    steady = measure(job, observe, settle=refine if point.refinement else None, **options)
    for replicate, columns in enumerate(zones):
        job.write("zones", replicate=replicate, **columns)
    discarded = round((job.results["discarded_time"] - point.relax) / point.duration * BLOCKS)
    batches = Batches(grid, [job.step(each.batches, discarded) for each in accumulators.values()])
    _write_fields(job, batches)
    if len(job.setup.varying_axes) == 2 and (scales.axisymmetric or through):
        write_axis(job, batches, through)
    if grid.vibrates:  # one reading may hold too few quanta to have a temperature
        job.results |= {k: float(it) for k, it in batches.estimate(grid.gas_vibration).items()}
    if job.setup.driven:
        names = temperature_columns(grid.names)
        found = batches.mean_temperatures()
        if job.setup.keeps_drift:
            found = found / (1 - job.step(recoils, job, next(iter(accumulators)))["shares"])
        job.write("temperatures", **dict(zip(names, found, strict=True)))
    if "loads" in batches.parts and patches.patched(job.setup):
        _write_surfaces(job, batches)
    if triangles:
        write_triangle_loads(job, [job.step(each.since, discarded) for each in triangles.values()])
    if not job.setup.exchanges_particles and scales.weight <= 1:  # else fields say more
        end = job.results["discarded_time"] + job.results["measured_time"]
        job.write("snapshots", time=end, **job.step(read_frame, next(iter(accumulators)), PICTURED))
    write_scenery(job)
    return SteadyFlow(steady, batches)


def _static_pressure(job: Job[Keys], face: str, stress: float, mass_flux: float) -> float:
    """The pressure p at a face, where the flux of momentum is `stress` = p + density * speed^2."""
    per_density = job.setup.reservoirs[face].temperature / job.scales.mass
    return float(stress + np.sqrt(max(stress**2 - 4 * mass_flux**2 * per_density, 0.0))) / 2


def _sampling(job: Job[Keys], grid: FieldGrid) -> tuple[float, dict[str, Any]]:
    """The time between readings of the state, and the options of an engine that samples itself."""
    point, scales = job.point, job.scales
    if (
        scales.deterministic
    ):  # collisions are listed between samples, and a long wait would fill the memory
        return min(
            point.sample_time, 2e6 * point.pace(scales).collision_time / scales.particles
        ), {}
    assert point.time_step is not None
    steps = int(min(point.sample_time * 1.001, point.duration / (4 * BATCHES)) / point.time_step)
    wait = max(point.sample_time, _STEPS_PER_READING * point.time_step)
    if point.refinement:  # each block has one reading, and at least one sample
        wait = point.duration / BLOCKS
        steps = min(steps, int(wait / point.time_step))
    # The analysis judges the resolution.
    options = {"deliberate": ("cell_size", "time_step")}
    return wait, options | {"sampling": Sampling(grid.sampled, max(steps, 1))}


def _write_fields(job: Job[Keys], batches: Batches) -> None:
    job.write("fields", **(table := batches.table()))
    cells = {
        f"{species}: {name}" if species else name: values[row]
        for row, species in enumerate(table["species"][:, 0])
        for name, values in table.items()
        if name not in ("species", *AXES) and not (row and name.endswith("_error"))
    }
    sides = batches.box[: len(job.scales.sides)].tolist()
    write_image(job.folder / "fields.vti", batches.grid.bins, sides, cells, job.point.origin)


def _write_surfaces(job: Job[Keys], batches: Batches) -> None:
    places = patches.geometry(job.setup, job.scales.box, job.scales.periodic)
    wet = places["area"] > 0
    names = np.broadcast_to(np.array(patches.patched(job.setup))[:, None], wet.shape)

    def per_area(rates: Floats) -> Values:
        loads = job.scales.weight * rates[wet].T / places["area"][wet]
        return {"pressure": loads[PRESSURE], "shear": loads[SHEAR], "heat_flux": loads[HEAT]}

    job.write(
        "surfaces",
        surface=names[wet],
        **{name: values[wet] for name, values in places.items()},
        **jackknifed(batches.parts["loads"], batches.parts["elapsed"], per_area),
    )


def _means(job: Job[Keys], sim: Engine, state: State) -> Values:
    free = job.setup.free_axes
    means = gas_temperatures(job, sim, state)
    if job.setup.isolated and len(means) == 1 + len(job.named_species):
        # The drift of an energy that is conserved is only round-off.
        means["gas_temperature"] = significant(means["gas_temperature"], 6)
    if job.setup.pistons:
        means["volume"] = state.volume
    if job.setup.shear_rate:
        means |= kinetic_pressures(state, job.scales.weight)
    means |= discharge_rate(job.setup, state, job.scales.weight)
    if job.setup.exchanges_particles:
        means["simulated_particles"] = float(len(state))
    shares = state.mass / (state.mass.sum() or 1.0)
    for axis, moves in enumerate(free):
        name, vectors = ("velocity", state.velocities) if moves else ("centre", state.positions)
        mean = float(shares @ vectors[:, axis])
        # Round-off in a momentum that is conserved would pass for a drift.
        means[f"{name}_{AXES[axis]}"] = mean * (abs(mean) > 1e-9 * job.scales.thermal_speed * moves)
    return means


def _stored(job: Job[Keys], state: State) -> Values:
    """The momentum, energy and mass that the gas holds, and how they are spread between the walls.

    What a surface receives comes out of these first: see `swing` in `statistics.estimate`.
    """
    mass = job.scales.weight * state.mass
    held = {axis: mass * part for axis, part in zip(AXES, state.velocities.T, strict=False)}
    held["energy"] = mass * np.einsum("ij,ij->i", state.velocities, state.velocities) / 2
    if job.setup.exchanges_particles:
        held["mass"] = mass
    stored = {f"stored_{name}_swing": values.sum() for name, values in held.items()}
    for axis in (axis for axis, wraps in enumerate(state.periodic) if not wraps):
        place = state.positions[:, axis] / state.box[axis]
        stored |= {f"stored_{name}_by_{AXES[axis]}_swing": held[name] @ place for name in held}
    return stored
