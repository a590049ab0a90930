"""The protocol that all engines share."""

from __future__ import annotations

import math
import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import deepcopy
from fractions import Fraction
from numbers import Real
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from simcore.engines import ENGINES, require_able
from simcore.engines.migrations import upgraded
from simcore.model.features import gas_features
from simcore.model.magnitudes import require_representable
from simcore.model.setup import Setup, Wall
from simcore.model.state import Floats, State
from simcore.storage.checkpoints import FORMAT_VERSION, Snapshot, write_snapshot


class Engine(ABC):
    """A gas in motion. Reading it never disturbs the run."""

    name: ClassVar[str]  # the key in `simcore.engines.ENGINES`

    def __init__(
        self, state: State, *, walls: Mapping[str, Wall] | None = None, seed: int = 1
    ) -> None:
        if not isinstance(state, State):
            raise ValueError(f"an engine needs a simcore.State, not a {type(state).__name__}")
        periodic = state.periodic.tolist()
        self._setup = Setup.of(periodic, walls)
        equal = not (np.ptp(state.radius) or np.ptp(state.mass))
        require_able(self.name, gas_features(periodic, equal) | self._setup.features)
        fastest = max(state.velocities.max(), -state.velocities.min())
        if not ENGINES[self.name].exact:  # integers have units of their own
            require_representable(state.box.max(), fastest, state.mass.max())
        self._shape = state.positions.shape
        # Exact, so that the clock does not depend on how a run was cut into calls.
        self._time = Fraction(0)

    @property
    def setup(self) -> Setup:
        """Everything about the experiment but the particles."""
        return self._setup

    @property
    def time(self) -> float:
        """The time simulated so far."""
        return float(self._time)

    @property
    @abstractmethod
    def state(self) -> State:
        """The gas at `time`, in doubles, with the particles in their original order."""

    @property
    @abstractmethod
    def collisions(self) -> int:
        """Collisions between pairs so far."""

    @property
    @abstractmethod
    def virial(self) -> float:
        """The sum over pair collisions of (r_i - r_j) . (change of p_i)."""

    @property
    @abstractmethod
    def wall_momentum(self) -> Floats:
        """Momentum given to each wall so far, indexed [axis, side, component]; side 0 is low."""

    @property
    @abstractmethod
    def wall_energy(self) -> Floats:
        """Kinetic energy given to each wall so far, indexed [axis, side]."""

    @property
    def wall_impulse(self) -> float:
        """Normal momentum given to all walls so far."""
        momentum = self.wall_momentum
        return float(np.trace(momentum[:, 1]) - np.trace(momentum[:, 0]))

    def advance(self, duration: float | Fraction) -> None:
        """Run for `duration`. After Ctrl-C the engine is whole, at the time that it reached."""
        if not isinstance(duration, Real) or not math.isfinite(duration) or duration < 0:
            raise ValueError(f"duration must be a finite time of 0 or more, not {duration!r}")
        self._advance(duration if isinstance(duration, Fraction) else Fraction(float(duration)))

    @abstractmethod
    def _advance(self, duration: Fraction) -> None:
        """Run, and move `_time`. Return to Python several times a second, for Ctrl-C."""

    @abstractmethod
    def reverse(self) -> None:
        """Negate every velocity. The clock keeps running forward."""

    def displace(self, index: int, offset: ArrayLike) -> None:
        """Move one particle by `offset`. An illegal move raises ValueError and changes nothing."""
        count, dimensions = self._shape
        if not isinstance(index, int | np.integer) or not 0 <= index < count:
            raise ValueError(f"index must be a whole number from 0 to {count - 1}, not {index!r}")
        try:
            shift = np.array(offset, dtype=np.float64)
        except (TypeError, ValueError):
            shift = np.empty(0)
        if shift.shape != (dimensions,) or not np.isfinite(shift).all():
            raise ValueError(f"offset must be {dimensions} finite numbers, not {offset!r}")
        self._displace(operator.index(index), shift)

    @abstractmethod
    def _displace(self, index: int, offset: Floats) -> None: ...

    def log10_distances(self, other: Self) -> Floats:
        """How far each particle is from its twin in `other`, as the log10 of a length.

        Computed at the engine's precision, and between nearest images. Equal positions give -inf.
        """
        mine = self.state
        apart = mine.positions - other.state.positions
        apart -= np.where(mine.periodic, mine.box * np.rint(apart / mine.box), 0.0)
        with np.errstate(divide="ignore"):
            return np.log10(np.hypot.reduce(apart, axis=1))

    @abstractmethod
    def _snapshot(self) -> Snapshot:
        """What `_restore` needs, with `box` and `periodic`. The arrays may be the engine's own.

        The names are part of the stored format: see `migrations`.
        """

    @abstractmethod
    def _restore(self, snapshot: Snapshot) -> None:
        """Fill in an engine whose `__init__` has not run. It may keep the arrays."""

    def snapshot(self) -> Snapshot:
        """Everything needed to carry on bit for bit. Valid until the engine next changes."""
        clock = [str(self._time.numerator), str(self._time.denominator)]
        shared = {"format": FORMAT_VERSION, "engine": self.name, "shape": list(self._shape)}
        return self._snapshot() | shared | {"time": clock, "setup": self._setup.to_json()}

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot) -> Self:
        """The engine that gave `snapshot`. It may keep the arrays."""
        engine, snapshot = cls.__new__(cls), upgraded(snapshot)
        engine._setup = Setup.from_json(snapshot["setup"], snapshot["periodic"].tolist())
        engine._shape = tuple(snapshot["shape"])
        engine._time = Fraction(*map(int, snapshot["time"]))
        engine._restore(snapshot)
        return engine

    def copy(self) -> Self:
        """An independent engine with the same future."""
        return self.from_snapshot(deepcopy(self.snapshot()))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint, from which `simcore.load` carries on bit for bit."""
        write_snapshot(path, self.snapshot())
