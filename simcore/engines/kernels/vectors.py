"""Vectors as triples, which the compiler keeps in registers. The last element is 0 in 2D."""

from typing import TypeAlias

from simcore.engines.kernels.jit import inline

Vector: TypeAlias = tuple[float, float, float]


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def plus(a: Vector, b: Vector, factor: float) -> Vector:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def flown(place: Vector, velocity: Vector, gravity: Vector, time: float) -> Vector:
    """Where a particle is after `time`."""
    return plus(place, plus(velocity, gravity, 0.5 * time), time)
