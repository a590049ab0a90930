"""Quantum vibration: its equilibrium, its rate, and what surfaces and open faces do to it."""

import math

import numpy as np
import pytest

import simcore
from simcore.measure.vibration import energy_and_capacity, linearised, vibrational_temperature
from simcore.theory import vibration
from tests.engines.dsmc.gases import collision_time, engine, maxwellian

MODES = {"a": (0.7, 0.7, 2.5), "b": (0.01,), "c": ()}


@pytest.mark.moderate
@pytest.mark.parametrize("rotation", [0, {"a": 2, "b": 3, "c": 0}])
def test_a_mixture_reaches_the_exact_equilibrium_of_its_energy(rotation):
    kinds = np.arange(30_000) % 3
    state = maxwellian(len(kinds), [3.0] * 3, mass=1.0 + kinds, species=np.array([*MODES])[kinds])
    sim = engine(
        state,
        omega={"a": 0.5, "b": 0.8, "c": 1},
        alpha=1.4,
        pairs={"c": {"a": {"omega": 0.6, "diameter": 1.3}}},
        rotational_freedom=rotation,
        vibrational_modes=MODES,
        vibrational_collisions=3,
        vibrational_temperature=0,
    )
    total = state.kinetic_energy + sim.rotational_energy.sum()
    freedom = 3 + (5 / 3 if rotation else 0)
    held = [sum(MODES.values(), ()), len(state) / 3]
    exact = vibration.crossing(
        lambda at: len(state) * freedom / 2 * at + held[1] * vibration.energy(held[0], at) - total,
        0.1,
        1,
    )
    sim.advance(40 * collision_time(3))
    samples = []
    for _ in range(40):
        sim.advance(3 * collision_time(3))
        own = [sim.vibrational_energy[kinds == kind].mean() for kind in range(3)]
        samples.append([sim.state.temperature, *own, np.mean(sim.vibrational_energy[::3] == 0)])
    ground = math.prod(-math.expm1(-quantum / exact) for quantum in MODES["a"])
    truth = [exact, *(vibration.energy(modes, exact) for modes in MODES.values()), ground]
    assert np.mean(samples, axis=0) == pytest.approx(truth, rel=0.008)
    assert np.mean(samples, axis=0)[0] == pytest.approx(exact, rel=0.002)
    internal = sim.rotational_energy.sum() + sim.vibrational_energy.sum()
    assert sim.state.kinetic_energy + internal == pytest.approx(total, rel=1e-10)
    levels = sim.vibrational_energy[kinds == 1] / 0.01
    np.testing.assert_allclose(levels, np.rint(levels), atol=1e-9)


@pytest.mark.moderate
@pytest.mark.parametrize(("quantum", "omega"), [(0.02, 1), (1, 0.5), (3, 0.75)])
def test_vibration_relaxes_in_its_collision_number(quantum, omega):
    """Near equilibrium. The motion cools as it gives up energy, which quickens the decay."""
    count, collisions, start = 400_000, 20, 0.75
    sim = engine(
        maxwellian(count, [4.0] * 3),
        omega=omega,
        vibrational_modes=[quantum],
        vibrational_collisions=collisions,
        vibrational_temperature=start,
        time_step=0.5 * collision_time(3),
    )
    energy = first = sim.vibrational_energy.mean()
    assert first == pytest.approx(vibration.energy([quantum], start), rel=0.001)
    sim.advance(10 * collision_time(3))
    for _ in range(200):
        lack = vibration.energy([quantum], 1 - (energy - first) / 1.5) - energy
        energy += lack * (2 * sim.collisions / count) / (200 * collisions)
    assert sim.vibrational_energy.mean() - first == pytest.approx(energy - first, rel=0.1)


@pytest.mark.parametrize(
    "face",
    [simcore.Wall(2.0), simcore.Wall(2.0, internal_accommodation=0.5), simcore.Reservoir(3.0, 2.0)],
)
def test_walls_and_reservoirs_bring_vibration_to_their_temperature(face):
    state = maxwellian(24_000, [2.0] * 3, [True, False, True], radius=1e-4)
    walls = {"y_low": face, "y_high": face}
    sim = simcore.DSMC(state, weight=1e-3, walls=walls, vibrational_modes=(1, 4), time_step=1.0)

    def held():
        return 1e-3 * (sim.state.kinetic_energy + sim.vibrational_energy.sum())

    before = held()
    sim.advance(150.0)
    assert sim.vibrational_energy.mean() == pytest.approx(vibration.energy((1, 4), 2), rel=0.03)
    assert before - held() == pytest.approx(sim.wall_energy.sum(), rel=1e-9)


def test_a_pair_collides_by_its_own_law():
    kinds = np.arange(20_000) % 2
    state = maxwellian(len(kinds), [3.0] * 3, species=np.array(["a", "b"])[kinds])
    law = {"diameter": 2, "omega": 0.8, "reference_temperature": 3}
    sim = engine(state, pairs={"b": {"a": law}})
    sim.advance(10 * collision_time(3))
    exact = len(state) / 2 * 10 * (1 + 4 * 3**0.3) / 2
    assert sim.collisions == pytest.approx(exact, abs=4 * math.sqrt(exact))
    assert sim.diagnostics.majorant_overruns < 1e-3 * exact


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vibrational_modes": [1, -2]}, "vibrational_modes should be `none`, or up to"),
        ({"vibrational_modes": [1], "vibrational_collisions": 1}, "vibrational_collisions should"),
        ({"vibrational_modes": [1], "restitution": 0.9}, "needs hard particles"),
        ({"pairs": {"a": {"b": {"omega": 1}}}}, "no species 'a'"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        engine(maxwellian(100, [2.0] * 3), **options)


def test_the_temperature_of_an_energy_is_found_from_any_start():
    modes, counts = [(960, 960, 3382), (6000,), ()], np.array([[1e-4], [5.0], [3.0]])
    temperatures = np.geomspace(30, 1e6, 40)
    energies = energy_and_capacity(modes, counts, temperatures)[0]
    own = [1e-4 * vibration.energy(modes[0], 30), 5 * vibration.energy(modes[1], 30)]
    assert energies[0] == pytest.approx(sum(own))
    assert vibrational_temperature(modes, counts, energies) == pytest.approx(temperatures)


def test_readings_of_few_quanta_average_to_the_true_temperature():
    quanta = np.random.default_rng(1).poisson(100 * vibration.energy([1], 0.25), (20_000, 1))
    readings = vibrational_temperature([(1,)], [100], quanta)
    assert readings.mean() < 0.23
    assert linearised([(1,)], [1], readings).mean() == pytest.approx(0.25, rel=0.005)
