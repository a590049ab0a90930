"""Enskog's collisions: partners are a diameter apart, and collide more often in dense gas.

A pair whose centres lie along k collides at a rate in proportion to a + b, if that is positive,
where a and b are the speeds at which each moves towards the other. One of the two starts the
collision, in proportion to whichever of a and b are positive. So a particle starts trials in
proportion to its speed, with k by the cosine law about its velocity, and seven in ten are accepted.

A shear, or a moving wall beyond which the partner is a mirror image, adds to a + b. Each of the two
then gets half of that, and k is drawn evenly from all directions.

Partners are in different cells. So the cells are grouped in strips, far wider than a diameter, and
threads take every other strip at a time.

Candidates go through each stage in batches, so that their cache misses overlap. A candidate's
random numbers follow from its number, and a batch ends before one whose starter has collided in it.
So the result equals that of trying them one by one.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from simcore.engines.dsmc import layout
from simcore.engines.dsmc.collisions import count_candidates
from simcore.engines.dsmc.density import BOUND, CONTACT, EnskogData, Trials
from simcore.engines.dsmc.flight import layer, wrap
from simcore.engines.dsmc.layout import Candidates, Domain, GasSystem, Worker, branch
from simcore.engines.dsmc.pairs import accelerate, fetch_vector, vector_at
from simcore.engines.dsmc.sampling import sample_collision
from simcore.engines.dsmc.scattering import any_direction, point_in_disk, rotated
from simcore.engines.dsmc.threads import wait_at_barrier
from simcore.engines.kernels.fluxes import add_transfer
from simcore.engines.kernels.instructions import first_set, prefetch, signed
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lane_memory import matches
from simcore.engines.kernels.random import as_fraction, below, random_bits, uniform
from simcore.engines.kernels.vectors import Vector, dot, plus

BEYOND = -1  # in place of a cell
_ZERO = (0.0, 0.0, 0.0)


class _Batch(NamedTuple):
    """Consecutive candidates of a strip."""

    key: np.uint64  # of all their random numbers
    first: int  # the number of the first
    size: int
    begin: int  # the strip's first place in `CellIndex.members`
    population: int
    bound: float  # the strip's highest BOUND


@inline
def collide_strips(
    system: GasSystem, dense: EnskogData, worker: Worker, key: np.uint64, sampled: bool
) -> None:
    """Do one worker's share of a step's collisions."""
    strips, workers = len(dense.strips) - 1, len(worker.barrier)
    for turn in range(2):
        parity = (turn + signed(key & np.uint64(1))) % 2
        for strip in range(2 * worker.number + parity, strips, 2 * workers):
            worker.stream[0] = branch(key, strip)
            _collide(system, dense, worker, strip, sampled)
        wait_at_barrier(worker)


@kernel
def _collide(
    system: GasSystem, dense: EnskogData, worker: Worker, strip: int, sampled: bool
) -> None:
    """Collide a strip. Starters are random: a scan in order would reach each at its warmest."""
    model, index = system.model, system.cell_index
    first, end, bound, stream = dense.strips[strip], dense.strips[strip + 1], 0.0, worker.stream
    for cell in range(first, end):
        bound = max(bound, dense.maps[BOUND, cell])
    begin, trials = signed(index.start[first]), dense.trials[strip]
    count = signed(index.start[end]) - begin
    mean = count * model.candidate_rate * bound * dense.fastest[0]
    if len(dense.high_faces):  # the cosine law's integral is this much less than that of 1
        mean *= 4.0 if system.gas.dimensions == 3 else math.pi
    candidates = count_candidates(model, mean, stream)
    dense.tallies.pair_totals[strip, layout.CANDIDATES] += candidates
    # Among few particles, a long batch would seldom reach its end.
    key, done, most = random_bits(stream), 0, min(len(trials), 1 + int(1.5 * math.sqrt(count)))
    while done < candidates:
        batch = _Batch(key, done, min(most, candidates - done), begin, count, bound)
        fast = _draw_starters(system, dense, worker.pairs, batch)
        kept_trials = trials[: _draw_directions(system, dense, worker, batch, fast, trials)]
        _find_partners(system, dense, kept_trials)
        valid = batch.size
        for trial in kept_trials:
            if trial.number < valid and _try(system, dense, trial, strip):
                valid = _next_of_pair(worker.pairs, trial, valid)
                if sampled:
                    _sample(system, dense, trial, strip)
        done += valid


@inline
def _draw_starters(system: GasSystem, dense: EnskogData, pairs: Candidates, batch: _Batch) -> int:
    """Draw starters into `pairs.i`. List the fast enough in `pairs.j`, and count those."""
    gas, index = system.gas, system.cell_index
    for k in range(batch.size):
        place, bits = below(batch.population, branch(batch.key, batch.first + k))
        pairs.i[k] = batch.begin + place
        pairs.threshold[k] = (as_fraction(bits) * dense.fastest[0]) ** 2
    for k in range(batch.size):
        pairs.i[k] = index.members[pairs.i[k]]
    fast = 0
    for k in range(batch.size):
        velocity = vector_at(gas, gas.axes, gas.dimensions, pairs.i[k])
        pairs.j[np.uint64(fast)] = k
        fast += (pairs.threshold[k] < dot(velocity, velocity)) | (len(dense.high_faces) > 0)
    for k in pairs.j[:fast]:
        fetch_vector(gas, 0, gas.axes, pairs.i[k])
        prefetch(index.cell, pairs.i[k])
    return fast


@inline
def _draw_directions(
    system: GasSystem, dense: EnskogData, worker: Worker, batch: _Batch, fast: int, trials: Trials
) -> int:
    """Draw a line of centres for each fast starter. Keep and count those that pass."""
    gas, index = system.gas, system.cell_index
    pairs, stream, kept = worker.pairs, worker.stream, 0
    for number in pairs.j[:fast]:
        trial, stream[0] = trials[np.uint64(kept)], branch(batch.key, batch.first + signed(number))
        trial.number, trial.i = number, pairs.i[number]
        trial.place = batch.begin + below(batch.population, stream[0])[0]
        velocity = vector_at(gas, gas.axes, gas.dimensions, trial.i)
        squared, own = dot(velocity, velocity), dense.maps[BOUND, index.cell[trial.i]]
        if len(dense.high_faces):
            k = _even_direction(gas.dimensions, stream)
            added = _added_closing(system, dense, vector_at(gas, 0, gas.axes, trial.i), k)
            squared = max(dot(velocity, k) + 0.5 * added, 0.0) ** 2
        else:
            k, added = _cosine_direction(velocity, math.sqrt(squared), gas.dimensions, stream), 0.0
        (trial.x, trial.y, trial.z), trial.added = k, added
        trial.bits = random_bits(stream)
        kept += pairs.threshold[number] * batch.bound**2 < squared * own * own
    return kept


@inline
def _find_partners(system: GasSystem, dense: EnskogData, trials: Trials) -> None:
    """Draw each trial's partner. A trial without one gets an infinite threshold."""
    gas, box, index = system.gas, system.box, system.cell_index
    for trial in trials:
        centre, k = vector_at(gas, 0, gas.axes, trial.i), (trial.x, trial.y, trial.z)
        cell, flips = _cell_at(box, dense, plus(centre, k, 2.0 * gas.radius))
        trial.flip_x, trial.flip_y, trial.flip_z = flips
        same, others = cell == signed(index.cell[trial.i]), 0
        if cell != BEYOND:
            others = signed(index.start[cell + 1]) - signed(index.start[cell]) - same
        if others == 0:
            trial.threshold = np.inf
            continue
        other, bits = below(others, trial.bits)
        other += signed(index.start[cell])
        contact = dense.maps[CONTACT, _cell_at(box, dense, plus(centre, k, gas.radius))[0]]
        if len(dense.volume_ratio):
            contact *= dense.volume_ratio[cell]
        trial.threshold = (
            as_fraction(bits) * dense.maps[BOUND, index.cell[trial.i]] / (others * contact)
        )
        trial.place = other + (same & (other >= trial.place))
    for trial in trials:
        trial.j = index.members[trial.place]
        fetch_vector(gas, gas.axes, gas.dimensions, trial.j)


@inline
def _try(system: GasSystem, dense: EnskogData, trial: Any, strip: int) -> bool:
    """Test a trial, and collide the pair if it is accepted. Returns whether it was."""
    gas, model = system.gas, system.model
    k, flips = (trial.x, trial.y, trial.z), (trial.flip_x, trial.flip_y, trial.flip_z)
    velocity, back = vector_at(gas, gas.axes, gas.dimensions, trial.i), _times(k, flips)
    a, b = dot(velocity, k), -dot(vector_at(gas, gas.axes, gas.dimensions, trial.j), back)
    a, b, tally = a + 0.5 * trial.added, b + 0.5 * trial.added, dense.tallies.pair_totals[strip]
    tally[layout.OVERRUNS] += dot(velocity, velocity) > dense.fastest[0] ** 2
    if not a + b > trial.threshold * (max(a, 0.0) + max(b, 0.0)):
        return False
    trial.push = push = 0.5 * (1.0 + model.restitution) * (a + b)
    trial.gain = gas.mass * push * (0.5 * push - b)
    accelerate(gas, trial.i, k, -push)
    accelerate(gas, trial.j, back, push)
    tally[layout.ACCEPTED] += 1.0
    tally[layout.VIRIAL] += 2.0 * gas.radius * gas.mass * push
    tally[layout.DISSIPATED] += 0.25 * (1.0 - model.restitution**2) * gas.mass * (a + b) ** 2
    for axis in range(3):
        if flips[axis] < 0.0:
            side = int(k[axis] > 0.0)
            dense.tallies.wall_totals[strip, axis, side, axis] += 2.0 * gas.mass * push * k[axis]
            if len(dense.high_faces):
                speed = (dense.high_faces if side else dense.low_faces)[axis].velocity
                work = 2.0 * gas.mass * push * k[axis] * speed
                dense.tallies.wall_totals[strip, axis, side, layout.ENERGY] += work
    for row in range(len(dense.virial_tensor)):
        for column in range(3):
            dense.virial_tensor[row, column] += (
                2.0 * gas.radius * gas.mass * push * k[row] * k[column]
            )
    return True


@inline
def _next_of_pair(pairs: Candidates, trial: Any, end: int) -> int:
    """The number of the next candidate that either of the pair starts, if before `end`."""
    for k in range(trial.number + 1, end, 16):
        found = matches(pairs.i, k, signed(trial.i)) | matches(pairs.i, k, signed(trial.j))
        if found != 0:
            return min(k + first_set(found), end)
    return end


@inline
def _sample(system: GasSystem, dense: EnskogData, trial: Any, strip: int) -> None:
    gas, k = system.gas, (trial.x, trial.y, trial.z)
    arm, impulse = plus(_ZERO, k, 2.0 * gas.radius), plus(_ZERO, k, gas.mass * trial.push)
    add_transfer(dense.transfers[strip], arm, impulse, trial.gain)
    sample_collision(gas, system.box, system.cell_index, trial.i, trial.push * dense.time_step)


@inline
def _cosine_direction(
    velocity: Vector, speed: float, dimensions: int, stream: layout.Stream
) -> Vector:
    """Draw a unit vector by the cosine law about `velocity`."""
    if dimensions == 2:
        x = 2.0 * uniform(stream) - 1.0
        sine, cosine = x / speed, math.sqrt(1.0 - x * x) / speed
        return rotated(velocity, cosine, sine)
    total = plus(any_direction(1.0, point_in_disk(stream)), velocity, 1.0 / speed)
    return plus(_ZERO, total, 1.0 / math.sqrt(dot(total, total) + 1e-300))


@inline
def _even_direction(dimensions: int, stream: layout.Stream) -> Vector:
    if dimensions == 3:
        return any_direction(1.0, point_in_disk(stream))
    angle = math.tau * uniform(stream)
    return math.cos(angle), math.sin(angle), 0.0


@inline
def _added_closing(system: GasSystem, dense: EnskogData, centre: Vector, k: Vector) -> float:
    """What a shear, or a wall that the partner is mirrored in, adds to the closing speed."""
    diameter, sides = 2.0 * system.gas.radius, system.box.sides
    added = -dense.high_faces[1].slide_speed / sides[1] * diameter * k[0] * k[1]
    for axis in range(len(sides)):
        x, low, high = (
            centre[axis] + diameter * k[axis],
            dense.low_faces[axis],
            dense.high_faces[axis],
        )
        added -= (
            2.0 * k[axis] * (low.velocity * (x < low.position) + high.velocity * (x > sides[axis]))
        )
    return float(added)


@inline
def _cell_at(box: Domain, dense: EnskogData, place: Vector) -> tuple[int, Vector]:
    """The cell that holds `place`, and for each axis -1 if it is a mirror image, else 1."""
    along = place[0]
    if len(dense.high_faces):
        along -= np.floor(place[1] / box.sides[1]) * dense.high_faces[1].slide
    (x, a), (y, b) = _layer_at(box, dense, 0, along), _layer_at(box, dense, 1, place[1])
    cell, c = x * box.cells[1] + y, 1.0
    if len(box.sides) == 3:
        z, c = _layer_at(box, dense, 2, place[2])
        cell = cell * box.cells[2] + z
    return cell if dense.mirrors or a + b + c == 3.0 else BEYOND, (a, b, c)


@inline
def _layer_at(box: Domain, dense: EnskogData, axis: int, x: float) -> tuple[int, float]:
    side, sign = box.sides[axis], 1.0
    low = dense.low_faces[axis].position if len(dense.low_faces) else 0.0
    if not low <= x <= side:
        if box.periodic[axis]:
            x = wrap(x, side)
        else:
            x, sign = 2.0 * low - x if x < low else 2.0 * side - x, -1.0
    return layer(x, side, box.cells[axis]), sign


@inline
def _times(one: Vector, other: Vector) -> Vector:
    return one[0] * other[0], one[1] * other[1], one[2] * other[2]
