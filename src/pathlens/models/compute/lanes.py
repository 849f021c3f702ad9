"""A vector of samples as one numba value, so that kernels read like the equations that they compute.

An array made by `lane_array` has a fixed number of lanes in its dtype. In compiled code, `load` gives one
element as a value on which arithmetic works lane by lane, with scalars broadcast, and LLVM keeps it in SIMD
registers. Loops over samples left to the auto-vectoriser are too short to repay their set-up.
"""

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

from pathlens.models.compute.jit import inline
from pathlens.values.arrays import Floats

if TYPE_CHECKING:
    Lanes = Any
else:
    Lanes = object
LaneArray = NDArray[np.void]

CACHE_LINE = 64


def lane_array(shape: int | tuple[int, ...], width: int, dtype: DTypeLike) -> LaneArray:
    """Zeros, ``width`` to an element, aligned to a cache line."""
    element = np.dtype([("lanes", dtype, (width,))])
    size = int(np.prod(shape)) * element.itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(element).reshape(shape)


def scalars(array: LaneArray) -> Floats:
    """A view of a lane array with the lanes as its last axis."""
    return array["lanes"]


class LanesType(types.Type):
    def __init__(self, scalar: types.Float, width: int) -> None:
        self.scalar, self.width = scalar, width
        super().__init__(f"Lanes({scalar} x {width})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.scalar).get_value_type(), kind.width))


def element_type(array: types.Array) -> LanesType:
    field = array.dtype.typeof("lanes")
    return LanesType(field.dtype, field.shape[0])


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    if array.ndim != 1 or array.layout != "C":
        raise TypeError("Lanes are loaded from and stored in contiguous arrays of one dimension.")
    data = context.make_array(array)(context, builder, args[0]).data
    vectors = builder.bitcast(data, context.get_value_type(element_type(array)).as_pointer())
    return builder.gep(vectors, [context.cast(builder, args[1], signature.args[1], types.intp)])


def _broadcast(context: Any, builder: Any, value: Any, given: types.Type, kind: LanesType) -> Any:
    if isinstance(given, LanesType):
        return value
    return repeat(builder, context.cast(builder, value, given, kind.scalar), kind.width)


def repeat(builder: Any, scalar: Any, width: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, width), ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), width), None))


def _call(builder: Any, name: str, kind: LanesType, result: Any, args: list[Any], **flags: Any) -> Any:
    prototype = ir.FunctionType(result, [arg.type for arg in args])
    full_name = f"llvm.{name}.v{kind.width}f{kind.scalar.bitwidth}"
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, full_name), args, **flags)


@intrinsic
def load(typer: Any, array: Any, index: Any) -> Any:
    """``load(array, index)``: one element's lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return element_type(array)(array, index), emit


@intrinsic
def store(typer: Any, array: Any, index: Any, value: Any) -> Any:
    """``store(array, index, value)``: set one element to lanes, or all its lanes to a scalar."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lanes = _broadcast(context, builder, args[2], value, element_type(array))
        builder.store(lanes, _address(context, builder, signature, args), align=4)

    return types.none(array, index, value), emit


@intrinsic
def full(typer: Any, array: Any, value: Any) -> Any:
    """``full(array, value)``: lanes like the array's, all holding a scalar."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _broadcast(context, builder, args[1], value, signature.return_type)

    return element_type(array)(array, value), emit


@intrinsic
def lane_numbers(typer: Any, array: Any) -> Any:
    """``lane_numbers(array)``: lanes like the array's that hold 0, 1, 2 and so on."""
    kind = element_type(array)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return ir.Constant(context.get_value_type(kind), [float(lane) for lane in range(kind.width)])

    return kind(array), emit


@intrinsic
def total(typer: Any, lanes: Any) -> Any:
    """``total(lanes)``: the sum over the lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scalar = context.get_value_type(lanes.scalar)
        return _call(builder, "vector.reduce.fadd", lanes, scalar, [scalar(-0.0), args[0]], fastmath=["reassoc"])

    return lanes.scalar(lanes), emit


@intrinsic
def where_less(typer: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """``where_less(left, right, then, otherwise)``, lane by lane. All but ``left`` may be scalars."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b, yes, no = (_broadcast(context, builder, *pair, left) for pair in zip(args, signature.args, strict=True))
        return builder.select(builder.fcmp_ordered("<", a, b), yes, no)

    return left(left, right, then, otherwise), emit


@intrinsic
def uniform(typer: Any, array: Any, key: Any) -> Any:
    """``uniform(array, key)``: lanes like the array's in [0, 1), each a hash of ``key`` plus its number."""
    kind = element_type(array)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(ir.IntType(32), kind.width)
        start = repeat(builder, context.cast(builder, args[1], key, types.uint32), kind.width)
        bits = builder.add(start, ir.Constant(words, list(range(kind.width))))
        # MurmurHash3's finaliser.
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            bits = builder.mul(builder.xor(bits, builder.lshr(bits, words(shift))), words(factor))
        floats = context.get_value_type(kind)
        return builder.fmul(builder.sitofp(builder.lshr(bits, words(8)), floats), floats(2.0**-24))

    return kind(array, key), emit


def _define_operator(operations: tuple[Callable[..., Any], ...], instruction: str) -> None:
    def typing(context: Any) -> Any:
        def result(left, right):  # type: ignore[no-untyped-def]
            kinds = {side for side in (left, right) if not isinstance(side, types.Number)}
            return kinds.pop() if len(kinds) == 1 and isinstance(next(iter(kinds)), LanesType) else None

        return result

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = signature.return_type
        sides = [_broadcast(context, builder, *pair, kind) for pair in zip(args, signature.args, strict=True)]
        return getattr(builder, instruction)(*sides, flags=["contract"])

    for operation in operations:
        type_callable(operation)(typing)
        for sides in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
            lower_builtin(operation, *sides)(emit)


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul, operator.imul), "fmul")
_define_operator((operator.truediv, operator.itruediv), "fdiv")


@intrinsic
def sqrt(typer: Any, lanes: Any) -> Any:
    """``sqrt(lanes)``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "sqrt", lanes, args[0].type, list(args))

    return lanes(lanes), emit


@intrinsic
def _exp_bounded(typer: Any, lanes: Any) -> Any:
    """e^x = 2^n e^r with |r| <= ln(2)/2, where e^r is a Taylor series as long as the precision needs."""
    bits = lanes.scalar.bitwidth
    mantissa, bias, terms = (23, 127, 7) if bits == 32 else (52, 1023, 13)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats = args[0].type
        words = ir.VectorType(ir.IntType(bits), lanes.width)
        # Adding this rounds to a whole number, and leaves that number in the low bits.
        rounder = floats(1.5 * 2.0**mantissa)
        shifted = builder.fadd(builder.fmul(args[0], floats(1 / math.log(2))), rounder)
        whole = builder.fsub(shifted, rounder)
        rest = _call(builder, "fmuladd", lanes, floats, [whole, floats(-math.log(2)), args[0]])
        series = floats(1 / math.factorial(terms - 1))
        for power in reversed(range(terms - 1)):
            series = _call(builder, "fmuladd", lanes, floats, [series, rest, floats(1 / math.factorial(power))])
        exponent = builder.shl(builder.add(builder.bitcast(shifted, words), words(bias)), words(mantissa))
        return builder.fmul(series, builder.bitcast(exponent, floats))

    return lanes(lanes), emit


@inline
def exp(x: Lanes) -> Lanes:
    """e^x, with x held within 60 of zero so that nothing overflows or goes subnormal."""
    return _exp_bounded(where_less(x, -60.0, -60.0, where_less(x, 60.0, x, 60.0)))


@inline
def sigmoid(x: Lanes) -> Lanes:
    return 1.0 / (1.0 + exp(0.0 - x))


@inline
def tanh(x: Lanes) -> Lanes:
    return 1.0 - 2.0 / (1.0 + exp(x + x))


@inline
def add_to(array: LaneArray, index: int, value: Lanes) -> None:
    store(array, index, load(array, index) + value)
