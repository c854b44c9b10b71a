"""Truth tables for synthesis. Not by core.evaluation, on which the proof of the result relies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import and_, or_

import numpy as np

from logic2neuron.core.circuit import FALSE, TRUE, Circuit, Gate, Kind

_MOST_INPUTS = 12  # With more, the proof replays local steps, and this is none.


def tabulate(gates: Iterable[Gate], support: Sequence[int]) -> Callable[[int], int]:
    """The packed column of any literal, for ANDs and ORs over the nodes `support`."""
    rows, columns = 1, {FALSE: 0}
    for node in reversed(support):
        columns = {known: column << rows | column for known, column in columns.items()}
        columns[2 * node] = ((1 << rows) - 1) << rows
        rows *= 2
    ones = (1 << rows) - 1

    def table(wanted: int) -> int:
        return columns[wanted ^ 1] ^ ones if wanted & 1 else columns[wanted]

    for gate in gates:
        join = and_ if gate.kind is Kind.AND else or_
        columns[2 * gate.node] = reduce(join, map(table, gate.literals))
    return table


def without_constant_outputs(circuit: Circuit) -> Circuit:
    """A dense CNF over a few variables is plain false, yet too large for any window to show it."""
    if len(circuit.inputs) > _MOST_INPUTS or not np.isin(circuit.kinds, [Kind.AND, Kind.OR]).all():
        return circuit
    table = tabulate(circuit.cone(), range(1, circuit.first_gate))
    constants = {table(value): value for value in (FALSE, TRUE)}
    literals = [constants.get(table(x), x) for x in circuit.output_literals.tolist()]
    return replace(circuit, output_literals=np.array(literals, np.int64))
