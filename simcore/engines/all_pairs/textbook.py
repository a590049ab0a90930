"""The textbook algorithm: find the earliest of all collisions, fly there, collide, and repeat.

numba compiles this for doubles, and Python runs it as it is on numbers of any length.
"""

import math

from simcore.engines.all_pairs.dynamics import (
    bounce,
    collide,
    fly,
    time_to_boundary,
    time_to_contact,
    wrap,
)
from simcore.engines.all_pairs.gas import BOUNDARY, Event, Gas, Setting
from simcore.engines.all_pairs.precision import any_precision
from simcore.engines.all_pairs.screen import Sketch, find_near


@any_precision
def next_wall(gas: Gas, setting: Setting) -> Event:
    """Try every particle against every wall."""
    soonest = Event(math.inf, 0, BOUNDARY, 0)
    for i in range(len(gas.positions)):
        for axis in range(len(setting.box)):
            wait = time_to_boundary(gas, setting, i, axis)
            if wait < soonest.wait:
                soonest = Event(wait, i, BOUNDARY, axis)
    return soonest


@any_precision
def next_event(gas: Gas, setting: Setting, sketch: Sketch, soonest: Event) -> Event:
    """Try every particle against every other, for an event before the `soonest` so far."""
    for i in range(len(gas.positions)):
        for j in sketch.near[: find_near(sketch, i, soonest.wait)]:  # each j > i, unless far away
            for image in range(len(setting.images)):  # between walls, j itself is the only one
                wait = time_to_contact(gas, setting, i, j, image)
                if wait < soonest.wait:
                    soonest = Event(wait, i, j, image)
    return soonest


@any_precision
def carry_out(gas: Gas, setting: Setting, event: Event) -> float:
    """Move every particle to the time of `event`, and apply it. Returns the closing speed."""
    fly(gas, event.wait)
    if event.partner != BOUNDARY:
        return collide(gas, setting, event.particle, event.partner, event.which, 1.0)
    if setting.periodic[event.which]:
        wrap(gas, setting, event.particle, event.which)
        return 0.0
    return bounce(gas, setting, event.particle, event.which)
