"""SAT sweeping: prove and merge equal nodes from the inputs up."""

import time
from math import inf

import numpy as np

from logic2neuron.core.circuit import Circuit, Gate
from logic2neuron.core.evaluation import evaluate
from logic2neuron.proof.clauses import Encoder
from logic2neuron.proof.outcomes import Counterexample, Outcome, Proved, Unknown
from logic2neuron.proof.reading import images
from logic2neuron.proof.samples import Samples, varied_rows

_METHOD = "SAT sweeping"
_INNER_CONFLICTS = 2_000
_OUTPUT_CONFLICTS = 20_000


def sweep(differences: Circuit, seconds: float, conflicts: float = inf) -> Outcome:
    """Prove that every output of `differences` is false, or find a row where one is not."""
    deadline = time.monotonic() + seconds
    out_of_time = Unknown(f"{_METHOD} ran out of time after {seconds:g} s")
    rows = varied_rows(len(differences.inputs))
    for row, output in np.argwhere(evaluate(differences, rows))[:1].tolist():
        return Counterexample(tuple(rows[row].tolist()), output, _METHOD)
    merger = _Merger(differences)
    with merger.encoder as encoder:
        for gate in differences.cone():
            if time.monotonic() > deadline or encoder.conflicts > conflicts:
                return out_of_time
            merger.add(gate)
        for output, literal in enumerate(merger.outputs()):
            while (differs := encoder.satisfiable([literal], _OUTPUT_CONFLICTS)) is None:
                if time.monotonic() > deadline or encoder.conflicts > conflicts:
                    return out_of_time
            if differs:
                return Counterexample(encoder.row(), output, _METHOD)
    return Proved(_METHOD)


class _Merger:
    """Takes gates in topological order, and keeps those that equal no earlier node."""

    def __init__(self, circuit: Circuit) -> None:
        self.gates: dict[int, Gate] = {}
        self.encoder = Encoder(len(circuit.inputs), self.gates)
        self._outputs = circuit.output_literals.tolist()
        self._image = {node: 2 * node for node in range(circuit.first_gate)}
        self._by_form: dict[tuple[object, ...], int] = {}
        self._samples = Samples(len(circuit.inputs))

    def outputs(self) -> list[int]:
        return images(self._outputs, self._image)

    def add(self, gate: Gate) -> None:
        gate = gate._replace(literals=images(gate.literals, self._image))
        form = gate.kind, gate.bound, *sorted(zip(gate.literals, gate.weights, strict=True))
        if form not in self._by_form:
            self.gates[gate.node] = gate
            self._samples.add(gate)
            self._by_form[form] = self._representative(gate.node)
        self._image[gate.node] = self._by_form[form]

    def _representative(self, node: int) -> int:
        samples, encoder = self._samples, self.encoder
        while (twin := samples.lookalike(node)) is not None:
            differs = encoder.differ(2 * node, twin, _INNER_CONFLICTS)
            if differs is False:
                return twin
            if differs is None:
                break
            samples.learn(encoder.row())
        samples.keep(node)
        return 2 * node
