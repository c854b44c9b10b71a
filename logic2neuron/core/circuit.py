"""Circuit: Boolean logic as a graph of gates."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits, Ints, freeze

# A literal is 2 * node, plus 1 when negated: `literal ^ 1` negates and `literal >> 1` is the node.
FALSE = 0
TRUE = 1


def translate(literals: Iterable[int], image: Sequence[int] | Mapping[int, int]) -> list[int]:
    """The same literals in another circuit, where node n has become the literal `image[n]`."""
    return [image[literal >> 1] ^ (literal & 1) for literal in literals]


class Kind(IntEnum):
    AND = 0
    OR = 1
    XOR = 2
    THRESHOLD = 3


class Gate(NamedTuple):
    """Except for XOR, true when the `weights` of its true `literals` sum to `bound` or more."""

    node: int
    kind: Kind
    literals: list[int]
    weights: tuple[int, ...]
    bound: int


def cone_between(
    gates: Mapping[int, Gate], roots: Iterable[int], is_leaf: Callable[[int], bool], most: int
) -> tuple[list[Gate], set[int]] | None:
    """The gates from `roots` down to leaves or inputs, in order, and those ends; None if many."""
    inside, leaves, pending = set[int](), set[int](), list(roots)
    while pending and len(inside) <= most:
        node = pending.pop()
        if node not in gates or is_leaf(node):
            leaves.add(node)
        elif node not in inside:
            inside.add(node)
            pending += [literal >> 1 for literal in gates[node].literals]
    return None if pending else ([gates[node] for node in sorted(inside)], leaves)


@dataclass(frozen=True)
class Latch:
    """One bit of state: the input `name` takes the value of the output `next` at each tick.

    With a `tau` it is a gene, which in the ODE has no clock and follows `next` at that pace.
    """

    name: str
    initial: int | None = 0  # None when the source leaves it unknown
    tau: float | None = None

    @property
    def start(self) -> int:
        """Where a run begins: an unknown value is taken as 0."""
        return self.initial or 0

    @property
    def next(self) -> str:
        return f"next {self.name}"


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    """Logic that has been read and not yet compiled. Any verb takes it as a source.

    `inputs` and `outputs` name its ports. For a formula, `reading` shows how it was understood.
    """

    # Node 0 is the constant false, the inputs follow, and then the gates in topological order.
    # Gate g reads `literals[starts[g]:starts[g + 1]]`, which may repeat a node. Output o is free on
    # the rows where the literal `dont_cares[o]` is true. State is cut open: each latch is one of
    # the last inputs and one of the last outputs, so that code for plain logic serves for it too.
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    kinds: Bits
    starts: Ints
    literals: Ints
    output_literals: Ints
    dont_cares: Ints
    # The positive weights and the bound of each THRESHOLD node, as integers of any size.
    sums: Mapping[int, tuple[tuple[int, ...], int]] = field(default_factory=dict)
    latches: tuple[Latch, ...] = ()
    name: str = "circuit"
    reading: tuple[str, ...] = ()  # a formula's statements as they were understood, bracketed

    def __post_init__(self) -> None:
        freeze(self)

    @property
    def first_gate(self) -> int:
        return len(self.inputs) + 1

    @property
    def node_count(self) -> int:
        return self.first_gate + len(self.kinds)

    def gates(self) -> Iterator[Gate]:
        # Every pass walks these, so no Python runs for a plain gate.
        sizes, starts = np.diff(self.starts), self.starts.tolist()
        ones = {size: (1,) * size for size in set(sizes.tolist())}
        weights = list(map(ones.__getitem__, sizes.tolist()))
        bounds = np.where(self.kinds == Kind.AND, sizes, 1).tolist()
        for node, weighted in self.sums.items():
            weights[node - self.first_gate], bounds[node - self.first_gate] = weighted
        operands = map(self.literals.tolist().__getitem__, map(slice, starts, starts[1:]))
        kinds = map(list(Kind).__getitem__, self.kinds.tolist())
        nodes = range(self.first_gate, self.node_count)
        fields = zip(nodes, kinds, operands, weights, bounds, strict=True)
        return map(partial(tuple.__new__, Gate), fields)

    def cone(self, literals: Iterable[int] | None = None) -> list[Gate]:
        """The gates that `literals` (by default the outputs) depend on, in topological order."""
        roots = self.output_literals.tolist() if literals is None else list(literals)
        read = np.append(self.literals, np.array(roots, np.int64)) >> 1
        if np.bincount(read, minlength=self.node_count)[self.first_gate :].all():
            return list(self.gates())
        needed = {literal >> 1 for literal in roots}
        found = []
        for gate in reversed(list(self.gates())):
            if gate.node in needed:
                needed.update([literal >> 1 for literal in gate.literals])
                found.append(gate)
        return found[::-1]

    def __repr__(self) -> str:
        return (
            f"<Circuit {self.name!r}: {len(self.inputs)} inputs, {len(self.outputs)} outputs, "
            f"{len(self.kinds)} gates>"
        )
