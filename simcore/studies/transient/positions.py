"""The histograms of the positions, and the binomial distribution of a Galton board."""

from typing import Any

import numpy as np
import pandas as pd

from simcore.measure.results import RunTables, with_errors
from simcore.model.values import Sides
from simcore.studies.transient.keys import Keys


def histograms(run: RunTables[Keys]) -> dict[str, Any]:
    """The table `histogram`: the mean counts at the first and the last time that all reached."""
    if "positions" not in run:
        return {}
    rows = run["positions"]
    last = rows.groupby("replicate")["time"].max().min()
    groups = rows[rows["time"].isin([0, last])].groupby(
        ["time", "axis", "species", "place"], sort=False
    )
    table = pd.DataFrame(with_errors(count=(groups["count"].mean(), groups["count"].sem())))
    table = table.reset_index()
    table["count_theory"], board = np.nan, _board(run)
    if board is None:
        return {"histogram": table}
    from scipy import special

    # A particle goes half a spacing to either side in each row.
    (layers, spacing), middle = board, run["history"].query("time == 0")["centre_x"].mean()
    for _, own in table[(table["time"] == last) & (table["axis"] == "x")].groupby("species"):
        width = run.scales.box[0] / run.point.bins
        edges = np.append(own["place"], own["place"].iloc[-1] + width) - width / 2
        ends = middle + spacing * (np.arange(layers + 2) - (layers + 1) / 2)
        below = np.append(0.0, special.bdtr(np.arange(layers + 1), layers, 0.5))
        shares = np.diff(np.interp(edges, ends, below))
        table.loc[own.index, "count_theory"] = own["count"].sum() * shares
    return {"histogram": table, "spread_x_binomial": spacing * np.sqrt(layers) / 2}


def _board(run: RunTables[Keys]) -> tuple[int, float] | None:
    """The rows and the spacing along x, if particles fall once through staggered pegs."""
    point, width = run.point, run.scales.box[0]
    pegs = [
        it.repeat for it in (point.obstacles or {}).values() if it.repeat and it.repeat.staggered
    ]
    falls = point.gravity.chosen().keys() == {"y"} and not run.scales.periodic[1]
    if len(pegs) != 1 or not falls or run.setup.moving_faces or not point.region:
        return None
    spacing = pegs[0].spacing or width / pegs[0].x
    return pegs[0].y, spacing.x if isinstance(spacing, Sides) else spacing
