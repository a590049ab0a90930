"""The fall of the temperature, beside Haff's law."""

from typing import Any

import numpy as np
import pandas as pd

from simcore.measure.results import RunTables, StudyTables, with_errors
from simcore.measure.statistics import Estimate, across, jackknife
from simcore.measure.wording import measured, measured_in
from simcore.studies.cooling.keys import Keys
from simcore.studies.transient import analyse as transient
from simcore.theory import granular

SHOWN = [
    "cooling_rate",
    "cooling_rate_theory",
    "loss_per_collision",
    "loss_per_collision_theory",
    "rotational_ratio",
    "critical_side",
    "departure_collisions",
]
_EARLY = 10  # collisions per particle, over which the rates are measured
_DEPARTED = 1.15  # the temperature over Haff's


def summarise(run: RunTables[Keys]) -> dict[str, Any]:
    results, history = transient.summarise(run), transient.History(run)
    times, collisions = history.times, history["collisions_per_particle"]
    ratio = history["gas_temperature"] / history["gas_temperature"][:, :1]
    end = max(int(np.searchsorted(collisions.mean(axis=0), _EARLY, "right")) - 1, 1)
    early = np.column_stack([np.log(ratio[:, end]), collisions[:, end]])
    scales, restitution = run.scales, run.point.restitution
    rate = loss = side = np.nan
    if scales.equal and not (run.setup.rough or run.point.pair_restitution):
        rate = granular.cooling_rate(scales, restitution)
        loss = granular.loss_per_collision(restitution, scales.dimensions)
        side = granular.critical_side(scales, restitution)
    mean, error = across(ratio)
    haff = (1 + rate * times / 2) ** -2
    departed = np.flatnonzero(mean - 3 * error > _DEPARTED * haff)
    curves = results.pop("curves").assign(
        **with_errors(temperature_ratio=Estimate(mean, error)), temperature_ratio_theory=haff
    )
    return {
        **with_errors(
            cooling_rate=jackknife(ratio[:, end], lambda it: 2 * (it**-0.5 - 1) / times[end]),
            loss_per_collision=jackknife(early, lambda it: -it[0] / (it[1] or np.nan)),
            temperature_ratio=(mean[-1], error[-1]),
        ),
        "cooling_rate_theory": rate,
        "loss_per_collision_theory": loss,
        "temperature_ratio_theory": haff[-1],
        "critical_side": side,
        **(_rotation(history) if run.setup.rough else {}),
        "departure_collisions": collisions[:, departed[0]].mean() if len(departed) else np.nan,
        **results,
        "curves": curves,
    }


def _rotation(history: transient.History) -> dict[str, Any]:
    """The rotational temperature over that of translation, in the last quarter of the frames."""
    ratios = history["gas_rotational_temperature"] / history["gas_temperature"]
    late = ratios[:, -max(ratios.shape[1] // 4, 1) :]
    return with_errors(rotational_ratio=across(late.mean(axis=1)))


def answer(study: StudyTables) -> list[str]:
    return study.sentences(study.summary, _in_words)


def _in_words(row: dict[str, Any]) -> str:
    text = f"the gas at first cools at the rate ζ = {measured_in(row, 'cooling_rate')}"
    if pd.notna(row.get("rotational_ratio")):
        ratio = measured_in(row, "rotational_ratio")
        return f"{text}. Its spins end at {ratio} times the temperature of its translation."
    if pd.isna(row["cooling_rate_theory"]):
        return f"{text}. There is no theory for this gas."
    text += f", where Haff's law has {row['cooling_rate_theory']:.4g}. "
    side = max(row.get(f"box_{axis}", 0.0) for axis in "xyz")
    unstable = side > row["critical_side"]
    excess = row["temperature_ratio"] / row["temperature_ratio_theory"]
    error = row["temperature_ratio_error"] / row["temperature_ratio_theory"]
    if pd.notna(departure := row["departure_collisions"]):
        text += f"The law fails after {departure:.0f} collisions per particle, and "
        text += f"the gas ends with {measured(excess, error)} times its temperature. "
    else:
        text += f"After {row['collisions_per_particle']:.0f} collisions per particle, its "
        text += f"temperature is {measured(excess, error)} times the law's. "
    return text + (
        f"The box, of side {side:.3g}, is {'above' if unstable else 'below'} the "
        f"{row['critical_side']:.3g} from which vortices and then clusters can grow."
    )
