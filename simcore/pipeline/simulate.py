"""Simulate one sweep point."""

import hashlib
import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from simcore.config.runs import Task, least_bytes
from simcore.measure.job import Job
from simcore.measure.journal import Diverged, Journal
from simcore.measure.log import NOTICE, log
from simcore.pipeline.room import require_memory
from simcore.pipeline.stored import as_stored, judge
from simcore.pipeline.tasks import run_tasks
from simcore.storage.records import COPY, RUN_TABLE, Record, files_in, write_copy
from simcore.storage.tables import TableFolder, stream_table
from simcore.studies import Kind


def provide(output: Path, tasks: str, interval: str) -> None:
    """Make `output`, a run's record or its table, by simulating unless its run stands already.

    Snakemake may ask for such a run after its own records were lost, or another job of its group
    failed. Only a user who forces it has it redone.
    """
    folder = output.parent
    kind, task = next(run_tasks(Path(tasks), folder.name))
    cores = os.environ.get("OMP_NUM_THREADS", "")  # Snakemake sets it to those that the job got
    if cores.isdecimal():
        task.point.threads = min(task.point.threads, max(int(cores), 1))
    forced = os.environ.get("SIMCORE_FORCED", "")
    record = judge(folder, task.provenance).record
    if (
        not record
        or f"{task.run}/{output.name}" in forced
        or (forced, output.name) == ("all", COPY)
    ):
        simulate(kind, task, folder, float(interval))
    elif not output.exists():
        write_copy(folder, record)


def simulate(kind: Kind, task: Task[Any], folder: Path, interval: float = 60.0) -> None:
    """Write the point's tables, and `run.parquet` last. `interval` is between checkpoints, in s."""
    log.info("simulating %s", task.parameters())
    require_memory(least_bytes(task))
    try:
        _simulate(kind, task, folder, interval)
    except Diverged:
        log.log(NOTICE, "the checkpoint is of code that took other steps, so the run starts afresh")
        _simulate(kind, task, folder, interval)


def _simulate(kind: Kind, task: Task[Any], folder: Path, interval: float) -> None:
    checkpoint, parameters = folder / "checkpoint", task.parameters()
    (folder / RUN_TABLE).unlink(missing_ok=True)  # first: without it the others count for nothing
    for leftover in (*folder.glob("*.*"), *checkpoint.glob(".*.partial")):
        leftover.unlink()
    journal = Journal(checkpoint, _identity(task), interval)
    try:
        with ExitStack() as files:
            tables = TableFolder(folder, parameters, files)
            job = Job(task.settled(), task.start, task.stream, task.cost, journal, tables)
            kind.simulate(job)
        if getattr(task.point, "target_error", None) and "converged" not in job.results:
            job.warn("`target_error` has no effect: this kind measures no steady state.")
        _require_one_row(job.results, parameters)
        record = Record(as_stored(task.provenance), files_in(folder))
        with stream_table(folder / RUN_TABLE, parameters, record=record._asdict()) as table:
            table.append({"run": task.run, **job.results})
    finally:
        journal.close()
    write_copy(folder, record._replace(files=files_in(folder)))
    journal.discard()


def _identity(task: Task[Any]) -> str:
    """What a checkpoint must share with the job that resumes it. simcore's code is not among it."""
    origin = task.provenance
    needed = {part: each.needed for part, each in origin.revisions.items() if each.reason}
    shared = [task.run, task.derived, task.cost, needed, origin.inputs, origin.own_code]
    return hashlib.sha256(json.dumps(shared, sort_keys=True).encode()).hexdigest()


def _require_one_row(results: dict[str, Any], parameters: dict[str, Any]) -> None:
    for name, value in results.items():
        if name == "run" or name in parameters:
            raise ValueError(
                f"job.results[{name!r}] would hide the key of that name: choose another"
            )
        if np.ndim(value) or np.asarray(value).dtype.kind not in "biufU":
            raise ValueError(
                f"job.results[{name!r}] must be one number or text: use job.write for more"
            )
