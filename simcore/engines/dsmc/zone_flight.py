"""Free flight on a refined grid, and each particle's cell at its end.

Particles that stay in a zone with no obstacle are moved eight at a time. The others cross one
border in each round. Those that may hit a surface are listed for `mover`, from where they then are.
"""

from typing import Any

import numpy as np

from simcore.engines.dsmc import zones as columns
from simcore.engines.dsmc.free_flight import misses_obstacles
from simcore.engines.dsmc.layout import Flight, GasTable, Indices, Worker
from simcore.engines.dsmc.mover import Mover, trace_listed
from simcore.engines.dsmc.pairs import store_vector, vector_at
from simcore.engines.dsmc.rings import flown_round, store_turned, turn_eight
from simcore.engines.dsmc.zone_tree import zone_at
from simcore.engines.dsmc.zones import COLUMNS, Zones, time_in_zone
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lane_memory import gather_four, keep_eight, lanes_at, store_lanes
from simcore.engines.kernels.lanes import WIDTH, count_of, greater, lesser, spread, where
from simcore.engines.kernels.vectors import Vector, plus
from simcore.model.state import Floats


@kernel
def fly_through_zones(
    gas: GasTable, mover: Mover, worker: Worker, flight: Flight, begin: int, size: int
) -> None:
    """Move `size` slots from `begin`."""
    zones, duration, listed = mover.zones, flight.duration, 0
    if zones.revolved:  # with a constant, the compiler drops the other geometry
        waiting = _move_within_zones(gas, zones, worker, duration, begin, size, True)
    else:
        waiting = _move_within_zones(gas, zones, worker, duration, begin, size, False)
    for k in range(waiting):
        worker.impacts[k] = duration
    while waiting:
        waiting, listed = _move_to_borders(gas, mover, worker, duration, waiting, listed)
    if listed:
        trace_listed(gas, mover, worker, flight, listed)
    for axis in range(gas.axes):
        places, side = gas.table[axis, begin:], mover.boundaries.high_faces[axis].position
        for k in range(size if mover.wraps[axis] else 0):
            places[k] -= side * np.floor(places[k] / side)  # unlike `wrap`, it keeps a NaN


@inline
def _copy_zones(gas: GasTable, begin: int, size: int, numbers: Indices) -> None:
    """Copy the zones of a chunk's slots. The rest of `numbers` still holds numbers of zones."""
    row = gas.table[gas.zone_row, begin:]
    for k in range(size):
        numbers[k] = np.int32(row[k])


@inline
def _move_within_zones(
    gas: GasTable,
    zones: Zones,
    worker: Worker,
    duration: float,
    begin: int,
    size: int,
    revolved: bool,
) -> int:
    """Returns how many slots could not be moved. They are listed in `worker.crossing`."""
    numbers, crossing, waiting = worker.cell, worker.crossing, 0
    _copy_zones(gas, begin, size, numbers)
    for k in range(size):
        crossing[k] = begin + k
    for k in range(0, size - size % WIDTH, WIDTH):
        scale, touched, _, _ = gather_four(zones.table, COLUMNS, columns.SCALE, numbers, k)
        time = duration * scale
        x, margin = _ends(gas, zones, numbers, 0, begin, k, time)
        y, other = _ends(gas, zones, numbers, 1, begin, k, time)
        turned = y, y, y
        if revolved:  # `y` is then a lower bound on the radius
            inner, outer, _, _ = gather_four(zones.table, COLUMNS, columns.along(1), numbers, k)
            turned = turn_eight(gas.table, begin + k, time)
            y, other = turned[0], lesser(where(inner > 0.0, y - inner, 1.0), outer - turned[0])
        z, margin = y, lesser(margin, other)
        if gas.axes == 3:
            z, other = _ends(gas, zones, numbers, 2, begin, k, time)
            margin = lesser(margin, other)
        # A particle that has left has NaN for both, and so is not listed.
        stopped = where(touched > 0.0, 0.0 * x - 1.0, margin) < 0.0
        _arrive(gas.table[0], begin + k, x, stopped)
        _arrive(gas.table[1], begin + k, y, stopped)
        if revolved:
            store_turned(gas.table, begin + k, turned, stopped)
        elif gas.axes == 3:
            _arrive(gas.table[2], begin + k, z, stopped)
        keep_eight(crossing, k, stopped, waiting)
        waiting += count_of(stopped)
    for slot in range(begin + size - size % WIDTH, begin + size):
        crossing[waiting] = slot
        waiting += not np.isnan(gas.table[0, slot])
    return waiting


@inline
def _ends(
    gas: GasTable, zones: Zones, numbers: Indices, axis: int, begin: int, k: int, time: Any
) -> tuple[Any, Any]:
    """Along one axis, the ends of eight flights, and how far within their zones those are."""
    low, high, _, _ = gather_four(zones.table, COLUMNS, columns.along(axis), numbers, k)
    velocity = lanes_at(gas.table[gas.axes + axis], begin + k)
    end = lanes_at(gas.table[axis], begin + k) + time * velocity
    return end, lesser(end - low, high - end)


@inline
def _arrive(places: Floats, slot: int, ends: Any, stopped: Any) -> None:
    store_lanes(places, slot, where(stopped, lanes_at(places, slot), ends))


@inline
def _move_to_borders(
    gas: GasTable, mover: Mover, worker: Worker, duration: float, waiting: int, listed: int
) -> tuple[int, int]:
    """Take a round. Returns how many slots are then `waiting`, and `listed` for the mover."""
    zones, crossing, times_left, deep = mover.zones, worker.crossing, worker.impacts, gas.axes == 3
    moved = 0
    for k in range(waiting):
        at, left = np.uint64(crossing[k]), times_left[k]
        zone = zones.table[np.uint32(np.int32(gas.table[gas.zone_row, at]))]
        place = vector_at(gas, 0, gas.axes, at)
        velocity = vector_at(gas, gas.axes, gas.axes + zones.revolved, at)
        whole = left * zone[columns.SCALE]
        wait = min(time_in_zone(zones, zone, place, velocity, deep), whole)
        end, turned = plus(place, velocity, wait), velocity
        if zones.revolved:
            end, turned = flown_round(place, velocity, 0.0, wait)
        clear = not zone[columns.TOUCHED] or misses_obstacles(mover, place, velocity, wait, 0.0)
        if clear & _is_in(zones.regions[np.uint32(np.int32(zone[columns.REGION]))], end):
            store_vector(gas, 0, gas.axes, at, end)
            if zones.revolved:
                store_vector(gas, gas.axes, 3, at, turned)
            crossing[moved], times_left[moved] = at, (whole - wait) / zone[columns.SCALE]
            moved += 1
        else:
            worker.listed[listed], worker.departures[listed] = at, duration - left
            listed += 1
    waiting = 0
    for k in range(moved):  # a loop of its own, so that the processor overlaps its loads
        at, left = np.uint64(crossing[k]), times_left[k]
        gas.table[gas.zone_row, at] = zone_at(zones.lookup, vector_at(gas, 0, gas.axes, at), deep)
        crossing[np.uint64(waiting)], times_left[np.uint64(waiting)] = at, left
        waiting += left > 0.0
    return waiting, listed


@inline
def _is_in(region: Any, place: Vector) -> bool:
    low, high = region.low, region.high
    above = plus(place, (low[0], low[1], low[2]), -1.0)
    below = plus((high[0], high[1], high[2]), place, -1.0)
    return min(above[0], above[1], above[2], below[0], below[1], below[2]) >= 0.0


@kernel
def locate_in_zones(
    gas: GasTable, zones: Zones, worker: Worker, begin: int, cells: Indices
) -> None:
    """Record the cell and the squared speed of each particle from slot `begin`."""
    numbers, found = worker.cell, worker.impacts
    _copy_zones(gas, begin, len(cells), numbers)
    for k in range(0, len(cells), WIDTH):
        cell = spread(0.0)
        for axis in range(gas.axes):
            along = gather_four(zones.table, COLUMNS, columns.along(axis), numbers, k)
            low, _, per_length, layers = along
            layer = (lanes_at(gas.table[axis], begin + k) - low) * per_length
            cell = cell * layers + np.floor(lesser(greater(layer, 0.0), layers - 1.0))
        first = gather_four(zones.table, COLUMNS, columns.SCALE, numbers, k)[2]
        present = lanes_at(gas.table[0], begin + k) > -np.inf
        store_lanes(found, k, where(present, first + cell, -1.0))
    moving, deep = gas.table[gas.axes :], gas.dimensions - 2.0
    u, v, w = moving[0, begin:], moving[1, begin:], moving[gas.dimensions - 1, begin:]
    for k in range(len(cells)):
        cells[k] = np.int32(found[k])
        worker.speed_squared[k] = u[k] * u[k] + v[k] * v[k] + deep * w[k] * w[k]
