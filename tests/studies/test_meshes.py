"""Meshes in `kind: flow`: drag, moments, loads by triangle, and the file in a run's identity."""

import math

import numpy as np
import pytest
import trimesh
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

from simcore.errors import ConfigError
from simcore.studies.flow.moments import moment_in_words
from tests.meshes import PLATE, ball, cuboid, joined, panel_forces, saved
from tests.studies.running import run_stages, study_of

RATIO, COLD = 4.0, 0.5  # the speed ratio, and the wall's temperature
THIN = {"kind": "flow", "engine": "dsmc", "dimensions": 3, "number_density": 1e-6, "bins": 2}
THIN |= {"stream": {"x": RATIO * math.sqrt(2)}, "replicates": 1, "duration": 3, "relax": 2}
DYNAMIC_PRESSURE = 1e-6 * RATIO**2


def body(folder, shape, **keys):
    return {"mesh": {"file": saved(shape, folder / "body.stl"), **keys}, "temperature": COLD}


def corners_in(table):
    return table[[f"{axis}{k}" for k in "123" for axis in "xyz"]].to_numpy().reshape(-1, 3, 3)


def assert_meets(row, name, exact, precision):
    assert abs(row[name] - exact) < 4 * row[f"{name}_error"] < precision


@pytest.mark.moderate
def test_a_convex_body_has_the_sum_of_its_panels_in_force_and_moment(tmp_path):
    corners = np.random.default_rng(3).normal(size=(12, 3)) * (30, 20, 10)
    attitude = {"scale": 0.01, "roll": 20, "pitch": [-10, 35], "yaw": -50, "x": -7, "z": 3}
    about = {"moment_about": {"x": 10, "y": -20}}
    shape = body(tmp_path, joined(trimesh.convex.convex_hull(corners)), **attitude) | about
    study = run_stages(tmp_path, "s", draw=True, **THIN, obstacles={"b": shape}, reference_area=1)
    scores = []
    for row in study.summary.to_dict("records"):
        table = study.raw(row["run"], "triangles")
        forces = panel_forces(corners_in(table), RATIO, COLD)
        turn = trimesh.transformations.euler_matrix(
            *np.radians([20, -row["obstacles_b_mesh_pitch"], -50]), "sxzy"
        )
        pivot = turn[:3, :3] @ (0.1, -0.2, 0) + (-7, 0, 3)
        moment = np.cross(table[["x", "y", "z"]] - pivot, forces).sum(axis=0)
        assert_meets(row, "drag_coefficient_b", forces[:, 0].sum(), 0.02)
        assert_meets(row, "lift_coefficient_b", forces[:, 1].sum(), 0.01)
        assert_meets(row, "force_b_z", DYNAMIC_PRESSURE * forces[:, 2].sum(), 1e-7)
        for axis, part in zip("xyz", moment / row["reference_length_b"], strict=True):
            assert_meets(row, f"moment_coefficient_b_{axis}", part, 0.008)

        normals = table.filter(regex="^normal_").to_numpy()
        pressures = -DYNAMIC_PRESSURE * np.sum(forces * normals, axis=1) / table["area"]
        stresses = (
            DYNAMIC_PRESSURE * forces / table[["area"]].to_numpy()
            + pressures.to_numpy()[:, None] * normals
        )
        lit = normals[:, 0] < 0
        scores += list(((table["pressure"] - pressures) / table["pressure_error"])[lit])
        misses = np.linalg.norm(table.filter(regex="^stress_") - stresses, axis=1)
        assert (misses < 4 * table["shear_error"])[lit].all()
        assert table["heat_flux"] @ table["area"] == pytest.approx(row["heat_b"], rel=0.02)
    assert 0.3 < np.sqrt(np.mean(np.square(scores))) < 2

    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(tmp_path / "runs" / row["run"] / "triangles.vtu"))
    reader.Update()
    cells, places = reader.GetOutput().GetCellData(), reader.GetOutput().GetPoints().GetData()
    assert np.array_equal(vtk_to_numpy(places), corners_in(table).reshape(-1, 3))
    assert np.array_equal(vtk_to_numpy(cells.GetArray("pressure")), table["pressure"])
    assert np.array_equal(vtk_to_numpy(cells.GetArray("stress"))[:, 1], table["stress_y"])
    assert {"polar.png", "body.png"} <= {it.name for it in (tmp_path / "s" / "figures").iterdir()}
    assert "Its moment is" in moment_in_words(row, "b")


@pytest.mark.moderate
def test_a_sheet_shades_what_is_behind_it(tmp_path, run_study):
    shape = body(tmp_path, joined(PLATE, cuboid((0.1, 0.3, 0.3), (0.3, 0, 0))))
    study = run_study(**THIN, obstacles={"b": shape})
    row, table = study.summary.iloc[0], study["triangles"]
    assert row["reference_area_b"] == pytest.approx(1, rel=1e-5)
    assert_meets(
        row, "drag_coefficient_b", 2 + 1 / RATIO**2 + math.sqrt(math.pi * COLD) / RATIO, 0.02
    )
    assert len(table) == 2 * 2 + 12  # both sides of the sheet
    facing = table.query("normal_x < -0.9")
    assert facing.query("x > 0.1")["pressure"].max() < 0.02 * facing["pressure"].max()


@pytest.mark.moderate
def test_half_a_body_at_a_symmetry_plane_has_the_loads_of_the_whole(tmp_path, run_study):
    shape = body(tmp_path, cuboid(), pitch=30) | {"moment_about": {"x": 0.3, "z": 0.2}}
    study = run_study(**THIN, obstacles={"b": shape}, walls={"z_low": "specular"})
    row, table = study.summary.iloc[0], study["triangles"]
    turn = trimesh.transformations.rotation_matrix(-math.pi / 6, (0, 0, 1))
    corners = cuboid().apply_transform(turn).triangles
    forces, area = panel_forces(corners, RATIO, COLD), math.sqrt(0.75) + 0.5
    moment = np.cross(corners.mean(axis=1) - turn[:3, :3] @ (0.3, 0, 0.2), forces).sum(axis=0)
    assert row["reference_area_b"] == pytest.approx(area, rel=1e-5)
    assert_meets(row, "drag_coefficient_b", forces[:, 0].sum() / area, 0.03)
    for axis, part in zip("xyz", moment / area, strict=True):
        assert_meets(row, f"moment_coefficient_b_{axis}", part, 0.02)
    assert table["area"].sum() == pytest.approx(3)


@pytest.mark.moderate
@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_plates_centre_of_pressure_is_its_middle(run_study, dimensions):
    """So about its leading quarter, the moment is the normal force times a quarter chord."""
    plate = {"outline": {"points": "0,0 1,0", "scale": 2, "angle": -30, "x": 5, "y": -1}}
    keys = {"obstacles": {"b": plate | {"moment_about": {"x": 0.25}}}, "dimensions": dimensions}
    row = run_study(**THIN | keys).summary.iloc[0]
    assert_meets(row, "moment_coefficient_b_z", (4 * 0.25 + 2 / RATIO**2) / 4, 0.01)
    assert "moment_b_x" not in row


def test_a_runs_identity_follows_the_files_content(tmp_path):
    def run(shape):
        return study_of(**THIN, obstacles={"b": body(tmp_path, shape)}).runs[0]

    first, other, again = run(ball(1)), run(ball(2)), run(ball(1))
    assert first.id == again.id != other.id
    assert "The mesh b has 80 triangles, and is 1 by 1 by 1." in first.remarks
    with pytest.raises(ConfigError, match=r"obstacles.b.mesh.file.*has changed"):
        study_of(**THIN, obstacles={"b": body(tmp_path, ball(1), sha256="0" * 64)})


@pytest.mark.parametrize(
    ("mesh", "keys", "words"),
    [
        (
            {},
            {"engine": "edmd", "particles": 100, "number_density": None, "box": 9},
            "obstacles.*edmd cannot simulate a mesh",
        ),
        ({}, {"box": {"x": 9, "y": 9}}, "obstacles.b.*the box has no z"),
        ({"scale": 1000}, {"box": 9}, "obstacles.*no room.*`scale`"),
        ({"x": 9.3}, {"box": 9, "walls": {"x_high": "open"}}, "% of 'b' is outside the box"),
    ],
)
def test_a_mesh_that_does_not_suit_is_refused_by_key(tmp_path, mesh, keys, words):
    shape = body(tmp_path, cuboid(), **{"x": 4, "y": 4, "z": 4} | mesh)
    with pytest.raises(ConfigError, match=words):
        study_of(**THIN | keys, obstacles={"b": shape})
