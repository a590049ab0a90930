"""Where particles start among obstacles, or with a region for each species."""

import math

import numpy as np
from numpy.typing import NDArray

from simcore.errors import InputError
from simcore.initial.plan import FEWEST_ORDERED, SEPARATION_PACKING, TRY_LATTICE, GasPlan
from simcore.model.bodies.primitives import blockers, point_radius
from simcore.model.geometry import ball_volume
from simcore.model.state import Floats
from simcore.theory.equations_of_state import MELTING

_TRIALS = 20_000  # places, from which the open share of a region is estimated
_FEWEST_OPEN = 2  # of them
_WASTED = 0.2  # the share of the layer along a surface that a jammed gas cannot use


def centre_bounds(plan: GasPlan, species: int) -> tuple[Floats, Floats]:
    """The low corner and the sides of the box in which the centres of a species may be."""
    region = plan.regions[species]
    margin = plan.radii[species] * plan.excludes_volume * ~np.array(region.wraps)
    return region.low + margin, region.sides - 2 * margin


def are_clear(plan: GasPlan, species: int, places: Floats) -> NDArray[np.bool_]:
    """Whether a particle of this species is clear of the obstacles at each of the `places`."""
    box = np.array(plan.box)
    radius = plan.radii[species] * plan.excludes_volume + 2 * point_radius(box)
    return blockers(plan.obstacles, box, plan.periodic, places, radius) < 0


def scatter_points(plan: GasPlan, random: np.random.Generator) -> Floats:
    """Place points independently, clear of the obstacles."""
    found = []
    for species, missing in enumerate(plan.counts):
        low, sides = centre_bounds(plan, species)
        while missing:
            places = low + sides * random.random((missing + 1000, plan.dimensions))
            if plan.axisymmetric:
                inner, outer = low[1], low[1] + sides[1]
                places[:, 1] = np.sqrt(inner**2 + (places[:, 1] - inner) * (inner + outer))
            found.append(places[are_clear(plan, species, places)][:missing])
            missing -= len(found[-1])
    return np.concatenate(found)


def place_on_sites(plan: GasPlan, random: np.random.Generator) -> Floats | None:
    """Place the particles on the widest close-packed lattice with enough clear sites, if any."""
    for stretch in (1.3, 1.2, 1.12, 1.06, 1.02, 1.001):
        sites, found = _sites(plan, stretch * 2 * max(plan.radii)), {}
        free = np.ones(len(sites), bool)
        by_size = sorted(range(len(plan.counts)), key=lambda k: math.prod(plan.regions[k].sides))
        for species in by_size:
            low, sides = centre_bounds(plan, species)
            within = np.flatnonzero(free & np.all((sites >= low) & (sites <= low + sides), axis=1))
            usable = within[are_clear(plan, species, sites[within])]
            if len(usable) < plan.counts[species]:
                break
            found[species] = random.choice(usable, plan.counts[species], replace=False)
            free[found[species]] = False
        else:
            return sites[np.concatenate([found[species] for species in sorted(found)])]
    return None


def _sites(plan: GasPlan, spacing: float) -> Floats:
    """A hexagonal or face-centred lattice, stretched to fit what the regions span."""
    spans = [centre_bounds(plan, species) for species in range(len(plan.counts))]
    low = np.min([corner for corner, _ in spans], axis=0)
    high = np.max([corner + sides for corner, sides in spans], axis=0)
    pitches = (0.5, math.sqrt(0.75)) if plan.dimensions == 2 else (math.sqrt(0.5),) * 3
    planes = []
    for axis, pitch in enumerate(pitches):
        length = high[axis] - low[axis]
        if length > plan.box[axis] - 2 * max(plan.radii) and plan.periodic[axis]:
            count = max(int(plan.box[axis] / (2 * pitch * spacing)) * 2, 1)
            planes.append((np.arange(count) + 0.5) * (plan.box[axis] / count))
        else:
            count = int(length / (pitch * spacing)) + 1
            shares = 0.5 + (np.linspace(0, 1, count) - 0.5) * (1 - 1e-9)
            planes.append(low[axis] + length * shares)
    if math.prod(map(len, planes)) > 200 * plan.particles + 1e6:
        return np.empty((0, plan.dimensions))
    indices = np.indices([len(each) for each in planes]).reshape(plan.dimensions, -1)
    kept = indices[:, indices.sum(axis=0) % 2 == 0]
    return np.column_stack([each[index] for each, index in zip(planes, kept, strict=True)])


def fit_in_open_space(plan: GasPlan) -> GasPlan:
    """Decide whether the gas starts on a lattice, and refuse one that no method can place."""
    effective, melting = open_packing(plan), MELTING[plan.dimensions]
    if not plan.excludes_volume or (effective <= melting and plan.placement != "lattice"):
        return plan
    # Centres keep a radius from every surface, so `effective` is above the true packing fraction.
    packing = open_packing(plan._replace(excludes_volume=False))
    crystalline = plan.placement == "lattice" or (packing > melting and plan.equal_radii)
    in_bulk = packing + _WASTED * (effective - packing)
    separable = plan.particles == 1 or in_bulk <= SEPARATION_PACKING[plan.dimensions]
    few = plan.particles < FEWEST_ORDERED and not separable
    if (crystalline or few) and place_on_sites(plan, np.random.default_rng(1)) is not None:
        return plan._replace(on_lattice=True)
    if separable and plan.placement != "lattice":
        return plan
    raise no_space_error(plan)


def open_packing(plan: GasPlan) -> float:
    """The particles' volume over that open to their centres, in the most crowded region."""
    key = "obstacles" if plan.obstacles else "region"
    random, packings = np.random.default_rng(1), []
    for species, name in enumerate(plan.names):
        low, sides = centre_bounds(plan, species)
        places = low + sides * random.random((_TRIALS, plan.dimensions))
        clear = np.count_nonzero(are_clear(plan, species, places)) * bool(sides.min() > 0)
        if clear < _FEWEST_OPEN:
            who = f"species {name!r}" if len(plan.names) > 1 else "the gas"
            raise InputError(key, f"there is no room for {who}: give it more open space")
        volume = ball_volume(1.0, plan.dimensions) * plan.moment(species, plan.dimensions)
        packings.append(plan.counts[species] * volume / (sides.prod() * clear / _TRIALS))
    low = np.array([region.low for region in plan.regions])
    high = low + [region.sides for region in plan.regions]
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    return float(np.dot((shared > 0).all(axis=2), packings).max())


def no_space_error(plan: GasPlan) -> InputError:
    """The error for particles that cannot be placed as asked."""
    ordered = plan.placement == "lattice"
    fits = not ordered and place_on_sites(plan, np.random.default_rng(1)) is not None
    how = "on a lattice" if ordered else "in disorder" if fits else "at random or on a lattice"
    return InputError(
        "obstacles" if plan.obstacles else "region",
        f"there is no room for the {plan.particles:,} particles, {how}, in the space that is "
        f"open to them: use fewer, or give them more{TRY_LATTICE * fits}",
    )
