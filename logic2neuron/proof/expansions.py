"""Checking, gate by gate, that a narrow circuit computes what a wide one does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from logic2neuron.core.circuit import FALSE, Circuit, Gate, Kind, cone_between
from logic2neuron.core.derivation import MOST_LEAVES, Cell, Expansion
from logic2neuron.core.evaluation import cone_values, gate_value, variable_columns
from logic2neuron.proof.miter import Miter
from logic2neuron.proof.reading import images, reread


class Rejected(Exception):
    """A hint does not hold. That proves nothing either way."""


def require(holds: object) -> None:
    if not holds:
        raise Rejected


def check_expansion(wide: Circuit, expansion: Expansion) -> None:
    """Return only if `expansion.narrow` has the outputs of `wide`."""
    wide, narrow, claimed = reread(wide), reread(expansion.narrow), expansion.image
    require(len(narrow.inputs) == len(wide.inputs))
    checker = _Checker(narrow)
    image = {node: 2 * node for node in range(wide.first_gate)}
    for gate in wide.cone():
        operands = images(gate.literals, image)
        require(gate.node in claimed)
        image[gate.node] = claimed[gate.node]
        if cells := expansion.cells.get(gate.node):
            gate, operands = checker.replay(gate, operands, cells)
        checker.equal(gate, operands, image[gate.node])
    require(images(wide.output_literals.tolist(), image) == narrow.output_literals.tolist())


class _Checker:
    def __init__(self, narrow: Circuit) -> None:
        self._gates = {gate.node: gate for gate in narrow.gates()}
        self._inputs = narrow.inputs

    @cached_property
    def _hashed(self) -> tuple[Miter, dict[int, int]]:
        miter = Miter(self._inputs)
        return miter, miter.add(self._gates.values())

    def equal(self, gate: Gate, operands: Sequence[int], result: int) -> None:
        """`gate` over `operands` is `result`: the same form, or else the same table."""
        own = None if result & 1 else self._gates.get(result >> 1)
        same_form = own and own.kind is gate.kind and own.literals == sorted(operands)
        if gate.kind is not Kind.THRESHOLD and (same_form or [*operands] == [result]):
            return
        miter, image = self._hashed
        *hashed, wanted = images([*operands, result], image)
        if miter.copy(gate, hashed) != wanted:
            ones, columns, (found,) = self._tabulate(operands, [result])
            require(gate_value(gate, columns, ones) == found)

    def replay(
        self, gate: Gate, operands: Sequence[int], cells: Iterable[Cell]
    ) -> tuple[Gate, list[int]]:
        """What is left of a wide gate once its cells stand in for their inputs."""
        terms: Counter[int] = Counter()
        for operand, weight in zip(operands, gate.weights, strict=True):
            terms[operand] += weight
        if gate.kind in (Kind.AND, Kind.OR):
            terms = Counter(terms.keys())  # A repeated operand says nothing more.
        bound = gate.bound
        for inputs, outputs in cells:
            if gate.kind is not Kind.THRESHOLD:
                require(len(outputs) == 1)
                self.equal(gate, inputs, outputs[0])
            elif inputs:
                self._counts(inputs, outputs)
            else:
                require(not outputs and sum(weight % 2 for weight in terms.values()) <= 1)
                # With one odd term, the sum reaches an odd bound as if that term were rounded up.
                rounding = bound % 2
                terms = Counter({x: (weight + rounding) // 2 for x, weight in terms.items()})
                bound = (bound + rounding) // 2
            for literal in inputs:
                require(terms[literal] > 0)
                terms[literal] -= 1
            for place, literal in enumerate(outputs):
                terms[literal] += 1 << place
        left = {x: w for x, w in terms.items() if (w % 2 if gate.kind is Kind.XOR else w)}
        return gate._replace(weights=tuple(left.values()), bound=bound), list(left)

    def _counts(self, inputs: Sequence[int], bits: Sequence[int]) -> None:
        ones, columns, found = self._tabulate(inputs, bits)
        count = [0] * len(bits)
        for carry in columns:
            for place in range(len(count)):
                count[place], carry = count[place] ^ carry, count[place] & carry
            require(carry & ones == 0)
        require(count == found)

    def _tabulate(
        self, leaves: Sequence[int], roots: Sequence[int]
    ) -> tuple[int, list[int], list[int]]:
        """The columns of `leaves` and of `roots` over every assignment of the leaves' nodes."""
        nodes = sorted({literal >> 1 for literal in leaves} - {FALSE})
        require(len(nodes) <= MOST_LEAVES)
        ones = (1 << (1 << len(nodes))) - 1
        known = dict(zip(nodes, variable_columns(len(nodes)), strict=True))
        tops = (literal >> 1 for literal in roots)
        cone = cone_between(self._gates, tops, known.__contains__, len(self._gates))
        if cone is None or not cone[1] <= {FALSE, *known}:
            raise Rejected
        columns = cone_values(cone[0], known, ones, [*leaves, *roots])
        return ones, columns[: len(leaves)], columns[len(leaves) :]
