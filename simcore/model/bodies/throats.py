"""The narrowest passage between the surfaces that give off gas and those that take it."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from simcore.model.bodies.surface_points import SurfacePoints
from simcore.model.state import Floats

_NARROW = 0.5  # of the widest section before it
_NARROWEST = 1e-4  # likewise: the points resolve no less


def throat_length(
    boundary: Sequence[SurfacePoints],
    sources: Sequence[SurfacePoints],
    sinks: Sequence[SurfacePoints],
    axes: Sequence[int],
    depth: float | None,
) -> float:
    """About the time that gas waits before a throat, times its flux per density, v_mean / 4.

    That is the volume before the throat over its area, for the share of the `sources` that lie
    there, and more for a duct. `boundary` is all that encloses the gas. A section is a slit if it
    has a `depth`, and else round.
    """
    around, fed, taken = (
        SurfacePoints(*map(np.concatenate, zip(*it, strict=True)))
        for it in (boundary, sources, sinks)
    )
    longest = 0.0
    for axis, sign in product(axes, (1, -1)):
        order = np.argsort(sign * around.places[:, axis])
        places = sign * around.places[order, axis]
        # By the divergence theorem, the walls before a plane project to its open area.
        sections = np.cumsum((sign * around.normals[:, axis] * around.areas)[order])[:-1]
        before = places[1:] < np.min(sign * taken.places[:, axis], initial=np.inf)
        if not (before.any() and sections[before].max() > 0):
            continue
        widest, steps = np.maximum.accumulate(sections)[before], np.diff(places)[before]
        widest = np.maximum(widest, _NARROWEST * widest.max())
        sections = np.maximum(sections[before], _NARROWEST * widest)
        held = np.cumsum(sections * steps) * _share_before(fed, axis, sign, places[1:][before])
        waits = held / sections * (sections < _NARROW * widest)
        widths = 2 * sections / depth if depth else np.sqrt(4 * sections / np.pi)
        longest = max(longest, float(waits.max() + 0.75 * np.sum(waits * steps / widths)))
    return longest


def _share_before(sources: SurfacePoints, axis: int, sign: int, places: Floats) -> Floats:
    order = np.argsort(own := sign * sources.places[:, axis])
    so_far = np.append(0.0, np.cumsum(sources.areas[order]))
    return np.asarray(so_far[np.searchsorted(own[order], places)] / (so_far[-1] or 1.0))
