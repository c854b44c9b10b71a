"""Splitting a circuit's gates until each is one neuron within the limits."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, TRUE, Circuit, Gate, Kind, translate
from logic2neuron.core.derivation import MOST_LEAVES, Cell, Expansion
from logic2neuron.synthesis.weights import least_size, smallest_weights

_MOST_SHANNON_TERMS = 6


@dataclass(frozen=True)
class Limits:
    fan_in: int
    weight_sum: int
    weighted: bool = True  # False allows only AND and OR

    def allow(self, fan_in: int, weight_sum: int) -> bool:
        return self.weighted and fan_in <= self.fan_in and weight_sum <= self.weight_sum

    def allow_counter(self, inputs: int) -> bool:
        bits = inputs.bit_length()
        return self.allow(inputs + bits - 1, inputs + (1 << bits) - 2)


def lower(
    circuit: Circuit, limits: Limits, spares: Callable[[Gate], bool] = lambda _: False
) -> Expansion:
    """An equal circuit with no XOR, and no gate beyond `limits` but those that it `spares`."""
    lowering = _Lowering(circuit, limits)
    image = dict(enumerate([FALSE, *lowering.builder.input_literals]))
    cells = {}
    for gate in circuit.cone():
        build = lowering.builder.copy if spares(gate) else lowering.split
        image[gate.node] = build(gate, translate(gate.literals, image))
        if lowering.cells:
            cells[gate.node], lowering.cells = lowering.cells, []
    outputs = translate(circuit.output_literals.tolist(), image)
    return Expansion(lowering.builder.finish_like(circuit, outputs), image, cells)


class _Lowering:
    def __init__(self, circuit: Circuit, limits: Limits) -> None:
        # Shared gates could make a cell's inner node one of its own leaves.
        self.builder = CircuitBuilder(circuit.inputs, share=False)
        self.limits = limits
        self.cells: list[Cell] = []
        self._junctions: dict[tuple[int, ...], int] = {}
        self.counter_size = next((n for n in (15, 7) if limits.allow_counter(n)), 3)

    def split(self, gate: Gate, operands: list[int]) -> int:
        if gate.kind is Kind.THRESHOLD:
            return self._threshold(operands, gate.weights, gate.bound)
        if gate.kind is Kind.XOR:
            size = self.counter_size if self.limits.allow_counter(3) else 2
            return self._tree(operands, size, lambda group: self._count(group)[0])
        join = self.builder.all_of if gate.kind is Kind.AND else self.builder.any_of
        operands = list(dict.fromkeys(operands))
        if len(operands) > self.limits.fan_in:
            return self._tree(operands, self.limits.fan_in, join)
        # A CNF may repeat its clauses, which the search would only find one by one.
        form = gate.kind, *sorted(operands)
        if form not in self._junctions or not self.limits.weighted:
            self._junctions[form] = join(operands)
        return self._junctions[form]

    def _tree(self, operands: list[int], size: int, join: Callable[[list[int]], int]) -> int:
        queue = deque(operands)
        # Only the first group is short, which gives the fewest groups and the least depth.
        take = (len(queue) - 2) % (size - 1) + 2
        while len(queue) > 1:
            group = [queue.popleft() for _ in range(take)]
            queue.append(join(group))
            self.cells.append(Cell(group, [queue[-1]]))
            take = size
        return queue[0] if queue else FALSE

    def _count(self, operands: list[int]) -> list[int]:
        """The number of true operands in binary, lowest bit first."""
        build = self.builder
        if self.limits.allow_counter(len(operands)):
            # Kautz's counter: each bit reads the operands, less what the higher bits account for.
            bits: list[int] = []
            weights = [1] * len(operands)
            for place in reversed(range(len(operands).bit_length())):
                bits.append(build.at_least(1 << place, operands + bits, weights))
                weights.append(-1 << place)
            return bits[::-1]
        a, b, *third = operands
        if not third:
            return [build.choose(a, b ^ 1, b), build.all_of(operands)]
        partial, first_carry = self._count([a, b])
        total, second_carry = self._count([partial, *third])
        return [total, build.any_of([first_carry, second_carry])]

    def _threshold(self, operands: list[int], weights: Sequence[int], bound: int) -> int:
        is_uneven = len(set(weights)) > 1 and len(weights) <= MOST_LEAVES
        if is_uneven and self.limits.allow(*least_size(weights, bound)):
            smallest, smallest_bound = smallest_weights(tuple(weights), bound)
            if self.limits.allow(len(smallest) - smallest.count(0), sum(smallest)):
                return self.builder.at_least(smallest_bound, operands, smallest)
        terms: Counter[int] = Counter()
        for operand, weight in zip(operands, weights, strict=True):
            terms[operand] += weight
        while not self.limits.allow(len(terms), terms.total()):
            if len(terms) <= _MOST_SHANNON_TERMS:
                return self._shannon(terms.most_common(), bound)
            bound = self._clear_lowest_column(terms, bound)
        return self.builder.at_least(bound, list(terms), terms.values())

    def _clear_lowest_column(self, terms: Counter[int], bound: int) -> int:
        """Count the odd terms down to one and halve the sum, or stop as soon as it fits."""
        odd = deque(literal for literal, weight in terms.items() if weight & 1)
        total = terms.total()
        while len(odd) > 1:
            group = [odd.popleft() for _ in range(min(len(odd), self.counter_size))]
            bits = self._count(group)
            self.cells.append(Cell(group, bits))
            for literal in group:
                terms[literal] -= 1
                if not terms[literal]:
                    del terms[literal]
            for place, bit in enumerate(bits):
                terms[bit] += 1 << place
            if terms[bits[0]] & 1:
                odd.append(bits[0])
            else:
                odd.remove(bits[0])
            total += (1 << len(bits)) - 1 - len(group)
            if self.limits.allow(len(terms), total):
                return bound
        self.cells.append(Cell((), ()))
        for literal, weight in list(terms.items()):
            terms[literal] = (weight + bound % 2) // 2
            if not terms[literal]:
                del terms[literal]
        return (bound + 1) // 2

    def _shannon(self, terms: list[tuple[int, int]], bound: int) -> int:
        build = self.builder

        @cache
        def rest(start: int, needed: int) -> int:
            literals, weights = [t[0] for t in terms[start:]], [t[1] for t in terms[start:]]
            if not 0 < needed <= sum(weights):
                return TRUE if needed <= 0 else FALSE
            plain = needed <= weights[-1] or needed > sum(weights) - weights[-1]
            if self.limits.allow(len(weights), sum(weights)) or (
                plain and len(weights) <= self.limits.fan_in
            ):
                return build.at_least(needed, literals, weights)
            with_first = build.all_of([literals[0], rest(start + 1, needed - weights[0])])
            return build.any_of([with_first, rest(start + 1, needed)])

        return rest(0, bound)
