"""Flows of real gases, from their config keys, beside exact and published values."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy.special import erf, ive

from simcore.config.reading import read_config
from simcore.theory.substances import BOLTZMANN

MASS, TEMPERATURE, VISCOSITY = 66.3e-27, 300, 22.72e-6
SPEED = math.sqrt(2 * BOLTZMANN * TEMPERATURE / MASS)
ARGON = {"kind": "flow", "substance": "argon", "temperature": TEMPERATURE}
FREE = ARGON | {"number_density": 1e13, "particles": 20_000}  # a free path of 100 km
DIFFUSE = {"temperature": TEMPERATURE}


def example(name, **changes):
    path = Path(__file__).parents[2] / "config" / "examples" / f"{name}.yaml"
    return read_config(path)["studies"][name] | changes


def pulls(rows, name, truth):
    return (rows[name] - truth) / rows[f"{name}_error"]


def require_near(row, name, truth, share):
    """Within `share`, by a run that could tell."""
    assert row[name] == pytest.approx(truth, rel=share)
    assert row[f"{name}_error"] < share * abs(truth) / 3


@pytest.mark.moderate
@pytest.mark.parametrize("ratio", [0, 1, 10])
def test_an_empty_channel_stays_uniform(run_study, ratio):
    study = run_study(
        **ARGON | {"substance": "air"},
        number_density=2e20,
        particles=4000,
        box={"x": 0.04, "y": 0.01},
        stream={"x": ratio * SPEED},
        walls={"x_low": "open", "x_high": "open"},
        bins={"x": 10, "y": 2},
        relax=0,
        duration=0.04 / SPEED * 300 / (1 + ratio),
    )
    fields = study["fields"].query("species == ''")
    pressure = 2e20 * BOLTZMANN * TEMPERATURE
    for name, truth, scale in [
        ("density", 2e20, 2e20),
        ("velocity_x", ratio * SPEED, SPEED),
        ("velocity_y", 0, SPEED),
        ("temperature", TEMPERATURE, TEMPERATURE),
        ("rotational_temperature", TEMPERATURE, TEMPERATURE),
        ("pressure_xx", pressure, pressure),
        ("pressure_xy", 0, pressure),
        ("heat_flux_x", 0, 3 * pressure * SPEED),
    ]:
        assert pulls(fields, name, truth).abs().max() < 5, name
        assert abs(fields[name].mean() - truth) < 0.005 * scale, name
    air = 0.79 * 46.5e-27 + 0.21 * 53.12e-27
    mach = ratio * SPEED / math.sqrt(1.4 * BOLTZMANN * TEMPERATURE / air)
    assert fields["mach"].mean() == pytest.approx(mach, abs=0.01, rel=0.003)
    oxygen = study["fields"].query("species == 'O2'")["density"].mean()
    assert oxygen == pytest.approx(0.21 * 2e20, rel=0.01)
    flow = 2e20 * air * ratio * SPEED * 0.01
    assert abs(pulls(study.summary.iloc[0], "mass_flow_x_high", flow)) < 4


def cylinder_drag(s, accommodation):
    a = (
        math.sqrt(math.pi)
        * ((s * s + 1.5) * ive(0, s * s / 2) + (s * s + 0.5) * ive(1, s * s / 2))
        / s
    )
    return (1 - accommodation) * 4 * a / 3 + accommodation * (a + math.pi**1.5 / (4 * s))


STREAM = {"stream": {"x": 2 * SPEED}, "target_error": 0.002}
PLANAR = STREAM | {"box": {"x": 1, "y": 1}}
ROUND = {"walls": dict.fromkeys(("x_low", "x_high", "y_low", "y_high"), "open")}
HALF = {"walls": dict.fromkeys(("x_low", "x_high", "y_high"), "open")}
FACE_ON = 2 * math.exp(-4) / (2 * math.sqrt(math.pi)) + 2.25 * erf(2) + math.sqrt(math.pi) / 2
BODIES = {
    "half a cylinder": (
        PLANAR | HALF,
        {"circle": {"x": 0.5, "y": 0, "radius": 0.4}, "accommodation": 0.5},
        cylinder_drag(2, 0.5),
    ),
    "plate": (PLANAR | ROUND, {"outline": {"points": "0.5,0.1 0.5,0.9"}}, FACE_ON),
    "extruded plate": (
        STREAM | ROUND | {"box": {"x": 1, "y": 1, "z": 0.3}, "periodic": {"z": True}},
        {"outline": {"points": "0.5,0.1 0.5,0.9"}},
        FACE_ON,
    ),
    "quarter of a sphere": (
        STREAM | {"box": 1, "walls": HALF["walls"] | {"z_high": "open"}},
        {"circle": {"x": 0.5, "y": 0, "z": 0, "radius": 0.45}},
        3.0596,
    ),
}


@pytest.mark.moderate
@pytest.mark.parametrize(
    "name",
    [*list(BODIES)[:2], *(pytest.param(it, marks=pytest.mark.slow) for it in list(BODIES)[2:])],
)
def test_free_molecular_drag(run_study, name):
    keys, shape, truth = BODIES[name]
    study = run_study(**FREE | keys, obstacles={"body": shape | DIFFUSE}, duration=0.02, bins=6)
    row = study.summary.iloc[0]
    require_near(row, "drag_coefficient_body", truth, 0.01)
    assert abs(row["lift_body"]) <= 4 * row["lift_body_error"]
    patches = study["surfaces"]
    assert (patches["heat_flux"] * patches["area"]).sum() == pytest.approx(
        row["heat_body"], rel=0.01
    )
    assert " N" in study.about["answer"][0]
    assert ("with its mirror image" in study.about["answer"][0]) == (
        " of a " in name or "half" in name
    )


@pytest.mark.moderate
def test_a_force_across_the_drag_and_the_lift_is_no_sign_of_a_mirror(run_study):
    """A stream that is skew to a plate drags it along z too."""
    keys, shape, _ = BODIES["plate"]
    keys = keys | {"stream": {"x": SPEED, "z": SPEED}}
    study = run_study(**FREE | keys, obstacles={"body": shape | DIFFUSE}, duration=0.02, bins=4)
    row = study.summary.iloc[0]
    assert row["drag_body"] < 0.98 * math.hypot(row["force_body_x"], row["force_body_z"])
    assert study.about["answer"][0].lower().startswith("the body body has a drag")


@pytest.mark.slow
def test_a_flat_plate_at_an_angle_has_newtons_lift(run_study):
    """In a cold, fast stream a mirror turns every particle by twice its angle."""
    plate = {"outline": {"points": "-0.4,0 0.4,0", "angle": -30, "x": 0.5, "y": 0.5}}
    keys = PLANAR | ROUND | {"stream": {"x": 100 * SPEED}}
    row = run_study(**FREE | keys, obstacles={"wing": plate}, duration=5e-4, bins=4).summary.iloc[0]
    require_near(row, "lift_coefficient_wing", math.cos(math.pi / 6), 0.01)
    require_near(row, "drag_coefficient_wing", 0.5, 0.01)


@pytest.mark.moderate
def test_a_channel_transmits_clausings_share(run_study):
    walls = {"x_low": "open", "x_high": "vacuum", "y_low": DIFFUSE, "y_high": DIFFUSE}
    study = run_study(**FREE, box={"x": 1, "y": 1}, walls=walls, relax=0.5, duration=0.3, bins=4)
    inflow = 1e13 * MASS * SPEED / (2 * math.sqrt(math.pi))
    require_near(study.summary.iloc[0], "mass_flow_x_high", 0.68438 * inflow, 0.01)


@pytest.mark.moderate
def test_a_vtk_library_reads_the_fields_back(run_study):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    species = {'<"é&>': {"substance": "He"}, "b": {}}
    keys = FREE | PLANAR | HALF | {"species": species, "target_error": None, "particles": 2000}
    study = run_study(**keys, bins={"x": 5, "y": 4}, duration=0.01)
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(study.folder.parent / "runs" / study.summary["run"][0] / "fields.vti"))
    reader.Update()
    image, fields = reader.GetOutput(), study["fields"].sort_values(["y", "x"], kind="stable")
    assert image.GetBounds()[:4] == pytest.approx((0, 1, 0, 1))
    for array, name, columns in [
        ("velocity", "", ["velocity_x", "velocity_y", "velocity_z"]),
        ('<"é&>: density', '<"é&>', "density"),
    ]:
        found = vtk_to_numpy(image.GetCellData().GetArray(array))
        np.testing.assert_array_equal(found, fields[fields["species"] == name][columns])


@pytest.mark.moderate
def test_rotation_relaxes_by_jeans_law(run_study):
    """Maxwell molecules collide at one rate at any temperature, so the decay is exponential."""
    rate = 4e20 * 4.17e-10**2 * math.sqrt(math.pi * BOLTZMANN * 273.15 / 46.5e-27)
    curves = run_study(
        kind="transient",
        substance="nitrogen",
        omega=1,
        radius=4.17e-10 / 2,
        temperature=500,
        rotational_temperature=100,
        rotational_collisions=10,
        number_density=1e20,
        box=0.01,
        periodic=True,
        particles=5000,
        time_step=0.1 / rate,
        duration=12 / rate,
        frames=5,
        film_frames=0,
    )["curves"].iloc[1:]
    truth = 340 - 240 * np.exp(-(1 + 2 / 3) * rate * curves["time"] / 10)
    assert pulls(curves, "gas_rotational_temperature", truth).abs().max() < 3.5
    assert curves["gas_rotational_temperature_error"].max() < 1.5


@pytest.mark.slow
def test_coarse_cells_are_flagged_and_a_sweep_extrapolates(run_study):
    keys = example("cylinder", particles=20_000, subcells=1, relax=3e-3, duration=0.12, bins=24)
    study = run_study(**keys, cell_size=[0.02, 0.03, 0.04])
    summary, (limit,) = study.summary, study["convergence"].to_dict("records")
    assert "local free paths apart, most of all near x = 0.8" in summary["warning"].iloc[-1]
    assert summary["partner_distance_ratio"].is_monotonic_increasing
    assert limit["extrapolated"] < summary["drag_body"].min()
    assert limit["extrapolated"] == pytest.approx(2.08, rel=0.015)
    assert "`drag_body` extrapolates to 2." in study.about["answer"][0]


@pytest.mark.slow
def test_the_cylinder_at_mach_10(run_study):
    study = run_study(**example("cylinder", duration=0.02))
    row = study.summary.iloc[0]
    require_near(row, "drag_body", 2.092, 0.03)
    assert study["surfaces"]["heat_flux"].max() == pytest.approx(5926, rel=0.04)
    assert row["equilibrated"]
    assert not study.about["warnings"]


@pytest.mark.slow
def test_the_cavitys_drag(run_study):
    row = run_study(**example("cavity", initial_pressure=8.07, duration=2e-4)).summary.iloc[0]
    require_near(row, "force_y_high_x", -0.63 * 8.07 * 1e-3 * 50 / SPEED, 0.05)


_HARD_VISCOSITY = 1.016034 * 5 / 16 * math.sqrt(MASS * BOLTZMANN * TEMPERATURE / math.pi) / 4e-10**2
_HARD = {"omega": 0.5, "radius": 2e-10, "initial_pressure": _HARD_VISCOSITY * SPEED / 1e-3}
CHANNEL = example("poiseuille", **_HARD, gravity={"x": 5e6}, target_error=0.005)
VISCOMETER = {"kind": "couette", "knudsen": 0.05, "plate_speed": 0.4, "cells_per_free_path": 5}
VISCOMETER |= {"target_error": 0.003}


@pytest.mark.slow
def test_the_flow_rate_of_hard_spheres_in_a_channel(run_study):
    """At a rarefaction of 1, near Knudsen's minimum: 1.507 (Siewert 2003)."""
    require_near(run_study(**CHANNEL).summary.iloc[0], "velocity_x", 1.507 * 5e3 / SPEED, 0.02)


@pytest.mark.slow
def test_argons_viscosity(run_study):
    study = run_study(**ARGON | VISCOMETER)
    row, heating = study.summary.iloc[0], study["profiles"]["temperature_ratio"][5:15].mean()
    warmth = row["viscosity_theory"] / VISCOSITY  # friction warms the middle by a few per cent
    assert warmth == pytest.approx(heating**0.83, rel=0.003)
    require_near(row, "viscosity", VISCOSITY * warmth, 0.02)


@pytest.mark.moderate
@pytest.mark.parametrize(("kind", "flux"), [("couette", "stress"), ("fourier", "heat_flux")])
def test_a_mixture_that_rotates_carries_its_collisionless_flux(run_study, kind, flux):
    species = {"a": {"substance": "He"}, "b": {"substance": "O2", "share": 2}}
    drive = {"plate_speed" if kind == "couette" else "temperature_difference": 1}
    keys = ARGON | drive | {"kind": kind, "species": species, "particles": 600}
    row = run_study(**keys, knudsen=1e4).summary.iloc[0]
    require_near(row, f"{flux}_ratio", 1, 0.02)


@pytest.mark.moderate
@pytest.mark.parametrize(
    ("mach", "omega", "truth"),
    [
        (3.8, 0.81, 0.252),
        *(pytest.param(9, *it, marks=pytest.mark.slow) for it in ((0.72, 0.233), (None, 0.23))),
    ],
)
def test_a_shock(run_study, mach, omega, truth):
    """Beside another DSMC code's variable hard spheres; and at the defaults, beside Alsmeyer."""
    law = {"omega": omega} if omega else {}
    study = run_study(**example("shock", mach=mach, particles=30_000, **law))
    row, profile = study.summary.iloc[0], study["profiles"]
    assert row["inverse_thickness"] == pytest.approx(truth, abs=0.01 if omega else 0.02)
    assert row["inverse_thickness_error"] < 0.003
    for name in ("density_ratio", "temperature_ratio"):
        require_near(row, name, row[f"{name}_theory"], 0.01)
    peak = (5 * mach**2 + 3) ** 2 / (60 * mach**2)
    axial = profile["axial_temperature_ratio"]
    assert axial.max() == pytest.approx(peak, rel=0.01)
    # The theory follows from the measured density, whose noise it magnifies ahead of the shock.
    density, error = profile["density_ratio"], profile["density_ratio_error"]
    noise = (5 / 3 * mach**2 * (2 / density - 1) - 1).abs() / density**2 * error
    miss = (axial - profile["axial_temperature_ratio_theory"]).abs()
    assert (miss < 0.01 * peak + 4 * noise).all()
