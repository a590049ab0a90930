"""Accumulate the fields and the surface loads during the steps.

Collisions change the stress and the heat flux by a share that is of first order in the step. So
samples alternate between just before the collisions and just after.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc import layout
from simcore.engines.dsmc.layout import CellIndex, Domain, GasSystem, GasTable, Worker
from simcore.engines.dsmc.pairs import difference
from simcore.engines.kernels.boundaries import FIRST_OBSTACLE, Boundaries
from simcore.engines.kernels.instructions import add_atomically
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.lane_memory import aligned_zeros
from simcore.engines.kernels.moments import MOMENTS, Bins, Particles, add_moments, bin_of
from simcore.engines.kernels.obstacles import whole_periods
from simcore.engines.kernels.vectors import Vector, dot, plus
from simcore.model.bodies.patches import PATCHES, patched
from simcore.model.geometry import FACES
from simcore.model.setup import Setup
from simcore.model.state import Floats

PRESSURE, SHEAR, HEAT, LOADS = range(4)  # what a patch receives
COLLISION_COUNT, SEPARATION_SUM = 0, 1  # the columns of `collision_sums`
DISTANCE_UNITS = 2.0**20  # distances count in such parts of a cell's width along x
# The patches of a surface. `row` is among the loads, or -1.
PATCH_LAYOUT = np.dtype([("row", "i8"), ("perimeter", "f8"), ("sheet", "?")], align=True)


class Sampling(NamedTuple):
    """A request to sample fields in `bins` along each axis, every `steps` steps.

    With no `bins`, each zone of a refined grid is one.
    """

    bins: Sequence[int]
    steps: int


class FieldSums(NamedTuple):
    """The field accumulators since they were last taken, without the weight."""

    every: int  # 0 for never
    bins: NDArray[np.int64]  # along each axis; 0 for the zones
    moments: Floats  # [bin, species, moment]
    collision_sums: NDArray[np.int64]  # [bin, (COLLISION_COUNT, SEPARATION_SUM)], of sampled steps
    loads: Floats  # [block, surface, patch, load], of every step
    samples: Floats  # their number, and the sums of the box's sides


def new_field_sums(
    sampling: Sampling | None,
    setup: Setup,
    species: int,
    blocks: int,
    zones: int = 0,
    vibrates: bool = False,
) -> FieldSums:
    bins, every = sampling or ((0,), 0)
    cells, surfaces = math.prod(bins) if bins else zones, len(patched(setup)) * bool(every)
    return FieldSums(
        every,
        np.array([*(bins or (0,)), 1, 1][:3], np.int64),
        aligned_zeros((cells, species, MOMENTS + vibrates), np.float64),
        np.zeros((cells, 2), np.int64),
        np.zeros((blocks, surfaces, PATCHES, LOADS)),
        np.zeros(1 + setup.geometry.dimensions),
    )


def patch_layout(setup: Setup) -> NDArray[Any]:
    """Tabulate how each face and obstacle is divided into patches."""
    rows, names = patched(setup), [*FACES, *setup.obstacles]
    patches = np.zeros(len(names), PATCH_LAYOUT)
    patches["row"] = -1
    for row, name in enumerate(rows):
        shape = setup.obstacles.get(name)
        patches[names.index(name)] = row, *((shape.perimeter, not shape.solid) if shape else (0, 0))
    return patches


@inline
def _bins(gas: GasTable, box: Domain, counts: NDArray[np.int64]) -> Bins:
    x, y, z = float(counts[0]), float(counts[1]), float(counts[2])
    return Bins((x, y, z), (x / box.sides[0], y / box.sides[1], z / box.sides[gas.axes - 1]))


@kernel
def take_sample(system: GasSystem, fields: FieldSums, worker: Worker, count: int) -> None:
    """Sample the moments. Workers own bins, not slots, so threads change no sum."""
    gas, box, _, index = system
    table, axes = gas.table, gas.axes
    particles = Particles(
        table[0, :count],
        table[1, :count],
        table[2, : count * (axes == 3)],
        table[axes, :count],
        table[axes + 1, :count],
        table[axes + gas.dimensions - 1, : count * (gas.dimensions == 3)],
        table[layout.MASS, : count * gas.mixed],
        table[layout.RADIUS, : count * gas.mixed],
        table[gas.species_row, : count * (gas.species_row > 0)],
        table[gas.rotation_row, : count * (gas.rotation_row > 0)],
        table[0, :0],
        gas.mass,
        gas.radius,
        table[gas.zone_row, : count * (gas.zone_row > 0)],
        index.zone_scales,
        table[gas.vibration_row : gas.vibration_row + gas.modes],
    )
    first, end = layout.share_of(worker, len(fields.moments))
    add_moments(particles, _bins(gas, box, fields.bins), first, end, worker.bins, fields.moments)
    if worker.number == 0:
        fields.samples[0] += 1.0
        for axis in range(gas.dimensions):
            fields.samples[1 + axis] += box.sides[axis]


@kernel
def sample_collisions(
    gas: GasTable, box: Domain, index: CellIndex, pairs: layout.Candidates, accepted: int
) -> None:
    """Sample collisions and partner distances, but for axes that cells leave whole."""
    widest = 0.0
    for axis in range(gas.axes):
        widest = max(widest, box.divided[axis] * box.sides[axis] / box.cells[axis])
    x = 1.0 if box.sides[0] <= 2.0 * widest * box.cells[0] else 0.0
    y = 1.0 if box.sides[1] <= 2.0 * widest * box.cells[1] else 0.0
    z = 1.0 if box.sides[-1] <= 2.0 * widest * box.cells[-1] else 0.0
    if gas.zone_row:
        x, y, z = 1.0 * box.divided[0], 1.0 * box.divided[1], 1.0 * box.divided[-1]
    for k in range(accepted):
        apart = difference(gas, 0, gas.axes, pairs.i[k], pairs.j[k])
        apart = apart[0] * x, apart[1] * y, apart[2] * z
        sample_collision(gas, box, index, pairs.i[k], math.sqrt(dot(apart, apart)))


@inline
def sample_collision(
    gas: GasTable, box: Domain, index: CellIndex, i: np.uint32, length: float
) -> None:
    """Count a collision at slot `i`, and add a `length`. Integer sums are exact."""
    bins, parts = _bins(gas, box, index.bins), DISTANCE_UNITS * box.cells[0] / box.sides[0]
    place = 2 * bin_of(bins, gas.table[0, i], gas.table[1, i], gas.table[gas.axes - 1, i])
    if not index.bins[0]:
        place = 2 * int(gas.table[gas.zone_row, i])
    elif len(index.in_box) and not index.in_box[int(gas.table[gas.zone_row, i])]:
        return
    add_atomically(index.collision_sums, place + COLLISION_COUNT, 1)
    add_atomically(index.collision_sums, place + SEPARATION_SUM, int(parts * length))


@inline
def tally_hit(
    boundaries: Boundaries,
    patch: Any,
    target: int,
    place: Vector,
    outward: Vector,
    impulse: Vector,
    heat: float,
    loads: Floats,
) -> None:
    """Add a hit to the `loads` of a surface's patches, ordered as in `model.bodies.patches`."""
    if target < FIRST_OBSTACLE:
        axis = int(target >> 1 == 0)
        along = 1.0 - axis, 1.0 * axis, 0.0
        share = place[axis] / boundaries.high_faces[axis].position
        share -= 0.0 if boundaries.walled[axis] else np.floor(share)
    else:
        part = boundaries.obstacles.parts[target - FIRST_OBSTACLE]
        along, share = _along_part(boundaries, patch, part, place, outward)
    own = loads[min(max(int(share * PATCHES), 0), PATCHES - 1)]
    own[PRESSURE] -= dot(impulse, outward)
    own[SHEAR] += dot(impulse, along)
    own[HEAT] += heat


@inline
def _along_part(
    boundaries: Boundaries, patch: Any, part: Any, place: Vector, outward: Vector
) -> tuple[Vector, float]:
    """The direction in which the patches run, and the share of them before `place`."""
    if part.deep:
        along = plus((1.0, 0.0, 0.0), outward, -outward[0])
        sine = math.sqrt(dot(along, along))
        share = math.atan2(sine, -outward[0]) / math.pi
        return plus((0.0, 0.0, 0.0), along, 1.0 / max(sine, 1e-300)), share
    if part.radius:
        return (outward[1], -outward[0], 0.0), math.atan2(-outward[1], outward[0]) / math.tau + 0.5
    along = part.along_x, part.along_y, 0.0
    r = plus((place[0] - part.x, place[1] - part.y, 0.0), along, -0.5 * part.length)
    r = plus(r, whole_periods(boundaries.obstacles, r, 0.5), -1.0)
    share = (part.arc + 0.5 * part.length + dot(r, along)) / patch.perimeter
    if patch.sheet and outward[1] * along[0] < outward[0] * along[1]:
        return (-along[0], -along[1], 0.0), 1.0 - share
    return along, share
