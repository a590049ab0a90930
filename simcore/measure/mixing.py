"""Where the particles are: their histograms along each axis, and the entropy of mixing."""

from collections.abc import Sequence

import numpy as np

from simcore.model.state import Floats, State, species_numbers

_PER_CELL, _MOST_CELLS = 10, 16  # particles of each species; cells along an axis


def position_counts(state: State, species: Sequence[str], sides: Floats, bins: int) -> Floats:
    """The particles in equal slabs along these `sides`, as [axis, species, slab]."""
    groups, counts = (
        species_numbers(state, species),
        np.zeros((len(sides), len(species) or 1, bins)),
    )
    for axis, side in enumerate(sides):
        slabs = np.minimum(state.positions[:, axis] * (bins / side), bins - 1).astype(np.int64)
        np.add.at(counts[axis], (groups, slabs), 1.0)
    return counts


def mixing_cells(particles: int, species: int, axes: int) -> int:
    """The cells along each axis: an even number, so that they tell the halves of a box apart."""
    filled = (particles / (_PER_CELL * species)) ** (1 / axes)
    return min(max(int(filled) // 2 * 2, 2), _MOST_CELLS)


def mixing_entropy(state: State, species: Sequence[str], axes: int, cells: int) -> float:
    """The mean over the particles of -ln x, where x is the share of its species in its cell.

    It is 0 if no cell holds two species. The bias of counting few particles is removed to first
    order (Miller and Madow), so that equal amounts of two species, well mixed, have ln 2.
    """
    if not len(state):
        return np.nan
    places = np.minimum(state.positions[:, :axes] / state.box[:axes] * cells, cells - 1)
    counts = np.zeros((cells**axes, len(species)))
    numbers = np.ravel_multi_index(places.astype(np.int64).T, (cells,) * axes)
    np.add.at(counts, (numbers, species_numbers(state, species)), 1.0)
    filled, totals = counts > 0, counts.sum(axis=1, keepdims=True)
    entropy = -np.sum(counts[filled] * np.log((counts / np.maximum(totals, 1))[filled]))
    # The shares of the whole gas are known, and so take no degree of freedom.
    freedom = filled.sum() - np.count_nonzero(totals) - (filled.any(axis=0).sum() - 1)
    return float((entropy + max(freedom, 0) / 2) / len(state))
