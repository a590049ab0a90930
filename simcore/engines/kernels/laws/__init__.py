"""The kernel side of the pair laws, for the event-driven engines.

Each law of `model.interactions` names a module here as its `kernels`, whose `new_law` builds a
named tuple. That record's methods stand in for the `law_function`s below, and its arrays, among
them `losses`, go into checkpoints under their names. In a bare box the law is None: smooth and
elastic, at no cost.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba.extending import overload

from simcore.engines.kernels.boundaries import StartScales
from simcore.engines.kernels.jit import Function
from simcore.engines.kernels.numba_internals import OPTIONS
from simcore.model.setup import Setup

LawRecord: TypeAlias = Any  # the record of any law, or None
LOSSES = np.dtype([("dissipated", "f8"), ("guarded", "f8")])


class PairContact(NamedTuple):
    """Two particles as they collide. Each is given by its row in the user's state."""

    first: int
    second: int
    time: float
    closing: float  # their relative speed along the line of centres
    reduced_mass: float


def new_pair_law(setup: Setup, scales: StartScales, particles: int, species: Any) -> LawRecord:
    """Build the record of the set-up's pair law. `species` has each particle's name, or is None."""
    module = import_module(f"{__name__}.{setup.pair_law.kernels}")
    return module.new_law(setup, scales, particles, species)


def arrays_of(law: LawRecord) -> dict[str, Any]:
    """The arrays of a law's record, to which a run writes."""
    return {name: value for name, value in law._asdict().items() if isinstance(value, np.ndarray)}


def law_function(elastic: Function) -> Function:
    """Compile a call to the law's method of the same name, or to `elastic` if the law is None."""

    def choose(law: Any, *_: Any) -> Callable[..., Any]:
        return getattr(getattr(law, "instance_class", None), elastic.__name__, elastic)

    options: Any = OPTIONS | {"forceinline": True}
    overload(elastic, jit_options=options, strict=False)(choose)
    return elastic


@law_function
def normal_restitution(law: LawRecord, contact: PairContact) -> float:
    """The speed at which a pair parts along its line of centres, over that at which it closed."""
    return 1.0


@law_function
def least_parting(law: LawRecord, particle: int, time: float, closing: float) -> float:
    """Note a collision with a particle or a surface, and give the least speed at which it parts."""
    return 0.0
