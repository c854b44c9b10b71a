"""Claims speed a proof up, and a false one proves nothing."""

import random
from math import inf

from hypothesis import given, strategies as st

from benchmarks.circuits import ripple_adder, skewed_prefix_adder
from logic2neuron.proof.claims import Claim, are_equal, claims_from
from tests.support import random_circuit, truth_table


def output_claims(spec, candidate):
    pairs = zip(spec.output_literals.tolist(), candidate.output_literals.tolist(), strict=True)
    return claims_from((*pair, frozenset()) for pair in pairs)


@given(st.integers(0, 10**6))
def test_the_answer_matches_truth_tables(seed):
    one, other = (random_circuit(seed + shift, 2, 3, 1) for shift in (0, 1))
    equal = (truth_table(one) == truth_table(other)).all()
    assert are_equal(one, other, output_claims(one, other), inf) == equal
    assert are_equal(one, other, {}, inf) == equal


@given(st.integers(0, 10**6))
def test_a_negated_claim_fails(seed):
    circuit = random_circuit(seed)
    claims = {gate.node: Claim(2 * gate.node) for gate in circuit.cone()}
    assert are_equal(circuit, circuit, claims, inf)
    for node in random.Random(seed).sample(sorted(claims), min(3, len(claims))):
        assert not are_equal(circuit, circuit, claims | {node: Claim(2 * node + 1)}, inf)


def test_twins_too_far_apart_for_a_table_go_to_sat():
    one, other = ripple_adder(24), skewed_prefix_adder(24)
    assert are_equal(one, other, output_claims(one, other), inf)
    assert not are_equal(one, other, output_claims(one, other), deadline=0)
