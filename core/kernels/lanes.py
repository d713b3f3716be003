"""`Lanes`: a fixed number of floats that kernels treat as one, held in vector registers.

Arithmetic, comparisons, `abs`, `min`, `max` and `math.sqrt` work lane by lane, and a plain number
stands for itself in every lane. So a formula written for floats runs on `Lanes` unchanged, and is
vectorised by construction, on any processor.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any  # These exist only inside kernels, where numba infers the types.
Flags: TypeAlias = Any

_CHOSEN_FEATURES = vars(config)["CPU_FEATURES"]
_FEATURES = get_host_cpu_features() if _CHOSEN_FEATURES is None else _CHOSEN_FEATURES
# Four registers' worth: enough independent work to hide the latency of a cell's arithmetic.
LANES = 32 if "+avx512f" in _FEATURES else 16

_INDEX = ir.IntType(32)
VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _VectorType(types.Type):
    def __init__(self, name: str, element: Any) -> None:
        self.layout = ir.VectorType(element, LANES)
        super().__init__(name)


lanes_type = _VectorType("Lanes", ir.DoubleType())
_flags_type = _VectorType("Flags", ir.IntType(1))
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.layout))


def shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    order = list(order)
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(order))(order))


def widen(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, _VectorType):
        return value
    number = context.cast(builder, value, kind, types.float64)
    vector = builder.insert_element(VECTOR(ir.Undefined), number, _INDEX(0))
    return shuffle(builder, vector, vector, [0] * LANES)


def _llvm(name: str) -> Callable[[Any, Any], Any]:
    def emit(builder: Any, value: Any) -> Any:
        kind = ir.FunctionType(VECTOR, [VECTOR])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
        return builder.call(function, [value])

    return emit


def _define(function: Any, result: Any, emit: Callable[..., Any], arity: int = 2) -> None:
    """Teach numba `function` on lanes, or on a mixture of lanes and numbers."""

    def infer(*operands: Any) -> Any:
        return result if any(isinstance(kind, _VectorType) for kind in operands) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(signature.args, values, strict=True)
        return emit(builder, *(widen(context, builder, *operand) for operand in operands))

    typers: list[Any] = [
        lambda a: infer(a),
        lambda a, b: infer(a, b),
        lambda a, b, c: infer(a, b, c),
    ]
    type_callable(function)(lambda context: typers[arity - 1])
    for position in range(arity):
        before, after = [types.Number] * position, [types.Any] * (arity - position - 1)
        lower_builtin(function, *before, _VectorType, *after)(lower)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


def where(condition: Flags, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return chosen if condition else otherwise


def multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """Fused where the processor can. Operators never are, so they round as floats do."""
    return a * b + c


def times_power_of_two(value: Lanes, rounded: Lanes) -> Lanes:
    """value · 2ᵏ, where `rounded` is k + 1.5 · 2⁵². The result must be a normal number."""
    return math.ldexp(value, int(rounded - 1.5 * 2.0**52))


def least(values: Lanes) -> float:
    """The smallest lane."""
    return float(min(values))


def greatest(values: Lanes) -> float:
    """The largest lane."""
    return float(max(values))


def bits(flags: Flags) -> int:
    """The flags as an integer, lane 0 lowest."""
    return sum(int(flag) << lane for lane, flag in enumerate(flags))


def _across(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, values: Any) -> Any:
        while (size := values.type.count) > 1:
            low = shuffle(builder, values, values, range(size // 2))
            high = shuffle(builder, values, values, range(size // 2, size))
            values = _extreme(symbol)(builder, low, high)
        return builder.extract_element(values, _INDEX(0))

    return emit


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])


def _add_to_exponent(builder: Any, value: Any, rounded: Any) -> Any:
    words = ir.VectorType(ir.IntType(64), LANES)
    exponent = builder.shl(builder.bitcast(rounded, words), words([52] * LANES))
    return builder.bitcast(builder.add(builder.bitcast(value, words), exponent), VECTOR)


def _pack_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


_define(operator.add, lanes_type, lambda builder, a, b: builder.fadd(a, b))
_define(operator.sub, lanes_type, lambda builder, a, b: builder.fsub(a, b))
_define(operator.mul, lanes_type, lambda builder, a, b: builder.fmul(a, b))
_define(operator.truediv, lanes_type, lambda builder, a, b: builder.fdiv(a, b))
_define(multiply_add, lanes_type, _multiply_add, arity=3)
_define(times_power_of_two, lanes_type, _add_to_exponent)
_define(operator.lt, _flags_type, _comparison("<"))
_define(operator.le, _flags_type, _comparison("<="))
_define(operator.and_, _flags_type, lambda builder, a, b: builder.and_(a, b))
_define(min, lanes_type, _extreme("<"))
_define(max, lanes_type, _extreme(">"))
_define(abs, lanes_type, _llvm("fabs"), arity=1)
_define(math.sqrt, lanes_type, _llvm("sqrt"), arity=1)
_define(where, lanes_type, lambda builder, flags, a, b: builder.select(flags, a, b), arity=3)
_define(least, types.float64, _across("<"), arity=1)
_define(greatest, types.float64, _across(">"), arity=1)
_define(bits, types.int64, _pack_bits, arity=1)
