"""What every group of benchmarks is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """The user's choices. `peers` maps the name of a peer to its executable, or checkout."""

    peers: dict[str, Path] = field(default_factory=dict)
    sizes: Sequence[int] = ()
    packings: Sequence[float] = ()
    repeats: int = 3
    window: float = 0.7  # seconds that one timed run should last
    quick: bool = False

    def sizes_or(self, *defaults: int) -> list[int]:
        """The particle counts to run, rising, given the group's own."""
        return sorted(set(self.sizes or (defaults[:1] if self.quick else defaults)))

    def packings_or(self, *defaults: float) -> Sequence[float]:
        return self.packings or defaults


@dataclass(frozen=True)
class Row:
    """One case, with a figure in `unit` for each repeat.

    `peer` has the figures of what it ran `against`, repeat by repeat. `check` is the evidence that
    the right system was simulated, and `sound` says whether it held.

    >>> row = Row("dilute", 1000, "M collisions/s", [6, 4, 9], [2, 1, 2], "a C code")
    >>> row.ratios
    [3.0, 4.0, 4.5]
    """

    case: str
    particles: int | None
    unit: str
    ours: Sequence[float]
    peer: Sequence[float] = ()
    against: str = ""
    check: str = ""
    sound: bool = True

    @property
    def ratios(self) -> list[float]:
        if not self.peer:
            return []
        return [ours / peer for ours, peer in zip(self.ours, self.peer, strict=True)]
