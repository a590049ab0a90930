"""Starting velocities, with an exact temperature and no momentum along periodic axes."""

from collections.abc import Callable

import numpy as np

from simcore.initial.recipe import Recipe
from simcore.model.state import Floats

_BALANCING_ATTEMPTS = 30
_BALANCING_ROUNDS = 200


def draw_velocities(recipe: Recipe, random: np.random.Generator) -> Floats:
    """Velocities of shape (N, d), from the distribution that the recipe names."""
    heaviest = max(recipe.masses)
    mass = np.repeat(np.divide(recipe.masses, heaviest), recipe.counts)
    periodic = np.array(recipe.periodic)
    velocities = random.standard_normal((recipe.particles, recipe.dimensions))
    _SHAPES[recipe.velocities](velocities, mass, periodic, random)
    velocities -= _drift(velocities, mass, periodic)
    freedom = velocities.size - periodic.sum()
    twice_energy = np.sum(mass * _squared(velocities))
    velocities *= np.sqrt(freedom / twice_energy * recipe.temperature / heaviest)
    return velocities


def _maxwell(normal: Floats, mass: Floats, *_: object) -> None:
    normal /= np.sqrt(mass)[:, None]


def _bkw(normal: Floats, mass: Floats, _: object, random: np.random.Generator) -> None:
    """f(v) ~ v^2 exp(-m v^2 / 1.2 T) makes m v^2 a chi-square with five degrees of freedom."""
    normal *= np.sqrt(random.chisquare(5, len(mass)) / mass / _squared(normal))[:, None]


def _equal_speed(
    normal: Floats, mass: Floats, periodic: np.ndarray, random: np.random.Generator
) -> None:
    """Remove the drift and restore the speeds in turn, until both hold.

    They cannot if one particle outweighs all the others in a fully periodic box.
    """
    dominated = mass.max() > mass.sum() / 2
    for attempt in range(_BALANCING_ATTEMPTS):
        if attempt:  # a few particles that move almost in line balance slowly
            random.standard_normal(out=normal)
        for _ in range(_BALANCING_ROUNDS):
            normal /= np.sqrt(_squared(normal))[:, None]
            drift = _drift(normal, mass, periodic)
            if np.abs(drift).max() < 1e-15 or (dominated and periodic.all()):
                return
            normal -= drift


def _drift(velocities: Floats, mass: Floats, periodic: np.ndarray) -> Floats:
    """The velocity of the centre of mass along periodic axes. No BLAS: its sums vary by machine."""
    momentum = [np.sum(mass * velocities[:, k]) if p else 0.0 for k, p in enumerate(periodic)]
    return np.array(momentum) / mass.sum()


def _squared(velocities: Floats) -> Floats:
    return sum((component**2 for component in velocities.T[1:]), velocities[:, 0] ** 2)


_SHAPES: dict[str, Callable[..., None]] = {
    "maxwell": _maxwell,
    "equal_speed": _equal_speed,
    "bkw": _bkw,
}
