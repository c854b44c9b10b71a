"""Every node's value on a growing set of rows, which tells which nodes may be equal."""

from collections.abc import Sequence

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.core.circuit import Gate
from logic2neuron.core.evaluation import gate_value, pack_columns

_ROWS_NEAR_A_WITNESS = 64
_BIASES = np.array([0, 0.03, 0.5, 0.5, 0.97, 1], np.float32)
_RUNS = 16


def varied_rows(width: int) -> Bits:
    """Seeded rows. In most, each run of inputs has its own bias, as the fields of real data do."""
    count, random = min(4096, max(64, (1 << 23) // max(width, 1))), np.random.default_rng(0)
    breaks = random.random((count, width)) * width < random.choice([0, 2, 4, 8], (count, 1))
    runs = np.cumsum(breaks, axis=1) % _RUNS
    bias = np.take_along_axis(random.choice(_BIASES, (count, _RUNS)), runs, axis=1)
    bias[: count // 4] = 0.5
    return np.asarray(random.random((count, width)) < bias, np.uint8)


class Samples:
    def __init__(self, input_count: int) -> None:
        rows = varied_rows(input_count)
        self._random = np.random.default_rng(0)
        self._columns = dict(enumerate([0, *pack_columns(rows)]))
        self._ones = (1 << len(rows)) - 1
        self._gates: list[Gate] = []
        self._kept = list(self._columns)
        self._reindex()

    def add(self, gate: Gate) -> None:
        self._gates.append(gate)
        self._evaluate(gate)

    def lookalike(self, node: int) -> int | None:
        """The literal of a kept node that equals `node` on every row so far."""
        column, negated = self._normal(node)
        return self._by_column[column] ^ negated if column in self._by_column else None

    def rarer_value_count(self, node: int) -> int:
        column = self._columns[node]
        return min(column.bit_count(), (column ^ self._ones).bit_count())

    def keep(self, node: int) -> None:
        self._kept.append(node)
        self._index(node)

    def learn(self, row: Sequence[int]) -> None:
        """Add `row` and some neighbours, which tend to split other false pairs too."""
        rows = np.tile(np.array(row, np.uint8), (_ROWS_NEAR_A_WITNESS, 1))
        rows[np.arange(1, len(rows)), self._random.integers(0, len(row), len(rows) - 1)] ^= 1
        for node, column in enumerate(pack_columns(rows), 1):
            self._columns[node] = self._columns[node] << len(rows) | column
        self._ones = (self._ones + 1 << len(rows)) - 1
        for gate in self._gates:
            self._evaluate(gate)
        self._reindex()

    def _evaluate(self, gate: Gate) -> None:
        columns, ones = self._columns, self._ones
        operands = [columns[x >> 1] ^ ones if x & 1 else columns[x >> 1] for x in gate.literals]
        columns[gate.node] = gate_value(gate, operands, ones)

    def _reindex(self) -> None:
        self._by_column: dict[int, int] = {}
        for node in self._kept:
            self._index(node)

    def _index(self, node: int) -> None:
        column, negated = self._normal(node)
        self._by_column.setdefault(column, 2 * node + negated)

    def _normal(self, node: int) -> tuple[int, int]:
        column = self._columns[node]
        return (column ^ self._ones, 1) if column & 1 else (column, 0)
