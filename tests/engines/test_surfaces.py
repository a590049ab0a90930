"""The laws of a surface: temperature profiles, partial accommodation, sticking and outgassing."""

import math

import numpy as np
import pytest
from scipy import stats

import simcore
from simcore import Circle, Outline, Wall
from simcore.engines.dsmc.sampling import Sampling
from simcore.errors import InputError
from simcore.initial import point_gas
from simcore.model.bodies.primitives import blockers
from tests.engines.dsmc.test_open import require_same_after_checkpoint

TINY = 1e-7  # a radius at which nothing collides
FLAT = {"dimensions": 3, "periodic": (False, False, True)}
COARSE = {"cell_size": 5.0, "time_step": 0.5}
RAMP = [(2, 1), (6, 3), (6, 5), (8, 7)]


def after_one_hit(engine, x, target, surface):
    """The velocity of a particle that has fallen at `x` onto a wall, or onto a sheet above it."""
    state = simcore.State(
        [[x, 3.0], [5, 90]], [[0, -1.0], [0, 0]], radius=1e-3, box=(10, 100), periodic=(True, False)
    )
    # The sheet crosses the periodic boundary, so that x = 1 is 11 on it.
    parts = {"walls": {"y_low": surface}}
    if target == "sheet":
        parts = {"obstacles": {"sheet": Outline([(2, 1), (11.5, 1)], surface)}}
    options = {"cell_size": 100, "time_step": 0.5} if engine in ("DSMC", "Enskog") else {}
    gravity = (0, -1e-9)  # so that no box is bare, and all draw the same random numbers
    sim = getattr(simcore, engine)(state, gravity=gravity, **parts, **options)
    sim.advance(3.2)
    return sim.state.velocities[0]


@pytest.mark.parametrize(
    ("engine", "target"),
    [(it, on) for it in ("EDMD", "AllPairs", "DSMC") for on in ("wall", "sheet")]
    + [("Enskog", "wall")],
)
def test_a_surface_has_the_temperature_of_the_place_that_is_hit(engine, target):
    for x, there in {1: 1 if target == "wall" else 7, 3: 1.5, 5.9: 2.95, 7: 6, 9: 7}.items():
        varying, even = (after_one_hit(engine, x, target, Wall(it)) for it in (RAMP, there))
        assert even[1] > 0
        np.testing.assert_allclose(varying, even, rtol=1e-9)


def reflected_beam(wall, velocity, count=40_000):
    """Molecules of rotational energy 6 that have hit the `wall` once, in its frame."""
    places = np.random.default_rng(1).uniform((0, 0.1, 0), (10, 0.2, 10), (count, 3))
    state = simcore.State(
        places, np.tile(velocity, (count, 1)), TINY, box=(10, 1e3, 10), periodic=(True, False, True)
    )
    options = {"rotational_freedom": 2, "rotational_temperature": 6.0, "adapt_cells": False}
    sim = simcore.DSMC(state, walls={"y_low": wall}, cell_size=1e3, time_step=1.0, **options)
    sim.advance(1.0)
    return sim.state.velocities - (wall.velocity or 0), sim.rotational_energy


def assert_mean(values, expected):
    assert values.mean() == pytest.approx(expected, abs=4 * stats.sem(values))


@pytest.mark.parametrize("tangential", [0.3, 1.4])
def test_cercignani_lampis_has_its_distributions(tangential):
    coefficients = {"normal_accommodation": 0.6, "tangential_accommodation": tangential}
    wall = Wall(2.0, (1.0, 0, 0), internal_accommodation=0.25, **coefficients)
    velocities, rotational = reflected_beam(wall, (4.0, -3.0, 0.0))
    spread = math.sqrt(2.0 * tangential * (2 - tangential))
    laws = [
        stats.norm((1 - tangential) * 3.0, spread),
        stats.rice(math.sqrt(0.4) * 3.0 / math.sqrt(0.6 * 2.0), scale=math.sqrt(0.6 * 2.0)),
        stats.norm(0, spread),
    ]
    for part, law in zip(velocities.T, laws, strict=True):
        assert stats.kstest(part, law.cdf).pvalue > 1e-4
    assert_mean(rotational, 0.75 * 6.0 + 0.25 * 2.0)


def test_a_slow_molecule_loses_the_share_of_its_energy_that_is_the_accommodation():
    velocities, rotational = reflected_beam(Wall(2.0, energy_accommodation=0.7), (4.0, -3.0, 0.0))
    speeds = np.linalg.norm(velocities, axis=1)
    assert_mean(speeds**2 / 2, 0.3 * 12.5 + 0.7 * 2 * 2.0)
    assert_mean(rotational, 0.3 * 6.0 + 0.7 * 2.0)
    assert stats.kstest((velocities[:, 1] / speeds) ** 2, "uniform").pvalue > 1e-4  # cosine law


def test_a_fast_molecule_is_reemitted_at_the_temperature_of_satellite_drag():
    velocities, _ = reflected_beam(Wall(2.0, energy_accommodation=0.9), (16.0, -12.0, 0.0))
    spread = math.sqrt(0.1 * 20.0**2 / 3 + 0.9 * 2.0)
    assert stats.kstest(velocities[:, 0] / spread, "norm").pvalue > 1e-4
    assert stats.kstest(velocities[:, 1] / spread, "rayleigh").pvalue > 1e-4


def test_no_accommodation_creates_energy():
    velocities, _ = reflected_beam(Wall(2.0, energy_accommodation=0.1), (16.0, -12.0, 0.0))
    assert_mean(np.sum(velocities**2, axis=1) / 2, 0.9 * 200 + 0.1 * 2 * 2.0)


PARTIAL = [
    {"energy_accommodation": 0.6},
    {"normal_accommodation": 0.5, "tangential_accommodation": 0.3},
]


@pytest.mark.parametrize("freedom", [2, 3])
@pytest.mark.parametrize("law", PARTIAL, ids=["energy", "cercignani-lampis"])
def test_partial_accommodation_brings_a_gas_without_collisions_to_equilibrium(law, freedom):
    wall = Wall(2.0, **law)
    bodies = {"post": Circle((5, 5), 2, wall)}
    gas = point_gas(10_000, box=(10, 10, 1), radius=TINY, obstacles=bodies, **FLAT)
    parts = {"walls": {"y_low": wall, "x_high": wall}, "obstacles": bodies, "planar": True}
    sim = simcore.DSMC(gas, rotational_freedom=freedom, cell_size=5.0, time_step=20.0, **parts)
    sim.advance(600.0)
    for part in sim.state.velocities.T:
        assert stats.kstest(part / math.sqrt(2.0), "norm").pvalue > 1e-4
    assert stats.kstest(sim.rotational_energy / 2.0, stats.gamma(freedom / 2).cdf).pvalue > 1e-4
    assert_mean(sim.state.positions[:, 1], 5.0)


@pytest.mark.parametrize("law", PARTIAL, ids=["energy", "cercignani-lampis"])
def test_hard_disks_take_the_temperature_of_a_partly_accommodating_wall(law):
    walls = dict.fromkeys(("x_low", "y_high"), Wall(2.0, **law))
    sim, readings = simcore.EDMD(simcore.gas(20, packing_fraction=0.01), walls=walls), []
    for _ in range(1000):
        sim.advance(400.0)
        readings.append(sim.state.kinetic_energy / 20)
    assert_mean(np.array(readings[5:]), 2.0)


MIXTURE = {"light": {"radius": TINY}, "heavy": {"mass": 4, "radius": TINY}}


def test_each_species_is_pumped_at_its_own_speed():
    """Between mirrors, the gas that reaches the pump is undisturbed at first."""
    gas = point_gas(80_000, box=(40, 10, 1), species=MIXTURE, **FLAT)
    pump = Wall(sticking={"light": 0.4})
    sim = simcore.DSMC(gas, walls={"x_low": pump}, planar=True, **COARSE)
    sim.advance(10.0)
    lost = 40_000 * 0.4 * 10.0 / 40 / math.sqrt(math.tau)
    assert np.sum(sim.state.species == "heavy") == 40_000
    assert 80_000 - len(sim.state) == pytest.approx(lost, abs=4 * math.sqrt(lost))
    assert sim.outflow[0, 0] == 80_000 - len(sim.state)


def chamber(particles, threads=1):
    """Every surface gives off as much as it traps of a gas at a pressure of 3."""
    sticking = {"light": 0.2, "heavy": 0.6}
    rates = {
        "light": 0.2 * 1.5 * math.sqrt(2 / math.tau),
        "heavy": 0.6 * 1.5 / math.sqrt(2 * math.tau),
    }
    wall = Wall(2.0, sticking=sticking, outgassing=rates, normal_accommodation=0.5)
    bodies = {
        "post": Circle((10, 0), 3, wall),
        "sheet": Outline([(2, 6), (6, 12)], wall),
        "block": Outline([(11, 1), (16, 1), (16, 6), (11, 5)], wall, closed=True),
    }
    gas = point_gas(particles, box=(20, 10, 1), species=MIXTURE, obstacles=bodies, **FLAT)
    return simcore.DSMC(
        gas,
        weight=200 / particles,
        threads=threads,
        walls={"y_low": wall, "x_high": wall},
        obstacles=bodies,
        rotational_freedom={"light": 2, "heavy": 0},
        planar=True,
        sampling=Sampling((4, 2, 1), 3),
        **COARSE,
    )


def test_a_gas_in_balance_with_its_surfaces_is_uniform_and_maxwellian():
    sim = chamber(20_000)
    sim.advance(400.0)
    state, bodies = sim.state, sim.setup.obstacles.values()
    assert blockers(bodies, state.box, state.periodic, state.positions, 0).max() < 0
    places = np.random.default_rng(1).random((2_000_000, 3)) * state.box
    places = places[blockers(bodies, state.box, state.periodic, places, 0) < 0]
    grid = {"bins": (5, 2), "range": ((0, 20), (0, 10))}
    expected = np.histogramdd(places[:, :2], **grid)[0] / 2e6 * 200 * 0.75 / sim.weight
    for name in MIXTURE:
        counts = np.histogramdd(state.positions[state.species == name, :2], **grid)[0]
        assert counts.sum() == pytest.approx(expected.sum(), abs=4 * math.sqrt(expected.sum()))
        assert stats.chi2.sf(np.sum((counts - expected) ** 2 / expected), counts.size) > 1e-4
    for part in state.velocities.T:
        assert stats.kstest(part * np.sqrt(state.mass / 2.0), "norm").pvalue > 1e-4
    assert_mean(sim.rotational_energy[state.species == "light"], 2.0)


def test_what_surfaces_trap_and_give_off_is_accounted_for():
    def held(sim):
        state = sim.state
        energy = state.kinetic_energy + sim.rotational_energy.sum()
        return sim.weight * np.array([state.mass.sum(), *state.mass @ state.velocities, energy])

    sim = chamber(3000)
    before = held(sim)
    sim.advance(31.3)
    mass = sim.outflow.sum() + sum(sim.obstacle_mass.values())
    momentum = sim.wall_momentum.sum(axis=(0, 1)) + sum(sim.obstacle_momentum.values())
    energy = sim.wall_energy.sum() + sum(sim.obstacle_energy.values())
    np.testing.assert_allclose(before - held(sim), [mass, *momentum, energy], rtol=1e-9)


def test_neither_threads_nor_a_checkpoint_change_a_bit(tmp_path):
    alone, shared = chamber(60_000), chamber(60_000, threads=3)
    alone.advance(6.0)
    shared.advance(2.6)
    assert len(shared.state) != 60_000
    require_same_after_checkpoint(alone, shared, 3.4, tmp_path)


def test_a_sphere_outgasses_by_its_local_temperature_and_is_not_hit_by_it():
    """The half in the box has the temperatures 1 and 4, each on an area of pi r^2."""
    body = {"ball": Circle((5, 5, 0), 2, Wall("5,1 5,4", outgassing=3000.0))}
    gas = point_gas(1, dimensions=3, box=10, radius=TINY, temperature=1e-12, obstacles=body)
    sim = simcore.DSMC(gas, obstacles=body, adapt_cells=False, **COARSE)
    sim.advance(0.5)
    for side, temperature in ((-1, 1.0), (1, 4.0)):
        state, expected = sim.state, 3000 * math.pi * 4 * 0.5 / temperature
        count = np.sum(side * (state.positions[:, 0] - 5) > 0)
        assert count == pytest.approx(expected, rel=0.12)  # some have crossed the middle
    total = 3000 * math.pi * 4 * 0.5 * 1.25
    assert -sim.obstacle_mass["ball"] == pytest.approx(total, abs=4 * math.sqrt(total))
    assert -sim.obstacle_energy["ball"] == pytest.approx(2 * 2 * total / 1.25, rel=0.04)
    assert sim.obstacle_hits["ball"] < 0.01 * total


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"temperature": "0,300"}, "two or more pairs"),
        ({"temperature": [(1, 2), (0, 3)]}, "rising order"),
        ({"temperature": "0,1 1,0"}, "greater than 0 at every place"),
        ({"temperature": 1, "temperature_axis": "x"}, "place,value pairs"),
        ({"energy_accommodation": 0.5}, "needs a temperature"),
        ({"outgassing": 1}, "needs the temperature"),
        ({"sticking": {"a": 2}}, "sticking should be less than or equal to 1"),
        ({"temperature": 1, "tangential_accommodation": 2.5}, "less than or equal to 2"),
        ({"temperature": 1, "energy_accommodation": 0.5, "normal_accommodation": 0.5}, "not both"),
    ],
)
def test_a_wall_that_makes_no_sense_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Wall(**arguments)


@pytest.mark.parametrize(
    ("engine", "walls", "message"),
    [
        ("EDMD", {"y_low": Wall(sticking=1)}, "edmd cannot simulate sticking: use dsmc"),
        ("Enskog", {"y_low": Wall(1, outgassing=1)}, "enskog cannot simulate outgassing"),
        ("DSMC", {"y_low": Wall(sticking={"water": 1})}, "no species 'water'"),
        ("DSMC", {"y_low": Wall(sticking=1), "x_high": simcore.Piston(-1)}, "piston"),
        ("EDMD", {"y_low": Wall("20,1 30,2")}, "places run from x = 20 to 30"),
        ("EDMD", {"x_low": Wall("0,1 1e4,2")}, "places run from y = 0 to 10000"),
        ("EDMD", {"y_low": Wall("0,1 5,2", temperature_axis="y")}, "no extent along y"),
    ],
)
def test_a_surface_that_does_not_suit_the_gas_is_refused(engine, walls, message):
    with pytest.raises(InputError, match=message):
        getattr(simcore, engine)(simcore.gas(20, box=10, radius=0.1), walls=walls)
