"""How obstacles cut the cells of a grid into rooms, and the exact volume of each."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from simcore.model.obstacles import Circle, Obstacle
from simcore.model.shapes import blockers, cells_near, distance, images, parts_of, point_radius
from simcore.model.state import Floats

Point: TypeAlias = tuple[float, float]
Rings: TypeAlias = list[list[Point]]  # anticlockwise around a room, and clockwise around its holes

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


class Cut(NamedTuple):
    """A column is the cells that share their x and y. Outlines may part it into several rooms.

    The first room of each cell has the cell's number. The `extra` ones follow, layer by layer.
    """

    shares: Floats  # by room: its volume over that of a cell
    extra: list[tuple[int, Rings]]  # each one's column, in order, and its cross-section

    def by_cell(self, counts: Sequence[int]) -> Floats:
        """The open share of each cell."""
        rooms = self.shares.reshape(-1, math.prod(counts[2:]))
        cells = rooms[: counts[0] * counts[1]].copy()
        np.add.at(cells, np.array([column for column, _ in self.extra], int), rooms[len(cells) :])
        return cells.reshape(counts)


@lru_cache(maxsize=4)
def cut_grid(
    shapes: tuple[Obstacle, ...],
    sides: tuple[float, ...],
    periodic: tuple[bool, ...],
    counts: tuple[int, ...],
) -> Cut:
    """For a box of `sides`, with `counts` cells along them. Nobody may change the result."""
    box, layers = np.array(sides), math.prod(counts[2:])
    widths = box / counts
    outlines = [shape for shape in shapes if not isinstance(shape, Circle)]
    centres = (np.indices(counts[:2]).reshape(2, -1).T + 0.5) * widths[:2]
    shares = list((blockers(outlines, box, periodic, centres, 0.0) < 0).astype(float))
    sections: dict[int, list[tuple[int, Rings]]] = defaultdict(list)  # by column, with its row
    extra = []
    for column, rings in _parted(outlines, box, periodic, counts, shares):
        if row := len(shares) if sections[column] else 0:
            extra.append((column, rings))
            shares.append(0.0)
        shares[row or column] = _area(rings) / (widths[0] * widths[1])
        sections[column].append((row or column, rings))
    volumes = np.repeat(shares, layers).reshape(-1, layers)

    circles = [shape for shape in shapes if isinstance(shape, Circle)]
    touching, buried = defaultdict(list), np.zeros(math.prod(counts), bool)
    for part in parts_of(circles, box, periodic, 0.0):
        cells = cells_near(part, box, counts, 0.0)
        places = (np.transpose(np.unravel_index(cells, counts)) + 0.5) * widths
        deep = distance(part, *places.T) < -math.hypot(*widths[: 2 + int(part["deep"])]) / 2
        buried[cells[deep]] = True
        for cell in cells[~deep].tolist():
            touching[cell].append(part)
    volumes[buried.reshape(-1, layers)[[*range(len(centres)), *(each for each, _ in extra)]]] = 0.0
    for cell, parts in touching.items():
        column, layer = divmod(cell, layers)
        whole = [(column, [_rectangle(column, counts, widths)])]
        depth = widths[2] if len(counts) == 3 else 1.0
        for row, rings in sections.get(column, whole):
            if volumes[row, layer]:
                lost = _covered_volume(rings, parts, layer * depth, (layer + 1) * depth)
                volumes[row, layer] = max(volumes[row, layer] - lost / widths.prod(), 0.0)
    return Cut(volumes.ravel(), extra)


def open_volume(
    shapes: Iterable[Obstacle], box: Sequence[float], periodic: Sequence[bool], region: Any
) -> float:
    """What the `shapes` leave of a `region` of the box, which has a `low` corner and `sides`."""
    moved: list[Obstacle] = []
    for shape in shapes:
        for shift in images(shape, np.array(box), periodic, 0.0):
            offset = shift - region.low[: len(shift)]
            if isinstance(shape, Circle):
                moved.append(replace(shape, centre=shape.centre + offset))
            elif shape.closed:
                moved.append(replace(shape, points=shape.points + offset))
    counts = (math.isqrt(len(moved)) + 1,) * 2 + (1,) * (len(box) - 2)
    cut = cut_grid(tuple(moved), tuple(region.sides), (False,) * len(box), counts)
    return float(cut.by_cell(counts).mean() * math.prod(region.sides))


def _rectangle(column: int, counts: Sequence[int], widths: Floats) -> list[Point]:
    (i, j), (width, height) = divmod(column, counts[1]), widths[:2].tolist()
    corners = (i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)
    return [(a * width, b * height) for a, b in corners]


def _parted(
    outlines: Sequence[Obstacle],
    box: Floats,
    periodic: Sequence[bool],
    counts: Sequence[int],
    shares: list[float],
) -> Iterator[tuple[int, Rings]]:
    """The open rooms of the columns that outlines touch. Their `shares` are first set to 0."""
    lines, snap = defaultdict(list), 2.0 ** math.floor(math.log2(point_radius(box) / 1000))
    parts = parts_of(outlines, box, periodic, snap)
    for part in parts[parts["length"] > 0]:
        start = np.array([part["x"], part["y"]])
        end = start + part["length"] * np.array([part["along_x"], part["along_y"]])
        for column in cells_near(part, box, counts[:2], snap).tolist():
            lines[column].append(shapely.LineString([start, end]))
    for end, beyond in _loose_ends(outlines, box, periodic, 2 * math.hypot(*box / counts)):
        i, j = np.floor(end * counts[:2] / box[:2])
        if 0 <= i < counts[0] and 0 <= j < counts[1]:
            lines[int(i * counts[1] + j)].append(shapely.LineString([end, beyond]))
    rooms: list[tuple[int, Any, NDArray[Any]]] = []
    for column in sorted(lines):
        shares[column] = 0.0
        cell = shapely.Polygon(_rectangle(column, counts, box / counts))
        web = shapely.union_all([cell.exterior, *lines[column]], grid_size=snap)
        for room in shapely.polygonize([web]).geoms:
            if cell.contains(inner := room.representative_point()):
                rooms.append((column, shapely.geometry.polygon.orient(room), inner.coords[0]))
    inners = np.array([inner for *_, inner in rooms]).reshape(-1, 2)
    solid = blockers(outlines, box, periodic, inners, 0.0) >= 0
    for (column, room, _), is_solid in zip(rooms, solid, strict=True):
        if not is_solid:
            yield column, [ring.coords[:-1] for ring in (room.exterior, *room.interiors)]


def _loose_ends(
    outlines: Sequence[Obstacle], box: Floats, periodic: Sequence[bool], reach: float
) -> Iterator[tuple[Floats, Floats]]:
    """Each end of a sheet, and a point straight on. Its two sides are parted in that cell too."""
    for shape in outlines:
        if not isinstance(shape, Circle) and shape.path[0] != shape.path[-1]:
            for shift in images(shape, box, periodic, 0.0):
                for end, before in (shape.path + shift)[[[0, 1], [-1, -2]]]:
                    yield end, end + (end - before) * (reach / math.dist(end, before))


def edges(rings: Rings) -> Iterator[tuple[Point, Point]]:
    return (edge for ring in rings for edge in pairwise([*ring, *ring[:1]]))


def _area(rings: Rings) -> float:
    base = rings[0][0][1]
    return math.fsum((a[0] - b[0]) * (a[1] + b[1] - 2 * base) / 2 for a, b in edges(rings))


def _covered_volume(rings: Rings, parts: Sequence[Any], bottom: float, top: float) -> float:
    """Of a prism, by cylinders and spheres. The sections of spheres are summed by Gauss's rule."""
    rounds = [[float(part[name]) for name in ("x", "y", "z", "radius", "deep")] for part in parts]

    def area(height: float) -> float:
        disks = ((x, y, r * r - deep * (height - z) ** 2) for x, y, z, r, deep in rounds)
        return _covered_area(rings, [disk for disk in disks if disk[2] > 0])

    if not any(deep for *_, deep in rounds):
        return area(bottom) * (top - bottom)
    kinks = {bottom, top}  # where a section appears, touches an edge or passes a corner
    for x, y, z, radius, _ in rounds:
        reaches = [0.0]
        for a, b in edges(rings):
            cross = (a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x)
            reaches += [math.dist(a, (x, y)), abs(cross) / math.dist(a, b)]
        rises = (math.sqrt(radius**2 - reach**2) for reach in reaches if reach < radius)
        kinks |= {z + sign * rise for rise in rises for sign in (-1, 1)}
    total = 0.0
    for low, high in pairwise(sorted(kink for kink in kinks if bottom <= kink <= top)):
        # In this angle the area is smooth at both ends.
        for angle, weight in zip(math.pi / 2 * _NODES, _WEIGHTS, strict=True):
            height = (low + high + (high - low) * math.sin(angle)) / 2
            total += weight * math.cos(angle) * math.pi / 4 * (high - low) * area(height)
    return total


def _covered_area(rings: Rings, disks: Sequence[tuple[float, float, float]]) -> float:
    """By the union of disks, each given by x, y and its squared radius.

    Where two overlap, each counts on its own side of the line through their crossings.
    """
    total, disks = 0.0, sorted(set(disks))
    for x, y, square in disks:
        own = [[(px - x, py - y) for px, py in ring] for ring in rings]
        for other_x, other_y, other_square in disks:
            dx, dy = other_x - x, other_y - y
            bound = (dx * dx + dy * dy + square - other_square) / 2
            own = [_clipped(ring, dx, dy, bound) for ring in own]
        total += sum(_swept(a, b, square) for a, b in edges(own))
    return total


def _clipped(ring: list[Point], dx: float, dy: float, bound: float) -> list[Point]:
    """The part of `ring` where x dx + y dy <= bound."""
    kept = []
    for a, b in edges([ring]):
        over_a, over_b = (point[0] * dx + point[1] * dy - bound for point in (a, b))
        if over_a <= 0:
            kept.append(a)
        if (over_a <= 0) != (over_b <= 0):
            share = over_a / (over_a - over_b)
            kept.append((a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])))
    return kept


def _swept(start: Point, end: Point, square: float) -> float:
    """The signed area that the triangle of the origin and an edge shares with a disk about it."""
    a, b = complex(*start), complex(*end)
    if a == b:
        return 0.0
    nearest = -(a / (b - a)).real  # as a share of the edge
    half = math.sqrt(max(square - abs(a + nearest * (b - a)) ** 2, 0.0)) / abs(b - a)
    enters, leaves = (a + min(max(nearest + sign * half, 0.0), 1.0) * (b - a) for sign in (-1, 1))
    turns = a.conjugate() * enters, leaves.conjugate() * b
    outside = sum(math.atan2(turn.imag, turn.real) for turn in turns if turn.imag)
    return (square * outside + (enters.conjugate() * leaves).imag) / 2
