"""Parquet tables: a row per particle, and the box in the metadata."""

import json
from pathlib import Path

import numpy as np

from simcore import __version__, limits
from simcore.files.columns import locate, require_one_time
from simcore.files.contents import Contents, columns_of
from simcore.model.revisions import Revision
from simcore.model.state import State, describe_row

REVISIONS: tuple[Revision, ...] = ()

_KEY = b"simcore.state"
_FORMAT = 1


def read(path: Path) -> Contents:
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = {}
    with path.open("rb") as stream:
        try:
            file = pq.ParquetFile(stream, page_checksum_verification=True)
            limits.require_at_most("particles", file.metadata.num_rows, limits.PARTICLES)
            schema = file.schema_arrow
            for name, index in locate(schema.names).items():
                column = file.read([schema.names[index]]).column(0)
                if column.null_count:
                    row = column.is_null().index(True).as_py()
                    raise ValueError(f"{name} is empty in {describe_row(row)}")
                columns[name] = column.cast(pa.float64()).to_numpy()
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"this is not a parquet table of numbers: {error}") from None
    require_one_time(columns)
    notes = json.loads((schema.metadata or {}).get(_KEY, "{}"))
    if notes.get("format", _FORMAT) != _FORMAT:
        raise ValueError("a later release of simcore wrote this file: upgrade to read it")
    return Contents(columns, {name: notes[name] for name in ("box", "periodic") if name in notes})


def write(path: Path, state: State) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    notes = {
        "format": _FORMAT,
        "simcore": __version__,
        "box": state.box.tolist(),
        "periodic": state.periodic.tolist(),
    }
    columns = {name: np.ascontiguousarray(column) for name, column in columns_of(state).items()}
    table = pa.table(columns, metadata={_KEY: json.dumps(notes)})
    with path.open("wb") as stream:
        pq.write_table(table, stream, write_page_checksum=True)
