"""A job that is killed at any moment ends, when run again, as an unbroken one would."""

import logging
import os
import random
import signal
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from simcore.config.reading import read_config
from simcore.measure.journal import Journal
from simcore.model.revisions import Standing
from simcore.pipeline.plan import make_plan
from simcore.pipeline.simulate import simulate
from tests.pipeline.running import (
    SMALL,
    run_folder,
    run_job,
    snakemake,
    snakemake_command,
    start_job,
    tables,
    wait_until,
    write_config,
)
from tests.studies.running import study_of

ALONE = {
    run.id: study._replace(runs=[run])
    for study in make_plan(read_config(SMALL)).studies.values()
    for run in study.runs
}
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

    def noting(journal, label, values):
        write(journal, label, values)
        lengths.append(journal._file.tell())

    monkeypatch.setattr(Journal, "_write", noting)
    return lengths


@pytest.mark.slow
@pytest.mark.parametrize("name", ALONE)
def test_random_kills_change_no_bit(tmp_path, computed, caplog, name):
    task, folder = ALONE[name], tmp_path / name
    simulate(task.kind, task.runs[0].task, tmp_path / "unbroken")
    lengths = computed.copy()
    journal = folder / "checkpoint" / "steps.bin"
    # A margin at the end keeps the job from finishing before the signal lands.
    for length in sorted(random.Random(name).sample(lengths[2:-30], KILLS)):
        with start_job(tmp_path, task, interval=0) as job:
            goal = max(length, size(journal) + 1)
            wait_until(lambda goal=goal: size(journal) >= goal, job)
            job.kill()
        assert job.returncode == -signal.SIGKILL
        assert not (folder / "run.parquet").exists()

    computed.clear()
    with caplog.at_level(logging.INFO, "simcore"):
        simulate(task.kind, task.runs[0].task, folder)
    (recalled,) = next(record.args for record in caplog.records if "resuming" in record.msg)
    assert recalled > 0
    assert computed == lengths[recalled:]
    assert numbers(folder) == numbers(tmp_path / "unbroken")
    assert sorted(os.listdir(folder)) == sorted(os.listdir(tmp_path / "unbroken"))  # noqa: PTH208


def interrupt(folder, task):
    with start_job(folder, task, interval=0) as job:
        wait_until((run_folder(folder, task) / "checkpoint" / "state.npz").exists, job)
        job.kill()


@pytest.mark.parametrize("file", ["state.npz", "steps.bin"])
def test_a_damaged_checkpoint_is_refused_with_the_way_out(tmp_path, file):
    interrupt(tmp_path, study_of(**LONG))
    path = run_folder(tmp_path, study_of(**LONG)) / "checkpoint" / file
    path.write_bytes(path.read_bytes().replace(b"te", b"et", 1))
    printed = run_job(tmp_path, study_of(**LONG), status=1)
    assert "is damaged" in printed
    assert f"Delete the folder {study_of(**LONG).runs[0].id}/checkpoint" in printed
    assert len(printed.splitlines()) == 1
    assert not list(tmp_path.rglob("*.parquet"))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"code": "edited"}, "resuming"),
        ({"revisions": {"edmd": Standing(latest=9)}}, "resuming"),
        ({"revisions": {"edmd": Standing(9, 9, "it was wrong")}}, "starts afresh"),
        ({"inputs": {"disks.csv": "edited"}}, "starts afresh"),
    ],
)
def test_a_checkpoint_outlives_an_upgrade_unless_that_corrects_it(
    tmp_path, monkeypatch, caplog, change, said
):
    study = study_of(**LONG)
    task = study.runs[0].task
    die_at_step(monkeypatch, 100, lambda: simulate(study.kind, task, tmp_path))
    task.provenance = replace(task.provenance, **change)
    with caplog.at_level(logging.INFO, "simcore"):
        simulate(study.kind, task, tmp_path)
    assert said in caplog.text


def die_at_step(monkeypatch, number, job):
    step = Journal.step

    def dying(journal, label, work):
        if journal._steps == number:
            journal._checkpoint()
            raise KeyboardInterrupt
        return step(journal, label, work)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "step", dying)
        with pytest.raises(KeyboardInterrupt):
            job()


def test_code_that_takes_other_steps_does_not_misread_a_journal(tmp_path, monkeypatch, caplog):
    study = study_of(**LONG)
    task = study.runs[0].task
    simulate(study.kind, task, tmp_path / "unbroken")
    with monkeypatch.context() as earlier:
        earlier.setattr("simcore.measure.job._STEP_SECONDS", task.cost * 0.01)
        die_at_step(monkeypatch, 100, lambda: simulate(study.kind, task, tmp_path / "run"))
    with caplog.at_level(logging.INFO, "simcore"):
        simulate(study.kind, task, tmp_path / "run")
    assert "took other steps" in caplog.text
    assert numbers(tmp_path / "run") == numbers(tmp_path / "unbroken")


@pytest.mark.slow
def test_a_job_waits_for_an_orphan_and_keeps_what_it_finished(tmp_path):
    log = tmp_path / "job.log"
    with start_job(tmp_path, study_of(**LONG), interval=0) as orphan:
        wait_until(
            (run_folder(tmp_path, study_of(**LONG)) / "checkpoint" / "state.npz").exists, orphan
        )
        orphan.send_signal(signal.SIGSTOP)
        try:
            second = start_job(tmp_path, study_of(**LONG))
            wait_until(lambda: "waiting for an earlier job" in log.read_text(), second)
        finally:
            orphan.send_signal(signal.SIGCONT)
    assert (orphan.returncode, second.wait()) == (0, 0)
    assert log.read_text().count("simulating") == 1
    assert (run_folder(tmp_path, study_of(**LONG)) / "run.parquet").exists()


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


@pytest.mark.slow
def test_snakemake_is_locked_out_while_another_lives_and_resumes_once_that_is_killed(tmp_path):
    write_config(tmp_path, {"long": LONG}, checkpoint_interval=0)
    arguments = ("--cores", "1", "--until", "simulate")
    with killed_at_the_end(snakemake_command(*arguments), tmp_path) as first:
        wait_until(lambda: any(tmp_path.glob("results/runs/*/checkpoint/state.npz")), first)
        os.killpg(first.pid, signal.SIGSTOP)
        assert "cannot be locked" in snakemake(tmp_path, *arguments, status=1)
    snakemake(tmp_path, *arguments)

    task = study_of(**LONG)
    assert "resuming" in (tmp_path / "logs" / "simulate" / f"{task.runs[0].id}.log").read_text()
    run_job(tmp_path, task)
    assert tables(tmp_path / "results" / "runs" / task.runs[0].id) == tables(
        run_folder(tmp_path, study_of(**LONG))
    )
