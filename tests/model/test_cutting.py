"""The open volumes of the cells that obstacles cut."""

import math

import numpy as np
import pytest

from simcore import Circle, Outline
from simcore.model.cutting import cut_grid
from simcore.model.shapes import blockers

LENS = 2 * 9 * math.acos(0.5) - 1.5 * math.sqrt(27)  # shared by circles of radius 3, 3 apart


@pytest.mark.parametrize(
    ("shapes", "counts", "lost"),
    [
        ([Circle((1, 9.5), 3)], (7, 5), 9 * math.pi),
        ([Circle((5.1, 5.2), 0.1)], (3, 3), 0.01 * math.pi),
        ([Circle((3, 4), 3), Circle((6, 4), 3)], (6, 7), 18 * math.pi - LENS),
        ([Outline([(-2, 1), (4, 2), (1, 7)], closed=True)], (4, 9), 16.5),
        ([Outline([(1, 1), (8, 3), (2, 9)])], (4, 4), 0),
        ([Circle((1, 5, 9), 3)], (4, 5, 3), 36 * math.pi),
        ([Circle((5, 5), 2)], (3, 4, 2), 40 * math.pi),
    ],
)
def test_each_cell_has_its_exact_open_volume(shapes, counts, lost):
    box, periodic = (10.0,) * len(counts), (True,) * len(counts)
    shares = cut_grid(tuple(shapes), box, periodic, counts).by_cell(counts)
    assert (1 - shares.mean()) * math.prod(box) == pytest.approx(lost, rel=1e-7, abs=1e-8)
    points = np.random.default_rng(1).uniform(0, 10, (200_000, len(counts)))
    free = blockers(shapes, np.array(box), periodic, points, 0.0) < 0
    seen, every = (
        np.histogramdd(it, counts, [(0, 10)] * len(counts))[0] for it in (points[free], points)
    )
    np.testing.assert_allclose(shares, seen / every, atol=0.04)


def test_a_sheet_parts_the_cell_in_which_it_ends():
    cut = cut_grid((Outline([(3, 0), (3, 7)]),), (10.0, 10.0), (False, False), (2, 2))
    assert sorted(cut.shares) == pytest.approx([0.4, 0.4, 0.6, 0.6, 1, 1])
