"""Rough particles, restitution by pair, and grains that come to rest."""

import math

import numpy as np
import pytest

import simcore
from simcore import DSMC, EDMD, AllPairs, Circle, Outline, Piston, ScheduledWall, State, Wall
from simcore.engines.kernels.overlaps import require_no_overlap
from tests.engines.setups import account

HARD = pytest.mark.parametrize("engine", [EDMD, AllPairs])
FLOOR = {"y_low": Wall(restitution=0.5)}


@HARD
@pytest.mark.parametrize(("friction", "impulse"), [(None, 0.375), (0.1, 0.18)])
def test_a_rough_pair_collides_as_worked_by_hand(engine, friction, impulse):
    # Head on at a closing speed of 2, the normal impulse is 1.8. The rim of the first disk slips at
    # 1.5, which takes (1 + 0.5) 1.5 / 6, unless Coulomb's law allows less.
    state = State([[4, 5], [7, 5]], [[1, 0], [-1, 0]], spins=[3, 0])
    sim = engine(state, restitution=0.8, tangential_restitution=0.5, friction=friction)
    sim.advance(2.0)
    np.testing.assert_allclose(sim.state.velocities, [[-0.8, -impulse], [0.8, impulse]])
    np.testing.assert_allclose(sim.state.spins, [3 - 4 * impulse, -4 * impulse])
    np.testing.assert_allclose(sim.angles, [6 - 4 * impulse, -4 * impulse])
    assert account(sim)[0] == pytest.approx(1 + 9 / 16, rel=1e-14)


@HARD
@pytest.mark.parametrize(("dimensions", "rolling"), [(2, 2 / 3), (3, 5 / 7)])
def test_a_ball_leaves_a_floor_that_grips_it_rolling(engine, dimensions, rolling):
    state = State([[5, 1, 5][:dimensions]], [[1, -1, 0][:dimensions]])
    sim = engine(state, walls={"y_low": Wall(friction=10)})
    sim.advance(1.0)
    assert sim.state.velocities[0, :2].tolist() == pytest.approx([rolling, 1])
    assert sim.state.spins.ravel()[-1] == pytest.approx(-rolling / 0.5)


@HARD
def test_a_rough_belt_drags_a_ball(engine):
    sim = engine(State([[5, 1]], [[0, -1]]), walls={"y_low": Wall(velocity=(3, 0), friction=0.2)})
    sim.advance(1.0)
    assert (sim.state.velocities[0, 0], sim.state.spins[0]) == pytest.approx((0.4, 1.6))


@pytest.mark.moderate
@HARD
@pytest.mark.parametrize("dimensions", [2, 3])
def test_angular_momentum_holds_among_rough_particles_and_obstacles(engine, dimensions):
    def angular_momentum(sim):
        state, padding = sim.state, ((0, 0), (0, 3 - dimensions))
        arms, momenta = (
            np.pad(it, padding) for it in (state.positions, state.mass[:, None] * state.velocities)
        )
        spins = np.pad(state.spins.reshape(len(state), -1), ((0, 0), (2 * (3 - dimensions), 0)))
        given = sim.obstacle_angular_momentum([0.0] * dimensions)["post"]
        return np.cross(arms, momenta).sum(axis=0) + state.inertia @ spins + given

    post = {"post": Circle([500.0] * dimensions, 1.5, Wall(restitution=0.7, friction=0.4))}
    species = {"a": {}, "b": {"radius": 0.8, "mass": 5}}
    region = dict.fromkeys("xyz"[:dimensions], (500 - 16 / dimensions, 500 + 16 / dimensions))
    state = simcore.gas(
        50, box=1000, dimensions=dimensions, species=species, region=region, obstacles=post
    )
    state = state.replace(velocities=state.velocities - 0.4 * (state.positions - 500))
    sim = engine(state, obstacles=post, restitution=0.9, tangential_restitution=0.3, friction=0.5)
    start = angular_momentum(sim)
    sim.advance(20.0)
    assert min(sim.collisions / 5, sim.obstacle_hits["post"]) > 3
    np.testing.assert_allclose(angular_momentum(sim), start, atol=1e-8)


@pytest.mark.moderate
@pytest.mark.parametrize("dimensions", [2, 3])
def test_perfectly_rough_particles_share_their_energy_with_their_spins(dimensions):
    state = simcore.gas(2000, 0.2, dimensions=dimensions, periodic=True)
    sim = EDMD(state, tangential_restitution=1)
    sim.advance(40.0)
    now = sim.state
    assert now.kinetic_energy + now.rotational_energy == pytest.approx(state.kinetic_energy)
    assert now.rotational_energy / now.kinetic_energy == pytest.approx(
        (dimensions - 1) / 2, rel=0.1
    )


@HARD
def test_each_pair_of_species_has_its_own_restitution(engine):
    places = [[x, y] for y in (2, 5, 8) for x in (4, 7)]
    state = State(places, [[1, 0], [-1, 0]] * 3, species=[*"aabacc"])
    sim = engine(state, restitution=0.9, pair_restitution={"a": {"b": 0.2, "a": 1}})
    sim.advance(2.0)
    assert sim.state.velocities[1::2, 0].tolist() == pytest.approx([1, 0.2, 0.9])


@HARD
@pytest.mark.parametrize("restitution", [0.0, 0.5])
def test_a_disk_that_is_dropped_into_a_wedge_stays_there(engine, restitution):
    wedge = {"wedge": Outline([(7, 12), (10, 1), (13, 12)], Wall(restitution=restitution))}
    sim = engine(State([[10.2, 12]], [[0, 0]]), gravity=(0, -1), obstacles=wedge)
    sim.advance(10.0)
    bottom = 1 + 0.5 / math.sin(math.atan(3 / 11))
    assert sim.state.kinetic_energy + sim.state.positions[0, 1] - bottom < 0.01


@pytest.mark.moderate
@pytest.mark.parametrize(("engine", "count"), [(EDMD, 150), (AllPairs, 12)])
@pytest.mark.parametrize("friction", [None, 0.5])
def test_a_pile_falls_asleep_bears_its_weight_and_wakes(engine, count, friction, tmp_path):
    state = simcore.gas(count, box=(1.3 * math.sqrt(count), 40), polydispersity=0.1)
    lift = ScheduledWall("0,0 1e9,0 1000000010,5", surface=Wall(restitution=0.5, friction=friction))
    side = Wall(restitution=0.5, friction=friction)
    walls = {"y_low": lift, "x_low": side, "x_high": side}
    sim = engine(state, gravity=(0, -1), restitution=0.5, friction=friction, walls=walls)
    start, _ = account(sim)
    sim.advance(1000.0)
    assert sim.asleep
    sim.save(tmp_path / "pile.npz")
    collisions, before, sim = sim.collisions, sim.wall_momentum, simcore.load(tmp_path / "pile.npz")
    sim.advance(1e6)
    assert (sim.collisions, sim.state.kinetic_energy) == (collisions, 0)
    loads = (sim.wall_momentum - before) / 1e6
    np.testing.assert_allclose(loads.sum(axis=(0, 1)), [0, -count], atol=1e-9)
    assert loads[0, 1, 0] > 0.05 * count
    assert account(sim)[0] == pytest.approx(start, rel=1e-9)
    sim.advance(1e9 + 5 - sim.time)
    assert not sim.asleep
    assert sim.state.mass @ sim.state.velocities[:, 1] / count > 0.2
    require_no_overlap(sim.state)


@pytest.mark.moderate
def test_sleep_does_not_depend_on_how_a_run_is_cut():
    keys = {"gravity": (0, -1), "restitution": 0.5, "walls": FLOOR}
    whole, cut = (EDMD(simcore.gas(30, box=(6, 20)), **keys) for _ in range(2))
    whole.advance(400.0)
    for _ in range(100):
        cut.advance(4.0)
        cut = cut.copy()
    assert whole.asleep
    assert (cut.state, cut.wall_impulse) == (whole.state, whole.wall_impulse)


@HARD
@pytest.mark.parametrize("velocity", [(0.004, 0), (0, 2)], ids=["sliding", "bouncing"])
def test_a_ball_that_still_moves_is_never_put_to_sleep(engine, velocity):
    # The second is at the top of its arc at every look.
    state = State([[5, 0.5 + velocity[1]]], [[velocity[0], 0]])
    sim = engine(state, gravity=(0, -1), restitution=0.5, walls=FLOOR if velocity[0] else None)
    sim.advance(100.0)
    assert not sim.asleep


@pytest.mark.moderate
def test_grains_under_a_free_piston_bear_its_load():
    walls = {"y_high": Piston(mass=10, force=-30)}
    sim = EDMD(simcore.gas(40, box=(7.3, 15)), restitution=0.5, walls=walls)
    sim.advance(200.0)
    before = sim.wall_momentum[1, :, 1]
    sim.advance(100.0)
    np.testing.assert_allclose((sim.wall_momentum[1, :, 1] - before) / 100, [-30, 30], rtol=0.01)
    assert sim.collisions < 2e7


def test_a_point_comes_to_rest_between_touching_circles():
    soft = Wall(restitution=0.5)
    circles = {"left": Circle((8, 5), 2, soft), "right": Circle((12, 5), 2, soft)}
    sim = DSMC(State([[10.3, 9]], [[0, 0]]), gravity=(0, -1), obstacles=circles)
    start, _ = account(sim)
    sim.advance(200.0)
    np.testing.assert_allclose(sim.state.positions, [[10, 5]], atol=0.5)
    assert sum(sim.obstacle_hits.values()) < 1e5
    assert sum(sim.obstacle_momentum.values())[1] == pytest.approx(-200, rel=1e-3)
    assert account(sim)[0] == pytest.approx(start, rel=1e-6)
