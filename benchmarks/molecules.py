"""The cost of soft spheres, rotation and vibration in DSMC."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import simcore
from benchmarks.monte_carlo import GRAIN, SPEED, Case
from benchmarks.rows import Row, Settings
from benchmarks.timing import (
    Runner,
    compare_rates,
    interleave,
    one_core,
    settling_collisions,
    time_engine,
)

_HARD: dict[str, Any] = {"omega": 0.8}
_SOFT = _HARD | {"alpha": 1.4}
_LAWS = {
    "soft spheres": _SOFT,
    "with rotation": _SOFT | {"rotational_freedom": 2},
    "with rotation and 4 modes": _SOFT
    | {"rotational_freedom": 2, "vibrational_modes": (1, 1, 2, 3.5), "vibrational_collisions": 1e3},
}


def rows(settings: Settings) -> Iterator[Row]:
    """A periodic gas of each sort of molecule, beside one of variable hard spheres."""

    def settled(case: Case, law: dict[str, Any]) -> Runner:
        engine, grain = simcore.DSMC(case.state(), **case.options(), **law), GRAIN * case.time_step
        runner = Runner(partial(time_engine, engine), settings.window, duration=grain, grain=grain)
        return runner.warm_up(settling_collisions(case.particles))

    with one_core():
        for case in map(Case, settings.sizes_or(100_000)):
            for name, law in _LAWS.items():
                ours, peer = interleave(settings.repeats, settled(case, law), settled(case, _HARD))
                speeds = case.speeds(ours), case.speeds(peer)
                checked = compare_rates(ours, peer, case.collision_rate)
                yield Row(name, case.particles, SPEED, *speeds, "variable hard spheres", *checked)
