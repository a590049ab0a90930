"""The balance between outgassing and pumping, which sets a chamber's density and its time scale."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from simcore.config.experiment import Experiment
from simcore.engines.dsmc import resolution, spec
from simcore.errors import InputError
from simcore.model.geometry import FACES
from simcore.model.magnitudes import significant, three_digits
from simcore.model.setup import Setup
from simcore.theory.kinetic import inflow_speed
from simcore.theory.molecules import Molecule, mean_free_path
from simcore.theory.scales import Scales

_POINTS = 2**15  # over all surfaces
_SAMPLE = 200  # of those, between which distances are taken
# A gas that hardly collides gets fewer particles, if so many residence times would take more
# particle-steps than this.
_RESIDENCES, _PARTICLE_STEPS, _FEWEST = 100, 4e8, 2000


class Balance(NamedTuple):
    """Estimates for each species."""

    rates: list[float]  # of outgassing, in particles per time and volume
    residences: list[float]  # the mean time until one leaves; infinite if none does

    @property
    def residence(self) -> float:
        """The longest finite residence time, or 0."""
        return max(filter(math.isfinite, self.residences), default=0.0)

    def density(self, time: float = math.inf) -> float:
        """About the number density that the outgassing has made after this `time`."""
        pairs = zip(self.rates, self.residences, strict=True)
        return math.fsum(rate * min(stay, time) for rate, stay in pairs if rate)


def balance_of(point: Experiment, scales: Scales) -> Balance:
    """The balance in the point's set-up. It is empty if no surface traps or gives off gas."""
    if not (setup := point.setup(scales)).exchanging_surfaces:
        return Balance([], [])
    if not point.file:
        setup.require_species(list(point.all_species()))
    gas, names = point.molecules(), list(point.all_species())
    if point.file:  # one mean species stands for those of the file
        gas, names = [gas[0]._replace(mass=scales.mass, radius=scales.moments[0])], []
    heat = setup.temperature or scales.temperature or 1.0
    return _balance(setup, tuple(scales.box), tuple(gas), tuple(names), heat)


@lru_cache(maxsize=8)
def _balance(
    setup: Setup, box: tuple[float, ...], gas: Sequence[Molecule], names: Sequence[str], heat: float
) -> Balance:
    """A particle stays for V / S, at a pumping speed S, and for its way to the pumps."""
    import numpy as np

    from simcore.model.bodies.cutting import gas_volume
    from simcore.model.bodies.surface_points import wet_points
    from simcore.model.bodies.throats import throat_length

    surfaces, volume = setup.named_surfaces, gas_volume(setup, box)
    walled = [axis for axis, wraps in enumerate(setup.periodic) if not wraps]
    closing = (*(name for name, (axis, _) in FACES.items() if axis in walled), *setup.obstacles)
    wet = dict(zip(closing, wet_points(setup, box, closing, _POINTS), strict=True))
    rates, apertures = np.zeros(len(gas)), np.zeros(len(gas))
    sources, sinks, rough = [], [], 0.0
    for name, surface in surfaces.items():
        own, is_open = wet[name], name in setup.reservoirs
        if names:
            stuck, fluxes = surface.stuck(names), surface.given_off(names, [it.share for it in gas])
        else:
            stuck, fluxes = [_mean(surface.sticking)], [_mean(surface.outgassing)]
        rates += np.array(fluxes) * np.sum(own.areas / own.temperatures) if any(fluxes) else 0.0
        apertures += own.areas.sum() * np.maximum(stuck, is_open)
        rough += own.areas.sum() * surface.accommodation * bool(surface.temperature)
        sources += [own] * surface.outgasses
        sinks += [own] * (is_open or surface.sticks)
    axes, way = setup.geometry.axes, 0.0
    chord = min(4 * volume / rough if rough else math.inf, max(box[:axes]))
    gap = chord  # the width of the passage that holds the gas back
    if sinks:
        way = 0.75 * _square_distance(sources, sinks, axes) / chord
    if sinks and setup.obstacles:
        depth = math.prod(box[2:]) if axes == 2 else None
        if setup.geometry.axisymmetric:
            walled, depth = [axis for axis in walled if axis == 0], None
        wait = throat_length([*wet.values()], sources or [*wet.values()], sinks, walled, depth)
        way, gap = way + wait, chord * min(chord / (wait or chord), 1.0)
    speeds = np.array([inflow_speed(0.0, heat, each.mass) for each in gas])
    viscous = 1.0  # the factor by which collisions raise the conductance
    for _ in range(8):
        with np.errstate(divide="ignore"):
            stays = volume / (apertures * speeds) + way / (speeds * viscous)
        found = Balance((rates / volume).tolist(), stays.tolist())
        if 0 < (density := found.density()) < math.inf:
            rarefaction = gap / mean_free_path(gas, density, heat, len(box))
            viscous = 1 + rarefaction / 12
    return found


def _mean(values: Any) -> float:
    return float(sum(values.values()) / len(values) if isinstance(values, dict) else values)


def _square_distance(sources: list[Any], sinks: list[Any], axes: int) -> float:
    """The mean square distance from the points that give off gas to the nearest that takes it."""
    import numpy as np

    if not all(any(len(each.places) for each in it) for it in (sources, sinks)):
        return 0.0
    start, end = (np.concatenate([each.places[:, :axes] for each in it]) for it in (sources, sinks))
    start, end = (it[:: len(it) // _SAMPLE + 1] for it in (start, end))
    return float(np.sum((start[:, None] - end) ** 2, axis=2).min(axis=1).mean())


def start_at_balance(point: Experiment) -> str:
    """Start a chamber that only outgassing feeds at about its steady density.

    Returns the key of a density that this has replaced, if there is one.
    """
    (key, given), written = point.given_density(), point.model_fields_set
    amounts = ("weight", "packing_fraction", *["particles"] * (not point.real))
    if not (point.exchanging_key and point.box and (given or written.isdisjoint(amounts))):
        return ""
    trial = point.model_copy(update={"particles": spec.MOST, "weight": 1.0})
    scales = trial.start_without_obstacles().scales
    if trial.setup(scales).feeds:
        return ""
    require_steady(trial, scales)
    found = balance_of(trial, scales)
    if not all(map(math.isfinite, found.residences)):  # a species stays as it was at the start
        return ""
    point.number_density, point.initial_pressure = significant(found.density(), 2), None
    return key if given else ""


def is_rare_chamber(point: Experiment, scales: Scales, setup: Setup) -> bool:
    """Whether the box is pumped, is fed by no open face, and is smaller than the free path."""
    pumped = setup.exchanging_surfaces and not setup.feeds
    return bool(pumped and spec.flow_scales(point, scales, setup).free_path > max(scales.sides))


def resolving_keys(point: Experiment, scales: Scales, setup: Setup) -> dict[str, Any]:
    """The `particles` at the start, and the cells and step if the usual ones would not suit."""
    found, duration = balance_of(point, scales), getattr(point, "duration", None)
    time = duration or 5 * max(found.residence, scales.crossing_time)
    growth = max(found.density(time) / scales.density, 1.0)
    full = scales._replace(weight=scales.weight * growth)
    count, flow = point.spec.particles_for(point, full, setup), spec.flow_scales(point, full, setup)
    keys: dict[str, Any] = {}
    if is_rare_chamber(point, full, setup):  # flights are exact, so the box does not limit the step
        flight = min(flow.free_path / resolution.STEPS_PER_LENGTH, min(scales.sides) / 2)
        keys["time_step"] = step = point.time_step or three_digits(flight / flow.speed)
        affordable = _PARTICLE_STEPS * step / (_RESIDENCES * min(found.residence or time, time))
        count = min(max(significant(affordable, 2), _FEWEST), spec.FEWEST)
    if growth > 2:
        key, least = point.given_density()[0], 10 * growth * len(found.rates) / count
        if least > 1:
            raise InputError(
                key,
                f"outgassing makes the gas about {growth:.1g} times as dense, which leaves too few "
                f"particles at the start: multiply this by {three_digits(1.1 * least):g} or more",
            )
        filled = full._replace(particles=round(count), weight=full.weight * full.particles / count)
        keys = point.spec.for_flow(point, filled, setup) | keys
    return keys | {"particles": count / growth}


def require_steady(point: Experiment, scales: Scales) -> None:
    """Refuse a gas that surfaces only give off, or only trap."""
    found, setup = balance_of(point, scales), point.setup(scales)
    if found.rates and not (setup.feeds or any(found.rates)):
        raise InputError(
            point.exchanging_key,
            "there is no steady state, as no `outgassing` or open face feeds the box: use "
            "`kind: transient`",
        )
    for name, rate, stay in zip(point.all_species(), found.rates, found.residences, strict=False):
        if rate and stay == math.inf:
            source = next(own for own, it in setup.exchanging_surfaces.items() if it.outgasses)
            raise InputError(
                f"{setup.key_of(source)}.outgassing",
                f"there is no steady state, as nothing removes {name or 'the gas'}: give a surface "
                f"a `sticking`, or open a face; or use `kind: transient`",
            )
