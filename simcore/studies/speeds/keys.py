"""The keys of `kind: speeds`."""

from simcore.config.steady import SteadyPoint
from simcore.model.features import GRAINS, Feature
from simcore.theory.scales import Scales

_SPEEDS = 400_000  # sampled in all, two collision times apart
SPEED_MEMORY = 12  # collision times in a batch, for it to be independent of the next
_BATCHES = 16
_DRIVEN = GRAINS | {Feature.THERMOSTAT, Feature.SHEAR, Feature.MOVING_WALLS, Feature.GRAVITY}


class Keys(SteadyPoint):
    """The distribution of speeds in equilibrium or in a driven gas, tested against theory."""

    watched = ("mean_speed", "fourth_moment")
    traits = SteadyPoint.traits._replace(general_kind="flow", beyond_bare=_DRIVEN)
    depends_on_structure = False  # collisions in their cages bring even a glass to Maxwell's law

    def least_duration(self, scales: Scales) -> float:
        """Only collisions change speeds, and the test of their law needs independent batches."""
        return _BATCHES * SPEED_MEMORY * scales.collision_time / self.replicates

    def wanted_time(self, scales: Scales) -> float:
        samples = min(max(_SPEEDS / scales.particles, 128 * self.replicates), 8000)
        return 2 * samples * scales.collision_time
