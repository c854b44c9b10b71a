"""Two circuits over the same inputs in one graph, where gates of the same form are one node."""

from collections.abc import Iterable

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, Circuit, Gate, translate


class Miter(CircuitBuilder):
    """A builder under which a gate and its De Morgan dual are the same node."""

    def any_of(self, literals: Iterable[int]) -> int:
        return self.all_of([literal ^ 1 for literal in literals]) ^ 1

    def _sum(self, operands: list[int], weights: tuple[int, ...], bound: int) -> int:
        # Only now are constants and repeated operands gone, which could hide the first one's sign.
        if operands[0] & 1:
            dual = [literal ^ 1 for literal in operands]
            return super()._sum(dual, weights, sum(weights) - bound + 1) ^ 1
        return super()._sum(operands, weights, bound)

    def add(self, gates: Iterable[Gate]) -> dict[int, int]:
        """Add gates in topological order; return the literal of each of their circuit's nodes."""
        image = dict(enumerate([FALSE, *self.input_literals]))
        for gate in gates:
            image[gate.node] = self.copy(gate, translate(gate.literals, image))
        return image

    def add_outputs(self, circuit: Circuit) -> list[int]:
        return translate(circuit.output_literals.tolist(), self.add(circuit.gates()))


def differences(spec: Circuit, candidate: Circuit) -> Circuit:
    """A circuit whose outputs are true where those of the two differ and the spec cares."""
    miter = Miter(spec.inputs)
    image = miter.add(spec.gates())
    expected = translate(spec.output_literals.tolist(), image)
    free = translate(spec.dont_cares.tolist(), image)
    triples = zip(expected, miter.add_outputs(candidate), free, strict=True)
    return miter.finish_like(
        spec, [miter.all_of([miter.parity([a, b]), ignored ^ 1]) for a, b, ignored in triples]
    )
