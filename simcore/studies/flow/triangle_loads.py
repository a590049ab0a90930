"""The pressure, shear stress and heat flux on each side of a triangle that the gas can reach."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simcore.engines.dsmc.mesh_loads import HEAT, NORMAL, SQUARES, TANGENTIAL
from simcore.files.vtk import write_triangles
from simcore.measure.job import Job
from simcore.measure.journal import Memory, Values
from simcore.model.bodies.primitives import blockers, point_radius
from simcore.model.bodies.projection import clipped
from simcore.model.bodies.topology import area_vectors, areas
from simcore.model.geometry import AXES
from simcore.model.state import Floats

_MARKS = 3  # copies of the sums that are kept, beside the first


class TriangleAccumulator:
    """One replicate's sums. Each method is a job step.

    There are too many triangles for batches. So the sums are noted at the start, and whenever the
    number of blocks has doubled: a transient is then left out up to the next of those marks.
    """

    def __init__(self, sim: Any, memory: Memory) -> None:
        self._sim, self._memory = sim, memory

    def _marks(self) -> list[int]:
        return sorted(int(key[4:]) for key in self._memory if key.startswith("time"))

    def begin_block(self) -> None:
        block = int(self._memory.get("blocks", 0))
        self._memory["blocks"] = block + 1
        if block.bit_count() <= 1:
            self._memory.update({f"{k}{block}": it for k, it in self._sim.triangle_sums().items()})
            for old in self._marks()[1:-_MARKS]:
                del self._memory[f"sums{old}"], self._memory[f"time{old}"]

    def since(self, discarded: int) -> Values:
        """The `sums` and their `time`, without the first `discarded` blocks."""
        mark = next((it for it in self._marks() if it >= discarded), self._marks()[-1])
        return {k: it - self._memory[f"{k}{mark}"] for k, it in self._sim.triangle_sums().items()}


def write_triangle_loads(job: Job[Any], replicates: Sequence[Values]) -> None:
    """Write the table `triangles`, and triangles.vtu."""
    sums, time = (sum(each[name] for each in replicates) for name in ("sums", "time"))
    meshes, box = job.setup.meshes, np.array(job.scales.box)
    fronts = np.concatenate([mesh.corners for mesh in meshes.values()])
    corners = np.stack([fronts, fronts[:, ::-1]], axis=1).reshape(-1, 3, 3)
    area, centres = (np.repeat(it, 2, axis=0) for it in _parts_within(fronts, box))
    sums = np.reshape(sums, (len(corners), -1))
    normals = area_vectors(corners) / np.maximum(areas(corners), 1e-300)[:, None]
    probes = centres + 1000 * point_radius(box) * normals
    wet = ((probes > 0) & (probes < box)).all(axis=1) & (sums[:, SQUARES] == 0)
    wet[wet] = blockers(job.setup.obstacles.values(), box, job.scales.periodic, probes[wet], 0) < 0
    wet = (wet | (sums[:, SQUARES] > 0)) & (area > 0)

    per_area, corners = 1 / (time * area[wet]), corners[wet]
    means, errors = sums[wet, :SQUARES].T * per_area, np.sqrt(sums[wet, SQUARES:].T) * per_area
    shear = means[TANGENTIAL : TANGENTIAL + 3]
    loads = {
        "area": area[wet],
        **{f"normal_{axis}": part for axis, part in zip(AXES, normals[wet].T, strict=True)},
        "pressure": means[NORMAL],
        "pressure_error": errors[0],
        "shear": np.linalg.norm(shear, axis=0),
        "shear_error": errors[1],
        **{f"stress_{axis}": part for axis, part in zip(AXES, shear, strict=True)},
        "heat_flux": means[HEAT],
        "heat_flux_error": errors[2],
    }
    counts, placed = [2 * len(mesh) for mesh in meshes.values()], corners + job.point.origin
    job.write(
        "triangles",
        surface=np.array(list(meshes))[np.repeat(range(len(counts)), counts)[wet]],
        triangle=np.concatenate([np.arange(count) // 2 for count in counts])[wet],
        **dict(zip(AXES, centres[wet].T, strict=True)),
        **loads,
        **{f"{AXES[axis]}{k + 1}": placed[:, k, axis] for k, axis in np.ndindex(3, 3)},
    )
    if len(placed):
        write_triangles(job.folder / "triangles.vtu", placed, loads)


def _parts_within(corners: Floats, box: Floats) -> tuple[Floats, Floats]:
    """The area and the centroid of the part of each triangle that is in the box."""
    numbers, skin = np.arange(len(corners)), point_radius(box)
    tagged = np.dstack([corners, np.repeat(numbers[:, None], 3, axis=1)])
    pieces = clipped(tagged, [-skin] * 3, (box + skin).tolist())
    owners = np.rint(pieces[:, 0, 3]).astype(np.int64)
    own = areas(pieces[..., :3])
    weighted = own, *(own * pieces[..., :3].mean(axis=1).T)
    area, *moments = (np.bincount(owners, it, len(corners)).astype(float) for it in weighted)
    return area, np.transpose(moments / np.maximum(area, 1e-300))
