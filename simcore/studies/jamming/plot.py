"""The pressure during growth, the jamming fraction against the growth rate, and a packing."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure

from simcore.measure.frames import PICTURED
from simcore.measure.results import StudyTables
from simcore.plotting.colours import PALETTE
from simcore.plotting.fonts import plain
from simcore.plotting.pictures import MOST_PICTURED
from simcore.plotting.theme import (
    THEORY,
    each_series,
    legend,
    log_x_if_wide,
    numbered,
    panels,
    points,
)
from simcore.studies.jamming.keys import CAGED

_RATTLER = "0.85"


def draw(study: StudyTables) -> Iterator[tuple[str, Figure]]:
    yield "growth", _growth(study)
    if "growth_rate" in study.swept:
        yield "jamming", _against_rate(study)
    for index, row in enumerate(study.summary.head(MOST_PICTURED).to_dict("records")):
        if row["dimensions"] == 2 and row["particles"] <= PICTURED:
            yield numbered("packing", index), _packing(study, row)


def _growth(study: StudyTables) -> Figure:
    figure, (axes,) = panels(height=4.4)
    for series in each_series(study, study.summary, figure):
        label = series.label or "simulation"
        for run in series.rows["run"]:
            for _, rows in study.raw(run, "growth").groupby("replicate"):
                line = rows["packing"], rows["compressibility"]
                axes.plot(*line, color=series.colour, linewidth=0.8, label=label)
                label = ""
    axes.set(xlabel="packing fraction φ", ylabel="compressibility factor Z", yscale="log")
    axes.set_ylim(1, 10 * CAGED)
    legend(axes)
    return figure


def _against_rate(study: StudyTables) -> Figure:
    figure, pair = panels(columns=2)
    labels = {"jamming_fraction": "jamming fraction", "local_order": "local sixfold order"}
    rows = study.summary.sort_values("growth_rate")
    for series in each_series(study, rows, figure, ["growth_rate"]):
        for axes, (name, label) in zip(pair, labels.items(), strict=True):
            found = series.rows["growth_rate"], *series.estimate(name)
            points(axes, series, *found, linestyle="-", linewidth=0.8)
            axes.set(xlabel="growth rate", ylabel=label)
            log_x_if_wide(axes, rows["growth_rate"])
    legend(pair[0])
    return figure


def _packing(study: StudyTables, row: dict[str, Any]) -> Figure:
    figure, (axes,) = panels(height=6)
    disks = study.raw(row["run"], "particles")
    box, places = disks[["box_x", "box_y"]].to_numpy()[0], disks[["x", "y"]].to_numpy()
    widths = 2 * disks["radius"]
    colours = [PALETTE[0] if held else _RATTLER for held in disks["contacts"]]
    shape: dict[str, Any] = {"units": "xy", "offsets": places, "offset_transform": axes.transData}
    axes.add_collection(
        EllipseCollection(widths, widths, 0, facecolors=colours, alpha=0.5, **shape)
    )
    bonds = _bonds(places, box, study.raw(row["run"], "contacts"))
    axes.add_collection(LineCollection(bonds, colors=THEORY, linewidths=0.7))
    axes.set(xlim=(0, box[0]), ylim=(0, box[1]), aspect="equal", xlabel="x", ylabel="y")
    axes.set_title(plain(study.name_of(row)))
    return figure


def _bonds(places: Any, box: Any, pairs: pd.DataFrame) -> Any:
    """Half of each contact from either centre, so that none crosses the picture."""
    first, second = places[pairs["first"]], places[pairs["second"]]
    half = (second - first - box * np.rint((second - first) / box)) / 2
    return [*np.stack([first, first + half], axis=1), *np.stack([second, second - half], axis=1)]
