"""What a kind of study holds its steady state to. Free of numpy."""

from collections.abc import Sequence
from typing import NamedTuple

BLOCKS = 128  # per replicate, in `duration`
EVEN_SHARE = "equipartition_"  # starts the name of each series that is 1 in equilibrium


class Standard(NamedTuple):
    """What a steady state is held to."""

    main: str  # the series that `target_error` is about
    watched: Sequence[str]  # others that must be steady too
    least_duration: float  # per replicate. A shorter run cannot even show how long it remembers
    target_error: float | None = None


def results_among(columns: Sequence[str]) -> list[str]:
    """The columns of blocks.parquet that hold a kind's own measurements."""
    others = (name for name in columns if name not in ("replicate", "time", "steady"))
    return [
        name for name in others if not name.endswith("_swing") and not name.startswith(EVEN_SHARE)
    ]
