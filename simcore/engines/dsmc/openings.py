"""The open faces of the box and of its vessels, and the gas that lies beyond each patch of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc import inflow, vessels
from simcore.engines.dsmc.following import LAWS, Conditions, Patches, new_beyond
from simcore.engines.dsmc.inflow import INLET, PATCH_GRID, TALLIES, Inflow
from simcore.engines.dsmc.molecules import MolecularSpecies
from simcore.engines.dsmc.zone_tree import enumerate_boxes
from simcore.engines.dsmc.zones import RefinedGrid
from simcore.engines.kernels.obstacles import triple
from simcore.errors import InputError
from simcore.model.bodies.primitives import primitives_of
from simcore.model.faces import Reservoir
from simcore.model.geometry import FACES
from simcore.model.passage import open_bounds, open_shares
from simcore.model.setup import Setup
from simcore.model.state import Floats
from simcore.storage.checkpoints import Snapshot

FOLLOW_EVERY = 32  # steps between corrections of the inflow
_PATCHES_ALONG = {0: 1, 1: 16, 2: 6}  # each axis of a face, by the number of those that vary


@dataclass
class Openings:
    """The open faces of a run. Those that follow the gas come first, and have tallies."""

    setup: Setup
    species: Sequence[MolecularSpecies]
    regions: vessels.Regions
    free_path: float  # of the densest gas beyond a face

    def __post_init__(self) -> None:
        self.grids = np.zeros((len(self.regions), len(FACES)), PATCH_GRID)
        self.grids["first"] = -1
        faces = sorted(self._faces(), key=lambda it: it[2].tag not in LAWS)
        self.faces: list[Patches] = []
        for region, face, gas in faces:
            self.faces.append(self._divided(region, face, gas))
        self.beyond = [new_beyond(each) for each in self.faces]
        self.force = np.zeros((2, 3))  # on the bodies: smoothed, and its integral so far
        self.tallies = np.zeros((0, 0, len(self.species), TALLIES))

    @property
    def follows(self) -> bool:
        return bool(self.faces) and self.faces[0].gas.tag in LAWS

    def _faces(self) -> Iterator[tuple[int, int, Reservoir]]:
        """The region, the face and the gas of each face through which particles arrive."""
        names = list(FACES)
        for name, gas in self.setup.reservoirs.items():
            if (face := names.index(name)) not in self.regions["face"] and gas.number_density:
                yield 0, face, gas
        for number, region in enumerate(self.regions[1:], 1):
            for face in np.flatnonzero(region["faces"] == vessels.OPEN).tolist():
                yield number, face, self.setup.reservoirs[names[region["face"]]]

    def _divided(self, region: int, face: int, gas: Reservoir) -> Patches:
        setup, (axis, side), name = self.setup, divmod(face, 2), list(FACES)[face]
        low, high = (self.regions[key][region].copy() for key in ("low", "high"))
        box, counts = self._box, np.ones(3, np.int64)
        low[axis] = high[axis] = (low, high)[side][axis]
        if follows := gas.tag in LAWS:
            along = [k for k in setup.varying_axes if k != axis and not setup.periodic[k]]
            counts[along] = _PATCHES_ALONG[len(along)]
            if not region:
                low[along], high[along] = (
                    np.array(it)[along] for it in open_bounds(setup, box, name)
                )
            per_length = (counts > 1) * counts / np.where(counts > 1, high - low, 1.0)
            first = sum(len(each.areas) for each in self.faces)
            self.grids[region, face] = first, low, per_length, counts
        widths = (high - low) / counts
        lows = low + enumerate_boxes(counts[None])[1] * widths
        highs, shares = lows + widths, np.ones(len(lows))
        areas = np.delete(widths, axis).prod() * setup.geometry.ring_factor(
            (lows + highs)[:, 1] / 2, box
        )
        if region:  # nothing arrives where another region lies beyond
            outside = (lows + highs) / 2 + (2 * side - 1) * 1e-9 * max(box) * np.eye(3)[axis]
            shares[vessels.regions_at(self.regions, outside) != vessels.NO_REGION] = 0.0
        elif follows:
            shares = open_shares(setup, box, name, lows, highs)
        densest = max(each.number_density for each in setup.feeds)
        return Patches(
            *(gas, region, face, lows, highs, areas * np.ones(len(lows)) * (shares > 0), shares),
            masses=np.array([each.mass for each in self.species]),
            fractions=self._fractions(name, gas),
            dimensions=len(box),
            internal=np.array([each.rotational_freedom for each in self.species]),
            free_path=self.free_path * densest / gas.number_density,
        )

    @property
    def _box(self) -> list[float]:
        return self.regions["high"][0, : len(self.setup.periodic)].tolist()

    def _fractions(self, face: str, gas: Reservoir) -> Floats:
        """The share of each species in the `gas`."""
        names, shares = [each.name for each in self.species], [it.share for it in self.species]
        if gas.shares:
            if odd := set(gas.shares) - set(names):
                raise InputError(f"walls.{face}", f"the gas has no species {min(odd)!r}")
            shares = [gas.shares.get(name, 0.0) for name in names]
        return np.array(shares) / sum(shares)

    def restart_tallies(self, blocks: int) -> None:
        followed = sum(len(each.areas) for each in self.faces if each.gas.tag in LAWS)
        self.tallies = np.zeros((blocks, followed, len(self.species), TALLIES))

    def snapshot(self) -> Snapshot:
        if not self.follows:
            return {}
        own = {"beyond": np.concatenate(self.beyond), "tallies": self.tallies, "force": self.force}
        return {f"opening_{name}": values for name, values in own.items()}

    def restore(self, stored: Snapshot, blocks: int) -> None:
        self.restart_tallies(blocks)
        if self.follows:
            ends = np.cumsum([len(each) for each in self.beyond])
            self.beyond = np.split(stored["opening_beyond"], ends[:-1])
            self.tallies, self.force = stored["opening_tallies"], stored["opening_force"]

    @cached_property
    def _solids(self) -> Any:
        setup, box = self.setup, np.array(self._box)
        solids = [
            it for it in setup.obstacles.values() if self.faces and _may_cover(it, setup, box)
        ]
        return primitives_of(solids, box, setup.periodic, 0.0)

    @cached_property
    def _inlets(self) -> NDArray[Any]:
        """The inlets, but for the state of their gas."""
        inlets = np.zeros((sum(len(each.areas) for each in self.faces), len(self.species)), INLET)
        self._name_species(inlets)
        first = 0
        for each in self.faces:
            own = inlets[first : first + len(each.areas)]
            own["face"], own["region"] = each.face, each.region
            own["low"], own["high"] = each.lows[:, None], each.highs[:, None]
            own["patch"] = first + np.arange(len(own))[:, None] if each.gas.tag in LAWS else -1
            first += len(own)
        return inlets

    def _name_species(self, inlets: NDArray[Any]) -> None:
        inlets["species"] = np.arange(len(self.species))
        for key in ("mass", "radius"):
            inlets[key] = [getattr(each, key) for each in self.species]

    def inflow(self, weight: float) -> Inflow:
        """The inflow as kernels take it. `follow` keeps it up to date."""
        self._set_inlets(weight)
        return Inflow(self._inlets.reshape(-1), self._solids, self.grids, self.tallies)

    def _set_inlets(self, weight: float) -> None:
        if self.faces:
            inlets, beyond = self._inlets, np.concatenate(self.beyond)
            areas = np.concatenate([each.areas for each in self.faces])
            inlets["rate"] = np.cumsum(beyond["flux"] * areas[:, None] / weight).reshape(
                inlets.shape
            )
            inlets["temperature"] = beyond["temperature"][:, None]
            inlets["velocity"] = beyond["velocity"][:, None]

    def follow(self, elapsed: float, weight: float, impulse: Floats) -> None:
        """Correct the inflow for what has crossed the faces in the time `elapsed`.

        `impulse` is the momentum that all bodies have received so far.
        """
        self.force[0] += 0.1 * ((impulse - self.force[1]) / elapsed - self.force[0])
        self.force[1] = impulse
        conditions = Conditions(self.setup, self._box, elapsed, weight, self.force[0])
        counted, first = weight * self.tallies.sum(axis=0), 0
        for each, beyond in zip(self.faces, self.beyond, strict=True):
            if each.gas.tag in LAWS:
                each.follow(beyond, counted[first : first + len(beyond)], conditions)
                first += len(beyond)
        self.tallies[...] = 0.0
        self._set_inlets(weight)

    def filling(self, grid: RefinedGrid, weight: float, duration: float) -> Inflow:
        """An inflow that fills the vessels with their gas within the short `duration`."""
        zones = np.flatnonzero(grid.region_of_zone > 0)
        inlets = np.zeros((len(zones), len(self.species)), INLET)
        self._name_species(inlets)
        inlets["face"], inlets["patch"] = inflow.FILLING, -1
        inlets["region"] = grid.region_of_zone[zones, None]
        inlets["low"], inlets["high"] = grid.tree.low[zones, None], grid.tree.high[zones, None]
        counts = (grid.open_volumes / (weight * grid.scales))[zones, None] * np.ones(inlets.shape)
        for number, region in enumerate(self.regions[1:], 1):
            name, own = list(FACES)[region["face"]], inlets["region"][:, 0] == number
            gas = self.setup.reservoirs[name]
            counts[own] *= gas.number_density * self._fractions(name, gas)
            inlets["temperature"][own] = gas.temperature
        inlets["rate"] = np.cumsum(counts).reshape(counts.shape) / duration
        return Inflow(inlets.reshape(-1), self._solids, self.grids, self.tallies)


def new_openings(
    setup: Setup,
    species: Sequence[MolecularSpecies],
    box: Floats,
    grid: RefinedGrid | None,
    free_path: float,
) -> Openings:
    """The openings of a box with this `grid`. Vessels are simulated only on a refined one."""
    regions = grid.regions if grid else np.zeros(1, vessels.REGION)
    if not grid:
        regions["high"], regions["face"] = triple(box, 1.0), -1
    return Openings(setup, species, regions, free_path)


def _may_cover(shape: Any, setup: Setup, box: Floats) -> bool:
    return shape.solid and any(
        axis >= shape.axes or (1 - 2 * side) * (shape.bounds[axis][side] - side * box[axis]) <= 0
        for axis, side in map(FACES.__getitem__, setup.reservoirs)
    )
