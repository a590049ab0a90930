"""Cut cells and split cells: how obstacles divide a grid, and each piece's exact volume."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import shapely

from simcore.model.axisymmetry import as_polygon
from simcore.model.bodies import Mesh, Shape
from simcore.model.bodies.covering import Prisms, Rings, covered_volumes, edges
from simcore.model.bodies.grids import Grid, UniformGrid, half_diagonals, rectangles
from simcore.model.bodies.primitives import (
    Indices,
    Primitives,
    blockers,
    distance,
    enumerate_ragged,
    images,
    point_radius,
    primitives_of,
)
from simcore.model.setup import Setup
from simcore.model.state import Floats

_VOLUME_SAMPLES, _KRONECKER = 2**16, (0.8191725134, 0.6710436067, 0.5497004779)


class Cut(NamedTuple):
    """The open pieces of a grid's cells.

    The first piece of each cell has the cell's number. The `extra` ones follow, layer by layer.
    """

    shares: Floats  # by piece: its volume over that of a cell
    extra: list[tuple[int, Rings]]  # each one's column, in order, and its cross-section

    def by_cell(self, counts: Sequence[int]) -> Floats:
        """The open fraction of each cell's volume."""
        pieces = self.shares.reshape(-1, math.prod(counts[2:]))
        cells = pieces[: math.prod(counts[:2])].copy()
        np.add.at(cells, np.array([column for column, _ in self.extra], int), pieces[len(cells) :])
        return cells.reshape(counts)


@lru_cache(maxsize=4)
def cut_grid(
    shapes: tuple[Shape, ...],
    sides: tuple[float, ...],
    periodic: tuple[bool, ...],
    counts: tuple[int, ...],
    revolved: bool = False,
) -> Cut:
    """Cut a box of `sides`, with `counts` cells along them. Do not edit the cached result."""
    return cut_cells(shapes, UniformGrid(np.array(sides), counts), periodic, revolved)


def cut_cells(
    shapes: Sequence[Shape], grid: Grid, periodic: Sequence[bool], revolved: bool = False
) -> Cut:
    """Cut the cells of any grid. Meshes are left to the engine, which traces them.

    If the cells are `revolved` about x, their shares include the ring factor.
    """
    shapes = [as_polygon(it) if revolved else it for it in shapes if not it.triangulated]
    box, layers, every = grid.box, grid.layers, np.arange(grid.columns)
    outlines = [shape for shape in shapes if not shape.silhouette.radius]
    centres, widths = grid.place_in(every * layers, 0.5)[:, :2], grid.widths(every)
    shares = (blockers(outlines, box, periodic, centres, 0.0) < 0).astype(float).tolist()
    sections: dict[int, Rings] = {}  # by row of `shares`, where it is not a whole column
    extra = []
    for column, rings in _parted(outlines, grid, periodic, shares):
        row = len(shares) if column in sections else column
        if row != column:
            extra.append((column, rings))
            shares.append(0.0)
        shares[row], sections[row] = _area(rings) / (widths[column, 0] * widths[column, 1]), rings
    volumes = np.repeat(shares, layers).reshape(-1, layers)
    if revolved:  # by Pappus's theorem
        radii = np.append(centres[:, 1], np.zeros(len(extra)))
        radii[list(sections)] = list(map(_mean_height, sections.values()))
        volumes *= 2 * radii[:, None] / box[1]
    circles = primitives_of([it for it in shapes if it.silhouette.radius], box, periodic, 0.0)
    if len(circles):
        columns = np.append(every, [column for column, _ in extra]).astype(int)
        _subtract_circles(volumes, columns, sections, circles, grid)
    return Cut(volumes.ravel(), extra)


def _subtract_circles(
    volumes: Floats,
    columns: Indices,
    sections: dict[int, Rings],
    circles: Primitives,
    grid: Grid,
) -> None:
    """Subtract circles from the pieces' `volumes` [row, layer]. `columns` is by row."""
    layers = grid.layers
    cells, circle = grid.near(circles, 0.0, len(grid.box))
    column, layer = np.divmod(cells, layers)
    reach = half_diagonals(grid.widths(column), circles["deep"][circle])
    buried = np.zeros(grid.columns * layers, bool)
    buried[cells[distance(circles[circle], *grid.place_in(cells, 0.5).T) < -reach]] = True
    volumes[buried.reshape(-1, layers)[columns]] = 0.0

    # Each pair of a cell and a circle becomes one for each open piece of the cell.
    lengths = np.bincount(columns)
    pair, rank = enumerate_ragged(lengths[column])
    row = np.argsort(columns, kind="stable")[(np.cumsum(lengths) - lengths)[column[pair]] + rank]
    piece = row * layers + layer[pair]
    is_open = volumes.flat[piece] > 0
    pieces, prism = np.unique(piece[is_open], return_inverse=True)
    row, layer = np.divmod(pieces, layers)
    widths, corners = grid.widths(columns[row]), grid.place_in(columns[row] * layers + layer, 0.0)
    along_z = (
        (corners[:, 2], widths[:, 2])
        if len(grid.box) == 3
        else (np.zeros(len(row)), np.ones(len(row)))
    )
    prisms = Prisms(rectangles(grid, columns[row]), list(map(sections.get, row.tolist())), *along_z)
    lost = covered_volumes(prisms, circles, prism, circle[pair[is_open]])
    volumes.flat[pieces] = np.maximum(volumes.flat[pieces] - lost / widths.prod(axis=1), 0.0)


def open_volume(
    shapes: Iterable[Shape],
    box: Sequence[float],
    periodic: Sequence[bool],
    region: Any,
    revolved: bool = False,
) -> float:
    """The volume that the `shapes` leave open in a `region`, with a `low` corner and `sides`."""
    moved: list[Shape] = []
    for shape in (shape for shape in shapes if shape.solid):
        for shift in images(shape, np.array(box), periodic, 0.0):
            moved.append(shape.moved((shift - region.low[: len(shift)]).tolist()))
    counts = (math.isqrt(len(moved)) + 1,) * 2 + (1,) * (len(box) - 2)
    grid = tuple(moved), tuple(region.sides), (False,) * len(box), counts
    share = cut_grid(*grid).by_cell(counts).mean()
    if revolved:  # the moved shapes are revolved about the region's low edge
        own = cut_grid(*grid, True).by_cell(counts).mean()
        share = (2 * region.low[1] * share + region.sides[1] * own) / box[1]
    volume = float(share * math.prod(region.sides))
    return volume - _volume_of_meshes(moved, np.array(region.sides))


def _volume_of_meshes(shapes: Sequence[Shape], box: Floats) -> float:
    """The volume in the box that only meshes cover, from a low-discrepancy sample of points."""
    meshes, volume = Mesh.among(dict(enumerate(shapes))), 0.0
    counted = [shape for shape in shapes if not shape.triangulated]
    for mesh in meshes.values():
        low, high = np.clip(np.transpose(mesh.bounds), 0, box)
        shares = (0.5 + np.outer(np.arange(_VOLUME_SAMPLES), _KRONECKER)) % 1
        inside = (places := low + shares * (high - low))[mesh.contains(places)]
        near = [
            it
            for it in counted
            if all(a < d and c < b for (a, b), c, d in zip(it.bounds, low, high, strict=False))
        ]
        own = np.sum(blockers(near, box, (False,) * 3, inside, 0.0) < 0)
        volume += float(own / _VOLUME_SAMPLES * np.prod(high - low))
        counted.append(mesh)
    return volume


@lru_cache(maxsize=4)
def gas_volume(setup: Setup, box: tuple[float, ...]) -> float:
    """The volume of the `box` that the obstacles leave open."""
    if not setup.obstacles:
        return math.prod(box)
    whole = SimpleNamespace(low=np.zeros(len(box)), sides=box)
    return open_volume(
        setup.obstacles.values(), box, setup.periodic, whole, setup.geometry.axisymmetric
    )


def _parted(
    outlines: Sequence[Shape], grid: Grid, periodic: Sequence[bool], shares: list[float]
) -> Iterator[tuple[int, Rings]]:
    """The open pieces of the columns that outlines touch, whose `shares` are first set to 0."""
    box = grid.box
    snap = 2.0 ** math.floor(math.log2(point_radius(box) / 1000))
    parts = primitives_of(outlines, box, periodic, snap)
    parts = parts[parts["length"] > 0]
    starts = np.column_stack([parts["x"], parts["y"]])
    ends = starts + parts["length"][:, None] * np.column_stack([parts["along_x"], parts["along_y"]])
    crossed, part = grid.near(parts, snap, 2)
    reach = 2 * math.hypot(*grid.widths(np.arange(grid.columns)).max(axis=0))
    loose = np.reshape([*_loose_ends(outlines, box, periodic, reach)], (-1, 2, 2))
    holders, held = grid.holding(loose[:, 0])
    crossed = np.append(crossed, holders)
    lines = np.concatenate([np.stack([starts, ends], axis=1)[part], loose[held]])
    if not len(lines):
        return
    columns = np.unique(crossed)
    for column in columns.tolist():
        shares[column] = 0.0
    cells = shapely.polygons(rectangles(grid, columns))
    pieces, cell = _polygonize(cells, *_chains(lines, columns.searchsorted(crossed), snap), snap)
    inners = shapely.get_coordinates(shapely.point_on_surface(pieces))
    kept = shapely.contains_xy(cells[cell], inners)
    kept &= blockers(outlines, box, periodic, inners, 0.0) < 0
    yield from zip(columns[cell[kept]].tolist(), _rings(pieces[kept]), strict=True)


def _chains(segments: Floats, owners: Indices, snap: float) -> tuple[Any, Indices]:
    """Lines through the `segments` that follow each other in one cell, and the cell of each.

    GEOS takes the square of their number to join them singly.
    """
    gaps = np.abs(segments[1:, 0] - segments[:-1, 1]).max(axis=1)
    is_first = np.append(True, (gaps > snap / 8) | (np.diff(owners) != 0))
    kept = np.column_stack([np.ones(len(segments), bool), np.append(is_first[1:], True)])
    chain = np.repeat(np.cumsum(is_first) - 1, kept.sum(axis=1))
    return shapely.linestrings(segments[kept], indices=chain), owners[is_first]


def _polygonize(cells: Any, lines: Any, owners: Indices, snap: float) -> tuple[Any, Indices]:
    """The polygons that each cell's boundary and its `lines` enclose, and the cell of each."""
    owners = np.append(np.arange(len(cells)), owners)
    order = np.argsort(owners, kind="stable")
    every = np.append(shapely.get_exterior_ring(cells), lines)[order]
    webs = shapely.geometrycollections(every, indices=owners[order])
    noded = shapely.union_all(webs[:, None], grid_size=snap, axis=1)
    pieces, cell = shapely.get_parts(shapely.polygonize(noded[:, None]), return_index=True)
    return pieces, cell


def _rings(polygons: Any) -> list[Rings]:
    """Each polygon's boundary, anticlockwise, and then its holes, clockwise."""
    rings, owners = shapely.get_rings(polygons, return_index=True)
    is_outer = np.diff(owners, prepend=-1) > 0
    rings = np.where(shapely.is_ccw(rings) == is_outer, rings, shapely.reverse(rings))
    points = list(map(tuple, shapely.get_coordinates(rings).tolist()))
    stops = np.cumsum(shapely.get_num_coordinates(rings)).tolist()
    found: list[Rings] = [[] for _ in polygons]
    for owner, start, stop in zip(owners.tolist(), [0, *stops], stops, strict=False):
        found[owner].append(points[start : stop - 1])
    return found


def _loose_ends(
    outlines: Sequence[Shape], box: Floats, periodic: Sequence[bool], reach: float
) -> Iterator[tuple[Floats, Floats]]:
    """Each end of a sheet, and a point straight on, so that the sheet splits its last cell too."""
    for shape in outlines:
        if not shape.solid and (path := shape.silhouette.points)[0] != path[-1]:
            for shift in images(shape, box, periodic, 0.0):
                for end, before in (path + shift)[[[0, 1], [-1, -2]]]:
                    yield end, end + (end - before) * (reach / math.dist(end, before))


def _area(rings: Rings) -> float:
    base = rings[0][0][1]
    return math.fsum((a[0] - b[0]) * (a[1] + b[1] - 2 * base) / 2 for a, b in edges(rings))


def _mean_height(rings: Rings) -> float:
    """The y of a polygon's centroid."""
    base = rings[0][0][1]
    heights = ((a[0] - b[0], a[1] - base, b[1] - base) for a, b in edges(rings))
    moment = math.fsum(width * (a * a + a * b + b * b) / 6 for width, a, b in heights)
    return float(base + moment / (_area(rings) or math.inf))
