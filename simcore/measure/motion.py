"""How particles move in one window of time: displacements, velocities and free flights."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from simcore.measure.journal import Values
from simcore.model.state import Floats
from simcore.theory.scales import Scales

_FLIGHT_BINS = 40
_COLLISIONS_HELD = 100_000  # about the most in memory at once


def listing_time(scales: Scales) -> float:
    """How long an engine may run before its list of collisions is taken."""
    return 2 * _COLLISIONS_HELD * scales.collision_time / scales.particles


def choose_lags(scales: Scales, window: float) -> Floats:
    """From 0 to `window`: close together while velocities decay, and with window / 2 among them."""
    first = min(scales.collision_time / 8, scales.crossing_time / 8, window / 64)
    early = first * (np.geomspace(1, 1 + window / (8 * first), 28)[:-1] - 1) * 4
    return np.append(early, np.linspace(window / 2, window, 5))


def flight_edges(scales: Scales, window: float) -> Floats:
    return np.linspace(0, min(8 * scales.collision_time, window / 2), _FLIGHT_BINS + 1)


class Flights:
    """The times between one particle's successive collisions, within a window."""

    def __init__(self, scales: Scales, window: float) -> None:
        self._edges, self._window = flight_edges(scales, window), window
        self._latest = np.full(scales.particles, -np.inf)  # each particle's last collision
        self.rates = np.zeros(_FLIGHT_BINS)  # flights per unit time, in each bin of length
        self.total_rate = 0.0  # of any length

    def add(self, collisions: Values) -> None:
        particle = np.column_stack([collisions["first"], collisions["second"]]).ravel()
        order = np.argsort(particle, kind="stable")
        particle, ends = particle[order], np.repeat(collisions["time"], 2)[order]
        first = np.diff(particle, prepend=-1) != 0
        lengths = ends - np.where(first, self._latest[particle], np.roll(ends, 1))
        last = np.roll(first, -1)
        self._latest[particle[last]] = ends[last]
        lengths = lengths[lengths < self._edges[-1]]
        # A flight is seen whole only if it starts in the first (window - length) of the window.
        self.rates += np.histogram(lengths, self._edges, weights=1 / (self._window - lengths))[0]
        self.total_rate += len(particle) / self._window


class Paths:
    """How far particles have gone, through any periodic boundaries."""

    def __init__(self, sim: Any) -> None:
        self._sim = sim
        self.start = self.state = sim.state
        self._counted = hasattr(sim, "crossings")
        self._laps = self._first_laps = sim.crossings if self._counted else 0
        self.needs_short_steps = self.start.periodic.any() and not self._counted

    def update(self, elapsed: float) -> None:
        before, self.state = self.state, self._sim.state
        if self._counted:
            self._laps = self._sim.crossings
        elif self.needs_short_steps:  # take the image nearest to where the velocities lead
            led = before.positions + elapsed * (before.velocities + self.state.velocities) / 2
            laps = np.rint((led - self.state.positions) / before.box)
            self._laps = self._laps + before.periodic * laps

    def displacements(self) -> Floats:
        laps = self._laps - self._first_laps
        return self._without_drift(
            self.state.positions - self.start.positions + laps * self.start.box
        )

    def velocity_product(self) -> float:
        then, now = (self._without_drift(each.velocities) for each in (self.start, self.state))
        return float(np.mean(np.sum(then * now, axis=1)))

    def _without_drift(self, vectors: Floats) -> Floats:
        """A gas from a file may move as a whole along a periodic axis."""
        return vectors - self.start.periodic * np.average(vectors, 0, self.start.mass)


def follow(sim: Any, scales: Scales, lags: Floats) -> Values:
    """Run through `lags`, and give means over the particles at each."""
    paths, flights, longest = Paths(sim), None, math.inf
    if hasattr(sim, "record_collisions"):
        sim.record_collisions()
        flights, longest = Flights(scales, lags[-1]), listing_time(scales)
    if paths.needs_short_steps:
        longest = min(longest, scales.collision_time / 4)
    squares, products = [], []
    for wait in np.diff(lags, prepend=0):
        pieces = max(math.ceil(wait / longest), 1)
        for _ in range(pieces):
            sim.advance(Fraction(wait) / pieces)
            if flights:
                flights.add(sim.take_collisions())
            if paths.needs_short_steps:
                paths.update(wait / pieces)
        paths.update(0.0)
        squares.append(np.mean(paths.displacements() ** 2, axis=0))
        products.append(paths.velocity_product())
    values = {
        "square_displacement": np.sum(squares, axis=1),
        "periodic_square_displacement": np.sum(squares, axis=1, where=paths.start.periodic),
        "velocity_product": products,
    }
    return values | ({"rate": flights.rates, "total_rate": flights.total_rate} if flights else {})
