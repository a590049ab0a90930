"""Extended XYZ, as ASE and OVITO use it. A frame is a count, a line of keys, and the particles."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from simcore import limits
from simcore.files.contents import Contents, in_three_dimensions, vector_columns
from simcore.files.numbers import parse_columns
from simcore.files.text import rows_text
from simcore.model.revisions import Revision
from simcore.model.state import Floats, State

REVISIONS: tuple[Revision, ...] = ()

_KEY_AND_VALUE = re.compile(r'(\w+)\s*=\s*(?:"([^"]*)"|\[([^=]*)\]|(\S+))')
# ASE takes velocities from the momenta, OVITO from velo.
_WRITTEN = "species:S:1:pos:R:3:velo:R:3:radius:R:1:masses:R:1:momenta:R:3"
_PLAIN = "species:S:1:pos:R:3:velo:R:3"
_PROPERTIES = {
    **dict.fromkeys(("pos", "positions"), ("pos", 3)),
    **dict.fromkeys(("velo", "vel", "velocity", "velocities"), ("velo", 3)),
    **dict.fromkeys(("radius", "radii"), ("radius", 1)),
    **dict.fromkeys(("mass", "masses"), ("mass", 1)),
    "diameter": ("diameter", 1),
    "momenta": ("momenta", 3),
}
_FLAGS = {"t": True, "true": True, "1": True, "f": False, "false": False, "0": False}


def read(path: Path) -> Contents:
    key_line, comment, rows = _last_frame(path)
    keys = {key.lower(): "".join(value) for key, *value in _KEY_AND_VALUE.findall(comment)}
    lines = range(key_line + 1, key_line + 1 + len(rows))
    arrays = _arrays(keys.get("properties", _PLAIN), rows, lines)
    try:
        return _contents(arrays, keys, lines)
    except ValueError as error:
        raise ValueError(f"line {key_line}: {error}") from None


def write(path: Path, frames: Iterable[tuple[float, State]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for time, state in frames:
            # Viewers want a cell with a volume, so a 2D box is one diameter deep.
            cell = np.diag([*state.box, 2 * state.radius.max()][:3]).ravel().tolist()
            pbc = " ".join("T" if flag else "F" for flag in [*state.periodic, False][:3])
            file.write(
                f'{len(state)}\nLattice="{" ".join(map(repr, cell))}" Properties={_WRITTEN} '
                f'pbc="{pbc}" Time={float(time)!r} dimensions={state.dimensions}\n'
            )
            positions = in_three_dimensions(state.positions).T
            velocities = in_three_dimensions(state.velocities).T
            momenta = state.mass * velocities
            columns = [*positions, *velocities, state.radius, state.mass, *momenta]
            file.writelines(rows_text(columns, " ", prefix="X "))


def _last_frame(path: Path) -> tuple[int, str, list[str]]:
    """The number and text of its line of keys, and its rows."""
    frame: list[tuple[int, str]] = []
    with path.open(encoding="utf-8-sig") as file:
        lines = enumerate(file, 1)
        for number, text in lines:
            if not text.strip():
                continue
            if not text.strip().isdecimal() or int(text) == 0:
                raise ValueError(
                    f"line {number} should be the number of particles, not {text.strip()[:40]!r}"
                )
            count = int(text)
            limits.require_at_most("particles", count, limits.PARTICLES)
            frame = list(islice(lines, count + 1))
            if len(frame) <= count:
                raise ValueError(
                    f"line {number} announces {count} particles, "
                    f"but {max(len(frame) - 1, 0)} rows follow"
                )
    if not frame:
        raise ValueError("the file holds no particles")
    return *frame[0], [text for _, text in frame[1:]]


def _arrays(properties: str, texts: list[str], lines: range) -> dict[str, Floats]:
    """The properties that matter here, each of shape (N, components)."""
    if not re.fullmatch(r"(\w+:[SRIL]:\d+:)+", f"{properties}:"):
        raise ValueError(f"line {lines[0] - 1}: Properties must be name:type:count triples")
    parts = properties.split(":")
    rows, width = [text.split() for text in texts], sum(map(int, parts[2::3]))
    for line, row in zip(lines, rows, strict=True):
        if len(row) != width:
            raise ValueError(f"line {line} has {len(row)} values, but {properties} needs {width}")
    arrays, start = {}, 0
    for name, count in zip(parts[::3], map(int, parts[2::3]), strict=True):
        if name.lower() in _PROPERTIES:
            meaning, components = _PROPERTIES[name.lower()]
            if count != components:
                raise ValueError(f"line {lines[0] - 1}: {name} must have {components} columns")
            cells = {f"{name}[{k}]": [row[start + k] for row in rows] for k in range(count)}
            arrays[meaning] = np.column_stack(list(parse_columns(cells, lines).values()))
        start += count
    return arrays


def _contents(arrays: dict[str, Floats], keys: dict[str, str], lines: range) -> Contents:
    if "velo" not in arrays and "momenta" in arrays and "mass" in arrays:
        with np.errstate(all="ignore"):  # State reports a mass of zero, by row
            arrays["velo"] = arrays["momenta"] / arrays["mass"]
    if "pos" not in arrays or "velo" not in arrays:
        raise ValueError("Properties must have pos, and either velo or both momenta and masses")
    positions, velocities = arrays["pos"], arrays["velo"]
    if "origin" in keys:
        positions = positions - np.array(_items(keys, "origin", 3), float)
    flat = not arrays["pos"][:, 2].any() and not velocities[:, 2].any()
    dimensions = 2 if flat and keys.get("dimensions") != "3" else 3

    contents = Contents(vector_columns(positions, velocities, dimensions), lines=lines)
    for name in arrays.keys() & {"radius", "diameter", "mass"}:
        contents.columns[name] = arrays[name][:, 0]
    if "lattice" in keys:
        cell = np.array(_items(keys, "lattice", 9), float).reshape(3, 3)
        if cell[~np.eye(3, dtype=bool)].any():
            raise ValueError("the Lattice is tilted, and only rectangular boxes are supported")
        contents.stated["box"] = np.diag(cell)[:dimensions]
        contents.customary["periodic"] = True
    if "pbc" in keys:
        flags = [_FLAGS.get(flag.lower()) for flag in _items(keys, "pbc", 3)]
        if None in flags:
            raise ValueError(f"pbc must be T or F for each axis, not {keys['pbc']!r}")
        # ASE writes pbc even where there is no cell for it to describe.
        (contents.stated if "lattice" in keys else contents.customary)["periodic"] = flags[
            :dimensions
        ]
    return contents


def _items(keys: dict[str, str], key: str, count: int) -> list[str]:
    items = re.findall(r"[^\s,\[\]]+", keys[key])
    if len(items) != count:
        raise ValueError(f"{key} must have {count} values, not {len(items)}")
    return items
