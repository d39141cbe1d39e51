"""Several floats that kernels add and multiply as one value.

numba vectorises neither recursions nor `exp`. `Lanes` is LLVM's portable vector type, so eight
lanes become one AVX-512 register, two AVX2 registers or four NEON ones, with the same result on
each. A float may stand wherever lanes do.
"""

import operator
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from hawkes_study.kernels.jit import cpu_features

WIDTH = 8  # of lanes that are summed in the end: the order of a sum must not depend on the CPU
NATIVE_WIDTH = 8 if "+avx512f" in cpu_features() else 4  # as many as fill a register
Lanes = Any  # exists in compiled code only

_FRACTION_BITS = 52
_EXPONENT_BIAS = 1023
_compiled: Callable[[Any], Callable[..., Any]] = intrinsic


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__(f"Lanes{width}")
        self.width = width


def _vector(kind: _LanesType) -> ir.VectorType:
    return ir.VectorType(ir.DoubleType(), kind.width)


register_model(_LanesType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _vector(kind))
)


def _lanes_among(*kinds: Any) -> Any:
    """The type of the lanes among these, or None unless the others are the same or floats."""
    lanes = set(kinds) - {types.float64}
    return lanes.pop() if [type(kind) for kind in lanes] == [_LanesType] else None


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Call `emit(builder, *arguments)` with each float argument repeated in every lane."""

    def lower(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = _vector(_lanes_among(signature.return_type, *signature.args))
        lane_zero = ir.VectorType(ir.IntType(32), floats.count)(None)

        def widen(value: Any) -> Any:
            first = builder.insert_element(floats(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, lane_zero)

        return emit(builder, *(v if v.type == floats else widen(v) for v in values))

    return lower


def _define_operator(symbols: list[Any], emit: Callable[..., Any]) -> None:
    for symbol in symbols:
        type_callable(symbol)(lambda _: lambda a, b: _lanes_among(a, b))
        for pair in [(_LanesType,) * 2, (_LanesType, types.float64), (types.float64, _LanesType)]:
            lower_builtin(symbol, *pair)(_lowering(emit))


_define_operator([operator.add, operator.iadd], ir.IRBuilder.fadd)
_define_operator([operator.sub, operator.isub], ir.IRBuilder.fsub)
_define_operator([operator.mul, operator.imul], ir.IRBuilder.fmul)
_define_operator([operator.truediv], ir.IRBuilder.fdiv)
type_callable(operator.neg)(lambda _: lambda a: _lanes_among(a))
lower_builtin(operator.neg, _LanesType)(_lowering(ir.IRBuilder.fneg))


def _fma(builder: Any, *values: Any) -> Any:
    floats = values[0].type
    kind, name = ir.FunctionType(floats, [floats] * 3), f"llvm.fma.v{floats.count}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _bits(builder: Any, x: Any) -> Any:
    return builder.bitcast(x, ir.VectorType(ir.IntType(64), x.type.count))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, floats: Any) -> Any:
    indices = cgutils.unpack_tuple(builder, index) if kind.ndim > 1 else [index]
    fields = context.make_array(kind)(context, builder, array)
    item = cgutils.get_item_pointer(context, builder, kind, fields, indices)
    return builder.bitcast(item, floats.as_pointer())


def _index(array: Any) -> Any:
    assert array.layout == "C"
    return types.UniTuple(types.intp, array.ndim) if array.ndim > 1 else types.intp


def of_width(width: int) -> tuple[Callable[..., Lanes], ...]:
    """The functions that make lanes of this width: `load`, `repeat` and `registers`."""
    lanes = _LanesType(width)
    floats = _vector(lanes)

    @_compiled
    def load(_: Any, array: Any, index: Any) -> Any:
        """The items that start at `index`."""

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _address(context, builder, array, values[0], values[1], floats)
            return builder.load(address, align=8, typ=floats)

        return lanes(array, _index(array)), lower

    @_compiled
    def repeat(_: Any, x: Any) -> Any:
        """x in every lane."""
        return lanes(types.float64), _lowering(lambda builder, x: x)

    @_compiled
    def registers(_: Any, count: Any) -> Any:
        """Lanes to index, unset.

        They stay in registers if `count` and the indices are constants, and no loop or branch
        comes before this call.
        """

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.alloca(floats, size=values[0])

        return types.CPointer(lanes)(types.intp), lower

    return load, repeat, registers


load, repeat, registers = of_width(WIDTH)
_, repeat_in_half, _ = of_width(WIDTH // 2)


@_compiled
def load_like(_: Any, lanes: Any, array: Any, index: Any) -> Any:
    """As many items from `index` as `lanes` has."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[1], values[2], _vector(lanes))
        return builder.load(address, align=8, typ=_vector(lanes))

    return lanes(lanes, array, _index(array)), lower


@_compiled
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write the items that start at `index`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], values[2].type)
        builder.store(values[2], address, align=8)

    return types.void(array, _index(array), value), lower


@_compiled
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring an item into the cache. The index may lie past the end."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], ir.IntType(8))
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(2), word(1)])  # read, second level, data

    return types.void(array, _index(array)), lower


@_compiled
def transpose(_: Any, square: Any) -> Any:
    """Swap rows and lanes in WIDTH `registers`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        places = [builder.gep(values[0], [ir.IntType(32)(row)]) for row in range(WIDTH)]
        rows, order = list(map(builder.load, places)), ir.VectorType(ir.IntType(32), WIDTH)
        for bit in (1, 2, 4):  # each round swaps this bit of the row's number with the lane's
            firsts = [WIDTH + lane - bit if lane & bit else lane for lane in range(WIDTH)]
            rows = [
                builder.shuffle_vector(
                    rows[row & ~bit], rows[row | bit], order([i + (row & bit) for i in firsts])
                )
                for row in range(WIDTH)
            ]
        for row, place in zip(rows, places, strict=True):
            builder.store(row, place)

    return types.void(square), lower


@_compiled
def stack_array(_: Any, shape: Any) -> Any:
    """A small array of floats, unset, that costs nothing and lasts until the caller returns."""
    kind = types.Array(types.float64, len(shape), "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lengths, item = cgutils.unpack_tuple(builder, values[0]), ir.IntType(64)(8)
        *strides, size = accumulate(reversed(lengths), builder.mul, initial=item)
        memory = builder.alloca(ir.DoubleType(), size=builder.udiv(size, item))
        array = context.make_array(kind)(context, builder)
        context.populate_array(
            array, data=memory, shape=lengths, strides=strides[::-1], itemsize=item, meminfo=None
        )
        return array._getvalue()

    return kind(types.UniTuple(types.intp, len(shape))), lower


@_compiled
def join(_: Any, left: Any, right: Any) -> Any:
    """Both, side by side in twice as many lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        order = ir.VectorType(ir.IntType(32), 2 * left.width)(list(range(2 * left.width)))
        return builder.shuffle_vector(*values, order)

    return _LanesType(2 * left.width)(left, left), lower


@_compiled
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    return _lanes_among(a, b, c)(a, b, c), _lowering(_fma)


@_compiled
def if_greater(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` where a > b, else `no`."""

    def emit(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), yes, no)

    return _lanes_among(a, b, yes, no)(a, b, yes, no), _lowering(emit)


@_compiled
def total(_: Any, x: Any) -> Any:
    """The sum of the lanes, taken in pairs."""

    def emit(builder: Any, x: Any) -> Any:
        terms = [builder.extract_element(x, ir.IntType(32)(lane)) for lane in range(x.type.count)]
        while (half := len(terms) // 2) > 0:
            terms = [builder.fadd(a, b) for a, b in zip(terms[:half], terms[half:], strict=True)]
        return terms[0]

    return types.float64(x), _lowering(emit)


# Adding this to a float rounds it to a whole number k, and the lowest bits then hold 2 ** k's
# biased exponent.
ROUNDER = 1.5 * 2.0**_FRACTION_BITS + _EXPONENT_BIAS


@_compiled
def power_of_two(_: Any, rounded: Any) -> Any:
    """2 ** k, given k + ROUNDER, for k in the range of normal floats. It is 0 for k = -1023."""

    def emit(builder: Any, rounded: Any) -> Any:
        bits = _bits(builder, rounded)
        return builder.bitcast(builder.shl(bits, bits.type(_FRACTION_BITS)), rounded.type)

    return rounded(rounded), _lowering(emit)


@_compiled
def mantissa(_: Any, x: Any) -> Any:
    """m in [1, 2) with x = m * 2 ** k, for positive normal x."""

    def emit(builder: Any, x: Any) -> Any:
        bits = _bits(builder, x)
        fraction = builder.and_(bits, bits.type(2**_FRACTION_BITS - 1))
        one = bits.type(_EXPONENT_BIAS << _FRACTION_BITS)
        return builder.bitcast(builder.or_(fraction, one), x.type)

    return x(x), _lowering(emit)


@_compiled
def exponent(_: Any, x: Any) -> Any:
    """k with x = m * 2 ** k and m in [1, 2), for positive normal x."""

    def emit(builder: Any, x: Any) -> Any:
        bits = _bits(builder, x)
        biased = builder.lshr(bits, bits.type(_FRACTION_BITS))
        rounded = builder.or_(biased, _bits(builder, x.type(ROUNDER - _EXPONENT_BIAS)))
        return builder.fsub(builder.bitcast(rounded, x.type), x.type(ROUNDER))

    return x(x), _lowering(emit)
