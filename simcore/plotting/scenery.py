"""Obstacles, diffuse walls and pistons in a picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Circle, Polygon

_SOLID, _MIRROR, _DIFFUSE, _PISTON = "0.82", "0.15", "#c1272d", "0.55"


def origin_of(point: Mapping[str, Any], axes: str = "xy") -> Any:
    """The coordinates of the box's low corner along these `axes`, from a row of a summary."""
    return np.nan_to_num([point.get(f"box_origin_{axis}") or 0.0 for axis in axes])


def draw_scenery(axes: Axes, rows: Mapping[str, Any]) -> None:
    """Draw the obstacles and diffuse walls, from the `rows` of `measure.frames.scenery`."""
    if "shape" not in rows:
        return
    points = np.column_stack([rows["x"], rows["y"]])
    radius, solid, diffuse = (np.asarray(rows[name]) for name in ("radius", "solid", "diffuse"))
    firsts = np.unique(rows["shape"], return_index=True)[1]
    patches = [
        Circle(part[0], radius[first]) if radius[first] else Polygon(part, closed=solid[first])
        for first, part in zip(firsts, np.split(points, firsts[1:]), strict=True)
    ]
    shapes = PatchCollection(
        patches,
        facecolors=np.where(solid[firsts], _SOLID, "none").tolist(),
        edgecolors=np.where(diffuse[firsts], _DIFFUSE, _MIRROR).tolist(),
        linewidths=np.where(solid[firsts], 0.9, np.where(diffuse[firsts], 3.0, 1.6)).tolist(),
        zorder=2.6,
    )
    axes.add_collection(shapes, autolim=False)


class Pistons:
    """Fills what lies beyond the moving faces of the box."""

    def __init__(self, axes: Axes) -> None:
        self._axes, self.patch = axes, Polygon([(0, 0)], facecolor=_PISTON, linewidth=0)
        axes.add_artist(self.patch)

    def move(self, x: float, y: float, low_x: float = 0.0, low_y: float = 0.0) -> None:
        right, top = self._axes.get_xlim()[1], self._axes.get_ylim()[1]
        outside = [(0, 0), (right, 0), (right, top), (0, top), (0, 0)]
        self.patch.set_xy(
            [*outside, (low_x, low_y), (low_x, y), (x, y), (x, low_y), (low_x, low_y)]
        )
