"""The fields in a plane, with streamlines and the bodies drawn in."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatterSciNotation, LogLocator, NullFormatter
from scipy.ndimage import uniform_filter

from simcore.measure.results import StudyTables
from simcore.plotting.faces import draw_faces
from simcore.plotting.fonts import plain
from simcore.plotting.pictures import faces_of, scenery_of
from simcore.plotting.scenery import draw_scenery, origin_of
from simcore.plotting.theme import panels

_COLOURS: dict[str, Any] = {
    "density": "viridis",
    "temperature": "inferno",
    "pressure": "viridis",
    "speed": ListedColormap(colormaps["viridis"](np.linspace(0, 0.7, 200))),  # for white lines
    "rotational_temperature": "inferno",
    "vibrational_temperature": "inferno",
    "mach": "magma",
}


def maps(study: StudyTables, point: dict[str, Any], fields: pd.DataFrame, axes: str) -> Figure:
    """Map the fields of one point. They vary along the `axes`."""
    plane = axes[:2]
    if len(axes) == 3:
        heights = np.sort(fields["z"].unique())
        centres = [it for key, it in point.items() if key.endswith("_circle_z") and pd.notna(it)]
        centres[:0] = scenery_of(study, point["run"]).get("z", [])[:1]
        wanted = centres[0] if centres else heights[len(heights) // 2]
        fields = fields[fields["z"] == heights[np.argmin(np.abs(heights - wanted))]]
    grids = {
        species: rows.drop(columns="species").pivot(index=plane[1], columns=plane[0])
        for species, rows in fields.groupby("species", sort=False)
    }
    whole = grids.pop("")
    flow = [whole[f"velocity_{axis}"].to_numpy() for axis in plane]
    names = [name for name in _COLOURS if name == "speed" or name in whole]
    fast = "mach" in whole and whole["mach"].median(axis=None) > 0.3
    species = list(grids)[:4]
    # An even number of maps fills the grid. The Mach number and the pressure follow from the rest.
    if (len(names) + len(species)) % 2:
        names.remove("mach" if "mach" in whole and not fast else "pressure")
    shown = [
        (
            name,
            "Mach number" * (name == "mach"),
            np.hypot(*flow) if name == "speed" else whole[name],
        )
        for name in names
    ]
    shown += [("density", f"density of {name}", grids[name]["density"]) for name in species]
    x, y = whole["density"].columns.to_numpy(), whole.index.to_numpy()
    low, rows = origin_of(point, plane), len(shown) // 2
    sides = x[0] + x[-1] - 2 * low[0], y[0] + y[-1] - 2 * low[1]
    extent = low[0], low[0] + sides[0], low[1], low[1] + sides[1]
    height = float(np.clip(3.5 * sides[1] / sides[0], 1.0, 3.6))
    figure, boxes = panels(
        columns=2, rows=rows, height=rows * (height + 0.2) + 0.7, sharex=True, sharey=True
    )
    figure.set_layout_engine("compressed")
    for panel, (name, words, values) in zip(boxes, shown, strict=True):
        _map(panel, np.asarray(values), extent, plain(study.label(name, words)), name)
        draw_faces(panel, faces_of(study, point["run"]), plane)
        if name == "speed":
            noise = np.hypot(*(whole[f"velocity_{axis}_error"].to_numpy() for axis in plane))
            _streamlines(panel, extent, flow, noise)
        panel.set(xlim=extent[:2], ylim=extent[2:])
        panel.set(xlabel=study.label(plane[0]), ylabel=study.label(plane[1]))
        panel.label_outer()
        if plane == "xy":
            draw_scenery(panel, scenery_of(study, point["run"]))
    figure.suptitle(plain(study.name_of(point)), fontsize=10)
    return figure


def _streamlines(axes: Axes, extent: Any, flow: list[Any], noise: Any) -> None:
    """Draw streamlines where the flow exceeds its noise, after smoothing if that is needed."""
    known, speed = np.isfinite(noise), np.hypot(*flow)
    if not known.any():
        return
    width = 1 if np.median(speed[known] - 10 * noise[known]) > 0 else 3
    u, v = (uniform_filter(np.where(known, part, 0.0), width) for part in flow)
    clear = known & (np.hypot(u, v) > 3 * np.where(known, noise, 0.0) / width)
    if clear.mean() > 0.1:
        x, y = (
            np.linspace(low, high, 2 * n + 1)[1::2]
            for n, (low, high) in zip(u.shape[::-1], (extent[:2], extent[2:]), strict=True)
        )
        u, v = (np.ma.masked_where(~clear, part) for part in (u, v))
        axes.streamplot(x, y, u, v, density=0.9, color="white", linewidth=0.6, arrowsize=0.7)


def _map(axes: Axes, values: Any, extent: Any, label: str, name: str) -> None:
    """The colours span at least a tenth of the values, so that noise is not blown up."""
    known = values[np.isfinite(values) & (values > 0)]
    low, high = np.quantile(known, [0.005, 0.998]) if len(known) else (0.0, 1.0)
    margin = max(0.1 * high - (high - low), 0.0) / 2
    norm = Normalize(low - margin, high + margin)
    if name in ("density", "pressure") and high > 30 * low > 0:
        norm = LogNorm(low := max(low, high / 3000), high)
        values = np.maximum(values, low)
    sides = extent[1] - extent[0], extent[3] - extent[2]
    image = axes.imshow(values, _COLOURS[name], norm, origin="lower", extent=extent)
    bar = axes.figure.colorbar(
        image, ax=axes, label=label, pad=0.03, aspect=25 * sides[1] / max(sides)
    )
    if isinstance(norm, LogNorm):
        bar.ax.yaxis.set_major_locator(LogLocator(subs=(1, 3) if high < 300 * low else (1,)))
        bar.ax.yaxis.set_major_formatter(LogFormatterSciNotation(minor_thresholds=(np.inf, np.inf)))
        bar.ax.yaxis.set_minor_formatter(NullFormatter())
    bar.ax.yaxis.set_offset_position("left")
