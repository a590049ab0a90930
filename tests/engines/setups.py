"""Random set-ups with every combination of features, and the account of their energy."""

import numpy as np

import simcore
from simcore import (
    Circle,
    OscillatingWall,
    Outline,
    Piston,
    Reservoir,
    ScheduledWall,
    Thermostat,
    Wall,
)
from simcore.model.bodies.primitives import blockers

SIDE = 12.0


def random_setup(seed, reversible=False, count=10):
    """A state, and the keywords of an engine."""
    random = np.random.default_rng(seed)

    def chance(probability=0.5):
        return random.random() < probability

    def surface():
        if reversible or chance():
            return Wall()
        return (
            Wall(random.uniform(0.5, 2)) if chance() else Wall(restitution=random.uniform(0.3, 1))
        )

    dimensions = 2 + chance(0.4)
    periodic = [chance(0.4) for _ in range(dimensions)]
    walled = [axis for axis, wraps in zip("xyz", periodic, strict=False) if not wraps]
    keys = {"walls": {f"{axis}_{end}": surface() for axis in walled for end in ("low", "high")}}
    if chance(0.7):
        keys["gravity"] = random.normal(size=dimensions) * 0.3 * (random.random(dimensions) < 0.7)
    if chance() and not reversible:
        keys["restitution"] = random.uniform(0.3, 1)
    if walled and chance(0.45):
        for axis in walled[: 1 + chance(0.3)]:
            free = Piston(random.normal() * 0.2, mass=random.uniform(0.5, 9), force=-6.0)
            driven = Piston(-0.9, stop_at=9.5) if chance() else Piston(0.4)
            keys["walls"][f"{axis}_high"] = free if chance() else driven
    elif chance(0.85):
        centre, corner = random.uniform(0, SIDE, (2, 3))
        sheet = corner[:2] + np.cumsum(random.uniform([0.5, -3], [3, 3], (4, 2)), axis=0) - 4
        sheet += np.clip(sheet[0], 0.1, SIDE - 0.1) - sheet[0]  # it starts in the box
        keys["obstacles"] = {
            "round": Circle(centre[: 2 + (dimensions == 3 and chance())], 2.0, surface()),
            "sheet": Outline(sheet, surface()),
            "solid": Outline(
                np.add(random.uniform(0, SIDE, 2), [(0, 0), (3, 1), (1, 3)]), surface(), closed=True
            ),
        }
    state = simcore.gas(
        count,
        box=SIDE,
        dimensions=dimensions,
        periodic=periodic,
        species={"small": {"radius": 0.4}, "big": {"radius": 0.7, "mass": 3}} if chance() else None,
        obstacles=keys.get("obstacles"),
        seed=seed,
    )
    return state, keys


def random_machine(seed, engine_is_hard=True, reversible=False, count=10):
    """Like `random_setup`, with moving walls, schedules, shear, thermostats, spin and vacuums."""
    random = np.random.default_rng([seed, 1])

    def chance(probability=0.5):
        return random.random() < probability

    def roughness():
        if reversible:
            return {"tangential_restitution": 1}
        friction = random.uniform(0.1, 1) if chance() else None
        return {"tangential_restitution": random.uniform(-0.5, 1), "friction": friction}

    def surface():
        if engine_is_hard and chance(0.3):
            return Wall(**roughness(), restitution=1 if reversible else random.uniform(0.5, 1))
        return Wall() if reversible or chance(0.7) else Wall(random.uniform(0.5, 2))

    def face(start):
        inwards = -1 if start else 1
        if chance(0.35):
            return OscillatingWall(random.uniform(0.05, 0.6), random.uniform(0.3, 3), surface())
        if chance(0.4):
            places = [(0, start), (1, start + inwards), (1.5, start + inwards), (2.3, start)]
            heats = () if reversible or chance() else "0,2 0.5,1 0.9,specular 1.6,3 2.3,2"
            return ScheduledWall(places, heats, period=1.7 if chance() else None)
        return Reservoir(0) if engine_is_hard and not reversible and chance(0.15) else surface()

    dimensions, sheared, keys = 2 + chance(0.4), not reversible and chance(0.3), {}
    periodic = [sheared or chance(0.3) for _ in range(dimensions)]
    if sheared:
        keys["shear_rate"] = random.normal() * 0.6
    else:
        keys["walls"] = {
            f"{axis}_{end}": face(start)
            for axis, wraps in zip("xyz", periodic, strict=False)
            for end, start in (("low", 0), ("high", SIDE))
            if not wraps
        }
        keys["gravity"] = random.normal(size=dimensions) * 0.3 * chance()
        if engine_is_hard and chance():
            keys["obstacles"] = {"post": Circle((SIDE / 2, SIDE / 2), 1.0, surface())}
    opened = any(it.is_open for it in keys.get("walls", {}).values())
    if not (reversible or opened) and chance(0.4):
        keys["thermostat"] = Thermostat(heating=0.3) if chance() else Thermostat(temperature=2)
    if not reversible and chance(0.7):
        keys["restitution"] = random.uniform(0.4, 1)
    if engine_is_hard and chance():
        keys |= roughness()
    if engine_is_hard and not reversible and chance(0.3):
        keys["pair_restitution"] = {"big": {"small": 0.6}}
    state = simcore.gas(
        count,
        box=SIDE,
        dimensions=dimensions,
        periodic=periodic,
        species={"small": {"radius": 0.5}, "big": {"radius": 0.9, "mass": 3, "count": 4}},
        obstacles=keys.get("obstacles"),
        seed=seed,
    )
    spins = random.normal(size=(count, 3)[: dimensions - 1])
    return state.replace(spins=spins).with_shear(keys.get("shear_rate", 0)), keys


def unwrapped(sim):
    state = sim.state
    return state.positions + getattr(sim, "crossings", 0) * state.box


def account(sim):
    """All the energy that the gas has or has given away, and the size of its largest term."""
    state, weight = sim.state, getattr(sim, "weight", 1.0)
    height = unwrapped(sim) @ np.array(sim.setup.gravity or [0.0] * state.dimensions)
    terms = [weight * state.kinetic_energy, -weight * state.mass @ height, sim.dissipated]
    terms += [state.rotational_energy, -sim.thermostat_heat]
    terms += [*sim.wall_energy.ravel(), *sim.obstacle_energy.values()]
    return sum(terms), max(map(abs, terms))


def trespassers(sim, hard=True):
    state = sim.state
    radius = state.radius - 1e-9 if hard else 1e-12
    shapes = sim.setup.obstacles.values()
    return np.count_nonzero(
        blockers(shapes, state.box, state.periodic, state.positions, radius) >= 0
    )
