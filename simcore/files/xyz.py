"""Extended XYZ, as ASE and OVITO use it. A frame is a count, a line of keys, and the particles."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import numpy as np

from simcore.files.contents import Contents, in_three_dimensions
from simcore.files.frames import counted_frames, pick
from simcore.files.momenta import checksum, checksums
from simcore.files.numbers import at_line
from simcore.files.text import rows_text
from simcore.files.xyz_columns import by_names, by_properties
from simcore.model.revisions import Revision
from simcore.model.state import Floats, State, spin_columns

REVISIONS: tuple[Revision, ...] = (
    Revision(
        2,
        "the XYZ file was read with stale velocities, or without one of its columns or keys",
        lambda contents: contents.misread or contents.outranks_arguments,
    ),
)

_KEY_AND_VALUE = re.compile(
    r"""(\w+)"?\s*=\s*(?:"([^"]*)"|'([^'=]*)'|\{([^=}]*)\}|\[([^=]*)\]|(\S+))"""
)
_QUOTED_KEY = re.compile(r'"(lattice|origin|pbc)"\s*=', re.IGNORECASE)
# ASE reads masses and momenta, and OVITO mass and velo.
_WRITTEN = "pos:R:3:velo:R:3:radius:R:1:masses:R:1:momenta:R:3:mass:R:1"
_FLAGS = {"t": True, "true": True, "1": True, "f": False, "false": False, "0": False}


def read(path: Path, frame: int) -> Contents:
    (key_line, comment), rows = pick(path, counted_frames, frame)
    keys = {key.lower(): "".join(value) for key, *value in _KEY_AND_VALUE.findall(comment)}
    if "properties" in keys:
        contents = by_properties((key_line, keys["properties"]), rows, keys)
    else:
        contents = by_names((key_line, _KEY_AND_VALUE.sub("", comment)), rows)
    with at_line(key_line):
        _add_box(contents, keys)
    contents.misread |= bool(_QUOTED_KEY.search(comment))
    return contents


def write(path: Path, frames: Iterable[tuple[float, State]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for time, state in frames:
            # Viewers want a cell with a volume, so a 2D box is one diameter deep.
            cell = np.diag([*state.box, 2 * state.radius.max()][:3]).ravel().tolist()
            pbc = " ".join("T" if flag else "F" for flag in [*state.periodic, False][:3])
            positions = in_three_dimensions(state.positions).T
            velocities = in_three_dimensions(state.velocities).T
            momenta = state.mass * velocities
            sums = checksums(velocities.T, momenta.T) | {"mass_checksum": checksum(state.mass)}
            # ASE wants an element as the species. OVITO takes its types from the first property
            # that it knows for them, and readers of plain XYZ from the first column.
            properties, layout = f"species:S:1:{_WRITTEN}", "X {numbers}"
            if state.species is not None:
                properties = f"atom_types:S:1:{_WRITTEN}:species:S:1:name:S:1"
                layout = "{name} {numbers} X {name}"
            spins = list(spin_columns(state).values())
            if spins:
                properties = properties.replace(_WRITTEN, f"{_WRITTEN}:angular_velocity:R:3")
                spins = [0 * spins[0], 0 * spins[0], *spins][-3:]
            file.write(
                f'{len(state)}\nLattice="{" ".join(map(repr, cell))}" Properties={properties} '
                f'pbc="{pbc}" Time={float(time)!r} dimensions={state.dimensions} '
                f"{' '.join(map('='.join, sums.items()))}\n"
            )
            columns = [
                *positions,
                *velocities,
                state.radius,
                state.mass,
                *momenta,
                state.mass,
                *spins,
            ]
            file.writelines(rows_text(columns, " ", state, _word, layout))


def _word(name: str) -> str:
    return quote(name, safe="") or "%20"


def _add_box(contents: Contents, keys: dict[str, str]) -> None:
    if keys.get("dimensions") == "3":
        contents.stated["dimensions"] = 3
    per_axis = (3,) if "z" in contents.columns else (2, 3)
    if "origin" in keys:
        contents.stated["origin"] = np.array(_items(keys, "origin", per_axis), float)
    if "lattice" in keys:
        counts = (*per_axis, *(count**2 for count in per_axis))
        contents.stated["box"] = _sides(np.array(_items(keys, "lattice", counts), float))
        contents.customary["periodic"] = True
    if "pbc" in keys:
        flags = [_FLAGS.get(flag.lower()) for flag in _items(keys, "pbc", (1, *per_axis))]
        if None in flags:
            raise ValueError(f"pbc must be T or F for each axis, not {keys['pbc']!r}")
        # ASE writes pbc even where there is no cell for it to describe.
        known = contents.stated if "lattice" in keys else contents.customary
        known["periodic"] = flags * 3 if len(flags) == 1 else flags


def _sides(lattice: Floats) -> Floats:
    """The sides of the box, from the vectors of the cell or from its diagonal alone."""
    if len(lattice) <= 3:
        return lattice
    cell = lattice.reshape(2 if len(lattice) == 4 else 3, -1)
    if cell[~np.eye(len(cell), dtype=bool)].any():
        raise ValueError("the Lattice is tilted, and only rectangular boxes are supported")
    return np.diag(cell)


def _items(keys: dict[str, str], key: str, counts: tuple[int, ...]) -> list[str]:
    items = re.findall(r"[^\s,\[\]]+", keys[key])
    if len(items) not in counts:
        raise ValueError(f"{key} must have {counts[-1]} values, not {len(items)}")
    return items
