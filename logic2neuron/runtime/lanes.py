"""A numba type for WIDTH numbers that are computed on at once, one to each row of a block.

It is an LLVM vector, so it lives in SIMD registers on any processor, whatever the auto-vectoriser
would make of a loop. Arithmetic and comparisons take lanes, or lanes and a number. In memory,
lanes are the rows of a *table*: a contiguous array of rows x WIDTH. Nothing checks its bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

from logic2neuron.runtime.kernels import inlined

WIDTH = 32
type Lanes = Any  # exists only inside compiled code
type Table = NDArray[Any]

_CACHE_LINE = 64
_INDEX = ir.IntType(32)
_intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def table(rows: int, dtype: DTypeLike) -> Table:
    """An uninitialised table, aligned so that no load straddles two cache lines."""
    size = rows * WIDTH * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    skip = -memory.ctypes.data % _CACHE_LINE
    return memory[skip : skip + size].view(dtype).reshape(rows, WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


class _LanesModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, WIDTH))


extending.register_model(_LanesType)(_LanesModel)
_MASK = _LanesType(types.boolean)
_WORDS = _LanesType(types.int32)


def _widest(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: _LanesType) -> Any:
    """`value` as `lanes`: a number goes to every lane."""
    if isinstance(kind, _LanesType):
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(
        empty, context.cast(builder, value, kind, lanes.dtype), _INDEX(0)
    )
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, WIDTH), None))


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    lanes = _widest(*kinds)
    return [_spread(context, builder, *pair, lanes) for pair in zip(values, kinds, strict=True)]


def _define(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    """Give a binary operator its meaning on lanes."""

    def typer(left: Any, right: Any) -> Any:
        lanes = _widest(left, right)
        return None if lanes is None else result or lanes

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature.args, values))

    extending.type_callable(function)(lambda _: typer)
    for pair in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        extending.lower_builtin(function, *pair)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _arithmetic(_instruction))
    _define(getattr(operator, f"i{_name}"), _arithmetic(_instruction))
for _name, _sign in {"lt": "<", "gt": ">", "eq": "=="}.items():
    _define(getattr(operator, _name), _comparison(_sign), _MASK)
for _name in "and_", "or_", "xor":
    _define(getattr(operator, _name), getattr(ir.IRBuilder, _name))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, to: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), to.as_pointer())


def _row_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    first = builder.mul(values[1], values[1].type(WIDTH))
    vector = context.get_value_type(_LanesType(kind.dtype))
    return _address(context, builder, kind, values[0], first, vector)


def _call(builder: Any, name: str, value: Any) -> Any:
    bits = 32 if isinstance(value.type.element, ir.FloatType) else 64
    kind = ir.FunctionType(value.type, [value.type])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f{bits}")
    return builder.call(function, [value])


@_intrinsic
def load(_: Any, source: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, values), align=4)

    return _LanesType(source.dtype)(source, types.intp), emit


@_intrinsic
def store(_: Any, target: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _spread(context, builder, values[2], value, _LanesType(target.dtype))
        builder.store(lanes, _row_address(context, builder, signature, values), align=4)

    return types.void(target, types.intp, value), emit


@_intrinsic
def filled(_: Any, like: Any, number: Any) -> Any:
    """`number` in every lane, with the precision of the table `like`."""
    lanes = _LanesType(like.dtype)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _spread(context, builder, values[1], number, lanes)

    return lanes(like, number), emit


@_intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.select(values[0], *_operands(context, builder, (chosen, other), values[1:]))

    return _widest(chosen, other)(mask, chosen, other), emit


@_intrinsic
def anywhere(_: Any, mask: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), emit


def _extreme(sign: str) -> Any:
    def extreme(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            a, b = _operands(context, builder, signature.args, values)
            return builder.select(builder.fcmp_ordered(sign, a, b), a, b)

        return _widest(left, right)(left, right), emit

    return _intrinsic(extreme)


def _elementwise(name: str) -> Any:
    def apply(_: Any, lanes: Any) -> Any:
        return lanes(lanes), lambda _, builder, __, values: _call(builder, name, values[0])

    return _intrinsic(apply)


lesser, greater = _extreme("<"), _extreme(">")  # the second operand, where the first is NaN
magnitude, _rounded = _elementwise("fabs"), _elementwise("rint")


@_intrinsic
def _power_of_two(_: Any, whole: Any) -> Any:
    layout = np.finfo(whole.dtype.name)

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        integers = ir.VectorType(ir.IntType(layout.bits), WIDTH)
        # Beside so large a number, the biased exponent lands in the lowest bits.
        biased = builder.fadd(values[0], values[0].type(2.0**layout.nmant + layout.maxexp - 1))
        shifted = builder.shl(builder.bitcast(biased, integers), integers(layout.nmant))
        return builder.bitcast(shifted, values[0].type)

    return whole(whole), emit


@inlined
def two_to_the(x: Lanes) -> Lanes:
    """2^x to 2e-7 of its value, with x held within 58 so that no subnormal number arises."""
    x = lesser(greater(x, -58.0), 58.0)
    whole = _rounded(x)
    r = x - whole
    # The polynomial with the least relative error on [-1/2, 1/2].
    high = 0.05550733737 + r * (0.00967151264 + r * 0.00132647291)
    return (1 + r * (0.6931469776 + r * (0.2402224209 + r * high))) * _power_of_two(whole)


def _word_addresses(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    array, first, stride = values[:3]
    places = (builder.add(first, builder.mul(stride, stride.type(n))) for n in range(WIDTH))
    return [_address(context, builder, signature.args[0], array, at, _INDEX) for at in places]


@_intrinsic
def gather_words(_: Any, source: Any, first: Any, stride: Any) -> Any:
    """Four bytes for each lane, from `source[first + lane * stride]` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = ir.Constant(context.get_value_type(_WORDS), ir.Undefined)
        for lane, address in enumerate(_word_addresses(context, builder, signature, values)):
            words = builder.insert_element(words, builder.load(address, align=1), _INDEX(lane))
        return words

    return _WORDS(source, types.intp, types.intp), emit


@_intrinsic
def scatter_words(_: Any, target: Any, first: Any, stride: Any, words: Any) -> Any:
    """The reverse of `gather_words`. Where words overlap, the later lane wins."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for lane, address in enumerate(_word_addresses(context, builder, signature, values)):
            builder.store(builder.extract_element(values[3], _INDEX(lane)), address, align=1)

    return types.void(target, types.intp, types.intp, words), emit


@_intrinsic
def has_bit(_: Any, words: Any, bit: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = builder.and_(*_operands(context, builder, signature.args, values))
        return builder.icmp_unsigned("!=", common, common.type(None))

    return _MASK(words, types.int32), emit


@_intrinsic
def bit_where(_: Any, mask: Any, bit: Any) -> Any:
    """Words that are `bit` under `mask`, and 0 elsewhere."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        bits = _spread(context, builder, values[1], types.int32, _WORDS)
        return builder.select(values[0], bits, bits.type(None))

    return _WORDS(mask, types.int32), emit
