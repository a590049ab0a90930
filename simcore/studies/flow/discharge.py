"""A gas that falls past obstacles, and comes back in at the top of a periodic box: a hopper."""

import math
from collections.abc import Sequence
from typing import Any

from simcore.model.setup import Setup


def discharge_axis(setup: Setup) -> int | None:
    """The periodic axis along which the gas falls past obstacles, to come back in at the top."""
    pulls = [abs(g) * wraps for g, wraps in zip(setup.gravity or (), setup.periodic, strict=False)]
    return pulls.index(max(pulls)) if any(pulls) and setup.obstacles else None


def discharge_rate(setup: Setup, state: Any, weight: float) -> dict[str, float]:
    """The real particles that pass a cross-section in unit time, along gravity."""
    if (axis := discharge_axis(setup)) is None or not setup.gravity:
        return {}
    flow = weight * state.velocities[:, axis].sum() / state.box[axis]
    return {"discharge_rate": flow * math.copysign(1.0, setup.gravity[axis])}


def fall_time(setup: Setup, box: Sequence[float]) -> float:
    """The time of a free fall through the box of a hopper of inelastic grains; else 0."""
    if (axis := discharge_axis(setup)) is None or not (setup.gravity and setup.pair_law.inelastic):
        return 0.0
    return math.sqrt(2 * box[axis] / abs(setup.gravity[axis]))
