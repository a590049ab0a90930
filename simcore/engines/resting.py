"""Put grains to sleep once they have all come to rest, and keep up the loads that they had.

Settled grains rattle at the guard's least parting speed, which costs collisions. So an engine looks
at them now and then, at times that do not depend on how a run is cut into calls.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from simcore.engines.kernels.boundaries import ANGULAR, StartScales
from simcore.model.setup import Setup
from simcore.model.state import Floats, State
from simcore.storage.checkpoints import Snapshot

_INTERVAL, _BACK_OFF = 4, Fraction(1, 20)  # between looks: in transit times, or of the time awake
_SLOW = 8.0  # times the least parting speed
_TYPICAL_MOVE, _LARGEST_MOVE = 0.004, 0.1  # in diameters, between two looks
_PREFIX = "rest_"


@dataclass
class Rest:
    """The state of the watch. Awake, `sums` are those of the last look; asleep, their rates."""

    looked: Fraction  # and, if they are asleep, fell asleep
    woke: Fraction
    asleep: bool = False
    sums: dict[str, Floats] = field(default_factory=dict)

    def next_look(self, scales: StartScales) -> Fraction:
        wait = max(_INTERVAL * scales.transit, float(_BACK_OFF * (self.looked - self.woke)))
        return Fraction(float(self.looked) + wait)

    def gained(self, name: str, time: Fraction) -> Any:
        """What the sum `name` has gained during this sleep."""
        return self.sums[name] * float(time - self.looked) if self.asleep else 0.0

    def is_still(self, state: State, law: Any, scales: StartScales, rows: Any) -> bool:
        """Whether all grains are slow and supported, and none has moved since the last look.

        `rows` are the places of the `state`'s particles among those of the start.
        """
        before = self.sums.get("positions")
        if before is None or not len(state) or before.shape != state.positions.shape:
            return False
        raised = law.raised[rows].max()
        slow = _SLOW * raised * scales.least_speed
        rims = 0.0 if state.spins is None else np.abs(state.spins.T * state.radius).max()
        if max(state.speeds.max(), rims) > slow:
            return False
        moves = np.hypot.reduce(state.positions - before, axis=1) / (2 * state.radius)
        hop = 2 * slow * scales.transit**2 / (2 * state.radius.min())
        supported = float(self.looked) - law.last_contact[rows].min() < min(
            hop, _INTERVAL * scales.transit
        )
        return bool(
            supported and np.median(moves) < raised * _TYPICAL_MOVE and moves.max() < _LARGEST_MOVE
        )

    def snapshot(self) -> Snapshot:
        clock = [str(self.looked), str(self.woke), self.asleep]
        return {"rest": clock} | {_PREFIX + name: values for name, values in self.sums.items()}

    @classmethod
    def restored(cls, stored: Snapshot) -> "Rest":
        looked, woke, asleep = stored["rest"]
        own = {key.removeprefix(_PREFIX): stored[key] for key in stored if key.startswith(_PREFIX)}
        return cls(Fraction(looked), Fraction(woke), asleep, own)


def may_rest(setup: Setup, scales: StartScales) -> bool:
    return scales.lifts and not (setup.agitated or setup.temperatures)


def balanced(loads: Floats, total: Floats, setup: Setup) -> Floats:
    """The mean `loads` [surface, column] as static ones, whose forces add up to the `total`.

    Each free piston is held exactly, and the other surfaces share the rest of the correction.
    """
    static = np.zeros_like(loads)
    static[:, :3], static[:, ANGULAR : ANGULAR + 3] = loads[:, :3], loads[:, ANGULAR : ANGULAR + 3]
    shares = np.abs(static[:, :3])
    for axis, piston in setup.pistons.items():
        if mass := piston.mass:
            pull = setup.gravity[axis] if setup.gravity else 0.0
            static[2 * axis + 1, axis] = -(piston.force + mass * pull)
            shares[2 * axis + 1] = 0.0
    shares /= np.where(sums := shares.sum(axis=0), sums, 1.0)
    static[:, :3] += shares * (total - static[:, :3].sum(axis=0))
    return static
