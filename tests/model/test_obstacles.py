"""Outlines, by themselves and as a config gives them."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from simcore import Outline
from simcore.files.outlines import read_outline
from simcore.model.bodies.keys import ObstacleKeys


def test_the_chord_is_the_longest_distance_between_two_points():
    random = np.random.default_rng(1)
    for count in [2, 3, 4, 7, 30] * 20:
        points = np.column_stack([np.arange(count), random.integers(0, 2 * count, count)])
        assert Outline(points).chord == pytest.approx(pdist(points).max(), rel=1e-14)


@pytest.mark.parametrize("turn", np.exp(1j * np.arange(6)))
def test_the_tip_of_a_cone_counts_among_the_many_points_of_its_round_end(turn):
    corners = turn * np.append(np.exp(1j * np.linspace(np.pi / 2, 3 * np.pi / 2, 5001)), 9)
    cone = Outline(np.column_stack([corners.real, corners.imag]), closed=True)
    assert cone.chord == pytest.approx(10)


def test_a_crossing_is_named_by_its_points():
    with pytest.raises(ValueError, match="between its points 4 and 1"):
        Outline([(0, 0), (2, 0), (0, 2), (2, 2)], closed=True)


def test_shapes_follow_an_edited_file_and_a_new_box(tmp_path):
    def last_copy(text, box):
        (path := tmp_path / "body.csv").write_text(text)
        keys = ObstacleKeys(outline={"file": str(path)}, repeat={"x": 2})
        keys.outline.read_file(read_outline)
        return keys.shapes(box, 0, 1.0, (0, 0, 0))[-1]

    assert last_copy("0,0\n1,0\n0,2\n", (8, 8)) == Outline([(4, 0), (5, 0), (4, 2)], closed=True)
    assert last_copy("0,0\n1,0\n0,3\n", (8, 8)) == Outline([(4, 0), (5, 0), (4, 3)], closed=True)
    assert last_copy("0,0\n1,0\n0,3\n", (6, 8)) == Outline([(3, 0), (4, 0), (3, 3)], closed=True)
