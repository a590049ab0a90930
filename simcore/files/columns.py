"""Which column of a table holds which quantity, by the names in its header."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from simcore.model.geometry import AXES
from simcore.model.state import Floats


def _vector_spellings(prefix: str, words: Sequence[str]) -> dict[str, str]:
    return {
        spelling + initial: prefix + axis
        for axis in AXES
        for word in words
        for spelling in (word + axis, axis + word)
        for initial in ("", "0")
    }


# In lower case, without spaces, punctuation or units.
SPELLINGS = {
    **_vector_spellings("", ("", "r", "pos", "position", "coord", "coordinate")),
    **_vector_spellings("v", ("v", "u", "vel", "velo", "velocity", "speed")),
    **dict.fromkeys(("radius", "radii", "rad", "r"), "radius"),
    **dict.fromkeys(("diameter", "diam", "d"), "diameter"),
    **dict.fromkeys(("mass", "masses", "m"), "mass"),
    **dict.fromkeys(("time", "t"), "time"),
}
# To ignore one of these, or a misspelling of one, would simulate another gas than was meant.
_LOOKALIKES = {
    "radius": ("radius", "diameter", "size", "sigma", "a", "radio", "rayon"),
    "mass": ("mass", "weight"),
}
_UNIT = re.compile(r"[(\[](.*)[)\]]\s*$|/(.*)$")


def quantity(name: str) -> str | None:
    """The quantity that a column name stands for.

    >>> quantity("V_x (m/s)"), quantity("colour")
    ('vx', None)
    """
    return SPELLINGS.get(_bare(name))


def locate(header: Sequence[str]) -> dict[str, int]:
    """The index of each quantity's column. Other columns are ignored."""
    bare = [_bare(name) for name in header]
    colours = {"r", "g", "b"} if {"r", "g", "b"} <= set(bare) else set()
    found: dict[str, int] = {}
    for index, name in enumerate(bare):
        if name in SPELLINGS and name not in colours:
            meaning = SPELLINGS[name]
            rival = {"radius": "diameter", "diameter": "radius"}.get(meaning, meaning)
            if (other := found.get(meaning, found.get(rival))) is not None:
                raise ValueError(
                    f"the columns {header[other]!r} and {header[index]!r} both give the "
                    f"{meaning}: remove one"
                )
            found[meaning] = index

    axes = AXES if "z" in found or "vz" in found else AXES[:2]
    if missing := [name for name in (*axes, *(f"v{a}" for a in axes)) if name not in found]:
        raise ValueError(f"no column gives {', '.join(missing)}; the columns are {list(header)}")
    for meaning, lookalikes in _LOOKALIKES.items():
        if not any(name in found for name in lookalikes):
            for name, shown in zip(bare, header, strict=True):
                if get_close_matches(name, lookalikes, cutoff=0.7):
                    raise ValueError(
                        f"the column {shown!r} may be the {meaning}: name it {meaning} or remove it"
                    )
    lengths = [header[found[name]] for name in (*axes, "radius", "diameter") if name in found]
    _require_one_unit(lengths)
    _require_one_unit([header[found[f"v{axis}"]] for axis in axes])
    return found


def require_one_time(columns: Mapping[str, Floats]) -> None:
    if "time" in columns and len(np.unique(columns["time"])) > 1:
        raise ValueError("the table holds several times: keep the rows of one")


def _require_one_unit(names: Sequence[str]) -> None:
    units = {(unit[1] or unit[2] or "").strip() for name in names if (unit := _UNIT.search(name))}
    if len(units) > 1:
        raise ValueError(f"the columns {list(names)} are in different units: convert them to one")


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", _UNIT.sub("", name)).lower()
