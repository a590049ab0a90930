"""DSMC round meshes: no leaks, cut and split cells, threads and checkpoints."""

import math

import numpy as np
import pytest
from scipy.stats import chi2

import simcore
from simcore import Mesh, Reservoir, State, Wall
from simcore.engines.dsmc import mesh_cells
from simcore.engines.dsmc.refinement import first_grid
from simcore.initial import point_gas
from simcore.initial.regions import region_of
from simcore.model.bodies.cutting import open_volume
from simcore.model.bodies.topology import area_vectors
from simcore.model.geometry import FACES
from simcore.model.setup import Setup
from tests.engines.dsmc.gases import engine
from tests.meshes import PLATE, ball, cuboid, joined, saved

pytestmark = pytest.mark.moderate

BOX, MIDDLE = (4.0, 4.0, 4.0), (2, 2, 2)
# A ball with a block through it, a panel of a hundredth of a cell, and a sheet that meets it.
CRAFT = joined(ball(2), cuboid((1.6, 0.4, 0.4)), cuboid((0.002, 1.4, 1.4), (0.8, 0, 0)), PLATE)
TILT = {"roll": 10, "pitch": 25, "yaw": 40}


def craft(surface=None, **attitude):
    return {"craft": Mesh(CRAFT, surface or Wall(), scale=1.5, position=MIDDLE, **attitude)}


def at_rest(count, obstacles, **keys):
    return point_gas(count, box=BOX, dimensions=3, obstacles=obstacles, **keys)


def volume_of(mesh):
    return abs(np.sum(area_vectors(mesh.corners) * mesh.corners[:, 0]) / 3)


@pytest.mark.parametrize(("surface", "periodic"), [(Wall(), False), (Wall(1.0), True)])
def test_no_particle_enters_a_mesh_at_any_step(surface, periodic):
    body = craft(surface, **TILT)
    sim = engine(at_rest(20_000, body, periodic=periodic), obstacles=body, time_step=3.0)
    sim.advance(60.0)
    assert sim.obstacle_hits["craft"] / sim.weight > 50_000
    assert not body["craft"].contains(sim.state.positions).any()


def test_particles_aimed_at_corners_and_edges_all_hit():
    body = {"ball": Mesh(ball(3), position=MIDDLE)}
    corners = body["ball"].corners
    aims = np.concatenate([corners[:, 0], corners[:, :2].mean(axis=1)]) - MIDDLE
    gas = State(MIDDLE + 2 * aims, -aims, radius=1e-3, box=BOX)
    sim = simcore.DSMC(gas, obstacles=body, free_molecular=True, time_step=1.0)
    sim.advance(1.5)
    assert sim.obstacle_hits["ball"] >= len(aims)
    assert not body["ball"].contains(sim.state.positions).any()


@pytest.mark.parametrize("attitude", [{}, TILT])
def test_cut_cells_hold_the_volume_that_a_mesh_leaves(attitude):
    for shape in (ball(3), cuboid(), cuboid((1, 0.003, 1), (0, 0.1, 0))):
        mesh = Mesh(shape, scale=2, position=MIDDLE, **attitude)
        setup = Setup.of([False] * 3, dict.fromkeys(FACES, Reservoir(1.0)), obstacles={"a": mesh})
        cut = mesh_cells.cut_grid(setup, BOX, (12, 12, 12), mesh_cells.COARSE)
        assert 64 * (1 - cut.shares.mean()) == pytest.approx(volume_of(mesh), rel=0.004)
        zones = first_grid(setup, np.array(BOX), 20_000, 1.0, 1.0, 1.0).grid.open_volumes
        assert 64 - zones.sum() == pytest.approx(volume_of(mesh), rel=0.004, abs=2e-4)
        region = region_of({}, BOX, [False] * 3, "")
        assert open_volume([mesh], BOX, [False] * 3, region) == pytest.approx(zones.sum(), rel=1e-3)


def test_each_cut_cell_has_the_volume_under_a_slanting_plane():
    slab = Mesh(cuboid((20, 10, 20), (0, -5, 0)), pitch=-math.degrees(0.1), position=(0, 0.3, 2))
    cut = mesh_cells.cut_grid(
        Setup.of([False] * 3, obstacles={"a": slab}), BOX, (4, 4, 4), mesh_cells.COARSE
    )
    expected = 0.7 - math.tan(0.1) * (np.arange(4) + 0.5)
    assert cut.shares.reshape(4, 4, 4)[:, 0, 1] == pytest.approx(expected, abs=1e-5)
    assert not len(cut.split)


def test_a_gas_at_rest_stays_uniform_and_collides_at_the_rate_of_its_density():
    body = craft(Wall(1.0), **TILT)
    gas, bins = at_rest(30_000, body), (8, 8, 8)
    sim, counts = engine(gas, obstacles=body, cell_size=0.5, time_step=0.2), 0
    for _ in range(12):
        sim.advance(4.0)
        counts += np.histogramdd(sim.state.positions, bins, [(0, 4)] * 3)[0].ravel()
    shares = mesh_cells.cut_grid(sim.setup, BOX, bins, mesh_cells.FINE).shares
    expected, held = counts.sum() * shares / shares.sum(), shares > 0.05
    assert chi2.sf(np.sum((counts - expected)[held] ** 2 / expected[held]), held.sum()) > 1e-3
    rate = 2 * sim.collisions / len(gas) / sim.time * shares.mean()
    assert rate == pytest.approx(math.sqrt(8 / math.pi), rel=0.006)


@pytest.mark.parametrize("refined", [False, True])
@pytest.mark.parametrize("panel", [PLATE, cuboid((1e-4, 1, 1))])
def test_gases_do_not_collide_through_a_thin_panel(panel, refined):
    """A panel right across the box parts a hot gas from a cold one, each with its own rate."""
    wall = Mesh(panel, scale=5.5, pitch=20, yaw=10, position=(2.1, 2, 2))
    gas, normal = at_rest(20_000, {"wall": wall}), wall.placed(np.eye(3)[0]) - wall.position

    def hot(state):
        return (state.positions - wall.position) @ normal < 0

    gas = gas.replace(velocities=gas.velocities * np.where(hot(gas), 3, 1)[:, None])
    far = {"x_low": Reservoir(0.0)} if refined else {}
    sim = engine(gas, obstacles={"wall": wall}, walls=far, cell_size=1.0, time_step=0.05)
    if refined:
        sim.regrid(
            first_grid(sim.setup, np.array(BOX), 2000, sim.weight, 1.0, 1.0).grid, sim.weight
        )
    sim.advance(3.0)
    before, after = (np.sort(it.speeds[~hot(it)] ** 2) for it in (gas, sim.state))
    assert len(after) == len(before)
    assert after.sum() == pytest.approx(before.sum(), rel=1e-9)
    if not refined:
        speeds = math.sqrt(8 / math.pi) * (len(before) + 3 * (len(gas) - len(before)))
        assert 2 * sim.collisions / sim.time == pytest.approx(speeds, rel=0.015)


def test_nothing_enters_where_a_solid_covers_an_open_face():
    plug = {"plug": Mesh(cuboid((2, 2, 2)), Wall(1.0), position=(0, 2, 2))}
    gas = at_rest(5000, plug)
    sim = simcore.DSMC(
        gas, obstacles=plug, free_molecular=True, walls=dict.fromkeys(FACES, Reservoir(5000 / 60))
    )
    sim.advance(10.0)
    assert not plug["plug"].contains(sim.state.positions).any()
    assert len(sim.state) == pytest.approx(5000, abs=300)


def test_a_mesh_recoils_from_the_gas_that_it_gives_off_and_traps():
    """A block lies against a mirror, so that only its other end and its sides give off gas."""
    surface = Wall(1.0, outgassing=50.0, sticking=1.0)
    block = {"a": Mesh(cuboid((2, 1, 1)), surface, position=(0, 2, 2))}
    walls = dict.fromkeys(FACES.keys() - {"x_low"}, Reservoir(0.0))
    sim = simcore.DSMC(
        at_rest(10, block), weight=0.01, obstacles=block, walls=walls, free_molecular=True
    )
    sim.advance(20.0)
    recoil = -50 * math.sqrt(math.pi / 2) * sim.time  # with 50 particles from a unit area
    assert sim.obstacle_momentum["a"][0] == pytest.approx(recoil, rel=0.03)
    assert sim.obstacle_angular_momentum((0, 0, 2))["a"][2] == pytest.approx(-2 * recoil, rel=0.05)
    normals = area_vectors(block["a"].corners)[:, 0]
    assert sim.triangle_sums()["sums"][normals > 0, 0, 0].sum() == pytest.approx(-recoil, rel=0.02)


def test_neither_threads_nor_a_checkpoint_without_the_file_change_a_bit(tmp_path):
    saved(CRAFT, file := tmp_path / "craft.stl")
    body = {"craft": Mesh(file, Wall(2.0), scale=1.5, position=MIDDLE, **TILT)}
    gas = at_rest(45_000, body)
    one, two = (engine(gas, obstacles=body, time_step=0.1, threads=count) for count in (1, 2))
    one.advance(1.0)
    two.advance(0.45)
    two.save(tmp_path / "saved.npz")
    file.unlink()
    two = simcore.load(tmp_path / "saved.npz")
    two.advance(0.55)
    assert two.setup == one.setup
    assert np.array_equal(one.state.velocities, two.state.velocities)
    assert np.array_equal(sums := one.triangle_sums()["sums"], two.triangle_sums()["sums"])
    assert sums[..., 4].sum() == pytest.approx(one.obstacle_energy["craft"], rel=0.1)
