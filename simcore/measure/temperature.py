"""The temperature of a gas at one instant, in the frame of its local mean flow.

The particles are divided into cells of equal count, and the flow in each cell is fitted by a
quadratic in the position. The temperature is the kinetic energy of what the fit leaves, per degree
of freedom that it leaves. So neither a flow that varies within a cell, nor the noise of the fit,
biases it.
"""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.measure.vibration import vibrational_temperature
from simcore.model.state import Floats, State, evenly_chosen, species_numbers

_PER_TERM = 6  # particles in a cell, for each term of its polynomial
_FEWEST_PER_TERM = 3  # below which the degree is lowered
_MOST_CELLS = 256
# The fit costs as much as a hundred steps of DSMC, so of a larger species it takes only a share.
_ALL_FITTED, _ONE_IN = 10_000, 8
_SIGNIFICANT = 4  # standard errors
_NEGLIGIBLE = 1e-10  # an eigenvalue of the fit, relative to the largest


def temperatures(
    state: State,
    drifting: Sequence[bool],
    varying: Sequence[int] = (),
    species: Sequence[str] = (),
    chosen: Any = slice(None),
) -> Floats:
    """The temperature of the `chosen` particles, and then that of each of the `species`.

    The flow may vary along the `varying` axes. If there are none, or too few particles to show it,
    it is a uniform drift along the axes that are `drifting`. A species' temperature is in the frame
    of the whole gas. Where there are no particles, the result is NaN.
    """
    mass, velocities = state.mass[chosen], state.velocities[chosen]
    groups = species_numbers(state, species)[chosen]
    counts = np.bincount(groups, minlength=max(len(species), 1))
    if not len(mass):
        return np.full(1 + len(species), np.nan)
    enough = (k for k in (2, 1) if len(mass) >= _FEWEST_PER_TERM * _terms(len(varying), k))
    if degree := next(enough, 0) if varying else 0:
        rows = evenly_chosen(groups, max(_ALL_FITTED, len(mass) // _ONE_IN))
        places = state.positions[chosen][rows][:, list(varying)]
        energies, freedom = _about_local_flow(
            mass[rows], velocities[rows], places, degree, groups[rows], len(counts)
        )
    else:
        energies, freedom = _about_drift(mass, velocities, drifting, groups, counts)
    each = np.linalg.lstsq(freedom, energies, rcond=1e-9)[0]
    whole = counts @ each / len(mass) if degree else energies.sum() / freedom.sum()
    return np.append(whole, np.where(counts, each, np.nan)[: len(species)])


def fit_noise(particles: int, dimensions: int) -> float:
    """About the relative standard error that fitting the flow adds to one temperature."""
    fitted = particles >= _FEWEST_PER_TERM * _terms(1, 1)
    return fitted * math.sqrt(2 / ((_PER_TERM - 1) * particles * dimensions))


def is_uniform(state: State, axes: int) -> bool:
    """Whether flow, density and energy vary along the first `axes` only as their noise does."""
    still, local = (temperatures(state, state.periodic.tolist(), it)[0] for it in ((), range(axes)))
    if local < still * (1 - _SIGNIFICANT * fit_noise(len(state), state.dimensions)):
        return False
    cells = min(max(int((len(state) / 10) ** (1 / axes)), 1), 4)
    places = np.minimum(state.positions[:, :axes] / state.box[:axes] * cells, cells - 1).astype(int)
    numbers, count = np.ravel_multi_index(places.T, (cells,) * axes), cells**axes
    energies = state.mass * state.without_drift().speeds ** 2
    for each in (np.ones(len(state)), energies):
        sums = np.bincount(numbers, each, count)
        chi_square = np.sum((sums - sums.mean()) ** 2) / (np.sum(each**2) / count or 1.0)
        if chi_square > count + _SIGNIFICANT * math.sqrt(2 * count):
            return False
    return True


def _about_drift(
    mass: Floats,
    velocities: Floats,
    drifting: Sequence[bool],
    groups: NDArray[np.int64],
    counts: NDArray[np.int64],
) -> tuple[Floats, Floats]:
    """Twice each group's kinetic energy in the frame of the drift, and its degrees of freedom.

    The second is a matrix, whose product with the groups' temperatures is the expected first: the
    drift of a finite gas takes a share of every particle's thermal motion.
    """
    axes = np.array(drifting) & (len(mass) > 1)
    peculiar = velocities - axes * (mass @ velocities / mass.sum())
    energies = np.bincount(groups, mass * np.einsum("ij,ij->i", peculiar, peculiar), len(counts))
    shares = np.bincount(groups, mass, len(counts)) / mass.sum()
    taken = np.diag(2 * shares) - np.outer(shares, shares)
    return np.asarray(energies, float), np.diag(velocities.shape[1] * counts) - axes.sum() * taken


def _about_local_flow(
    mass: Floats,
    velocities: Floats,
    places: Floats,
    degree: int,
    groups: NDArray[np.int64],
    group_count: int,
) -> tuple[Floats, Floats]:
    """The same as `_about_drift`, in the frame of a polynomial flow in each cell."""
    wanted = len(mass) // (_PER_TERM * _terms(places.shape[1], degree))
    members, filled = _cells(places, min(max(wanted, 1), _MOST_CELLS))
    weights = (np.sqrt(mass / mass.max())[members] * filled)[..., None]
    basis = _orthonormal(weights * _monomials(places[members], degree))
    scaled = weights * velocities[members]
    residuals = scaled - basis @ (basis.mT @ scaled)
    squares = mass.max() * np.einsum("cij,cij->ci", residuals, residuals)
    own = groups[members]
    energies = np.bincount(own.ravel(), squares.ravel(), group_count)
    parts = (
        basis * (own == k)[..., None] if group_count > 1 else basis for k in range(group_count)
    )
    shares = np.array([basis.mT @ part for part in parts])
    flat = shares.reshape(group_count, -1)
    taken = np.diag(2 * np.einsum("gcii->g", shares)) - flat @ flat.T
    counts = np.bincount(groups, minlength=group_count)
    return np.asarray(energies, float), velocities.shape[1] * (np.diag(counts) - taken)


def _terms(axes: int, degree: int) -> int:
    return math.comb(axes + degree, degree)


def _cells(places: Floats, most: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Up to `most` compact cells of equal count: their particles' rows, and which are no padding.

    The gas is cut into slabs along its narrowest axis, each slab along the next, and so on.
    """
    count, low = len(places), places.min(axis=0)
    extents = np.maximum(places.max(axis=0) - low, 1e-300)
    order, cells, left = np.arange(count), 1, np.argsort(extents).tolist()
    while left:
        slabs = (most / cells * np.prod(extents[left[0]] / extents[left])) ** (1 / len(left))
        axis = left.pop(0)
        within = (places[order, axis] - low[axis]) / (2 * extents[axis])
        order = order[np.argsort(np.arange(count) * cells // count + within)]
        cells *= max(round(slabs) if left else most // cells, 1)
    starts = -(-np.arange(cells + 1) * count // cells)
    slots = starts[:-1, None] + np.arange(np.diff(starts).max())
    return order[np.minimum(slots, starts[1:, None] - 1)], slots < starts[1:, None]


def _monomials(places: Floats, degree: int) -> Floats:
    """The fit's terms [cell, particle, term], in coordinates of order 1 within each cell."""
    centred = places - places.mean(axis=1, keepdims=True)
    extents = np.abs(centred).max(axis=1, keepdims=True)
    scaled = centred / np.where(extents, extents, 1)
    factors = [np.ones(places.shape[:2]), *np.moveaxis(scaled, 2, 0)]
    products = combinations_with_replacement(factors, degree)
    return np.stack([math.prod(each) for each in products], axis=-1)


def _orthonormal(columns: Floats) -> Floats:
    """A basis of each cell's `columns`. Those that depend on others, as on a lattice, become 0."""
    values, vectors = np.linalg.eigh(columns.mT @ columns)
    kept = values > _NEGLIGIBLE * values[:, -1:]
    return np.asarray(columns @ (vectors / np.sqrt(np.where(kept, values, np.inf))[:, None, :]))


def temperature_columns(species: Sequence[str]) -> list[str]:
    return ["gas_temperature", *(f"temperature_{name}" for name in species)]


def peculiar_state(sim: Any) -> State:
    """An engine's state without the flow of any uniform shear, as all measurements take it."""
    state: State = sim.state
    return state.with_shear(-sim.setup.shear_rate)


def gas_temperatures(
    job: Any, sim: Any, state: State, varying: Sequence[int] = ()
) -> dict[str, float]:
    """The summary's columns of temperature, in the unit of the keys. See `peculiar_state`."""
    names = job.named_species
    thermal = temperatures(state, job.setup.free_axes, varying, names)
    found = dict(zip(temperature_columns(names), thermal.tolist(), strict=True))
    freedoms = [each.rotational_freedom for each in job.point.molecules()]
    if any(freedoms):
        counts = [np.count_nonzero(state.species == name) for name in names]
        turning = np.dot(freedoms, counts) if len(set(freedoms)) > 1 else freedoms[0] * len(state)
        found["gas_rotational_temperature"] = 2 * sim.rotational_energy.sum() / (turning or np.nan)
    if job.setup.rough:
        turning = len(state) * (2 * state.dimensions - 3)
        found["gas_rotational_temperature"] = 2 * state.rotational_energy / (turning or np.nan)
    return {name: value / job.scales.boltzmann for name, value in found.items()}


def recoils(job: Any, sim: Any) -> dict[str, Floats]:
    """The `shares` of thermal motion that a conserved drift forbids: in the gas, and each species.

    A temperature in the frame of the flow's mean over time is too low by that share.
    """
    state, names = sim.state, job.named_species
    masses = [state.mass.mean(), *(state.mass[state.species == name].mean() for name in names)]
    return {"shares": np.array(masses) / state.mass.sum() * state.periodic.mean()}


def internal_readings(job: Any, sim: Any, state: State) -> dict[str, float]:
    """The energies of the whole gas's rotation and vibration, and the vibration's temperature."""
    gas, weight, found = job.point.molecules(), job.scales.weight, {}
    if any(each.rotational_freedom for each in gas):
        found["rotational_energy"] = weight * sim.rotational_energy.sum()
    if job.setup.rough:
        found["rotational_energy"] = state.rotational_energy
    if any(modes := [each.vibrational_modes for each in gas]):
        counts = [np.count_nonzero(state.species == name) for name in job.named_species]
        energy = sim.vibrational_energy.sum()
        heat = vibrational_temperature(modes[: len(counts) or 1], counts or [len(state)], energy)
        found["vibrational_energy"] = weight * energy
        found["gas_vibrational_temperature"] = float(heat) / job.scales.boltzmann
    return found
