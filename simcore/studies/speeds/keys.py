"""The keys of `kind: speeds`."""

from simcore.config.steady import SteadyPoint
from simcore.theory.scales import Scales

_SPEEDS = 400_000  # sampled in all, two collision times apart


class Keys(SteadyPoint):
    """The distribution of speeds in equilibrium, tested against theory."""

    def wanted_time(self, scales: Scales) -> float:
        samples = min(max(_SPEEDS / scales.particles, 128 * self.replicates), 8000)
        return 2 * samples * scales.collision_time
