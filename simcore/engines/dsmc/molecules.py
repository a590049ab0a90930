"""The species of a gas, and the laws by which each pair of them collides.

Unless `pairs` says otherwise, an unlike pair has the means of the diameters, exponents and
reference temperatures of the two.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.engines.dsmc.spec import HARD, MOLECULAR, Options
from simcore.errors import InputError
from simcore.model.setup import Setup
from simcore.model.state import Floats, State
from simcore.model.values import MOLECULE_KEYS, mode_values, pair_table
from simcore.theory.molecules import Pair, exchange_chance, require_pair_reachable

# The cross-section is that of hard spheres times sqrt(scale) (E / energy)^(1/2 - omega), for a
# relative energy E. `power` is 2 - 2 omega, and `chance` that with which the first of the pair
# pools its rotational energy, of `freedom` degrees, with E.
_LAW = ("scale", "energy", "power", "alpha", "chance", "freedom", "vibrational_collisions")
LAW = np.dtype([(name, "f8") for name in _LAW])
MAJORANT_SHIFT = 49  # leaves the exponent of a double, and three more bits


class MolecularSpecies(NamedTuple):
    """The molecular parameters of one species. The names are checkpoint keys."""

    name: str
    share: float
    mass: float  # the smallest
    radius: float  # the largest
    omega: float
    alpha: float
    reference_temperature: float
    rotational_freedom: int
    rotational_collisions: float
    vibrational_modes: Sequence[float] = ()  # their quanta
    vibrational_collisions: float = 50.0
    pairs: Mapping[str, Mapping[str, float]] | None = None  # the keys given, by later partner


def find_species(
    state: State, thermal: float, setup: Setup, options: Options
) -> tuple[list[MolecularSpecies], Floats | None]:
    """Return the species with their options, and each particle's species if there are several.

    `thermal` is the gas's temperature. Species that a reservoir feeds must be of equal particles.
    """
    names, numbers = _groups(state, feeds := bool(setup.feeds or setup.outgasses))
    setup.require_species(names)
    given = {key: getattr(options, key) for key in MOLECULE_KEYS}
    for key, value in given.items():
        if isinstance(value, Mapping) and (odd := sorted(set(map(str, value)) ^ set(names))):
            raise ValueError(
                f"{key} needs a value for each of the state's species, of which there may be "
                f"{limits.NAMED_SPECIES}, and for no other: see {odd[0]!r}"
            )
    found, pairs = [], pair_table(options.pairs, names)
    for number, name in enumerate(names):
        chosen = slice(None) if numbers is None else numbers == number
        mass, radius = state.mass[chosen], state.radius[chosen]
        if feeds and (np.ptp(mass) or np.ptp(radius)):
            raise InputError(
                "walls",
                f"a reservoir or an outgassing surface feeds up to {limits.NAMED_SPECIES} "
                f"species, each of equal particles",
            )
        own = {key: it[name] if isinstance(it, Mapping) else it for key, it in given.items()}
        own["reference_temperature"] = own["reference_temperature"] or thermal
        own["vibrational_modes"] = list(mode_values(own["vibrational_modes"]))
        own["pairs"] = {b: it.chosen() for (a, b), it in pairs.items() if a == name} or None
        share = len(mass) / len(state)
        found.append(MolecularSpecies(name, share, float(mass.min()), float(radius.max()), **own))
        _require_possible(found[-1], state.dimensions)
    for both in combinations_with_replacement(found, 2):
        rotations = ((it.rotational_freedom, it.rotational_collisions) for it in both)
        require_pair_reachable(pair_law(*both).omega, *rotations)
    return found, None if len(names) == 1 else np.asarray(numbers, np.float64)


def _groups(state: State, feeds: bool) -> tuple[list[str], NDArray[np.int64] | None]:
    """Name the species in order of appearance, and number each particle's."""
    keys: Any = state.species
    if keys is None and feeds and (np.ptp(state.mass) or np.ptp(state.radius)):
        keys = state.mass + 1j * state.radius
    if keys is None:
        return [""], None
    values, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    if len(values) > limits.NAMED_SPECIES:
        return [""], None
    order = np.argsort(firsts)
    names = [""] * len(values) if state.species is None else values[order].tolist()
    return names, np.argsort(order)[numbers]


def _require_possible(species: MolecularSpecies, dimensions: int) -> None:
    for key, hard in HARD.items():
        if dimensions != 3 and (value := getattr(species, key)) != hard:
            raise InputError(key, f"{key} = {value:g} needs 3 dimensions: disks are always hard")
    for key in MOLECULAR:
        if dimensions != 3 and getattr(species, key):
            raise InputError(key, f"{key} needs 3 dimensions: disks are always hard")
    if species.omega != 0.5 and species.reference_temperature == 0:
        raise ValueError(
            "omega above 0.5 needs a reference_temperature, as this gas has no thermal motion"
        )


def gamma_factor(omega: float) -> float:
    """The factor that gives the collision rate of hard spheres at the reference temperature."""
    return math.gamma(2.5 - omega)


def pair_law(one: MolecularSpecies, other: MolecularSpecies) -> Pair:
    means = {key: (getattr(one, key) + getattr(other, key)) / 2 for key in Pair._fields[1:]}
    given = (one.pairs or {}).get(other.name) or (other.pairs or {}).get(one.name) or {}
    return Pair(one.radius + other.radius, **means)._replace(**given)


def are_hard(species: Sequence[MolecularSpecies]) -> bool:
    """Whether the species are hard spheres or disks, with no internal energy."""
    molecular = any(getattr(each, key) for each in species for key in MOLECULAR)
    return not molecular and all(
        getattr(each, key) == HARD[key] for each in species for key in HARD
    )


def new_quanta(species: Sequence[MolecularSpecies]) -> Floats:
    """Tabulate the quanta of vibration by species and mode, with 0 for a mode that one lacks."""
    quanta = np.zeros((len(species), max(len(each.vibrational_modes) for each in species)))
    for row, each in zip(quanta, species, strict=True):
        row[: len(each.vibrational_modes)] = each.vibrational_modes
    return quanta


def new_laws(species: Sequence[MolecularSpecies]) -> NDArray[Any]:
    """Tabulate the law of each pair of species. `scale` is relative to the first species."""
    laws = np.zeros((len(species),) * 2, LAW)
    for a, b in np.ndindex(laws.shape):
        one, other = species[a], species[b]
        diameter, omega, alpha, reference = pair_law(one, other)
        size = diameter / (one.radius + other.radius)
        laws[a, b] = (
            (gamma_factor(species[0].omega) / gamma_factor(omega)) ** 2 * size**4,
            reference or 1.0,
            2 - 2 * omega,
            alpha,
            exchange_chance(omega, one.rotational_freedom, one.rotational_collisions),
            one.rotational_freedom,
            one.vibrational_collisions,
        )
    return laws


def new_majorants(species: Sequence[MolecularSpecies], laws: NDArray[Any]) -> Floats:
    """Tabulate the bound on `sigma_cr` by the high bits of the squared relative speed."""
    if all(each.omega == 0.5 and not each.pairs for each in species):
        return np.zeros(0)
    edges = (np.arange(1, 2047 * 8, dtype=np.uint64) << np.uint64(MAJORANT_SHIFT)).view(np.float64)
    majorants, largest = np.zeros(2048 * 8), max(each.radius for each in species)
    for a, b in combinations_with_replacement(range(len(species)), 2):
        one, other, law = species[a], species[b], laws[a, b]
        square = 2 * law["energy"] * (1 / one.mass + 1 / other.mass)
        size = law["scale"] * ((one.radius + other.radius) / (2 * largest)) ** 4
        with np.errstate(over="ignore"):
            own = size * square * (edges / square) ** law["power"] * (1 + 1e-9)
        np.maximum(majorants[: len(edges)], own, out=majorants[: len(edges)])
    return majorants
