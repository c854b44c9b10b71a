"""A numba type for WIDTH numbers that are computed on at once, one to each row of a block.

It is an LLVM vector, so it lives in SIMD registers on any processor, whatever the auto-vectoriser
would make of a loop. Arithmetic and comparisons take lanes, or lanes and a number. In memory,
lanes are the rows of a *table*: a contiguous array of rows x WIDTH. Nothing checks its bounds.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numpy.typing import NDArray

from logic2neuron.runtime.kernels import inlined

WIDTH = 32
ALL_LANES = np.uint32(2**WIDTH - 1)
GATHERED_BITS = 25  # what is left of four bytes, wherever in the first they start
type Table = NDArray[np.floating]
type Words = NDArray[np.uint32]  # each with a bit for each lane

_CACHE_LINE = 64
_INDEX = ir.IntType(32)
_intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


class Mask(Protocol):
    """A truth value in each lane. Like Lanes, it exists only inside compiled code."""

    def __xor__(self, other: Self, /) -> Self: ...


class Lanes(Protocol):
    def __add__(self, other: Operand, /) -> Self: ...
    def __sub__(self, other: Operand, /) -> Self: ...
    def __mul__(self, other: Operand, /) -> Self: ...
    def __truediv__(self, other: Operand, /) -> Self: ...
    def __radd__(self, other: float, /) -> Self: ...
    def __rsub__(self, other: float, /) -> Self: ...
    def __rmul__(self, other: float, /) -> Self: ...
    def __rtruediv__(self, other: float, /) -> Self: ...
    def __lt__(self, other: Operand, /) -> Mask: ...
    def __gt__(self, other: Operand, /) -> Mask: ...


type Operand = Lanes | float | np.floating


def table[Number: np.number](rows: int, dtype: type[Number] | np.dtype[Number]) -> NDArray[Number]:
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
_WORD = types.Integer(f"uint{WIDTH}")
_WORDS, _PLACES = _LanesType(types.int32), _LanesType(types.intp)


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
_define(operator.ior, ir.IRBuilder.or_)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, to: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), to.as_pointer())


def _row_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    first = builder.mul(values[1], values[1].type(WIDTH))
    vector = context.get_value_type(_LanesType(kind.dtype))
    return _address(context, builder, kind, values[0], first, vector)


def _call_llvm(builder: Any, name: str, result: Any, values: Any, flags: Any = ()) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, values, fastmath=flags)


def _call(builder: Any, name: str, values: Any, result: Any = None) -> Any:
    """A function of real numbers, which is undefined in any lane that is NaN."""
    lanes = values[0].type
    bits = 32 if isinstance(lanes.element, ir.FloatType) else 64
    return _call_llvm(builder, f"{name}.v{WIDTH}f{bits}", result or lanes, values, ["nnan"])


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
def as_word(_: Any, mask: Any) -> Any:
    """A mask as one number, with the first lane in its lowest bit."""
    return _WORD(mask), lambda _, builder, __, values: builder.bitcast(values[0], ir.IntType(WIDTH))


@_intrinsic
def as_mask(_: Any, word: Any) -> Any:
    bits = ir.VectorType(ir.IntType(1), WIDTH)
    return _MASK(_WORD), lambda _, builder, __, values: builder.bitcast(values[0], bits)


@inlined
def anywhere(mask: Mask) -> bool:
    return bool(as_word(mask))


@_intrinsic
def opposite(_: Any, left: Any, right: Any) -> Any:
    """Where two signs differ. A zero has a sign too."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        integers = ir.VectorType(ir.IntType(left.dtype.bitwidth), WIDTH)
        signs = builder.xor(*(builder.bitcast(value, integers) for value in values))
        return builder.icmp_signed("<", signs, integers(None))

    return _MASK(left, left), emit


@_intrinsic
def keep_rolled(_: Any) -> Any:
    """Stops LLVM from unrolling the loop that calls it, which would slow a loop of few turns."""

    def emit(_: Any, builder: Any, *__: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), emit


def _extreme(name: str) -> Any:
    def extreme(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _call(builder, name, _operands(context, builder, signature.args, values))

        return _widest(left, right)(left, right), emit

    return _intrinsic(extreme)


lesser, greater = _extreme("minnum"), _extreme("maxnum")


@_intrinsic
def magnitude(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda _, builder, __, values: _call(builder, "fabs", values)


@_intrinsic
def largest(_: Any, lanes: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.fmax", values, values[0].type.element)

    return lanes.dtype(lanes), emit


@_intrinsic
def _split_power(_: Any, x: Any) -> Any:
    """Two to the whole number nearest to x, and what is left of x."""
    layout = np.finfo(x.dtype.name)
    result = types.UniTuple(x, 2)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        integers = ir.VectorType(ir.IntType(layout.bits), WIDTH)
        # Beside so large a number, x is rounded, and its biased exponent lands in the lowest bits.
        large = values[0].type(2.0**layout.nmant + layout.maxexp - 1)
        biased = builder.fadd(values[0], large)
        shifted = builder.shl(builder.bitcast(biased, integers), integers(layout.nmant))
        left = builder.fsub(values[0], builder.fsub(biased, large))
        return context.make_tuple(builder, result, [builder.bitcast(shifted, left.type), left])

    return result(x), emit


@inlined
def two_to_the(x: Lanes) -> Lanes:
    """2^x to 2e-7 of its value, with x held within 58 so that no subnormal number arises."""
    parts: tuple[Lanes, Lanes] = _split_power(lesser(greater(x, -58.0), 58.0))
    power, r = parts
    # The polynomial with the least relative error on [-1/2, 1/2].
    high = 0.05550733737 + r * (0.00967151264 + r * 0.00132647291)
    return (1 + r * (0.6931469776 + r * (0.2402224209 + r * high))) * power


def _places(context: Any, builder: Any, first: Any, stride: Any) -> Any:
    first, stride = (_spread(context, builder, n, types.intp, _PLACES) for n in (first, stride))
    return builder.add(first, builder.mul(stride, stride.type(list(range(WIDTH)))))


def _word_pointers(context: Any, builder: Any, kind: Any, array: Any, places: Any) -> list[Any]:
    """The arguments of LLVM's gather and scatter: addresses, their alignment, and a full mask."""
    data = builder.ptrtoint(
        context.make_array(kind)(context, builder, array).data, places.type.element
    )
    addresses = builder.add(_spread(context, builder, data, types.intp, _PLACES), places)
    pointers = builder.inttoptr(addresses, ir.VectorType(_INDEX.as_pointer(), WIDTH))
    return [pointers, _INDEX(1), context.get_value_type(_MASK)([1] * WIDTH)]


@_intrinsic
def gather_bits(_: Any, source: Any, first: Any, stride: Any) -> Any:
    """GATHERED_BITS for each lane, from the bit `first + lane * stride` of an array of bytes on."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        bits, words = _places(context, builder, *values[1:]), context.get_value_type(_WORDS)
        places = builder.lshr(bits, bits.type([3] * WIDTH))
        arguments = [*_word_pointers(context, builder, source, values[0], places), words(None)]
        found = _call_llvm(builder, f"masked.gather.v{WIDTH}i32.v{WIDTH}p0", words, arguments)
        return builder.lshr(found, builder.and_(builder.trunc(bits, words), words([7] * WIDTH)))

    return _WORDS(source, types.intp, types.intp), emit


@_intrinsic
def scatter_words(_: Any, target: Any, first: Any, stride: Any, words: Any) -> Any:
    """Four bytes for each lane, from `target[first + lane * stride]` on. The later lane wins."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        places = _places(context, builder, *values[1:3])
        arguments = [values[3], *_word_pointers(context, builder, target, values[0], places)]
        _call_llvm(builder, f"masked.scatter.v{WIDTH}i32.v{WIDTH}p0", ir.VoidType(), arguments)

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
