"""The interface of a face, as the set-up, the engines and the measurements use it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from simcore.errors import InputError
from simcore.model.parts import Part

if TYPE_CHECKING:
    from simcore.model.faces.wall import Wall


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

    def placed(self, name: str, dimensions: int) -> "Face":
        """This part as the face `name`, in its one normal form. Raises if it cannot be there."""
        return self

    def from_origin(self, name: str, origin: Sequence[float]) -> "Face":
        """The face `name`, with any places on it counted from the box's low corner, `origin`."""
        return self

    def require_within(self, name: str, side: float) -> None:
        """Raise if the face makes no sense in a box that has this `side` along its axis."""

    def work(self, momentum: Sequence[float], energy: float) -> float:
        """The part of the `energy` given to the face that is work, and not heat."""
        return 0.0


def velocity_of(name: str, velocity: Sequence[float] | None, dimensions: int) -> tuple[float, ...]:
    """The `velocity` of the face `name`, written out."""
    if velocity is not None and len(velocity) != dimensions:
        raise InputError("", f"the velocity of wall {name} must be {dimensions} finite numbers")
    return tuple(velocity or (0.0,) * dimensions)
