"""The room that a gas has in a box, from which its entropy follows. Free of numpy."""

import math
from collections.abc import Sequence

from simcore.model.geometry import ball_volume
from simcore.theory.equations_of_state import bulk_compressibility
from simcore.theory.scales import Scales

_STEPS = 200
_MEAN_OFFSET = {2: 4 / (3 * math.pi), 3: 3 / 8}  # along one axis, within a ball of radius 1


def log_room(scales: Scales, box: Sequence[float]) -> float:
    """ln of the volume open to all N centres together. NaN where the gas freezes.

    It is exact for points and for one particle, and for many in the bulk it follows the equation
    of state. Walls enter as they do in the second virial coefficient.
    """
    count, d = scales.particles, scales.dimensions
    if not scales.hard:
        return count * math.log(math.prod(box))
    walled = [not wraps for wraps in scales.periodic]
    centres = [side - scales.diameter * wall for side, wall in zip(box, walled, strict=True)]
    if min(centres) <= 0:
        return math.nan
    margin = _MEAN_OFFSET[d] * scales.diameter
    felt = math.prod(side + margin * wall for side, wall in zip(centres, walled, strict=True))
    packing = (count - 1) * ball_volume(1.0, d) * scales.moments[d - 1] / felt
    shares = ((step + 0.5) / _STEPS for step in range(_STEPS))
    excess = sum((bulk_compressibility(u * packing, d, scales.moments) - 1) / u for u in shares)
    return count * (math.log(math.prod(centres)) - excess / _STEPS)


def adiabatic_heating(scales: Scales, box: Sequence[float]) -> float:
    """The factor by which the temperature grows, as the box is slowly changed to `box`."""
    lost = log_room(scales, scales.box) - log_room(scales, box)
    return math.exp(2 * lost / scales.degrees_of_freedom)
