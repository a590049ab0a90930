"""Enskog's engine beyond the contract: its pressure, its walls, its threads and its refusals."""

import numpy as np
import pytest

import simcore
from simcore.engines.dsmc import CoarseResolutionWarning
from simcore.engines.dsmc.sampling import Sampling
from simcore.model.geometry import ball_volume
from simcore.theory.equations_of_state import bulk_compressibility
from tests.engines.setups import account


def slab(count, packing=0.3, gap=8.0):
    """A thin column of points between two walls, and the weight that gives it this packing."""
    random, box = np.random.default_rng(1), np.array([0.01, gap + 1, 0.01])
    places = random.random((count, 3)) * (0.01, gap, 0.01) + (0, 0.5, 0)
    speeds = random.standard_normal((count, 3))
    state = simcore.State(places, speeds / speeds.std(), box=box, periodic=(True, False, True))
    return state, packing * box.prod() / (count * ball_volume(0.5, 3))


@pytest.mark.moderate
def test_the_gas_forms_layers_and_its_pressure_is_the_same_at_the_wall_and_in_the_middle():
    """The layers reach five diameters from a wall. Among them, no bulk pressure holds."""
    state, weight = slab(12_000, gap=16)
    sim = simcore.Enskog(state, weight=weight, cell_size=0.1, sampling=Sampling((1, 160, 1), 1))
    sim.advance(30.0)
    before, _ = sim.wall_impulse, sim.take_sums()
    sim.advance(100.0)
    sums = sim.take_sums()
    density = sums["moments"][:, 0, 0] / sums["notes"][0] * weight / 1e-5
    middle, temperature = density[55:105].mean(), sim.state.temperature
    bulk = middle * temperature * bulk_compressibility(middle * ball_volume(0.5, 3), 3)
    assert (sim.wall_impulse - before) / (2 * 100 * 1e-4) == pytest.approx(bulk, rel=0.015)
    assert density[0] > 2.5 * middle > 2.5 * density[5]
    assert density[10] > density[5] + 0.2 * middle
    assert sim.state.positions[:, 1].min() >= 0.5
    virial = sums["moments"][55:105, 0, 3].mean() / sums["notes"][0] * weight / 1e-5
    assert middle * temperature + virial / 3 == pytest.approx(bulk, rel=0.015)


def test_threads_change_no_bit():
    state, weight = slab(60_000, gap=60)
    walls = {"y_low": simcore.Wall(1.5)}
    sims = [simcore.Enskog(state, weight=weight, walls=walls, threads=n) for n in (1, 3)]
    sims.append(sims[1].copy())
    assert len(sims[1]._stepper.workers) == 3
    assert len(sims[1]._enskog_data(None).strips) > 4
    for sim in sims:
        sim.advance(0.4)
    assert sims[0].collisions > 10_000
    assert sims[0].state == sims[1].state == sims[2].state
    assert sims[0].virial == sims[1].virial


@pytest.mark.parametrize("dimensions", [2, 3])
def test_batches_of_candidates_give_what_one_at_a_time_does(dimensions):
    class OneByOne(simcore.Enskog):
        def _enskog_data(self, cuts):
            dense = super()._enskog_data(cuts)
            return dense._replace(trials=dense.trials[:, :1].copy())

    gas = simcore.gas(500, 0.3, dimensions=dimensions)
    batched, single = simcore.Enskog(gas), OneByOne(gas)
    batched.advance(5.0)
    single.advance(5.0)
    assert single.collisions > 1000
    assert batched.state == single.state


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("cells", [{"adapt_cells": False}, {"cell_axes": "y"}])
def test_energy_and_momentum_are_accounted_for(dimensions, cells):
    gas, gravity = simcore.gas(900, 0.25, dimensions=dimensions), [0.02, -0.1, 0][:dimensions]
    setup = {"gravity": gravity, "restitution": 0.9, "walls": {"y_low": simcore.Wall(2)}}
    sim = simcore.Enskog(gas, **setup, **cells)
    before, _ = account(sim)
    sim.advance(20.0)
    after, scale = account(sim)
    assert sim.dissipated > 100
    assert after == pytest.approx(before, abs=1e-10 * scale)
    gained = sim.state.velocities.sum(axis=0) - gas.velocities.sum(axis=0)
    np.testing.assert_allclose(
        gained + sim.wall_momentum.sum(axis=(0, 1)), 900 * 20 * np.array(gravity), atol=1e-7
    )


@pytest.mark.parametrize(
    ("gas", "options", "message"),
    [
        ({"species": {"a": {}, "b": {"mass": 2}}}, {}, "unequal radii or masses"),
        ({}, {"obstacles": {"a": simcore.Circle((1, 1), 0.1)}}, "cannot simulate obstacles"),
        ({}, {"walls": {"x_high": simcore.Piston(-1)}}, "cannot simulate a piston"),
        ({}, {"subcells": 2}, "cannot take subcells"),
        ({"dimensions": 3}, {"omega": 0.8}, "cannot take omega"),
        ({}, {"weight": 7}, "no freezing"),
    ],
)
def test_what_it_lacks_is_refused_by_name(gas, options, message):
    with pytest.raises(ValueError, match=message):
        simcore.Enskog(simcore.gas(50, **gas), **options)


def test_a_contact_value_from_few_particles_is_warned_of():
    with pytest.warns(CoarseResolutionWarning, match="Each contact value comes from about") as seen:
        simcore.Enskog(simcore.gas(1000, 0.01), cell_size=5)
    assert seen[0].filename == __file__
