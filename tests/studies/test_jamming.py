"""Packings by growth, beside the known densities and Maxwell's count of contacts."""

import math

import numpy as np
import pytest

import simcore
from simcore.engines.edmd.growth import grow_for
from simcore.errors import ConfigError
from simcore.measure.contacts import contacts
from tests.studies.running import run_stages, study_of

MIXTURE = {"a": {"radius": 0.5}, "b": {"radius": 0.7}}


def test_a_square_lattice_has_four_contacts_and_a_small_disk_in_a_hole_rattles():
    places = [*(np.indices((4, 4)).reshape(2, -1).T + 0.5), (2, 2)]
    for periodic, pairs in ((True, 32), (False, 24)):
        state = simcore.State(places, np.ones((17, 2)), [0.5] * 16 + [0.2], 4, periodic=periodic)
        found = contacts(state, 1e-6)
        assert (found.counts.tolist(), len(found.first)) == ([4] * 16 + [0], pairs)


def test_a_particle_that_leans_only_on_rattlers_is_one_too():
    places = [(5, 5), *((5 + math.cos(a), 5 + math.sin(a)) for a in (0, 2, 4))]
    assert not contacts(simcore.State(places, np.ones((4, 2)), 0.4999999), 1e-6).counts.any()


@pytest.mark.moderate
@pytest.mark.parametrize("particles", [60, 400])
def test_a_gas_that_grows_slowly_keeps_its_temperature_and_its_equation_of_state(particles):
    start = simcore.gas(particles, 0.3, periodic=True, temperature=3, mass=2)
    state, compressibility = grow_for(start, 1e-5, 200)
    assert compressibility == pytest.approx(2.063, rel=0.03)
    assert state.temperature == pytest.approx(3)
    assert 0.3 < state.packing_fraction < 0.32


@pytest.mark.slow
def test_disks_of_two_sizes_jam_with_four_contacts_each(tmp_path):
    study = run_stages(tmp_path, "s", draw=True, kind="jamming", species=MIXTURE, particles=100)
    (row,) = study.summary.to_dict("records")
    assert 0.84 < row["jamming_fraction"] < 0.85
    assert row["contacts"] == pytest.approx(4, rel=0.02)
    assert 0.01 < row["rattlers"] < 0.12
    (path,) = tmp_path.rglob("packing-0.xyz")
    packed = simcore.read_state(path)
    assert set(packed.radius) == {0.5, 0.7}
    first = study.raw(row["run"], "packings")["jamming_fraction"][0]
    assert packed.packing_fraction == pytest.approx(first, rel=1e-12)


@pytest.mark.slow
def test_spheres_that_grow_fast_jam_in_disorder(run_study):
    row = run_study(kind="jamming", dimensions=3, particles=100, replicates=1).summary.iloc[0]
    assert row["jamming_fraction"] == pytest.approx(0.64, abs=0.012)
    assert row["contacts"] == pytest.approx(6, rel=0.02)


@pytest.mark.moderate
def test_walls_lower_the_density_and_count_as_contacts(run_study):
    study = run_study(kind="jamming", species=MIXTURE, particles=30, periodic=False)
    assert 0.76 < study.summary["jamming_fraction"][0] < 0.83
    assert study.summary["isostaticity"][0] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"engine": "dsmc"}, "only the particles of edmd"),
        ({"restitution": 0.5}, "restitution"),
        ({"particles": 5}, "at least 20"),
        ({"box": {"x": 4, "y": 200}}, "three diameters"),
        ({"growth_rate": 1}, "growth_rate"),
    ],
)
def test_what_cannot_grow_is_refused(keys, message):
    with pytest.raises(ConfigError, match=message):
        study_of(kind="jamming", **keys)
