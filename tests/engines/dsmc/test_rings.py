"""Axisymmetric flows: the ring volumes, the revolved surfaces and the conserved quantities."""

import math

import numpy as np
import pytest

import simcore
from simcore.engines.dsmc.sampling import Sampling
from simcore.initial import point_gas
from simcore.measure.fields import FieldGrid
from simcore.model.bodies.cutting import cut_grid
from simcore.model.bodies.primitives import blockers
from simcore.theory import kinetic
from tests.engines.dsmc.gases import mean_and_error
from tests.engines.dsmc.test_open import require_same_after_checkpoint
from tests.engines.dsmc.test_zones import BY_ZONE, PATH, forced_grid, means_by_scale

LENGTH, RADIUS = 12, 6
BOX = (LENGTH, RADIUS, math.pi * RADIUS)
WARM = simcore.Wall(1)
BODIES = {
    "ball": simcore.Circle((2.5, 0), 1.5, WARM),
    "cone": simcore.Outline([(5, 0), (8, 2), (8, 0)], closed=True),
    "torus": simcore.Circle((3, 4), 1, WARM),
    "baffle": simcore.Outline([(10, 0), (10, 3), (8, 4.5), (6, 4.5)], WARM),
}
# The sphere, the cone and the torus.
SOLID = 4 / 3 * math.pi * 1.5**3 + math.pi * 2**2 * 3 / 3 + 2 * math.pi**2 * 4


def pipe(particles, obstacles=None, stream=0.0, path=PATH, opened=True, **options):
    """A gas of density and temperature 1 round the x axis."""
    radius = 0.5 * math.sqrt(kinetic.mean_free_path(1.0, 0.5, 3) / path)
    shape = {"box": BOX, "dimensions": 3, "periodic": (False, False, True), "radius": radius}
    own = {"obstacles": obstacles, "axisymmetric": True}
    gas = point_gas(particles, stream=(stream, 0, 0), **shape, **own)
    beyond = simcore.Reservoir(1.0, 1.0, (stream, 0, 0))
    walls = dict.fromkeys(("x_low", "x_high", "y_high") * opened, beyond)
    weight = (math.prod(BOX) - SOLID * (obstacles is BODIES)) / particles
    options = {"time_step": 0.25, "cell_size": PATH / 5, "walls": walls} | options
    return simcore.DSMC(gas, weight=weight, **own, **options)


def test_cells_and_zones_hold_the_volume_that_the_revolved_bodies_leave():
    sim = pipe(100, BODIES)
    left, shapes = math.pi * RADIUS**2 * LENGTH - SOLID, tuple(sim.setup.obstacles.values())
    cut = cut_grid(shapes, BOX, (False, False, True), (17, 9, 1), True)
    assert cut.by_cell((17, 9, 1)).mean() * math.prod(BOX) == pytest.approx(left, rel=1e-5)
    assert forced_grid(sim.setup, BOX).open_volumes.sum() == pytest.approx(left, rel=1e-5)


@pytest.mark.moderate
@pytest.mark.parametrize(("obstacles", "stream"), [(BODIES, 0.0), (None, 2.0)])
def test_a_gas_stays_uniform_up_to_the_axis(obstacles, stream):
    rings = (1, 12, 1)
    sim = pipe(10_000, obstacles, stream, sampling=Sampling(rings, 1))
    scales = type("Scales", (), {"box": BOX, "periodic": sim.setup.periodic, "axisymmetric": True})
    volumes = FieldGrid(rings, (), scales, sim.setup).open_shares * math.prod(BOX) / 12
    found = []
    for _ in range(25):
        sim.advance(60 * sim.time_step)
        sums = sim.take_sums()
        count, *moments = sums["moments"][:, 0, [0, 4, 5, 7, 8, 9]].T
        density = sim.weight * count / (sums["notes"][0] * volumes)
        found.append([density, *moments / count, 2 * sums["collision_sums"][:, 0] / count])
    mean, error = mean_and_error(found[1:])
    exact = [1, stream, 0, 1 + stream**2, 1, 1, kinetic.mean_relative_speed(1.0, 2.0, 3) / PATH]
    assert error[0, 0] < 0.03
    np.testing.assert_array_less(np.abs(mean - np.c_[exact]), 5 * error)
    state = sim.state
    shapes = sim.setup.obstacles.values()
    assert blockers(shapes, state.box, state.periodic, state.positions, 0).max() < 0


@pytest.mark.moderate
@pytest.mark.parametrize(("obstacles", "stream"), [(BODIES, 0.0), (None, 2.0)])
def test_a_gas_stays_uniform_across_rings_of_different_weight(obstacles, stream):
    sim = pipe(10_000, obstacles, stream)
    sim.regrid(forced_grid(sim.setup, BOX), sim.weight, BY_ZONE)
    sim.advance(200 * sim.time_step)
    sim.take_sums()
    mean, error = mean_and_error(means_by_scale(sim, steps=50))
    exact = [1, stream, 1, kinetic.mean_relative_speed(1.0, 2.0, 3) / PATH]
    assert error.max() < 0.012
    np.testing.assert_array_less(np.abs(mean - exact), 4.5 * error)


def test_free_flight_among_mirrors_keeps_each_particles_energy_and_angular_momentum():
    def kept(state):
        return state.speeds, state.positions[:, 1] * state.velocities[:, 2]

    mirrors = {"ball": simcore.Circle((2.5, 0), 1.5), "cone": BODIES["cone"]}
    sim = pipe(500, mirrors, path=1e12, opened=False)
    before = kept(sim.state)
    sim.advance(50.1)
    assert min(sim.obstacle_hits.values()) > 50 * sim.weight
    np.testing.assert_allclose(kept(sim.state), before, atol=1e-9)


def test_a_particle_flies_straight_past_the_axis():
    state = simcore.State(
        [[1, 3, 0]], [[0.5, -1, 0.25]], 1e-9, (9, 9, 1), periodic=(False, False, True)
    )
    sim = simcore.DSMC(state, axisymmetric=True, time_step=0.3, cell_size=9, adapt_cells=False)
    sim.advance(6.0)
    np.testing.assert_allclose(sim.state.positions[0, :2], [4, math.hypot(3 - 6, 1.5)])


@pytest.mark.moderate
def test_no_particle_passes_a_sheet_that_closes_the_pipe():
    """A disk, a tube and cones, with a sharp corner between them."""
    path = [(6, 0), (6, 1), (9, 1), (4, 1.2), (7, 3), (7, 6)]
    sheet = {"sheet": simcore.Outline(path, WARM)}
    shape = {"box": BOX, "dimensions": 3, "periodic": (False, False, True), "radius": 1e-9}
    gas = point_gas(5000, region={"x": (0, 3)}, axisymmetric=True, **shape)
    sim = simcore.DSMC(gas, obstacles=sheet, axisymmetric=True, time_step=2.0, cell_size=3.0)
    sim.advance(2000.0)
    state, beyond = sim.state, simcore.Outline([*path, (13, 6), (13, 0)], closed=True)
    assert sim.obstacle_hits["sheet"] > 5e5
    assert blockers([beyond], state.box, state.periodic, state.positions, 0).max() < 0


@pytest.mark.moderate
def test_a_revolved_circle_has_the_free_molecular_drag_of_a_sphere():
    sim = pipe(10_000, {"ball": simcore.Circle((6, 0), 4, WARM)}, math.sqrt(8), path=1e9)
    pushes = []
    for _ in range(22):
        sim.advance(60 * sim.time_step)
        pushes.append(sim.obstacle_momentum["ball"][0])
    drag, error = mean_and_error(np.diff(pushes[1:]) / (60 * sim.time_step * math.pi * 16 * 4))
    assert error < 0.012
    assert drag == pytest.approx(3.0596, abs=4 * error)  # diffuse, at a speed ratio of 2


@pytest.mark.moderate
def test_neither_threads_nor_a_checkpoint_change_a_bit(tmp_path):
    alone, shared = pipe(50_000, BODIES, 1.0), pipe(50_000, BODIES, 1.0, threads=2)
    alone.advance(6.0)
    shared.advance(2.375)
    require_same_after_checkpoint(alone, shared, 3.625, tmp_path)
