"""Where the molecules stop standing for a named gas: dissociation, and the ends of its table."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from simcore.errors import InputError
from simcore.model.magnitudes import significant
from simcore.theory import fitting, molecules
from simcore.theory.molecules import Molecule
from simcore.theory.scales import Scales
from simcore.theory.substances import BOLTZMANN, MIXTURES, MIXTURES_VALID, SUBSTANCES

if TYPE_CHECKING:
    from simcore.config.point import Point

_FREE_MOLECULAR = 0.2  # collisions on the way past a body, or through the box
_DISSOCIATED = 0.01  # the share of the molecules from which a flow is refused
_MISFIT = 0.05  # in the viscosity, from which a result is flagged


def _named(point: "Point") -> list[tuple[str, Molecule]]:
    names = (part.substance or point.substance for part in point.all_species().values())
    found = zip(names, point.molecules(), strict=True)
    return [(name, molecule) for name, molecule in found if name in SUBSTANCES]


def _hot_collisions(settled: "Point", scales: Scales, kelvin: float) -> float:
    """About how often a molecule collides at this temperature. In free-molecular flow, 0."""
    if settled.free_molecular:
        return 0.0
    gas, setup, heat = settled.molecules(), settled.setup(scales), BOLTZMANN * kelvin
    mass = molecules.mean_mass(gas)
    speed = math.sqrt(8 * heat / (math.pi * mass))
    rate = speed / molecules.mean_free_path(gas, 1.0, heat, 3)  # at unit density
    time = settled.simulated_time(scales, settled.unextended()) / settled.replicates
    if not setup.feeds:
        crossing = min(time, max(scales.walled_sides, default=math.inf) / speed)
        return rate * scales.density * time * (rate * scales.density * crossing > _FREE_MOLECULAR)
    found = 0.0
    for feed in setup.feeds:
        flow, sound = math.hypot(*feed.velocity or ()), math.sqrt(1.4 * feed.temperature / mass)
        bodies = [shape.chord for shape in setup.obstacles.values() if flow > sound]
        density = feed.number_density * molecules.shock_jump(max(flow / sound, 1), 1.4)[0]
        passing = max(bodies or scales.sides) / max(flow, sound)
        found = max(found, rate * density * min(time, passing))
    return found * (found > _FREE_MOLECULAR)


def require_no_dissociation(settled: "Point", scales: Scales) -> None:
    """Refuse a flow in which molecules would break up, unless its chemistry is `frozen`.

    The chance per collision is within a factor of a few of Park's rates for air.
    """
    if settled.chemistry or not settled.real:
        return
    hottest = settled.temperature_range(scales)[1]
    collisions, broken = _hot_collisions(settled, scales, hottest), 0.0
    for name, molecule in _named(settled):
        bond = SUBSTANCES[name].interior
        chance = min(bond.fragility * math.exp(-bond.dissociation / hottest), 0.1)
        broken -= molecule.share * math.expm1(-chance * collisions)
    if broken > _DISSOCIATED:
        raise InputError(
            "chemistry",
            f"the gas reaches about {significant(hottest, 2):,.0f} K, and collides often enough "
            f"there for roughly {significant(broken, 1):.0%} of it to dissociate. simcore has no "
            f"reactions, so its temperatures and heat loads would be too high. To run it all the "
            f"same, write `chemistry: frozen`",
        )


def range_warnings(settled: "Point", scales: Scales, measured: float) -> Iterator[str]:
    """A sentence for each fitted gas that departs from the real one. `measured` may be NaN."""
    if not settled.fit_range:
        return
    ends = [*settled.temperature_range(scales), *[measured] * bool(measured > 0)]
    low, high = min(ends), max(ends)
    if not _hot_collisions(settled, scales, high):
        return
    named = _named(settled)
    ranges = {name: SUBSTANCES[name].valid for name, _ in named}
    if settled.substance in MIXTURES and ranges.keys() == MIXTURES[settled.substance].keys():
        ranges = {settled.substance: MIXTURES_VALID[settled.substance]}
    for name, (least, most) in ranges.items():
        if low < 0.98 * least or high > 1.02 * most:
            reached = significant(high if high > 1.02 * most else low, 3)
            yield (
                f"The gas reaches about {reached:,g} K, but {name} is tested only from {least:,} "
                f"to {most:,} K: its transport and heat capacity are extrapolated."
            )
    for name, molecule in named:
        if (off := fitting.viscosity_misfit(SUBSTANCES[name], molecule, (low, high))) > _MISFIT:
            yield (
                f"Between {significant(low, 3):,g} and {significant(high, 3):,g} K, the molecule's "
                f"viscosity is up to {off:.0%} from that of {name}. Give the temperatures that "
                f"matter most as `fit_range`."
            )
