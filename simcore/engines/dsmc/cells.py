"""Default cells for a gas with gradients, whose results depend on viscosity and conduction.

Cubic cells that hold a few particles each can be wider than the mean free path. Then the cells
divide only the axes along which the gas varies, and so are narrow with the same particles.
Free of numpy, so that a config and the engine choose by one rule.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from simcore import limits
from simcore.engines.dsmc import discretisation, resolution
from simcore.engines.dsmc.resolution import FlowScales, GasSummary
from simcore.model.magnitudes import significant, three_digits
from simcore.model.setup import Setup
from simcore.theory import kinetic
from simcore.theory.equations_of_state import FLUID_LIMIT

# Estimated relative errors of a stress or a heat flux, for Boltzmann's gas and for Enskog's.
TOLERANCE = {False: 0.03, True: 0.08}  # the most that a default may have
TARGET = {False: 0.02, True: 0.04}  # what particles are added to reach
_PER_CELL = (resolution.MIN_PER_CELL, 6, 10, 20, 50, 100)  # the fillings that are tried
_FINEST = 4  # cells per mean free path
_NTC_REPEATS = 0.5  # the share of the error of repeats that `ntc` keeps at the default step
_UNSTABLE = 30  # mean free paths, along which convection rolls or clusters can form
_SAME_TEMPERATURE = 0.05  # relative


class Gradients(NamedTuple):
    """How a gas varies in space."""

    axes: tuple[int, ...] = ()
    peak: float = 1.0  # the density around a typical particle, over the mean in the box


_UNIFORM = Gradients()


class Cells(NamedTuple):
    """A choice of cells, with its estimated relative error in a stress or a heat flux."""

    size: float
    axes: tuple[int, ...] | None  # those that are divided; None for all
    time_step: float | None  # None for the usual one
    error: float


def sustains_gradients(gas: GasSummary, setup: Setup) -> bool:
    """Whether even the steady state depends on the cells."""
    fed = setup.temperatures or setup.feeds or setup.falls_endlessly or setup.agitated
    return bool((setup.driven and fed) or (setup.gravity and gas.packing))


def gradients_of(flow: FlowScales, setup: Setup, start: Gradients) -> Gradients:
    """Combine the gradients at the `start` with those that the set-up will create."""
    gas, pulls = flow.gas, setup.gravity or ()
    temperatures = [gas.temperature, gas.thermal_temperature, *setup.temperatures]
    unsettled = max(temperatures) > (1 + _SAME_TEMPERATURE) * min(temperatures)
    if not (start.axes or unsettled or setup.driven or pulls or setup.moving_faces):
        return _UNIFORM
    axes = {*start.axes, *setup.varying_axes}
    if axes and (setup.restitution < 1 or (pulls and len(setup.temperatures) > 1)):
        axes.update(k for k, side in enumerate(gas.box) if side > _UNSTABLE * flow.free_path)

    # Driven grains lose the heat of their fall, and gather as their own temperature allows.
    driven = setup.agitated and not setup.temperatures and resolution.steady_temperature(gas, setup)
    settled, temperature = 1.0, setup.temperature or driven or flow.temperature
    for pull, side, wraps in zip(pulls, gas.box, gas.periodic, strict=False):
        if pull and temperature and not wraps:  # the barometric profile
            half = gas.mass * abs(pull) * side / (2 * temperature)
            settled *= half / math.tanh(half) if half else 1.0
    peak = 1.0 if setup.feeds or setup.outgasses else max(start.peak, settled)
    if gas.packing:
        peak = max(min(peak, FLUID_LIMIT[len(gas.box)] / gas.packing), 1.0)
    return Gradients(tuple(sorted(axis for axis in axes if axis < len(gas.sides))), peak)


@dataclass(frozen=True)
class CellChoice:
    """A gas whose cells are to be chosen, with the options that the user gave."""

    gas: GasSummary
    setup: Setup
    omega: float = 0.5
    reference_temperature: float | None = None
    scheme: str = "ntc"
    subcells: int = 1
    time_step: float | None = None
    start: Gradients = _UNIFORM

    def _flow_scales(self, peak: float) -> FlowScales:
        """The flow scales if the whole box were `peak` times as dense."""
        gas = self.gas
        denser = gas._replace(particles=round(gas.particles * peak), packing=gas.packing * peak)
        return resolution.flow_scales(denser, self.setup, self.omega, self.reference_temperature)

    @cached_property
    def _mean(self) -> FlowScales:
        return self._flow_scales(1.0)

    @cached_property
    def _peak(self) -> FlowScales:
        return self._flow_scales(self.gradients.peak) if self.gradients.peak > 1 else self._mean

    @cached_property
    def gradients(self) -> Gradients:
        found = gradients_of(self._mean, self.setup, self.start)
        return found._replace(axes=self.gas.cell_axes or found.axes) if found.axes else found

    @property
    def tolerance(self) -> float:
        return TOLERANCE[bool(self.gas.packing)]

    def _assessed(self, size: float, axes: tuple[int, ...] | None, step: float | None) -> Cells:
        gas, path = self._peak.gas._replace(cell_axes=axes), self._peak.free_path
        flow = self._peak._replace(gas=gas)
        taken = self.time_step or step or resolution.default_time_step(self._mean)
        found = discretisation.estimate(flow, size, taken, self.subcells)
        repeats = discretisation.ERROR_PER_REPEAT * found.repeats
        error = kinetic.cell_size_error(found.width, path)
        if self.time_step is None:
            repeats *= _NTC_REPEATS if self.scheme == "ntc" else 1.0
            error += resolution.time_step_error(flow, taken)
        length = max(gas.box[axis] for axis in self.gradients.axes)
        error = (error + repeats) * discretisation.viscous_share(length, path)
        if gas.packing:
            contact = resolution.dense_factors(gas).contact
            error += 2 * math.log(contact) / resolution.dense_sample(gas, size)
            if size > gas.radius:  # the centres then fill the layer along each wall too
                walled = (axis for axis in self.gradients.axes if not gas.periodic[axis])
                error += sum(4 * gas.radius / gas.box[axis] for axis in walled)
        return Cells(size, axes, step, error)

    def best(self) -> Cells | None:
        """The cells of least error for these particles. None if the usual cubic ones will do."""
        if not self.gradients.axes or self.gas.particles < 2:
            return None
        usual = self._assessed(resolution.default_cell_size(self._mean), self.gas.cell_axes, None)
        return None if usual.error <= self.tolerance else self._narrowed()

    def _narrowed(self) -> Cells:
        gas, (axes, peak) = self.gas, self.gradients
        divided = axes if len(axes) < len(gas.sides) else None
        length = min(self._peak.length, 2 * gas.radius if gas.packing else math.inf)
        flow = self._mean._replace(gas=gas._replace(cell_axes=divided), length=length)
        step = resolution.default_time_step(self._peak) if peak > 1 and not self.time_step else None
        sizes = {resolution.filled_cell_size(flow, count, _FINEST) for count in _PER_CELL}
        choices = (
            self._assessed(three_digits(size * 1.004), divided, step and three_digits(step))
            for size in sorted(sizes)
        )
        return min(choices, key=lambda cells: cells.error)

    def _with_more(self, factor: int) -> Self:
        gas = self.gas
        return replace(
            self, gas=gas._replace(particles=gas.particles * factor, weight=gas.weight / factor)
        )

    def oversampled(self) -> tuple[int, Cells] | None:
        """Find about the least factor on the particles that resolves the gas, and its cells.

        Returns None if that many particles are past the limit.
        """
        factor, target = 1, TARGET[bool(self.gas.packing)]
        while factor * max(self._mean.particles, self.gas.particles) <= limits.PARTICLES:
            if (cells := self._with_more(factor)._narrowed()).error <= target:
                return factor, cells
            factor = int(significant(factor * 1.25 + 1, 2))
        return None


def too_coarse(cells: Cells) -> str:
    """The start of a message about cells that are past the tolerance."""
    amount = f"about {cells.error:.0%}" if cells.error < 1 else "100% or more"
    return (
        f"there are too few particles to resolve the mean free path: even in the best cells, "
        f"stresses and heat fluxes would be too high by {amount}"
    )
