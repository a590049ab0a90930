"""Meshes as files and as shapes: solids, sheets, holes, attitude and frontal area."""

import math

import numpy as np
import pytest
import trimesh

import simcore
from simcore import Mesh, limits
from simcore.errors import InputError
from simcore.model.bodies.topology import areas
from tests.meshes import PLATE, ball, cuboid, joined

PLACES = np.random.default_rng(1).uniform(-1, 2, (20_000, 3))
FIN = [(0.5, 0.5, -0.5), (0.5, 0.5, 0.5), (1.5, 1, 0)], [(0, 1, 2)]


def within(sides=(1, 1, 1), centre=(0, 0, 0)):
    return (np.abs(PLACES - centre) < np.divide(sides, 2)).all(axis=1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.STL", {"file_type": "stl"}),
        ("a.stl", {"file_type": "stl_ascii"}),
        ("a.obj", {}),
        ("a.ply", {}),
        ("a.ply", {"encoding": "ascii"}),
    ],
)
def test_each_format_gives_the_same_solids(tmp_path, name, options):
    parts = joined(cuboid(), cuboid((1, 0.02, 0.5), (1.2, 0, 0)))
    trimesh.Trimesh(*parts, process=False).export(tmp_path / name, **options)
    mesh = Mesh(tmp_path / name)
    assert (len(mesh), len(mesh.triangles.vertices)) == (24, 16)
    assert (mesh.contains(PLACES) == within() | within((1, 0.02, 0.5), (1.2, 0, 0))).all()


@pytest.mark.parametrize(
    "other",
    [
        ((1, 1, 1), (1, 0, 0)),  # face to face
        ((1, 1, 1), (1, 1, 0)),  # edge to edge
        ((1, 1, 1), (0.4, 0.3, 0.2)),  # overlapping
        ((2, 1, 1), (0.5, 0, 0)),  # overlapping, with a face in common
        ((0.3, 0.3, 0.3), (0, 0, 0)),  # inside
        ((1, 1, 1), (0, 0, 0)),  # written twice
    ],
)
def test_parts_that_touch_or_overlap_enclose_their_union(other):
    mesh = Mesh(joined(cuboid(), cuboid(*other), FIN))
    assert (mesh.contains(PLACES) == within() | within(*other)).all()
    assert (mesh.triangles.topology.labels == 0).sum() == 1
    assert "1 of them enclose nothing" in mesh.described("")


def test_vertices_that_differ_by_rounding_are_one():
    vertices, faces = joined(ball(2))
    vertices += np.random.default_rng(1).uniform(-1e-6, 1e-6, vertices.shape)
    assert Mesh((vertices, faces)).triangles.topology.free_edge is None


def test_a_hole_is_refused_with_its_place_or_taken_as_a_sheet():
    sphere = ball(3)
    lost = sphere.triangles_center[:, 1].argmax()
    holed = sphere.vertices, np.delete(sphere.faces, lost, axis=0)
    with pytest.raises(InputError, match=r"hole or a crack at \(\S+, 0\.49\d+, .*`sheets`"):
        Mesh(holed)
    assert not Mesh(holed, sheets=True).solid
    assert not Mesh(PLATE).solid


def test_an_obj_file_may_count_back_and_be_laid_out_freely(tmp_path):
    lines = []
    for corners in cuboid().triangles.tolist():
        lines += [*(f"  v\t{x} {y} {z}" for x, y, z in corners), "f -3//1 -2//1 \\", "-1//1 # ä"]
    (tmp_path / "a.obj").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert (Mesh(tmp_path / "a.obj").contains(PLACES) == within()).all()


def test_a_concave_polygon_is_not_filled_in(tmp_path):
    outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
    lines = [f"v {x} {y} {z}" for z in (0, 1) for x, y in outline]
    lines += ["f 1 2 3 4 5 6", "f 12 11 10 9 8 7"]
    lines += [f"f {k + 1} {(k + 1) % 6 + 1} {(k + 1) % 6 + 7} {k + 7}" for k in range(6)]
    (tmp_path / "ell.obj").write_text("\n".join(lines))
    mesh = Mesh(tmp_path / "ell.obj")
    assert mesh.solid
    assert areas(mesh.corners).sum() == pytest.approx(2 * 3 + 8)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.step", b"ISO-10303-21;", r"\.stl, \.obj or \.ply"),
        ("a.stl", b"", "no triangles|damaged"),
        ("a.stl", cuboid().export(file_type="stl")[:-30], "cut short|damaged"),
        ("a.stl", ball(1).export(file_type="stl_ascii").encode()[:-900], "cut short|damaged"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 nan\nf 1 2 3", "not finite"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", "no area"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9", "damaged|not among"),
        ("a.ply", ball(1).export(file_type="ply", encoding="ascii")[:-400], "cut short"),
        ("a.stl", (2 * cuboid().export(file_type="stl_ascii")).encode()[:-400], "cut short"),
        ("a.ply", b"hello", "damaged"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"cannot read .*{name}.*({words})"):
        Mesh(tmp_path / name)


def test_too_many_triangles_are_refused(tmp_path, monkeypatch):
    assert limits.TRIANGLES >= 1_000_000
    monkeypatch.setattr(limits, "TRIANGLES", 100)
    ball(2).export(tmp_path / "a.stl")
    with pytest.raises(InputError, match="320 is past the limit of 100"):
        Mesh(tmp_path / "a.stl")


@pytest.mark.parametrize(
    ("angles", "place"),
    [
        ({"pitch": 90}, (2, 1, 3)),
        ({"roll": 90}, (-1, -3, 2)),
        ({"yaw": 90}, (3, 2, 1)),
        ({"roll": 90, "pitch": 90, "yaw": 90}, (2, 1, 3)),
    ],
)
def test_the_attitude(angles, place):
    mesh = Mesh(cuboid((0.1, 0.1, 0.1), (-1, 2, 3)), scale=2, position=(10, 0, 0), **angles)
    assert mesh.middle == pytest.approx(np.add(np.multiply(place, 2), (10, 0, 0)))
    assert mesh.contains(np.array([mesh.middle])).all()


@pytest.mark.parametrize(
    ("shape", "stream", "area"),
    [
        (cuboid(), (1, 0, 0), 1),
        (cuboid(), (1, 1, 1), math.sqrt(3)),
        (joined(cuboid(), cuboid(centre=(2, 0.5, 0))), (3, 0, 0), 1.5),
        (joined(cuboid(), cuboid(centre=(0, -5, 0))), (1, 0, 0), 1.5),  # half is outside
        (PLATE, (1, 1, 0), math.sqrt(0.5)),
        (PLATE, (0, 1, 0), 0),
    ],
)
def test_the_frontal_area_counts_each_shadow_once(shape, stream, area):
    found = Mesh(shape, position=(5, 5, 5)).frontal_area((10, 10, 10), stream)
    assert found == pytest.approx(area, rel=1e-5)


def test_only_dsmc_takes_a_mesh_and_only_on_straight_paths():
    body = {"a": Mesh(cuboid(), position=(5, 5, 5))}
    gas = simcore.gas(10, box=10, dimensions=3, obstacles=body)
    with pytest.raises(InputError, match="edmd cannot simulate a mesh: use dsmc"):
        simcore.EDMD(gas, obstacles=body)
    with pytest.raises(InputError, match="mesh cannot have gravity"):
        simcore.DSMC(gas, obstacles=body, gravity=(0, 1, 0))
    with pytest.raises(InputError, match="cannot reach a periodic face"):
        simcore.DSMC(gas.replace(periodic=True), obstacles={"a": Mesh(cuboid())})
    with pytest.raises(InputError, match="is inside it"):
        simcore.DSMC(gas, obstacles={"a": Mesh(cuboid(), scale=9, position=(5, 5, 5))})
