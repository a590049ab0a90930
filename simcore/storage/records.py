"""What a finished run says of itself: what made it, and which files it has.

The record is in the metadata of `run.parquet`, which is written last. `record.json` beside it is a
copy that is quick to read, and the only file of a run that Snakemake knows, and so may delete.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from simcore.errors import StorageError
from simcore.storage.atomic import atomic_path

RUN_TABLE, COPY = "run.parquet", "record.json"


class Record(NamedTuple):
    provenance: dict[str, Any]
    files: dict[str, int | None]  # each one's size in bytes, if that is known

    def lost(self, folder: Path) -> list[str]:
        """The files that are no longer as the run wrote them."""
        sizes = {name: _size(folder / name) for name in self.files}
        return [n for n, size in sizes.items() if size is None or self.files[n] not in (None, size)]


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return None


def files_in(folder: Path) -> dict[str, int | None]:
    return {path.name: _size(path) for path in sorted(folder.glob("[!.]*.*")) if path.is_file()}


def write_copy(folder: Path, record: Record) -> None:
    with atomic_path(folder / COPY, durable=False) as temporary:
        temporary.write_text(json.dumps(record._asdict()))


def read_record(folder: Path) -> Record | None:
    """The record of the run in `folder`; None if it has not finished."""
    if (size := _size(folder / RUN_TABLE)) is None:
        return None
    with suppress(OSError, ValueError, TypeError, KeyError):
        copy = Record(**json.loads((folder / COPY).read_bytes()))
        if copy.files[RUN_TABLE] == size:
            return copy
    from simcore.storage.tables import read_description

    about = read_description(folder / RUN_TABLE)
    if "record" in about:
        provenance, files = Record(**about["record"])
    else:
        provenance, files = {}, dict.fromkeys(_release_1_files(folder, about["parameters"]))
    return Record(provenance, files | {RUN_TABLE: size})


def _release_1_files(folder: Path, point: dict[str, Any]) -> Iterator[str]:
    """Release 1 kept no list, so this is what it wrote for each of its kinds."""
    from simcore.storage.tables import read_columns

    engine, measured = point["engine"], []
    with suppress(FileNotFoundError, StorageError):
        measured = read_columns(folder / "blocks.parquet") if point["kind"] == "structure" else []
    tables: dict[str, dict[str, Any]] = {
        "evolve": {
            "trajectory": True,
            "totals": True,
            "snapshots": True,
            "film": point.get("film_frames"),
        },
        "pressure": {"blocks": True},
        "speeds": {"blocks": True, "energies": True, "histograms": True},
        "relaxation": {"history": True},
        "reversal": {"echoes": True, "history": True, "film": True, "twins": engine != "dsmc"},
        "couette": {"blocks": True, "slabs": True},
        "fourier": {"blocks": True, "slabs": True},
        "structure": {
            "blocks": True,
            "motion_windows": True,
            "flight_windows": engine in ("edmd", "all_pairs"),
            "collisions": point.get("list_collisions"),
            "pair_batches": "contact_value" in measured,
            "wall_batches": "wall_density" in measured,
            "snapshot": "order" in measured,
        },
    }
    yield from (f"{name}.parquet" for name, made in tables.get(point["kind"], {}).items() if made)
    if point.get("export"):
        yield f"trajectory.{point['export']}"
