"""Take particles through open faces and the faces of vessels, and tally what they carry."""

import math
from typing import Any, NamedTuple

import numpy as np

from simcore.engines.dsmc import inflow, layout, meshes, vessels
from simcore.engines.dsmc.inflow import arriving_velocity, is_covered
from simcore.engines.dsmc.layout import GasTable, species_at
from simcore.engines.dsmc.vibration import vibrational_energy
from simcore.engines.kernels.boundaries import (
    ENERGY,
    HITS,
    MASS,
)
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.obstacles import whole_periods
from simcore.engines.kernels.vectors import Vector, dot, plus
from simcore.model.state import Floats


@inline
def internal_energy(gas: GasTable, at: np.uint64) -> float:
    rotational = gas.table[gas.rotation_row, at] if gas.rotation_row else 0.0
    return float(rotational + vibrational_energy(gas, at))


@inline
def is_closed_at(mover: Any, face: int, place: Vector) -> bool:
    """Whether a body covers this `place` on a face of the box."""
    place = plus(place, whole_periods(mover.boundaries.obstacles, place, 0.0), -1.0)
    place = plus(place, _outward(face), -mover.boundaries.obstacles.least_radius)
    return is_covered(mover.inflow.solids, place) or meshes.label_at(mover.meshes, place) != 0


@inline
def just_outside(boundaries: Any, face: int, place: Vector) -> Vector:
    """Where a particle starts that enters the box, so that a sheet in the face's plane stops it."""
    return plus(place, _outward(face), 2.0 * boundaries.obstacles.least_radius)


@inline
def _outward(face: int) -> Vector:
    axis, sign = face >> 1, 2.0 * (face & 1) - 1.0
    return sign * (axis == 0), sign * (axis == 1), sign * (axis == 2)


@inline
def tally_outflow(
    gas: GasTable, at: np.uint64, velocity: Vector, mass: float, sign: float, given: Floats
) -> None:
    for axis in range(3):
        given[axis] += sign * mass * velocity[axis]
    given[ENERGY] += sign * (0.5 * mass * dot(velocity, velocity) + internal_energy(gas, at))
    given[HITS] += sign
    given[MASS] += sign * mass


class Crossing(NamedTuple):
    """A particle at a face of its region: see `vessels`."""

    region: int
    face: int
    place: Vector
    velocity: Vector


@inline
def cross(
    gas: GasTable,
    mover: Any,
    stream: layout.Stream,
    block: int,
    at: np.uint64,
    mass: float,
    crossing: Crossing,
) -> Crossing:
    """Take a particle through an open face or a face of a vessel, or turn it back there."""
    (region, face, place, velocity), regions = crossing, mover.zones.regions
    boundaries, outward = mover.boundaries, _outward(face)
    skin = boundaries.obstacles.least_radius
    beyond = vessels.region_at(regions, boundaries, plus(place, outward, skin))
    action = regions[region].faces[face] if region else vessels.OPEN
    if not region:
        tally_outflow(gas, at, velocity, mass, 1.0, boundaries.given[block, face])
        if beyond > 0 and regions[beyond].face == face:
            return Crossing(beyond, face, place, velocity)
    elif beyond > 0 and regions[beyond].gas == regions[region].gas:
        return Crossing(beyond, face, place, velocity)
    elif beyond == 0 and not is_closed_at(mover, face ^ 1, place):
        tally_outflow(gas, at, velocity, mass, -1.0, boundaries.given[block, face ^ 1])
        return Crossing(0, face, just_outside(boundaries, face ^ 1, place), velocity)
    elif beyond != vessels.NO_REGION:
        action = vessels.WALL
    if action == vessels.OPEN:
        place = plus(place, whole_periods(boundaries.obstacles, place, 0.0), -1.0)
        grid, species = mover.inflow.grids[region, face], species_at(gas, at)
        inflow.count_leaving(mover.inflow, block, grid, face, species, place, velocity)
        return Crossing(vessels.NO_REGION, face, place, velocity)
    if action == vessels.MIRROR:
        return Crossing(region, face, place, plus(velocity, outward, -2.0 * dot(velocity, outward)))
    spread = math.sqrt(regions[region].temperature / mass)
    emitted = arriving_velocity(face, spread, (0.0, 0.0, 0.0), gas.dimensions, stream)
    return Crossing(region, face, place, emitted)
