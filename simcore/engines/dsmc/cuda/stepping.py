"""Whole steps, for a gas in the GPU's memory."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from simcore.engines.dsmc.cuda import sorting
from simcore.engines.dsmc.cuda.collisions import collide
from simcore.engines.dsmc.cuda.flight import move_and_count
from simcore.engines.dsmc.cuda.jit import cuda, launcher
from simcore.engines.dsmc.cuda.sorting import FAN, Census
from simcore.engines.dsmc.layout import Box, Gas, Model, Tallies
from simcore.engines.dsmc.stepping import Leg, step_keys


def _copy_of(gas: Gas) -> Gas:
    return gas._replace(table=cuda.to_device(gas.table), labels=cuda.to_device(gas.labels))


def _zeros(*shape: int) -> Any:
    return cuda.to_device(np.zeros(shape, np.int32))


def _bound(function: Any, threads: int, *arguments: Any) -> Callable[[], None]:
    return partial(launcher(function, threads, *arguments), *arguments)


def _running_sum(counts: Any, starts: Any) -> list[Callable[[], None]]:
    """The launches that fill in `starts`: sums of ever larger groups, then their places."""
    levels = [(counts, starts)]
    while (size := len(levels[-1][0])) > 1:
        groups = -(-size // FAN)
        levels.append((_zeros(groups), _zeros(groups)))
    up, down = [], []
    for (fine, fine_starts), (coarse, coarse_starts) in pairwise(levels):
        up.append(_bound(sorting.add_up, len(coarse), fine, coarse))
        down.append(_bound(sorting.allot_places, len(fine), fine, coarse_starts, fine_starts))
    return up[:-1] + down[::-1]  # the one group of all starts at 0, whatever its sum


class Resident:
    """A copy of the gas on the GPU, and the kernels that move it. Making one compiles them."""

    def __init__(self, gas: Gas, box: Box, model: Model, tallies: Tallies) -> None:
        count, cells = gas.table.shape[1], int(box.cells.prod())
        self._movers = count if box.periodic.all() else len(tallies.wall_totals)
        self._gas, self._spare = _copy_of(gas), _copy_of(gas)
        self._box, self._model = Box(*map(cuda.to_device, box)), model
        self._tallies = Tallies(*map(cuda.to_device, tallies))
        self._census = census = Census(
            cell=_zeros(count),
            arrival=_zeros(count),
            population=_zeros(cells),
            start=_zeros(cells),
            keys=cuda.device_array(count, np.int64),
            partners=_zeros(2, 1 if model.subcells == 1 else count),
        )
        gas, box, (walls, pairs), key = self._gas, self._box, self._tallies, np.uint64(0)
        self._move_and_count = launcher(
            move_and_count, self._movers, gas, box, census, walls, self._movers, 0.0, key
        )
        self._allot_places = _running_sum(census.population, census.start)
        self._list_keys = launcher(sorting.list_keys, count, gas, box, model, census)
        self._reorder = launcher(sorting.reorder, count, gas, gas, census)
        self._collide = launcher(collide, len(pairs), gas, model, census, pairs, key)

    def run(self, leg: Leg) -> None:
        box, model, census, (walls, pairs) = self._box, self._model, self._census, self._tallies
        for step in range(leg.first_step, leg.end_step):
            flight_key, collision_key = map(np.uint64, step_keys(leg, step))
            gas, ordered = self._gas, self._spare
            self._move_and_count(gas, box, census, walls, self._movers, leg.duration, flight_key)
            for launch in self._allot_places:
                launch()
            self._list_keys(gas, box, model, census)
            self._reorder(gas, ordered, census)
            self._collide(ordered, model, census, pairs, collision_key)
            self._gas, self._spare = ordered, gas
        cuda.synchronize()

    def upload(self, gas: Gas, tallies: Tallies) -> None:
        own: Any = (self._gas.table, self._gas.labels, *self._tallies)
        for target, source in zip(own, (gas.table, gas.labels, *tallies), strict=True):
            target.copy_to_device(source)

    def download_gas(self, gas: Gas) -> None:
        _download((self._gas.table, self._gas.labels), (gas.table, gas.labels))

    def download_tallies(self, tallies: Tallies) -> None:
        _download(self._tallies, tallies)


def _download(sources: Any, targets: Any) -> None:
    for source, target in zip(sources, targets, strict=True):
        source.copy_to_host(target)
