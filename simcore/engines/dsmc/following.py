"""Subsonic open faces, whose inflow follows the gas that leaves through each of their patches.

Each patch feeds a drifting Maxwellian. Its velocity is that of the gas at the patch: the net flux
of mass over the density. What left is averaged over many steps, so sound passes out of the box.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from simcore.engines.dsmc.inflow import CAME, LEFT, TANGENTIAL, VELOCITY
from simcore.engines.kernels.obstacles import triple
from simcore.model.faces import FarField, HeldPressure, MassFlow, Vessel
from simcore.model.far_field import body_centres, oseen_disturbance
from simcore.model.setup import Setup
from simcore.model.state import Floats

Beyond: TypeAlias = NDArray[Any]  # by patch: see `new_beyond`

_AVERAGED = 2000  # particles that leave a patch, over which its gas is averaged
_LEAST_GAIN, _MOST_GAIN = 0.02, 0.3  # the weight of the latest tallies in that average
_FASTEST_OUT = 3.0  # thermal speeds, beyond which nothing comes back anyway
_ITERATIONS = 3  # of the velocity, which starts from its last value


class Conditions(NamedTuple):
    """The run, at a correction of the inflow."""

    setup: Setup
    box: Sequence[float]
    elapsed: float  # since the last correction
    weight: float
    force: Floats  # on the bodies


@dataclass(frozen=True)
class Patches:
    """An open face, divided into patches. Arrays are by patch, or by species."""

    gas: Any  # the `Reservoir`
    region: int
    face: int
    lows: Floats
    highs: Floats
    areas: Floats
    open_shares: Floats  # of the areas, which no body covers
    masses: Floats
    fractions: Floats
    dimensions: int
    internal: Floats  # degrees of freedom
    free_path: float

    @property
    def axis(self) -> int:
        return self.face >> 1

    @property
    def inward(self) -> int:
        return 1 - 2 * (self.face & 1)

    @property
    def open_areas(self) -> Floats:
        """By patch, as a column. That of a covered one is infinite, so that it has no flux."""
        return np.where(self.areas > 0, self.areas * self.open_shares, np.inf)[:, None]

    @property
    def mass(self) -> float:
        return float(self.fractions @ self.masses)

    @property
    def heat_capacity(self) -> float:
        """At constant volume, per particle."""
        return float(self.dimensions + self.fractions @ self.internal) / 2

    @property
    def sound_speed(self) -> float:
        return math.sqrt((1 + 1 / self.heat_capacity) * self.gas.temperature / self.mass)

    def crossing(self, beyond: Beyond, sign: int = 1) -> tuple[Floats, Floats]:
        """The flux of particles and of normal momentum inwards, per density of each species.

        With a `sign` of -1 they are those outwards.
        """
        spread = np.sqrt(beyond["temperature"][:, None] / self.masses)
        ratio = sign * self.inward * beyond["velocity"][:, self.axis, None] / spread
        below, bell = ndtr(ratio), np.exp(-(ratio**2) / 2) / math.sqrt(math.tau)
        pushes = ((1 + ratio**2) * below + ratio * bell) * beyond["temperature"][:, None]
        return spread * np.maximum(bell + ratio * below, 0.0), pushes

    def follow(self, beyond: Beyond, counted: Floats, now: Conditions) -> None:
        """Bring the gas `beyond` up to date with the real particles that were `counted`."""
        at_rest = self.gas.number_density * math.sqrt(self.gas.temperature / self.mass / math.tau)
        expected = at_rest * self.areas * self.open_shares * now.elapsed / now.weight
        gains = np.clip(expected / _AVERAGED, _LEAST_GAIN, _MOST_GAIN)[:, None, None]
        fluxes = counted / (self.open_areas[..., None] * now.elapsed)
        beyond["leaving"] += gains * (fluxes[..., :CAME] - beyond["leaving"])
        LAWS[self.gas.tag](self, beyond, fluxes, now)


def new_beyond(patches: Patches) -> Beyond:
    """The Maxwellian beyond each patch, the `flux` that it feeds, and the mean tallies `leaving`.

    `owed` is the flux that a face of given mass flow has yet to feed.
    """
    gas, species = patches.gas, len(patches.masses)
    fields: list[Any] = [(name, "f8", (species,)) for name in ("density", "flux", "owed")]
    fields += [("velocity", "f8", (3,)), ("leaving", "f8", (species, CAME))]
    beyond = np.zeros(len(patches.areas), [("temperature", "f8"), *fields])
    beyond["density"] = gas.number_density * patches.fractions
    beyond["temperature"], beyond["velocity"] = gas.temperature, triple(gas.velocity)
    beyond["owed"] = beyond["flux"] = beyond["density"] * patches.crossing(beyond)[0]
    count, push = (beyond["density"] * each for each in patches.crossing(beyond, -1))
    along = np.delete(triple(gas.velocity), patches.axis)
    leaving = beyond["leaving"]
    leaving[..., LEFT], leaving[..., VELOCITY:TANGENTIAL] = (
        count,
        count[..., None] * triple(gas.velocity),
    )
    leaving[..., VELOCITY + patches.axis] = -patches.inward * push / patches.masses
    thermal = (patches.dimensions - 1) * gas.temperature / patches.masses
    leaving[..., TANGENTIAL] = count * (along @ along + thermal)
    return beyond


class _LeavingGas(NamedTuple):
    """The gas that leaves each patch. Where none does, it is the face's own."""

    velocity: Floats  # along the face
    temperature: Floats
    fractions: Floats


def _leaving_gas(patches: Patches, beyond: Beyond) -> _LeavingGas:
    leaving, own = beyond["leaving"], patches.gas.temperature
    weighed = np.einsum("pst,s->pt", leaving, patches.masses)
    with np.errstate(divide="ignore", invalid="ignore"):
        velocity = np.nan_to_num(weighed[:, VELOCITY:TANGENTIAL] / weighed[:, LEFT, None])
        velocity[:, patches.axis] = 0.0
        heat = weighed[:, TANGENTIAL] - weighed[:, LEFT] * np.sum(velocity**2, axis=1)
        temperature = heat / ((patches.dimensions - 1) * leaving[..., LEFT].sum(axis=1))
        densities = leaving[..., LEFT] / patches.crossing(beyond, -1)[0]
        fractions = densities / densities.sum(axis=1, keepdims=True)
    temperature = np.where(temperature > 1e-3 * own, temperature, own)
    return _LeavingGas(
        velocity, temperature, np.where(fractions >= 0, fractions, patches.fractions)
    )


def _inward_speed(patches: Patches, beyond: Beyond) -> Floats:
    """The velocity of the gas into the box, which cannot pass the speed of sound."""
    net = beyond["density"] * patches.crossing(beyond)[0] - beyond["leaving"][..., LEFT]
    speed = net @ patches.masses / (beyond["density"] @ patches.masses)
    sonic = patches.sound_speed / math.sqrt(1 + 0.5 / patches.heat_capacity)
    return np.clip(speed, -_FASTEST_OUT * patches.sound_speed, sonic)


def _share_followed(distance: Any, free_path: float) -> Any:
    """How much of the flow a face follows, at this `distance` from what disturbs the gas.

    Without collisions the particles that come in know nothing of that flow.
    """
    return -np.expm1(-distance / free_path)


def _vessel(patches: Patches, beyond: Beyond, fluxes: Floats, now: Conditions) -> None:
    """Gas that comes in has expanded isentropically from rest. Elsewhere it is at the pressure."""
    gas, capacity = patches.gas, patches.heat_capacity
    share = _share_followed(gas.depth, patches.free_path)
    normal = beyond["velocity"][:, patches.axis].copy()
    # Along an axis on which nothing varies, no pressure has moved the gas from rest.
    varies = [axis in now.setup.varying_axes for axis in range(3)]
    beyond["velocity"] = share * _leaving_gas(patches, beyond).velocity * varies
    beyond["velocity"][:, patches.axis] = normal
    for _ in range(_ITERATIONS):
        speed = share * _inward_speed(patches, beyond)
        beyond["velocity"][:, patches.axis] = patches.inward * speed
        kinetic = (speed > 0) * patches.mass * np.sum(beyond["velocity"] ** 2, axis=1) / 2
        cooling = np.maximum(1 - kinetic / ((capacity + 1) * gas.temperature), 0.5)
        beyond["temperature"] = gas.temperature * cooling
        beyond["density"] = np.outer(gas.number_density * cooling**capacity, patches.fractions)
    beyond["flux"] = beyond["density"] * patches.crossing(beyond)[0]


def _held_pressure(patches: Patches, beyond: Beyond, fluxes: Floats, now: Conditions) -> None:
    """The normal stress at each patch is held. Gas that flows out keeps its other properties."""
    pressure = patches.gas.number_density * patches.gas.temperature
    out = beyond["velocity"][:, patches.axis] * patches.inward < 0
    fractions = _take_on(patches, beyond, out)
    pushed_out = -patches.inward * beyond["leaving"][..., VELOCITY + patches.axis] @ patches.masses
    ideal, mass = pressure / beyond["temperature"], fractions @ patches.masses
    for _ in range(_ITERATIONS):
        beyond["velocity"][:, patches.axis] = patches.inward * (
            speed := _inward_speed(patches, beyond)
        )
        flux, push = (np.sum(fractions * each, axis=1) for each in patches.crossing(beyond))
        old, outwards = beyond["density"].sum(axis=1), np.maximum(-speed, 0.0)
        # Newton's step: in an outflow, more gas beyond the face also means less speed.
        slope = push + 2 * ideal * mass * outwards * (flux + outwards) / old
        density = old + (pressure + ideal * mass * speed**2 - pushed_out - old * push) / slope
        beyond["density"] = np.clip(density, 0.8 * ideal, 1.25 * ideal)[:, None] * fractions
    beyond["flux"] = beyond["density"] * patches.crossing(beyond)[0]


def _take_on(patches: Patches, beyond: Beyond, out: NDArray[np.bool_]) -> Floats:
    """Give the patches that are `out` the gas that leaves them. Returns the species' fractions."""
    leaving, normal = _leaving_gas(patches, beyond), beyond["velocity"][:, patches.axis].copy()
    beyond["temperature"] = np.where(out, leaving.temperature, patches.gas.temperature)
    beyond["velocity"] = out[:, None] * leaving.velocity
    beyond["velocity"][:, patches.axis] = normal
    return np.where(out[:, None], leaving.fractions, patches.fractions)


def _mass_flow(patches: Patches, beyond: Beyond, fluxes: Floats, now: Conditions) -> None:
    """Each patch gives back what left it, and its share of the flow."""
    mass_flux = patches.gas.mass_flow / np.sum(patches.areas * patches.open_shares)
    fractions = _take_on(patches, beyond, np.full(len(beyond), mass_flux < 0))
    net = fractions * (mass_flux / (fractions @ patches.masses))[:, None]
    # If the gas cannot supply an outflow, the shortfall is soon forgotten.
    least = -10 * np.abs(net) - 20 * now.weight / (patches.open_areas * now.elapsed)
    owed = beyond["owed"] + net + fluxes[..., LEFT] - fluxes[..., CAME]
    beyond["owed"] = np.maximum(owed, least) * (patches.areas > 0)[:, None]
    beyond["flux"] = np.maximum(beyond["owed"], 0.0)
    density = (beyond["leaving"][..., LEFT] / patches.crossing(beyond, -1)[0]) @ patches.masses
    speed = mass_flux / np.maximum(density, abs(mass_flux) / patches.sound_speed or 1.0)
    beyond["velocity"][:, patches.axis] = patches.inward * speed


def _far_field(patches: Patches, beyond: Beyond, fluxes: Floats, now: Conditions) -> None:
    """Upstream, feed the stream as the bodies' force disturbs it. Elsewhere hold its pressure."""
    gas, stream = patches.gas, np.array(triple(patches.gas.velocity))
    places = (patches.lows + patches.highs) / 2
    viscosity = patches.free_path * math.sqrt(2 * gas.temperature / (math.pi * patches.mass))
    centres, density = body_centres(now.setup, now.box), gas.number_density * patches.mass
    change, push = oseen_disturbance(
        now.setup, centres, places, stream, viscosity, now.force / density
    )
    distance = np.min([np.linalg.norm(it.offsets(places), axis=1) for it in centres], axis=0)
    share = _share_followed(distance, patches.free_path)
    expected = stream + share[:, None] * np.clip(
        change, *np.array([-0.5, 0.5]) * math.hypot(*stream)
    )
    ram = density * stream @ stream / 2
    pressure = gas.number_density * gas.temperature + share * np.clip(density * push, -ram, ram)

    heading = patches.inward * stream[patches.axis] / math.hypot(*stream)
    fractions = _take_on(patches, beyond, np.full(len(beyond), heading < -0.5))
    own = (
        expected if heading >= -0.5 else expected + share[:, None] * (beyond["velocity"] - expected)
    )
    normal, beyond["velocity"] = beyond["velocity"][:, patches.axis].copy(), own
    beyond["temperature"] += (1 - share) * (gas.temperature - beyond["temperature"])
    fractions += (1 - share)[:, None] * (patches.fractions - fractions)
    beyond["density"] = (pressure / beyond["temperature"])[:, None] * fractions
    if heading <= 0.5:
        beyond["velocity"][:, patches.axis], free = normal, stream[patches.axis]
        for _ in range(_ITERATIONS):
            speed = patches.inward * _inward_speed(patches, beyond)
            beyond["velocity"][:, patches.axis] = free + share * (speed - free)
    beyond["flux"] = beyond["density"] * patches.crossing(beyond)[0]


LAWS: dict[str, Callable[[Patches, Beyond, Floats, Conditions], None]] = {
    Vessel.tag: _vessel,
    HeldPressure.tag: _held_pressure,
    MassFlow.tag: _mass_flow,
    FarField.tag: _far_field,
}
