"""Walls as kernels see them, and the velocities that diffuse ones emit."""

import math

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.random import normal, rayleigh
from simcore.model.setup import Setup
from simcore.model.state import Floats

TEMPERATURE = -1  # the last column of a wall table; the others hold the wall's velocity


def wall_table(setup: Setup, dimensions: int) -> Floats:
    """Walls as an array [axis, side, (velocity..., temperature)]. Specular walls hold zeros."""
    table = np.zeros((dimensions, 2, dimensions + 1))
    for axis, side, temperature, velocity in setup.diffuse_walls():
        table[axis, side] = *velocity, temperature
    return table


@inline
def emitted_velocity(
    walls: Floats, axis: int, side: int, component: int, mass: float, stream: NDArray[np.uint64]
) -> float:
    """One component of the velocity with which a particle leaves a diffuse wall."""
    thermal_speed = math.sqrt(walls[axis, side, TEMPERATURE] / mass)
    if component == axis:
        return (1 - 2 * side) * thermal_speed * rayleigh(stream)
    return walls[axis, side, component] + thermal_speed * normal(stream)
