"""States as rows of a table."""

from typing import Any

import numpy as np

from simcore.engines.base import Engine
from simcore.measure.journal import Values
from simcore.model.geometry import AXES

PICTURED = 4000  # the most particles that a film or a picture shows


def read_frame(sim: Engine, most: int | None = None) -> Values:
    """The state as columns; of a larger gas, `most` particles spread evenly over its rows."""
    state = sim.state
    rows = slice(None, None, -(-len(state) // most) if most else 1)
    columns: dict[str, Any] = {"particle": np.arange(len(state))[rows]}
    columns |= dict(zip(AXES, state.positions[rows].T, strict=False))
    columns |= {f"v{axis}": v for axis, v in zip(AXES, state.velocities[rows].T, strict=False)}
    return columns | {"radius": state.radius[rows], "mass": state.mass[rows]}
