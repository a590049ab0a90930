"""Running an engine through evenly spaced stops, with progress on a terminal."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simcore.engines.base import Engine

_PIECES = 500  # at least
_BAR = "{percentage:3.0f}%|{bar}| {elapsed} spent, {remaining} left{postfix}"


def stops(engine: Engine, duration: float, legs: int = 1) -> Iterator[float]:
    """Advance by `duration` in equal legs, and yield the time gone by after each.

    The run ends as one call of `advance` would. `Lattice` rounds each call to ticks, which last a
    power of two, so the cuts fall on the multiples of a power of two.
    """
    from tqdm import tqdm

    total, done = Fraction(duration), Fraction(0)
    piece = Fraction(2) ** (math.frexp(duration)[1] - 1 - max(_PIECES, legs).bit_length())
    with tqdm(total=float(duration), bar_format=_BAR, disable=None, delay=0.5, leave=False) as bar:
        for leg in range(1, legs + 1):
            stop = total * leg / legs
            while done < stop:
                cut = min(stop, (done // piece + 1) * piece)
                engine.advance(cut - done)
                done = cut
                bar.set_postfix_str(f"{engine.collisions:,} collisions", refresh=False)
                bar.update(float(done) - bar.n)
            yield float(stop)
