"""The keys of `kind: transient`."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

from pydantic import Field

from simcore import limits
from simcore.config.columns import Column, require_distinct, shared_columns
from simcore.config.point import Output, Point
from simcore.config.steady import tidy
from simcore.errors import RecipeError
from simcore.initial.regions import region_of
from simcore.measure.start import Start
from simcore.model.setup import Setup
from simcore.model.values import Count, Derived, DerivedFromZero, Region, Whole, derived
from simcore.theory.scales import Scales

FilmFrames = Annotated[Whole, Field(le=2000, description="Frames in the film; 0 for none.")]


class Keys(Point):
    """Any set-up followed in time: energies, temperatures, forces and counts, with a film."""

    replicates: Count = Field(
        20,
        le=limits.REPLICATES,
        description="Independent starts. The errors come from their scatter, and need 20 or more.",
    )
    duration: Derived = derived(
        "The time to run for. By default 15 collision times or 5 crossings of the box, and at "
        "least until a driven piston stops."
    )
    relax: DerivedFromZero = derived(
        "How long the gas first mixes, elastically, between mirrors at rest and without gravity. "
        "By default 0."
    )
    frames: Count = Field(61, ge=2, le=limits.FRAMES, description="Evenly spaced measuring times.")
    film_frames: FilmFrames = 60
    probes: dict[str, Region] | None = Field(
        None,
        description="Parts of the box by name. `{right: {x: {low: 9}}}` gives `count_right` and "
        "`temperature_right`.",
    )

    listed_if_set = (*Point.listed_if_set, "probes")
    takes_real_gases = True

    def normalise(self) -> None:
        self.probes = self.probes or None
        super().normalise()

    def start(self) -> Start:
        start = super().start()
        if len(self.probes or ()) > limits.PROBES:
            raise RecipeError("probes", f"there are more than the limit of {limits.PROBES}")
        setup = self.setup(start.scales)
        # A piston may open more of its axis.
        box = [1e150 if k in setup.pistons else side for k, side in enumerate(start.scales.box)]
        for name, probe in (self.probes or {}).items():
            region_of(probe.ends(), box, start.scales.periodic, f"probes.{name}")
        require_distinct([*shared_columns(start, setup), *self._probe_columns(start.named)])
        return start

    def _probe_columns(self, species: Sequence[str]) -> Iterator[Column]:
        for name in self.probes or ():
            counts = (f"count_{name}_{each}" for each in species)
            for column in (f"count_{name}", f"temperature_{name}", *counts):
                yield column, f"probes.{name}"

    def usual_duration(self, scales: Scales) -> float:
        pistons = self.setup(scales).pistons.items()
        strokes = [(it.stop_at - scales.box[k]) / it.speed for k, it in pistons if it.stop_at]
        mixing = min(15 * scales.collision_time, 100 * scales.crossing_time)
        return tidy(max(mixing, 5 * scales.crossing_time, *(1.25 * time for time in strokes)))

    def derive(self, scales: Scales) -> dict[str, Any]:
        return {
            "duration": self.duration or self.usual_duration(scales),
            "relax": self.relax or 0.0,
        }

    def ticks(self, scales: Scales) -> list[int]:
        """The measuring times, in a unit of which the last is the `duration`."""
        return list(range(self.frames))

    def simulated_time(self, scales: Scales, settled: Self) -> float:
        return self.replicates * (settled.relax + settled.duration)

    def depends_on_transport(self, setup: Setup) -> bool:
        return not self.starts_even

    def output(self, scales: Scales, settled: Self) -> Output:
        readings = self.replicates * self.frames
        pictured = self.film_frames * min(scales.particles, 4000) * 2 * scales.dimensions
        return Output(3 * readings, readings * (30 + 3 * len(self.probes or ())) + pictured)
