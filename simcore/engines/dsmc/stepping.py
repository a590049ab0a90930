"""The time step: move, sort, collide and sample, on one thread or several."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from simcore.engines.dsmc import layout
from simcore.engines.dsmc.collisions import collide
from simcore.engines.dsmc.cut_cells import CutCells, follow_faces, is_driven
from simcore.engines.dsmc.density import EnskogData, map_density
from simcore.engines.dsmc.driving import thermostat_round
from simcore.engines.dsmc.emission import emit
from simcore.engines.dsmc.enskog_collisions import collide_strips
from simcore.engines.dsmc.layout import CHUNK, Flight, GasSystem, GasTable, Worker, branch
from simcore.engines.dsmc.mesh_tree import meshes_of
from simcore.engines.dsmc.mover import FILLED, Mover, admit, finish
from simcore.engines.dsmc.outgassing import new_outgassing, sticking_table
from simcore.engines.dsmc.run_state import RunState
from simcore.engines.dsmc.sampling import FieldSums, patch_layout, take_sample
from simcore.engines.dsmc.sorting import (
    list_members,
    move_and_count,
    move_chunk,
    prefix_sum,
    reorder,
)
from simcore.engines.dsmc.threads import claim, run_in_parallel, wait_at_barrier
from simcore.engines.dsmc.zones import no_zones
from simcore.engines.kernels.boundaries import Boundaries
from simcore.engines.kernels.calendar import new_calendar
from simcore.engines.kernels.instructions import signed
from simcore.engines.kernels.jit import kernel
from simcore.engines.kernels.laws.hard import SLOW
from simcore.model.bodies.primitives import spans
from simcore.model.setup import Setup
from simcore.model.state import Floats

REORDER_FROM = 20_000  # particles; fewer fit the second-level cache in any order
REORDER_EVERY = 16  # steps
PARTICLES_PER_THREAD = 20_000  # with fewer, passing them between cores costs more than it gains
COUNTS_PER_PARTICLE = 8  # every worker counts every cell; this bounds the memory that takes


class StepBatch(NamedTuple):
    """Consecutive steps with flights of equal duration."""

    first_step: int
    end_step: int
    duration: float
    key: np.uint64
    pauses: int  # flights cut short so far; what remains of one needs fresh random numbers
    slots: int  # in use at its start
    arrivals: int  # the most in a step

    def first_flight(self) -> Flight:
        return Flight(self.duration, np.uint64(step_keys(self, self.first_step)[0]), 0)


@kernel
def step_keys(batch: StepBatch, step: int) -> tuple[np.uint64, np.uint64]:
    """The random keys of a step's flight and of its collisions."""
    return branch(branch(batch.key, 2 * step), batch.pauses), branch(batch.key, 2 * step + 1)


@kernel
def take_steps(
    system: GasSystem,
    mover: Mover | None,
    cuts: CutCells | None,
    fields: FieldSums | None,
    dense: EnskogData | None,
    tallies: layout.BlockTallies,
    worker: Worker,
    batch: StepBatch,
) -> tuple[int, int]:
    """Do one worker's share of a batch, while slots last. Returns the next step and the slots."""
    gas, box, index = system.gas, system.box, system.cell_index
    blocks, own, count = len(index.claims), worker.end_block - worker.first_block, batch.slots
    for step in range(batch.first_step, batch.end_step):
        if count + batch.arrivals > len(index.members):
            return step, count
        flight_key, key = step_keys(batch, step)
        flight = Flight(batch.duration, flight_key, 0)
        if mover is not None and cuts is not None and mover.driven:  # and the worker is alone
            thermostat_round(gas, mover.boundaries, step, mover.time_step, True)
            fly_all(gas, mover, worker, flight, count)
            follow_faces(box, mover.boundaries, cuts)
            flight = Flight(0.0, flight_key, 0)
        begin = layout.block_start(worker.first_block, blocks, count)
        end = move_and_count(system, mover, cuts, tallies.wall_totals, worker, flight, count)
        wait_at_barrier(worker)
        if mover is not None and mover.is_open:
            count = mover.counts[FILLED]
        if worker.number == 0:
            prefix_sum(index)
            if dense is not None:
                map_density(box, index, dense)
        sampled, early = False, False
        if fields is not None and fields.every and step % fields.every == 0:
            sampled, early = True, step // fields.every % 2 == 0
            if early:
                take_sample(system, fields, worker, count)
        wait_at_barrier(worker)
        list_members(index, worker, begin, end)
        wait_at_barrier(worker)
        if dense is not None:
            collide_strips(system, dense, worker, key, sampled)
        for turn in range(blocks if dense is None else 0):
            # Its own blocks, then those before them that slower workers have yet to reach.
            block = (worker.first_block + (turn if turn < own else own - turn - 1)) % blocks
            if claim(index.claims, block, worker):
                collide(system, cuts, tallies.pair_totals, worker, block, key, sampled)
        wait_at_barrier(worker)
        if fields is not None and sampled and not early:
            take_sample(system, fields, worker, count)
            wait_at_barrier(worker)
        if mover is not None and mover.driven:
            thermostat_round(gas, mover.boundaries, step + 1, mover.time_step, False)
        # After step 0 too, as the particles may come in any order.
        due, staying = step % REORDER_EVERY == 0, count
        if mover is not None and mover.is_open:
            staying = signed(index.start[len(index.start) - 2])
        if (due and (count >= REORDER_FROM or staying < count)) or 4 * staying < 3 * count:
            count = staying
            reorder(gas, index, worker, count)
    return batch.end_step, count


@kernel
def fly_all(gas: GasTable, mover: Mover, worker: Worker, flight: Flight, count: int) -> None:
    """Move `count` slots and the faces, on one thread."""
    for begin in range(0, count, CHUNK):
        move_chunk(gas, mover, worker, flight, begin, min(CHUNK, count - begin))
    finish(gas, mover, worker, flight)


@kernel
def fly_and_admit(gas: GasTable, mover: Mover, worker: Worker, flight: Flight, count: int) -> int:
    """`fly_all`, with the particles that arrive meanwhile. Returns the slots then in use."""
    fly_all(gas, mover, worker, flight, count)
    return emit(gas, mover, worker, flight, admit(gas, mover, worker, flight, count))


def new_mover(run: RunState, setup: Setup, boundaries: Boundaries, least_speed: float) -> Mover:
    box, parts = run.box, boundaries.obstacles.parts
    varies = np.array([len(parts), len(parts), parts["deep"].any()], bool)[: len(box.sides)]
    low, high = spans(parts, 2 * boundaries.obstacles.least_radius)
    bounds = low.min(axis=0, initial=np.inf), high.max(axis=0, initial=-np.inf)
    meshes = meshes_of(setup, box.sides)
    bounds = np.minimum(bounds[0], meshes.low), np.maximum(bounds[1], meshes.high)
    varies |= bool(setup.meshes)
    free = boundaries.high_faces["inverse_mass"].any()
    return Mover(
        boundaries=boundaries,
        bounds=np.column_stack(bounds),
        wraps=box.periodic & ~varies & (not len(run.crossings)) & ~(box.divided & bool(run.grid)),
        inflow=run.openings.inflow(run.numerics.weight),
        is_open=setup.exchanges_particles,
        counts=np.array([run.slots, run.entered]),
        freedoms=np.array([each.rotational_freedom for each in run.species], float),
        quanta=run.model.quanta,
        crossings=run.crossings,
        patches=patch_layout(setup),
        loads=run.fields.loads,
        parked=new_calendar(run.slots if free else 1),
        driven=is_driven(setup),
        time_step=run.numerics.time_step,
        chatter_speed=SLOW * least_speed if math.isfinite(least_speed) else 0.0,
        zones=run.grid.zones if run.grid else no_zones(setup.geometry.axisymmetric),
        sticking=sticking_table(setup, run.species),
        outgassing=new_outgassing(setup, run.species, box.sides, run.numerics.weight),
        meshes=meshes,
        triangle_sums=run.triangle_sums,
    )


def _sampled_scales(run: RunState) -> Floats:
    """The weight of each zone's particles in the field sums. Bins leave the vessels out."""
    if run.grid is None:
        return np.zeros(0)
    return run.grid.scales * ((run.grid.region_of_zone == 0) | (run.fields.bins[0] == 0))


class Stepper:
    """Runs batches of steps on its workers. Its own arrays are all scratch."""

    def __init__(
        self, run: RunState, mover: Mover | None, cuts: CutCells | None, dense: EnskogData | None
    ) -> None:
        gas, box, model, tallies, fields = run.gas, run.box, run.model, run.tallies, run.fields
        count, blocks = gas.table.shape[1], len(tallies.pair_totals)
        cells = len(cuts.volume_ratio) if cuts else int(box.cells.prod())
        useful = 1 if mover and mover.driven else max(1, count // PARTICLES_PER_THREAD)
        affordable = max(2, COUNTS_PER_PARTICLE * count // cells)
        threads = min(run.numerics.threads, useful, blocks, affordable)
        self.workers = layout.new_workers(threads, blocks, model.subcells != 1)
        spare = np.empty(count)
        cell, rank = spare.view(np.uint32).reshape(2, count)
        index = layout.CellIndex(
            cell=cell,
            rank=rank,
            spare=spare,
            counts=np.empty((threads, cells), layout.CELL_COUNT),
            start=np.empty(cells + 1, np.uint32),
            members=np.empty(count, np.uint32),
            claims=np.zeros(blocks, np.int64),
            collision_sums=fields.collision_sums,
            bins=fields.bins,
            zone_scales=_sampled_scales(run),
            in_box=run.grid.region_of_zone == 0
            if run.grid and run.has_vessels
            else np.zeros(0, bool),
        )
        system, sampled = GasSystem(gas, box, model, index), fields if mover else None
        self._take_steps = partial(take_steps, system, mover, cuts, sampled, dense, tallies)

    def prepare(self, batch: StepBatch) -> None:
        """Compile the kernels, or load them, by taking no step."""
        self._take_steps(self.workers[0], batch._replace(end_step=batch.first_step))

    def run(self, batch: StepBatch) -> tuple[int, int]:
        return run_in_parallel(lambda worker: self._take_steps(worker, batch), self.workers)
