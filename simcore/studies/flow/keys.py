"""The keys of `kind: flow`."""

import math
from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field

from simcore import limits
from simcore.config.columns import require_distinct, shared_columns
from simcore.config.mistakes import nearest
from simcore.config.point import Output
from simcore.config.steady import SteadyPoint, tidy
from simcore.errors import RecipeError
from simcore.measure.standard import Standard
from simcore.measure.start import Start
from simcore.model import values
from simcore.model.geometry import AXES
from simcore.model.obstacles import Circle
from simcore.model.setup import FACES, Setup, original
from simcore.model.values import Count, Derived, derived
from simcore.theory.scales import Scales

_CELLS = {1: 40, 2: 900, 3: 1728}  # by default, for so many axes that vary
_POSITIONS = 1_000_000  # sampled in all
_SAMPLE_SECONDS = 2e-7  # per particle
_MOST_SUMS = 20 * limits.FIELD_CELLS  # cells, times species and replicates


class Bins(values.Keys):
    """How many cells there are along each axis."""

    x: Count = 1
    y: Count = 1
    z: Count = 1


class Keys(SteadyPoint):
    """Any set-up in its steady state: force and heat on each surface, and fields on a grid."""

    bins: Count | Bins | None = Field(
        None,
        description="Cells of the fields along each axis that varies, or `{x: 30, y: 10}`. By "
        "default 40 for a profile, and about 900 in all for a map.",
    )
    sample_time: Derived = derived(
        "The time between samples of the fields. By default that of a free path, or of a diameter."
    )
    target: str = Field(
        "gas_temperature",
        description="The result that `target_error` is about, such as `heat_y_low`.",
    )

    def start(self) -> Start:
        start = super().start()
        scales, setup = start.scales, self.setup(start.scales)
        _require_steady(setup)
        require_distinct(shared_columns(start, setup))
        cells = math.prod(self.grid(scales))
        if cells > limits.FIELD_CELLS:
            raise RecipeError("bins", f"gives cells past the limit of {limits.FIELD_CELLS:,}")
        if cells * max(len(start.named), 1) * self.replicates > _MOST_SUMS:
            raise RecipeError(
                "bins", f"cells times species and replicates is past the limit of {_MOST_SUMS:,}"
            )
        if self.target not in (known := _results(start, setup)):
            raise RecipeError(
                "target", f"{self.target!r} is no result; {nearest(self.target, known)}"
            )
        return start

    def grid(self, scales: Scales) -> tuple[int, ...]:
        if isinstance(self.bins, Bins):
            if self.bins.z > 1 and scales.dimensions == 2:
                raise RecipeError("bins.z", "needs dimensions: 3")
            return (self.bins.x, self.bins.y, self.bins.z)[: scales.dimensions]
        varying = _varying_axes(self.setup(scales), scales.periodic)
        room = math.prod(scales.box[axis] for axis in varying)
        width = (room / _CELLS[len(varying)]) ** (1 / len(varying))
        counts = (self.bins or min(max(round(side / width), 2), 300) for side in scales.box)
        return tuple(count if axis in varying else 1 for axis, count in enumerate(counts))

    def standard(self, scales: Scales, measured: Sequence[str]) -> Standard:
        """What must be steady is the state of the gas. The forces then are too."""
        usual = super().standard(scales, measured)
        state = ("gas_temperature", "centre_", "velocity_", "volume", "hit_rate_")
        others = [name for name in (usual.main, *usual.watched) if name.startswith(state)]
        return usual._replace(main=self.target, watched=[it for it in others if it != self.target])

    def pace(self, scales: Scales) -> Scales:
        """The scales of the part of the box that the gas fills."""
        return scales

    def _sample_time(self, scales: Scales) -> float:
        pace = self.pace(scales)
        moved = max(pace.collision_time, pace.hard * pace.diameter / pace.thermal_speed)
        return self.sample_time or tidy(min(moved, pace.crossing_time / 4))

    def cost(self, scales: Scales) -> float:
        sample = (scales.particles + 1500 + math.prod(self.grid(scales))) * _SAMPLE_SECONDS
        return 1.5 * super().cost(self.pace(scales)) + sample / self._sample_time(scales)

    def wanted_time(self, scales: Scales) -> float:
        samples = min(_POSITIONS / scales.particles, 8000)
        return max(samples * self._sample_time(scales), 200 * self.pace(scales).crossing_time)

    def settling_time(self, scales: Scales) -> float:
        return super().settling_time(self.pace(scales))

    def shortest_time(self, scales: Scales) -> float:
        return super().shortest_time(self.pace(scales))

    def derive(self, scales: Scales) -> dict[str, Any]:
        return super().derive(scales) | {"sample_time": self._sample_time(scales)}

    def output(self, scales: Scales, settled: Self) -> Output:
        return Output(readings=256 * self.replicates, numbers=20 * math.prod(self.grid(scales)))


def _require_steady(setup: Setup) -> None:
    def refuse(key: str, reason: str) -> None:
        raise RecipeError(key, f"there is no steady state, as {reason}: use `kind: transient`")

    for axis, piston in setup.pistons.items():
        key = f"walls.{AXES[axis]}_high.piston"
        weight = (piston.mass or 0.0) * (setup.gravity[axis] if setup.gravity else 0.0)
        if piston.driven and not piston.stop_at:
            refuse(key, "the piston has no `stop_at`")
        if piston.mass and piston.force + weight >= 0:
            refuse(key, "no negative `force` holds the piston back")
    braked = setup.temperatures or (setup.obstacles and setup.inelastic)
    if setup.falls_endlessly and not braked:
        refuse("gravity", "the gas falls for ever, and no surface with a `temperature` cools it")
    if setup.inelastic and not (setup.temperatures or setup.falls_endlessly):
        key = (
            "restitution" if setup.restitution < 1 else "obstacles" if setup.obstacles else "walls"
        )
        refuse(key, "the gas cools for ever, and no surface with a `temperature` warms it")


def _varying_axes(setup: Setup, periodic: Sequence[bool]) -> list[int]:
    """Between plain mirrors a gas is as uniform as along a periodic axis, unless it is pushed."""
    axes = {FACES[name][0] for name in setup.walls}
    for shape in setup.obstacles.values():
        axes.update(range(len(shape.centre) if isinstance(shape, Circle) else 2))
    for push in (setup.gravity or (), *(velocity for *_, velocity in setup.diffuse_walls())):
        axes.update(axis for axis, part in enumerate(push) if part and not periodic[axis])
    return sorted(axes) or [axis for axis, wraps in enumerate(periodic) if not wraps][:2] or [1]


def _results(start: Start, setup: Setup) -> list[str]:
    periodic, axes = start.scales.periodic, AXES[: start.scales.dimensions]
    bodies = list(dict.fromkeys(map(original, setup.obstacles)))
    walls = [name for name, (axis, _) in FACES.items() if axis < len(axes) and not periodic[axis]]
    return [
        "gas_temperature",
        *["volume"] * bool(setup.pistons),
        *(
            f"{'velocity' if wraps else 'centre'}_{it}"
            for it, wraps in zip(axes, periodic, strict=True)
        ),
        *(f"temperature_{name}" for name in start.named),
        *(f"force_{name}_{axis}" for name in walls + bodies for axis in axes),
        *(f"heat_{name}" for name in walls + bodies),
        *(f"hit_rate_{name}" for name in bodies),
    ]
