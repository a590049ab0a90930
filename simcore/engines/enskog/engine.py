"""The Enskog engine: DSMC with dense-gas collisions, in the box that centres can reach."""

import math

import numpy as np

from simcore.engines.dsmc import resolution
from simcore.engines.dsmc.adapting import adapted_cells, summarise_state
from simcore.engines.dsmc.cells import CellChoice
from simcore.engines.dsmc.cut_cells import CutCells
from simcore.engines.dsmc.density import MAPS, TRIAL, EnskogData
from simcore.engines.dsmc.engine import DSMC
from simcore.engines.dsmc.layout import ENERGY, GROUP
from simcore.engines.dsmc.options import PythonOptions
from simcore.engines.dsmc.sampling import SEPARATION_SUM
from simcore.engines.enskog import spec
from simcore.engines.kernels import boundaries
from simcore.engines.kernels.faces import FACE
from simcore.engines.kernels.fluxes import FLUXES
from simcore.engines.kernels.moments import VIRIAL
from simcore.model.geometry import CLOSE_PACKING, ball_volume
from simcore.model.state import Floats, State, describe_row
from simcore.storage.checkpoints import Snapshot
from simcore.theory.equations_of_state import rough_contact_value

_TABLE = 2048  # contact values
_DENSEST = 0.97  # of close packing, beyond which the contact value rises no further
_STRIP = 8  # times the reach of a collision, at least


class Enskog(DSMC):
    """DSMC for a dense gas of equal disks or spheres. Its `virial` is a real pressure.

    Partners are a diameter apart, and collide at a rate that is raised by the contact value at the
    local density. The options are those of `DSMC`, without sub-cells and soft molecules.
    In cells no wider than a radius, centres keep a radius from the walls and form layers there. In
    wider cells they fill the box, and a wall is a plane of symmetry.

    >>> from simcore import gas
    >>> sim = Enskog(gas(1000, packing_fraction=0.3, periodic=True))
    >>> sim.advance(200.0)
    >>> round(1 + sim.virial / (2 * 1000 * sim.time), 1)
    2.1
    """

    name = "enskog"

    def _start(self, state: State, options: PythonOptions) -> None:
        """Choose the cells first, since they decide how near a wall the centres can get."""
        spec.require_plain(dict(options))
        peculiar = state.with_shear(-self._setup.shear_rate)
        gas = summarise_state(peculiar, options.weight, self._setup.periodic, False)
        spec.require_fluid(gas := gas._replace(packing=state.packing_fraction * gas.weight))
        spec.require_room(gas, self._setup)
        gas = gas._replace(cell_axes=resolution.axis_numbers(options.cell_axes, state.dimensions))
        if options.adapt_cells and options.cell_size is None:
            choice = CellChoice(
                gas, self._setup, scheme=options.scheme, time_step=options.time_step
            )
            self._adapted = adapted_cells(peculiar, choice)
        width = self._adapted.size if self._adapted else options.cell_size
        self._margin = gas.radius * ~state.periodic * spec.resolves_layers(gas, width)
        self._volume, self._sides = state.volume, state.box
        self._transfers = np.zeros((0, FLUXES))
        super()._start(self._inner(state), options)
        if not self._adapted and (warning := spec.noise_warning(gas, self._setup, self.cell_size)):
            resolution.warn_coarse(warning)

    def _inner(self, state: State) -> State:
        if not self._margin.any():
            return state
        positions, sides = state.positions - self._margin, state.box - 2 * self._margin
        slack = 1e-9 * self._margin.max()
        if (outside := ((positions < -slack) | (positions > sides + slack)).any(axis=1)).any():
            row = describe_row(int(outside.argmax()))
            raise ValueError(f"the particle in {row} overlaps a wall, in cells that resolve that")
        return state.replace(positions=np.clip(positions, 0, sides), box=sides)

    def _enskog_data(self, cuts: CutCells | None) -> EnskogData:
        run = self._run
        box, diameter, dimensions = run.box, 2 * run.gas.radius, run.gas.dimensions
        setup, faces = self._setup, self._boundaries
        moves = faces is not None and bool(setup.moving_faces or setup.shear_rate)
        first = np.array(self._start_scales.box) if moves else box.sides
        widths, mirrors = first / box.cells, not self._margin.any()
        squeeze = np.minimum(np.array(setup.narrowest(self._sides.tolist())) / self._sides, 1.0)
        alone = (box.cells == 1) & (box.periodic | mirrors)  # all that is around it is itself
        reach = np.where(alone, 0, np.ceil(diameter / (widths * squeeze))).astype(np.int64)
        half = diameter * math.sqrt(3 / (dimensions + 2)) / widths[:, None]
        cells_apart = np.arange(reach.max() + 1)
        smoothing = _overlap(cells_apart + half) - _overlap(cells_apart - half)
        smoothing = np.where(alone[:, None], 1.0, smoothing / (2 * half))

        packings = np.linspace(0, _DENSEST * CLOSE_PACKING[dimensions], _TABLE)
        each = run.numerics.weight * ball_volume(diameter / 2, dimensions) / widths.prod()
        axis = int(np.argmax(box.cells > 1))
        strips = box.cells[axis] // (_STRIP * max(reach[axis], 1))
        pairs = min(len(run.tallies.pair_totals), strips) // 2
        layers = np.linspace(0, box.cells[axis], 2 * pairs + 1 if pairs > 1 else 2).astype(np.int64)
        if not len(self._transfers):
            self._transfers = np.zeros((len(layers) - 1, FLUXES))
        return EnskogData(
            time_step=run.numerics.time_step,
            radius=run.gas.radius,
            mirrors=mirrors,
            contact=np.array([rough_contact_value(it, dimensions) for it in packings.tolist()]),
            steps_per_particle=float(each / packings[1]),
            smoothing=smoothing,
            reach=reach,
            strips=layers * box.cells[axis + 1 :].prod(),
            maps=np.zeros((MAPS, box.cells.prod())),
            fastest=np.zeros(1),
            trials=np.zeros((len(layers) - 1, GROUP), TRIAL),
            tallies=run.tallies,
            transfers=self._transfers,
            volume_ratio=cuts.volume_ratio if cuts and moves else np.zeros(0),
            low_faces=faces.low_faces if faces and moves else np.zeros(0, FACE),
            high_faces=faces.high_faces if faces and moves else np.zeros(0, FACE),
            virial_tensor=self._pair_law.virial_tensor if setup.shear_rate else np.zeros((0, 3)),
        )

    @property
    def _hidden_sides(self) -> Floats:
        return 2 * self._margin

    def _state(self) -> State:
        inner = super()._state()
        if not self._margin.any():
            return inner
        motion = inner.positions + self._margin, inner.velocities
        sides = inner.box + self._hidden_sides if self._setup.moving_faces else self._sides
        return State.unchecked(*motion, inner.radius, sides, inner.mass, inner.periodic)

    def _given(self) -> Floats:
        """The surface tallies, with the impulses of collisions across planes of symmetry."""
        given, pushed = super()._given(), self._run.tallies.wall_totals.sum(axis=0)
        dimensions = len(pushed)
        if self._boundaries is not None:
            given[: 2 * dimensions, :dimensions] += self.weight * np.vstack(pushed)[:, :dimensions]
            work = self.weight * pushed[..., ENERGY].reshape(-1, 1)
            given[: 2 * dimensions, [boundaries.ENERGY, boundaries.WORK]] += work
        return given

    def take_sums(self) -> dict[str, Floats]:
        """Return DSMC's sums, with the virial among the moments, and the fluxes `transferred`.

        The fluxes are those of collisions in sampled steps, in the order of `EDMD.fluxes`. The bins
        divide the box that centres can reach. Partner distances are NaN.
        """
        sums, gas = super().take_sums(), self._run.gas
        pushes = sums["collision_sums"][:, SEPARATION_SUM] / self.time_step
        sums["moments"][:, 0, VIRIAL] = 2 * gas.radius * gas.mass * pushes
        sums["collision_sums"][:, SEPARATION_SUM] = np.nan
        sums["transferred"] = self._transfers.sum(axis=0)
        self._transfers[:] = 0
        return sums

    def _snapshot(self) -> Snapshot:
        own = {"margin": self._margin, "outer_box": self._sides, "transferred": self._transfers}
        return super()._snapshot() | own

    def _restore(self, snapshot: Snapshot) -> None:
        self._margin, self._sides = snapshot["margin"], snapshot["outer_box"]
        self._transfers = snapshot["transferred"]
        super()._restore(snapshot)


def _overlap(end: Floats) -> Floats:
    """The chance that one random point of a cell is less than `end` cells beyond another."""
    end = np.clip(end, -1, 1)
    return 0.5 + end - end * np.abs(end) / 2
