"""Named gases at their defaults, simulated, beside the real ones."""

import math

import numpy as np
import pytest

from simcore.studies.shock.analyse import answer
from simcore.theory import vibration
from simcore.theory.substances import BOLTZMANN
from tests.studies.test_real_flows import pulls, require_near
from tests.theory import references

BOX = {"kind": "transient", "temperature": 300, "periodic": True, "film_frames": 0}
CO2 = (960, 960, 1919, 3382)
CONDUCTION = {"kind": "fourier", "substance": "CO2", "temperature": 300, "knudsen": 0.05}
CONDUCTION |= {"temperature_difference": 0.3, "cells_per_free_path": 5, "target_error": 0.005}
TRACER = BOX | {"species": {"He": {"substance": "He", "share": 0.03}, "Ar": {"substance": "Ar"}}}
TRACER |= {"initial_pressure": 101_325, "particles": 5000, "cell_size": 1, "duration": 6e-9}


@pytest.mark.moderate
def test_hydrogens_rotation_takes_280_collision_times(run_study):
    time = 280 * math.pi * 8.94e-6 / (4 * 1.0)  # at 1 Pa
    keys = {"substance": "H2", "initial_pressure": 1, "rotational_temperature": 200}
    curves = run_study(**BOX, **keys, particles=2000, duration=0.6 * time, frames=2)["curves"]
    lag = curves["gas_temperature"] - curves["gas_rotational_temperature"]
    assert math.log(lag[0] / lag[1]) == pytest.approx(0.6 * 5 / 3, rel=0.1)


@pytest.mark.moderate
def test_a_trace_of_helium_diffuses_through_argon(run_study):
    """Cantera gives the first Chapman-Enskog term. For a light trace, the others add 5%."""
    truth = 1.05 * references.diffusion(("helium", "argon"), 300, (200, 2000))
    require_near(run_study(**TRACER).summary.iloc[0], "diffusion_He", truth, 0.07)


@pytest.mark.moderate
def test_vibration_ends_at_its_share_of_a_conserved_energy(run_study):
    keys = BOX | {"substance": "CO2", "temperature": 1200, "vibrational_temperature": 300}
    keys |= {"number_density": 1e20, "vibrational_collisions": 5, "particles": 1000}
    curves = run_study(**keys, duration=3e-3, frames=3)["curves"]
    total = 2.5 * 1200 + vibration.energy(CO2, 300)
    exact = vibration.crossing(lambda at: 2.5 * at + vibration.energy(CO2, at) - total, 300, 1200)
    for name in ("gas_temperature", "gas_rotational_temperature", "gas_vibrational_temperature"):
        require_near(curves.iloc[-1], name, exact, 0.025)
    energy = curves.filter(regex="^(kinetic|rotational|vibrational)_energy$").sum(axis=1)
    assert np.ptp(energy) < 1e-10 * energy[0]


@pytest.mark.moderate
@pytest.mark.parametrize("refinement", [0, 0.3])
def test_a_stream_that_vibrates_stays_in_equilibrium(run_study, refinement):
    species = {"a": {"substance": "CO2"}, "b": {"substance": "N2"}, "c": {"substance": "Ar"}}
    study = run_study(
        kind="flow",
        species=species,
        temperature=1000,
        number_density=1e20,
        stream={"x": 600},
        box={"x": 0.04, "y": 0.01},
        walls={"x_low": "open", "x_high": "open"},
        bins={"x": 4},
        duration=5e-3,
        refinement=refinement,
        **({} if refinement else {"particles": 3000}),
    )
    require_near(study.summary.iloc[0], "gas_vibrational_temperature", 1000, 0.01)
    fields = study["fields"]
    assert pulls(fields.query("species != 'c'"), "vibrational_temperature", 1000).abs().max() < 5
    assert fields.query("species == 'c'")["vibrational_temperature"].isna().all()
    whole = fields.query("species == ''")
    carried = 600 * 1e20 * BOLTZMANN * vibration.energy((*CO2, 3371), 1000) / 3
    assert abs(whole["heat_flux_x"].mean()) < 0.03 * carried
    capacity = (6.5 + vibration.heat_capacity((*CO2, 3371), 1000)) / 3
    sound = math.sqrt((1 + 1 / capacity) * BOLTZMANN * 1000 * 3 / 185.9e-27)
    assert whole["mach"].mean() == pytest.approx(600 / sound, rel=0.01)


@pytest.mark.moderate
def test_vibration_carries_its_share_of_the_collisionless_heat_flux(run_study):
    keys = {"substance": "CO2", "temperature": 600, "temperature_difference": 1, "particles": 600}
    row = run_study(kind="fourier", **keys, knudsen=1e4).summary.iloc[0]
    require_near(row, "heat_flux_ratio", 1, 0.02)


@pytest.mark.slow
def test_a_shock_follows_quick_vibration_and_freezes_slow(run_study):
    keys = {"kind": "shock", "substance": "air", "temperature": 300, "mach": 6, "particles": 10_000}
    study = run_study(**keys, vibrational_collisions=[10, 1e5], duration=5e-4)
    quick, slow = study.summary.to_dict("records")
    # From the enthalpy of real air, in Cantera; and for a gamma of 1.4.
    for row, density, temperature in ((quick, 6.098, 7.070), (slow, 5.268, 7.941)):
        require_near(row, "density_ratio", density, 0.02)
        require_near(row, "temperature_ratio", temperature, 0.02)
    assert slow["relaxed_density_ratio"] == pytest.approx(quick["density_ratio_theory"])
    assert " ".join(answer(study)).count("is frozen") == 1
