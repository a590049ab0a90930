"""The law of a rough contact, which pairs of particles and surfaces share. Free of numpy."""

import math
from typing import Annotated, NamedTuple

from pydantic import Field

from simcore.model.features import Feature
from simcore.model.values import Number

TangentialRestitution = Annotated[Number, Field(ge=-1, le=1)]
# The moment of inertia of a uniform disk or sphere, over its mass times its radius squared.
INERTIA = {2: 0.5, 3: 0.4}


class Roughness(NamedTuple):
    """A collision multiplies the slip at the contact by minus `restitution`.

    Coulomb's law caps the impulse of that at `friction` times the normal impulse.
    """

    restitution: float = -1.0
    friction: float = math.inf

    @classmethod
    def of(cls, tangential_restitution: float | None, friction: float | None) -> "Roughness":
        """The law of these keys. With `friction` alone, a contact that does not slide sticks.

        >>> Roughness.of(None, 0.3), Roughness.of(0.5, 0.0) == Roughness()
        (Roughness(restitution=0.0, friction=0.3), True)
        """
        if friction == 0 or (tangential_restitution is None and friction is None):
            return cls()
        return cls(tangential_restitution or 0.0, friction or math.inf)

    @property
    def features(self) -> set[Feature]:
        if self.restitution == -1:
            return set()
        return {Feature.SPIN} if self == (1, math.inf) else {Feature.SPIN, Feature.RESTITUTION}
