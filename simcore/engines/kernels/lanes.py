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
from numpy.typing import DTypeLike, NDArray

from simcore.engines.kernels.instructions import address_of, call, instruction
from simcore.engines.kernels.numba_internals import target_features

WIDTH = 8
AXIS_OF_LANE = {2: [0, 1] * 4, 3: [0, 1, 2, 2] * 2}  # by the number of dimensions

_INT = ir.IntType(32)
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_FLAGS = ir.VectorType(ir.IntType(1), WIDTH)


class LanesType(types.Type):
    """numba's name for eight doubles."""


class MaskType(types.Type):
    """numba's name for eight booleans."""


_lanes, _mask = LanesType("Lanes"), MaskType("Mask")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))
register_model(MaskType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLAGS))


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(
        first, second, ir.Constant(ir.VectorType(_INT, len(order)), order)
    )


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Repeat a plain number in every lane."""
    if kind in (_lanes, _mask):
        return value
    number = context.cast(builder, value, kind, types.float64)
    one = builder.insert_element(ir.Constant(_DOUBLES, ir.Undefined), number, _INT(0))
    return _shuffle(builder, one, one, [0] * WIDTH)


def _extend(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Teach `function`, of one or two arguments, to act lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_widen(context, builder, *pair) for pair in pairs))

    def typer(_: Any) -> Any:
        if emit.__code__.co_argcount == 2:
            return lambda a: result if a == _lanes else None
        return lambda a, b: result if {a, b} & {_lanes, _mask} else None

    type_callable(function)(typer)
    own = MaskType if function in (operator.and_, operator.or_) else LanesType
    forms = [(own, own), (own, types.Number), (types.Number, own)]
    for form in forms if emit.__code__.co_argcount == 3 else [(own,)]:
        lower_builtin(function, *form)(generate)


_extend(operator.add, _lanes, lambda builder, a, b: builder.fadd(a, b))
_extend(operator.sub, _lanes, lambda builder, a, b: builder.fsub(a, b))
_extend(operator.mul, _lanes, lambda builder, a, b: builder.fmul(a, b))
_extend(operator.truediv, _lanes, lambda builder, a, b: builder.fdiv(a, b))
_extend(operator.lt, _mask, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_extend(operator.le, _mask, lambda builder, a, b: builder.fcmp_ordered("<=", a, b))
_extend(operator.gt, _mask, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_extend(operator.and_, _mask, lambda builder, a, b: builder.and_(a, b))
_extend(operator.or_, _mask, lambda builder, a, b: builder.or_(a, b))
_extend(math.sqrt, _lanes, lambda builder, a: call(builder, "llvm.sqrt.v8f64", _DOUBLES, a))
_extend(np.floor, _lanes, lambda builder, a: call(builder, "llvm.floor.v8f64", _DOUBLES, a))
_extend(np.rint, _lanes, lambda builder, a: call(builder, "llvm.rint.v8f64", _DOUBLES, a))


@instruction
def spread(_: Any, number: Any) -> Any:
    """`number` in every lane."""
    return _lanes(number), lambda context, builder, _, args: _widen(
        context, builder, args[0], number
    )


@instruction
def by_axis(_: Any, vector: Any, axes: Any) -> Any:
    """x y x y x y x y if the tuple `axes` has two entries, and x y z z x y z z if three."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        result = _DOUBLES(ir.Undefined)
        for axis in range(len(axes)):
            result = builder.insert_element(
                result, builder.extract_value(args[0], axis), _INT(axis)
            )
        return _shuffle(builder, result, result, AXIS_OF_LANE[len(axes)])

    return _lanes(vector, axes), generate


@instruction
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where `mask` holds, and `no` in the others."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        choices = _widen(context, builder, args[1], yes), _widen(context, builder, args[2], no)
        return builder.select(args[0], *choices)

    return _lanes(mask, yes, no), generate


@instruction
def smallest(_: Any, values: Any) -> Any:
    """The minimum over the lanes, none of which may be NaN."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        least = args[0]
        for step in (4, 2, 1):
            other = _shuffle(builder, least, least, [lane ^ step for lane in range(WIDTH)])
            least = builder.select(builder.fcmp_ordered("<", other, least), other, least)
        return builder.extract_element(least, _INT(0))

    return types.float64(values), generate


@instruction
def total(_: Any, values: Any) -> Any:
    """The sum over the lanes, in a fixed order."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        sums = args[0]
        for step in (4, 2, 1):
            sums = builder.fadd(
                sums, _shuffle(builder, sums, sums, [lane ^ step for lane in range(WIDTH)])
            )
        return builder.extract_element(sums, _INT(0))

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

    return _mask(types.uint64), generate


@instruction
def store_lanes(_: Any, array: Any, start: Any, values: Any) -> Any:
    """Write eight consecutive elements of a flat array of doubles."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = address_of(context, builder, array, args[0], args[1], _DOUBLES)
        builder.store(args[2], address, align=8)

    return types.none(array, types.int64, _lanes), generate


@instruction
def lanes_at(_: Any, array: Any, start: Any) -> Any:
    """Eight consecutive elements of a flat array of doubles."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(
            address_of(context, builder, array, args[0], args[1], _DOUBLES), align=8
        )

    return _lanes(array, types.int64), generate


@instruction
def lanes_or(_: Any, array: Any, start: Any, missing: Any) -> Any:
    """As `lanes_at`, with the number `missing` in place of what lies past the end."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        size = context.make_array(array)(context, builder, args[0]).nitems
        there = _first(context, builder, builder.sub(size, args[1]))
        address = address_of(context, builder, array, args[0], args[1], _DOUBLES)
        others = _widen(context, builder, args[2], types.float64)
        return call(builder, "llvm.masked.load.v8f64.p0", _DOUBLES, address, _INT(8), there, others)

    return _lanes(array, types.int64, types.float64), generate


@instruction
def transposed(_: Any, rows: Any) -> Any:
    """Of a tuple of eight Lanes."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        found = [builder.extract_value(args[0], k) for k in range(WIDTH)]
        for bit in (1, 2, 4):  # swap that bit of the row's number with that of the lane's
            found = [
                _shuffle(
                    builder,
                    found[row & ~bit],
                    found[row | bit],
                    [lane & ~bit | row & bit | WIDTH * bool(lane & bit) for lane in range(WIDTH)],
                )
                for row in range(WIDTH)
            ]
        return context.make_tuple(builder, rows, found)

    return rows(rows), generate


@instruction
def keep_eight(_: Any, array: Any, start: Any, mask: Any, to: Any) -> Any:
    """Of eight elements from `start`, write those in `mask` from `to` on. It spoils eight there."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        item = context.get_value_type(array.dtype)
        source, target = (
            address_of(context, builder, array, args[0], args[k], item) for k in (1, 3)
        )
        if "+avx512f" in target_features():
            eight, name = ir.VectorType(item, WIDTH), "llvm.experimental.vector.compress.v8"
            source, target = (
                builder.bitcast(each, eight.as_pointer()) for each in (source, target)
            )
            operands = builder.load(source, align=4), args[2], eight(ir.Undefined)
            builder.store(
                call(builder, name + item.intrinsic_name, eight, *operands), target, align=4
            )
            return
        # Elsewhere LLVM would go through the stack, and wait there.
        bits = builder.zext(builder.bitcast(args[2], ir.IntType(WIDTH)), ir.IntType(64))
        for lane, value in enumerate(
            [builder.load(builder.gep(source, [_INT(k)])) for k in range(WIDTH)]
        ):
            place = builder.ctpop(builder.and_(bits, bits.type(2**lane - 1)))
            builder.store(value, builder.gep(target, [place]))

    return types.none(array, types.int64, _mask, types.int64), generate


def _first(context: Any, builder: Any, count: Any) -> Any:
    numbers = _DOUBLES([float(lane) for lane in range(WIDTH)])
    return builder.fcmp_ordered("<", numbers, _widen(context, builder, count, types.int64))


@instruction
def first_lanes(_: Any, count: Any) -> Any:
    """A mask of the first `count` lanes."""
    return _mask(types.int64), lambda context, builder, _, args: _first(context, builder, args[0])


@instruction
def count_of(_: Any, mask: Any) -> Any:
    """In how many lanes `mask` holds."""

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.zext(
            builder.ctpop(builder.bitcast(args[0], ir.IntType(WIDTH))), ir.IntType(64)
        )

    return types.int64(mask), generate


@instruction
def gather(_: Any, values: Any, rows: Any, start: Any) -> Any:
    """`values[rows[start:start + 8]]`, for flat arrays of doubles and of uint32."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        result = ir.Constant(_DOUBLES, ir.Undefined)
        for lane, row in enumerate(_eight_rows(context, builder, rows, args[1], args[2])):
            value = builder.load(
                address_of(context, builder, values, args[0], row, ir.DoubleType())
            )
            result = builder.insert_element(result, value, _INT(lane))
        return result

    return _lanes(values, rows, types.int64), generate


@instruction
def gather_columns(_: Any, table: Any, stride: Any, column: Any, rows: Any, start: Any) -> Any:
    """Four columns from `column` on, of the rows `rows[start:start + 8]`, as four Lanes.

    `table` holds doubles, `stride` to a row. Loading whole rows and transposing them in registers
    is several times faster than the processor's own gather instruction.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        quad = ir.VectorType(ir.DoubleType(), 4)
        loaded = []
        for row in _eight_rows(context, builder, rows, args[3], args[4]):
            index = builder.add(builder.mul(row, args[1]), args[2])
            loaded.append(
                builder.load(address_of(context, builder, table, args[0], index, quad), align=8)
            )
        a, b, c, d = (
            _shuffle(builder, loaded[k], loaded[k + 2], [*range(8)]) for k in (0, 1, 4, 5)
        )
        columns = []
        for halves in ([0, 1, 4, 5, 8, 9, 12, 13], [2, 3, 6, 7, 10, 11, 14, 15]):
            for pairs in ([0, 8, 2, 10, 4, 12, 6, 14], [1, 9, 3, 11, 5, 13, 7, 15]):
                low, high = _shuffle(builder, a, b, pairs), _shuffle(builder, c, d, pairs)
                columns.append(_shuffle(builder, low, high, halves))
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(_lanes, 4)(table, types.int64, types.int64, rows, types.int64), generate


def _eight_rows(context: Any, builder: Any, kind: Any, rows: Any, start: Any) -> list[Any]:
    first = address_of(context, builder, kind, rows, start, _INT)
    indices = (builder.load(builder.gep(first, [_INT(lane)])) for lane in range(WIDTH))
    return [builder.zext(index, ir.IntType(64)) for index in indices]


@instruction
def as_lanes(_: Any, rows: Any, start: Any) -> Any:
    """Eight consecutive elements of a flat array of 31-bit integers, as doubles."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = address_of(context, builder, rows, args[0], args[1], ir.VectorType(_INT, WIDTH))
        return builder.sitofp(builder.load(address, align=4), _DOUBLES)

    return _lanes(rows, types.int64), generate


@instruction
def matches(_: Any, rows: Any, start: Any, row: Any) -> Any:
    """An integer whose bit k says if `rows[start + k] == row`, for sixteen 32-bit integers."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        sixteen = ir.VectorType(_INT, 16)
        block = builder.load(address_of(context, builder, rows, args[0], args[1], sixteen), align=4)
        one = builder.insert_element(sixteen(ir.Undefined), builder.trunc(args[2], _INT), _INT(0))
        same = builder.icmp_unsigned("==", block, _shuffle(builder, one, one, [0] * 16))
        return builder.zext(builder.bitcast(same, ir.IntType(16)), ir.IntType(64))

    return types.uint64(rows, types.int64, types.int64), generate


@instruction
def store_four(_: Any, array: Any, index: Any, values: Any) -> Any:
    """Write four doubles at once. `gather_columns` would have to wait for four single writes."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        quad = ir.VectorType(ir.DoubleType(), 4)(ir.Undefined)
        for lane in range(4):
            quad = builder.insert_element(quad, builder.extract_value(args[2], lane), _INT(lane))
        builder.store(
            quad, address_of(context, builder, array, args[0], args[1], quad.type), align=8
        )

    return types.none(array, types.int64, types.UniTuple(types.float64, 4)), generate


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that no row straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)
