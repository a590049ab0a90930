"""The DSMC engine: its clock, and the reading and changing of the gas between steps.

Step k collides at time (k + 1/2) `time_step`, in the middle of the interval that it stands for.
The table holds the gas as it was at the last collisions; a reading flies a copy on from there.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.base import Engine
from simcore.engines.dsmc import layout, options, resolution
from simcore.engines.dsmc.flight import coast
from simcore.engines.dsmc.interrupts import uninterrupted
from simcore.engines.dsmc.layout import Box, Model, Tallies
from simcore.engines.dsmc.rooms import new_rooms
from simcore.engines.dsmc.spec import SPEC, Options
from simcore.engines.dsmc.stepping import Leg, Stepper, step_keys
from simcore.engines.dsmc.survey import outline_of
from simcore.engines.dsmc.team import new_arrivals
from simcore.engines.dsmc.tracing import Course, finish, new_course, trace_block
from simcore.engines.kernels.apparatus import Apparatus
from simcore.engines.kernels.random import new_stream
from simcore.engines.kernels.walls import wall_table
from simcore.errors import PistonJamError
from simcore.model.geometry import AXES
from simcore.model.obstacles import Obstacle
from simcore.model.profiles import Profiles, profiles
from simcore.model.state import Floats, State, describe_row
from simcore.model.surfaces import Piston, Wall
from simcore.storage.checkpoints import Snapshot
from simcore.theory import kinetic

NARROWEST = 0.01  # of its first side, to which a piston without a stop compresses the box
PIECE = 16_384  # particles copied at a time for a reading
SECONDS_PER_LEG = 0.25  # between chances for Ctrl-C
CLOCK_ROUND_OFF = 1e-14  # relative; such as that of a duration computed as k * time_step
# The names under which a checkpoint holds the fields of the model.
_STORED_MODEL = {
    "candidate_rate": "rate",
    "poisson_candidates": "poisson",
    "subcells": "subcells",
    "cell_error": "cell_error",
    "omega": "omega",
    "alpha": "alpha",
    "reference_temperature": "temperature",
}


class _Settings(NamedTuple):
    """What the kernels need not know. A checkpoint holds it under these names."""

    weight: float
    cell_size: float
    time_step: float
    mean_free_path: float
    threads: int
    key: layout.Stream


class Diagnostics(NamedTuple):
    """Totals so far, in simulated collisions. The last two need `pair_diagnostics=True`."""

    candidates: int
    accepted: int
    majorant_overruns: int  # pairs that an earlier collision had sped past their cell's bound
    repeated_pairs: int | None  # collisions of two particles that had last met each other
    mean_partner_distance: float | None  # NaN until the first collision


class DSMC(Engine):
    """Direct simulation Monte Carlo: points that collide at random with others in their cell.

    Each particle stands for `weight` real ones. `scheme` is "ntc" (no time counter) or "majorant"
    (majorant frequency). `cell_size`, a length, and `time_step` follow by default from the mean
    free path. `subcells` is a number per axis or "adaptive". The set-up is as for `EDMD`.
    In 3D, `omega` is the viscosity exponent, from 0.5 (hard spheres) to 1 (Maxwell molecules), and
    `alpha` the scattering exponent, from 1 (isotropic) to 2. Above `omega` 0.5 the radii hold at
    `reference_temperature`, by default that of the gas. `threads` never changes a result.
    `count_crossings` makes a bare box keep `crossings` too, at some cost in speed.

    >>> rng = np.random.default_rng(1)
    >>> state = State(rng.uniform(0, 50, (2000, 3)), rng.normal(size=(2000, 3)), box=50.0)
    >>> sim = DSMC(state)
    >>> sim.advance(100.0)
    >>> round(sim.mean_free_path), round(2 * sim.collisions / len(state))
    (14, 11)
    """

    name = "dsmc"
    _crossings: Any
    _reading: tuple[Floats, Course] | None

    def __init__(
        self,
        state: State,
        scheme: str = "ntc",
        weight: float = 1.0,
        cell_size: float | None = None,
        time_step: float | None = None,
        subcells: int | str | None = None,
        seed: int = 1,
        threads: int = 1,
        *,
        walls: Mapping[str, Wall | Piston] | None = None,
        gravity: Sequence[float] | None = None,
        restitution: float = 1.0,
        obstacles: Mapping[str, Obstacle] | None = None,
        omega: float = 0.5,
        alpha: float = 1.0,
        reference_temperature: float | None = None,
        pair_diagnostics: bool = False,
        count_crossings: bool = False,
    ) -> None:
        super().__init__(
            state, walls=walls, gravity=gravity, restitution=restitution, obstacles=obstacles
        )
        count, dimensions = self._shape
        scheme, threads = options.scheme(scheme), options.threads(threads)
        weight, parts = options.positive("weight", weight), options.subcells(subcells)
        omega = options.exponent("omega", omega, 0.5, 1.0, dimensions)
        alpha = options.exponent("alpha", alpha, 1.0, 2.0, dimensions)
        SPEC.check_setup(Options.model_construct(omega=omega), self._setup)
        key, wall_rows = new_stream(seed), wall_table(self._setup, dimensions)
        outline = outline_of(state, weight)
        reference = options.reference_temperature(reference_temperature, omega)
        temperature = reference or outline.thermal_temperature
        if omega != 0.5 and temperature == 0:
            raise ValueError(
                "omega above 0.5 needs a reference_temperature, as this gas has no thermal motion"
            )

        demands = resolution.demands_of(outline, self._setup, omega, reference)
        if cell_size is None:
            cell_size = resolution.default_cell_size(demands)
        else:
            cell_size = options.positive("cell_size", cell_size)
            resolution.check_cell_size(demands, cell_size, parts)
        if time_step is None:
            time_step = resolution.default_time_step(demands)
        else:
            time_step = options.positive("time_step", time_step)
            resolution.check_time_step(demands, time_step)
        grid = resolution.grid_of(outline, cell_size, parts)
        cells, divided = np.array(grid.cells, np.int64), np.array(grid.divided)

        # A particle that has yet to collide is its own last partner.
        labels = np.tile(np.arange(count, dtype=np.uint32), (2 if pair_diagnostics else 1, 1))
        self._gas = gas = layout.new_gas(
            state.positions.T, state.velocities.T, state.mass, state.radius, labels
        )
        # The gamma function keeps the collision rate at `temperature` that of hard spheres.
        section = kinetic.cross_section(gas.radius, dimensions) / math.gamma(2.5 - omega)
        rate = weight * section * time_step * int(cells.prod()) / state.volume
        cell_error = resolution.error_to_remove(demands, grid)
        self._model = Model(
            rate,
            scheme == "majorant",
            parts,
            cell_error,
            omega,
            alpha,
            temperature,
            self._setup.restitution,
        )
        self._box = Box(np.array(state.box), np.array(state.periodic), wall_rows, cells, divided)
        self._tallies = layout.new_tallies(count, dimensions)
        self._settings = _Settings(weight, cell_size, time_step, demands.free_path, threads, key)
        self._steps = self._pauses = 0
        self._departure = 0.0  # the time of the table, in steps
        self._crossings = None
        if not self._setup.bare or (count_crossings and state.periodic.any()):
            self._install(state, weight, len(self._tallies.wall_totals))
            self._crossings = np.zeros((count * state.periodic.any(), dimensions), np.int32)
        self._attach()

    def _attach(self) -> None:
        course = rooms = self._reading = None
        if self._apparatus is not None:
            course = self._course(self._apparatus, self._crossings)
            rooms = new_rooms(self._setup, self._box, math.prod(self._gauge.box))
        self._stepper = Stepper(
            self._gas, self._box, self._model, self._tallies, self._settings.threads, course, rooms
        )
        self._reader = layout.new_worker(0, new_arrivals(1), blocks=1, subcells=False)
        self._stride = 0  # steps per leg; 0 until the kernels are ready

    def _course(self, apparatus: Apparatus, crossings: Any) -> Course:
        return new_course(apparatus, crossings, self._shape[0], bool(self._setup.pistons))

    def _snapshot(self) -> Snapshot:
        gas, box, dimensions = self._gas, self._box, self._shape[1]
        diagnosed = len(gas.labels) > layout.LAST_PARTNER
        return {
            "box": box.sides,
            "periodic": box.periodic,
            "cells": box.cells,
            "divided": box.divided,
            "positions": gas.table[:dimensions],
            "velocities": gas.table[dimensions : 2 * dimensions],
            "mass": gas.table[layout.MASS] if gas.mixed else gas.mass,
            "radius": gas.table[layout.RADIUS] if gas.mixed else gas.radius,
            "particle": gas.labels[layout.IDENTITY],
            "last_partner": gas.labels[layout.LAST_PARTNER] if diagnosed else None,
            **{name: getattr(self._model, field) for name, field in _STORED_MODEL.items()},
            "wall_totals": self._tallies.wall_totals,
            "pair_totals": self._tallies.pair_totals,
            **self._settings._asdict(),
            "steps": self._steps,
            "pauses": self._pauses,
            "departure": self._departure,
            "crossings": self._crossings,
        }

    def _restore(self, snapshot: Snapshot) -> None:
        rows = [snapshot["particle"], snapshot["last_partner"]]
        labels = np.stack([row for row in rows if row is not None])
        self._gas = layout.new_gas(
            snapshot["positions"],
            snapshot["velocities"],
            snapshot["mass"],
            snapshot["radius"],
            labels,
        )
        walls = wall_table(self._setup, self._shape[1])
        self._box = Box(
            snapshot["box"], snapshot["periodic"], walls, snapshot["cells"], snapshot["divided"]
        )
        self._model = Model(
            **{field: snapshot[name] for name, field in _STORED_MODEL.items()},
            restitution=self._setup.restitution,
        )
        self._tallies = Tallies(snapshot["wall_totals"], snapshot["pair_totals"])
        self._settings = _Settings(*(snapshot[name] for name in _Settings._fields))
        self._steps, self._pauses = snapshot["steps"], snapshot["pauses"]
        self._departure = snapshot["departure"]
        self._crossings = snapshot.get("crossings")
        self._attach()

    @property
    def weight(self) -> float:
        """The number of real particles that each simulated one stands for."""
        return self._settings.weight

    @property
    def cell_size(self) -> float:
        """No cell is wider than this length. Each axis has the fewest equal cells that fit it."""
        return self._settings.cell_size

    @property
    def time_step(self) -> float:
        """The time between rounds of collisions."""
        return self._settings.time_step

    @property
    def mean_free_path(self) -> float:
        """That of the gas spread evenly, at the start, with the mean cross-section of all pairs."""
        return self._settings.mean_free_path

    def _in_steps(self, time: Fraction) -> float:
        steps = float(time) / self.time_step
        if steps > 2**51:
            raise ValueError(f"duration is too long: it takes {steps:.3g} time steps")
        nearest = round(2 * steps) / 2
        return nearest if math.isclose(steps, nearest, rel_tol=CLOCK_ROUND_OFF) else steps

    def _leg(self, steps: int, arrival: float) -> Leg:
        """The next `steps` steps, with flights as long as from the table's time to `arrival`."""
        duration = (arrival - self._departure) * self.time_step
        key = self._settings.key[0]
        return Leg(self._steps, self._steps + steps, duration, key, self._pauses)

    def _advance(self, duration: Fraction) -> None:
        """Points never jam, but the steps would not end. So a piston gives up near the far wall."""
        jam = None
        for axis, piston in self._setup.pistons.items():
            if piston.driven and (velocity := self.piston_velocity[axis]) < 0:
                least = min(NARROWEST * self._gauge.box[axis], (piston.stop_at or math.inf) / 2)
                side = self._apparatus_now().high_faces["position"][axis]
                if (left := Fraction(max((least - side) / velocity, 0.0))) < duration:
                    duration, jam = left, (f"{AXES[axis]}_high", least)
        self._take_steps(self._time + duration)
        if jam:
            raise PistonJamError(self.time, *jam)

    def _take_steps(self, end: Fraction) -> None:
        self._reading = None
        due = math.floor(self._in_steps(end) + 0.5)
        if self._stride == 0:  # compiling takes seconds, so Ctrl-C is not put off for it
            self._stepper.prepare(self._leg(0, self._departure))
            self._stride = 1
        while self._steps < due:
            whole = self._departure == self._steps - 0.5
            leg = self._leg(min(self._stride, due - self._steps) if whole else 1, self._steps + 0.5)
            started = perf_counter()
            with uninterrupted():
                self._stepper.run(leg)
                self._steps = leg.end_step
                self._departure = self._steps - 0.5
                self._time = min(end, Fraction(self._departure * self.time_step))
            taken = self._steps - leg.first_step
            affordable = taken * SECONDS_PER_LEG / max(perf_counter() - started, 1e-6)
            self._stride = max(1, min(2 * self._stride, int(affordable)))
        self._time = end

    def _pieces(self, tally: Floats) -> Iterator[tuple[slice, Floats]]:
        """Copies of the table's columns as they are at `time`. Adds wall hits to `tally`."""
        if self._apparatus is not None:
            yield slice(None), self._traced()[0]
            return
        leg = self._leg(0, self._in_steps(self._time))
        for first in range(0, self._shape[0], PIECE):
            slots = slice(first, first + PIECE)
            piece = self._gas.table[:, slots].copy()
            if leg.duration > 0:
                key = np.uint64(step_keys(leg, self._steps)[0])
                gas = self._gas._replace(table=piece)
                coast(gas, self._box, self._reader, first, leg.duration, key, tally)
            yield slots, piece

    def _traced(self) -> tuple[Floats, Course]:
        """Copies of the table and the course, as they are at `time`. They serve until a change."""
        assert self._apparatus is not None
        if self._reading is None:
            gas = self._gas._replace(table=self._gas.table.copy())
            course = self._course(self._apparatus.copy(), np.copy(self._crossings))
            leg, stream = self._leg(0, self._in_steps(self._time)), self._reader.stream
            if leg.duration > 0:
                flight = stream, leg.duration, np.uint64(step_keys(leg, self._steps)[0])
                trace_block(gas, course, *flight, 0, 0, self._shape[0])
                finish(gas, course, *flight)
            self._reading = gas.table, course
        return self._reading

    def _apparatus_now(self) -> Apparatus:
        return self._traced()[1].apparatus

    def _move_pistons(self, positions: Floats, velocities: Floats) -> None:
        assert self._apparatus is not None
        with uninterrupted():
            self._catch_up()
            faces = self._apparatus.high_faces
            faces["position"], faces["velocity"] = positions, velocities
            for places, side in zip(self._gas.table, positions, strict=False):
                np.minimum(places, side, out=places)

    def _catch_up(self) -> None:
        """Bring the table to `time`, before a change to the gas."""
        for slots, piece in self._pieces(self._tallies.wall_totals[0]):
            self._gas.table[:, slots] = piece
        if self._apparatus is not None and self._crossings is not None:
            course = self._traced()[1]
            self._crossings[:], self._reading = course.crossings, None
            for name, array in self._apparatus.changing().items():
                array[:] = getattr(course.apparatus, name)
        self._departure = self._in_steps(self._time)
        self._pauses += 1

    def _state(self) -> State:
        gas, dimensions = self._gas, self._gas.dimensions
        rows = np.empty(gas.table.shape[::-1])
        for slots, piece in self._pieces(np.zeros_like(self._tallies.wall_totals[0])):
            rows[gas.labels[layout.IDENTITY, slots]] = piece.T
        return State(
            positions=rows[:, :dimensions],
            velocities=rows[:, dimensions : 2 * dimensions],
            radius=rows[:, layout.RADIUS] if gas.mixed else gas.radius,
            mass=rows[:, layout.MASS] if gas.mixed else gas.mass,
            box=self._apparatus_now().high_faces["position"]
            if self._apparatus
            else self._box.sides,
            periodic=self._box.periodic,
        )

    @property
    def crossings(self) -> NDArray[np.int64]:
        """Net passages through periodic boundaries: `positions + crossings * box` is unwrapped."""
        if not self._box.periodic.any():
            return np.zeros(self._shape, np.int64)
        if self._apparatus is None:
            raise AttributeError("in a bare box, crossings need DSMC(..., count_crossings=True)")
        return self._traced()[1].crossings.astype(np.int64)

    @property
    def dissipated(self) -> float:
        return self.weight * float(self._tallies.pair_totals[:, layout.DISSIPATED].sum())

    def profiles(self, axis: int | str, bins: int) -> Profiles:
        """Density, velocity and temperature now, in `bins` slabs. Add samples with `+`."""
        return profiles(self.state, axis, bins, self.weight)

    def _given_to_walls(self) -> tuple[Floats, Floats]:
        tally = self._tallies.wall_totals.sum(axis=0)
        if not self._box.periodic.all():
            for _ in self._pieces(tally):
                pass
        tally *= self.weight
        return tally[:, :, : layout.ENERGY], tally[:, :, layout.ENERGY]

    @property
    def collisions(self) -> int:
        return self.diagnostics.accepted

    @property
    def virial(self) -> float:
        """0, as partners meet at a point in Boltzmann's gas. `pair_diagnostics` measures it."""
        return self.weight * float(self._tallies.pair_totals[:, layout.VIRIAL].sum())

    @property
    def diagnostics(self) -> Diagnostics:
        """How the choice of pairs has gone so far."""
        totals = self._tallies.pair_totals.sum(axis=0).tolist()
        accepted, repeats, distance = int(totals[layout.ACCEPTED]), None, None
        if len(self._gas.labels) > layout.LAST_PARTNER:
            repeats = int(totals[layout.REPEATS])
            distance = totals[layout.DISTANCE] / accepted if accepted else math.nan
        candidates, overruns = int(totals[layout.CANDIDATES]), int(totals[layout.OVERRUNS])
        return Diagnostics(candidates, accepted, overruns, repeats, distance)

    def _reverse(self) -> None:
        dimensions = self._gas.dimensions
        with uninterrupted():
            self._catch_up()
            self._gas.table[dimensions : 2 * dimensions] *= -1

    def _displace(self, index: int, offset: Floats) -> None:
        state = self.state
        sides, unwrapped = state.box, state.positions[index] + offset
        position = np.where(self._box.periodic, unwrapped % sides, unwrapped)
        if not np.all((position >= 0) & (position <= sides)):
            raise ValueError(f"the particle in {describe_row(index)} would be outside the box")
        slot = np.argmax(self._gas.labels[layout.IDENTITY] == index)
        with uninterrupted():
            self._catch_up()
            self._gas.table[: len(sides), slot] = position
            if self._crossings is not None and len(self._crossings):
                self._crossings[index] += np.rint((unwrapped - position) / sides).astype(np.int32)
