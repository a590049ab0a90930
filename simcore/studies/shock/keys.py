"""The keys of `kind: shock`, and the run that follows from them."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field

from simcore.config import fields
from simcore.config.conditions import heated_range
from simcore.config.engine import EngineName
from simcore.config.kind import OutputSize
from simcore.config.molecules import with_measured_viscosity
from simcore.config.steady import STEP_SECONDS, SteadyPoint
from simcore.engines import require_features
from simcore.errors import InputError
from simcore.initial.start import Start
from simcore.model.faces import Reservoir
from simcore.model.features import Feature
from simcore.model.magnitudes import significant
from simcore.model.parts import StudyGas
from simcore.model.setup import Setup
from simcore.model.values import Axes, Count, Positive, Sides
from simcore.studies.shock.tube import Tube, new_tube, upstream_speed
from simcore.theory import molecules
from simcore.theory.fitting import Range
from simcore.theory.scales import Scales

_PRESSURE, _PACKING = 6.67, 1e-3  # by default: Alsmeyer's, in Pa; and without a substance
_FIXED = (
    "box", "aspect", "periodic", "walls", "gravity", "restitution", "obstacles", "file", "region",
    "stream", "weight", "placement", "velocities", "packing_fraction", "polydispersity",
    "oversampling", "cell_axes", "thermostat", "shear_rate", "pair_restitution",
    "tangential_restitution", "friction",
)  # fmt: skip
_WHY_FIXED = "the tube and its gas follow from `mach`: use `kind: flow` for others"


class Keys(SteadyPoint):
    """A standing normal shock: its profiles, jump and thickness. The gas keys hold upstream."""

    mach: Positive = Field(2.0, ge=1.1, le=30, description="The upstream Mach number.")
    engine: EngineName = Field("dsmc", description="The simulation method.")
    dimensions: Count = Field(3, ge=3, le=3, description="Velocities have 3 components.")
    particles: Count = fields.particles(100_000)
    replicates: Count = fields.replicates(1)

    traits = SteadyPoint.traits._replace(
        refused=dict.fromkeys(_FIXED, _WHY_FIXED), real_gases=True, gas_keys=("mach",)
    )
    watched = ("spread",)
    budget = 15.0

    def tube(self) -> Tube:
        gas, heat = self.molecules(), self.boltzmann * self.temperature
        usual = _PRESSURE / heat if self.real else _PACKING / self.packing_at(1.0)
        density = self.given_density()[1] or usual
        ahead = Reservoir(density, heat, (upstream_speed(gas, heat, self.mach), 0.0, 0.0))
        path = molecules.viscous_free_path(with_measured_viscosity(self), density, heat)
        tube = new_tube(gas, ahead, self.mach, path)
        return tube._replace(
            cell_size=self.cell_size or tube.cell_size, time_step=self.time_step or tube.time_step
        )

    def temperature_range(self, scales: Scales | None = None) -> Range:
        gas, heat = self.molecules(), self.boltzmann * self.temperature
        speed = upstream_speed(gas, heat, self.mach)
        heating = molecules.relaxed_jump(molecules.without_vibration(gas), heat, speed)[1]
        return heated_range(self.temperature, self.temperature * heating)

    def engine_options(self) -> dict[str, Any]:
        options, tube = super().engine_options(), self.tube()
        if tube.frozen_length:
            modes = [each.vibrational_modes for each in tube.gas]
            named = dict(zip(self.all_species(), modes, strict=True))
            options["vibrational_modes"] = named if len(set(modes)) > 1 else modes[0]
        return options

    def choose_amount(self) -> None:
        require_features(self.engine, {Feature.OPEN_FACES})
        if any(part.region or part.temperature for part in self.all_species().values()):
            raise InputError(
                "species", "in a shock, the species share their region and temperature"
            )
        tube = self.tube()
        self.require_dilute(self.given_density()[0], self.packing_at(tube.ahead.number_density))
        self.box, self.periodic = Sides(x=tube.length, y=tube.cell_size / 100), Axes(y=True)
        density = (tube.ahead.number_density + tube.behind.number_density) / 2
        self.weight = significant(density * self.box.x * self.box.y / self.particles, 9)

    def build_setup(self, scales: Scales, gas: StudyGas) -> Setup:
        tube = self.tube()
        walls = {"x_low": tube.ahead, "x_high": tube.behind}
        return Setup.of(scales.periodic, walls, planar=scales.planar)

    def depends_on_transport(self, setup: Setup) -> bool:
        return False  # the analysis assesses the resolution, from what was measured

    def remarks(self, start: Start, settled: Self) -> Iterator[str]:
        yield from super().remarks(start, settled)
        if self.particles < 10 * self.tube().slabs:
            yield "With so few `particles`, the shock is lost in the noise."

    def _transit(self) -> float:
        tube = self.tube()
        return sum(tube.length / 2 / (it.velocity or (1,))[0] for it in (tube.ahead, tube.behind))

    def cost(self, scales: Scales) -> float:
        return self.particles * STEP_SECONDS / self.tube().time_step

    def settling_time(self, scales: Scales) -> float:
        """A weak shock steepens slowly."""
        return (2 + 1.5 / (self.mach - 1)) * self._transit()

    def shortest_time(self, scales: Scales) -> float:
        return 4 * self.settling_time(scales)

    def wanted_time(self, scales: Scales) -> float:
        return 10 * self.settling_time(scales)

    def derive(self, scales: Scales) -> dict[str, Any]:
        tube = self.tube()
        own = {"cell_size": tube.cell_size, "time_step": tube.time_step}
        return super().derive(scales) | own | {"mean_free_path": tube.free_path}

    def output(self, scales: Scales, settled: Self) -> OutputSize:
        return OutputSize(numbers=40 * self.tube().slabs)
