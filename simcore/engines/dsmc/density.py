"""Maps of the local density and the contact value, for Enskog's collisions."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.layout import BlockTallies, CellIndex, Domain
from simcore.engines.dsmc.sorting import round_up
from simcore.engines.kernels.instructions import signed
from simcore.engines.kernels.jit import kernel
from simcore.model.state import Floats

# By cell: the contact value; the highest within reach; and that times the most particles there.
CONTACT, HIGHEST, BOUND, SCRATCH, MAPS = range(5)
MARGIN = 1.15  # on the highest speed, for what collisions add within the step
# A candidate with its partner.
TRIAL = np.dtype(
    [
        ("number", "i8"),  # in its batch
        *((slot, "u4") for slot in "ij"),
        ("place", "u4"),  # in `CellIndex.members`: that of i, and then that of j
        ("bits", "u8"),  # random, for the choice of j
        *((axis, "f8") for axis in "xyz"),  # the line of centres
        ("added", "f8"),  # to the closing speed, by a shear or a moving wall
        *((f"flip_{axis}", "f8") for axis in "xyz"),  # -1 where j is in a mirror; else 1
        (
            "threshold",
            "f8",
        ),  # it collides if a + b is above this times the sum of the positive ones
        ("push", "f8"),  # the change of speed, once it has collided
        ("gain", "f8"),  # and the energy that j gets
    ],
    align=True,
)
Trials: TypeAlias = NDArray[Any]


class EnskogData(NamedTuple):
    time_step: float
    radius: float
    mirrors: bool  # beyond a wall lies the image of the gas; else nothing
    contact: Floats  # the contact value, at even steps of the packing fraction
    steps_per_particle: float  # the steps of packing fraction that one particle adds to its cell
    smoothing: Floats  # [axis, cells apart]: the weights of the density that sets the contact value
    reach: NDArray[np.int64]  # by axis, in cells: how far apart partners can be
    strips: NDArray[np.int64]  # the first cell of each, and one more
    maps: Floats
    fastest: Floats  # one value: the bound on the speed
    trials: Trials  # [strip, candidate]: scratch, for a batch of `GROUP` at most
    tallies: BlockTallies  # the run's; each strip has a block
    transfers: Floats  # [strip, flux], in steps with a sample: see `kernels.fluxes`
    # The rest have no rows unless faces move or the gas is sheared.
    volume_ratio: Floats  # see `CutCells`
    low_faces: NDArray[Any]
    high_faces: NDArray[Any]
    virial_tensor: Floats


@kernel
def map_density(box: Domain, index: CellIndex, dense: EnskogData) -> None:
    """Compute the maps, and the bound on the speed."""
    contact, bound, scratch, top = dense.maps[CONTACT], dense.maps[BOUND], dense.maps[SCRATCH], 0
    for cell in range(len(bound)):
        contact[cell] = bound[cell] = index.start[cell + 1] - index.start[cell]
        if len(dense.volume_ratio):
            contact[cell] = bound[cell] = bound[cell] * dense.volume_ratio[cell]
        top = max(top, signed(index.counts[0, cell].fastest))
    dense.fastest[0] = MARGIN * math.sqrt(round_up(np.uint32(top)))
    for axis in range(len(dense.high_faces)):
        dense.fastest[0] += max(
            abs(dense.low_faces[axis].velocity), abs(dense.high_faces[axis].velocity)
        )
    if len(dense.high_faces):
        dense.fastest[0] += abs(dense.high_faces[1].slide_speed) / box.sides[1] * dense.radius / 2
    _spread(box, dense, contact, scratch, False)
    for cell in range(len(bound)):
        place = min(contact[cell] * dense.steps_per_particle, len(dense.contact) - 1.001)
        low, high = dense.contact[int(place)], dense.contact[int(place) + 1]
        contact[cell] = low + (high - low) * (place - int(place))
    highest = dense.maps[HIGHEST]
    for cell in range(len(bound)):
        highest[cell] = contact[cell]
    _spread(box, dense, highest, scratch, True)
    _spread(box, dense, bound, scratch, True)
    for cell in range(len(bound)):
        bound[cell] *= highest[cell]
    if len(dense.high_faces) and dense.high_faces[1].slide_speed:  # any cell may slide into reach
        for cell in range(len(bound)):
            bound[0] = max(bound[0], bound[cell])
        bound[:] = bound[0]


@kernel
def _spread(box: Domain, dense: EnskogData, values: Floats, scratch: Floats, largest: bool) -> None:
    """Give each cell the weighted mean of those around it, or the `largest` of them."""
    stride = len(values)
    for axis in range(len(box.sides)):
        layers, reach = box.cells[axis], dense.reach[axis]
        stride //= layers
        for cell in range(len(values)):
            scratch[cell] = values[cell]
        for cell in range(len(values)):
            own, found = cell // stride % layers, 0.0
            for apart in range(-reach, reach + 1):
                other = own + apart
                if not 0 <= other < layers:
                    if box.periodic[axis]:
                        other %= layers
                    elif dense.mirrors:
                        image = -other - 1 if other < 0 else 2 * layers - other - 1
                        other = min(max(image, 0), layers - 1)
                    else:
                        continue
                value = scratch[cell + (other - own) * stride]
                if largest:
                    found = max(found, value)
                else:
                    found += value * dense.smoothing[axis, abs(apart)]
            values[cell] = found
