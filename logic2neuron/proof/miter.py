"""Circuits and networks over the same inputs in one graph, where gates of one form are one node.

The synthesizer simplifies gates through CircuitBuilder. This file does it again on purpose, since
a fault that bent both sides alike would cancel out.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import gcd

import numpy as np

from logic2neuron.core.circuit import FALSE, TRUE, Circuit, Gate, Kind
from logic2neuron.core.gaps import on_grid
from logic2neuron.core.network import Network
from logic2neuron.proof.reading import Reread, images, reread

type _Form = tuple[Kind, tuple[int, ...], tuple[int, ...], int]


class Miter:
    """Methods take literals and return one. A gate and its De Morgan dual are the same node."""

    def __init__(self, inputs: Iterable[str]) -> None:
        self.inputs = tuple(inputs)
        self.input_literals = range(2, 2 * len(self.inputs) + 1, 2)
        self.gates: dict[int, Gate] = {}
        self._nodes: dict[_Form, int] = {}

    def all_of(self, literals: Iterable[int]) -> int:
        needed = set(literals) - {TRUE}
        if FALSE in needed or len({literal >> 1 for literal in needed}) < len(needed):
            return FALSE
        if len(needed) <= 1:
            return min(needed, default=TRUE)
        return self._node((Kind.AND, tuple(sorted(needed)), (), len(needed)))

    def any_of(self, literals: Iterable[int]) -> int:
        return self.all_of([literal ^ 1 for literal in literals]) ^ 1

    def parity(self, literals: Sequence[int]) -> int:
        times: dict[int, int] = {}
        for literal in literals:
            times[literal >> 1] = times.get(literal >> 1, 0) + 1
        odd = tuple(2 * node for node in sorted(times) if node and times[node] % 2)
        plain = self._node((Kind.XOR, odd, (), 1)) if len(odd) > 1 else min(odd, default=FALSE)
        return plain + sum(literals) % 2

    def at_least(self, bound: int, literals: Sequence[int], weights: Sequence[int]) -> int:
        """sum(weight * literal) >= bound, for integers of either sign."""
        needed = bound + weights.count(-1)
        if needed in (1, len(literals)) and {*weights} <= {1, -1}:
            votes = [
                x ^ 1 if weight < 0 else x for x, weight in zip(literals, weights, strict=True)
            ]
            return self.any_of(votes) if needed == 1 else self.all_of(votes)
        slopes: dict[int, int] = {}
        for literal, weight in zip(literals, weights, strict=True):
            bound -= weight * (literal & 1)
            slopes[literal >> 1] = slopes.get(literal >> 1, 0) + weight * (1 - 2 * (literal & 1))
        operands, sizes = [], []
        for node, slope in sorted(slopes.items()):
            if node and slope:
                operands.append(2 * node + (slope < 0))
                sizes.append(abs(slope))
                bound -= min(slope, 0)
        slack = sum(sizes) - bound
        if bound <= 0 or slack < 0:
            return int(bound <= 0)
        if slack < (least := min(sizes)):
            return self.all_of(operands)
        if least >= bound:
            return self.any_of(operands)
        # The gate is silent just when its false terms outweigh the slack.
        dual, unit = operands[0] & 1, gcd(*sizes)
        steps = (slack if dual else bound - 1) // unit + 1
        terms = tuple([x ^ dual for x in operands]), tuple([size // unit for size in sizes])
        return self._node((Kind.THRESHOLD, *terms, steps)) ^ dual

    def copy(self, gate: Gate, operands: Sequence[int]) -> int:
        """A gate like `gate`, over other literals."""
        match gate.kind:
            case Kind.AND:
                return self.all_of(operands)
            case Kind.OR:
                return self.any_of(operands)
            case Kind.XOR:
                return self.parity(operands)
        return self.at_least(gate.bound, operands, gate.weights)

    def add(self, gates: Iterable[Gate]) -> dict[int, int]:
        """Add gates in topological order; return the literal of each of their circuit's nodes."""
        image = dict(enumerate([FALSE, *self.input_literals]))
        for gate in gates:
            image[gate.node] = self.copy(gate, images(gate.literals, image))
        return image

    def add_outputs(self, logic: Circuit | Network) -> list[int]:
        """A network is read from its weights, in exact arithmetic."""
        if isinstance(logic, Circuit):
            return images(logic.output_literals.tolist(), self.add(reread(logic).gates()))
        logic.require_feed_forward("a truth table")
        signals = list(self.input_literals)
        for neuron in logic.neurons:
            operands = [signals[source] for source in neuron.sources]
            if neuron.product:
                signals.append(self.all_of(operands))
            else:
                weights, bound, _ = on_grid(tuple(neuron.weights), neuron.threshold)
                signals.append(self.at_least(bound, operands, weights))
        return [signals[signal] for signal in logic.output_signals.tolist()]

    def circuit(self, outputs: tuple[str, ...], literals: Sequence[int]) -> Circuit:
        gates = self.gates.values()
        return Reread(
            self.inputs,
            outputs,
            kinds=np.array([gate.kind for gate in gates], np.uint8),
            starts=np.fromiter(accumulate((len(g.literals) for g in gates), initial=0), np.int64),
            literals=np.array([literal for gate in gates for literal in gate.literals], np.int64),
            output_literals=np.array(literals, np.int64),
            dont_cares=np.full(len(outputs), FALSE, np.int64),
            sums={g.node: (g.weights, g.bound) for g in gates if g.kind is Kind.THRESHOLD},
        )

    def _node(self, form: _Form) -> int:
        fresh = len(self.inputs) + len(self.gates) + 1
        if (node := self._nodes.setdefault(form, fresh)) == fresh:
            kind, literals, weights, bound = form
            self.gates[node] = Gate(node, kind, [*literals], weights or (1,) * len(literals), bound)
        return 2 * node


def differences(spec: Circuit, candidate: Circuit | Network) -> Circuit:
    """A circuit whose outputs are true where those of the two differ and the spec cares."""
    miter = Miter(spec.inputs)
    image = miter.add(spec.gates())
    expected = images(spec.output_literals.tolist(), image)
    free = images(spec.dont_cares.tolist(), image)
    triples = zip(expected, miter.add_outputs(candidate), free, strict=True)
    wrong = [miter.all_of([miter.parity([a, b]), ignored ^ 1]) for a, b, ignored in triples]
    return miter.circuit(spec.outputs, wrong)
