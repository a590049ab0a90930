"""What a config needs to know of `DSMC`."""

import math
from typing import Any, Literal

from pydantic import Field

from simcore import limits
from simcore.engines.dsmc import doubts, resolution
from simcore.engines.spec import Spec
from simcore.errors import RecipeError
from simcore.model.features import Feature
from simcore.model.revisions import Revision
from simcore.model.setup import Setup
from simcore.model.values import Count, Keys, Positive
from simcore.theory.scales import Scales


class Options(Keys):
    scheme: Literal["ntc", "majorant"] = Field(
        "ntc", description="`dsmc`: no time counter, or majorant frequency."
    )
    weight: Positive = Field(1.0, description="`dsmc`: real particles per simulated one.")
    cell_size: Positive | None = Field(
        None, description="`dsmc`: the width of a cell. By default from the mean free path."
    )
    time_step: Positive | None = Field(
        None, description="`dsmc`: the time step. By default from the mean free time."
    )
    subcells: Count | Literal["adaptive"] | None = Field(
        None, description="`dsmc`: sub-cells per axis of a cell, or `adaptive`."
    )
    omega: Positive = Field(
        0.5, ge=0.5, le=1, description="`dsmc`, 3D: the VHS exponent; 1 is Maxwell molecules."
    )
    alpha: Positive = Field(1.0, ge=1, le=2, description="`dsmc`, 3D: the VSS exponent.")
    reference_temperature: Positive | None = Field(
        None,
        description="`dsmc`, with `omega` above 0.5: the temperature at which the radii hold. "
        "By default that of the start, so set it in a sweep over `temperature`.",
    )
    threads: Count = Field(
        1, le=limits.THREADS, description="`dsmc`: cores per job. Results do not depend on it."
    )


def estimate(options: Options, scales: Scales, setup: Setup) -> doubts.Estimate:
    """The errors of the cells and the step that the engine takes for these options."""
    gas = resolution.Outline(
        particles=scales.particles,
        box=scales.box,
        periodic=scales.periodic,
        weight=scales.weight,
        radius=scales.moments[0],
        radius_squared=scales.moments[1],
        mass=scales.mass,
        temperature=scales.temperature,
        thermal_temperature=scales.temperature,
    )
    demands = resolution.demands_of(gas, setup, options.omega, options.reference_temperature)
    return doubts.estimate(
        demands,
        options.cell_size or resolution.default_cell_size(demands),
        options.time_step or resolution.default_time_step(demands),
        resolution.ADAPTIVE if options.subcells == "adaptive" else options.subcells or 1,
    )


def _may_have_drifted(point: Any, scales: Scales) -> bool:
    """Only a file can drift, and only along a periodic axis."""
    return point.file is not None and point.omega != 0.5 and any(scales.periodic)


class _Spec(Spec[Options]):
    class_name = "DSMC"
    label = "DSMC"
    options = Options
    neutral = ("threads",)
    features = frozenset(Feature) - {Feature.COLLISION_LIST}
    hard = False
    revisions = (
        Revision(
            2,
            "a drift of the gas counted as heat in the temperature at which the radii hold",
            _may_have_drifted,
        ),
    )

    def check(self, options: Options, scales: Scales) -> None:
        for key in ("omega", "alpha"):
            if scales.dimensions == 2 and getattr(options, key) != Options.default(key):
                raise RecipeError(key, "needs dimensions: 3")
        if options.cell_size is not None:
            cells = math.prod(max(side / options.cell_size, 1) for side in scales.box)
            if cells > limits.CELLS:
                raise RecipeError("cell_size", f"gives cells past the limit of {limits.CELLS:,}")

    def check_setup(self, options: Options, setup: Setup) -> None:
        if setup.restitution < 1 and options.omega != 0.5:
            raise RecipeError(
                "restitution", "a restitution below 1 needs hard particles: omega 0.5"
            )

    def doubts(self, options: Options, scales: Scales, setup: Setup) -> list[str]:
        """A sentence for each way in which the cells or the step distort transport."""
        return doubts.sentences(
            estimate(options, scales, setup), between_plates=setup.driven and setup.bare
        )

    def softening(self, options: Options, start: float, temperature: float) -> float:
        reference = options.reference_temperature or start
        return float((temperature / reference) ** (0.5 - options.omega))

    def weight(self, options: Options) -> float:
        return options.weight

    def threads(self, options: Options) -> int:
        return options.threads

    def cost(self, options: Options, scales: Scales) -> float:
        steps = 0.0 if options.time_step is None else scales.particles / options.time_step / 10
        seconds = self.seconds_per_collision(options, scales.particles)
        return max(scales.event_rate, steps) * seconds


SPEC = _Spec()
