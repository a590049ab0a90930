"""Whole steps, on one thread or several."""

from functools import partial
from typing import NamedTuple

import numpy as np

from simcore.engines.dsmc.collisions import collide
from simcore.engines.dsmc.layout import (
    CENSUS,
    Box,
    Gas,
    Index,
    Model,
    Tallies,
    Worker,
    block_start,
    branch,
    new_worker,
)
from simcore.engines.dsmc.rooms import Rooms, follow_pistons
from simcore.engines.dsmc.sorting import allot_places, list_members, move_and_count, reorder
from simcore.engines.dsmc.team import claim, meet, new_arrivals, together
from simcore.engines.dsmc.tracing import Course, finish, trace_block
from simcore.engines.kernels.jit import inline, kernel

REORDER_FROM = 20_000  # particles; fewer fit the second-level cache in any order
REORDER_EVERY = 16  # steps
PARTICLES_PER_THREAD = 20_000  # with fewer, passing them between cores costs more than it gains
CENSUS_PER_PARTICLE = 8  # every worker counts every cell; this bounds the memory that takes


class Leg(NamedTuple):
    """A run of steps with flights of equal duration."""

    first_step: int
    end_step: int
    duration: float
    key: np.uint64
    pauses: int  # flights cut short so far; what remains of one needs fresh random numbers


@kernel
def step_keys(leg: Leg, step: int) -> tuple[np.uint64, np.uint64]:
    """The random keys of a step's flight and of its collisions."""
    return branch(branch(leg.key, 2 * step), leg.pauses), branch(leg.key, 2 * step + 1)


@kernel
def take_steps(
    gas: Gas,
    box: Box,
    model: Model,
    course: Course | None,
    rooms: Rooms | None,
    index: Index,
    tallies: Tallies,
    worker: Worker,
    leg: Leg,
) -> None:
    """One worker's share of a leg."""
    blocks, own = len(index.claims), worker.end_block - worker.first_block
    for step in range(leg.first_step, leg.end_step):
        flight_key, collision_key = step_keys(leg, step)
        straight = leg.duration
        if course is not None and rooms is not None:
            _trace_share(gas, box, course, rooms, worker, leg.duration, flight_key)
            straight = 0.0
        move_and_count(gas, box, rooms, index, tallies, worker, straight, flight_key)
        meet(worker.arrivals, worker.number)
        if worker.number == 0:
            allot_places(index)
        meet(worker.arrivals, worker.number)
        list_members(index, tallies, worker)
        meet(worker.arrivals, worker.number)
        for turn in range(blocks):
            # Its own blocks, then those before them that slower workers have yet to reach.
            block = (worker.first_block + (turn if turn < own else own - turn - 1)) % blocks
            if claim(index.claims, block, worker.arrivals, worker.number):
                collide(gas, box, model, rooms, index, tallies, worker, block, collision_key)
        meet(worker.arrivals, worker.number)
        # After step 0 too, as the particles may come in any order.
        if len(index.members) >= REORDER_FROM and step % REORDER_EVERY == 0:
            reorder(gas, index, worker)


@inline
def _trace_share(
    gas: Gas, box: Box, course: Course, rooms: Rooms, worker: Worker, time: float, key: np.uint64
) -> None:
    blocks, count = len(course.apparatus.given), gas.table.shape[1]
    for block in range(worker.first_block, worker.end_block):
        begin, end = block_start(block, blocks, count), block_start(block + 1, blocks, count)
        trace_block(gas, course, worker.stream, time, key, block, begin, end)
    if course.pistons:  # and so the worker is alone
        finish(gas, course, worker.stream, time, key)
        follow_pistons(box, course.apparatus, rooms)


class Stepper:
    """Takes steps: a flight, a sort into cells, collisions. Its own arrays are all scratch."""

    def __init__(
        self,
        gas: Gas,
        box: Box,
        model: Model,
        tallies: Tallies,
        threads: int,
        course: Course | None,
        rooms: Rooms | None,
    ) -> None:
        count, blocks = gas.table.shape[1], len(tallies.pair_totals)
        cells = len(rooms.crowding) if rooms else int(box.cells.prod())
        useful = 1 if course and course.pistons else max(1, count // PARTICLES_PER_THREAD)
        team = min(threads, useful, blocks, max(2, CENSUS_PER_PARTICLE * count // cells))
        arrivals = new_arrivals(team)
        self.workers = [new_worker(k, arrivals, blocks, model.subcells != 1) for k in range(team)]
        spare = np.empty(count)
        cell, rank = spare.view(np.uint32).reshape(2, count)
        index = Index(
            cell=cell,
            rank=rank,
            spare=spare,
            census=np.empty((team, cells), CENSUS),
            start=np.empty(cells + 1, np.uint32),
            members=np.empty(count, np.uint32),
            claims=np.zeros(blocks, np.int64),
        )
        self._take_steps = partial(take_steps, gas, box, model, course, rooms, index, tallies)

    def prepare(self, leg: Leg) -> None:
        """Compile the kernels, or load them, by taking no step."""
        self._take_steps(self.workers[0], leg._replace(end_step=leg.first_step))

    def run(self, leg: Leg) -> None:
        together(lambda worker: self._take_steps(worker, leg), self.workers)
