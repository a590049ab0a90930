"""The tables of the surfaces that trap gas and give it off.

Gas leaves a surface from a dense lattice of points, so that every shape is treated alike.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.molecules import MolecularSpecies
from simcore.model.bodies.patches import PATCHES
from simcore.model.bodies.surface_points import wet_points
from simcore.model.geometry import FACES
from simcore.model.setup import Setup
from simcore.model.state import Floats

_POINTS = 2**16
# One species from one surface, which has the points from `first` to `end`.
SOURCE = np.dtype(
    [
        *((name, "i8") for name in ("surface", "species", "first", "end")),
        *((name, "f8") for name in ("mass", "radius")),
    ]
)
POINT = np.dtype(
    [*((name, "f8") for name in ("x", "y", "z", "nx", "ny", "nz", "temperature")), ("patch", "i8")]
)


class Outgassing(NamedTuple):
    sources: NDArray[Any]
    rates: Floats  # of particles from each source and those before it
    points: NDArray[Any]
    shares: Floats  # of its surface's rate, from each point and those before it

    def most(self, duration: float) -> int:
        """An upper bound, in practice, on the particles that surfaces give off in this time."""
        mean = float(self.rates.max(initial=0.0)) * duration
        return math.ceil(mean + 10 * math.sqrt(mean) + 40) if mean else 0


def new_outgassing(
    setup: Setup, species: Sequence[MolecularSpecies], box: Floats, weight: float
) -> Outgassing:
    names = tuple(name for name, it in setup.exchanging_surfaces.items() if it.outgasses)
    numbers = {name: number for number, name in enumerate([*FACES, *setup.obstacles])}
    gas = [each.name for each in species], [each.share for each in species]
    sources, rates, points, shares, first = [], [], [np.zeros(0, POINT)], [np.zeros(0)], 0
    for name, wet in zip(
        names, wet_points(setup, tuple(box.tolist()), names, _POINTS), strict=True
    ):
        if not len(so_far := np.cumsum(wet.areas / wet.temperatures)):
            continue
        for number, flux in enumerate(setup.named_surfaces[name].given_off(*gas)):
            if flux:
                size = species[number].mass, species[number].radius
                sources.append((numbers[name], number, first, first + len(so_far), *size))
                rates.append(flux * so_far[-1] / weight)
        own = np.zeros(len(so_far), POINT)
        for axis, place, part in zip("xyz", wet.places.T, wet.normals.T, strict=False):
            own[axis], own[f"n{axis}"] = place, part
        own["temperature"], own["patch"] = wet.temperatures, wet.along * PATCHES
        points.append(own)
        shares.append(so_far / so_far[-1])
        first += len(own)
    return Outgassing(
        np.array(sources, SOURCE),
        np.cumsum(rates, dtype=float),
        np.concatenate(points),
        np.concatenate(shares),
    )


def sticking_table(setup: Setup, species: Sequence[MolecularSpecies]) -> Floats:
    """The sticking coefficients, as [surface, species]."""
    names, surfaces = [each.name for each in species], setup.exchanging_surfaces
    table = np.zeros((len(FACES) + len(setup.obstacles), len(names)))
    for number, name in enumerate([*FACES, *setup.obstacles]):
        if name in surfaces:
            table[number] = surfaces[name].stuck(names)
    return table
