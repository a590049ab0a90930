"""The cells of DSMC and Enskog, and the particles to fill them, in a study of transport."""

import json
import math
from collections.abc import Iterator
from itertools import product
from typing import Any

from simcore import limits
from simcore.config.experiment import Experiment
from simcore.engines.dsmc.cells import CellChoice, Gradients, sustains_gradients, too_coarse
from simcore.engines.dsmc.resolution import subcell_count
from simcore.engines.dsmc.spec import MOST, summarise_scales
from simcore.errors import InputError
from simcore.initial.start import Start, remembered
from simcore.model.geometry import AXES
from simcore.model.magnitudes import three_digits
from simcore.model.values import Region
from simcore.theory.scales import Scales

Spans = tuple[tuple[float, float], ...]  # along each axis, as fractions of the side


def resolving_keys(point: Experiment, start: Start, fixed: str, scalable: bool) -> dict[str, Any]:
    """Values for the unset resolution keys, if the default cells would distort the results.

    `fixed` is the key, if any, with which the user has chosen how many particles are simulated.
    `scalable` says whether the kind of study allows oversampling.
    """
    if point.spec.deterministic or point.cell_size:
        return {}
    scales, setup = start.scales, point.setup(start.scales)
    if setup.uniformly_driven and point.starts_even:  # in small cells a pair often collides twice
        return {"cell_size": max(scales.box)}
    gas = summarise_scales(scales, point.cell_axes)
    gradients, speed = _file_gradients(start) if point.file else _generated_gradients(point, scales)
    if setup.surfaces and not setup.feeds:  # they stop a drift, and turn it into heat
        gas = gas._replace(temperature=gas.temperature + gas.mass * speed**2 / scales.dimensions)
    choice = CellChoice(
        gas,
        setup,
        scales.omega,
        scales.reference_temperature,
        point.scheme,
        subcell_count(point.subcells),
        point.time_step,
        gradients,
    )
    if (cells := choice.best()) is None:
        return {}
    keys: dict[str, Any] = {}
    if cells.error > choice.tolerance:
        found = choice.oversampled()
        affordable = found and (found[0] <= 2 or found[0] * scales.particles <= MOST)
        if found and affordable and scalable and not fixed:
            keys["oversampling"], cells = found
        elif scalable or sustains_gradients(choice.gas, setup):
            factor = found[0] if found else None
            remedies = "; or ".join(_remedies(point, scales, factor, scalable and not point.file))
            raise InputError(fixed or "particles", f"{too_coarse(cells)}. Either {remedies}")
    return keys | {
        "cell_size": cells.size,
        "cell_axes": cells.axes and "".join(AXES[axis] for axis in cells.axes),
        "time_step": point.time_step or cells.time_step,
    }


def _remedies(
    point: Experiment, scales: Scales, factor: int | None, scalable: bool
) -> Iterator[str]:
    if factor is None:
        yield f"shrink the `box`, as this one needs over {limits.PARTICLES:,} particles"
    elif scalable:
        total = factor * (point.oversampling or 1)
        yield f"set `oversampling: {total}`, for {factor * scales.particles:,} simulated particles"
    else:
        yield f"use {factor:,} times as many particles in this box, at 1/{factor:,} of the `weight`"
    needs_dsmc = point.real or point.setup(scales).exchanges_particles or scales.omega != 0.5
    if point.weight == 1 and not needs_dsmc:
        yield "use `engine: edmd`, which has no cells"
    yield "set `cell_size` to accept the error"


def _file_gradients(start: Start) -> tuple[Gradients, float]:
    """The gradients of a file's gas, and its drift speed. Each version of a file is read once."""

    def find() -> bytes:
        from simcore.engines.dsmc.adapting import gradients_in

        state = start.state([1])
        drift = state.mass @ state.velocities / state.mass.sum()
        found = gradients_in(state, state.dimensions)
        return json.dumps([*found, three_digits(math.hypot(*drift))]).encode()

    inputs = ["gradients", start.digest, start.arguments]
    axes, peak, speed = json.loads(remembered(inputs, find, __file__))
    return Gradients(tuple(axes), peak), speed


def _generated_gradients(point: Experiment, scales: Scales) -> tuple[Gradients, float]:
    """The gradients between the starting regions, and the speed of the stream."""
    shares: dict[Spans, float] = {}
    for part in point.all_species().values():
        spans = _spans(point, part.region or point.region, scales)
        shares[spans] = shares.get(spans, 0.0) + part.share
    pairs = product(shares.items(), repeat=2)
    peak = math.fsum(a * b * _overlap(one, other) for (one, a), (other, b) in pairs)
    streams = point.stream.parts(scales.dimensions, "stream")
    varying = (
        axis
        for axis in range(len(scales.sides))
        if any(spans[axis] != (0, 1) for spans in shares)
        or (streams[axis] and not scales.periodic[axis])
    )
    peak = three_digits(peak / sum(shares.values()) ** 2)
    return Gradients(tuple(varying), peak), math.hypot(*streams)


def _spans(point: Experiment, region: Region | None, scales: Scales) -> Spans:
    ends = region.ends() if region else {}
    filled = point.corner_fraction if point.placement == "corner" else 1.0
    spans = []
    for axis, side in zip(AXES, scales.sides, strict=False):
        low, high = ends.get(axis, (None, None))
        low, high = (low or 0.0) / side, 1.0 if high is None else high / side
        high = high if filled == 1 else low + filled * (high - low)
        power = 2 if axis == "y" and scales.axisymmetric else 1  # for fractions of the volume
        spans.append((low**power, high**power))
    return tuple(spans)


def _overlap(one: Spans, other: Spans) -> float:
    """The mean over the box of the product of two densities, each of mean 1."""
    return math.prod(
        max(min(b, d) - max(a, c), 0.0) / ((b - a) * (d - c))
        for (a, b), (c, d) in zip(one, other, strict=True)
    )
