"""The names of species, through every format."""

import numpy as np
import pytest

import simcore
from simcore.files import write_state

NAMES = ["big", "=SUM(A1)", "two words", 'a,"b"; # c', "氩", "1", "'-x"]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xyz", "gsd"])
def test_names_read_back_as_they_were(tmp_path, suffix):
    state = simcore.gas(14, species={name: {} for name in NAMES})
    write_state(path := tmp_path / f"gas.{suffix}", state)
    again = simcore.read_state(path, box=state.box)
    assert again == state
    assert again.species.tolist() == state.species.tolist()
    write_state(path, simcore.gas(3))
    assert simcore.read_state(path, box=simcore.gas(3).box).species is None


def test_a_spreadsheet_sees_no_formula(tmp_path):
    write_state(tmp_path / "gas.csv", simcore.gas(1, box=5, species={"=1+1": {}}))
    assert (tmp_path / "gas.csv").read_text().endswith(',"\'=1+1"\n')


def test_a_files_species_have_results_of_their_own(tmp_path, run_study):
    (tmp_path / "gas.csv").write_text("Species,x,y,vx,vy\na,2,2,2,0\nb,7,7,0,1\n")
    study = run_study(kind="transient", file=str(tmp_path / "gas.csv"), box=10, duration=1)
    assert study.summary[["temperature_a", "temperature_b"]].iloc[0].tolist() == [2, 0.5]
    assert study["film"]["species"][:2].tolist() == ["a", "b"]
    assert study.sound.all()  # as a second replicate would be the same


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("suffix", ["csv", "parquet", "xyz", "gsd"])
def test_spins_survive_every_format(tmp_path, suffix, dimensions):
    spins = np.random.default_rng(1).normal(size=(6, 3)[: dimensions - 1])
    state = simcore.gas(6, box=9, dimensions=dimensions, species={"a": {}, "b": {}})
    write_state(path := tmp_path / f"rough.{suffix}", state.replace(spins=spins))
    read = simcore.read_state(path, box=9)
    assert (read, read.spins.tolist()) == (state, spins.tolist())
