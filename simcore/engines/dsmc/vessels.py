"""The parts of the vessels behind open faces that are simulated, beyond the user's box.

Each is a box of its own, here called a region, on the face that it feeds. Towards the user's box it
has a diffuse wall round the opening. Symmetry planes continue through it, and its other faces are
open. Region 0 is the user's box.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.rings import time_out_of_ring
from simcore.engines.kernels.boundaries import Boundaries
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.surfaces import NO_TARGET
from simcore.engines.kernels.vectors import Vector
from simcore.model.faces import Vessel
from simcore.model.geometry import FACES
from simcore.model.passage import open_bounds
from simcore.model.setup import Setup
from simcore.model.state import Floats

Regions: TypeAlias = NDArray[Any]

OPEN, MIRROR, WALL = range(3)  # what a region's face is, where no other region lies beyond it
NO_REGION = -1
# A vessel is on the box's `face`. Adjacent regions of the same `gas` are one vessel.
REGION = np.dtype(
    [
        *(("low", "f8", 3), ("high", "f8", 3), ("temperature", "f8")),
        *(("face", "i8"), ("gas", "i8"), ("faces", "i8", 6)),
    ],
    align=True,
)
_MOST_ROOTS = 200  # in the depth of a vessel


def vessel_regions(setup: Setup, sides: Floats, root_widths: Floats) -> Regions:
    """The box and its vessels, whose ends are whole `root_widths` from the box's corner."""
    vessels = Vessel.among(setup.walls)
    regions = np.zeros(1 + len(vessels), REGION)
    regions["high"], regions["face"], regions["gas"] = sides, -1, -1
    regions["faces"] = MIRROR
    gases = [(it.number_density, it.temperature, it.shares) for it in vessels.values()]
    for number, (name, vessel) in enumerate(vessels.items(), 1):
        region, (axis, side) = regions[number], FACES[name]
        region["face"], region["gas"] = 2 * axis + side, gases.index(gases[number - 1])
        region["temperature"] = vessel.temperature
        low, high = open_bounds(setup, sides[: len(setup.periodic)].tolist(), name)
        for other in (k for k in setup.varying_axes if not setup.periodic[k]):
            width = root_widths[other]
            depth = min(vessel.depth / width, _MOST_ROOTS)
            ends = np.floor(low[other] / width - depth), np.ceil(high[other] / width + depth)
            for end, key in enumerate(("low", "high")):
                face, edge = list(FACES)[2 * other + end], end * sides[other]
                past = (ends[end] * width - edge) * (2 * end - 1) > -width / 2
                if other == axis and end != side:
                    region[key][axis], region["faces"][2 * axis + end] = side * sides[axis], WALL
                elif not (past and other != axis and setup.is_symmetry_plane(face)):
                    taken = past and face in list(vessels)[: number - 1]
                    region[key][other] = edge if taken else ends[end] * width
                    region["faces"][2 * other + end] = OPEN
    return regions


def regions_at(regions: Regions, places: Floats) -> NDArray[np.int64]:
    """The region that holds each of the `places` [point, axis], or NO_REGION."""
    axes, found = places.shape[1], np.full(len(places), NO_REGION)
    for number, region in reversed(list(enumerate(regions))):
        inside = (places >= region["low"][:axes]) & (places <= region["high"][:axes])
        found[inside.all(axis=1)] = number
    return found


@inline
def region_at(regions: Regions, boundaries: Boundaries, place: Vector) -> int:
    """The first region that holds `place`, or NO_REGION."""
    for number in range(len(regions)):
        region, inside = regions[number], True
        for axis in range(3):
            if boundaries.walled[axis]:
                inside &= region.low[axis] <= place[axis] <= region.high[axis]
        if inside:
            return number
    return NO_REGION


@inline
def next_vessel_face(
    region: Any,
    boundaries: Boundaries,
    revolved: bool,
    place: Vector,
    velocity: Vector,
    limit: float,
) -> tuple[float, int]:
    """The time until a particle reaches a face of its `region`, and which; or `limit`."""
    target = NO_TARGET
    for axis in range(3):
        if revolved and axis == 1:
            wait, side = time_out_of_ring(place, velocity, region.low[1], region.high[1])
        elif boundaries.walled[axis] and velocity[axis]:
            side = int(velocity[axis] > 0.0)
            end = region.high[axis] if side else region.low[axis]
            wait = max((end - place[axis]) / velocity[axis], 0.0)
        else:
            continue
        if wait < limit:
            limit, target = wait, 2 * axis + side
    return limit, target
