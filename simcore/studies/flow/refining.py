"""Bring an open flow to its steady state on ever finer grids, each chosen from the one before."""

from typing import Any

import numpy as np

from simcore.engines.dsmc import refinement
from simcore.engines.dsmc.sampling import Sampling
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.model.geometry import AXES
from simcore.model.magnitudes import three_digits
from simcore.studies.flow.keys import Keys
from simcore.studies.flow.refined_size import COARSE_GRIDS, FIRST_GRID, require_affordable

_BY_ZONE = Sampling((), 4)
_FEWEST_STEPS = 160  # on each grid
_FEWEST_SAMPLES = 100  # of particles, from which a zone's gas is known well enough to refine it
_LONGEST_FIRST_STEP = 40  # times `time_step`, which is a fifth of a collision time


def settle(job: Job[Keys], sim: Any, sampling: Sampling) -> Values:
    """Refine `sim` and let it relax, and then start its `sampling`. Returns its table of zones."""
    point, step = job.point, job.point.time_step
    assert step is not None
    assert point.refinement is not None
    settling = point.settling_time(job.scales)

    def run_for(duration: float) -> None:
        """Run, and leave the sums of the second half in the engine."""
        half = step * round(max(duration / step, _FEWEST_STEPS) / 2)
        job.advance(sim, half)
        job.step(_discard_sums, sim)
        job.advance(sim, half)

    job.expect(settling * (FIRST_GRID + sum(share for _, share in COARSE_GRIDS)))
    job.step(_start_coarse, job, sim)
    run_for(FIRST_GRID * settling)
    for fineness, share in COARSE_GRIDS:
        job.step(_refine, sim, fineness, point.refinement)
        run_for(share * settling)
    job.step(_refine, sim, 1.0, point.refinement)
    run_for(point.relax)
    return job.step(_zones_and_restart, sim, sampling)


def _discard_sums(sim: Any) -> None:
    sim.take_sums()


def _start_coarse(job: Job[Keys], sim: Any) -> None:
    """Keep the particles, and take steps in which they cross about a root zone."""
    scales, fastest = job.scales, sim.state.speeds.mean()
    crossing = max(scales.sides) / 30 / fastest / sim.time_step
    scale = three_digits(np.clip(crossing, 1, _LONGEST_FIRST_STEP))
    box = np.array(scales.box)
    first = refinement.first_grid(
        job.setup, box, scales.particles, sim.weight, scale, sim.mean_free_path
    )
    sim.regrid(first.grid, first.weight, _BY_ZONE)


def _refine(sim: Any, fineness: float, last: float) -> None:
    gas = refinement.zone_gas(sim.grid, sim.weight, sim.take_sums(), _FEWEST_SAMPLES)
    choice = refinement.refined(sim.grid, gas, sim.time_step, fineness * last)
    axes = choice.grid.tree.divided.sum()
    if fineness >= 0.25:  # a coarser grid says little of what the last one needs
        require_affordable(choice.particles / fineness**axes, last, axes)
    sim.regrid(choice.grid, choice.weight, _BY_ZONE)


def _zones_and_restart(sim: Any, sampling: Sampling) -> Values:
    grid, weight = sim.grid, sim.weight
    gas, tree = refinement.zone_gas(grid, weight, sim.take_sums()), grid.tree
    sim.regrid(grid, weight, sampling)
    axes, weights = range(grid.setup.geometry.axes), weight * grid.scales
    places = {"": tree.centres, "width_": tree.widths, "cells_": grid.cells}
    columns = {f"{name}{AXES[k]}": values[:, k] for name, values in places.items() for k in axes}
    columns |= {
        "volume": grid.open_volumes,
        "cell_size": grid.cell_widths[:, tree.divided].max(axis=1),
        "time_step": sim.time_step * grid.scales,
        "weight": weights,
        "particles_per_cell": gas.density * grid.cell_volumes / weights,
        "density": gas.density,
        "collision_rate": gas.collision_rate,
        "mean_free_path": np.where(gas.collision_rate > 0, gas.free_path, np.nan),
        "partner_distance": gas.partner_distance,
        "inviscid": (refinement.coarsening(grid, gas) > 1) & (grid.region_of_zone == 0),
        "in_vessel": grid.region_of_zone > 0,
    }
    return {name: values[grid.open_volumes > 0] for name, values in columns.items()}
