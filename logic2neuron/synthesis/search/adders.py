"""Adder cells: a parity and a majority of the same three signals become two neurons.

Annealing would find most of them too, but smaller gains nearby often spoil a cell first.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from logic2neuron.core.arrays import Ints
from logic2neuron.runtime.kernels import kernel, routine, wide
from logic2neuron.runtime.records import Int16s, Int32s, Records, zeroed
from logic2neuron.synthesis.search.graph import (
    NONE,
    Form,
    Graph,
    define,
    is_neuron,
    reorder,
    terms,
)

_MOST_CUTS = 14
_MOST_INNER = 32
_CELLS_PER_LOG = 4096
_VARIABLES = 0xAA, 0xCC, 0xF0
_PARITY = 0x96
# For each majority's truth table, the mask of its negated inputs.
_NEGATIONS = np.full(256, NONE)
for _flips in product((0, 1), repeat=3):
    _a, _b, _c = (column ^ (255 * flip) for column, flip in zip(_VARIABLES, _flips, strict=True))
    _NEGATIONS[_a & _b | _c & (_a | _b)] = _flips[0] + 2 * _flips[1] + 4 * _flips[2]


def extract_adders(graph: Graph) -> Iterator[None]:
    """Rewrite every cell, yielding whenever the log should be emptied."""
    order = reorder(graph)
    cuts = np.full((len(graph.nodes), _MOST_CUTS, 3), NONE, np.int32)
    tables = np.zeros(cuts.shape[:2], np.int16)
    scratch = np.zeros((2, _MOST_INNER + 3), np.int64)
    _enumerate_cuts(graph, order, cuts, tables, scratch)
    carries, places = np.nonzero(_NEGATIONS[tables] != NONE)
    carry_of = dict(zip(map(bytes, cuts[carries, places]), carries.tolist(), strict=True))
    positions, places = np.nonzero((tables[order] == _PARITY) | (tables[order] == _PARITY ^ 255))
    cells = [
        (total, carry_of[key], *leaves.tolist())
        for total, leaves in zip(order[positions], cuts[order[positions], places], strict=True)
        if (key := bytes(leaves)) in carry_of
    ]
    for start in range(0, len(cells), _CELLS_PER_LOG):
        batch = np.array(cells[start : start + _CELLS_PER_LOG], np.int32)
        _rewrite(graph, batch, zeroed(Form, 1), scratch)
        yield


@kernel
def _enumerate_cuts(
    graph: Graph, order: Int32s, cuts: Int32s, tables: Int16s, scratch: Ints
) -> None:
    """List each node's cuts of two or three leaves, sorted downwards and padded with NONE."""
    counts = np.ones(len(cuts), np.int64)
    merged = np.empty(9, np.int32)
    for node in range(len(cuts)):
        cuts[node, 0, 0] = node
    for node in order:
        own, combinations = terms(graph, node), int(graph.nodes[node].count in (2, 3))
        for term in own[:3]:
            combinations *= counts[term.literal >> 1]
        for combination in range(combinations):
            size = 0
            for term in own:
                combination, choice = divmod(combination, counts[term.literal >> 1])
                for leaf in cuts[term.literal >> 1, choice]:
                    size = _insert(merged, size, leaf)
            if size == 2:
                merged[2] = NONE
            known = size not in (2, 3) or counts[node] == _MOST_CUTS
            for cut in cuts[node, : 0 if known else counts[node]]:
                known |= cut[0] == merged[0] and cut[1] == merged[1] and cut[2] == merged[2]
            if not known:
                for place in range(3):
                    cuts[node, counts[node], place] = merged[place]
                if size == 3:
                    tables[node, counts[node]] = _function(graph, node, merged[:3], scratch)
                counts[node] += 1


@routine
def _insert(leaves: Int32s, size: int, leaf: int) -> int:
    for place in range(size):
        if leaves[place] == leaf:
            return size
        if leaves[place] < leaf:
            leaves[place], leaf = leaf, leaves[place]
    leaves[size] = leaf
    return size + int(leaf != NONE)


@routine
def _function(graph: Graph, node: int, leaves: Int32s, scratch: Ints) -> int:
    """The truth table of `node` over three leaves, or 0 if they do not cut it off."""
    state, nodes, pending, columns = graph.state[0], graph.nodes, scratch[0], scratch[1]
    state.stamp += 1
    for slot in range(3):
        nodes[leaves[slot]].seen, nodes[leaves[slot]].slot = state.stamp, slot
        columns[slot] = _VARIABLES[slot]
    pending[0], depth, known = node, 1, 3
    while depth:
        current, missing = pending[depth - 1], NONE
        if not is_neuron(graph, current) or depth + known >= _MOST_INNER:
            return 0
        for term in terms(graph, current):
            if nodes[term.literal >> 1].seen != state.stamp:
                missing = term.literal >> 1
        if missing != NONE:
            pending[depth] = missing
            depth += 1
            continue
        columns[known] = 0
        for row in range(8):
            drive = 0
            for term in terms(graph, current):
                value = columns[nodes[term.literal >> 1].slot] >> row
                drive += term.weight * ((value ^ term.literal) & 1)
            columns[known] |= int(drive >= nodes[current].bound) << row
        nodes[current].seen, nodes[current].slot = state.stamp, known
        known += 1
        depth -= 1
    return int(columns[known - 1])


@kernel
def _rewrite(graph: Graph, cells: Int32s, forms: Records[Form], scratch: Ints) -> None:
    """Each cell is (sum, carry, three leaves). Earlier rewrites may have undone a later cell."""
    form = forms[0]
    for cell in cells:
        total, carry, leaves = cell[0], cell[1], cell[2:]
        if not graph.nodes[total].refs or not graph.nodes[carry].refs:
            continue
        negations = _NEGATIONS[_function(graph, carry, leaves, scratch)]
        parity = _function(graph, total, leaves, scratch)
        if negations == NONE or parity not in (_PARITY, _PARITY ^ 255):
            continue
        flip = int(parity != _PARITY)
        for place in range(3):
            flip ^= negations >> place & 1
            form.literals[place] = 2 * leaves[place] + (negations >> place & 1)
            form.weights[place] = 1
        form.count, form.bound = 3, 2
        define(graph, wide(carry), form, leaves, cell[1:2])
        if graph.nodes[total].refs:
            # The sum is [x + y + z - 2 carry >= 1], and its complement is the same in complements.
            form.literals[3], form.weights[3], form.count, form.bound = 2 * carry + 1, 2, 4, 3
            for place in range(4):
                form.literals[place] ^= flip
            define(graph, wide(total), form, leaves, cell[:1])
