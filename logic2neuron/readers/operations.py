"""What a net may compute from other nets: single gates, and expressions of any depth."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, TRUE

type Operation = Callable[[CircuitBuilder, list[int]], int]


def wire(builder: CircuitBuilder, operands: list[int]) -> int:
    return operands[0]


def negated(operation: Operation) -> Operation:
    return lambda builder, operands: operation(builder, operands) ^ 1


GATES: dict[str, Operation] = {
    "buf": wire,
    "not": negated(wire),
    "and": CircuitBuilder.all_of,
    "nand": negated(CircuitBuilder.all_of),
    "or": CircuitBuilder.any_of,
    "nor": negated(CircuitBuilder.any_of),
    "xor": CircuitBuilder.parity,
    "xnor": negated(CircuitBuilder.parity),
    "implies": lambda builder, operands: builder.any_of([operands[0] ^ 1, operands[1]]),
    "ite": lambda builder, operands: builder.choose(*operands),
    "false": lambda builder, operands: FALSE,
    "true": lambda builder, operands: TRUE,
}


def look_up(builder: CircuitBuilder, operands: Sequence[int], table: list[int]) -> int:
    """The function with these values on counting rows, as a reduced decision diagram."""
    for operand in reversed(operands):
        pairs = list(zip(table[::2], table[1::2], strict=True))
        literals = {pair: _decision(builder, operand, *pair) for pair in dict.fromkeys(pairs)}
        table = list(map(literals.__getitem__, pairs))
    return table[0]


def _decision(builder: CircuitBuilder, select: int, low: int, high: int) -> int:
    if low == high:
        return low
    if low == high ^ 1:
        return builder.parity([select, low])
    if TRUE in (low, high):
        return builder.choose(select, high ^ 1, low ^ 1) ^ 1
    return builder.choose(select, high, low)


class Apply(NamedTuple):
    operation: Operation
    operands: Sequence[Expression] = ()
    spelling: Sequence[str] = ()  # for an echo: the text before, between and after the operands


type Expression = str | Apply  # a string is a net's name


def gate(name: str, *operands: Expression) -> Apply:
    return Apply(GATES[name], operands)


def flatten(expression: Expression) -> tuple[Operation, list[str]]:
    """One operation that computes `expression` from the nets that it names, left to right."""
    steps: list[tuple[Operation | None, int]] = []
    names: list[str] = []
    pending = [expression]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            names.append(part)
            steps.append((None, 0))
        else:
            steps.append((part.operation, len(part.operands)))
            pending += part.operands
    names.reverse()
    if len(steps) <= len(names) + 1:
        return steps[0][0] or wire, names

    def run(builder: CircuitBuilder, operands: list[int]) -> int:
        values: list[int] = []
        unread = iter(operands)
        for operation, count in reversed(steps):
            if operation is None:
                values.append(next(unread))
            else:
                start = len(values) - count
                values[start:] = [operation(builder, values[start:])]
        return values[0]

    return run, names
