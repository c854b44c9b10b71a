"""Finding the gates that repeat others, for the synthesizer. The checker trusts none of this.

It has clauses and a solver of its own, so that no fault here can also blind the proof.
"""

from itertools import compress, product

from pysat.solvers import Glucose4

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, Gate, Kind, translate
from logic2neuron.core.derivation import Duplicates
from logic2neuron.proof.clauses import hearing_ctrl_c
from logic2neuron.proof.samples import Samples

# This is optional work, so it gives up early.
_CONFLICTS = 100
_MOST_DISAPPOINTMENTS = 60
_FEWEST_SIGHTINGS = 12
_WORTHWHILE_SHARE = 0.1
_MOST_TABULATED_TERMS = 8


def find_duplicates(circuit: Circuit) -> Duplicates | None:
    """None unless much of the circuit stands twice."""
    gates, builder = circuit.cone(), CircuitBuilder(circuit.inputs)
    kept = {node: 2 * node for node in range(circuit.first_gate)}
    image = dict(kept)
    by_form: dict[tuple[object, ...], int] = {}
    with Glucose4() as solver:
        finder = _Finder(solver, len(circuit.inputs))
        for gate in gates:
            if finder.disappointments > _MOST_DISAPPOINTMENTS + finder.merges:
                return None
            gate = gate._replace(literals=translate(gate.literals, kept))
            form = gate.kind, gate.bound, *sorted(zip(gate.literals, gate.weights, strict=True))
            if form not in by_form:
                by_form[form] = finder.earliest_equal(gate)
                if by_form[form] == 2 * gate.node:
                    image[gate.node] = builder.copy(gate, translate(gate.literals, image))
            kept[gate.node] = by_form[form]
    twins = {node: literal for node, literal in kept.items() if literal != 2 * node}
    if not twins:
        return None
    outputs = translate(translate(circuit.output_literals.tolist(), kept), image)
    reduced = builder.finish_like(circuit, outputs)
    # The saving includes the gates that only a duplicate read.
    worthwhile = len(reduced.cone()) <= (1 - _WORTHWHILE_SHARE) * len(gates)
    return Duplicates(reduced, twins) if worthwhile else None


class _Finder:
    """Takes gates in topological order. A gate's clauses are written when it is first needed."""

    def __init__(self, solver: Glucose4, input_count: int) -> None:
        self.merges = 0
        self.disappointments = 0  # pairs that looked alike, but were not proved equal
        self._solver, self._input_count = solver, input_count
        self._samples = Samples(input_count)
        self._unwritten: dict[int, Gate] = {}
        self._variables = {node: node + 1 for node in range(input_count + 1)}
        self._last = input_count + 1
        solver.append_formula([[-1], [self._last, -self._last]])

    def earliest_equal(self, gate: Gate) -> int:
        node, samples, refuted = gate.node, self._samples, None
        self._unwritten[node] = gate
        samples.add(gate)
        while (twin := samples.lookalike(node)) is not None and twin != refuted:
            if samples.rarer_value_count(node) < _FEWEST_SIGHTINGS:
                break
            differs = self._differ(2 * node, twin)
            if differs is False:
                self.merges += 1
                return twin
            self.disappointments += 1
            if differs is None:
                break
            inputs = self._solver.get_model()[1 : self._input_count + 1]
            samples.learn([int(value > 0) for value in inputs])
            refuted = twin
        samples.keep(node)
        return 2 * node

    def _differ(self, one: int, other: int) -> bool | None:
        pending, needed = [one >> 1, other >> 1], []
        while pending:
            if gate := self._unwritten.pop(pending.pop(), None):
                needed.append(gate)
                pending += [literal >> 1 for literal in gate.literals]
        for gate in sorted(needed):
            self._variables[gate.node] = self._write(gate, self._signed(gate.literals))
        for pair in (one, other ^ 1), (one ^ 1, other):
            self._solver.conf_budget(_CONFLICTS)
            with hearing_ctrl_c():
                answer: bool | None = self._solver.solve_limited(self._signed([*pair]))
            if answer is not False:
                break
        return answer

    def _signed(self, literals: list[int]) -> list[int]:
        return [self._variables[x >> 1] * (-1 if x & 1 else 1) for x in literals]

    def _write(self, gate: Gate, operands: list[int]) -> int:
        """A wide sum gets no clauses, which can only hide a duplicate."""
        while gate.kind is Kind.XOR and len(operands) > 2:
            operands.append(self._write(gate, [operands.pop(), operands.pop()]))
        self._last = result = self._last + 1
        if gate.kind in (Kind.AND, Kind.OR):
            sign = 1 if gate.kind is Kind.AND else -1
            self._solver.append_formula([[-sign * result, sign * x] for x in operands])
            self._solver.add_clause([sign * result, *(-sign * x for x in operands)])
        elif len(operands) <= _MOST_TABULATED_TERMS:
            for row in product((0, 1), repeat=len(operands)):
                drive = sum(compress(gate.weights, row))
                fires = drive % 2 if gate.kind is Kind.XOR else drive >= gate.bound
                elsewhere = [-x if bit else x for x, bit in zip(operands, row, strict=True)]
                self._solver.add_clause([*elsewhere, result if fires else -result])
        return result
