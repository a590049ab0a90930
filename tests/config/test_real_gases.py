"""What a substance fills in, what a density chooses, and what is refused before any job."""

import math

import pytest

from simcore.errors import ConfigError
from simcore.pipeline import resources
from simcore.theory.substances import BOLTZMANN
from tests.studies.running import study_of

ARGON = {
    "kind": "flow",
    "substance": "argon",
    "temperature": 300,
    "number_density": 1e20,
    "box": {"x": 0.2, "y": 0.1},
}
# Of soft spheres with argon's viscosity, 22.7 uPa s, an omega of 0.83 and an alpha of 1.39.
RATE = 5 * 2.39 * 3.39 / (1.39 * 3.34 * 5.34) * 1e20 * BOLTZMANN * 300 / 22.72e-6
PATH = math.sqrt(8 * BOLTZMANN * 300 / (math.pi * 66.3e-27)) / RATE
OPEN = {"walls": {"x_low": "open", "x_high": "vacuum"}}


def task_of(**changes):
    keys = {key: value for key, value in (ARGON | changes).items() if value is not None}
    return study_of(**keys).runs[0].task


def test_a_name_in_any_spelling_gives_the_same_run():
    assert len({task_of(substance=name).run for name in ("argon", "Ar", " ARGON")}) == 1


def test_a_written_key_wins_even_at_its_default():
    options = task_of(omega=0.5).point.engine_options()
    assert options["omega"] == 0.5
    assert options["reference_temperature"] == 273.15 * BOLTZMANN
    assert task_of().point.engine_options()["omega"] == pytest.approx(0.83, abs=0.005)
    assert task_of(substance="N2", rotational_freedom=0).point.rotational_freedom == 0


def test_a_species_own_key_wins_over_the_studys_and_that_over_the_table():
    species = {"a": {"substance": "He", "omega": 0.6}, "b": {}, "c": {"substance": "air"}}
    point = task_of(species=species, omega=0.7, scattering="vss").point
    options = point.engine_options()
    assert options["omega"] == {"a": 0.6, "b": 0.7, "c_N2": 0.7, "c_O2": 0.7}
    assert options["alpha"] == {"a": 1.26, "b": 1.4, "c_N2": 1.36, "c_O2": 1.4}
    assert [it.share for it in point.molecules()] == pytest.approx([1 / 3, 1 / 3, 0.79 / 3, 0.07])


@pytest.mark.parametrize("given", [{}, {"particles": 5000}, {"weight": 1e14}])
def test_the_density_is_that_of_the_open_volume(given):
    body = {"body": {"circle": {"x": 0.1, "y": 0, "radius": 0.05}}}
    pressure = {"number_density": None, "initial_pressure": 1e20 * BOLTZMANN * 300}
    scales = task_of(obstacles=body, **pressure, **given).start.scales
    assert scales.box == (0.2, 0.1, 1.0)
    assert scales.particles * scales.weight == pytest.approx(1e20 * (0.02 - math.pi * 0.05**2 / 2))


def test_the_defaults_resolve_the_free_path_and_are_listed():
    listed = task_of(box={"x": 1, "y": 1}).parameters()
    assert listed["cell_size"] == pytest.approx(PATH / 3, rel=0.02)
    assert listed["particles"] * listed["cell_size"] ** 2 == pytest.approx(20, rel=0.02)
    assert listed["time_step"] == pytest.approx(1 / RATE / 5, rel=0.01)
    assert (listed["temperature"], listed["units"], listed["mass"]) == (300, "SI", 66.3e-27)


def test_hard_particles_take_a_density_too():
    keys = {"kind": "pressure", "number_density": 0.1}
    assert study_of(**keys, box=20).runs[0].task.start.scales.particles == 40
    assert study_of(**keys).runs[0].task.start.scales.density == pytest.approx(0.1)


def test_an_aerofoil_is_scaled_and_turned_and_its_file_names_the_run(tmp_path):
    (path := tmp_path / "wing.dat").write_text("wing\n1 0\n0.5 0.1\n0 0\n0.5 -0.1\n1 0\n")
    outline = {"file": str(path), "scale": 0.05, "angle": -90, "x": 0.1, "y": 0.08}
    task = task_of(obstacles={"wing": {"outline": outline}})
    wing = task.point.setup(task.start.scales).obstacles["wing"]
    assert wing.closed
    assert wing.points[0] == pytest.approx((0.1, 0.03))
    assert task.parameters()["obstacles"]["wing"]["outline"]["points"] is None
    path.write_text("wing\n1 0\n0.5 0.2\n0 0\n")
    assert task_of(obstacles={"wing": {"outline": outline}}).run != task.run


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"substance": "argone"}, "'substance'.*did you mean 'argon'"),
        ({"species": {"a": {"substance": "steam"}}}, "'species.a.substance'.*no known substance"),
        ({"temperature": None}, "'temperature'.*kelvin"),
        ({"walls": {"y_low": {"temperature": 1}}}, "'walls.y_low.temperature'.*kelvin"),
        ({"mass": 39.9}, "'mass'.*kilograms"),
        ({"radius": 2.08}, "'radius'.*metres"),
        ({"number_density": 1.2}, "'number_density'.*per cubic metre"),
        ({"number_density": None}, "'number_density'.*is missing"),
        ({"initial_pressure": 1}, "'initial_pressure'.*not both"),
        ({"number_density": 2.5e25}, "'number_density'.*limits are 1 and 50,000,000"),
        ({"substance": "custom", "mass": 1e-26}, "'radius'.*is missing"),
        ({"engine": "edmd"}, "'engine'.*use dsmc"),
        ({"kind": "pressure"}, "'substance'.*use `flow`"),
        ({"dimensions": 2}, "'dimensions'.*planar"),
        ({"substance": "N2", "rotational_collisions": 1}, "'rotational_collisions'.*or more"),
        ({"walls": {"x_low": "vacuum"}}, "'walls'.*no face feeds"),
        ({"walls": {"x_low": {"reservoir": {"shares": {"b": 1}}}}}, "shares'.*no species 'b'"),
        ({"walls": {"x_low": {"reservoir": {}, "temperature": 300}}}, "go with a reservoir"),
        ({"obstacles": {"b": {"circle": {"x": 9, "y": 0, "radius": 1}}}}, "'obstacles.b'.*outside"),
        ({"obstacles": {"b": {"outline": {"file": "none.dat"}}}}, "outline.file'.*cannot read"),
    ],
)
def test_a_mistake_names_the_study_and_the_key(changes, message):
    with pytest.raises(ConfigError, match=f"study 'study', key .*{message}"):
        task_of(**changes)


@pytest.mark.parametrize("refinement", [0, 1])
def test_a_flow_that_cannot_fit_in_this_memory_is_refused(tmp_path, monkeypatch, refinement):
    dense = {"number_density": 2e21, "walls": OPEN["walls"] | {"y_high": "vacuum"}}
    runs = {"big": study_of(**ARGON | dense, refinement=refinement).runs}
    resources.require_local_memory(runs, tmp_path)
    monkeypatch.setattr(resources, "memory", lambda: 1e8)
    with pytest.raises(ConfigError, match=r"study 'big', key 'number_density'.*of memory"):
        resources.require_local_memory(runs, tmp_path)


def test_without_a_box_it_is_a_free_path_wide_and_without_a_density_that_of_the_reservoirs():
    scales = task_of(box=None).start.scales
    assert scales.box == pytest.approx([PATH] * 3, rel=0.002)
    assert scales.density == pytest.approx(1e20)
    walls = {"x_low": {"reservoir": {"number_density": 6e19}}, "x_high": "vacuum"}
    task = task_of(number_density=None, particles=500, walls=walls)
    assert task.start.scales.density == pytest.approx(3e19)
