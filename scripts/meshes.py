"""Make the examples' meshes, in config/meshes. Both point along -x, with +y up.

python scripts/meshes.py
"""

from pathlib import Path

import numpy as np
import trimesh

FOLDER = Path(__file__).resolve().parents[1] / "config" / "meshes"


def cubesat() -> trimesh.Trimesh:
    """A 3U CubeSat in millimetres, about its centre, with four panels 2 mm thick at 45 degrees."""
    parts = [block((340, 100, 100), (14, 4, 4))]
    for quarter in range(4):
        panel = block((300, 2, 82), (12, 1, 4)).apply_translation((150, 0, 0))
        panel.apply_transform(trimesh.transformations.rotation_matrix(np.pi / 4, (0, 0, 1)))
        panel.apply_translation((170, 50, 0))
        turn = trimesh.transformations.rotation_matrix(quarter * np.pi / 2, (1, 0, 0))
        parts.append(panel.apply_transform(turn))
    return trimesh.util.concatenate(parts)


def block(sides: tuple[float, ...], counts: tuple[int, ...]) -> trimesh.Trimesh:
    """A cuboid about the origin, with so many pairs of triangles along each axis."""
    quads = []
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        for i, j, end in np.ndindex(counts[u], counts[v], 2):
            quad = np.full((4, 3), float(end))
            quad[:, u] = (i + np.array([0, 1, 1, 0])) / counts[u]
            quad[:, v] = (j + np.array([0, 0, 1, 1])) / counts[v]
            quads.append((quad[:: 2 * end - 1] - 0.5) * sides)
    corners = np.array(quads)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners))


def capsule() -> trimesh.Trimesh:
    """A capsule 1 m wide, with its nose at the origin.

    Its shield has a radius of 1.2 m, its shoulder one of 0.05 m, and its back slopes at 33 degrees.
    """
    shield, shoulder, slope = 1.2, 0.05, np.radians(33)
    edge = np.arcsin((0.5 - shoulder) / (shield - shoulder))
    front = shield * (1 - np.exp(-1j * np.linspace(0, edge, 10)))  # x + i r
    centre = shield - (shield - shoulder) * np.exp(-1j * edge)
    rim = centre - shoulder * np.exp(-1j * np.linspace(edge, np.pi / 2 + slope, 6)[1:])
    back = rim[-1] + np.linspace(0, 0.65, 9)[1:] * np.exp(-1j * slope)
    profile = np.concatenate(
        [front, rim, back, back[-1].real + back[-1].imag * np.array([0.5j, 0])]
    )
    body = trimesh.creation.revolve(np.column_stack([profile.imag, profile.real]), sections=40)
    return body.apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, (0, 1, 0)))


if __name__ == "__main__":
    cubesat().export(FOLDER / "cubesat.stl")
    capsule().export(FOLDER / "capsule.ply")
