"""Finding a fixed function among the cuts of a circuit, in any input order and polarity."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import permutations, product
from typing import NamedTuple

from logic2neuron.analysis.explain.forms import tables
from logic2neuron.core.circuit import Circuit, Gate
from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.evaluation import cone_values, gate_value

MOST_INPUTS = 6
_CUTS_FOR_EACH_LEAF = 8

type Cut = tuple[int, ...]
# For each cut, the literal of each function of all its leaves that is false on the first row.
type Functions = Mapping[Cut, Mapping[int, int]]


class Placement(NamedTuple):
    """A pattern's ports as literals, in its order."""

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]


class _Variant(NamedTuple):
    inputs: tuple[int, ...]  # 2 * place in the cut + negated
    outputs: list[tuple[Sequence[int], int, int]]  # places in the cut, table, negated


def cut_functions(gates: Mapping[int, Gate], most_leaves: int) -> Functions:
    """What each gate computes of its smallest cuts."""
    cuts: dict[int, list[tuple[Cut, int]]] = {}
    found: dict[Cut, dict[int, int]] = {}
    for node, gate in gates.items():
        choices = [cuts.get(x >> 1) or [((x >> 1,), 0b10)] for x in gate.literals]
        own: dict[Cut, int] = {}
        for leaves, parts in _unions(choices, most_leaves):
            ones = tables(len(leaves)).ones
            operands = tuple(
                _stretched(table, tuple(map(leaves.index, cut)), len(leaves)) ^ ones * (literal & 1)
                for (cut, table), literal in zip(parts, gate.literals, strict=True)
            )
            places, table = _reduced(gate_value(gate, operands, ones), len(leaves))
            own.setdefault(tuple(leaves[place] for place in places), table)
        for leaves, table in own.items():
            normal, negated = _normal(table, len(leaves))
            found.setdefault(leaves, {}).setdefault(normal, 2 * node + negated)
        cuts[node] = [((node,), 0b10), *own.items()]
    return found


def _unions(
    choices: list[list[tuple[Cut, int]]], most_leaves: int
) -> list[tuple[Cut, list[tuple[Cut, int]]]]:
    """Ways to take one cut of each operand, the smallest first."""
    partial: dict[frozenset[int], list[tuple[Cut, int]]] = {frozenset(): []}
    for cuts in choices if len(choices) <= 2 * most_leaves else [[]]:
        grown = {
            union: [*parts, part]
            for leaves, parts in partial.items()
            for part in cuts
            if len(union := leaves.union(part[0])) <= most_leaves
        }
        kept = sorted(grown, key=len)[: _CUTS_FOR_EACH_LEAF * most_leaves]
        partial = {union: grown[union] for union in kept}
    return [(tuple(sorted(leaves)), parts) for leaves, parts in partial.items()]


@lru_cache(maxsize=1 << 16)
def _stretched(table: int, places: Cut, count: int) -> int:
    """The same function over `count` variables, among which its own have these `places`."""
    space, result = tables(count), 0
    for row, bits in enumerate(product((0, 1), repeat=len(places))):
        if table >> row & 1:
            rows = space.ones
            for place, bit in zip(places, bits, strict=True):
                rows &= space.columns[place] if bit else ~space.columns[place]
            result |= rows
    return result


@lru_cache(maxsize=1 << 16)
def _reduced(table: int, count: int) -> tuple[Sequence[int], int]:
    places = tables(count).support(table)
    return places, tables(count).compact(table, places)


def _normal(table: int, count: int) -> tuple[int, int]:
    return table ^ tables(count).ones * (table & 1), table & 1


class Pattern:
    """A function with one or more outputs, indexed by the table of one that reads every input."""

    def __init__(self, circuit: Circuit, file: str) -> None:
        self.inputs, self.outputs = circuit.inputs, circuit.outputs
        self._circuit, self._gates = circuit, circuit.cone()
        count = len(self.inputs)
        if circuit.latches or not 2 <= count <= MOST_INPUTS:
            message = f"a motif needs 2 to {MOST_INPUTS} inputs and no latch"
            raise InputError(message, Place(file))
        widths = [len(places) for places, _, _ in self._variant(range(0, 2 * count, 2)).outputs]
        if max(widths) < count or min(widths) < 2:
            message = "one output of a motif must depend on all its inputs, and each on two or more"
            raise InputError(message, Place(file))
        self._variants: dict[int, list[_Variant]] = {}
        for flips in sorted(product((0, 1), repeat=count), key=sum):
            for order in permutations(range(count)):
                variant = self._variant([2 * p + f for p, f in zip(order, flips, strict=True)])
                self._variants.setdefault(variant.outputs[widths.index(count)][1], []).append(
                    variant
                )

    def placements(self, functions: Functions) -> Iterator[list[Placement]]:
        """For each set of gates that computes the pattern, the ways to read it so."""
        for cut, computed in functions.items():
            found: dict[frozenset[int], list[Placement]] = {}
            for table in computed if len(cut) == len(self.inputs) else ():
                for variant in self._variants.get(table, ()):
                    if outputs := _outputs(variant, cut, functions):
                        inputs = tuple(2 * cut[x >> 1] + (x & 1) for x in variant.inputs)
                        nodes = frozenset(literal >> 1 for literal in outputs)
                        found.setdefault(nodes, []).append(Placement(inputs, outputs))
            yield from found.values()

    def _variant(self, inputs: Sequence[int]) -> _Variant:
        space = tables(len(inputs))
        leaves = {n: space.columns[x >> 1] ^ space.ones * (x & 1) for n, x in enumerate(inputs, 1)}
        wanted = self._circuit.output_literals.tolist()
        reduced = (
            _reduced(t, space.count) for t in cone_values(self._gates, leaves, space.ones, wanted)
        )
        return _Variant(tuple(inputs), [(p, *_normal(table, len(p))) for p, table in reduced])


def _outputs(variant: _Variant, cut: Cut, functions: Functions) -> tuple[int, ...]:
    literals = []
    for places, table, negated in variant.outputs:
        literal = functions.get(tuple([cut[place] for place in places]), {}).get(table)
        if literal is None:
            return ()
        literals.append(literal ^ negated)
    return tuple(literals)
