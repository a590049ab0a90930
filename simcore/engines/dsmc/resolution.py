"""The size of the cells and the time step: their defaults, their limits and their errors.

Free of numpy, so that the spec can judge a config by the very choices that the engine makes.
"""

import math
import sys
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from simcore import limits
from simcore.errors import InputError
from simcore.model.faces import Reservoir
from simcore.model.geometry import AXES, FACES
from simcore.model.setup import Setup
from simcore.theory import kinetic
from simcore.theory.equations_of_state import FLUID_LIMIT, rough_contact_value
from simcore.theory.granular import driven_temperature
from simcore.theory.molecules import shock_jump
from simcore.theory.scales import Scales
from simcore.theory.transport import enskog

CELLS_PER_LENGTH = 3  # by default; the length is the mean free path, unless the box is smaller
STEPS_PER_LENGTH = 5  # by default, at the mean speed
LENGTHS_PER_GAP = 4  # at least, across a diffuse wall's axis, where even a rare gas has gradients
MIN_PER_CELL = 4  # by default; with fewer, the same pair collides again and again
TOLERATED_ERROR = 0.015  # in the viscosity; just above that of the default cells
MAX_EVENTS_PER_STEP = 1_000  # collisions or wall crossings of a typical particle
MAX_SUBCELLS = 32_768  # in one cell
ADAPTIVE = 0  # in place of a number of sub-cells
REPEAT_ERROR = 0.14  # measured: the share of collisions that repeat, with one particle per sub-cell
DENSE_SAMPLE = 400  # with n particles, the collision rate is off by up to 1 / (2 n)
SMOOTHING = 1.6  # diameters: a cube of this side is as spread as the ball within a diameter
FIT = 1e-12  # cells that overfill a side by this fraction fit it, up to round-off
_ENGINE_PACKAGES = ("simcore.engines.dsmc", "simcore.engines.enskog")


class CoarseResolutionWarning(UserWarning):
    """The chosen cell size or time step distorts viscosity and heat conduction."""


class GasSummary(NamedTuple):
    """The properties of the particles and their box that decide the resolution."""

    particles: int
    box: Sequence[float]
    periodic: Sequence[bool]
    weight: float
    radius: float  # the mean
    radius_squared: float  # the mean
    mass: float  # the smallest
    temperature: float  # with any drift counted as heat
    thermal_temperature: float  # without the drift
    planar: bool = False
    packing: float = 0.0  # of the real gas, if its collisions are Enskog's
    cell_axes: tuple[int, ...] | None = None  # those that cells divide; None for all

    @property
    def sides(self) -> Sequence[float]:
        """The sides along which particles have a coordinate."""
        return self.box[:2] if self.planar else self.box

    def divides(self, axis: int) -> bool:
        return self.cell_axes is None or axis in self.cell_axes

    @property
    def divided_sides(self) -> list[float]:
        return [side for axis, side in enumerate(self.sides) if self.divides(axis)]


class FlowScales(NamedTuple):
    """The lengths and speeds that the cells and the step must resolve."""

    gas: GasSummary
    free_path: float  # in a dense gas, times the `reach` of its `dense_factors`
    length: float  # the shortest over which the gas can vary
    temperature: float  # the highest of the gas and the walls, with any flow that they can stop
    speed: float  # the mean of the lightest particles at their hottest, in the frame of the box
    step_length: float  # the length that the step must resolve: behind a shock, less than `length`
    particles: float  # in the box, were all of it as dense as the gas or its densest reservoir


class CellLayout(NamedTuple):
    """The cells, with a value for each axis."""

    cells: list[int]
    widths: list[float]
    divided: list[bool]  # whether sub-cells cut the axis

    @property
    def widest(self) -> float:
        return max(width for width, cut in zip(self.widths, self.divided, strict=True) if cut)


class DenseFactors(NamedTuple):
    """The factors by which a dense gas differs from a dilute one."""

    contact: float  # the factor on the collision rate
    reach: float  # how many free paths a collision carries momentum, in effect


def dense_factors(gas: GasSummary) -> DenseFactors:
    if not gas.packing:
        return DenseFactors(1.0, 1.0)
    packing, dimensions = min(gas.packing, FLUID_LIMIT[len(gas.box)]), len(gas.box)
    dilute, dense = (enskog(each, dimensions, 0.5, 1, 1).viscosity for each in (0, packing))
    contact = rough_contact_value(packing, dimensions)
    return DenseFactors(contact, math.sqrt(dense * contact / dilute))


def flow_scales(
    gas: GasSummary, setup: Setup, omega: float = 0.5, reference_temperature: float | None = None
) -> FlowScales:
    dimensions = len(gas.box)
    # The radius that gives the mean cross-section over all pairs.
    radius = gas.radius if dimensions == 2 else math.sqrt((gas.radius_squared + gas.radius**2) / 2)
    density, factors = gas.particles * gas.weight / math.prod(gas.box), dense_factors(gas)

    def path(density: float, temperature: float) -> float:
        heating = temperature / reference_temperature if reference_temperature else 0.0
        hard = kinetic.mean_free_path(density, radius, dimensions) * (
            factors.reach / factors.contact
        )
        return float(hard * (heating or 1.0) ** (omega - 0.5))  # hot molecules are smaller

    gaps, hottest_wall = [], 0.0
    for axis, _, temperature, velocity in setup.diffuse_walls():
        gaps.append(gas.box[axis] / LENGTHS_PER_GAP)
        sliding = gas.mass * sum(part * part for part in velocity) / dimensions
        hottest_wall = max(hottest_wall, temperature + sliding)
    hottest_wall = max([hottest_wall, *setup.temperatures])
    hottest = max(gas.temperature, hottest_wall)
    free_path = path(density, gas.thermal_temperature or hottest_wall)
    step_length, solid = free_path / factors.reach, bool(setup.obstacles or hottest_wall)
    gaps += [gas.box[FACES[face][0]] / LENGTHS_PER_GAP for face in setup.reservoirs]
    pumps = setup.exchanging_surfaces.keys() & setup.walls
    gaps += [gas.box[FACES[face][0]] / LENGTHS_PER_GAP for face in pumps]
    for feed in setup.feeds:
        free_path = min(free_path, path(feed.number_density, feed.temperature))
        density = max(density, feed.number_density)
        stopped = gas.mass * sum(part * part for part in feed.velocity or ()) / dimensions
        hottest = max(hottest, feed.temperature + stopped)
        if solid and (mach := mach_number(feed, gas.mass)) > 1:
            compression = shock_jump(mach, 1 + 2 / dimensions)[0]
            step_length = min(
                step_length, path(feed.number_density * compression, feed.temperature + stopped)
            )
    if setup.exchanges_particles:
        # Where collisions are rare, the size of a body asks for no finer cells.
        gaps += [max(it.chord / LENGTHS_PER_GAP, free_path / 3) for it in setup.obstacles.values()]
    if setup.gravity:  # a fall through the box heats the gas, which then thins out with height
        drop = sum(abs(pull) * side for pull, side in zip(setup.gravity, gas.box, strict=True))
        hottest = max(hottest, gas.mass * drop / (dimensions + 2))
        gaps.append(hottest / (gas.mass * math.hypot(*setup.gravity)))
    for axis, piston in setup.pistons.items():
        compression = max(gas.box[axis] / (piston.stop_at or math.inf), 1.0)
        hottest = hottest * compression ** (2 / dimensions) + gas.mass * piston.speed**2
        gaps += [gas.box[axis] / LENGTHS_PER_GAP / compression, free_path / compression]
    if setup.agitated:
        hottest = max(hottest, steady_temperature(gas, setup))
    for name, wall in setup.moving_faces.items():
        if (axis := FACES[name][0]) not in setup.pistons:
            compression = max(gas.box[axis] / setup.narrowest(gas.box)[axis], 1.0)
            hottest = hottest * compression ** (2 / dimensions) + gas.mass * wall.top_speed**2
            gaps += [gas.box[axis] / LENGTHS_PER_GAP / compression, free_path / compression]
    speed = kinetic.mean_relative_speed(hottest, gas.mass, dimensions) / math.sqrt(2)
    if not (0 < free_path < math.inf and speed < math.inf):
        raise ValueError("the weight, sizes or speeds are too extreme for double precision")
    length = min(free_path, max(gas.sides), *gaps)
    filled = density * math.prod(gas.box) / gas.weight if setup.feeds else gas.particles
    temperature = hottest if gaps or setup.agitated else gas.thermal_temperature
    return FlowScales(gas, free_path, length, temperature, speed, min(length, step_length), filled)


def steady_temperature(gas: GasSummary, setup: Setup) -> float:
    """About the temperature at which a thermostat, a shear or vibrating walls keep the gas."""
    moments = gas.radius, gas.radius_squared, gas.radius * gas.radius_squared
    own = gas.particles, tuple(gas.box), tuple(gas.periodic), gas.packing, 1.0, moments, gas.mass
    scales = Scales(*own, True, False, gas.weight, dense=bool(gas.packing))
    return driven_temperature(setup, scales)


def mach_number(feed: Reservoir, mass: float) -> float:
    """The Mach number of a reservoir's stream, taken as monatomic."""
    velocity = feed.velocity or (0.0,)
    return math.hypot(*velocity) / math.sqrt((1 + 2 / len(velocity)) * feed.temperature / mass)


def axis_numbers(names: str | None, axes: int) -> tuple[int, ...] | None:
    """Parse the option `cell_axes`, for positions with `axes` coordinates.

    >>> axis_numbers("zx", 3), axis_numbers(None, 3)
    ((0, 2), None)
    """
    if names is None:
        return None
    known = "".join(AXES[:axes])
    if not (isinstance(names, str) and names and set(names) <= set(known)):
        raise InputError("cell_axes", f"cell_axes must be letters of {known!r}, not {names!r}")
    return tuple(axis for axis, name in enumerate(known) if name in names)


def subcell_count(subcells: int | str | None) -> int:
    """Convert the option `subcells` to the kernels' form."""
    return ADAPTIVE if isinstance(subcells, str) else subcells or 1


def _layers(gas: GasSummary, cell_size: float) -> list[float]:
    """The fewest equal cells that are no wider than `cell_size`, along the axes to be divided."""
    exact = (side * gas.divides(k) / cell_size * (1 - FIT) for k, side in enumerate(gas.sides))
    return [max(1.0, float(math.ceil(count))) if count < math.inf else count for count in exact]


def cells_of(gas: GasSummary, cell_size: float) -> float:
    return math.prod(_layers(gas, cell_size))


def default_cell_size(
    flow: FlowScales, per_cell: float = MIN_PER_CELL, per_length: float = CELLS_PER_LENGTH
) -> float:
    if flow.gas.packing:
        return _dense_cell_size(flow)
    return filled_cell_size(flow, per_cell, per_length)


def _dense_cell_size(flow: FlowScales) -> float:
    """Choose cells such that each contact value rests on enough particles to be unbiased.

    The sample is one cell; or, if they are enough, the particles within a diameter.
    """
    gas = flow.gas
    if dense_sample(gas, 0.0) < DENSE_SAMPLE:
        return filled_cell_size(flow, DENSE_SAMPLE, CELLS_PER_LENGTH)
    thin = flow._replace(length=min(flow.length, 2 * gas.radius))
    return filled_cell_size(thin, MIN_PER_CELL, CELLS_PER_LENGTH)


def dense_sample(gas: GasSummary, cell_size: float) -> float:
    """About how many particles each contact value is taken from."""
    width = max(cell_size, 2 * SMOOTHING * gas.radius)
    return gas.particles * math.prod(min(width / side, 1.0) for side in gas.divided_sides)


def filled_cell_size(flow: FlowScales, per_cell: float, per_length: float) -> float:
    box, most = flow.gas.divided_sides, max(1.0, flow.particles / per_cell)
    size = max(flow.length / per_length, max(box) / most)
    while cells_of(flow.gas, size) > most:
        size *= 1.02
    return size


def cell_layout(gas: GasSummary, cell_size: float, subcells: int) -> CellLayout:
    """Lay out the cells. Sub-cells skip an axis of one cell that is periodic or thin."""
    layers = _layers(gas, cell_size)
    limits.require_at_most("cells (raise cell_size)", math.prod(layers), limits.CELLS)
    widths = [side / count for side, count in zip(gas.sides, layers, strict=True)]
    uneven = [count > 1 or not wraps for count, wraps in zip(layers, gas.periodic, strict=False)]
    uneven = [cut and gas.divides(axis) for axis, cut in enumerate(uneven)]
    cuts = [cut or (gas.divides(axis) and not any(uneven)) for axis, cut in enumerate(uneven)]
    grid = CellLayout([int(count) for count in layers], widths, cuts)
    divided = [cut and w > grid.widest / 2 for w, cut in zip(widths, grid.divided, strict=True)]
    limits.require_at_most("subcells in a cell", subcells ** sum(divided), MAX_SUBCELLS)
    flat = len(gas.box) - len(gas.sides)
    return CellLayout(
        grid.cells + [1] * flat, widths + [*gas.box[2:]] * flat, divided + [False] * flat
    )


def narrowest_gap(gas: GasSummary) -> float:
    """The narrowest gap between two walls."""
    return min(
        math.inf if wraps else side for side, wraps in zip(gas.box, gas.periodic, strict=True)
    )


def default_time_step(flow: FlowScales) -> float:
    if flow.speed == 0:  # nothing will ever move, so any step is exact
        return 1.0
    return min(flow.step_length / STEPS_PER_LENGTH, 10 * narrowest_gap(flow.gas)) / flow.speed


def time_step_error(flow: FlowScales, time_step: float) -> float:
    mass = flow.gas.mass
    return kinetic.time_step_error(time_step, flow.free_path, flow.temperature, mass)


def check_time_step(flow: FlowScales, time_step: float) -> None:
    """Refuse a step that would not end in reasonable time, and warn of a coarse one."""
    reach = MAX_EVENTS_PER_STEP * min(flow.free_path, narrowest_gap(flow.gas))
    if flow.speed * time_step > reach:
        raise ValueError(
            f"time_step {time_step:g} is too long: a particle would collide or cross the box more "
            f"than {MAX_EVENTS_PER_STEP:,} times in one step. "
            f"The limit is {reach / flow.speed:g}"
        )
    advice = f"use {default_time_step(flow):.3g} or less"
    _warn("time_step", time_step, time_step_error(flow, time_step), advice)


def error_to_remove(flow: FlowScales, grid: CellLayout) -> float:
    """The error for adaptive sub-cells to remove, in cells of a free path or more."""
    return kinetic.cell_size_error(max(grid.widest, flow.free_path), flow.free_path)


def local_error(flow: FlowScales, grid: CellLayout) -> tuple[float, float]:
    """The error of a cell in an open box, and the number of particles at which it holds."""
    per_cell = flow.particles / math.prod(grid.cells)
    return kinetic.cell_size_error(grid.widest, flow.free_path), per_cell


def adaptive_parts(count: float, axes: int, cell_error: float) -> int:
    """Choose the sub-cells along each of `axes` axes of a cell of `count` particles.

    Minimises the sum of two errors: cell_error / parts^2 from the distance between partners, and
    REPEAT_ERROR parts^axes / count from pairs that collide again and again. Kernels compile it too.
    """
    best = (2.0 * cell_error * count / (axes * REPEAT_ERROR)) ** (1.0 / (axes + 2))
    most = min(count / 2.0, MAX_SUBCELLS) ** (1.0 / axes)
    return max(int(min(best + 0.5, most)), 1)


def typical_parts(flow: FlowScales, grid: CellLayout, subcells: int) -> int:
    """Sub-cells per divided axis, in a cell with the mean number of particles."""
    if subcells != ADAPTIVE:
        return subcells
    count = flow.particles / math.prod(grid.cells)
    return adaptive_parts(count, sum(grid.divided), error_to_remove(flow, grid))


def check_cell_size(flow: FlowScales, cell_size: float, subcells: int) -> None:
    """Warn if partners will be far apart."""
    grid = cell_layout(flow.gas, cell_size, subcells)
    width = grid.widest / typical_parts(flow, grid, subcells)
    advice = f"use {flow.free_path / CELLS_PER_LENGTH:.3g} or less, or more subcells"
    _warn("cell_size", cell_size, kinetic.cell_size_error(width, flow.free_path), advice)


def _warn(name: str, value: float, error: float, advice: str) -> None:
    if error > TOLERATED_ERROR:
        estimate = f"it raises the viscosity by an estimated {error:.1%}"
        warn_coarse(f"{name} {value:g} is coarse: {estimate}; {advice}")


def warn_coarse(message: str) -> None:
    """Issue a `CoarseResolutionWarning` at the line that constructed the engine."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__", "") in _ENGINE_PACKAGES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, CoarseResolutionWarning, stacklevel=level)
