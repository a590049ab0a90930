"""The length and time scales of a gas, known before it is built. Free of numpy."""

import math
from typing import NamedTuple

from simcore.theory.equations_of_state import contact_value, rough_compressibility

# The packing fractions between which fluid and ordered phases compete, with a margin.
_FREEZING = {2: (0.685, 0.725), 3: (0.492, 0.55)}
_WALL_SHIFT = 0.02  # by which walls bring that on earlier


class Scales(NamedTuple):
    """The scales of a gas, as one engine simulates it."""

    particles: int
    box: tuple[float, ...]
    periodic: tuple[bool, ...]
    packing_fraction: float  # of the simulated particles
    temperature: float
    moments: tuple[float, float, float]  # the means of radius, radius^2 and radius^3
    mass: float  # the mass whose thermal speed is the mean one
    equal: bool  # all radii are equal, and so are all masses
    excludes_volume: bool  # False for DSMC's points
    weight: float = 1.0
    deterministic: bool = True  # False if collisions are drawn at random
    mixing: float = 1.0  # see `mixing_factor`
    dense: bool = False  # Enskog's points, whose packing fraction is that of the real gas
    thin_cells: bool = False  # Enskog's cells are thin enough to keep centres off the walls
    planar: bool = False  # nothing varies along z, whose side is 1
    axisymmetric: bool = False  # and y is a radius: that side is then the mean circumference
    boltzmann: float = 1.0  # `temperature` over that of the keys and the results
    omega: float = 0.5  # the mean over the species
    reference_temperature: float | None = None  # likewise

    @property
    def sized(self) -> bool:
        """Whether the particles' size raises the pressure."""
        return self.excludes_volume or self.dense

    @property
    def layered(self) -> bool:
        """Whether the particles' centres keep a radius from the walls."""
        return self.excludes_volume or self.thin_cells

    @property
    def equal_radii(self) -> bool:
        return math.isclose(self.moments[1], self.moments[0] ** 2)

    @property
    def sides(self) -> tuple[float, ...]:
        """The sides along which positions vary."""
        return self.box[:2] if self.planar else self.box

    @property
    def dimensions(self) -> int:
        return len(self.box)

    @property
    def diameter(self) -> float:
        return 2 * self.moments[0]

    @property
    def volume(self) -> float:
        return math.prod(self.box)

    @property
    def density(self) -> float:
        """Real particles per volume."""
        return self.weight * self.particles / self.volume

    @property
    def walled_sides(self) -> list[float]:
        return [side for side, wraps in zip(self.box, self.periodic, strict=True) if not wraps]

    @property
    def wall_area(self) -> float:
        return sum(2 * self.volume / side for side in self.walled_sides)

    @property
    def degrees_of_freedom(self) -> int:
        return self.particles * self.dimensions - sum(self.periodic)

    @property
    def thermal_speed(self) -> float:
        """sqrt(T / m). A gas at rest has no speed scale, and gets a diameter per unit time."""
        return math.sqrt(self.temperature / self.mass) or self.diameter

    @property
    def boltzmann_rate(self) -> float:
        """Collisions per particle and time if the gas were dilute."""
        return self._rough_rate * self.mixing / self._softening

    @property
    def _softening(self) -> float:
        """The cross-section at the reference temperature, over that at this one."""
        ratio = self.temperature / (self.reference_temperature or math.inf) or 1.0
        return float(ratio ** (self.omega - 0.5))

    @property
    def _rough_rate(self) -> float:
        """The collision rate of hard particles of one thermal speed, for default durations."""
        if self.dimensions == 2:
            swept = 2 * self.diameter
        else:
            swept = 8 * (self.moments[1] + self.moments[0] ** 2)
        return self.density * swept * math.sqrt(math.pi) * self.thermal_speed

    @property
    def rough_compressibility(self) -> float:
        return rough_compressibility(self.packing_fraction, self.dimensions) if self.sized else 1.0

    @property
    def collision_time(self) -> float:
        """The approximate mean free time."""
        if not self.sized:
            return self._softening / self._rough_rate
        contact = contact_value(self.packing_fraction, self.dimensions, self.rough_compressibility)
        return 1 / (self._rough_rate * max(contact, 1.0))

    def free_path(self, density: float) -> float:
        """The approximate mean free path, were the gas at this number `density`."""
        speed = math.sqrt(math.pi / 2 if self.dimensions == 2 else 8 / math.pi) * self.thermal_speed
        return speed * self.collision_time * self.density / density

    @property
    def order_correlation_time(self) -> float:
        """The approximate correlation time of global order near freezing; elsewhere 0.

        Order moves the pressure by less than its noise, so a short run cannot see it. 1,024 disks
        at a packing of 0.70 take 2,000 to 3,000 collision times, and it grows with the area.
        """
        low, high = _FREEZING[self.dimensions]
        low -= _WALL_SHIFT * bool(self.walled_sides)
        alike = math.isclose(self.moments[1], self.moments[0] ** 2, rel_tol=0.005)
        freezes = self.excludes_volume and alike and low < self.packing_fraction < high
        return 2.5 * self.particles ** (2 / self.dimensions) * self.collision_time * freezes

    @property
    def crossing_time(self) -> float:
        """The approximate time that sound takes to cross the box."""
        return max(self.sides) / (self.thermal_speed * self.rough_compressibility)

    @property
    def wall_rate(self) -> float:
        """The approximate rate at which simulated particles hit the walls."""
        flux = self.rough_compressibility * self.thermal_speed / math.sqrt(2 * math.pi)
        return flux * self.particles / self.volume * self.wall_area

    @property
    def event_rate(self) -> float:
        """The approximate rate of collisions and box crossings."""
        return self.particles * (0.5 / self.collision_time + self.thermal_speed / min(self.sides))
