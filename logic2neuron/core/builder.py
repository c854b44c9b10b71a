"""Building a Circuit gate by gate, with constants folded and equal gates shared."""

from collections.abc import Iterable, Mapping, Sequence
from math import gcd

import numpy as np

from logic2neuron.core.circuit import FALSE, TRUE, Circuit, Gate, Kind, Latch, translate


class CircuitBuilder:
    """Every method takes literals and returns the literal of the result."""

    def __init__(self, inputs: Iterable[str], *, share: bool = True) -> None:
        self._inputs = tuple(inputs)
        self._share = share
        self.input_literals = range(2, 2 * len(self._inputs) + 2, 2)
        self._known: dict[tuple[object, ...], int] = {}
        self._kinds: list[int] = []
        self._starts = [0]
        self._literals: list[int] = []
        self._sums: dict[int, tuple[tuple[int, ...], int]] = {}

    def all_of(self, literals: Iterable[int]) -> int:
        return self._junction(Kind.AND, literals, FALSE)

    def any_of(self, literals: Iterable[int]) -> int:
        return self._junction(Kind.OR, literals, TRUE)

    def parity(self, literals: Iterable[int]) -> int:
        odd: set[int] = set()
        negated = 0
        for literal in literals:
            negated ^= literal & 1
            odd ^= {literal & ~1}
        operands = sorted(odd - {FALSE})
        if len(operands) < 2:
            return (operands[0] if operands else FALSE) ^ negated
        return self._gate(Kind.XOR, operands) ^ negated

    def choose(self, select: int, if_true: int, if_false: int) -> int:
        return self.any_of([self.all_of([select, if_true]), self.all_of([select ^ 1, if_false])])

    def at_least(self, bound: int, literals: Sequence[int], weights: Iterable[int] = ()) -> int:
        """sum(weight * literal) >= bound, for integers of either sign. Weights default to 1."""
        weights = tuple(weights) or (1,) * len(literals)
        negative = weights.count(-1)
        if bound + negative in (1, len(weights)) and weights.count(1) + negative == len(weights):
            plain = [x ^ (w < 0) for x, w in zip(literals, weights, strict=True)]
            return self.any_of(plain) if bound + negative == 1 else self.all_of(plain)
        signed: dict[int, int] = {}
        for literal, weight in zip(literals, weights, strict=True):
            if literal & 1:
                bound, weight = bound - weight, -weight
            signed[literal & ~1] = signed.get(literal & ~1, 0) + weight
        terms = sorted((lit + (w < 0), abs(w)) for lit, w in signed.items() if w and lit)
        bound -= sum(w for lit, w in signed.items() if w < 0 and lit)
        total = sum(weight for _, weight in terms)
        if not 0 < bound <= total:
            return TRUE if bound <= 0 else FALSE
        operands, positive = [lit for lit, _ in terms], [weight for _, weight in terms]
        if bound <= min(positive):
            return self.any_of(operands)
        if bound > total - min(positive):
            return self.all_of(operands)
        unit = gcd(*positive)
        return self._sum(operands, tuple(w // unit for w in positive), -(-bound // unit))

    def include(self, circuit: Circuit, inputs: Iterable[int]) -> list[int]:
        """Copy the gates of `circuit` over the literals `inputs`; return each node's literal."""
        image = [FALSE, *inputs]
        for gate in circuit.gates():
            image.append(self.copy(gate, translate(gate.literals, image)))
        return image

    def copy(self, gate: Gate, operands: Sequence[int]) -> int:
        """A gate like `gate`, over other literals."""
        if gate.kind is Kind.AND:
            return self.all_of(operands)
        if gate.kind is Kind.THRESHOLD:
            return self.at_least(gate.bound, operands, gate.weights)
        return self.any_of(operands) if gate.kind is Kind.OR else self.parity(operands)

    def finish_like(self, circuit: Circuit, output_literals: Iterable[int]) -> Circuit:
        """Finish with the outputs, latches and name of `circuit`."""
        outputs = dict(zip(circuit.outputs, output_literals, strict=True))
        return self.finish(outputs, latches=circuit.latches, name=circuit.name)

    def finish(
        self,
        outputs: Mapping[str, int],
        *,
        dont_cares: Mapping[str, int] | None = None,
        latches: Iterable[Latch] = (),
        name: str = "circuit",
        reading: Iterable[str] = (),
    ) -> Circuit:
        free = dont_cares or {}
        return Circuit(
            inputs=self._inputs,
            outputs=tuple(outputs),
            kinds=np.array(self._kinds, np.uint8),
            starts=np.array(self._starts, np.int64),
            literals=np.array(self._literals, np.int64),
            output_literals=np.array(list(outputs.values()), np.int64),
            dont_cares=np.array([free.get(output, FALSE) for output in outputs], np.int64),
            sums=dict(self._sums),
            latches=tuple(latches),
            name=name,
            reading=tuple(reading),
        )

    def _junction(self, kind: Kind, literals: Iterable[int], dominant: int) -> int:
        distinct = set(literals)
        distinct.discard(dominant ^ 1)
        if dominant in distinct:
            return dominant
        for literal in distinct:
            if literal ^ 1 in distinct:
                return dominant
        if len(distinct) < 2:
            return distinct.pop() if distinct else dominant ^ 1
        return self._gate(kind, sorted(distinct))

    def _sum(self, operands: list[int], weights: tuple[int, ...], bound: int) -> int:
        return self._gate(Kind.THRESHOLD, operands, (weights, bound))

    def _gate(
        self, kind: Kind, operands: list[int], weighted: tuple[tuple[int, ...], int] | None = None
    ) -> int:
        node = len(self._inputs) + 1 + len(self._kinds)
        literal = 2 * node
        if self._share:
            literal = self._known.setdefault((weighted or kind, *operands), literal)
        if literal == 2 * node:
            self._kinds.append(kind)
            self._literals += operands
            self._starts.append(len(self._literals))
            if weighted:
                self._sums[node] = weighted
        return literal
