"""The mean loads on the surfaces, and the state of the gas."""

import math
from typing import Any

import numpy as np
import pandas as pd

from simcore.measure import resolution
from simcore.measure.criteria import results_among
from simcore.measure.results import RunTables, StudyTables, with_errors
from simcore.measure.statistics import Estimate, estimate
from simcore.measure.wording import about, amount_in, few, guard_warning, measured_in
from simcore.model.bodies.reference import CHORD, free_stream
from simcore.model.geometry import AXES, FACES
from simcore.studies.flow.blockage import blockage_warnings
from simcore.studies.flow.bodies import bodies_in
from simcore.studies.flow.conductance import held_flow_warnings, passage_columns, passage_in_words
from simcore.studies.flow.grains import grains_in_words
from simcore.studies.flow.keys import Keys
from simcore.studies.flow.moments import moment_coefficients, moment_in_words
from simcore.theory.granular import RESTING, pressing_acceleration
from simcore.theory.molecules import mean_mass

SHOWN: list[str] | None = None
_GIVEN = "given"  # the rule for a reference area that the user wrote
_RATTLING = (
    "The grains are nearly at rest, and their temperature is that of the guard against collapse."
)
_MOST_SAID = 3  # sentences about one point
# What the gas stores of each kind of load. A force has only its own component.
_STORES = {
    "heat_": ("energy",),
    "mass_flow": ("mass",),
    "drag_": AXES,
    "lift_": AXES,
    "thrust": AXES,
}


def summarise(run: RunTables[Keys]) -> dict[str, Any]:
    columns = list(run["blocks"])
    names = results_among(columns)
    loads = {
        name: _load(run, name, columns) for name in names if name.startswith(("force_", *_STORES))
    }
    means = run.means(*(name for name in names if name not in loads))
    if "temperatures" in run:  # about the mean flow of the whole run, where a block has its own
        means |= run["temperatures"].iloc[0].to_dict()
    pairs = run.scales.particles / 2 * run.results["measured_time"] * run.point.replicates
    found = guard_warning(pairs * means["guarded_rate"], pairs * means["collision_rate"])
    if run.setup.inelastic and (
        pull := pressing_acceleration(run.setup, run.scales.mass * run.scales.particles)
    ):
        rattling = run.scales.mass * pull * run.scales.diameter * RESTING**2
        found = (
            {"warning": _RATTLING}
            if means["gas_temperature"] * run.scales.boltzmann < 25 * rattling
            else {}
        )
    if run.point.refinement:
        found = resolution.resolution_of_zones(run) | found
    elif not (run.scales.sized or run.setup.uniformly_driven):
        found = resolution.resolution(run, run["fields"].query("species == ''")) | found
    results = _coefficients(run, loads, means) | means | with_errors(**loads)
    warnings = [found.get("warning"), *held_flow_warnings(run, results)]
    warnings += blockage_warnings(run.setup, run.scales)
    found |= {"warning": text} if (text := " ".join(filter(None, warnings))) else {}
    return results | passage_columns(run, results) | found


def _load(run: RunTables[Keys], name: str, columns: list[str]) -> Estimate:
    """A mean load, whose error allows for the part that only changes what the gas has stored."""
    series = run.steady(name)
    if not series.any():
        return Estimate(0.0, 0.0)
    kinds = next((_STORES[start] for start in _STORES if name.startswith(start)), name[-1])
    starts = tuple(f"stored_{kind}_" for kind in kinds)
    design = np.column_stack([run.steady(it).ravel() for it in columns if it.startswith(starts)])
    shares = np.linalg.lstsq(design, (series - series.mean()).ravel(), rcond=1e-9)[0]
    return estimate(series, (design @ shares).reshape(series.shape))


def _coefficients(
    run: RunTables[Keys], loads: dict[str, Estimate], means: dict[str, Any]
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, body in bodies_in(run.setup, run.scales).items():
        area = run.point.reference_area or body.area
        force = _dynamic_pressure(run) * area or np.nan
        for kind in body.directions:
            value, error = loads[f"{kind}_{name}"]
            found |= with_errors(**{f"{kind}_coefficient_{name}": (value / force, error / force)})
        found |= moment_coefficients(name, means, force, run.point.reference_length or body.size)
        found[f"reference_area_{name}"] = area
        found[f"area_rule_{name}"] = _GIVEN if run.point.reference_area else body.area_rule
        found[f"mirrored_{name}"] = body.mirrored
    return found


def _dynamic_pressure(run: RunTables[Keys]) -> float:
    """The dynamic pressure of the free stream, which may have its own shares of the species."""
    stream, molecules = free_stream(run.setup), run.point.molecules()
    mass = mean_mass(molecules) if run.point.file is None else run.scales.mass
    if stream.shares and run.point.species:
        shares = [stream.shares.get(name, 0.0) for name in run.point.species]
        mass = float(np.average([each.mass for each in molecules], weights=shares))
    return stream.number_density * mass * math.hypot(*stream.velocity or ()) ** 2 / 2


def fit(study: StudyTables) -> dict[str, pd.DataFrame]:
    return resolution.extrapolated(study, study.summary["target"])


def answer(study: StudyTables) -> list[str]:
    sentences = []
    for row in study.summary.to_dict("records"):
        bodies, surfaces = (_named(study, start) for start in ("drag_coefficient_", "heat_"))
        surfaces.sort(
            key=lambda it: (
                f"_{it}" not in row["target"],
                it in FACES,
                not _clear(row, f"heat_{it}"),
            )
        )
        bodies = [name for name in bodies if pd.notna(row[f"drag_{name}"])]
        said = [
            *grains_in_words(row),
            *(_drag(row, name) for name in bodies),
            *([_pressure(row)] if pd.notna(row.get("gas_pressure")) and not bodies else []),
            *([] if bodies else _flows(row, _named(study, "mass_flow_"))),
            *passage_in_words(row),
            *([] if pd.notna(row.get("simulated_particles")) else [_gas(row)]),
            *(_loads(row, name, name in bodies) for name in surfaces),
        ]
        text = " ".join(list(filter(None, said))[:_MOST_SAID]) or _gas(row)
        sentences.append(about(study.name_of(row), text[0].lower() + text[1:]))
    limits = few(resolution.convergence_in_words(study))
    return [*limits, *few(sentences), *resolution.resolution_in_words(study)]


def _named(study: StudyTables, start: str) -> list[str]:
    return [name.removeprefix(start) for name in study.measured if name.startswith(start)]


def _clear(row: dict[str, Any], name: str) -> bool:
    """Whether a result differs from 0 by three standard errors."""
    return name in row and abs(row[name]) > 3 * row[f"{name}_error"]


def _size_of(row: dict[str, Any], name: str) -> str:
    return measured_in(row | {name: abs(row[name])}, name)


def _gas(row: dict[str, Any]) -> str:
    text = f"The gas has a temperature of {measured_in(row, 'gas_temperature')}"
    if pd.notna(row.get("gas_rotational_temperature")) and row.get("units") != "SI":
        text += f", and one of {measured_in(row, 'gas_rotational_temperature')} in its rotation"
    for axis in AXES:
        if _clear(row, f"velocity_{axis}"):
            text += f", and flows along {axis} at {measured_in(row, f'velocity_{axis}')}"
    if "volume" in row and np.isfinite(row["volume"]):
        text += f", in a volume of {measured_in(row, 'volume')}"
    return f"{text}."


def _pressure(row: dict[str, Any]) -> str:
    return f"The mean pressure is {measured_in(row, 'gas_pressure')}."


def _drag(row: dict[str, Any], name: str) -> str:
    parts = [
        f"a {kind} of {measured_in(row, f'{kind}_{name}')} "
        f"(coefficient {measured_in(row, f'{kind}_coefficient_{name}')})"
        for kind in ("drag", "lift")
        if kind == "drag" or _clear(row, f"lift_{name}")
    ]
    whole = ", with its mirror image," if row[f"mirrored_{name}"] else ""
    area = amount_in(row, column := f"reference_area_{name}", row[column])
    rule = {_GIVEN: "the given `reference_area`", CHORD: "its chord"}.get(
        row[f"area_rule_{name}"], f"its {row[f'area_rule_{name}']}"
    )
    depth = " times the depth" * (
        rule == "its chord" and row["dimensions"] == 3 and row.get("planar") != 1
    )
    return (
        f"The body {name}{whole} has {', and '.join(parts)}. "
        f"The reference area is {rule}{depth}, {area}.{moment_in_words(row, name)}"
    )


def _flows(row: dict[str, Any], faces: list[str]) -> list[str]:
    parts = [
        f"{'out' if row[name] > 0 else 'in'} through {face} at {_size_of(row, name)}"
        for face in faces
        if _clear(row, name := f"mass_flow_{face}")
    ]
    text = f"Mass flows {', and '.join(parts)}."
    for face in (face for face in FACES if _clear(row, f"pressure_{face}")):
        text += f" The pressure at {face} is {measured_in(row, f'pressure_{face}')}."
    if _clear(row, "thrust"):
        text += f" The thrust is {measured_in(row, 'thrust')}"
        if _clear(row, "specific_impulse"):
            text += f", at a specific impulse of {measured_in(row, 'specific_impulse')}"
        text += "."
    return [text] * bool(parts)


def _loads(row: dict[str, Any], name: str, has_drag: bool) -> str:
    streamed = pd.notna(row.get("simulated_particles")) and name in FACES
    forces = [
        f"{measured_in(row, column)} along {axis}"
        for axis in AXES
        if _clear(row, column := f"force_{name}_{axis}") and not has_drag
        if not (streamed and name.startswith(axis))
    ]
    parts = [f"feels a force of {' and '.join(forces)}"] * bool(forces)
    if _clear(row, heat := f"heat_{name}"):
        parts.append(
            f"{'takes' if row[heat] > 0 else 'gives'} heat at a rate of {_size_of(row, heat)}"
        )
    elif not (forces or has_drag or name in FACES) and np.isfinite(row[heat]):
        parts.append("has no force or heat that differs from 0 by three errors")
    what = f"wall {name}" if name in FACES else f"obstacle {name}"
    if has_drag:
        what = f"part of {name} that is in the box" if row[f"mirrored_{name}"] else f"body {name}"
    return f"The {what} {', and '.join(parts)}." if parts else ""
