"""The surfaces of a set-up, each cut into equal patches, over which the loads are resolved.

A face is cut along x, or along y if it is an x face. A cylinder is cut clockwise from its point of
least x, and a sphere into rings from there. An outline is cut in the order of its points. A sheet
has two sides: the way out is on its left, and the way back on the other.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simcore.model.geometry import AXES
from simcore.model.obstacles import Circle, Obstacle
from simcore.model.setup import FACES, Setup, original
from simcore.model.shapes import blockers, point_radius
from simcore.model.state import Floats
from simcore.model.surfaces import Wall

PATCHES = 72  # on each surface
MOST_SURFACES = 24
_POINTS = 40  # along each side of a patch, from which its share in the gas is found


def patched(setup: Setup) -> list[str]:
    """The faces with a temperature, and the obstacles that have no copies."""
    faces = [name for name, it in setup.walls.items() if isinstance(it, Wall) and it.temperature]
    bodies = [name for name in setup.obstacles if name == original(name)]
    return [*faces * (not setup.pistons), *bodies][:MOST_SURFACES]


def perimeter(shape: Obstacle) -> float:
    """The length that the patches divide."""
    if isinstance(shape, Circle):
        return math.pi * shape.radius * (4 - len(shape.centre))
    return float(_corners(shape)[1][-1])


def _corners(shape: Any) -> tuple[Any, Floats]:
    """Once round an outline, as complex numbers, and the length up to each."""
    path = shape.path if shape.closed else (*shape.points, *shape.points[-2::-1])
    corners = np.array(path) @ (1, 1j)
    return corners, np.append(0.0, np.cumsum(np.abs(np.diff(corners))))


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
    skin, shape = 100 * point_radius(box), setup.obstacles.get(name)
    if shape is None:
        length, places, areas = _on_face(*FACES[name], box, skin, u, w)
    else:
        length, (places, areas) = perimeter(shape), _on_obstacle(shape, box, skin, u, w)
    wrapped = np.where(periodic, places % box, places).reshape(-1, len(box))
    wet = np.all((wrapped >= 0) & (wrapped <= box), axis=1)
    wet &= blockers(setup.obstacles.values(), box, periodic, wrapped, 0.0) < 0
    yield "along", length * (np.arange(PATCHES) + 0.5) / PATCHES
    yield from zip(AXES[:2], places.reshape(PATCHES, -1, len(box)).mean(axis=1).T, strict=False)
    yield "area", (wet.reshape(u.shape) * areas).reshape(PATCHES, -1).sum(axis=1) / u.size


def _on_face(
    axis: int, side: int, box: Floats, skin: float, u: Floats, w: Floats
) -> tuple[float, Floats, Any]:
    """Its length; points just off it; and the area of the whole, were all of it like each point."""
    others = [other for other in range(len(box)) if other != axis]
    places = np.full((*u.shape, len(box)), box[axis] - skin if side else skin)
    for other, share in zip(others, (u, w), strict=False):
        places[..., other] = share * box[other]
    return box[others[0]], places, box[others].prod()


def _on_obstacle(
    shape: Obstacle, box: Floats, skin: float, u: Floats, w: Floats
) -> tuple[Floats, Any]:
    if isinstance(shape, Circle) and len(shape.centre) == 3:
        ring = np.sin(math.pi * u) * np.exp(2j * math.pi * w)
        outward = np.stack([-np.cos(math.pi * u), ring.real, ring.imag], axis=-1)
        areas = 2 * (math.pi * shape.radius) ** 2 * np.abs(ring)
        return shape.centre + (shape.radius + skin) * outward, areas
    if isinstance(shape, Circle):
        flat = complex(*shape.centre) - (shape.radius + skin) * np.exp(-2j * math.pi * u)
    else:
        corners, arcs = _corners(shape)
        edge = np.diff(corners)[np.searchsorted(arcs, u * arcs[-1]) - 1]
        anticlockwise = shape.closed and (corners[:-1].conj() * corners[1:]).imag.sum() > 0
        left = 1j * edge / np.abs(edge)
        flat = np.interp(u * arcs[-1], arcs, corners) + skin * (-left if anticlockwise else left)
    places = np.stack([flat.real, flat.imag, w * box[-1]][: len(box)], axis=-1)
    return places, perimeter(shape) * box[2:].prod()
