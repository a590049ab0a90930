"""Open flows that refine their own grid."""

import math

import numpy as np
import pytest

from simcore import limits
from simcore.errors import ConfigError, InputError
from simcore.measure.journal import Journal
from simcore.pipeline.simulate import simulate
from simcore.theory.substances import BOLTZMANN
from tests.pipeline.test_resuming import numbers
from tests.studies.running import simulate_alone, study_of
from tests.studies.test_real_flows import ARGON, DIFFUSE, MASS, SPEED, example, require_near

DENSE = example("cylinder", number_density=8.494e19)
SHAPE = (
    "0,0.001 0.001,0.001 0.002,0.00025 0.005,0.00125 0.005,0.0015 0.0001,0.0015 0.0001,0.01 0,0.01"
)
WALL = {"noz": {"temperature": 300, "outline": {"closed": True, "points": SHAPE}}}
SHORT = DENSE | {"refinement": 0.2, "duration": 6e-4, "relax": 6e-4, "bins": 6}


def nozzle(pressure, **changes):
    walls = {"x_low": {"reservoir": {"pressure": pressure}}, "x_high": "vacuum", "y_high": "vacuum"}
    keys = {"kind": "flow", "substance": "nitrogen", "temperature": 300, "walls": walls}
    return keys | {"box": {"x": 0.02, "y": 0.01}, "obstacles": WALL} | changes


def planned(**keys):
    (run,) = study_of(**keys).runs
    return run


PRESSURES = {"x_low": {"reservoir": {"pressure": 200}}, "x_high": {"reservoir": {"pressure": 100}}}
CHANNEL = ARGON | {"box": {"x": 0.01, "y": 5e-4}, "walls": PRESSURES | {"y_high": DIFFUSE}}


@pytest.mark.parametrize(
    "keys", [example("refined"), nozzle(100), nozzle(1000, vessel_depth=0), CHANNEL]
)
def test_a_large_open_flow_is_refined_and_planned_in_minutes(keys):
    run = planned(**keys)
    assert run.task.point.refinement == 1
    assert run.least_seconds < 2000
    assert "refine itself" in run.remarks[-1]


@pytest.mark.parametrize(
    "own",
    [
        {"cell_size": 0.01},
        {"time_step": 1e-6},
        {"weight": 2e14},
        {"particles": 1_000_000},
        {"refinement": 0},
        {"number_density": 1.699e19},
    ],
    ids=str,
)
def test_a_users_own_resolution_or_a_small_flow_stays_uniform(own):
    point = planned(**DENSE | own).task.settled()
    assert point.refinement is None
    assert point.cell_size
    assert all(getattr(point, key) == pytest.approx(own[key]) for key in own if own[key])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (DENSE | {"time_step": 1e-6}, "`time_step` asks for uniform"),
        (DENSE | {"gravity": {"y": -9.8}}, "gravity or a piston"),
        ({"kind": "flow", "engine": "dsmc"}, "through an open face"),
        (DENSE | {"duration": 1e-5}, "or more on a refined grid"),
        (nozzle(1e5), "the limit is 50,000,000"),
    ],
)
def test_what_cannot_be_refined_is_refused_with_its_cause(keys, cause):
    with pytest.raises(ConfigError, match=cause):
        study_of(**keys, refinement=1)


@pytest.mark.moderate
def test_a_flow_that_proves_too_large_is_refused_on_an_early_grid(tmp_path, monkeypatch):
    study = study_of(**DENSE)
    monkeypatch.setattr(limits, "PARTICLES", 60_000)
    with pytest.raises(InputError, match=r"accept the errors of `refinement: 0\.[4-7]`"):
        simulate(study.kind, study.runs[0].task, tmp_path)


@pytest.mark.slow
def test_the_cylinder_at_a_knudsen_number_of_a_twentieth(run_study):
    study = run_study(**DENSE, duration=2e-3, threads=1)
    row = study.summary.iloc[0]
    require_near(row, "drag_body", 8.866, 0.02)
    assert study["surfaces"]["heat_flux"].iloc[:2].mean() == pytest.approx(15_850, rel=0.04)
    assert row["partner_distance_ratio"] < 0.3
    assert row["time_step_ratio"] < 0.5
    assert row["simulated_particles"] < 250_000
    zones = study.raw(row["run"], "zones")
    assert zones["cell_size"].max() > 30 * zones["cell_size"].min()
    np.testing.assert_allclose(np.ptp(np.log(zones["weight"] / zones["time_step"])), 0, atol=1e-12)
    ahead = study["fields"].query("x < 0.3")
    assert ahead["density"].mean() == pytest.approx(8.494e19, rel=0.003)
    assert ahead["temperature"].mean() == pytest.approx(200, rel=0.005)


@pytest.mark.slow
def test_a_sphere_is_resolved_at_the_default_refinement(run_study):
    ball = {"body": {"circle": {"x": 0.4, "y": 0, "z": 0, "radius": 0.1524}, "temperature": 500}}
    keys = ARGON | {"temperature": 200, "number_density": 2e19, "stream": {"x": 2624}, "bins": 2}
    keys |= {"box": {"x": 0.7, "y": 0.45, "z": 0.45}, "obstacles": ball, "threads": 1}
    keys |= {"walls": dict.fromkeys(("x_low", "x_high", "y_high", "z_high"), "open")}
    refined = run_study(**keys, refinement=1, duration=4e-3).summary.iloc[0]
    fine = {"particles": 150_000, "cell_size": 0.02, "duration": 4e-3, "relax": 1.5e-3}
    uniform = run_study(**keys, **fine).summary.iloc[0]
    assert refined["partner_distance_ratio"] < 0.3
    assert refined["particles_per_cell"] > 3
    for name in ("drag_body", "heat_body"):
        require_near(refined, name, uniform[name], 0.015)


@pytest.mark.slow
def test_a_nozzle_has_the_flow_that_it_has_on_uniform_cells(run_study):
    keys = nozzle(20, box={"x": 0.008, "y": 0.004}, bins=4, threads=1)
    uniform = run_study(**keys, refinement=0, duration=1.6e-3, relax=4e-4).summary.iloc[0]
    refined = run_study(**keys, refinement=1, replicates=2, duration=4e-4).summary.iloc[0]
    for name in ("mass_flow_x_high", "thrust", "gas_rotational_temperature", "collision_rate"):
        assert refined[name] == pytest.approx(uniform[name], rel=0.015), name
    assert refined["gas_temperature"] == pytest.approx(uniform["gas_temperature"], rel=0.01)


@pytest.mark.moderate
def test_a_free_molecular_slit_has_the_mass_flow_and_the_thrust_of_effusion(run_study):
    keys = ARGON | {"box": {"x": 1, "y": 1}, "refinement": 0.3, "bins": 4, "duration": 4}
    walls = {"x_low": {"reservoir": {"number_density": 1e13}}, "x_high": "vacuum"}
    plate = {"plate": {"outline": {"points": "0.3,0.2 0.3,1"}}}
    study = run_study(**keys, walls=walls, obstacles=plate)
    row, flux = study.summary.iloc[0], 1e13 * MASS * SPEED / (2 * math.sqrt(math.pi))
    require_near(row, "mass_flow_x_high", 0.2 * flux, 0.02)
    require_near(row, "thrust", 0.2 * 1e13 * BOLTZMANN * 300 / 2, 0.02)
    assert "The thrust is" in study.about["answer"][0]


@pytest.mark.moderate
def test_a_coarse_refinement_is_flagged(run_study):
    row = run_study(**SHORT).summary.iloc[0]
    assert row["time_step_ratio"] > 0.7
    assert "raise `refinement`" in row["warning"]


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_neither_kills_between_grids_nor_threads_change_a_bit(tmp_path, monkeypatch):
    keys = SHORT | {"refinement": 0.6, "duration": 1.7e-4, "relax": 1e-4}
    simulate_alone(tmp_path / "unbroken", **keys, threads=1)
    study, saves, save = study_of(**keys, threads=2), [], Journal._checkpoint

    def save_and_die(journal):
        save(journal)
        saves.append(journal._steps)
        raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "_checkpoint", save_and_die)
        while not saves or saves[-1] < 45:
            with pytest.raises(Killed):
                simulate(study.kind, study.runs[0].task, tmp_path / "killed", interval=0.1)
    simulate(study.kind, study.runs[0].task, tmp_path / "killed")
    assert len(saves) > 5
    assert numbers(tmp_path / "killed") == numbers(tmp_path / "unbroken")
