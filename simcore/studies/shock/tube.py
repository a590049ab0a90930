"""The tube in which a shock stands, and the two gases at its ends."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from simcore.model.faces import Reservoir
from simcore.model.magnitudes import three_digits
from simcore.theory import molecules
from simcore.theory.molecules import Molecule

_THICKNESSES, _RELAXATIONS = 9, 10  # in the tube, by rough estimates
_CELLS = 4  # per free path behind the shock
_SLABS = 6  # per free path ahead of it
_QUICK = 10  # collisions: a rotation that relaxes in so few is a part of the front
_FROZEN = 10  # thicknesses: a vibration that needs a longer way is frozen
_DISPERSED = 0.3  # a front with a smaller share of the jump does not stand out


class Tube(NamedTuple):
    """The gas flows along x, and the shock stands in the middle."""

    ahead: Reservoir
    behind: Reservoir
    gas: list[Molecule]  # as simulated: without the vibration that is frozen
    gamma: float
    free_path: float  # ahead: that of hard spheres with the same viscosity
    thickness: float  # of the front: a rough upper estimate
    front: float  # its share of the jump in density
    relaxation: float  # the length in which the slower modes follow; 0 if there are none
    frozen_length: float  # the same for the vibration that is frozen
    relaxed: tuple[float, float]  # the jumps in density and temperature, once that has followed
    cell_size: float
    time_step: float

    @property
    def length(self) -> float:
        return _THICKNESSES * self.thickness + _RELAXATIONS * self.relaxation

    @property
    def slabs(self) -> int:
        most = 360 * self.length / (_THICKNESSES * self.thickness)
        return round(min(_SLABS * self.length / self.free_path, most))


def upstream_speed(gas: Sequence[Molecule], heat: float, mach: float) -> float:
    """The speed of the gas ahead. That of sound is the one in equilibrium."""
    gamma = molecules.heat_capacity_ratio(gas, heat)
    return mach * math.sqrt(gamma * heat / molecules.mean_mass(gas))


def new_tube(gas: list[Molecule], ahead: Reservoir, mach: float, free_path: float) -> Tube:
    density, heat, speed = ahead.number_density, ahead.temperature, (ahead.velocity or (0,))[0]
    masses, mass = [each.mass for each in gas], molecules.mean_mass(gas)
    rigid = molecules.without_vibration(gas)
    compression, heating = molecules.relaxed_jump(rigid, heat, speed)

    # Rotation, and heavy species, take more collisions to settle.
    rotating = max(each.rotational_collisions * bool(each.rotational_freedom) for each in gas)
    rotation = 1 + (molecules.heat_capacity_ratio(rigid, heat) < 1.6) * min(rotating, _QUICK) / 15
    slowness = max((max(masses) / min(masses)) ** 0.5, rotation)
    strong = 4.5 * molecules.viscosity(gas, heat * heating) / molecules.viscosity(gas, heat)
    thickness = slowness * free_path * max(3 + 3 / (mach - 1), strong / mach)

    # How far the gas behind the front moves between collisions.
    path = molecules.mean_free_path(gas, density * compression, heat * heating, 3)
    stride = path * speed / compression / math.sqrt(8 * heat * heating / (math.pi * mass))
    ways = [stride * it.vibrational_collisions * bool(it.vibrational_modes) for it in gas]
    frozen = [way > _FROZEN * thickness for way in ways]
    kept = [still if cold else own for own, still, cold in zip(gas, rigid, frozen, strict=True)]
    slow = [way for way, cold in zip(ways, frozen, strict=True) if not cold]
    quick = [
        it._replace(rotational_freedom=0) if it.rotational_collisions > _QUICK else it
        for it in rigid
    ]

    compression, heating = molecules.relaxed_jump(kept, heat, speed)
    front = (molecules.relaxed_jump(quick, heat, speed)[0] - 1) / (compression - 1)
    behind = Reservoir(density * compression, heat * heating, (speed / compression, 0.0, 0.0))
    shortest = min(
        molecules.mean_free_path(gas, it.number_density, it.temperature, 3)
        for it in (ahead, behind)
    )
    fastest = speed + math.sqrt(2 * behind.temperature / min(masses))
    return Tube(
        ahead,
        behind,
        kept,
        gamma=molecules.heat_capacity_ratio(gas, heat),
        free_path=free_path,
        thickness=three_digits(thickness),
        front=front if front > _DISPERSED else 1.0,
        relaxation=three_digits(max([*slow, stride * rotating * (rotating > _QUICK)])),
        frozen_length=max(ways) * any(frozen),
        relaxed=molecules.relaxed_jump(gas, heat, speed),
        cell_size=three_digits(shortest / _CELLS),
        time_step=three_digits(shortest / (3 * fastest)),
    )
