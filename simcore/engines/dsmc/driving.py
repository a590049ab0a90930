"""A uniform shear and a thermostat, in the time step.

Under shear the table holds velocities relative to the flow. So collisions need not know of it, and
a cell of any size has no error from it.
"""

from typing import Any

import numpy as np

from simcore.engines.dsmc.flight import wrap
from simcore.engines.dsmc.layout import IDENTITY, MASS, GasTable
from simcore.engines.kernels.boundaries import Boundaries
from simcore.engines.kernels.jit import kernel
from simcore.engines.kernels.thermostat import Bath, take_round


@kernel
def shear_chunk(gas: GasTable, faces: Any, duration: float, begin: int, size: int) -> None:
    """Move `size` slots from `begin`, between Lees-Edwards boundaries, given the high `faces`."""
    x, y, z = gas.table[0, begin:], gas.table[1, begin:], gas.table[2, begin:]
    u, v = gas.table[gas.axes, begin:], gas.table[gas.axes + 1, begin:]
    width, height = faces[0].position, faces[1].position
    rate, slide = faces[1].slide_speed / height, faces[1].slide + faces[1].slide_speed * duration
    for k in range(size):
        risen = y[k] + v[k] * duration
        flown = x[k] + (u[k] + rate * y[k]) * duration - np.floor(risen * (1.0 / height)) * slide
        x[k], y[k] = wrap(flown, width), wrap(risen, height)
        u[k] -= rate * v[k] * duration
    if gas.axes == 3:
        w, depth = gas.table[5, begin:], faces[2].position
        for k in range(size):
            z[k] = wrap(z[k] + w[k] * duration, depth)


@kernel
def thermostat_round(
    gas: GasTable, boundaries: Boundaries, steps: int, time_step: float, late: bool
) -> None:
    """Take any round that is due after so many `steps`.

    Half of them come `late`, at the start of the next step, so that a reading between two steps
    is as often before a round as after it.
    """
    own, time = boundaries.thermostat[0], steps * time_step
    if own.due < time + 0.5 * time_step and (late or own.key & np.uint64(1)):
        velocities, masses = gas.table[gas.axes : gas.axes + gas.dimensions].T, gas.table[MASS]
        rest = gas.labels[IDENTITY], masses[:0], 0.0, boundaries.walled
        bath = Bath(velocities, masses[: len(masses) * gas.mixed], gas.mass, *rest)
        take_round(boundaries.thermostat, bath, time, time_step)
