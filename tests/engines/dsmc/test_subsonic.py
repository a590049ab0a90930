"""Vessels, held pressures and flows, and far fields."""

import math

import numpy as np
import pytest

import simcore
from simcore.engines.dsmc.sampling import Sampling
from simcore.initial import point_gas
from simcore.model.far_field import Centre, oseen_disturbance
from simcore.model.geometry import Cartesian
from simcore.model.setup import Setup
from simcore.theory import kinetic
from tests.engines.dsmc.gases import mean_and_error
from tests.engines.dsmc.test_open import require_same_after_checkpoint

WARM = simcore.Wall(1)
FLUX = 1 / math.sqrt(math.tau)  # of effusion, at a density, temperature and mass of 1


def duct(walls, box=(8, 4, 1), particles=4000, path=2.0, species=None, stream=None, **options):
    """A gas of density and temperature 1, which has no z if the box's side along it is 1."""
    dimensions = len(box)
    radius = 0.5 * (kinetic.mean_free_path(1.0, 0.5, dimensions) / path) ** (1 / (dimensions - 1))
    planar = dimensions == 3 and box[2] == 1
    periodic = (False, False, planar or "axisymmetric" in options)[:dimensions]
    own = {key: options[key] for key in ("obstacles", "axisymmetric") if key in options}
    shape = {"box": box, "dimensions": dimensions, "periodic": periodic, "radius": radius}
    gas = point_gas(particles, species=species, stream=stream, **shape, **own)
    options = {"time_step": 0.25, "cell_size": 0.5, "planar": planar} | options
    return simcore.DSMC(gas, weight=math.prod(box) / particles, walls=walls, **options)


def rates(sim, read, batches=20, steps=100, settling=300):
    """The mean rate of growth of `read(sim)`, and its error."""
    sim.advance(settling * sim.time_step)
    totals = [read(sim)]
    for _ in range(batches):
        sim.advance(steps * sim.time_step)
        totals.append(read(sim))
    return mean_and_error(np.diff(totals, axis=0) / (steps * sim.time_step))


VESSEL, HELD = simcore.Vessel(1.0, depth=2.0), simcore.HeldPressure(1.0)
PLUG = {"plug": simcore.Outline([(-1, 2), (2, 2), (2, 5), (-1, 5)], WARM, closed=True)}
AT_REST = {
    "two vessels": ({"x_low": VESSEL, "x_high": VESSEL, "y_high": WARM}, {}),
    "one vessel round a corner": ({"x_high": VESSEL, "y_high": VESSEL}, {"box": (8, 4)}),
    "a vessel at a covered face": ({"x_low": VESSEL}, {"obstacles": PLUG}),
    "vessels round the axis": (
        {"x_low": VESSEL, "y_high": VESSEL},
        {"box": (8, 4, 4 * math.pi), "axisymmetric": True},
    ),
    "a vessel in space": (
        {"x_low": VESSEL, "y_high": WARM, "z_high": WARM},
        {"box": (4, 3, 3), "particles": 2000, "cell_size": 0.6},
    ),
    "a held pressure": ({"x_low": HELD, "y_high": WARM}, {"obstacles": PLUG}),
}


@pytest.mark.moderate
@pytest.mark.parametrize("case", AT_REST)
def test_a_gas_in_equilibrium_with_its_faces_stays_so(case):
    walls, options = AT_REST[case]
    box = options.get("box", (8, 4, 1))
    sim = duct(walls, sampling=Sampling((1,) * len(box), 1), **options)
    volume, found = math.prod(box) - 4 * ("obstacles" in options), []
    for _ in range(18):
        sim.advance(60 * sim.time_step)
        sums = sim.take_sums()
        moments, collisions = sums["moments"][0, 0], sums["collision_sums"][0, 0]
        density = sim.weight * moments[0] / (sums["notes"][0] * volume)
        heat = moments[7:10].sum() / (len(box) * moments[0])
        found.append([density, heat, 2 * collisions / moments[0]])
    mean, error = mean_and_error(found[3:])
    assert error.max() < 0.008
    rate = kinetic.mean_relative_speed(1.0, 2.0, len(box)) / 2.0
    np.testing.assert_array_less(np.abs(mean - [1, 1, rate]), 4.5 * error)
    assert np.all((sim.state.positions >= 0) & (sim.state.positions <= box))


@pytest.mark.parametrize("beyond", [simcore.Reservoir(1.0), VESSEL])
def test_a_sheet_in_the_plane_of_an_open_face_stops_the_gas_that_comes_in(beyond):
    plate = {"plate": simcore.Outline([(0, 1), (0, 4)], WARM)}
    sim = duct({"x_low": beyond}, particles=2000, obstacles=plate)
    sim.advance(150.0)
    assert len(sim.state) == pytest.approx(2000, abs=4 * math.sqrt(2000))


@pytest.mark.moderate
def test_without_collisions_a_vessel_gives_clausings_factor():
    walls = {
        "x_low": simcore.Vessel(1.0, depth=4.0),
        "x_high": simcore.Reservoir(0),
        "y_high": WARM,
    }
    sim = duct(walls, (4, 4, 4 * math.pi), 2000, 1e9, axisymmetric=True, time_step=1.0)
    flow, error = rates(
        sim, lambda sim: sim.outflow[0, 1] / (16 * math.pi * FLUX), steps=40, settling=30
    )
    assert error < 0.004
    assert flow == pytest.approx(0.67198, abs=4 * error)


@pytest.mark.moderate
def test_a_vessel_expands_isentropically_into_a_held_pressure():
    """The mirrors go on through the vessel, so nothing rubs, and Bernoulli's law sets the flow."""
    walls = {"x_low": simcore.Vessel(1.0, depth=10.0), "x_high": simcore.HeldPressure(0.8)}
    sim = duct(walls, (20, 4, 1), 8000, 1.0, cell_axes="x", cell_size=0.3, time_step=0.2)
    flow, error = rates(sim, lambda sim: sim.outflow[0, 1] / 4, steps=3000, settling=3000)
    assert error < 0.004
    assert flow == pytest.approx(0.8**0.6 * math.sqrt(5 * (1 - 0.8**0.4)), rel=0.025)


@pytest.mark.moderate
@pytest.mark.parametrize("flow", [0.4, -0.4])
def test_a_face_holds_its_mass_flow_of_a_mixture(flow):
    fed = {"light": 1.0, "heavy": 3.0}
    ends = simcore.MassFlow(1.0, mass_flow=flow, shares=fed), simcore.HeldPressure(1.0, shares=fed)
    walls = {"x_low": ends[0], "x_high": ends[1], "y_high": WARM}
    sim = duct(walls, species={"light": {}, "heavy": {"mass": 2}})
    found, error = rates(sim, lambda sim: sim.outflow[0], settling=2500)
    assert found[0] == pytest.approx(-flow, rel=0.01)
    assert found[1] == pytest.approx(flow, abs=4 * error[1])
    assert np.mean(sim.state.species == "heavy") == pytest.approx(0.75, abs=0.04)


@pytest.mark.moderate
def test_a_far_field_keeps_a_stream_uniform():
    stream = (0.4, 0.1, 0.0)
    far = simcore.FarField(1.0, 1.0, stream)
    walls = dict.fromkeys(("x_low", "x_high", "y_low", "y_high"), far)
    sim = duct(walls, (12, 12, 1), 8000, stream=stream)
    found, error = rates(sim, lambda sim: sim.outflow[:2, 1] / 12)
    assert error.max() < 0.004
    np.testing.assert_array_less(np.abs(found - stream[:2]), 4.5 * error)


@pytest.mark.parametrize("axes", [2, 3])
def test_oseens_field_solves_his_equations_and_carries_the_force(axes):
    setup, stream, viscosity = Setup(Cartesian((False,) * 3)), np.array([0.6, 0.8, 0.0]), 0.7
    force = np.array([2.0, -1.0, 0.0]) if axes == 2 else 3 * stream

    def field(places):
        centre = Centre(np.zeros(3), np.ones(3), axes)
        return oseen_disturbance(setup, [centre], places, stream, viscosity, force)

    places, step = np.random.default_rng(1).normal(size=(4000, 3)), 1e-3
    places[:, axes:] = 0
    if axes == 2:
        angles = np.linspace(0, math.tau, len(places), endpoint=False)
        places[:, 0], places[:, 1] = np.cos(angles), np.sin(angles)
    else:  # a Fibonacci lattice
        z, angles = np.linspace(-1, 1, 2 * len(places) + 1)[1::2], 2.39996 * np.arange(len(places))
        places = np.c_[np.sqrt(1 - z * z) * np.cos(angles), np.sqrt(1 - z * z) * np.sin(angles), z]
    velocity, pressure = field(places)
    ahead, behind = ([field(places + sign * step * it) for it in np.eye(3)] for sign in (1, -1))
    slopes = np.array([a[0] - b[0] for a, b in zip(ahead, behind, strict=True)]) / (2 * step)
    push = np.array([a[1] - b[1] for a, b in zip(ahead, behind, strict=True)]).T / (2 * step)
    laplacian = (
        sum(a[0] + b[0] - 2 * velocity for a, b in zip(ahead, behind, strict=True)) / step**2
    )
    np.testing.assert_allclose(np.einsum("ini->n", slopes), 0, atol=1e-5)
    carried = np.einsum("i,inj->nj", stream, slopes)
    np.testing.assert_allclose(carried, viscosity * laplacian - push, atol=1e-5)
    stress = viscosity * np.einsum("ni,inj->nj", places, slopes) - pressure[:, None] * places
    through = (
        (stress - velocity * (places @ stream)[:, None]).mean(axis=0) * 2 * math.pi * (axes - 1)
    )
    np.testing.assert_allclose(through, force, atol=2e-3)


@pytest.mark.moderate
def test_neither_threads_nor_a_checkpoint_change_a_bit(tmp_path):
    walls = {
        "x_low": simcore.Vessel(2.0, depth=2.0),
        "x_high": simcore.HeldPressure(0.7),
        "y_high": simcore.MassFlow(1.0, mass_flow=0.1),
    }
    alone, shared = (duct(walls, particles=40_000, path=4.0, threads=count) for count in (1, 2))
    alone.advance(25.0)
    shared.advance(11.125)
    require_same_after_checkpoint(alone, shared, 13.875, tmp_path)
