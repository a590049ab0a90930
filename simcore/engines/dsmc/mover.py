"""The particle mover for a set-up that is not bare: it follows parabolas between surfaces.

A particle that reaches a free piston is parked there. Parked particles then strike it in order of
time, so the flight is exact however light the piston.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc import inflow, layout, meshes, vessels
from simcore.engines.dsmc.crossing import (
    Crossing,
    cross,
    internal_energy,
    is_closed_at,
    just_outside,
    tally_outflow,
)
from simcore.engines.dsmc.inflow import Inflow, arriving_velocity
from simcore.engines.dsmc.layout import Flight, GasTable, Worker, branch, species_at
from simcore.engines.dsmc.mesh_loads import NO_SUMS, TriangleSums, tally_triangle
from simcore.engines.dsmc.mesh_tree import Meshes
from simcore.engines.dsmc.outgassing import Outgassing
from simcore.engines.dsmc.pairs import store_vector, vector_at
from simcore.engines.dsmc.rings import flown_round, next_revolved_target
from simcore.engines.dsmc.sampling import tally_hit
from simcore.engines.dsmc.scattering import draw_rotational
from simcore.engines.dsmc.vibration import draw_vibration
from simcore.engines.dsmc.zone_tree import zone_at
from simcore.engines.dsmc.zones import SCALE, Zones, time_in_zone
from simcore.engines.kernels import surfaces
from simcore.engines.kernels.boundaries import (
    ENERGY,
    FIRST_OBSTACLE,
    Boundaries,
    carry,
)
from simcore.engines.kernels.calendar import NOBODY, Calendar, pop, schedule
from simcore.engines.kernels.faces import face_at
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.obstacles import whole_periods
from simcore.engines.kernels.random import uniform
from simcore.engines.kernels.reemission import accommodated_energy
from simcore.engines.kernels.vectors import Vector, dot, flown, plus
from simcore.model.state import Floats

FILLED, ENTERED = 0, 1  # of `Mover.counts`: the slots in use, and all particles so far
_MOST_HITS = 10_000_000  # in one flight. A point that is caught in a cusp then waits there
_WEDGED = 24  # slow inelastic hits on two surfaces in turn, after which a point has stopped
_ARRIVALS = 2**40  # in place of a slot, for their random stream


class Mover(NamedTuple):
    """The boundaries that particles move through, and the tallies of their flights."""

    boundaries: Boundaries
    bounds: Floats  # [axis, (low, high)], around all obstacles
    wraps: NDArray[np.bool_]  # the periodic axes across which nothing needs tracing
    inflow: Inflow
    is_open: bool
    counts: NDArray[np.int64]
    freedoms: Floats  # of each species' rotation
    quanta: Floats  # see `vibration`
    crossings: NDArray[np.int32]  # by identity; with no rows if they are not counted
    patches: NDArray[Any]  # see `sampling`
    loads: Floats
    parked: Calendar
    driven: bool  # a face changes in time, or there is a shear or a thermostat: one thread works
    time_step: float
    chatter_speed: float  # below which inelastic hits on two surfaces in turn count as wedged
    zones: Zones
    sticking: Floats  # [surface, species]
    outgassing: Outgassing
    meshes: Meshes
    triangle_sums: TriangleSums

    def scratch_copy(self) -> Self:
        """A copy in which a flight leaves the tallies of the run unchanged."""
        return self._replace(
            boundaries=self.boundaries.copy(),
            counts=self.counts.copy(),
            crossings=self.crossings.copy(),
            loads=self.loads[:, :0].copy(),
            triangle_sums=NO_SUMS,
            inflow=self.inflow._replace(tallies=self.inflow.tallies[:, :0].copy()),
        )


@kernel
def admit(gas: GasTable, mover: Mover, worker: Worker, flight: Flight, count: int) -> int:
    """Insert the arrivals after `count` slots, and move them. Returns the slots then in use."""
    inlets, stream, block = mover.inflow.inlets, worker.stream[8:], len(mover.boundaries.given) - 1
    in_last_block = Flight(flight.duration, flight.key, block)
    stream[0], time, listed = branch(flight.key, _ARRIVALS), 0.0, 0
    while len(inlets) and inlets[-1].rate and count < gas.table.shape[1]:
        time -= math.log(1.0 - uniform(stream)) / inlets[-1].rate
        if time >= flight.duration:
            break
        inlet = inlets[inflow.drawn_from(inlets["rate"], 0, len(inlets), stream)]
        if _enter(gas, mover, inlet, np.uint64(count), stream, block):
            worker.listed[listed], worker.departures[listed] = count, time
            count, listed = count + 1, listed + 1
        if listed == layout.CHUNK:
            trace_listed(gas, mover, worker, in_last_block, listed)
            listed = 0
    trace_listed(gas, mover, worker, in_last_block, listed)
    mover.counts[FILLED] = count
    return count


@inline
def _enter(
    gas: GasTable, mover: Mover, inlet: Any, at: np.uint64, stream: layout.Stream, block: int
) -> bool:
    """Put a new particle on its face, unless a body covers that place."""
    boundaries, drift = mover.boundaries, (inlet.velocity[0], inlet.velocity[1], inlet.velocity[2])
    for axis in range(gas.axes):
        is_radius = axis == 1 and mover.zones.revolved
        gas.table[axis, at] = inflow.arriving_coordinate(inlet, axis, is_radius, stream)
    place = vector_at(gas, 0, gas.axes, at)
    if not inlet.region and is_closed_at(mover, inlet.face, place):
        return False
    if not inlet.region and (len(boundaries.obstacles.parts) or len(mover.meshes.nodes)):
        store_vector(gas, 0, gas.axes, at, just_outside(boundaries, inlet.face, place))
    spread = math.sqrt(inlet.temperature / inlet.mass)
    velocity = arriving_velocity(inlet.face, spread, drift, gas.dimensions, stream)
    store_vector(gas, gas.axes, gas.dimensions, at, velocity)
    create(gas, mover, inlet, inlet.temperature, at, stream)
    if inlet.patch >= 0 and mover.inflow.tallies.shape[1]:
        mover.inflow.tallies[block, inlet.patch, inlet.species, inflow.CAME] += 1.0
    if not inlet.region:
        tally_outflow(gas, at, velocity, inlet.mass, -1.0, boundaries.given[block, inlet.face])
    return True


@inline
def create(
    gas: GasTable,
    mover: Mover,
    inlet: Any,
    temperature: float,
    at: np.uint64,
    stream: layout.Stream,
) -> None:
    """Complete a new particle that has its place and velocity."""
    if gas.mixed:
        gas.table[layout.MASS, at], gas.table[layout.RADIUS, at] = inlet.mass, inlet.radius
    if gas.zone_row:  # in case it leaves again at once
        gas.table[gas.zone_row, at] = 0
    if gas.species_row:
        gas.table[gas.species_row, at] = inlet.species
    if gas.rotation_row:
        freedom = mover.freedoms[inlet.species]
        gas.table[gas.rotation_row, at] = draw_rotational(freedom, temperature, stream)
    draw_vibration(gas, mover.quanta, at, temperature, stream)
    for row in range(len(gas.labels)):
        gas.labels[row, at] = mover.counts[ENTERED]
    mover.counts[ENTERED] += 1


@inline
def _accommodate_internal(
    gas: GasTable,
    mover: Mover,
    at: np.uint64,
    surface: Any,
    temperature: float,
    stream: layout.Stream,
) -> float:
    """Change a molecule's internal energy at a diffuse hit. Returns what it has lost."""
    before, freedom = internal_energy(gas, at), mover.freedoms[species_at(gas, at)]
    if gas.modes and uniform(stream) < surface.internal:  # levels are kept whole, or redrawn
        draw_vibration(gas, mover.quanta, at, temperature, stream)
    if freedom and surface.internal == 1.0:
        gas.table[gas.rotation_row, at] = draw_rotational(freedom, temperature, stream)
    elif freedom:
        old = gas.table[gas.rotation_row, at] / temperature
        new = accommodated_energy(old, freedom, surface.internal, stream)
        gas.table[gas.rotation_row, at] = new * temperature
    return before - internal_energy(gas, at)


@kernel
def finish(gas: GasTable, mover: Mover, worker: Worker, flight: Flight) -> None:
    """Move the parked particles on, and bring the faces to the end of the flight."""
    while True:
        worker.listed[0], worker.departures[0] = pop(mover.parked, np.inf)
        if worker.listed[0] == NOBODY:
            break
        trace_listed(gas, mover, worker, flight, 1)
    carry(mover.boundaries, flight.duration)


@kernel
def trace_listed(gas: GasTable, mover: Mover, worker: Worker, flight: Flight, listed: int) -> None:
    """Move the listed slots. A departure is the time of entry or of parking, or negative."""
    for k in range(listed):
        slot, departure = worker.listed[k], worker.departures[k]
        worker.stream[0] = branch(branch(flight.key, slot), np.float64(departure).view(np.int64))  # type: ignore[arg-type]
        _trace(gas, mover, worker.stream, flight, slot, departure)


@inline
def _trace(
    gas: GasTable, mover: Mover, stream: layout.Stream, flight: Flight, slot: int, departure: float
) -> None:
    duration, block = flight.duration, flight.block
    boundaries, at, time = mover.boundaries, np.uint64(slot), max(departure, 0.0)
    place, velocity = vector_at(gas, 0, gas.axes, at), vector_at(gas, gas.axes, gas.dimensions, at)
    mass, given = gas.table[layout.MASS, at] if gas.mixed else gas.mass, boundaries.given[block]
    region = max(vessels.region_at(mover.zones.regions, boundaries, place), 0)
    chatter, last = 0, surfaces.NO_TARGET
    for _ in range(_MOST_HITS):
        scale, stay = _zone_ahead(mover, place, velocity, gas.axes == 3)
        left = (duration - time) * scale
        wait, target = _next_target(mover, region, place, velocity, time, min(left, stay))
        if mover.zones.revolved:
            place, velocity = flown_round(place, velocity, boundaries.gravity[0], wait)
        else:
            place = flown(place, velocity, boundaries.gravity, wait)
            velocity = plus(velocity, boundaries.gravity, wait)
        time += wait / scale
        if target == surfaces.NO_TARGET:
            if stay < left:
                continue
            break
        if region or (target < FIRST_OBSTACLE and boundaries.surfaces[target].open):
            crossing = Crossing(region, target, place, velocity)
            region, _, place, velocity = cross(gas, mover, stream, block, at, mass, crossing)
            if region == vessels.NO_REGION:
                store_vector(gas, 0, gas.axes, at, (np.nan, np.nan, np.nan))
                return
            continue
        if surfaces.is_free_piston(boundaries, target) and time > departure:
            schedule(mover.parked, slot, time)
            break
        on_mesh = target >= meshes.FIRST_TRIANGLE
        if on_mesh:
            front = meshes.facing(mover.meshes, target)
        else:
            front = surfaces.facing(boundaries, target, place, time)
        surface, patch = boundaries.surfaces[front[0]], mover.patches[front[0]]
        before, released, gone = velocity, 0.0, False
        if surface.sticks:
            gone = uniform(stream) < mover.sticking[front[0], species_at(gas, at)]
        if gone:
            tally_outflow(gas, at, velocity, mass, 1.0, given[front[0]])
            surfaces.give_moment(boundaries, front[0], place, velocity, mass, given[front[0]])
            velocity, released = (surface.vx, surface.vy, surface.vz), internal_energy(gas, at)
        else:
            diffuse = surfaces.accommodates(boundaries, front[0], stream)
            hit = surfaces.SurfaceHit(target, place, velocity, mass, time, boundaries.resting_speed)
            velocity = surfaces.leave(boundaries, hit, front, diffuse, stream, given)
            if diffuse and (gas.rotation_row or gas.modes):
                temperature = surfaces.temperature_met(boundaries, front[0], hit)
                released = _accommodate_internal(gas, mover, at, surface, temperature, stream)
                given[front[0], ENERGY] += released
        if on_mesh or 0 <= patch.row < mover.loads.shape[1]:
            impulse = plus((0.0, 0.0, 0.0), plus(before, velocity, -1.0), mass)
            # In the frame of a wall that slides.
            mean = plus(plus(before, velocity, 1.0), (surface.vx, surface.vy, surface.vz), -2.0)
            heat = 0.5 * dot(impulse, mean) + released
            if on_mesh:
                tally_triangle(mover.triangle_sums, target, front[1], impulse, heat)
            else:
                loads = mover.loads[block, patch.row]
                tally_hit(boundaries, patch, target, place, front[1], impulse, heat, loads)
        if gone:
            store_vector(gas, 0, gas.axes, at, (np.nan, np.nan, np.nan))
            return
        if surface.restitution < 1.0:
            slow = target != last and abs(dot(before, front[1])) < mover.chatter_speed
            chatter, last = (chatter + 1) * slow, target
            if chatter == _WEDGED:
                velocity = _stop_wedged(
                    boundaries, velocity, mass, duration - time, given[front[0]]
                )
                break
    shift = whole_periods(boundaries.obstacles, place, 0.0)
    store_vector(gas, gas.axes, gas.dimensions, at, velocity)
    for axis in range(3):
        if axis < gas.axes:
            side = face_at(boundaries.high_faces[axis], time)[0]
            x = place[axis] - shift[axis]
            gas.table[axis, at] = x if region else min(max(x, 0.0), side)
            if shift[axis] != 0.0 and len(mover.crossings):
                mover.crossings[gas.labels[layout.IDENTITY, at], axis] += round(shift[axis] / side)
    if gas.zone_row:
        place = vector_at(gas, 0, gas.axes, at)
        gas.table[gas.zone_row, at] = zone_at(mover.zones.lookup, place, gas.axes == 3)


@inline
def _stop_wedged(
    boundaries: Boundaries, velocity: Vector, mass: float, waiting: float, given: Floats
) -> Vector:
    """Stop a point between two surfaces, but for its motion along z. One then bears its weight."""
    for axis in range(2):
        given[axis] += mass * (velocity[axis] + boundaries.gravity[axis] * waiting)
        given[ENERGY] += 0.5 * mass * velocity[axis] ** 2
    return 0.0, 0.0, velocity[2]


@inline
def _next_target(
    mover: Mover, region: int, place: Vector, velocity: Vector, now: float, limit: float
) -> tuple[float, int]:
    boundaries, revolved = mover.boundaries, mover.zones.revolved
    if region:
        own = mover.zones.regions[region]
        return vessels.next_vessel_face(own, boundaries, revolved, place, velocity, limit)
    if revolved:
        return next_revolved_target(boundaries, place, velocity, now, limit)
    wait, target = surfaces.next_target(boundaries, place, velocity, 0.0, now, limit)
    if len(mover.meshes.nodes):
        return meshes.next_target(mover.meshes, boundaries.obstacles, place, velocity, wait, target)
    return wait, target


@inline
def _zone_ahead(mover: Mover, place: Vector, velocity: Vector, deep: bool) -> tuple[float, float]:
    """The scale of the time step at `place`, and the time for which a straight path keeps it."""
    if not len(mover.zones.table):
        return 1.0, np.inf
    place = plus(place, whole_periods(mover.boundaries.obstacles, place, 0.0), -1.0)
    zone = mover.zones.table[zone_at(mover.zones.lookup, place, deep)]
    return zone[SCALE], time_in_zone(mover.zones, zone, place, velocity, deep)
