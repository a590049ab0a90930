"""The pair law: what two particles do when they meet. Free of numpy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

from pydantic import Field

from simcore.errors import InputError
from simcore.model.features import Feature
from simcore.model.parts import Part
from simcore.model.roughness import Roughness, TangentialRestitution
from simcore.model.values import Keys, NonNegative, Share, require_species

Restitution = Annotated[
    NonNegative, Field(description="Of collisions between particles, from 0 to 1.")
]
PairRestitution = Mapping[str, Mapping[str, Share]]


@dataclass(frozen=True)
class PairLaw(Part):
    """How particles collide. Each law has a hard core, with a coefficient of `restitution`.

    `pair_restitution` gives pairs of species their own, as in {"a": {"b": 0.5}}.
    """

    restitution: Share = 1.0
    pair_restitution: PairRestitution | None = field(default=None, hash=False)

    kernels: ClassVar[str] = "hard"  # the module in `engines.kernels.laws`

    @property
    def roughness(self) -> Roughness:
        return Roughness()

    @property
    def restitutions(self) -> list[float]:
        """Every normal coefficient that the law names."""
        own = (self.pair_restitution or {}).values()
        return [self.restitution, *(value for partners in own for value in partners.values())]

    @property
    def inelastic(self) -> bool:
        return Feature.RESTITUTION in self.features

    @property
    def features(self) -> set[Feature]:
        needs = {
            Feature.RESTITUTION: min(self.restitutions) < 1,
            Feature.PAIR_RESTITUTION: self.pair_restitution,
        }
        return {feature for feature, needed in needs.items() if needed} | self.roughness.features

    def restitution_table(self, species: Sequence[str]) -> list[list[float]]:
        """The coefficient of each pair of these `species`."""
        given: dict[frozenset[str], float] = {}
        for one, partners in (self.pair_restitution or {}).items():
            for other, value in partners.items():
                key = f"pair_restitution.{one}.{other}"
                require_species(key, (one, other), species, "this is for a mixture")
                if given.setdefault(frozenset((one, other)), value) != value:
                    raise InputError(key, f"the pair of {one} and {other} has two values")
        return [[given.get(frozenset((a, b)), self.restitution) for b in species] for a in species]


@dataclass(frozen=True)
class Smooth(PairLaw, tag="smooth"):
    """Smooth hard particles: the impulse is along the line of centres."""


@dataclass(frozen=True)
class Rough(PairLaw, tag="rough"):
    """Uniform disks or spheres whose collisions change their spins. See `Roughness`."""

    tangential_restitution: TangentialRestitution | None = None
    friction: NonNegative | None = None

    @property
    def roughness(self) -> Roughness:
        return Roughness.of(self.tangential_restitution, self.friction)


def pair_law_of(restitution: float, pair_restitution: Any = None, **roughness: Any) -> PairLaw:
    """The simplest law that has these coefficients."""
    law = Rough(restitution, pair_restitution or None, **roughness)
    return law if law.roughness.features else Smooth(law.restitution, law.pair_restitution)


class PairLawKeys(Keys):
    """The config keys that choose the pair law."""

    restitution: Restitution = 1.0
    pair_restitution: dict[str, dict[str, Share]] | None = Field(
        None, description="That of pairs of species which have their own: `{a: {b: 0.5}}`."
    )
    tangential_restitution: TangentialRestitution | None = Field(
        None,
        description="Makes particles [rough](../docs/grains.md#rough-particles), from -1, which is "
        "smooth, to 1. By default -1, or 0 with `friction`.",
    )
    friction: NonNegative | None = Field(
        None, description="Coulomb's cap on the tangential impulse, over the normal one."
    )

    def pair_law(self) -> PairLaw:
        return pair_law_of(**{key: getattr(self, key) for key in PairLawKeys.model_fields})
