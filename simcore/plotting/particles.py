"""A panel that shows the particles of one frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection

from simcore.engines import ENGINES
from simcore.plotting.faces import draw_faces
from simcore.plotting.scenery import Pistons, origin_of

_DOT_INCHES = 0.04  # the least diameter on the page, unless such dots would run together
# A lit sphere is nested disks: the diameter, brightness and added white of each.
_SIZES, _LIGHT, _GLARE = np.array([(1, 0.6, 0), (0.85, 0.85, 0), (0.6, 1, 0.1), (0.25, 1, 0.5)]).T


class ParticlePanel:
    """Shows hard particles to scale, and points as dots. Spheres are seen along z, and shaded."""

    def __init__(
        self, axes: Axes, point: Mapping[str, Any], faces: Mapping[str, str], **colouring: Any
    ) -> None:
        """`point` has the sides that are shown, as `box_x` and `box_y`, and any `engine`."""
        sides = np.array([point["box_x"], point["box_y"]])
        xlim, ylim = zip(origin_of(point), origin_of(point) + sides, strict=True)
        axes.set(xlim=xlim, ylim=ylim, xticks=[], yticks=[], aspect=1)
        draw_faces(axes, faces)
        self._axes, self._area, self.scale = axes, sides.prod(), ScalarMappable(**colouring)
        self._dot = _DOT_INCHES * np.max(sides / axes.bbox.size) * axes.figure.dpi
        # Points pass through any gap, and overlap: at the size of their cross-section they mislead.
        self._to_scale = not point.get("engine") or ENGINES[point["engine"]].excludes_volume
        self.disks = EllipseCollection(
            [], [], 0, units="xy", offset_transform=axes.transData, linewidths=0
        )
        axes.add_collection(self.disks)
        self._marks = LineCollection([], colors="white", linewidths=0.7)  # that show how disks turn
        axes.add_collection(self._marks, autolim=False)
        self._pistons = Pistons(axes)

    def show(self, frame: pd.DataFrame, values: Any, title: str) -> list[Any]:
        """Draw a frame's rows, coloured by `values`. Returns the artists that changed."""
        order = np.argsort(np.asarray(frame.get("z", -frame["radius"])), kind="stable")
        centres = frame[["x", "y"]].to_numpy()[order]
        sizes = 2 * frame["radius"].to_numpy()[order] * self._to_scale
        colours = self.scale.to_rgba(np.asarray(values)[order])[:, :3]
        least = min(self._dot, 0.6 * np.sqrt(self._area / max(len(frame), 1)))
        shaded, sizes = "z" in frame and (sizes > least).any(), np.maximum(sizes, least)
        if shaded:
            centres, sizes, colours = self._shaded(centres, sizes, colours)
        self.disks.set(offsets=centres, widths=sizes, heights=sizes, facecolor=colours)
        if "box_x" in frame:
            self._pistons.move(*frame.filter(["box_x", "box_y", "low_x", "low_y"]).iloc[0])
        if "angle" in frame:
            centres, angles = frame[["x", "y"]].to_numpy(), frame["angle"].to_numpy()
            rims = frame[["radius"]].to_numpy() * np.column_stack([np.cos(angles), np.sin(angles)])
            self._marks.set_segments(list(np.stack([centres, centres + rims], axis=1)))
        return [
            self._pistons.patch,
            self.disks,
            self._marks,
            self._axes.set_title(title, fontsize=9.5, y=1.0),
        ]

    def _shaded(self, centres: Any, sizes: Any, colours: Any) -> tuple[Any, Any, Any]:
        """Light spheres from the top left, and dim each by the area that nearer ones cover."""
        covered = np.cumsum(np.pi / 4 * sizes[::-1] ** 2)[::-1] / self._area
        lit = colours[:, None] * _LIGHT[:, None]
        lit += (1 - lit) * _GLARE[:, None]
        lit *= 0.3 + 0.7 * np.exp(-0.7 * covered)[:, None, None]
        shifts = np.outer(sizes, 1 - _SIZES)[..., None] * (-0.2, 0.2)
        nested = (centres[:, None] + shifts).reshape(-1, 2)
        return nested, np.outer(sizes, _SIZES).ravel(), lit.reshape(-1, 3)
