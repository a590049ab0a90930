"""The keys of `kind: cooling`."""

import math
from typing import Self

from simcore.config import fields
from simcore.config.setup import SetupKeys
from simcore.errors import InputError
from simcore.model.interactions import Restitution
from simcore.model.magnitudes import three_digits
from simcore.model.values import Axes, Count, Derived, DerivedFromZero, Whole, derived
from simcore.studies.transient import keys
from simcore.theory.granular import effective_restitution, loss_per_collision
from simcore.theory.scales import Scales

_COLLISIONS = 30  # per particle, by default
_DEEPEST = 5.5  # the default fall of ln T, at most
_TICKS = 5  # in the first collision time
_NOT_FREE = "Haff's law is for a free gas: use `kind: transient`"
_REFUSED = dict.fromkeys(SetupKeys.FORCING, _NOT_FREE)


class Keys(keys.Keys):
    """A freely cooling gas, compared with Haff's law. It has the keys of `transient` too."""

    particles: Count = fields.particles(400)
    periodic: bool | Axes = fields.periodic(True)
    restitution: Restitution = 0.9
    duration: Derived = derived(
        f"The time to run for. By default that of {_COLLISIONS} collisions per particle, or until "
        "the gas is 250 times colder."
    )
    relax: DerivedFromZero = derived(
        "How long the gas first mixes, elastically. By default 5 collision times, if it "
        "starts evenly spread."
    )
    frames: Count = fields.frames(
        61, description="Sample times, about evenly spaced in collisions."
    )
    film_frames: Whole = fields.film_frames(0)

    traits = keys.Keys.traits._replace(refused=_REFUSED, real_gases=False, axisymmetric=False)

    def normalise(self) -> None:
        if self.restitution > 1 or not self.pair_law().inelastic:
            raise InputError("restitution", "must be below 1, or the gas would not cool")
        if self.file and "periodic" not in self.model_fields_set:
            vars(self)["periodic"] = False  # and still not set, so that the file decides
        super().normalise()

    def _loss(self, scales: Scales) -> float:
        return loss_per_collision(effective_restitution(self.setup(scales)), scales.dimensions)

    def _halving_time(self, scales: Scales) -> float:
        """The approximate time in which the speeds halve."""
        return 2 * scales.collision_time / self._loss(scales)

    def usual_duration(self, scales: Scales) -> float:
        fall = min(_COLLISIONS * self._loss(scales), _DEEPEST)
        return three_digits(self._halving_time(scales) * math.expm1(fall / 2))

    def usual_relax(self, scales: Scales) -> float:
        return three_digits(5 * scales.collision_time) * self.starts_even

    def ticks(self, scales: Scales) -> list[int]:
        total = max(math.ceil(_TICKS * self.duration / scales.collision_time), self.frames - 1)
        growth = math.log1p(self.duration / self._halving_time(scales))
        shares = (math.expm1(growth * k / (self.frames - 1)) for k in range(self.frames))
        return sorted({round(total * share / math.expm1(growth)) for share in shares})

    def simulated_time(self, scales: Scales, settled: Self) -> float:
        """Collisions grow rare as the gas cools, though clusters keep them up. Steps do not."""
        halving = self._halving_time(scales)
        busy = min(settled.duration, 10 * halving * math.log1p(settled.duration / halving))
        duration = busy if scales.deterministic else settled.duration
        return self.replicates * (settled.relax + duration)
