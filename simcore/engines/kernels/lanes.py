"""Eight doubles at a time: a vector type for kernels.

`Lanes` supports arithmetic and comparisons, also against plain numbers, so a formula written for
one pair of particles serves eight. Each operation is the exactly rounded IEEE one, so results are
the same on every processor; LLVM splits the vectors where registers are narrower.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from simcore.engines.kernels.instructions import call, instruction
from simcore.engines.kernels.jit import inline

WIDTH = 8
AXIS_OF_LANE = {2: [0, 1] * 4, 3: [0, 1, 2, 2] * 2}  # by the number of dimensions

INT = ir.IntType(32)
DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_FLAGS = ir.VectorType(ir.IntType(1), WIDTH)


class LanesType(types.Type):
    """numba's name for eight doubles."""


class MaskType(types.Type):
    """numba's name for eight booleans."""


LANES, MASK = LanesType("Lanes"), MaskType("Mask")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, DOUBLES))
register_model(MaskType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLAGS))


def shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(INT, len(order)), order))


def widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Repeat a plain number in every lane."""
    if kind in (LANES, MASK):
        return value
    number = context.cast(builder, value, kind, types.float64)
    one = builder.insert_element(ir.Constant(DOUBLES, ir.Undefined), number, INT(0))
    return shuffle(builder, one, one, [0] * WIDTH)


def _extend(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Teach `function`, of one or two arguments, to act lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(widen(context, builder, *pair) for pair in pairs))

    def typer(_: Any) -> Any:
        if emit.__code__.co_argcount == 2:
            return lambda a: result if a == LANES else None
        return lambda a, b: result if {a, b} & {LANES, MASK} else None

    type_callable(function)(typer)
    own = MaskType if function in (operator.and_, operator.or_) else LanesType
    forms = [(own, own), (own, types.Number), (types.Number, own)]
    for form in forms if emit.__code__.co_argcount == 3 else [(own,)]:
        lower_builtin(function, *form)(generate)


_extend(operator.add, LANES, lambda builder, a, b: builder.fadd(a, b))
_extend(operator.sub, LANES, lambda builder, a, b: builder.fsub(a, b))
_extend(operator.mul, LANES, lambda builder, a, b: builder.fmul(a, b))
_extend(operator.truediv, LANES, lambda builder, a, b: builder.fdiv(a, b))
_extend(operator.lt, MASK, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_extend(operator.le, MASK, lambda builder, a, b: builder.fcmp_ordered("<=", a, b))
_extend(operator.gt, MASK, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_extend(operator.and_, MASK, lambda builder, a, b: builder.and_(a, b))
_extend(operator.or_, MASK, lambda builder, a, b: builder.or_(a, b))
_extend(math.sqrt, LANES, lambda builder, a: call(builder, "llvm.sqrt.v8f64", DOUBLES, a))
_extend(np.floor, LANES, lambda builder, a: call(builder, "llvm.floor.v8f64", DOUBLES, a))
_extend(np.rint, LANES, lambda builder, a: call(builder, "llvm.rint.v8f64", DOUBLES, a))


@instruction
def spread(_: Any, number: Any) -> Any:
    """`number` in every lane."""
    return LANES(number), lambda context, builder, _, args: widen(context, builder, args[0], number)


@instruction
def by_axis(_: Any, vector: Any, axes: Any) -> Any:
    """x y x y x y x y if the tuple `axes` has two entries, and x y z z x y z z if three."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        result = DOUBLES(ir.Undefined)
        for axis in range(len(axes)):
            result = builder.insert_element(result, builder.extract_value(args[0], axis), INT(axis))
        return shuffle(builder, result, result, AXIS_OF_LANE[len(axes)])

    return LANES(vector, axes), generate


@instruction
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where `mask` holds, and `no` in the others."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        choices = widen(context, builder, args[1], yes), widen(context, builder, args[2], no)
        return builder.select(args[0], *choices)

    return LANES(mask, yes, no), generate


@inline
def lesser(one: Any, other: Any) -> Any:
    """The minimum in each lane; `other` where either is NaN."""
    return where(one < other, one, other)


@inline
def greater(one: Any, other: Any) -> Any:
    """The maximum in each lane; `other` where either is NaN."""
    return where(one > other, one, other)


@instruction
def smallest(_: Any, values: Any) -> Any:
    """The minimum over the lanes, none of which may be NaN."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        least = args[0]
        for step in (4, 2, 1):
            other = shuffle(builder, least, least, [lane ^ step for lane in range(WIDTH)])
            least = builder.select(builder.fcmp_ordered("<", other, least), other, least)
        return builder.extract_element(least, INT(0))

    return types.float64(values), generate


@instruction
def total(_: Any, values: Any) -> Any:
    """The sum over the lanes, in a fixed order."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        sums = args[0]
        for step in (4, 2, 1):
            sums = builder.fadd(
                sums, shuffle(builder, sums, sums, [lane ^ step for lane in range(WIDTH)])
            )
        return builder.extract_element(sums, INT(0))

    return types.float64(values), generate


@instruction
def mask_bits(_: Any, mask: Any) -> Any:
    """An integer whose bit k is lane k of `mask`."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(WIDTH)), ir.IntType(64))

    return types.uint64(mask), generate


@instruction
def as_mask(_: Any, bits: Any) -> Any:
    """The inverse of `mask_bits`."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.bitcast(builder.trunc(args[0], ir.IntType(WIDTH)), _FLAGS)

    return MASK(types.uint64), generate


@instruction
def transposed(_: Any, rows: Any) -> Any:
    """Of a tuple of eight Lanes."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        found = [builder.extract_value(args[0], k) for k in range(WIDTH)]
        for bit in (1, 2, 4):  # swap that bit of the row's number with that of the lane's
            found = [
                shuffle(
                    builder,
                    found[row & ~bit],
                    found[row | bit],
                    [lane & ~bit | row & bit | WIDTH * bool(lane & bit) for lane in range(WIDTH)],
                )
                for row in range(WIDTH)
            ]
        return context.make_tuple(builder, rows, found)

    return rows(rows), generate


def emit_first(context: Any, builder: Any, count: Any) -> Any:
    numbers = DOUBLES([float(lane) for lane in range(WIDTH)])
    return builder.fcmp_ordered("<", numbers, widen(context, builder, count, types.int64))


@instruction
def first_lanes(_: Any, count: Any) -> Any:
    """A mask of the first `count` lanes."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return emit_first(context, builder, args[0])

    return MASK(types.int64), generate


@instruction
def count_of(_: Any, mask: Any) -> Any:
    """In how many lanes `mask` holds."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.zext(
            builder.ctpop(builder.bitcast(args[0], ir.IntType(WIDTH))), ir.IntType(64)
        )

    return types.int64(mask), generate
