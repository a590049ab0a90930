"""Free flight in a set-up that is not bare, eight particles at a time.

Particles that can hit no surface are moved here. The others are listed for `mover`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from simcore.engines.dsmc.layout import Flight, GasTable, Worker
from simcore.engines.dsmc.meshes import passes_clear
from simcore.engines.dsmc.mover import Mover, trace_listed
from simcore.engines.dsmc.pairs import vector_at
from simcore.engines.dsmc.rings import store_turned, turn_eight
from simcore.engines.kernels.faces import most_travel
from simcore.engines.kernels.instructions import first_set
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.lane_memory import lanes_at, store_lanes
from simcore.engines.kernels.lanes import WIDTH, as_mask, greater, lesser, mask_bits, where
from simcore.engines.kernels.obstacles import is_clear
from simcore.engines.kernels.vectors import Vector, dot, plus
from simcore.model.state import Floats

_ONE = np.uint64(1)


class _Axis(NamedTuple):
    places: Floats  # by slot
    velocities: Floats
    gain: float  # of velocity, in the flight
    period: float  # 0 if it does not wrap
    inside: tuple[float, float]  # a chord that stays within these is far enough from the faces
    bounds: tuple[float, float]  # and one that stays out of these, from all obstacles


@inline
def trace_chunk(
    gas: GasTable, mover: Mover, worker: Worker, flight: Flight, begin: int, size: int
) -> None:
    """Move `size` slots from `begin`, or up to a free piston. Call `finish` afterwards."""
    whole, gravity, duration = size - size % WIDTH, mover.boundaries.gravity, flight.duration
    # With a constant, the compiler drops much.
    if dot(gravity, gravity) or mover.driven or mover.zones.revolved:
        listed = _move_unobstructed(gas, mover, worker.listed, begin, begin + whole, duration, True)
    else:
        listed = _move_unobstructed(
            gas, mover, worker.listed, begin, begin + whole, duration, False
        )
    for slot in range(begin + whole, begin + size):
        worker.listed[listed] = slot
        listed += not math.isnan(gas.table[0, slot])
    for k in range(listed):
        worker.departures[k] = -1.0
    if listed:
        trace_listed(gas, mover, worker, flight, listed)


@inline
def _move_unobstructed(
    gas: GasTable, mover: Mover, listed: Any, begin: int, end: int, duration: float, curved: bool
) -> int:
    """Returns how many are left in `listed`. It is `curved` with gravity, driving or an axis."""
    gravity, count, deep = mover.boundaries.gravity, 0, gas.axes == 3
    sag = math.sqrt(dot(gravity, gravity)) * duration * duration / 8  # of a path, from its chord
    x, y = _axis(gas, mover, 0, duration, sag), _axis(gas, mover, 1, duration, sag)
    z = _axis(gas, mover, gas.dimensions - 1, duration, sag)
    revolved = curved and mover.zones.revolved
    for k in range(begin, end, WIDTH):
        to_x, margin, gap = _chords(x, k, duration, curved)
        to_y, other, apart = _chords(y, k, duration, curved)
        turned = to_y, to_y, to_y
        if revolved:  # the chord's end is then a lower bound on the radius
            start, turned = lanes_at(y.places, k), turn_eight(gas.table, k, duration)
            apart = greater(
                y.bounds[0] - greater(start, turned[0]), lesser(start, to_y) - y.bounds[1]
            )
            to_y, other = turned[0], y.inside[1] - turned[0]
        to_z, margin, gap = to_y, lesser(margin, other), greater(gap, apart)
        if deep:
            to_z, other, apart = _chords(z, k, duration, curved)
            margin, gap = lesser(margin, other), greater(gap, apart)
        near, traced = mask_bits(lesser(margin, gap) <= 0.0), np.uint64(0)
        while near:
            lane = first_set(near)
            bit, listed[count] = _ONE << np.uint64(lane), k + lane
            leaves = mask_bits(margin <= 0.0) & bit
            at = np.uint64(k + lane)
            place, velocity = (
                vector_at(gas, 0, gas.axes, at),
                vector_at(gas, gas.axes, gas.axes + revolved, at),
            )
            if leaves or not misses_obstacles(mover, place, velocity, duration, sag):
                traced, count = traced | bit, count + 1
            near ^= bit
        _arrive(x, k, to_x, traced)
        _arrive(y, k, to_y, traced)
        if revolved:
            store_turned(gas.table, k, turned, as_mask(traced))
        if deep:
            _arrive(z, k, to_z, traced)
        if curved:
            _accelerate(x, k, traced)
            _accelerate(y, k, traced)
            if gas.dimensions == 3:
                _accelerate(z, k, traced)
    return count


@inline
def _axis(gas: GasTable, mover: Mover, axis: int, duration: float, sag: float) -> _Axis:
    face, wraps = mover.boundaries.high_faces[axis], mover.wraps[axis]
    low, travel = mover.boundaries.low_faces[axis], most_travel(face, duration)
    return _Axis(
        gas.table[axis],
        gas.table[gas.axes + axis],
        mover.boundaries.gravity[axis] * duration,
        face.position if wraps else 0.0,
        (-np.inf, np.inf)
        if wraps
        else (low.position + most_travel(low, duration) + sag, face.position - travel - sag),
        (mover.bounds[axis, 0] - sag, mover.bounds[axis, 1] + sag),
    )


@inline
def _chords(axis: _Axis, k: int, duration: float, curved: bool) -> tuple[Any, Any, Any]:
    """For eight paths: the ends, the margins from the faces and the gaps from the obstacles.

    All three are NaN for a particle that has left, which fails any test.
    """
    start, velocity = lanes_at(axis.places, k), lanes_at(axis.velocities, k)
    end = start + duration * (velocity + 0.5 * axis.gain if curved else velocity)
    low, high = lesser(start, end), greater(start, end)
    gap = greater(axis.bounds[0] - high, low - axis.bounds[1])
    if not curved:
        low = high = end
    return end, lesser(low - axis.inside[0], axis.inside[1] - high), gap


@inline
def misses_obstacles(
    mover: Mover, place: Vector, velocity: Vector, duration: float, sag: float
) -> bool:
    """Whether a flight is too short to reach any obstacle."""
    if len(mover.meshes.nodes):
        if not passes_clear(mover.meshes, place, velocity, duration):
            return False
        if not len(mover.boundaries.obstacles.parts):
            return True
    mean = plus(velocity, mover.boundaries.gravity, 0.5 * duration)
    return is_clear(mover.boundaries.obstacles, place, math.sqrt(dot(mean, mean)) * duration + sag)


@inline
def _arrive(axis: _Axis, k: int, end: Any, staying: np.uint64) -> None:
    if axis.period:
        end = end - axis.period * np.floor(end * (1.0 / axis.period))
        end = greater(0.0, lesser(axis.period, end))  # unlike `wrap`, it keeps a NaN
    if staying:  # which is rare; and a masked store is slow without AVX-512
        end = where(as_mask(staying), lanes_at(axis.places, k), end)
    store_lanes(axis.places, k, end)


@inline
def _accelerate(axis: _Axis, k: int, staying: np.uint64) -> None:
    if axis.gain:
        gains = where(as_mask(staying), 0.0, axis.gain)
        store_lanes(axis.velocities, k, lanes_at(axis.velocities, k) + gains)
