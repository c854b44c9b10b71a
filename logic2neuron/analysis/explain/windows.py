"""Readable logic for a network: each neuron over whichever earlier signals describe it best."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

from logic2neuron.analysis.explain.duals import DualBuilder
from logic2neuron.analysis.explain.forms import Form, decompose, tables
from logic2neuron.analysis.explain.prober import Prober
from logic2neuron.analysis.explain.sums import find_sums
from logic2neuron.core.circuit import FALSE, Circuit, Gate, Kind, cone_between, translate
from logic2neuron.core.evaluation import cone_values
from logic2neuron.core.network import Network
from logic2neuron.synthesis.weights import smallest_weights

MOST_TABULATED = 16  # inputs of a neuron
_MOST_LEAVES = 12  # of a window with several neurons
_MOST_STEPS = 16  # that widen a window
_MOST_INNER = 160  # neurons between the inputs and an output that is described directly
_MOST_REWEIGHED = 10
_SMALL_WEIGHT = 32
_SHORT = 8  # operators; a longer formula for one neuron loses to its weighted sum


class Window(NamedTuple):
    """A neuron as `form` over the nodes `leaves`, or with no form as its own weighted sum."""

    leaves: Sequence[int]
    inner: frozenset[int]
    form: Form | None
    cost: float


@dataclass(frozen=True)
class Logic:
    """Node n of the network is the literal `image[n]` of `circuit`, if an output needs it."""

    circuit: Circuit
    image: Mapping[int, int]
    windows: Mapping[int, Window]


def readable_logic(network: Network, gates: Mapping[int, Gate]) -> Logic:
    outputs = [2 * signal + 2 for signal in network.output_signals.tolist()]
    windows = _needed(_with_sums(network, gates, _Chooser(gates, outputs).windows()), outputs)
    builder = DualBuilder(network.inputs)
    image = dict(enumerate([FALSE, *builder.input_literals]))
    for node, window in windows.items():
        if window.form:
            image[node] = _build(builder, window.form, image)
        else:
            gate = _reweighed(gates[node])
            image[node] = builder.copy(gate, translate(gate.literals, image))
    ports = dict(zip(network.outputs, translate(outputs, image), strict=True))
    circuit, moved = _shared(builder.finish(ports, latches=network.latches, name=network.name))
    kept = {node: moved[lit >> 1] ^ (lit & 1) for node, lit in image.items() if lit >> 1 in moved}
    return Logic(circuit, kept, windows)


def _with_sums(
    network: Network, gates: Mapping[int, Gate], windows: dict[int, Window]
) -> dict[int, Window]:
    with Prober(len(network.inputs), gates) as prober:
        better = find_sums(prober, {node: window.form for node, window in windows.items()})
    for node, form in better.items():
        windows[node] = windows[node]._replace(leaves=sorted(form.variables()), form=form)
    return windows


def _needed(windows: Mapping[int, Window], outputs: Iterable[int]) -> dict[int, Window]:
    needed = {literal >> 1 for literal in outputs}
    for node in sorted(windows, reverse=True):
        if node in needed:
            needed.update(windows[node].leaves)
    return {node: window for node, window in windows.items() if node in needed}


class _Chooser:
    def __init__(self, gates: Mapping[int, Gate], outputs: Iterable[int]) -> None:
        self._gates, self._outputs = gates, {literal >> 1 for literal in outputs}
        self._reads = {n: frozenset(x >> 1 for x in gate.literals) for n, gate in gates.items()}
        self._readers = Counter(source for read in self._reads.values() for source in read)
        self._chosen: dict[int, Window] = {}
        self._inputs: dict[int, frozenset[int] | None] = {}

    def windows(self) -> dict[int, Window]:
        """The best window of each neuron, in topological order."""
        for node in self._gates:
            self._chosen[node] = self._best(node)
        return self._chosen

    def _best(self, node: int) -> Window:
        gate = self._gates[node]
        is_plain = max(gate.weights, default=1) == 1
        cost = len(gate.literals) - 1 if is_plain else max(_SHORT, 1.5 * len(gate.literals))
        best = Window(sorted(self._reads[node]), frozenset(), None, cost)
        least = cost + 0.25 * (not is_plain)
        for leaves, inner in self._cuts(node):
            if inner or not is_plain:
                credit = self._freed(node, inner) - 0.25 * bool(inner)
                window = self._window(node, sorted(leaves), inner, least + credit)
                if window and window.cost - credit < least:
                    best, least = window, window.cost - credit
        return best._replace(form=best.form and best.form.over(best.leaves))

    def _cuts(self, node: int) -> Iterator[tuple[frozenset[int], frozenset[int]]]:
        """Leaves and inner neurons: its own sources, places where paths have met, the inputs."""
        leaves, inner = self._reads[node], frozenset[int]()
        if len(leaves) <= MOST_TABULATED:
            yield leaves, inner
        for _ in range(_MOST_STEPS if len(leaves) <= 2 * _MOST_LEAVES else 0):
            growth = [(len(self._reads[n] - leaves), -n) for n in leaves if n in self._reads]
            if not growth:
                break
            added, step = min(growth)[0], -min(growth)[1]
            has_met = added < len(self._reads[step])
            inner |= {step}
            leaves = (leaves | self._reads[step]) - inner
            if len(leaves) > _MOST_LEAVES + 4 and added > 1:
                break
            if has_met and len(leaves) <= _MOST_LEAVES:
                yield leaves, inner
        inputs = self._inputs[node] = self._inputs_of(node)
        if inputs is not None and node in self._outputs:
            cone = cone_between(self._gates, self._reads[node], inputs.__contains__, _MOST_INNER)
            if cone and cone[0]:
                yield inputs, frozenset(gate.node for gate in cone[0])

    def _inputs_of(self, node: int) -> frozenset[int] | None:
        found: set[int] = set()
        for source in self._reads[node]:
            if (theirs := self._inputs.get(source, {source})) is None:
                return None
            found |= theirs
        return frozenset(found) if len(found) <= _MOST_LEAVES else None

    def _window(
        self, node: int, leaves: list[int], inner: frozenset[int], dearest: float
    ) -> Window | None:
        space, gates = tables(len(leaves)), [self._gates[n] for n in (*sorted(inner), node)]
        columns = dict(zip(leaves, space.columns, strict=True))
        (table,) = cone_values(gates, columns, space.ones, [2 * node])
        support = space.support(table)
        if len(support) - 1 >= dearest:  # Any formula mentions each of them.
            return None
        if len(support) < len(leaves):
            table, leaves = space.compact(table, support), [leaves[v] for v in support]
        form = decompose(table, len(leaves))
        return form and Window(leaves, inner, form, max(0, form.size - 1))

    def _freed(self, node: int, inner: frozenset[int]) -> float:
        """What the inner neurons cost, each by the share of its readers that lie in the window."""
        shares: dict[int, float] = {}
        saved = 0.0
        for member in (node, *sorted(inner, reverse=True)):
            share = 1.0
            if member != node:
                is_output = member in self._outputs
                share = 0 if is_output else shares.get(member, 0) / self._readers[member]
                saved += self._chosen[member].cost * (share if share > 0.999 else share / 2)
            for source in self._reads[member] if member == node else self._chosen[member].leaves:
                shares[source] = min(shares.get(source, 0) + share, self._readers[source])
        return saved


def _build(builder: DualBuilder, form: Form, image: Mapping[int, int]) -> int:
    if form.kind is None:
        return image[form.number] ^ form.negated
    operands = [_build(builder, operand, image) for operand in form.operands]
    return builder.copy(form.gate(), operands) ^ form.negated


def _reweighed(gate: Gate) -> Gate:
    if len(gate.weights) > _MOST_REWEIGHED or max(gate.weights, default=0) <= _SMALL_WEIGHT:
        return gate
    weights, bound = smallest_weights(gate.weights, gate.bound)
    return gate._replace(weights=weights, bound=bound)


def _shared(circuit: Circuit) -> tuple[Circuit, dict[int, int]]:
    """Where one AND or XOR has all the operands of another, it reads that one instead."""
    cone, builder = circuit.cone(), DualBuilder(circuit.inputs)
    image = dict(enumerate([FALSE, *builder.input_literals]))
    starting: dict[tuple[int, ...], list[frozenset[int]]] = {}
    for gate in cone:
        starting.setdefault((gate.kind, *gate.literals[:2]), []).append(frozenset(gate.literals))

    @cache
    def joined(kind: Kind, literals: frozenset[int]) -> int:
        pairs = combinations(sorted(literals), 2) if 2 < len(literals) <= MOST_TABULATED else ()
        parts = [s for pair in pairs for s in starting.get((kind, *pair), ()) if s < literals]
        operands, rest = [], literals
        for part in sorted(parts, key=len, reverse=True):
            if part <= rest:
                operands.append(joined(kind, part))
                rest -= part
        return builder.copy(Gate(0, kind, [], (), 0), operands + translate(rest, image))

    for gate in cone:
        if gate.kind is Kind.THRESHOLD:
            image[gate.node] = builder.copy(gate, translate(gate.literals, image))
        else:
            image[gate.node] = joined(gate.kind, frozenset(gate.literals))
    return builder.finish_like(circuit, translate(circuit.output_literals.tolist(), image)), image
