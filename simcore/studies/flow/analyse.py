"""The mean loads on the surfaces, and the state of the gas."""

from typing import Any

import numpy as np

from simcore.measure.results import RunTables, StudyTables, with_errors
from simcore.measure.standard import results_among
from simcore.measure.statistics import Estimate, estimate
from simcore.measure.wording import about, few, guard_warning, measured, measured_in
from simcore.model.geometry import AXES
from simcore.model.setup import FACES
from simcore.studies.flow.keys import Keys

SHOWN: list[str] | None = None
_MOST_SAID = 4


def summarise(run: RunTables[Keys]) -> dict[str, Any]:
    columns = list(run["blocks"])
    names = results_among(columns)
    loads = {
        name: _load(run, name, columns) for name in names if name.startswith(("force_", "heat_"))
    }
    means = run.means(*(name for name in names if name not in loads))
    pairs = run.scales.particles / 2 * run.results["measured_time"] * run.point.replicates
    guarded = guard_warning(pairs * means["guarded_rate"], pairs * means["collision_rate"])
    return means | with_errors(**loads) | guarded


def _load(run: RunTables[Keys], name: str, columns: list[str]) -> Estimate:
    """Its swing is the part that goes with the changes of what the gas has stored."""
    series, quantity = run.steady(name), "energy" if name.startswith("heat_") else name[-1]
    stores = [run.steady(each) for each in columns if each.startswith(f"stored_{quantity}_")]
    if not series.any():
        return Estimate(0.0, 0.0)
    design = np.column_stack([each.ravel() for each in stores])
    shares = np.linalg.lstsq(design, (series - series.mean()).ravel(), rcond=1e-9)[0]
    return estimate(series, (design @ shares).reshape(series.shape))


def answer(study: StudyTables) -> list[str]:
    sentences = []
    for row in study.summary.to_dict("records"):
        text = f"the gas has a temperature of {measured_in(row, 'gas_temperature')}"
        for axis in AXES:
            if _clear(row, f"velocity_{axis}"):
                text += f", and flows along {axis} at {measured_in(row, f'velocity_{axis}')}"
        if "volume" in row and np.isfinite(row["volume"]):
            text += f", in a volume of {measured_in(row, 'volume')}"
        surfaces = [
            name.removeprefix("heat_") for name in study.measured if name.startswith("heat_")
        ]
        surfaces.sort(key=lambda name: (name in FACES, not _clear(row, f"heat_{name}")))
        loads = [said for name in surfaces if (said := _loads(row, name))][:_MOST_SAID]
        sentences.append(about(study.name_of(row), " ".join([f"{text}.", *loads])))
    return few(sentences)


def _clear(row: dict[str, Any], name: str) -> bool:
    """Whether it differs from 0."""
    return name in row and abs(row[name]) > 3 * row[f"{name}_error"]


def _loads(row: dict[str, Any], name: str) -> str:
    forces = [
        f"{measured_in(row, column)} along {axis}"
        for axis in AXES
        if _clear(row, column := f"force_{name}_{axis}")
    ]
    parts = [f"feels a force of {' and '.join(forces)}"] * bool(forces)
    if _clear(row, heat := f"heat_{name}"):
        rate = measured(abs(row[heat]), row[f"{heat}_error"])
        parts.append(f"{'takes' if row[heat] > 0 else 'gives'} heat at a rate of {rate}")
    elif not forces and name not in FACES and np.isfinite(row[heat]):
        parts.append("has no force or heat that differs from 0 by three errors")
    what = "wall" if name in FACES else "obstacle"
    return f"The {what} {name} {', and '.join(parts)}." if parts else ""
