"""Refuse a set-up that has no steady state."""

from simcore.errors import InputError
from simcore.model.faces import MassFlow, ScheduledWall
from simcore.model.geometry import AXES
from simcore.model.setup import Setup


def _refuse(key: str, reason: str) -> None:
    raise InputError(key, f"there is no steady state, as {reason}: use `kind: transient`")


def require_steady_state(setup: Setup) -> None:
    for name in ScheduledWall.among(setup.walls):
        _refuse(f"walls.{name}.schedule", "the wall follows a schedule")
    if setup.exchanges_particles:
        _require_steady_amount(setup)
        return
    for axis, piston in setup.pistons.items():
        key = f"walls.{AXES[axis]}_high.piston"
        weight = (piston.mass or 0.0) * (setup.gravity[axis] if setup.gravity else 0.0)
        if piston.driven and not piston.stop_at:
            _refuse(key, "the piston has no `stop_at`")
        if piston.mass and piston.force + weight >= 0:
            _refuse(key, "no negative `force` holds the piston back")
    _require_steady_energy(setup)


def _require_steady_amount(setup: Setup) -> None:
    if not (setup.feeds or setup.outgasses):
        _refuse("walls", "the gas escapes, and no face feeds the box")
    held = [it.mass_flow for it in MassFlow.among(setup.walls).values()]
    sealed = len(held) == len(setup.reservoirs) and not setup.exchanging_surfaces
    if sealed and abs(sum(held)) > 1e-9 * max(map(abs, held)):
        _refuse("walls", "the flows through the faces do not add up to 0")


def _require_steady_energy(setup: Setup) -> None:
    held = bool(setup.thermostat and setup.thermostat.temperature)
    drags = setup.obstacles or any(surface.is_rough for surface in setup.surfaces)
    if setup.falls_endlessly and not (setup.temperatures or (drags and (setup.inelastic or held))):
        _refuse("gravity", "the gas falls for ever, and no surface with a `temperature` cools it")
    if setup.agitated and not (setup.inelastic or setup.temperatures or held):
        key = "thermostat" if setup.thermostat else "shear_rate" if setup.shear_rate else "walls"
        _refuse(key, "the gas heats for ever, with no `restitution` below 1 to cool it")
    if setup.inelastic and not (setup.temperatures or setup.falls_endlessly or setup.agitated):
        surface = "obstacles" if setup.obstacles else "walls"
        key = "restitution" if setup.pair_law.inelastic else surface
        _refuse(
            key,
            "the gas cools for ever, and no `thermostat`, `shear_rate`, `oscillation` or surface "
            "with a `temperature` warms it",
        )
