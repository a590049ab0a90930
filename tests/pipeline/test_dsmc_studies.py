"""What a whole study adds to DSMC's points: one molecule, and tables of the gas as written."""

import pytest

from simcore.errors import ConfigError
from tests.studies.running import study_of

ARGON = {"kind": "couette", "substance": "argon", "temperature": [300, 1000]}


@pytest.mark.parametrize("law", [{"omega": 0.72}, {"species": {"a": {"omega": 0.72}, "b": {}}}])
def test_a_substances_omega_needs_its_temperature_in_a_sweep(law):
    with pytest.raises(ConfigError, match=r"'reference_temperature'.*sweep over `temperature`"):
        study_of(**ARGON, **law)
    for remedy in ({"reference_temperature": 300}, {"radius": 2e-10}):
        cold, hot = study_of(**ARGON, **law, **remedy).runs
        assert cold.task.point.molecules()[0] == hot.task.point.molecules()[0]


def test_the_tables_own_omega_needs_nothing():
    assert len(study_of(**ARGON, omega=0.81).runs) == 2


@pytest.mark.parametrize("engine", ["dsmc", "enskog"])
def test_the_tables_list_the_gas_before_oversampling(engine):
    walls = {"y_low": {"temperature": 1, "velocity": {"x": 1}}}
    (run,) = study_of(kind="flow", engine=engine, packing_fraction=0.2, walls=walls).runs
    listed = run.task.parameters()
    assert (listed["particles"], listed["weight"]) == (100, 1)
    assert listed["packing_fraction"] == pytest.approx(0.2)
    assert run.task.start.scales.particles == 100 * listed["oversampling"] > 100


def test_a_dense_column_gets_cells_that_resolve_its_layers():
    (run,) = study_of(kind="column", engine="enskog", width=12).runs
    point = run.task.point
    assert (point.cell_axes, run.task.start.scales.layered) == ("y", True)
    assert point.oversampling > 1
