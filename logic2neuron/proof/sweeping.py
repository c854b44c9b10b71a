"""SAT sweeping: prove and merge equal nodes from the inputs up."""

import time
from weakref import WeakKeyDictionary

import numpy as np

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, Gate, translate
from logic2neuron.core.evaluation import evaluate
from logic2neuron.proof.clauses import Encoder
from logic2neuron.proof.outcomes import Counterexample, Outcome, Proved, Unknown
from logic2neuron.proof.samples import Samples, varied_rows

_METHOD = "SAT sweeping"
_INNER_CONFLICTS = 2_000
_OUTPUT_CONFLICTS = 20_000
# Looking for duplicates is optional work, so it gives up early.
_QUICK_CONFLICTS = 100
_MOST_DISAPPOINTMENTS = 60
_FEWEST_SIGHTINGS = 12
_WORTHWHILE_SHARE = 0.1
_WITHOUT_DUPLICATES: WeakKeyDictionary[Circuit, Circuit | None] = WeakKeyDictionary()


def sweep(differences: Circuit, seconds: float) -> Outcome:
    """Prove that every output of `differences` is false, or find a row where one is not."""
    deadline = time.monotonic() + seconds
    out_of_time = Unknown(f"{_METHOD} ran out of time after {seconds:g} s")
    rows = varied_rows(len(differences.inputs))
    for row, output in np.argwhere(evaluate(differences, rows))[:1].tolist():
        return Counterexample(tuple(rows[row].tolist()), output, _METHOD)
    merger = _Merger(differences)
    with merger.encoder as encoder:
        for gate in differences.cone():
            if time.monotonic() > deadline:
                return out_of_time
            merger.add(gate, _INNER_CONFLICTS)
        for output, literal in enumerate(merger.outputs()):
            while (differs := encoder.satisfiable([literal], _OUTPUT_CONFLICTS)) is None:
                if time.monotonic() > deadline:
                    return out_of_time
            if differs:
                return Counterexample(encoder.row(), output, _METHOD)
    return Proved(_METHOD)


def without_duplicates(circuit: Circuit) -> Circuit | None:
    """The circuit with logic that is proved to stand twice merged, if that is much of it."""
    if circuit not in _WITHOUT_DUPLICATES:
        _WITHOUT_DUPLICATES[circuit] = _merge_duplicates(circuit)
    return _WITHOUT_DUPLICATES[circuit]


def _merge_duplicates(circuit: Circuit) -> Circuit | None:
    merger, gates = _Merger(circuit), circuit.cone()
    with merger.encoder:
        for gate in gates:
            if merger.disappointments > _MOST_DISAPPOINTMENTS + merger.merges:
                return None
            merger.add(gate, _QUICK_CONFLICTS, _FEWEST_SIGHTINGS)
    if not merger.merges and len(merger.gates) == len(gates):
        return None
    builder = CircuitBuilder(circuit.inputs)
    image = {node: 2 * node for node in range(circuit.first_gate)}
    for gate in merger.gates.values():
        image[gate.node] = builder.copy(gate, translate(gate.literals, image))
    merged = builder.finish_like(circuit, translate(merger.outputs(), image))
    # The saving includes the gates that only a duplicate read.
    return merged if len(merged.cone()) <= (1 - _WORTHWHILE_SHARE) * len(gates) else None


class _Merger:
    """Takes gates in topological order, and keeps those that equal no earlier node."""

    def __init__(self, circuit: Circuit) -> None:
        self.gates: dict[int, Gate] = {}
        self.encoder = Encoder(len(circuit.inputs), self.gates)
        self.merges = 0
        self.disappointments = 0  # pairs that looked alike, but were not proved equal
        self._outputs = circuit.output_literals.tolist()
        self._image = {node: 2 * node for node in range(circuit.first_gate)}
        self._by_form: dict[tuple[object, ...], int] = {}
        self._samples = Samples(len(circuit.inputs))

    def outputs(self) -> list[int]:
        return translate(self._outputs, self._image)

    def add(self, gate: Gate, conflicts: int, fewest_sightings: int = 0) -> None:
        gate = gate._replace(literals=translate(gate.literals, self._image))
        form = gate.kind, gate.bound, *sorted(zip(gate.literals, gate.weights, strict=True))
        if form not in self._by_form:
            self.gates[gate.node] = gate
            self._samples.add(gate)
            self._by_form[form] = self._representative(gate.node, conflicts, fewest_sightings)
        self._image[gate.node] = self._by_form[form]

    def _representative(self, node: int, conflicts: int, fewest_sightings: int) -> int:
        samples, encoder = self._samples, self.encoder
        while (twin := samples.lookalike(node)) is not None:
            if samples.rarer_value_count(node) < fewest_sightings:
                break
            differs = encoder.differ(2 * node, twin, conflicts)
            if differs is False:
                self.merges += 1
                return twin
            self.disappointments += 1
            if differs is None:
                break
            samples.learn(encoder.row())
        samples.keep(node)
        return 2 * node
