"""Snapshots and a film, coloured by speed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from simcore.measure.results import StudyTables
from simcore.plotting.films import Box, Film
from simcore.plotting.lettering import plain
from simcore.plotting.theme import numbered, panels

_MOST_POINTS = 4


def draw(study: StudyTables) -> Iterator[tuple[str, Figure | Film]]:
    for index, point in enumerate(study.summary.head(_MOST_POINTS).to_dict("records")):
        title = plain(study.name_of(point))
        yield (
            numbered("snapshots", index),
            _snapshots(study.raw(point["run"], "snapshots"), point, title),
        )
        if study.has_raw(point["run"], "film"):
            yield numbered("film", index), _film(study.raw(point["run"], "film"), point, title)


def _speeds(frame: pd.DataFrame) -> Any:
    return np.sqrt((frame.filter(regex="^v[xyz]$") ** 2).sum(axis=1))


def _colouring(frames: pd.DataFrame) -> dict[str, Any]:
    return {"cmap": "viridis", "norm": Normalize(0, _speeds(frames).quantile(0.995) or 1.0)}


def _snapshots(frames: pd.DataFrame, point: dict[str, Any], title: str) -> Figure:
    times = frames.groupby("time")
    figure, axes = panels(columns=len(times), height=2.4 if len(times) > 3 else 3.4)
    for panel, (time, frame) in zip(axes, times, strict=True):
        box = Box(panel, point, **_colouring(frames))
        box.show(frame, _speeds(frame), f"t = {time:.4g}")
    figure.colorbar(box.disks, ax=axes, label="speed", shrink=0.7, pad=0.01)
    figure.suptitle(title, fontsize=10)
    return figure


def _film(frames: pd.DataFrame, point: dict[str, Any], title: str) -> Film:
    times = list(frames.groupby("time"))
    figure = Figure(figsize=(5.2, 4.6))
    box = Box(figure.subplots(), point, **_colouring(frames))
    figure.colorbar(box.disks, label="speed", shrink=0.8)
    figure.suptitle(title, fontsize=10)

    def show(index: int) -> list[Any]:
        time, frame = times[index]
        return box.show(frame, _speeds(frame), f"t = {time:.3g}")

    return Film(figure, len(times), show)
