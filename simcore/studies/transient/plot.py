"""Whatever changes, against time; and the gas itself."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.plotting.films import Film
from simcore.plotting.lettering import plain
from simcore.plotting.pictures import pictures
from simcore.plotting.theme import PALETTE, STYLES, band, each_series, key, legend, panels

# The columns that each panel may show, by its label.
_PANELS = {
    "particles": "count_.*",
    "temperature": "gas_temperature|temperature_.*",
    "energy": "kinetic_energy|potential_energy|work|heat|dissipated",
    "volume": "volume",
    "mean square displacement": "square_displacement",
    "force": r"force_(?!(x_(low|high)_[yz]|y_(low|high)_[xz]|z_(low|high)_[xy])$).*",
}


def draw(study: StudyTables) -> Iterator[tuple[str, Figure | Film]]:
    yield "history", _history(study)
    yield from pictures(study)


def _changing(curves: pd.DataFrame, pattern: str) -> list[str]:
    means = curves.filter(regex=f"(?s)^(?:{pattern})$(?<!_error)")
    by_run = means.groupby(curves["run"])
    varies = (by_run.max() - by_run.min() > 1e-9 * means.abs().max()).any()
    return list(means.columns[varies])


def _history(study: StudyTables) -> Figure:
    """One point has a colour for each quantity. Several have a colour each, and styles of line."""
    curves, alone = study.with_sweep("curves"), len(study.summary) == 1
    shown = {label: names for label, it in _PANELS.items() if (names := _changing(curves, it))}
    shown = shown or {"temperature": ["gas_temperature"]}
    rows = -(-len(shown) // 2)
    figure, axes = panels(columns=min(len(shown), 2), rows=rows, height=0.6 + 2.9 * rows)
    for panel, (label, names) in zip(axes, shown.items(), strict=False):
        names = names[: len(PALETTE if alone else STYLES)]
        for series in each_series(study, curves, figure):
            for index, name in enumerate(names):
                style = {"color": PALETTE[index]} if alone else {"linestyle": STYLES[index]}
                text = plain(name) if alone else series.label * (index == 0 and panel is axes[0])
                mean, error = series.rows[name], np.nan_to_num(series.rows[f"{name}_error"])
                band(panel, series, series.rows["time"], mean, error, label=text, **style)
        for name, line in zip(() if alone else names, STYLES, strict=False):
            key(panel, plain(name), line)
        panel.set(xlabel="time t", ylabel=label)
        legend(panel)
    for panel in axes[len(shown) :]:
        panel.set_axis_off()
    return figure
