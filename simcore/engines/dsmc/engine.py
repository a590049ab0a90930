"""The DSMC engine: its clock, and access to the gas between steps.

Step k collides at time (k + 1/2) `time_step`, in the middle of the interval that it stands for. The
table holds the gas as it was at the last collisions; a reading moves a copy on from there.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from time import perf_counter
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.engines.base import Engine
from simcore.engines.dsmc import layout, readings
from simcore.engines.dsmc.cells import Cells
from simcore.engines.dsmc.cut_cells import CutCells, is_driven, new_cut_cells
from simcore.engines.dsmc.density import EnskogData
from simcore.engines.dsmc.layout import GasTable
from simcore.engines.dsmc.mover import ENTERED, Mover
from simcore.engines.dsmc.openings import FOLLOW_EVERY
from simcore.engines.dsmc.options import PythonOptions
from simcore.engines.dsmc.regridding import SPARE, grid_with_vessels, regrid
from simcore.engines.dsmc.run_state import new_run, restored
from simcore.engines.dsmc.sampling import Sampling
from simcore.engines.dsmc.stepping import StepBatch, Stepper, fly_and_admit, new_mover
from simcore.engines.dsmc.threads import uninterrupted
from simcore.engines.dsmc.zones import RefinedGrid
from simcore.engines.kernels.boundaries import FIRST_OBSTACLE, Boundaries
from simcore.errors import PistonJamError
from simcore.model.faces import Vessel
from simcore.model.geometry import AXES
from simcore.model.profiles import Profiles, profiles
from simcore.model.setup import SetupArguments
from simcore.model.state import Floats, State, describe_row
from simcore.storage.checkpoints import Snapshot

NARROWEST = 0.01  # of the initial side, to which a piston without a stop compresses the box
SECONDS_PER_BATCH = 0.25  # between chances for Ctrl-C
CLOCK_ROUND_OFF = 1e-14  # relative; such as that of a duration computed as k * time_step
_CLOCK = ("steps", "pauses", "departure", "sampled_from", "followed_at")  # in a checkpoint


class DSMC(Engine):
    """Direct simulation Monte Carlo: points that collide at random with others in their cell.

    Each particle stands for `weight` real ones. `scheme` is "ntc" (no time counter) or "majorant"
    (majorant frequency). `cell_size`, a length, and `time_step` follow by default from the mean
    free path. `subcells` is a number per axis or "adaptive". The set-up is as for `EDMD`.
    Cells divide the `cell_axes`, such as "y", and by default all. If default cells would be too
    wide for the gas's gradients, they divide only the axes along which it varies; a steady flow
    with too few particles even for that is refused. `adapt_cells=False` keeps them, unchecked.
    In 3D, `omega` is the viscosity exponent, from 0.5 (hard spheres) to 1 (Maxwell molecules), and
    `alpha` the scattering exponent, from 0.5 to 2. Above `omega` 0.5 the radii hold at
    `reference_temperature`, by default that of the gas. Molecules with a `rotational_freedom` of 2
    or 3 relax their rotation in `rotational_collisions`. `vibrational_modes` are the quanta of
    their vibrations, which relax in `vibrational_collisions`. Each of those seven may map the
    state's species to their own values. `pairs={"a": {"b": {...}}}` gives an unlike pair its own
    `diameter`, `omega`, `alpha` or `reference_temperature`, in place of the means.
    A `planar` gas has no z coordinate. Nor has an `axisymmetric` one, whose y is the distance
    from the x axis. `threads` changes no result.
    `count_crossings` makes a bare box keep `crossings` too, at some cost in speed.
    In a `free_molecular` gas, particles meet only the surfaces.

    >>> rng = np.random.default_rng(1)
    >>> state = State(rng.uniform(0, 50, (2000, 3)), rng.normal(size=(2000, 3)), box=50.0)
    >>> sim = DSMC(state)
    >>> sim.advance(100.0)
    >>> round(sim.mean_free_path), round(2 * sim.collisions / len(state))
    (14, 11)
    """

    name = "dsmc"
    _volume: float | None = None  # for a dense gas: the volume of the box that its particles fill
    _adapted: Cells | None = None  # and the cells that resolve its gradients
    _reading: tuple[GasTable, Mover] | None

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
        omega: float | Mapping[str, float] = 0.5,
        alpha: float | Mapping[str, float] = 1.0,
        reference_temperature: float | Mapping[str, float | None] | None = None,
        rotational_freedom: int | Mapping[str, int] = 0,
        rotational_collisions: float | Mapping[str, float] = 5.0,
        rotational_temperature: float | None = None,
        vibrational_modes: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
        vibrational_collisions: float | Mapping[str, float] = 50.0,
        vibrational_temperature: float | None = None,
        pairs: Mapping[str, Mapping[str, Any]] | None = None,
        pair_diagnostics: bool = False,
        count_crossings: bool = False,
        sampling: Sampling | None = None,
        cell_axes: str | None = None,
        adapt_cells: bool = True,
        free_molecular: bool = False,
        **setup: Unpack[SetupArguments],
    ) -> None:
        super().__init__(state, seed=seed, **setup)
        self._start(state, PythonOptions.among(locals()))

    def _start(self, state: State, options: PythonOptions) -> None:
        setup, state = self._setup, state.with_shear(-self._setup.shear_rate)
        if setup.geometry.axisymmetric:
            state = readings.round_the_axis(state)
        self._run = run = new_run(state, setup, options, self._volume, self._adapted)
        self._steps = self._pauses = self._sampled_from = self._followed_at = 0
        self._departure = 0.0  # the time of the table, in steps
        walls_set_energy = (run.gas.rotation_row or run.gas.modes) and setup.temperatures
        if not setup.bare or len(run.crossings) or options.sampling or walls_set_energy:
            self._install(state, self.weight, len(run.tallies.wall_totals))
        if setup.exchanges_particles:
            self._species = self._spins = None
        self._attach()
        if Vessel.among(setup.walls):
            self.regrid(grid_with_vessels(run, setup), self.weight, options.sampling)

    def _attach(self) -> None:
        run, setup = self._run, self._setup
        self._mover = cuts = self._reading = None
        if self._boundaries is not None:
            self._mover = new_mover(run, setup, self._boundaries, self._start_scales.least_speed)
            volume, collides = math.prod(self._start_scales.box), run.model.candidate_rate > 0
            cuts = new_cut_cells(setup, run.box, run.grid, volume, collides)
        self._stepper = Stepper(run, self._mover, cuts, self._enskog_data(cuts))
        self._reader = layout.new_workers(1, blocks=1, subcells=False)[0]
        self._batch_steps = 0  # steps per batch; 0 until the kernels are ready

    def _enskog_data(self, cuts: CutCells | None) -> EnskogData | None:
        """The data for Enskog's collisions, or None for Boltzmann's."""
        return None

    def _snapshot(self) -> Snapshot:
        return self._run.snapshot() | {name: getattr(self, f"_{name}") for name in _CLOCK}

    def _restore(self, snapshot: Snapshot) -> None:
        self._run = restored(snapshot, self._setup)
        for name in _CLOCK:
            setattr(self, f"_{name}", snapshot.get(name, 0))
        self._attach()

    @property
    def weight(self) -> float:
        """The number of real particles that each simulated one stands for."""
        return self._run.numerics.weight

    @property
    def cell_size(self) -> float:
        """The largest width of a cell. Each divided axis has the fewest equal cells within it."""
        return self._run.numerics.cell_size

    @property
    def cells(self) -> tuple[int, ...]:
        """The number of cells along each axis."""
        return tuple(self._run.box.cells.tolist())

    @property
    def time_step(self) -> float:
        """The time between rounds of collisions."""
        return self._run.numerics.time_step

    @property
    def mean_free_path(self) -> float:
        """The mean free path at the start, at the mean density and cross-section."""
        return self._run.numerics.mean_free_path

    def _in_steps(self, time: Fraction) -> float:
        steps = float(time) / self.time_step
        if steps > 2**51:
            raise ValueError(f"duration is too long: it takes {steps:.3g} time steps")
        nearest = round(2 * steps) / 2
        return nearest if math.isclose(steps, nearest, rel_tol=CLOCK_ROUND_OFF) else steps

    def _batch(self, steps: int, arrival: float) -> StepBatch:
        """The next `steps` steps, with flights as long as from the table's time to `arrival`."""
        duration = (arrival - self._departure) * self.time_step
        key = self._run.numerics.key[0]
        arrivals = self._mover.inflow.most(duration) if self._mover else 0
        arrivals += self._mover.outgassing.most(duration) if self._mover else 0
        end, slots = self._steps + steps, self._run.slots
        return StepBatch(self._steps, end, duration, key, self._pauses, slots, arrivals)

    def _advance(self, duration: Fraction) -> None:
        """Run. Points never jam, so a piston gives up near the far wall: steps would not end."""
        jam = None
        for axis, piston in self._setup.pistons.items():
            if piston.driven and (velocity := self.piston_velocity[axis]) < 0:
                start = self._start_scales.box[axis]
                least = min(NARROWEST * start, (piston.stop_at or math.inf) / 2)
                least += self._setup.travel(f"{AXES[axis]}_low", self._first_box)[1]
                side = self._boundaries_now().high_faces["position"][axis]
                if (left := Fraction(max((least - side) / velocity, 0.0))) < duration:
                    duration, jam = left, (f"{AXES[axis]}_high", least)
        self._take_steps(self._time + duration)
        if jam:
            raise PistonJamError(self.time, *jam)

    def _take_steps(self, end: Fraction) -> None:
        self._reading = None
        due = math.floor(self._in_steps(end) + 0.5)
        while self._steps < due or self._batch_steps == 0:
            if self._batch_steps == 0:  # compiling takes seconds, so Ctrl-C is not put off for it
                self._stepper.prepare(self._batch(0, self._departure))
                self._batch_steps = 1
                continue
            whole = self._departure == self._steps - 0.5
            steps = min(self._batch_steps, due - self._steps) if whole else 1
            if self._run.openings.follows:
                steps = min(steps, self._followed_at + FOLLOW_EVERY - self._steps)
            batch = self._batch(steps, self._steps + 0.5)
            if batch.slots + batch.arrivals > self._run.gas.table.shape[1]:
                self._grow_table(batch.slots + batch.arrivals)
                continue
            started = perf_counter()
            with uninterrupted():
                self._steps, self._run.slots = self._stepper.run(batch)
                if self._mover:
                    self._run.entered = int(self._mover.counts[ENTERED])
                self._departure = self._steps - 0.5
                self._time = min(end, Fraction(self._departure * self.time_step))
                if self._run.openings.follows and self._steps == self._followed_at + FOLLOW_EVERY:
                    self._follow_gas()
            taken = self._steps - batch.first_step
            affordable = taken * SECONDS_PER_BATCH / max(perf_counter() - started, 1e-6)
            self._batch_steps = max(1, min(2 * self._batch_steps, int(affordable)))
            self._pause()
        self._time = end

    def _follow_gas(self) -> None:
        assert self._boundaries is not None
        impulse = self.weight * self._boundaries.given[:, FIRST_OBSTACLE:, :3].sum(axis=(0, 1))
        self._run.openings.follow(FOLLOW_EVERY * self.time_step, self.weight, impulse)
        self._followed_at = self._steps

    def _grow_table(self, slots: int) -> None:
        limits.require_at_most("particles (raise the weight)", slots, 2 * limits.PARTICLES)
        with uninterrupted():
            self._run.gas = layout.resized(self._run.gas, self._run.slots, int(SPARE * slots))
            self._attach()

    def _pieces(self, tally: Floats) -> Iterable[tuple[slice, Floats]]:
        """Copies of the table's columns as they are at `time`. Wall hits are added to `tally`."""
        if self._mover:
            return [(slice(None), self._moved()[0].table)]
        batch = self._batch(0, self._in_steps(self._time))
        return readings.moved_pieces(self._run, self._reader, batch, tally)

    def _moved(self) -> tuple[GasTable, Mover]:
        """Copies of the particles and the mover at `time`, cached until the next change."""
        assert self._mover is not None
        if self._reading is None:
            batch = self._batch(0, self._in_steps(self._time))
            self._reading = readings.moved_copies(self._run.gas, self._mover, self._reader, batch)
        return self._reading

    def _boundaries_now(self) -> Boundaries:
        return self._moved()[1].boundaries

    def _set_faces(self, faces: Boundaries) -> None:
        assert self._boundaries is not None
        with uninterrupted():
            self._synchronise()
            own, gas = self._boundaries, self._run.gas
            own.low_faces[:], own.high_faces[:] = faces.low_faces, faces.high_faces
            for places, low, high in zip(
                gas.table[: gas.axes], own.low_faces, own.high_faces, strict=False
            ):
                if not self._setup.exchanges_particles:  # whose vessels lie beyond the faces
                    np.clip(places, low["position"], high["position"], out=places)

    def _synchronise(self) -> None:
        """Bring the table to `time`, before a change to the gas."""
        run = self._run
        if self._mover:
            gas, mover = self._moved()
            run.crossings[:], self._reading = mover.crossings, None
            for name, array in self._mover.boundaries.changing().items():
                array[:] = getattr(mover.boundaries, name)
            if mover.is_open:
                run.gas, run.slots = gas, gas.table.shape[1]
                run.entered = int(mover.counts[ENTERED])
                self._attach()
            else:
                run.gas.table[:] = gas.table
        else:
            for slots, piece in self._pieces(run.tallies.wall_totals[0]):
                run.gas.table[:, slots] = piece
        self._departure = self._in_steps(self._time)
        self._pauses += 1

    @property
    def grid(self) -> RefinedGrid | None:
        """The refined grid, or None if the cells are uniform."""
        return self._run.grid

    def regrid(self, grid: RefinedGrid, weight: float, sampling: Sampling | None = None) -> None:
        """Carry an open flow over to a refined `grid`, and start its `sampling` afresh.

        `weight` and `time_step` then hold in a zone of scale 1. See `zones`.
        """
        if not self._setup.exchanges_particles or self._setup.gravity or is_driven(self._setup):
            raise ValueError(
                "a refined grid needs an open face, and no gravity, piston or schedule"
            )
        assert self._boundaries is not None
        with uninterrupted():
            self._synchronise()
            run, totals = self._run, self._given()
            random = np.random.default_rng([run.numerics.key[0], self._pauses])
            filling = regrid(run, grid, weight, sampling, random)
            given = np.zeros((len(run.tallies.pair_totals), *totals.shape))
            given[0], self._sampled_from = totals / weight, self._steps
            self._boundaries = self._boundaries._replace(given=given)
            self._start_scales = self._start_scales._replace(weight=weight)
            self._followed_at = self._steps
            self._attach()
            if filling:
                self._fill_vessels(grid, filling)

    def _fill_vessels(self, grid: RefinedGrid, most: int) -> None:
        """Let their gas arrive all over the empty vessels, in a time too short for it to move."""
        run, instant = self._run, 1e-12 * self.time_step
        self._grow_table(run.slots + most)
        assert self._mover is not None
        mover = self._mover._replace(inflow=run.openings.filling(grid, self.weight, instant))
        flight = self._batch(0, self._departure)._replace(duration=instant).first_flight()
        run.slots = fly_and_admit(run.gas, mover, self._reader, flight, run.slots)
        run.entered, self._pauses = int(mover.counts[ENTERED]), self._pauses + 1

    def _rows(self) -> Floats:
        """The table at `time`, with a row per particle. In a closed box they keep their order."""
        run = self._run
        if self._setup.exchanges_particles:
            return readings.in_the_box(run, self._moved()[0].table).T
        rows = np.empty(run.gas.table.shape[::-1])
        for slots, piece in self._pieces(np.zeros_like(run.tallies.wall_totals[0])):
            rows[run.gas.labels[layout.IDENTITY, slots]] = piece.T
        return rows

    def _state(self) -> State:
        box = self._run.box
        sides = self._boundaries_now().high_faces["position"] if self._mover else box.sides
        named = self._setup.exchanges_particles
        state = readings.state_of(self._run, self._rows(), sides, named=named)
        return state.with_shear(self._setup.shear_rate)

    @property
    def rotational_energy(self) -> Floats:
        """The rotational energy of each particle, in the order of `state`."""
        rows, row = self._rows(), self._run.gas.rotation_row
        return rows[:, row].copy() if row else np.zeros(len(rows))

    @property
    def vibrational_energy(self) -> Floats:
        """The energy of each particle's vibrations above their ground state, likewise."""
        gas = self._run.gas
        return np.asarray(self._rows()[:, gas.vibration_row :][:, : gas.modes].sum(axis=1))

    @property
    def crossings(self) -> NDArray[np.int64]:
        """Net passages through periodic boundaries: `positions + crossings * box` is unwrapped."""
        if self._setup.exchanges_particles or self._setup.shear_rate:
            raise AttributeError("under shear, or with an open face, crossings are not counted")
        if not self._run.box.periodic.any():
            return np.zeros(self._shape, np.int64)
        if not len(self._run.crossings):
            raise AttributeError("in a bare box, crossings need DSMC(..., count_crossings=True)")
        return self._moved()[1].crossings.astype(np.int64)

    @property
    def dissipated(self) -> float:
        return self.weight * float(self._run.tallies.pair_totals[:, layout.DISSIPATED].sum())

    def take_sums(self) -> dict[str, Floats]:
        """Return the sums that `sampling` has gathered since the last call, without the weight.

        `moments` is summed over samples. `notes` has the number of samples and the summed sides of
        the box. `collision_sums` has the collisions per unit time and their partners' distances,
        summed likewise. `loads` is what the surface patches received in the time `elapsed`.
        """
        steps, self._sampled_from = self._steps - self._sampled_from, self._steps
        return readings.taken_sums(self._run, steps)

    def triangle_sums(self) -> dict[str, Floats]:
        """The `sums` [triangle, side, column] over all meshes, up to the `time` of the last step.

        The columns are in `mesh_loads`. Side 0 sees the corners anticlockwise. `regrid` resets all.
        """
        time = np.array(self._departure * self.time_step)
        return {"sums": self._run.triangle_sums.scaled(self.weight), "time": time}

    def profiles(self, axis: int | str, bins: int) -> Profiles:
        """Density, velocity and temperature now, in `bins` slabs. Add samples with `+`."""
        return profiles(self.state, axis, bins, self.weight)

    def _given_to_walls(self) -> tuple[Floats, Floats]:
        tally = self._run.tallies.wall_totals.sum(axis=0)
        if not self._run.box.periodic.all():
            for _ in self._pieces(tally):
                pass
        tally *= self.weight
        return tally[:, :, : layout.ENERGY], tally[:, :, layout.ENERGY]

    @property
    def collisions(self) -> int:
        return self.diagnostics.accepted

    @property
    def virial(self) -> float:
        """The virial is 0 in Boltzmann's gas, unless `pair_diagnostics` measures it."""
        return self.weight * float(self._run.tallies.pair_totals[:, layout.VIRIAL].sum())

    @property
    def diagnostics(self) -> readings.Diagnostics:
        """The counts of candidates and collisions so far."""
        return readings.diagnostics_of(self._run)

    def _reverse(self) -> None:
        with uninterrupted():
            self._synchronise()
            gas = self._run.gas
            gas.table[gas.axes : gas.axes + gas.dimensions] *= -1

    def _displace(self, index: int, offset: Floats) -> None:
        state, run = DSMC._state(self), self._run
        sides, unwrapped = state.box, state.positions[index] + offset
        position = np.where(run.box.periodic, unwrapped % sides, unwrapped)
        if not np.all((position >= 0) & (position <= sides)):
            raise ValueError(f"the particle in {describe_row(index)} would be outside the box")
        slot = np.argmax(self._run.gas.labels[layout.IDENTITY] == index)
        with uninterrupted():
            self._synchronise()
            run.gas.table[: run.gas.axes, slot] = position[: run.gas.axes]
            if len(run.crossings):
                run.crossings[index] += np.rint((unwrapped - position) / sides).astype(np.int32)
