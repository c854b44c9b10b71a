"""A circuit whose gates all fit the limits, written as neurons in each style."""

from collections.abc import Sequence
from itertools import count

from logic2neuron.core.circuit import FALSE, TRUE, Circuit, Kind
from logic2neuron.core.network import Network, Neuron


class _Emitter:
    """Collects neurons, and knows the signal that carries each literal."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.neurons: list[Neuron] = []
        self.signals = {2 * (index + 1): index for index in range(len(circuit.inputs))}
        self._taken = {*circuit.inputs, *circuit.outputs}
        self._spare_names = (name for n in count(1) if (name := f"n{n}") not in self._taken)
        ports = list(zip(circuit.output_literals.tolist(), circuit.outputs, strict=True))
        inputs = set(circuit.inputs)
        self._port_names = {literal: name for literal, name in ports[::-1] if name not in inputs}

    def add(
        self,
        literal: int,
        sources: Sequence[int],
        weights: Sequence[int],
        threshold: int,
        product: bool = False,
    ) -> None:
        name = self._port_names.get(literal) or next(self._spare_names)
        self.signals[literal] = len(self.circuit.inputs) + len(self.neurons)
        self.neurons.append(Neuron(name, sources, weights, threshold, product))

    def add_junction(self, literal: int, is_and: bool, operands: Sequence[int]) -> None:
        self.add(literal, [self.signal(lit) for lit in operands], [1] * len(operands), 1, is_and)

    def signal(self, literal: int) -> int:
        """The signal of `literal`, adding a constant or a NOT neuron if there is none yet."""
        if literal not in self.signals:
            if literal in (FALSE, TRUE):
                self.add(literal, [], [], int(literal == FALSE))
            else:
                self.add(literal, [self.signals[literal ^ 1]], [-1], 0)
        return self.signals[literal]

    def finish(self, *, literal: bool = False) -> Network:
        circuit = self.circuit
        signals = [self.signal(lit) for lit in circuit.output_literals.tolist()]
        outputs = dict(zip(circuit.outputs, signals, strict=True))
        return Network.of(
            circuit.inputs,
            self.neurons,
            outputs,
            literal=literal,
            latches=circuit.latches,
            name=circuit.name,
        )


def emit_threshold(circuit: Circuit) -> Network:
    """One neuron a gate. Negation goes into the signs of the weights."""
    emitter = _Emitter(circuit)
    signals = emitter.signals
    outputs = set(circuit.output_literals.tolist())
    for node, _, literals, magnitudes, bound in circuit.cone():
        sources, weights = [], []
        for literal, weight in zip(literals, magnitudes, strict=True):
            if literal not in signals:
                literal, weight, bound = literal ^ 1, -weight, bound - weight
            sources.append(signals[literal])
            weights.append(weight)
        negated = [-weight for weight in weights]
        if 2 * node in outputs or 2 * node + 1 not in outputs:
            emitter.add(2 * node, sources, weights, bound)
        if 2 * node + 1 in outputs:
            emitter.add(2 * node + 1, sources, negated, 1 - bound)
    return emitter.finish()


def emit_gates(circuit: Circuit) -> Network:
    """One AND, OR or NOT equation a gate."""
    emitter = _Emitter(circuit)
    for gate in circuit.cone():
        emitter.add_junction(2 * gate.node, gate.kind is Kind.AND, gate.literals)
    return emitter.finish()


def emit_literal(circuit: Circuit) -> Network:
    """Negation normal form over shared dual rails, so that NOT reads only inputs."""
    gates = circuit.cone()
    needed = set(circuit.output_literals.tolist())
    for gate in reversed(gates):
        for rail in 0, 1:
            if 2 * gate.node + rail in needed:
                needed.update([literal ^ rail for literal in gate.literals])
    emitter = _Emitter(circuit)
    for gate in gates:
        for rail in 0, 1:
            if 2 * gate.node + rail in needed:
                is_and = (gate.kind is Kind.AND) != rail
                emitter.add_junction(
                    2 * gate.node + rail, is_and, [x ^ rail for x in gate.literals]
                )
    return emitter.finish(literal=True)
