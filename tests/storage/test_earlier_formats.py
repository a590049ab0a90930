"""What any release stored still opens, whole."""

import json
from pathlib import Path

import numpy as np
import pytest

import simcore
from simcore.engines import ENGINES
from simcore.pipeline.plan import make_plan
from simcore.storage import checkpoints, tables
from tests.storage.samples import LATER, STUDY, contents, readings

DATA = Path(__file__).parents[1] / "data"
FORMATS = sorted(DATA.glob("format-*"))
CHECKPOINTS = sorted(DATA.glob("format-*/*.npz"))


def name_of(path):
    return str(path.relative_to(DATA))


def test_there_are_samples_of_every_version_and_engine():
    latest = max(checkpoints.FORMAT_VERSION, tables.FORMAT_VERSION)
    assert {folder.name for folder in FORMATS} == {f"format-{n + 1}" for n in range(latest)}
    assert {simcore.load(path).name for path in CHECKPOINTS} == set(ENGINES)


@pytest.mark.parametrize("path", CHECKPOINTS, ids=name_of)
def test_a_checkpoint_opens_and_carries_on(path):
    stored = json.loads(path.with_suffix(".json").read_text())
    sim = simcore.load(path)
    assert readings(sim) == stored["now"]
    sim.advance(LATER)
    assert sim.collisions > stored["now"]["collisions"]
    for name, value in readings(sim).items():
        # The logarithms and sines of random draws may round otherwise on another system.
        np.testing.assert_allclose(value, stored["later"][name], rtol=0, atol=1e-10, err_msg=name)


@pytest.mark.parametrize("folder", FORMATS, ids=name_of)
def test_a_stored_lattice_still_returns_to_its_start(folder):
    sim = simcore.load(folder / "lattice.npz")
    there = sim.state.positions
    for _ in range(2):
        sim.advance(500.0)
        sim.reverse()
    np.testing.assert_array_equal(sim.state.positions, there)


@pytest.mark.parametrize("folder", FORMATS, ids=name_of)
def test_a_study_opens_with_all_its_tables(folder):
    study = simcore.load_study("pressure", folder / "results")
    stored = json.loads((folder / "pressure.json").read_text())
    assert {name: contents(study[name]) for name in study} == stored


@pytest.mark.parametrize("folder", FORMATS, ids=name_of)
def test_the_same_config_still_names_the_same_runs(folder):
    planned = make_plan({"studies": {"pressure": STUDY}}).runs
    assert set(planned) == {run.name for run in (folder / "results" / "runs").iterdir()}
