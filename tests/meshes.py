"""Meshes for the tests, and Sentman's free-molecular loads on their triangles."""

import numpy as np
import trimesh
from scipy.special import erf

PLATE = [(0, -0.5, -0.5), (0, 0.5, -0.5), (0, 0.5, 0.5), (0, -0.5, 0.5)], [(0, 1, 2), (0, 2, 3)]


def cuboid(sides=(1, 1, 1), centre=(0, 0, 0)):
    return trimesh.creation.box(sides).apply_translation(centre)


def ball(subdivisions, radius=0.5):
    """A sphere of 20 * 4^subdivisions triangles."""
    return trimesh.creation.icosphere(subdivisions, radius)


def joined(*parts):
    """The parts as a file has them: with no shared vertices, and every third triangle flipped."""
    corners = np.concatenate(
        [
            np.array(trimesh.Trimesh(*it).triangles if isinstance(it, tuple) else it.triangles)
            for it in parts
        ]
    )
    corners[::3] = corners[::3, ::-1]
    return corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3)


def saved(shape, path):
    """Write a mesh, or its vertices and faces, to a file. Returns the file's name."""
    arrays = shape if isinstance(shape, tuple) else (shape.vertices, shape.faces)
    path.parent.mkdir(exist_ok=True)
    trimesh.Trimesh(*arrays, process=False).export(path)
    return str(path)


def panel_forces(corners, speed_ratio, temperature_ratio):
    """The force on each triangle over the dynamic pressure, for a stream along x.

    The side from which the corners run anticlockwise is diffuse, and nothing shades it.
    """
    vectors = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    areas, s = np.linalg.norm(vectors, axis=1, keepdims=True), speed_ratio
    inward = -vectors / areas
    c = inward[:, :1]
    z, p = 1 + erf(c * s), np.exp(-((c * s) ** 2)) / s
    flux = p / np.sqrt(np.pi) + c * z
    pressure = z / (2 * s**2) + np.sqrt(np.pi * temperature_ratio) / (2 * s) * flux
    return areas * (flux * (1, 0, 0) + pressure * inward)
