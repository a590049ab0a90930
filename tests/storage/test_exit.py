"""A program that has read a table ends cleanly."""

import io
from pathlib import Path

import pyarrow as pa
import pytest

import simcore
from simcore.files import write_state
from simcore.measure.results import read_table
from simcore.storage.tables import write_table


@pytest.fixture
def reads(monkeypatch):
    """Those through Python. Arrow's threads may free their bytes while the interpreter ends."""
    sizes = []

    class Watched(io.FileIO):
        def read(self, size=-1):
            sizes.append(size)
            return super().read(size)

    def watching(path, mode="r", *args, **keys):
        return (
            Watched(path)
            if (path.suffix, mode) == (".parquet", "rb")
            else usual(path, mode, *args, **keys)
        )

    usual = Path.open
    monkeypatch.setattr(Path, "open", watching)
    return sizes


def test_arrow_reads_a_table_by_itself(tmp_path, reads):
    write_table(tmp_path / "größe.parquet", pa.table({"x": [1, 2]}), {})
    assert read_table(tmp_path / "größe.parquet")["x"].tolist() == [1, 2]
    assert reads == []


def test_arrow_reads_a_state_by_itself(tmp_path, reads):
    write_state(tmp_path / "gas.parquet", simcore.gas(4))
    assert len(simcore.read_state(tmp_path / "gas.parquet")) == 4
    assert reads == []
