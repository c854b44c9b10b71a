"""A short formula for a truth table, by disjoint-support decomposition.

Variables that act only through one AND, XOR or three-input function are merged into one term,
again and again. What is left is a count, or else a factored sum of products.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from logic2neuron.core.circuit import Gate, Kind
from logic2neuron.core.evaluation import gate_value, variable_columns
from logic2neuron.synthesis.covers import Cube, irredundant_cover

_MOST_CUBES = 12


class Form(NamedTuple):
    """A gate over other forms, or with no `kind` the variable `number`."""

    kind: Kind | None
    operands: tuple[Form, ...] = ()
    number: int = 0  # of a THRESHOLD, how many operands must be true
    negated: int = 0
    size: int = 1  # how many variables it mentions, with repeats

    def flipped(self, flip: int = 1) -> Form:
        return Form(self.kind, self.operands, self.number, self.negated ^ flip, self.size)

    def gate(self, literals: Iterable[int] = ()) -> Gate:
        """The outermost gate, before any negation, over `literals`."""
        assert self.kind is not None
        return Gate(0, self.kind, list(literals), (1,) * len(self.operands), self.number)

    def variables(self) -> set[int]:
        if self.kind is None:
            return {self.number}
        return set().union(*(operand.variables() for operand in self.operands))

    def over(self, numbers: Sequence[int]) -> Form:
        """With `numbers[v]` in place of each variable v."""
        if self.kind is None:
            return self._replace(number=numbers[self.number])
        return self._replace(operands=tuple(operand.over(numbers) for operand in self.operands))


class Table:
    """Operations on truth tables of `count` variables, packed as `variable_columns` packs them."""

    def __init__(self, count: int) -> None:
        self.count, self.columns = count, variable_columns(count)
        self.ones = (1 << (1 << count)) - 1
        self._lows = [column ^ self.ones for column in self.columns]
        self._shifts = [1 << (count - 1 - variable) for variable in range(count)]

    def halves(self, table: int, variable: int) -> tuple[int, int]:
        """The table with `variable` false and true, both on the rows where it is false."""
        low = self._lows[variable]
        return table & low, table >> self._shifts[variable] & low

    def spread(self, table: int, variables: Sequence[int]) -> int:
        """Copy the rows where `variables` are false to the others."""
        for variable in variables:
            table |= table << self._shifts[variable]
        return table

    def support(self, table: int) -> list[int]:
        return [v for v in range(self.count) if int.__ne__(*self.halves(table, v))]

    def compact(self, table: int, variables: Sequence[int]) -> int:
        """The table over `variables` alone, with the others false."""
        rows = [0]
        for variable in reversed(variables):
            rows += [row + self._shifts[variable] for row in rows]
        bits = f"{table:0{1 << self.count}b}"[::-1]
        return int("".join([bits[row] for row in reversed(rows)]), 2)


tables = lru_cache(maxsize=None)(Table)


@lru_cache(maxsize=1 << 14)
def decompose(table: int, count: int) -> Form | None:
    """A formula for `table`, or None if no short one is found."""
    space = tables(count)
    return _form(space, table, {v: Form(None, number=v) for v in space.support(table)})


def _joined(kind: Kind, operands: Sequence[Form], number: int = 0) -> Form:
    """Nested gates of one kind become one, and OR is kept as a negated AND."""
    if kind is Kind.OR:
        return _joined(Kind.AND, [operand.flipped() for operand in operands]).flipped()
    if len(operands) == 1:
        return operands[0]
    flat: list[Form] = []
    negated = 0
    for operand in operands:
        merges = kind is Kind.XOR or (kind is Kind.AND and not operand.negated)
        if operand.kind is kind and merges:
            flat += operand.operands
            negated ^= operand.negated
        else:
            flat.append(operand)
    return Form(kind, tuple(flat), number, negated, sum(operand.size for operand in flat))


def _form(space: Table, table: int, terms: dict[int, Form]) -> Form | None:
    """`table` depends on exactly the variables of `terms`, each standing for its form."""
    if not terms:
        return _joined(Kind.AND if table else Kind.OR, [])
    for variable, term in terms.items():
        low, high = (space.spread(half, [variable]) for half in space.halves(table, variable))
        if low ^ high == space.ones:
            kind, flip, rest = Kind.XOR, 0, low
        elif 0 in (low, high):
            kind, flip, rest = Kind.AND, int(high == 0), low | high
        elif space.ones in (low, high):
            kind, flip, rest = Kind.OR, int(low == space.ones), low & high
        else:
            continue
        if len(terms) == 1:
            return term.flipped(low & 1)
        inner = _form(space, rest, {v: other for v, other in terms.items() if v != variable})
        return inner and _joined(kind, [term.flipped(flip), inner])
    if found := _bound_set(space, table, list(terms)):
        return _merge(space, terms, *found)
    return _count(space, table, terms) or _sum_of_products(space, table, terms)


def _bound_set(
    space: Table, table: int, variables: list[int]
) -> tuple[tuple[int, ...], list[int]] | None:
    """Two or three variables whose values leave only two different tables, and those tables."""
    halves = {variable: space.halves(table, variable) for variable in variables}
    quarters = {}
    for pair in combinations(variables, 2):
        first, second = halves[pair[0]]
        quarters[pair] = [*space.halves(first, pair[1]), *space.halves(second, pair[1])]
        if _has_two_values(quarters[pair]):
            return pair, quarters[pair]
    for triple in combinations(variables, 3) if len(variables) > 3 else ():
        eighths = [h for part in quarters[triple[:2]] for h in space.halves(part, triple[2])]
        if _has_two_values(eighths):
            return triple, eighths
    return None


def _has_two_values(values: list[int]) -> bool:
    others = [value for value in values if value != values[0]]
    return others.count(others[0]) == len(others)


def _merge(
    space: Table, terms: dict[int, Form], merged: tuple[int, ...], parts: list[int]
) -> Form | None:
    inner = sum((part != parts[0]) << row for row, part in enumerate(parts))
    term = _form(tables(len(merged)), inner, dict(enumerate(terms[v] for v in merged)))
    assert term, "every function of three variables has a short form"
    low, high = (space.spread(parts[row], merged) for row in (0, inner.bit_length() - 1))
    select = space.columns[merged[0]]
    kept = {v: term if v == merged[0] else old for v, old in terms.items() if v not in merged[1:]}
    return _form(space, high & select | low & ~select, kept)


def _count(space: Table, table: int, terms: dict[int, Form]) -> Form | None:
    """At least k of the terms, some of them negated."""
    leanings = [
        high.bit_count() - low.bit_count() for low, high in (space.halves(table, v) for v in terms)
    ]
    if len(set(map(abs, leanings))) > 1:
        return None
    flips = dict(zip(terms, (leaning < 0 for leaning in leanings), strict=True))
    columns = [space.columns[v] ^ space.ones * flip for v, flip in flips.items()]
    for least in range(2, len(terms)):
        gate = Gate(0, Kind.THRESHOLD, [], (1,) * len(terms), least)
        if gate_value(gate, columns, space.ones) == table:
            return _joined(Kind.THRESHOLD, [terms[v].flipped(f) for v, f in flips.items()], least)
    return None


def _sum_of_products(space: Table, table: int, terms: dict[int, Form]) -> Form | None:
    forms = [
        _factored(cubes, terms).flipped(flip)
        for flip in (0, 1)
        if (cubes := irredundant_cover(table ^ space.ones * flip, space.count, _MOST_CUBES))
    ]
    return min(forms, key=lambda form: form.size, default=None)


def _factored(cubes: Sequence[Cube], terms: dict[int, Form]) -> Form:
    """Take the commonest literal out of the cubes that have it."""
    if len(cubes) == 1:
        return _joined(Kind.AND, [terms[lit >> 1].flipped(lit & 1) for lit in cubes[0]])
    ((common, _),) = Counter(literal for cube in cubes for literal in cube).most_common(1)
    inside = [tuple(lit for lit in cube if lit != common) for cube in cubes if common in cube]
    outside = [cube for cube in cubes if common not in cube]
    product = _joined(Kind.AND, [_factored([(common,)], terms), _factored(inside, terms)])
    return _joined(Kind.OR, [product, _factored(outside, terms)]) if outside else product
