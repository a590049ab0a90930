"""Give a study's subsonic open faces the boundary condition that their gas needs."""

import math
from dataclasses import replace

from simcore.model.faces import Face, FarField, MassFlow, Reservoir, Vessel
from simcore.model.geometry import FACES
from simcore.model.magnitudes import significant
from simcore.model.passage import throat_of
from simcore.model.revisions import Revision
from simcore.model.setup import Setup
from simcore.theory.scales import Scales

_SUBSONIC = 0.9  # a Mach number
_COLLISIONLESS = 300  # a Knudsen number, above which collisions change no flow by 0.1%
# A vessel's depth is one size of the throat and so many free paths, within these sizes: the width
# of a slit, or the radius of a hole.
_DEPTH_IN_PATHS, _IN_PLANE, _IN_SPACE = 10, (2, 5), (2, 6)


def with_subsonic_faces(
    setup: Setup, scales: Scales, vessel_depth: float | None, free_molecular: bool, unsettled: bool
) -> Setup:
    """Make vessels of reservoirs at rest that drive a flow, and far fields of slow streams.

    `unsettled` says whether the study follows a gas that differs from a reservoir's at the start.
    """
    walls: dict[str, Face] = dict(setup.walls)
    for name, held in MassFlow.among(setup.walls).items():
        walls[name] = replace(held, number_density=density_for_flow(setup, scales, name))
    for name, face in setup.reservoirs.items():
        if face.tag != Reservoir.tag or not face.number_density or free_molecular:
            continue
        gas = face.number_density, face.temperature, face.velocity
        if any(face.velocity or ()):
            if _is_subsonic(face, scales) and (setup.obstacles or setup.temperatures):
                walls[name] = face if setup.gravity else FarField(*gas, shares=face.shares)
        elif (setup.has_through_flow or unsettled) and not setup.gravity:
            usual = _usual_depth(setup, scales, name) if vessel_depth is None else vessel_depth
            walls[name] = Vessel(*gas, shares=face.shares, depth=usual) if usual else face
    return replace(setup, walls=walls)


def subsonic_revision(number: int) -> Revision:
    return Revision(
        number,
        "a subsonic open face fed a gas that did not follow the flow",
        lambda point, scales: any(
            it.tag != Reservoir.tag or (it.number_density and point.setup(scales).has_through_flow)
            for it in point.setup(scales).reservoirs.values()
        ),
    )


def _is_subsonic(face: Reservoir, scales: Scales) -> bool:
    sound = math.sqrt((1 + 2 / scales.dimensions) * face.temperature / scales.mass)
    return math.hypot(*face.velocity or ()) < _SUBSONIC * sound


def _usual_depth(setup: Setup, scales: Scales, face: str) -> float:
    """It is 0 where a face that feeds the gas at rest is exact."""
    path = scales.free_path(setup.reservoirs[face].number_density)
    if len(setup.varying_axes) == 1:  # the vessel is as wide as the box, and has no throat
        size = scales.box[FACES[face][0]]
        depth = min(_DEPTH_IN_PATHS * path, 2 * size)
    elif throat := throat_of(setup, scales.box, face):
        in_space = scales.axisymmetric or len(setup.varying_axes) == 3
        size, (least, most) = throat.size, _IN_SPACE if in_space else _IN_PLANE
        depth = size * min(max(1 + _DEPTH_IN_PATHS * path / size, least), most)
    else:
        return 0.0
    return significant(depth, 2) if path < _COLLISIONLESS * size else 0.0


def density_for_flow(setup: Setup, scales: Scales, face: str) -> float:
    """A first guess of the number density at a face that has a given mass flow."""
    held = MassFlow.among(setup.walls)
    others = [it.number_density for name, it in setup.reservoirs.items() if name not in held]
    own, throat = held[face], throat_of(setup, scales.box, face)
    if not (others and throat):
        return own.number_density
    carried = (
        throat.area * throat.transmission * math.sqrt(own.temperature * scales.mass / math.tau)
    )
    return significant(max(others) + max(own.mass_flow, 0) / carried, 2) or own.number_density
