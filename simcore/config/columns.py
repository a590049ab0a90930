"""The results that are named after a user's species, obstacles and probes."""

from collections.abc import Iterable, Iterator

from simcore.errors import InputError
from simcore.initial.start import Start
from simcore.model.bodies.shape import original
from simcore.model.geometry import AXES, FACES
from simcore.model.setup import Setup

Column = tuple[str, str]  # and the key that names it


def shared_columns(start: Start, setup: Setup) -> Iterator[Column]:
    """The columns of the walls, obstacles and species: see `measure.loads.received`."""
    axes = AXES[: start.scales.dimensions]
    for face, (axis, _) in FACES.items():
        if face in setup.reservoirs:
            yield f"mass_flow_{face}", "walls"
        elif axis < len(axes) and not start.scales.periodic[axis]:
            yield from ((f"force_{face}_{along}", "walls") for along in axes)
            yield f"heat_{face}", "walls"
    for name in dict.fromkeys(map(original, setup.obstacles)):
        own = (*(f"force_{name}_{axis}" for axis in axes), f"heat_{name}", f"hit_rate_{name}")
        yield from ((column, f"obstacles.{name}") for column in own)
        if name in FACES:
            raise InputError(f"obstacles.{name}", "a face has that name: choose another")
    for name in dict.fromkeys(map(original, setup.exchanging_surfaces)):
        yield f"mass_flow_{name}", "walls" if name in FACES else f"obstacles.{name}"
    if setup.exchanging_surfaces:
        yield "gas_pressure", "kind"
    for name in start.named:
        yield f"temperature_{name}", f"species.{name}"


def require_distinct(columns: Iterable[Column]) -> None:
    """Refuse names that give one column twice, counting its `_error` and `_theory`."""
    seen = set()
    for column, key in columns:
        for name in (column, f"{column}_error", f"{column}_theory"):
            if name in seen:
                raise InputError(key, f"would give a second column {name!r}: choose another name")
            seen.add(name)
        if column.endswith(("_error", "_swing", "_needed", "_resolved")):
            ending = column.rpartition("_")[2]
            raise InputError(key, f"a column that ends in _{ending} has another meaning: rename it")
