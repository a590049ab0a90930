"""The quantities that change, against time; tracks; and snapshots."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.plotting.colours import species_colours, unlike
from simcore.plotting.films import Film
from simcore.plotting.fonts import plain
from simcore.plotting.pictures import colours_in, pictures
from simcore.plotting.theme import STYLES, THEORY, band, each_series, key, legend, panels, points

_STEADY = 0.005  # a quantity that varies by a smaller share is not drawn
# The columns that each panel may show, by its label.
_PANELS = {
    "particles": "gas_count|count_.*",
    "pressure": "gas_pressure",
    "temperature": "gas_(rotational_|vibrational_)?temperature|temperature_.*",
    "energy": "(kinetic|potential|rotational|vibrational)_energy|work|heat|dissipated|carried",
    "mass flow": "mass_flow_.*",
    "volume": "volume",
    "entropy of mixing": "mixing_entropy",
    "mean square displacement": "square_displacement(_.*)?",
    "force": r"force_(?!(x_(low|high)_[yz]|y_(low|high)_[xz]|z_(low|high)_[xy])$).*",
}


def draw(study: StudyTables) -> Iterator[tuple[str, Figure | Film]]:
    yield "history", _history(study)
    if "histogram" in study.about.get("tables", ()):
        yield "histogram", _histogram(study)
    if study.has_raw(run := study.summary["run"].iloc[0], "tracks"):
        yield "tracks", _tracks(study, study.raw(run, "tracks"))
    yield from pictures(study)


def _histogram(study: StudyTables) -> Figure:
    """One point has a colour for each species, and its start. Several have a colour each."""
    table, alone = study.with_sweep("histogram"), len(study.summary) == 1
    colours = species_colours(table["species"].unique(), study) if alone else {}
    figure, axes = panels(columns=table["axis"].nunique())
    for panel, (axis, rows) in zip(axes, table.groupby("axis"), strict=True):
        for series in each_series(study, rows, figure):
            times = series.rows["time"]
            for line, (name, own) in zip(cycle(STYLES), series.rows.groupby("species", sort=False)):
                first, last = own[own["time"] == 0], own[own["time"] == times.max()]
                style = {
                    "color": colours.get(name, series.colour),
                    "linestyle": "-" if alone else line,
                }
                style["label"] = (
                    ", ".join(filter(None, [series.label, plain(name)])) or "at the end"
                )
                errors = np.nan_to_num(last["count_error"])
                points(
                    panel,
                    series,
                    last["place"],
                    last["count"],
                    errors,
                    drawstyle="steps-mid",
                    markersize=2.5,
                    **style,
                )
                if alone and not last["count_theory"].notna().any():
                    panel.step(
                        first["place"], first["count"], ":", where="mid", color=style["color"]
                    )
                panel.plot(last["place"], last["count_theory"], "o", color=THEORY, mfc="none")
        if rows["count_theory"].notna().any():
            key(panel, "binomial", "", marker="o", mfc="none")
        elif alone:
            key(panel, "at the start", ":")
        panel.set(xlabel=study.label(str(axis)), ylabel="particles in a slab", ylim=(0, None))
        legend(panel)
    return figure


def _tracks(study: StudyTables, rows: pd.DataFrame) -> Figure:
    """Every track starts at the origin, so that their spreads can be compared."""
    figure, (axes,) = panels(height=5.2)
    colours = species_colours(rows["species"].unique(), study)
    for name, own in rows.groupby("species", sort=False):
        colour = colours.get(name, THEORY)
        on_top = 2 + 1 / (1 + own["x"].std() + own["y"].std())  # or long tracks would hide it
        for index, (_, track) in enumerate(own.groupby("particle")):
            label = plain(str(name)) * (index == 0)
            axes.plot(track["x"], track["y"], color=colour, label=label, zorder=on_top)
            axes.plot(*track[["x", "y"]].iloc[-1], "o", color=colour, zorder=on_top)
    axes.plot(0, 0, "+", color=THEORY, markersize=10, zorder=4)
    axes.set(xlabel=study.label("x", "displacement along x"))
    axes.set(ylabel=study.label("y", "displacement along y"))
    axes.set_aspect(1, "datalim")
    axes.set_title(plain(study.name_of(study.summary.iloc[0].to_dict())), fontsize=10)
    if rows["species"].nunique() > 1:
        legend(axes)
    return figure


def _changing(curves: pd.DataFrame, pattern: str) -> list[str]:
    """Return the matching columns that are neither constant nor just noise about 0."""
    means = curves.filter(regex=f"(?s)^(?:{pattern})$(?<!_error)")
    by_run, size = means.groupby(curves["run"]), means.abs().max()
    varies = (by_run.max() - by_run.min() > _STEADY * size).any()
    noise = curves[[f"{name}_error" for name in means]].mean().fillna(0).to_numpy()
    return list(means.columns[varies & (size > 5 * noise)])


def _own_styles(names: list[str], colours: dict[str, Any]) -> list[dict[str, Any]]:
    """Style each quantity. `colours` has those of the species and probes, for every panel."""
    spare = cycle(unlike(colours.values()))
    lines, styles = {name: cycle(STYLES) for name in colours}, []
    for name in names:
        if own := max((it for it in colours if name.endswith(f"_{it}")), key=len, default=""):
            styles.append({"color": colours[own], "linestyle": next(lines[own])})
        else:
            whole = name in ("gas_count", "gas_temperature")
            styles.append({"color": THEORY if whole else next(spare)})
    return styles


def _history(study: StudyTables) -> Figure:
    """One point has a colour for each quantity. Several have a colour each, and styles of line."""
    curves, alone = study.with_sweep("curves"), len(study.summary) == 1
    colours = colours_in(study.raw(study.summary["run"].iloc[0], "snapshots"), study)
    probes = study.about["keys"].get("probes") if alone else None
    if isinstance(probes, dict):
        colours = dict(zip(probes, cycle(unlike(colours.values())))) | colours
    shown = {label: names for label, it in _PANELS.items() if (names := _changing(curves, it))}
    shown = shown or {"temperature": ["gas_temperature"]}
    rows = -(-len(shown) // 2)
    figure, axes = panels(columns=min(len(shown), 2), rows=rows, height=0.6 + 2.9 * rows)
    for panel, (label, names) in zip(axes, shown.items(), strict=False):
        styles = _own_styles(names, colours)[:8] if alone else [{"linestyle": it} for it in STYLES]
        for series in each_series(study, curves, figure):
            for index, (name, style) in enumerate(zip(names, styles, strict=False)):
                text = plain(name) if alone else series.label * (index == 0 and panel is axes[0])
                mean, error = series.rows[name], np.nan_to_num(series.rows[f"{name}_error"])
                band(panel, series, series.rows["time"], mean, error, label=text, **style)
        for name, line in zip(() if alone else names, STYLES, strict=False):
            key(panel, plain(name), line)
        low, high = panel.get_ylim()
        margin = 0.11 * -(-len(panel.get_legend_handles_labels()[1]) // 2)  # for the legend
        panel.set(xlabel=study.label("time", "time t"), ylabel=study.label(names[0], label))
        panel.set(ylim=(low, high + margin * (high - low)))
        legend(panel)
    return figure
