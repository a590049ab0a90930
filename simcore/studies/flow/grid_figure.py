"""A refined grid: its zones, coloured by their cell size and time step, whole and close up."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.model.geometry import AXES
from simcore.plotting.faces import draw_faces
from simcore.plotting.fonts import plain
from simcore.plotting.pictures import faces_of, scenery_of
from simcore.plotting.scenery import draw_scenery, origin_of
from simcore.plotting.theme import panels

_SHOWN = {"cell_size": ("cell size", "viridis"), "time_step": ("time step", "cividis")}
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def grid_figure(study: StudyTables, point: dict[str, Any]) -> Figure:
    """In 3D it shows the plane of x and y through the finest cells."""
    zones = study.raw(point["run"], "zones").query("replicate == 0 and not in_vessel")
    finest = zones.nsmallest(max(len(zones) // 5, 1), "cell_size")
    if AXES[2] in zones:
        height = finest["z"].iloc[0] + 1e-3 * finest["width_z"].iloc[0]
        zones = zones[(zones["z"] - height).abs() < zones["width_z"] / 2]
    corners = _corners(zones)
    origin = origin_of(point)
    sides = corners.max(axis=(0, 1)) - origin
    height = float(np.clip(3.3 * sides[1] / sides[0], 1.0, 3.4))
    figure, boxes = panels(columns=2, rows=2, height=2 * height + 1.1)
    views = origin + np.array([(np.zeros(2), sides), _close_up(_corners(finest) - origin, sides)])
    for row, (name, (words, colours)) in zip((boxes[:2], boxes[2:]), _SHOWN.items(), strict=True):
        for panel, (low, high) in zip(row, views, strict=True):
            drawn = PolyCollection(list(corners), array=zones[name], cmap=colours, norm=LogNorm())
            visible = zones["width_x"] > (high - low)[0] / 100  # else borders would hide the colour
            drawn.set(
                edgecolor="white", linewidth=0.15 * visible.to_numpy(), antialiased=visible.tolist()
            )
            panel.add_collection(drawn)
            panel.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
            panel.set(xlabel=study.label("x"), ylabel=study.label("y"))
            panel.grid(False)
            draw_scenery(panel, scenery_of(study, point["run"]))
        draw_faces(row[0], faces_of(study, point["run"]), "xy")
        figure.colorbar(drawn, ax=list(row), label=plain(study.label(name, words)), pad=0.02)
    figure.suptitle(plain(study.name_of(point)), fontsize=10)
    return figure


def _corners(zones: pd.DataFrame) -> Any:
    centres, widths = (zones[names].to_numpy() for names in (["x", "y"], ["width_x", "width_y"]))
    return centres[:, None] + _CORNERS * widths[:, None]


def _close_up(corners: Any, sides: Any) -> tuple[Any, Any]:
    """A view of the box's shape round these zones, of at most half its sides."""
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    extent = sides * min(1.3 * np.max((high - low) / sides), 0.5)
    start = np.clip((low + high - extent) / 2, 0, sides - extent)
    return start, start + extent
