"""Checkpoints, progress and SIGTERM follow the clock, and the clock changes no result."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from fractions import Fraction
from itertools import count
from pathlib import Path

import pytest

import simcore
from simcore.engines.base import advance_to
from simcore.errors import PistonJamError
from simcore.measure.journal import Journal, Stopped, checkpoint_position
from simcore.measure.progress import Progress
from simcore.pipeline.simulate import simulate
from tests.pipeline.running import (
    run_folder,
    snakemake_command,
    start_job,
    wait_until,
    write_config,
)
from tests.pipeline.test_resuming import killed_at_the_end, numbers
from tests.studies.running import study_of

# Grains come to rest on a floor, where their collisions crowd.
PILE = {
    "kind": "transient",
    "particles": 12,
    "box": 8,
    "gravity": {"y": -1},
    "restitution": 0.5,
    "walls": {"y_low": {"restitution": 0.2}},
    "obstacles": {"peg": {"circle": {"x": 4, "y": 3, "radius": 0.5}}},
    "duration": 9,
    "frames": 3,
    "replicates": 2,
    "film_frames": 0,
}
EVOLVE = {"kind": "evolve", "particles": 30, "frames": 3, "duration": 100, "film_frames": 0}
CASES = {
    "pile": PILE,
    "dense": EVOLVE | {"packing_fraction": 0.7, "periodic": True, "duration": 20},
    "all_pairs": EVOLVE | {"engine": "all_pairs"},
    "dsmc": EVOLVE | {"engine": "dsmc", "walls": {"y_low": {"temperature": 2}}},
    "enskog": EVOLVE | {"engine": "enskog", "particles": 500, "periodic": True},
    "lattice": EVOLVE | {"engine": "lattice"},
    "echo": {
        "kind": "reversal",
        "particles": 20,
        "reversal_time": 300,
        "frames": 3,
        "replicates": 1,
    },
}
ENDLESS = """
def run(job):
    sim = job.start(0)
    job.step(lambda: open("begun", "w").close())
    {}
"""


def short_batches(monkeypatch):
    """As on a very slow machine."""
    monkeypatch.setattr("simcore.engines.edmd.engine._BATCH_SECONDS", 0.0)
    monkeypatch.setattr("simcore.engines.edmd.engine.EDMD._batch", 16)
    monkeypatch.setattr("simcore.engines.all_pairs.engine._BATCH_SECONDS", 0.0)
    monkeypatch.setattr("simcore.engines.lattice.engine._WORK_PER_BATCH", 500)
    monkeypatch.setattr("simcore.engines.dsmc.engine.SECONDS_PER_BATCH", 0.0)


@pytest.mark.moderate
@pytest.mark.parametrize("case", CASES)
def test_stops_within_an_advance_change_no_bit(tmp_path, monkeypatch, case):
    study = study_of(**CASES[case])
    task, folder = study.runs[0].task, tmp_path / "stopped"
    simulate(study.kind, task, tmp_path / "unbroken")
    short_batches(monkeypatch)
    offer, positions = Journal._checkpoint_if_due, []

    def stopping_now_and_then(journal):
        if journal._unfinished and next(pauses) == 3 ** len(positions):
            journal.stop()
        offer(journal)

    monkeypatch.setattr(Journal, "_checkpoint_if_due", stopping_now_and_then)
    while not (folder / "run.parquet").exists():
        pauses = count(1)
        try:
            simulate(study.kind, task, folder)
        except Stopped:
            positions.append(checkpoint_position(folder / "checkpoint"))
    assert len(positions) > 2
    assert positions == sorted(positions)
    assert numbers(folder) == numbers(tmp_path / "unbroken")


@pytest.mark.parametrize("engine", [simcore.EDMD, simcore.AllPairs])
def test_a_jam_is_found_at_the_same_time_whatever_the_clock_or_the_stops(monkeypatch, engine):
    def jam_time(sim, between_batches=lambda: None):
        with pytest.raises(PistonJamError) as caught:
            advance_to(sim, Fraction(1000), between_batches)
        return caught.value.time

    def start():
        return engine(simcore.gas(12, box=6), walls={"x_high": simcore.Piston(speed=-0.3)})

    monkeypatch.setattr("simcore.engines.steering._JAMMED", 15)  # which comes sooner
    monkeypatch.setattr("simcore.engines.edmd.engine._EVENTS_PER_CHECK", 4000)
    monkeypatch.setattr("simcore.engines.all_pairs.engine._PAIRS_PER_CHECK", 10**6)
    expected, sim, copies, pauses = jam_time(start()), start(), [], count(1)

    def copy_now_and_then():
        if next(pauses).bit_count() == 1:
            copies.append(sim.copy())

    with monkeypatch.context() as slow:
        short_batches(slow)
        assert jam_time(sim, copy_now_and_then) == expected
    assert {jam_time(copy) for copy in copies} == {expected}


def test_the_time_left_follows_a_gas_that_slows(monkeypatch):
    now, progress = 0.0, Progress()
    monkeypatch.setattr(time, "monotonic", lambda: now)
    progress.expected = 100.0
    progress.passed(10.0, recalled=True)
    assert progress.line() == "10% done, time left unknown"
    progress.within_step(0.0)
    lines = []
    for done in (40.0, 41.0, 42.0, 43.0):
        now += 20
        progress.within_step(done)
        lines.append(progress.line())
    assert (lines[0], lines[-1]) == ("50% done, 0:00:25 left", "53% done, 0:15:40 left")


def endless(folder, monkeypatch, line):
    monkeypatch.chdir(folder)
    Path("kinds", "endless").mkdir(parents=True)
    Path("kinds", "endless", "run.py").write_text(ENDLESS.format(line))
    return {"kind": "endless", "particles": 30}


def job_with(setup):
    return "-c", f"{setup}\nimport runpy; runpy.run_module('simcore.pipeline', None, '__main__')"


@pytest.mark.moderate
def test_one_endless_advance_reports_checkpoints_and_stops_at_sigterm(tmp_path, monkeypatch):
    study = study_of(**endless(tmp_path, monkeypatch, "job.expect(1e9); job.advance(sim, 1e9)"))
    checkpoint, said = run_folder(tmp_path, study) / "checkpoint", tmp_path / "terminal"
    setup = "import simcore.measure.job as j, simcore.measure.progress as p, simcore.pipeline."
    setup += "termination as t; j._STEP_SECONDS = t._GRACE_SECONDS = 1e9; p._REPORT_SECONDS = 0.1"
    with start_job(tmp_path, study, interval=0.1, entry=job_with(setup)) as job:
        try:
            wait_until(lambda: checkpoint_position(checkpoint)[1] > 0, job)
            wait_until(lambda: "0% done" in said.read_text(), job)
            before = checkpoint_position(checkpoint)
            job.terminate()
            assert job.wait(120) == 143
        finally:
            job.kill()
    assert "stopped by SIGTERM, with a checkpoint" in said.read_text()
    assert checkpoint_position(checkpoint) > before


@pytest.mark.moderate
def test_sigterm_ends_a_job_that_is_held_up_in_its_own_step(tmp_path, monkeypatch):
    study = study_of(**endless(tmp_path, monkeypatch, "job.step(sim.advance, 1e12)"))
    setup = "import simcore.pipeline.termination as it; it._GRACE_SECONDS = 0.1"
    with start_job(tmp_path, study, entry=job_with(setup)) as job:
        try:
            wait_until(Path("begun").exists, job)
            job.terminate()
            assert job.wait(120) == 143
        finally:
            job.kill()


@pytest.mark.slow
def test_sigterm_to_snakemake_alone_stops_its_jobs(tmp_path, monkeypatch):
    write_config(tmp_path, {"a": endless(tmp_path, monkeypatch, "job.advance(sim, 1e12)")})
    with killed_at_the_end(snakemake_command("--cores", "1"), tmp_path) as main:
        wait_until(Path("begun").exists, main)
        os.kill(main.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            main.wait(120)
        assert main.returncode == 1
    assert any(tmp_path.glob("results/runs/*/checkpoint/state.npz"))
