"""Choose a refined grid from the gas that was measured on the one before it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from simcore.engines.dsmc.molecules import MolecularSpecies
from simcore.engines.dsmc.sampling import COLLISION_COUNT, SEPARATION_SUM
from simcore.engines.dsmc.spec import (
    CELL_IN_PATHS,
    FEWEST,
    FEWEST_COARSE,
    FEWEST_PER_CELL,
    MOST_REFINED,
    WIDEST_REFINED,
)
from simcore.engines.dsmc.vessels import regions_at
from simcore.engines.dsmc.zone_tree import ZoneTree
from simcore.engines.dsmc.zones import (
    RefinedGrid,
    in_box,
    regions_of,
    ring_factors,
    touched_zones,
    with_vessels,
)
from simcore.engines.kernels.moments import COUNT, MASS, MOMENTUM, STRESS
from simcore.model.bodies.primitives import Indices
from simcore.model.faces import Vessel
from simcore.model.magnitudes import three_digits
from simcore.model.setup import Setup
from simcore.model.state import Floats
from simcore.theory.kinetic import mean_relative_speed

STEP_IN_COLLISION_TIMES = 0.4
_MOST_PER_CELL = 12  # particles; more are put to use in narrower cells
_SLOWEST = 8  # the most by which a zone's step is cut, to give its cells more particles
_MOST_FIRST_ZONES = 4000  # beyond which the first grid is not split again
_OVERFILL = 0.3  # of a cell: the most by which a zone is wider than its wanted cells
_GRADING = 2.0  # the most by which the wanted cells or steps of neighbours differ
_STEEPEST = 50  # a fall of density between them that no shock has: a wall lies between
_CELLS_ACROSS = {1: 10, 2: 10, 3: 7}  # the most in a zone, by the axes that are divided
_CELLS_ACROSS_AT_SURFACE = 4  # and on the axis, whose cells hold the fewest particles
_MOST_UNIFORM_ROOTS = 20  # along an axis
# In a vessel, cells and steps grow by their own size in so many free paths, up to this factor.
_VESSEL_PATHS, _VESSEL_COARSENING = 3.0, 5.0
_FIRST_VESSEL_GROWTH = 8  # of the first grid's step, over the depth of a vessel
# Beyond its boundary layers, a supersonic flow has cells of up to this share of the distance from
# the nearest surface. A particle flies at most the second share of that distance in a step.
_CELL_IN_DISTANCES, _FLIGHT_IN_DISTANCES = 1 / 25, 1 / 3
_SUPERSONIC = 1.2  # a Mach number
_SOUND_SPEED = 0.81  # of a monatomic gas, over its mean thermal speed


class ZoneGas(NamedTuple):
    """The mean state of the gas in each zone. Where there is none, the rates and speeds are 0."""

    density: Floats
    collision_rate: Floats
    mean_speed: Floats  # the thermal one
    speed: Floats
    partner_distance: Floats

    @property
    def free_path(self) -> Floats:
        return _divided(self.mean_speed, self.collision_rate, np.inf)


def zone_gas(grid: RefinedGrid, weight: float, sums: dict[str, Floats], fewest: int = 0) -> ZoneGas:
    """The gas, from what `DSMC.take_sums` gives after sampling by zone.

    A zone in which under `fewest` particles were sampled is pooled with its neighbours.
    """
    samples, dimensions = sums["notes"][0], len(grid.setup.periodic)
    own = np.column_stack([sums["collision_sums"], grid.open_volumes, sums["moments"].sum(axis=1)])
    zone, neighbour = grid.tree.neighbours
    scarce = (own[:, 3 + COUNT] < fewest * grid.scales) & (grid.open_volumes > 0)
    pooled = own.copy()
    np.add.at(pooled, zone[scarce[zone]], own[neighbour[scarce[zone]]] / 4)
    collisions, volume, moments = pooled.T[:2], pooled[:, 2], pooled.T[3:]
    speed = _divided(np.linalg.norm(moments[MOMENTUM:STRESS], axis=0), moments[MASS])
    square = _divided(moments[STRESS : STRESS + 3].sum(axis=0), moments[MASS]) - speed**2
    thermal = np.sqrt(np.maximum(square, 0) / dimensions)
    return ZoneGas(
        density=_divided(weight * moments[COUNT], samples * volume),
        collision_rate=_divided(2 * collisions[COLLISION_COUNT], moments[COUNT]),
        mean_speed=thermal * mean_relative_speed(1.0, 2.0, dimensions),
        speed=speed,
        partner_distance=_divided(collisions[SEPARATION_SUM], collisions[COLLISION_COUNT], np.nan),
    )


def _divided(above: Floats, below: Floats, otherwise: float = 0.0) -> Floats:
    return np.divide(above, below, out=np.full(len(below), otherwise), where=below > 0)


def surface_distances(tree: ZoneTree, setup: Setup) -> tuple[Floats, float]:
    """About how far each zone is from an obstacle or a diffuse wall, and the longest one's size."""
    distances, sizes = [], [shape.chord for shape in setup.obstacles.values()]
    if (touched := touched_zones(tree, setup)).any():
        away, nearest = KDTree(tree.centres[touched]).query(tree.centres)
        reaches = np.linalg.norm(tree.widths[:, tree.divided], axis=1) / 2
        distances.append(np.maximum(away - reaches - reaches[touched][nearest], 0))
    longest = float(tree.sides[tree.divided].max())
    for axis, side, *_ in setup.diffuse_walls():
        gap = tree.sides[axis] - tree.high[:, axis] if side else tree.low[:, axis]
        distances.append(np.hypot(np.maximum(gap, 0), _beyond_box(tree)))
        sizes.append(longest)
    if not distances:  # so that the free path is resolved everywhere
        return _beyond_box(tree), longest
    return np.min(distances, axis=0), min(max(sizes), longest)


def _beyond_box(tree: ZoneTree) -> Floats:
    """How far each zone is from the box."""
    return np.linalg.norm(np.maximum(-tree.high, tree.low - tree.sides).clip(0), axis=1)


def _vessel_coarsening(tree: ZoneTree, free_path: Floats | float) -> Floats:
    return np.minimum(1 + _beyond_box(tree) / (_VESSEL_PATHS * free_path), _VESSEL_COARSENING)


def coarsening(grid: RefinedGrid, gas: ZoneGas) -> Floats:
    """The factor by which each zone's cells and step may exceed those that its free path asks for.

    It is above 1 only in a vessel, and in supersonic gas beyond the boundary layers, where
    viscosity merely sets the thickness of shocks.
    """
    distance, size = surface_distances(grid.tree, grid.setup)
    mach = _divided(gas.speed, _SOUND_SPEED * gas.mean_speed)
    # A laminar boundary layer is about 2 sqrt(size * free path / Mach number) thick.
    layer_squared = 4 * size * _divided(gas.free_path, mach, np.inf)
    widest = _divided(_CELL_IN_DISTANCES * distance, CELL_IN_PATHS * gas.free_path)
    factor = np.minimum(_divided(distance**2, layer_squared), widest)
    return np.where(
        mach > _SUPERSONIC, np.maximum(factor, 1.0), _vessel_coarsening(grid.tree, gas.free_path)
    )


class Choice(NamedTuple):
    """A grid, with the weight in a zone of scale 1, and the particles that it will then hold."""

    grid: RefinedGrid
    weight: float
    particles: float


def uniform_grid(
    setup: Setup,
    box: Floats,
    cells: Indices,
    species: Sequence[MolecularSpecies],
    free_path: float,
    time_step: float,
) -> RefinedGrid:
    """At least so many `cells` at scale 1 in the box, and coarser ones in its vessels.

    `free_path` is that of the densest gas.
    """
    cells = np.append(cells, 1)[:3]
    across = -(-cells // _MOST_UNIFORM_ROOTS)
    divided = sorted({*setup.varying_axes, *np.flatnonzero(cells > 1).tolist()})
    tree = with_vessels(ZoneTree.of_counts(box.tolist(), -(-cells // across), divided), setup)
    hottest = max(each.temperature for each in setup.feeds)
    speed = mean_relative_speed(hottest, min(it.mass for it in species), len(box)) / math.sqrt(2)
    flights = STEP_IN_COLLISION_TIMES * free_path * _vessel_coarsening(tree, free_path)
    flights = np.minimum(flights, _beyond_box(tree))
    scales = np.rint(np.maximum(flights / (speed * time_step), 1.0))
    counts = np.rint(across / scales[:, None] ** (1 / len(divided))).clip(1).astype(np.int64)
    return RefinedGrid(setup, tree, counts, scales)


def first_grid(
    setup: Setup, box: Floats, particles: int, weight: float, scale: float, free_path: float
) -> Choice:
    """A first grid for a gas of so many `particles` of this `weight`, at one `scale` in the box.

    Zones shrink towards a small body. Any vessels take their share of the particles.
    """
    sizes = [shape.chord for shape in setup.obstacles.values()] or [box[setup.varying_axes].max()]
    flight = min(STEP_IN_COLLISION_TIMES * free_path, _FLIGHT_IN_DISTANCES * max(sizes) / 3)
    margin = max((each.depth for each in Vessel.among(setup.walls).values()), default=0.0)
    roots = ZoneTree.of_roots(box.tolist(), setup.varying_axes, margin, flight)
    tree, count = with_vessels(roots, setup), 0
    while count < len(tree) < _MOST_FIRST_ZONES:
        distance, size = surface_distances(tree, setup)
        wide = tree.widths[:, tree.divided].max(axis=1) > np.maximum(distance, size / 3)
        count, tree = len(tree), tree.split(wide)
    growth = np.rint(1 + _FIRST_VESSEL_GROWTH * _beyond_box(tree) / (margin or 1.0))
    volumes = tree.widths.prod(axis=1) * ring_factors(tree, setup) / growth
    in_vessels = regions_at(regions_of(tree, setup), tree.centres) > 0
    thinning = three_digits(1 + volumes[in_vessels].sum() / box.prod())
    filled = growth * (FEWEST_PER_CELL * thinning * box.prod() / particles)
    cells = _cells_across(tree, _cell_width(tree, setup, filled))
    grid = RefinedGrid(setup, tree, cells, scale * growth)
    return Choice(grid, weight * thinning / scale, particles)


def refined(old: RefinedGrid, gas: ZoneGas, time_step: float, refinement: float) -> Choice:
    """The grid that suits the `gas`, with cells and steps `refinement` times as fine as usual."""
    widths, steps = _wanted(old, gas, refinement)
    tree, axes = old.tree, int(old.tree.divided.sum())
    real = gas.density * old.open_volumes
    volumes = widths**axes * _depths(tree, old.setup)
    weights = np.where(real > 0, _local_density(gas, real), np.inf) * volumes / FEWEST_PER_CELL
    longest_steps, (ratio, steps) = steps, _weight_per_time(real, weights, steps)
    wanted = float(np.sum(real / steps)) / ratio
    share = refinement**axes
    fewest, most = max(FEWEST * share, FEWEST_COARSE), MOST_REFINED * share
    particles = max(min(wanted, max(most, wanted / WIDEST_REFINED[axes] ** axes)), fewest)
    ratio *= wanted / particles or 1.0
    for _ in range(3 * (particles > wanted > 0)):  # with particles to spare, fewer steps are cut
        steps = np.clip(weights / ratio, longest_steps / _SLOWEST, longest_steps)
        ratio = float(np.sum(real / steps)) / particles

    def cell_widths(tree: ZoneTree, density: Floats, steps: Floats, widths: Floats) -> Floats:
        each = _cell_width(tree, old.setup, _divided(ratio * steps, density, np.inf))
        return np.clip(widths, *(each * n ** (1 / axes) for n in (FEWEST_PER_CELL, _MOST_PER_CELL)))

    new = _tree_for(
        old, cell_widths(tree, gas.density, steps, widths), steps * (gas.speed + gas.mean_speed)
    )
    zone, former = new.overlaps(tree)
    new_volumes, volumes = (
        it.widths.prod(axis=1) * ring_factors(it, old.setup) for it in (new, tree)
    )
    shares = np.minimum(new_volumes[zone] / volumes[former], 1)
    held, volume = (
        np.bincount(zone, shares * it[former]).astype(float) for it in (real, old.open_volumes)
    )
    steps, widths = (_least(zone, it[former]) for it in (steps, widths))
    cells = _cells_across(new, cell_widths(new, _divided(held, volume), steps, widths))
    # Cells that were rounded to narrower ones get their particles back from a shorter step.
    per_step = _divided(held, volume) * new_volumes / cells.prod(axis=1) / ratio
    filling = np.clip(per_step / (0.8 * FEWEST_PER_CELL), steps / 2, steps)
    steps = np.where(cells.max(axis=1) > 1, filling, steps)
    # Rounded, so that the last bits of the processor's powers do not reach the run.
    fractions, exponents = np.frexp(steps / time_step)
    grid = RefinedGrid(old.setup, new, cells, np.ldexp(np.rint(64 * fractions) / 64, exponents))
    return Choice(grid, three_digits(ratio * time_step), float(np.sum(held / steps)) / ratio)


def _local_density(gas: ZoneGas, real: Floats) -> Floats:
    """The density around each zone's particles, which a wall may keep to a small part of it.

    Their free path shows that, as its product with the density varies only with the temperature.
    """
    known = (real > 0) & np.isfinite(gas.free_path) & (gas.free_path > 0)
    if not known.any():
        return gas.density
    products = gas.density[known] * gas.free_path[known]
    usual = np.quantile(products, 0.5, weights=real[known], method="inverted_cdf")
    return np.maximum(gas.density, _divided(np.full(len(real), usual / 4), gas.free_path))


def _wanted(grid: RefinedGrid, gas: ZoneGas, refinement: float) -> tuple[Floats, Floats]:
    """The widest cells and the longest step that each zone allows."""
    (distance, size), tree = surface_distances(grid.tree, grid.setup), grid.tree
    factor, longest = coarsening(grid, gas) / refinement, tree.sides[tree.divided].max()
    flight = np.minimum(_FLIGHT_IN_DISTANCES * np.maximum(distance, size / 3), longest / 10)
    flight = np.maximum(flight, _beyond_box(tree))
    speed = np.where(gas.density > 0, gas.speed + gas.mean_speed, 0.0)
    speed = np.where(speed > 0, speed, speed.max())
    widths = np.where(gas.free_path < longest, CELL_IN_PATHS * gas.free_path * factor, np.inf)
    steps = _divided(STEP_IN_COLLISION_TIMES * factor, gas.collision_rate, np.inf)
    steps = np.minimum(steps, flight / speed / max(refinement, 1))
    pairs = np.array(tree.neighbours)
    own, other = gas.density[pairs]
    zone, neighbour = pairs[:, (other > 0) & (own > other / _STEEPEST)]
    for values in (widths, steps) * 2:  # since a shock moves as the grid changes
        np.minimum.at(values, zone, _GRADING * values[neighbour])
    return widths, steps


def _weight_per_time(real: Floats, weights: Floats, steps: Floats) -> tuple[float, Floats]:
    """The ratio of weight to step, which all zones share, and the steps that go with it.

    Zones allow at most these `weights` and `steps`. A low ratio costs particles where the step
    sets the weight, and a high one costs steps elsewhere. This one minimises their product.
    """
    allowed, needed = weights / steps, real / weights
    if not needed.any():  # the gas hardly collides
        return float(np.sum(real / steps)) / FEWEST, steps

    def cost(ratio: float) -> float:
        particles = np.sum(np.maximum(real / (ratio * steps), needed))
        return float(particles * np.sum(needed * np.maximum(ratio / allowed, 1)))

    tried = np.geomspace(allowed.min(), allowed[needed > 0].max(), 100)
    ratio = min(tried.tolist(), key=cost)
    return ratio, np.clip(weights / ratio, steps / _SLOWEST, steps)


def _tree_for(old: RefinedGrid, cell_widths: Floats, flights: Floats) -> ZoneTree:
    """Halve the roots until each zone is a few cells wide, or as narrow as the flights in a step.

    `cell_widths` and `flights` are by `old` zone.
    """
    divided = np.flatnonzero(old.tree.divided).tolist()
    tree, count = old.tree.only_roots(), 0
    while len(tree) > count:
        zone, former = tree.overlaps(old.tree)
        widths = tree.widths[:, divided].max(axis=1)
        across = widths / _least(zone, cell_widths[former])
        at_surface = touched_zones(tree, old.setup)
        for axis, side, *_ in old.setup.diffuse_walls():
            at_surface |= np.abs(tree.centres - side * tree.sides)[:, axis] < tree.widths[:, axis]
        at_surface &= in_box(tree)
        at_surface |= (tree.indices[:, 1] == 0) & old.setup.geometry.axisymmetric
        most = np.where(at_surface, _CELLS_ACROSS_AT_SURFACE, _CELLS_ACROSS[len(divided)])
        most[widths < 3 * _least(zone, flights[former])] = 2 * _CELLS_ACROSS[len(divided)]
        count, tree = len(tree), tree.split(across > most)
    return tree


def _least(groups: Indices, values: Floats) -> Floats:
    least = np.full(groups.max() + 1, np.inf)
    np.minimum.at(least, groups, values)
    return least


def _depths(tree: ZoneTree, setup: Setup) -> Floats:
    """The volume of a cell in each zone, over its widths along the axes that are divided."""
    return tree.sides[~tree.divided].prod() * ring_factors(tree, setup)


def _cell_width(tree: ZoneTree, setup: Setup, volumes: Floats) -> Floats:
    """The width of cells of these `volumes`, along the axes that are divided."""
    return np.asarray((volumes / _depths(tree, setup)) ** (1 / tree.divided.sum()))


def _cells_across(tree: ZoneTree, cell_widths: Floats) -> NDArray[np.int64]:
    counts = np.ceil(tree.widths / cell_widths[:, None] - _OVERFILL).clip(1, 4 * _CELLS_ACROSS[1])
    return np.where(tree.divided, counts, 1).astype(np.int64)
