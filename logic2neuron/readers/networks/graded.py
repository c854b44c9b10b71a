"""Layers whose hidden units are not steps, read as the truth table that they compute."""

from collections.abc import Callable, Sequence

import numpy as np

from logic2neuron.core.arrays import Floats, counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError
from logic2neuron.readers.operations import look_up
from logic2neuron.readers.text import quoted

GRADED: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda sums: np.maximum(sums, 0),
    "sigmoid": lambda sums: (1 + np.tanh(sums / 2)) / 2,
    "tanh": np.tanh,
}
_MOST_INPUTS = 16
_ROWS_AT_ONCE = 1024

type Layer = tuple[Floats, Floats]  # weights as neurons x sources, and thresholds


def tabulate(
    layers: Sequence[Layer], units: str, inputs: list[str], outputs: list[str], name: str
) -> Circuit:
    """An output is true where the last layer's sum is above 0."""
    if len(inputs) > _MOST_INPUTS:
        raise InputError(
            f"{units} units are read by their truth table, so the limit is {_MOST_INPUTS} inputs, "
            f"and there are {len(inputs):,}"
        )
    rows, parts = counting_rows(len(inputs)), []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        sums, errors = _last_sums(layers, units, rows[start : start + _ROWS_AT_ONCE].astype(float))
        for row, output in np.argwhere(~(np.abs(sums) > errors))[:1].tolist():
            raise InputError(
                f"on the row {start + row:0{len(inputs)}b} the sum of {quoted(outputs[output])} "
                "is 0 or within rounding of it, so it is neither true nor false; "
                "move its bias so that true is above 0 and false below"
            )
        parts.append(sums > 0)
    builder, columns = CircuitBuilder(inputs), np.vstack(parts).T.astype(int)
    literals = [look_up(builder, builder.input_literals, column.tolist()) for column in columns]
    return builder.finish(dict(zip(outputs, literals, strict=True)), name=name)


@np.errstate(over="ignore", invalid="ignore")
def _last_sums(layers: Sequence[Layer], units: str, levels: Floats) -> tuple[Floats, Floats]:
    """The sums, and bounds on their rounding errors. No unit has a slope above 1."""
    errors = np.zeros_like(levels)
    for weights, thresholds in layers:
        sums, sizes = levels @ weights.T - thresholds, np.abs(weights.T)
        rounding = (len(sizes) + 4) * np.finfo(float).eps
        errors = (errors + rounding * (np.abs(levels) + 1)) @ sizes + rounding * np.abs(thresholds)
        levels = GRADED[units](sums)
    return sums, errors
