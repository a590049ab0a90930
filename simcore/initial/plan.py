"""The plan of a generated gas. Free of numpy."""

import math
from typing import Literal, NamedTuple

from simcore.initial.lattices import SiteLattice
from simcore.initial.regions import StartRegion
from simcore.model.bodies import Shape

CRYSTALS = {"hexagonal": 2, "fcc": 3}  # and the dimensions in which each exists
Placement = Literal["uniform", "corner", "hexagonal", "fcc", "compressed", "lattice"]
Velocities = Literal["maxwell", "equal_speed", "bkw", "canonical"]
DEFAULT_PACKING = 0.1
MOST_POLYDISPERSITY = 0.5  # at 0.577 the smallest radius would be 0
# Random insertion jams at 0.547 in 2D and 0.384 in 3D, and is slow well before that.
INSERTION_PACKING = {2: 0.45, 3: 0.27}
# Among obstacles, pushing overlapping particles apart works up to about these.
SEPARATION_PACKING = {2: 0.81, 3: 0.61}
FEWEST_ORDERED = 14  # particles. Fewer are at most one sphere and its neighbours, and have no phase
TRY_LATTICE = ", or start from an ordered state with placement 'lattice'"


class GasPlan(NamedTuple):
    """Everything about a gas except its random numbers. Particles are ordered by species."""

    particles: int
    dimensions: int
    box: tuple[float, ...]
    periodic: tuple[bool, ...]
    packing_fraction: float
    temperature: float
    placement: str
    velocities: str
    names: tuple[str, ...]  # this and the next five: one per species
    counts: tuple[int, ...]
    radii: tuple[float, ...]  # the largest
    masses: tuple[float, ...]
    temperatures: tuple[float | None, ...]  # None for the gas's
    regions: tuple[StartRegion, ...]
    obstacles: tuple[Shape, ...]
    stream: tuple[float, ...]  # empty for none
    polydispersity: float
    excludes_volume: bool
    lattice: SiteLattice | None = None  # in the region, with a site for every particle
    on_lattice: bool = False  # whether the particles start on one
    axisymmetric: bool = False  # y is a radius, so that their number grows with it

    def moment(self, species: int, power: int) -> float:
        """<r^power> of one species, for a power up to 3."""
        mean = self.radii[species] / largest_over_mean(self.polydispersity, self.counts[species])
        return mean**power * moment_gain(self.polydispersity, self.counts[species], power)

    @property
    def equal_radii(self) -> bool:
        return len(set(self.radii)) == 1 and not self.polydispersity

    @property
    def single_region(self) -> bool:
        """Whether the whole gas fills one `region`, free of obstacles."""
        return not self.obstacles and len(set(self.regions)) == 1

    @property
    def dilute(self) -> bool:
        """Whether random insertion fills the `region` quickly."""
        return self.region_packing <= INSERTION_PACKING[self.dimensions]

    @property
    def may_grow(self) -> bool:
        """Whether placing the particles is likely to need compression."""
        return self.single_region and not self.on_lattice and not (self.lattice and self.dilute)

    @property
    def region(self) -> tuple[float, ...]:
        return self.regions[0].sides

    @property
    def region_periodic(self) -> tuple[bool, ...]:
        return self.regions[0].wraps

    @property
    def region_packing(self) -> float:
        shrink = math.prod(side / part for side, part in zip(self.box, self.region, strict=True))
        return self.packing_fraction * shrink


def largest_over_mean(polydispersity: float, count: int) -> float:
    """The largest of `count` evenly spaced radii with this spread, over their mean."""
    return 1 + polydispersity * math.sqrt(3 * (count - 1) / (count + 1))


def moment_gain(polydispersity: float, count: int, power: int) -> float:
    """<r^power> / <r>^power for `count` such radii."""
    return 1 + math.comb(power, 2) * polydispersity**2 * (count > 1)
