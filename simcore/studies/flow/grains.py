"""The results of a sheared gas and of a hopper."""

from typing import Any

import numpy as np
import pandas as pd

from simcore.engines.kernels.moments import PAIRS
from simcore.measure.journal import Values
from simcore.measure.wording import measured_in
from simcore.model.geometry import AXES
from simcore.model.setup import Setup
from simcore.model.state import Floats, State


def stress_columns(dimensions: int) -> dict[str, tuple[int, int]]:
    """The columns of the pressure tensor, each with the axis of the momentum and of its flux."""
    return {f"pressure_{AXES[a]}{AXES[b]}": (a, b) for a, b in PAIRS if b < dimensions}


def as_pressures(tensor: Floats, volume: float) -> Values:
    return {name: tensor[place] / volume for name, place in stress_columns(len(tensor)).items()}


def kinetic_pressures(peculiar: State, weight: float) -> Values:
    """The part of the pressure tensor that flight carries. The state has no flow left in it."""
    velocities = peculiar.without_drift().velocities
    return as_pressures(weight * (peculiar.mass * velocities.T) @ velocities, peculiar.volume)


def discharge_axis(setup: Setup) -> int | None:
    """The periodic axis along which the gas falls past obstacles, to come back in at the top."""
    pulls = [abs(g) * wraps for g, wraps in zip(setup.gravity or (), setup.periodic, strict=False)]
    return pulls.index(max(pulls)) if any(pulls) and setup.obstacles else None


def discharge_rate(setup: Setup, state: State, weight: float) -> Values:
    """The real particles that pass a cross-section in unit time, along gravity."""
    if (axis := discharge_axis(setup)) is None or not setup.gravity:
        return {}
    flow = weight * state.velocities[:, axis].sum() / state.box[axis]
    return {"discharge_rate": flow * np.sign(setup.gravity[axis])}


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
