"""The resolution of a DSMC run, as its own collisions show it, and a sweep's extrapolation."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from simcore.engines.dsmc.resolution import cells_of
from simcore.engines.dsmc.spec import summarise_scales
from simcore.measure.fitting import fit_line
from simcore.measure.results import RunTables, StudyTables
from simcore.measure.wording import about, amount_in, measured
from simcore.model.geometry import AXES

RESOLUTION = ["partner_distance_ratio", "time_step_ratio", "particles_per_cell"]
_WORST = 0.9  # the share of the collisions that are resolved better than the figure given
# Each raises the viscosity by about 3% at its bound.
_FARTHEST, _LONGEST, _FEWEST = 0.3, 0.7, 3
# The power of a key in which its error is linear.
ORDERS = {"time_step": 2, "cell_size": 2, "particles": -1, "weight": 1, "oversampling": -1}
ORDERS |= {"refinement": -2}


def resolution(run: RunTables[Any], cells: pd.DataFrame) -> dict[str, Any]:
    """The resolution columns, from the whole gas's fields in uniform cells."""
    point, scales = run.point, run.scales
    if point.free_molecular:
        return {}
    count = cells_of(summarise_scales(scales, point.cell_axes), point.cell_size)
    filling = cells["density"] * scales.volume / (count * scales.weight)
    rings = run.setup.geometry.ring_factor(cells.get("y", 0.0), scales.box)
    cells = cells.assign(
        volume=rings, time_step=point.time_step, particles_per_cell=filling * rings
    )
    remedies = "lower `cell_size`, and raise `particles`", "lower `time_step`", "raise `particles`"
    return _judged(run, cells, remedies)


def resolution_of_zones(run: RunTables[Any]) -> dict[str, Any]:
    """The resolution columns of a refined grid, over the zones in which viscosity matters."""
    return _judged(
        run, run["zones"].query("not (inviscid or in_vessel)"), ("raise `refinement`",) * 3
    )


def _judged(run: RunTables[Any], cells: pd.DataFrame, remedies: Sequence[str]) -> dict[str, Any]:
    cells = cells[cells["collision_rate"] > 0].dropna(subset="mean_free_path")
    if cells.empty:
        return {}
    point, filling = run.point, cells["particles_per_cell"]
    collisions = cells["density"] * cells["collision_rate"] * cells["volume"]

    def worst(values: pd.Series) -> Any:
        shares = collisions[values.sort_values().index].cumsum() / collisions.sum()
        return shares.index[np.argmax(shares.to_numpy() >= _WORST)]

    apart = cells["partner_distance"] / cells["mean_free_path"]
    step = cells["time_step"] * cells["collision_rate"]
    found = dict(
        zip(
            RESOLUTION,
            (it[worst(sign * it)] for it, sign in ((apart, 1), (step, 1), (filling, -1))),
            strict=True,
        )
    )
    row = {"units": "SI" * point.real}

    def near(values: pd.Series) -> str:
        cell = cells.loc[values[collisions >= collisions.median()].idxmax()]
        axes = (axis for axis in AXES if axis in cells and cells[axis].nunique() > 1)
        place = ", ".join(f"{axis} = {amount_in(row, axis, cell[axis], '.3g')}" for axis in axes)
        return f", most of all near {place}" * bool(place)

    warnings = []
    if (ratio := found["partner_distance_ratio"]) > _FARTHEST:
        warnings.append(
            f"A tenth of the collisions are between partners over {ratio:.2g} local free paths "
            f"apart{near(apart)}: {remedies[0]}."
        )
    if (ratio := found["time_step_ratio"]) > _LONGEST:
        warnings.append(
            f"For a tenth of the collisions, the step is over {ratio:.2g} local collision "
            f"times{near(step)}: {remedies[1]}."
        )
    if (few := found["particles_per_cell"]) < _FEWEST:
        warnings.append(
            f"A tenth of the collisions are in cells of under {few:.2g} particles{near(-filling)}: "
            f"{remedies[2]}."
        )
    return found | ({"warning": " ".join(warnings)} if warnings and run.setup.driven else {})


def resolution_in_words(study: StudyTables) -> list[str]:
    rows = study.summary.dropna(subset=RESOLUTION) if RESOLUTION[0] in study.summary else ()
    if not len(rows):
        return []
    apart, step, filling = (study.summary[name] for name in RESOLUTION)
    where = " where viscosity matters" * ("refinement" in study.summary)
    return [
        f"In nine collisions of ten{where}, partners are within {apart.max():.2g} local free "
        f"paths, the step is under {step.max():.2g} collision times, and a cell has "
        f"{filling.min():.0f} particles or more."
    ]


def refined(study: StudyTables) -> list[str]:
    """The swept keys that change DSMC's resolution and not the flow."""
    summary = study.summary.dropna(subset="time_step")
    densities = summary["particles"] * summary["weight"]
    fixed = summary.assign(real=densities.map("{:.4g}".format))
    return [
        key
        for key in ORDERS
        if key in study.swept
        and all(rows["real"].nunique() == 1 for _, rows in study.groups(fixed, [key]))
        and summary[key].nunique() > 1
    ]


def _limits(study: StudyTables, results: pd.Series) -> Iterator[dict[str, Any]]:
    summary = study.summary.assign(result=results)[study.sound].dropna(subset="time_step")
    for key in refined(study):
        for group, rows in study.groups(summary.dropna(subset=key), [key]):
            name = rows["result"].iloc[0] if len(rows) > 1 else None
            if name and rows[name].notna().all():
                x = rows[key].astype(float) ** ORDERS[key]
                line = fit_line(x, rows[name], rows[f"{name}_error"])
                limit = {
                    "extrapolated": line["intercept"],
                    "extrapolated_error": line["intercept_error"],
                }
                tests = {each: line[each] for each in ("slope", "degrees_of_freedom", "p_value")}
                yield group | {"refined": key, "result": name} | limit | tests


def extrapolated(study: StudyTables, results: pd.Series) -> dict[str, pd.DataFrame]:
    """The table `convergence`. `results` names each point's main result."""
    return {"convergence": pd.DataFrame(list(_limits(study, results)))}


def convergence_in_words(study: StudyTables) -> list[str]:
    sentences = []
    for row in study["convergence"].to_dict("records"):
        key, name = row["refined"], row["result"]
        limit = f"`{key}` {'infinite' if ORDERS[key] < 0 else '0'}"
        value = f"{measured(row['extrapolated'], row['extrapolated_error'])} {study.unit(name)}"
        text = f"`{name}` extrapolates to {value.rstrip()} at {limit}"
        if row["p_value"] < 0.01:
            text = f"`{name}` does not follow a line to {limit}: leave out the coarsest points"
        elif not row["degrees_of_freedom"]:
            text += ", though two points cannot show that its error has the expected order"
        sentences.append(about(study.name_of(row), f"{text}."))
    return sentences
