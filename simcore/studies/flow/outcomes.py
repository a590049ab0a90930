"""Whether a set-up has a steady state, the results that it then has, and the main one."""

from collections.abc import Iterator, Sequence
from itertools import chain

from simcore.config.columns import Column, shared_columns
from simcore.errors import InputError
from simcore.initial.start import Start
from simcore.model.bodies.shape import original
from simcore.model.faces import MassFlow
from simcore.model.geometry import AXES
from simcore.model.setup import Setup
from simcore.studies.flow.bodies import bodies_in, exhaust_direction, stream_speed
from simcore.studies.flow.through_flow import through_flow
from simcore.theory.scales import Scales

_LOADS = ("drag", "lift", "drag_coefficient", "lift_coefficient")
_BODY_COLUMNS = (*_LOADS, "reference_area", "reference_length", "area_rule", "mirrored")


def require_steady_state(setup: Setup) -> None:
    def refuse(key: str, reason: str) -> None:
        raise InputError(key, f"there is no steady state, as {reason}: use `kind: transient`")

    if setup.exchanges_particles:
        if not (setup.feeds or setup.outgasses):
            refuse("walls", "the gas escapes, and no face feeds the box")
        held = [it.mass_flow for it in MassFlow.among(setup.walls).values()]
        sealed = len(held) == len(setup.reservoirs) and not setup.exchanging_surfaces
        if sealed and abs(sum(held)) > 1e-9 * max(map(abs, held)):
            refuse("walls", "the flows through the faces do not add up to 0")
        return
    for axis, piston in setup.pistons.items():
        key = f"walls.{AXES[axis]}_high.piston"
        weight = (piston.mass or 0.0) * (setup.gravity[axis] if setup.gravity else 0.0)
        if piston.driven and not piston.stop_at:
            refuse(key, "the piston has no `stop_at`")
        if piston.mass and piston.force + weight >= 0:
            refuse(key, "no negative `force` holds the piston back")
    braked = setup.temperatures or (setup.obstacles and setup.inelastic)
    if setup.falls_endlessly and not braked:
        refuse("gravity", "the gas falls for ever, and no surface with a `temperature` cools it")
    if setup.inelastic and not (setup.temperatures or setup.falls_endlessly):
        surface = "obstacles" if setup.obstacles else "walls"
        key = "restitution" if setup.restitution < 1 else surface
        refuse(key, "the gas cools for ever, and no surface with a `temperature` warms it")


def _largest(vector: Sequence[float]) -> int:
    return max(range(len(vector)), key=lambda axis: abs(vector[axis]))


def result_columns(start: Start, setup: Setup) -> Iterator[Column]:
    yield "gas_temperature", "kind"
    if setup.pistons:
        yield "volume", "walls"
    for axis, free in zip(AXES, setup.free_axes, strict=False):
        yield f"{'velocity' if free else 'centre'}_{axis}", "kind"
    yield from shared_columns(start, setup)
    yield from ((f"pressure_{face}", "walls") for face in MassFlow.among(setup.walls))
    if through_flow(setup, start.scales):
        yield "mass_flow", "walls"
    if exhaust_direction(setup):
        yield "thrust", "walls"
    for name in bodies_in(setup, start.scales):
        for quantity in _BODY_COLUMNS:
            yield f"{quantity}_{name}", f"obstacles.{name}"


def main_result(setup: Setup, scales: Scales) -> str:
    """The default `target`."""
    drags = (f"drag_{name}" for name in bodies_in(setup, scales))
    flows = [f"pressure_{face}" for face in MassFlow.among(setup.walls)]
    flows += ["mass_flow"] * bool(through_flow(setup, scales))
    if setup.has_through_flow or stream_speed(setup):
        flows += [f"mass_flow_{face}" for face in setup.reservoirs]
    pumped = [f"mass_flow_{original(name)}" for name in setup.exchanging_surfaces][:1]
    if setup.outgasses and not setup.feeds:  # the mass flows are then known beforehand
        return "gas_pressure"
    forces = (
        f"force_{AXES[axis]}_{('low', 'high')[side]}_{AXES[_largest(velocity)]}"
        for axis, side, _, velocity in setup.diffuse_walls()
        if any(velocity)
    )
    fall = [g * wraps for g, wraps in zip(setup.gravity or (), scales.periodic, strict=False)]
    drifts = [f"velocity_{AXES[_largest(fall)]}"] if any(fall) else []
    return next(chain(drags, pumped, flows, forces, drifts), "gas_temperature")
