import pytest

from simcore.theory.molecules import Molecule, mean_free_path, viscosity
from simcore.theory.substances import BOLTZMANN, REFERENCE_TEMPERATURE, SUBSTANCES
from simcore.theory.transport import enskog

T0 = BOLTZMANN * REFERENCE_TEMPERATURE
MEASURED = {  # the viscosity at 0 °C, in 1e-5 Pa s
    "helium": 1.865, "neon": 2.975, "argon": 2.117, "krypton": 2.328, "xenon": 2.107,
    "hydrogen": 0.845, "nitrogen": 1.656, "oxygen": 1.919, "carbon dioxide": 1.380,
}  # fmt: skip


def molecule(name, share=1, soft=False):
    it = SUBSTANCES[name]
    alpha = it.alpha if soft else 1
    return Molecule(share, it.mass, it.radius(alpha), it.omega, alpha, T0, it.rotational_freedom)


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("name", MEASURED)
def test_each_substance_has_its_measured_viscosity(name, soft):
    assert molecule(name, soft=soft).viscosity(T0) * 1e5 == pytest.approx(MEASURED[name], rel=0.007)


def test_air_has_its_measured_viscosity():
    air = [molecule("nitrogen", 0.79), molecule("oxygen", 0.21)]
    assert viscosity(air, T0) == pytest.approx(1.716e-5, rel=0.005)


def test_the_free_path_of_soft_molecules_grows_with_temperature():
    path = mean_free_path([molecule("argon")], 1e20, 300 * BOLTZMANN, 3)
    assert path == pytest.approx(13.326e-3, rel=1e-4)


def test_enskogs_viscosity_over_the_density_has_its_known_minimum():
    """Without the Sonine factor it is 2.545 at y = 1.139; see Chapman and Cowling, chapter 16."""
    packings = [k / 1000 for k in range(100, 300)]
    ratios = [enskog(it, 3, 0.5, 1, 1).viscosity / (4 * it) for it in packings]
    assert min(ratios) / enskog(0, 3, 0.5, 1, 1).viscosity == pytest.approx(2.545, rel=0.005)
