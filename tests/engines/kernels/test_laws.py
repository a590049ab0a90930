from typing import NamedTuple

import numba
import pytest

from simcore.engines.kernels.laws import PairContact, normal_restitution


class Viscoelastic(NamedTuple):
    """A law that no engine knows of: harder collisions lose more."""

    softness: float

    def normal_restitution(self, contact):
        return 1.0 - self.softness * contact.closing


@pytest.mark.slow
def test_a_kernel_calls_the_method_of_the_law_that_it_is_given():
    collide = numba.njit(lambda law: normal_restitution(law, PairContact(0, 1, 0.0, 2.0, 0.5)))
    assert (collide(Viscoelastic(0.125)), collide(None)) == (0.75, 1.0)
