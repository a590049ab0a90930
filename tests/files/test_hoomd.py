import gsd.fl
import numpy as np
import pytest

from simcore import read_state

START = {"position": [[-3, 0, 0], [2, 0, 0]], "velocity": [[1, 0, 0], [-1, 0, 0]]}
MOVED = {"position": [[-2, 0, 0], [1, 0, 0]], "velocity": [[0, 1, 0], [0, -1, 0]]}


def shaped(*shapes, **chunks):
    """The second particle has the first shape."""
    shapes = [{"type": "Sphere", "diameter": s} if np.isscalar(s) else s for s in shapes]
    return {**START, "types": list("ABC"), "typeid": [1, 0], "type_shapes": shapes, **chunks}


def test_sizes_and_masses_carry_over_from_frame_0(saved_gsd, redone):
    path = saved_gsd({**START, "diameter": [1, 2], "mass": [3, 4]}, MOVED)
    state = read_state(path)
    assert (state.radius.tolist(), state.mass.tolist()) == ([0.5, 1], [3, 4])
    assert state.velocities.tolist() == [[0, 1], [0, -1]]
    assert not redone(path)


def test_a_frame_that_repeats_frame_0_is_read(saved_gsd):
    path = saved_gsd(START, START)
    assert read_state(path) == read_state(path, frame=0)


def test_a_frame_of_another_size_gets_no_default_velocities(saved_gsd):
    with pytest.raises(ValueError, match="only the velocities of frame 0"):
        read_state(saved_gsd(START, {"N": 1, "position": [[1, 1, 0]]}))


def test_velocities_of_a_later_step_need_its_positions(saved_gsd):
    frames = (START, {"velocity": MOVED["velocity"]})
    assert read_state(saved_gsd(*frames, steps=0)).velocities.tolist() == [[0, 1], [0, -1]]
    with pytest.raises(ValueError, match="only the positions of frame 0"):
        read_state(saved_gsd(*frames))


@pytest.mark.parametrize(
    ("first", "arguments", "radii", "is_redone"),
    [
        (shaped(2, 3), {}, [1.5, 1], True),
        (shaped(2, 3, {"type": "Polygon"}), {}, [1.5, 1], True),
        (shaped(1, 1), {}, [0.5, 0.5], False),
        (shaped(1, 1), {"radius": 0.2}, [0.5, 0.5], True),
        (shaped({}, {}), {"radius": 0.2}, [0.2, 0.2], False),
        (shaped(2, 3, diameter=[3, 2]), {}, [1.5, 1], False),
        (shaped(2, {}, diameter=[3, 2]), {}, [1.5, 1], False),
    ],
)
def test_the_shape_of_a_type_gives_the_size(saved_gsd, redone, first, arguments, radii, is_redone):
    path = saved_gsd(first, MOVED)
    assert read_state(path, **arguments).radius.tolist() == radii
    assert redone(path, **arguments) == is_redone


@pytest.mark.parametrize(
    ("chunk", "values"), [("state/hpmc/sphere/radius", [1, 1.5]), ("particles/diameter", [1, 1])]
)
def test_old_radii_count_and_default_diameters_do_not(saved_gsd, tmp_path, redone, chunk, values):
    first = shaped({}, {}) if chunk.startswith("state") else shaped(2, 3)
    with (
        gsd.fl.open(saved_gsd(first), "r") as old,
        gsd.fl.open(tmp_path / "new.gsd", "w", "test", "hoomd", (1, 4)) as new,
    ):
        for name in old.find_matching_chunk_names(""):
            new.write_chunk(name, old.read_chunk(0, name))
        new.write_chunk(chunk, np.array(values, np.float32))
        new.end_frame()
    assert read_state(tmp_path / "new.gsd").radius.tolist() == [1.5, 1]
    assert redone(tmp_path / "new.gsd")


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (shaped(1, {"type": "Ellipsoid", "a": 1, "b": 2, "c": 1}), "type 1 .*Ellipsoid"),
        (shaped(1, {}), "some types only"),
        (shaped(2, 3, diameter=[3, 1]), "row 2 .* diameter 1, but type_shapes gives its type 2"),
        ({"N": 0}, "frame 0 holds no particles"),
    ],
)
def test_a_doubtful_frame_is_refused(saved_gsd, frame, message):
    with pytest.raises(ValueError, match=message):
        read_state(saved_gsd(frame))
