"""The interface of a face, as the set-up, the engines and the measurements use it."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from simcore.errors import InputError
from simcore.model.parts import Part

if TYPE_CHECKING:
    from simcore.model.faces.wall import Wall


class Stage(NamedTuple):
    """A driven face at one instant, and how it changes from then until its next switch."""

    number: int
    position: float
    velocity: float
    temperature: float | None = None  # None for that of its surface, and 0 while it is specular
    warming: float = 0.0


class Face(Part):
    """One face of the box: where it is, and what it does to a particle that reaches it."""

    is_open: ClassVar[bool] = False  # particles leave through it

    @property
    def surface(self) -> "Wall":
        """How the face reflects a particle, in its own frame. By default as an elastic mirror."""
        from simcore.model.faces.wall import MIRROR

        return MIRROR

    @property
    def drives(self) -> bool:
        """Whether the face keeps the gas from ever coming to equilibrium."""
        return False

    @property
    def temperatures(self) -> set[float]:
        """The extremes of the temperature to which the face brings a gas, if it does."""
        return set(self.surface.extremes) if self.surface.thermalises else set()

    @property
    def oscillation(self) -> tuple[float, float]:
        """The amplitude and the angular frequency."""
        return 0.0, 0.0

    @property
    def top_speed(self) -> float:
        """The highest speed at which the face is driven along its axis."""
        return 0.0

    def travel(self, start: float) -> tuple[float, float]:
        """The least and the greatest coordinate that it is known to reach from `start`."""
        return start, start

    def stage(self, start: float, clock: Fraction, direction: int) -> Stage | None:
        """Its state at `clock`, if it keeps a timetable. The clock runs in this `direction`."""
        return None

    def next_switch(self, start: float, clock: Fraction, direction: int) -> Fraction | None:
        """The reading of the clock at which that `stage` ends, if it does."""
        return None

    def placed(self, name: str, dimensions: int) -> "Face":
        """This part as the face `name`, in its one normal form. Raises if it cannot be there."""
        return self

    def from_origin(self, name: str, origin: Sequence[float]) -> "Face":
        """The face `name`, with any places on it counted from the box's low corner, `origin`."""
        return self

    def require_within(self, name: str, side: float) -> None:
        """Raise if the face makes no sense in a box that has this `side` along its axis."""

    def work(self, momentum: Sequence[float], energy: float) -> float:
        """The part of the `energy` given to the face that is work, and not heat.

        The work of a wall that is driven along its axis is left out: engines sum it.
        """
        return 0.0


def velocity_of(name: str, velocity: Sequence[float] | None, dimensions: int) -> tuple[float, ...]:
    """The `velocity` of the face `name`, written out."""
    if velocity is not None and len(velocity) != dimensions:
        raise InputError("", f"the velocity of wall {name} must be {dimensions} finite numbers")
    return tuple(velocity or (0.0,) * dimensions)
