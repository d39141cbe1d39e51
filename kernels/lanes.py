"""Eight floats that kernels add and multiply as one value.

numba vectorises neither recursions nor `exp`. `Lanes` is LLVM's portable vector type, so it
becomes one AVX-512 register, two AVX2 registers or four NEON ones, with the same result on each.
A float may stand wherever lanes do.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
Lanes = Any  # exists in compiled code only

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_FRACTION_BITS = 52
_EXPONENT_BIAS = 1023


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_compiled: Callable[[Any], Callable[..., Any]] = intrinsic
_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Call `emit(builder, *arguments)` with each float argument repeated in every lane."""

    def widen(builder: Any, value: Any) -> Any:
        if value.type == _FLOATS:
            return value
        first = builder.insert_element(_FLOATS(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return lambda _, builder, __, values: emit(builder, *(widen(builder, v) for v in values))


def _define_operator(symbols: list[Any], instruction: str) -> None:
    operands = [(_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)]
    lower = _lowering(lambda builder, a, b: getattr(builder, instruction)(a, b))
    for symbol in symbols:
        type_callable(symbol)(lambda _: lambda a, b: _lanes if (a, b) in operands else None)
        for pair in operands:
            lower_builtin(symbol, *pair)(lower)


_define_operator([operator.add, operator.iadd], "fadd")
_define_operator([operator.sub, operator.isub], "fsub")
_define_operator([operator.mul, operator.imul], "fmul")
_define_operator([operator.truediv], "fdiv")


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
    return builder.call(function, values)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1]) if kind.ndim > 1 else [values[1]]
    item = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(item, _FLOATS.as_pointer())


def _index(array: Any) -> Any:
    assert array.layout == "C"
    return types.UniTuple(types.intp, array.ndim) if array.ndim > 1 else types.intp


@_compiled
def load(_: Any, array: Any, index: Any) -> Any:
    """The eight items that start at `index`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8, typ=_FLOATS)

    return _lanes(array, _index(array)), lower


@_compiled
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write the eight items that start at `index`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, _index(array), _lanes), lower


@_compiled
def registers(_: Any, count: Any) -> Any:
    """Lanes to index, unset. They stay in registers if `count` and the indices are constants."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.alloca(_FLOATS, size=values[0])

    return types.CPointer(_lanes)(types.intp), lower


@_compiled
def add_products(_: Any, sums: Any, factors: Any, indices: Any) -> Any:
    """sums[j * len(indices) + k] += factors[j] * factors[k] for k <= j, with no loop."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def item(pointer: Any, index: int) -> Any:
            return builder.gep(pointer, [ir.IntType(64)(index)])

        loaded = [builder.load(item(values[1], j)) for j in range(len(indices))]
        for j, left in enumerate(loaded):
            for k, right in enumerate(loaded[: j + 1]):
                place = item(values[0], j * len(indices) + k)
                builder.store(_llvm(builder, "fma", left, right, builder.load(place)), place)

    return types.void(sums, factors, indices), lower


@_compiled
def repeat(_: Any, x: Any) -> Any:
    """x in every lane."""
    return _lanes(types.float64), _lowering(lambda builder, x: x)


@_compiled
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    return _lanes(a, b, c), _lowering(lambda builder, *abc: _llvm(builder, "fma", *abc))


@_compiled
def if_greater(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` where a > b, else `no`."""

    def emit(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), yes, no)

    return _lanes(a, b, yes, no), _lowering(emit)


@_compiled
def total(_: Any, x: Any) -> Any:
    """The sum of the lanes, taken in pairs."""

    def emit(builder: Any, x: Any) -> Any:
        terms = [builder.extract_element(x, ir.IntType(32)(lane)) for lane in range(WIDTH)]
        while (half := len(terms) // 2) > 0:
            terms = [builder.fadd(a, b) for a, b in zip(terms[:half], terms[half:], strict=True)]
        return terms[0]

    return types.float64(x), _lowering(emit)


# Adding this to a float rounds it to a whole number, which then sits in its lowest bits.
ROUNDER = 1.5 * 2.0**_FRACTION_BITS


@_compiled
def power_of_two(_: Any, rounded: Any) -> Any:
    """2 ** k, given k + ROUNDER, for k in the range of normal floats."""

    def emit(builder: Any, rounded: Any) -> Any:
        biased = builder.add(builder.bitcast(rounded, _BITS), _BITS([_EXPONENT_BIAS] * WIDTH))
        return builder.bitcast(builder.shl(biased, _BITS([_FRACTION_BITS] * WIDTH)), _FLOATS)

    return _lanes(rounded), _lowering(emit)


@_compiled
def mantissa(_: Any, x: Any) -> Any:
    """m in [1, 2) with x = m * 2 ** k, for positive normal x."""

    def emit(builder: Any, x: Any) -> Any:
        fraction = builder.and_(builder.bitcast(x, _BITS), _BITS([2**_FRACTION_BITS - 1] * WIDTH))
        one = _BITS([_EXPONENT_BIAS << _FRACTION_BITS] * WIDTH)
        return builder.bitcast(builder.or_(fraction, one), _FLOATS)

    return _lanes(x), _lowering(emit)


@_compiled
def exponent(_: Any, x: Any) -> Any:
    """k with x = m * 2 ** k and m in [1, 2), for positive normal x."""

    def emit(builder: Any, x: Any) -> Any:
        biased = builder.lshr(builder.bitcast(x, _BITS), _BITS([_FRACTION_BITS] * WIDTH))
        rounded = builder.or_(biased, builder.bitcast(_FLOATS([ROUNDER] * WIDTH), _BITS))
        offset = _FLOATS([ROUNDER + _EXPONENT_BIAS] * WIDTH)
        return builder.fsub(builder.bitcast(rounded, _FLOATS), offset)

    return _lanes(x), _lowering(emit)
