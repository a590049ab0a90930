"""Cut and split cells, and cells that a piston stretches. See `model.bodies.cutting`."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc import mesh_cells
from simcore.engines.dsmc.layout import OUTSIDE, Domain, GasTable, Indices
from simcore.engines.dsmc.zones import RefinedGrid
from simcore.engines.kernels.boundaries import Boundaries
from simcore.engines.kernels.jit import inline
from simcore.engines.spec import DRIVING
from simcore.model.features import Feature
from simcore.model.setup import Setup
from simcore.model.state import Floats

# An edge of an extra part of a split cell. Parts are numbered from 1.
EDGE = np.dtype([*((name, "f8") for name in ("x0", "y0", "x1", "y1")), ("part", "i8")], align=True)
_DENSEST = 1000.0  # of the first density. A piston can crush cold points without limit
_THINNEST = 0.05  # over the layers of cells: the least share of one that a low face leaves
_LEAST_SHARE = 1e-12  # of a cell: a part that round-off has made


class CutCells(NamedTuple):
    volume_ratio: Floats  # by cell or part: the volume of a whole cell at the start, over its own
    first_edge: NDArray[np.int64]  # by column, and one more; empty if no outline splits a column
    edges: NDArray[Any]
    layers: int  # in a column
    volume: float  # of the box at the start
    split: mesh_cells.SplitCells
    first_ratio: Floats  # `volume_ratio` before a piston moved


def is_driven(setup: Setup) -> bool:
    """Whether the set-up changes in time, so that all particles must move before any is sorted."""
    return not setup.features.isdisjoint({Feature.PISTON, *DRIVING})


def new_cut_cells(
    setup: Setup, box: Domain, grid: RefinedGrid | None, volume: float, collides: bool
) -> CutCells:
    """Cut the cells by the obstacles. With open faces, an extra cell holds those that left."""
    counts = tuple(box.cells.tolist())
    columns, layers = counts[0] * counts[1], math.prod(counts[2:])
    by_meshes = mesh_cells.NO_CUT
    if grid:  # the rate of candidates is proportional to both the weight and the step
        (zones, shares, extra), by_meshes = grid.cut, grid.mesh_cut
        columns, layers = len(zones) - len(extra), 1
        factors = grid.scales**2 * volume / math.prod(counts) / grid.cell_widths.prod(axis=1)
        ratios = factors[zones] / np.maximum(shares, _LEAST_SHARE)
    elif setup.obstacles or setup.geometry.axisymmetric:
        from simcore.model.bodies.cutting import cut_grid

        shapes, sides = tuple(setup.obstacles.values()), tuple(box.sides.tolist())
        shares, extra = cut_grid(shapes, sides, setup.periodic, counts, setup.geometry.axisymmetric)
        if setup.meshes and collides:
            by_meshes = mesh_cells.cut_grid(setup, sides, counts, mesh_cells.COARSE)
            shares = shares * by_meshes.shares_of_pieces(extra, layers)
        ratios = 1 / np.maximum(shares, _LEAST_SHARE)
    else:
        ratios, extra = np.ones(columns * layers), []
    ratios, split = mesh_cells.split_cells(ratios, by_meshes)
    rows = [
        (column, (*start, *end, part))
        for part, (column, rings) in enumerate(extra, 1)
        for ring in rings
        for start, end in pairwise([*ring, ring[0]])
    ]
    first_edge = np.searchsorted([it for it, _ in rows], np.arange(columns + 1 if rows else 0))
    table, beyond = np.array([edge for _, edge in rows], EDGE), [0.0] * setup.exchanges_particles
    ratios = np.append(ratios, beyond)
    first = ratios.copy() if is_driven(setup) else ratios
    return CutCells(ratios, first_edge, table, layers, volume, split, first)


@inline
def find_split_cells(gas: GasTable, cuts: CutCells, begin: int, cells: Indices) -> None:
    """For the slots from `begin`, replace each split cell in `cells` by the part that holds it.

    A ray from a point crosses an odd number of edges of that part alone.
    """
    layers = cuts.layers
    for k in range(len(cells) if len(cuts.edges) else 0):
        column, layer = np.int64(cells[k]), np.int64(0)
        if layers > 1:
            column, layer = divmod(column, layers)
        if cells[k] == OUTSIDE or cuts.first_edge[column] == cuts.first_edge[column + 1]:
            continue
        x, y, part = gas.table[0, begin + k], gas.table[1, begin + k], 0
        for edge in cuts.edges[cuts.first_edge[column] : cuts.first_edge[column + 1]]:
            if (edge.y0 > y) != (edge.y1 > y):
                crossing = edge.x0 + (y - edge.y0) / (edge.y1 - edge.y0) * (edge.x1 - edge.x0)
                part ^= edge.part if x < crossing else 0
        if part:
            cells[k] = (len(cuts.first_edge) - 2 + part) * layers + layer


@inline
def follow_faces(box: Domain, boundaries: Boundaries, cuts: CutCells) -> None:
    """Stretch the cells with the box, and cut those that a low face has entered."""
    volume = 1.0
    for axis in range(len(box.sides)):
        box.sides[axis] = boundaries.high_faces[axis].position
        volume *= box.sides[axis]
    for part in range(len(cuts.volume_ratio)):
        cuts.volume_ratio[part] = cuts.first_ratio[part] * min(cuts.volume / volume, _DENSEST)
    stride = len(cuts.volume_ratio)
    for axis in range(len(box.sides)):
        layers, low = box.cells[axis], boundaries.low_faces[axis].position
        stride //= layers
        layer, covered = divmod(low * layers / box.sides[axis], 1.0)
        for cell in range(len(cuts.volume_ratio) if low > 0.0 else 0):
            if cell // stride % layers == layer:
                cuts.volume_ratio[cell] /= max(1.0 - covered, _THINNEST / layers)
