"""Aggregate the runs of one study."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from simcore.config.runs import Task
from simcore.measure.results import RunTables, StudyTables
from simcore.pipeline.parameters import parameter_table
from simcore.pipeline.stored import judge
from simcore.pipeline.tasks import StudyTask, first_line, noting, run_tasks
from simcore.pipeline.verdicts import answer, judged, warnings, without_unsound_tests
from simcore.storage.atomic import atomic_path
from simcore.storage.folders import link_by_name, require_plain_name
from simcore.storage.records import RUN_TABLE
from simcore.storage.spreadsheets import inert
from simcore.storage.tables import read_description, write_table
from simcore.studies import Kind

# Numbers in a summary that tell of the run, rather than of the gas.
_BOOKKEEPING = ("discarded_time", "measured_time", "wall_temperature")
_BOTH = {"number_density"}  # a key, and a result with the same meaning


def aggregate(output: Path, task_file: str) -> None:
    """Write the study's tables beside `output`, which is its summary."""
    folder, head = output.parent, StudyTask.model_validate_json(first_line(Path(task_file)))
    runs = folder.parent / "runs"
    (kind, *_), tasks = zip(*run_tasks(Path(task_file)), strict=True)
    study = _summarised(kind, head, list(tasks), folder)
    study.loaded |= _checked("fit", kind.part("analyse", "fit")(study))
    study.loaded.setdefault("fit", pd.DataFrame())
    study.loaded = {
        name: without_unsound_tests(study, table) for name, table in study.loaded.items()
    }
    study.about |= {
        "warnings": warnings(study),
        "tables": list(study.loaded),
        "shown": kind.part("analyse", "SHOWN") or study.measured,
        "notes": head.notes,
        "other_code": [t.run for t in tasks if judge(runs / t.run, t.provenance).other_code],
    }
    study.about["answer"] = answer(kind, study)
    link_by_name(folder, head.name)
    with noting(Path(task_file), output) as made:
        with atomic_path(output.with_suffix(".csv")) as temporary:
            study.summary.map(inert).rename(columns=inert).to_csv(
                temporary, index=False, lineterminator="\n"
            )
        for name in sorted(study.about["tables"], key=lambda name: name == "summary"):
            require_plain_name("table", name)
            made.append(folder / f"{name}.parquet")
            write_table(
                made[-1], pa.Table.from_pandas(study[name], preserve_index=False), study.about
            )
        made.append(output.with_suffix(".csv"))


def _summarised(kind: Kind, head: StudyTask, tasks: list[Task[Any]], folder: Path) -> StudyTables:
    """The study with its summary, and the tables to which each run adds its rows."""
    summarise, rows, parts = kind.part("analyse", "summarise"), [], defaultdict(list)
    for task in tasks:
        run = folder.parent / "runs" / task.run
        # The run may be that of a release which derived other values.
        stored = read_description(run / RUN_TABLE)["parameters"]
        task.derived.update({key: stored[key] for key in task.derived if key in stored})
        tables = RunTables(run, task.settled(), task.start.scales)
        results = judged(tables, tables.results | _checked("summarise", summarise(tables)))
        for name in [name for name, value in results.items() if isinstance(value, pd.DataFrame)]:
            parts[name].append(results.pop(name).assign(run=task.run))
        own = [name for name in results if name not in tables.results]
        rows.append({name: results[name] for name in (*own, *tables.results)})
    parameters, swept = parameter_table(head.keys, tasks)
    measured = pd.DataFrame(rows).drop(columns="run")
    if hidden := [name for name in measured if name in kind.keys.model_fields.keys() - _BOTH]:
        raise ValueError(
            f"the result {hidden[0]!r} would hide the key of that name: choose another"
        )
    summary = parameters.drop(columns=measured.columns, errors="ignore").join(measured)
    numbers = measured.select_dtypes("number").columns
    about = {"name": head.name, "kind": head.kind, "keys": head.keys, "swept": swept}
    about["measured"] = [
        n for n in numbers if n not in _BOOKKEEPING and not n.endswith(("_error", "_needed"))
    ]
    frames = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
    study = StudyTables(folder, about, {**frames, "summary": summary})
    study.loaded["summary"] = without_unsound_tests(study, summary)
    return study


def _checked(stage: str, returned: Any) -> dict[str, Any]:
    if not isinstance(returned, Mapping):
        raise ValueError(f"{stage} must return a dict, by name, not a {type(returned).__name__}")
    if stage == "fit" and not all(isinstance(each, pd.DataFrame) for each in returned.values()):
        raise ValueError('fit must return DataFrames by name, such as {"fit": table}')
    return dict(returned)
