"""Events at walls, pistons and obstacles, and the faces of cells under gravity."""

import math
from typing import Any

import numpy as np

from simcore.engines.edmd.cells import FACE, FACE_CODE, NORMAL, PITCH, WALL, CellGrid, unlist
from simcore.engines.edmd.kinds import FIRST_TARGET, face_of
from simcore.engines.edmd.records import GONE, CentralBox, HardGas, motion_of, set_path, value_of
from simcore.engines.edmd.shear import in_leaning_cells
from simcore.engines.edmd.system import System
from simcore.engines.kernels.boundaries import Boundaries
from simcore.engines.kernels.impacts import Arrival, Ball, escape, is_vacuum, strike
from simcore.engines.kernels.instructions import signed
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.lane_memory import lanes_at
from simcore.engines.kernels.lanes import by_axis, greater, smallest, spread, where
from simcore.engines.kernels.surfaces import NO_TARGET, is_free_piston, next_target
from simcore.engines.kernels.vectors import flown, plus
from simcore.engines.kernels.walls import TEMPERATURE, emitted_velocity

_STICKY = 1e-10  # of a cell's width: a particle at the top of its arc on a face stays in one cell
_NOWHERE = math.nan, math.nan, math.nan
_STRETCH = 1.2  # by which a piston changes the box before the cells are chosen anew


@inline
def cell_faces(
    gas: HardGas, box: CentralBox, grid: CellGrid, boundaries: Boundaries, now: float, i: int
) -> tuple[Any, Any]:
    """The delays and the codes of the faces of its cell. `i` may come back to one that it leaves.

    Each lane is one side of one axis, and measures lengths along its outward normal.
    """
    place, velocity = motion_of(gas, box, boundaries, i, now)
    place, velocity, gravity = in_leaning_cells(boundaries, box, place, velocity, now)
    cell, bounds, axes = gas.plans[np.uint32(i)].cell, grid.bounds, box.periods
    normal, pitch = lanes_at(bounds, NORMAL), lanes_at(bounds, PITCH)
    corner = by_axis((float(cell[0]), float(cell[1]), float(cell[len(axes) - 1])), axes)
    face = corner * pitch + lanes_at(bounds, FACE)
    gap = face - normal * by_axis(place, axes) + _STICKY * normal * pitch
    speed, pull = normal * by_axis(velocity, axes), normal * by_axis(gravity, axes)
    discriminant = speed * speed + 2.0 * pull * greater(gap, 0.0)
    root = math.sqrt(discriminant)
    delays = where(speed > 0.0, 2.0 * gap, root - speed) / where(speed > 0.0, speed + root, pull)
    # The last cell before a wall has no face there, as a piston may be beyond it.
    inner = face + 0.5 * normal * pitch < lanes_at(bounds, WALL)
    reached = inner & (discriminant > 0.0) & ((speed > 0.0) | (pull > 0.0))
    return where(reached, delays, np.inf), lanes_at(bounds, FACE_CODE)


@inline
def or_surface(
    gas: HardGas, box: CentralBox, boundaries: Boundaries, now: float, i: int, best: Any
) -> tuple[Any, Any]:
    """The `best` delays and partners, unless `i` meets a surface before them all."""
    place, velocity = motion_of(gas, box, boundaries, i, now)
    radius, limit = value_of(gas.radius, i), max(smallest(best[0]), 0.0)
    delay, target = next_target(boundaries, place, velocity, radius, now, limit)
    return best if target == NO_TARGET else (spread(delay), spread(FIRST_TARGET - target))


@inline
def hit_surface(system: System, boundaries: Boundaries | None, i: int, target: int) -> None:
    """Send `i` back or let it leave, unless it was to meet a piston that has been struck since."""
    if boundaries is None:
        return
    gas, box, tallies = system.gas, system.box, system.tallies
    counters, plan = tallies.counters[0], gas.plans[np.uint32(i)]
    if is_free_piston(boundaries, target):
        if boundaries.high_faces[target >> 1].struck > plan.planned:
            return
        boundaries.high_faces[target >> 1].struck = counters.events
    now, ball = (
        counters.now,
        Ball(signed(plan.label), value_of(gas.mass, i), value_of(gas.radius, i)),
    )
    place, velocity = motion_of(gas, box, boundaries, i, now)
    arrival, leaving = Arrival(target, place, velocity, now, counters.epoch + now), _NOWHERE
    if is_vacuum(boundaries, target):
        escape(boundaries, system.pair_law, ball, arrival)
        unlist(system.grid, plan, i)
        plan.reach = GONE
    else:
        leaving = strike(boundaries, system.pair_law, ball, arrival, tallies.stream)
    origin = flown(place, leaving, boundaries.gravity, -now)
    set_path(gas, box, i, origin, plus(leaving, boundaries.gravity, -now))
    plan.deflected = counters.events


@inline
def bounce(system: System, growth: float | None, i: int, code: int) -> None:
    """Send `i` back from a wall of a bare box: mirrored if specular, at random if diffuse."""
    gas, box, tallies, (axis, side) = system.gas, system.box, system.tallies, face_of(code)
    counters, mass, path = tallies.counters[0], value_of(gas.mass, i), gas.paths[i]
    diffuse = box.walls[axis, side, TEMPERATURE] > 0.0
    for component in range(0 if diffuse else axis, len(box.periods) if diffuse else axis + 1):
        old = path[len(box.periods) + component]
        if diffuse:
            new = emitted_velocity(box.walls, axis, side, component, mass, tallies.stream)
            tallies.wall_energy[axis, side] += 0.5 * mass * (old * old - new * new)
        elif growth is None:
            new = -old
        else:
            new = 2 * (1 - 2 * side) * growth * value_of(gas.radius, i) - old
        tallies.wall_momentum[axis, side, component] += mass * (old - new)
        path[len(box.periods) + component] = new
        path[component] -= (new - old) * counters.now
    gas.plans[np.uint32(i)].deflected = counters.events


@inline
def has_outgrown(box: CentralBox, boundaries: Boundaries | None) -> bool:
    """Whether pistons have changed the box for which the cells were chosen, at this epoch."""
    if boundaries is None:
        return False
    for axis in range(len(box.periods)):
        if not 1 / _STRETCH < boundaries.high_faces[axis].position / box.sides[axis] < _STRETCH:
            return True
    return False
