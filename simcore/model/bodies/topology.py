"""How the triangles of a mesh join: shared vertices, closed surfaces, free edges and holes.

Nothing here uses the order of a triangle's corners, so flipped normals do no harm.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from simcore import limits
from simcore.model.bodies.primitives import Indices
from simcore.model.state import Floats

Labels: TypeAlias = NDArray[np.uint64]

_SAME_VERTEX = 1e-5  # of the mesh's size: text files hold six or seven digits
_HOLE = 0.15  # a surface whose openings have less than this share of its area was meant to close
_COPLANAR = 1 - 1e-8  # the cosine between two normals


class Edges(NamedTuple):
    """The distinct edges. A side is an edge of one triangle, numbered 3 triangle + corner."""

    ends: Indices  # [edge, 2]
    degree: Indices  # the number of triangles at each
    of_side: Indices

    @classmethod
    def of(cls, faces: Indices) -> Self:
        ends = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=2).reshape(-1, 2))
        keys = ends[:, 0] * (faces.max() + 1) + ends[:, 1]
        _, first, of_side, degree = np.unique(keys, True, True, True)
        return cls(ends[first], degree, of_side)

    def pairs(self) -> Indices:
        """The two sides of each edge that has exactly two, as [2, edge]."""
        sides = np.argsort(self.of_side, kind="stable")
        return sides[self.degree[self.of_side[sides]] == 2].reshape(-1, 2).T


def components(count: int, one: Indices, other: Indices) -> Indices:
    """The connected component of each of `count` nodes, given the two ends of each link."""
    graph = coo_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def area_vectors(corners: Floats) -> Floats:
    """Each triangle's normal times its area. `corners` are [triangle, corner, axis]."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def areas(corners: Floats) -> Floats:
    return np.asarray(np.linalg.norm(area_vectors(corners), axis=1))


def welded(vertices: Floats, faces: Indices) -> tuple[Floats, Indices]:
    """Merge equal vertices, and close ones on free edges. Drop repeated and collapsed triangles."""
    first, number = _distinct_rows(vertices)
    vertices, faces = vertices[first], _distinct_faces(number[faces])
    if len(faces):
        edges = Edges.of(faces)
        loose, size = np.unique(edges.ends[edges.degree == 1]), np.ptp(vertices, axis=0).max()
        close = KDTree(vertices[loose]).query_pairs(_SAME_VERTEX * size, output_type="ndarray")
        group = components(len(vertices), *loose[close].T)
        faces = _distinct_faces(np.unique(group, return_index=True)[1][group][faces])
    used, faces = np.unique(faces, return_inverse=True)
    return vertices[used], faces.reshape(-1, 3)


def _distinct_rows(rows: NDArray[Any]) -> tuple[Indices, Indices]:
    """The first of each set of equal rows, and the number of each row's set."""
    order = np.lexsort(rows.T)
    new = np.append(True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1))[: len(rows)]
    number = np.empty(len(rows), np.int64)
    number[order] = np.cumsum(new) - 1
    return order[new], number


def _distinct_faces(faces: Indices) -> Indices:
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    return faces[np.sort(_distinct_rows(np.sort(faces))[0])]


def without_folds(vertices: Floats, faces: Indices) -> Indices:
    """Triangulate anew each concave polygon whose fan of triangles reaches outside it."""
    vectors, edges = area_vectors(vertices[faces]), Edges.of(faces)
    normals = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    sides = edges.pairs()
    cosines = np.sum(normals[sides[0] // 3] * normals[sides[1] // 3], axis=1)
    opposed = faces.flat[sides[0]] != faces.flat[sides[1]]  # they run along their edge
    folded = np.where(opposed, -cosines, cosines) > _COPLANAR
    if not folded.any():
        return faces
    plane = components(len(faces), *sides[:, np.abs(cosines) > _COPLANAR] // 3)
    kept, new = np.ones(len(faces), bool), list[list[int]]()
    for number in np.unique(plane[sides[0, folded] // 3]):
        own = np.flatnonzero(plane == number)
        rim = Edges.of(faces[own])
        if len(ends := rim.ends[rim.degree % 2 == 1]):  # else it is a sheet that is written twice
            kept[own] = False
            new += _filling(np.delete(vertices, np.abs(normals[own[0]]).argmax(), axis=1), ends)
    return np.concatenate([faces[kept], np.array(new, np.int64).reshape(-1, 3)])


def _filling(points: Floats, ends: Indices) -> Iterator[list[int]]:
    """The triangles that fill the polygon with these edges between `points` of a plane."""
    import shapely

    numbers = {tuple(points[end]): int(end) for end in ends.flat}
    polygon = shapely.build_area(shapely.multilinestrings(points[ends]))
    for triangle in shapely.constrained_delaunay_triangles(polygon).geoms:
        yield [numbers[corner] for corner in triangle.exterior.coords[:3]]


class Topology(NamedTuple):
    """The solids and sheets of a mesh.

    Every closed surface that the triangles form has a random number, and a triangle's label is the
    exclusive or of those that it is part of. So the labels along a ray to infinity cancel unless
    its start is enclosed, however parts touch or overlap. A sheet has the label 0.
    """

    labels: Labels
    free_edge: Floats | None  # the middle of one, if any edge has only one triangle
    hole: Floats | None  # the middle of a free edge of a surface that is nearly closed

    @classmethod
    def of(cls, vertices: Floats, faces: Indices) -> Self:
        edges = Edges.of(faces)
        patch = components(len(faces), *edges.pairs() // 3)
        labels = _patch_labels(edges, patch)[patch]
        if not len(free := np.flatnonzero(edges.degree[edges.of_side] == 1)):
            return cls(labels, None, None)
        ends = edges.ends[edges.of_side[free]]
        middles = vertices[ends].mean(axis=1)
        loop = components(len(vertices), *ends.T)[ends[:, 0]]
        sums = np.column_stack([np.bincount(loop, it)[loop] for it in middles.T])
        centres = sums / np.bincount(loop)[loop, None]
        fans = areas(np.concatenate([centres[:, None], vertices[ends]], axis=1))
        owner = patch[free // 3]
        shares = np.bincount(owner, fans)[owner] / np.maximum(
            np.bincount(patch, areas(vertices[faces]))[owner], 1e-300
        )
        return cls(labels, middles[0], middles[shares.argmin()] if shares.min() < _HOLE else None)


def _patch_labels(edges: Edges, patch: Indices) -> Labels:
    """Random labels of the patches, such that those round every edge cancel.

    A patch is the triangles that are joined by edges of two.
    """
    count, sides = int(patch.max()) + 1, np.flatnonzero(edges.degree[edges.of_side] != 2)
    keys, times = np.unique(edges.of_side[sides] * count + patch[sides // 3], return_counts=True)
    edge, member = np.divmod(keys[times % 2 == 1], count)
    labels = np.random.default_rng(1).integers(1, 2**64, count, np.uint64)
    while (alone := np.bincount(edge)[edge] == 1).any():  # sheets, from their free edges inwards
        labels[member[alone]] = 0
        edge, member = edge[labels[member] > 0], member[labels[member] > 0]
    junctions = np.split(member, np.flatnonzero(np.diff(edge)) + 1)
    rows = dict.fromkeys(frozenset(each.tolist()) for each in junctions)
    limits.require_at_most("junctions of three or more faces", len(rows), limits.MESH_JUNCTIONS)
    pivots: dict[int, frozenset[int]] = {}
    for row in rows:  # Gaussian elimination, modulo 2
        while row and max(row) in pivots:
            row ^= pivots[max(row)]
        if row:
            pivots[max(row)] = row
    for pivot in sorted(pivots):
        labels[pivot] ^= np.bitwise_xor.reduce(labels[list(pivots[pivot])])
    return labels
