"""Gravity, restitution, pistons and obstacles, in every combination and on every engine."""

import numpy as np
import pytest

import simcore
from simcore import DSMC, EDMD, AllPairs, Circle, Lattice, Outline, Piston, State, Wall
from simcore.engines.kernels.overlaps import require_no_overlap
from tests.engines.setups import account, random_setup, trespassers, unwrapped

ENGINES = pytest.mark.parametrize("engine", [EDMD, AllPairs, DSMC])


def readings(sim):
    state = sim.state
    given = [*sim.obstacle_momentum.values(), *sim.obstacle_energy.values()]
    parts = [unwrapped(sim), state.velocities, state.box, sim.piston_velocity, *given]
    parts += [sim.wall_momentum, sim.wall_energy, sim.dissipated, sim.collisions, sim.guarded]
    return np.concatenate([np.ravel(part) for part in parts])


def make(engine, state, keys):
    own = {"count_crossings": True, "adapt_cells": False} if engine is DSMC else {}
    return engine(state, **keys, **own)


@pytest.mark.moderate
@pytest.mark.parametrize("seeds", np.arange(300).reshape(3, -1).tolist(), ids="abc")
def test_edmd_and_all_pairs_follow_the_same_trajectories(seeds):
    collisions = 0
    for seed in seeds:
        state, keys = random_setup(seed)
        fast, plain = EDMD(state, **keys), AllPairs(state, **keys)
        for sim in (fast, plain):
            sim.advance(4.0)
        np.testing.assert_allclose(readings(fast), readings(plain), atol=1e-6, err_msg=seed)
        collisions += fast.collisions
    assert collisions > 3 * len(seeds)


@pytest.mark.moderate
@ENGINES
def test_the_energy_account_closes_and_nothing_overlaps(engine):
    for seed in range(60):
        sim = make(engine, *random_setup(seed))
        start, _ = account(sim)
        for _ in range(5):
            sim.advance(8.0)
            total, size = account(sim)
            assert total == pytest.approx(start, abs=1e-10 * size), seed
            assert not trespassers(sim, engine is not DSMC), seed
            if engine is not DSMC:
                require_no_overlap(sim.state)


@ENGINES
def test_a_free_piston_gets_what_the_gas_gives_it(engine):
    piston = Piston(0.3, mass=2.0, force=-5.0)
    sim = make(engine, simcore.gas(30, box=20), {"walls": {"y_high": piston}, "gravity": (0, -0.2)})
    sim.advance(200.0)
    speed, rise = sim.piston_velocity[1], sim.state.box[1] - 20
    assert sim.wall_energy[1, 1] == pytest.approx(speed**2 - 0.09 + 5.4 * rise, abs=1e-9)
    assert sim.wall_momentum[1, 1, 1] == pytest.approx(2 * (speed - 0.3) + 5.4 * 200, rel=1e-10)


@pytest.mark.moderate
@ENGINES
def test_readings_copies_and_checkpoints_leave_a_run_as_it_is(engine, tmp_path):
    for seed in range(25):
        state, keys = random_setup(seed)
        whole, cut = make(engine, state, keys), make(engine, state, keys)
        whole.advance(12.0)
        for turn in range(6):
            cut.advance(2.0)
            readings(cut)
            cut.save(tmp_path / "sim.npz")
            cut = simcore.load(tmp_path / "sim.npz") if turn % 2 else cut.copy()
        np.testing.assert_array_equal(readings(cut), readings(whole), err_msg=seed)
        assert cut.setup == whole.setup
        np.testing.assert_array_equal(cut.state.species, state.species)


@pytest.mark.moderate
@ENGINES
def test_reversal_retraces_an_elastic_setup(engine):
    for seed in range(60):
        state, keys = random_setup(seed, reversible=True)
        sim = make(engine, state.replace(radius=1e-12) if engine is DSMC else state, keys)
        sim.advance(4.0)  # past the stop of a driven piston
        sim.reverse()
        sim.advance(4.0)
        np.testing.assert_allclose(unwrapped(sim), state.positions, atol=1e-6, err_msg=seed)
        np.testing.assert_allclose(sim.state.velocities, -state.velocities, atol=1e-6)
        np.testing.assert_allclose(sim.state.box, state.box, atol=1e-6)


@pytest.mark.parametrize("engine", [EDMD, AllPairs])
def test_an_inelastic_pair_follows_the_two_mass_rule(engine):
    sim = engine(State([[2, 5], [7, 5]], [[2, 0], [0, 0]], mass=[1, 3], box=50), restitution=0.5)
    sim.advance(3.0)
    assert sim.state.velocities[:, 0].tolist() == pytest.approx([-0.25, 0.75])
    assert (sim.dissipated, sim.guarded) == (pytest.approx(0.75 * 0.75 * 4 / 2), 0)


@ENGINES
def test_a_dropped_ball_rebounds_lower_and_then_rests_on_the_floor(engine):
    floor, walls = 0.5 * (engine is not DSMC), {"y_low": Wall(restitution=0.5)}
    sim = engine(State([[5, 8 + floor]], [[0, 0]]), gravity=(0, -1), walls=walls)
    sim.advance(4.0 + 2.0)
    assert sim.state.positions[0, 1] - floor == pytest.approx(0.25 * 8)
    assert sim.guarded == 0
    sim.advance(100.0)
    assert 0 <= sim.state.positions[0, 1] - floor <= 2.000001e-4  # the hop at 0.02 sqrt(g d)
    assert sim.guarded > 0
    assert sim.wall_momentum[1, 0, 1] == pytest.approx(-106, rel=1e-4)


@ENGINES
@pytest.mark.parametrize("perch", [None, Circle((5, 2), 1), Outline([(3, 3), (7, 3)])])
def test_a_ball_that_starts_at_rest_on_a_surface_stays_there(engine, perch):
    height = 3.0 * bool(perch) + (0.5 if engine is not DSMC else 2e-8 * bool(perch))
    obstacles = {"perch": perch} if perch else None
    sim = engine(State([[5, height]], [[0, 0]]), gravity=(0, -1), obstacles=obstacles)
    sim.advance(5.0)
    np.testing.assert_allclose(sim.state.positions, [[5, height]], atol=1e-6)


@pytest.mark.parametrize(("engine", "count"), [(EDMD, 60), (AllPairs, 8), (DSMC, 200)])
@pytest.mark.parametrize("restitution", [0.0, 0.6])
@pytest.mark.slow
def test_a_gas_settles_on_the_floor_without_collapse(engine, count, restitution):
    state, walls = simcore.gas(count, 0.1), {"y_low": Wall(restitution=restitution)}
    sim = make(engine, state, {"gravity": (0, -1), "restitution": restitution, "walls": walls})
    start, _ = account(sim)
    sim.advance(60.0)
    assert sim.guarded > 0
    assert sim.state.positions[:, 1].max() < 5
    assert account(sim)[0] == pytest.approx(start, rel=1e-9)
    if engine is not DSMC:
        require_no_overlap(sim.state)


@pytest.mark.parametrize("engine", [EDMD, AllPairs])
def test_the_end_of_an_outline_is_a_point(engine):
    obstacles = {"edge": Outline([(10, 10), (10, 2)])}
    sim = engine(State([[5, 10.3]], [[1, 0]]), obstacles=obstacles)
    sim.advance(6.0)
    normal = np.array([-0.8, 0.6])
    np.testing.assert_allclose(sim.state.velocities[0], [1, 0] + 1.6 * normal)
    np.testing.assert_allclose(sim.obstacle_momentum["edge"], -1.6 * normal)
    assert sim.obstacle_hits == {"edge": 1}


@pytest.mark.moderate
@ENGINES
@pytest.mark.parametrize("gravity", [None, (0.3, -1)])
def test_nothing_leaks_from_a_thin_cage_across_a_periodic_corner(engine, gravity):
    star = np.array([(-6, -6), (0, -3), (6, -6), (3, 0.5), (7, 6), (-5, 5), (-6, -6)])
    places = np.array([(-2, -2), (2, 2), (-2, 2), (1, -1)])
    velocities = np.random.default_rng(1).normal(size=(4, 2))
    state = State(places % 20, velocities, box=20, periodic=True)
    sim = engine(state, gravity=gravity, obstacles={"cage": Outline(star, Wall(1.0))})
    for _ in range(50):
        sim.advance(2000.0)
        assert np.abs(unwrapped(sim) - (places % 20 - places)).max() < 7
    assert sim.obstacle_hits["cage"] > 20_000


@ENGINES
def test_a_piston_stops_where_it_is_told_and_a_jam_keeps_the_engine_whole(engine):
    state = simcore.gas(12, box=8)
    sim = make(engine, state, {"walls": {"x_high": Piston(-0.3, stop_at=5)}})
    sim.advance(50.0)
    assert sim.state.box.tolist() == [5, 8]
    sim = make(engine, state, {"walls": {"x_high": Piston(-0.3)}})
    with pytest.raises(simcore.errors.JammedError, match="piston at x_high has jammed"):
        sim.advance(50.0)
    assert sim.state.box[0] == pytest.approx(8 - 0.3 * sim.time)
    assert sim.state.box[0] < 2.2
    assert sim.state.kinetic_energy + sim.wall_energy.sum() == pytest.approx(12, abs=1e-4)


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"gravity": (0, -1)}, "gravity"),
        ({"restitution": 0.9}, "restitution"),
        ({"walls": {"x_low": Wall(restitution=0.9)}}, "restitution"),
        ({"walls": {"x_high": Piston(1)}}, "piston"),
        ({"obstacles": {"post": Circle((9, 9), 1)}}, "obstacles"),
    ],
)
def test_exact_engines_refuse_each_by_name(keys, name):
    state = State([[2, 2]], [[1, 0]])
    with pytest.raises(ValueError, match=f"lattice cannot simulate .*{name}"):
        Lattice(state, **keys)
    with pytest.raises(ValueError, match=f"113 bits cannot simulate .*{name}"):
        AllPairs(state, 113, **keys)


@ENGINES
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"restitution": 1.1}, "restitution should be less than or equal to 1"),
        ({"gravity": -1}, "2 finite numbers"),
        ({"walls": {"y_high": Piston(1)}}, "y axis is periodic"),
        ({"walls": {"x_low": Piston(1)}}, "belongs on x_high"),
        ({"walls": {"x_high": Piston(1, stop_at=5)}}, "takes it away"),
        ({"obstacles": {"a": Circle((2, 21), 3)}}, "row 1 .* overlaps the obstacle 'a'"),
        ({"obstacles": {"a": Outline([(0, 0), (9, 0), (0, 9)], closed=True)}}, "inside it"),
        ({"obstacles": {"a": Circle((9, 9, 9), 1)}}, "gas is 2D"),
    ],
)
def test_a_bad_setup_is_refused(engine, keys, message):
    with pytest.raises(ValueError, match=message):
        engine(State([[2, 2]], [[1, 0]], periodic=(False, True)), **keys)


@pytest.mark.slow
def test_1e8_events_leave_no_overlap_and_no_escape():
    obstacles = {
        "post": Circle((1, 12), 3, Wall(2.0)),
        "cup": Outline([(8, 16), (11, 8), (15, 9), (16, 17)], Wall(restitution=0.9)),
    }
    state = simcore.gas(200, box=24, periodic=(True, False), obstacles=obstacles)
    keys = {"gravity": (0.02, -0.1), "restitution": 0.98, "walls": {"y_low": Wall(2.0)}}
    sim = EDMD(state, obstacles=obstacles, **keys)
    start, _ = account(sim)
    while sim.collisions + sum(sim.obstacle_hits.values()) < 1e8:
        sim.advance(2000.0)
        require_no_overlap(sim.state)
        assert not trespassers(sim)
    total, size = account(sim)
    assert total == pytest.approx(start, abs=1e-9 * size)
