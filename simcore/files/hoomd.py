"""GSD files in the schema of HOOMD-blue.

Its frames are centred on the origin, in single precision, and know no walls. So each frame that
simcore writes also logs the state in doubles, and reading prefers that while the two agree.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from simcore import limits
from simcore.files.contents import Contents, columns_of, in_three_dimensions, vector_columns
from simcore.model.revisions import Revision
from simcore.model.state import State

REVISIONS: tuple[Revision, ...] = ()

_PARTICLE_LOG = "particles/simcore/"
_PER_PARTICLE = ("positions", "velocities", "radius", "mass")
_LOG_NAMES = {
    **{name: _PARTICLE_LOG + name for name in _PER_PARTICLE},
    **{name: f"simcore/{name}" for name in ("box", "periodic")},
}


def read(path: Path) -> Contents:
    import gsd.hoomd

    try:
        with gsd.hoomd.open(path) as trajectory:
            if len(trajectory) == 0:
                raise ValueError("the file holds no frames")
            file, ends = trajectory.file, (0, len(trajectory) - 1)
            for index in ends:
                if file.chunk_exists(index, "particles/N"):
                    count = int(file.read_chunk(index, "particles/N")[0])
                    limits.require_at_most("particles", count, limits.PARTICLES)
            stored = {
                name
                for name in ("velocity", "diameter", "mass")
                if any(file.chunk_exists(index, f"particles/{name}") for index in ends)
            }
            frame = trajectory[-1]
    except RuntimeError as error:
        raise ValueError(f"this is not a whole GSD file of particles: {error}") from None
    if state := _logged_state(frame):
        return Contents(columns_of(state), {"box": state.box, "periodic": state.periodic})
    return _contents(frame, stored)


def write(path: Path, frames: Iterable[tuple[float, State]]) -> None:
    import gsd.hoomd

    with gsd.hoomd.open(path, "w") as trajectory:
        for step, (time, state) in enumerate(frames):
            frame = gsd.hoomd.Frame()
            frame.configuration.step = step
            frame.configuration.dimensions = state.dimensions
            frame.configuration.box = _box(state)
            frame.particles.N = len(state)
            for name, values in _particles(state).items():
                setattr(frame.particles, name, values)
            frame.log["simcore/time"] = np.array([float(time)])
            for name, logged in _LOG_NAMES.items():
                values = getattr(state, name)
                frame.log[logged] = np.array(values, np.uint8 if values.dtype == bool else None)
            trajectory.append(frame)


def _box(state: State) -> np.ndarray:
    return np.pad(state.box, (0, 6 - state.dimensions)).astype(np.float32)


def _particles(state: State) -> dict[str, np.ndarray]:
    chunks = {
        "position": in_three_dimensions(state.positions - state.box / 2),
        "velocity": in_three_dimensions(state.velocities),
        "diameter": 2 * state.radius,
        "mass": state.mass,
    }
    return {name: values.astype(np.float32) for name, values in chunks.items()}


def _logged_state(frame: Any) -> State | None:
    """The state in doubles, unless another program has edited the frame since."""
    if not all(logged in frame.log for logged in _LOG_NAMES.values()):
        return None
    state = State(**{name: frame.log[logged] for name, logged in _LOG_NAMES.items()})
    unchanged = np.array_equal(frame.configuration.box, _box(state)) and all(
        np.array_equal(getattr(frame.particles, name), values)
        for name, values in _particles(state).items()
    )
    return state if unchanged else None


def _contents(frame: Any, stored: set[str]) -> Contents:
    if "velocity" not in stored:
        raise ValueError("the file holds no velocities")
    if np.any(frame.configuration.box[3:]):
        raise ValueError("the box is tilted, and only rectangular boxes are supported")
    dimensions, particles = int(frame.configuration.dimensions), frame.particles
    box = np.array(frame.configuration.box[:3], float)
    columns = vector_columns(particles.position + box / 2, particles.velocity, dimensions)
    for name in stored - {"velocity"}:
        columns[name] = getattr(particles, name).astype(float)
    return Contents(
        columns,
        stated={"box": box[:dimensions]},
        customary={"periodic": frame.log.get(_LOG_NAMES["periodic"], True)},
        round_off=float(np.finfo(np.float32).eps),
    )
