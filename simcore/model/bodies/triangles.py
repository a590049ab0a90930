"""The triangles of a mesh, from a CAD file or from arrays, and known by a digest of their source.

Stored set-ups hold only that digest and the file's name. A checkpoint also holds the arrays.
"""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.errors import InputError
from simcore.model.bodies.mesh_formats import parse_mesh
from simcore.model.bodies.primitives import Indices
from simcore.model.bodies.projection import Interior
from simcore.model.bodies.topology import Topology, areas, welded, without_folds
from simcore.model.state import Floats


@dataclass(frozen=True)
class Triangles:
    """Vertices, and the three of each triangle, in the coordinates of their source."""

    digest: str
    file: str | None = field(compare=False)
    vertices: Floats = field(compare=False, repr=False)
    faces: Indices = field(compare=False, repr=False)

    @cached_property
    def topology(self) -> Topology:
        return Topology.of(self.vertices, self.faces)

    @cached_property
    def sides(self) -> list[float]:
        """The sides of the box round them."""
        return list(np.ptp(self.vertices, axis=0).tolist())

    @cached_property
    def _interior(self) -> Interior | None:
        closed = (labels := self.topology.labels) > 0
        return Interior(self.vertices[self.faces[closed]], labels[closed]) if closed.any() else None

    def contains(self, places: Floats) -> NDArray[np.bool_]:
        """Whether each of the `places` is enclosed."""
        return self._interior.contains(places) if self._interior else np.zeros(len(places), bool)


def triangles_from(source: Any) -> Triangles:
    """Take a path, `(vertices, faces)`, an object with those two, or a mesh's stored form."""
    if isinstance(source, Triangles):
        return source
    if isinstance(source, str | os.PathLike):
        return read_triangles(os.fspath(source))
    if isinstance(source, Mapping) and source.get("file"):
        return read_triangles(source["file"], source.get("digest"))
    try:
        parts = (source.vertices, source.faces) if hasattr(source, "faces") else source
        vertices, faces = map(np.asarray, parts)
        vertices = vertices.astype(float)
    except (TypeError, ValueError):
        raise InputError("file", "a mesh needs a file's path, or (vertices, faces)") from None
    try:
        vertices, faces = _checked(vertices, faces)
    except ValueError as error:
        raise InputError("file", f"the mesh cannot be used: {error}") from None
    digest = hashlib.sha256(vertices.tobytes() + faces.tobytes()).hexdigest()
    return Triangles(digest, None, vertices, faces)


def read_triangles(file: str, digest: str | None = None) -> Triangles:
    """Read a file, which must have the SHA-256 `digest` if that is given."""
    try:
        status = Path(file).stat()
        found = _read(file, Path(file).resolve(), status.st_mtime_ns, status.st_ctime_ns)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError("file", f"cannot read {file}: {reason}") from None
    if digest not in (None, found.digest):
        raise InputError("file", f"{file} has changed: its `sha256` is now {found.digest}")
    return found


@lru_cache(maxsize=16)
def _read(file: str, path: Path, *_version: int) -> Triangles:
    limits.require_at_most("bytes", path.stat().st_size, limits.MESH_FILE_BYTES)
    kind, content = Path(file).suffix.lower().removeprefix("."), path.read_bytes()
    vertices, faces = _checked(*parse_mesh(content, kind))
    faces = faces if kind == "stl" else without_folds(vertices, faces)
    return Triangles(hashlib.sha256(content).hexdigest(), file, vertices, faces)


def _checked(vertices: Floats, faces: NDArray[Any]) -> tuple[Floats, Indices]:
    if not faces.size:
        raise ValueError("it has no triangles. It may be cut short, or hold only points or lines")
    if vertices.shape[1:] != (3,) or faces.shape[1:] != (3,) or faces.dtype.kind not in "iu":
        raise ValueError("each vertex must be three numbers, and each face three whole ones")
    limits.require_at_most("triangles", len(faces), limits.TRIANGLES)
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise ValueError(f"a face names a vertex that is not among the {len(vertices):,}")
    used, faces = np.unique(faces, return_inverse=True)
    if not (np.abs(vertices[used]) < 1e30).all():
        raise ValueError("a vertex is not finite")
    vertices, faces = welded(vertices[used], faces.reshape(-1, 3))
    if not areas(vertices[faces]).any():
        raise ValueError("its triangles have no area")
    return vertices, faces
