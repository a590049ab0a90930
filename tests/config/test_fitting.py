"""The temperatures of a molecule's fit, the keys that win over it, and what is refused."""

import math

import pytest

from simcore.config.validity import range_warnings
from simcore.errors import ConfigError
from simcore.pipeline.columns import parameter_table
from simcore.theory.molecules import heat_capacity_ratio
from simcore.theory.substances import BOLTZMANN
from tests.studies.running import study_of
from tests.theory import references

STILL = {"kind": "transient", "substance": "N2", "temperature": 300, "number_density": 1e20}
OPEN = dict.fromkeys(("x_low", "x_high", "y_high"), "open")
PROBE = {
    "kind": "flow",
    "substance": "air",
    "temperature": 220,
    "number_density": 1.6e19,
    "stream": {"x": 7500},
    "box": {"x": 1.5, "y": 1},
    "walls": OPEN,
    "obstacles": {"nose": {"circle": {"x": 0.7, "y": 0, "radius": 0.15}, "temperature": 300}},
}
CONE = PROBE | {"substance": "N2", "temperature": 13.3, "stream": {"x": 1503}}
PISTON = {"piston": {"speed": -1, "stop_at": 0.01}}
MIXED = STILL | {"species": {"a": {"substance": "He"}, "b": {"substance": "Ar"}}}


def task_of(keys, **changes):
    (run,) = study_of(**keys | changes).runs
    return run.task


def warnings_of(keys, measured=math.nan, **changes):
    task = task_of(keys, **changes)
    return " ".join(range_warnings(task.settled(), task.start.scales, measured))


@pytest.mark.parametrize(
    ("keys", "low", "high"),
    [
        (STILL, 300, 300),
        (CONE, 275, 1100),
        (STILL | {"stream": {"x": 3000}, "periodic": True}, 300, 300),
        (CONE | {"obstacles": None, "temperature": 300}, 300, 300),
        (STILL | {"stream": {"x": 500}}, 300, 420),
        (STILL | {"walls": {"y_low": {"temperature": 900}}}, 300, 900),
        (STILL | {"rotational_temperature": 800}, 300, 500),
        (STILL | {"box": 0.02, "walls": {"x_high": PISTON}}, 300, 396),
        (STILL | {"kind": "fourier", "temperature_difference": 1}, 150, 450),
        (STILL | {"kind": "shock", "substance": "Ar", "mach": 9}, 1960, 7860),
        (STILL | {"fit_range": {"low": 500, "high": 700}}, 500, 700),
    ],
)  # fmt: skip
def test_the_fit_follows_the_flow(keys, low, high):
    assert task_of(keys).parameters()["fit_range"] == {"low": low, "high": high}


def test_a_cold_hypersonic_stream_has_the_viscosity_of_its_shock_layer():
    (molecule,) = task_of(CONE).point.molecules()
    for kelvin in (300, 600, 1100):
        truth = references.viscosity("nitrogen", kelvin)
        assert molecule.viscosity(BOLTZMANN * kelvin) == pytest.approx(truth, rel=0.015)
    assert not warnings_of(CONE)


def test_a_written_law_is_a_variable_hard_sphere_with_the_mean_for_a_pair():
    point = task_of(STILL, substance="Ar", radius=2e-10).point
    assert (point.radius, point.omega, point.alpha, point.fit_range) == (2e-10, 0.81, 1, None)
    point = task_of(STILL, substance="Ar", omega=0.5).point
    assert (point.omega, point.alpha, point.fit_range) == (0.5, 1, None)
    for keys in ({"omega": 0.7}, {"alpha": 1.2}, {"scattering": "vhs"}):
        assert task_of(MIXED, **keys).point.pairs is None


def test_a_written_pair_wins_and_its_sweep_is_the_only_one():
    fitted = task_of(MIXED).point.pairs["a"]["b"]
    study = study_of(**MIXED, pairs={"b": {"a": {"diameter": [3e-10, 4e-10]}}})
    assert study.runs[1].task.point.pairs["a"]["b"] == fitted.model_copy(update={"diameter": 4e-10})
    assert parameter_table(study.keys, [it.task for it in study.runs])[1] == ["pairs_a_b_diameter"]
    study = study_of(**MIXED | {"temperature": [300, 900]}, pairs={"a": {"b": {"alpha": 1.6}}})
    assert parameter_table(study.keys, [it.task for it in study.runs])[1] == ["temperature"]


def test_vibration_is_on_where_it_holds_heat():
    def gamma(**keys):
        point = task_of(STILL, **keys).point
        return heat_capacity_ratio(point.molecules(), BOLTZMANN * point.temperature)

    assert gamma(substance="CO2") == pytest.approx(1.288, abs=0.001)
    assert gamma(substance="CO2", vibrational_modes="none") == gamma(substance="air") == 1.4
    assert gamma(substance="air", temperature=1000) == pytest.approx(1.336, abs=0.003)
    assert task_of(STILL, vibrational_temperature=400).point.vibrational_modes == "3371"
    assert task_of(STILL, vibrational_modes=3000).run == task_of(STILL, vibrational_modes="3e3").run


@pytest.mark.parametrize(
    "keys",
    [
        PROBE,
        PROBE | {"kind": "transient", "substance": "CO2"},
        {"kind": "shock", "substance": "air", "temperature": 300, "mach": 15},
        STILL | {"substance": "O2", "temperature": 12_000, "periodic": True},
    ],
)
def test_a_flow_that_would_dissociate_must_say_that_it_is_frozen(keys):
    with pytest.raises(ConfigError, match=r"key 'chemistry'.*dissociate.*`chemistry: frozen`"):
        study_of(**keys)
    assert "is tested only from" in warnings_of(keys, chemistry="frozen")


@pytest.mark.parametrize(
    "changes", [{"number_density": 1e17}, {"stream": {"x": 2000}}, {"free_molecular": True}]
)
def test_a_thin_or_slow_flow_is_neither_refused_nor_flagged(changes):
    assert not warnings_of(PROBE | changes)


def test_use_beyond_the_table_or_the_fit_is_flagged():
    assert "about 100 K, but hydrogen is" in warnings_of(STILL, substance="H2", temperature=100)
    assert "argon is tested only" in warnings_of(PROBE, substance="Ar")
    assert not warnings_of(STILL)
    assert "viscosity is up to" in warnings_of(STILL, measured=2000)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (MIXED | {"pairs": {"a": {"c": {"omega": 1}}}}, "'pairs.a.c'.*choose from a, b"),
        (MIXED | {"pairs": {"a": {"a": {"omega": 1}}}}, "'pairs.a.a'.*meets itself"),
        (MIXED | {"pairs": {"a": {"b": {}}, "b": {"a": {}}}}, "given twice"),
        (MIXED | {"pairs": {"a": {"b": {"diameter": 3}}}}, "'pairs.a.b.diameter'.*metres"),
        (STILL | {"pairs": {"a": {"b": {}}}}, "is for a mixture"),
        (STILL | {"fit_range": {"low": 500, "high": 300}}, "'fit_range.low'.*above"),
        (STILL | {"vibrational_modes": "3,371"}, "'vibrational_modes'.*no commas"),
        ({"kind": "transient", "chemistry": "frozen"}, "'chemistry'.*needs a `substance`"),
        ({"kind": "transient", "vibrational_modes": 2}, "'vibrational_modes'.*dimensions: 3"),
        ({"kind": "pressure", "vibrational_modes": 2}, "'vibrational_modes'.*use `flow`"),
    ],
)
def test_a_mistake_names_its_key(keys, message):
    with pytest.raises(ConfigError, match=message):
        study_of(**keys)
