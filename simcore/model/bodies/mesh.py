"""A body of triangles, as a CAD program exports it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, lru_cache
from operator import add
from pathlib import Path
from typing import Any, Self

from pydantic import Field, SerializationInfo, model_serializer

from simcore.errors import InputError
from simcore.model.bodies.shape import Primitive, Shape, ShapeKeys, Silhouette
from simcore.model.faces import MIRROR, Wall
from simcore.model.features import Feature
from simcore.model.geometry import AXES
from simcore.model.values import TABLES, Coordinates, Number, Positive


@dataclass(frozen=True)
class Mesh(Shape, tag="mesh"):
    """A body of `triangles`: the path of an STL, OBJ or PLY file, or `(vertices, faces)`.

    It is multiplied by `scale`, turned about its origin by `roll`, `pitch` and `yaw` degrees, in
    that order, and moved to `position`. Roll is about x, and yaw about y, by the right-hand rule.
    Pitch is about z, and lifts the end of least x towards +y. Whatever the triangles enclose is
    solid, and the others are sheets. One that is closed but for a small hole needs `sheets=True`.

    >>> corners = [(0, 0, 0), (2, 0, 0), (0, 1, 0), (0, 0, 1)]
    >>> wedge = Mesh((corners, [(0, 1, 2), (0, 1, 3), (0, 2, 3), (1, 2, 3)]), pitch=90)
    >>> wedge.solid, wedge.bounds
    (True, [(0.0, 1.0), (-2.0, 0.0), (0.0, 1.0)])
    """

    triangles: Any
    surface: Wall = MIRROR
    _: KW_ONLY
    scale: Positive = 1.0
    roll: Number = 0.0
    pitch: Number = 0.0
    yaw: Number = 0.0
    position: Coordinates = (0.0, 0.0, 0.0)
    sheets: bool = False

    triangulated = True

    def validate(self) -> None:
        from simcore.model.bodies.triangles import triangles_from

        if len(self.position) != 3:
            raise InputError("position", f"position must be 3 numbers, not {self.position!r}")
        object.__setattr__(self, "triangles", triangles_from(self.triangles))
        if (hole := self.triangles.topology.hole) is not None and not self.sheets:
            raise InputError(
                "file",
                f"the mesh has a hole or a crack at {_place(hole)}, in its own coordinates, so "
                f"gas would get in. Close it, or set `sheets` to true for a hollow shell",
            )
        super().validate()

    def to_json(self) -> dict[str, Any]:
        source = {"file": self.triangles.file, "digest": self.triangles.digest}
        return super().to_json() | {"triangles": source}

    @property
    def features(self) -> set[Feature]:
        return super().features | {Feature.MESHES}

    def __len__(self) -> int:
        return len(self.triangles.faces)

    def placed(self, points: Any) -> Any:
        """The places in the box of `points` in the mesh's own coordinates."""
        from simcore.model.bodies.projection import transformed

        rows = _rotation(self.roll, self.pitch, self.yaw)
        return self.scale * transformed(points, rows) + self.position

    @property
    def corners(self) -> Any:
        """The triangles in the box, as [triangle, corner, axis]."""
        return self.placed(self.triangles.vertices)[self.triangles.faces]

    @cached_property
    def bounds(self) -> list[tuple[float, float]]:
        places = self.placed(self.triangles.vertices)
        return list(zip(places.min(axis=0).tolist(), places.max(axis=0).tolist(), strict=True))

    @cached_property
    def solid(self) -> bool:
        """Whether any part of it is."""
        return bool(self.triangles.topology.labels.any())

    @property
    def silhouette(self) -> Silhouette:
        """The rectangle round it."""
        (left, right), (bottom, top), _ = self.bounds
        return Silhouette([(left, bottom), (right, bottom), (right, top), (left, top)])

    @property
    def chord(self) -> float:
        """Its longest extent along its own axes, which no attitude changes."""
        return float(self.scale * max(self.triangles.sides))

    @property
    def perimeter(self) -> float:
        return 0.0  # its loads are by triangle, not by patch

    def surface_points(self, along: Any, across: Any, skin: float, box: Any) -> tuple[Any, Any]:
        """The points run through the fronts of the triangles, and then through their backs."""
        import numpy as np

        from simcore.model.bodies.topology import area_vectors, areas

        corners = np.concatenate([fronts := self.corners, fronts[:, ::-1]])
        ends = np.cumsum(sizes := areas(corners))
        side = np.searchsorted(ends, along * ends[-1])
        depth = np.sqrt((ends[side] - along * ends[-1]) / sizes[side])[..., None]
        a, b, c = np.moveaxis(corners[side], -2, 0)
        outward = area_vectors(corners)[side] / sizes[side, None]
        return a + depth * (b - a + across[..., None] * (c - b)) + skin * outward, ends[-1]

    def moved(self, offset: Sequence[float]) -> Self:
        return replace(self, position=tuple(map(add, self.position, offset)))

    def meets(self, box: Sequence[float], periodic: Sequence[bool]) -> bool:
        return any(periodic) or self.share_within(box) > 0

    def require_within(self, box: Sequence[float], periodic: Sequence[bool]) -> None:
        for axis, (low, high), side, wraps in zip(AXES, self.bounds, box, periodic, strict=True):
            if wraps and not 0 < low <= high < side:
                raise InputError(
                    "", f"a mesh cannot reach a periodic face, as along {axis} it does"
                )

    def primitives(self, shift: Sequence[float]) -> list[Primitive]:
        return []

    def contains(self, places: Any) -> Any:
        """Whether each of the `places` in the box is inside a solid part."""
        from simcore.model.bodies.projection import transformed

        back = list(zip(*_rotation(self.roll, self.pitch, self.yaw), strict=True))
        return self.triangles.contains(transformed(places - self.position, back) / self.scale)

    def share_within(self, box: Sequence[float]) -> float:
        """The fraction of its surface that is in the box."""
        if all(0 <= a <= b <= side for (a, b), side in zip(self.bounds, box, strict=True)):
            return 1.0
        from simcore.model.bodies.projection import clipped
        from simcore.model.bodies.topology import areas

        return float(areas(clipped(self.corners, (0, 0, 0), box)).sum() / areas(self.corners).sum())

    def frontal_area(self, box: Sequence[float], stream: Sequence[float]) -> float:
        return _frontal_area(self, tuple(box), tuple(stream))

    def sections(self, height: float) -> Iterator[tuple[Silhouette, bool]]:
        import numpy as np
        import shapely

        from simcore.model.bodies.projection import section

        corners, closed = self.corners, self.triangles.topology.labels > 0
        rims, sheets = (section(corners[it], height) for it in (closed, ~closed))
        noded = shapely.union_all(shapely.linestrings(rims), grid_size=1e-9 * self.chord)
        pieces = shapely.get_parts(shapely.polygonize([noded]))
        inner = shapely.get_coordinates(shapely.point_on_surface(pieces))
        filled = pieces[self.contains(np.column_stack([inner, np.full(len(inner), height)]))]
        lines = list(shapely.get_parts(shapely.line_merge(shapely.multilinestrings(sheets))))
        for polygon in shapely.get_parts(shapely.union_all(filled)):
            lines += shapely.get_rings(polygon).tolist() * bool(polygon.interiors)
            if not polygon.interiors:
                yield Silhouette(list(polygon.exterior.coords)), True
        yield from ((Silhouette(list(line.coords)), False) for line in lines)

    def described(self, unit: str) -> str:
        """Its size, which shows a wrong `scale`, and any sheets, as the end of a sentence."""
        sides = " by ".join(f"{self.scale * side:.3g}" for side in self.triangles.sides)
        text, topology = f"{len(self):,} triangles, and is {sides}{unit}", self.triangles.topology
        if topology.free_edge is None:
            return f"{text}."
        return (
            f"{text}. {(topology.labels == 0).sum():,} of them enclose nothing: they are sheets, "
            f"with gas on both sides. One free edge is at {_place(topology.free_edge)} in the file."
        )


def _place(point: Sequence[float]) -> str:
    return f"({', '.join(f'{part:.6g}' for part in point)})"


def _rotation(roll: float, pitch: float, yaw: float) -> list[list[float]]:
    """The rows of the matrix that turns a body. Right angles are exact."""
    rows = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
    for degrees, first, second in ((roll, 1, 2), (pitch, 1, 0), (yaw, 2, 0)):
        cos, sin = (round(part(math.radians(degrees)), 15) for part in (math.cos, math.sin))
        pairs = list(zip(rows[first], rows[second], strict=True))
        rows[first] = [cos * a - sin * b for a, b in pairs]
        rows[second] = [sin * a + cos * b for a, b in pairs]
    return rows


@lru_cache(maxsize=256)
def _frontal_area(mesh: Mesh, box: tuple[float, ...], stream: tuple[float, ...]) -> float:
    from simcore.model.bodies.projection import clipped, projected_area

    return projected_area(clipped(mesh.corners, (0, 0, 0), box), stream)


def triangle_arrays(obstacles: Mapping[str, Shape]) -> dict[str, Any]:
    """The entries with which a checkpoint needs no mesh's file."""
    return {
        f"mesh_{mesh.triangles.digest}_{name}": getattr(mesh.triangles, name)
        for mesh in Mesh.among(obstacles).values()
        for name in ("vertices", "faces")
    }


def with_triangles(setup: Mapping[str, Any], arrays: Mapping[str, Any]) -> dict[str, Any]:
    """A stored set-up, with the triangles of its meshes taken from `triangle_arrays`."""
    obstacles, made = dict(setup["obstacles"]), dict[str, Any]()
    for name, shape in obstacles.items():
        if shape["type"] == Mesh.tag:
            from simcore.model.bodies.triangles import Triangles

            digest, file = shape["triangles"]["digest"], shape["triangles"]["file"]
            own = (arrays[f"mesh_{digest}_{part}"] for part in ("vertices", "faces"))
            triangles = made.setdefault(digest, Triangles(digest, file, *own))
            obstacles[name] = shape | {"triangles": triangles}
    return {**setup, "obstacles": obstacles}


class MeshKeys(ShapeKeys):
    """A body from a CAD file. It is scaled, then rolled, pitched and yawed, then moved."""

    file: str = Field(description="An STL, OBJ or PLY file, relative to the working folder.")
    scale: Positive = Field(1.0, description="The file's unit of length: 0.001 for millimetres.")
    roll: Number = Field(0.0, description="In degrees, about x.")
    pitch: Number = Field(0.0, description="In degrees, about z. It lifts the end of least x.")
    yaw: Number = Field(0.0, description="In degrees, about y.")
    x: Number = 0.0
    y: Number = 0.0
    z: Number = 0.0
    sheets: bool = Field(False, description="Takes a surface with a small hole as a hollow shell.")
    sha256: str | None = Field(None, description="Refuses a file with any other content.")

    def read_file(self, read: Callable[[Path, bool], Any]) -> None:
        from simcore.model.bodies.triangles import read_triangles

        self.sha256 = read_triangles(self.file, self.sha256).digest

    @model_serializer(mode="wrap")
    def _listed(self, usual: Any, info: SerializationInfo) -> Any:
        """Leave the digest out of the tables, which name the file."""
        return usual(self) | ({"sha256": None} if info.context == TABLES else {})

    def build(self, surface: Wall) -> Mesh:
        return Mesh(
            {"file": self.file, "digest": self.sha256},
            surface,
            position=(self.x, self.y, self.z),
            **{key: getattr(self, key) for key in ("scale", "roll", "pitch", "yaw", "sheets")},
        )

    def placed(self, point: Sequence[float]) -> tuple[float, ...]:
        rows = _rotation(self.roll, self.pitch, self.yaw)
        turned = (math.fsum(a * b for a, b in zip(row, point, strict=True)) for row in rows)
        return tuple(map(add, (self.scale * it for it in turned), (self.x, self.y, self.z)))
