"""Checking the arguments of a gas, and planning it without building it. Free of numpy."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from simcore import limits
from simcore.errors import InputError
from simcore.initial.fitting import fit_in_region
from simcore.initial.plan import (
    CRYSTALS,
    DEFAULT_PACKING,
    MOST_POLYDISPERSITY,
    GasPlan,
    Placement,
    Velocities,
    largest_over_mean,
    moment_gain,
)
from simcore.initial.regions import region_of
from simcore.model.bodies import Shape
from simcore.model.bodies.shape import checked_obstacles
from simcore.model.geometry import AXES, Cartesian, ball_volume
from simcore.model.magnitudes import require_representable
from simcore.model.values import Count, NonNegative, Positive, checked, numbers

_Particles = Annotated[Count, Field(le=limits.PARTICLES)]
_Dimensions = Annotated[Count, Field(ge=2, le=3)]
_Polydispersity = Annotated[NonNegative, Field(le=MOST_POLYDISPERSITY)]
_Fraction = Annotated[Positive, Field(le=1)]
_Species = Annotated[Mapping[Any, Mapping[Any, Any]], Field(min_length=1)]
_SpeciesKey = Literal["radius", "mass", "share", "count", "temperature", "region"]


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
    obstacles: Mapping[str, Shape] | None = None,
    stream: Iterable[float] | None = None,
    polydispersity: float = 0.0,
    excludes_volume: bool = True,
    axisymmetric: bool = False,
) -> GasPlan:
    """Check the arguments of `simcore.gas`, or with `excludes_volume=False` those of `point_gas`.

    >>> plan_gas(100, box=20.0).counts
    (100,)
    """
    particles = checked("particles", particles, _Particles)
    dimensions = checked("dimensions", dimensions, _Dimensions)
    wraps = _per_axis("periodic", periodic, dimensions, Literal[True, False])
    if particles == 1 and all(wraps):
        raise InputError("particles", "a fully periodic gas needs two particles or more")
    _check_choices(placement, velocities, dimensions, excludes_volume)
    radius, mass = checked("radius", radius, Positive), checked("mass", mass, Positive)
    own = _checked_species({"all": {}} if species is None else species, radius, mass)
    radii, masses = (tuple(each[key] for each in own.values()) for key in ("radius", "mass"))
    counts = _apportion(particles, shares_of(particles, own))
    # Lengths are in units of the largest radius here, so that no volume overflows.
    unit = max(radii)
    spread = checked("polydispersity", polydispersity, _Polydispersity)
    filled = sum(
        n * ball_volume(r / unit, dimensions) * moment_gain(spread, n, dimensions)
        for n, r in zip(counts, radii, strict=True)
    )
    density_key = "packing_fraction" if box is None else "box"
    if box is None:
        given = DEFAULT_PACKING if packing_fraction is None else packing_fraction
        packing = checked("packing_fraction", given, Positive)
        shape = _per_axis("aspect", 1.0 if aspect is None else aspect, dimensions, Positive)
        stretch = math.prod(side / min(shape) for side in shape)
        shortest = unit * (filled / packing / stretch) ** (1 / dimensions)
        sides = tuple(shortest * (side / min(shape)) for side in shape)
    elif packing_fraction is not None:
        raise InputError("box", "give packing_fraction or box, not both")
    elif aspect is not None:
        raise InputError("aspect", "aspect goes with packing_fraction; box has its own shape")
    else:
        sides = _per_axis("box", box, dimensions, Positive)
        packing = filled * math.prod(unit / side for side in sides)
    if not all(0 < side / unit < 1e150 for side in sides) or not 0 < packing < math.inf:
        raise InputError(density_key, f"{density_key} gives a box too extreme to represent")

    temperature = checked("temperature", temperature, Positive)
    require_representable(max(sides), math.sqrt(temperature) / math.sqrt(min(masses)), min(masses))

    fraction = checked("corner_fraction", corner_fraction, _Fraction)
    fraction = fraction if placement == "corner" else 1.0
    confined = region is not None or any("region" in each for each in own.values())
    corner = {axis: (0.0, fraction * side) for axis, side in zip(AXES, sides, strict=False)}
    if placement == "corner" and confined:
        raise InputError("region", "give a region or placement 'corner', not both")
    shared = region_of(corner if region is None else region, sides, wraps, "region")
    if stream is not None and len(numbers(stream)) != dimensions:
        raise InputError("stream", f"stream must be {dimensions} finite numbers, not {stream!r}")
    plan = GasPlan(
        particles=particles,
        dimensions=dimensions,
        box=sides,
        periodic=wraps,
        packing_fraction=packing,
        temperature=temperature,
        placement=placement,
        velocities=velocities,
        names=tuple(own),
        counts=counts,
        radii=tuple(r * largest_over_mean(spread, n) for n, r in zip(counts, radii, strict=True)),
        masses=masses,
        temperatures=tuple(each.get("temperature") for each in own.values()),
        regions=tuple(
            region_of(each["region"], sides, wraps, f"species.{name}.region")
            if "region" in each
            else shared
            for name, each in own.items()
        ),
        obstacles=tuple(checked_obstacles(obstacles, Cartesian((False,) * dimensions)).values()),
        stream=numbers(stream),
        polydispersity=spread,
        excludes_volume=excludes_volume,
        axisymmetric=axisymmetric,
    )
    if plan.single_region:
        key = "region" if confined else density_key
        return fit_in_region(plan, key) if excludes_volume else plan
    if placement not in ("uniform", "corner", "lattice"):
        reason = "needs one region for all, and no obstacles: use uniform, or lattice"
        raise InputError("placement", f"placement {placement!r} {reason}")
    from simcore.initial.open_space import fit_in_open_space

    return fit_in_open_space(plan)


def _check_choices(placement: str, velocities: str, dimensions: int, excludes_volume: bool) -> None:
    checked("placement", placement, Placement)
    checked("velocities", velocities, Velocities)
    if (needed := CRYSTALS.get(placement, dimensions)) != dimensions:
        raise InputError("placement", f"placement {placement!r} needs dimensions = {needed}")
    if not excludes_volume and placement not in ("uniform", "corner"):
        reason = "is for hard particles: use uniform or corner"
        raise InputError("placement", f"placement {placement!r} {reason}")
    if velocities == "bkw" and dimensions != 3:
        raise InputError("velocities", "velocities 'bkw' needs dimensions = 3")


def _checked_species(species: Any, radius: float, mass: float) -> dict[str, dict[str, Any]]:
    """The keys of each species, with the default radius and mass filled in."""
    found = {}
    for name, given in checked("species", species, _Species).items():
        found[str(name)] = own = {"radius": radius, "mass": mass, **given}
        for key, value in given.items():
            if checked("species", key, _SpeciesKey, f"a key of species {name!r}") != "region":
                own[key] = checked(
                    "species",
                    value,
                    Count if key == "count" else Positive,
                    f"{key} of species {name!r}",
                )
    return found


def shares_of(particles: int, species: Mapping[str, Mapping[str, Any]]) -> dict[str, float]:
    """Each species' share. Those that have no `count` divide the particles that are left.

    >>> shares_of(100, {"a": {"count": 1}, "b": {"share": 2}, "c": {}})
    {'a': 1, 'b': 66.0, 'c': 33.0}
    """
    counts = {name: it["count"] for name, it in species.items() if it.get("count")}
    shares = {name: it.get("share", 1.0) for name, it in species.items() if name not in counts}
    if not counts:
        return shares
    if both := [name for name in counts if "share" in species[name]]:
        raise InputError(f"species.{both[0]}.count", "give this or `share`, not both")
    left = particles - sum(counts.values())
    if left < len(shares) or (left and not shares):
        wanted = f"{particles - left + len(shares):,}{' or more' * bool(shares)}"
        raise InputError("particles", f"is {particles:,}, but the species' counts need {wanted}")
    total = math.fsum(shares.values())
    return {name: counts.get(name) or left * shares[name] / total for name in species}


def _apportion(particles: int, shares: dict[str, float]) -> tuple[int, ...]:
    """The count of each species, by the method of largest remainders."""
    largest = max(shares.values())
    total = math.fsum(share / largest for share in shares.values())
    quotas = {name: particles * (share / largest) / total for name, share in shares.items()}
    counts = {name: math.floor(quota) for name, quota in quotas.items()}
    by_remainder = sorted(counts, key=lambda name: counts[name] - quotas[name])
    for name in by_remainder[: particles - sum(counts.values())]:
        counts[name] += 1
    if empty := [name for name, count in counts.items() if not count]:
        raise InputError(
            "species",
            f"the share of species {empty[0]!r} rounds to none of the "
            f"{particles} particles: raise its share or the number of particles",
        )
    return tuple(counts.values())


def _per_axis(key: str, value: Any, dimensions: int, annotation: Any) -> tuple[Any, ...]:
    value = value.tolist() if hasattr(value, "tolist") else value
    single = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
    values = (value,) * dimensions if single else tuple(value)
    if len(values) != dimensions:
        reason = f"must be one value or one per axis ({dimensions}), not {len(values)} values"
        raise InputError(key, f"{key} {reason}")
    return tuple(checked(key, each, annotation) for each in values)
