"""Points spread evenly over the part of a wall or an obstacle that the gas touches."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simcore.model.bodies.patches import is_wet, points_on
from simcore.model.bodies.primitives import point_radius
from simcore.model.faces import MIRROR
from simcore.model.setup import Setup
from simcore.model.state import Floats

_GOLDEN = (math.sqrt(5) - 1) / 2
_FEWEST = 256  # on each surface. A multiple of it gives the two sides of a sheet the same points


class SurfacePoints(NamedTuple):
    places: Floats  # [point, axis], just off the surface
    normals: Floats  # into the gas
    areas: Floats  # that each stands for
    along: Floats  # the share of the surface's patches before each
    temperatures: Floats


@lru_cache(maxsize=4)
def wet_points(
    setup: Setup, box: tuple[float, ...], names: tuple[str, ...], count: int
) -> list[SurfacePoints]:
    """The points of each of the named surfaces. They share a Fibonacci lattice of `count`."""
    each, sides = max(count // max(len(names), 1) // _FEWEST, 1) * _FEWEST, np.array(box)
    along, across = (np.arange(each) + 0.5) / each, (np.arange(each) + 0.5) * _GOLDEN % 1
    skin, found = 100 * point_radius(box), []
    for name in names:
        _, places, areas = points_on(name, setup, sides, skin, along, across)
        normals = points_on(name, setup, sides, 1e4 * skin, along, across)[1] - places
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        surface, bounds = setup.named_surfaces.get(name, MIRROR), setup.bounds_of(name, box)
        temperatures = np.full(each, surface.extremes[1])
        if surface.profile:
            knots = np.transpose(surface.profile)
            temperatures = np.interp(places[:, surface.axis_on(bounds)], *knots)
        places = np.where(setup.periodic, places % sides, places)
        found.append((places, normals, np.full(each, areas / each), along, temperatures))
    if not found:
        return []
    wet = is_wet(np.concatenate([it[0] for it in found]), setup, sides).reshape(len(found), -1)
    return [
        SurfacePoints(*(column[own] for column in columns))
        for columns, own in zip(found, wet, strict=True)
    ]
