"""What unequal masses do to the collision rate of a dilute gas. Free of numpy."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple


class Group(NamedTuple):
    """Particles of one mass."""

    particles: float
    mass: float
    radius: float  # the mean
    square_radius: float  # the mean


def mixing_factor(groups: Sequence[Group], dimensions: int) -> float:
    """The collision rate, over that of a gas whose particles all have the mean thermal speed.

    A pair collides in proportion to its cross-section, and to 1 / sqrt(reduced mass).

    >>> round(mixing_factor([Group(1, 1, 0.5, 0.25), Group(1, 100, 0.5, 0.25)], 2), 3)
    1.146
    """
    if len({group.mass for group in groups}) == 1:
        return 1.0
    rate = section = 0.0
    for a, b in product(groups, repeat=2):
        width, area = (
            a.radius + b.radius,
            a.square_radius + 2 * a.radius * b.radius + b.square_radius,
        )
        pairs = a.particles * b.particles * (width if dimensions == 2 else area)
        rate += pairs * math.hypot(a.mass**-0.5, b.mass**-0.5) / math.sqrt(2)
        section += pairs
    speed = sum(each.particles * each.mass**-0.5 for each in groups) / sum(
        each.particles for each in groups
    )
    return rate / (section * speed)
