"""The two kinds of number that the algorithm runs on: doubles, and gmpy2's of any length."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba.extending import overload, register_jitable
from numpy.typing import ArrayLike, NDArray

from simcore import limits
from simcore.engines.kernels.numba_internals import OPTIONS

Number: TypeAlias = Any  # a double or an mpfr
Numbers: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

DOUBLE_BITS = 53


def any_precision(function: Function) -> Function:
    """Leave `function` as Python, for mpfr numbers, and let kernels compile it for doubles."""
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


def sqrt(number: Number) -> Number:
    """The square root, correctly rounded to the precision of `number`."""
    if isinstance(number, float):
        return math.sqrt(number)
    import gmpy2

    return gmpy2.sqrt(number)


overload(sqrt)(lambda number: lambda number: math.sqrt(number))


class Doubles:
    """The processor's own numbers."""

    bits = DOUBLE_BITS

    def arithmetic(self) -> AbstractContextManager[Any]:
        """A block within which operations round to this precision."""
        return nullcontext()

    def numbers(self, values: ArrayLike) -> Numbers:
        return np.array(values, np.float64, order="C")

    def instant(self, time: Fraction) -> Numbers:
        """A time as a leading part and a remainder.

        Dropping the remainder makes ten advances of 0.1 end where one of 1.0 does.
        """
        return np.array([float(time), 0.0])

    def encode(self, numbers: Numbers) -> NDArray[Any]:
        """An array that a checkpoint can hold without loss."""
        return numbers

    def decode(self, stored: NDArray[Any]) -> Numbers:
        return stored


class Multiprecision:
    """Binary floating point with a mantissa of `bits`, and an all but unbounded exponent."""

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def arithmetic(self) -> AbstractContextManager[Any]:
        import gmpy2

        return gmpy2.context(precision=self.bits)

    def numbers(self, values: ArrayLike) -> Numbers:
        import gmpy2

        with self.arithmetic():
            return np.frompyfunc(gmpy2.mpfr, 2, 1)(values, self.bits)

    def instant(self, time: Fraction) -> Numbers:
        leading = self.numbers(np.array([time]))[0]
        return self.numbers(np.array([time, time - exact(leading)]))

    def encode(self, numbers: Numbers) -> NDArray[Any]:
        return np.array([f"{number:a}" for number in numbers.flat], bytes).reshape(numbers.shape)

    def decode(self, stored: NDArray[Any]) -> Numbers:
        import gmpy2

        with self.arithmetic():
            return np.frompyfunc(gmpy2.mpfr, 3, 1)(stored.astype(str), self.bits, 16)


def precision(bits: int) -> Doubles | Multiprecision:
    """The numbers with a mantissa of `bits`."""
    if not isinstance(bits, int | np.integer) or not limits.MIN_BITS <= bits <= limits.BITS:
        raise ValueError(
            f"bits must be a whole number from {limits.MIN_BITS} to {limits.BITS}, not {bits!r}"
        )
    return Doubles() if bits == DOUBLE_BITS else Multiprecision(int(bits))


def exact(number: Number) -> Fraction:
    """The value of a double or an mpfr."""
    return Fraction(*map(int, number.as_integer_ratio()))
