"""Generating a state from a plan and a seed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from simcore.initial.fitting import fit_error
from simcore.initial.open_space import scatter_points
from simcore.initial.plan import GasPlan
from simcore.initial.planning import plan_gas
from simcore.initial.velocities import draw_velocities
from simcore.model.bodies import Shape
from simcore.model.state import Floats, State
from simcore.model.velocities import streams


def gas(
    particles: int,
    packing_fraction: float | None = None,
    *,
    box: float | Iterable[float] | None = None,
    temperature: float = 1.0,
    radius: float = 0.5,
    mass: float = 1.0,
    dimensions: int = 2,
    periodic: bool | Iterable[bool] = False,
    seed: int | Sequence[int] = 1,
    placement: str = "uniform",
    velocities: str = "maxwell",
    species: Mapping[str, Mapping[str, Any]] | None = None,
    corner_fraction: float = 0.5,
    aspect: Iterable[float] | None = None,
    region: Mapping[str, Any] | None = None,
    obstacles: Mapping[str, Shape] | None = None,
    stream: Iterable[float] | None = None,
    polydispersity: float = 0.0,
) -> State:
    """Hard particles that do not overlap, at exactly `temperature` (an energy: k = 1).

    Give `box`, or `packing_fraction` (0.1 by default) with the relative side lengths in `aspect`.
    `box` and `periodic` are one value or one per axis. Momentum along periodic axes is zero.

    `placement` is one of
    - "uniform": disordered, by random insertion or by compression. Above the melting density (0.72
      for disks, 0.543 for spheres) equal particles, which are then a crystal, start as "lattice";
    - "corner": the same, within `corner_fraction` of each side;
    - "hexagonal" (2D) or "fcc" (3D): the crystal that best fits the box, with any vacancies;
    - "compressed": disordered, grown from a dilute gas, to about 0.8 in 2D and 0.6 in 3D;
    - "lattice": near the sites of whichever lattice gives the particles the most room.

    The particles keep clear of `obstacles`, and within a `region` such as {"x": (0, 100)}.
    `velocities` is "maxwell", "equal_speed", in 3D "bkw" (Bobylev, Krook and Wu's start), or
    "canonical": independent draws, whose energy and momentum are not adjusted. A `stream` is a
    velocity that is then added to all.
    `species` maps names to a `radius`, a `mass`, a `share` or a `count` of the particles, a
    `temperature` and a `region`. Particles come in that order of species. `polydispersity` spreads
    the radii of each evenly, with that standard deviation over their mean. `seed` is a whole
    number, or several.

    >>> state = gas(400, packing_fraction=0.3, temperature=2.0)
    >>> len(state), round(state.packing_fraction, 12), round(state.temperature, 12)
    (400, 0.3, 2.0)
    >>> gas(4, box=10, species={"big": {"radius": 1}, "small": {"share": 3}}).radius.tolist()
    [1.0, 0.5, 0.5, 0.5]
    """
    arguments = {key: value for key, value in locals().items() if key != "seed"}
    from simcore.initial.positions import place  # which loads numba

    plan = plan_gas(**arguments)
    for_positions, for_velocities = streams(seed)
    positions = place(plan, _radii(plan), for_positions)
    if positions is None:
        key = "packing_fraction" if box is None else "box"
        raise fit_error(plan, key, "they jam before they have grown to full size")
    return _state(plan, positions, for_velocities, species is not None)


def point_gas(
    particles: int,
    packing_fraction: float | None = None,
    *,
    seed: int | Sequence[int] = 1,
    **options: Any,
) -> State:
    """Like `gas`, for points that are placed independently and so may overlap, at any density.

    With `axisymmetric=True`, y is the distance from the x axis.
    """
    plan = plan_gas(particles, packing_fraction, excludes_volume=False, **options)
    for_positions, for_velocities = streams(seed)
    if plan.single_region and not plan.axisymmetric:
        positions = for_positions.random((plan.particles, plan.dimensions))
        positions *= plan.region
        positions += plan.regions[0].low
    else:
        positions = scatter_points(plan, for_positions)
    return _state(plan, positions, for_velocities, options.get("species") is not None)


def _radii(plan: GasPlan) -> Floats:
    if not plan.polydispersity:
        return np.repeat(plan.radii, plan.counts)
    ends = (
        (it, 2 * plan.moment(k, 1) - it, n)
        for k, (it, n) in enumerate(zip(plan.radii, plan.counts, strict=True))
    )
    return np.concatenate([np.linspace(*each) for each in ends])


def _state(plan: GasPlan, positions: Floats, random: np.random.Generator, named: bool) -> State:
    radius, mass = (
        values[0] if len(set(values)) == 1 else np.repeat(values, plan.counts)
        for values in (plan.radii, plan.masses)
    )
    if plan.polydispersity:
        radius = _radii(plan)
    velocities = draw_velocities(plan, random)
    if plan.stream:
        velocities += plan.stream
    species = np.repeat(plan.names, plan.counts) if named else None
    return State(positions, velocities, radius, plan.box, mass, plan.periodic, species=species)
