"""A refined grid, in which each zone has its own cells, weight and time step.

Weight and step are the run's own times one `scale`. A particle's clock runs at the scale of the
zone that it is in. So it stands for the same flux on both sides of a border, and crosses it with no
copying or deleting (Kannenberg and Boyd, 2000). Only the steady state is that of the real gas.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc import mesh_cells, vessels
from simcore.engines.dsmc.mesh_tree import meshes_of
from simcore.engines.dsmc.rings import time_out_of_ring
from simcore.engines.dsmc.vessels import Regions
from simcore.engines.dsmc.zone_tree import ROOT, ZoneLookup, ZoneTree, enumerate_boxes
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.lane_memory import aligned_zeros
from simcore.engines.kernels.obstacles import triple
from simcore.engines.kernels.vectors import Vector
from simcore.model.bodies.primitives import Indices, blockers, point_radius, primitives_of
from simcore.model.setup import Setup
from simcore.model.state import Floats
from simcore.storage.checkpoints import Snapshot

# The columns of a zone's row. TOUCHED is 1 if an obstacle may reach in, FIRST is the number of
# its first cell, and for REGION see `vessels`. Then each axis has four columns: see `along`.
SCALE, TOUCHED, FIRST, REGION, COLUMNS = 0, 1, 2, 3, 16
_OVERSHOOT = 1e-12  # of the box: how far a flight goes past a border, to be surely in the next zone


class Zones(NamedTuple):
    """A refined grid as kernels take it. On a uniform grid the `table` is empty."""

    lookup: ZoneLookup
    table: Floats
    overshoot: Vector
    regions: Regions  # whose faces are at infinity along an axis that only wraps
    revolved: bool  # about x, so that y is a radius


_ORIGIN = 0.0, 0.0, 0.0


def no_zones(revolved: bool) -> Zones:
    lookup = ZoneLookup(_ORIGIN, _ORIGIN, _ORIGIN, np.zeros(0, ROOT), np.zeros(0, np.uint32))
    return Zones(lookup, np.zeros((0, COLUMNS)), _ORIGIN, np.zeros(0, vessels.REGION), revolved)


class CutZones(NamedTuple):
    """The cells of a refined grid, after obstacles have cut them."""

    zones: Indices  # by cell, and then by each extra part of a split cell
    shares: Floats  # likewise: the open volume over that of a cuboid cell
    extra: list[Any]  # as in `cutting.Cut`


@dataclass(frozen=True)
class RefinedGrid:
    """The zones in a set-up, each with its `cells` along each axis and its scale."""

    setup: Setup
    tree: ZoneTree
    cells: Indices
    scales: Floats

    def snapshot(self) -> Snapshot:
        own = {each.name: getattr(self.tree, each.name) for each in fields(ZoneTree)}
        own |= {"cells": self.cells, "scales": self.scales}
        return {f"zone_{name}": values for name, values in own.items()}

    @classmethod
    def restored(cls, stored: Snapshot, setup: Setup) -> Self | None:
        if "zone_cells" not in stored:
            return None
        tree = ZoneTree(*(stored[f"zone_{each.name}"] for each in fields(ZoneTree)))
        return cls(setup, tree, stored["zone_cells"], stored["zone_scales"])

    @property
    def cell_widths(self) -> Floats:
        return self.tree.widths / self.cells

    @cached_property
    def regions(self) -> Regions:
        return regions_of(self.tree, self.setup)

    @cached_property
    def region_of_zone(self) -> Indices:
        return vessels.regions_at(self.regions, self.tree.centres)

    @property
    def cell_volumes(self) -> Floats:
        """The mean volume of a whole cell in each zone."""
        return self.cell_widths.prod(axis=1) * ring_factors(self.tree, self.setup)

    @cached_property
    def touched(self) -> NDArray[np.bool_]:
        return touched_zones(self.tree, self.setup)

    @cached_property
    def zones(self) -> Zones:
        tree, counts = self.tree, self.cells.prod(axis=1)
        endless = ~tree.divided & [*self.setup.periodic, True][:3]
        low, high = np.where(endless, -np.inf, tree.low), np.where(endless, np.inf, tree.high)
        table = aligned_zeros((len(tree), COLUMNS), np.float64)
        table[:, SCALE], table[:, REGION] = self.scales, np.maximum(self.region_of_zone, 0)
        table[:, TOUCHED], table[:, FIRST] = self.touched, np.cumsum(counts) - counts
        by_axis = np.stack([low, high, 1 / self.cell_widths, self.cells], axis=2)
        table[:, REGION + 1 :] = by_axis.reshape(len(tree), -1)
        regions, revolved = self.regions.copy(), self.setup.geometry.axisymmetric
        regions["low"][:, endless], regions["high"][:, endless] = -np.inf, np.inf
        return Zones(tree.lookup, table, triple(_OVERSHOOT * tree.sides), regions, revolved)

    @cached_property
    def cut(self) -> CutZones:
        setup, tree, dimensions = self.setup, self.tree, len(self.setup.periodic)
        box, shapes = tree.sides[:dimensions], list(setup.obstacles.values())
        counts, centres = self.cells.prod(axis=1), tree.centres[:, :dimensions]
        zones = np.repeat(np.arange(len(tree)), counts)
        is_open = blockers(shapes, box, setup.periodic, centres, 0.0) < 0
        shares = np.where(self.region_of_zone, self.region_of_zone > 0, is_open)[zones].astype(
            float
        )
        if revolved := setup.geometry.axisymmetric:
            layers = enumerate_boxes(self.cells)[1][:, 1] + 0.5
            radii = tree.low[zones, 1] + layers * self.cell_widths[zones, 1]
            shares *= setup.geometry.ring_factor(radii, box.tolist())
        if not self.touched.any():
            return CutZones(zones, shares, [])
        from simcore.model.bodies.cutting import cut_cells
        from simcore.model.bodies.grids import CellList

        cells, low, high = self._touched_cells
        listed = CellList(box, low[:, :dimensions], high[:, :dimensions])
        cut = cut_cells(shapes, listed, setup.periodic, revolved)
        shares[cells] = cut.shares[: len(cells)]
        extra = [(int(cells[column]), rings) for column, rings in cut.extra]
        shares = np.append(shares, cut.shares[len(cells) :])
        if setup.meshes:
            shares *= self.mesh_cut.shares_of_pieces(extra, 1)
        return CutZones(np.append(zones, zones[[cell for cell, _ in extra]]), shares, extra)

    @cached_property
    def _touched_cells(self) -> tuple[Indices, Floats, Floats]:
        """The numbers of the cells in touched zones, and their low and high corners."""
        zones = np.repeat(np.arange(len(self.tree)), self.cells.prod(axis=1))
        cells = np.flatnonzero(self.touched[zones])
        widths, indices = self.cell_widths[zones[cells]], enumerate_boxes(self.cells[self.touched])
        low = self.tree.low[zones[cells]] + indices[1] * widths
        return cells, low, low + widths

    @cached_property
    def mesh_cut(self) -> mesh_cells.MeshCut:
        if not self.setup.meshes:
            return mesh_cells.NO_CUT
        (cells, low, high), meshes = self._touched_cells, meshes_of(self.setup, self.tree.sides)
        cut = mesh_cells.cut_cells(meshes, low, high, mesh_cells.COARSE)
        return mesh_cells.among_all(cut, cells, int(self.cells.prod(axis=1).sum()))

    @property
    def open_volumes(self) -> Floats:
        """The volume of each zone that no obstacle takes."""
        filled = np.bincount(self.cut.zones, self.cut.shares, len(self.tree))
        return filled * self.cell_widths.prod(axis=1)


def regions_of(tree: ZoneTree, setup: Setup) -> Regions:
    return vessels.vessel_regions(setup, tree.sides, tree.sides / tree.roots)


def with_vessels(tree: ZoneTree, setup: Setup) -> ZoneTree:
    """The roots of a `tree`, with the margins that hold the set-up's vessels."""
    regions, widths = regions_of(tree, setup), tree.sides / tree.roots
    beyond = -regions["low"].min(axis=0), regions["high"].max(axis=0) - tree.sides
    return tree.only_roots(np.rint(np.array(beyond) / widths))


def in_box(tree: ZoneTree) -> NDArray[np.bool_]:
    """Whether each zone is in the box itself, and not in its margins."""
    return np.all((tree.centres > 0) & (tree.centres < tree.sides), axis=1)


def ring_factors(tree: ZoneTree, setup: Setup) -> Floats:
    """The volume of each zone, over the product of its widths."""
    return np.ones(len(tree)) * setup.geometry.ring_factor(tree.centres[:, 1], tree.sides.tolist())


def touched_zones(tree: ZoneTree, setup: Setup) -> NDArray[np.bool_]:
    """Whether the surface of an obstacle may pass through each zone."""
    touched, dimensions = np.zeros(len(tree), bool), len(setup.periodic)
    if setup.obstacles:
        from simcore.model.bodies.grids import CellList

        box = tree.sides[:dimensions]
        margin = 4 * point_radius(box)
        parts = primitives_of(setup.obstacles.values(), box, setup.periodic, margin)
        zones = CellList(box, tree.low[:, :dimensions], tree.high[:, :dimensions])
        touched[zones.touched(parts, margin)] = True
        touched |= mesh_cells.touched_cells(meshes_of(setup, box), tree.low, tree.high)
    return touched & in_box(tree)


@inline
def along(axis: int) -> int:
    """The first of an axis's columns: the low end, the high end, cells per length, and cells."""
    return 4 + 4 * axis


@inline
def time_in_zone(zones: Zones, zone: Floats, place: Vector, velocity: Vector, deep: bool) -> float:
    """The time until a straight path is just past the border of its `zone`."""
    time = _time_along(zones, zone, place, velocity, 0)
    if zones.revolved:
        inner, outer = zone[along(1)] - zones.overshoot[1], zone[along(1) + 1] + zones.overshoot[1]
        return min(time, time_out_of_ring(place, velocity, inner, outer)[0])
    time = min(time, _time_along(zones, zone, place, velocity, 1))
    return min(time, _time_along(zones, zone, place, velocity, 2)) if deep else time


@inline
def _time_along(zones: Zones, zone: Floats, place: Vector, velocity: Vector, axis: int) -> float:
    low, high = (
        zone[along(axis)] - zones.overshoot[axis],
        zone[along(axis) + 1] + zones.overshoot[axis],
    )
    slowness = 1.0 / velocity[axis]
    return float(max((low - place[axis]) * slowness, (high - place[axis]) * slowness))
