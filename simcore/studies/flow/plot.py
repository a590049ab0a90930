"""The fields: as profiles where one axis varies, and else as maps."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.model.geometry import AXES
from simcore.plotting.films import Film
from simcore.plotting.lettering import plain
from simcore.plotting.pictures import MOST_PICTURED, pictures, scenery_of
from simcore.plotting.scenery import draw_scenery
from simcore.plotting.theme import PALETTE, STYLES, band, each_series, key, numbered, panels

_ARROWS = 16  # along the longer side
_COLOURS = {"density": "viridis", "temperature": "inferno", "pressure": "cividis", "speed": "Blues"}


def draw(study: StudyTables) -> Iterator[tuple[str, Figure | Film]]:
    varying = study.summary["run"].map(lambda run: _varying(study.raw(run, "fields")))
    for index, axis in enumerate(varying[varying.str.len() == 1].unique()):
        yield numbered("profiles", index), _profiles(study.only(varying == axis), axis)
    mapped = study.summary[varying.str.len() > 1].head(MOST_PICTURED).to_dict("records")
    for index, point in enumerate(mapped):
        yield numbered("maps", index), _maps(study, point)
    yield from pictures(study.only(study.summary.index == 0))


def _varying(fields: pd.DataFrame) -> str:
    return "".join(axis for axis in AXES if axis in fields and fields[axis].nunique() > 1)


def trusted(fields: pd.DataFrame) -> pd.DataFrame:
    """Where particles hardly ever come, only the density means anything."""
    others = fields.filter(regex="^(velocity|temperature)").columns
    seen = fields["density"] > 5 * fields["density_error"]
    return fields.assign(**{name: fields[name].where(seen) for name in others})


def _profiles(study: StudyTables, axis: str) -> Figure:
    figure, axes = panels(columns=2, rows=2, height=6.2, sharex=True)
    tables = {run: trusted(study.raw(run, "fields")) for run in study.summary["run"]}
    flows = pd.concat(tables).filter(regex="^velocity_.$").mean().abs()
    names, alone = ["density", str(flows.idxmax()), "temperature", "pressure"], len(tables) == 1
    lines = {}
    for series in each_series(study, study.summary, figure):
        parts = list(tables[series.rows["run"].iloc[0]].groupby("species", sort=False))
        for index, (species, rows) in enumerate(parts[: len(PALETTE if alone else STYLES)]):
            style: dict[str, Any] = {"label": series.label * (index == 0)}
            if not alone:
                style["linestyle"] = lines[species] = STYLES[index]
            elif len(parts) > 1:
                style = {"color": ("0.2", *PALETTE)[index], "label": plain(species or "whole gas")}
            for panel, name in zip(axes, names, strict=True):
                band(panel, series, rows[axis], rows[name], rows[f"{name}_error"], **style)
    for species in filter(None, lines):
        key(axes[0], plain(species), lines[species])
    for panel, name in zip(axes, names, strict=True):
        panel.set(ylabel=name.replace("_", " along "), xlabel=axis * (panel in axes[2:]))
    if axes[0].get_legend_handles_labels()[1]:
        axes[0].legend()
    return figure


def _maps(study: StudyTables, point: dict[str, Any]) -> Figure:
    fields = trusted(study.raw(point["run"], "fields"))
    plane = _varying(fields)[:2]
    if len(_varying(fields)) == 3:
        fields = fields[fields["z"] == np.sort(fields["z"].unique())[fields["z"].nunique() // 2]]
    grids = {
        species: rows.drop(columns="species").pivot(index=plane[1], columns=plane[0])
        for species, rows in fields.groupby("species", sort=False)
    }
    whole = grids.pop("")
    flow = [whole[f"velocity_{axis}"].to_numpy() for axis in plane]
    noise = np.hypot(*(whole[f"velocity_{axis}_error"].to_numpy() for axis in plane))
    shown = {name: whole[name].to_numpy() for name in list(_COLOURS)[:3]} | {
        "speed": np.hypot(*flow)
    }
    shown |= {f"density of {name}": grids[name]["density"].to_numpy() for name in list(grids)[:4]}
    x, y = whole["density"].columns.to_numpy(), whole.index.to_numpy()
    sides, rows = (x[0] + x[-1], y[0] + y[-1]), -(-len(shown) // 2)
    height = float(np.clip(3.6 * sides[1] / sides[0], 1.0, 3.6))
    figure, axes = panels(columns=2, rows=rows, height=rows * (height + 0.5) + 0.3)
    for panel, (name, values) in zip(axes, shown.items(), strict=False):
        _map(panel, values, sides, plain(name), _COLOURS[name.split()[0]])
        panel.set(xlabel=plane[0], ylabel=plane[1])
        if plane == "xy":
            draw_scenery(panel, scenery_of(study, point["run"]))
    for panel in axes[len(shown) :]:
        panel.set_axis_off()
    step = -(-max(len(x), len(y)) // _ARROWS)
    some = slice(step // 2, None, step)
    if (clear := shown["speed"] > 3 * noise)[some, some].any():
        u, v = (np.ma.masked_where(~clear, part)[some, some] for part in flow)
        scale = np.nanmax(shown["speed"][clear]) / (step * (x[1] - x[0]))
        axes[3].quiver(x[some], y[some], u, v, angles="xy", scale_units="xy", scale=scale)
    figure.suptitle(plain(study.name_of(point)), fontsize=10)
    return figure


def _map(axes: Axes, values: Any, sides: tuple[float, float], label: str, colours: str) -> None:
    """The colours span at least a tenth of the values, so that noise is not blown up."""
    known = values[np.isfinite(values)]
    low, high = np.quantile(known, [0.01, 0.99]) if len(known) else (0.0, 1.0)
    margin = max(0.1 * high - (high - low), 0.0) / 2
    extent = 0, sides[0], 0, sides[1]
    image = axes.imshow(values, colours, origin="lower", extent=extent)
    image.set_clim(low - margin, high + margin)
    axes.spines[:].set_visible(True)
    axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.035, 1)), label=label)
