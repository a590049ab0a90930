"""A piston: an elastic mirror that moves along its axis."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction

from pydantic import Field

from simcore.errors import InputError
from simcore.model.faces.face import Face, Stage
from simcore.model.features import Feature
from simcore.model.geometry import AXES, FACES
from simcore.model.parts import PartKeys, StudyGas
from simcore.model.values import Number, Positive


@dataclass(frozen=True)
class Piston(Face, tag="piston"):
    """An elastic mirror that moves, on one of the faces `x_high`, `y_high` and `z_high`.

    It is driven at `speed`, until its coordinate is `stop_at` if that is given. With a `mass` it is
    free: it starts at `speed`, and particles, `force` and gravity push it. `speed` and `force`
    count along the axis, so negative values compress.
    """

    speed: Number = 0.0
    _: KW_ONLY
    stop_at: Positive | None = None
    mass: Positive | None = None
    force: Number = 0.0

    def validate(self) -> None:
        if self.mass is None and self.force:
            raise InputError("force", "a force moves only a free piston: give it a mass too")
        if self.stop_at is not None and (self.mass or not self.speed):
            raise InputError("stop_at", "stop_at is for a driven piston: a speed, and no mass")

    @property
    def driven(self) -> bool:
        """Whether the piston moves at its own speed, whatever the gas does."""
        return self.mass is None and self.speed != 0

    @property
    def drives(self) -> bool:
        return self.driven and not self.stop_at

    @property
    def features(self) -> set[Feature]:
        return {Feature.PISTON}

    @property
    def top_speed(self) -> float:
        return abs(self.speed)

    def travel(self, start: float) -> tuple[float, float]:
        end = self.stop_at or start
        return min(start, end), max(start, end)

    def stage(self, start: float, clock: Fraction, direction: int) -> Stage | None:
        if not self.driven:
            return None
        if self.stop_at and (self.next_switch(start, clock, direction) is None) == (direction > 0):
            return Stage(0, self.stop_at, 0.0)
        return Stage(0, start + self.speed * float(clock), direction * self.speed)

    def next_switch(self, start: float, clock: Fraction, direction: int) -> Fraction | None:
        if self.stop_at is None:
            return None
        stop = Fraction((self.stop_at - start) / self.speed)
        return stop if (stop - clock) * direction > 0 else None

    def placed(self, name: str, dimensions: int) -> Face:
        axis, side = FACES[name]
        if side == 0:
            raise InputError("", f"a piston belongs on {AXES[axis]}_high: give {name} a `schedule`")
        return self

    def require_within(self, name: str, side: float) -> None:
        if self.stop_at and (self.stop_at - side) * self.speed < 0:
            raise InputError(
                f"walls.{name}.piston.stop_at",
                f"the piston starts at {side:g}, and its speed {self.speed:g} takes it "
                f"away from stop_at = {self.stop_at:g}: a negative speed compresses",
            )

    def work(self, momentum: Sequence[float], energy: float) -> float:
        return energy


class PistonKeys(PartKeys):
    """A piston. Speed and force count along the axis, so negative values compress."""

    speed: Number = Field(0.0, description="At which it is driven; with a `mass`, at the start.")
    stop_at: Positive | None = Field(None, description="The coordinate where a driven one stops.")
    mass: Positive | None = Field(None, description="Makes it free.")
    force: Number = Field(0.0, description="On a free one, besides gravity.")

    def build(self, gas: StudyGas) -> Piston:
        return Piston(**dict(self))
