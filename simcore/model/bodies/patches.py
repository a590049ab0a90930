"""The surfaces of a set-up, each cut into equal patches, over which the loads are resolved.

A face is cut along x, or along y if it is an x face. A cylinder is cut clockwise from its point of
least x, and a sphere into rings from there. An outline is cut in the order of its points. A sheet
has two sides: the way out is on its left, and the way back on the other.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simcore.model.bodies.primitives import blockers, point_radius
from simcore.model.bodies.shape import original
from simcore.model.geometry import AXES, FACES
from simcore.model.setup import Setup
from simcore.model.state import Floats

PATCHES = 72  # on each surface
MOST_SURFACES = 24
_POINTS = 40  # along each side of a patch, from which its share in the gas is found


def patched(setup: Setup) -> list[str]:
    """The faces with a temperature, and the obstacles that are no meshes and have no copies."""
    faces = [name for name, it in setup.walls.items() if it.surface.temperature]
    bodies = [it for it in setup.obstacles if it == original(it) and it not in setup.meshes]
    return [*faces * (not setup.moving_faces), *bodies][:MOST_SURFACES]


def geometry(setup: Setup, box: Sequence[float], periodic: Sequence[bool]) -> dict[str, Any]:
    """Columns of [surface, patch]: how far `along` it is, where, and its `area` in the gas."""
    rows = [dict(_columns(name, setup, np.array(box), periodic)) for name in patched(setup)]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _columns(
    name: str, setup: Setup, box: Floats, periodic: Sequence[bool]
) -> Iterator[tuple[str, Floats]]:
    steps = (np.arange(PATCHES * _POINTS) + 0.5) / (PATCHES * _POINTS)
    across = (np.arange(_POINTS) + 0.5) / _POINTS if len(box) == 3 else np.array([0.5])
    u, w = np.meshgrid(steps, across, indexing="ij")
    length, places, areas = points_on(name, setup, box, 100 * point_radius(box), u, w)
    wet = is_wet(np.where(periodic, places % box, places).reshape(-1, len(box)), setup, box)
    yield "along", length * (np.arange(PATCHES) + 0.5) / PATCHES
    yield from zip(AXES[:2], places.reshape(PATCHES, -1, len(box)).mean(axis=1).T, strict=False)
    yield "area", (wet.reshape(u.shape) * areas).reshape(PATCHES, -1).sum(axis=1) / u.size


def points_on(
    name: str, setup: Setup, box: Floats, skin: float, u: Floats, w: Floats
) -> tuple[float, Floats, Any]:
    """The length of a face or an obstacle, and its points and areas: see `Shape.surface_points`."""
    if (shape := setup.obstacles.get(name)) is None:
        length, places, areas = _on_face(*FACES[name], box, skin, u, w)
    else:
        length, (places, areas) = shape.perimeter, shape.surface_points(u, w, skin, box)
    return length, places, areas * setup.geometry.ring_factor(places[..., 1], box.tolist())


def is_wet(places: Floats, setup: Setup, box: Floats) -> Any:
    """Whether each of the `places` is in the box, and in no obstacle."""
    inside = np.all((places >= 0) & (places <= box), axis=1)
    return inside & (blockers(setup.obstacles.values(), box, setup.periodic, places, 0.0) < 0)


def _on_face(
    axis: int, side: int, box: Floats, skin: float, u: Floats, w: Floats
) -> tuple[float, Floats, Any]:
    """A face's length, and its points and areas as `Shape.surface_points` gives an obstacle's."""
    others = [other for other in range(len(box)) if other != axis]
    places = np.full((*u.shape, len(box)), box[axis] - skin if side else skin)
    for other, share in zip(others, (u, w), strict=False):
        places[..., other] = share * box[other]
    return box[others[0]], places, box[others].prod()
