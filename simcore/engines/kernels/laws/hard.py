"""Hard particles with constant coefficients of restitution, and the guard against their collapse.

The guard gives inelastic contacts a least parting speed. Where gravity or a piston presses the
particles together, it `lifts` every contact to that speed. Elsewhere it adds no energy, and acts
only if a partner had another collision within the `contact_time`, as in the TC model.

A particle under a heavy load, or wedged, would still collide very often. So its least speed grows
with its recent count of slow contacts. That lifts only a pair of two such particles, or a wedged
row would heat the rest of its pile.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engines.kernels.boundaries import StartScales
from simcore.engines.kernels.laws import LOSSES, PairContact, least_parting
from simcore.model.roughness import INERTIA
from simcore.model.setup import Setup
from simcore.model.state import Floats

ANGLE = 3  # the column of `spins` that has a disk's angle, less its spin times the time
SLOW = 3.0  # a contact is slow below this many times the least speed
_USUAL_CONTACTS = 400.0  # slow ones remembered, above which the least speed is raised in proportion
_MEMORY = 0.5  # of those, in units of `StartScales.transit`
_WEDGED, _MOST_RAISED = 4.0, 15.0  # factors on the least speed
# The factor of a wedged particle falls this much more slowly than its count. If it followed the
# count, a row would sink at a low speed and be thrown out at a high one, again and again.
_HELD = 100.0


class HardLaw(NamedTuple):
    restitutions: Floats  # [species, species]
    species_numbers: NDArray[np.int32]  # empty if all pairs are alike
    tangential_restitution: float
    friction: float
    inertia: float  # see INERTIA
    contact_time: float
    least_speed: float
    lifts: bool
    memory: float
    losses: NDArray[Any]  # one record
    # These four are by particle, and empty if every collision is elastic.
    last_contact: Floats  # when it last collided
    slow_contacts: Floats
    raised: Floats  # the factor on its least speed
    impulses: Floats  # the sum of the normal impulses that other particles have given it
    spins: Floats  # [particle, (x, y, z, ANGLE)]; with no rows if nothing is rough
    virial_tensor: Floats  # [component of the momentum, of the arm]; summed only under shear

    def normal_restitution(self, contact: PairContact) -> float:
        if not len(self.last_contact):
            return 1.0
        i, j, time, closing, mass = contact
        own, other = least_parting(self, i, time, closing), least_parting(self, j, time, closing)
        least = min(own, other) if self.lifts else max(own, other)
        restitution = self.restitutions[0, 0]
        if len(self.species_numbers):
            restitution = self.restitutions[self.species_numbers[i], self.species_numbers[j]]
        if restitution < 1.0 and least > restitution * closing and closing > 1e-100 * least:
            restitution = least / closing
            self.losses[0].guarded += 1.0
        parting = restitution * closing
        self.losses[0].dissipated += 0.5 * mass * (closing - parting) * (closing + parting)
        self.impulses[i] += mass * (closing + parting)
        self.impulses[j] += mass * (closing + parting)
        return float(restitution)

    def least_parting(self, particle: int, time: float, closing: float) -> float:
        if not len(self.last_contact):
            return 0.0
        elapsed, self.last_contact[particle] = time - self.last_contact[particle], time
        if not self.lifts and elapsed > self.memory:
            self.slow_contacts[particle] = 0.0
            return 0.0
        recent = self.slow_contacts[particle] / (1.0 + elapsed / self.memory)
        held = self.raised[particle] if self.lifts and self.raised[particle] > _WEDGED else 1.0
        held /= 1.0 + elapsed / (_HELD * self.memory)
        raised = min(max(recent * (1.0 / _USUAL_CONTACTS), held, 1.0), _MOST_RAISED)
        self.raised[particle], least = raised, raised * self.least_speed
        self.slow_contacts[particle] = recent + (closing < SLOW * least)
        if self.lifts:
            return least
        return min(least, closing) if elapsed <= self.contact_time else 0.0


def new_law(setup: Setup, scales: StartScales, particles: int, species: Any) -> HardLaw:
    law, guarded = setup.pair_law, particles if scales.radius and setup.inelastic else 0
    table, numbers = [[law.restitution]], np.zeros(0, np.int32)
    if law.pair_restitution:
        named = {name for one, it in law.pair_restitution.items() for name in (one, *it)}
        names = [] if species is None else np.unique(species).tolist()
        # All species that the law does not name share the last row.
        table = law.restitution_table([*sorted(named.intersection(names)), ""])
        numbers = np.full(particles, len(named), np.int32)
        for number, name in enumerate(sorted(named)):
            numbers[species == name] = number
    return HardLaw(
        np.array(table),
        numbers,
        *law.roughness,
        inertia=INERTIA[len(scales.box)],
        contact_time=scales.contact_time,
        least_speed=scales.least_speed,
        lifts=scales.lifts,
        memory=max(_MEMORY * scales.transit, scales.contact_time) or 1.0,
        losses=np.zeros(1, LOSSES),
        last_contact=np.full(guarded, -np.inf),
        slow_contacts=np.zeros(guarded),
        raised=np.ones(guarded),
        impulses=np.zeros(guarded),
        spins=np.zeros((particles if setup.rough else 0, ANGLE + 1)),
        virial_tensor=np.zeros((3, 3)),
    )
