"""From a density or a pressure to the number of particles and their weight."""

import math
from typing import Any

from simcore import limits
from simcore.config import pumping
from simcore.config.experiment import Experiment
from simcore.errors import InputError
from simcore.initial.planning import plan_gas
from simcore.model.magnitudes import significant, three_digits
from simcore.theory.molecules import mean_free_path

_TRIAL = 10_000_000  # particles, so many that no species' share is rounded
THREADS, _THREADS_FROM = 4, 300_000


def sampling_key(point: Experiment, written: set[str]) -> str:
    """The key, if any, with which the user fixed the number of simulated particles.

    In reduced units, `particles` alone counts real particles, and so does not fix it.
    """
    density = point.real or point.number_density or point.initial_pressure
    keys = ("file", "oversampling", "weight", *["particles"] * bool(density))
    return next((key for key in keys if key in written and getattr(point, key)), "")


def _reservoirs_density(point: Experiment) -> float | None:
    """The mean density of the faces' reservoirs, which is the default initial density."""
    walls = point.given_walls()
    densities = [each.density(point.temperature, point.boltzmann) for each in walls.values()]
    if fed := [name for name, it in walls.items() if (it.mass_flow or 0) > 0]:
        trial = point.model_copy(update={"particles": _TRIAL})
        setup = trial.setup(trial.start_without_obstacles().scales)
        if len(setup.reservoirs) > len(fed):
            densities += [setup.reservoirs[name].number_density for name in fed]
    densities += [0.0 for face in point.open_faces().values() if face == "vacuum"]
    known = [density for density in densities if density is not None]
    return sum(known) / len(known) if any(known) else None


def choose_amount(point: Experiment) -> None:
    """Give `particles`, `weight` or the box the values that follow from the density."""
    (key, density), written = point.given_density(), set(point.model_fields_set)
    amounts = ("weight", "packing_fraction", *["particles"] * (not point.real))
    if density is None and written.isdisjoint(amounts):
        density = _reservoirs_density(point) if point.box else None
        key = "walls" if density else key
    if density is None:
        if point.real and written.isdisjoint(amounts):
            raise InputError(key, "is missing: a substance needs this or `initial_pressure`")
        return
    if point.packing_fraction is not None:
        raise InputError(key, "give this or `packing_fraction`, not both")
    packing = point.require_dilute(key, point.packing_at(density))
    weighted = not point.spec.deterministic
    if point.box is None:
        if point.real and "weight" not in written:  # a cube of one mean free path
            heat = point.boltzmann * point.temperature
            side = mean_free_path(point.molecules(), density, heat, 3)
            point.weight = three_digits(density * side**3 / point.particles)
        point.packing_fraction = packing / point.spec.weight(point)
        return
    if "particles" in written and (not weighted or "weight" in written):
        raise InputError(key, "follows from the `particles` in the `box`: leave one of them out")
    if not (real := density * _open_volume(point)) > 0:
        reason = "they leave no room for the gas. If their size is in other units, set `scale`"
        raise InputError("obstacles", reason)
    if "particles" not in written:
        count = real / point.spec.weight(point)
        if weighted and "weight" not in written:
            trial = point.model_copy(update={"particles": _TRIAL, "weight": real / _TRIAL})
            scales = trial.start_without_obstacles().scales
            count = point.spec.particles_for(point, scales, setup := trial.setup(scales))
            if setup.exchanging_surfaces:
                count = (keys := pumping.resolving_keys(trial, scales, setup)).pop("particles")
                vars(point).update(keys)
        if not 1 <= count <= limits.PARTICLES:
            remedy = "shrink the `box`, or thin the gas" if count > 1 else "enlarge the `box`"
            raise InputError(
                key,
                f"the gas needs about {count:.2g} particles, and the limits are 1 and "
                f"{limits.PARTICLES:,}: {remedy}",
            )
        point.particles = round(count)
    if weighted:
        point.weight = significant(real / point.particles, 9)
        if "threads" not in written and point.particles >= _THREADS_FROM:
            point.threads = THREADS


def _open_volume(point: Experiment) -> float:
    """The free volume in which the gas starts, summed over the species' distinct regions."""
    arguments: Any = point.gas_arguments() | {"particles": _TRIAL, "placement": "uniform"}
    plan = plan_gas(**arguments, excludes_volume=False)
    shapes = list(point.obstacles_in(plan.box, point.boltzmann).values())
    if not (shapes or plan.axisymmetric):
        return math.fsum(math.prod(region.sides) for region in set(plan.regions))
    from simcore.model.bodies.cutting import open_volume

    return math.fsum(
        open_volume(shapes, plan.box, plan.periodic, it, plan.axisymmetric)
        for it in set(plan.regions)
    )
