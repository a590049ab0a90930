"""Summarise an evolution."""

from typing import Any

import pandas as pd

from simcore.measure.results import RunTables, StudyTables, bath
from simcore.measure.wording import about, few
from simcore.studies.evolve.keys import Keys

SHOWN = ["particles", "duration", "collisions", "energy_drift"]


def summarise(run: RunTables[Keys]) -> dict[str, Any]:
    totals = run["totals"]
    return {
        "collisions": totals.groupby("replicate")["collisions"].last().mean(),
        "energy_drift": totals["energy_drift"].abs().max(),
        **bath(run),
    }


def _energy(row: dict[str, Any]) -> str:
    if pd.isna(row.get("wall_temperature")):
        return f"their energy changed by a fraction {row['energy_drift']:.1g}"
    return f"the walls gave or took up to {row['energy_drift']:.2g} times their first energy"


def answer(study: StudyTables) -> list[str]:
    return few(
        [
            about(
                study.name_of(row),
                f"the {row['particles']:,} particles collided {row['collisions']:,.0f} times by "
                f"t = {row['duration']:g}, and {_energy(row)}. "
                f"Every position and velocity, at {row['frames']:,} "
                f"time{'s' * (row['frames'] > 1)}, is in "
                f"results/runs/{row['run']}/trajectory.parquet.",
            )
            for row in study.summary.to_dict("records")
        ]
    )
