"""Drag and lift, from the force on the part of a body that is simulated; and thrust."""

import math
from collections import defaultdict
from typing import NamedTuple

from simcore.model.bodies.reference import Surroundings, free_stream
from simcore.model.bodies.shape import original
from simcore.model.geometry import FACES
from simcore.model.setup import Setup
from simcore.theory.scales import Scales


class Body(NamedTuple):
    """An obstacle in a stream, with all its copies and their mirror images."""

    # For the `drag` and the `lift`, a vector for each copy. Its product with the force on the
    # copy is that on the copy and its images.
    directions: dict[str, dict[str, list[float]]]
    area: float
    area_rule: str
    size: float
    mirrored: bool  # so that only a part of it is in the box


def bodies_in(setup: Setup, scales: Scales) -> dict[str, Body]:
    """The bodies by name. There are none without a stream."""
    around = Surroundings.of(setup, scales.box)
    if not any(around.stream):
        return {}
    copies = defaultdict(list)
    for name, shape in setup.obstacles.items():
        if shape.meets(scales.box, scales.periodic):
            copies[original(name)].append(name)
    return {name: _body(around, own) for name, own in copies.items()}


def stream_speed(setup: Setup) -> float:
    return math.hypot(*free_stream(setup).velocity or ())


def in_fast_stream(setup: Setup, scales: Scales) -> bool:
    """Whether the stream is well above the speed of sound, and so sweeps any start away."""
    return stream_speed(setup) > 2 * scales.thermal_speed


def exhaust_direction(setup: Setup) -> tuple[int, int] | None:
    """The axis and the sign of the thrust, if one reservoir at rest empties into a vacuum."""
    feeds = [face for face, gas in setup.reservoirs.items() if gas.number_density]
    if len(feeds) != 1 or len(setup.reservoirs) == 1 or any(setup.feeds[0].velocity or ()):
        return None
    axis, side = FACES[feeds[0]]
    return axis, 1 - 2 * side


def _body(around: Surroundings, copies: list[str]) -> Body:
    velocity, shapes = around.stream, around.setup.obstacles
    speed, level = math.hypot(*velocity), math.hypot(*velocity[:2])
    left = [-velocity[1] / level, velocity[0] / level, 0.0] if level else [0.0, 1.0, 0.0]
    if revolved := around.setup.geometry.axisymmetric:
        left = [0.0] * 3
    drag, lift, areas, mirrored = {}, {}, [], False
    uncut = None  # the area that all copies share which reach no face
    for name in copies:
        cut = [] if revolved else [axis for axis, _ in around.mirrors(shapes[name])]
        drag[name] = [2 ** len(cut) * part / speed for part in velocity]
        lift[name] = [2 ** len(cut) * left[k] * (k not in cut) for k in range(len(velocity))]
        mirrored |= bool(cut)
        if revolved or around.faces_reached(shapes[name]):
            areas.append(around.reference_area(shapes[name]))
        else:
            areas.append(uncut := uncut or around.reference_area(shapes[name]))
    area, rules = math.fsum(it.value for it in areas), dict.fromkeys(it.rule for it in areas)
    directions = {"drag": drag, "lift": lift}
    return Body(directions, area, " or ".join(rules), shapes[copies[0]].chord, mirrored)
