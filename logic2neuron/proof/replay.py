"""Replaying the compiler's local steps, each checked on every assignment of its leaves."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits, Ints
from logic2neuron.core.circuit import FALSE, Circuit, Kind
from logic2neuron.core.derivation import MOST_LEAVES, Rewriting
from logic2neuron.proof.expansions import require
from logic2neuron.proof.miter import Miter
from logic2neuron.proof.reading import images, reread
from logic2neuron.runtime.kernels import kernel, routine, view, wide
from logic2neuron.runtime.records import Int32s, Records, zeroed

_HEADER = 5
_MOST_CONE = 4096
_MOST_SUM = 1 << 30
_BLOCK = 1024  # assignments simulated together
_RANK_GAP = 1 << 20


class _Node:
    step: int
    refs: int
    rank: int
    mark: int
    slot: int
    inside: int
    queued: int
    coefficient: int


class _Model(NamedTuple):
    """Node n is defined by the step at code[nodes[n].step], or is an input or unused (step -1)."""

    code: Int32s
    nodes: Records[_Node]
    first_gate: int
    pending: Ints
    cone: Ints
    values: Bits
    sums: Int32s
    expected: Bits


def replay(start: Circuit, rewriting: Rewriting, miter: Miter) -> list[int]:
    """The outputs, in `miter`, that the steps lead to. Raises Rejected unless each keeps them."""
    require(Kind.XOR not in start.kinds)
    ports = range(start.node_count, start.node_count + len(start.outputs))
    require(rewriting.node_count >= ports.stop)
    prologue = _as_steps(reread(start), ports)
    code = np.concatenate([prologue, *rewriting.logs], dtype=np.int32)
    nodes = zeroed(_Node, rewriting.node_count)
    nodes["step"] = -1
    nodes["refs"][ports] = 1
    model = _Model(
        code,
        nodes,
        start.first_gate,
        pending=np.empty(len(nodes) + 1, np.int64),
        cone=np.empty(len(nodes), np.int64),
        values=np.empty((_MOST_CONE + MOST_LEAVES, _BLOCK), np.uint8),
        sums=np.empty(_BLOCK, np.int32),
        expected=np.empty(_MOST_CONE << MOST_LEAVES >> 4, np.uint8),
    )
    require(_run(model, len(prologue)))
    return _result(model, ports, miter)


def _as_steps(circuit: Circuit, ports: range) -> Int32s:
    code: list[int] = []
    for node, _, literals, weights, bound in circuit.cone():
        require(sum(weights) < _MOST_SUM)
        code += node, bound, len(literals), 0, 0
        code += chain.from_iterable(zip(literals, weights, strict=True))
    for port, literal in zip(ports, circuit.output_literals.tolist(), strict=True):
        code += port, 1, 1, 0, 0, literal, 1
    return np.array(code, np.int32)


def _result(model: _Model, ports: range, miter: Miter) -> list[int]:
    image = dict(enumerate([FALSE, *miter.input_literals]))
    live = np.flatnonzero(model.nodes["step"] >= 0)
    live = live[np.argsort(model.nodes["rank"][live], kind="stable")]
    steps = model.nodes["step"][live]
    spans = steps + _HEADER, steps + _HEADER + 2 * model.code[steps + 2]
    for node, bound, first, stop in np.column_stack([live, model.code[steps + 1], *spans]).tolist():
        terms = model.code[first:stop].tolist()
        image[node] = miter.at_least(bound, images(terms[::2], image), terms[1::2])
    return [image[port] for port in ports]


@kernel
def _run(model: _Model, prologue: int) -> bool:
    code, step = model.code, 0
    while step < len(code):
        if not _is_well_formed(model, step):
            return False
        node, leaves, roots = wide(code[step]), _leaves(model, step), _roots(model, step)
        if model.nodes[node].step < 0:
            valid = len(leaves) + len(roots) == 0 and _install(model, step)
            model.nodes[node].rank += _RANK_GAP if step < prologue else 0
        elif len(roots):
            valid = _keeps_roots(model, step)
        else:
            valid = _keeps_drive(model, step) and _install(model, step)
        if not valid:
            return False
        step += _HEADER + 2 * code[step + 2] + len(leaves) + len(roots)
    return True


@view
def _terms(model: _Model, step: int) -> Int32s:
    """Literals at even places, weights at odd ones."""
    return model.code[step + _HEADER : step + _HEADER + 2 * model.code[step + 2]]


@view
def _leaves(model: _Model, step: int) -> Int32s:
    start = step + _HEADER + 2 * model.code[step + 2]
    return model.code[start : start + model.code[step + 3]]


@view
def _roots(model: _Model, step: int) -> Int32s:
    start = step + _HEADER + 2 * model.code[step + 2] + model.code[step + 3]
    return model.code[start : start + model.code[step + 4]]


@routine
def _exists(model: _Model, node: int) -> bool:
    in_range = 0 <= node < len(model.nodes)
    return in_range and (node < model.first_gate or model.nodes[node].step >= 0)


@routine
def _is_well_formed(model: _Model, step: int) -> bool:
    code = model.code
    if step + _HEADER > len(code) or min(code[step + 2], code[step + 3], code[step + 4]) < 0:
        return False
    end = step + _HEADER + 2 * code[step + 2] + code[step + 3] + code[step + 4]
    if end > len(code) or not model.first_gate <= code[step] < len(model.nodes):
        return False
    terms, total, valid = _terms(model, step), 0, True
    for place in range(0, len(terms), 2):
        valid &= _exists(model, terms[place] >> 1) and terms[place + 1] > 0
        total += terms[place + 1]
    for leaf in _leaves(model, step):
        valid &= 0 <= leaf < len(model.nodes)
    for root in _roots(model, step):
        valid &= _exists(model, wide(root))
    return valid and total < _MOST_SUM


@routine
def _install(model: _Model, step: int) -> bool:
    """Make the step its node's definition, and drop what nothing reads. False on a loop."""
    nodes, node, pending = model.nodes, wide(model.code[step]), model.pending
    old, nodes[node].step = nodes[node].step, step
    if old < 0:
        nodes[node].rank = 0
    for literal in _terms(model, step)[::2]:
        nodes[literal >> 1].refs += 1
        if old < 0:
            nodes[node].rank = max(nodes[node].rank, nodes[literal >> 1].rank + 1)
    pending[0], count = old, int(old >= 0)
    while count:
        count -= 1
        for literal in _terms(model, pending[count])[::2]:
            source = nodes[literal >> 1]
            source.refs -= 1
            if source.refs == 0 and source.step >= 0:
                pending[count], source.step = source.step, -1
                count += 1
    return _restore_order(model, node)


@routine
def _restore_order(model: _Model, node: int) -> bool:
    """Lower ranks until each neuron's exceeds its sources'. Only a loop leads back to `node`."""
    nodes, ring = model.nodes, model.pending
    ring[0], taken, added = node, 0, 1
    while taken < added:
        reader = nodes[ring[taken % len(ring)]]
        taken += 1
        reader.queued = 0
        for literal in _terms(model, reader.step)[::2]:
            source = nodes[literal >> 1]
            if source.step >= 0 and source.rank >= reader.rank:
                if literal >> 1 == node:
                    return False
                source.rank = reader.rank - 1
                if not source.queued:
                    ring[added % len(ring)], source.queued = literal >> 1, 1
                    added += 1
    return True


@routine
def _keeps_drive(model: _Model, step: int) -> bool:
    """The old linear form, with its constant and one-term sources written out, is the new one."""
    code, nodes, old = model.code, model.nodes, model.nodes[model.code[step]].step
    offset, nonzero = code[step + 1] - code[old + 1], 0
    for defined in (old, step):
        terms = _terms(model, defined)
        for place in range(0, len(terms), 2):
            literal, weight = terms[place], terms[place + 1] * (1 if defined == old else -1)
            own = nodes[literal >> 1].step
            if defined == old and own >= 0 and code[own + 2] < 2:
                if code[own + 2] and 0 < code[own + 1] <= code[own + _HEADER + 1]:
                    literal = code[own + _HEADER] ^ (literal & 1)
                else:
                    offset += weight * (int(code[own + 1] <= 0) ^ (literal & 1))
                    continue
            source = nodes[literal >> 1]
            nonzero -= source.coefficient != 0
            source.coefficient += -weight if literal & 1 else weight
            nonzero += source.coefficient != 0
            offset += weight if literal & 1 else 0
    return bool(offset == 0 and nonzero == 0)


@routine
def _keeps_roots(model: _Model, step: int) -> bool:
    leaves, roots = _leaves(model, step), _roots(model, step)
    if len(leaves) > MOST_LEAVES or len(roots) << len(leaves) > len(model.expected):
        return False
    count = _find_cone(model, step, 2 * step + 1)
    if count < 0 or not _is_enclosed(model, step, count):
        return False
    _simulate(model, step, count, False)
    if not _install(model, step):
        return False
    count = _find_cone(model, step, 2 * step + 2)
    return count >= 0 and _simulate(model, step, count, True)


@routine
def _find_cone(model: _Model, step: int, mark: int) -> int:
    """List the neurons from leaves to roots by rank; -1 if the leaves do not cut them off."""
    nodes, cone, leaves, count = model.nodes, model.cone, _leaves(model, step), 0
    for slot in range(len(leaves)):
        nodes[leaves[slot]].mark, nodes[leaves[slot]].slot = mark, slot
    for root in _roots(model, step):
        if nodes[root].mark == mark:
            return -1
        nodes[root].mark, cone[count] = mark, root
        count += 1
    done = 0
    while done < count:
        if nodes[cone[done]].step < 0 or count > _MOST_CONE:
            return -1
        for literal in _terms(model, nodes[cone[done]].step)[::2]:
            if nodes[literal >> 1].mark != mark:
                nodes[literal >> 1].mark, cone[count] = mark, literal >> 1
                count += 1
        done += 1
    for place in range(1, count):
        node = cone[place]
        while place and nodes[cone[place - 1]].rank > nodes[node].rank:
            cone[place] = cone[place - 1]
            place -= 1
        cone[place] = node
    for place in range(count):
        nodes[cone[place]].slot = len(leaves) + place
    return count


@routine
def _is_enclosed(model: _Model, step: int, count: int) -> bool:
    """The changed node is in the cone, and what it affects leaves the cone only through roots.

    `inside` counts the readers within the cone of an affected node, and is -1 for the others.
    """
    nodes, changed, found = model.nodes, model.code[step], False
    for leaf in _leaves(model, step):
        nodes[leaf].inside = -1
    for node in model.cone[:count]:
        found |= node == changed
        nodes[node].inside = 0 if node == changed else -1
        for literal in _terms(model, nodes[node].step)[::2]:
            if nodes[literal >> 1].inside >= 0:
                nodes[literal >> 1].inside += 1
                nodes[node].inside = 0
    for root in _roots(model, step):
        nodes[root].inside = -1
    for node in model.cone[:count]:
        found &= nodes[node].inside < 0 or nodes[node].inside == nodes[node].refs
    return found


@routine
def _simulate(model: _Model, step: int, count: int, comparing: bool) -> bool:
    """Record the roots' values on every assignment, or compare them with the record."""
    leaves, at, differences = len(_leaves(model, step)), 0, np.uint8(0)
    size = min(_BLOCK, 1 << leaves)
    for first in range(0, 1 << leaves, size):
        for leaf in range(leaves):
            column = model.values[leaf]
            for row in range(size):
                column[row] = np.uint16(first + row) & np.uint16(1 << leaf) != 0
        for place in range(count):
            _fire(model, model.nodes[model.cone[place]].step, model.values[leaves + place][:size])
        for root in _roots(model, step):
            column, record = model.values[model.nodes[root].slot], model.expected[at : at + size]
            for row in range(size):
                differences = np.uint8(differences | (record[row] ^ column[row]))
                record[row] = column[row]
            at += size
    return not comparing or bool(differences == 0)


@routine
def _fire(model: _Model, step: int, result: Bits) -> None:
    terms, sums, bound = _terms(model, step), model.sums, model.code[step + 1]
    for row in range(len(result)):
        sums[row] = 0
    for place in range(0, len(terms), 2):
        column = model.values[model.nodes[terms[place] >> 1].slot]
        negated, weight = np.uint8(terms[place] & 1), terms[place + 1]
        for row in range(len(result)):
            sums[row] += weight if column[row] != negated else np.int32(0)
    for row in range(len(result)):
        result[row] = sums[row] >= bound
