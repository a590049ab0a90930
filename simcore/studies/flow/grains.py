"""The pressure tensor of a sheared gas, and the sentences on that and on a hopper."""

from typing import Any

import pandas as pd

from simcore.measure.journal import Values
from simcore.measure.wording import measured_in
from simcore.model.state import Floats, State
from simcore.studies.flow.outcomes import stress_columns


def as_pressures(tensor: Floats, volume: float) -> Values:
    return {name: tensor[place] / volume for name, place in stress_columns(len(tensor)).items()}


def kinetic_pressures(peculiar: State, weight: float) -> Values:
    """The part of the pressure tensor that flight carries. The state has no flow left in it."""
    velocities = peculiar.without_drift().velocities
    return as_pressures(weight * (peculiar.mass * velocities.T) @ velocities, peculiar.volume)


def grains_in_words(row: dict[str, Any]) -> list[str]:
    if pd.notna(row.get("discharge_rate")) and row.get("restitution", 1) < 1:
        if row["discharge_rate"] > 3 * row["discharge_rate_error"]:
            rate = measured_in(row, "discharge_rate")
            return [f"The discharge rate is {rate} particles per unit time."]
        return ["The discharge cannot be told from 0: the grains have clogged."]
    if pd.isna(row.get("pressure_xy")):
        return []
    normal = (it for it in ("xx", "yy", "zz") if pd.notna(row.get(f"pressure_{it}")))
    parts = (f"{measured_in(row, f'pressure_{it}')} ({it})" for it in normal)
    return [
        f"The shear stress is {measured_in(row, 'pressure_xy')} (xy), and the normal pressures "
        f"are {', '.join(parts)}."
    ]
