"""The size of the cells and the time step: their defaults, their limits and their errors."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.engines.dsmc.layout import ADAPTIVE, MAX_SUBCELLS
from simcore.engines.dsmc.subcells import adaptive_parts
from simcore.engines.kernels.walls import TEMPERATURE
from simcore.model.state import ROUND_OFF, Floats, State
from simcore.theory import kinetic

CELLS_PER_LENGTH = 3  # by default; the length is the mean free path, unless the box is smaller
STEPS_PER_LENGTH = 5  # by default, at the mean speed
LENGTHS_PER_GAP = 4  # at least, across a diffuse wall's axis, where even a rare gas has gradients
MIN_PER_CELL = 4  # by default; with fewer, the same pair collides again and again
TOLERATED_ERROR = 0.015  # in the viscosity; just above that of the default cells
MAX_EVENTS_PER_STEP = 1_000  # collisions or wall crossings of a typical particle


class CoarseResolutionWarning(UserWarning):
    """The chosen cell size or time step distorts viscosity and heat conduction."""


class Scales(NamedTuple):
    """The lengths and speeds of a gas that the resolution must follow."""

    free_path: float
    length: float  # the shortest over which the gas can vary
    temperature: float  # the highest of the gas and the walls, with any flow counted as heat
    mass: float  # the smallest
    speed: float  # the mean, for that temperature and mass


def start_temperature(state: State) -> float:
    """As `State.temperature`, without an array the size of the state."""
    twice_energy = np.einsum("i,ij,ij->", state.mass, state.velocities, state.velocities)
    return float(twice_energy) / max(state.degrees_of_freedom, 1)


def scales_of(state: State, weight: float, walls: Floats) -> Scales:
    dimensions, mass = state.dimensions, float(state.mass.min())
    radius = float(state.radius.mean())  # which gives the mean cross-section over all pairs
    if dimensions == 3:
        mean_square = float(np.einsum("i,i->", state.radius, state.radius)) / len(state)
        radius = math.sqrt((mean_square + radius**2) / 2)
    free_path = kinetic.mean_free_path(len(state) * weight / state.volume, radius, dimensions)

    gaps = state.box[walls[:, :, TEMPERATURE].any(axis=1)]
    length = float(min(free_path, state.box.max(), *gaps / LENGTHS_PER_GAP))
    sliding = mass * np.sum(walls[:, :, :TEMPERATURE] ** 2, axis=2) / dimensions
    temperature = max(start_temperature(state), float(np.max(walls[:, :, TEMPERATURE] + sliding)))
    speed = kinetic.mean_relative_speed(temperature, mass, dimensions) / math.sqrt(2)
    if not (0 < free_path < math.inf and speed < math.inf):
        raise ValueError("the weight, sizes or speeds are too extreme for double precision")
    return Scales(free_path, length, temperature, mass, speed)


def _layers(box: Floats, cell_size: float) -> list[float]:
    return [max(1.0, float(np.ceil(side / cell_size * (1 - ROUND_OFF)))) for side in box.tolist()]


def default_cell_size(state: State, scales: Scales) -> float:
    most = max(1.0, len(state) / MIN_PER_CELL)
    size = max(scales.length / CELLS_PER_LENGTH, float(state.box.max()) / most)
    while math.prod(_layers(state.box, size)) > most:
        size *= 1.02
    return size


def cells_per_axis(box: Floats, cell_size: float) -> NDArray[np.int64]:
    """The fewest equal cells that are no wider than `cell_size`."""
    layers = _layers(box, cell_size)
    limits.require_at_most("cells (raise cell_size)", math.prod(layers), limits.CELLS)
    return np.array(layers, np.int64)


def divided_axes(state: State, cells: NDArray[np.int64], subcells: int) -> NDArray[np.bool_]:
    """The axes that sub-cells cut: all but those of one cell that are periodic or thin."""
    widths = state.box / cells
    divided = (cells > 1) | ~state.periodic
    if not divided.any():
        divided[:] = True
    divided &= widths > widths[divided].max() / 2
    limits.require_at_most("subcells in a cell", subcells ** int(divided.sum()), MAX_SUBCELLS)
    return divided


def _shortest_trip(state: State) -> float:
    """The narrowest gap between two walls."""
    return float(np.min(state.box, where=~state.periodic, initial=math.inf))


def default_time_step(state: State, scales: Scales) -> float:
    if scales.speed == 0:  # nothing will ever move, so any step is exact
        return 1.0
    return min(scales.length / STEPS_PER_LENGTH, 10 * _shortest_trip(state)) / scales.speed


def check_time_step(state: State, scales: Scales, time_step: float) -> None:
    """Refuse a step that would not end in reasonable time, and warn of a coarse one."""
    reach = MAX_EVENTS_PER_STEP * min(scales.free_path, _shortest_trip(state))
    if scales.speed * time_step > reach:
        raise ValueError(
            f"time_step {time_step:g} is too long: a particle would collide or cross the box more "
            f"than {MAX_EVENTS_PER_STEP:,} times in one step. The limit is {reach / scales.speed:g}"
        )
    error = kinetic.time_step_error(time_step, scales.free_path, scales.temperature, scales.mass)
    _warn("time_step", time_step, error, f"use {default_time_step(state, scales):.3g} or less")


def _widest(state: State, cells: NDArray[np.int64], divided: NDArray[np.bool_]) -> float:
    return float(np.max(state.box / cells, where=divided, initial=0.0))


def error_to_remove(
    state: State, scales: Scales, cells: NDArray[np.int64], divided: NDArray[np.bool_]
) -> float:
    """For adaptive sub-cells. A cell counts as a free path wide or more: the gas may be uneven."""
    width = max(_widest(state, cells, divided), scales.free_path)
    return kinetic.cell_size_error(width, scales.free_path)


def check_cell_size(state: State, scales: Scales, cell_size: float, subcells: int) -> None:
    """Warn if partners will be far apart."""
    cells = cells_per_axis(state.box, cell_size)
    divided = divided_axes(state, cells, subcells)
    if subcells == ADAPTIVE:
        error = error_to_remove(state, scales, cells, divided)
        subcells = adaptive_parts(len(state) / int(cells.prod()), int(divided.sum()), error)
    error = kinetic.cell_size_error(_widest(state, cells, divided) / subcells, scales.free_path)
    advice = f"use {scales.free_path / CELLS_PER_LENGTH:.3g} or less, or more subcells"
    _warn("cell_size", cell_size, error, advice)


def _warn(name: str, value: float, error: float, advice: str) -> None:
    if error > TOLERATED_ERROR:
        message = (
            f"{name} {value:g} is coarse: it raises the viscosity by an estimated {error:.1%}; "
            f"{advice}"
        )
        warnings.warn(message, CoarseResolutionWarning, stacklevel=4)
