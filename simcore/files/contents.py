"""What a file says, and how the caller's arguments complete it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simcore.model.geometry import AXES
from simcore.model.state import Floats, State


@dataclass
class Contents:
    """Columns under the names in `columns.SPELLINGS`, and whatever else the file tells."""

    columns: dict[str, Floats]
    stated: dict[str, Any] = field(default_factory=dict)  # box, periodic: may not be contradicted
    customary: dict[str, Any] = field(default_factory=dict)  # the same, by the format's custom
    lines: Sequence[int] = ()  # where in a text file each particle is
    round_off: float = 0.0  # the relative precision of the numbers, if less than a double's

    def state(
        self,
        box: ArrayLike | None,
        radius: ArrayLike | None,
        mass: ArrayLike | None,
        periodic: ArrayLike | None,
    ) -> State:
        axes = AXES if "z" in self.columns else AXES[:2]
        box = self._settle("box", box, len(axes))
        if box is None:
            raise ValueError("the file does not give the size of the box: set box (or --box)")
        periodic = self._settle("periodic", periodic, len(axes))
        # A gas of one lets State check the box, and spread it over the axes.
        origin = np.zeros((1, len(axes)))
        empty = State(origin, origin, box=box, periodic=False if periodic is None else periodic)

        positions = np.column_stack([self.columns[axis] for axis in axes])
        outside = np.isfinite(positions) & ((positions < 0) | (positions > empty.box))
        np.mod(positions, empty.box, out=positions, where=outside & empty.periodic)
        if "diameter" in self.columns:
            radius = self.columns["diameter"] / 2
        try:
            state = empty.replace(
                positions=positions,
                velocities=np.column_stack([self.columns[f"v{axis}"] for axis in axes]),
                radius=self.columns.get("radius", 0.5 if radius is None else radius),
                mass=self.columns.get("mass", 1.0 if mass is None else mass),
            )
        except ValueError as error:
            if self.lines and (row := re.search(r"\(index (\d+)\)", str(error))):
                raise ValueError(f"line {self.lines[int(row[1])]}: {error}") from None
            raise
        return _without_round_off_overlaps(state, self.round_off) if self.round_off else state

    def _settle(self, name: str, argument: Any, dimensions: int) -> Any:
        if name not in self.stated:
            return self.customary.get(name) if argument is None else argument
        stated = np.asarray(self.stated[name])
        if argument is not None:
            given = np.asarray(argument, dtype=float)
            tolerance = max(self.round_off, 1e-9)
            if given.shape not in ((), (dimensions,)) or not np.allclose(
                given, stated, rtol=tolerance, atol=0
            ):
                raise ValueError(
                    f"the file has {name} = {stated.tolist()}, but {name} = {argument} was given: "
                    f"leave it out"
                )
        return stated


def _without_round_off_overlaps(state: State, round_off: float) -> State:
    """Shrink the radii by the error of a position, if that and no less makes the state legal."""
    from simcore.engines.kernels.legality import require_legal

    error = min(round_off * state.box.max(), 0.01 * state.radius.min())
    for candidate in (state, state.replace(radius=state.radius - error)):
        try:
            require_legal(candidate)
        except ValueError:
            continue
        return candidate
    return state


def columns_of(state: State) -> dict[str, Floats]:
    """A state as a table."""
    axes = AXES[: state.dimensions]
    return {
        **dict(zip(axes, state.positions.T, strict=True)),
        **{f"v{axis}": column for axis, column in zip(axes, state.velocities.T, strict=True)},
        "radius": state.radius,
        "mass": state.mass,
    }


def vector_columns(positions: Floats, velocities: Floats, dimensions: int) -> dict[str, Floats]:
    """The first `dimensions` components of each, as columns."""
    return {
        prefix + AXES[axis]: vectors[:, axis]
        for prefix, vectors in (("", positions), ("v", velocities))
        for axis in range(dimensions)
    }


def in_three_dimensions(vectors: Floats) -> Floats:
    """Disks lie in the plane z = 0."""
    return np.pad(vectors, ((0, 0), (0, 3 - vectors.shape[1])))
