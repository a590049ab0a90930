"""Gases of equal inelastic particles, cooling or driven, and piles of them. Free of numpy."""

import math
from collections.abc import Sequence

from simcore.errors import InputError
from simcore.model.geometry import FACES
from simcore.model.roughness import INERTIA
from simcore.model.setup import Setup
from simcore.theory.equations_of_state import FLUID_LIMIT, rough_contact_value
from simcore.theory.scales import Scales
from simcore.theory.transport import enskog

RESTING = 0.02  # the least parting speed of grains that are pressed together, over sqrt(g d)
_SHEARED_SIDE = 5  # diameters, at least


def kurtosis(restitution: float, dimensions: int) -> float:
    """The first Sonine coefficient of the velocities (van Noije and Ernst, Granul. Matter 1, 57).

    >>> round(kurtosis(0.9, 2), 3)
    -0.027
    """
    e, d = restitution, dimensions
    return 16 * (1 - e) * (1 - 2 * e * e) / (9 + 24 * d + 8 * d * e - 41 * e + 30 * (1 - e) * e * e)


def loss_per_collision(restitution: float, dimensions: int) -> float:
    """The fall of ln T while each particle has one collision."""
    return (1 - restitution**2) * (1 + kurtosis(restitution, dimensions) / 4) / dimensions


def _packing(scales: Scales) -> float:
    return scales.packing_fraction * scales.sized


def cooling_rate(scales: Scales, restitution: float) -> float:
    """ζ in Haff's law, T = T0 / (1 + ζ t / 2)²."""
    collisions = scales.boltzmann_rate * rough_contact_value(_packing(scales), scales.dimensions)
    shape = 1 + 3 / 16 * kurtosis(restitution, scales.dimensions)
    return (1 - restitution**2) * shape * collisions / scales.dimensions


def critical_side(scales: Scales, restitution: float) -> float:
    """The side of a periodic box above which shear modes grow into vortices, and then clusters.

    The viscosity is Enskog's for elastic particles.
    """
    gas = scales.diameter / 2, scales.temperature, scales.mass
    viscosity = enskog(_packing(scales), scales.dimensions, *gas).viscosity
    inertia = scales.mass * scales.density * cooling_rate(scales, restitution)
    return 2 * math.pi * math.sqrt(2 * viscosity / inertia)


def kicked_kurtosis(restitution: float, dimensions: int) -> float:
    """The first Sonine coefficient under random kicks (van Noije and Ernst, as above).

    >>> round(kicked_kurtosis(0.8, 2), 4)
    -0.0135
    """
    e, d = restitution, dimensions
    below = 73 + 56 * d - 24 * d * e - 105 * e + 30 * (1 - e) * e * e
    return 16 * (1 - e) * (1 - 2 * e * e) / below


def kicked_temperature(scales: Scales, restitution: float, heating: float) -> float:
    """The temperature at which the cooling rate, times it, is the `heating`."""
    shape = 1 + 3 / 16 * kicked_kurtosis(restitution, scales.dimensions)
    contact = rough_contact_value(_packing(scales), scales.dimensions)
    rate = (1 - restitution**2) * shape * scales.boltzmann_rate * contact / scales.dimensions
    return float((heating * math.sqrt(scales.temperature) / rate) ** (2 / 3))


def effective_restitution(setup: Setup) -> float:
    """About the restitution of equal smooth particles that cool as fast, for time scales."""
    law, dimensions = setup.pair_law, len(setup.periodic)
    (beta, friction), inertia = law.roughness, INERTIA[dimensions]
    slip = (1 - beta**2 if friction == math.inf else min(friction, 1.0)) * (beta > -1)
    square = math.fsum(it * it for it in law.restitutions) / len(law.restitutions)
    return math.sqrt(max(square - (dimensions - 1) * slip * inertia / (1 + inertia), 0.0))


def driven_temperature(setup: Setup, scales: Scales) -> float:
    """About the steady temperature under a thermostat, a shear or vibrating walls; else 0."""
    if setup.thermostat and setup.thermostat.temperature:
        return setup.thermostat.temperature
    if not setup.agitated or (restitution := effective_restitution(setup)) == 1:
        return 0.0
    d, packing = scales.dimensions, min(_packing(scales), 0.99 * FLUID_LIMIT[scales.dimensions])
    unit = scales._replace(temperature=1.0, packing_fraction=packing)
    # The power that collisions take from unit volume, over the temperature to the power 3 / 2.
    loss, found = d / 2 * unit.density * cooling_rate(unit, restitution), [0.0]
    if setup.thermostat and setup.thermostat.heating:
        found.append(kicked_temperature(unit, restitution, setup.thermostat.heating))
    viscosity = enskog(packing, d, unit.diameter / 2, 1.0, unit.mass).viscosity
    found.append(viscosity * setup.shear_rate**2 / loss)
    for name, face in setup.walls.items():
        if face.oscillation[0]:  # gravity gathers the gas, which doubles its power on the floor
            axis, power = FACES[name][0], unit.density * math.sqrt(2 * unit.mass / math.pi)
            gathered = 2 if setup.gravity and setup.gravity[axis] else 1
            found.append(gathered * power * face.top_speed**2 / (loss * unit.box[axis]))
    return max(found)


def pressing_acceleration(setup: Setup, gas_mass: float) -> float:
    """The force with which gravity and free pistons press a gas onto surfaces, over its mass."""
    gravity = setup.gravity or (0.0,) * len(setup.periodic)
    held = (pull for pull, wraps in zip(gravity, setup.periodic, strict=True) if not wraps)
    weight = math.hypot(*(gravity if setup.obstacles else held))
    loads = (it.force + it.mass * gravity[axis] for axis, it in setup.pistons.items() if it.mass)
    return max([weight, *(-load / gas_mass for load in loads)])


def resting_rate(setup: Setup, scales: Scales) -> float:
    """About the collisions per grain and time, once inelastic grains have settled in a pile.

    Each contact passes on the weight above it, in impulses of the least parting speed.
    """
    pull = pressing_acceleration(setup, scales.mass * scales.particles * scales.weight)
    if not (setup.inelastic and pull):
        return 0.0
    if not scales.excludes_volume:  # points rest only on an inelastic surface
        lossy = any(surface.restitution < 1 for surface in setup.surfaces)
        return lossy * math.sqrt(pull / point_diameter(scales.box)) / RESTING
    gravity = setup.gravity or [float(k in setup.pistons) for k in range(scales.dimensions)]
    height = scales.box[max(range(scales.dimensions), key=lambda k: abs(gravity[k]))]
    layers = 1.5 * scales.packing_fraction * height / scales.diameter
    if setup.falls_endlessly:  # grains that flow are too warm to collide so often
        layers /= 5
    elif setup.obstacles:  # which gather and wedge the grains
        layers = 4 * layers + 20
    return (1 + min(layers, 5 * math.sqrt(layers))) * math.sqrt(pull / scales.diameter) / RESTING


def point_diameter(box: Sequence[float]) -> float:
    """The length that stands for a diameter, in the least parting speed of DSMC's points."""
    return max(box) / 100


def require_room_to_shear(setup: Setup, box: Sequence[float], diameter: float) -> None:
    if setup.shear_rate and min(box) < _SHEARED_SIDE * diameter:
        raise InputError(
            "shear_rate",
            f"a sheared box must be {_SHEARED_SIDE} of the largest diameters wide or more, and "
            f"this one has a side of {min(box) / diameter:.3g}: use more particles",
        )
