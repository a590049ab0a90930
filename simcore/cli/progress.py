"""Running an engine through its stops, with progress on a terminal."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simcore.engines.base import Engine

_PIECES = 500  # at least
_BAR = "{percentage:3.0f}%|{bar}| {elapsed} spent, {remaining} left{postfix}"


def stops(engine: Engine, times: Sequence[Fraction]) -> Iterator[float]:
    """Advance to each of the rising `times`, and yield it.

    The run ends as one call of `advance` would. `Lattice` rounds each call to ticks, which last a
    power of two, so the cuts fall on the multiples of a power of two.
    """
    from tqdm import tqdm

    duration, done = float(times[-1]), Fraction(0)
    piece = Fraction(2) ** (math.frexp(duration)[1] - 1 - max(_PIECES, len(times)).bit_length())
    with tqdm(total=float(duration), bar_format=_BAR, disable=None, delay=0.5, leave=False) as bar:
        for stop in times:
            while done < stop:
                cut = min(stop, (done // piece + 1) * piece)
                engine.advance(cut - done)
                done = cut
                bar.set_postfix_str(f"{engine.collisions:,} collisions", refresh=False)
                bar.update(float(done) - bar.n)
            yield float(stop)
