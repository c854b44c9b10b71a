"""SAT sweeping: prove and merge inner equivalences from the inputs up, then the outputs."""

import random
import time
from collections.abc import Sequence

from logic2neuron.core.circuit import FALSE, Circuit, Gate, translate
from logic2neuron.core.evaluation import node_values
from logic2neuron.proof.clauses import Encoder
from logic2neuron.proof.outcomes import Counterexample, Outcome, Proved, Unknown

_RANDOM_ROWS = 2048
_ROWS_NEAR_A_WITNESS = 64
_INNER_CONFLICTS = 2_000
_OUTPUT_CONFLICTS = 20_000
_METHOD = "SAT sweeping"


def sweep(differences: Circuit, seconds: float) -> Outcome:
    """Prove that every output of `differences` is false, or find a row where one is not."""
    deadline = time.monotonic() + seconds
    samples = _Samples(differences)
    if found := samples.counterexample():
        return found
    kept: dict[int, Gate] = {}
    image = {node: 2 * node for node in range(differences.first_gate)}
    with Encoder(len(differences.inputs), kept) as encoder:
        for gate in differences.cone():
            if time.monotonic() > deadline:
                return Unknown(f"{_METHOD} ran out of time after {seconds:g} s")
            kept[gate.node] = gate._replace(literals=translate(gate.literals, image))
            image[gate.node] = _representative(gate.node, samples, encoder)
            if found := samples.counterexample():
                return found
        for output, literal in enumerate(translate(differences.output_literals.tolist(), image)):
            while (differs := encoder.satisfiable([literal], _OUTPUT_CONFLICTS)) is None:
                if time.monotonic() > deadline:
                    return Unknown(f"{_METHOD} ran out of time after {seconds:g} s")
            if differs:
                return Counterexample(encoder.row(), output, _METHOD)
    return Proved(_METHOD)


def _representative(node: int, samples: "_Samples", encoder: Encoder) -> int:
    """An earlier literal that is proved equal to `node`, or else its own."""
    while (twin := samples.lookalike(node)) is not None:
        differs = encoder.satisfiable([2 * node, twin ^ 1], _INNER_CONFLICTS)
        if differs is False:
            differs = encoder.satisfiable([2 * node + 1, twin], _INNER_CONFLICTS)
        if differs is None:
            break
        if not differs:
            return twin
        samples.learn(encoder.row())
    samples.keep(node)
    return 2 * node


class _Samples:
    """Every node's value on a growing set of rows, which tells which nodes may be equal."""

    def __init__(self, circuit: Circuit) -> None:
        self._gates = list(circuit.gates())
        self._outputs = circuit.output_literals.tolist()
        self._input_count = len(circuit.inputs)
        self._random = random.Random(0)
        self._values = [0] * circuit.node_count
        self._ones = 0
        self._kept = list(range(circuit.first_gate))
        self._extend([self._random.getrandbits(_RANDOM_ROWS) for _ in circuit.inputs], _RANDOM_ROWS)

    def lookalike(self, node: int) -> int | None:
        column, negated = self._normal(node)
        return self._by_column[column] ^ negated if column in self._by_column else None

    def keep(self, node: int) -> None:
        self._kept.append(node)
        self._index(node)

    def learn(self, row: Sequence[int]) -> None:
        """Add `row` and some neighbours, which tend to split other false pairs too."""
        columns = [bit * ((1 << _ROWS_NEAR_A_WITNESS) - 1) for bit in row]
        for neighbour in range(1, _ROWS_NEAR_A_WITNESS):
            columns[self._random.randrange(len(row))] ^= 1 << neighbour
        self._extend(columns, _ROWS_NEAR_A_WITNESS)

    def counterexample(self) -> Counterexample | None:
        unchecked, self._unchecked = self._unchecked, False
        for output, literal in enumerate(self._outputs if unchecked else []):
            if column := self._values[literal >> 1] ^ (self._ones if literal & 1 else 0):
                place = column.bit_length() - 1
                inputs = self._values[1 : self._input_count + 1]
                return Counterexample(tuple(v >> place & 1 for v in inputs), output, _METHOD)
        return None

    def _extend(self, columns: list[int], rows: int) -> None:
        ones = (1 << rows) - 1
        fresh = node_values(self._gates, columns, ones)
        self._values = [old << rows | new for old, new in zip(self._values, fresh, strict=True)]
        self._ones = self._ones << rows | ones
        self._unchecked = True
        self._by_column = {0: FALSE}
        for node in self._kept:
            self._index(node)

    def _index(self, node: int) -> None:
        column, negated = self._normal(node)
        self._by_column.setdefault(column, 2 * node + negated)

    def _normal(self, node: int) -> tuple[int, int]:
        negated = self._values[node] & 1
        return self._values[node] ^ (self._ones if negated else 0), negated
