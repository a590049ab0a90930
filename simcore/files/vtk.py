"""Fields and surface loads as VTK files, which ParaView opens."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from simcore.model.geometry import AXES


def write_image(
    path: Path,
    bins: Sequence[int],
    sides: Sequence[float],
    fields: Mapping[str, Any],
    origin: Sequence[float] = (0.0, 0.0, 0.0),
) -> None:
    """Write fields with a value per cell. `velocity_x` and its like become one vector.

    Along an axis that `sides` lacks, the image is one cell thick.
    """
    from pyevtk.hl import imageToVTK

    shape, widths = (*bins, 1)[:3], [side / count for side, count in zip(sides, bins, strict=False)]
    cells = {name: np.array(values, float).reshape(shape) for name, values in fields.items()}
    spacing = tuple(map(float, (*widths, min(widths))[:3]))
    imageToVTK(
        str(path.with_suffix("")),
        origin=tuple(origin),
        spacing=spacing,
        cellData=_with_vectors(cells),
    )


def write_triangles(path: Path, corners: Any, fields: Mapping[str, Any]) -> None:
    """Write triangles, as [triangle, corner, axis], and fields with a value for each."""
    from pyevtk.hl import unstructuredGridToVTK
    from pyevtk.vtk import VtkTriangle

    count, cells = len(corners), {name: np.array(it, float) for name, it in fields.items()}
    unstructuredGridToVTK(
        str(path.with_suffix("")),
        *np.ascontiguousarray(corners.reshape(-1, 3).T),
        connectivity=np.arange(3 * count),
        offsets=3 * np.arange(1, count + 1),
        cell_types=np.full(count, VtkTriangle.tid, np.uint8),
        cellData=_with_vectors(cells),
    )


def _with_vectors(cells: Mapping[str, Any]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for name, values in cells.items():
        label, stem = escape(name, {'"': "&quot;"}), name[:-2]
        if name[-2:] not in ("_x", "_y", "_z") or not {f"{stem}_x", f"{stem}_y"} <= cells.keys():
            data[label] = values
        elif name.endswith("_x"):
            data[label[:-2]] = tuple(
                cells.get(f"{stem}_{it}", np.zeros(values.shape)) for it in AXES
            )
    return data
