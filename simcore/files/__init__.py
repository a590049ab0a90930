"""States in files that people and other programs write and read. The extension picks the format."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from numpy.typing import ArrayLike

from simcore import limits
from simcore.files import hoomd, parquet, text, xyz
from simcore.model.revisions import Standing, standing
from simcore.model.state import State
from simcore.storage.atomic import atomic_path

Frames = Iterable[tuple[float, State]]

_READERS = {".parquet": parquet, ".xyz": xyz, ".extxyz": xyz, ".gsd": hoomd}
_TRAJECTORY_WRITERS: dict[str, Callable[[Path, Frames], None]] = {
    ".xyz": xyz.write,
    ".extxyz": xyz.write,
    ".gsd": hoomd.write,
}
_TABLE_WRITERS = {".csv": text.write, ".parquet": parquet.write}


def read_state(
    path: str | os.PathLike[str],
    box: ArrayLike | None = None,
    radius: ArrayLike | None = None,
    mass: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
) -> State:
    """Read a text table, a parquet table, or the last frame of an extended XYZ or GSD file.

    The arguments fill in what the file lacks; failing both, the radius is 0.5, the mass is 1 and
    the box has walls. A radius or mass in the file is kept. A `box` or `periodic` that contradicts
    the file is an error. Units are the file's own. Overlaps are left for the engine to refuse.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "disks.csv").write_text("x;y;Vx;Vy\\n2,5;5;1;0\\n")
    ...     read_state(Path(folder, "disks.csv"), box=10).positions.tolist()
    [[2.5, 5.0]]
    """
    return read_with_standing(path, box, radius, mass, periodic)[0]


def read_with_standing(
    path: str | os.PathLike[str],
    box: ArrayLike | None = None,
    radius: ArrayLike | None = None,
    mass: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
) -> tuple[State, Standing]:
    """As `read_state`, and what the revisions of its reader mean for this file."""
    file = Path(path)
    size = file.stat().st_size
    try:
        limits.require_at_most("bytes", size, limits.STATE_FILE_BYTES)
        reader = _READERS.get(file.suffix.lower(), text)
        contents = reader.read(file)
        return contents.state(box, radius, mass, periodic), standing(reader.REVISIONS, contents)
    except UnicodeDecodeError:
        raise ValueError(f"{file}: this is not UTF-8 text: save it as CSV in UTF-8") from None
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None


def write_state(path: str | os.PathLike[str], state: State, time: float = 0.0) -> None:
    """Write a file that is whole or absent, and reads back exactly.

    CSV does not hold the box, and only extended XYZ and GSD hold the `time`.
    """
    suffix = writable_suffix(path)
    if suffix in _TRAJECTORY_WRITERS:
        write_trajectory(path, [(time, state)])
    else:
        with atomic_path(path) as temporary:
            _TABLE_WRITERS[suffix](temporary, state)


def write_trajectory(path: str | os.PathLike[str], frames: Frames) -> None:
    """Write (time, state) pairs as they come. The file appears once it is whole."""
    write = _TRAJECTORY_WRITERS[writable_suffix(path, trajectory=True)]
    with atomic_path(path) as temporary:
        write(temporary, frames)


def writable_suffix(path: str | os.PathLike[str], trajectory: bool = False) -> str:
    """The extension of `path`, in lower case, if a state or a trajectory can be written there."""
    known = [*_TRAJECTORY_WRITERS] if trajectory else [*_TABLE_WRITERS, *_TRAJECTORY_WRITERS]
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        what = "a trajectory" if trajectory else "a state"
        raise ValueError(f"cannot write {what} to {path}: the name must end in {', '.join(known)}")
    return suffix
