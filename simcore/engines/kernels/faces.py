"""The motion of the box's faces, as kernels see it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.contact import time_to_plane
from simcore.engines.kernels.jit import inline, kernel

# Each entry holds at time 0 on the clock of the faces, which `carry_faces` sets back.
FACE = np.dtype(
    [
        (name, "f8")
        for names in (
            ("position", "velocity", "acceleration"),
            ("inverse_mass", "struck"),  # of a free piston. An engine may note its last hit
            ("centre", "amplitude", "frequency", "phase"),  # at centre - amplitude cos(phase)
            ("stage", "temperature", "warming", "insulated"),  # of a schedule
            ("slide", "slide_speed"),  # y_high under shear: along x, of the image beyond it
        )
        for name in names
    ]
)


@inline
def face_at(face: Any, time: float) -> tuple[float, float]:
    """The position and the velocity of a face."""
    if face.amplitude != 0.0:
        phase = face.phase + face.frequency * time
        speed = face.amplitude * face.frequency * math.sin(phase)
        return face.centre - face.amplitude * math.cos(phase), speed
    return _accelerated(face, time)


@inline
def _accelerated(face: Any, time: float) -> tuple[float, float]:
    position = face.position + (face.velocity + 0.5 * face.acceleration * time) * time
    return position, face.velocity + face.acceleration * time


@inline
def most_travel(face: Any, duration: float) -> float:
    """A bound on how far a face moves in this time."""
    swing = abs(face.amplitude) * min(face.frequency * duration, 2.0)
    return float(swing or (abs(face.velocity) + 0.5 * abs(face.acceleration) * duration) * duration)


@kernel
def carry_faces(faces: NDArray[Any], time: float) -> None:
    """Move the faces to `time`, and count their time from there."""
    for face in faces:
        face.position, face.velocity = face_at(face, time)
        face.phase = (face.phase + face.frequency * time) % math.tau
        face.temperature += face.warming * time
        face.slide += face.slide_speed * time


@inline
def time_to_face(
    face: Any,
    sign: float,
    path: tuple[float, float, float],
    radius: float,
    now: float,
    limit: float,
) -> float:
    """The time until a ball touches a face. One past `limit` may be given as infinity.

    `path` is its position, velocity and acceleration along the axis. A high face has the `sign` 1.
    """
    x, v, g = path
    if face.amplitude != 0.0:
        mean = sign * (face.centre - x) - radius, sign * v, sign * g
        phase = face.phase + face.frequency * now
        return _time_to_oscillating(mean, sign * face.amplitude, face.frequency, phase, limit)
    side, speed = _accelerated(face, now)
    gap = side - radius - x if sign > 0.0 else x - radius - side
    speed, pull = sign * (v - speed), sign * (g - face.acceleration)
    if gap > (abs(speed) + 0.5 * abs(pull) * limit) * limit:
        return np.inf
    return time_to_plane(gap, speed, pull)


@kernel
def _time_to_oscillating(
    mean: tuple[float, float, float], amplitude: float, frequency: float, phase: float, limit: float
) -> float:
    """The first root of the `mean` gap, less `amplitude` times the cosine of the phase.

    Each step is as long as the gap could stay open under the greatest relative acceleration. So no
    root is passed, and the steps converge on one as Newton's do.
    """
    (start, speed, pull), time = mean, 0.0
    bound = abs(pull) + abs(amplitude) * frequency * frequency
    while time < limit:
        clear = start - (speed + 0.5 * pull * time) * time - abs(amplitude)
        if clear > 0.0:
            time += time_to_plane(clear, speed + pull * time, pull)
            if not time < limit:
                break
        angle = phase + frequency * time
        gap = max(start - (speed + 0.5 * pull * time) * time - amplitude * math.cos(angle), 0.0)
        closing = speed + pull * time - amplitude * frequency * math.sin(angle)
        root, least = math.sqrt(closing**2 + 2.0 * bound * gap), 2.0**-48 * (time + 1.0 / frequency)
        step = 2.0 * gap / (closing + root) if closing > 0.0 else (root - closing) / bound
        if step <= least and closing >= 0.0:
            return time + step
        time += max(step, least)
    return np.inf
