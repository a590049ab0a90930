"""The figures of a body: its loads, drawn on its triangles, and its polar."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.model.bodies.projection import cells_covered, frame_along, transformed
from simcore.model.bodies.topology import area_vectors
from simcore.model.geometry import AXES
from simcore.plotting.fonts import plain
from simcore.plotting.pictures import MOST_PICTURED
from simcore.plotting.theme import each_series, legend_below, panels, points

_LOADS = {
    "pressure": ("pressure", "viridis"),
    "shear": ("shear stress", "cividis"),
    "heat_flux": ("heat flux", "plasma"),
}
_PIXELS = 700  # along the longer side of a view
_EYE = 0.62, -0.3, -0.72  # to the right of a stream along x, up, and downstream
_LAMP = np.array([-0.35, 0.55, 0.76])  # to the viewer's right, up, and towards the viewer
_ANGLES = ("mesh_pitch", "mesh_yaw", "mesh_roll", "outline_angle")


def body_figures(study: StudyTables) -> Iterator[tuple[str, Figure]]:
    for name in (it[17:] for it in study.measured if it.startswith("drag_coefficient_")):
        if swept := [it for it in _ANGLES if f"obstacles_{name}_{it}" in study.swept]:
            angle = max(swept, key=lambda it: study.summary[f"obstacles_{name}_{it}"].nunique())
            yield "polar", _polar(study, name, angle)
            break
    meshed = [
        it for it in study.summary.to_dict("records") if study.has_raw(it["run"], "triangles")
    ]
    if meshed:
        chosen = np.linspace(0, len(meshed) - 1, min(len(meshed), MOST_PICTURED)).round()
        yield "body", _shaded(study, [meshed[int(index)] for index in chosen])


def _polar(study: StudyTables, name: str, angle: str) -> Figure:
    """If the reference area changes with the angle, the coefficients are multiplied by it."""
    key, area, words = f"obstacles_{name}_{angle}", f"reference_area_{name}", angle.split("_")[1]
    about = {"yaw": "y", "roll": "x"}.get(words, "z")
    columns = {kind: f"{kind}_coefficient_{name}" for kind in ("drag", "lift")}
    columns[f"{about} moment"] = f"moment_coefficient_{name}_{about}"
    varies = any(
        rows[area].max() > 1.001 * rows[area].min()
        for _, rows in study.groups(study.summary, [key])
    )
    drag, lift, moment = (
        plain(study.label(area, f"{it}: coefficient × area") if varies else f"{it} coefficient")
        for it in columns
    )
    figure, axes = panels(columns=2, rows=2, height=6.4)
    for series in each_series(study, study.summary, figure, [key]):
        rows = series.rows.sort_values(key).reindex(
            columns=[key, area, *(it + end for it in columns.values() for end in ("", "_error"))]
        )
        unit = rows[area] if varies else 1.0
        values = [(rows[it] * unit, rows[f"{it}_error"] * unit) for it in columns.values()]
        line: dict[str, Any] = {"linestyle": "-", "linewidth": 0.7}
        for panel, pair in zip(axes, values, strict=False):
            points(panel, series, rows[key], *pair, **line)
        points(axes[3], series, values[0][0], *values[1], xerr=values[0][1], **line)
    for panel, label in zip(axes, (drag, lift, moment), strict=False):
        panel.set(xlabel=plain(f"{words} of {name}  [°]"), ylabel=label)
    axes[3].set(xlabel=drag, ylabel=lift)
    if len(study.swept) > 1:
        legend_below(figure, axes[0])
    return figure


class _View(NamedTuple):
    """A picture of triangles, by pixel."""

    rows: Any  # of the table; -1 where there is none
    light: Any


def _shaded(study: StudyTables, shown: list[dict[str, Any]]) -> Figure:
    tables = [study.raw(point["run"], "triangles") for point in shown]
    views = [_view(table, point) for table, point in zip(tables, shown, strict=True)]
    tallness = np.clip([np.divide(*view.rows.shape) for view in views], 0.3, 0.9)
    figure, axes = panels(
        columns=3,
        rows=len(shown),
        height=np.sum(2.9 * tallness + 0.3) + 0.8,
        height_ratios=tallness,
    )
    for column, (load, (words, colours)) in enumerate(_LOADS.items()):
        seen = [
            table[load].to_numpy()[it.rows[it.rows >= 0]]
            for table, it in zip(tables, views, strict=True)
        ]
        low, high = np.quantile(np.concatenate([*seen, [0.0]]), [0.005, 0.995])
        scale = ScalarMappable(Normalize(min(low, 0), max(high, 0) or abs(low) or 1.0), colours)
        for panel, table, view in zip(axes[column::3], tables, views, strict=True):
            image = scale.to_rgba(np.append(table[load], 0.0))[view.rows]
            image[..., :3] = (0.1 + 0.9 * image[..., :3]) * view.light[..., None]
            image[view.rows < 0] = 1.0
            panel.imshow(image, origin="lower")
            panel.set_axis_off()
        label = plain(study.label(load, words))
        figure.colorbar(
            scale, ax=axes[column::3], label=label, location="bottom", pad=0.02, shrink=0.85
        )
    for panel, point in zip(axes[1::3], shown, strict=True):
        panel.set_title(plain(study.name_of(point)), fontsize=9.5)
    return figure


def _view(table: pd.DataFrame, point: dict[str, Any]) -> _View:
    """Draw the triangles that face the viewer, keeping the nearest at each pixel."""
    stream = np.nan_to_num([point.get(f"stream_{axis}") or 0.0 for axis in AXES])
    stream = stream if stream.any() else np.array([1.0, 0.0, 0.0])
    right, up, along = np.array(
        frame_along(stream.tolist(), (0, 1, 0) if stream[::2].any() else (1, 0, 0))
    )
    frame = frame_along(np.dot(_EYE, [-right, up, along]).tolist(), up.tolist())
    names = [f"{axis}{corner}" for corner in "123" for axis in AXES]
    seen = transformed(table[names].to_numpy().reshape(-1, 3, 3), frame)
    seen -= seen.min(axis=(0, 1))
    seen *= _PIXELS / seen[..., :2].max()
    width, height = np.ceil(seen.max(axis=(0, 1))[:2]).astype(int) + 1
    normals = area_vectors(seen)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    facing = np.flatnonzero(normals[:, 2] > 1e-6)
    nearest, rows = np.full((height, width), -np.inf), np.full((height, width), -1)
    for triangle, y, x in cells_covered(seen[facing], 0.0):
        corner, normal = seen[own := facing[triangle], 0].T, normals[own].T
        rise = normal[0] * (x + 0.5 - corner[0]) + normal[1] * (y + 0.5 - corner[1])
        np.maximum.at(nearest, (y, x), depth := corner[2] - rise / normal[2])
        front = depth == nearest[y, x]
        rows[y[front], x[front]] = own[front]
    return _View(rows, (0.6 + 0.4 * np.maximum(normals @ _LAMP, 0))[rows])
