"""The contents of a state file, and how the caller's arguments complete them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.files.arguments import ORIGIN, TEMPERATURE, FileArguments, at_temperature, low_corner
from simcore.model.geometry import AXES
from simcore.model.revisions import Revision
from simcore.model.state import Floats, State, spin_columns, spins_in

_DEFAULTS = {"radius": 0.5, "mass": 1.0}


@dataclass
class Contents:
    """Columns under the names in `columns.SPELLINGS`, and whatever else the file tells.

    `stated` has the box, periodic, origin and dimensions that may not be contradicted, and
    `customary` those that are only the format's custom.
    """

    columns: dict[str, Floats]
    stated: dict[str, Any] = field(default_factory=dict)
    customary: dict[str, Any] = field(default_factory=dict)
    species: Sequence[str] | NDArray[np.str_] | None = None
    lines: Sequence[int] = ()  # where in a text file each particle is
    round_off: float = 0.0  # the error of a position over the longest side, if above a double's
    from_corner: bool = False  # the reader has taken the stated origin off the positions
    no_velocities: str = ""  # why the file's velocities cannot be used
    no_box: str = "the file does not give the size of the box: set box (or --box)"
    given: FileArguments = field(default_factory=FileArguments)

    # For revisions: what revision 1 made of a file that it accepted.
    misread: bool = False  # other values, whatever the arguments
    overlooked: tuple[str, ...] = ()  # radius or mass, which it took from the arguments

    @property
    def dimensions(self) -> int:
        """The dimensions: 2 for a gas in the plane z = 0, unless the file or the box has three."""
        if "z" not in self.columns:
            return 2
        if any(self.columns[name].any() for name in ("z", "vz") if name in self.columns):
            return 3
        return int(self.stated.get("dimensions", 3 if np.size(self._given("box")) == 3 else 2))

    @property
    def flattened(self) -> bool:
        """Whether z and vz are left out, although no box of two sides asks for it."""
        sides = self.stated.get("box", self._given("box"))
        return {"z", "vz"} <= self.columns.keys() and self.dimensions == 2 and np.size(sides) == 1

    @property
    def outranks_arguments(self) -> bool:
        """Whether an overlooked radius or mass differs from what stood in for it."""
        return not all(
            np.shape(self._given(name)) in ((), self.columns["x"].shape)
            and np.all(self._per_particle(name) == self._given(name))
            for name in self.overlooked
        )

    def state(self) -> State:
        if len(np.unique(self.columns.get("time", ()))) > 1:
            raise ValueError("the table holds several times: keep the rows of one")
        axes = AXES[: self.dimensions]
        velocities = self._velocities(axes)
        empty = self._empty_box(len(axes))
        positions = np.column_stack([self.columns[axis] for axis in axes])
        corner = self._corner(empty.box)
        if corner.any() and not self.from_corner:
            positions -= corner
        outside = np.isfinite(positions) & ((positions < 0) | (positions > empty.box))
        np.mod(positions, empty.box, out=positions, where=outside & empty.periodic)
        try:
            state = empty.replace(
                positions=positions,
                velocities=velocities,
                species=self.species,
                spins=spins_in(self.columns, len(axes)),
                **{name: self._per_particle(name) for name in _DEFAULTS},
            )
        except ValueError as error:
            raise ValueError(self._explained(str(error), corner)) from None
        if self.round_off:
            state = _without_round_off_overlaps(state, self.round_off)
        if self.given.temperature is not None:
            state = at_temperature(state, self.given.temperature, self.given.seed)
        return state

    def _given(self, name: str) -> Any:
        argument = getattr(self.given, name)
        return _DEFAULTS.get(name) if argument is None else argument

    def _per_particle(self, name: str) -> Any:
        if name == "radius" and "diameter" in self.columns:
            return self.columns["diameter"] / 2
        return self.columns.get(name, self._given(name))

    def _velocities(self, axes: str) -> Floats:
        if "z" not in self.columns and np.any(self.columns.get("vz", 0)):
            raise ValueError("the particles move along z, but no column gives z")
        if self.given.temperature is not None:
            return np.zeros((len(self.columns["x"]), len(axes)))
        missing = [f"v{axis}" for axis in axes if f"v{axis}" not in self.columns]
        if self.no_velocities or missing:
            cause = self.no_velocities or (
                "the file holds no velocities"
                if len(missing) == len(axes)
                else f"no column gives {', '.join(missing)}"
            )
            raise ValueError(f"{cause}. To draw new velocities, set {TEMPERATURE}")
        return np.column_stack([self.columns[f"v{axis}"] for axis in axes])

    def _empty_box(self, dimensions: int) -> State:
        """A state of one particle, with which State checks the box and spreads it over the axes."""
        if dimensions == 2 and "z" in self.columns and np.size(self._given("periodic")) == 3:
            raise ValueError(
                "every z is 0, so the gas is 2D, but periodic has three values: "
                "give two, or give box three sides"
            )
        box = self._settle("box", dimensions)
        if box is None:
            raise ValueError(self.no_box)
        periodic = self._settle("periodic", dimensions)
        at_rest = np.zeros((1, dimensions))
        return State(at_rest, at_rest, box=box, periodic=False if periodic is None else periodic)

    def _settle(self, name: str, dimensions: int) -> Any:
        argument = self._given(name)
        if name not in self.stated:
            return _along(self.customary.get(name), dimensions) if argument is None else argument
        stated = np.asarray(_along(self.stated[name], dimensions))
        if argument is not None:
            given = np.asarray(argument, dtype=float)
            fits, tolerance = given.shape in ((), (dimensions,)), max(self.round_off, 1e-9)
            if not (fits and np.allclose(given, stated, rtol=tolerance, atol=0)):
                raise _contradiction(name, stated, argument, "it")
        return stated

    def _corner(self, box: Floats) -> Floats:
        known = self.stated.get("origin", self.customary.get("origin", np.zeros(3)))
        corner = np.asarray(_along(known, len(box)), float)
        if self.given.origin is None:
            return corner
        given = low_corner(self.given.origin, box)
        if "origin" not in self.stated:
            return given
        if not np.all(np.abs(given - corner) <= max(self.round_off, 1e-9) * box):
            raise _contradiction("origin", corner, self.given.origin, ORIGIN)
        return corner

    def _explained(self, message: str, corner: Floats) -> str:
        """Reword one of State's errors in the terms of the file."""
        if self.lines and (row := re.search(r"\(index (\d+)\)", message)):
            message = f"line {self.lines[int(row[1])]}: {message}"
        if "outside the box" in message:
            if corner.any():
                message += f", counted from the low corner at {corner.tolist()}"
            if "origin" not in self.stated:
                message += (
                    f'. If the box lies elsewhere, set {ORIGIN} to "centre" or its low corner'
                )
        return message


# Text and parquet tables shared this fault.
FLAT_TABLES = Revision(
    2, "a table whose z and vz are all 0 was read as a 3D gas", lambda contents: contents.flattened
)


def _along(value: Any, dimensions: int) -> Any:
    return value[:dimensions] if np.ndim(value) else value


def _contradiction(name: str, stated: NDArray[Any], argument: Any, option: str) -> ValueError:
    return ValueError(
        f"the file has {name} = {stated.tolist()}, but {name} = {argument} was given: "
        f"leave {option} out"
    )


def agree(first: Floats, second: Floats, rounding: Floats | float = 0.0) -> NDArray[np.bool_]:
    """Where two records of one quantity could be the same numbers, written with six digits."""
    with np.errstate(all="ignore"):  # State reports what is not finite, by row
        return ~(np.abs(first - second) > 2e-5 * np.abs(second) + rounding)


def _without_round_off_overlaps(state: State, round_off: float) -> State:
    """Shrink the radii by the error of a position, if that and no less makes the state legal."""
    from simcore.engines.kernels.overlaps import require_no_overlap

    error = min(round_off * state.box.max(), 0.01 * state.radius.min())
    for candidate in (state, state.replace(radius=state.radius - error)):
        with suppress(ValueError):
            require_no_overlap(candidate)
            return candidate
    return state


def columns_of(state: State) -> dict[str, Floats]:
    """A state as a table."""
    return {
        **vector_columns("", state.positions),
        **vector_columns("v", state.velocities),
        "radius": state.radius,
        "mass": state.mass,
        **spin_columns(state),
    }


def vector_columns(prefix: str, vectors: Floats) -> dict[str, Floats]:
    """Two or three components as columns, such as vx and vy."""
    return {prefix + axis: column for axis, column in zip(AXES, vectors.T, strict=False)}


def in_three_dimensions(vectors: Floats) -> Floats:
    """Disks lie in the plane z = 0."""
    return np.pad(vectors, ((0, 0), (0, 3 - vectors.shape[1])))
