"""The positions and velocities of a gas at one instant, and the box that holds it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from operator import length_hint
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simcore import limits
from simcore.model.geometry import AXES, ball_volume
from simcore.model.roughness import INERTIA

Floats: TypeAlias = NDArray[np.float64]

# Lengths that differ by less than this fraction of the box are equal up to round-off.
ROUND_OFF = 1e-12


class State:
    """N disks or spheres in a box that spans 0 to `box` along each axis.

    `positions` and `velocities` have shape (N, d), with d = 2 or 3. `radius` and `mass` are one
    number or one per particle; `box` and `periodic` are one value or one per axis. All are copied
    into read-only arrays of full shape. Any consistent units work; Boltzmann's constant is 1.
    `species` is None, or a name for each particle. `spins` is None, or the angular velocities:
    of shape (N,) for disks, anticlockwise, and (N, 3) for spheres.

    >>> state = State([[2, 5], [7, 5]], [[1, 0], [-1, 0]], radius=0.5, box=10.0)
    >>> len(state), state.dimensions, state.temperature
    (2, 2, 0.5)
    """

    species: NDArray[np.str_] | None = None
    spins: Floats | None = None

    def __init__(
        self,
        positions: ArrayLike,
        velocities: ArrayLike,
        radius: ArrayLike = 0.5,
        box: ArrayLike = 20.0,
        mass: ArrayLike = 1.0,
        periodic: ArrayLike = False,
        *,
        species: ArrayLike | None = None,
        spins: ArrayLike | None = None,
    ) -> None:
        limits.require_at_most("particles", length_hint(positions), limits.PARTICLES)
        self.positions = _finite("positions", positions)
        shape = self.positions.shape
        if len(shape) != 2 or shape[1] not in (2, 3) or shape[0] == 0:
            raise ValueError(f"positions must have shape (N, 2) or (N, 3) with N > 0, not {shape}")
        self.velocities = _finite("velocities", velocities)
        if self.velocities.shape != shape:
            raise ValueError(
                f"velocities must have the shape of positions, {shape}, not {self.velocities.shape}"
            )
        self.radius = _positive("radius", radius, shape[0], "particle")
        self.mass = _positive("mass", mass, shape[0], "particle")
        self.box = _positive("box", box, shape[1], "axis")
        flags = np.array(periodic)
        if flags.dtype != bool and not np.isin(flags, (False, True)).all():
            raise ValueError(f"periodic must be true or false, not {periodic!r}")
        self.periodic: NDArray[np.bool_] = _spread("periodic", flags.astype(bool), shape[1], "axis")
        if species is not None:
            self.species = _spread("species", np.array(species, str), shape[0], "particle")
        if spins is not None:
            self.spins, wanted = _finite("spins", spins), shape[: shape[1] - 1]
            if self.spins.shape != wanted:
                raise ValueError(f"spins must have the shape {wanted}, not {self.spins.shape}")
        self._require_centres_in_box()

    @classmethod
    def unchecked(
        cls,
        positions: Floats,
        velocities: Floats,
        radius: Floats | float,
        box: Floats,
        mass: Floats | float,
        periodic: NDArray[np.bool_],
    ) -> State:
        """Wrap an engine's arrays without checks or copies. They must not change later."""
        state, count = cls.__new__(cls), len(positions)
        state.positions, state.velocities = _frozen(positions), _frozen(velocities)
        state.radius, state.mass = _repeated(radius, count), _repeated(mass, count)
        state.box, state.periodic = _frozen(box), _frozen(periodic)
        return state

    def _require_centres_in_box(self) -> None:
        outside = (self.positions < 0) | (self.positions > self.box)
        if outside.any():
            row, axis = np.argwhere(outside)[0]
            raise ValueError(
                f"the particle in {describe_row(row)} is outside the box: {AXES[axis]} = "
                f"{self.positions[row, axis]:g} is not between 0 and {self.box[axis]:g}"
            )

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        sides = " x ".join(f"{side:g}" for side in self.box)
        return f"<State: {len(self)} particles in a box of {sides}, T = {self.temperature:g}>"

    def __eq__(self, other: object) -> bool:
        """Compare all arrays. Species and spins count only if both states have them."""
        return isinstance(other, State) and all(
            np.array_equal(value, vars(other).get(name, value))
            for name, value in vars(self).items()
        )

    def replace(self, **changes: Any) -> State:
        """A new state with some of the constructor's arguments changed."""
        return State(**{**vars(self), **changes})

    @property
    def dimensions(self) -> int:
        return int(self.positions.shape[1])

    @property
    def volume(self) -> float:
        """The volume of the box; in 2D, its area."""
        return math.prod(self.box.tolist())

    @property
    def packing_fraction(self) -> float:
        return float(np.sum(ball_volume(self.radius, self.dimensions))) / self.volume

    @property
    def speeds(self) -> Floats:
        return np.sqrt(sum_of_squares(self.velocities))

    @property
    def kinetic_energy(self) -> float:
        return 0.5 * float(np.sum(self.mass[:, None] * self.velocities**2))

    @property
    def inertia(self) -> Floats:
        """Each particle's moment of inertia, as a uniform disk or sphere."""
        return INERTIA[self.dimensions] * self.mass * self.radius**2

    @property
    def rotational_energy(self) -> float:
        """The kinetic energy of the `spins`, which `kinetic_energy` leaves out."""
        return 0.0 if self.spins is None else 0.5 * float(np.sum(self.inertia @ self.spins**2))

    @property
    def degrees_of_freedom(self) -> int:
        """Velocity components, less the total momentum that each periodic axis conserves."""
        return self.velocities.size - int(self.periodic.sum())

    @property
    def temperature(self) -> float:
        """Twice the kinetic energy per degree of freedom, in the frame of the `drift`.

        A closed gas settles to this temperature. Until then, part of it may be flow.
        """
        return 2 * self.without_drift().kinetic_energy / max(self.degrees_of_freedom, 1)

    @property
    def drift(self) -> Floats:
        """The velocity of the centre of mass along the periodic axes. It is 0 along the others."""
        momentum = np.einsum("i,ij->j", self.mass, self.velocities)
        return np.asarray(self.periodic * momentum / (self.mass.sum() or 1.0))

    def without_drift(self) -> State:
        """This state in the frame of its `drift`. A drift within round-off is left as it is."""
        drift, energy = self.drift, self.kinetic_energy
        if energy - 0.5 * self.mass.sum() * (drift @ drift) == energy:
            return self
        peculiar = self.velocities - drift
        if np.abs(peculiar).max() < ROUND_OFF * np.abs(drift).max():  # a cold beam
            peculiar = np.zeros_like(peculiar)
        return self.replace(velocities=peculiar)

    def only(self, rows: Any) -> State:
        """The state of some of the particles. It may have none."""
        own = (getattr(self, name)[rows] for name in ("positions", "velocities", "radius"))
        positions, velocities, radius = own
        state = State.unchecked(
            positions, velocities, radius, self.box, self.mass[rows], self.periodic
        )
        for name in vars(self).keys() & {"species", "spins"}:
            setattr(state, name, _frozen(getattr(self, name)[rows]))
        return state

    def with_shear(self, rate: float) -> State:
        """This state with the flow `rate` y added along x. A negative rate takes it out."""
        if not rate:
            return self
        velocities = self.velocities.copy()
        velocities[:, 0] += rate * self.positions[:, 1]
        return self.replace(velocities=velocities)


def sum_of_squares(vectors: Floats) -> Floats:
    """The sum of squares of each row. numpy's own sum is slow along so short an axis."""
    total = vectors[:, 0] ** 2
    for component in vectors.T[1:]:
        total += component**2
    return total


def spin_names(dimensions: int) -> list[str]:
    return ["spin"] if dimensions == 2 else [f"spin_{axis}" for axis in AXES]


def spin_columns(state: State) -> dict[str, Floats]:
    """The spins as columns of a table, if the state has any."""
    if state.spins is None:
        return {}
    return dict(zip(spin_names(state.dimensions), np.atleast_2d(state.spins.T), strict=True))


def spins_in(columns: Mapping[str, Any], dimensions: int) -> Floats | None:
    """The spins of a table. Those of disks are `spin`, or else `spin_z`."""
    if dimensions == 2:
        return columns.get("spin", columns.get("spin_z"))
    names = spin_names(dimensions)
    if missing := [name for name in names if name not in columns]:
        if "spin" in columns or len(missing) < len(names):
            raise ValueError(f"the spins of spheres need the columns {', '.join(names)}")
        return None
    return np.column_stack([columns[name] for name in names])


def species_numbers(state: State, names: Sequence[str]) -> NDArray[np.int64]:
    """The place of each particle's species among `names`; 0 if it is not there."""
    numbers = np.zeros(len(state), np.int64)
    for number, name in enumerate(names):
        numbers[state.species == name] = number
    return numbers


def evenly_chosen(groups: NDArray[np.int64], most: int) -> NDArray[np.int64]:
    """The rows of up to `most` particles of each group, evenly spaced among its rows.

    >>> evenly_chosen(np.array([0, 0, 0, 0, 1]), 2).tolist()
    [0, 2, 4]
    """
    rows = (np.flatnonzero(groups == group) for group in range(groups.max() + 1))
    return np.concatenate([each[:: max(-(-len(each) // most), 1)] for each in rows])


def describe_row(index: int) -> str:
    """Name a particle for a reader of a table and for a reader of an array."""
    return f"row {index + 1} (index {index})"


def _finite(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("they are complex")
        if array.ndim == 1 and array.strides == (0,):  # one value, broadcast: keep it so
            array = np.broadcast_to(array[:1].astype(np.float64), array.shape)
        else:
            array = np.array(array, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    if not np.isfinite(array).all():
        bad = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0]
        where = f" in {describe_row(bad[0])}" if array.ndim and name != "box" else ""
        raise ValueError(f"{name} must be finite, not {np.atleast_1d(array)[tuple(bad)]}{where}")
    array.flags.writeable = False
    return array


def _positive(name: str, values: ArrayLike, count: int, each: str) -> Floats:
    array = _finite(name, values)
    spread = _spread(name, array, count, each)
    if spread.min() <= 0:
        bad = int(np.argmax(spread <= 0))
        where = f" in {describe_row(bad)}" if array.ndim and each == "particle" else ""
        raise ValueError(f"{name} must be positive, not {spread[bad]:g}{where}")
    return spread


def _spread(name: str, array: NDArray[Any], count: int, each: str) -> NDArray[Any]:
    if array.shape not in ((), (count,)):
        raise ValueError(
            f"{name} must be one value or one per {each} ({count}), not of shape {array.shape}"
        )
    return _repeated(array, count)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


def _repeated(values: Any, count: int) -> NDArray[Any]:
    """Broadcast `values` to `count`. `np.broadcast_to` takes ten times as long."""
    array = np.asarray(values)
    if array.shape != (count,):
        array = np.ndarray((count,), array.dtype, array.copy(), strides=(0,))
    return _frozen(array)
