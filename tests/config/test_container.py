"""The keys of a set-up: what they build, and how each mistake is named."""

import math

import numpy as np
import pytest

from simcore import Circle, Piston, Wall
from simcore.errors import ConfigError
from tests.studies.running import study_of

POST = {"circle": {"x": 5, "y": 5, "radius": 2}}


def setup_of(**keys):
    task = study_of(kind="transient", particles=10, **keys).runs[0].task
    return task.point.setup(task.start.scales)


def sheet(points, **keys):
    return {"obstacles": {"a": {"outline": {"points": points, **keys}}}}


def test_walls_become_a_setup():
    walls = {"x_high": {"piston": {"mass": 50, "force": -2}}, "y_low": {"restitution": 0}}
    setup = setup_of(walls=walls, gravity={"y": -0.1}, restitution=0.9)
    assert setup.walls == {"x_high": Piston(mass=50, force=-2), "y_low": Wall(restitution=0)}
    assert (setup.gravity, setup.restitution) == ((0, -0.1), 0.9)


@pytest.mark.parametrize(
    "points", ["0,0 2,0 2,1", "0, 0  2, 0\n2, 1", "(0, 0), (2, 0), (2, 1)", "0,0; 2,0; 2,1;"]
)
def test_an_outline_is_scaled_turned_and_moved(points):
    setup = setup_of(box=30, **sheet(points, scale=2, angle=90, x=10, y=5))
    np.testing.assert_allclose(setup.obstacles["a"].points, [(10, 5), (10, 9), (8, 9)])


def test_copies_fill_the_box_or_keep_a_spacing():
    def centres(**repeat):
        shapes = setup_of(box={"x": 40, "y": 30}, obstacles={"p": POST | {"repeat": repeat}})
        assert shapes.obstacles["p/1"] == Circle((5, 5), 2)
        return [shape.centre for shape in shapes.obstacles.values()]

    assert centres(x=2, y=2, staggered=True) == [(5, 5), (25, 5), (15, 20), (35, 20)]
    assert centres(y=3, spacing=6) == [(5, 5), (5, 11), (5, 17)]


def test_keys_at_their_defaults_change_no_id():
    plain = {"kind": "pressure", "gravity": {"y": 0}, "restitution": 1, "obstacles": {}}
    plain |= {"walls": {"x_low": {"restitution": 1}}, "region": {"x": {}}}
    assert study_of(**plain).runs[0].id == study_of(kind="pressure").runs[0].id


def test_a_sweep_through_the_default_keeps_its_column(run_study):
    keys = {"kind": "evolve", "particles": 4, "duration": 1, "film_frames": 0}
    study = run_study(**keys, restitution=[0.5, 1], gravity={"y": [0, -1]})
    assert sorted(study.swept) == ["gravity_y", "restitution"]
    assert not study.summary[study.swept].isna().any(axis=None)
    assert "restitution" not in run_study(**keys).summary


@pytest.mark.parametrize(
    ("keys", "key", "message"),
    [
        ({"restitution": 1.1}, "restitution", "less than or equal to 1"),
        (
            {"walls": {"x_low": {"restitution": 2}}},
            "walls.x_low.restitution",
            "less than or equal to 1",
        ),
        ({"gravity": {"z": 1}}, "gravity.z", "needs dimensions: 3"),
        ({"gravity": -1}, "gravity", "dictionary"),
        ({"periodic": True, "walls": {"x_high": {"piston": {}}}}, "walls.x_high", "periodic"),
        ({"walls": {"x_high": {"piston": {"force": 1}}}}, "walls.x_high.piston.force", "a mass"),
        (
            {"walls": {"x_high": {"piston": {"speed": 1, "stop_at": 3}}}},
            "walls.x_high.piston.stop_at",
            "takes it away",
        ),
        (
            {
                "engine": "dsmc",
                "walls": {"x_high": {"piston": {"speed": -1}}},
                "obstacles": {"a": POST},
            },
            "walls",
            "use edmd",
        ),
        (sheet("0,0 9,9 9,0 0,9"), "obstacles.a.outline.points", "crosses"),
        (sheet("0,0 9"), "obstacles.a.outline.points", "pairs x,y"),
        (sheet("-1,-1 99,-1 99,99 -1,99", closed=True), "obstacles", "no room"),
        ({"obstacles": {"a": {"temperature": 1}}}, "obstacles.a", "either"),
        ({"obstacles": {"a": {"circel": {}}}}, "obstacles.a.circel", "did you mean 'circle'"),
        ({"obstacles": {"a": POST | {"repeat": {"x": 1e9}}}}, "obstacles.a", "past the limit"),
        ({"obstacles": {"x_low": POST}}, "obstacles.x_low", "a face has that name"),
        ({"region": {"x": {"high": 2}}}, "region", "no room"),
        ({"region": {"x": {"high": 99}}}, "region.x", "within the box"),
        ({"probes": {"p": {"y": {"low": 99}}}}, "probes.p.y", "within the box"),
        ({"species": {"a": {}}, "probes": {"a": {}}}, "probes.a", "second column 'temperature_a'"),
        ({"engine": "lattice", "gravity": {"y": -1}}, "gravity", "lattice cannot simulate"),
        ({"engine": "all_pairs", "bits": 80, "restitution": 0.5}, "restitution", "80 bits"),
        (
            {"engine": "dsmc", "dimensions": 3, "omega": 0.8, "restitution": 0.5},
            "restitution",
            "omega 0.5",
        ),
        ({"kind": "pressure", "gravity": {"y": -1}}, "gravity", "use `kind: flow`"),
        ({"kind": "fourier", "restitution": 0.9}, "restitution", "use `kind: flow`"),
        ({"kind": "reversal", "obstacles": {"a": POST}}, "obstacles", "use `kind: transient`"),
        ({"kind": "flow", "restitution": 0.9}, "restitution", "cools for ever"),
        ({"kind": "flow", "periodic": True, "gravity": {"x": 1}}, "gravity", "falls for ever"),
        ({"kind": "flow", "target": "heat_ylow"}, "target", "did you mean 'heat_y_low'"),
        ({"kind": "flow", "bins": 1000}, "bins", "past the limit"),
        ({"kind": "column", "gravity": {"y": 1}}, "gravity", "point down"),
        ({"kind": "cooling", "restitution": 1}, "restitution", "below 1"),
        ({"kind": "compression", "compression": 10}, "compression", "no room"),
    ],
)
def test_a_bad_setup_is_refused_by_study_and_key(keys, key, message):
    with pytest.raises(ConfigError, match=f"study 'study', key '{key}': .*{message}"):
        study_of(**{"kind": "transient"} | keys)


def test_an_obstacle_over_a_particle_of_a_file_is_refused(tmp_path):
    (tmp_path / "gas.csv").write_text("x,y,vx,vy\n1,1,1,0\n5,7.2,0,1\n")
    keys = {"kind": "transient", "file": str(tmp_path / "gas.csv"), "box": 10}
    with pytest.raises(ConfigError, match=r"key 'obstacles\.a': the particle in row 2"):
        study_of(**keys, obstacles={"a": POST})
    (run,) = study_of(**keys, obstacles={"a": POST}, engine="dsmc").runs
    assert math.isfinite(run.seconds)
