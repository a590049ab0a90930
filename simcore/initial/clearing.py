"""Where particles start among obstacles, or with a region for each species."""

import math

import numpy as np
from numpy.typing import NDArray

from simcore.errors import RecipeError
from simcore.initial.recipe import INSERTION_PACKING, Recipe
from simcore.model.geometry import ball_volume
from simcore.model.shapes import blockers, point_radius
from simcore.model.state import Floats

_TRIALS = 20_000  # places, from which the open share of a region is estimated
_FEWEST_OPEN = 2  # of them


def centres(recipe: Recipe, species: int) -> tuple[Floats, Floats]:
    """The low corner and the sides of the box in which the centres of a species may be."""
    region = recipe.regions[species]
    margin = recipe.radii[species] * recipe.hard * ~np.array(region.wraps)
    return region.low + margin, region.sides - 2 * margin


def are_clear(recipe: Recipe, species: int, places: Floats) -> NDArray[np.bool_]:
    """Of the obstacles."""
    box = np.array(recipe.box)
    radius = recipe.radii[species] * recipe.hard + 2 * point_radius(box)
    return blockers(recipe.obstacles, box, recipe.periodic, places, radius) < 0


def scattered(recipe: Recipe, random: np.random.Generator) -> Floats:
    """Points, each independent of the others."""
    found = []
    for species, missing in enumerate(recipe.counts):
        low, sides = centres(recipe, species)
        while missing:
            places = low + sides * random.random((missing + 1000, recipe.dimensions))
            found.append(places[are_clear(recipe, species, places)][:missing])
            missing -= len(found[-1])
    return np.concatenate(found)


def on_sites(recipe: Recipe, random: np.random.Generator) -> Floats | None:
    """On the clear sites of one close-packed lattice, as wide as the gas allows. Else None."""
    for stretch in (1.3, 1.2, 1.12, 1.06, 1.02, 1.001):
        sites, found = _sites(recipe, stretch * 2 * max(recipe.radii)), {}
        free = np.ones(len(sites), bool)
        by_size = sorted(
            range(len(recipe.counts)), key=lambda k: math.prod(recipe.regions[k].sides)
        )
        for species in by_size:
            low, sides = centres(recipe, species)
            within = np.flatnonzero(free & np.all((sites >= low) & (sites <= low + sides), axis=1))
            usable = within[are_clear(recipe, species, sites[within])]
            if len(usable) < recipe.counts[species]:
                break
            found[species] = random.choice(usable, recipe.counts[species], replace=False)
            free[found[species]] = False
        else:
            return sites[np.concatenate([found[species] for species in sorted(found)])]
    return None


def _sites(recipe: Recipe, spacing: float) -> Floats:
    """A hexagonal or face-centred lattice, stretched to fit what the regions span."""
    spans = [centres(recipe, species) for species in range(len(recipe.counts))]
    low = np.min([corner for corner, _ in spans], axis=0)
    high = np.max([corner + sides for corner, sides in spans], axis=0)
    pitches = (0.5, math.sqrt(0.75)) if recipe.dimensions == 2 else (math.sqrt(0.5),) * 3
    planes = []
    for axis, pitch in enumerate(pitches):
        length = high[axis] - low[axis]
        if length > recipe.box[axis] - 2 * max(recipe.radii) and recipe.periodic[axis]:
            count = max(int(recipe.box[axis] / (2 * pitch * spacing)) * 2, 1)
            planes.append((np.arange(count) + 0.5) * (recipe.box[axis] / count))
        else:
            count = int(length / (pitch * spacing)) + 1
            planes.append(
                low[axis] + length * (0.5 + (np.linspace(0, 1, count) - 0.5) * (1 - 1e-9))
            )
    if math.prod(map(len, planes)) > 200 * recipe.particles + 1e6:
        return np.empty((0, recipe.dimensions))
    indices = np.indices([len(each) for each in planes]).reshape(recipe.dimensions, -1)
    kept = indices[:, indices.sum(axis=0) % 2 == 0]
    return np.column_stack([each[index] for each, index in zip(planes, kept, strict=True)])


def require_room(recipe: Recipe) -> None:
    """Refuse a gas that random insertion may fail to place, unless a lattice has room for it."""
    key = "obstacles" if recipe.obstacles else "region"
    random, packings = np.random.default_rng(1), []
    for species, name in enumerate(recipe.names):
        low, sides = centres(recipe, species)
        places = low + sides * random.random((_TRIALS, recipe.dimensions))
        clear = np.count_nonzero(are_clear(recipe, species, places)) * bool(sides.min() > 0)
        if clear < _FEWEST_OPEN:
            who = f"species {name!r}" if len(recipe.names) > 1 else "the gas"
            raise RecipeError(key, f"there is no room for {who}: give it more open space")
        filled = recipe.counts[species] * ball_volume(recipe.radii[species], recipe.dimensions)
        packings.append(filled / (sides.prod() * clear / _TRIALS))
    low = np.array([region.low for region in recipe.regions])
    high = low + [region.sides for region in recipe.regions]
    overlap = np.all((low[:, None] < high) & (low < high[:, None]), axis=2)
    crowded = (overlap @ packings).max() > INSERTION_PACKING[recipe.dimensions]
    if recipe.hard and crowded and recipe.particles > 1 and on_sites(recipe, random) is None:
        raise no_room(recipe)


def no_room(recipe: Recipe) -> RecipeError:
    return RecipeError(
        "obstacles" if recipe.obstacles else "region",
        f"there is no room for the {recipe.particles:,} particles, at random or on a lattice, in "
        f"the space that is open to them: use fewer, or give them more",
    )
