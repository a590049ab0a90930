"""The work of a stroke, beside that of the adiabat and the change of free energy."""

import math
from typing import Any

import numpy as np
import pandas as pd

from simcore.measure.results import RunTables, StudyTables, with_errors
from simcore.measure.statistics import Estimate, across, jackknife
from simcore.measure.wording import about, few, measured_in
from simcore.model.state import Floats
from simcore.studies.compression.keys import Keys
from simcore.studies.transient import analyse as transient
from simcore.theory.free_volume import adiabatic_heating, lost_free_volume

SHOWN = ["heating", "heating_theory", "work", "excess_work", "free_energy", "free_energy_theory"]
_FEWEST_WEIGHTY = 50  # replicates that count, in the mean of exp(-W / T)
_HEAVIEST_TAIL = 0.5  # the Pareto index of those weights, from which their variance is infinite


def summarise(run: RunTables[Keys]) -> dict[str, Any]:
    results, history, scales = transient.summarise(run), transient.History(run), run.scales
    # The flow that the piston leaves behind ends as heat, so it counts in the heating.
    energies, work = history["kinetic_energy"] - history["drift_energy"], history["work"][:, -1]
    sides = history["volume"][0] / math.prod(scales.box[1:])
    boxes = [(side, *scales.box[1:]) for side in sides]
    adiabat, theory_error = np.transpose([adiabatic_heating(scales, box) for box in boxes])
    if scales.particles == 1:  # which never shares out what the piston gives it
        adiabat[:] = np.nan
    heating = jackknife(energies, lambda mean: mean / mean[0])
    thermal = energies[:, 0]
    unit = scales.weight * scales.temperature
    canonical = run.point.velocities == "canonical" and not run.point.file
    canonical &= not any(part.temperature for part in (run.point.species or {}).values())
    free_energy = jarzynski(work / unit) if canonical else Estimate(np.nan, np.nan)
    curves = results.pop("curves").assign(**with_errors(heating=heating), heating_theory=adiabat)
    excess = across(work - (adiabat[-1] - 1) * thermal)
    stroke = with_errors(
        heating=(heating.value[-1], heating.error[-1]),
        heating_theory=(adiabat[-1], theory_error[-1]),
        excess_work=(excess.value, np.hypot(excess.error, theory_error[-1] * thermal.mean())),
        free_energy=(unit * free_energy.value, unit * free_energy.error),
        free_energy_theory=Estimate(*unit * np.array(lost_free_volume(scales, boxes[-1]))),
    )
    jammed = history.times[-1] < run.point.duration
    return {
        **(dict.fromkeys(stroke, np.nan) if jammed else stroke),
        **results,
        **(_jamming_fraction(run) if jammed and scales.excludes_volume else {}),
        "curves": curves,
        "strokes": pd.DataFrame({"replicate": np.arange(len(work)), "work": work}),
    }


def _jamming_fraction(run: RunTables[Keys]) -> dict[str, Any]:
    """The packing fraction at which the piston stopped, in the replicates that jammed."""
    if "jams" not in run:
        return {}
    packings = run.scales.packing_fraction * run.scales.box[0] / run["jams"]["side"].to_numpy()
    return with_errors(jamming_fraction=across(packings))


def jarzynski(work: Floats) -> Estimate:
    """The free energy -ln <exp(-work)>; NaN if the mean rests on strokes too rare to be seen."""
    logs = np.sort(work.min() - work)
    weights, tail = np.exp(logs), min(len(work) // 5, round(3 * math.sqrt(len(work))))
    if weights.sum() ** 2 < _FEWEST_WEIGHTY * (weights**2).sum():
        return Estimate(np.nan, np.nan)
    if np.mean(logs[-tail:] - logs[-tail - 1]) > _HEAVIEST_TAIL:  # Hill's estimate
        return Estimate(np.nan, np.nan)
    mean, error = across(weights)
    return Estimate(work.min() - math.log(mean), error / mean)


def answer(study: StudyTables) -> list[str]:
    sentences = []
    for group, rows in study.groups(study.summary, ["piston_speed"]):
        ordered = rows.dropna(subset="heating").sort_values("piston_speed").to_dict("records")
        text = "the gas jams before the stroke ends."
        if "jamming_fraction" in rows and len(found := rows.dropna(subset="jamming_fraction")):
            packing = measured_in(found.to_dict("records")[0], "jamming_fraction")
            text = f"the gas jams before the stroke ends, at a packing fraction of {packing}."
        if ordered:
            text = _adiabat(ordered[0], ordered[-1]) + _free_energy(ordered)
        sentences.append(about(study.name_of(group), text))
    return few(sentences)


def _adiabat(slow: dict[str, Any], fast: dict[str, Any]) -> str:
    text = f"a stroke at speed {slow['piston_speed']:g} multiplies the temperature by "
    text += measured_in(slow, "heating")
    if pd.isna(slow["heating_theory"]):
        return f"{text}. No adiabat is known for this gas. "
    text += f", and the adiabat by {measured_in(slow, 'heating_theory')}. "
    text += f"The work exceeds the adiabat's by {measured_in(slow, 'excess_work')}"
    if fast is not slow:
        text += f", and at speed {fast['piston_speed']:g} by {measured_in(fast, 'excess_work')}"
    return f"{text}. "


def _free_energy(rows: list[dict[str, Any]]) -> str:
    known = [row for row in rows if pd.notna(row["free_energy"])]
    if not known:
        return (
            "Jarzynski's equality is not resolved: it needs `velocities: canonical`, and enough "
            "replicates to meet the rare strokes that take little work. Use fewer particles."
        )
    row, change = known[-1], measured_in(known[-1], "free_energy")
    text = f"At speed {row['piston_speed']:g} the mean work is {measured_in(row, 'work')}, and "
    text += f"Jarzynski's equality finds a change of free energy of {change}"
    if pd.notna(row["free_energy_theory"]):
        text += f", where theory has {measured_in(row, 'free_energy_theory')}"
    return f"{text}."
