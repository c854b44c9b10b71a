"""From a Model to a System: names are resolved, shapes checked and constants worked out."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import reduce
from itertools import chain
from math import pi, prod
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError, Place
from logic2neuron.models.model import Model, Quantity
from logic2neuron.models.syntax import Node
from logic2neuron.models.system import (
    DRIVE,
    FIRST_STATE,
    FUNCTIONS,
    MOST_ELEMENTS,
    NUMERIC,
    TIME,
    Shape,
    Step,
    System,
)
from logic2neuron.readers.ordering import Loop, in_order
from logic2neuron.readers.text import quoted


class _Value(NamedTuple):
    shape: Shape
    held: int | Floats  # a slot, or a constant as a column

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def places(self) -> Ints:
        return np.arange(self.size).reshape(self.shape)


def lower(model: Model, copies: int = 1) -> System:
    if not model.equations:
        message = "the model has no states; write lines such as 'state x = 0' and 'dx/dt = 1 - x'"
        raise InputError(message, Place(model.files[0]))
    lowering = _Lowering(list(model.equations))
    with np.errstate(all="ignore"):
        for name in _ordered(model):
            lowering.define(name, model.quantities[name])
        results = [lowering.equation(name, node) for name, node in model.equations.items()]
        until = lowering.duration(model.until)
    shapes = {name: lowering.values[name].shape for name in model.equations}
    initial = np.repeat(np.concatenate([lowering.initial[name] for name in shapes]), copies)
    return System(shapes, initial, lowering.constants, lowering.steps, results, until, copies)


def _ordered(model: Model) -> list[str]:
    trees = {name: (own.value, *own.sizes) for name, own in model.quantities.items()}
    for tree in chain(*trees.values(), model.equations.values(), [model.until]):
        for node in tree.names():
            if node.value not in trees:
                close = get_close_matches(node.value, trees, 1)
                hint = f"did you mean {quoted(close[0])}?" if close else "declare it as a parameter"
                raise node.error(f"{quoted(node.value)} is never defined; {hint}")
    reads = {name: [n.value for tree in own for n in tree.names()] for name, own in trees.items()}
    try:
        return in_order(reads, reads, ())
    except Loop as loop:
        first, path = loop.members[0], " -> ".join([*loop.members[:20], loop.members[0]])
        raise trees[first][0].error(f"{quoted(first)} depends on itself: {path}") from None


def _described(shape: Shape) -> str:
    kind = "a vector of" if len(shape) == 1 else "a matrix of"
    return f"{kind} {' x '.join(map(str, shape))}" if shape else "a number"


def _checked(shape: Shape) -> Shape:
    if len(shape) > 2:
        raise InputError("there are numbers, vectors and matrices, and nothing with more axes")
    if prod(shape) > MOST_ELEMENTS:
        raise InputError(f"{_described(shape)} is over the limit of {MOST_ELEMENTS:,} elements")
    return shape


def _whole(value: _Value, what: str, lowest: int, highest: int = MOST_ELEMENTS) -> int:
    number = np.nan if isinstance(value.held, int) or value.shape else value.held.item()
    if not (lowest <= number <= highest and number == int(number)):
        raise InputError(f"{what} must be a constant whole number from {lowest} to {highest:,}")
    return int(number)


def _constant(values: Any) -> _Value:
    if not np.isfinite(values).all():
        raise InputError("this has no finite value")
    return _Value(np.shape(values), np.asarray(values, np.float64).reshape(-1, 1))


class _Lowering:
    def __init__(self, states: Sequence[str]) -> None:
        self.values = {"t": _Value((), TIME), "pi": _constant(pi)}
        self.initial: dict[str, Floats] = {}
        self.constants: dict[int, Floats] = {}
        self.steps: list[Step] = []
        self._states = {name: FIRST_STATE + place for place, name in enumerate(states)}
        self._array_functions: dict[str, tuple[int, Callable[..., _Value]]] = {
            "sum": (1, self._sum),
            "outer": (2, self._outer),
            "neighbours": (1, self._neighbours),
            "ones": (1, lambda n: _constant(np.ones(_whole(n, "a size", 1)))),
            "range": (1, lambda n: _constant(np.arange(_whole(n, "a size", 1)))),
        }

    def define(self, name: str, quantity: Quantity) -> None:
        node, value = quantity.value, self._lowered(quantity.value)
        if quantity.sizes:
            sizes = [
                self._placed(size, _whole, self._lowered(size), "a size", 1)
                for size in quantity.sizes
            ]
            value = self._placed(node, self._fitted, value, tuple(sizes), name)
        if isinstance(value.held, int) and quantity.kind in ("parameter", "state"):
            what = "initial value of" if quantity.kind == "state" else "parameter"
            raise node.error(f"the {what} {quoted(name)} cannot depend on time or on a state")
        if quantity.kind == "state":
            self.initial[name] = np.ravel(value.held)
            value = _Value(value.shape, self._states[name])
        self.values[name] = value

    def equation(self, name: str, node: Node) -> int:
        shape = self.values[name].shape
        return self._slot(self._placed(node, self._fitted, self._lowered(node), shape, name))

    def duration(self, node: Node) -> float:
        shape, held = self._lowered(node)
        if shape or isinstance(held, int) or held.item() <= 0:
            raise node.error("'until' must be a constant positive number")
        return float(held.item())

    def _lowered(self, node: Node) -> _Value:
        operands = [self._lowered(operand) for operand in node.operands]
        value: _Value = self._placed(node, self._applied, node, operands)
        return value

    def _placed(self, node: Node, action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except InputError as error:
            raise node.error(error.message) from None

    def _applied(self, node: Node, operands: list[_Value]) -> _Value:
        match node.operation:
            case "number":
                return _constant(node.value)
            case "name":
                return self.values[node.value]
            case "f()":
                return self._called(node.value, operands)
            case "[]":
                return self._stacked(operands)
            case "x[]":
                return self._element(*operands)
            case "x'":
                if not operands[0].shape:
                    raise InputError("' transposes an array; for a derivative, use its equation")
                return self._gathered(operands[0], operands[0].places.T)
            case "@":
                return self._product(*operands)
            case "drive":  # This and "mix" have no syntax: they wire copies into a network.
                return _Value((), DRIVE)
            case "mix":
                return self._step("mix", (), operands, node.value)
        return self._each(node.operation, *operands)

    def _called(self, name: str, operands: list[_Value]) -> _Value:
        if name not in FUNCTIONS and name not in self._array_functions:
            known = ", ".join(sorted([*FUNCTIONS, *self._array_functions]))
            raise InputError(f"{quoted(name)} is not a function; multiply with *, or use {known}")
        count = FUNCTIONS[name].nin if name in FUNCTIONS else self._array_functions[name][0]
        if len(operands) != count:
            raise InputError(
                f"{name} takes {count} argument{'s' * (count > 1)}, not {len(operands)}"
            )
        if name in FUNCTIONS:
            return self._each(name, *operands)
        return self._array_functions[name][1](*operands)

    def _slot(self, value: _Value) -> int:
        if isinstance(value.held, int):
            return value.held
        self.constants[slot := self._free_slot()] = value.held
        return slot

    def _free_slot(self) -> int:
        return FIRST_STATE + len(self._states) + len(self.constants) + len(self.steps)

    def _step(
        self, operation: str, shape: Shape, operands: Sequence[_Value], matrix: Any = None
    ) -> _Value:
        slots = tuple(map(self._slot, operands))
        self.steps.append(Step(self._free_slot(), operation, slots, matrix))
        return _Value(shape, self.steps[-1].slot)

    def _each(self, operation: str, *operands: _Value) -> _Value:
        try:
            shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        except ValueError:
            left, right = (_described(operand.shape) for operand in operands)
            raise InputError(f"{left} and {right} do not match; a matrix product is @") from None
        fitted = [x if x.size == 1 else self._fitted(x, shape) for x in operands]
        if any(isinstance(operand.held, int) for operand in fitted):
            return self._step(operation, shape, fitted)
        return _constant(NUMERIC[operation](*(x.held for x in fitted)).reshape(shape))

    def _combined(self, matrix: Any, value: _Value, shape: Shape) -> _Value:
        matrix = sparse.csr_array(matrix)
        matrix.eliminate_zeros()
        if isinstance(value.held, int):
            return self._step("combine", shape, [value], matrix)
        return _constant((matrix @ value.held).reshape(shape))

    def _gathered(self, value: _Value, places: Ints) -> _Value:
        count = places.size
        rows = (np.ones(count), places.ravel(), np.arange(count + 1))
        return self._combined(sparse.csr_array(rows, (count, value.size)), value, places.shape)

    def _fitted(self, value: _Value, shape: Shape, name: str = "") -> _Value:
        if value.shape == _checked(shape):
            return value
        try:
            return self._gathered(value, np.broadcast_to(value.places, shape))
        except ValueError:
            raise InputError(
                f"{quoted(name)} is {_described(shape)}, but this is {_described(value.shape)}"
            ) from None

    def _stacked(self, parts: list[_Value]) -> _Value:
        if len({part.shape for part in parts}) > 1:
            raise InputError("the rows of a matrix must be equally long")
        shape, size = _checked((len(parts), *parts[0].shape)), parts[0].size
        if not any(isinstance(part.held, int) for part in parts):
            return _constant(np.reshape([part.held for part in parts], shape))
        padded = (
            self._combined(sparse.eye_array(prod(shape), size, k=-place * size), part, shape)
            for place, part in enumerate(parts)
        )
        return reduce(lambda a, b: self._each("+", a, b), padded)

    def _element(self, array: _Value, index: _Value) -> _Value:
        if not array.shape:
            raise InputError("a number has no elements; a unit goes after a colon, as in ': mV'")
        place = _whole(index, "an index", -array.shape[0], array.shape[0] - 1)
        return self._gathered(array, np.asarray(array.places[place]))

    def _sum(self, value: _Value) -> _Value:
        return self._combined(np.ones((1, value.size)), value, ())

    def _outer(self, left: _Value, right: _Value) -> _Value:
        if len(left.shape) != 1 or len(right.shape) != 1:
            raise InputError("outer takes two vectors")
        return self._each("*", left._replace(shape=(left.size, 1)), right)

    def _neighbours(self, value: _Value) -> _Value:
        """The sum of (neighbour - self) along a chain whose ends are sealed."""
        if len(value.shape) != 1:
            raise InputError("neighbours takes a vector")
        identity = sparse.eye_array(value.size, format="csr")
        differences = identity[1:] - identity[:-1]
        return self._combined(-differences.T @ differences, value, value.shape)

    def _product(self, left: _Value, right: _Value) -> _Value:
        if not left.shape or left.shape[-1:] != right.shape[:1]:
            shapes = f"{_described(left.shape)} by {_described(right.shape)}"
            raise InputError(f"@ cannot multiply {shapes}")
        inner, shape = right.shape[0], left.shape[:-1] + right.shape[1:]
        rows, columns = left.size // inner, right.size // inner
        if rows * inner * columns > MOST_ELEMENTS:
            raise InputError(f"this product has over {MOST_ELEMENTS:,} terms")
        if not isinstance(left.held, int):
            matrix = sparse.kron(left.held.reshape(rows, inner), sparse.eye_array(columns))
            return self._combined(matrix, right, shape)
        i, j, k = np.indices((rows, columns, inner)).reshape(3, -1)
        factors = self._gathered(left, i * inner + k), self._gathered(right, k * columns + j)
        sums = sparse.kron(sparse.eye_array(rows * columns), np.ones((1, inner)))
        return self._combined(sums, self._each("*", *factors), shape)
