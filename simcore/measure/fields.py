"""Density, velocity, temperature and pressure on a grid, averaged over a steady state."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simcore.measure.journal import Memory, Values
from simcore.model.geometry import AXES, ball_volume
from simcore.model.setup import Setup
from simcore.model.state import Floats, State
from simcore.theory.scales import Scales

# What is summed in a cell. ENERGY is twice the kinetic, and FILLED the particles' own volume.
COUNT, MASS, ENERGY, FILLED, VIRIAL, MOMENTUM = range(6)
BATCHES = 16  # kept of each replicate. When they are full, neighbours merge


class Grid:
    """Cells that stretch with the box. Sums are [quantity, species, cell]."""

    def __init__(
        self, bins: Sequence[int], names: Sequence[str], scales: Scales, setup: Setup
    ) -> None:
        self.bins, self.names, self._scales, self._setup = tuple(bins), names, scales, setup
        self.shape = MOMENTUM + len(bins), max(len(names), 1), math.prod(bins)

    @cached_property
    def open_shares(self) -> Floats:
        """Of each cell, the part that no obstacle takes."""
        if not self._setup.obstacles:
            return np.ones(self.shape[2])
        from simcore.model.cutting import cut_grid

        shapes, scales = tuple(self._setup.obstacles.values()), self._scales
        cut = cut_grid(shapes, tuple(scales.box), tuple(scales.periodic), self.bins)
        return cut.by_cell(self.bins).ravel()

    def sums(self, state: State, virials: Floats) -> Floats:
        layers = np.minimum(state.positions * (self.bins / state.box), np.array(self.bins) - 1)
        places = np.ravel_multi_index(tuple(layers.astype(np.int64).T), self.bins)
        for number, name in enumerate(self.names):
            places += number * self.shape[2] * (state.species == name)
        momenta, own = state.mass * state.velocities.T, ball_volume(state.radius, len(self.bins))
        each = (
            None,
            state.mass,
            np.sum(momenta * state.velocities.T, axis=0),
            own,
            virials,
            *momenta,
        )
        rows = [np.bincount(places, values, math.prod(self.shape[1:])) for values in each]
        return np.reshape(rows, self.shape)

    def fields(self, sums: Floats, box: Floats) -> Values:
        """From mean `sums`: each is [species, cell], with the whole gas first.

        A species' temperature and pressure are in the frame of the whole gas's flow.
        """
        scales, dimensions = self._scales, len(self.bins)
        whole = sums.sum(axis=1, keepdims=True)
        sums = np.concatenate([whole, sums], axis=1) if self.names else whole
        shares = self.open_shares
        room = np.where(shares > 1e-9, shares, np.nan) * box.prod() / self.shape[2] / scales.weight
        with np.errstate(invalid="ignore", divide="ignore"):
            flow = np.nan_to_num(whole[MOMENTUM:] / whole[MASS])
            heat = sums[ENERGY] - np.sum(flow * (2 * sums[MOMENTUM:] - sums[MASS] * flow), axis=0)
            velocities = zip(AXES, sums[MOMENTUM:] / sums[MASS], strict=False)
            return {
                "density": sums[COUNT] / room,
                "packing": sums[FILLED] / room,
                **{f"velocity_{axis}": velocity for axis, velocity in velocities},
                "temperature": heat / (dimensions * sums[COUNT]),
                "pressure": (heat + sums[VIRIAL]) / (dimensions * room),
            }

    def centres(self, box: Floats) -> Values:
        places = (np.indices(self.bins).reshape(len(self.bins), -1).T + 0.5) * (box / self.bins)
        return dict(zip(AXES, places.T, strict=False))


class Gatherer:
    """One replicate's sums, in batches of blocks. Its methods are steps, on `memory`."""

    def __init__(self, sim: Any, memory: Memory, grid: Grid, hard: bool) -> None:
        self._sim, self._memory, self._grid, self._hard = sim, memory, grid, hard

    def begin_block(self) -> None:
        memory, sim = self._memory, self._sim
        if not memory:
            memory.update(sums=np.zeros((BATCHES, *self._grid.shape)), blocks=0, per_batch=1)
            memory["notes"] = np.zeros((BATCHES, 1 + len(self._grid.bins)))  # samples, and sides
            if hasattr(sim, "record_collisions"):
                sim.record_collisions()
        if memory["blocks"] == BATCHES * memory["per_batch"]:
            for name in ("sums", "notes"):
                merged = memory[name][::2] + memory[name][1::2]
                memory[name] = np.concatenate([merged, np.zeros_like(merged)])
            memory["per_batch"] = 2 * memory["per_batch"]
        memory["blocks"] = memory["blocks"] + 1

    def add(self, state: State, elapsed: float) -> None:
        """A sample, and the collisions in the time `elapsed` since the last."""
        memory = self._memory
        batch = (memory["blocks"] - 1) // memory["per_batch"]
        memory["sums"][batch] += self._grid.sums(state, self._virials(state) / elapsed)
        memory["notes"][batch] += 1, *state.box

    def _virials(self, state: State) -> Floats:
        """Each particle's share. It counts where the particle is now, one sample later."""
        if not hasattr(self._sim, "take_collisions"):
            return np.full(len(state), np.nan if self._hard else 0.0)
        log = self._sim.take_collisions()
        pairs = np.array([log["first"], log["second"]], np.int64)
        impulse = (1 + self._sim.setup.restitution) * log["normal_speed"]
        impulse /= (1 / state.mass[pairs]).sum(axis=0)
        return np.bincount(pairs.ravel(), np.tile(impulse, 2), len(state)) * state.radius

    def batches(self, discarded: int) -> Values:
        """Those that start after so many `discarded` blocks."""
        memory = self._memory
        first, end = (
            -(-int(count) // int(memory["per_batch"])) for count in (discarded, memory["blocks"])
        )
        return {name: memory[name][first:end] for name in ("sums", "notes")}


class Batches:
    """The steady batches of all the replicates, which are taken to be independent."""

    def __init__(self, grid: Grid, replicates: Sequence[Values]) -> None:
        self.grid = grid
        self._sums = np.concatenate([each["sums"] for each in replicates])
        self._samples, *sides = np.concatenate([each["notes"] for each in replicates]).T
        self.box = np.sum(sides, axis=1) / self._samples.sum()

    def estimate(self, derive: Callable[[Floats], Values]) -> Values:
        """Columns `x` and `x_error` for whatever `derive` makes of the mean sums, by jackknife."""
        total, samples, count = self._sums.sum(axis=0), self._samples.sum(), len(self._samples)
        values = derive(total / samples)
        first, second = dict.fromkeys(values, 0.0), dict.fromkeys(values, 0.0)
        for sums, taken in zip(self._sums, self._samples, strict=True):
            for name, value in derive((total - sums) / (samples - taken)).items():
                first[name] += (value - values[name]) / count
                second[name] += (value - values[name]) ** 2 / count
        columns: Values = {}
        for name, value in values.items():
            variance = np.maximum(second[name] - first[name] ** 2, 0.0) * (count - 1)
            columns |= {name: value, f"{name}_error": np.sqrt(variance)}
        return columns

    def table(self) -> Values:
        """A row for each species and cell. The whole gas has the empty name."""
        return {
            "species": np.array(["", *self.grid.names])[:, None],
            **self.grid.centres(self.box),
            **self.estimate(lambda sums: self.grid.fields(sums, self.box)),
        }
