"""Read the kernels' tables, in the forms that `DSMC` returns."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simcore.engines.dsmc import layout
from simcore.engines.dsmc.flight import fly_copy
from simcore.engines.dsmc.layout import GasTable, Worker
from simcore.engines.dsmc.mover import Mover
from simcore.engines.dsmc.run_state import RunState
from simcore.engines.dsmc.sampling import COLLISION_COUNT, DISTANCE_UNITS, SEPARATION_SUM
from simcore.engines.dsmc.stepping import StepBatch, fly_and_admit
from simcore.model.geometry import mean_circumference
from simcore.model.state import Floats, State

PIECE = 16_384  # particles copied at a time


class Diagnostics(NamedTuple):
    """Totals so far, in simulated collisions. The last two need `pair_diagnostics=True`."""

    candidates: int
    accepted: int
    majorant_overruns: int  # pairs that an earlier collision had sped past their cell's bound
    repeated_pairs: int | None  # collisions of two particles that were each other's last partner
    mean_partner_distance: float | None  # NaN until the first collision


def diagnostics_of(run: RunState) -> Diagnostics:
    totals = run.tallies.pair_totals.sum(axis=0).tolist()
    accepted, repeats, distance = int(totals[layout.ACCEPTED]), None, None
    if len(run.gas.labels) > layout.LAST_PARTNER:
        repeats = int(totals[layout.REPEATS])
        distance = totals[layout.DISTANCE] / accepted if accepted else math.nan
    candidates, overruns = int(totals[layout.CANDIDATES]), int(totals[layout.OVERRUNS])
    return Diagnostics(candidates, accepted, overruns, repeats, distance)


def moved_pieces(
    run: RunState, worker: Worker, batch: StepBatch, tally: Floats
) -> Iterator[tuple[slice, Floats]]:
    """Yield pieces of the table after a flight in a bare box. Add wall hits to `tally`."""
    for first in range(0, run.slots, PIECE):
        slots = slice(first, first + PIECE)
        piece = run.gas._replace(table=run.gas.table[:, slots].copy())
        if batch.duration > 0:
            fly_copy(piece, run.box, worker, batch.first_flight(), first, tally)
        yield slots, piece.table


def moved_copies(
    gas: GasTable, mover: Mover, worker: Worker, batch: StepBatch
) -> tuple[GasTable, Mover]:
    """Copy the particles and the mover, and take the copies through the batch's first flight."""
    mover, count = mover.scratch_copy(), batch.slots
    gas = layout.resized(gas, count, count + batch.arrivals)
    if batch.duration > 0:
        count = fly_and_admit(gas, mover, worker, batch.first_flight(), count)
    if mover.is_open:
        inside = np.flatnonzero(np.isfinite(gas.table[: gas.axes, :count].sum(axis=0)))
        gas = gas._replace(table=gas.table.take(inside, 1), labels=gas.labels.take(inside, 1))
    return gas, mover


def in_the_box(run: RunState, table: Floats) -> Floats:
    """The columns of a `table` whose particles are in no vessel."""
    if not (run.grid and run.has_vessels):
        return table
    return table[:, run.grid.region_of_zone[table[run.gas.zone_row].astype(int)] == 0]


def round_the_axis(state: State) -> State:
    """The state in a box with the z side of an axisymmetric flow, on which no result depends."""
    box, positions = state.box.copy(), state.positions.copy()
    box[2] = mean_circumference(box[1])
    positions[:, 2] = box[2] / 2
    return state.replace(positions=positions, box=box)


def state_of(run: RunState, rows: Floats, sides: Floats, named: bool) -> State:
    """Build a `State` from the transposed table, `rows`. If `named`, it has species."""
    gas = run.gas
    positions = np.empty((len(rows), gas.dimensions))
    positions[:, : gas.axes], positions[:, gas.axes :] = rows[:, : gas.axes], sides[-1] / 2
    state = State.unchecked(
        positions=positions,
        velocities=rows[:, gas.axes : gas.axes + gas.dimensions].copy(),
        radius=rows[:, layout.RADIUS].copy() if gas.mixed else gas.radius,
        mass=rows[:, layout.MASS].copy() if gas.mixed else gas.mass,
        box=sides.copy(),
        periodic=run.box.periodic,
    )
    names = np.array([each.name for each in run.species])
    if named and any(names):
        state.species = names[(rows[:, gas.species_row] * (len(names) > 1)).astype(int)]
        state.species.flags.writeable = False
    return state


def taken_sums(run: RunState, steps: int) -> dict[str, Floats]:
    """Return the field sums of the last `steps` steps, and reset them."""
    fields, box, time_step = run.fields, run.box, run.numerics.time_step
    own = {
        "moments": fields.moments,
        "collision_sums": fields.collision_sums,
        "loads": fields.loads,
        "notes": fields.samples,
    }
    sums = {name: values.astype(float) for name, values in own.items()}
    unit = box.sides[0] / (box.cells[0] * DISTANCE_UNITS * time_step)
    sums["loads"] = sums["loads"].sum(axis=0)
    sums["collision_sums"][:, COLLISION_COUNT] /= time_step
    sums["collision_sums"][:, SEPARATION_SUM] *= unit
    sums["elapsed"] = np.array(steps * time_step)
    for values in own.values():
        values[...] = 0
    return sums
