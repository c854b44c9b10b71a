"""A window: the logic around one neuron, tabulated over every assignment of a few leaves.

A table holds one byte, 0 or 255, for each assignment, so that weighted sums vectorise.
"""

from typing import Annotated, NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.runtime.kernels import inlined, routine, view, wide
from logic2neuron.runtime.records import Int32s, Records, zeroed
from logic2neuron.synthesis.search.graph import (
    NONE,
    Graph,
    is_neuron,
    random_below,
    terms,
)
from logic2neuron.synthesis.search.plan import Plan

MOST_WINDOW_LEAVES = 12
MOST_SLOTS = 1024
MOST_WEIGHT = 255
TABLE_PADDING = 64  # spreads the tables over cache sets
OFF, ON, FREE = 0, 1, 2  # what a neuron must do on one assignment
PLAIN, DOWNSTREAM, UNSAFE = 0, 1, 2  # how a node stands to the centre of the window

_MOST_CUT = 512
_WHOLE_WINDOW_NODES = 640
_MOST_SCANNED_READERS = 48
_MOST_ANCESTORS = 64
_SMALLEST_TABLE = 64
# The last tables are scratch space.
SUMS, GOAL, HELPER_GOAL = 2 * MOST_SLOTS, 2 * MOST_SLOTS + 1, 2 * MOST_SLOTS + 2


class Frame:
    size: int
    leaves: int
    slots: int
    roots: int
    stamp: int
    cut_size: int
    cut: Annotated[Int32s, "i4", _MOST_CUT]
    ancestors: Annotated[Int32s, "i4", _MOST_ANCESTORS]
    nodes: Annotated[Int32s, "i4", MOST_SLOTS]
    root_nodes: Annotated[Int32s, "i4", MOST_SLOTS]
    inner: Annotated[Int32s, "i4", MOST_SLOTS]
    inside_refs: Annotated[Int32s, "i4", MOST_SLOTS]
    standing: Annotated[Bits, "u1", MOST_SLOTS]


class Window(NamedTuple):
    """Slots hold the leaves first, then nodes that read only earlier slots."""

    frame: Records[Frame]
    tables: Bits


def new_window() -> Window:
    size = (1 << MOST_WINDOW_LEAVES) + TABLE_PADDING
    return Window(zeroed(Frame, 1), np.zeros((HELPER_GOAL + 1) * size, np.uint8))


@view
def table(window: Window, slot: int) -> Bits:
    size = window.frame[0].size
    start = slot * (size + TABLE_PADDING)
    return window.tables[start : start + size]


@inlined
def slot_of(graph: Graph, window: Window, node: int) -> int:
    record = graph.nodes[node]
    return int(record.slot if record.seen == window.frame[0].stamp else NONE)


@routine
def open_window(graph: Graph, window: Window, centre: int, plan: Plan) -> bool:
    """Choose and tabulate a window, leaving in GOAL what its centre must do."""
    leaves = plan.leaves - random_below(graph, plan.leaf_spread + 1)
    leaves = min(plan.leaves, max(leaves, graph.nodes[centre].count + 2))
    # With so few inputs, a window can reach them all, and so see every don't-care.
    inputs = graph.state[0].first_gate - 1
    whole = inputs <= plan.leaves and random_below(graph, 100) < plan.whole_share
    leaves = plan.leaves if whole else leaves
    widest = _MOST_CUT // 2 if whole else leaves + plan.overshoot
    most_nodes = _WHOLE_WINDOW_NODES if whole else plan.window_nodes
    if not _grow(graph, window, centre, plan, (leaves, widest, most_nodes)):
        return False
    frame = window.frame[0]
    _add_neighbours(graph, window, most_nodes)
    _classify(graph, window, centre)
    frame.size = max(_SMALLEST_TABLE, 1 << frame.leaves)
    observed_directly = frame.root_nodes[0] == centre
    for slot in range(frame.slots):
        if slot < frame.leaves:
            _fill_variable(table(window, slot), slot)
        elif frame.standing[slot] == PLAIN or frame.nodes[slot] == centre or not observed_directly:
            _evaluate(graph, window, slot, 0)
    _find_goal(graph, window, centre)
    return True


@routine
def _grow(
    graph: Graph, window: Window, centre: int, plan: Plan, sizes: tuple[int, int, int]
) -> bool:
    """Expand the cut where it reconverges most, and keep the last with few enough leaves."""
    frame = window.frame[0]
    _restart(graph, frame)
    frame.cut_size, inner, kept = 0, 0, 0
    if graph.nodes[centre].total > MOST_WEIGHT or graph.nodes[centre].count > _MOST_CUT // 2:
        return False
    graph.nodes[centre].seen = frame.stamp
    leaves, widest, most_nodes = sizes
    inner = _expand(graph, frame, centre, inner)
    if random_below(graph, 100) < plan.reader_share:
        inner = _take_readers(graph, frame, centre, inner, leaves)
    while True:
        if frame.cut_size <= leaves:
            kept = inner
        place = _cheapest_leaf(graph, frame, widest, plan.lateness_appeal)
        if place == NONE or inner >= most_nodes:
            break
        leaf = wide(frame.cut[place])
        frame.cut_size -= 1
        frame.cut[place] = frame.cut[frame.cut_size]
        inner = _expand(graph, frame, leaf, inner)
    if kept:
        _assign_slots(graph, frame, frame.inner[:kept])
    return kept > 0


@routine
def _restart(graph: Graph, frame: Frame) -> None:
    graph.state[0].stamp += 1
    frame.stamp = graph.state[0].stamp


@inlined
def _expand(graph: Graph, frame: Frame, node: int, inner: int) -> int:
    frame.inner[inner] = node
    for term in terms(graph, node):
        if graph.nodes[term.literal >> 1].seen != frame.stamp:
            graph.nodes[term.literal >> 1].seen = frame.stamp
            frame.cut[frame.cut_size] = term.literal >> 1
            frame.cut_size += 1
    return inner + 1


@inlined
def _unseen_sources(graph: Graph, frame: Frame, node: int) -> int:
    if graph.nodes[node].total > MOST_WEIGHT:
        return _MOST_CUT
    unseen = 0
    for term in terms(graph, node):
        unseen += graph.nodes[term.literal >> 1].seen != frame.stamp
    return unseen


@routine
def _cheapest_leaf(graph: Graph, frame: Frame, widest: int, lateness_appeal: int) -> int:
    best, least = NONE, 1 << 30
    for place in range(frame.cut_size):
        leaf = wide(frame.cut[place])
        if is_neuron(graph, leaf):
            growth = _unseen_sources(graph, frame, leaf) - 1
            if growth < 0:
                return place
            cost = 4 * growth + 3 * min(graph.nodes[leaf].refs, 4) + random_below(graph, 14)
            cost -= lateness_appeal * graph.nodes[leaf].level
            if frame.cut_size + growth <= widest and cost < least:
                best, least = place, cost
    return best


@routine
def _take_readers(graph: Graph, frame: Frame, centre: int, inner: int, leaves: int) -> int:
    """Take in the readers of the centre, which show where its value does not matter."""
    edge = graph.nodes[centre].head if graph.nodes[centre].refs <= 3 else NONE
    while edge != NONE:
        reader = wide(graph.edges[edge].owner)
        if graph.nodes[reader].count < 2 or graph.nodes[reader].seen == frame.stamp:
            break
        if frame.cut_size + _unseen_sources(graph, frame, reader) > leaves:
            break
        graph.nodes[reader].seen = frame.stamp
        inner = _expand(graph, frame, reader, inner)
        edge = graph.edges[edge].next
    return inner


@routine
def _assign_slots(graph: Graph, frame: Frame, inner: Int32s) -> None:
    nodes = graph.nodes
    _restart(graph, frame)
    for index in range(len(inner)):
        node, place = inner[index], index
        nodes[node].seen = frame.stamp
        while place and nodes[inner[place - 1]].rank > nodes[node].rank:
            inner[place] = inner[place - 1]
            place -= 1
        inner[place] = node
    frame.slots = 0
    for node in inner:
        for term in terms(graph, wide(node)):
            if nodes[term.literal >> 1].seen != frame.stamp:
                add_slot(graph, frame, term.literal >> 1)
    frame.leaves = frame.slots
    for node in inner:
        add_slot(graph, frame, wide(node))


@inlined
def add_slot(graph: Graph, frame: Frame, node: int) -> None:
    graph.nodes[node].seen, graph.nodes[node].slot = frame.stamp, frame.slots
    frame.nodes[frame.slots], frame.standing[frame.slots] = node, PLAIN
    frame.slots += 1


@routine
def _add_neighbours(graph: Graph, window: Window, most: int) -> None:
    frame, slot = window.frame[0], 0
    while slot < frame.slots < most:
        edge = graph.nodes[frame.nodes[slot]].head
        for _ in range(_MOST_SCANNED_READERS):
            if edge == NONE or frame.slots == most:
                break
            reader = wide(graph.edges[edge].owner)
            fresh = graph.nodes[reader].seen != frame.stamp and graph.nodes[reader].count > 1
            if fresh and graph.nodes[reader].total <= MOST_WEIGHT:
                for term in terms(graph, reader):
                    if graph.nodes[term.literal >> 1].seen != frame.stamp:
                        break
                else:
                    add_slot(graph, frame, reader)
            edge = graph.edges[edge].next
        slot += 1


@routine
def _classify(graph: Graph, window: Window, centre: int) -> None:
    """Mark what depends on the centre. Roots are those of them that are read from outside."""
    frame = window.frame[0]
    for slot in range(frame.slots):
        node, frame.inside_refs[slot] = wide(frame.nodes[slot]), 0
        if slot < frame.leaves:
            frame.standing[slot] = UNSAFE if _may_depend(graph, frame, node, centre) else PLAIN
        elif node == centre:
            frame.standing[slot] = DOWNSTREAM
        else:
            for term in terms(graph, node):
                source = graph.nodes[term.literal >> 1].slot
                frame.inside_refs[source] += 1
                if frame.standing[source] != PLAIN and frame.standing[slot] != DOWNSTREAM:
                    frame.standing[slot] = frame.standing[source]
    frame.roots = 0
    for slot in range(frame.leaves, frame.slots):
        node = frame.nodes[slot]
        if frame.standing[slot] == DOWNSTREAM and frame.inside_refs[slot] < graph.nodes[node].refs:
            frame.root_nodes[frame.roots] = node
            frame.roots += 1
            if node == centre:
                break


@routine
def _may_depend(graph: Graph, frame: Frame, leaf: int, centre: int) -> bool:
    """Whether `leaf` may lie downstream of the centre, so that reading it could close a loop."""
    rank, pending = graph.nodes[centre].rank, frame.ancestors
    pending[0], taken, added = leaf, 0, int(graph.nodes[leaf].rank > rank)
    while taken < added:
        for term in terms(graph, wide(pending[taken])):
            source = term.literal >> 1
            if source == centre or added == _MOST_ANCESTORS:
                return True
            if graph.nodes[source].rank > rank:
                pending[added] = source
                added += 1
        taken += 1
    return False


@inlined
def _fill_variable(column: Bits, leaf: int) -> None:
    bit = np.uint16(1 << leaf)
    for row in range(len(column)):
        column[row] = 255 if np.uint16(row) & bit else 0


@inlined
def clear(column: Bits) -> None:
    for row in range(len(column)):
        column[row] = 0


@inlined
def accumulate(window: Window, literal: int, weight: int) -> None:
    """Add a weighted literal, given as 2 * slot + negated, to SUMS."""
    sums, column = table(window, SUMS), table(window, literal >> 1)
    flip, amount = np.uint8(-(literal & 1) & 255), np.uint8(weight)
    for row in range(len(sums)):
        sums[row] += (column[row] ^ flip) & amount


@inlined
def compare(window: Window, slot: int, bound: int) -> None:
    """Fill the table of `slot` with SUMS >= bound."""
    sums, column = table(window, SUMS), table(window, slot)
    least, true = np.uint8(min(max(bound, 0), 255)), np.uint8(255 if bound <= 255 else 0)
    for row in range(len(sums)):
        column[row] = true if sums[row] >= least else np.uint8(0)


@routine
def _evaluate(graph: Graph, window: Window, slot: int, shift: int) -> None:
    """Tabulate a node; with a `shift` to the second bank, as if the centre were flipped."""
    frame = window.frame[0]
    node = wide(frame.nodes[slot])
    clear(table(window, SUMS))
    for term in terms(graph, node):
        source = wide(graph.nodes[term.literal >> 1].slot)
        source += shift if frame.standing[source] == DOWNSTREAM else 0
        accumulate(window, 2 * source + (term.literal & 1), wide(term.weight))
    compare(window, slot + shift, wide(graph.nodes[node].bound))
    graph.state[0].work += (graph.nodes[node].count + 2) * (4 + (frame.size >> 7))


@routine
def _find_goal(graph: Graph, window: Window, centre: int) -> None:
    frame, own = window.frame[0], wide(graph.nodes[centre].slot)
    goal, value, flipped = table(window, GOAL), table(window, own), own + MOST_SLOTS
    opposite = table(window, flipped)
    for row in range(len(goal)):
        opposite[row] = ~value[row]
    for slot in range(own + 1, graph.nodes[frame.root_nodes[frame.roots - 1]].slot + 1):
        if frame.standing[slot] == DOWNSTREAM:
            _evaluate(graph, window, slot, MOST_SLOTS)
    clear(goal)
    for root in frame.root_nodes[: frame.roots]:
        slot = wide(graph.nodes[root].slot)
        before, after = table(window, slot), table(window, slot + MOST_SLOTS)
        for row in range(len(goal)):
            goal[row] |= before[row] ^ after[row]
    for row in range(len(goal)):
        goal[row] = (value[row] & goal[row] & ON) | (~goal[row] & FREE)
