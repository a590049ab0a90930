"""The results that a steady set-up has, and the main one."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations_with_replacement

from simcore.config.columns import Column, shared_columns
from simcore.initial.start import Start
from simcore.model.bodies.shape import original
from simcore.model.faces import MassFlow
from simcore.model.geometry import AXES
from simcore.model.setup import Setup
from simcore.studies.flow.bodies import bodies_in, exhaust_direction, stream_speed
from simcore.studies.flow.discharge import discharge_axis
from simcore.studies.flow.through_flow import through_flow
from simcore.theory.scales import Scales

_LOADS = ("drag", "lift", "drag_coefficient", "lift_coefficient")
_BODY_COLUMNS = (*_LOADS, "reference_area", "reference_length", "area_rule", "mirrored")


def _largest(vector: Sequence[float]) -> int:
    return max(range(len(vector)), key=lambda axis: abs(vector[axis]))


def stress_columns(dimensions: int) -> dict[str, tuple[int, int]]:
    """The columns of the pressure tensor, each with the axis of the momentum and of its flux."""
    pairs = combinations_with_replacement(range(dimensions), 2)
    return {f"pressure_{AXES[a]}{AXES[b]}": (a, b) for a, b in pairs}


def result_columns(start: Start, setup: Setup) -> Iterator[Column]:
    yield "gas_temperature", "kind"
    if setup.pistons:
        yield "volume", "walls"
    if setup.shear_rate:
        yield from ((name, "shear_rate") for name in stress_columns(start.scales.dimensions))
    if discharge_axis(setup) is not None:
        yield "discharge_rate", "gravity"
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
    grains = ["discharge_rate"] * (setup.inelastic and discharge_axis(setup) is not None)
    return next(chain(grains, drags, pumped, flows, forces, drifts), "gas_temperature")
