"""Average the gas in the frame of the shock.

Between two reservoirs a shock walks at random, which would smear it. Its place follows from the
number of particles, so each block's sums are moved back by whole slabs.
"""

import math
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from simcore.engines.dsmc.sampling import Sampling
from simcore.engines.kernels.moments import COUNT
from simcore.measure.accumulators import Batches
from simcore.measure.criteria import BLOCKS
from simcore.measure.fields import FieldGrid
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.measure.statistics import batches
from simcore.measure.steady import measure
from simcore.model.state import Floats, State
from simcore.studies.shock.keys import Keys
from simcore.studies.shock.tube import Tube

_STEEP = 0.2, 0.8  # the part of the front to which a polynomial is fitted, for its steepest slope
_MARGIN = 0.1  # of the tube at each end, which the shock's walk may leave unsampled


def run(job: Job[Keys]) -> None:
    point, scales, tube = job.point, job.scales, job.point.tube()
    grid = FieldGrid((tube.slabs, 1, 1), job.named_species, scales, job.setup, tube.gas)
    x = grid.centres(np.array(scales.box))["x"] - tube.length / 2
    per_slab = scales.volume / (tube.slabs * scales.weight)
    steps = int(min(4, point.duration / (2 * BLOCKS * tube.time_step))) or 1
    started, near = set(), np.abs(x) < tube.thickness + tube.relaxation

    def centred(sim: Any) -> Values:
        taken = sim.take_sums()
        sums = grid.arranged(taken["moments"], taken["collision_sums"]) / max(taken["notes"][0], 1)
        early = np.sum(_normalised(tube, sums[COUNT].sum(axis=0) / per_slab) - 0.5)  # in slabs
        sums = sums[..., np.clip(np.arange(tube.slabs) - round(early), 0, tube.slabs - 1)]
        rise = _normalised(tube, sums[COUNT].sum(axis=0) / per_slab)[near]
        spread = np.sum(4 * rise * (1 - rise)) * (x[1] - x[0]) / tube.free_path
        return {"spread": spread, "walked": -early / tube.slabs, "sums": sums}

    def observe(sim: Any, duration: Fraction) -> Values:
        if sim not in started:
            started.add(sim)
            job.step(sim.take_sums)
        job.advance(sim, duration)
        return job.step(centred, sim)

    options: dict[str, Any] = {
        "sampling": Sampling(grid.bins, steps),
        "deliberate": ("cell_size", "time_step"),
    }
    steady = measure(job, observe, partial(_two_gases, job), **options)
    sums = batches(steady["sums"], 16).reshape(-1, *grid.shape)
    found = Batches(grid, [{"sums": sums, "notes": np.tile([1, *scales.box], (len(sums), 1))}])
    inner, table = np.abs(x) < (0.5 - _MARGIN) * tube.length, found.table() | {"x": x}
    del table["y"]
    species = table.pop("species")
    job.write("fields", species=species, **{name: it[..., inner] for name, it in table.items()})
    rise = np.sort(_normalised(tube, table["density"][0])) / tube.front
    steep = np.abs(rise - np.mean(_STEEP)) < np.ptp(_STEEP) / 2
    job.results |= found.estimate(
        lambda sums: _shape(job.point, grid.fields(sums, found.box), x, steep)
    )
    if np.abs(steady["walked"]).max() > 2 * _MARGIN:
        job.warn("The shock has walked near an end of the tube: raise `particles`.")


def _normalised(tube: Tube, density: Floats) -> Floats:
    """The normalised density, from 0 ahead of the shock to 1 behind it."""
    low, high = tube.ahead.number_density, tube.behind.number_density
    return (density - low) / (high - low)


def _two_gases(job: Job[Keys], replicate: int) -> State:
    """The initial state: upstream gas in the first half of the tube, and downstream gas beyond."""
    tube, gas = job.point.tube(), job.initial_state(replicate)
    positions, velocities = gas.positions.copy(), gas.velocities.copy()
    share = 1 / (1 + tube.behind.number_density / tube.ahead.number_density)
    places = positions[:, 0] / tube.length
    positions[:, 0] = tube.length * np.interp(places, (0, share, 1), (0, 0.5, 1))
    for side, chosen in ((tube.ahead, places < share), (tube.behind, places >= share)):
        velocities[chosen] *= math.sqrt(side.temperature / tube.ahead.temperature)
        velocities[chosen] += np.array(side.velocity)
    return gas.replace(positions=positions, velocities=velocities)


def _shape(point: Keys, fields: Values, x: Floats, steep: Any) -> Values:
    """The steepest slope, and the jump from the first tenth that is sampled to the last."""
    tube, density, temperature = point.tube(), fields["density"][0], fields["temperature"][0]
    slope = np.nan
    if np.count_nonzero(steep) > 5:
        curve = np.polynomial.Polynomial.fit(x[steep], _normalised(tube, density[steep]), 4)
        slope = curve.deriv()(np.linspace(x[steep][1], x[steep][-2], 100)).max()
    ahead, behind = (
        np.abs(side * x / tube.length - 0.5 + 1.5 * _MARGIN) < _MARGIN / 2 for side in (-1, 1)
    )
    return {
        "inverse_thickness": slope * tube.free_path,
        "density_ratio": density[behind].mean() / density[ahead].mean(),
        # Fast particles run far ahead of a strong shock, and a few of them heat that tenth by 1%.
        "temperature_ratio": temperature[behind].mean() / point.temperature,
    }
