"""The keys of `kind: jamming`."""

import math
from typing import Self

from pydantic import Field

from simcore.config import fields
from simcore.config.kind import OutputSize, Traits
from simcore.config.point import Point
from simcore.errors import InputError
from simcore.initial.start import Start
from simcore.model.values import Axes, Count, Positive
from simcore.theory.scales import Scales

# Values of the compressibility factor Z: that of a glass, whose particles can no longer rearrange,
# and that at the end, where the packing fraction is within d / Z of jamming.
CAGED, JAMMED = 1e3, 1e9
FINAL_RATE = 1e-3  # the fastest growth of a glass. Faster growth leaves contacts open
_LOOSE = 0.25  # the default packing fraction at the start
_FEWEST = {2: 20, 3: 60}  # particles; with fewer, one may touch another through two faces
_COLLISIONS = 1.3  # in all, per particle and e-fold of Z, times the growth rate
_SLOWER = {2: 2.5, 3: 10}  # the cost of a collision, as growth allows no lists of neighbours
_FLUID_FOLDS = 8  # e-folds of Z up to CAGED, with the flights between cells counted in


class Keys(Point):
    """Particles grow until they jam, by Lubachevsky and Stillinger's method."""

    growth_rate: Positive = Field(
        0.01, ge=1e-6, le=0.1, description="That of the mean diameter, over the thermal speed."
    )
    particles: Count = fields.particles(200)
    periodic: bool | Axes = Field(True, description="By default `false` with a `file`.")
    packing_fraction: Positive | None = Field(
        None, description=f"At the start. By default {_LOOSE}."
    )
    replicates: Count = fields.replicates(5)

    traits = Traits(
        refused={"box_origin": "the box of a packing starts at 0"}, general_kind="transient"
    )

    def normalise(self) -> None:
        written = self.model_fields_set
        if self.engine != "edmd":
            raise InputError("engine", "only the particles of edmd can grow")
        self.pack_by_default(_LOOSE)
        if self.file and "periodic" not in written:
            vars(self)["periodic"] = False  # and still not set, so that the file may say otherwise
        super().normalise()

    def start(self) -> Start:
        start = super().start()
        scales = start.scales
        if scales.particles < (fewest := _FEWEST[scales.dimensions]):
            raise InputError("particles", f"a packing needs at least {fewest}")
        widest = scales.diameter / scales.packing_fraction ** (1 / scales.dimensions)
        if min(scales.box) < 3 * widest:
            raise InputError("box", "must stay three diameters wide as the particles grow")
        return start

    def rate_at(self, compressibility: float) -> float:
        return self.growth_rate if compressibility < CAGED else min(self.growth_rate, FINAL_RATE)

    def cost(self, scales: Scales) -> float:
        return super().cost(scales) * _SLOWER[scales.dimensions]

    def simulated_time(self, scales: Scales, settled: Self) -> float:
        """The time in which the gas at the start would have as many collisions."""
        folds = _FLUID_FOLDS / self.growth_rate + math.log(JAMMED / CAGED) / self.rate_at(CAGED)
        return self.replicates * 2 * _COLLISIONS * folds * scales.collision_time

    def output(self, scales: Scales, settled: Self) -> OutputSize:
        return OutputSize(200 * self.replicates, 10 * self.replicates * scales.particles)
