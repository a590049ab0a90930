"""Keeping a gas on the GPU, and copying it to the host only when it is read."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from simcore.engines.dsmc.layout import VIRIAL, Box, Gas, Model, Tallies
from simcore.engines.dsmc.stepping import Leg

if TYPE_CHECKING:
    from simcore.engines.dsmc.cuda.stepping import Resident

MAX_ROWS = 1 << 17  # of a tally. It is fixed, so that sums do not depend on the size of the GPU


def has_gpu() -> bool:
    try:
        from numba import cuda
    except ImportError:
        return False
    return bool(cuda.is_available())


def require_gpu(otherwise: str) -> None:
    if not has_gpu():
        raise ValueError(
            'device "cuda" finds no usable GPU. It needs an NVIDIA card, its driver and the '
            f"extra simcore[cuda]: install them, {otherwise}"
        )


def new_tallies(gas: Gas, box: Box) -> Tallies:
    """A row for each thread that can add to them."""
    movers = 1 if box.periodic.all() else min(gas.table.shape[1], MAX_ROWS)
    colliders = min(int(box.cells.prod()), MAX_ROWS)
    return Tallies(
        np.zeros((movers, gas.dimensions, 2, gas.dimensions + 1)), np.zeros((colliders, VIRIAL + 1))
    )


class Mirror:
    """A `devices.Stepping`. It leaves the GPU alone until it is asked to step."""

    def __init__(self, gas: Gas, box: Box, model: Model, tallies: Tallies) -> None:
        self._gas, self._box, self._model, self._tallies = gas, box, model, tallies
        self._resident: Resident
        self._gas_behind = self._tallies_behind = False  # the host's
        self._host_ahead = False

    def prepare(self, leg: Leg) -> None:
        require_gpu("or start a new run from this one's state")
        from simcore.engines.dsmc.cuda.stepping import Resident

        self._resident = Resident(self._gas, self._box, self._model, self._tallies)
        self._host_ahead = False

    def run(self, leg: Leg) -> None:
        if self._host_ahead:
            self._resident.upload(self._gas, self._tallies)
            self._host_ahead = False
        self._gas_behind = self._tallies_behind = True
        self._resident.run(leg)

    def fetch_tallies(self) -> None:
        if self._tallies_behind:
            self._resident.download_tallies(self._tallies)
            self._tallies_behind = False

    def fetch(self) -> None:
        self.fetch_tallies()
        if self._gas_behind:
            self._resident.download_gas(self._gas)
            self._gas_behind = False

    def expect_change(self) -> None:
        self._host_ahead = True
