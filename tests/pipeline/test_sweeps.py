"""What Snakemake runs, and does not run, after each kind of change to a finished folder."""

import csv
import html
import shutil

import pytest

import simcore
from tests.pipeline.running import ROOT, planned, snakemake, tables, write_config

AWKWARD = """=it's "a" {b} <i>c $(touch x) `touch y` 5%"""
DISKS = f"{AWKWARD}.csv"
PRESSURE = {
    "kind": "pressure",
    "engine": ["edmd", "dsmc"],
    "threads": 2,
    "particles": 30,
    "replicates": 2,
    "duration": 100,
}
STUDIES = {
    AWKWARD: {"kind": "evolve", "file": DISKS, "box": 10, "radius": 0.5, "film_frames": 0},
    "pressure": PRESSURE,
}
AFTER_ONE_STUDY = {"aggregate": 1, "plot": 1, "report": 1}


def prepare(folder):
    write_config(folder, STUDIES)
    (folder / DISKS).write_text("x,y,vx,vy\n2,2,1,0.5\n7,6,-1,0.25\n")
    return folder


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = prepare(tmp_path_factory.mktemp("finished") / AWKWARD)
    snakemake(folder, "--cores", "8")
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy", symlinks=True)


def edited_project(tmp_path, source):
    project = tmp_path / "project"
    for part in ("simcore", "workflow", "profiles"):
        shutil.copytree(ROOT / part, project / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "Snakefile", project)
    with (project / source).open("a") as file:
        file.write("# edited\n")
    return project


def test_a_second_run_has_nothing_to_do(finished):
    assert "Nothing to be done" in snakemake(finished, "--cores", "8")


def test_one_core_gives_the_same_bits_as_eight(finished, tmp_path):
    snakemake(prepare(tmp_path), "--cores", "1", "--until", "aggregate")
    assert tables(tmp_path / "results") == tables(finished / "results")


@pytest.mark.parametrize("markers", ["kept", "deleted", "made again"])
def test_adding_a_value_runs_only_the_new_points(folder, markers):
    compiled = folder / "results" / "runs" / ".compiled"
    if markers == "deleted":
        shutil.rmtree(compiled)
    if markers == "made again":
        for marker in compiled.iterdir():
            marker.touch()
    write_config(folder, STUDIES | {"pressure": PRESSURE | {"temperature": [1.0, 2]}})
    assert planned(folder) == {"simulate": 2, **AFTER_ONE_STUDY}


def test_the_checkpoint_interval_reruns_no_simulation(folder):
    assert planned(folder, "--config", "checkpoint_interval=5") == {"report": 1}


def test_a_seed_on_the_command_line_reruns_every_point(folder):
    assert planned(folder, "--config", "seed=2")["simulate"] == 3


@pytest.mark.parametrize(
    ("source", "jobs"),
    [
        ("simcore/figures/pressure.py", {"plot": 1, "report": 1}),
        ("simcore/engines/dsmc/flight.py", {"compile": 1, "simulate": 1, **AFTER_ONE_STUDY}),
        ("simcore/experiments/compile.py", {}),
    ],
)
def test_editing_code_reruns_only_what_uses_it(folder, tmp_path, source, jobs):
    assert planned(folder, project=edited_project(tmp_path, source)) == jobs


def test_editing_an_input_file_reruns_its_points(folder):
    (folder / DISKS).write_text("x,y,vx,vy\n2,3,1,0.5\n7,6,-1,0.25\n")
    assert planned(folder) == {"simulate": 1, **AFTER_ONE_STUDY}


def test_names_and_paths_stay_text(finished):
    made = {path.name for path in finished.iterdir()}
    assert made == {".snakemake", "config", "logs", "results", DISKS}
    assert list(finished.parent.iterdir()) == [finished]
    assert simcore.load_study(AWKWARD, finished / "results").summary["file"].tolist() == [DISKS]
    with (finished / "results" / AWKWARD / "summary.csv").open(newline="") as file:
        assert [row["file"] for row in csv.DictReader(file)] == [f"'{DISKS}"]  # not a formula
    page = (finished / "results" / "report.html").read_text()
    assert "<i>c" not in page
    assert AWKWARD in html.unescape(page)


def test_snakemakes_own_report_has_captions_and_keeps_names_as_text(finished, tmp_path):
    snakemake(finished, "--report", str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text()
    assert "A row per sweep point" in page
    assert "<i>c" not in page
    assert '<script src="http' not in page
