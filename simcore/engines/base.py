"""The protocol that all engines share."""

from __future__ import annotations

import math
import os
from abc import abstractmethod
from collections.abc import Callable
from copy import deepcopy
from fractions import Fraction
from numbers import Real
from typing import ClassVar, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from simcore.engines import ENGINES, require_suited
from simcore.engines.kernels.boundaries import StartScales, new_boundaries, start_scales_of
from simcore.engines.kernels.laws import arrays_of, new_pair_law
from simcore.engines.kernels.overlaps import displaced
from simcore.engines.migrations import upgraded
from simcore.engines.pistons import JamWatch, Timetable
from simcore.engines.readings import BoundaryReadings
from simcore.model.bodies.mesh import triangle_arrays, with_triangles
from simcore.model.bodies.primitives import require_clear
from simcore.model.magnitudes import require_representable
from simcore.model.setup import Setup, SetupArguments
from simcore.model.state import Floats, State
from simcore.model.values import numbers
from simcore.storage.checkpoints import FORMAT_VERSION, Snapshot, write_snapshot


class Engine(BoundaryReadings):
    """A simulation of a gas. Reading it never disturbs the run."""

    name: ClassVar[str]  # the key in `simcore.engines.ENGINES`

    _timetable = Timetable()
    _jam_watch: JamWatch | None = None
    _between_batches: Callable[[], None] | None = None

    def __init__(self, state: State, *, seed: int = 1, **setup: Unpack[SetupArguments]) -> None:
        if not isinstance(state, State):
            raise ValueError(f"an engine needs a simcore.State, not a {type(state).__name__}")
        self._setup = Setup.given(state.periodic.tolist(), setup)
        require_suited(self.name, self._setup, not (np.ptp(state.radius) or np.ptp(state.mass)))
        fastest = max(state.velocities.max(), -state.velocities.min())
        if not ENGINES[self.name].exact:  # integers have units of their own
            require_representable(state.box.max(), fastest, state.mass.max())
        self._setup.require_within(state.box.tolist())
        require_clear(state, self._setup.obstacles, ENGINES[self.name].excludes_volume)
        self._shape, self._species = state.positions.shape, state.species
        # Exact, so that the clock does not depend on how a run was cut into calls.
        self._time = Fraction(0)

    def _install(self, state: State, weight: float = 1.0, blocks: int = 1) -> None:
        """Build the records that kernels need for a set-up that is not bare."""
        scales = start_scales_of(self._setup, state, ENGINES[self.name].excludes_volume, weight)
        self._start_scales, self._boundaries = scales, new_boundaries(self._setup, scales, blocks)
        self._pair_law = new_pair_law(self._setup, scales, len(state))

    def _move_pistons(self, positions: Floats, velocities: Floats) -> None:
        """Set the positions and the velocities of the high faces, from `time` on."""
        raise NotImplementedError

    @property
    def setup(self) -> Setup:
        """Everything about the experiment but the particles."""
        return self._setup

    @property
    def time(self) -> float:
        """The time simulated so far."""
        return float(self._time)

    @property
    def state(self) -> State:
        """The gas at `time`, in doubles, with the particles in their original order."""
        state = self._state()
        if self._species is not None:
            state.species = self._species
        return state

    @abstractmethod
    def _state(self) -> State: ...

    @property
    @abstractmethod
    def collisions(self) -> int:
        """Collisions between pairs so far."""

    @property
    @abstractmethod
    def virial(self) -> float:
        """The sum over pair collisions of (r_i - r_j) . (change of p_i)."""

    def advance(self, duration: float | Fraction) -> None:
        """Run for `duration`. After Ctrl-C the engine is valid, at the time that it reached."""
        if not isinstance(duration, Real) or not math.isfinite(duration) or duration < 0:
            raise ValueError(f"duration must be a finite time of 0 or more, not {duration!r}")
        span = duration if isinstance(duration, Fraction) else Fraction(float(duration))
        end = self._time + span
        for switch in self._switches(end):
            self._advance(switch - self._time)
            self._steer()
        self._advance(end - self._time)

    def _pause(self) -> None:
        """Call between batches of `_advance`, with `_time` up to date.

        An engine that is restored from a snapshot taken here, and advanced to the same end, must
        arrive bit for bit where this one does.
        """
        if self._between_batches is not None:
            self._between_batches()

    def _switches(self, end: Fraction) -> list[Fraction]:
        """The times at which driven pistons stop or start, from now up to `end`."""
        pistons = self._setup.pistons.items()
        times = (
            self._timetable.switch(piston, self._start_scales.box[axis]) for axis, piston in pistons
        )
        return sorted(time for time in times if time is not None and self._time <= time <= end)

    def _steer(self, turn: int = 1) -> None:
        """Keep driven pistons to their timetable. Other velocities are multiplied by `turn`."""
        faces = self._boundaries_now().high_faces
        positions, velocities = faces["position"].copy(), turn * faces["velocity"]
        for axis, piston in self._setup.pistons.items():
            if piston.driven:
                positions[axis], velocities[axis] = self._timetable.motion(
                    piston, self._start_scales.box[axis], self._time
                )
        if np.any(velocities != faces["velocity"]):
            self._move_pistons(positions, velocities)

    def _require_room(self, end: Fraction) -> None:
        """Raise if a driven piston would jam hard particles before the time `end`."""
        driven = [axis for axis, piston in self._setup.pistons.items() if piston.driven]
        if not driven or (velocity := self.piston_velocity)[driven].min() >= 0:
            return
        state, impulses = self.state, np.diag(self.wall_momentum[:, 1])
        goals = state.box + velocity * float(end - self._time)
        self._jam_watch = self._jam_watch or JamWatch(self.time, impulses)
        self._jam_watch.check(state, self.time, impulses, {axis: goals[axis] for axis in driven})

    @abstractmethod
    def _advance(self, duration: Fraction) -> None:
        """Run, and move `_time`. Call `_pause` several times a second of computing."""

    def reverse(self) -> None:
        """Negate every velocity, a piston's too. The clock keeps running forward."""
        self._reverse()
        if self._setup.pistons:
            self._timetable = self._timetable.turned(self._time)
            self._steer(turn=-1)

    @abstractmethod
    def _reverse(self) -> None: ...

    def displace(self, index: int, offset: ArrayLike) -> None:
        """Move one particle by `offset`. An illegal move raises ValueError and changes nothing."""
        count, dimensions = self._shape
        if not isinstance(index, int | np.integer) or not 0 <= index < count:
            raise ValueError(f"index must be a whole number from 0 to {count - 1}, not {index!r}")
        if len(shift := np.array(numbers(offset))) != dimensions:
            raise ValueError(f"offset must be {dimensions} finite numbers, not {offset!r}")
        if self._setup.obstacles:
            moved = displaced(self.state, int(index), shift)
            require_clear(moved, self._setup.obstacles, ENGINES[self.name].excludes_volume)
        self._displace(int(index), shift)

    @abstractmethod
    def _displace(self, index: int, offset: Floats) -> None: ...

    def log10_distances(self, other: Self) -> Floats:
        """The log10 of each particle's distance from the same particle in `other`.

        Distances are between nearest images, at the engine's precision. Equal positions give -inf.
        """
        mine = self.state
        apart = mine.positions - other.state.positions
        apart -= np.where(mine.periodic, mine.box * np.rint(apart / mine.box), 0.0)
        with np.errstate(divide="ignore"):
            return np.log10(np.hypot.reduce(apart, axis=1))

    @abstractmethod
    def _snapshot(self) -> Snapshot:
        """The entries for `_restore`, with `box` and `periodic`. Arrays need not be copies.

        The names are part of the stored format: see `migrations`.
        """

    @abstractmethod
    def _restore(self, snapshot: Snapshot) -> None:
        """Fill in an engine whose `__init__` has not run. It may keep the arrays."""

    def snapshot(self) -> Snapshot:
        """Everything needed to carry on bit for bit. Valid until the engine next changes."""
        clock = [str(self._time.numerator), str(self._time.denominator)]
        shared = {"format": FORMAT_VERSION, "engine": self.name, "shape": list(self._shape)}
        shared |= {"time": clock, "setup": self._setup.to_json(), "species": self._species}
        shared |= triangle_arrays(self._setup.obstacles)
        if self._boundaries is not None:
            shared |= self._boundaries.changing() | arrays_of(self._pair_law)
            shared |= {
                "gauge": self._start_scales._asdict(),
                "piston_clock": [self._timetable.direction, str(self._timetable.offset)],
            }
        if self._jam_watch is not None:
            shared["jam_watch"] = np.array(self._jam_watch.since)
        return self._snapshot() | shared

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot) -> Self:
        """The engine that gave `snapshot`. It may keep the arrays."""
        engine, snapshot = cls.__new__(cls), upgraded(snapshot)
        engine._setup = Setup.from_json(with_triangles(snapshot["setup"], snapshot))
        engine._shape = tuple(snapshot["shape"])
        engine._time = Fraction(*map(int, snapshot["time"]))
        engine._species = snapshot.get("species")
        if engine._species is not None:
            engine._species.flags.writeable = False
        if "gauge" in snapshot:
            scales = engine._start_scales = StartScales(**snapshot["gauge"])
            fresh, law = (
                new_boundaries(engine._setup, scales),
                new_pair_law(engine._setup, scales, 0),
            )
            engine._boundaries = fresh.restored(snapshot)
            engine._pair_law = law._replace(**{key: snapshot[key] for key in arrays_of(law)})
            direction, offset = snapshot["piston_clock"]
            engine._timetable = Timetable(direction, Fraction(offset))
        if "jam_watch" in snapshot:
            engine._jam_watch = JamWatch(0.0, np.empty(0))
            engine._jam_watch.since = snapshot["jam_watch"].tolist()
        engine._restore(snapshot)
        return engine

    def copy(self) -> Self:
        """An independent engine with the same future."""
        return self.from_snapshot(deepcopy(self.snapshot()))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint, from which `simcore.load` carries on bit for bit."""
        write_snapshot(path, self.snapshot())


def exact_time(engine: Engine) -> Fraction:
    """The engine's `time`, without rounding."""
    return engine._time


def advance_to(engine: Engine, end: Fraction, between_batches: Callable[[], None]) -> None:
    """Run up to the time `end`. The callback may take a snapshot, from which to finish the run."""
    engine._between_batches = between_batches
    try:
        engine.advance(end - engine._time)
    finally:
        engine._between_batches = None
