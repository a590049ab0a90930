"""How the force on bodies disturbs a subsonic stream far from them, by Oseen's equations."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import k0e, k1e

from simcore.model.geometry import FACES
from simcore.model.setup import Setup
from simcore.model.state import Floats


class Centre(NamedTuple):
    """The place of a point force, which is that on the bodies times `factors` along each axis."""

    place: Floats
    factors: Floats
    axes: int  # 2 for a line along z

    def offsets(self, places: Floats) -> Floats:
        return (places - self.place) * (np.arange(3) < self.axes)


def body_centres(setup: Setup, box: Sequence[float]) -> list[Centre]:
    """The middle of the bodies, and its mirror images.

    Between walls the stream has no far field: the force is then 0, in the middle of the box.
    """
    shapes, axes = list(setup.obstacles.values()), setup.geometry.axes
    closed = [FACES[name] for name in list(FACES)[: 2 * axes] if name not in setup.reservoirs]
    closed = [(axis, side) for axis, side in closed if axis in setup.varying_axes]
    spanned = max((shape.axes for shape in shapes), default=2)
    confined = any((axis, 1 - side) in closed for axis, side in closed)
    if confined or not shapes or any(setup.diffuse_walls()):
        return [Centre(np.array([*box, 0.0][:3]) / 2, np.zeros(3), spanned)]
    place = np.zeros(3)
    for axis in range(spanned):
        ends = [end for shape in shapes if axis < shape.axes for end in shape.bounds[axis]]
        place[axis] = (min(ends) + max(ends)) / 2
    if setup.geometry.axisymmetric:
        return [Centre(place * (1, 0, 0), np.array([1.0, 0.0, 0.0]), 3)]
    depth, centres = math.prod(box[spanned:]), []
    for flips in product((False, True), repeat=len(closed)):
        image, factors = place.copy(), np.full(3, 1 / depth)
        for axis, side in (plane for plane, flip in zip(closed, flips, strict=True) if flip):
            image[axis], factors[axis] = 2 * side * box[axis] - place[axis], -factors[axis]
        centres.append(Centre(image, factors, spanned))
    return centres


def oseen_disturbance(
    setup: Setup,
    centres: Sequence[Centre],
    places: Floats,
    stream: Floats,
    viscosity: float,
    force: Floats,
) -> tuple[Floats, Floats]:
    """The changes of the velocity and the pressure at `places`.

    `viscosity`, `force` and that pressure are divided by the mass density. In space, lift is left
    out, as its field decays faster than that of the drag.
    """
    velocity, pressure = np.zeros(places.shape), np.zeros(len(places))
    if setup.geometry.axisymmetric:
        places = places * (1, 1, 0)
    speed = math.hypot(*stream)
    along, k = stream / speed, speed / (2 * viscosity)
    for centre in centres:
        offsets, own = centre.offsets(places), force * centre.factors
        r = np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-150)
        outward, drag = offsets / r, own @ along
        wake = np.exp(-k * r * (1 - (outward @ along)[:, None]))
        if centre.axes == 3:
            spreading = outward * (1 - wake) / r - k * wake * (outward + along)
            velocity += drag * spreading / (4 * math.pi * speed * r)
            pressure -= drag * (outward @ along) / (4 * math.pi * r[:, 0] ** 2)
            continue
        radial, even = 1 / r - k * wake * k1e(k * r), k * wake * k0e(k * r)
        left, clockwise = np.cross((0, 0, 1), along), np.cross(outward, (0, 0, 1))
        from_lift = (own @ left) * (radial * clockwise - even * left)
        velocity += (drag * (radial * outward - even * along) + from_lift) / (math.tau * speed)
        pressure -= outward @ own / (math.tau * r[:, 0])
    return velocity, pressure
