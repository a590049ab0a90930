"""The temperatures that a flow will have, from its keys. They are in the keys' own unit."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from simcore.model.geometry import AXES
from simcore.model.values import Keys, Vector, pairs_in
from simcore.theory import molecules, vibration
from simcore.theory.fitting import Range

# A stream that is colder than this share of its stagnation temperature is hypersonic, and its own
# viscosity then has no part in the flow.
_HYPERSONIC = 0.25


def heated_range(cold: float, hot: float) -> Range:
    """The temperatures that matter in a stream that is `cold`, and `hot` once stopped."""
    return max(cold, _HYPERSONIC * hot), hot


def stagnation(point: Any, temperature: float, speed: float) -> float:
    """The temperature of the gas once stopped, before its vibration has taken any heat."""
    gas = molecules.without_vibration(point.molecules())
    heat_capacity = point.boltzmann * (1 + molecules.heat_capacity(gas, 1.0))
    return float(temperature + molecules.mean_mass(gas) * speed**2 / (2 * heat_capacity))


def temperature_range(point: Any, start: float) -> Range:
    """The lowest and highest temperatures, for a gas that has `start` at first."""
    walls, bodies = point.given_walls(), list((point.obstacles or {}).values())
    gases = [(it.temperature or start, point.stream) for it in point.all_species().values()]
    feeds = [it.reservoir for it in walls.values() if it.reservoir]
    gases += [(it.temperature or start, it.velocity) for it in feeds]
    surfaces = [(each, it) for it in (*walls.values(), *bodies) for each in _temperatures(it)]
    surfaces += [(each, it) for it in walls.values() for each in it.scheduled_temperatures]
    velocities = {_parts(velocity) for _, velocity in gases}
    stopped = bool(bodies or surfaces) or len(velocities) > 1 or _meets_a_face(point)
    found = [*_settled(point, start), *_compressed(point, start)]
    if point.thermostat and point.thermostat.temperature:
        found.append(point.thermostat.temperature)
    for cold, velocity in gases:
        found += heated_range(
            cold, stagnation(point, cold, stopped * math.hypot(*_parts(velocity)))
        )
    for temperature, keys in surfaces:
        speed = math.hypot(*_parts(getattr(keys, "velocity", None)))
        found += temperature, stagnation(point, temperature, speed)
    return min(found), max(found)


def _parts(velocity: Vector | None) -> tuple[float, ...]:
    return velocity.parts(3, "") if velocity else (0.0, 0.0, 0.0)


def _temperatures(surface: Keys) -> Sequence[float]:
    """The values of a surface's `temperature`, which may be text of place,value pairs."""
    given = getattr(surface, "temperature", None)
    if isinstance(given, str):
        return [value for _, value in pairs_in(given)]
    return [given] if given else []


def _meets_a_face(point: Any) -> bool:
    """Whether the stream runs into a closed face."""
    opened = {
        *point.open_faces(),
        *(it for it, keys in point.given_walls().items() if keys.is_open),
    }
    flat = ["z"] * bool(point.planar)
    wraps = flat + [it for it in AXES if getattr(point.periodic, it, point.periodic)]
    moving = (axis for axis, part in zip(AXES, _parts(point.stream), strict=True) if part)
    return any(it not in wraps and not {f"{it}_low", f"{it}_high"} <= opened for it in moving)


def _settled(point: Any, start: float) -> Iterator[float]:
    """The temperature at which motion, rotation and vibration meet, if they start apart."""
    given = point.rotational_temperature, point.vibrational_temperature
    if not any(given):
        return
    gas, temperatures = point.molecules(), [point.boltzmann * (it or start) for it in (0, *given)]
    energy = molecules.energy(gas, *temperatures)
    ends = min(temperatures), max(temperatures)
    met = vibration.crossing(lambda at: molecules.energy(gas, at, at, at) - energy, *ends)
    yield met / point.boltzmann


def _compressed(point: Any, start: float) -> Iterator[float]:
    """The temperatures on the adiabat where pistons stop, and behind the shocks that they drive."""
    gas = molecules.without_vibration(point.molecules())
    gamma, ratio = molecules.heat_capacity_ratio(gas, 1.0), 1.0
    for face, keys in point.given_walls().items():
        if piston := keys.piston:
            side = getattr(point.box, face[0], point.box)
            ratio *= side / piston.stop_at if side and piston.stop_at else 1.0
            yield stagnation(point, start, gamma * max(-piston.speed, 0.0))
    if ratio != 1:
        yield start * ratio ** (gamma - 1)
