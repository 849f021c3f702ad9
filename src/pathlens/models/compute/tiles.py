"""Move large arrays through the cache: fetch ahead, and turn samples' rows into lanes a square at a time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pathlens.models.compute.lanes import CACHE_LINE, element_type

TILE = 8
"""It divides every width of lanes."""
STRETCH = 1024
"""Rows are read so many numbers at a time: enough for memory to stream them, while their lanes stay in the cache."""
_AHEAD = 128
"""The processor is asked for the numbers so far along each row."""


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Riffling the first half with the second, log2(`TILE`) times."""
    half, places = TILE // 2, ir.VectorType(ir.IntType(32), TILE)
    riffles = [places([start + at // 2 + at % 2 * TILE for at in range(TILE)]) for start in (0, half)]
    for _ in range(TILE.bit_length() - 1):
        vectors = [
            builder.shuffle_vector(vectors[at], vectors[at + half], each) for at in range(half) for each in riffles
        ]
    return vectors


def _prefetch(builder: Any, address: Any) -> None:
    word = ir.IntType(32)
    prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), word(0), word(3), word(1)])


@intrinsic
def prefetch(typer: Any, array: Any, index: Any) -> Any:
    """``prefetch(array, index)``: start to fetch an element that is needed soon. Any index is harmless."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        element = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        for offset in range(0, context.get_abi_sizeof(element.type.pointee), CACHE_LINE):
            _prefetch(builder, builder.gep(builder.bitcast(element, cgutils.voidptr_t), [cgutils.intp_t(offset)]))

    return types.none(array, types.intp), emit


@intrinsic
def store_tile(typer: Any, array: Any, first: Any, lane: Any, x: Any, rows: Any) -> Any:
    """``store_tile(array, first, lane, x, rows)``: for i and j below `TILE`, set lane ``lane + j`` of
    ``array[first + i]`` to ``x[rows[lane + j], first + i]``. Past the end of ``rows``, the last one is repeated.
    """
    kind = element_type(array)
    if (array.layout, x.layout, rows.layout, x.dtype, rows.dtype) != ("C", "C", "C", kind.scalar, types.intp):
        raise TypeError("Tiles are taken from contiguous arrays of the lanes' own type.")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target, source, chosen = (
            context.make_array(signature.args[at])(context, builder, args[at]) for at in (0, 3, 4)
        )
        scalar, number = context.get_value_type(kind.scalar), cgutils.intp_t
        vector, last = ir.VectorType(scalar, TILE).as_pointer(), builder.sub(chosen.nitems, number(1))
        vectors = []
        for at in range(TILE):
            place = builder.add(args[2], number(at))
            row = builder.load(
                builder.gep(chosen.data, [builder.select(builder.icmp_signed("<", place, last), place, last)])
            )
            start = builder.gep(
                source.data, [builder.add(builder.mul(row, builder.extract_value(source.shape, 1)), args[1])]
            )
            vectors.append(builder.load(builder.bitcast(start, vector), align=4))
            _prefetch(builder, builder.gep(start, [number(_AHEAD)]))
        corner = builder.add(builder.mul(args[1], number(kind.width)), args[2])
        start = builder.gep(builder.bitcast(target.data, scalar.as_pointer()), [corner])
        for at, lanes in enumerate(_transposed(builder, vectors)):
            builder.store(lanes, builder.bitcast(builder.gep(start, [number(at * kind.width)]), vector), align=4)

    return types.none(array, types.intp, types.intp, x, rows), emit
