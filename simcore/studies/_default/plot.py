"""Draw a user's kind: each result against what is swept, and each table that follows time."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from simcore.measure.results import StudyTables
from simcore.measure.standard import results_among
from simcore.plotting.lettering import plain
from simcore.plotting.theme import (
    band,
    each_series,
    legend,
    log_x_if_wide,
    numbered,
    panels,
    points,
)

_MOST_PANELS = 6
_MOST_ROWS = 2_000_000  # of a table that is drawn
_LABELS = {"run", "particle"}


def draw(study: StudyTables) -> Iterator[tuple[str, Figure]]:
    if study.measured and study.swept:
        yield "results", _against_sweep(study)
    first = study.summary["run"].iloc[0]
    timed = [
        table
        for table in study
        if study.has_raw(first, table) and _follows_time(study, first, table)
    ]
    for index, table in enumerate(timed):
        yield numbered("history", index), _against_time(study, table)


def _quantities(frame: pd.DataFrame) -> list[str]:
    names = results_among(list(frame.select_dtypes("number")))
    return [name for name in names if name not in _LABELS and not name.endswith("_error")]


def _follows_time(study: StudyTables, run: str, table: str) -> bool:
    frame = study.raw(run, table)
    small = len(frame) * len(study.summary) < _MOST_ROWS
    return small and "time" in frame and frame["time"].nunique() > 1 and bool(_quantities(frame))


def _stack(names: list[str], xlabel: str) -> tuple[Figure, dict[str, Axes]]:
    """A panel for each of the first few names, one above the other."""
    shown = names[:_MOST_PANELS]
    figure, axes = panels(rows=len(shown), height=1.9 + 1.9 * len(shown), sharex=True)
    for panel, name in zip(axes, shown, strict=True):
        panel.set(ylabel=plain(name.replace("_", " ")))
    axes[-1].set(xlabel=plain(xlabel.replace("_", " ")))
    return figure, dict(zip(shown, axes, strict=True))


def _legend(axes: dict[str, Axes]) -> None:
    top = next(iter(axes.values()))
    if len(top.get_legend_handles_labels()[1]) > 1:
        legend(top)


def _against_sweep(study: StudyTables) -> Figure:
    summary = study.summary
    numeric = [
        key
        for key in study.swept
        if is_numeric_dtype(summary[key])
        and not is_bool_dtype(summary[key])
        and summary[key].notna().all()
    ]
    along = max(numeric or study.swept, key=lambda key: summary[key].nunique())
    figure, axes = _stack(study.measured, along)
    for name, panel in axes.items():
        for series in each_series(study, summary, figure, [along]):
            rows = series.rows.sort_values(along) if numeric else series.rows
            x = rows[along] if numeric else [plain(str(value)) for value in rows[along]]
            style = {"linestyle": "-" if numeric else "", "linewidth": 0.7}
            points(panel, series, x, rows[name], rows.get(f"{name}_error"), **style)
        if numeric:
            log_x_if_wide(panel, summary[along])
    _legend(axes)
    return figure


def _against_time(study: StudyTables, table: str) -> Figure:
    names, frame = _quantities(study[table]), study.with_sweep(table)
    figure, axes = _stack(names, "time t")
    for series in each_series(study, frame, figure):
        times = series.rows.groupby("time")
        for name, panel in axes.items():
            mean = times[name].mean()
            band(panel, series, mean.index, mean, times[name].sem().fillna(0), linewidth=0.9)
    _legend(axes)
    return figure
