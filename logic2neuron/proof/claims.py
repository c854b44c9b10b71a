"""Proving two circuits equal node by node, where the caller can say which nodes should be.

Claims are only hints. Each is checked, by its form, by a truth table over nearby nodes or else by
SAT, so the time grows with the size of the circuits and not with their depth.
"""

import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from logic2neuron.core.circuit import Circuit, Gate, Kind, cone_between
from logic2neuron.core.evaluation import cone_values, variable_columns
from logic2neuron.proof.clauses import Encoder
from logic2neuron.proof.reading import images

_MOST_LEAVES = 16
_MOST_GATES = 400
_CONFLICTS = 20_000


class Claim(NamedTuple):
    twin: int  # the candidate's literal for a node of the spec
    inner: frozenset[int] = frozenset()  # claimed nodes of the spec that the twin looks through


def are_equal(
    spec: Circuit, candidate: Circuit, claims: Mapping[int, Claim], deadline: float
) -> bool:
    """True only if it is proved for every output. Ports are matched by position."""
    if len(spec.inputs) != len(candidate.inputs):
        raise ValueError("the two sides must have the same numbers of ports")
    own = {gate.node: gate for gate in spec.cone()}
    theirs = {gate.node: gate for gate in candidate.gates()}
    image = {node: 2 * node for node in range(spec.first_gate)}
    both, shift = dict(theirs), len(candidate.kinds)  # the spec's gates follow the candidate's

    def agree_nearby(node: int, claim: Claim) -> bool:
        def is_leaf(other: int) -> bool:
            return other in claims and other not in claim.inner and other != node

        window = cone_between(own, [node], is_leaf, _MOST_GATES)
        if window is None:
            return False
        gates, leaves = window
        shared = sorted({image[leaf] >> 1 for leaf in leaves} - {0})
        other = cone_between(theirs, [claim.twin >> 1], shared.__contains__, _MOST_GATES)
        if len(shared) > _MOST_LEAVES or other is None or not other[1] <= {0, *shared}:
            return False
        ones = (1 << (1 << len(shared))) - 1
        columns = dict(zip(shared, variable_columns(len(shared)), strict=True))
        seen = cone_values([], columns, ones, [image[leaf] for leaf in leaves])
        table = cone_values(gates, dict(zip(leaves, seen, strict=True)), ones, [2 * node])
        return table == cone_values(other[0], columns, ones, [claim.twin])

    with Encoder(len(spec.inputs), both) as encoder:

        def agree_always(one: int, other: int) -> bool:
            return encoder.differ(one, other, _CONFLICTS) is False

        for node, gate in own.items():
            copy = gate._replace(node=node + shift, literals=images(gate.literals, image))
            both[copy.node], image[node] = copy, 2 * copy.node
            if claim := claims.get(node):
                if time.monotonic() >= deadline:
                    return False
                if not (
                    _is_same_sum(copy, theirs.get(claim.twin >> 1), claim.twin & 1)
                    or agree_nearby(node, claim)
                    or agree_always(image[node], claim.twin)
                ):
                    return False
                image[node] = claim.twin
        outputs = images(spec.output_literals.tolist(), image)
        pairs = zip(outputs, candidate.output_literals.tolist(), strict=True)
        return all(time.monotonic() < deadline and agree_always(*pair) for pair in pairs)


def _is_same_sum(gate: Gate, twin: Gate | None, negated: int) -> bool:
    """A sum too wide for a table would take a solver long, even against its own copy."""
    if twin is None or not gate.kind is twin.kind is Kind.THRESHOLD:
        return False
    bound = sum(twin.weights) + 1 - twin.bound if negated else twin.bound
    terms = sorted(zip((x ^ negated for x in twin.literals), twin.weights, strict=True))
    return gate.bound == bound and sorted(zip(gate.literals, gate.weights, strict=True)) == terms


def claims_from(pairs: Iterable[tuple[int, int, frozenset[int]]]) -> dict[int, Claim]:
    """From a literal of the spec, its twin, and the inner nodes."""
    return {own >> 1: Claim(twin ^ own & 1, inner) for own, twin, inner in pairs}
