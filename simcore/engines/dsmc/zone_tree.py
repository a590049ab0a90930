"""The zones of a refined grid: the leaves of a quadtree or an octree over equal root zones.

A point's zone is found with two loads, as each root has a table as fine as its smallest zone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.obstacles import triple
from simcore.engines.kernels.vectors import Vector
from simcore.model.bodies.primitives import Indices, enumerate_ragged
from simcore.model.state import Floats

# By the number of axes that are divided: about how many roots there are, and the most levels.
ROOTS = {1: 32, 2: 400, 3: 200}
DEEPEST = {1: 16, 2: 10, 3: 6}
# A root's first entry in the table, and the number of entries along each axis.
ROOT = np.dtype([(name, "f8") for name in ("first", "x", "y", "z")])
_NEVER = max(DEEPEST.values())  # the lag of an axis that is not divided
_FLIGHTS_ACROSS = 4
_BELOW_ONE = 1 - 2.0**-50


class ZoneLookup(NamedTuple):
    """The tables from which kernels find the zone of a point."""

    counts: Vector  # of roots
    per_length: Vector
    below: Vector  # the roots before the box's corner
    roots: NDArray[Any]
    entries: NDArray[np.uint32]


@inline
def zone_at(lookup: ZoneLookup, place: Vector, deep: bool) -> np.uint32:
    """The zone nearest to `place`, whose z counts if `deep`. NaN counts as 0."""
    counts = lookup.counts
    (i, x), (j, y) = _in_root(lookup, place, 0), _in_root(lookup, place, 1)
    number, z = i * counts[1] + j, 0.0
    if deep:
        k, z = _in_root(lookup, place, 2)
        number = number * counts[2] + k
    root = lookup.roots[np.uint32(np.int32(number))]
    entry = np.floor(x * root.x) * root.y + np.floor(y * root.y)
    if deep:
        entry = entry * root.z + np.floor(z * root.z)
    return lookup.entries[np.uint64(np.int64(root.first + entry))]


@inline
def _in_root(lookup: ZoneLookup, place: Vector, axis: int) -> tuple[float, float]:
    """The number of the root along an axis, and the share of its width that is before `place`."""
    scaled = place[axis] * lookup.per_length[axis] + lookup.below[axis]
    most = lookup.counts[axis] * _BELOW_ONE
    scaled = scaled if scaled > 0.0 else 0.0
    scaled = scaled if scaled < most else most
    return np.floor(scaled), scaled - np.floor(scaled)


@kernel
def _find_zones(lookup: ZoneLookup, places: Floats, found: Indices) -> None:
    for k in range(len(found)):
        found[k] = zone_at(lookup, (places[0, k], places[1, k], places[-1, k]), len(places) == 3)


@kernel
def _fill_entries(lookup: ZoneLookup, root_of: Indices, low: Indices, high: Indices) -> None:
    for zone in range(len(root_of)):
        root = lookup.roots[root_of[zone]]
        for i in range(low[zone, 0], high[zone, 0]):
            for j in range(low[zone, 1], high[zone, 1]):
                first = int(root.first + (i * root.y + j) * root.z)
                for k in range(low[zone, 2], high[zone, 2]):
                    lookup.entries[first + k] = zone


@dataclass(frozen=True)
class ZoneTree:
    """Zones that fill a box and its margins. Arrays are by zone, by axis (three), or by both."""

    sides: Floats
    roots: Indices  # along each axis
    lags: Indices  # the levels that pass before an axis is first halved
    levels: Indices
    indices: Indices  # of each zone, among all that its level could have. 0 is at the corner
    margins: Indices  # [side, axis]: further roots beyond the box, which hold its vessels

    @classmethod
    def of_roots(
        cls, box: Sequence[float], divided: Sequence[int], margin: float = 0.0, flight: float = 0.0
    ) -> Self:
        """Nearly cubic roots along the `divided` axes. The other axes stay whole at any level.

        About such a `margin` will be added to the box. Crossing a zone takes time, so roots are
        wider than a typical `flight`, where there is room.
        """
        sides, cut = np.array(triple(box, 1.0)), np.isin(range(3), divided)
        width = sides[cut].max() + margin
        while np.prod(np.maximum((sides[cut] + margin) / width, 1)) < ROOTS[len(divided)] / (
            4 if margin else 1
        ):
            width /= 1.05
        width = max(width, min(_FLIGHTS_ACROSS * flight, (sides[cut].max() + margin) / 4))
        roots = np.where(cut, np.maximum(np.rint(sides / width), 1), 1).astype(np.int64)
        thinness = np.rint(np.log2(width * roots / sides)).clip(0, _NEVER - 1)
        return cls._unsplit(sides, roots, np.where(cut, thinness, _NEVER), np.zeros((2, 3)))

    @classmethod
    def of_counts(cls, box: Sequence[float], roots: Indices, divided: Sequence[int]) -> Self:
        """So many `roots` along each axis."""
        lags = np.where(np.isin(range(3), divided), 0, _NEVER)
        return cls._unsplit(np.array(triple(box, 1.0)), np.array(roots), lags, np.zeros((2, 3)))

    @classmethod
    def _unsplit(cls, sides: Floats, roots: Indices, lags: Any, margins: Any) -> Self:
        lags, margins = lags.astype(np.int64), margins.astype(np.int64)
        indices = np.indices((roots + margins.sum(axis=0)).tolist()).reshape(3, -1).T - margins[0]
        return cls(sides, roots, lags, np.zeros(len(indices), np.int64), indices, margins)

    def only_roots(self, margins: Any = None) -> Self:
        """The tree before any zone was split, with its own or with other `margins`."""
        margins = self.margins if margins is None else margins
        return self._unsplit(self.sides, self.roots, self.lags, margins)

    def __len__(self) -> int:
        return len(self.levels)

    @property
    def divided(self) -> NDArray[np.bool_]:
        return self.lags < _NEVER

    def _parts(self, levels: Indices) -> Indices:
        """Into how many parts a root is divided at these `levels`, along each axis."""
        return 1 << np.maximum(levels[:, None] - self.lags, 0)

    @cached_property
    def widths(self) -> Floats:
        return self.sides / (self.roots * self._parts(self.levels))

    @property
    def low(self) -> Floats:
        return self.indices * self.widths

    @property
    def high(self) -> Floats:
        at_face = self.indices + 1 == self.roots * self._parts(self.levels)
        return np.where(at_face, self.sides, (self.indices + 1) * self.widths)

    @cached_property
    def centres(self) -> Floats:
        return (self.indices + 0.5) * self.widths

    def split(self, chosen: NDArray[np.bool_]) -> Self:
        """Halve the `chosen` zones. Their parts take their place, so neighbours stay close."""
        levels = self.levels + (chosen & (self.levels < DEEPEST[int(self.divided.sum())]))
        halves = self._parts(levels) // self._parts(self.levels)
        parent, offsets = enumerate_boxes(halves)
        indices = (self.indices * halves)[parent] + offsets
        return replace(self, levels=levels[parent], indices=indices)

    @cached_property
    def lookup(self) -> ZoneLookup:
        parts = self._parts(self.levels)
        every, below = self.roots + self.margins.sum(axis=0), self.margins[0]
        root_of = np.ravel_multi_index(tuple((self.indices // parts + below).T), every.tolist())
        deepest = np.zeros(math.prod(every), np.int64)
        np.maximum.at(deepest, root_of, self.levels)
        finest = self._parts(deepest)
        ends = np.cumsum(sizes := finest.prod(axis=1))
        roots = np.column_stack([ends - sizes, finest]).astype(float).view(ROOT).ravel()
        counts = triple(every), triple(self.roots / self.sides), triple(below)
        lookup = ZoneLookup(*counts, roots, np.empty(ends[-1], np.uint32))
        spans = finest[root_of] // parts
        low = self.indices % parts * spans
        _fill_entries(lookup, root_of, low, low + spans)
        return lookup

    def find(self, places: Floats) -> Indices:
        """The zone nearest to each of the `places`, which are [point, axis]."""
        found = np.empty(len(places), np.int64)
        _find_zones(self.lookup, np.array(places.T, float, order="C"), found)
        return found

    def overlaps(self, other: Self) -> tuple[Indices, Indices]:
        """Each pair of a zone of this tree and a zone of the `other` that share some volume."""
        around, within = other.find(self.centres), self.find(other.centres)
        own, others = other.levels[around] <= self.levels, self.levels[within] < other.levels
        return (
            np.append(np.flatnonzero(own), within[others]),
            np.append(around[own], np.flatnonzero(others)),
        )

    @cached_property
    def neighbours(self) -> tuple[Indices, Indices]:
        """Pairs of zones that share a face, in both orders."""
        steps = np.eye(3)[self.divided] * 0.501
        beside = [self.find(self.centres + step * self.widths) for step in (*steps, *-steps)]
        own, others = np.tile(np.arange(len(self)), len(beside)), np.concatenate(beside)
        return np.append(own, others), np.append(others, own)


def enumerate_boxes(counts: Indices) -> tuple[Indices, Indices]:
    """For each item of boxes with these `counts` [box, axis]: its box, and its indices there.

    >>> [each.tolist() for each in enumerate_boxes(np.array([[1, 1, 1], [2, 1, 1]]))]
    [[0, 1, 1], [[0, 0, 0], [0, 0, 0], [1, 0, 0]]]
    """
    box, rest = enumerate_ragged(counts.prod(axis=1))
    rest, z = np.divmod(rest, counts[box, 2])
    return box, np.column_stack([*np.divmod(rest, counts[box, 1]), z])
