"""System: a model as a list of whole-array steps, for many copies of it at once.

Every value is an array of elements x copies, either of which may be 1. A step is a function of
single elements, a constant sparse matrix over the elements ("combine"), or one over the copies
("mix"). The same list is run on numbers, on sets for the Jacobian's pattern, and on sympy.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError

type Objects = NDArray[Any]
type Shape = tuple[int, ...]

TIME, DRIVE, FIRST_STATE = range(3)  # the first slots
MOST_ELEMENTS = 20_000_000  # of an array, and of the Jacobian

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "-x": np.negative,
    ">": lambda a, b: np.heaviside(a - b, 0),
    ">=": lambda a, b: np.heaviside(a - b, 1),
    "<": lambda a, b: np.heaviside(b - a, 0),
    "<=": lambda a, b: np.heaviside(b - a, 1),
}
FUNCTIONS: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in "abs cos exp floor log mod sin sqrt tanh".split()},  # noqa: SIM905
    "exprel": special.exprel,
    "max": np.maximum,
    "min": np.minimum,
    "sigmoid": special.expit,
}
NUMERIC = OPERATORS | FUNCTIONS
# For each operation that jumps, which of its branches the operands are on.
JUMPS = {name: NUMERIC[name] for name in (">", ">=", "<", "<=", "floor")} | {"mod": np.floor_divide}
_CLIPS = {"max": np.greater, "min": np.less}
# abs(x - 5) < 0.1 is 0 on both sides of its pulse, and only the bend of abs gives it away.
_BRANCHES = JUMPS | _CLIPS | {"abs": np.signbit}


class Step(NamedTuple):
    slot: int  # where the result goes
    operation: str
    operands: tuple[int, ...]
    matrix: Any = None


@dataclass(frozen=True, eq=False)
class System:
    """The state is a flat array: the elements of each state in turn, and for each its copies."""

    shapes: Mapping[str, Shape]  # of the states, whose slots follow FIRST_STATE
    initial: Floats
    constants: Mapping[int, Floats]
    steps: Sequence[Step]
    results: Sequence[int]  # the slot of each state's equation
    until: float
    copies: int = 1

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Each state's rows among elements x copies."""
        ends = np.cumsum([prod(shape) for shape in self.shapes.values()]).tolist()
        return dict(zip(self.shapes, map(slice, [0, *ends], ends), strict=False))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the elements, such as V, r[0] or U[2][1]."""
        return tuple(
            name + "".join(f"[{i}]" for i in index)
            for name, shape in self.shapes.items()
            for index in np.ndindex(shape)
        )

    def places(self, state: str) -> Ints:
        """Where all copies of a state stand in the flat array."""
        span = self.spans[state]
        return np.arange(span.start * self.copies, span.stop * self.copies, dtype=np.int64)

    @property
    def reads_time(self) -> bool:
        return TIME in chain(self.results, *(step.operands for step in self.steps))

    @cached_property
    def timed_slots(self) -> frozenset[int]:
        """Those that no state or drive has a part in."""
        slots = {TIME, *self.constants}
        for step in self.steps:
            if step.operation != "mix" and slots.issuperset(step.operands):
                slots.add(step.slot)
        return frozenset(slots)

    def evaluator(self, drive: Floats) -> Callable[[float, Floats], Floats]:
        """The equations' right sides as a function of time and state."""
        return self._on_numbers([_numeric(step) for step in self.steps], drive)

    def branches(self, drive: Floats) -> Callable[[float, Floats], bytes] | None:
        """A function of time and state that changes where a state makes an equation jump."""
        taken: list[bytes] = []

        def watched(step: Step) -> bool:
            return step.operation in _BRANCHES and step.slot not in self.timed_slots

        def noting(operation: str, *operands: Floats) -> Any:
            taken.append((_BRANCHES[operation](*operands) + 0.0).tobytes())
            return NUMERIC[operation](*operands)

        def branches(time: float, state: Floats) -> bytes:
            taken.clear()
            run(time, state)
            return b"".join(taken)

        functions = [
            partial(noting, s.operation) if watched(s) else _numeric(s) for s in self.steps
        ]
        run = self._on_numbers(functions, drive)
        return (
            branches if any(watched(s) and s.operation not in _CLIPS for s in self.steps) else None
        )

    def _on_numbers(
        self, functions: Sequence[Callable[..., Any]], drive: Floats
    ) -> Callable[[float, Floats], Floats]:
        # numpy is quickest with a lone number that has no axes.
        constants = {
            slot: c.reshape(()) if c.size == 1 else c for slot, c in self.constants.items()
        }
        run = self._runner(functions, constants)
        return lambda time, state: run(np.full((1, 1), time), drive[None], state)

    def interpret(
        self,
        time: Objects,
        drive: Objects,
        state: Objects,
        constant: Callable[[float], Any],
        function: Callable[[str], Callable[..., Any]],
        total: Callable[[Sequence[float], Objects], Any],
    ) -> Objects:
        """The right sides in another algebra, where `total` is a weighted sum."""

        def meaning(step: Step) -> Callable[..., Objects]:
            if step.operation == "mix":
                return lambda values: _combined(step.matrix, total, values.T).T
            if step.operation == "combine":
                return partial(_combined, step.matrix, total)
            return function(step.operation)

        lifted = np.frompyfunc(constant, 1, 1)
        constants = {slot: lifted(values) for slot, values in self.constants.items()}
        run = self._runner(list(map(meaning, self.steps)), constants)
        results: Objects = run(time[None], drive[None], state)
        return results

    def sparsity(self, drives: int) -> Any:
        """Which states each equation reads, as a sparse matrix."""
        size, nothing = len(self.initial), frozenset[int]()
        lengths = np.frompyfunc(len, 1, 1)

        def union(*operands: Objects) -> Objects:
            if np.sum(sum(map(lengths, operands))) > 2 * MOST_ELEMENTS:
                raise InputError(f"the model's states have over {MOST_ELEMENTS:,} couplings")
            return operands[0] if len(operands) == 1 else np.bitwise_or(*operands)

        reads = self.interpret(
            np.full(1, nothing),
            np.full(drives, nothing),
            np.fromiter((frozenset([i]) for i in range(size)), object),
            lambda _: nothing,
            lambda _: union,
            lambda _, sets: sets[0] if len(sets) == 1 else nothing.union(*sets),
        )
        starts = np.append(0, np.cumsum(lengths(union(reads)), dtype=np.int64))
        columns = np.fromiter(chain.from_iterable(reads), np.int64)
        return sparse.csr_array((np.ones(len(columns)), columns, starts), (size, size))

    def _runner(
        self, functions: Sequence[Callable[..., Any]], constants: Mapping[int, Any]
    ) -> Callable[[Any, Any, Any], Any]:
        count = FIRST_STATE + len(self.shapes) + len(constants) + len(self.steps)
        slots: list[Any] = [constants.get(slot) for slot in range(count)]
        spans = list(self.spans.values())
        program = [
            (step.slot, function, step.operands[0], (*step.operands, None)[1])
            for step, function in zip(self.steps, functions, strict=True)
        ]

        def run(time: Any, drive: Any, state: Any) -> Any:
            table = state.reshape(-1, self.copies)
            slots[: FIRST_STATE + len(spans)] = time, drive, *[table[span] for span in spans]
            for slot, function, a, b in program:
                slots[slot] = function(slots[a]) if b is None else function(slots[a], slots[b])
            results = np.empty_like(table)
            for span, slot in zip(spans, self.results, strict=True):
                results[span] = slots[slot]
            return results.ravel()

        return run


def _numeric(step: Step) -> Callable[..., Any]:
    matrix = step.matrix
    if step.operation == "mix":
        return lambda values: (matrix @ values[0])[None]
    return matrix.dot if step.operation == "combine" else NUMERIC[step.operation]


def _combined(
    matrix: Any, total: Callable[[Sequence[float], Objects], Any], values: Objects
) -> Objects:
    result = np.empty((matrix.shape[0], values.shape[1]), object)
    starts, weights = matrix.indptr.tolist(), matrix.data.tolist()
    for row, span in enumerate(map(slice, starts, starts[1:])):
        for copy, terms in enumerate(values[matrix.indices[span]].T):
            result[row, copy] = total(weights[span], terms)
    return result
