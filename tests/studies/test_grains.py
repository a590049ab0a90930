"""Driven grains and heat engines from their config keys, beside theory."""

import math

import numpy as np
import pytest

from simcore.errors import ConfigError
from tests.studies.running import run_stages, study_of
from tests.studies.test_real_flows import example, require_near

ENGINES = ["edmd", "dsmc", "enskog"]
KICKED = {"periodic": True, "restitution": 0.8, "thermostat": {"heating": 0.1}}
SHEARED = {"kind": "flow", "periodic": True, "restitution": 0.9, "dimensions": 3}
SOFT = {"restitution": 0.5}
DROPPED = {"kind": "transient", "gravity": {"y": -1}, "film_frames": 0, "replicates": 5} | SOFT


def rows_of(study):
    return study.summary.to_dict("records")


def bed_temperature(row, speed_squared=(0.1 * math.tau / 2.5) ** 2 / 2):
    """Kumaran's, for one disk to a diameter of the floor."""
    return 8 * math.sqrt(2) * speed_squared / (2 * math.pi * (1 - row["restitution"] ** 2))


@pytest.mark.moderate
def test_a_kicked_gas_has_the_temperature_and_the_kurtosis_of_theory(tmp_path):
    keys = {"kind": "speeds", "engine": ENGINES, "particles": 400, "packing_fraction": 0.02}
    study = run_stages(tmp_path, "s", draw=True, **keys, **KICKED)
    for row, contact in zip(rows_of(study), (1.032, 1, 1.032), strict=True):
        collisions = 2 * math.sqrt(math.pi) * 0.08 / math.pi * contact  # at a temperature of 1
        expected = (0.1 / (0.18 * collisions)) ** (2 / 3)
        require_near(row, "gas_temperature", expected, 0.02)
        assert row["gas_temperature_theory"] == pytest.approx(expected, rel=0.003)
        assert abs(row["a2"] + 0.0135) < 4 * row["a2_error"] < 0.0135
    assert "Sonine" in study.about["answer"][0]


@pytest.mark.moderate
def test_the_pressure_of_a_kicked_gas_follows_from_its_contacts(run_study):
    keys = KICKED | {"restitution": 0.95, "packing_fraction": 0.3, "particles": 200}
    (row,) = rows_of(study := run_study(kind="structure", **keys))
    collisional = (1 + 0.95) * 0.3 * row["contact_value"]
    ideal = 1.2 / math.pi * row["gas_temperature"]
    assert row["pressure"] == pytest.approx(ideal * (1 + collisional), rel=0.02)
    assert "g(r) at contact" in study.about["answer"][0]


@pytest.mark.moderate
def test_a_small_sheared_gas_reports_the_temperature_at_which_it_is_held(run_study):
    keys = {"kind": "flow", "periodic": True, "particles": 30, "packing_fraction": 0.3}
    study = run_study(**keys, shear_rate=0.05, thermostat={"temperature": 2}, duration=500)
    assert rows_of(study)[0]["gas_temperature"] == pytest.approx(2, rel=0.005)


@pytest.mark.moderate
def test_a_dilute_sheared_gas_has_the_stresses_of_the_boltzmann_equation(run_study):
    keys = {"particles": 300, "packing_fraction": 0.003, "shear_rate": 0.01, "engine": ENGINES}
    density = 0.018 / math.pi
    for row in rows_of(run_study(**SHEARED, **keys, duration=40_000)):
        temperature = row["gas_temperature"]
        assert temperature * (density / 0.01) ** 2 == pytest.approx(0.236, rel=0.04)
        for name, ratio in (("xx", 1.155), ("yy", 0.913), ("xy", -0.332)):
            assert row[f"pressure_{name}"] / (density * temperature) == pytest.approx(
                ratio, rel=0.03
            )


@pytest.mark.moderate
def test_a_dense_sheared_gas_has_dynamos_free_time_and_loses_the_work_of_its_stress(tmp_path):
    keys = {"particles": 1372, "packing_fraction": math.pi / 12, "shear_rate": 1, "replicates": 1}
    study = run_stages(
        tmp_path, "s", draw=True, **SHEARED, **keys, engine=["edmd", "enskog"], duration=100
    )
    for row in rows_of(study):
        require_near(row, "collision_rate", 1 / 0.1132, 0.01)
        assert row["dissipation"] == pytest.approx(-row["pressure_xy"] * 2744, rel=0.01)
        fields = study.raw(row["run"], "fields")
        assert np.polyfit(fields["y"], fields["velocity_x"], 1)[0] == pytest.approx(1, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_a_vibrated_bed_has_kumarans_temperature(run_study, engine):
    keys = example("vibrated-bed", restitution=0.95, engine=engine, duration=8000, replicates=1)
    (row,) = rows_of(run_study(**keys | {"relax": 8000}))
    assert row["gas_temperature"] == pytest.approx(bed_temperature(row), rel=0.05)
    assert row["force_y_low_y"] == pytest.approx(-4, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(("dimensions", "ratio"), [(2, 0.445), (3, 0.547)])
def test_the_spins_of_a_cooling_gas_are_colder_than_its_flight(run_study, dimensions, ratio):
    keys = {"kind": "cooling", "dimensions": dimensions, "packing_fraction": 0.01}
    (row,) = rows_of(run_study(**keys, particles=1000, tangential_restitution=0))
    assert row["rotational_ratio"] == pytest.approx(ratio, rel=0.03)


@pytest.mark.moderate
def test_a_pile_loads_its_floor_with_its_weight(run_study):
    keys = {"particles": 30, "box": {"x": 10, "y": 20}, "walls": {"y_low": SOFT}, "duration": 100}
    (row,) = rows_of(study := run_study(**DROPPED, **keys))
    assert row["force_y_low_y"] == pytest.approx(-30, rel=0.01)
    assert row["dissipated"] > 0.8 * (30 + 30 * 8)
    assert "the mean of y goes from" in study.about["answer"][0]
    assert not study.about["warnings"]


@pytest.mark.slow
def test_a_galton_board_gives_nearly_the_binomial(tmp_path):
    study = run_stages(tmp_path, "s", draw=True, **example("galton", film_frames=0, duration=45))
    (row,), table = rows_of(study), study["histogram"].query("axis == 'x' and time > 0")
    assert row["spread_x"] == pytest.approx(math.sqrt(10), rel=0.15)
    assert table["count_theory"].tolist()[7:10] == pytest.approx(
        60 * np.array([210, 252, 210]) / 1024, rel=0.01
    )
    assert table["count"].sum() == pytest.approx(60)
    assert "hit" not in study.about["answer"][0]


@pytest.mark.slow
def test_a_hoppers_rate_follows_beverloos_law(run_study):
    keys = example("hopper", duration=150)
    keys["obstacles"]["floor"]["outline"]["scale"] = [12, 11, 10]
    rates = run_study(**keys).summary["discharge_rate"].to_numpy() ** (2 / 3)
    assert rates[1] == pytest.approx((rates[0] + rates[2]) / 2, rel=0.04)
    assert 1 < 8 - 4 * rates[1] / (rates[2] - rates[0]) < 3.5  # diameters that the opening loses


@pytest.mark.moderate
def test_two_gases_that_mix_gain_an_entropy_of_ln_2(run_study):
    species = {"a": {"region": {"x": {"high": 20}}}, "b": {"region": {"x": {"low": 20}}}}
    study = run_study(
        kind="transient", species=species, box=40, duration=1500, film_frames=0, replicates=40
    )
    assert study["curves"]["mixing_entropy"].iloc[0] == 0
    assert study["curves"]["mixing_entropy"].iloc[20:].mean() == pytest.approx(
        math.log(2), rel=0.004
    )
    assert "the entropy of mixing per particle goes from 0 to 0.6" in study.about["answer"][0]


@pytest.mark.moderate
@pytest.mark.parametrize(
    "keys",
    [
        {"walls": {"y_low": {"oscillation": {"amplitude": 0.3, "period": 2}, "temperature": 1}}},
        {"walls": {"x_low": {"schedule": {"position": "0,0 1,3 2,0", "period": 9}} | SOFT}},
        {"walls": {"y_low": {"friction": 0.3, "velocity": {"x": 1}}}, "friction": 0.2},
        {"walls": {"y_low": "vacuum"}, "tangential_restitution": 0.5},
        {"thermostat": {"heating": 0.1}},
    ],
    ids=["oscillation", "schedule", "belt", "vacuum", "thermostat"],
)
def test_the_energy_balance_of_a_transient_closes(tmp_path, keys):
    keys = DROPPED | {"box": 15, "particles": 30, "duration": 12, "film_frames": 3} | keys
    rows = run_stages(tmp_path, "s", draw=True, **keys)["history"]
    energy = rows.filter(regex="^(kinetic|potential|rotational)_energy$").sum(axis="columns")
    energy -= rows["work"] + rows["heat"] - rows["dissipated"] + rows.get("carried", 0)
    assert energy.groupby(rows["replicate"]).agg(np.ptp).max() < 1e-9


@pytest.mark.slow
def test_a_slow_cycle_has_nearly_carnots_efficiency_and_a_fast_one_is_no_engine(tmp_path):
    study = run_stages(
        tmp_path, "s", draw=True, kind="cycle", period=[100, 1e5], replicates=5, cycles=4
    )
    fast, slow = rows_of(study)
    assert 0.97 * 0.5 < slow["efficiency"] < 0.5 + 3 * slow["efficiency_error"]
    assert slow["heat_in"] == pytest.approx(
        100 * 2 * math.log(2) * 1.035, abs=4 * slow["heat_in_error"]
    )
    loop = study["loop"][study["loop"]["run"] == slow["run"]]
    volumes, pressures = (np.append(loop[it], loop[it].iloc[0]) for it in ("volume", "pressure"))
    assert np.trapezoid(pressures, volumes) == pytest.approx(slow["work"], rel=0.04)
    assert fast["work"] < 0


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["edmd", "dsmc"])
def test_stirlings_cycle_is_written_with_schedules(run_study, engine):
    bath = {"schedule": {"temperature": "0,2 1,2 2,1 3,1 4,2"}}
    walls = {
        "x_high": {"schedule": {"position": "0,40 1,80 2,80 3,40 4,40"}},
        "y_low": bath,
        "y_high": bath,
    }
    keys = {"kind": "cycle", "engine": engine, "box": 40, "radius": 0.1, "walls": walls}
    (row,) = rows_of(run_study(**keys, period=30_000, cycles=3))
    assert row["efficiency"] == pytest.approx(math.log(2) / (2 * math.log(2) + 1), rel=0.1)


@pytest.mark.moderate
def test_inelastic_grains_between_sliding_plates_have_no_elastic_reference(run_study):
    keys = {"kind": "couette", "dimensions": 2, "knudsen": 0.2, "plate_speed": 1, "particles": 600}
    rows = rows_of(
        run_study(**keys, engine=["edmd", "dsmc"], restitution=[0.7, 1], duration=20_000)
    )
    lossy, elastic = (
        [row["stress_ratio"] for row in rows if row["restitution"] == e] for e in (0.7, 1)
    )
    assert lossy[0] == pytest.approx(lossy[1], rel=0.04)
    assert max(lossy) < 0.95 * min(elastic)


@pytest.mark.moderate
def test_a_wall_that_crushes_the_gas_leaves_the_results_so_far(run_study):
    walls = {"y_low": {"schedule": {"position": "0,0 50,9"}}}
    study = run_study(
        kind="transient", particles=30, box=10, walls=walls, replicates=5, film_frames=0
    )
    assert 30 < study.summary["end_time"].iloc[0] < 43
    assert "y_low jammed" in study.about["warnings"][0]


def test_a_species_may_have_a_count():
    def counts(**keys):
        return study_of(kind="evolve", **keys).runs[0].task.start.species

    assert counts(species={"a": {"count": 1}, "b": {}}) == {"a": 1, "b": 99}
    assert counts(species={"a": {"count": 7}, "b": {"count": 300}}) == {"a": 7, "b": 300}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "speeds", "restitution": 0.9}, "restitution.*cools for ever"),
        ({"kind": "flow", "periodic": True, "shear_rate": 1}, "shear_rate.*heats for ever"),
        ({"kind": "pressure", **KICKED}, "use `kind: flow`"),
        ({"kind": "compression", "friction": 0.3}, "friction"),
        ({"kind": "couette", "thermostat": {"heating": 1}}, "thermostat"),
        ({"kind": "shock", "thermostat": {"heating": 1}}, "thermostat"),
        ({"kind": "evolve", "species": {"a": {"count": 100}, "b": {}}}, "counts need 101 or more"),
        ({"kind": "evolve", "species": {"a": {"count": 1, "share": 2}, "b": {}}}, "not both"),
        ({"kind": "evolve", "pair_restitution": {"a": {"a": 0.5}}}, "no species 'a'"),
        ({"kind": "evolve", "engine": "dsmc", "friction": 0.3}, "use edmd"),
        ({"kind": "evolve", "thermostat": {}}, "thermostat.*either"),
        ({"kind": "cycle", "cold_temperature": 3}, "must be below"),
        (
            {"kind": "flow", "walls": {"y_low": {"schedule": {"temperature": "0,1 5,2"}}}},
            "schedule",
        ),
        (
            {"kind": "evolve", "walls": {"x_high": {"schedule": {"position": "0,9 5,2"}}}},
            "starts at",
        ),
    ],
)
def test_what_cannot_be_done_is_refused_by_its_key(keys, message):
    with pytest.raises(ConfigError, match=message):
        study_of(**keys)
