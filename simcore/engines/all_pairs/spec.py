"""What a config needs to know of `AllPairs`."""

from pydantic import Field

from simcore import limits
from simcore.engines.spec import COLLAPSE_GUARD, EVENT_DRIVEN, Spec, require_bare
from simcore.errors import InputError
from simcore.model.setup import Setup
from simcore.model.values import Count, Keys
from simcore.theory.scales import Scales


class Options(Keys):
    bits: Count = Field(
        53, le=limits.BITS, description=f"`all_pairs`: bits of mantissa, from {limits.MIN_BITS}."
    )


class _Spec(Spec[Options]):
    class_name = "AllPairs"
    label = "{bits:.0f} bits"
    options = Options
    features = EVENT_DRIVEN
    revisions = (COLLAPSE_GUARD,)
    max_particles = limits.ALL_PAIRS_PARTICLES

    def check(self, options: Options, scales: Scales, setup: Setup) -> None:
        if options.bits < limits.MIN_BITS:
            raise InputError("bits", f"must be at least {limits.MIN_BITS}; found {options.bits}")
        self.check_setup(options, setup)

    def check_setup(self, options: Options, setup: Setup) -> None:
        if options.bits != 53:
            require_bare(setup, f"all_pairs at {options.bits} bits", "use 53 bits")

    def seconds_per_collision(self, options: Options, particles: int) -> float:
        per_pair = 4e-9 if options.bits == 53 else 1e-6 * (1 + (options.bits / 1000) ** 1.5)
        return per_pair * (particles + 5) ** 2 / 2

    def bytes_per_particle(self, options: Options) -> float:
        return 1000 + 2 * options.bits


SPEC = _Spec()
