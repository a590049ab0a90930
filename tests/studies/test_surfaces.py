"""Studies of surfaces that pump, outgas, accommodate in part, or vary in temperature."""

import math

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import erf

from simcore.errors import ConfigError
from simcore.theory.substances import BOLTZMANN
from tests.studies.running import study_of
from tests.studies.test_real_flows import ARGON, DIFFUSE, FREE, MASS, SPEED, require_near

MEAN_SPEED = 2 * SPEED / math.sqrt(math.pi)
SLAB = {"box": {"x": 0.1, "y": 0.1}, "periodic": {"y": True}}
ORBIT = {"kind": "flow", "substance": "O", "temperature": 976, "number_density": 1e12}
ORBIT |= {"stream": {"x": 7730}, "bins": 2}
SHAPES = {
    "plate": {"outline": {"points": "0,0 0,1"}},
    "sphere": {"circle": {"x": 0, "y": 0, "z": 0, "radius": 1}},
}


@pytest.mark.moderate
@pytest.mark.parametrize(
    ("shape", "duration", "truth"),
    [("plate", 2.5e-4, 2.490 + 0.0075), ("sphere", 0.01, 2.349 + 0.005)],
)
def test_a_satellite_has_the_drag_of_its_energy_accommodation(run_study, shape, duration, truth):
    """The second term is from the stream's thermal motion, which adds 1 / s^2 to the mean speed."""
    body = SHAPES[shape] | {"temperature": 300, "energy_accommodation": 0.9}
    row = run_study(**ORBIT, obstacles={"body": body}, duration=duration, relax=0).summary.iloc[0]
    require_near(row, "drag_coefficient_body", truth, 0.01)


def plate_stresses(s, angle, normal, tangential):
    """The pressure and shear on one side over rho U^2 / 2, with the wall as warm as the gas."""

    def flux(u):  # of the normal speeds, in units of the most probable one
        return u * math.exp(-((u - s * math.sin(angle)) ** 2)) / math.sqrt(math.pi)

    def leaving(u):
        spread = math.sqrt(normal / 2)
        return stats.rice.mean(math.sqrt(1 - normal) * u / spread, scale=spread)

    pressure = integrate.quad(lambda u: flux(u) * (u + leaving(u)), 0, s + 6)[0]
    shear = integrate.quad(flux, 0, s + 6)[0] * tangential * s * math.cos(angle)
    return 2 * np.array([pressure, shear]) / s**2


@pytest.mark.moderate
def test_an_inclined_plate_has_the_forces_of_the_cercignani_lampis_kernel(run_study):
    s, angle = 2.0, math.radians(30)
    shear = 0.6 * 2 * math.cos(angle) * math.sin(angle)  # Schaaf and Chambré's, over both sides
    z = s * math.sin(angle)
    shear *= erf(z) + math.exp(-z * z) / (math.sqrt(math.pi) * z)
    front, back = (plate_stresses(s, sign * angle, 0.5, 0.6) for sign in (1, -1))
    assert front[1] + back[1] == pytest.approx(shear)
    plate = {"outline": {"points": "0,0 1,0", "angle": -30}, **DIFFUSE}
    plate |= {"normal_accommodation": 0.5, "tangential_accommodation": 0.6}
    keys = {"stream": {"x": s * SPEED}, "obstacles": {"plate": plate}, "duration": 0.03, "bins": 2}
    row = run_study(**FREE, **keys).summary.iloc[0]
    pressure, sine, cosine = front[0] - back[0], math.sin(angle), math.cos(angle)
    require_near(row, "drag_coefficient_plate", pressure * sine + shear * cosine, 0.007)
    require_near(row, "lift_coefficient_plate", pressure * cosine - shear * sine, 0.015)


@pytest.mark.moderate
def test_the_heat_between_plates_follows_knudsens_thermal_accommodation(run_study):
    walls = {
        "x_low": {"temperature": 250, "energy_accommodation": 0.4},
        "x_high": {"temperature": 350, "energy_accommodation": 0.4},
    }
    keys = FREE | SLAB | {"particles": 4000, "walls": walls, "duration": 0.3, "replicates": 1}
    row = run_study(**keys).summary.iloc[0]
    flux = 1e13 * MEAN_SPEED / 4 * 2 * BOLTZMANN * 100 * 0.4 / (2 - 0.4)
    require_near(row, "heat_x_low", flux * 0.1, 0.03)


@pytest.mark.moderate
def test_a_chamber_reaches_the_pressure_of_its_throughput_and_pumping_speed(run_study):
    """Between parallel plates, each half of the gas is Maxwellian, and the result is exact."""
    walls = {"x_low": DIFFUSE | {"outgassing": 1e-5}, "x_high": DIFFUSE | {"sticking": 0.2}}
    study = run_study(**ARGON, **SLAB, walls=walls, particles=1000, duration=1.0, time_step=1e-4)
    row, arriving = study.summary.iloc[0], 1e-5 / (0.2 * MEAN_SPEED / 4)
    assert row["target"] == "gas_pressure"
    assert row["equilibrated"]
    require_near(row, "gas_pressure", arriving * (1 - 0.2 / 2), 0.015)
    flow = 1e-5 * 0.1 * MASS / (BOLTZMANN * 300)
    require_near(row, "mass_flow_x_high", flow, 0.015)
    require_near(row, "mass_flow_x_low", -flow, 0.015)
    loads = study["surfaces"].groupby("surface")[["pressure", "heat_flux"]].mean()
    np.testing.assert_allclose(loads["pressure"], row["gas_pressure"], rtol=0.01)
    np.testing.assert_allclose(loads["heat_flux"], [2e-5, -2e-5], rtol=0.05)


@pytest.mark.moderate
def test_a_pump_empties_a_chamber_at_its_time_constant(run_study):
    trap = {"circle": {"x": 0.05, "y": 0.05, "radius": 0.01}, "sticking": 0.05, **DIFFUSE}
    keys = FREE | {"kind": "transient", "box": {"x": 0.1, "y": 0.1}, "particles": 4000}
    walls = dict.fromkeys(("x_low", "y_low"), DIFFUSE)
    study = run_study(**keys, walls=walls, obstacles={"trap": trap}, replicates=4, frames=7)
    curves = study["curves"]
    constant = (0.01 - math.pi * 1e-4) / (0.05 * math.tau * 0.01 * MEAN_SPEED / 4)
    assert curves["time"].iloc[-1] == pytest.approx(3 * constant, rel=0.01)
    start = 1e13 * BOLTZMANN * 300
    np.testing.assert_allclose(
        curves["gas_pressure"], start * np.exp(-curves["time"] / constant), atol=0.015 * start
    )
    trapped = curves["mass_flow_trap"].sum() * curves["time"].iloc[1]
    assert trapped == pytest.approx(-MASS * curves["gas_count"].diff().sum())


@pytest.mark.moderate
def test_a_sealed_chamber_rises_in_pressure_and_ends_with_enough_particles(run_study):
    walls = {"x_low": DIFFUSE | {"outgassing": {"N2": 1e-5}}, "x_high": DIFFUSE}
    keys = ARGON | SLAB | {"kind": "transient", "substance": "air", "initial_pressure": 1e-8}
    row = run_study(**keys, walls=walls, duration=0.01, replicates=2, frames=3).summary.iloc[0]
    assert row["gas_pressure"] == pytest.approx(1e-8 + 1e-5 / 0.1 * 0.01, rel=0.02)
    assert 10_000 < row["gas_count"] / row["weight"] < 80_000


@pytest.mark.moderate
def test_a_round_chamber_behind_an_orifice_starts_near_its_pressure_and_reaches_it(run_study):
    """A hemisphere outgasses, and a black pump takes what passes a hole of 1 / 25 of its end."""
    plate = {"outline": {"points": "0.1,0.01 0.1,0.05"}, **DIFFUSE}
    hub = {"circle": {"x": 0, "y": 0, "radius": 0.03}, "outgassing": 1e-5, **DIFFUSE}
    keys = {"axisymmetric": True, "box": {"x": 0.101, "y": 0.05}, "duration": 0.4, "relax": 0.06}
    keys |= {"walls": {"x_high": {"sticking": 1}, "y_high": DIFFUSE}, "particles": 1000}
    keys |= {"time_step": 1e-4, "bins": 4}
    row = run_study(**ARGON, **keys, obstacles={"plate": plate, "hub": hub}).summary.iloc[0]
    throughput = 1e-5 * math.tau * 0.03**2
    pressure = throughput / (math.pi * 0.01**2 * MEAN_SPEED / 4)
    assert row["number_density"] * BOLTZMANN * 300 == pytest.approx(pressure, rel=0.3)
    require_near(row, "gas_pressure", pressure, 0.06)
    require_near(row, "mass_flow_hub", -throughput * MASS / (BOLTZMANN * 300), 0.03)


def test_a_steady_chamber_is_sized_for_its_steady_state_and_not_for_its_start():
    walls = {"x_low": DIFFUSE | {"outgassing": 1e-5}, "x_high": DIFFUSE | {"sticking": 1e-3}}
    plain, given = (
        study_of(**ARGON, **SLAB, walls=walls, **it).runs[0] for it in ({}, {"initial_pressure": 1})
    )
    assert plain.id == given.id
    assert any("`initial_pressure` has no effect" in it for it in given.remarks)
    pressure = plain.task.point.number_density * BOLTZMANN * 300
    assert pressure == pytest.approx(1e-5 / (1e-3 * MEAN_SPEED / 4), rel=0.05)
    assert plain.task.settled().duration > 10 * 0.1 / (1e-3 * MEAN_SPEED / 4)
    assert plain.least_seconds < 120


def test_a_profile_moves_with_a_copy_and_with_the_origin():
    stage = {"outline": {"points": "-4,1 -2,1"}, "temperature": "-4,1 -2,2", "repeat": {"x": 2}}
    keys = {"walls": {"y_low": {"temperature": "-5,1 5,3"}}, "obstacles": {"stage": stage}}
    keys |= {"kind": "flow", "engine": "dsmc", "box": 10, "box_origin": {"x": -5}, "radius": 0.01}
    task = study_of(**keys).runs[0].task
    surfaces = task.point.setup(task.start.scales).named_surfaces
    assert surfaces["y_low"].profile == ((0, 1), (10, 3))
    assert surfaces["stage/2"].profile == ((6, 1), (8, 2))


def test_spellings_of_one_surface_are_one_run():
    def run(**wall):
        return study_of(kind="flow", box=30, walls={"y_low": wall}).runs[0].id

    assert run(temperature="0,1 30,2") == run(temperature=" (0.0, 1), (3e1, 2.0) ")
    assert run(temperature=1) == run(temperature="1", sticking=0, energy_accommodation=1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"walls": {"x_low": {"temperature": "0,300 0.1,0.5"}}}, "x_low.temperature.*kelvin"),
        ({"walls": {"x_low": {"temperature": "300,5"}}}, "x_low.temperature.*two or more pairs"),
        ({"walls": {"x_low": {"temperature": "0,300 100,600"}}}, "x_low.temperature.*its places"),
        ({"walls": {"x_low": {"sticking": 1}}}, "x_low.sticking.*no steady state"),
        ({"walls": {"x_low": {"sticking": {"Xe": 1}}}}, "x_low.sticking.*no species 'Xe'"),
        ({"walls": {"x_low": DIFFUSE | {"outgassing": 1}}}, "x_low.outgassing.*nothing removes"),
        ({"walls": {"x_low": {"sticking": 1}}, "kind": "pressure"}, "."),
        ({"walls": {"x_low": {"sticking": 1}}, "engine": "edmd"}, "use"),
        (
            {"walls": {"x_low": DIFFUSE | {"outgassing": 1}}, "kind": "transient", "duration": 1},
            "number_density.*too few particles at the start",
        ),
    ],
)
def test_what_cannot_be_simulated_is_refused_by_key(keys, message):
    with pytest.raises(ConfigError, match=message):
        study_of(**ARGON | SLAB | {"number_density": 1e13} | keys)
