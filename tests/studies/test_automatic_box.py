"""The box that is chosen round bodies in a stream, and results in the user's own coordinates."""

import math

import pytest

from simcore.errors import ConfigError
from tests.studies.running import study_of

ARGON = {"kind": "flow", "substance": "argon", "temperature": 300, "number_density": 1e20}
DISK = {"circle": {"x": -3, "y": 2, "radius": 0.05}, "temperature": 300}
BALL = DISK | {"circle": DISK["circle"] | {"z": 1}}


def margins(body, **keys):
    """The point, and the distances in diameters from the body to each face."""
    (run,) = study_of(**ARGON | keys, obstacles={"b": body}).runs
    point, scales = run.task.point, run.task.start.scales
    spans = zip(point.setup(scales).obstacles["b"].bounds, scales.box, strict=False)
    return point, [gap / 0.1 for (low, high), side in spans for gap in (low, side - high)]


@pytest.mark.parametrize(("body", "lengths", "faces"), [(DISK, 6, 4), (BALL, 3, 6)])
def test_a_subsonic_box_is_wide_and_open(body, lengths, faces):
    point, gaps = margins(body, stream={"x": 100})
    assert gaps == pytest.approx([lengths] * faces, abs=0.11)
    assert len(point.open_faces()) == faces
    assert not point.free_molecular


def test_a_supersonic_box_follows_the_stream_and_the_shock():
    _, (up, down, *sides) = margins(DISK, stream={"x": 3000}, number_density=1e21)
    assert 0.5 < up < 2
    assert 1.5 <= down < 2
    _, turned = margins(DISK, stream={"y": -3000}, number_density=1e21)
    assert turned == pytest.approx([*sides, down, up], abs=0.02)
    assert margins(DISK, stream={"x": 500}, number_density=1e21)[1][0] > 2 * up


def test_a_free_molecular_box_hugs_the_body_unless_collisions_are_asked_for():
    thin = {"stream": {"x": 3000}, "number_density": 1e15}
    point, gaps = margins(BALL, **thin)
    assert point.free_molecular
    assert 0 < min(gaps) <= max(gaps) < 0.05
    assert not margins(BALL, **thin, free_molecular=False)[0].free_molecular
    assert not margins(BALL, **thin | {"number_density": 1e17})[0].free_molecular


def test_a_closed_low_face_stays_at_0():
    half = DISK | {"circle": DISK["circle"] | {"y": 0}}
    point, gaps = margins(half, stream={"x": 100}, walls={"y_low": "specular", "x_high": "vacuum"})
    assert (point.box_origin.y, gaps[2]) == (0, -0.5)
    assert point.open_faces() == {"x_low": "open", "x_high": "vacuum", "y_high": "open"}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"walls": {"y_high": "specular"}}, "walls.y_high.*needs a `box`"),
        ({"region": {"x": {"low": 1}}}, "region.*needs a `box`"),
        ({"obstacles": {"b": DISK | {"repeat": {"x": 2}}}}, "spacing.*no `box`"),
        ({"obstacles": {"b": DISK, "c": BALL}}, "box.*has no end"),
    ],
)
def test_what_needs_a_box_is_refused(keys, words):
    with pytest.raises(ConfigError, match=words):
        study_of(**ARGON | {"stream": {"x": 100}, "obstacles": {"b": DISK}} | keys)


@pytest.mark.moderate
def test_a_free_molecular_run_reports_in_the_bodys_coordinates(run_study):
    """A specular sphere has 2 + 2 / s^2 - 1 / (2 s^4), at a high speed ratio s."""
    keys = {"stream": {"x": 5 * math.sqrt(2 * 1.380649e-23 * 300 / 66.3e-27)}, "particles": 4000}
    mirror = {"circle": BALL["circle"]}
    study = run_study(**ARGON | keys | {"number_density": 1e15}, obstacles={"b": mirror})
    row = study.summary.iloc[0]
    assert abs(row["drag_coefficient_b"] - 2.0792) < 4 * row["drag_coefficient_b_error"] < 0.03
    assert row["collision_rate"] == 0
    assert study["fields"][["x", "y", "z"]].mean().tolist() == pytest.approx([-3, 2, 1], abs=1e-3)
    assert study["surfaces"]["x"].between(-3.051, -2.949).all()
    assert study["scenery"].loc[0, ["x", "y"]].tolist() == pytest.approx([-3, 2])
