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
        **({} if run.setup.bare else {"end_time": totals.groupby("replicate")["time"].max().min()}),
    }


def _energy(row: dict[str, Any]) -> str:
    if pd.notna(row.get("end_time")):
        return (
            f"their kinetic energy changed by up to {row['energy_drift']:.2g} times its first value"
        )
    if pd.isna(row.get("wall_temperature")):
        return f"their energy changed by a fraction {row['energy_drift']:.1g}"
    return f"the walls gave or took up to {row['energy_drift']:.2g} times their first energy"


def _end(row: dict[str, Any]) -> float:
    return float(row["duration"] if pd.isna(row.get("end_time")) else row["end_time"])


def _times(row: dict[str, Any]) -> str:
    whole = f"{row['frames']:,} time{'s' * (row['frames'] > 1)}"
    return "the times before the jam" if _end(row) < row["duration"] else whole


def answer(study: StudyTables) -> list[str]:
    return few(
        [
            about(
                study.name_of(row),
                f"the {row['particles']:,} particles collided {row['collisions']:,.0f} times by "
                f"t = {_end(row):g}, and {_energy(row)}. "
                f"Every position and velocity, at {_times(row)}, is in "
                f"results/runs/{row['run']}/trajectory.parquet.",
            )
            for row in study.summary.to_dict("records")
        ]
    )
