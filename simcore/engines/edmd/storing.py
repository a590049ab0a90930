"""The particles and the tallies of an `EDMD`: new ones, and those of a checkpoint."""

import numpy as np

from simcore.engines.edmd.records import COLLISION, COUNTERS, PLAN, EventTallies, HardGas
from simcore.engines.kernels.lane_memory import huge_page_zeros
from simcore.engines.kernels.random import new_stream
from simcore.model.state import Floats
from simcore.storage.checkpoints import Snapshot

LOG_LENGTH = 65_536
_STORED_TALLIES = ("wall_momentum", "wall_energy", "crossings", "stream")
# The names under which a checkpoint holds the fields of the plans and of the counters.
_STORED_PLANS = {
    "particle": "label",
    "next_partner": "partner",
    "predicted_at": "planned",
    "deflected_at": "deflected",
    "cell": "cell",
    "cells_covered": "reach",
}
_STORED_COUNTERS = {
    "last_event": "now",
    "epoch": "epoch",
    "epoch_remainder": "epoch_remainder",
    "virial": "virial",
    "collisions": "collisions",
    "events": "events",
}


def empty_gas(count: int, dimensions: int, radius: Floats, mass: Floats) -> HardGas:
    return HardGas(
        paths=huge_page_zeros((count, 4 * (dimensions - 1)), np.float64),
        plans=huge_page_zeros((count,), PLAN),
        radius=_one_if_equal(radius),
        mass=_one_if_equal(mass),
    )


def _one_if_equal(values: Floats) -> Floats:
    return np.array(values[:1] if values.min() == values.max() else values)


def new_tallies(count: int, dimensions: int, seed: int) -> EventTallies:
    return EventTallies(
        counters=np.zeros(1, COUNTERS),
        wall_momentum=np.zeros((dimensions, 2, dimensions)),
        wall_energy=np.zeros((dimensions, 2)),
        crossings=np.zeros((count, dimensions), np.int32),
        log=np.zeros(0, COLLISION),
        stream=new_stream(seed),
    )


def stored(gas: HardGas, tallies: EventTallies) -> Snapshot:
    """The checkpoint entries of the particles and the tallies, but for the paths and the log."""
    return {
        "radius": gas.radius,
        "mass": gas.mass,
        **{name: gas.plans[field] for name, field in _STORED_PLANS.items()},
        **{name: tallies.counters[0][field].item() for name, field in _STORED_COUNTERS.items()},
        **{name: getattr(tallies, name) for name in _STORED_TALLIES},
        "unplanned": int(tallies.counters[0]["unplanned"]),
        "recording": bool(len(tallies.log)),
    }


def restored(snapshot: Snapshot, count: int, dimensions: int) -> tuple[HardGas, EventTallies]:
    gas = empty_gas(count, dimensions, snapshot["radius"], snapshot["mass"])
    tallies = EventTallies(
        counters=np.zeros(1, COUNTERS),
        log=np.zeros(LOG_LENGTH * snapshot["recording"], COLLISION),
        **{name: snapshot[name] for name in _STORED_TALLIES},
    )
    for name, field in _STORED_PLANS.items():
        gas.plans[field] = snapshot[name]
    for name, field in _STORED_COUNTERS.items():
        tallies.counters[0][field] = snapshot[name]
    tallies.counters[0]["unplanned"] = snapshot.get("unplanned", 0)
    return gas, tallies
