"""The adiabat, and the work against the piston's speed."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.plotting.films import Film
from simcore.plotting.pictures import pictures
from simcore.plotting.theme import THEORY, band, each_series, key, log_x_if_wide, panels, points


def draw(study: StudyTables) -> Iterator[tuple[str, Figure | Film]]:
    yield "adiabat", _adiabat(study)
    yield "work", _work(study)
    yield from pictures(study.only(study.summary.index == study.summary.index[-1]))


def _adiabat(study: StudyTables) -> Figure:
    figure, (axes,) = panels()
    for series in each_series(study, study.with_sweep("curves"), figure):
        rows = series.rows
        volume = rows["volume"] / rows["volume"].iloc[0]
        band(axes, series, volume, rows["heating"], rows["heating_error"].fillna(0))
        axes.plot(volume, rows["heating_theory"], color=THEORY, linestyle="--", linewidth=1)
    if study.summary["heating_theory"].notna().any():
        key(axes, "adiabat", "--")
    axes.set(xlabel="volume V / V₀", ylabel="temperature T / T₀")
    axes.legend()
    return figure


def _work(study: StudyTables) -> Figure:
    figure, (excess, free) = panels(columns=2)
    summary = study.summary
    for series in each_series(study, summary, figure, ["piston_speed"]):
        rows = series.rows.sort_values("piston_speed")
        speed = rows["piston_speed"]
        joined = {"linestyle": "-", "linewidth": 0.7}
        points(excess, series, speed, rows["excess_work"], rows["excess_work_error"], **joined)
        points(free, series, speed, rows["work"], rows["work_error"], mfc="none", label="")
        points(free, series, speed, rows["free_energy"], rows["free_energy_error"], label="")
        for theory in rows["free_energy_theory"].dropna().round(9).unique():
            free.axhline(theory, color=series.colour, linestyle="--", linewidth=1)
    key(free, "mean work", "", marker="o", mfc="none")
    if summary["free_energy"].notna().any():
        key(free, "free energy, by Jarzynski", "", marker="o")
    if summary["free_energy_theory"].notna().any():
        key(free, "free energy, in theory", "--")
    excess.axhline(0, color=THEORY, linewidth=0.8)
    for axes, label in ((excess, "work beyond the adiabat's"), (free, "energy")):
        axes.set(xlabel="piston speed", ylabel=label)
        log_x_if_wide(axes, summary["piston_speed"])
        axes.legend()
    return figure
