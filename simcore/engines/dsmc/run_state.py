"""The state of a DSMC run, built from a `State` and the options or from a checkpoint."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.engines.dsmc import layout, molecules, resolution
from simcore.engines.dsmc.adapting import adapted_cells, summarise_state
from simcore.engines.dsmc.cells import CellChoice, Cells
from simcore.engines.dsmc.layout import CollisionModel, Domain, GasTable
from simcore.engines.dsmc.mesh_loads import NO_SUMS, TriangleSums, new_triangle_sums
from simcore.engines.dsmc.molecules import MolecularSpecies
from simcore.engines.dsmc.openings import Openings, new_openings
from simcore.engines.dsmc.options import PythonOptions
from simcore.engines.dsmc.resolution import FlowScales
from simcore.engines.dsmc.sampling import FieldSums, new_field_sums
from simcore.engines.dsmc.spec import require_elastic
from simcore.engines.dsmc.vibration import equilibrium_energies
from simcore.engines.dsmc.zones import RefinedGrid
from simcore.engines.kernels.lane_memory import aligned_zeros
from simcore.engines.kernels.random import new_stream
from simcore.engines.kernels.walls import wall_table
from simcore.model.geometry import ball_volume
from simcore.model.setup import Setup
from simcore.model.state import State
from simcore.storage.checkpoints import Snapshot
from simcore.theory import kinetic

# Checkpoint keys: of each field of `FieldSums`, and of the stored fields of `CollisionModel`.
_SAMPLED = ("every", "bins", "moments", "collision_sums", "loads", "notes")
_SAMPLED_KEYS = [f"sampled_{name}" for name in _SAMPLED]
_MODEL_KEYS = ("candidate_rate", "poisson_candidates", "subcells", "cell_error", "per_cell")
_TIGHTEN, TIGHTEN_IN_ZONES = 0.3, 1.0  # see `CollisionModel`. Zones take longer steps


class Numerics(NamedTuple):
    """The numerical parameters, with defaults filled in. The names are checkpoint keys."""

    weight: float
    cell_size: float
    time_step: float
    mean_free_path: float
    threads: int
    key: layout.Stream


@dataclass
class RunState:
    """The state of a run: all that its checkpoint holds, but for the clock."""

    gas: GasTable
    slots: int  # in use
    entered: int  # all particles so far
    species: list[MolecularSpecies]
    box: Domain
    numerics: Numerics
    model: CollisionModel
    tallies: layout.BlockTallies
    fields: FieldSums
    crossings: NDArray[np.int32]  # with no rows if they are not counted
    openings: Openings
    grid: RefinedGrid | None = None
    triangle_sums: TriangleSums = NO_SUMS

    @property
    def has_vessels(self) -> bool:
        return len(self.openings.regions) > 1

    def snapshot(self) -> Snapshot:
        gas, box = self.gas, self.box
        table, labels = gas.table[:, : self.slots], gas.labels[:, : self.slots]
        return {
            "box": box.sides,
            "periodic": box.periodic,
            "cells": box.cells,
            "divided": box.divided,
            "positions": table[: gas.axes],
            "velocities": table[gas.axes : gas.axes + gas.dimensions],
            "mass": table[layout.MASS] if gas.mixed else gas.mass,
            "radius": table[layout.RADIUS] if gas.mixed else gas.radius,
            "rotational_energy": table[gas.rotation_row] if gas.rotation_row else None,
            **(
                {"vibrational_energy": table[gas.vibration_row :][: gas.modes]} if gas.modes else {}
            ),
            "species_number": table[gas.species_row] if gas.species_row else None,
            "zone_number": table[gas.zone_row] if gas.zone_row else None,
            "particle": labels[layout.IDENTITY],
            "last_partner": labels[layout.LAST_PARTNER] if len(labels) > 1 else None,
            "entered": self.entered,
            "molecules": [each._asdict() for each in self.species],
            **self.tallies._asdict(),
            **self.numerics._asdict(),
            **{key: getattr(self.model, key) for key in _MODEL_KEYS},
            **dict(zip(_SAMPLED_KEYS, self.fields, strict=True)),
            "crossings": self.crossings,
            **self.triangle_sums.snapshot(),
            **self.openings.snapshot(),
            **(self.grid.snapshot() if self.grid else {}),
        }


def gas_table(stored: Snapshot, species: list[MolecularSpecies]) -> GasTable:
    """Build the table from a checkpoint's entries. Only a mixture has a `mass` per particle."""
    positions, velocities, mass = stored["positions"], stored["velocities"], stored["mass"]
    mixed, rows, optional = np.ndim(mass) > 0, [*positions, *velocities], []
    for row in map(stored.get, ("rotational_energy", "species_number", "zone_number")):
        optional.append(0 if row is None else len(rows))
        rows += [row] * (row is not None)
    modes = stored.get("vibrational_energy", ())
    optional += [len(rows), len(modes)]
    rows += [*modes]
    rows += [mass, stored["radius"]] * mixed
    table = aligned_zeros((len(rows), positions.shape[1]), np.float64)
    for row, values in zip(table, rows, strict=True):
        row[:] = values
    labels = [row for row in (stored["particle"], stored.get("last_partner")) if row is not None]
    # From the species, since an open box may have lost all particles of one.
    extremes = min(each.mass for each in species), max(each.radius for each in species)
    shape = len(velocities), len(positions), mixed
    return GasTable(table, np.stack(labels), *shape, *extremes, *optional)


def restored(stored: Snapshot, setup: Setup) -> RunState:
    species = [MolecularSpecies(**each) for each in stored["molecules"]]
    gas = gas_table(stored, species)
    walls = wall_table(setup, gas.dimensions)
    tallies = layout.BlockTallies._make(stored[name] for name in layout.BlockTallies._fields)
    fields = new_field_sums(None, setup, len(species), len(tallies.pair_totals))
    grid = RefinedGrid.restored(stored, setup)
    openings = new_openings(setup, species, stored["box"], grid, stored["mean_free_path"])
    openings.restore(stored, len(tallies.pair_totals))
    return RunState(
        gas,
        gas.table.shape[1],
        stored["entered"],
        species,
        Domain(stored["box"], stored["periodic"], walls, stored["cells"], stored["divided"]),
        Numerics(*(stored[name] for name in Numerics._fields)),
        _new_model([stored[key] for key in _MODEL_KEYS], species, setup, gas),
        tallies,
        FieldSums._make(map(stored.get, _SAMPLED_KEYS, fields)),
        stored.get("crossings", np.zeros((0, gas.dimensions), np.int32)),
        openings,
        grid,
        triangle_sums=TriangleSums.restored(stored),
    )


def new_run(
    state: State, setup: Setup, options: PythonOptions, volume: float | None, adapted: Cells | None
) -> RunState:
    """Start a run. Enskog's engine gives the `volume` of its whole box, and its `adapted` cells."""
    (count, dimensions), weight = state.positions.shape, options.weight
    summary = summarise_state(state, weight, setup.free_axes, setup.geometry.axes < dimensions)
    axes = resolution.axis_numbers(options.cell_axes, setup.geometry.axes)
    packing = count * weight * ball_volume(summary.radius, dimensions) / volume if volume else 0.0
    summary, key = summary._replace(cell_axes=axes, packing=packing), new_stream(options.seed)
    species, numbers = molecules.find_species(state, summary.thermal_temperature, setup, options)
    soft = (molecules.new_laws(species)["power"] != 1).any()
    require_elastic(
        setup, soft or any(it.rotational_freedom or it.vibrational_modes for it in species)
    )
    omega, reference = species[0].omega, species[0].reference_temperature
    if len({(it.omega, it.reference_temperature) for it in species}) > 1:
        omega = math.fsum(it.share * it.omega for it in species)
        reference = math.fsum(it.share * it.reference_temperature for it in species)
    flow = resolution.flow_scales(summary, setup, omega, reference)
    limits.require_at_most("particles from the reservoirs", flow.particles, limits.PARTICLES)
    subcells = resolution.subcell_count(options.subcells)
    if options.adapt_cells and options.cell_size is None and not (volume or options.free_molecular):
        method = options.scheme, subcells, options.time_step
        adapted = adapted_cells(state, CellChoice(summary, setup, omega, reference, *method))
    if adapted:
        flow = flow._replace(gas=summary._replace(cell_axes=adapted.axes))

    particles = _particles(state, setup.geometry.axes, options.pair_diagnostics)
    if (freedoms := np.array([each.rotational_freedom for each in species])).any():
        # In equilibrium, and scaled to exactly their temperature.
        given = options.rotational_temperature
        temperature = summary.thermal_temperature if given is None else given
        halves = freedoms[np.zeros(count, int) if numbers is None else numbers.astype(int)] / 2
        drawn = np.random.default_rng([options.seed, 1]).gamma(halves)
        particles["rotational_energy"] = drawn * (temperature * halves.sum() / drawn.sum())
    if (quanta := molecules.new_quanta(species)).size:
        given, random = options.vibrational_temperature, np.random.default_rng([options.seed, 2])
        temperature = summary.thermal_temperature if given is None else given
        kinds = np.zeros(count) if numbers is None else numbers
        particles["vibrational_energy"] = equilibrium_energies(quanta, kinds, temperature, random)
    gas = gas_table(particles | {"species_number": numbers}, species)
    cell_size, time_step = _cell_size_and_step(flow, options, adapted)
    grid = resolution.cell_layout(flow.gas, cell_size, subcells)
    gamma = molecules.gamma_factor(species[0].omega)
    section = kinetic.cross_section(gas.radius, dimensions) / gamma
    rate = weight * section * time_step * math.prod(grid.cells) / math.prod(summary.box)
    rate *= not options.free_molecular
    error = resolution.error_to_remove(flow, grid), 0.0
    if setup.exchanges_particles:
        error = resolution.local_error(flow, grid)
    selection = [rate, options.scheme == "majorant", subcells, *error]
    free_path = flow.free_path / resolution.dense_factors(summary).reach
    cells, divided = np.array(grid.cells, np.int64), np.array(grid.divided)
    walls = wall_table(setup, dimensions)
    tallies = layout.new_tallies(max(count, int(flow.particles)), dimensions)
    wanted = options.count_crossings or not (setup.bare or options.sampling)
    counts_crossings = wanted and any(setup.periodic) and not setup.exchanges_particles
    counts_crossings = counts_crossings and not setup.shear_rate
    openings = new_openings(setup, species, state.box, None, free_path)
    openings.restart_tallies(len(tallies.pair_totals))
    return RunState(
        gas,
        count,
        count,
        species,
        Domain(np.array(state.box), np.array(state.periodic), walls, cells, divided),
        Numerics(weight, cell_size, time_step, free_path, options.threads, key),
        _new_model(selection, species, setup, gas),
        tallies,
        new_field_sums(
            options.sampling, setup, len(species), len(tallies.pair_totals), vibrates=gas.modes > 0
        ),
        np.zeros((count * counts_crossings, dimensions), np.int32),
        openings,
        triangle_sums=new_triangle_sums(setup, state),
    )


def _cell_size_and_step(
    flow: FlowScales, options: PythonOptions, adapted: Cells | None
) -> tuple[float, float]:
    """The user's values, with a warning if they are coarse; or else the defaults."""
    size, step = options.cell_size, options.time_step
    if options.free_molecular:  # one cell will do, and any step is exact
        crossing = flow._replace(step_length=min(flow.gas.sides))
        return size or max(flow.gas.sides), step or resolution.default_time_step(crossing)
    if size and options.adapt_cells:
        resolution.check_cell_size(flow, size, resolution.subcell_count(options.subcells))
    if step:
        resolution.check_time_step(flow, step)
    if adapted:
        size, step = size or adapted.size, step or adapted.time_step
    return size or resolution.default_cell_size(flow), step or resolution.default_time_step(flow)


def _new_model(
    stored: list[Any], species: list[MolecularSpecies], setup: Setup, gas: GasTable
) -> CollisionModel:
    """Build the collision model, given the values of `_MODEL_KEYS`."""
    supersonic = any(resolution.mach_number(each, gas.mass) > 1 for each in setup.feeds)
    laws = molecules.new_laws(species)
    return CollisionModel(
        **dict(zip(_MODEL_KEYS, stored, strict=True)),
        restitution=setup.pair_law.restitution,
        tighten_from=TIGHTEN_IN_ZONES if gas.zone_row else _TIGHTEN if supersonic else np.inf,
        simple=molecules.are_hard(species),
        laws=laws,
        majorants=molecules.new_majorants(species, laws),
        isotropic=bool((laws["alpha"] == 1).all()),
        quanta=molecules.new_quanta(species),
    )


def _particles(state: State, axes: int, pair_diagnostics: bool) -> Snapshot:
    """The particles of `state`, as a checkpoint holds them."""
    mixed, labels = np.ptp(state.mass) or np.ptp(state.radius), np.arange(len(state), dtype="u4")
    return {
        "positions": state.positions.T[:axes],
        "velocities": state.velocities.T,
        "mass": state.mass if mixed else state.mass[0],
        "radius": state.radius,
        "particle": labels,
        "last_partner": labels if pair_diagnostics else None,  # itself, until it collides
    }
