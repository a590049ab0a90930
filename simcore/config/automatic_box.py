"""The box round the bodies in a stream, for a study that gives none. Free of numpy."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from simcore.config.experiment import Experiment
from simcore.errors import InputError
from simcore.model.faces.keys import Walls
from simcore.model.features import Feature
from simcore.model.geometry import AXES
from simcore.model.values import Sides, Vector
from simcore.theory.kinetic import mean_relative_speed
from simcore.theory.molecules import mean_free_path, mean_mass

# Bodies shorter than this, in free paths of the molecules that they re-emit, are free-molecular:
# collisions lower their drag by about a fifth of that ratio.
FREE_MOLECULAR = 0.005
_HUGGING = 0.03  # body lengths
_SUBSONIC = {False: 6.0, True: 3.0}  # body lengths, in a plane and in space
# Billig's stand-off of a bow shock, a exp(b / Mach^2) radii, from a cylinder and from a sphere.
_STAND_OFF = {False: (0.386, 4.67), True: (0.143, 3.24)}
_BLUNTEST = 4.0  # the margin over that stand-off. A flat face has about three times as much


class Margins(NamedTuple):
    """The distances from the bodies to the faces."""

    upstream: float
    sideways: float
    downstream: float

    def beyond(self, cosine: float) -> float:
        """The margin at a face whose outward normal has this cosine with the stream."""
        sine = math.sqrt(max(1 - cosine**2, 0.0))
        return max(-cosine * self.upstream, sine * self.sideways, cosine * self.downstream)


def wants_box(point: Experiment, written: set[str]) -> bool:
    """Whether the study has bodies in a stream of a given density, and nothing sizes its box."""
    sizing = {"packing_fraction", "aspect", "file", *["particles"] * (not point.real)}
    return bool(
        point.box is None
        and point.obstacles
        and point.stream.chosen()
        and point.given_density()[1]
        and Feature.OPEN_FACES in point.spec.features
        and not (point.periodic or written & sizing)
    )


def choose_box(point: Experiment, written: set[str], closed: set[str]) -> None:
    """Set `box`, `box_origin`, the faces that are not given, and `free_molecular`.

    A `closed` `_low` face, such as a symmetry plane or the axis, stays at the coordinate 0.
    """
    _require_no_places(point, written, closed)
    bounds, closed = _bounds(point), closed | {"y_low"} if point.axisymmetric else closed
    mirrored = [f"{axis}_low" in closed for axis in AXES]
    extents = [
        2 * high if mirror else high - low
        for (low, high), mirror in zip(bounds, mirrored, strict=False)
    ]
    if max(extents) <= 0:
        raise InputError("obstacles", "the bodies lie behind a closed face, which is at 0")
    stream = point.stream.parts(point.dimensions, "stream")
    direction = [part / math.hypot(*stream) for part in stream]
    paths = _FreePaths.of(point)
    if "free_molecular" not in written:
        point.free_molecular = max(extents) < FREE_MOLECULAR * paths.re_emitted
    margins = _margins(point, extents, direction, paths)
    origin, sides = {}, {}
    for axis, (low, high), cosine, mirror in zip(AXES, bounds, direction, mirrored, strict=False):
        low = 0.0 if mirror else low - margins.beyond(-cosine)
        high = max(high, low) + margins.beyond(cosine)
        digits = 2 - math.floor(math.log10(high - low))
        origin[axis] = round(math.floor(low * 10**digits) / 10**digits, digits)
        sides[axis] = round(math.ceil((high - origin[axis]) * 10**digits) / 10**digits, digits)
    faces = (f"{axis}_{end}" for axis in sides for end in ("low", "high"))
    opened = {face: "open" for face in faces if face not in closed}
    point.box, point.box_origin = Sides(**sides), Vector(**origin)
    point.walls = Walls.model_validate(opened | point.given_walls() | point.open_faces())


def closed_by_name(point: Experiment) -> set[str]:
    """The faces that are written as walls. `normalise_setup` forgets the specular ones."""
    faces = ((name, face) for name, face in point.walls or () if face)
    return {
        name
        for name, face in faces
        if face == "specular" or not (isinstance(face, str) or face.is_open)
    }


def _require_no_places(point: Experiment, written: set[str], closed: set[str]) -> None:
    """Refuse the keys that make sense only in a box that the user knows."""
    if high := [face for face in closed if face.endswith("_high")]:
        reason = (
            "a closed `_high` face needs a `box`. Without one, only a `_low` face has a place: 0"
        )
        raise InputError(f"walls.{min(high)}", reason)
    if "box_origin" in written:
        raise InputError("box_origin", "needs a `box`")
    if any(point.start_regions()):
        raise InputError("region", "needs a `box`")


def _bounds(point: Experiment) -> list[tuple[float, float]]:
    """The least and greatest coordinates of all the bodies, along the axes that they have."""
    for name, keys in (point.obstacles or {}).items():
        if keys.repeat and not keys.repeat.spacing:
            raise InputError(f"obstacles.{name}.repeat.spacing", "is needed, as there is no `box`")
    shapes = point.obstacles_in((1.0,) * point.dimensions, point.boltzmann).values()
    if len({shape.axes for shape in shapes}) > 1:
        raise InputError("box", "is missing, and a circle or outline without a `z` has no end")
    by_axis = zip(*(shape.bounds for shape in shapes), strict=True)
    bounds = [(min(it[0] for it in spans), max(it[1] for it in spans)) for spans in by_axis]
    return bounds[: 2 if point.axisymmetric else point.dimensions]


class _FreePaths(NamedTuple):
    """The stream's Mach number, and the free paths of its molecules and the re-emitted ones."""

    mach: float
    stream: float
    re_emitted: float

    @classmethod
    def of(cls, point: Experiment) -> "_FreePaths":
        gas, heat, dimensions = (
            point.molecules(),
            point.boltzmann * point.temperature,
            point.dimensions,
        )
        path = mean_free_path(gas, point.given_density()[1] or 0.0, heat, dimensions)
        speed, mass = math.hypot(*point.stream.parts(dimensions, "stream")), mean_mass(gas)
        walls = (keys.coldest or point.temperature for keys in (point.obstacles or {}).values())
        # They are as slow as the wall is cold, and meet the stream as hard spheres would.
        slowness = math.sqrt(min(*walls, point.temperature) / point.temperature)
        faster = math.hypot(1, speed / mean_relative_speed(heat, mass, dimensions))
        mach = speed / math.sqrt((1 + 2 / dimensions) * heat / mass)
        return cls(mach, path, path * slowness / faster)


def _margins(
    point: Experiment, extents: Sequence[float], direction: Sequence[float], paths: _FreePaths
) -> Margins:
    size, spatial = max(extents), len(extents) == 3 or point.axisymmetric
    if point.free_molecular:
        return Margins(*[_HUGGING * size] * 3)
    widest = _SUBSONIC[spatial] * size
    if paths.mach <= 1:
        return Margins(widest, widest, widest)
    cosines = list(zip(extents, map(abs, direction), strict=False))
    length = sum(extent * cosine for extent, cosine in cosines)
    width = max(size / 4, *(extent * math.sqrt(max(1 - it**2, 0.0)) for extent, it in cosines))
    factor, exponent = _STAND_OFF[spatial]
    shock = _BLUNTEST * factor * math.exp(exponent / paths.mach**2) * width / 2
    # Re-emitted molecules carry the disturbance some free paths upstream, but thin out on the way.
    diffuse = min(6 * paths.stream, size * min(3.0, size / paths.re_emitted / FREE_MOLECULAR / 2))
    # A wave that a side face sends back must pass behind the bodies.
    cone = length / math.sqrt(paths.mach**2 - 1) / 2
    wanted = shock + diffuse, shock + cone + (width + diffuse) / 2, 1.5 * width + diffuse / 6
    return Margins(*(min(margin, widest) for margin in wanted))
