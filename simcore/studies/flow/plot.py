"""The fields: as profiles where one axis varies, and else as maps."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from simcore.measure.resolution import refined
from simcore.measure.results import StudyTables
from simcore.model.geometry import AXES, FACES
from simcore.plotting.colours import PALETTE, species_colours
from simcore.plotting.convergence import convergence
from simcore.plotting.films import Film
from simcore.plotting.fonts import plain
from simcore.plotting.pictures import MOST_PICTURED, pictures
from simcore.plotting.sweeps import against_sweep, top_legend
from simcore.plotting.theme import (
    STYLES,
    THEORY,
    band,
    each_series,
    key,
    legend_below,
    log_x_if_wide,
    numbered,
    panels,
    points,
)
from simcore.studies.flow.body_figures import body_figures
from simcore.studies.flow.grid_figure import grid_figure
from simcore.studies.flow.maps import maps

_LOADS = {"pressure": "pressure", "shear": "shear stress", "heat_flux": "heat flux"}
_MOST_SURFACES = 3


def draw(study: StudyTables) -> Iterator[tuple[str, Figure | Film]]:
    yield from convergence(study)
    if swept := [key for key in study.swept if key not in refined(study)]:
        yield "results", against_sweep(study, _main_results(study), swept)
    yield from body_figures(study)
    if "rarefaction" in study.summary and study.summary["rarefaction"].nunique() > 1:
        yield "flow_rate", _flow_rate(study, swept)
    if (axial := study.summary["run"].map(lambda run: study.has_raw(run, "axis"))).any():
        yield "axis", _axis(study.only(axial))
    varying = study.summary["run"].map(lambda run: _varying(study.raw(run, "fields")))
    for index, axis in enumerate(varying[varying.str.len() == 1].unique()):
        yield numbered("profiles", index), _profiles(study.only(varying == axis), axis)
    mapped = study.summary[varying.str.len() > 1].head(MOST_PICTURED if swept else 1)
    for index, point in enumerate(mapped.to_dict("records")):
        fields = well_sampled(study.raw(point["run"], "fields"))
        yield numbered("maps", index), maps(study, point, fields, _varying(fields))
    zoned = study.summary[study.summary["run"].map(lambda run: study.has_raw(run, "zones"))]
    for index, point in enumerate(zoned.head(MOST_PICTURED if swept else 1).to_dict("records")):
        yield numbered("grid", index), grid_figure(study, point)
    patched = study.summary["run"].map(lambda run: study.has_raw(run, "surfaces"))
    if (patched & (varying.str.len() > 1)).any():
        yield "surfaces", _surfaces(study.only(patched))
    yield from pictures(study.only(study.summary.index == 0))


def _main_results(study: StudyTables) -> list[str]:
    """The coefficients of the first body, if there is a wind."""
    drags = [name for name in study.measured if name.startswith("drag_coefficient_")][:1]
    lifts = [f"lift{name[4:]}" for name in drags if study.summary[f"lift{name[4:]}"].any()]
    return drags + lifts or list(study.summary["target"].unique())


def _flow_rate(study: StudyTables, swept: list[str]) -> Figure:
    """W against the rarefaction parameter. The swept keys that change that share a curve."""
    summary, (figure, (panel,)) = study.summary.dropna(subset="rarefaction"), panels()
    fixed = summary.assign(rarefaction=summary["rarefaction"].map("{:.3g}".format))
    along = [
        key
        for key in swept
        if any(rows["rarefaction"].nunique() > 1 for _, rows in study.groups(fixed, [key]))
    ]
    for series in each_series(study, summary.sort_values("rarefaction"), figure, along or swept):
        flow, error = series.estimate("reduced_flow_rate")
        points(panel, series, series.rows["rarefaction"], flow, error, linestyle="-", linewidth=0.7)
    log_x_if_wide(panel, summary["rarefaction"])
    panel.set(xlabel="rarefaction parameter δ", ylabel="reduced flow rate W")
    top_legend({"W": panel})
    return figure


def _axis(study: StudyTables) -> Figure:
    figure, axes = panels(columns=2, rows=2, height=6.2, sharex=True)
    table = well_sampled(study.with_sweep("axis"))
    along = "x" if "velocity_x" in table else "y"
    names = ["density", f"velocity_{along}", "temperature", "pressure"]
    for series in each_series(study, table, figure):
        for panel, name in zip(axes, names, strict=True):
            band(panel, series, series.rows[along], *series.estimate(name))
    for panel, name in zip(axes, names, strict=True):
        panel.set(ylabel=study.label(name, name.replace("_", " along ")))
        panel.set(xlabel=study.label(along) * (panel in axes[2:]))
        if name in ("density", "pressure") and table[name].max() > 30 * table[name].min() > 0:
            panel.set_yscale("log")
    if study.swept:
        legend_below(figure, axes[0])
    return figure


def _surfaces(study: StudyTables) -> Figure:
    """A row for each surface: the bodies first, then the walls with the most shear."""
    table = study.with_sweep("surfaces")
    shears = table["shear"].abs().groupby(table["surface"]).mean()
    names = sorted(shears.index, key=lambda name: (name in FACES, -shears[name]))[:_MOST_SURFACES]
    figure, axes = panels(columns=3, rows=len(names), height=0.9 + 2.3 * len(names))
    for row, name in enumerate(names):
        own = axes[3 * row : 3 * row + 3]
        for series in each_series(study, table[table["surface"] == name], figure):
            for panel, load in zip(own, _LOADS, strict=True):
                band(panel, series, series.rows["along"], *series.estimate(load))
        for panel, (load, words) in zip(own, _LOADS.items(), strict=True):
            panel.set(xlabel=plain(study.label("along", f"along {name}")))
            panel.set(ylabel=study.label(load, words))
    if study.swept:
        legend_below(figure, axes[0])
    return figure


def _varying(fields: pd.DataFrame) -> str:
    return "".join(axis for axis in AXES if axis in fields and fields[axis].nunique() > 1)


def well_sampled(fields: pd.DataFrame) -> pd.DataFrame:
    """Blank every field but the density in the cells that particles hardly ever enter."""
    others = fields.filter(regex="^(velocity|temperature|rotational|vibrational|mach)").columns
    seen = fields["density"] > 5 * fields["density_error"]
    return fields.assign(**{name: fields[name].where(seen) for name in others})


def _profiles(study: StudyTables, axis: str) -> Figure:
    figure, axes = panels(columns=2, rows=2, height=6.2, sharex=True)
    tables = {run: well_sampled(study.raw(run, "fields")) for run in study.summary["run"]}
    flows = pd.concat(tables).filter(regex="^velocity_.$").mean().abs()
    names, alone = ["density", str(flows.idxmax()), "temperature", "pressure"], len(tables) == 1
    lines = {}
    for series in each_series(study, study.summary, figure):
        parts = list(tables[series.rows["run"].iloc[0]].groupby("species", sort=False))
        colours = species_colours((name for name, _ in parts), study)
        for index, (species, rows) in enumerate(parts[: len(PALETTE if alone else STYLES)]):
            style: dict[str, Any] = {"label": series.label * (index == 0)}
            if not alone:
                style["linestyle"] = lines[species] = STYLES[index]
            elif len(parts) > 1:
                style = {
                    "color": colours.get(species, THEORY),
                    "label": plain(species or "whole gas"),
                }
            for panel, name in zip(axes, names, strict=True):
                band(panel, series, rows[axis], rows[name], rows[f"{name}_error"], **style)
    for species in filter(None, lines):
        key(axes[0], plain(species), lines[species])
    for panel, name in zip(axes, names, strict=True):
        panel.set(ylabel=study.label(name, name.replace("_", " along ")))
        panel.set(xlabel=study.label(axis) * (panel in axes[2:]))
    legend_below(figure, axes[0])
    return figure
