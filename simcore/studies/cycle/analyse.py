"""The work, the heat taken in and the efficiency of a cycle, with errors from the replicates."""

from typing import Any

import numpy as np
import pandas as pd

from simcore.measure.equilibration import FEWEST_REPLICATES, USUAL_REPLICATES
from simcore.measure.results import RunTables, StudyTables, with_errors
from simcore.measure.statistics import Estimate, across, jackknife
from simcore.measure.wording import about, few, measured_in
from simcore.studies.cycle.keys import Keys

SHOWN = ["efficiency", "efficiency_carnot", "work", "heat_in", "power"]
_UNKNOWN = Estimate(np.nan, np.nan)
_CURVES = ("pressure", "gas_temperature")


def summarise(run: RunTables[Keys]) -> dict[str, Any]:
    temperatures = run.setup.temperatures
    carnot = {"efficiency_carnot": 1 - min(temperatures) / max(temperatures)}
    rows = run["intervals"] if "intervals" in run else pd.DataFrame()
    if len(rows) < run.point.replicates * run.point.cycles * (
        len(run.point.phases(run.scales)) - 1
    ):
        loop = pd.DataFrame(
            columns=["time", "volume", *with_errors(**dict.fromkeys(_CURVES, _UNKNOWN))],
            dtype=float,
        )
        unknown = dict.fromkeys(("efficiency", "work", "heat_in", "power"), _UNKNOWN)
        return with_errors(**unknown) | carnot | {"loop": loop}  # the piston jammed
    strokes = rows.pivot_table("heat", "replicate", "stroke", aggfunc="sum") / run.point.cycles
    taken = strokes.loc[:, strokes.mean() > 0].sum(axis="columns").to_numpy()
    done = rows.groupby("replicate")["work"].sum().to_numpy() / run.point.cycles
    work, heat = across(done), across(taken)
    efficiency = _UNKNOWN
    if heat.value > 5 * np.nan_to_num(heat.error):  # or the ratio would have no mean
        efficiency = jackknife(np.column_stack([done, taken]), lambda mean: mean[0] / mean[1])
    by_time = rows.groupby(["time", "replicate"]).mean().groupby("time")
    means, errors = by_time.mean(), by_time.sem()
    loop = with_errors(**{name: (means[name], errors[name]) for name in _CURVES})
    power, enough = np.divide(work, run.point.period), run.point.replicates >= FEWEST_REPLICATES
    return {
        **with_errors(efficiency=efficiency, work=work, heat_in=heat, power=Estimate(*power)),
        **carnot,
        "resolved": enough,
        "replicates_needed": np.nan if enough else USUAL_REPLICATES,
        "loop": pd.DataFrame({"volume": means["volume"], **loop}).reset_index(),
    }


def answer(study: StudyTables) -> list[str]:
    sentences = []
    for group, rows in study.groups(study.summary, ["period"]):
        ordered = rows.dropna(subset="work").sort_values("period").to_dict("records")
        text = "the piston jams the gas before the cycles are done."
        if ordered:
            slow, strong = ordered[-1], max(ordered, key=lambda row: row["power"])
            text = f"{_in_words(slow)} Carnot's efficiency is {slow['efficiency_carnot']:.4g}."
            if strong is not slow and strong["power"] > 3 * strong["power_error"]:
                text += f" The power is greatest, at {measured_in(strong, 'power')}, where "
                text += _in_words(strong)
        sentences.append(about(study.name_of(group), text))
    return few(sentences)


def _in_words(row: dict[str, Any]) -> str:
    text, work = f"a cycle of period {row['period']:g}", measured_in(row, "work")
    if not row["work"] > 3 * row["work_error"] or pd.isna(row["efficiency"]):
        return f"{text} is no working engine: the gas does a work of {work}."
    return (
        f"{text} takes in a heat of {measured_in(row, 'heat_in')} and does a work of {work}, "
        f"with an efficiency of {measured_in(row, 'efficiency')}."
    )
