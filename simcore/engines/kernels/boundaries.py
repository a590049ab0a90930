"""Gravity, walls, pistons and obstacles as kernels see them. In a bare box they are given None.

So a plain gas pays nothing for these, and all their combinations share one more compilation.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.kernels.obstacles import Obstacles, list_obstacles, triple
from simcore.engines.kernels.vectors import Vector
from simcore.model.faces import MIRROR
from simcore.model.geometry import FACES
from simcore.model.setup import Setup
from simcore.model.state import Floats, State

FIRST_OBSTACLE = len(FACES)  # among the surfaces, which start with the faces: 2 axis + side
# The columns of `given`, after the momentum. MASS is that which has left the gas, less what came.
ENERGY, HITS, GUARDED, MASS = range(3, 7)
ANGULAR, COLUMNS = 7, 10  # an obstacle's angular momentum along x, y and z, about its centre
# The guards against inelastic collapse. A collision is elastic if a partner had another within
# the time that it takes to travel this share of a diameter. Nor does a floor slow a particle below
# this share of the speed of a fall through the box.
GUARD = 1e-3

_PROPERTIES = ("temperature", "accommodation", "restitution", "vx", "vy", "vz", "open")
_PARTIAL = ("energy_accommodation", "normal_accommodation", "tangential_accommodation", "internal")
# A temperature that varies along `axis` has its knots among the `profiles`. Of the periodic images
# of a place, the one nearest to `middle` is on the surface.
SURFACE = np.dtype(
    [
        *((name, "f8") for name in (*_PROPERTIES, *_PARTIAL, "partial", "sticks", "middle")),
        *((name, "i8") for name in ("axis", "first_knot", "end_knot")),
    ]
)
# A high face is at position + velocity t + acceleration t^2 / 2. Only a piston has more than the
# first, and only a free one has an inverse mass. An engine may note when that was last `struck`.
HIGH_FACE = np.dtype(
    [(name, "f8") for name in ("position", "velocity", "acceleration", "inverse_mass", "struck")]
)


class StartScales(NamedTuple):
    """The scales of the initial state, which size the boundaries and the collapse guards."""

    box: tuple[float, ...]
    radius: float  # the largest; 0 for points
    weight: float
    contact_time: float
    fall_speed: float


class Boundaries(NamedTuple):
    dimensions: int
    walled: tuple[bool, bool, bool]
    gravity: Vector
    fall_speed: float
    surfaces: NDArray[Any]
    obstacles: Obstacles
    high_faces: NDArray[Any]  # by axis
    given: Floats  # [block, surface, (momentum..., ENERGY, HITS, GUARDED, MASS, ANGULAR...)]
    profiles: Floats  # [knot, (place, temperature)]

    def changing(self) -> dict[str, NDArray[Any]]:
        """The arrays that a run writes to."""
        return {"high_faces": self.high_faces, "given": self.given}

    def restored(self, stored: Mapping[str, Any]) -> "Boundaries":
        """These boundaries with a checkpoint's `changing` arrays. Sums that it lacks start at 0."""
        lacking = COLUMNS - stored["given"].shape[2]
        given = np.pad(stored["given"], ((0, 0), (0, 0), (0, lacking)))
        return self._replace(**{key: stored[key] for key in self.changing()})._replace(given=given)

    def copy(self) -> "Boundaries":
        return self._replace(high_faces=self.high_faces.copy(), given=self.given.copy())


def start_scales_of(
    setup: Setup, state: State, excludes_volume: bool, weight: float
) -> StartScales:
    pistons, diameter = setup.pistons.values(), 2 * float(state.radius.min())
    pulls = [math.hypot(*setup.gravity or ())]
    pulls += [abs(piston.force) / piston.mass for piston in pistons if piston.mass]
    hottest = max(setup.temperatures, default=0.0)
    stopped = setup.obstacles or setup.temperatures  # which turn a drift into heat
    energy = (state if stopped else state.without_drift()).kinetic_energy
    speed = max(
        math.sqrt(max(2 * energy / max(state.degrees_of_freedom, 1), hottest) / state.mass.mean()),
        math.sqrt(max(pulls) * diameter),
        *(abs(piston.speed) for piston in pistons),
    )
    return StartScales(
        box=tuple(state.box.tolist()),
        radius=float(state.radius.max()) * excludes_volume,
        weight=weight,
        contact_time=GUARD * diameter / speed if speed else 0.0,
        fall_speed=math.sqrt(max(pulls) * state.box.max()),
    )


def new_boundaries(setup: Setup, start_scales: StartScales, blocks: int = 1) -> Boundaries:
    """Build the boundary data, with separate sums for each of so many `blocks` of particles."""
    periodic = setup.periodic
    gravity, shapes = triple(setup.gravity or (0, 0)), tuple(setup.obstacles.values())
    faces = [setup.walls.get(name, MIRROR) for name in FACES]
    surfaces = np.zeros(len(faces) + len(shapes), SURFACE)
    walls = [it.surface for it in faces] + [it.surface for it in shapes]
    knots: list[Any] = []
    for number, (name, wall) in enumerate(zip([*FACES, *setup.obstacles], walls, strict=True)):
        laws = wall.extremes[1], wall.accommodation, wall.restitution
        partial = [getattr(wall, key) for key in _PARTIAL]
        flags, profile = (partial[:3] != [1, 1, 1], wall.sticks), (0.0, 0, 0, 0)
        if wall.profile:
            axis = wall.axis_on(bounds := setup.bounds_of(name, start_scales.box))
            profile = sum(bounds[axis]) / 2, axis, len(knots), len(knots) + len(wall.profile)
            knots += wall.profile
        sliding = triple(wall.velocity or (0, 0))
        surfaces[number] = (*laws, *sliding, False, *partial, *flags, *profile)
    surfaces["open"][:FIRST_OBSTACLE] = [face.is_open for face in faces]
    high_faces = np.zeros(len(periodic), HIGH_FACE)
    high_faces["position"] = start_scales.box
    for axis, piston in setup.pistons.items():
        high_faces["velocity"][axis] = piston.speed
        if piston.mass:
            high_faces["acceleration"][axis] = piston.force / piston.mass + gravity[axis]
            high_faces["inverse_mass"][axis] = start_scales.weight / piston.mass
    x, y, z = (*(not wraps for wraps in periodic), False)[:3]
    return Boundaries(
        dimensions=len(periodic),
        walled=(x, y, z),
        gravity=gravity,
        fall_speed=start_scales.fall_speed,
        surfaces=surfaces,
        obstacles=list_obstacles(shapes, tuple(start_scales.box), periodic, start_scales.radius),
        high_faces=high_faces,
        given=np.zeros((blocks, len(surfaces), COLUMNS)),
        profiles=np.array(knots, float).reshape(-1, 2),
    )


@inline
def face_at(face: Any, time: float) -> tuple[float, float]:
    """The position and the velocity of a high face."""
    position = face.position + (face.velocity + 0.5 * face.acceleration * time) * time
    return position, face.velocity + face.acceleration * time


@kernel
def carry_faces(high_faces: NDArray[Any], time: float) -> None:
    """Move the high faces to `time`, and count their time from there."""
    for face in high_faces:
        face.position, face.velocity = face_at(face, time)
