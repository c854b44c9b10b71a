"""Nets that may be unknown, as an x is in a simulator."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, TRUE
from logic2neuron.readers.operations import Operation

MOST_UNKNOWN_PINS = 10


class Levels(NamedTuple):
    """The literals that are true where a net can be 0, and where it can be 1."""

    low: int
    high: int


def unknown(builder: CircuitBuilder, operands: list[int]) -> int:
    """Marks a net that can be either. Where one value is needed, it is 0."""
    return FALSE


def possible_levels(
    builder: CircuitBuilder, operation: Operation, operands: Sequence[int | Levels]
) -> Levels:
    """What a gate can give, over every value that its unknown pins can have."""
    if operation is unknown:
        return Levels(TRUE, TRUE)
    choices = [
        [(FALSE, pin.low), (TRUE, pin.high)] if isinstance(pin, Levels) else [(pin, TRUE)]
        for pin in operands
    ]
    lows, highs = [], []
    for case in product(*choices):
        result = operation(builder, [value for value, _ in case])
        conditions = [condition for _, condition in case]
        lows.append(builder.all_of([*conditions, result ^ 1]))
        highs.append(builder.all_of([*conditions, result]))
    return Levels(builder.any_of(lows), builder.any_of(highs))
