"""A job that is killed at any moment ends, when run again, as an unbroken one would."""

import json
import logging
import os
import random
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from simcore.config.reading import read_config
from simcore.measure.journal import Journal
from simcore.pipeline.plan import make_plan
from simcore.pipeline.simulate import simulate
from tests.pipeline.running import (
    SMALL,
    run_job,
    snakemake,
    snakemake_command,
    start_job,
    tables,
    task_of,
    wait_until,
    write_config,
)

RUNS = make_plan(read_config(SMALL)).runs
KILLS = 3
LONG = {"kind": "evolve", "particles": 20, "frames": 300, "film_frames": 0}


def size(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def numbers(folder):
    """Each table's bytes before its metadata, which lists whatever packages were loaded."""
    return {
        name: data[: -8 - int.from_bytes(data[-8:-4], "little")]
        for name, data in tables(folder).items()
    }


@pytest.fixture
def computed(monkeypatch):
    """The journal's length after each step that this process computes, rather than recalls."""
    lengths, write = [], Journal._write

    def noting(journal, values):
        write(journal, values)
        lengths.append(journal._file.tell())

    monkeypatch.setattr(Journal, "_write", noting)
    return lengths


@pytest.mark.parametrize("name", RUNS)
def test_random_kills_change_no_bit(tmp_path, computed, caplog, name):
    task, threads = json.loads(json.dumps(RUNS[name].task)), RUNS[name].threads
    simulate(task, tmp_path / "unbroken" / "run.parquet", threads)
    lengths = computed.copy()
    journal = tmp_path / "run" / "checkpoint" / "steps.bin"
    # A margin at the end keeps the job from finishing before the signal lands.
    for length in sorted(random.Random(name).sample(lengths[2:-30], KILLS)):
        with start_job(tmp_path, task, interval=0, threads=threads) as job:
            goal = max(length, size(journal) + 1)
            wait_until(lambda goal=goal: size(journal) >= goal, job)
            job.kill()
        assert job.returncode == -signal.SIGKILL
        assert not (tmp_path / "run" / "run.parquet").exists()

    computed.clear()
    with caplog.at_level(logging.INFO, "simcore"):
        simulate(task, tmp_path / "run" / "run.parquet", threads)
    (recalled,) = next(record.args for record in caplog.records if "resuming" in record.msg)
    assert recalled > 0
    assert computed == lengths[recalled:]
    assert numbers(tmp_path / "run") == numbers(tmp_path / "unbroken")
    assert sorted(os.listdir(tmp_path / "run")) == sorted(os.listdir(tmp_path / "unbroken"))  # noqa: PTH208


def interrupt(folder, task):
    with start_job(folder, task, interval=0) as job:
        wait_until((folder / "run" / "checkpoint" / "state.npz").exists, job)
        job.kill()


@pytest.mark.parametrize("file", ["state.npz", "steps.bin"])
def test_a_damaged_checkpoint_is_refused_with_the_way_out(tmp_path, file):
    interrupt(tmp_path, task_of(**LONG))
    path = tmp_path / "run" / "checkpoint" / file
    path.write_bytes(path.read_bytes().replace(b"te", b"et", 1))
    printed = run_job(tmp_path, task_of(**LONG), status=1)
    assert "is damaged" in printed
    assert "Delete the folder run/checkpoint" in printed
    assert len(printed.splitlines()) == 1
    assert not list(tmp_path.rglob("*.parquet"))


def test_a_checkpoint_of_other_code_is_not_used(tmp_path):
    interrupt(tmp_path, task_of(**LONG))
    run_job(tmp_path, task_of(**LONG) | {"code": "edited"})
    assert "starts afresh" in (tmp_path / "job.log").read_text()


def test_a_job_waits_for_an_orphan_and_keeps_what_it_finished(tmp_path):
    log = tmp_path / "job.log"
    with start_job(tmp_path, task_of(**LONG), interval=0) as orphan:
        wait_until((tmp_path / "run" / "checkpoint" / "state.npz").exists, orphan)
        orphan.send_signal(signal.SIGSTOP)
        try:
            second = start_job(tmp_path, task_of(**LONG))
            wait_until(lambda: "waiting for an earlier job" in log.read_text(), second)
        finally:
            orphan.send_signal(signal.SIGCONT)
    assert (orphan.returncode, second.wait()) == (0, 0)
    assert log.read_text().count("simulating") == 1
    assert (tmp_path / "run" / "run.parquet").exists()


@contextmanager
def killed_at_the_end(command, folder):
    with subprocess.Popen(
        command, cwd=folder, start_new_session=True, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_snakemake_is_locked_out_while_another_lives_and_resumes_once_that_is_killed(tmp_path):
    write_config(tmp_path, {"long": LONG}, checkpoint_interval=0)
    arguments = ("--cores", "1", "--until", "simulate")
    with killed_at_the_end(snakemake_command(*arguments), tmp_path) as first:
        wait_until(lambda: any(tmp_path.glob("results/runs/*/checkpoint/state.npz")), first)
        os.killpg(first.pid, signal.SIGSTOP)
        assert "cannot be locked" in snakemake(tmp_path, *arguments, status=1)
    snakemake(tmp_path, *arguments)

    task = task_of(**LONG)
    assert "resuming" in (tmp_path / "logs" / "simulate" / f"{task['run']}.log").read_text()
    run_job(tmp_path, task)
    assert tables(tmp_path / "results" / "runs" / task["run"]) == tables(tmp_path / "run")
