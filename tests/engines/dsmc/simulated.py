"""Checks of the GPU kernels that are small enough for numba's CUDA simulator.

`test_cuda.py` runs this as a script, with the name of a checkpoint to write. It also runs on a GPU.
"""

import math
import sys

import numpy as np

from simcore import Wall
from simcore.engines.dsmc.cuda import sorting
from tests.engines.dsmc.gases import busy, collision_time, engine, maxwellian, readings


def check_flight():
    """Without collisions, one step takes the paths that it does on the CPU."""
    state = maxwellian(30, [1.0, 0.5], [True, False], radius=1e-9)
    options = {"time_step": 1.0, "walls": {"y_low": Wall(2.0, (0.5, 0))}}
    cpu, gpu = (engine(state, device=device, **options) for device in ("cpu", "cuda"))
    gpu.advance(0.5)
    cpu.advance(0.5 - 1e-13)  # a reading, which spares compiling the CPU's step
    assert gpu.wall_energy[1, 0] != 0
    np.testing.assert_allclose(gpu.state.positions, cpu.state.positions, atol=1e-11)
    np.testing.assert_allclose(gpu.wall_momentum, cpu.wall_momentum, rtol=1e-11)


def check_collisions():
    """The rate, and that partners share a cell, in more cells than one level of sums covers."""
    cells, width = sorting.FAN + 2, 1 / 3
    state = maxwellian(2 * cells, [cells * width, 0.01])
    step = 4 * collision_time(2)
    sim = engine(state, cell_size=width, time_step=step, pair_diagnostics=True, device="cuda")
    sim.advance(4 * step)
    exact = (len(state) - 1) / 2 * sim.time / collision_time(2)
    assert abs(sim.collisions / exact - 1) < 0.15  # 4 standard errors
    assert abs(sim.diagnostics.mean_partner_distance / width - 1 / 3) < 0.05
    assert math.isclose(sim.state.kinetic_energy, state.kinetic_energy, rel_tol=1e-13)


def check_subcells():
    """Partners are as far apart as two points in a sub-cell."""
    state, width = maxwellian(80, [1.0, 0.01]), 1 / 4
    options = {"cell_size": 1.0, "subcells": 4, "time_step": 6 * collision_time(2)}
    sim = engine(state, pair_diagnostics=True, device="cuda", **options)
    sim.advance(sim.time_step)
    assert abs(sim.diagnostics.mean_partner_distance / width - 1 / 3) < 0.08


def check_everything_at_once(checkpoint):
    options = {"scheme": "majorant", "subcells": 2, "omega": 0.7, "alpha": 1.3, "time_step": 0.5}
    sim = busy(40, device="cuda", **options)
    before = sim.state
    sim.advance(0.9)
    sim.reverse()
    twin = sim.copy()
    sim.advance(1.0)
    for _ in range(2):
        twin.advance(0.5)
        readings(twin)
    assert readings(twin) == readings(sim)
    assert sim.collisions > 20
    cooled = sim.weight * (before.kinetic_energy - sim.state.kinetic_energy)
    assert math.isclose(sim.wall_energy.sum(), cooled, rel_tol=1e-10)
    sim.save(checkpoint)
    print(sim.collisions, sim.state.kinetic_energy)


if __name__ == "__main__":
    check_flight()
    check_collisions()
    check_subcells()
    check_everything_at_once(sys.argv[1])
