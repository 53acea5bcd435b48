"""Explicit SIMD for Numba: a vector of LANES floats, with arithmetic, loads and stores.

Left to vectorise the solver's loops by itself, Numba runs out of registers and is under half as
fast, and it cannot skip a move for some squares only. LLVM compiles these operations to whatever
the processor has (AVX-512, AVX2, SSE or NEON). They work only inside compiled functions.

Numba's cache notices changes to a kernel's own file alone: after editing this one, delete the
`*.nbi` files in `__pycache__`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

LANES = 16 if "+avx512f" in (config.CPU_FEATURES or get_host_cpu_features()) else 8
"""Numba keeps compiled code apart by these same features."""

_INT = ir.IntType(32)


class Vector(types.Type):  # type: ignore[misc]
    """Numba's type for LANES floats."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    """Widen a vector of float32, or repeat a number in every lane."""
    vector = context.get_value_type(target)
    if isinstance(source, Vector):
        return value if source == target else builder.fpext(value, vector)
    number = context.cast(builder, value, source, target.dtype)
    first = builder.insert_element(vector(ir.Undefined), number, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


def _lanewise(emit: Callable[..., Any], *operands: Any) -> Any:
    """An intrinsic's signature and code, for vectors and numbers. It has the widest vector type."""
    result = Vector(max(each.dtype for each in operands if isinstance(each, Vector)))

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pairs = zip(values, operands, strict=True)
        return emit(builder, *(_convert(context, builder, *pair, result) for pair in pairs))

    return result(*operands), generate


def _define(function: Callable[..., Any], instruction: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        # Multiplications and additions may fuse, but are never reordered.
        return getattr(builder, instruction)(left, right, flags=("contract",))

    apply = intrinsic(lambda _, left, right: _lanewise(emit, left, right))

    @overload(function, strict=False)
    def _(left: Any, right: Any) -> Any:
        if isinstance(left, Vector) or isinstance(right, Vector):
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _select(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)


@intrinsic
def if_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(left > right, then, otherwise)`."""
    return _lanewise(_select, left, right, then, otherwise)


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    """`np.maximum(left, right)`, where neither is NaN."""
    return _lanewise(lambda builder, a, b: _select(builder, a, b, a, b), left, right)


@intrinsic
def filled(_: Any, table: Any, number: Any) -> Any:
    """A vector of the table's float type, with the number in every lane."""
    result = Vector(table.dtype)

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _convert(context, builder, values[1], number, result)

    return result(table, number), generate


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """The maximum over the lanes."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        best, *others = (builder.extract_element(values[0], _INT(i)) for i in range(LANES))
        for lane in others:
            best = _select(builder, lane, best, lane, best)
        return best

    return vector.dtype(vector), generate


@intrinsic
def union(_: Any, vector: Any) -> Any:
    """The bitwise OR of the lanes, which hold whole numbers."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        integers = ir.VectorType(_INT, LANES)
        name = f"llvm.vector.reduce.or.v{LANES}i32"
        reduce = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_INT, [integers]), name
        )
        return builder.call(reduce, [builder.fptosi(values[0], integers)])

    return types.int32(vector), generate


def _address(context: Any, builder: Any, table: Any, values: Any) -> Any:
    array = context.make_array(table)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, table, array, values[1:3])
    return builder.bitcast(first, context.get_value_type(Vector(table.dtype)).as_pointer())


@intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + LANES]` of a C-contiguous table. Bounds are not checked."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, table, values), align=4)

    if table.layout != "C":
        return None
    return Vector(table.dtype)(table, types.intp, types.intp), generate


@intrinsic
def store(_: Any, table: Any, row: Any, column: Any, vector: Any) -> Any:
    """The inverse of `load`. It rounds float64 for a table of float32."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address, value = _address(context, builder, table, values), values[3]
        if vector.dtype != table.dtype:
            value = builder.fptrunc(value, context.get_value_type(Vector(table.dtype)))
        builder.store(value, address, align=4)

    if table.layout != "C" or vector.dtype < table.dtype:
        return None
    return types.none(table, types.intp, types.intp, vector), generate


@intrinsic
def prefetch(_: Any, table: Any, row: Any, column: Any) -> Any:
    """Start to bring an entry into the processor's cache, without waiting for it."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, table, values), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # To read, and keep, data.

    return types.none(table, types.intp, types.intp), generate
