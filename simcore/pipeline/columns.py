"""The columns of a summary: the flattened parameters, and the order in which all are shown."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from simcore.config.engine import ENGINE_OPTIONS, lacking_options
from simcore.config.molecules import FILLED_KEYS
from simcore.config.runs import Task
from simcore.measure.results import StudyTables
from simcore.model.geometry import AXES
from simcore.model.values import PairKeys


def in_reading_order(study: StudyTables) -> pd.DataFrame:
    """Order the summary: swept keys, main results, the other results, and all the rest."""
    summary, main = study.summary, study.about["shown"]
    targets = [name for name in summary.get("target", ()) if name in main]
    names = [*study.swept, *targets, *main, *study.measured, *summary]
    return summary.filter(dict.fromkeys(it for name in names for it in (name, f"{name}_error")))


def without_empty_columns(table: pd.DataFrame) -> pd.DataFrame:
    blank = table.isna() | table.map(lambda cell: isinstance(cell, str) and not cell)
    return table.loc[:, ~blank.all()]


def parameter_table(
    keys: Mapping[str, Any], tasks: list[Task[Any]]
) -> tuple[pd.DataFrame, list[str]]:
    """Return a row per run, with nested keys as `box_x`, and the columns that `keys` sweep."""
    rows, chosen = [], []
    unwritten = {
        f"{part}_": tuple(f"_{key}" for key in filled if key not in set(_names_in(keys.get(part))))
        for part, filled in (("species", FILLED_KEYS), ("pairs", PairKeys.model_fields))
    }
    for task in tasks:
        parameters, lacking = task.parameters(keys), lacking_options(task.point.engine)
        own = {key: None if key in lacking else value for key, value in parameters.items()}
        sides = {"box": dict(zip(AXES, task.start.scales.box, strict=False))}
        rows.append({"run": task.run, **_flatten(own), **_flatten(sides)})
        left_open = {key for key in task.derived if getattr(task.point, key, None) is None}
        given = (key for key in keys if key in parameters.keys() - lacking)
        row = _flatten({key: None if key in left_open else parameters[key] for key in given})
        filled = unwritten if task.point.real else {}
        chosen.append({key: it for key, it in row.items() if not _is_filled(key, filled)})
    table = pd.DataFrame(rows)
    for name in table.columns[table.dtypes == "object"]:
        if len({type(value) for value in table[name].dropna()}) > 1:  # subcells: [2, adaptive]
            table[name] = table[name].map(str, na_action="ignore")
    columns = dict.fromkeys(key for row in chosen for key in row)
    return table, [key for key in columns if _is_swept(key, chosen)]


def _names_in(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from value
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        yield from _names_in(part)


def _is_filled(column: str, endings: Mapping[str, tuple[str, ...]]) -> bool:
    """Whether a substance fills in this column, which is then no sweep of its own."""
    return any(column.startswith(start) and column.endswith(it) for start, it in endings.items())


def _is_swept(key: str, rows: list[dict[str, Any]]) -> bool:
    """Whether `key` varies, or only some points have it, as when a mapping is a value swept."""
    values = [repr(row[key]) for row in rows if key in row]
    return len(set(values)) > 1 or (len(values) < len(rows) and key not in ENGINE_OPTIONS)


def _flatten(parameters: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in parameters.items():
        if isinstance(value, Mapping):
            flat |= _flatten(value, f"{prefix}{key}_")
        elif value is not None or not prefix:
            flat[prefix + key] = value
    return flat
