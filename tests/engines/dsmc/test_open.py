"""Open faces, bodies in a stream, and molecules that rotate."""

import math

import numpy as np
import pytest

import simcore
from simcore.engines.dsmc.sampling import Sampling
from simcore.initial import point_gas
from simcore.model.bodies.primitives import blockers

WING = simcore.Outline([(22, 10), (13, 12), (8, 11), (13, 9.5)], simcore.Wall(1), closed=True)
BODIES = {"wing": WING, "half": simcore.Circle((25, 0), 4), "edge": simcore.Circle((0, 20), 3)}
AIR = {"a": {"share": 3, "radius": 0.05}, "b": {"mass": 2, "radius": 0.06}}


def tunnel(particles, threads=1, **options):
    stream, flat = (3.0, 0.3, 0.0), {"dimensions": 3, "periodic": (False, False, True)}
    gas = point_gas(
        particles, box=(40, 20, 1), species=AIR, obstacles=BODIES, stream=stream, **flat
    )
    beyond = simcore.Reservoir(2.0, 1.0, stream)
    return simcore.DSMC(
        gas,
        weight=1500 / particles,
        subcells="adaptive",
        threads=threads,
        walls={"x_low": beyond, "y_high": beyond, "x_high": simcore.Reservoir(0)},
        obstacles=BODIES,
        omega={"a": 0.74, "b": 0.8},
        rotational_freedom={"a": 2, "b": 0},
        vibrational_modes={"a": (1.5,), "b": (0.5, 2)},
        pairs={"a": {"b": {"alpha": 1.3, "diameter": 0.1}}},
        planar=True,
        sampling=Sampling((8, 4, 1), 3),
        **options,
    )


def everything(sim):
    state = sim.state
    sums = sim.take_sums()
    internal = sim.rotational_energy, sim.vibrational_energy
    return [state.positions, state.velocities, *internal, sim.outflow, *sums.values()]


def require_same_after_checkpoint(alone, shared, duration, tmp_path):
    """`shared`, restored from a checkpoint and run for `duration`, has every bit of `alone`."""
    shared.save(tmp_path / "sim.npz")
    shared = simcore.load(tmp_path / "sim.npz")
    shared.advance(duration)
    for one, other in zip(everything(alone), everything(shared), strict=True):
        np.testing.assert_array_equal(one, other)


def test_neither_threads_nor_a_checkpoint_nor_a_reading_change_a_bit(tmp_path):
    alone, shared = tunnel(60_000), tunnel(60_000, threads=3)
    alone.advance(6.0)
    shared.advance(2.5)
    assert len(shared.state) != 60_000
    require_same_after_checkpoint(alone, shared, 3.5, tmp_path)


def test_mass_momentum_and_energy_are_accounted_for():
    def held(sim):
        state = sim.state
        energy = state.kinetic_energy + sim.rotational_energy.sum() + sim.vibrational_energy.sum()
        return sim.weight * np.array([state.mass.sum(), *state.mass @ state.velocities, energy])

    sim = tunnel(3000)
    before = held(sim)
    sim.advance(31.3)
    momentum = sim.wall_momentum.sum(axis=(0, 1)) + sum(sim.obstacle_momentum.values())
    energy = sim.wall_energy.sum() + sum(sim.obstacle_energy.values())
    np.testing.assert_allclose(
        before - held(sim), [sim.outflow.sum(), *momentum, energy], rtol=1e-9
    )


@pytest.mark.moderate
@pytest.mark.parametrize("moves", [1e7, pytest.param(1e9, marks=pytest.mark.slow)])
def test_no_particle_enters_a_body(moves):
    """One that entered a solid would stay there, so a look now and then is enough."""
    sim, done = tunnel(20_000, time_step=0.2), 0
    while done < moves:
        sim.advance(500 * 0.2)
        state = sim.state
        assert blockers(BODIES.values(), state.box, state.periodic, state.positions, 0).max() < 0
        done += 500 * len(state)


@pytest.mark.parametrize(
    "body",
    [simcore.Circle((0, 5), 2), simcore.Outline([(-1, 3), (2, 3), (2, 7), (-1, 7)], closed=True)],
)
def test_a_body_across_an_inlet_covers_its_part_of_it(body):
    """Disks too small to meet, in a stream so fast that none turns back or gets across."""
    obstacles, stream = {"plug": body}, simcore.Reservoir(2000, 1e-6, (1.0, 0.0))
    gas = point_gas(10, box=10, radius=1e-9, temperature=1e-6, obstacles=obstacles)
    sim = simcore.DSMC(
        gas, walls={"x_low": stream}, obstacles=obstacles, cell_size=1, time_step=0.1
    )
    sim.advance(3.0)
    state, expected = sim.state, 2000 * 3.0 * (10 - 4)
    assert len(state) == pytest.approx(expected, abs=4 * math.sqrt(expected))
    assert blockers([body], state.box, state.periodic, state.positions, 0).max() < 0


@pytest.mark.moderate
def test_memory_follows_the_gas_as_a_box_fills_and_empties():
    gas = point_gas(10, box=10, radius=0.0001)
    sim = simcore.DSMC(gas, walls={"x_low": simcore.Reservoir(200)}, cell_size=1, time_step=0.5)
    sim.advance(1500.0)
    assert len(sim.state) == pytest.approx(20_000, abs=4 * math.sqrt(20_000))
    drained = simcore.DSMC(gas, walls={"x_low": simcore.Reservoir(0)})
    drained.advance(1e4)
    assert len(drained.state) == 0
    assert drained.outflow[0, 0] == 10
