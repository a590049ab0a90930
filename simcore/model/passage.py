"""The passage between open faces: their uncovered parts, and the narrowest cross-section."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from simcore.model.geometry import FACES
from simcore.model.setup import Setup

if TYPE_CHECKING:
    from simcore.model.state import Floats

_SAMPLES = {1: 4096, 2: 128}  # along each axis of a face, by the number of those
_MOST_SHAPES = 400  # among which the narrowest cross-section is sought
_ROUND_THE_BOX = ("y_low", "x_high", "y_high", "x_low")  # anticlockwise, from the origin


def _open_places(
    setup: Setup, box: Sequence[float], face: str, low: Any, high: Any, count: int
) -> Any:
    """Even samples of a face between two corners, and whether no body covers each."""
    import numpy as np

    from simcore.model.bodies.primitives import blockers, point_radius

    (axis, side), sides = FACES[face], np.array(box)
    along = [k for k in setup.varying_axes if k != axis]
    steps = (np.arange(count) + 0.5) / count
    grids = np.meshgrid(*(steps if k in along else [0.5] for k in range(len(box))), indexing="ij")
    shares = np.stack(grids, axis=-1).reshape(-1, len(box))
    low, high = (np.asarray(it)[..., None, : len(box)] for it in (low, high))
    places = low + shares * (high - low)
    places[..., axis] = side * box[axis] + (1 - 2 * side) * 4 * point_radius(sides)
    found = blockers(
        setup.obstacles.values(), sides, setup.periodic, places.reshape(-1, len(box)), 0.0
    )
    return places, found.reshape(places.shape[:-1]) < 0


def _samples(setup: Setup) -> int:
    return _SAMPLES[max(len(setup.varying_axes) - 1, 1)]


def open_bounds(setup: Setup, box: Sequence[float], face: str) -> tuple[list[float], list[float]]:
    """The low and high corners of the rectangle round the part of a face that no body covers."""
    low, high, (axis, side) = [0.0] * len(box), list(box), FACES[face]
    if setup.obstacles:
        places, is_open = _open_places(setup, box, face, low, high, count := _samples(setup))
        for k in setup.varying_axes if is_open.any() else ():
            low[k] = max(float(places[is_open, k].min()) - box[k] / count, 0.0)
            high[k] = min(float(places[is_open, k].max()) + box[k] / count, box[k])
    low[axis] = high[axis] = side * box[axis]
    return low, high


def open_shares(
    setup: Setup, box: Sequence[float], face: str, lows: "Floats", highs: "Floats"
) -> "Floats":
    """The share that no body covers, of each of the face's patches between `lows` and `highs`."""
    import numpy as np

    places, is_open = _open_places(setup, box, face, lows, highs, _samples(setup) // 8)
    areas = np.ones(is_open.shape) * setup.geometry.ring_factor(places[..., 1], box)
    return np.asarray(np.average(is_open, axis=-1, weights=areas))


def open_area(setup: Setup, box: Sequence[float], face: str) -> float:
    """The area of a face that no body covers."""
    low, high = open_bounds(setup, box, face)
    area = math.prod(high[k] - low[k] for k in range(len(box)) if k != FACES[face][0])
    area *= setup.geometry.ring_factor((low[1] + high[1]) / 2, box)
    return float(area * (open_shares(setup, box, face, low, high) if setup.obstacles else 1.0))  # type: ignore[arg-type]


class Throat(NamedTuple):
    """The narrowest cross-section of the flow that comes in through a face."""

    area: float  # in the box, without mirror images
    size: float  # a slit's whole width, or the radius of a circle of the whole area
    length: float  # roughly, for which the passage stays about as narrow
    middle: Sequence[float]  # of the whole cross-section

    @property
    def transmission(self) -> float:
        """Roughly, the share of the molecules that enter it which pass, without collisions."""
        return 1 / (1 + self.length / (2.3 * self.size))


def throat_of(setup: Setup, box: Sequence[float], inlet: str) -> Throat | None:
    """The narrowest cross-section between the face `inlet` and the other open faces.

    It is None if bodies close the way. Among spheres or meshes it is the open part of the inlet.
    """
    axis, shapes = FACES[inlet][0], list(setup.obstacles.values())
    across = [k for k in setup.varying_axes if k != axis]
    flat = all(shape.axes == 2 for shape in shapes) and setup.varying_axes[-1] < 2
    if shapes and flat and len(shapes) <= _MOST_SHAPES and len(setup.reservoirs) > 1:
        return _narrowest_cut(setup, box, inlet)
    if not (area := open_area(setup, box, inlet)):
        return None
    mirrors = [list(FACES)[2 * k + side] for k in across for side in (0, 1)]
    whole = area * 2 ** sum(map(setup.is_symmetry_plane, mirrors))
    size = whole / math.prod(box[k] for k in range(len(box)) if k not in (axis, *across[:1]))
    if setup.geometry.axisymmetric or len(across) == 2:
        size = math.sqrt((area if setup.geometry.axisymmetric else whole) / math.pi)
    middle = [side / 2 for side in box]
    for other, side in (FACES[face] for face in mirrors if setup.is_symmetry_plane(face)):
        middle[other] = side * box[other]
    return Throat(area, size, box[axis] * any(setup.diffuse_walls()), middle)


def _narrowest_cut(setup: Setup, box: Sequence[float], inlet: str) -> Throat | None:
    """The shortest way across the flow, from wall to wall by the gaps between the bodies."""
    import numpy as np
    import shapely
    from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

    from simcore.model.bodies.reference import section_of

    inside = shapely.box(0, 0, box[0], box[1])
    bodies = shapely.intersection([section_of(it) for it in setup.obstacles.values()], inside)
    banks = [_bank(setup, box, inlet, turn) for turn in (1, -1)]
    nodes = np.array(
        [*(line for line, _ in banks), *shapely.get_parts(bodies[~shapely.is_empty(bodies)])]
    )
    ends = shapely.get_coordinates(shapely.shortest_line(nodes[:, None], nodes)).reshape(
        len(nodes), -1, 2, 2
    )
    gaps = np.linalg.norm(ends[..., 0, :] - ends[..., 1, :], axis=-1)
    gaps[gaps < 1e-8 * max(box[:2])] = 0.0
    areas = gaps * math.prod(box[2:]) * setup.geometry.ring_factor(ends[..., 1].mean(axis=-1), box)
    totals, before = dijkstra(
        csgraph_from_dense(areas, np.inf), indices=0, return_predecessors=True
    )
    if not (area := float(totals[1])):
        return None
    path = [1]
    while path[-1]:
        path.append(before[path[-1]])
    one, other = max(pairwise(path), key=lambda pair: areas[pair])
    gap = float(gaps[one, other])
    walls = [each for each in (one, other) if each > 1 or not banks[each][1]]
    size = gap * (3 - max(len(walls), 1))
    if setup.geometry.axisymmetric and len(walls) < 2:
        size = math.sqrt(area / math.pi)
    wall = walls[0] if walls else one
    near = nodes[wall].intersection(nodes[one + other - wall].buffer(1.3 * gap))
    length = float(np.ptp(near.bounds[FACES[inlet][0] :: 2]))
    on_mirror = [end for end, node in enumerate((one, other)) if node not in walls]
    middle = ends[one, other, on_mirror or slice(None)].mean(axis=0)
    return Throat(area, size, length, middle.tolist())


def _bank(setup: Setup, box: Sequence[float], inlet: str, turn: int) -> tuple[Any, bool]:
    """The closed faces from one end of the inlet to the next open face, and if it is a mirror."""
    import shapely

    corners = [(0.0, 0.0), (box[0], 0.0), (box[0], box[1]), (0.0, box[1])]
    number = _ROUND_THE_BOX.index(inlet)
    points, faces = [corners[(number + (turn > 0)) % 4]], []
    while (face := _ROUND_THE_BOX[(number := number + turn) % 4]) not in setup.reservoirs:
        points.append(corners[(number + (turn > 0)) % 4])
        faces.append(face)
    line = shapely.LineString(points) if faces else shapely.Point(points[0])
    return line, bool(faces) and faces[0] not in setup.walls and not setup.periodic[
        FACES[faces[0]][0]
    ]
