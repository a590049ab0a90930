"""The rows of an XYZ frame, laid out by Properties, by names on the comment line, or by custom."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

import numpy as np

from simcore.files import text
from simcore.files.columns import locate, quantity, require_no_lookalike
from simcore.files.contents import Contents, agree, vector_columns
from simcore.files.frames import Line, split_rows
from simcore.files.momenta import checksum, edited_column, element_masses, first_mismatch
from simcore.files.numbers import at_line, number, parse_columns
from simcore.model.geometry import AXES
from simcore.model.state import Floats, spin_names

_PLAIN = ["element", "x", "y", "z", "vx", "vy", "vz"]
_VELOCITY = re.compile(r"[uvw]|.*dot|d[xyz]", re.IGNORECASE)  # as in u v w, or xdot ydot zdot
_VECTORS = {
    **dict.fromkeys(("pos", "positions", "position"), "pos"),
    **dict.fromkeys(("velo", "vel", "velocity", "velocities"), "velo"),
    "momenta": "momenta",
}
_SHAPES = ("shape", "aspherical_shape")  # OVITO's semi-axes
_SCALARS_OF_REVISION_1 = {"radius", "radii", "diameter", "mass", "masses"}


def by_names(comment: Line, rows: Sequence[Line]) -> Contents:
    """The columns as the comment line names them, in a file without Properties."""
    names = _names(comment, rows[0][1].split())
    with at_line(comment[0]):
        found = locate(names)
    table, lines = split_rows(rows, len(names), " ".join(names)), [line for line, _ in rows]
    columns = parse_columns({name: [row[k] for row in table] for name, k in found.items()}, lines)
    contents = Contents(columns, lines=lines)
    contents.misread = len(names) == len(_PLAIN) and found != locate(_PLAIN)
    if "vx" not in found:
        contents.no_velocities = f"line {comment[0]}: the columns {names} hold no velocities"
    return contents


def _names(comment: Line, first_row: list[str]) -> list[str]:
    names = text.header_names(text.Line(comment[0], comment[1].strip() or "#"))
    width, known = len(first_row), [meaning for name in names if (meaning := quantity(name))]
    vectors = [meaning for meaning in known if meaning[-1] in AXES]
    # The x and y of a title are outnumbered by its words.
    likely = sum(bool(quantity(name) or re.fullmatch(r"\w{1,2}[xyz]", name)) for name in names)
    if vectors == _PLAIN[1:4] and width == len(_PLAIN) and all(map(_VELOCITY.match, names[-3:])):
        return _PLAIN
    if {"x", "y"} <= set(known) and likely >= len(names) / 2:
        if len(names) == width - 1:
            return ["element", *names]
        if len(names) == width and (number(first_row[0]) is not None or not quantity(names[0])):
            return names
    if len(vectors) >= 4 and vectors != _PLAIN[1:]:
        raise ValueError(
            f"line {comment[0]} names the columns {names}, but the rows have {width} values"
        )
    return _PLAIN[:4] if width == 4 else _PLAIN


def by_properties(properties: Line, rows: Sequence[Line], keys: Mapping[str, str]) -> Contents:
    key_line, lines = properties[0], [line for line, _ in rows]
    cells = _cells(properties, rows)
    spins = dict(zip(spin_names(3), cells.pop("angular_velocity", ()), strict=False))
    _drop_stale_masses(cells, keys, lines)
    arrays, sources = _arrays(cells, key_line, lines)
    if "pos" not in arrays:
        raise ValueError(f"line {key_line}: Properties must have pos")
    overlooked = {
        "mass" if meaning == "mass" else "radius"
        for meaning, names in sources.items()
        if meaning not in _VECTORS and not _SCALARS_OF_REVISION_1 & set(names)
    }
    stated_mass = "mass" in arrays and "mass" not in overlooked
    accepted = (
        sources["pos"] != ["position"]
        and all(arrays[name].shape[1] == 3 for name in _VECTORS if name in arrays)
        and ("velo" in arrays or ("momenta" in arrays and stated_mass))
    )

    contents = Contents(
        vector_columns("", arrays["pos"]) | parse_columns(spins, lines), lines=lines
    )
    if cells.get("name"):
        contents.species = list(map(unquote, cells["name"][0]))
    elif cells.get("species") and len(set(cells["species"][0])) > 1:
        contents.species = list(map(unquote, cells["species"][0]))
    if "momenta" in arrays:
        if "mass" not in arrays and (masses := _implied_masses(arrays, cells)) is not None:
            arrays["mass"] = masses
            overlooked.add("mass")
        _use_momenta(contents, arrays, keys)
    elif "velo" not in arrays:
        contents.no_velocities = f"line {key_line}: Properties has neither velo nor momenta"
    if "velo" in arrays:
        contents.columns |= vector_columns("v", arrays["velo"])
    for name in arrays.keys() & {"radius", "mass"}:
        contents.columns[name] = arrays[name][:, 0]
    contents.misread &= accepted
    contents.overlooked = tuple(overlooked) if accepted else ()
    return contents


def _cells(properties: Line, rows: Sequence[Line]) -> dict[str, list[list[str]]]:
    """The columns of each property that may matter, under its name in lower case."""
    key_line, layout = properties
    if not re.fullmatch(r"(\w+:[SRIL]:\d{1,9}:)+", f"{layout}:"):
        raise ValueError(f"line {key_line}: Properties must be name:type:count triples")
    parts = layout.lower().split(":")
    counts = list(map(int, parts[2::3]))
    table = split_rows(rows, sum(counts), layout)
    cells, start = {}, 0
    for name, kind, count in zip(parts[::3], parts[1::3], counts, strict=True):
        if kind == "r" or name in (*_VECTORS, *_SCALARS_OF_REVISION_1, "species", "name", "z"):
            cells[name] = [[row[k] for row in table] for k in range(start, start + count)]
        start += count
    return cells


def _drop_stale_masses(
    cells: dict[str, list[list[str]]], keys: Mapping[str, str], lines: Sequence[int]
) -> None:
    """Keep only the edited one of `mass` and `masses`, if the other is as simcore wrote it."""
    both = {name: cells[name][0] for name in ("mass", "masses") if cells.get(name)}
    if len(both) == 2 and both["mass"] != both["masses"]:
        columns, written = parse_columns(both, lines), keys.get("mass_checksum")
        stale = [name for name in both if checksum(columns[name]) == written]
        if len(stale) == 1:
            del cells[stale[0]]


def _arrays(
    cells: Mapping[str, list[list[str]]], key_line: int, lines: Sequence[int]
) -> tuple[dict[str, Floats], dict[str, list[str]]]:
    """pos, velo, momenta, radius and mass as (N, components), and the properties behind each."""
    arrays: dict[str, Floats] = {}
    sources: dict[str, list[str]] = {}
    for name, meaning in _meanings(cells).items():
        allowed = (2, 3) if name in (*_VECTORS, *_SHAPES) else (1,)
        if len(cells[name]) not in allowed:
            counts = " or ".join(map(str, allowed))
            raise ValueError(f"line {key_line}: {name} must have {counts} columns")
        named = {f"{name}[{k}]": column for k, column in enumerate(cells[name])}
        values = np.column_stack(list(parse_columns(named, lines).values()))
        if name in _SHAPES:
            if not (same := agree(values, values[:, :1]).all(axis=1)).all():
                raise ValueError(
                    f"line {lines[int(same.argmin())]}: {name} is not that of a sphere"
                )
            values = values[:, :1]
        if meaning == "diameter":
            meaning, values = "radius", values / 2
        if meaning in arrays:
            alike = values.shape == arrays[meaning].shape
            same = agree(arrays[meaning], values).all(axis=1) if alike else np.zeros(1, bool)
            if not same.all():
                raise ValueError(
                    f"line {lines[int(same.argmin())]}: {sources[meaning][-1]} and {name} "
                    f"disagree: remove one"
                )
        arrays[meaning] = values
        sources.setdefault(meaning, []).append(name)
    with at_line(key_line):
        require_no_lookalike([name for name in cells if len(cells[name]) == 1], arrays)
    return arrays, sources


def _meanings(cells: Mapping[str, list[list[str]]]) -> dict[str, str]:
    """The quantity in each property. A short name such as r counts only without a full one."""
    meanings = {name: _VECTORS[name] for name in cells if name in _VECTORS}
    # A diameter comes last, and so is the one kept if a radius agrees with it.
    for name in sorted(cells, key=lambda name: name == "diameter"):
        if name in _SCALARS_OF_REVISION_1:
            meanings[name] = str(quantity(name))
    for kinds in ({"radius", "diameter"}, {"mass"}):
        if kinds.isdisjoint(meanings.values()):
            for name, columns in cells.items():
                short = quantity(name) if len(columns) == 1 else None
                if (meaning := "radius" if name in _SHAPES else short) in kinds:
                    meanings[name] = meaning
    return meanings


def _implied_masses(
    arrays: Mapping[str, Floats], cells: Mapping[str, list[list[str]]]
) -> Floats | None:
    """The masses of the elements, which ASE does not write."""
    velocities, momenta = arrays.get("velo"), arrays["momenta"]
    if velocities is not None and np.array_equal(velocities, momenta):
        return None
    return element_masses({name: columns[0] for name, columns in cells.items() if columns})


def _use_momenta(contents: Contents, arrays: dict[str, Floats], keys: Mapping[str, str]) -> None:
    """Make `velo` follow from the momenta where they are the newer or the only record."""
    velocities, momenta, key_line = arrays.get("velo"), arrays["momenta"], contents.lines[0] - 1
    if velocities is not None:
        if velocities.shape != momenta.shape:
            raise ValueError(f"line {key_line}: velo and momenta must have as many columns")
        row = first_mismatch(velocities, momenta, arrays.get("mass", 1.0))
        edited = edited_column(velocities, momenta, keys)
        if row is None or edited == "velo":
            return
        contents.misread = True
        if edited is None:
            contents.no_velocities = (
                f"line {contents.lines[row]}: velo and momenta disagree, so one of them is stale: "
                f"remove velo if ASE edited the file, and otherwise momenta"
            )
            return
    if "mass" not in arrays:
        contents.no_velocities = (
            f"line {key_line}: momenta give no velocities without masses, or elements as species"
        )
        return
    with np.errstate(all="ignore"):  # State reports a mass of zero, by row
        arrays["velo"] = momenta / arrays["mass"]
