"""A row of 32 floats as one value in numba code, which the processor keeps in vector registers.

numba vectorises a loop over a short row poorly: it checks for overlap and goes through memory on
every pass. These few operations make such loops about three times faster.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # its annotations count `typing` as a caller's argument

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_CACHE_LINE = 64


def zeros(rows: int) -> np.ndarray:
    """A [rows, LANES] array for `load` and `store`, with no row across an extra cache line."""
    room = np.zeros(rows * LANES + _CACHE_LINE, np.float32)
    skip = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[skip : skip + rows * LANES].reshape(rows, LANES)


class _Row(types.Type):
    pass


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row_type: _Row) -> None:
        super().__init__(manager, row_type, _VECTOR)


_ROW = _Row("row of lanes")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [values[1]])


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """One row of an array from `zeros`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _ROW(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """Writes one row of an array from `zeros`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, types.intp, _ROW), emit


@intrinsic
def prefetch(typing: Any, array: Any, row: Any) -> Any:
    """Starts bringing the first 128 bytes of any matrix's row into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [byte], shape)
        rows = context.make_array(signature.args[0])(context, builder, values[0])
        skip = builder.mul(values[1], builder.extract_value(rows.strides, 0))
        start = builder.gep(builder.bitcast(rows.data, byte), [skip])
        for offset in range(0, 4 * LANES, _CACHE_LINE):
            builder.call(fetch, [builder.gep(start, [flag(offset)]), flag(0), flag(3), flag(1)])

    return types.void(array, types.intp), emit


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    """The sum of two rows."""
    return _ROW(_ROW, _ROW), lambda _, builder, __, rows: builder.fadd(*rows, flags=["contract"])


@intrinsic
def multiply(typing: Any, left: Any, right: Any) -> Any:
    """The product of two rows, lane by lane."""
    return _ROW(_ROW, _ROW), lambda _, builder, __, rows: builder.fmul(*rows, flags=["contract"])


@intrinsic
def maximum(typing: Any, left: Any, right: Any) -> Any:
    """The larger of two rows, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, rows: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *rows), *rows)

    return _ROW(_ROW, _ROW), emit


@intrinsic
def filled(typing: Any, value: Any) -> Any:
    """A row with the same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _ROW(types.float32), emit
