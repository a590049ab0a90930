"""Lubachevsky-Stillinger compression: particles grow while they collide."""

import math
from fractions import Fraction

import numpy as np

from simcore.engines.edmd.engine import EDMD
from simcore.engines.kernels.overlaps import require_no_overlap
from simcore.model.state import Floats, State

# Growth of a radius in the time that a thermal particle takes to travel it. The first is fast
# enough that spheres do not crystallise; the others are for small boxes, which jam early.
_RATES = (1e-2, 3e-3, 1e-3, 1e-3, 3e-4, 3e-4)
_QUICK_RATE = 0.1
_JAMMED = 1e-6  # growth during a round of collisions, relative to the growth that remains


class _GrowingGas(EDMD):
    """An EDMD whose radii are `size` times the final ones."""

    _may_list = False

    def __init__(self, state: State, radius: Floats) -> None:
        super().__init__(state)
        self._gas = self._gas._replace(radius=np.array(radius)[self._gas.plans["label"]])
        self._counters["size"] = float(np.min(state.radius / radius))
        self._rebuild_after = 2**30  # `grow` rebuilds often enough
        self._mean_square_speed = float(np.mean(state.velocities**2))

    def _run_a_while(self, end: float, most: int) -> bool:
        """Take up to `most` events, and say whether the time `end` has been reached."""
        while not (arrived := self._run_batch(end, most)) and self._last_check is not None:
            pass
        return arrived

    def grow(self, rate: float) -> bool:
        """Grow to full size, and say whether that was reached before the particles jammed."""
        speed = math.sqrt(self._mean_square_speed)
        self._growth = rate * speed / float(self._gas.radius.mean())
        while True:
            self._velocities[:] *= speed / math.sqrt(np.mean(self._velocities**2))
            before = self._counters["size"]
            if self._take_round():
                return True
            if self._counters["size"] - before < _JAMMED * (1 - before):
                self._counters["size"] *= 0.9
                return False

    def _take_round(self) -> bool:
        """Take a few events per particle, and say whether that has reached full size.

        Growth heats the gas, so the caller cools it between rounds.
        """
        assert self._growth is not None
        self._counters["epoch"] = self._counters["epoch_remainder"] = 0.0
        self._rebuild()
        end, last = (1 - self._counters["size"]) / self._growth, round_events(self._shape[0])
        while (left := last - int(self._counters["events"])) > 0:
            if self._run_a_while(end, min(left, 60_000)):
                self._time = Fraction(end)
                return True
        self._move_epoch(self._counters["now"])
        return False

    def grow_for(self, rounds: int, growth: float) -> tuple[State, float]:
        """See `grow_for`. `growth` is the rate of change of `size`."""
        self._growth, energy, motion = growth, self._kinetic_energy(), 0.0
        for _ in range(rounds):
            before = float(self._counters["size"])
            self._take_round()  # never to full size, at which the particles would fill the box
            duration = (float(self._counters["size"]) - before) / growth
            motion += duration * (energy + (heated := self._kinetic_energy()))
            self._velocities[:] *= math.sqrt(energy / heated)
        self._time = Fraction(0)
        self._counters["epoch"] = self._counters["epoch_remainder"] = 0.0
        state = self._state()
        radius = state.radius * self._counters["size"]
        grown = State.unchecked(
            state.positions, state.velocities, radius, state.box, state.mass, state.periodic
        )
        return grown, 1 + self.virial / motion

    def _kinetic_energy(self) -> float:
        return 0.5 * float(np.sum(self._gas.mass * np.sum(self._velocities**2, axis=1)))


def round_events(particles: int) -> int:
    """The events between two coolings."""
    return 15 * particles + 200


def grow_for(state: State, rate: float, rounds: int) -> tuple[State, float]:
    """The state after some `rounds` of growth, and the virial's compressibility factor in them.

    All radii grow in proportion, and the mean diameter at `rate` times the thermal speed.
    """
    full = state.radius / state.packing_fraction ** (1 / state.dimensions)  # which fill the box
    speed = math.sqrt(state.temperature / state.mass.mean())
    return _GrowingGas(state, full).grow_for(rounds, rate * speed / (2 * float(full.mean())))


def grow(state: State, radius: Floats, quickly: bool = False) -> State:
    """Grow the particles of `state`, all in proportion, to `radius`. Velocities are kept.

    `quickly` takes a tenth of the collisions, and suits a gas that is far from jamming.
    """
    stirred = state
    if not state.velocities.any():
        stirred = state.replace(
            velocities=np.random.default_rng(1).normal(size=state.positions.shape)
        )
    gas = _GrowingGas(stirred, np.broadcast_to(radius, len(state)))
    # A large gas jams at the same density every time, so it gets fewer tries.
    for rate in (_QUICK_RATE,) * quickly + _RATES[: 2 if len(state) > 2000 else None]:
        if gas.grow(rate):
            grown = gas.state.replace(velocities=state.velocities)
            require_no_overlap(grown)
            return grown
    wanted = state.replace(radius=radius).packing_fraction
    raise ValueError(
        f"the particles jam before they reach a packing fraction of {wanted:.4g}: "
        f"lower it, use more particles, or start from a crystal"
    )
