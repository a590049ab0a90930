"""The momentum and heat that each side of each triangle receives.

The sums are integers, which threads can add in any order with the same result.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.meshes import FIRST_TRIANGLE
from simcore.engines.kernels.instructions import add_atomically
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.vectors import Vector, dot, plus
from simcore.model.setup import Setup
from simcore.model.state import Floats, State
from simcore.storage.checkpoints import Snapshot

# The columns: the normal impulse, the tangential one along x, y and z, and the heat. Then the sums
# of their squares, of which the tangential impulse has one.
NORMAL, TANGENTIAL, HEAT, SQUARES, COLUMNS = 0, 1, 4, 5, 8
_PARTS = 2.0**20  # into which a unit is divided


class TriangleSums(NamedTuple):
    sums: NDArray[np.int64]  # [2 triangle + side, column], without the weight
    impulse: float  # the units, which are about those of one hit
    energy: float

    def snapshot(self) -> Snapshot:
        own = {"triangle_sums": self.sums, "triangle_units": [self.impulse, self.energy]}
        return own if len(self.sums) else {}

    @classmethod
    def restored(cls, stored: Snapshot) -> "TriangleSums":
        if "triangle_sums" not in stored:
            return NO_SUMS
        return cls(stored["triangle_sums"], *stored["triangle_units"])

    def scaled(self, weight: float) -> Floats:
        """The sums as [triangle, side, column], for particles of this `weight`."""
        impulse, energy = weight * self.impulse, weight * self.energy
        units = np.array([*[impulse] * 4, energy, impulse**2, impulse**2, energy**2])
        return np.asarray(self.sums * (units / _PARTS)).reshape(-1, 2, COLUMNS)


NO_SUMS = TriangleSums(np.zeros((0, COLUMNS), np.int64), 1.0, 1.0)


def new_triangle_sums(setup: Setup, state: State) -> TriangleSums:
    if not setup.meshes:
        return NO_SUMS
    mass = float(state.mass.mean())
    fed = (it.temperature + mass * math.hypot(*it.velocity or ()) ** 2 for it in setup.feeds)
    most = max(state.kinetic_energy / len(state), *fed, *setup.temperatures, 0.0)
    # Powers of 2, so that the last bits of those means do not reach the sums.
    impulse, energy = (2.0 ** math.frexp(it)[1] for it in (math.sqrt(mass * most), most))
    sides = 2 * sum(map(len, setup.meshes.values()))
    return TriangleSums(np.zeros((sides, COLUMNS), np.int64), impulse, energy)


@inline
def tally_triangle(
    loads: TriangleSums, target: int, outward: Vector, impulse: Vector, heat: float
) -> None:
    impulse = plus((0.0, 0.0, 0.0), impulse, 1.0 / loads.impulse)
    normal, heat = -dot(impulse, outward), heat / loads.energy
    along = plus(impulse, outward, normal)
    values = normal, along[0], along[1], along[2], heat, normal**2, dot(along, along), heat**2
    for column in range(COLUMNS if len(loads.sums) else 0):
        parts = np.int64(np.rint(_PARTS * values[column]))
        add_atomically(loads.sums, COLUMNS * (target - FIRST_TRIANGLE) + column, parts)
