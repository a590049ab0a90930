"""A clock of two numbers, a leading part and a remainder, so that a long run loses no digits."""

from simcore.engines.all_pairs.gas import Gas
from simcore.engines.all_pairs.precision import Number, Numbers, any_precision


@any_precision
def time_left(gas: Gas, until: Numbers) -> Number:
    return max((until[0] - gas.clock[0]) + (until[1] - gas.clock[1]), 0.0)


@any_precision
def tick(gas: Gas, duration: Number) -> None:
    leading, lost = two_sum(gas.clock[0], duration)
    gas.clock[0], gas.clock[1] = two_sum(leading, gas.clock[1] + lost)


@any_precision
def two_sum(a: Number, b: Number) -> tuple[Number, Number]:
    """The rounded sum, and exactly what the rounding lost."""
    total = a + b
    share_of_b = total - a
    return total, (a - (total - share_of_b)) + (b - share_of_b)
