"""The mutable network that the search works on, and the log of its changes."""

from typing import Annotated, NamedTuple

import numpy as np

from logic2neuron.core.arrays import Ints
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, Circuit, translate
from logic2neuron.runtime.kernels import inlined, kernel, routine, view, wide
from logic2neuron.runtime.records import Int32, Int32s, Records, copied, zeroed

NONE = -1
MOST_TERMS = 12  # in a neuron that the search makes
_LOG_RESERVE = 1 << 17  # more than one visit can log
_RANK_GAP = 1 << 10  # room to reorder nodes without renumbering what follows them


class Node:
    """True when the weights of its true literals reach `bound`.

    Its terms are edges[first:first + count], and the `refs` edges that read it are linked from
    `head`. Ranks and levels both rise along every edge.
    """

    rank: int
    seen: int
    first: Int32
    count: Int32
    bound: Int32
    total: Int32
    refs: Int32
    head: Int32
    level: Int32
    due: Int32
    slot: Int32


class Edge:
    literal: Int32
    weight: Int32
    owner: Int32
    next: Int32
    previous: Int32


class State:
    random: np.uint64
    first_gate: int
    first_output: int
    first_spare: int
    spares: int
    logged: int
    stamp: int
    work: int


class Form:
    """A neuron that is not, or not yet, in the graph."""

    count: int
    bound: int
    literals: Annotated[Ints, "i8", MOST_TERMS]
    weights: Annotated[Ints, "i8", MOST_TERMS]


class Graph(NamedTuple):
    """Nodes are numbered as a Rewriting says. A neuron with no `refs` is dead."""

    nodes: Records[Node]
    edges: Records[Edge]
    state: Records[State]
    spare: Int32s
    stack: Int32s
    log: Int32s

    def fork(self, seed: int) -> Graph:
        records = copied(self.nodes), copied(self.edges), copied(self.state)
        twin = Graph(*records, self.spare.copy(), self.stack.copy(), self.log.copy())
        twin.state["random"] = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0] | 1
        return twin


def from_circuit(circuit: Circuit, width: int, spares: int) -> Graph:
    """A graph in which every neuron has room for `width` terms."""
    outputs, first_gate = len(circuit.outputs), circuit.first_gate
    counts = np.concatenate([np.zeros(first_gate), np.diff(circuit.starts), np.ones(outputs)])
    nodes = zeroed(Node, len(counts) + spares)
    nodes["count"][: len(counts)] = counts
    nodes["head"] = NONE
    room = np.maximum(nodes["count"], width)
    nodes["first"] = np.cumsum(room) - room
    edges = zeroed(Edge, int(room.sum()))
    edges["owner"] = np.repeat(np.arange(len(nodes)), room)
    gaps = nodes["first"] - (np.cumsum(nodes["count"]) - nodes["count"])
    used = np.repeat(gaps, nodes["count"]) + np.arange(nodes["count"].sum())
    gates = list(circuit.gates())
    edges["literal"][used] = np.concatenate([circuit.literals, circuit.output_literals])
    edges["weight"][used] = [weight for gate in gates for weight in gate.weights] + [1] * outputs
    nodes["bound"][first_gate : len(counts)] = [gate.bound for gate in gates] + [1] * outputs
    state = zeroed(State, 1)
    state["first_gate"], state["first_output"] = first_gate, circuit.node_count
    state["first_spare"], state["random"] = len(counts), 1
    log = np.zeros(2 * _LOG_RESERVE + 8 * int(room.max()), np.int32)
    stack = np.zeros(len(edges) + 2 * len(nodes), np.int32)
    graph = Graph(nodes, edges, state, np.zeros(len(nodes), np.int32), stack, log)
    _connect(graph)
    return graph


def to_circuit(graph: Graph, like: Circuit) -> Circuit:
    builder = CircuitBuilder(like.inputs)
    image = dict(enumerate([FALSE, *builder.input_literals]))
    nodes, literals, weights = graph.nodes, graph.edges["literal"], graph.edges["weight"]
    order = reorder(graph)
    shapes = np.column_stack([nodes[name][order] for name in ("first", "count", "bound")]).tolist()
    for node, (first, count, bound) in zip(order.tolist(), shapes, strict=True):
        operands = translate(literals[first : first + count].tolist(), image)
        image[node] = builder.at_least(bound, operands, weights[first : first + count].tolist())
    ports = range(graph.state["first_output"][0], graph.state["first_spare"][0])
    return builder.finish_like(like, [image[port] for port in ports])


@kernel
def _connect(graph: Graph) -> None:
    nodes, state = graph.nodes, graph.state[0]
    for node in range(state.first_spare - 1, state.first_gate - 1, -1):
        if node >= state.first_output:
            nodes[node].refs = 1
        if nodes[node].refs:
            attach(graph, node)


@kernel
def reorder(graph: Graph) -> Int32s:
    """The live neurons and output buffers, level by level. Renews ranks, levels and spares."""
    nodes, edges, state = graph.nodes, graph.edges, graph.state[0]
    order, waiting, ready = np.empty(len(nodes), np.int32), graph.stack, 0
    state.spares = 0
    for node in range(len(nodes)):
        nodes[node].level, waiting[node] = 0, nodes[node].count
        if node < state.first_gate or (nodes[node].refs and not waiting[node]):
            order[ready] = node
            ready += 1
        elif not nodes[node].refs:
            graph.spare[state.spares] = node
            state.spares += 1
    done = 0
    while done < ready:
        source = nodes[order[done]]
        source.rank = source.level * _RANK_GAP
        done += 1
        edge = source.head
        while edge != NONE:
            reader = edges[edge].owner
            nodes[reader].level = max(nodes[reader].level, source.level + 1)
            waiting[reader] -= 1
            if not waiting[reader]:
                order[ready] = reader
                ready += 1
            edge = edges[edge].next
    return order[state.first_gate : ready]


@inlined
def random_below(graph: Graph, limit: int) -> int:
    state = graph.state[0]
    bits = state.random
    bits ^= bits << np.uint64(13)
    bits ^= bits >> np.uint64(7)
    state.random = bits ^ (bits << np.uint64(17))
    return int((wide(state.random >> np.uint64(33)) * limit) >> 31)


@view
def terms(graph: Graph, node: int) -> Records[Edge]:
    first = graph.nodes[node].first
    return graph.edges[first : first + graph.nodes[node].count]


@inlined
def is_neuron(graph: Graph, node: int) -> bool:
    return bool(node >= graph.state[0].first_gate)


@routine
def attach(graph: Graph, node: int) -> None:
    """Link the terms of `node` to their sources."""
    edges, record = graph.edges, graph.nodes[node]
    record.total = 0
    for edge in range(record.first, record.first + record.count):
        source = graph.nodes[edges[edge].literal >> 1]
        edges[edge].next, edges[edge].previous = source.head, NONE
        if source.head != NONE:
            edges[source.head].previous = edge
        source.head = edge
        source.refs += 1
        record.total += edges[edge].weight


@routine
def detach(graph: Graph, node: int, top: int) -> int:
    """Unlink the terms of `node`, stacking their sources from `top` for `release`."""
    for term in terms(graph, node):
        source = term.literal >> 1
        if term.previous == NONE:
            graph.nodes[source].head = term.next
        else:
            graph.edges[term.previous].next = term.next
        if term.next != NONE:
            graph.edges[term.next].previous = term.previous
        graph.stack[top] = source
        top += 1
    return top


@routine
def release(graph: Graph, top: int) -> None:
    while top:
        top -= 1
        source = wide(graph.stack[top])
        graph.nodes[source].refs -= 1
        if not graph.nodes[source].refs and is_neuron(graph, source):
            top = detach(graph, source, top)


@routine
def define(graph: Graph, node: int, form: Form, leaves: Int32s, roots: Int32s) -> None:
    """Give `node` a new form, which leaves `roots` the same function of `leaves`."""
    record = graph.nodes[node]
    stacked = detach(graph, node, 0)
    record.count, record.bound = form.count, form.bound
    for index, term in enumerate(terms(graph, node)):
        term.literal, term.weight = form.literals[index], form.weights[index]
    attach(graph, node)
    release(graph, stacked)
    _raise_ranks(graph, node)
    log_step(graph, node, leaves, roots)


@routine
def add_neuron(graph: Graph, form: Form) -> int:
    """A new node, which the caller must put to use at once."""
    state = graph.state[0]
    state.spares -= 1
    node = wide(graph.spare[state.spares])
    record = graph.nodes[node]
    record.count = record.rank = record.level = 0
    define(graph, node, form, graph.spare[:0], graph.spare[:0])
    record.level = earliest_level(graph, node)
    return int(node)


@routine
def earliest_level(graph: Graph, node: int) -> int:
    level = 0
    for term in terms(graph, node):
        level = max(level, graph.nodes[term.literal >> 1].level + 1)
    return level


@routine
def _raise_ranks(graph: Graph, node: int) -> None:
    nodes, stack = graph.nodes, graph.stack
    rank = nodes[node].rank
    for term in terms(graph, node):
        nodes[node].rank = max(nodes[node].rank, nodes[term.literal >> 1].rank + 1)
    # A ring of pending nodes: going breadth first keeps repeated visits rare.
    stack[0], taken, added = node, 0, int(nodes[node].rank > rank)
    while taken < added:
        source = nodes[stack[taken % len(stack)]]
        taken += 1
        edge = source.head
        while edge != NONE:
            reader = graph.edges[edge].owner
            if nodes[reader].rank <= source.rank:
                nodes[reader].rank = source.rank + 1
                stack[added % len(stack)] = reader
                added += 1
            edge = graph.edges[edge].next


@routine
def log_is_full(graph: Graph, node: int) -> bool:
    """Whether a visit to `node` might overrun the log."""
    needed = _LOG_RESERVE + 4 * graph.nodes[node].count
    return bool(graph.state[0].logged + needed > len(graph.log))


@routine
def log_step(graph: Graph, node: int, leaves: Int32s, roots: Int32s) -> None:
    log, at, record = graph.log, graph.state[0].logged, graph.nodes[node]
    log[at], log[at + 1], log[at + 2] = node, record.bound, record.count
    log[at + 3], log[at + 4] = len(leaves), len(roots)
    at += 5
    for term in terms(graph, node):
        log[at], log[at + 1] = term.literal, term.weight
        at += 2
    for group in (leaves, roots):
        for member in group:
            log[at] = member
            at += 1
    graph.state[0].logged = at


@routine
def inline_buffers(graph: Graph, node: int) -> None:
    """Make `node` read past its sources that have become constants, buffers or inverters."""
    nodes, record, found = graph.nodes, graph.nodes[node], False
    for term in terms(graph, node):
        found |= is_neuron(graph, term.literal >> 1) and nodes[term.literal >> 1].count < 2
    if not found:
        return
    stacked, own, kept = detach(graph, node, 0), terms(graph, node), 0
    for term in own:
        literal, weight, source = term.literal, term.weight, nodes[term.literal >> 1]
        if is_neuron(graph, literal >> 1) and source.count < 2:
            if not 0 < source.bound <= source.total:
                record.bound -= weight * (int(source.bound <= 0) ^ (literal & 1))
                continue
            literal = graph.edges[source.first].literal ^ (literal & 1)
        kept = _add_term(own, kept, wide(literal), wide(weight), record)
    record.count = kept
    attach(graph, node)
    log_step(graph, node, graph.spare[:0], graph.spare[:0])
    release(graph, stacked)


@routine
def _add_term(own: Records[Edge], count: int, literal: int, weight: int, record: Node) -> int:
    """Add to the first `count` terms, merging with one on the same node; return the new count."""
    for twin in own[:count]:
        if twin.literal == literal:
            twin.weight += weight
            return count
        if twin.literal == literal ^ 1:
            record.bound -= min(weight, twin.weight)
            twin.literal = literal if weight > twin.weight else twin.literal
            twin.weight = abs(weight - twin.weight)
            if twin.weight:
                return count
            twin.literal, twin.weight = own[count - 1].literal, own[count - 1].weight
            return count - 1
    own[count].literal, own[count].weight = literal, weight
    return count + 1
