"""Recognising a loop of neurons by its resting states."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from logic2neuron.core.circuit import Gate
from logic2neuron.core.evaluation import cone_values, variable_columns

MOST_NEURONS = 16  # of a loop whose states are listed
_MOST_IN_A_LATCH = 4
_MOST_ENUMERATED_INPUTS = 6
_SAMPLED_SETTINGS = 64


def loop_rule(gates: Mapping[int, Gate], loop: Sequence[int]) -> str | None:
    """The rule that the nodes `loop` meet for some setting of the signals that they read."""
    members = [gates[node] for node in loop]
    if len(loop) >= 3 and _is_inverting_ring(members):
        return "ring"
    if len(loop) > MOST_NEURONS:
        return None
    rule = None
    for setting in _settings(members):
        states = _resting_states(members, setting)
        if _has_one_winner(states, len(loop)):
            return "one winner"
        if len(states) == 2 and len(loop) <= _MOST_IN_A_LATCH:
            rule = "two states"
    return rule


def _is_inverting_ring(members: Sequence[Gate]) -> bool:
    """Each neuron reads one other, and some setting makes them all follow or invert it."""
    nodes = {gate.node for gate in members}
    links = [[x for x in gate.literals if x >> 1 in nodes] for gate in members]
    if any(len(link) != 1 for link in links) or not sum(link[0] for link in links) % 2:
        return False
    pairs = list(zip(members, links, strict=True))
    return any(
        all(_passes(gate, link, setting) for gate, (link,) in pairs)
        for setting in _settings(members)
    )


def _passes(gate: Gate, link: int, setting: Mapping[int, int]) -> bool:
    leaves = {x >> 1: 0b11 * setting[x >> 1] for x in gate.literals if x != link}
    return cone_values([gate], leaves | {link >> 1: 0b10}, 0b11, [2 * gate.node])[0] in (1, 2)


def _settings(members: Sequence[Gate]) -> Iterator[dict[int, int]]:
    """Values for the signals from outside: all, or the most and least exciting and a sample."""
    nodes = {gate.node for gate in members}
    signs = {x >> 1: x & 1 for gate in members for x in gate.literals if x >> 1 not in nodes}
    if len(signs) <= _MOST_ENUMERATED_INPUTS:
        for bits in product((0, 1), repeat=len(signs)):
            yield dict(zip(signs, bits, strict=True))
        return
    yield from (signs, {node: sign ^ 1 for node, sign in signs.items()})
    rng = random.Random(0)
    for _ in range(_SAMPLED_SETTINGS):
        yield {node: rng.getrandbits(1) for node in signs}


def _resting_states(members: Sequence[Gate], setting: Mapping[int, int]) -> list[int]:
    """Bit masks over the members; none if there are more than a motif can have."""
    resting = ones = (1 << (1 << len(members))) - 1
    leaves = {node: ones * bit for node, bit in setting.items()}
    leaves |= dict(zip((g.node for g in members), variable_columns(len(members)), strict=True))
    for gate in members:
        resting &= ~(cone_values([gate], leaves, ones, [2 * gate.node])[0] ^ leaves[gate.node])
    states = []
    while 0 < resting.bit_count() <= len(members) + 1:
        states.append(resting.bit_length() - 1)
        resting ^= 1 << states[-1]
    return states


def _has_one_winner(states: Sequence[int], size: int) -> bool:
    """Three or more states each differ from the commonest values in one neuron of their own."""
    is_usual = (2 * sum(state >> bit & 1 for state in states) > len(states) for bit in range(size))
    usual = sum(value << bit for bit, value in enumerate(is_usual))
    winners = [state ^ usual for state in states if state != usual]
    return len(winners) >= 3 and all(winner.bit_count() == 1 for winner in winners)
