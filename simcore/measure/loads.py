"""What walls, pistons and obstacles have received from the gas."""

from collections import defaultdict

import numpy as np

from simcore.engines.base import Engine
from simcore.measure.journal import Values
from simcore.model.geometry import AXES
from simcore.model.setup import FACES, original
from simcore.model.state import State
from simcore.model.surfaces import Piston, Reservoir, Wall

_MIRROR = Wall()


def received(sim: Engine, state: State) -> tuple[Values, Values]:
    """Two sets of running totals. An obstacle's copies count as one.

    The first has what grows at the rates `force_NAME_x`, `heat_NAME`, `hit_rate_NAME` and, out
    through an open face, `mass_flow_NAME`. The second is the account of the gas's energy: the
    `work` and `heat` given to it, what particles have `carried` in, and what was `dissipated`.
    """
    setup, momenta, energies = sim.setup, sim.wall_momentum, sim.wall_energy
    surfaces = [
        (name, setup.walls.get(name, _MIRROR), momenta[place], energies[place])
        for name, place in list(FACES.items())[: 2 * state.dimensions]
        if not state.periodic[place[0]]
    ]
    pushes, takes = sim.obstacle_momentum, sim.obstacle_energy
    for name, shape in setup.obstacles.items():
        surfaces.append((original(name), shape.surface, pushes[name], takes[name]))
    loads: Values = defaultdict(float)
    account = {"work": 0.0, "heat": 0.0, "dissipated": sim.dissipated}
    for name, surface, momentum, energy in surfaces:
        if isinstance(surface, Reservoir):
            loads[f"mass_flow_{name}"] = sim.outflow[FACES[name]]
            account["carried"] = account.get("carried", 0.0) - energy
            continue
        if isinstance(surface, Piston):
            work, heat = energy, 0.0
        else:
            work = float(np.dot(surface.velocity, momentum)) if surface.velocity else 0.0
            heat = 0.0 if surface == _MIRROR else energy - work
            account["heat"] -= heat * bool(surface.temperature)
            account["dissipated"] += heat * (not surface.temperature)
        account["work"] -= work
        for axis, part in zip(AXES, momentum.tolist(), strict=False):
            loads[f"force_{name}_{axis}"] += part
        loads[f"heat_{name}"] += heat
    for name, hits in sim.obstacle_hits.items():
        loads[f"hit_rate_{original(name)}"] += hits
    return dict(loads), account
