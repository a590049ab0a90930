"""Drag and lift, from the force on the part of a body that is simulated."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from simcore.model.obstacles import Circle, Obstacle
from simcore.model.setup import FACES, Setup, original
from simcore.theory.scales import Scales


class Body(NamedTuple):
    """Each direction is scaled, so that its product with the force is that of the whole body."""

    directions: dict[str, list[float]]  # of the `drag` and the `lift`
    area: float
    size: float
    mirrored: bool  # so that only a part of it is in the box


def wind(setup: Setup) -> tuple[Sequence[float], float]:
    """The velocity and the density of the fastest reservoir."""
    feeds = ((it.velocity or (), it.number_density) for it in setup.feeds)
    return max(feeds, key=lambda each: math.hypot(*each[0]), default=((), 0.0))


def bodies_in(setup: Setup, scales: Scales) -> dict[str, Body]:
    """None without a wind. A mirror along the wind that cuts a body has the rest of it behind."""
    velocity, found = wind(setup)[0], {}
    if not (speed := math.hypot(*velocity)):
        return {}
    along, level = [part / speed for part in velocity], math.hypot(*velocity[:2])
    left = [-velocity[1] / level, velocity[0] / level, 0.0] if level else [0.0, 1.0, 0.0]
    for name in dict.fromkeys(map(original, setup.obstacles)):
        shapes = [it for copy, it in setup.obstacles.items() if original(copy) == name]
        cut = [
            axis
            for face, (axis, side) in FACES.items()
            if axis < len(along) and not (scales.periodic[axis] or along[axis] or shapes[1:])
            if face not in setup.walls and _reaches(shapes[0], axis, side * scales.box[axis])
        ]
        whole = 2 ** len(cut) * (len(set(cut)) == len(cut)) or 1  # between two, it has no end
        lift = [whole * part * (axis not in cut) for axis, part in enumerate(left[: len(along)])]
        directions = {"drag": [whole * part for part in along], "lift": lift}
        area = len(shapes) * _area(shapes[0], scales)
        found[name] = Body(directions, area, shapes[0].chord, whole > 1)
    return found


def _reaches(shape: Obstacle, axis: int, plane: float) -> bool:
    if isinstance(shape, Circle):
        return axis < len(shape.centre) and abs(shape.centre[axis] - plane) < shape.radius
    places = [point[axis] for point in shape.points if axis < 2]
    return bool(places) and min(places) <= plane <= max(places)


def _area(shape: Obstacle, scales: Scales) -> float:
    if isinstance(shape, Circle) and len(shape.centre) == 3:
        return math.pi * shape.radius**2
    return shape.chord * math.prod(scales.box[2:])
