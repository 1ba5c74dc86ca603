"""A hint to the processor, so that the cache misses of several successors overlap."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from astar_planner.kernels.compiler import INLINE_OPTIONS
from astar_planner.model.arrays import Array


def prefetch(array: Array, byte_offset: int) -> None:
    """Start loading that byte's cache line. It has no other effect, even out of bounds."""


@overload(prefetch, jit_options=INLINE_OPTIONS, strict=False)
def _compiled(array: Any, byte_offset: Any) -> Any:
    return lambda array, byte_offset: _prefetch_instruction(array, byte_offset)


@intrinsic
def _prefetch_instruction(_typing: Any, array_type: Any, _offset_type: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array_type)(context, builder, arguments[0]).data
        address = cgutils.pointer_add(builder, data, arguments[1], cgutils.voidptr_t)
        options = [cgutils.int32_t(value) for value in (0, 3, 1)]  # read, keep near, data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *options)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch")
        builder.call(function, [address, *options])

    return types.void(array_type, types.intp), generate
