"""Questions about a network's signals on all rows: simulation suggests, and SAT confirms."""

import time
from collections.abc import Mapping
from math import inf

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.circuit import Gate
from logic2neuron.core.evaluation import gate_value, node_values, pack_columns
from logic2neuron.proof.clauses import Encoder
from logic2neuron.proof.samples import varied_rows

_MOST_ENUMERATED_INPUTS = 14
_CONFLICTS = 1000


class Prober(Encoder):
    """Use it in a `with` block. After the `deadline`, every question stays open."""

    def __init__(self, width: int, gates: Mapping[int, Gate], deadline: float = inf) -> None:
        self.gates = dict(gates)
        super().__init__(width, self.gates)
        self.is_complete, self._deadline = True, deadline
        self._is_exhaustive = width <= _MOST_ENUMERATED_INPUTS
        rows = counting_rows(width) if self._is_exhaustive else varied_rows(width)
        self.ones, columns = (1 << len(rows)) - 1, pack_columns(rows)
        self._values = node_values(gates.values(), columns, self.ones)

    def column(self, literal: int) -> int:
        return self._values[literal >> 1] ^ self.ones if literal & 1 else self._values[literal >> 1]

    def normal(self, literal: int) -> int:
        """`literal` or its negation, whichever is false on the first row."""
        return literal & ~1 | self._values[literal >> 1] & 1

    def value(self, gate: Gate) -> int:
        return gate_value(gate, list(map(self.column, gate.literals)), self.ones)

    def add(self, gate: Gate) -> int:
        """The literal of a new gate."""
        node = len(self._values)
        self._values.append(self.value(gate))
        self.gates[node] = gate._replace(node=node)
        return 2 * node

    def are_equal(self, one: int, other: int) -> bool:
        """True only if it is proved."""
        if self.column(one) != self.column(other):
            return False
        if self._is_exhaustive:
            return True
        answer = None
        if time.monotonic() < self._deadline:
            answer = self.differ(one, other, _CONFLICTS)
        self.is_complete &= answer is not None
        return answer is False
