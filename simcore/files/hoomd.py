"""GSD files in the schema of HOOMD-blue.

Its frames are centred on the origin, in single precision, and know no walls. So each frame that
simcore writes also logs the state in doubles, and reading prefers that while the two agree.
"""

import string
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from simcore import limits
from simcore.files.arguments import FRAME
from simcore.files.contents import Contents, agree, columns_of, in_three_dimensions, vector_columns
from simcore.files.frames import frame_index
from simcore.model.revisions import Revision
from simcore.model.state import Floats, State, describe_row

REVISIONS: tuple[Revision, ...] = (
    Revision(
        2,
        "the GSD file's shapes were ignored, or its velocities were those of another frame",
        lambda contents: contents.misread or contents.outranks_arguments,
    ),
)

_SINGLE = float(np.finfo(np.float32).eps)
_ASCII = " " + string.punctuation.replace("%", "")  # gsd writes no other letters in a type
_OLD_RADII = "state/hpmc/sphere/radius"  # where HOOMD-blue 2 keeps the size of each type
_PARTICLE_LOG = "particles/simcore/"
_SPINS = _PARTICLE_LOG + "spins"
_PER_PARTICLE = ("positions", "velocities", "radius", "mass")
_LOG_NAMES = {
    **{name: _PARTICLE_LOG + name for name in _PER_PARTICLE},
    **{name: f"simcore/{name}" for name in ("box", "periodic")},
}


def read(path: Path, frame: int) -> Contents:
    import gsd.hoomd

    try:
        with gsd.hoomd.open(path) as trajectory:
            file, index = trajectory.file, frame_index(frame, len(trajectory))
            for each in (0, index):
                if file.chunk_exists(each, "particles/N"):
                    count = int(file.read_chunk(each, "particles/N")[0])
                    limits.require_at_most("particles", count, limits.PARTICLES)
            return _contents(trajectory, index)
    except (RuntimeError, KeyError) as error:
        raise ValueError(f"this is not a whole GSD file of particles: {error}") from None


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
            if state.species is not None:
                names, frame.particles.typeid = np.unique(state.species, return_inverse=True)
                frame.particles.types = [quote(name, _ASCII) for name in names.tolist()]
            frame.log["simcore/time"] = np.array([float(time)])
            for name, logged in _LOG_NAMES.items():
                values = getattr(state, name)
                frame.log[logged] = np.array(values, np.uint8 if values.dtype == bool else None)
            if state.spins is not None:
                frame.log[_SPINS] = np.array(state.spins)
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
    state = State(
        **{name: frame.log[logged] for name, logged in _LOG_NAMES.items()},
        spins=frame.log.get(_SPINS),
    )
    unchanged = np.array_equal(frame.configuration.box, _box(state)) and all(
        np.array_equal(getattr(frame.particles, name), values)
        for name, values in _particles(state).items()
    )
    return state if unchanged else None


def _contents(trajectory: Any, index: int) -> Contents:
    frame, file = trajectory[index], trajectory.file
    if frame.particles.N == 0:
        raise ValueError(f"frame {index} holds no particles")
    # A chunk that a frame omits is taken from frame 0.
    stored = {
        name
        for name in ("velocity", "diameter", "mass")
        if any(file.chunk_exists(each, f"particles/{name}") for each in (0, index))
    }
    if state := _logged_state(frame):
        stated = {"box": state.box, "periodic": state.periodic, "origin": -state.box / 2}
        contents = Contents(columns_of(state), stated, from_corner=True)
        contents.stated["dimensions"] = state.dimensions
    else:
        contents = _single_precision(frame, stored)
        if index and (stale := _stale_velocities(trajectory, index, frame, stored)):
            contents.no_velocities, contents.misread = stale, True

    types, typeid = frame.particles.types, frame.particles.typeid
    if list(types) != ["A"] and typeid.max() < len(types):  # A alone is the schema's default
        contents.species = np.array(list(map(unquote, types)))[typeid]
    diameters = _type_diameters(file, index, frame)
    if diameters is not None:
        _apply_shapes(contents, diameters)
    return contents


def _apply_shapes(contents: Contents, diameters: Floats) -> None:
    """Use the diameters of the types, unless the particles have their own."""
    columns = contents.columns
    own = 2 * columns["radius"] if "radius" in columns else columns.get("diameter")
    if own is None:
        if np.isnan(diameters).any():
            raise ValueError("type_shapes gives a diameter to some types only: give one to each")
        columns["diameter"] = diameters
        contents.overlooked = ("radius",) if "vx" in columns else ()
    elif not (same := agree(diameters, own)).all():
        if np.any(own != 1):  # all ones are the schema's default, and say nothing
            row = int(same.argmin())
            raise ValueError(
                f"the particle in {describe_row(row)} has the diameter {own[row]:g}, but "
                f"type_shapes gives its type {diameters[row]:g}: remove one of the two"
            )
        columns["diameter"] = np.where(np.isnan(diameters), own, diameters)
        contents.misread = "vx" in columns


def _single_precision(frame: Any, stored: set[str]) -> Contents:
    if np.any(frame.configuration.box[3:]):
        raise ValueError("the box is tilted, and only rectangular boxes are supported")
    particles, box = frame.particles, np.array(frame.configuration.box[:3], float)
    dimensions = int(frame.configuration.dimensions) if box[2] else 2
    columns = vector_columns("", particles.position[:, :dimensions].astype(float))
    if "velocity" in stored:
        columns |= vector_columns("v", particles.velocity[:, :dimensions])
    for name in stored - {"velocity"}:
        columns[name] = getattr(particles, name).astype(float)
    return Contents(
        columns,
        stated={"box": box, "origin": -box / 2, "dimensions": dimensions},
        customary={"periodic": frame.log.get(_LOG_NAMES["periodic"], True)},
        round_off=_SINGLE,
    )


def _stale_velocities(trajectory: Any, index: int, frame: Any, stored: set[str]) -> str:
    """Why the velocities are not this frame's, if so. HOOMD-blue by default writes them once."""
    first, exists = trajectory[0], trajectory.file.chunk_exists
    if exists(index, "particles/velocity"):
        later = frame.configuration.step != first.configuration.step
        if later and not exists(index, "particles/position") and frame.particles.velocity.any():
            raise ValueError(
                f"frame {index} has new velocities, but only the positions of frame 0: "
                f"set {FRAME} to 0"
            )
        return ""
    unmoved = np.array_equal(frame.particles.position, first.particles.position)
    if unmoved or "velocity" not in stored:
        return ""
    return (
        f"frame {index} has new positions, but only the velocities of frame 0: "
        f"to read that frame, set {FRAME} to 0"
    )


def _type_diameters(file: Any, index: int, frame: Any) -> Floats | None:
    """Each particle's diameter by its type, or NaN where that has no shape. None if none has."""
    shapes = frame.particles.type_shapes
    holder = next((each for each in (index, 0) if file.chunk_exists(each, _OLD_RADII)), None)
    if not any(shapes) and holder is not None:
        radii = file.read_chunk(holder, _OLD_RADII).ravel().tolist()
        shapes = [{"type": "Sphere", "diameter": 2 * radius} for radius in radii]
    used, type_of = np.unique(frame.particles.typeid, return_inverse=True)
    diameters = np.array([_diameter(shapes[k] if k < len(shapes) else {}, k) for k in used])
    return None if np.isnan(diameters).all() else diameters[type_of]


def _diameter(shape: Any, type_id: int) -> float:
    match shape:
        case {"type": "Sphere", "diameter": int(diameter) | float(diameter)}:
            return float(diameter)
        case _ if not shape:
            return np.nan
    raise ValueError(
        f"type_shapes makes type {type_id} {str(shape)[:60]}, and only a Sphere with a diameter "
        f"is supported"
    )
