"""The fitted molecules beside CoolProp and Cantera, over the range that each gas states."""

from itertools import combinations

import numpy as np
import pytest

from simcore.studies.transient.keys import Keys
from simcore.theory import molecules
from simcore.theory.molecules import Molecule, Pair, mean_free_path, viscosity
from simcore.theory.substances import ATMOSPHERE, BOLTZMANN, MIXTURES_VALID, SUBSTANCES
from simcore.theory.transport import enskog
from tests.theory import references

T0 = 273.15
MEASURED = {  # the viscosity at 0 °C, in 1e-5 Pa s
    "helium": 1.865, "neon": 2.975, "argon": 2.10, "krypton": 2.328, "xenon": 2.107,
    "hydrogen": 0.839, "nitrogen": 1.656, "oxygen": 1.919, "carbon dioxide": 1.375, "air": 1.716,
}  # fmt: skip


def point_at(temperature, **keys):
    """The point of a study of this gas at rest, with all its defaults."""
    point = Keys.model_validate(keys | {"temperature": temperature, "number_density": 1e20})
    point.normalise()
    return point


@pytest.mark.parametrize("scattering", ["vhs", "vss"])
@pytest.mark.parametrize("name", MEASURED)
def test_each_substance_has_its_measured_viscosity(name, scattering):
    gas = point_at(T0, substance=name, scattering=scattering).molecules()
    assert viscosity(gas, BOLTZMANN * T0) * 1e5 == pytest.approx(MEASURED[name], rel=0.007)


@pytest.mark.parametrize("name", SUBSTANCES)
def test_a_molecule_is_its_gas_throughout_the_stated_range(name):
    for temperature in np.geomspace(*SUBSTANCES[name].valid, 12).tolist():
        (molecule,), heat = (
            point_at(temperature, substance=name).molecules(),
            BOLTZMANN * temperature,
        )
        for found, reference, share in [
            (molecule.viscosity(heat), references.viscosity, 0.03),
            (1 + molecules.heat_capacity([molecule], heat), references.heat_capacity, 0.02),
            (BOLTZMANN * molecule.conductivity(heat), references.conductivity, 0.08),
        ]:
            truth = reference(name, temperature)
            assert found == pytest.approx(truth, rel=share, abs=0), (reference, temperature)


def test_air_is_air_throughout_its_stated_range():
    for temperature in np.geomspace(*MIXTURES_VALID["air"], 8).tolist():
        gas, heat = point_at(temperature, substance="air").molecules(), BOLTZMANN * temperature
        truth = references.air(temperature)
        assert viscosity(gas, heat) == pytest.approx(truth["viscosity"], rel=0.03)
        assert 1 + molecules.heat_capacity(gas, heat) == pytest.approx(truth["capacity"], rel=0.02)


@pytest.mark.moderate
@pytest.mark.parametrize("name", SUBSTANCES)
def test_every_pair_diffuses_as_in_cantera(name):
    for names in (pair for pair in combinations(SUBSTANCES, 2) if pair[0] == name):
        lows, highs = zip(*(SUBSTANCES[each].valid for each in names), strict=True)
        span = max(lows), min(highs)
        species = {key: {"substance": each} for key, each in zip("ab", names, strict=True)}
        for temperature in np.geomspace(*span, 4).tolist():
            point, heat = point_at(temperature, species=species), BOLTZMANN * temperature
            law = Pair(**point.engine_options()["pairs"]["a"]["b"])
            found = law.diffusion([it.mass for it in point.molecules()], ATMOSPHERE / heat, heat)
            truth = references.diffusion(names, temperature, span)
            assert found == pytest.approx(truth, rel=0.08), (names, temperature)


@pytest.mark.parametrize("name", [name for name in SUBSTANCES if name != "water"])
def test_a_gas_has_canteras_schmidt_number(name):
    for temperature in np.geomspace(*SUBSTANCES[name].valid, 4).tolist():
        (it,), heat = point_at(temperature, substance=name).molecules(), BOLTZMANN * temperature
        law = Pair(2 * it.radius, it.omega, it.alpha, it.reference_temperature)
        found = it.mass * law.diffusion([it.mass] * 2, 1, heat) / it.viscosity(heat)
        assert found == pytest.approx(references.diffusion_ratio(name, temperature), rel=0.02)


def test_the_free_path_of_soft_molecules_grows_with_temperature():
    argon = Molecule(1, 66.3e-27, 2.085e-10, 0.81, 1, BOLTZMANN * T0, 0)
    assert mean_free_path([argon], 1e20, 300 * BOLTZMANN, 3) == pytest.approx(13.326e-3, rel=1e-4)


def test_a_shock_with_classical_vibration_is_that_of_a_constant_gamma():
    gas = [Molecule(1, 2, 1, 0.5, 1, 1, 2, vibrational_modes=(1e-4, 1e-4))]
    gamma = molecules.heat_capacity_ratio(gas, 1)
    assert gamma == pytest.approx(11 / 9)
    jump = molecules.relaxed_jump(gas, 1, 3 * (gamma / 2) ** 0.5)
    assert jump == pytest.approx(molecules.shock_jump(3, gamma))


def test_enskogs_viscosity_over_the_density_has_its_known_minimum():
    """Without the Sonine factor it is 2.545 at y = 1.139; see Chapman and Cowling, chapter 16."""
    packings = [k / 1000 for k in range(100, 300)]
    ratios = [enskog(it, 3, 0.5, 1, 1).viscosity / (4 * it) for it in packings]
    assert min(ratios) / enskog(0, 3, 0.5, 1, 1).viscosity == pytest.approx(2.545, rel=0.005)
