"""Gravity, faces, obstacles and the thermostat as kernels see them. A bare box has None.

So a plain gas pays nothing for these, and all their combinations share one more compilation.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.faces import FACE, carry_faces
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.obstacles import Obstacles, list_obstacles, triple
from simcore.engines.kernels.thermostat import new_thermostat
from simcore.engines.kernels.vectors import Vector
from simcore.model.faces import MIRROR
from simcore.model.geometry import FACES
from simcore.model.setup import Setup
from simcore.model.state import Floats, State
from simcore.theory import granular

FIRST_OBSTACLE = len(FACES)  # among the surfaces, which start with the faces: 2 axis + side
# The columns of `given`, after the momentum. MASS is that which has left the gas, less what came.
ENERGY, HITS, GUARDED, MASS = range(3, 7)
ANGULAR = 7  # an obstacle's angular momentum along x, y and z, about its centre
WORK, COLUMNS = 10, 11  # the part of ENERGY that went into the face's motion along its axis
# The guard against inelastic collapse watches collisions that follow one another within the time
# to travel this share of a diameter. Nor does a floor slow a particle below this share of the speed
# of a fall through the box.
GUARD = 1e-3
_LEAST_SPEED = 0.01  # of the initial speeds, at which such collisions part

_PROPERTIES = ("temperature", "accommodation", "restitution", "vx", "vy", "vz", "open")
_PARTIAL = ("energy_accommodation", "normal_accommodation", "tangential_accommodation", "internal")
# A temperature that varies along `axis` has its knots among the `profiles`. Of the periodic images
# of a place, the one nearest to `middle` is on the surface.
SURFACE = np.dtype(
    [
        *((name, "f8") for name in (*_PROPERTIES, *_PARTIAL, "partial", "sticks", "middle")),
        *((name, "f8") for name in ("tangential_restitution", "friction")),
        *((name, "i8") for name in ("axis", "first_knot", "end_knot")),
    ]
)


class StartScales(NamedTuple):
    """The scales of the initial state, which size the boundaries and the collapse guards."""

    box: tuple[float, ...]
    radius: float  # the largest; 0 for points
    weight: float
    contact_time: float
    fall_speed: float
    least_speed: float = math.inf  # see `laws.hard` for this and the next
    lifts: bool = False
    transit: float = 0.0  # the time in which a typical particle flies, or falls, a diameter


class Boundaries(NamedTuple):
    dimensions: int
    walled: tuple[bool, bool, bool]
    gravity: Vector
    fall_speed: float
    surfaces: NDArray[Any]
    obstacles: Obstacles
    resting_speed: float  # the least parting speed, if the guard `lifts`; else 0
    low_faces: NDArray[Any]  # by axis
    high_faces: NDArray[Any]
    thermostat: NDArray[Any]  # one record
    given: Floats  # [block, surface, (momentum..., ENERGY, HITS, GUARDED, MASS, ANGULAR..., WORK)]
    profiles: Floats  # [knot, (place, temperature)]

    def changing(self) -> dict[str, NDArray[Any]]:
        """The arrays that a run writes to."""
        return {
            key: getattr(self, key) for key in ("low_faces", "high_faces", "thermostat", "given")
        }

    def restored(self, stored: Mapping[str, Any]) -> "Boundaries":
        """These boundaries, filled from a checkpoint's `changing` arrays as far as it has them."""
        for key in self.changing().keys() & stored.keys() - {"given"}:
            for name in stored[key].dtype.names:
                getattr(self, key)[name] = stored[key][name]
        lacking = COLUMNS - stored["given"].shape[2]
        return self._replace(given=np.pad(stored["given"], ((0, 0), (0, 0), (0, lacking))))

    def copy(self) -> "Boundaries":
        return self._replace(**{key: array.copy() for key, array in self.changing().items()})  # type: ignore[arg-type]

    def face(self, name: str) -> Any:
        axis, side = FACES[name]
        return (self.low_faces, self.high_faces)[side][axis]


def start_scales_of(
    setup: Setup, state: State, excludes_volume: bool, weight: float
) -> StartScales:
    faces, diameter = setup.walls.values(), 2 * float(state.radius.min())
    pulls = [math.hypot(*setup.gravity or ())]
    pulls += [abs(piston.force) / piston.mass for piston in setup.pistons.values() if piston.mass]
    pulls += [abs(face.oscillation[0]) * face.oscillation[1] ** 2 for face in faces]
    held = setup.thermostat.temperature if setup.thermostat else None
    hottest, mass = max([held or 0.0, *setup.temperatures]), state.mass.mean()
    stopped = setup.obstacles or setup.temperatures  # which turn a drift into heat
    energy = (state if stopped else state.without_drift()).kinetic_energy
    heating = (setup.thermostat and setup.thermostat.heating) or 0.0
    speed = max(
        math.sqrt(max(2 * energy / max(state.degrees_of_freedom, 1), hottest) / mass),
        math.sqrt(max(pulls) * diameter),
        abs(setup.shear_rate) * diameter,
        (heating * diameter / mass) ** (1 / 3),
        *(face.top_speed for face in faces),
    )
    pull = granular.pressing_acceleration(setup, weight * float(state.mass.sum()))
    lifts, size = bool(setup.inelastic and pull), diameter
    if not excludes_volume:
        size = granular.point_diameter(state.box.tolist())
    pace = math.sqrt(pull * size) if lifts else float(speed)
    return StartScales(
        box=tuple(state.box.tolist()),
        radius=float(state.radius.max()) * excludes_volume,
        weight=weight,
        contact_time=GUARD * diameter / speed if speed else 0.0,
        fall_speed=math.sqrt(max(pulls) * state.box.max()),
        least_speed=(granular.RESTING if lifts else _LEAST_SPEED) * pace,
        lifts=lifts,
        transit=size / pace if pace else 0.0,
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
        surfaces[number] = (
            *laws,
            *sliding,
            False,
            *partial,
            *flags,
            profile[0],
            *wall.roughness,
            *profile[1:],
        )
    surfaces["open"][:FIRST_OBSTACLE] = [face.is_open for face in faces]
    low_faces, high_faces = np.zeros((2, len(periodic)), FACE)
    high_faces["position"], spanned = start_scales.box, list(start_scales.box)
    for name, face in setup.moving_faces.items():
        axis, side = FACES[name]
        record = (low_faces, high_faces)[side][axis]
        record["amplitude"], record["frequency"] = face.oscillation
        record["centre"] = record["position"] + record["amplitude"]
        # A face may move out past the ends of obstacles.
        spanned[axis] = max(
            [spanned[axis], *(it.bounds[axis][1] for it in shapes if axis < it.axes)]
        )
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
        obstacles=list_obstacles(shapes, tuple(spanned), periodic, start_scales.radius),
        resting_speed=start_scales.least_speed if start_scales.lifts else 0.0,
        low_faces=low_faces,
        high_faces=high_faces,
        thermostat=new_thermostat(None, 0, 0.0, 0.0),
        given=np.zeros((blocks, len(surfaces), COLUMNS)),
        profiles=np.array(knots, float).reshape(-1, 2),
    )


@inline
def carry(boundaries: Boundaries, time: float) -> None:
    """Move all faces to `time`, and count their time from there."""
    carry_faces(boundaries.low_faces, time)
    carry_faces(boundaries.high_faces, time)
