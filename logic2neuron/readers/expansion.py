"""Threshold gates as AND, OR and XOR gates, for notations that have no weights."""

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import accumulate

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, TRUE, Circuit

_NODES_PER_WEIGHT_BIT = 64  # past this, adders are far smaller than a decision diagram

type Span = tuple[int, int, int]  # the highest and the lowest bound that give one literal


class _PlainBuilder(CircuitBuilder):
    def at_least(self, bound: int, literals: Sequence[int], weights: Iterable[int] = ()) -> int:
        """Takes positive weights only, as a Circuit holds them."""
        terms = sorted(zip(weights, literals, strict=True), key=lambda term: -term[0])
        decisions = _diagram(bound, [weight for weight, _ in terms])
        if decisions is None:
            return _by_adders(self, bound, terms)
        nodes = [FALSE, TRUE]
        for level, if_true, if_false in decisions:
            # The function is monotone, so whatever holds without this input holds with it.
            with_input = self.all_of([terms[level][1], nodes[if_true]])
            nodes.append(self.any_of([with_input, nodes[if_false]]))
        return nodes[-1]


def without_thresholds(circuit: Circuit) -> Circuit:
    """The same outputs from AND, OR and XOR gates alone, never exponentially many."""
    builder = _PlainBuilder(circuit.inputs)
    image = builder.include(circuit, builder.input_literals)
    literals = [image[lit >> 1] ^ (lit & 1) for lit in circuit.output_literals.tolist()]
    outputs = dict(zip(circuit.outputs, literals, strict=True))
    return builder.finish(outputs, latches=circuit.latches, name=circuit.name)


def _diagram(bound: int, weights: list[int]) -> list[tuple[int, int, int]] | None:
    """The reduced decision diagram, root last, or None when it is too large.

    A node is its level and its two children, which count from 2 after false and true. Each
    stands for the whole span of bounds that give its function, so large weights cost no more.
    """
    budget = _NODES_PER_WEIGHT_BIT * sum(weight.bit_length() for weight in weights)
    rests = list(accumulate(reversed(weights), initial=0))[::-1]
    far = 2 * rests[0] + 1
    spans: list[list[Span]] = [[(0, -far, TRUE), (far, rest + 1, FALSE)] for rest in rests]

    def known(level: int, needed: int) -> Span | None:
        span = spans[level][bisect_left(spans[level], (needed,))]
        return span if span[1] <= needed else None

    decisions: list[tuple[int, int, int]] = []
    pending = [(0, bound)]
    while pending:
        level, needed = pending[-1]
        weight = weights[level]
        if (high := known(level + 1, needed - weight)) is None:
            pending.append((level + 1, needed - weight))
        elif (low := known(level + 1, needed)) is None:
            pending.append((level + 1, needed))
        else:
            pending.pop()
            decisions.append((level, high[2], low[2]))
            span = min(high[0] + weight, low[0]), max(high[1] + weight, low[1])
            insort(spans[level], (*span, len(decisions) + 1))
            if len(decisions) > budget:
                return None
    return decisions


def _by_adders(builder: CircuitBuilder, bound: int, terms: list[tuple[int, int]]) -> int:
    """Add the weights column by column, and compare the sum with `bound` from the low end."""
    reached = TRUE
    carries: list[int] = []
    for place in range(sum(weight for weight, _ in terms).bit_length()):
        column = deque([literal for weight, literal in terms if weight >> place & 1] + carries)
        carries = []
        while len(column) > 1:
            a, b, c = column.popleft(), column.popleft(), column.popleft() if column else FALSE
            column.append(builder.parity([a, b, c]))
            both, either = builder.all_of([a, b]), builder.any_of([a, b])
            carries.append(builder.any_of([both, builder.all_of([either, c])]))
        combine = builder.all_of if bound >> place & 1 else builder.any_of
        reached = combine([column[0] if column else FALSE, reached])
    return reached
