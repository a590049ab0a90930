"""Moving walls, schedules, shear, thermostats and vacuums, on every engine that has them."""

import math

import numpy as np
import pytest

import simcore
from simcore import (
    DSMC,
    EDMD,
    AllPairs,
    Circle,
    Enskog,
    OscillatingWall,
    Piston,
    Reservoir,
    ScheduledWall,
    State,
    Thermostat,
    Wall,
)
from simcore.engines.kernels.overlaps import require_no_overlap
from simcore.errors import PistonJamError
from tests.engines.setups import account, random_machine, unwrapped

HARD = pytest.mark.parametrize("engine", [EDMD, AllPairs])
ENGINES = pytest.mark.parametrize("engine", [EDMD, AllPairs, DSMC])
SAMPLED = {"adapt_cells": False}


def machine(engine, seed, **options):
    state, keys = random_machine(seed, engine in (EDMD, AllPairs), **options)
    if engine is Enskog:
        state = state.replace(radius=0.5, mass=1.0)
    return engine(state, **keys, **({} if engine in (EDMD, AllPairs) else SAMPLED))


def readings(sim):
    state = sim.state
    parts = [state.positions, state.velocities, state.spins, sim.face_positions, sim.wall_work]
    parts += [sim.wall_momentum, sim.wall_energy, sim.dissipated, sim.thermostat_heat]
    parts += [sim.collisions, getattr(sim, "virial_tensor", 0), *sim.obstacle_energy.values()]
    return np.concatenate([np.ravel(part) for part in parts if part is not None])


def height(engine):
    """That of the centre of a disk on the floor."""
    return 0.5 * (engine is not DSMC)


@pytest.mark.moderate
def test_edmd_and_all_pairs_follow_the_same_trajectories():
    collisions = 0
    for seed in range(200):
        fast, plain = machine(EDMD, seed), machine(AllPairs, seed)
        for sim in (fast, plain):
            sim.advance(3.0)
        np.testing.assert_allclose(readings(fast), readings(plain), atol=1e-5, err_msg=seed)
        collisions += fast.collisions
    assert collisions > 800


@pytest.mark.moderate
@pytest.mark.parametrize("engine", [EDMD, AllPairs, DSMC, Enskog])
def test_the_energy_account_closes_and_the_gas_stays_between_its_faces(engine):
    for seed in range(60):
        if (sim := machine(engine, seed)).setup.shear_rate:
            continue
        start, _ = account(sim)
        for _ in range(4):
            sim.advance(2.9)
            (total, size), state = account(sim), sim.state
            if not (sim.setup.reservoirs and sim.setup.falls_endlessly):
                assert total == pytest.approx(start, abs=1e-10 * size), seed
            margin = state.radius[:, None] * (engine in (EDMD, AllPairs)) * ~state.periodic - 1e-9
            assert np.all(state.positions - margin >= sim.face_positions[:, 0]), seed
            assert np.all(state.positions + margin <= sim.face_positions[:, 1]), seed
            if engine in (EDMD, AllPairs) and len(state):
                require_no_overlap(state)


@pytest.mark.moderate
@pytest.mark.parametrize("engine", [EDMD, AllPairs, DSMC, Enskog])
def test_readings_copies_and_checkpoints_leave_a_run_as_it_is(engine, tmp_path):
    for seed in range(25):
        whole, cut = machine(engine, seed), machine(engine, seed)
        whole.advance(6.0)
        for turn in range(6):
            cut.advance(1.0)
            readings(cut)
            cut.save(tmp_path / "sim.npz")
            cut = simcore.load(tmp_path / "sim.npz") if turn % 2 else cut.copy()
        np.testing.assert_array_equal(readings(cut), readings(whole), err_msg=seed)
        assert cut.setup == whole.setup


@pytest.mark.moderate
@HARD
def test_reversal_retraces_moving_walls_and_perfectly_rough_particles(engine):
    for seed in range(40):
        start = (sim := machine(engine, seed, reversible=True)).state
        sim.advance(2.0)
        sim.reverse()
        sim.advance(2.0)
        np.testing.assert_allclose(unwrapped(sim), start.positions, atol=1e-5, err_msg=seed)
        np.testing.assert_allclose(sim.state.spins, -start.spins, atol=1e-5)
        np.testing.assert_allclose(sim.face_positions[:, 0], 0, atol=1e-9)


@ENGINES
def test_an_oscillating_floor_throws_a_ball_as_worked_by_hand(engine):
    # At t = 1 the floor is at 0.5 and rises at pi / 4. The ball comes down at 2.
    floor = OscillatingWall(0.5, period=4, surface=Wall(restitution=0.5))
    sim = engine(State([[5, 2.5 + height(engine)]], [[0, -2]]), walls={"y_low": floor})
    sim.advance(2.0)
    leaving = math.pi / 4 + 0.5 * (2 + math.pi / 4)
    assert sim.state.velocities[0, 1] == pytest.approx(leaving, rel=1e-12)
    assert sim.state.positions[0, 1] == pytest.approx(0.5 + height(engine) + leaving, rel=1e-12)
    assert sim.wall_work[1, 0] == pytest.approx(-(2 + leaving) * math.pi / 4, rel=1e-12)
    assert sim.face_positions[1].tolist() == pytest.approx([1, 20])


@ENGINES
def test_a_schedule_moves_a_wall_and_repeats(engine):
    wall = ScheduledWall("0,0 1,4 2,4 3,0", period=6)
    sim = engine(State([[3 + height(engine), 5]], [[0, 0]], box=1000), walls={"x_low": wall})
    sim.advance(2.5)  # it meets the ball at t = 1.5, at the speed 2
    assert sim.state.positions[0, 0] == pytest.approx(7 + height(engine))
    assert sim.wall_work[0, 0] == pytest.approx(-8)
    sim.advance(62.5)
    assert (sim.face_positions[0, 0], sim.face_velocities[0, 0]) == pytest.approx((2, -2))


@pytest.mark.moderate
@pytest.mark.parametrize("engine", [EDMD, DSMC, Enskog])
def test_a_gas_follows_the_temperature_of_a_wall_until_that_is_specular(engine):
    bath = ScheduledWall(temperature="0,1 4000,3 4100,specular 5000,0.5")
    state = simcore.gas(2000, box=(1500, 15), periodic=(True, False))
    sim = engine(
        state, walls={"y_low": bath, "y_high": bath}, **({} if engine is EDMD else SAMPLED)
    )
    sim.advance(2000.0)
    assert sim.state.temperature == pytest.approx(2, rel=0.08)
    sim.advance(2100.0)
    insulated = sim.state.kinetic_energy
    assert insulated == pytest.approx(3 * 2000, rel=0.08)
    sim.advance(900.0)
    assert sim.state.kinetic_energy == pytest.approx(insulated, rel=1e-12)
    sim.advance(600.0)
    assert sim.state.temperature == pytest.approx(0.5, rel=0.08)


@HARD
def test_a_pair_meets_across_a_sheared_boundary_as_worked_by_hand(engine):
    # The image of the lower disk is at y = 10.2, and comes along x at 5. At t = 0.64 it is 0.8
    # behind the upper disk and 0.6 above it, so that it closes at 4.
    state = State([[5, 9.6], [1, 0.2]], [[0, 0], [0, 0]], box=10, periodic=True)
    sim = engine(state, shear_rate=0.5)
    sim.advance(0.7)
    np.testing.assert_allclose(sim.state.velocities, [[3.2, -2.4], [-3.2, 2.4]], atol=1e-12)
    np.testing.assert_allclose(sim.virial_tensor, 4 * np.outer((0.8, -0.6), (0.8, -0.6)))


@ENGINES
def test_a_particle_that_crosses_a_sheared_boundary_comes_in_as_its_image(engine):
    state = State([[5, 9], [1, 5]], [[4, 1], [2.5, 0]], radius=1e-9, box=10, periodic=True)
    sim = engine(state, shear_rate=0.5)
    sim.advance(3.0)  # it is at (17, 12), in the box above, which has slid by 15
    np.testing.assert_allclose(sim.state.positions[0], [2, 2], atol=1e-12)
    np.testing.assert_allclose(sim.state.velocities[0], [-1, 1], atol=1e-12)


@pytest.mark.moderate
@pytest.mark.parametrize("aspect", [(1, 1), (4, 1), (1, 3), (1, 1, 1)])
def test_a_large_sheared_gas_misses_no_collision(aspect):
    species = {"small": {"share": 20}, "big": {"radius": 1.0}}
    state = simcore.gas(
        1500, 0.4, dimensions=len(aspect), aspect=aspect, periodic=True, species=species
    )
    sim = EDMD(state.with_shear(-0.7), shear_rate=-0.7, restitution=0.8)
    for _ in range(12):
        sim.advance(2.3)
        now, slide = sim.state, -0.7 * state.box[1] * sim.time
        image = now.positions + np.array([slide, state.box[1], 0])[: len(aspect)]
        image[:, 0] %= state.box[0]
        doubled = State(
            np.vstack([now.positions, image]) + np.eye(len(aspect))[1],
            np.zeros((3000, len(aspect))),
            np.tile(now.radius, 2),
            state.box * (1 + 2 * np.eye(len(aspect))[1]),
            periodic=True,
        )
        require_no_overlap(doubled)


@pytest.mark.moderate
@pytest.mark.parametrize("engine", [EDMD, DSMC, Enskog])
def test_kicks_heat_at_their_rate_and_keep_the_momentum(engine):
    state = simcore.gas(4000, 0.05, periodic=True, species={"a": {}, "b": {}}, stream=(1, 0))
    sim = engine(state, thermostat=Thermostat(heating=0.02))
    sim.advance(200.0)
    assert sim.state.temperature == pytest.approx(1 + 0.02 * 200, rel=0.05)
    np.testing.assert_allclose(sim.state.drift, [1, 0], atol=1e-12)


@pytest.mark.moderate
@pytest.mark.parametrize("engine", [EDMD, DSMC, Enskog])
def test_a_held_temperature_has_no_bias(engine):
    state = simcore.gas(1000, 0.1, periodic=True)
    sim = engine(state, restitution=0.8, thermostat=Thermostat(temperature=1.5))
    sim.advance(20.0)
    wait, temperatures = 3 * getattr(sim, "time_step", 0.3137), []
    for _ in range(1500):
        sim.advance(wait)
        temperatures.append(sim.state.temperature)
    assert np.mean(temperatures) == pytest.approx(1.5, rel=0.003)


@HARD
def test_particles_leave_through_a_vacuum_with_all_that_they_have(engine):
    state = State([[5, 5], [10, 5], [15, 5]], [[0, -1], [0, 0], [0, -3]], mass=2, species=[*"abc"])
    sim = engine(state, walls={"y_low": Reservoir(0)})
    sim.advance(2.0)
    assert (sim.state.species.tolist(), sim.remaining.tolist()) == (["a", "b"], [0, 1])
    sim.advance(1000.0)
    assert sim.state.positions.tolist() == [[10, 5]]
    assert (sim.outflow[1, 0], sim.wall_energy[1, 0], sim.wall_momentum[1, 0, 1]) == (4, 10, -8)


@pytest.mark.moderate
def test_a_large_gas_drains_to_nothing():
    sim = EDMD(simcore.gas(3000, 0.3), gravity=(0, -1), walls={"y_low": Reservoir(0)})
    start, _ = account(sim)
    sim.advance(500.0)
    assert (len(sim.state), sim.outflow[1, 0]) == (0, 3000)
    assert account(sim)[0] == pytest.approx(start, rel=1e-10)


@HARD
def test_a_piston_uncovers_an_obstacle_that_then_reflects(engine):
    keys = {"walls": {"x_high": Piston(10, stop_at=90)}}
    keys["obstacles"] = {"ramp": simcore.Outline([(10, 1), (60, 1), (60, 19)])}
    sim = engine(State([[5, 10]], [[1, 0]]), **keys)
    sim.advance(60.0)
    np.testing.assert_allclose(sim.state.positions, [[54, 10]])


@pytest.mark.moderate
@HARD
@pytest.mark.parametrize("restitution", [1.0, 0.5])
@pytest.mark.parametrize(
    "keys",
    [
        {"walls": {"x_low": ScheduledWall("0,0 70,7.5")}},
        {"walls": {"x_low": OscillatingWall(3.7, 200)}},
    ],
    ids=["schedule", "oscillation"],
)
def test_a_wall_that_would_crush_the_particles_stops_the_run(engine, restitution, keys):
    sim = engine(simcore.gas(12, box=8), restitution=restitution, **keys)
    with pytest.raises(PistonJamError, match="x_low has jammed"):
        sim.advance(100.0)
    assert 1.4 < np.diff(sim.face_positions)[0, 0] < 3.1
    require_no_overlap(sim.state)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ScheduledWall("0,20 5,10", period=9), "must end as it starts"),
        (lambda: ScheduledWall("0,20 5,10 5,12"), "cannot jump"),
        (lambda: ScheduledWall("1,20 5,10"), "start at time 0"),
        (lambda: ScheduledWall(temperature="0,1 5,0"), "above 0"),
        (lambda: ScheduledWall("0,20 5;10"), "pairs time,value"),
        (lambda: Thermostat(), "either"),
        (lambda: Wall(1.0, friction=0.5), "diffuse or rough"),
        (lambda: {"walls": {"x_high": ScheduledWall("0,10 5,5")}}, "starts at 20"),
        (lambda: {"walls": {"x_low": OscillatingWall(10, 1)}}, "would meet"),
        (lambda: {"walls": {"x_low": OscillatingWall(-1, 1)}}, "must be positive"),
        (lambda: {"shear_rate": 1}, "periodic throughout"),
        (lambda: {"pair_restitution": {"a": {"b": 0.5}}}, "no species 'a'"),
    ],
)
def test_a_bad_machine_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        EDMD(State([[2, 2]], [[1, 0]]), **make())


def test_an_engine_refuses_what_it_lacks_by_name():
    keys = {"walls": {"y_low": OscillatingWall(0.1, 1)}, "obstacles": {"a": Circle((9, 9), 1)}}
    with pytest.raises(ValueError, match=r"a moving face beside obstacles.*use edmd"):
        DSMC(State([[2, 2]], [[1, 0]]), **keys)
    with pytest.raises(ValueError, match="rough particles that spin: use edmd"):
        DSMC(State([[2, 2]], [[1, 0]]), friction=0.3)
