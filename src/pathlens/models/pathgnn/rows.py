"""A row is the eight features of one node for a vector of patients: one value of `WIDTH` times `PATIENTS` lanes.

A part is one feature of a row. Parts are numbered through an array, so that part ``8 * i + k`` is feature k of
row i. Elementwise steps work on whole rows, and `broadcast` and `row_sum` go between rows and parts.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pathlens.models.compute.jit import inline
from pathlens.models.compute.lanes import LaneArray, Lanes, LanesType, element_type, full, load, repeat, store
from pathlens.models.pathgnn.architecture import WIDTH
from pathlens.values.arrays import Floats, Ints

PATIENTS = 16
_CHUNK = 16
"""So many rows of three arrays stay in the nearest cache."""


def _shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes)))


def _pointer(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, context.get_value_type(kind).as_pointer()), [index])


@intrinsic
def part(typer: Any, rows: Any, index: Any) -> Any:
    """``part(rows, index)``."""
    kind = LanesType(element_type(rows).scalar, PATIENTS)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args, kind), align=4)

    return kind(rows, index), emit


@intrinsic
def set_part(typer: Any, rows: Any, index: Any, value: Any) -> Any:
    """``set_part(rows, index, value)``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args, value), align=4)

    return types.none(rows, index, value), emit


@intrinsic
def broadcast(typer: Any, value: Any) -> Any:
    """``broadcast(part)``: a row with that part as every feature. A row stays as it is."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], args[0], [lane % value.width for lane in range(WIDTH * PATIENTS)])

    return LanesType(value.scalar, WIDTH * PATIENTS)(value), emit


@intrinsic
def row_sum(typer: Any, row: Any) -> Any:
    """``row_sum(row)``: the sum of its parts."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        while (size := value.type.count) > PATIENTS:
            low, high = (_shuffle(builder, value, value, range(first, first + size // 2)) for first in (0, size // 2))
            value = builder.fadd(low, high, flags=["contract"])
        return value

    return LanesType(row.scalar, PATIENTS)(row), emit


@intrinsic
def weights(typer: Any, parameters: Any, index: Any) -> Any:
    """``weights(parameters, index)``: a row whose feature k is ``parameters[8 * index + k]`` for every patient."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        eight = types.UniTuple(parameters.dtype, WIDTH)
        values = builder.load(_pointer(context, builder, signature, args, eight), align=4)
        parts = [repeat(builder, builder.extract_value(values, feature), PATIENTS) for feature in range(WIDTH)]
        while len(parts) > 1:
            lanes = range(2 * parts[0].type.count)
            parts = [_shuffle(builder, parts[first], parts[first + 1], lanes) for first in range(0, len(parts), 2)]
        return parts[0]

    return LanesType(parameters.dtype, WIDTH * PATIENTS)(parameters, index), emit


@inline
def dense(parameters: Floats, at: int, inputs: LaneArray, first: int, count: int) -> Lanes:
    """The ``count`` parts from row ``first`` of the inputs, times the matrix in the parameter rows from ``at``."""
    row = full(inputs, 0.0)
    for index in range(count):
        row += weights(parameters, at + index) * broadcast(part(inputs, first * WIDTH + index))
    return row


@inline
def dense_back(
    parameters: Floats, at: int, inputs: LaneArray, count: int, of_outputs: LaneArray, rows: int,
    gradients: LaneArray, of_inputs: LaneArray,
) -> None:  # fmt: skip
    """Back through `dense` on the first ``rows`` rows: add to the matrix's ``gradients`` and to ``of_inputs``."""
    for first in range(0, rows, _CHUNK):
        last = min(first + _CHUNK, rows)
        for row in range(first, last):
            of_output = load(of_outputs, row)
            for index in range(count):
                here = row * WIDTH + index
                set_part(of_inputs, here, part(of_inputs, here) + row_sum(weights(parameters, at + index) * of_output))
        for index in range(count):
            gradient = load(gradients, at + index)
            for row in range(first, last):
                gradient += load(of_outputs, row) * broadcast(part(inputs, row * WIDTH + index))
            store(gradients, at + index, gradient)


@inline
def summed(starts: Ints, ends: Ints, node: int, values: LaneArray) -> Lanes:
    """The sum of the ``values`` at the other ``ends`` of a node's edges."""
    total = full(values, 0.0)
    for edge in range(starts[node], starts[node + 1]):
        total += load(values, ends[edge])
    return total
