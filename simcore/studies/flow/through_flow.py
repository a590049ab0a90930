"""A flow from one open face to the others, and how long slow flows must be sampled."""

import math
from typing import NamedTuple

from simcore.model.faces import MassFlow, Vessel
from simcore.model.passage import Throat, throat_of
from simcore.model.setup import Setup
from simcore.studies.flow.bodies import bodies_in, in_fast_stream, stream_speed
from simcore.theory.scales import Scales

USUAL_ERROR = 0.01  # of the main result of a slow flow


class ThroughFlow(NamedTuple):
    """A flow that a difference of pressure drives, from the `inlet` to the `outlets`."""

    inlet: str
    outlets: list[str]
    throat: Throat


def through_flow(setup: Setup, scales: Scales) -> ThroughFlow | None:
    """The flow, if one face has a higher pressure than all others, and those have the same."""
    faces, held = setup.reservoirs, MassFlow.among(setup.walls)
    if len(faces) < 2 or stream_speed(setup) or setup.outgasses:
        return None
    ranks = {name: (0.0, face.number_density * face.temperature) for name, face in faces.items()}
    ranks |= {name: (face.mass_flow, 0.0) for name, face in held.items()}
    inlet, *outlets = sorted(faces, key=ranks.__getitem__, reverse=True)
    if _alike(ranks[inlet], ranks[outlets[0]]) or not _alike(ranks[outlets[0]], ranks[outlets[-1]]):
        return None
    throat = throat_of(setup, scales.box, inlet)
    return ThroughFlow(inlet, outlets, throat) if throat else None


def _alike(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return all(map(math.isclose, one, other))


def sampling_time(setup: Setup, scales: Scales, weight: float) -> float:
    """About how long the mass flow or the drag takes to reach USUAL_ERROR; 0 if it has neither.

    Thermal noise is what limits a slow flow, and follows from its resistance (Nyquist's theorem).
    `weight` is that of the simulated particles where the gas is slowed.
    """
    mean_speed = math.sqrt(8 / math.pi) * scales.thermal_speed
    if (flow := through_flow(setup, scales)) and not MassFlow.among(setup.walls):
        high, low = (setup.reservoirs[it] for it in (flow.inlet, flow.outlets[0]))
        ratio = low.number_density * low.temperature / (high.number_density * high.temperature)
        paths = flow.throat.size / scales.free_path(high.number_density * (1 + ratio) / 2)
        passing = min(flow.throat.transmission * (1 + paths / 6), 1.5 / (1 - ratio) ** 0.5)
        rate = high.number_density / weight * flow.throat.area * passing * mean_speed / 4
        return (1 + ratio) / ((1 - ratio) ** 2 * rate * USUAL_ERROR**2)
    bodies = list(bodies_in(setup, scales).values())
    if not bodies or in_fast_stream(setup, scales):
        return 0.0
    density, speed, body = (
        max(it.number_density for it in setup.feeds),
        stream_speed(setup),
        bodies[0],
    )
    viscous = 1.5 * mean_speed / (1 + body.size / (2 * scales.free_path(density)))
    friction = density * scales.mass * (viscous + speed / 2) * body.area / (1 + body.mirrored)
    return 2 * scales.temperature * weight / (friction * (speed * USUAL_ERROR) ** 2)


def gas_volume(setup: Setup, scales: Scales) -> float:
    """Roughly the volume that is simulated: the box, and the vessels at their coarse cells."""
    depth = max((it.depth for it in Vessel.among(setup.walls).values()), default=0.0)
    widened = math.prod(1 + depth / scales.box[axis] for axis in setup.varying_axes)
    return scales.volume * (1 + (widened - 1) / 3)
