"""Insert the particles that surfaces give off. They are one Poisson process in time."""

import math
from typing import Any

import numpy as np

from simcore.engines.dsmc import layout, meshes
from simcore.engines.dsmc.crossing import internal_energy, tally_outflow
from simcore.engines.dsmc.inflow import drawn_from
from simcore.engines.dsmc.layout import Flight, GasTable, Worker, branch
from simcore.engines.dsmc.mesh_loads import tally_triangle
from simcore.engines.dsmc.mover import FILLED, Mover, create, trace_listed
from simcore.engines.dsmc.pairs import store_vector
from simcore.engines.dsmc.sampling import HEAT, PRESSURE
from simcore.engines.kernels.boundaries import HITS
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.random import uniform
from simcore.engines.kernels.reemission import diffuse_velocity
from simcore.engines.kernels.surfaces import give_moment
from simcore.engines.kernels.vectors import dot, plus

_EMITTED = 2**41  # in place of a slot, for their random stream


@kernel
def emit(gas: GasTable, mover: Mover, worker: Worker, flight: Flight, count: int) -> int:
    """Insert the particles after `count` slots, and move them. Returns the slots then in use."""
    sources, rates, points, shares = mover.outgassing
    stream, block = worker.stream[8:], len(mover.boundaries.given) - 1
    in_last_block = Flight(flight.duration, flight.key, block)
    stream[0], time, listed = branch(flight.key, _EMITTED), 0.0, 0
    while len(rates) and count < gas.table.shape[1]:
        time -= math.log(1.0 - uniform(stream)) / rates[-1]
        if time >= flight.duration:
            break
        source = sources[drawn_from(rates, 0, len(rates), stream)]
        point = points[drawn_from(shares, source.first, source.end, stream)]
        _leave(gas, mover, source, point, np.uint64(count), stream, block)
        worker.listed[listed], worker.departures[listed] = count, time
        count, listed = count + 1, listed + 1
        if listed == layout.CHUNK:
            trace_listed(gas, mover, worker, in_last_block, listed)
            listed = 0
    trace_listed(gas, mover, worker, in_last_block, listed)
    mover.counts[FILLED] = count
    return count


@inline
def _leave(
    gas: GasTable,
    mover: Mover,
    source: Any,
    point: Any,
    at: np.uint64,
    stream: layout.Stream,
    block: int,
) -> None:
    """Put a new particle on its `point`, and take what it carries from the surface."""
    surface, outward = mover.boundaries.surfaces[source.surface], (point.nx, point.ny, point.nz)
    drawn, spread = (
        diffuse_velocity(gas.dimensions, outward, stream),
        point.temperature / source.mass,
    )
    velocity = plus((surface.vx, surface.vy, surface.vz), drawn, math.sqrt(spread))
    store_vector(gas, 0, gas.axes, at, (point.x, point.y, point.z))
    store_vector(gas, gas.axes, gas.dimensions, at, velocity)
    given = mover.boundaries.given[block, source.surface]
    create(gas, mover, source, point.temperature, at, stream)
    tally_outflow(gas, at, velocity, source.mass, -1.0, given)
    given[HITS] += 1.0  # which that has counted as -1
    place, row = (point.x, point.y, point.z), mover.patches[source.surface].row
    give_moment(mover.boundaries, source.surface, place, velocity, -source.mass, given)
    heat = -0.5 * point.temperature * dot(drawn, drawn) - internal_energy(gas, at)
    if len(mover.meshes.nodes):  # the triangle, if any, is just below
        down = plus((0.0, 0.0, 0.0), outward, -200.0 * mover.meshes.skin)
        target = meshes.next_target(mover.meshes, mover.boundaries.obstacles, place, down, 1.0, 0)[
            1
        ]
        if target and meshes.facing(mover.meshes, target)[0] == source.surface:
            impulse = plus((0.0, 0.0, 0.0), velocity, -source.mass)
            tally_triangle(mover.triangle_sums, target, outward, impulse, heat)
    if 0 <= row < mover.loads.shape[1]:
        loads = mover.loads[block, row, point.patch]
        loads[PRESSURE] += source.mass * math.sqrt(spread) * dot(drawn, outward)
        loads[HEAT] += heat
