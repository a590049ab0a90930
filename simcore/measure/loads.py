"""The momentum, heat and mass that walls, pistons and obstacles have received from the gas."""

import math
from collections import defaultdict
from typing import Any

from simcore.engines.base import Engine
from simcore.measure.journal import Values
from simcore.model.bodies.cutting import gas_volume
from simcore.model.bodies.shape import original
from simcore.model.faces import MIRROR, Piston
from simcore.model.geometry import AXES, FACES
from simcore.model.state import State


def received(sim: Engine, state: State) -> tuple[Values, Values]:
    """Running totals of the surface loads, and of the energy balance. Copies count as one.

    The first has what grows at the rates `force_NAME_x`, `heat_NAME`, `hit_rate_NAME` and, out
    of the gas, `mass_flow_NAME`. The second is the balance of the gas's energy: the
    `work` and `heat` given to it, what particles have `carried` in, and what was `dissipated`.
    It lacks the work of a shear.
    """
    setup, momenta, energies = sim.setup, sim.wall_momentum, sim.wall_energy
    surfaces = [
        (name, setup.walls.get(name, MIRROR), momenta[place], energies[place], sim.outflow[place])
        for name, place in list(FACES.items())[: 2 * state.dimensions]
        if not state.periodic[place[0]]
    ]
    pushes, takes, masses = sim.obstacle_momentum, sim.obstacle_energy, sim.obstacle_mass
    for name, shape in setup.obstacles.items():
        surfaces.append((original(name), shape.surface, pushes[name], takes[name], masses[name]))
    loads: Values = defaultdict(float)
    balance = {"work": 0.0, "heat": sim.thermostat_heat, "dissipated": sim.dissipated}
    pushed = {
        it: sim.wall_work[FACES[it]] for it in setup.moving_faces.keys() - Piston.among(setup.walls)
    }
    for name, face, momentum, energy, mass in surfaces:
        if face.is_open or face.surface.exchanges_particles:
            loads[f"mass_flow_{name}"] += mass
        if face.is_open:
            balance["carried"] = balance.get("carried", 0.0) - energy
            continue
        # Mass that sticks to a sliding wall keeps the wall's speed.
        work = (
            face.work(momentum, energy) - mass * math.hypot(*face.surface.velocity or ()) ** 2 / 2
        )
        work += pushed.get(name, 0.0)
        heat = 0.0 if face.surface == MIRROR else energy - work
        thermal = bool(face.surface.temperature or face.surface.sticks)
        balance["heat"] -= heat * thermal
        # The guard against collapse lifts a grain that has come to lie on a mirror.
        balance["dissipated"] += (energy - work if setup.inelastic else heat) * (not thermal)
        balance["work"] -= work
        if setup.geometry.axisymmetric:  # the other parts cancel round the axis
            momentum = momentum * (1, 0, 0)
        for axis, part in zip(AXES, momentum.tolist(), strict=False):
            loads[f"force_{name}_{axis}"] += part
        loads[f"heat_{name}"] += heat
    for name, hits in sim.obstacle_hits.items():
        loads[f"hit_rate_{original(name)}"] += hits
    return dict(loads), balance


def gas_pressure(job: Any, count: float, temperature: float) -> Values:
    """The column of the mean pressure of `count` real particles, if surfaces pump or outgas."""
    if not job.setup.exchanging_surfaces:
        return {}
    energy = count * job.scales.boltzmann * temperature if count else 0.0
    return {"gas_pressure": energy / gas_volume(job.setup, tuple(job.scales.box))}
