"""The temperature against time and against collisions."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.plotting.films import Film
from simcore.plotting.pictures import pictures
from simcore.plotting.theme import each_series, key, panels, points


def draw(study: StudyTables) -> Iterator[tuple[str, Figure | Film]]:
    figure, (by_time, by_collisions) = panels(columns=2, sharey=True)
    losses = study.summary.set_index("run")["loss_per_collision_theory"]
    for series in each_series(study, study.with_sweep("curves"), figure):
        rows = series.rows
        ratio, collisions = rows["temperature_ratio"], rows["collisions_per_particle"]
        error, line = rows["temperature_ratio_error"], {"color": series.colour, "linewidth": 1}
        points(by_time, series, rows["time"][1:], ratio[1:], error[1:], markersize=2.5)
        points(by_collisions, series, collisions, ratio, error, markersize=2.5)
        by_time.plot(rows["time"][1:], rows["temperature_ratio_theory"][1:], **line)
        law = np.exp(-losses[rows["run"].iloc[0]] * collisions)
        by_collisions.plot(collisions, law.where(law > ratio.min() / 30), **line)
    if losses.notna().any():
        key(by_time, "Haff's law")
    by_time.set(xscale="log", yscale="log", xlabel="time t", ylabel="temperature T / T₀")
    by_collisions.set(xlabel="collisions per particle")
    by_time.legend()
    yield "cooling", figure
    yield from pictures(study)
