"""The timetable of driven faces, and the detection of one that jams the gas."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from simcore.errors import PistonJamError
from simcore.model.geometry import FACES
from simcore.model.setup import Setup
from simcore.model.state import Floats, State

_JAMMED = 500  # P V / N T; the side is then within about half a per cent of a jam
_HITS = 30  # on the piston, per particle, over which the pressure is taken
_WEIGHTS = 30  # of the gas, which a face may bear on top of that pressure


class Timetable(NamedTuple):
    """Driven faces follow a clock of their own, which `reverse` turns round.

    So a piston that has stopped waits as long again, and then goes back. Under shear, the sliding
    images switch too: each time that they are half a side off, their neighbours take their place.
    """

    direction: int = 1
    offset: Fraction = Fraction(0)

    def turned(self, time: Fraction) -> "Timetable":
        return Timetable(-self.direction, self.offset + 2 * self.direction * time)

    def settings(
        self, setup: Setup, box: Sequence[float], time: Fraction
    ) -> Iterator[tuple[str, dict[str, float]]]:
        """The driven faces of a `box`, each with the entries of its record from `time` on."""
        clock = self.offset + self.direction * time
        for name, face in setup.walls.items():
            axis, side = FACES[name]
            if stage := face.stage(side * box[axis], clock, self.direction):
                own = {"stage": stage.number, "position": stage.position}
                own |= {"velocity": stage.velocity, "warming": stage.warming}
                if stage.temperature is not None:
                    own |= {"temperature": stage.temperature, "insulated": not stage.temperature}
                yield name, own
        if speed := setup.shear_rate * box[1]:
            laps = math.floor(time / _lap_time(setup, box) + Fraction(1, 2))
            slide = speed * float(time - laps * _lap_time(setup, box))
            yield "y_high", {"stage": laps, "slide": slide, "slide_speed": speed}

    def next_switch(self, setup: Setup, box: Sequence[float], time: Fraction) -> Fraction | None:
        """The first time after `time` at which the `settings` jump."""
        if setup.shear_rate:
            lap = _lap_time(setup, box)
            return (math.floor(time / lap + Fraction(1, 2)) + Fraction(1, 2)) * lap
        clock = self.offset + self.direction * time
        switches = (
            face.next_switch(FACES[name][1] * box[FACES[name][0]], clock, self.direction)
            for name, face in setup.walls.items()
        )
        times = (self.direction * (it - self.offset) for it in switches if it is not None)
        return min(times, default=None)


def _lap_time(setup: Setup, box: Sequence[float]) -> Fraction:
    return Fraction(box[0] / abs(setup.shear_rate * box[1]))


def is_off_course(record: Any, settings: dict[str, float]) -> bool:
    """Whether a face's `record` is still that of an earlier stage."""
    return any(record[key] != settings[key] for key in ("stage", "velocity") if key in settings)


class JamWatch:
    """Detects a coming jam, which a run would never reach as the collision rate diverges."""

    def __init__(self, time: float, impulses: Floats) -> None:
        self.since = [(time, impulse) for impulse in impulses]

    def check(
        self,
        state: State,
        time: float,
        impulses: Floats,
        closing: dict[str, tuple[float, float]],
        weight: float,
    ) -> None:
        """Raise if the pressure says that a `closing` face cannot go from its gap to its goal.

        `impulses` are those on the moving faces, by axis.
        """
        energy, dimensions = state.kinetic_energy, state.dimensions
        for face, (side, goal) in closing.items():
            then, before = self.since[axis := FACES[face][0]]
            impulse = impulses[axis] - before
            if impulse <= _HITS * math.sqrt(2 * energy * np.sum(state.mass)):
                continue
            self.since[axis] = time, impulses[axis]
            impulse -= _WEIGHTS * weight * (time - then)
            ideal = (time - then) * 2 * energy / dimensions / side
            # The free volume that is left goes as 1 / Z.
            if impulse > _JAMMED * ideal and goal < side * (1 - 0.5 * ideal / impulse):
                raise PistonJamError(time, face, side)
