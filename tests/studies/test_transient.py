"""Set-ups followed in time, and the kinds that are built on that: cooling and compression."""

import math

import numpy as np
import pytest

from simcore.studies.compression.analyse import jarzynski
from simcore.theory import granular
from tests.studies.running import study_of

QUIET = {"kind": "transient", "film_frames": 0}
BOTH = pytest.mark.parametrize("engine", ["edmd", "dsmc"])


def pull(row, name, truth):
    return abs(row[name] - truth) / row[f"{name}_error"]


@pytest.mark.parametrize("engine", ["edmd", "all_pairs", "dsmc"])
@pytest.mark.parametrize(
    "keys",
    [
        {"walls": {"y_high": {"piston": {"mass": 5, "force": -2}}, "y_low": {"restitution": 0.8}}},
        {
            "walls": {"y_low": {"temperature": 2, "velocity": {"x": 1}}},
            "obstacles": {"pin": {"circle": {"x": 0, "y": 9, "radius": 1}, "repeat": {"x": 3}}},
        },
    ],
)
def test_the_energy_account_closes(run_study, engine, keys):
    gas = {"particles": 20, "box": 15, "periodic": {"x": True}, "replicates": 1, "frames": 6}
    forces = {"gravity": {"x": 0.05, "y": -0.1}, "restitution": 0.9, "duration": 60}
    rows = run_study(**QUIET | gas | forces | keys, engine=engine)["history"]
    held = rows["kinetic_energy"] + rows["potential_energy"]
    given = rows["work"] + rows["heat"] - rows["dissipated"]
    np.testing.assert_allclose(held - held[0], given, atol=1e-9 * held.abs().max())
    end = rows.iloc[-1]
    assert end["work"] != 0 < end["dissipated"]
    assert (end["heat"] != 0) == ("obstacles" in keys)


@pytest.mark.slow
@BOTH
def test_effusion_has_the_rate_of_the_open_width_and_cools_the_rest(run_study, engine):
    # The slit is 2 wide for points, and 1 for disks. The gas leaks into a space 500 times its own.
    row = run_study(
        **QUIET,
        engine=engine,
        particles=200,
        box={"x": 200_000, "y": 400},
        region={"x": {"high": 400}},
        obstacles={
            "lower": {"outline": {"points": "400,0 400,199"}},
            "upper": {"outline": {"points": "400,201 400,400"}},
        },
        probes={"left": {"x": {"high": 400}}},
        duration=150_000 if engine == "edmd" else 75_000,
        frames=3,
        replicates=60,
        **({"cell_size": 300} if engine == "dsmc" else {}),
    ).summary.iloc[0]
    width, side = (1, 399) if engine == "edmd" else (2, 400)
    # dN/dt = -N k sqrt(T), with T = sqrt(N / N0).
    left = (1 + width / (side**2 * math.sqrt(2 * math.pi)) * row["duration"] / 4) ** -4
    assert pull(row, "count_left", 200 * left) < 3.5
    assert pull(row, "temperature_left", math.sqrt(left)) < 3.5
    assert pull(row, "temperature_left", 1) > 10


@pytest.mark.moderate
@BOTH
def test_a_lorentz_gas_has_its_free_path_and_its_diffusion(run_study, engine):
    study = run_study(
        **QUIET,
        engine=engine,
        particles=300,
        radius=1e-9,
        temperature=0.5 * 300 / 299,  # a speed of 1
        velocities="equal_speed",
        periodic=True,
        box={"x": 4.4, "y": 4.4 * math.sqrt(0.75)},
        obstacles={
            "disk": {
                "circle": {"x": 0, "y": 0, "radius": 1},
                "repeat": {"x": 2, "y": 2, "staggered": True},
            }
        },
        duration=120,
        frames=9,
    )
    paths = 300 / study["history"].groupby("replicate")["hit_rate_disk"].mean()
    assert abs(paths.mean() - 0.524985) < 3.5 * paths.sem() < 0.002
    row = study.summary.iloc[0]
    assert pull(row, "diffusion", 0.1702) < 3.5
    assert row["diffusion_error"] < 0.005


def test_free_flight_has_no_diffusion_coefficient(run_study):
    study = run_study(**QUIET, radius=1e-9, box=10, periodic=True, duration=50, frames=9)
    assert np.isnan(study.summary["diffusion"][0])
    assert study.summary["square_displacement"][0] == pytest.approx(2 * 0.99 * 50**2)


def test_dsmc_carries_no_heat_through_a_sheet_in_mid_cell(run_study):
    row = run_study(
        **QUIET,
        engine="dsmc",
        particles=400,
        box=30,
        cell_size=10,
        species={
            "hot": {"temperature": 4, "region": {"x": {"high": 13}}},
            "cold": {"region": {"x": {"low": 16}}},
        },
        obstacles={"sheet": {"outline": {"points": "13,0 16,14 13,30"}}},
        probes={"right": {"x": {"low": 16}}},
        duration=200,
        frames=2,
        replicates=1,
    )
    end = row["snapshots"].query("time == 200")
    energies = (end["vx"] ** 2 + end["vy"] ** 2).groupby(end["species"]).mean() / 2
    assert energies.to_dict() == pytest.approx({"hot": 4, "cold": 1}, rel=1e-10)
    assert row.summary["count_right_hot"][0] == 0
    assert row.summary["collisions_per_particle"][0] > 100


@pytest.mark.moderate
@pytest.mark.parametrize("kind", ["transient", "evolve"])
def test_a_jam_keeps_the_results_so_far(run_study, kind):
    piston = {"x_high": {"piston": {"speed": -0.1}}}
    keys = {"particles": 12, "box": 10, "duration": 100, "frames": 11, "replicates": 5}
    study = run_study(kind=kind, walls=piston, film_frames=0, **keys)
    assert study.summary["end_time"][0] == 80
    assert "The piston at x_high jammed the gas at t = 8" in study.about["warnings"][0]
    assert study["snapshots"]["box_x"].iloc[0] == 10 > study["snapshots"]["box_x"].iloc[-1]


@pytest.mark.moderate
@BOTH
@pytest.mark.parametrize(
    ("dimensions", "restitution", "ratios", "tolerance"),
    [
        (3, 0.9, (0.7294, 0.5320, 0.2831), 0.01),
        pytest.param(2, 0.9, (0.6239, 0.3892, 0.1515), 0.04, marks=pytest.mark.slow),
        pytest.param(3, 0.7, (0.4273, 0.1826), 0.01, marks=pytest.mark.slow),
        pytest.param(2, 0.7, (0.2792, 0.0780), 0.04, marks=pytest.mark.slow),
    ],
)
def test_cooling_follows_haffs_law(run_study, engine, dimensions, restitution, ratios, tolerance):
    keys = {"dimensions": dimensions, "restitution": restitution, "packing_fraction": 0.02}
    study = run_study(
        kind="cooling", engine=engine, particles=500, replicates=40, frames=16, **keys
    )
    curves, row = study["curves"], study.summary.iloc[0]
    logs = np.log(curves["temperature_ratio"])
    found = np.exp(np.interp([5, 10, 20], curves["collisions_per_particle"], logs))
    assert found[: len(ratios)] == pytest.approx(ratios, rel=tolerance)
    assert row["cooling_rate"] == pytest.approx(row["cooling_rate_theory"], rel=2 * tolerance)
    assert np.isnan(row["departure_collisions"])


def test_clusters_break_haffs_law_in_a_large_box(run_study):
    keys = {"particles": 1500, "packing_fraction": 0.25, "restitution": 0.8, "frames": 20}
    study = run_study(kind="cooling", duration=300, replicates=5, **keys)
    assert 5 < study.summary["departure_collisions"][0] < 40
    assert "The law fails after" in study.about["answer"][0]


@pytest.mark.parametrize(
    ("dimensions", "restitution", "side"), [(2, 0.9, 62), (2, 0.7, 38), (3, 0.9, 29), (3, 0.7, 18)]
)
def test_the_side_from_which_vortices_grow(dimensions, restitution, side):
    scales = study_of(kind="cooling", dimensions=dimensions).runs[0].task.start.scales
    assert granular.critical_side(scales, restitution) == pytest.approx(side, abs=0.6)


@pytest.mark.parametrize(
    ("keys", "heating"),
    [
        ({"engine": "dsmc", "dimensions": 3, "compression": 2}, 2 ** (2 / 3)),
        ({"engine": "dsmc", "compression": 0.5}, 0.5),
        ({"compression": 3, "particles": 100}, None),
        ({"compression": 2, "particles": 200, "dimensions": 3}, None),
    ],
)
@pytest.mark.slow
def test_a_slow_piston_follows_the_adiabat(run_study, keys, heating):
    study = run_study(kind="compression", piston_speed=[0.002, 1], replicates=6, frames=2, **keys)
    slow, fast = study.summary.to_dict("records")
    assert heating is None or slow["heating_theory"] == pytest.approx(heating)
    assert slow["heating"] == pytest.approx(slow["heating_theory"], rel=0.005)
    assert fast["excess_work"] > 3 * fast["excess_work_error"]
    assert np.isnan(slow["free_energy"])
    assert "Jarzynski's equality is not resolved" in study.about["answer"][0]


@pytest.mark.slow
def test_bulk_disks_heat_by_the_integral_of_their_equation_of_state(run_study):
    row = run_study(
        kind="compression",
        particles=2000,
        compression=4,
        periodic={"y": True},
        aspect={"x": 100, "y": 1},
        piston_speed=0.05,
        velocities="maxwell",
        relax=100,
        replicates=1,
        frames=2,
    ).summary.iloc[0]
    assert row["heating"] == pytest.approx(10.650, rel=0.015)


@pytest.mark.moderate
@pytest.mark.parametrize(
    ("keys", "free_energy"),
    [
        ({"particles": 1, "box": {"x": 2, "y": 5}, "compression": 4 / 3}, math.log(2)),
        ({"engine": "dsmc", "particles": 3, "box": 10, "compression": 1.25}, 3 * math.log(1.25)),
    ],
)
def test_jarzynskis_equality_holds_for_a_fast_piston(run_study, keys, free_energy):
    study = run_study(kind="compression", piston_speed=0.5, replicates=400, frames=2, **keys)
    row = study.summary.iloc[0]
    assert row["free_energy_theory"] == pytest.approx(free_energy)
    assert pull(row, "free_energy", free_energy) < 3.5
    assert pull(row, "work", free_energy) > 5


def test_jarzynskis_mean_is_withheld_where_rare_strokes_decide_it():
    energies = np.random.default_rng(1).gamma(0.5, size=20_000)
    value, error = jarzynski(3 * energies)  # a slow halving of the line that one particle is on
    assert abs(value - math.log(2)) < 3 * error
    assert np.isnan(jarzynski(-0.75 * energies).value)  # and a doubling
    assert np.isnan(jarzynski(100 * energies[:200]).value)


@pytest.mark.moderate
def test_a_stroke_that_jams_has_no_result(run_study):
    keys = {"particles": 30, "compression": 8.5, "piston_speed": 0.5, "replicates": 5, "frames": 4}
    study = run_study(kind="compression", **keys)
    assert study.about["answer"][0].startswith("The gas jams before the stroke ends, at a packing")
    assert 0.7 < study.summary["jamming_fraction"].iloc[0] < 0.85
    assert study.summary[["heating", "excess_work"]].isna().all(axis=None)


def test_a_leaking_gas_never_looks_denser_in_its_pictures(run_study):
    gas = {"engine": "dsmc", "particles": 4400, "weight": 0.001, "box": 100, "replicates": 1}
    study = run_study(**QUIET, **gas, walls={"x_high": "vacuum"}, duration=50, frames=6)
    shown = study["snapshots"].groupby("time").size()
    assert shown.is_monotonic_decreasing
    assert shown.iloc[-1] < 2000
