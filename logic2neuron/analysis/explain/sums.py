"""Sums and carries that only look right on the rows that can occur.

A trained or optimized neuron may do anything on combinations of its sources that never arise,
which hides its function from a window. So each neuron is also tried as the XOR of two or three
nearby signals over the whole network, and earlier or later neurons as the carry of that sum.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from logic2neuron.analysis.explain.forms import Form
from logic2neuron.analysis.explain.prober import Prober
from logic2neuron.core.circuit import Kind
from logic2neuron.core.evaluation import gate_value

_MOST_SOURCES, _MOST_NEARBY = 12, 24
_CARRIES_FOR_EACH_SOURCE = 8
_LONGEST_CARRY = 40
_TIDY = 4  # variables; an XOR of so few is left as it is

type Term = tuple[Form, int]  # over nodes, with its column


def find_sums(prober: Prober, forms: Mapping[int, Form | None]) -> dict[int, Form]:
    """Better forms for some of the neurons, each proved. All forms are over node numbers."""
    search = _Search(prober, forms)
    for node in forms:
        search.visit(node)
    return search.better


def _multiplied_out(form: Form | None) -> Iterator[Form]:
    """Where an XOR has the operand x & (p ^ q), the products of x with p and with q."""
    for operand in form.operands if form and form.kind is Kind.XOR else ():
        for factor in operand.operands if operand.kind is Kind.AND else ():
            others = [other for other in operand.operands if other is not factor]
            for part, flip in product(factor.operands if factor.kind is Kind.XOR else (), (0, 1)):
                size = operand.size - factor.size + part.size
                yield Form(Kind.AND, (*others, part.flipped(flip)), size=size)


class _Search:
    def __init__(self, prober: Prober, forms: Mapping[int, Form | None]) -> None:
        self._prober, self._forms = prober, forms
        self._ones = prober.ones
        self._neurons: dict[int, int] = {}
        for node in forms:
            self._neurons.setdefault(self._normal(self._signal(node))[1], node)
        self._carries: dict[int, list[Term]] = {}  # that no neuron computes, by what they read
        self.better: dict[int, Form] = {}

    def visit(self, node: int) -> None:
        form, gate = self._forms[node], self._prober.gates[node]
        is_sum = form is not None and form.kind is Kind.XOR and len(form.operands) <= 3
        if form and is_sum and form.size <= _TIDY:
            self._note_carries(node, form.operands)
        elif node not in self.better and len(gate.literals) <= _MOST_SOURCES:
            is_untidy = form.size > _TIDY if form else max(gate.weights, default=1) > 1
            found = next(self._sums(node), None) if is_untidy else None
            if found and self._adopt(node, found):
                self._note_carries(node, found.operands)
            elif form and is_sum:
                self._note_carries(node, form.operands)

    def _sums(self, node: int) -> Iterator[Form]:
        """XORs that agree with the neuron on the sampled rows, the plainest first."""
        sources = self._sources(node)
        further = (deeper for source in sources for deeper in self._sources(source))
        nodes = list(dict.fromkeys([*sources, *further]))[:_MOST_NEARBY]
        nearby = list(map(self._signal, nodes))
        carries = [
            carry
            for source in nodes
            for carry in self._carries.get(source, [])[-_CARRIES_FOR_EACH_SOURCE:]
        ]
        factors = list(map(self._term, _multiplied_out(self._forms[node])))
        terms = {key: form for form, key in map(self._normal, reversed(nearby + carries))}
        last_resort = {key: form for form, key in map(self._normal, reversed(factors))}
        products = self._products(nearby)
        goal, wanted = self._normal(self._signal(node))
        plain, held = (list(map(self._normal, group)) for group in (nearby, carries + factors))
        choices: list[Sequence[Term]] = [(term,) for term in plain]
        choices += [*combinations(plain, 2), *product(plain, held)]
        found = []
        for chosen in choices:
            rest = wanted ^ chosen[0][1] ^ (chosen[1][1] if chosen[1:] else 0)
            if rest in terms or rest not in products:
                last = terms.get(rest) or last_resort.get(rest)
            else:
                last = self._normal(self._term(Form(Kind.AND, products[rest], size=2)))[0]
            if rest and last:
                found.append((*(form for form, _ in chosen), last))
        ranks = {id(form): 1.5 for form, _ in carries}
        for operands in sorted(found, key=lambda fs: sum(ranks.get(id(f), f.size) for f in fs)):
            size = sum(operand.size for operand in operands)
            if wanted and size <= _LONGEST_CARRY:
                yield Form(Kind.XOR, operands, 0, goal.negated, size)

    def _products(self, terms: Sequence[Term]) -> dict[int, tuple[Form, Form]]:
        """The ANDs of two terms in any polarity, by their normal columns. Few ever get a Form."""
        ones = self._ones
        both = [((form, column), (form.flipped(), column ^ ones)) for form, column in terms]
        found: dict[int, tuple[Form, Form]] = {}
        for first, second in combinations(both, 2):
            for (x, p), (y, q) in product(first, second):
                column = p & q
                found.setdefault(column ^ ones if column & 1 else column, (x, y))
        return found

    def _note_carries(self, node: int, operands: Sequence[Form]) -> None:
        """The carry in each polarity: give its form to a neuron that has it, or else keep it."""
        kind = Kind.THRESHOLD if len(operands) == 3 else Kind.AND
        size = sum(operand.size for operand in operands)
        for flips in product((0, 1), repeat=2) if size <= _LONGEST_CARRY else ():
            carry = Form(kind, tuple(map(Form.flipped, operands, (*flips, 0))), 2, 0, size)
            term = self._normal(self._term(carry))
            if (neuron := self._neurons.get(term[1])) is None:
                for source in (node, *carry.variables()):
                    self._carries.setdefault(source, []).append(term)
            elif max(carry.variables()) < neuron and neuron not in self.better:
                old = self._forms[neuron]
                if (old.size if old else len(self._sources(neuron))) > 2:
                    self._adopt(neuron, term[0].flipped(self._prober.normal(2 * neuron) & 1))

    def _adopt(self, node: int, form: Form) -> bool:
        if is_equal := self._prober.are_equal(2 * node, self._literal(form)):
            self.better[node] = form
        return is_equal

    def _term(self, form: Form) -> Term:
        if form.kind is None:
            return form, self._prober.column(2 * form.number ^ form.negated)
        columns = [self._term(operand)[1] for operand in form.operands]
        return form, gate_value(form.gate(), columns, self._ones) ^ self._ones * form.negated

    def _literal(self, form: Form) -> int:
        if form.kind is None:
            return 2 * form.number ^ form.negated
        operands = list(map(self._literal, form.operands))
        return self._prober.add(form.gate(operands)) ^ form.negated

    def _sources(self, node: int) -> list[int]:
        gate = self._prober.gates.get(node)
        return [literal >> 1 for literal in gate.literals[:_MOST_SOURCES]] if gate else []

    def _signal(self, node: int) -> Term:
        return Form(None, number=node), self._prober.column(2 * node)

    def _normal(self, term: Term) -> Term:
        return (term[0].flipped(), term[1] ^ self._ones) if term[1] & 1 else term
