"""Select collision pairs within each cell, and collide them.

Cells are handled in groups: in each round, every cell that has candidates left tries one. The pairs
of a round share no particle, so drawing, testing and scattering them are separate loops, which
vectorise, or in which the processor overlaps many pairs and their cache misses.

`sigma_cr` is the square of the cross-section times the relative speed, in units of the largest
hard-sphere cross-section. Majorants are squared likewise.
"""

import math

import numpy as np

from simcore.engines.dsmc import layout, scattering
from simcore.engines.dsmc.cut_cells import CutCells
from simcore.engines.dsmc.layout import CellIndex, CollisionModel, GasSystem, GasTable, Worker
from simcore.engines.dsmc.molecules import MAJORANT_SHIFT
from simcore.engines.dsmc.pairs import accelerate, difference, fetch_vector, masses
from simcore.engines.dsmc.sampling import sample_collisions
from simcore.engines.dsmc.sorting import round_up
from simcore.engines.dsmc.subcells import sort_subcells
from simcore.engines.dsmc.vibration import exchange_vibration
from simcore.engines.kernels.instructions import prefetch, signed
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lane_memory import keep_eight, lanes_at
from simcore.engines.kernels.lanes import WIDTH, count_of, first_lanes
from simcore.engines.kernels.random import as_fraction, below, fill_with_bits, uniform
from simcore.engines.kernels.vectors import dot, plus
from simcore.model.state import Floats

LARGE_CELL = 4096  # particles in a cell, up to which drawing a pair leaves 40 of 64 random bits
POISSON_PIECE = 64.0  # a larger mean is drawn in pieces, or exp(-mean) would underflow
LEAD = 3  # layers of cells: about as far as particles stray between two reorderings


@kernel
def collide(
    system: GasSystem,
    cuts: CutCells | None,
    totals: Floats,
    worker: Worker,
    block: int,
    key: np.uint64,
    sampled: bool,
) -> None:
    """Do one step's collisions in a block of cells. If `sampled`, add them to the field sums."""
    gas, box, model, index = system
    blocks, cells, stream = len(totals), len(index.start) - 1, worker.stream
    stream[0] = layout.branch(key, block)
    tally, end = totals[block], layout.block_start(block + 1, blocks, cells)
    waiting, lead = 0, LEAD * len(index.members) // box.cells[0]
    for cell in range(layout.block_start(block, blocks, cells), end):
        begin = signed(index.start[np.uint64(cell)])
        count = signed(index.start[np.uint64(cell + 1)]) - begin
        if len(index.members) >= layout.STREAM_FROM:
            for slot in range(begin + lead, begin + lead + count, 8):
                fetch_vector(gas, gas.axes, gas.dimensions, slot)
        if count > 1:
            # No pair is faster than twice the cell's fastest particle.
            top_squared = 4.0 * round_up(index.counts[0, np.uint64(cell)].fastest)
            volume_ratio = 1.0 if cuts is None else cuts.volume_ratio[cell]
            rate, majorant = (
                0.5 * count * (count - 1) * model.candidate_rate,
                majorant_for(model, top_squared),
            )
            mean = rate * math.sqrt(majorant) * volume_ratio
            if mean > model.tighten_from * count:
                majorant = majorant_for(model, 4.0 * spread_squared(gas, index, begin, count))
                mean = rate * math.sqrt(majorant) * volume_ratio
            left = count_candidates(model, mean, stream)
            if model.subcells != 1 and left:
                sort_subcells(system, worker, begin, begin + count, volume_ratio)
            queue, entry = worker.queue, np.uint64(waiting)
            queue.begin[entry], queue.population[entry] = begin, count
            queue.left[entry], queue.majorant[entry] = left, majorant
            waiting += left > 0  # and not a layout.branch, which could not be predicted
            prefetch(index.members, begin)
            prefetch(index.members, begin + count // 2)
        while waiting == layout.GROUP or (waiting and cell == end - 1):
            waiting = try_candidates(system, worker, waiting, tally, sampled)


@inline
def poisson(mean: float, stream: layout.Stream) -> int:
    """Draw a Poisson number, by inversion."""
    total = 0
    while mean > 0.0:
        piece = min(mean, POISSON_PIECE)
        mean -= piece
        u = uniform(stream)
        if u < 1.0 - piece:  # below exp(-piece)
            continue
        count, probability = 0, math.exp(-piece)
        while u >= probability > 0.0:
            u -= probability
            count += 1
            probability *= piece / count
        total += count
    return total


@inline
def count_candidates(model: CollisionModel, mean: float, stream: layout.Stream) -> int:
    """Draw the number of candidates: Poisson, or for NTC `mean` rounded at random."""
    return poisson(mean, stream) if model.poisson_candidates else int(mean + uniform(stream))


@inline
def majorant_for(model: CollisionModel, speed_squared: float) -> float:
    """The bound on `sigma_cr` for pairs with at most this squared relative speed."""
    if not len(model.majorants):
        return speed_squared
    leading = np.float64(speed_squared).view(np.uint64) >> np.uint64(MAJORANT_SHIFT)
    return float(model.majorants[leading])


@inline
def spread_squared(gas: GasTable, index: CellIndex, begin: int, count: int) -> float:
    """The largest squared speed in a cell, in the frame of its flow."""
    members, flow, top = index.members[begin : begin + count], (0.0, 0.0, 0.0), 0.0
    for slot in members:
        flow = plus(flow, difference(gas, gas.axes, gas.dimensions, slot, members[0]), 1.0)
    for slot in members:
        own = plus(difference(gas, gas.axes, gas.dimensions, slot, members[0]), flow, -1.0 / count)
        top = max(top, dot(own, own))
    return top * (1.0 + 1e-9)


@kernel
def try_candidates(
    system: GasSystem, worker: Worker, waiting: int, tally: Floats, sampled: bool
) -> int:
    """Try candidates until half of the waiting cells are done. Returns how many are left."""
    gas, box, model, index = system
    # With constants for its settings, the compiler drops their branches.
    if is_plain(gas, model) and not (sampled or len(index.in_box)):
        labels, none = gas.labels[: layout.LAST_PARTNER], model.majorants[:0]
        plain = GasTable(gas.table, labels, 3, gas.axes, False, gas.mass, gas.radius, 0, 0, 0, 0, 0)
        hard = CollisionModel(
            model.candidate_rate,
            False,
            1,
            0.0,
            0.0,
            1.0,
            np.inf,
            True,
            model.laws,
            none,
            True,
            model.quanta,
        )
        return run_rounds(GasSystem(plain, box, hard, index), worker, waiting, tally, False)
    return run_rounds(system, worker, waiting, tally, sampled)


@inline
def is_plain(gas: GasTable, model: CollisionModel) -> bool:
    """Whether the gas is of equal elastic hard spheres, with no sub-cells or diagnostics."""
    hard, equal = model.simple and model.restitution == 1.0, gas.dimensions == 3 and not gas.mixed
    return hard and equal and model.subcells == 1 and len(gas.labels) <= layout.LAST_PARTNER


@inline
def run_rounds(
    system: GasSystem, worker: Worker, waiting: int, tally: Floats, sampled: bool
) -> int:
    gas, box, model, index = system
    enough = waiting // 2
    while waiting > enough:
        draw_pairs(model, index, worker, waiting)
        find_sigma_cr(gas, model, index, worker.pairs, waiting)
        accepted = select(worker, waiting, tally)
        scatter(gas, model, worker, accepted, tally)
        if sampled:
            sample_collisions(gas, box, index, worker.pairs, accepted)
        tally[layout.CANDIDATES] += waiting
        tally[layout.ACCEPTED] += accepted
        for k in range(accepted if len(index.in_box) else 0):  # a vessel's collisions do not count
            tally[layout.ACCEPTED] -= not index.in_box[
                int(gas.table[gas.zone_row, worker.pairs.i[k]])
            ]
        waiting = drop_finished(worker.queue, waiting)
    return waiting


@inline
def draw_pairs(model: CollisionModel, index: CellIndex, worker: Worker, waiting: int) -> None:
    """In each waiting cell, draw a particle and a partner from its cell or sub-cell."""
    queue, pairs, whole = worker.queue, worker.pairs, (waiting + WIDTH - 1) // WIDTH * WIDTH
    fill_with_bits(worker.bits[:whole], worker.stream)
    large = False
    for k in range(whole if model.subcells == 1 else waiting):
        begin, count = signed(queue.begin[k]), signed(queue.population[k])
        first, bits = below(count, worker.bits[k])
        low, high = 0, count
        if model.subcells != 1:
            low, high = signed(index.cell[begin + first]), signed(index.rank[begin + first])
        second, bits = below(high - low - 1, bits)
        second += low + (second + low >= first)
        pairs.i[k], pairs.j[k] = begin + first, begin + second
        pairs.threshold[k] = queue.majorant[k] * as_fraction(bits) ** 2
        queue.left[k] -= 1.0
        large |= count > LARGE_CELL
    for k in range(waiting if large else 0):
        if queue.population[k] > LARGE_CELL:
            pairs.threshold[k] = queue.majorant[k] * uniform(worker.stream) ** 2


@inline
def drop_finished(queue: layout.CellQueue, waiting: int) -> int:
    """Keep the cells that have candidates left, and count them."""
    kept = 0
    for k in range(0, waiting, WIDTH):
        staying = (lanes_at(queue.left, k) > 0.0) & first_lanes(waiting - k)
        keep_eight(queue.begin, k, staying, kept)
        keep_eight(queue.population, k, staying, kept)
        keep_eight(queue.left, k, staying, kept)
        keep_eight(queue.majorant, k, staying, kept)
        kept += count_of(staying)
    return kept


@inline
def find_sigma_cr(
    gas: GasTable, model: CollisionModel, index: CellIndex, pairs: layout.Candidates, drawn: int
) -> None:
    for k in range(drawn):
        pairs.i[k] = i = index.members[pairs.i[k]]
        pairs.j[k] = j = index.members[pairs.j[k]]
        if len(index.members) >= layout.FETCH_FROM:
            fetch_vector(gas, gas.axes, gas.dimensions, i)
            fetch_vector(gas, gas.axes, gas.dimensions, j)
    soft, energies, powers = len(model.majorants) > 0, pairs.turned[0], pairs.turned[1]
    for k in range(drawn):
        i, j = pairs.i[k], pairs.j[k]
        g = difference(gas, gas.axes, gas.dimensions, i, j)
        sigma_cr = dot(g, g)
        if soft:
            law = model.laws[layout.species_at(gas, i), layout.species_at(gas, j)]
            square = 2.0 * law.energy / masses(gas, i, j)[1]
            energies[k], powers[k], sigma_cr = sigma_cr / square, law.power, law.scale * square
        if gas.mixed:
            size = (gas.table[layout.RADIUS, i] + gas.table[layout.RADIUS, j]) / (2.0 * gas.radius)
            sigma_cr *= (size * size) * (size * size if gas.dimensions == 3 else 1.0)
        pairs.sigma_cr[k] = sigma_cr
    for k in range((drawn + WIDTH - 1) // WIDTH * WIDTH if soft else 0):
        pairs.sigma_cr[k] *= scattering.power(energies[k], powers[k])


@inline
def select(worker: Worker, drawn: int, tally: Floats) -> int:
    """Move the pairs that collide to the front, and count them."""
    pairs, accepted, overruns = worker.pairs, 0, 0
    for k in range(0, drawn, WIDTH):
        sigma_cr, used = lanes_at(pairs.sigma_cr, k), first_lanes(drawn - k)
        overruns += count_of(used & (sigma_cr > lanes_at(worker.queue.majorant, k)))
        colliding = used & (sigma_cr > lanes_at(pairs.threshold, k))
        keep_eight(pairs.i, k, colliding, accepted)
        keep_eight(pairs.j, k, colliding, accepted)
        keep_eight(pairs.sigma_cr, k, colliding, accepted)
        accepted += count_of(colliding)
    tally[layout.OVERRUNS] += overruns
    return accepted


@inline
def turn_soft_spheres(gas: GasTable, model: CollisionModel, worker: Worker, accepted: int) -> None:
    """Fill `turned` for the pairs that collide. The arithmetic has its own loop, in vectors."""
    pairs, alphas, points = worker.pairs, worker.pairs.threshold, worker.bits
    x, y, z = pairs.turned[0], pairs.turned[1], pairs.turned[2]
    for k in range(accepted):
        i, j = pairs.i[k], pairs.j[k]
        x[k], y[k], z[k] = difference(gas, gas.axes, gas.dimensions, i, j)
        alphas[k] = model.laws[layout.species_at(gas, i), layout.species_at(gas, j)].alpha
    whole = (accepted + WIDTH - 1) // WIDTH * WIDTH
    for k in range(accepted, whole):
        x[k], y[k], z[k], alphas[k] = 0.0, 0.0, 1.0, 1.0
    for k in range(whole):
        g = x[k], y[k], z[k]
        x[k], y[k], z[k] = scattering.scatter_soft_spheres(g, 1.0 / alphas[k], points[k])


@inline
def scatter(
    gas: GasTable, model: CollisionModel, worker: Worker, accepted: int, tally: Floats
) -> None:
    pairs, plain = worker.pairs, is_plain(gas, model)
    if gas.dimensions == 3:
        scattering.fill_with_points_in_disk(worker.bits, accepted, worker.stream)
    x, y, z = pairs.turned[0], pairs.turned[1], pairs.turned[2]
    for k in range(accepted if plain else 0):  # in vectors, as `sigma_cr` is the squared speed
        x[k], y[k], z[k] = scattering.any_direction(math.sqrt(pairs.sigma_cr[k]), worker.bits[k])
    if not model.isotropic:
        turn_soft_spheres(gas, model, worker, accepted)
    for k in range(accepted):
        i, j = pairs.i[k], pairs.j[k]
        g = difference(gas, gas.axes, gas.dimensions, i, j)
        share, reduced_mass = masses(gas, i, j)
        if plain:
            turned = x[k], y[k], z[k]
        elif gas.dimensions == 3:
            turned = x[k], y[k], z[k]
            if model.isotropic:  # so the old direction does not matter
                turned = scattering.any_direction(math.sqrt(dot(g, g)), worker.bits[k])
            after = energy = 0.5 * reduced_mass * dot(g, g)
            if (gas.rotation_row or gas.modes) and energy > 0.0:
                if gas.modes:
                    after = exchange_vibration(gas, model, i, j, after, worker.stream)
                    after = exchange_vibration(gas, model, j, i, after, worker.stream)
                if gas.rotation_row:
                    after = scattering.exchange(gas, model, i, j, after, worker.stream)
                gain = math.sqrt(after / energy)
                turned = gain * turned[0], gain * turned[1], gain * turned[2]
        else:
            turned = scattering.scatter_disks(g, worker.stream)
        change = (turned[0] - g[0], turned[1] - g[1], turned[2] - g[2])
        if model.restitution != 1.0:  # an elastic change is twice the closing velocity
            tally[layout.DISSIPATED] += (
                (1 - model.restitution**2) * reduced_mass * dot(change, change) / 8
            )
            change = plus(change, change, 0.5 * (model.restitution - 1.0))
        accelerate(gas, i, change, share)
        accelerate(gas, j, change, share - 1.0)
        if len(gas.labels) > layout.LAST_PARTNER:  # only these diagnostics need the positions
            apart = difference(gas, 0, gas.axes, i, j)
            tally[layout.VIRIAL] += reduced_mass * dot(apart, change)
            identity, last = gas.labels[layout.IDENTITY], gas.labels[layout.LAST_PARTNER]
            tally[layout.REPEATS] += last[i] == identity[j] and last[j] == identity[i]
            tally[layout.DISTANCE] += math.sqrt(dot(apart, apart))
            last[i], last[j] = identity[j], identity[i]
