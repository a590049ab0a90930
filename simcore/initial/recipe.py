"""What a generated gas will be, worked out and checked without building it. Free of numpy."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, NamedTuple

from simcore import limits
from simcore.errors import RecipeError
from simcore.initial.grids import Grid, crystal_grid, roomiest_grid
from simcore.initial.regions import Region, region_of
from simcore.model.geometry import AXES, CLOSE_PACKING, ball_volume
from simcore.model.magnitudes import require_representable
from simcore.model.obstacles import Obstacle, checked_obstacles
from simcore.model.surfaces import numbers

CRYSTALS = {"hexagonal": 2, "fcc": 3}  # and the dimensions in which each exists
PLACEMENTS = ("uniform", "corner", *CRYSTALS, "compressed")
VELOCITIES = ("maxwell", "equal_speed", "bkw", "canonical")
DEFAULT_PACKING = 0.1
MOST_POLYDISPERSITY = 0.5  # at 0.577 the smallest radius would be 0
# Random insertion jams at 0.547 in 2D and 0.384 in 3D, and is slow well before that.
INSERTION_PACKING = {2: 0.45, 3: 0.27}

# Compression of a large gas jams at about these packing fractions.
_JAMMING = {2: 0.84, 3: 0.64}
# In a jammed gas, a pair of walls wastes a layer about this many diameters thick.
_WALL_LAYER = 0.19
# Past this many diameters along a side, doubles no longer resolve a particle.
_LONGEST_SIDE = 1e12


class Recipe(NamedTuple):
    """A gas, but for its random numbers. Particles are ordered by species."""

    particles: int
    dimensions: int
    box: tuple[float, ...]
    periodic: tuple[bool, ...]
    packing_fraction: float
    temperature: float
    placement: str
    velocities: str
    names: tuple[str, ...]  # this and the next five: one per species
    counts: tuple[int, ...]
    radii: tuple[float, ...]  # the largest
    masses: tuple[float, ...]
    temperatures: tuple[float | None, ...]  # where it has its own
    regions: tuple[Region, ...]
    obstacles: tuple[Obstacle, ...]
    stream: tuple[float, ...]  # empty for none
    polydispersity: float
    hard: bool
    grid: Grid | None = None  # a lattice in the region with room for every particle

    def moment(self, species: int, power: int) -> float:
        """The mean of this power of its radii, up to the third."""
        mean = self.radii[species] / widest(self.polydispersity, self.counts[species])
        return mean**power * _gain(self.polydispersity, self.counts[species], power)

    @property
    def equal_radii(self) -> bool:
        return len(set(self.radii)) == 1 and not self.polydispersity

    @property
    def plain(self) -> bool:
        """Whether the whole gas fills one empty `region`."""
        return not self.obstacles and len(set(self.regions)) == 1

    @property
    def region(self) -> tuple[float, ...]:
        return self.regions[0].sides

    @property
    def region_periodic(self) -> tuple[bool, ...]:
        return self.regions[0].wraps

    @property
    def region_packing(self) -> float:
        shrink = math.prod(side / part for side, part in zip(self.box, self.region, strict=True))
        return self.packing_fraction * shrink


def widest(polydispersity: float, count: int) -> float:
    """Over their mean, the largest of so many evenly spaced radii with that standard deviation."""
    return 1 + polydispersity * math.sqrt(3 * (count - 1) / (count + 1))


def _gain(polydispersity: float, count: int, power: int) -> float:
    return 1 + math.comb(power, 2) * polydispersity**2 * (count > 1)


def plan_gas(
    particles: int,
    packing_fraction: float | None = None,
    *,
    box: float | Iterable[float] | None = None,
    temperature: float = 1.0,
    radius: float = 0.5,
    mass: float = 1.0,
    dimensions: int = 2,
    periodic: bool | Iterable[bool] = False,
    placement: str = "uniform",
    velocities: str = "maxwell",
    species: Mapping[str, Mapping[str, Any]] | None = None,
    corner_fraction: float = 0.5,
    aspect: Iterable[float] | None = None,
    region: Mapping[str, Any] | None = None,
    obstacles: Mapping[str, Obstacle] | None = None,
    stream: Iterable[float] | None = None,
    polydispersity: float = 0.0,
    hard: bool = True,
) -> Recipe:
    """Check the arguments of `simcore.gas`, or with `hard=False` those of `point_gas`.

    >>> plan_gas(100, box=20.0).counts
    (100,)
    """
    particles = _whole("particles", particles, 1, limits.PARTICLES)
    dimensions = _whole("dimensions", dimensions, 2, 3)
    wraps = tuple(_flag(flag) for flag in _per_axis("periodic", periodic, dimensions))
    if particles == 1 and all(wraps):
        raise RecipeError("particles", "a fully periodic gas needs two particles or more")
    _check_choices(placement, velocities, dimensions, hard)
    names, counts, radii, masses = _species(
        species, particles, _positive("radius", radius), _positive("mass", mass)
    )
    # Lengths are in units of the largest radius here, so that no volume overflows.
    unit = max(radii)
    spread = _polydispersity(polydispersity)
    filled = sum(
        n * ball_volume(r / unit, dimensions) * _gain(spread, n, dimensions)
        for n, r in zip(counts, radii, strict=True)
    )
    density_key = "packing_fraction" if box is None else "box"
    if box is None:
        given = DEFAULT_PACKING if packing_fraction is None else packing_fraction
        packing = _positive("packing_fraction", given)
        shape = _lengths("aspect", 1.0 if aspect is None else aspect, dimensions)
        stretch = math.prod(side / min(shape) for side in shape)
        shortest = unit * (filled / packing / stretch) ** (1 / dimensions)
        sides = tuple(shortest * (side / min(shape)) for side in shape)
    elif packing_fraction is not None:
        raise RecipeError("box", "give packing_fraction or box, not both")
    elif aspect is not None:
        raise RecipeError("aspect", "aspect goes with packing_fraction; box has its own shape")
    else:
        sides = _lengths("box", box, dimensions)
        packing = filled * math.prod(unit / side for side in sides)
    if not all(0 < side / unit < 1e150 for side in sides) or not 0 < packing < math.inf:
        raise RecipeError(density_key, f"{density_key} gives a box too extreme to represent")

    temperature = _positive("temperature", temperature)
    require_representable(max(sides), math.sqrt(temperature) / math.sqrt(min(masses)), min(masses))

    fraction = _positive("corner_fraction", corner_fraction)
    if fraction > 1:
        raise RecipeError("corner_fraction", f"corner_fraction must be at most 1, not {fraction:g}")
    fraction = fraction if placement == "corner" else 1.0
    own = [(species or {}).get(name, {}) for name in species or names]
    corner = {axis: (0.0, fraction * side) for axis, side in zip(AXES, sides, strict=False)}
    if placement == "corner" and (region is not None or any("region" in each for each in own)):
        raise RecipeError("region", "give a region or placement 'corner', not both")
    shared = region_of(corner if region is None else region, sides, wraps, "region")
    recipe = Recipe(
        particles=particles,
        dimensions=dimensions,
        box=sides,
        periodic=wraps,
        packing_fraction=packing,
        temperature=temperature,
        placement=placement,
        velocities=velocities,
        names=names,
        counts=counts,
        radii=tuple(r * widest(spread, n) for n, r in zip(counts, radii, strict=True)),
        masses=masses,
        temperatures=tuple(
            _positive("species", each["temperature"], f"temperature of species {name!r}")
            if "temperature" in each
            else None
            for name, each in zip(names, own, strict=True)
        ),
        regions=tuple(
            region_of(each["region"], sides, wraps, f"species.{name}.region")
            if "region" in each
            else shared
            for name, each in zip(names, own, strict=True)
        ),
        obstacles=tuple(checked_obstacles(obstacles, dimensions).values()),
        stream=_stream(stream, dimensions),
        polydispersity=spread,
        hard=hard,
    )
    if recipe.plain:
        confined = region is not None or "region" in own[0]
        return _fitted(recipe, "region" if confined else density_key) if hard else recipe
    if placement not in ("uniform", "corner"):
        raise RecipeError(
            "placement",
            f"placement {placement!r} needs one region for all, and no obstacles: use uniform",
        )
    from simcore.initial.clearing import require_room

    require_room(recipe)
    return recipe


def _fitted(recipe: Recipe, key: str) -> Recipe:
    """Add a lattice if one has room, and refuse particles that no method can place."""
    diameter = 2 * max(recipe.radii)
    if max(recipe.box) > _LONGEST_SIDE * 2 * min(recipe.radii):
        raise RecipeError(key, f"{key} gives a side of more than {_LONGEST_SIDE:g} diameters")
    if min(recipe.region) <= diameter:
        raise cannot_fit(recipe, key, f"a side is no longer than the diameter, {diameter:g}")
    densest = CLOSE_PACKING[recipe.dimensions] if recipe.equal_radii else 1.0
    if recipe.region_packing >= densest:
        raise cannot_fit(recipe, key, f"no arrangement is denser than {densest:.4g}")

    if recipe.placement in CRYSTALS:
        grid = crystal_grid(recipe.particles, recipe.region, recipe.region_periodic, diameter)
    else:
        grid = roomiest_grid(recipe.particles, recipe.region, recipe.region_periodic)
    reach = recipe.region_packing * (grid.diameter / diameter) ** recipe.dimensions
    if recipe.placement != "compressed" and grid.diameter > diameter:
        return recipe._replace(grid=grid)
    if recipe.placement in CRYSTALS:
        raise cannot_fit(recipe, key, f"the crystal that best fits this box reaches {reach:.4g}")
    jamming = _jamming(recipe, reach)
    if recipe.region_packing > jamming:
        reach = jamming if recipe.placement == "compressed" else max(reach, jamming)
        raise cannot_fit(recipe, key, f"{recipe.placement} placement reaches about {reach:.3g}")
    return recipe


def _jamming(recipe: Recipe, on_lattice: float) -> float:
    """An estimate, from trials, of the packing fraction to which compression can take this gas."""
    d, largest = recipe.dimensions, max(recipe.radii)
    volumes = [n * (r / largest) ** d for n, r in zip(recipe.counts, recipe.radii, strict=True)]
    # The diameter that has the mixture's ratio of volume to surface.
    typical = 2 * sum(volumes) / sum(v / r for v, r in zip(volumes, recipe.radii, strict=True))
    estimate = _JAMMING[d] * (1 - (d - 1) / (recipe.particles + 2))
    for side, wraps in zip(recipe.region, recipe.region_periodic, strict=True):
        estimate *= 1 if wraps else 1 - _WALL_LAYER * typical / side
    # A few large particles, or a narrow box, leave no arrangement much better than a lattice.
    giants = sum(n for n, r in zip(recipe.counts, recipe.radii, strict=True) if r == largest)
    few, narrow = (5, 4) if all(recipe.region_periodic) else (20, 6)
    if giants < few or min(recipe.region) < narrow * largest:
        grid = roomiest_grid(giants, recipe.region, recipe.region_periodic)
        estimate = min(estimate, recipe.region_packing * (grid.diameter / (2 * largest)) ** d)
    return max(estimate, min(on_lattice, _JAMMING[d]) / 2)


def cannot_fit(recipe: Recipe, key: str, reason: str) -> RecipeError:
    """The error for particles that have too little room."""
    what = "disks" if recipe.dimensions == 2 else "spheres"
    part = "region" if key == "region" else "corner" if recipe.region != recipe.box else "box"
    sides = " x ".join(f"{side:g}" for side in recipe.region)
    remedy = f"Enlarge the {key}" if key in ("box", "region") else "Lower packing_fraction"
    return RecipeError(
        key,
        f"{'there is no room: ' * (key == 'region')}"
        f"{recipe.particles:,} {what} cannot fit in a {part} of {sides}, "
        f"where their packing fraction is {recipe.region_packing:.4g}: {reason}. "
        f"{remedy}{' or raise corner_fraction' * (part == 'corner')}",
    )


def _check_choices(placement: str, velocities: str, dimensions: int, hard: bool) -> None:
    _choice("placement", placement, PLACEMENTS)
    _choice("velocities", velocities, VELOCITIES)
    if CRYSTALS.get(placement, dimensions) != dimensions:
        raise RecipeError(
            "placement", f"placement {placement!r} needs dimensions = {CRYSTALS[placement]}"
        )
    if not hard and placement not in ("uniform", "corner"):
        raise RecipeError(
            "placement", f"placement {placement!r} is for hard particles: use uniform or corner"
        )
    if velocities == "bkw" and dimensions != 3:
        raise RecipeError("velocities", "velocities 'bkw' needs dimensions = 3")


def _species(
    species: Mapping[str, Mapping[str, Any]] | None, particles: int, radius: float, mass: float
) -> tuple[tuple[str, ...], tuple[int, ...], tuple[float, ...], tuple[float, ...]]:
    """Names, counts, radii and masses."""
    if species is None:
        return ("all",), (particles,), (radius,), (mass,)
    if not isinstance(species, Mapping) or not species:
        raise RecipeError("species", "species must map one name or more to radius, mass and share")
    defaults = {"radius": radius, "mass": mass, "share": 1.0}
    rows = []
    for name, given in species.items():
        if not isinstance(given, Mapping):
            raise RecipeError("species", f"species {name!r} must map radius, mass and share")
        for key in given:
            _choice(
                "species", key, (*defaults, "temperature", "region"), f"a key of species {name!r}"
            )
        values = {**defaults, **given}
        rows.append([_positive("species", values[k], f"{k} of species {name!r}") for k in defaults])
    radii, masses, shares = zip(*rows, strict=True)
    weights = [share / max(shares) for share in shares]
    total = math.fsum(weights)
    quotas = [particles * weight / total for weight in weights]
    counts = [math.floor(quota) for quota in quotas]
    by_remainder = sorted(range(len(counts)), key=lambda i: counts[i] - quotas[i])
    for index in by_remainder[: particles - sum(counts)]:
        counts[index] += 1
    names = tuple(map(str, species))
    if 0 in counts:
        raise RecipeError(
            "species",
            f"the share of species {names[counts.index(0)]!r} rounds to none of the "
            f"{particles} particles: raise its share or the number of particles",
        )
    return names, tuple(counts), radii, masses


def _choice(key: str, value: Any, choices: tuple[str, ...], label: str = "") -> None:
    if not isinstance(value, str) or value not in choices:
        hint = "".join(f"; did you mean {c!r}?" for c in get_close_matches(str(value), choices, 1))
        raise RecipeError(
            key, f"{label or key} must be one of {', '.join(choices)}, not {value!r}{hint}"
        )


def _whole(key: str, value: Any, least: int, most: int) -> int:
    number: Any = value if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not least <= number <= most or number != int(number):
        raise RecipeError(
            key,
            f"{key} must be a whole number from {least} to the limit of {most:,}, not {value!r}",
        )
    return int(number)


def _positive(key: str, value: Any, label: str = "") -> float:
    number: Any = value if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not 0 < number < 1e308:
        raise RecipeError(key, f"{label or key} must be a finite positive number, not {value!r}")
    return float(number)


def _polydispersity(value: Any) -> float:
    number: Any = value if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not 0 <= number <= MOST_POLYDISPERSITY:
        raise RecipeError(
            "polydispersity",
            f"polydispersity must be a fraction from 0 to {MOST_POLYDISPERSITY}, not {value!r}",
        )
    return float(number)


def _stream(value: Any, dimensions: int) -> tuple[float, ...]:
    if value is not None and len(numbers(value)) != dimensions:
        raise RecipeError("stream", f"stream must be {dimensions} finite numbers, not {value!r}")
    return numbers(value)


def _flag(value: Any) -> bool:
    if not (isinstance(value, Integral) or hasattr(value, "dtype")) or value not in (False, True):
        raise RecipeError("periodic", f"periodic must be true or false, not {value!r}")
    return bool(value)


def _lengths(key: str, value: Any, dimensions: int) -> tuple[float, ...]:
    return tuple(_positive(key, side) for side in _per_axis(key, value, dimensions))


def _per_axis(key: str, value: Any, dimensions: int) -> tuple[Any, ...]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return (value,) * dimensions
    values = tuple(value)
    if len(values) != dimensions:
        raise RecipeError(
            key, f"{key} must be one value or one per axis ({dimensions}), not {len(values)} values"
        )
    return values
