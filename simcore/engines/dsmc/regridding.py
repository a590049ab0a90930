"""Carry a run over to another grid: copy or delete particles to suit their new weight."""

import math

import numpy as np

from simcore import limits
from simcore.engines.dsmc import layout
from simcore.engines.dsmc.openings import new_openings
from simcore.engines.dsmc.refinement import uniform_grid
from simcore.engines.dsmc.run_state import TIGHTEN_IN_ZONES, RunState, gas_table
from simcore.engines.dsmc.sampling import Sampling, new_field_sums
from simcore.engines.dsmc.zones import RefinedGrid
from simcore.model.setup import Setup

SPARE = 1.2  # slots per particle in a new table of an open box


def grid_with_vessels(run: RunState, setup: Setup) -> RefinedGrid:
    """The run's uniform cells or sub-cells as zones, beside coarser ones in the vessels."""
    box, numerics = run.box, run.numerics
    cells = np.where(box.divided, box.cells * (run.model.subcells or 2), box.cells)
    path, step = numerics.mean_free_path, numerics.time_step
    return uniform_grid(setup, box.sides, cells, run.species, path, step)


def regrid(
    run: RunState,
    grid: RefinedGrid,
    weight: float,
    sampling: Sampling | None,
    random: np.random.Generator,
) -> int:
    """Put the run on the `grid`, where a zone of scale 1 has this `weight`.

    The table must hold no particle that has left. Totals are kept, in the new weight. If the
    vessels change, they are left empty, and it returns the most particles that they will take.
    """
    gas, old, tallies = run.gas, run.numerics.weight, run.tallies
    table = gas.table[:, : run.slots]
    zones = grid.tree.find(table[: gas.axes].T)
    copies = old / (grid.scales[zones] * weight)
    new_vessels = not np.array_equal(run.openings.regions, grid.regions)
    if run.grid:
        former = table[gas.zone_row].astype(np.int64)
        copies *= run.grid.scales[former] * (
            (run.grid.region_of_zone[former] == 0) | (not new_vessels)
        )
    if new_vessels:
        path = run.numerics.mean_free_path
        run.openings = new_openings(grid.setup, run.species, run.box.sides, grid, path)
    limits.require_at_most("particles (raise the weight)", copies.sum(), 2 * limits.PARTICLES)
    # Systematic resampling, zone by zone: each keeps its mass to within a particle.
    order = np.argsort(zones, kind="stable")
    so_far = np.floor(np.cumsum(copies[order]) + random.random()).astype(np.int64)
    kept = np.repeat(order, np.diff(so_far, prepend=0))
    labels = np.tile(np.arange(len(kept), dtype=np.uint32), (len(gas.labels), 1))
    run.slots = run.entered = len(kept)
    run.gas, run.grid = gas._replace(table=table.take(kept, axis=1), labels=labels), grid
    gas = gas_table(run.snapshot() | {"zone_number": zones[kept]}, run.species)
    run.gas = layout.resized(gas, run.slots, int(SPARE * run.slots) + 1)

    filling = run.openings.filling(grid, weight, 1.0).most(1.0) if new_vessels else 0
    run.tallies = layout.new_tallies(run.slots + filling + 1, gas.dimensions)
    run.tallies.pair_totals[0] = tallies.pair_totals.sum(axis=0)
    run.tallies.pair_totals[0, layout.VIRIAL :] *= old / weight
    blocks, species = len(run.tallies.pair_totals), len(run.species)
    run.openings.restart_tallies(blocks)
    run.fields = new_field_sums(
        sampling, grid.setup, species, blocks, len(grid.tree), gas.modes > 0
    )
    run.triangle_sums.sums[:] = 0
    roots, divided = grid.tree.roots[: gas.dimensions], grid.tree.divided[: gas.dimensions]
    rate = run.model.candidate_rate * weight / old * math.prod(roots) / math.prod(run.box.cells)
    run.box = run.box._replace(cells=roots, divided=divided)
    run.model = run.model._replace(candidate_rate=rate, subcells=1, tighten_from=TIGHTEN_IN_ZONES)
    widest = float(grid.cell_widths[grid.region_of_zone == 0][:, grid.tree.divided].max())
    run.numerics = run.numerics._replace(weight=weight, cell_size=widest)
    return filling
