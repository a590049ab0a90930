"""The jump beside Rankine and Hugoniot's, the profiles beside Yen's, and the thickness."""

import math
from typing import Any

import numpy as np
import pandas as pd

from simcore.measure import resolution
from simcore.measure.results import RunTables, StudyTables, with_errors
from simcore.measure.wording import amount_in, few, measured_in
from simcore.model.magnitudes import significant
from simcore.studies.shock.keys import Keys

SHOWN = [
    *("inverse_thickness", "inverse_thickness_reference", "thickness"),
    *("density_ratio", "density_ratio_theory", "temperature_ratio", "temperature_ratio_theory"),
    *(
        "relaxation_length",
        "vibration_length",
        "relaxed_density_ratio",
        "relaxed_temperature_ratio",
    ),
]
# Argon at 300 K: Alsmeyer, J. Fluid Mech. 74, 497 (1976). At second hand, and good to about 0.02.
ALSMEYER = {2.0: 0.21, 3.8: 0.28, 9.0: 0.23}


def summarise(run: RunTables[Keys]) -> dict[str, Any]:
    point, tube, fields = run.point, run.point.tube(), run["fields"]
    whole, inverse = fields.query("species == ''"), run.results["inverse_thickness"]
    thickness = tube.free_path / inverse
    comparable = point.substance == "argon" and not point.species and 250 < point.temperature < 350
    reference = ALSMEYER.get(point.mach, math.nan) if comparable else math.nan
    error = thickness * run.results["inverse_thickness_error"] / inverse
    return {
        **with_errors(thickness=(thickness, error)),
        "inverse_thickness_reference": reference,
        "density_ratio_theory": tube.behind.number_density / tube.ahead.number_density,
        "temperature_ratio_theory": tube.behind.temperature / tube.ahead.temperature,
        "relaxation_length": tube.relaxation or math.nan,
        "vibration_length": tube.frozen_length or math.nan,
        "relaxed_density_ratio": tube.relaxed[0] if tube.frozen_length else math.nan,
        "relaxed_temperature_ratio": tube.relaxed[1] if tube.frozen_length else math.nan,
        **resolution.resolution(run, whole),
        "profiles": _profiles(run, whole),
    }


def _profiles(run: RunTables[Keys], gas: pd.DataFrame) -> pd.DataFrame:
    """The profiles over their upstream values, and Yen's relation for one species."""
    tube, point, upstream = run.point.tube(), run.point, run.point.temperature
    density, push = gas["density"] / tube.ahead.number_density, tube.gamma * point.mach**2
    along = gas["pressure_xx"] / (gas["density"] * tube.ahead.temperature)
    # The pressure and the density are noisy alike, so this is nearer the temperature's error.
    error = math.sqrt(3) * along * gas["temperature_error"] / gas["temperature"]
    ratios = {"density_ratio": (density, gas["density_error"] / tube.ahead.number_density)}
    for name in gas.filter(["temperature", "rotational_temperature", "vibrational_temperature"]):
        ratios[f"{name}_ratio"] = gas[name] / upstream, gas[f"{name}_error"] / upstream
    yen = (1 + push - push / density) / density if run.scales.equal else np.nan
    columns = with_errors(**ratios, axial_temperature_ratio=(along, error))
    table = {"position": gas["x"] / tube.free_path, **columns}
    return pd.DataFrame(table).assign(axial_temperature_ratio_theory=yen).reset_index(drop=True)


def fit(study: StudyTables) -> dict[str, pd.DataFrame]:
    return resolution.extrapolated(study, pd.Series("inverse_thickness", study.summary.index))


def _in_words(row: dict[str, Any]) -> str:
    text = f"the inverse thickness is {measured_in(row, 'inverse_thickness')}"
    if row.get("units") == "SI":
        text += f", so the shock is {measured_in(row, 'thickness')} thick"
    if math.isfinite(reference := row["inverse_thickness_reference"]):
        text += f"; Alsmeyer measured about {reference:g}"
    if math.isfinite(row["vibration_length"]):
        text += (
            f". The vibration is too slow to follow, and is frozen. It relaxes over about "
            f"{amount_in(row, 'vibration_length', significant(row['vibration_length'], 2), 'g')}, "
            f"after which the ratios of density and temperature are "
            f"{row['relaxed_density_ratio']:.3g} and {row['relaxed_temperature_ratio']:.3g}"
        )
    return f"{text}."


def answer(study: StudyTables) -> list[str]:
    summary = study.summary
    off = max(
        (summary[name] / summary[f"{name}_theory"] - 1).abs().max()
        for name in ("density_ratio", "temperature_ratio")
    )
    return [
        *few(resolution.convergence_in_words(study)),
        *study.sentences(summary, _in_words),
        f"The jumps in density and temperature are within {off:.1%} of Rankine and Hugoniot's.",
        *resolution.resolution_in_words(study),
    ]
