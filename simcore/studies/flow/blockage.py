"""By how much the faces of a tight box change the drag of a body in a subsonic stream.

The faces allow for the drag's own far field. What remains falls off as the body's size over their
distance, to the power of its dimensions. The factors are fitted to cylinders and spheres.
"""

import math
from collections.abc import Iterator

from simcore.model.faces import FarField
from simcore.model.geometry import FACES
from simcore.model.magnitudes import significant
from simcore.model.setup import Setup
from simcore.studies.flow.bodies import bodies_in, stream_speed
from simcore.theory.scales import Scales

_TOLERATED = 0.03
_IN_PLANE, _HALF_REYNOLDS, _IN_SPACE = 0.41, 8.0, 0.14


def blockage_warnings(setup: Setup, scales: Scales) -> Iterator[str]:
    faces = FarField.among(setup.walls)
    if not (faces and bodies_in(setup, scales)) or any(setup.diffuse_walls()):
        return
    spans, gaps = _whole_bounds(setup, scales), {}
    for name in faces:
        axis, side = FACES[name]
        if axis < len(spans):
            gaps[name] = abs(side * scales.box[axis] - sum(spans[axis]) / 2)
    extents = [high - low for low, high in spans]
    extents += extents[1:] * scales.axisymmetric
    size = math.prod(max(it, max(extents) / 4) for it in extents) ** (1 / len(extents))
    path = scales.free_path(max(it.number_density for it in faces.values()))
    reynolds = stream_speed(setup) * size / (0.8 * scales.thermal_speed * path)
    factor = _IN_SPACE if len(extents) == 3 else _IN_PLANE / (1 + (_HALF_REYNOLDS / reynolds) ** 2)
    face = min(gaps, key=gaps.__getitem__)
    error = factor * -math.expm1(-size / path) * (size / max(gaps[face], size / 2)) ** len(extents)
    if error > _TOLERATED:
        wanted = gaps[face] * (error / 0.01) ** (1 / len(extents))
        yield (
            f"The box is so tight that its faces change the drag by about "
            f"{significant(error, 1):.0%}: keep them {wanted:.2g} from the middle of the bodies, "
            f"where {face} is {gaps[face]:.2g} away, or leave the `box` out."
        )


def _whole_bounds(setup: Setup, scales: Scales) -> list[tuple[float, float]]:
    """The least and greatest coordinates of the bodies, with their images in a symmetry plane."""
    spans = []
    for axis in range(max(shape.axes for shape in setup.obstacles.values())):
        ends = [end for it in setup.obstacles.values() if axis < it.axes for end in it.bounds[axis]]
        for name in (name for name in FACES if FACES[name][0] == axis):
            plane = FACES[name][1] * scales.box[axis]
            if setup.is_symmetry_plane(name) and min(ends) <= plane <= max(ends):
                ends += [2 * plane - end for end in ends]
        spans.append((min(ends), max(ends)))
    return spans
