"""States and set-ups as rows of a table."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from simcore.engines.base import Engine
from simcore.measure.job import Job, JobKeys
from simcore.measure.journal import Values
from simcore.model.bodies import Outline
from simcore.model.bodies.primitives import images
from simcore.model.faces import Wall
from simcore.model.geometry import AXES
from simcore.model.setup import Setup
from simcore.model.state import State, spin_columns

PICTURED = 4000  # the most particles that a film or a picture shows


def read_frame(sim: Engine, most: int | None = None, started_with: int = 0) -> Values:
    """The state as columns; of a larger gas, `most` particles spread evenly over its rows.

    A gas that has leaked shows the same share of its particles as when it `started_with` more.
    """
    state, moving = sim.state, bool(sim.setup.moving_faces)
    columns = frame_of(state, most, moving, started_with)
    rows = columns["particle"]
    if hasattr(sim, "angles"):
        columns["angle"] = sim.angles[rows]
    if hasattr(sim, "remaining"):
        columns["particle"] = sim.remaining[rows]
    if any(face.endswith("low") for face in sim.setup.moving_faces):
        columns |= {
            f"low_{axis}": low for axis, (low, _) in zip(AXES, sim.face_positions, strict=False)
        }
    return columns


def frame_of(state: State, most: int | None, with_box: bool, started_with: int = 0) -> Values:
    rows = slice(None, None, -(-max(len(state), started_with, 1) // most) if most else 1)
    columns: dict[str, Any] = {"particle": np.arange(len(state))[rows]}
    columns |= dict(zip(AXES, state.positions[rows].T, strict=False))
    columns |= {f"v{axis}": v for axis, v in zip(AXES, state.velocities[rows].T, strict=False)}
    columns |= {"radius": state.radius[rows], "mass": state.mass[rows]}
    columns |= {name: values[rows] for name, values in spin_columns(state).items()}
    if state.species is not None:
        columns["species"] = state.species[rows]
    if with_box:
        columns |= {f"box_{axis}": side for axis, side in zip(AXES, state.box, strict=False)}
    return columns


def frame_times(duration: float, frames: int) -> list[Fraction]:
    """Times evenly spaced from 0 to `duration`. A single frame is at the end."""
    if frames < 2 or duration == 0:
        return [Fraction(duration)] * min(frames, 1)
    return [Fraction(float(Fraction(duration) * frame / (frames - 1))) for frame in range(frames)]


def picture_times(
    times: Sequence[Fraction], snapshots: int, film_frames: int
) -> dict[str, set[Fraction]]:
    """The times of the tables `snapshots`, chosen among the `times`, and `film`."""
    chosen = np.linspace(0, len(times) - 1, snapshots).round().astype(int)
    return {
        "snapshots": {times[index] for index in chosen},
        "film": set(frame_times(float(times[-1]), film_frames)),
    }


def scenery(setup: Setup, box: Sequence[float], periodic: Sequence[bool]) -> Values:
    """The obstacles and the diffuse walls as rows for a picture, seen along z.

    A circle has one row, and an outline one for each point. Each periodic image is a shape.
    """
    shapes = list(setup.obstacles.values())
    for axis, side, temperature, _ in setup.diffuse_walls():
        if axis < 2 and f"{AXES[axis]}_{('low', 'high')[side]}" not in setup.moving_faces:
            length = box[1 - axis] * (
                1000 if 1 - axis in setup.moving_axes else 1
            )  # which may open
            ends = [(side * box[axis], along)[:: 1 - 2 * axis] for along in (0, length)]
            shapes.append(Outline(ends, Wall(temperature)))
    rows: list[tuple[Any, ...]] = []
    # A mesh is cut through the middle of the first one, just off any face that lies there.
    middles = (mesh.middle[2] + 1e-4 * mesh.chord for mesh in setup.meshes.values())
    height = float(np.clip(next(middles, 0.0), 1e-5 * box[-1], (1 - 1e-5) * box[-1]))
    for shape in shapes:
        shifts = images(shape, np.array(box), periodic, 0.0)
        for shift, ((points, radius), solid) in product(shifts, shape.sections(height)):
            notes = radius, solid, bool(shape.surface.temperature), len(rows)
            rows += [(*point, *notes) for point in points + shift[:2]]
    names = ("x", "y", "radius", "solid", "diffuse", "shape")
    columns = dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=False))
    return columns | ({"z": height} if rows and setup.meshes else {})


def write_scenery(job: Job[JobKeys]) -> None:
    if rows := scenery(job.setup, job.scales.box, job.scales.periodic):
        job.write("scenery", **rows)
