"""The errors that a user can cause. All are ValueErrors whose message names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class JammedError(ValueError):
    """Collisions follow one another while no time passes."""

    def __init__(self, time: float, rows: list[int]) -> None:
        self.time, self.rows = time, rows
        super().__init__(
            f"the simulation cannot advance past time {time:.6g}: particles are wedged (jammed) "
            f"from wall to wall or around the box, and collide endlessly while no time passes; "
            f"they include row {', '.join(str(row + 1) for row in sorted(rows))}. "
            f"Leave a gap between them, or use a larger box"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.time, self.rows)


class PistonJamError(JammedError):
    """A driven piston or a moving wall has left the gas no room."""

    def __init__(self, time: float, face: str, side: float) -> None:
        self.time, self.rows, self.face, self.side = time, [], face, side
        ValueError.__init__(
            self,
            f"the simulation cannot advance past time {time:.6g}: the piston at {face} has "
            f"jammed the gas, at a side of {side:.6g}. Give it a stop_at above that, or a shorter "
            f"stroke",
        )

    @property
    def remark(self) -> str:
        """For a study, which keeps what it has."""
        return (
            f"The piston at {self.face} jammed the gas at t = {self.time:.4g}, at a side of "
            f"{self.side:.4g}, so the results end before that. Give it a `stop_at` above that "
            f"side, or a shorter stroke."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.time, self.face, self.side)


class StorageError(ValueError):
    """A stored file is damaged, foreign or from a later release."""


class LaterFormatError(StorageError):
    """A stored file is whole, but a later release wrote it."""


class ConfigError(ValueError):
    """A config file holds a mistake."""


class InputError(ValueError):
    """Nothing can be simulated with these arguments or keys. `key` names the one to change."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(key, message)
        self.key = key

    def __str__(self) -> str:
        return str(self.args[1])


@contextmanager
def under_key(key: str) -> Iterator[None]:
    """Report a mistake within this block as one in a part of the config key `key`."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{key}.{getattr(error, 'key', '')}".rstrip("."), str(error)) from None
