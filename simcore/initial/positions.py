"""Where hard particles start."""

import numpy as np

from simcore.initial.grids import Grid, pitch
from simcore.initial.insertion import insert
from simcore.initial.recipe import CRYSTALS, Recipe
from simcore.model.state import Floats, State

# Random insertion jams at 0.547 in 2D and 0.384 in 3D, and is slow well before that.
_INSERTION_PACKING = {2: 0.45, 3: 0.27}
# Whether a small gas jams early is a matter of luck, and a fresh start is cheap.
_COMPRESSION_TRIES = 5
_COMPRESSED_PARTICLES = 1_000


def place(recipe: Recipe, radius: Floats, random: np.random.Generator) -> Floats | None:
    """Positions without overlaps, or None if every method jams."""
    grid = recipe.grid
    if grid and recipe.placement in CRYSTALS:
        return _sites(recipe, grid, random)
    dilute = recipe.region_packing <= _INSERTION_PACKING[recipe.dimensions]
    if recipe.placement != "compressed" and (dilute or not grid):
        box, periodic = np.array(recipe.region), np.array(recipe.region_periodic)
        if (positions := insert(radius, box, periodic, random)) is not None:
            return positions
    if grid:
        return _jittered_sites(recipe, grid, radius, random)
    return _compressed(recipe, radius, random)


def _sites(recipe: Recipe, grid: Grid, random: np.random.Generator) -> Floats:
    """Sites in random order, so that vacancies and species are spread evenly."""
    kept = np.ones(grid.planes, bool)
    if grid.staggered:
        for plane in np.indices(grid.planes, sparse=True):
            kept ^= plane % 2 == 1
    chosen = random.permutation(np.flatnonzero(kept))[: recipe.particles]
    positions = np.empty((recipe.particles, recipe.dimensions))
    for axis, plane in enumerate(np.unravel_index(chosen, grid.planes)):
        side, planes = recipe.region[axis], grid.planes[axis]
        spacing = pitch(side, planes, recipe.region_periodic[axis], grid.diameter)
        positions[:, axis] = side / 2 + spacing * (plane - (planes - 1) / 2)
    return positions


def _jittered_sites(
    recipe: Recipe, grid: Grid, radius: Floats, random: np.random.Generator
) -> Floats:
    """Each particle stays inside the ball of `grid.diameter` that is its own."""
    positions = _sites(recipe, grid, random)
    play = (grid.diameter / 2 - radius) / np.sqrt(recipe.dimensions)
    positions += play[:, None] * random.uniform(-1, 1, positions.shape)
    return np.where(recipe.region_periodic, positions % recipe.region, positions)


def _compressed(recipe: Recipe, radius: Floats, random: np.random.Generator) -> Floats | None:
    """Lubachevsky and Stillinger: insert shrunken particles, and let them grow as they move."""
    from simcore.engines.edmd.growth import grow

    box, periodic = np.array(recipe.region), np.array(recipe.region_periodic)
    loose = 0.7 * _INSERTION_PACKING[recipe.dimensions]
    shrink = min(0.9, (loose / recipe.region_packing) ** (1 / recipe.dimensions))
    for _ in range(np.clip(_COMPRESSED_PARTICLES // recipe.particles, 1, _COMPRESSION_TRIES)):
        while (positions := insert(shrink * radius, box, periodic, random)) is None:
            shrink *= 0.8
        velocities = random.standard_normal(positions.shape)
        small = State(positions, velocities, shrink * radius, box, periodic=periodic)
        try:
            return grow(small, radius).positions
        except ValueError:
            continue
    return None
