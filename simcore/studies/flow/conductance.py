"""A flow between open faces in the terms of vacuum technology and of propulsion."""

import math
from typing import Any

from simcore.measure.results import RunTables, with_errors
from simcore.measure.statistics import Estimate, estimate
from simcore.measure.wording import amount_in, measured, measured_in
from simcore.model.faces import MassFlow
from simcore.studies.flow.keys import Keys
from simcore.studies.flow.through_flow import through_flow
from simcore.theory.molecules import viscosity
from simcore.theory.transport import enskog

_STANDARD_GRAVITY = 9.80665  # m/s²
_MISSED_FLOW = 0.02  # by which a held mass flow may fall short, beyond its noise


def passage_columns(run: RunTables[Keys], found: dict[str, Any]) -> dict[str, Any]:
    """The conductance and its relatives, from the mass flow and the pressures that were `found`."""
    if (flow := through_flow(run.setup, run.scales)) is None:
        return {}
    faces = flow.inlet, flow.outlets[0]
    high, low = (_pressure(run, found, face) for face in faces)
    inlet, gas = run.setup.reservoirs[flow.inlet], _gas_at(run, flow.inlet)
    mass = math.fsum(it.share * it.mass for it in gas)
    # The mass that would effuse through the throat, per time and pressure.
    effusion = math.fsum(it.share * math.sqrt(it.mass) for it in gas)
    effusion *= flow.throat.area / math.sqrt(math.tau * inlet.temperature)
    difference = Estimate(high.value - low.value, math.hypot(high.error, low.error))
    mass_flow = Estimate(found["mass_flow"], found["mass_flow_error"])
    if run.scales.dimensions == 3:
        viscous = viscosity(gas, inlet.temperature)
    else:
        viscous = enskog(0.0, 2, run.scales.moments[0], mass, inlet.temperature).viscosity
    columns = with_errors(
        conductance=_ratio(mass_flow, difference, inlet.temperature / mass),
        transmission=_ratio(mass_flow, difference, 1 / effusion),
        reduced_flow_rate=_ratio(mass_flow, high, 1 / effusion),
    )
    if "thrust" in found and run.point.real:  # both are carried by the same particles
        thrust = Estimate(found["thrust"], 0.0)
        errors = run.steady("thrust") - run.steady("mass_flow") * thrust.value / (
            mass_flow.value or 1
        )
        own = Estimate(thrust.value, estimate(errors).error)
        columns |= with_errors(
            specific_impulse=_ratio(own, Estimate(mass_flow.value, 0.0), 1 / _STANDARD_GRAVITY)
        )
    speed = math.sqrt(2 * inlet.temperature / mass)
    rarefaction = high.value * flow.throat.size / (viscous * speed)
    return columns | {"rarefaction": rarefaction, "throat_area": flow.throat.area}


def _pressure(run: RunTables[Keys], found: dict[str, Any], face: str) -> Estimate:
    if (name := f"pressure_{face}") in found:
        return Estimate(found[name], found[f"{name}_error"])
    gas = run.setup.reservoirs[face]
    return Estimate(gas.number_density * gas.temperature, 0.0)


def _gas_at(run: RunTables[Keys], face: str) -> list[Any]:
    """The molecules, with the shares that they have beyond a face."""
    gas, shares = run.point.molecules(), run.setup.reservoirs[face].shares
    if run.point.file:
        return [gas[0]._replace(mass=run.scales.mass, radius=run.scales.moments[0])]
    if not shares:
        return gas
    own = [shares.get(name, 0.0) / sum(shares.values()) for name in run.point.all_species()]
    return [each._replace(share=share) for each, share in zip(gas, own, strict=True)]


def _ratio(above: Estimate, below: Estimate, factor: float) -> Estimate:
    if abs(below.value) <= 3 * below.error:
        return Estimate(math.nan, math.nan)
    value = above.value / below.value
    return Estimate(
        factor * value, abs(factor / below.value) * math.hypot(above.error, value * below.error)
    )


def held_flow_warnings(run: RunTables[Keys], found: dict[str, Any]) -> list[str]:
    """A sentence for each face that could not hold its `mass_flow`."""
    texts = []
    for face, held in MassFlow.among(run.setup.walls).items():
        value, error = -found[f"mass_flow_{face}"], found[f"mass_flow_{face}_error"]
        if abs(value - held.mass_flow) > _MISSED_FLOW * abs(held.mass_flow) + 4 * error:
            texts.append(
                f"The face {face} passes {value:.3g}, and not its `mass_flow` of "
                f"{held.mass_flow:.3g}: no more gas reaches it."
            )
    return texts


def passage_in_words(row: dict[str, Any]) -> list[str]:
    if not math.isfinite(row.get("conductance", math.nan)):
        return []
    conductance = measured_in(row, "conductance")
    if row.get("units") == "SI":
        litres = measured(1e3 * row["conductance"], 1e3 * row["conductance_error"])
        conductance = f"{litres} l/s{' per metre of depth' * (row.get('planar') == 1)}"
    area = amount_in(row, "throat_area", row["throat_area"], ".3g")
    return [
        f"The conductance is {conductance}. Through the narrowest cross-section, of {area}, the "
        f"transmission probability is {measured_in(row, 'transmission')}, and the reduced flow "
        f"rate W is {measured_in(row, 'reduced_flow_rate')} at a rarefaction parameter δ of "
        f"{row['rarefaction']:.3g}."
    ]
