"""The pressure against the volume, and the work and the efficiency against the period."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.plotting.films import Film
from simcore.plotting.pictures import pictures
from simcore.plotting.theme import (
    THEORY,
    each_series,
    key,
    log_x_if_wide,
    panels,
    points,
    y_from_zero,
)

_JOINED = {"linestyle": "-", "linewidth": 0.8}


def draw(study: StudyTables) -> Iterator[tuple[str, Figure | Film]]:
    if (finished := study.summary["work"].notna()).any():
        yield "indicator", _indicator(study.only(finished))
        yield "efficiency", _efficiency(study)
    yield from pictures(study.only(study.summary.index == study.summary.index[-1]))


def _indicator(study: StudyTables) -> Figure:
    figure, (axes,) = panels(height=4.4)
    loops = study.with_sweep("loop")
    for series in each_series(study, loops, figure):
        rows = pd.concat([series.rows, series.rows.head(1)])
        pressure = rows["pressure"], rows["pressure_error"]
        points(axes, series, rows["volume"], *pressure, markersize=2.5, **_JOINED)
        first, second = rows[["volume", "pressure"]].to_numpy()[3:5]
        arrow = {"arrowstyle": "-|>", "color": series.colour, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", tuple(second), tuple(first), arrowprops=arrow)
    axes.set(xlabel="volume V", ylabel="pressure on the piston P")
    y_from_zero(axes)
    axes.legend()
    return figure


def _efficiency(study: StudyTables) -> Figure:
    figure, (work, efficiency) = panels(columns=2)
    for series in each_series(study, study.summary.sort_values("period"), figure, ["period"]):
        period = series.rows["period"]
        points(work, series, period, *series.estimate("work"), **_JOINED)
        points(efficiency, series, period, *series.estimate("efficiency"), **_JOINED)
        for bound in series.rows["efficiency_carnot"].unique():
            efficiency.axhline(bound, color=series.colour, linestyle="--", linewidth=1)
    key(efficiency, "Carnot's efficiency", "--")
    for axes, label in ((work, "work of a cycle"), (efficiency, "efficiency")):
        axes.axhline(0, color=THEORY, linewidth=0.8)
        axes.set(xlabel="period", ylabel=label)
        log_x_if_wide(axes, study.summary["period"])
    efficiency.legend()
    return figure
