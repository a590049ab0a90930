"""What can be turned about the x axis. Free of numpy."""

import math
from typing import TYPE_CHECKING

from simcore.errors import InputError
from simcore.model.bodies import Outline, Shape
from simcore.model.bodies.shape import original

if TYPE_CHECKING:
    from simcore.model.setup import Setup

_SIDES = 360  # of the polygon that stands for a circle


def as_polygon(shape: Shape) -> Shape:
    """A circle as an inscribed polygon, clockwise from its least x. Any other shape stays."""
    points, radius = shape.silhouette
    if not radius:
        return shape
    (x, y), angles = points[0], (math.tau * k / _SIDES for k in range(_SIDES))
    corners = [(x - radius * math.cos(it), y + radius * math.sin(it)) for it in angles]
    return Outline(corners, shape.surface, closed=True)


def revolvable(shape: Shape) -> Shape:
    """The shape as kernels revolve it. A circle off the axis, which gives a torus, is a polygon."""
    return as_polygon(shape) if shape.silhouette.points[0][1] else shape


def require_axisymmetric(setup: "Setup") -> None:
    """Refuse, by its key, the first part of a set-up that is not the same all round the axis."""

    def refuse(key: str, reason: str) -> None:
        raise InputError(key, f"the flow is axisymmetric about x, so {reason}")

    for name, face in setup.walls.items():
        velocity = getattr(face, "velocity", face.surface.velocity) or ()
        if name == "y_low":
            refuse("walls.y_low", "y_low is the axis, and no face: leave it out")
        if name.startswith("x") and any(velocity[1:]):
            refuse(f"walls.{name}", f"nothing can move across the axis at {name}")
    if 1 in setup.pistons:
        refuse("walls.y_high.piston", "a piston belongs on x_high")
    if 1 in setup.moving_axes:
        refuse("walls.y_high", "only a face across x can move")
    if setup.gravity and any(setup.gravity[1:]):
        refuse("gravity", "gravity can only be along x")
    if setup.gravity and setup.obstacles:
        refuse("gravity", "gravity cannot go with obstacles: give the `box` a `z` instead")
    above = {original(name) for name, shape in setup.obstacles.items() if shape.bounds[1][1] > 0}
    for name in (name for name in map(original, setup.obstacles) if name not in above):
        refuse(f"obstacles.{name}", f"y is the radius, and {name!r} has no part above y = 0")
