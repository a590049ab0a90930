"""Enskog's collisions: partners are a diameter apart, and meet more often where the gas is dense.

A pair whose centres lie along k collides at a rate in proportion to a + b, if that is positive,
where a and b are the speeds at which each moves towards the other. It is started by one of the two,
in proportion to whichever of a and b are positive. So a particle starts collisions in proportion to
its speed, with k by the cosine law about its velocity, and seven in ten of those take place.

Partners are in different cells. So the cells are cut into strips, far wider than a diameter, and
threads take every other strip at a time.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.boundaries import layer, wrap
from simcore.engines.dsmc.layout import (
    ACCEPTED,
    CANDIDATES,
    DISSIPATED,
    OVERRUNS,
    VIRIAL,
    Box,
    Gas,
    Index,
    Model,
    Stream,
    Tallies,
    Worker,
    branch,
)
from simcore.engines.dsmc.pairs import accelerate, poisson, vector_at
from simcore.engines.dsmc.sampling import note_meeting
from simcore.engines.dsmc.sorting import round_up
from simcore.engines.dsmc.team import meet
from simcore.engines.kernels.fluxes import add_transfer
from simcore.engines.kernels.instructions import signed
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.random import as_fraction, below, random_bits, uniform
from simcore.engines.kernels.vectors import Vector, dot, plus
from simcore.model.state import Floats

# By cell: the contact value; the highest within reach; and that times the most particles there.
CONTACT, HIGHEST, CROWD, SCRATCH, MAPS = range(5)
MARGIN = 1.15  # on the highest speed, for what collisions add within the step
_ZERO = (0.0, 0.0, 0.0)
BEYOND = -1  # in place of a cell


class Dense(NamedTuple):
    time_step: float
    mirrors: bool  # beyond a wall lies the image of the gas; else nothing
    contact: Floats  # its value, at even steps of the packing fraction
    steps_per_particle: float  # of those, that one particle gives its cell
    smoothing: Floats  # [axis, cells apart]: the weights of the density that sets the contact value
    reach: NDArray[np.int64]  # by axis, in cells: how far apart partners can be
    strips: NDArray[np.int64]  # the first cell of each, and one more
    maps: Floats
    fastest: Floats  # one value: the bound on the speed
    transfers: Floats  # [strip, flux], in steps with a sample: see `kernels.fluxes`


@kernel
def survey_density(box: Box, index: Index, dense: Dense) -> None:
    """Fill in the maps, and the highest speed."""
    contact, crowd, scratch, top = dense.maps[CONTACT], dense.maps[CROWD], dense.maps[SCRATCH], 0
    for cell in range(len(crowd)):
        contact[cell] = crowd[cell] = index.start[cell + 1] - index.start[cell]
        top = max(top, signed(index.census[0, cell].fastest))
    dense.fastest[0] = MARGIN * math.sqrt(round_up(np.uint32(top)))
    _spread(box, dense, contact, scratch, False)
    for cell in range(len(crowd)):
        place = min(contact[cell] * dense.steps_per_particle, len(dense.contact) - 1.001)
        low, high = dense.contact[int(place)], dense.contact[int(place) + 1]
        contact[cell] = low + (high - low) * (place - int(place))
    highest = dense.maps[HIGHEST]
    for cell in range(len(crowd)):
        highest[cell] = contact[cell]
    _spread(box, dense, highest, scratch, True)
    _spread(box, dense, crowd, scratch, True)
    for cell in range(len(crowd)):
        crowd[cell] *= highest[cell]


@kernel
def _spread(box: Box, dense: Dense, values: Floats, scratch: Floats, largest: bool) -> None:
    """Give each cell the weighted mean of those around it, or the `largest` of them."""
    stride = len(values)
    for axis in range(len(box.sides)):
        layers, reach = box.cells[axis], dense.reach[axis]
        stride //= layers
        for cell in range(len(values)):
            scratch[cell] = values[cell]
        for cell in range(len(values)):
            own, found = cell // stride % layers, 0.0
            for apart in range(-reach, reach + 1):
                other = own + apart
                if not 0 <= other < layers:
                    if box.periodic[axis]:
                        other %= layers
                    elif dense.mirrors:
                        other = min(
                            max(-other - 1 if other < 0 else 2 * layers - other - 1, 0), layers - 1
                        )
                    else:
                        continue
                value = scratch[cell + (other - own) * stride]
                found = (
                    max(found, value)
                    if largest
                    else found + value * dense.smoothing[axis, abs(apart)]
                )
            values[cell] = found


@inline
def collide_strips(
    gas: Gas,
    box: Box,
    model: Model,
    dense: Dense,
    index: Index,
    tallies: Tallies,
    worker: Worker,
    key: np.uint64,
    noting: bool,
) -> None:
    """One worker's share of a step's collisions."""
    strips, team = len(dense.strips) - 1, len(worker.arrivals)
    for turn in range(2):
        for strip in range(
            2 * worker.number + (turn + signed(key & np.uint64(1))) % 2, strips, 2 * team
        ):
            worker.stream[0] = branch(key, strip)
            _collide(gas, box, model, dense, index, tallies, worker.stream, strip, noting)
        meet(worker.arrivals, worker.number)


@kernel
def _collide(
    gas: Gas,
    box: Box,
    model: Model,
    dense: Dense,
    index: Index,
    tallies: Tallies,
    stream: Stream,
    strip: int,
    noting: bool,
) -> None:
    """Particles are drawn at random: a sweep would meet each just when it is warmest."""
    first, end, crowd = dense.strips[strip], dense.strips[strip + 1], dense.maps[CROWD]
    begin, tally, bound = signed(index.start[first]), tallies.pair_totals[strip], 0.0
    for cell in range(first, end):
        bound = max(bound, crowd[cell])
    count, fastest = signed(index.start[end]) - begin, dense.fastest[0]
    mean = count * model.rate * bound * fastest
    candidates = poisson(mean, stream) if model.poisson else int(mean + uniform(stream))
    tally[CANDIDATES] += candidates
    for _ in range(candidates):
        place, bits = below(count, random_bits(stream))
        i = index.members[np.uint64(begin + place)]
        velocity, own = vector_at(gas, gas.axes, gas.dimensions, i), crowd[index.cell[i]]
        squared, threshold = dot(velocity, velocity), as_fraction(bits) * bound * fastest
        if threshold * threshold >= squared * own * own:
            continue
        tally[OVERRUNS] += squared > fastest * fastest
        k = _towards(velocity, math.sqrt(squared), gas.dimensions, stream)
        centre = vector_at(gas, 0, gas.axes, i)
        cell, flips = _cell_at(box, dense, plus(centre, k, 2.0 * gas.radius))
        if cell == BEYOND:
            continue
        same = cell == signed(index.cell[i])
        others = signed(index.start[cell + 1]) - signed(index.start[cell]) - same
        if others == 0:
            continue
        other, bits = below(others, random_bits(stream))
        other += signed(index.start[cell])
        j = index.members[np.uint64(other + (same and other >= begin + place))]
        theirs, back = vector_at(gas, gas.axes, gas.dimensions, j), _times(k, flips)
        a, b = dot(velocity, k), -dot(theirs, back)
        contact = dense.maps[CONTACT, _cell_at(box, dense, plus(centre, k, gas.radius))[0]]
        if as_fraction(bits) * own * (a + max(b, 0.0)) >= others * contact * (a + b):
            continue
        push = 0.5 * (1.0 + model.restitution) * (a + b)
        accelerate(gas, i, k, -push)
        accelerate(gas, j, back, push)
        tally[ACCEPTED] += 1.0
        tally[VIRIAL] += 2.0 * gas.radius * gas.mass * push
        tally[DISSIPATED] += 0.25 * (1.0 - model.restitution**2) * gas.mass * (a + b) ** 2
        for axis in range(3):
            if flips[axis] < 0.0:
                tallies.wall_totals[strip, axis, int(k[axis] > 0.0), axis] += (
                    2.0 * gas.mass * push * k[axis]
                )
        if noting:
            arm, gain = plus(_ZERO, k, 2.0 * gas.radius), gas.mass * push * (0.5 * push - b)
            add_transfer(dense.transfers[strip], arm, plus(_ZERO, k, gas.mass * push), gain)
            note_meeting(gas, box, index, i, push * dense.time_step)


@inline
def _towards(velocity: Vector, speed: float, dimensions: int, stream: Stream) -> Vector:
    """A unit vector, by the cosine law about `velocity`."""
    x = 2.0 * uniform(stream) - 1.0
    if dimensions == 2:
        sine, cosine = x / speed, math.sqrt(1.0 - x * x) / speed
        return (
            cosine * velocity[0] - sine * velocity[1],
            sine * velocity[0] + cosine * velocity[1],
            0.0,
        )
    y = 2.0 * uniform(stream) - 1.0
    while x * x + y * y >= 1.0:
        x, y = 2.0 * uniform(stream) - 1.0, 2.0 * uniform(stream) - 1.0
    across = 2.0 * math.sqrt(1.0 - x * x - y * y)
    total = plus((across * x, across * y, 2.0 * (x * x + y * y) - 1.0), velocity, 1.0 / speed)
    return plus(_ZERO, total, 1.0 / math.sqrt(dot(total, total) + 1e-300))


@inline
def _cell_at(box: Box, dense: Dense, place: Vector) -> tuple[int, Vector]:
    """And -1 for each axis along which `place` is in a mirror; else 1."""
    (x, a), (y, b) = _layer_at(box, 0, place[0]), _layer_at(box, 1, place[1])
    cell, c = x * box.cells[1] + y, 1.0
    if len(box.sides) == 3:
        z, c = _layer_at(box, 2, place[2])
        cell = cell * box.cells[2] + z
    return cell if dense.mirrors or a + b + c == 3.0 else BEYOND, (a, b, c)


@inline
def _layer_at(box: Box, axis: int, x: float) -> tuple[int, float]:
    side, sign = box.sides[axis], 1.0
    if not 0.0 <= x <= side:
        if box.periodic[axis]:
            x = wrap(x, side)
        else:
            x, sign = -x if x < 0.0 else 2.0 * side - x, -1.0
    return layer(x, side, box.cells[axis]), sign


@inline
def _times(one: Vector, other: Vector) -> Vector:
    return one[0] * other[0], one[1] * other[1], one[2] * other[2]
