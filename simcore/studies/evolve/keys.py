"""The keys of `kind: evolve`."""

from typing import Literal, Self

from pydantic import Field

from simcore import limits
from simcore.config.point import Point
from simcore.model.values import Count, NonNegative, Whole
from simcore.theory.scales import Scales


class Keys(Point):
    """Every position and velocity at chosen times, with snapshots and a film."""

    replicates: Count = Field(1, le=limits.REPLICATES, description="Independent starts.")
    duration: NonNegative = Field(10.0, description="The time to run for.")
    frames: Count = Field(
        5,
        le=limits.FRAMES,
        description="Evenly spaced output times, from 0 to `duration`. One frame is the end alone.",
    )
    film_frames: Whole = Field(60, le=2000, description="Frames in the film; 0 for none.")
    export: Literal["gsd", "xyz"] | None = Field(
        None, description="Also write the first replicate's frames for a viewer such as OVITO."
    )

    def simulated_time(self, scales: Scales, settled: Self) -> float:
        return self.replicates * settled.duration
