"""Single machine instructions that numba does not offer, for use in kernels."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_INT = ir.IntType(32)


def instruction(typer: Callable[..., Any]) -> Any:
    return intrinsic(typer)


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(function, arguments)


def address_of(context: Any, builder: Any, kind: Any, array: Any, index: Any, pointee: Any) -> Any:
    """The address of an element of a contiguous array, counted as if it were flat."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


@instruction
def first_set(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit; 64 if there is none."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.cttz(
        args[0], ir.IntType(1)(0)
    )


@instruction
def last_set(_: Any, bits: Any) -> Any:
    """The position of the highest set bit; -1 if there is none."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.sub(
        ir.IntType(64)(63), builder.ctlz(args[0], ir.IntType(1)(0))
    )


@instruction
def element(_: Any, array: Any, index: Any) -> Any:
    """An element of a contiguous array of doubles, counted as if it were flat."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(address_of(context, builder, array, args[0], args[1], ir.DoubleType()))

    return types.float64(array, types.int64), generate


@instruction
def eight_at(_: Any, array: Any, start: Any) -> Any:
    """Eight consecutive elements of a flat array, as a tuple.

    A load may have to wait until the addresses of all earlier stores are known. A loop that stores
    at addresses which it loads is faster if it loads eight of them first.
    """
    kind = types.UniTuple(array.dtype, 8)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointee = context.get_value_type(array.dtype)
        first = address_of(context, builder, array, args[0], args[1], pointee)
        values = [builder.load(builder.gep(first, [_INT(k)])) for k in range(8)]
        return context.make_tuple(builder, kind, values)

    return kind(array, types.int64), generate


@instruction
def pick(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, kept free of a branch that could not be predicted."""
    kind = types.float64 if types.float64 in (yes, no) else types.int64

    def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return kind(types.boolean, kind, kind), generate


@instruction
def signed(_: Any, number: Any) -> Any:
    """`number` as an int64. numba makes a float of a sum of signed and unsigned integers."""
    return types.int64(number), lambda context, builder, _, args: context.cast(
        builder, args[0], number, types.int64
    )


@instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load an element of a contiguous array, counted as if flat. Any index is safe.

    It goes to the second-level cache, which can have far more loads under way than the first.
    """

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = address_of(context, builder, array, args[0], args[1], ir.IntType(8))
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(2), _INT(1))

    return types.none(array, types.int64), generate


@instruction
def store_release(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write an int64 for other threads, after all that this one has written before."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = address_of(context, builder, array, args[0], args[1], ir.IntType(64))
        builder.store_atomic(args[2], address, "release", 8)

    return types.none(array, types.int64, types.int64), generate


@instruction
def load_acquire(_: Any, array: Any, index: Any) -> Any:
    """Read what `store_release` wrote, before all that this thread reads later."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = address_of(context, builder, array, args[0], args[1], ir.IntType(64))
        return builder.load_atomic(address, "acquire", 8)

    return types.int64(array, types.int64), generate


@instruction
def add_atomically(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Add to an int64 that other threads add to as well. Their order cannot change the sum."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = address_of(context, builder, array, args[0], args[1], ir.IntType(64))
        builder.atomic_rmw("add", address, args[2], "monotonic")

    return types.none(array, types.int64, types.int64), generate


@instruction
def exchange(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write an int64 and return the one before it, with no other thread coming in between."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = address_of(context, builder, array, args[0], args[1], ir.IntType(64))
        return builder.atomic_rmw("xchg", address, args[2], "monotonic")

    return types.int64(array, types.int64, types.int64), generate
