"""The profiles through a shock, and its thickness against the Mach number."""

from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.plotting.convergence import convergence
from simcore.plotting.theme import (
    THEORY,
    band,
    each_series,
    key,
    legend,
    legend_below,
    panels,
    points,
    y_from_zero,
)
from simcore.studies.shock.analyse import ALSMEYER

_POSITION = "x / mean free path ahead"
_LINES = {"temperature": "--", "rotational_temperature": ":", "vibrational_temperature": "-."}


def draw(study: StudyTables) -> Iterator[tuple[str, Figure]]:
    yield from convergence(study)
    yield "profiles", _profiles(study)
    if "mach" in study.swept:
        yield "thickness", _thickness(study)


def _profiles(study: StudyTables) -> Figure:
    figure, (left, right) = panels(columns=2, height=4.6)
    table, jumps = study.with_sweep("profiles"), study.summary.set_index("run")
    for series in each_series(study, table, figure):
        rows = series.rows
        x, jump = rows["position"], jumps.loc[rows["run"].iloc[0]]
        dense, hot = (jump[f"{name}_ratio_theory"] - 1 for name in ("density", "temperature"))
        density, error = series.estimate("density_ratio", dense)
        band(left, series, x, density - 1 / dense, error)
        for name, line in _LINES.items():
            if (column := f"{name}_ratio") in rows:
                left.plot(x, (rows[column] - 1) / hot, line, color=series.colour, linewidth=1)
        axial = (rows["axial_temperature_ratio"] - 1) / hot
        right.plot(x[::3], axial[::3], series.marker, color=series.colour, markersize=3)
        yen = (rows["axial_temperature_ratio_theory"] - 1) / hot
        right.plot(x, yen, color=THEORY, linewidth=0.7)
    key(left, "density")
    for name, line in _LINES.items():
        if f"{name}_ratio" in table:
            key(left, name.replace("_", " "), line)
    if table["axial_temperature_ratio_theory"].notna().any():
        key(right, "Yen's relation", linewidth=0.7)
        right.legend(loc="lower right")
    legend_below(figure, left)
    reach = 2.5 / study.summary["inverse_thickness"].fillna(0.1).min()
    tail = (study.summary["relaxation_length"] / study.summary["mean_free_path"]).fillna(0).max()
    span = -reach - tail / 2, reach + 3 * tail
    left.set(xlabel=_POSITION, ylabel="share of the jump", xlim=span)
    right.set(xlabel=_POSITION, ylabel="temperature along x, as a share of the jump")
    right.set(xlim=span)
    return figure


def _thickness(study: StudyTables) -> Figure:
    figure, (axes,) = panels()
    for series in each_series(study, study.summary, figure, ["mach"]):
        rows = series.rows.sort_values("mach")
        values = rows["mach"], rows["inverse_thickness"], rows["inverse_thickness_error"]
        points(axes, series, *values, linestyle="-", linewidth=0.7)
    if "substance" in study.summary and study.summary["substance"].eq("argon").any():
        style: Any = {"color": THEORY, "fillstyle": "none", "markersize": 8, "elinewidth": 0.7}
        style |= {"fmt": "o", "label": "Alsmeyer, argon"}
        axes.errorbar(list(ALSMEYER), list(ALSMEYER.values()), 0.02, **style)
    axes.set(xlabel="Mach number", ylabel="mean free path / thickness")
    y_from_zero(axes)
    legend(axes)
    return figure
