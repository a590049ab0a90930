"""A refined grid changes neither a steady gas nor the loads on a body."""

import hashlib
import math
import os
import platform
import subprocess
import sys

import numpy as np
import pytest

import simcore
from simcore.engines.dsmc.refinement import zone_gas
from simcore.engines.dsmc.sampling import Sampling
from simcore.engines.dsmc.zone_tree import ZoneTree
from simcore.engines.dsmc.zones import RefinedGrid
from simcore.engines.kernels.moments import COUNT
from simcore.initial import point_gas
from simcore.model.geometry import FACES
from simcore.pipeline.project import ROOT
from simcore.theory import kinetic
from tests.engines.dsmc.gases import mean_and_error
from tests.engines.dsmc.test_open import everything, require_same_after_checkpoint, tunnel

BY_ZONE = Sampling((), 1)
PATH = 4.0  # the mean free path


def forced_grid(setup, box, splits=3):
    """Random zones at several levels, whose steps differ by up to 16 times between neighbours."""
    rng, tree = np.random.default_rng(5), ZoneTree.of_roots(box, setup.varying_axes)
    for _ in range(splits):
        tree = tree.split(rng.random(len(tree)) < 0.3 / tree.divided.sum())
    cells = np.where(tree.divided, rng.integers(1, 3, (len(tree), 3)), 1)
    return RefinedGrid(setup, tree, cells, 4.0 ** rng.integers(-1, 2, len(tree)))


def open_box(box, periodic, stream, particles, obstacles=None, planar=False, path=PATH):
    """A gas of density and temperature 1, with the same gas beyond each open face."""
    dimensions = len(box)
    radius = 0.5 * (kinetic.mean_free_path(1.0, 0.5, dimensions) / path) ** (1 / (dimensions - 1))
    shape = {"box": box, "dimensions": dimensions, "periodic": periodic, "radius": radius}
    gas = point_gas(particles, stream=stream, obstacles=obstacles, **shape)
    faces = [name for name, (axis, _) in FACES.items() if axis < dimensions and not periodic[axis]]
    walls = dict.fromkeys(faces, simcore.Reservoir(1.0, 1.0, stream))
    options = {"time_step": 0.25, "cell_size": path / 3, "planar": planar, "obstacles": obstacles}
    return simcore.DSMC(gas, weight=math.prod(box) / particles, walls=walls, **options)


def means_by_scale(sim, batches=20, steps=40):
    """[batch, scale, (density, velocity x, temperature, collision rate)]."""
    grid, found = sim.grid, []
    for _ in range(batches):
        sim.advance(steps * sim.time_step)
        sums = sim.take_sums()
        rows = []
        for scale in np.unique(grid.scales):
            own = grid.scales == scale
            moments, count = sums["moments"][own].sum(axis=(0, 1)), sums["moments"][own, :, 0].sum()
            flow = moments[4:7] / count
            rows.append(
                [
                    sim.weight * count / (sums["notes"][0] * grid.open_volumes[own].sum()),
                    flow[0],
                    (moments[7:10].sum() / count - flow @ flow) / len(sim.setup.periodic),
                    2 * sums["collision_sums"][own, 0].sum() / count,
                ]
            )
        found.append(rows)
    return np.array(found)


BODIES = {
    "post": simcore.Circle((5, 4), 1.5, simcore.Wall(1)),
    "wedge": simcore.Outline([(8, 1), (11, 2), (9, 4)], closed=True),
    "sheet": simcore.Outline([(1, 6.3), (9, 7.1)], simcore.Wall(1)),
}
BALL = {"ball": simcore.Circle((4, 3, 3), 1.7, simcore.Wall(1))}
CASES = {
    "disks at rest": ((12, 8), (False, False), (0, 0), BODIES, False),
    "disks in a stream": ((12, 8), (False, False), (2, -0.7), None, False),
    "planar at rest": ((12, 8, 1), (False, True, True), (0, 0, 0), BODIES, True),
    "spheres at rest": ((8, 6, 6), (False, False, False), (0, 0, 0), BALL, False),
    "spheres in a stream": ((8, 6, 6), (False, False, False), (2, 0.5, -1), None, False),
    "one axis varies": ((6, 12, 6), (True, False, True), (1, 1, 0), None, False),
}


@pytest.mark.moderate
@pytest.mark.parametrize("case", CASES)
def test_a_gas_stays_uniform_across_forced_levels(case):
    box, periodic, stream, obstacles, planar = CASES[case]
    sim = open_box(box, periodic, stream, 10_000, obstacles, planar)
    sim.regrid(forced_grid(sim.setup, box), sim.weight, BY_ZONE)
    sim.advance(400 * sim.time_step)
    sim.take_sums()
    mean, error = mean_and_error(means_by_scale(sim, steps=60))
    rate = kinetic.mean_relative_speed(1.0, 2.0, len(box)) / PATH
    assert error.max() < 0.008
    np.testing.assert_array_less(np.abs(mean - [1, stream[0], 1, rate]), 4.5 * error)


@pytest.mark.moderate
def test_each_zone_of_a_stream_has_its_density_to_within_its_noise():
    sim = open_box((12, 8), (False, False), (2, -0.7), 40_000)
    sim.regrid(forced_grid(sim.setup, (12, 8)), sim.weight, BY_ZONE)
    sim.advance(100 * sim.time_step)
    sim.take_sums()
    densities = []
    for _ in range(30):
        sim.advance(50 * sim.time_step)
        densities.append(zone_gas(sim.grid, sim.weight, sim.take_sums()).density)
    mean, error = mean_and_error(densities)
    assert np.median(error) < 0.01
    assert np.std((mean - 1) / error) == pytest.approx(1, abs=0.15)


@pytest.mark.moderate
def test_the_free_molecular_drag_of_a_sphere_is_exact_on_any_grid():
    box, speed, radius = (8, 6, 6), 3.0, 1.7
    ball = {"ball": simcore.Circle((4, 3, 3), radius)}
    sim = open_box(box, (False,) * 3, (speed, 0, 0), 20_000, ball, path=1e9)
    sim.regrid(forced_grid(sim.setup, box), sim.weight)
    pushes = []
    for _ in range(22):
        sim.advance(100 * sim.time_step)
        pushes.append(sim.obstacle_momentum["ball"][0])
    frontal = math.pi * radius**2 * speed**2 / 2
    drag, error = mean_and_error(np.diff(pushes[1:]) / (100 * sim.time_step * frontal))
    s = speed / math.sqrt(2)
    exact = (2 * s**2 + 1) * math.exp(-s * s) / (math.sqrt(math.pi) * s**3)
    exact += (4 * s**4 + 4 * s**2 - 1) * math.erf(s) / (2 * s**4)
    assert error < 0.01
    assert drag == pytest.approx(exact, abs=4 * error)


def test_the_zones_hold_the_volume_that_the_bodies_leave():
    sim = open_box((12, 8), (False, False), (0, 0), 100, BODIES)
    grid = forced_grid(sim.setup, (12, 8))
    assert grid.open_volumes.sum() == pytest.approx(96 - math.pi * 1.5**2 - 4, rel=1e-9)
    assert grid.cut.extra, "the sheet splits cells"
    sim = open_box((8, 6, 6), (False,) * 3, (0, 0, 0), 100, BALL)
    grid = forced_grid(sim.setup, (8, 6, 6), splits=2)
    assert grid.open_volumes.sum() == pytest.approx(288 - 4 / 3 * math.pi * 1.7**3, rel=1e-7)


@pytest.mark.parametrize(("box", "divided"), [((12, 8), (0, 1)), ((9, 7, 0.01), (0, 1, 2))])
def test_each_point_is_found_in_the_zone_that_holds_it(box, divided):
    rng, tree = np.random.default_rng(1), ZoneTree.of_roots(box, divided)
    for _ in range(5):
        tree = tree.split(rng.random(len(tree)) < 0.1)
    assert tree.widths.prod(axis=1).sum() == pytest.approx(math.prod(box))
    places = np.vstack([rng.uniform(0, box, (5000, len(box))), np.zeros(len(box)), box])
    low, high = (it[tree.find(places), : len(box)] for it in (tree.low, tree.high))
    assert np.all((low <= places) & (places <= high + 1e-12))


def scales_of(sim):
    """Each particle's weight over that of the run."""
    places = sim.state.positions[:, :2]
    return sim.grid.scales[sim.grid.tree.find(places)] if sim.grid else np.ones(len(places))


def test_a_new_grid_keeps_the_gas_and_the_totals():
    def held(sim):
        state = sim.state
        mass = sim.weight * scales_of(sim) * state.mass
        rotation = sim.weight * scales_of(sim) @ sim.rotational_energy
        return mass.sum(), mass @ state.velocities[:, 0], mass @ state.positions[:, 0], rotation

    sim = tunnel(20_000)
    sim.advance(3.3)
    before, totals = held(sim), (sim.outflow, sim.obstacle_momentum["wing"], sim.collisions)
    sim.regrid(forced_grid(sim.setup, (40, 20, 1)), sim.weight / 3, BY_ZONE)
    assert len(sim.state) > 60_000
    np.testing.assert_allclose(held(sim), before, rtol=0.02)
    for now, then in zip((sim.outflow, sim.obstacle_momentum["wing"]), totals, strict=False):
        np.testing.assert_allclose(now, then, rtol=1e-12)
    assert sim.collisions == totals[2]
    sim.advance(sim.time_step)
    count = sim.take_sums()["moments"][..., COUNT].sum()
    assert count == pytest.approx(scales_of(sim).sum(), rel=0.02)


@pytest.mark.moderate
def test_neither_threads_nor_a_checkpoint_change_a_bit_on_a_refined_grid(tmp_path):
    alone, shared = tunnel(20_000), tunnel(20_000, threads=3)
    for sim in (alone, shared):
        sim.advance(0.5)
        sim.regrid(forced_grid(sim.setup, (40, 20, 1)), sim.weight / 3, Sampling((8, 4, 1), 3))
    alone.advance(6.0)
    shared.advance(2.5)
    assert len(shared.state) > 60_000
    require_same_after_checkpoint(alone, shared, 3.5, tmp_path)


def digest():
    """Of soft molecules in an open flow, on uniform cells and then on a refined grid."""
    sim = tunnel(20_000)
    sim.advance(3.0)
    sim.regrid(forced_grid(sim.setup, (40, 20, 1)), sim.weight, BY_ZONE)
    sim.advance(3.0)
    return hashlib.sha256(b"".join(it.tobytes() for it in everything(sim))).hexdigest()


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="it compiles for another x86 processor")
def test_a_flow_has_the_same_bits_without_avx512():
    code = "from tests.engines.dsmc.test_zones import digest; print(digest())"
    haswell = os.environ | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=haswell, cwd=ROOT, text=True
    )
    assert printed.strip() == digest()


def test_a_closed_box_is_not_refined():
    sim = simcore.DSMC(point_gas(100, box=(12, 8)), walls={"y_low": simcore.Wall(1)})
    with pytest.raises(ValueError, match="needs an open face"):
        sim.regrid(forced_grid(sim.setup, (12, 8)), 1.0)
