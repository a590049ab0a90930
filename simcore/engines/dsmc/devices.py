"""Where the steps are taken. Whatever the device, the engine reads arrays in the host's memory."""

from collections.abc import Callable
from typing import Protocol

from simcore.engines.dsmc import layout
from simcore.engines.dsmc.cuda import mirror
from simcore.engines.dsmc.layout import Box, Gas, Model, Tallies
from simcore.engines.dsmc.stepping import Leg, Stepper


class Stepping(Protocol):
    """Takes steps for the gas and the tallies that it was made with."""

    def prepare(self, leg: Leg) -> None:
        """Do what is slow and can be interrupted, such as compiling."""

    def run(self, leg: Leg) -> None: ...

    def fetch_tallies(self) -> None:
        """Bring the host's tallies up to date."""

    def fetch(self) -> None:
        """Bring the host's gas and tallies up to date."""

    def expect_change(self) -> None:
        """Take the next step from the host's arrays, which were fetched and may be changed."""


class _InPlace(Stepper):
    """The CPU works on the host's arrays themselves."""

    def fetch_tallies(self) -> None: ...

    def fetch(self) -> None: ...

    def expect_change(self) -> None: ...


STEPPERS: dict[str, Callable[[Gas, Box, Model, Tallies, int], Stepping]] = {
    "cpu": _InPlace,
    "cuda": lambda gas, box, model, tallies, _: mirror.Mirror(gas, box, model, tallies),
}


def require(device: str) -> None:
    """Refuse a device that this machine lacks."""
    if device == "cuda":
        mirror.require_gpu('or use device "cpu"')


def new_tallies(device: str, gas: Gas, box: Box) -> Tallies:
    if device == "cuda":
        return mirror.new_tallies(gas, box)
    return layout.new_tallies(gas.table.shape[1], gas.dimensions)
