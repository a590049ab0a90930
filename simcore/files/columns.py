"""Which column of a table holds which quantity, by the names in its header."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from difflib import get_close_matches

from simcore.model.geometry import AXES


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
    **_vector_spellings("spin_", ("spin", "omega", "angularvelocity")),
    **dict.fromkeys(("spin", "omega", "angularvelocity"), "spin"),
    **dict.fromkeys(("time", "t"), "time"),
}
# To ignore one of these, or a misspelling of one, would simulate another gas than was meant.
_LOOKALIKES = {
    "radius": ("radius", "diameter", "size", "sigma", "a", "radio", "rayon"),
    "mass": ("mass", "weight"),
}
_COUNTERS = ("frame", "step", "timestep", "snapshot")
_UNIT = re.compile(r"[(\[](.*)[)\]]\s*$|/(.*)$")


def quantity(name: str) -> str | None:
    """The quantity that a column name stands for.

    >>> quantity("V_x (m/s)"), quantity("colour")
    ('vx', None)
    """
    return SPELLINGS.get(bare_name(name))


def locate(header: Sequence[str]) -> dict[str, int]:
    """The index of each quantity's column. Other columns are ignored, and velocities optional."""
    bare = [bare_name(name) for name in header]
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
    needed = [*axes, *(("vx", "vy") if found.keys() & {"vx", "vy", "vz"} else ())]
    if missing := [name for name in needed if name not in found]:
        raise ValueError(lacking(missing, header))
    require_no_lookalike(header, found)
    for alike in ((*axes, "radius", "diameter"), ("vx", "vy", "vz")):
        require_one_unit([header[found[name]] for name in alike if name in found])
    return found


def require_no_lookalike(header: Sequence[str], found: Container[str]) -> None:
    """Refuse a column that may hold a radius or a mass that is not among those `found`."""
    for meaning, lookalikes in _LOOKALIKES.items():
        if not any(name in found for name in lookalikes if name in SPELLINGS):
            for name in header:
                if get_close_matches(bare_name(name), lookalikes, cutoff=0.7):
                    raise ValueError(
                        f"the column {name!r} may be the {meaning}: name it {meaning} or remove it"
                    )


def species_column(header: Sequence[str]) -> int | None:
    return next((index for index, name in enumerate(header) if bare_name(name) == "species"), None)


def require_one_frame(header: Sequence[str], cells: Callable[[int], Iterable[object]]) -> None:
    """Refuse a table that numbers several frames. `cells` gives the column at an index."""
    for index, name in enumerate(header):
        if bare_name(name) in _COUNTERS and len(set(cells(index))) > 1:
            raise ValueError(f"the column {name!r} counts several frames: keep the rows of one")


def lacking(quantities: Sequence[str], header: Sequence[str]) -> str:
    """The message for a table that has no column for these `quantities`."""
    return f"no column gives {', '.join(quantities)}; the columns are {list(header)}"


def require_one_unit(names: Sequence[str]) -> None:
    units = {(unit[1] or unit[2] or "").strip() for name in names if (unit := _UNIT.search(name))}
    if len(units) > 1:
        raise ValueError(f"the columns {list(names)} are in different units: convert them to one")


def bare_name(name: str) -> str:
    """A column's name in lower case, without spaces, punctuation or units."""
    return re.sub(r"[\W_]", "", _UNIT.sub("", name)).lower()
