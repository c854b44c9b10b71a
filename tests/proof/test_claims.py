"""Claims speed a proof up, and a false one proves nothing."""

import random
from math import inf

import pytest
from hypothesis import given, strategies as st

from benchmarks.circuits import ripple_adder, skewed_prefix_adder
from logic2neuron.core.builder import CircuitBuilder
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


@pytest.mark.parametrize("slip", [0, 1, -1])
@pytest.mark.parametrize("dual", [0, 1])
def test_a_wide_sum_is_its_own_copy_or_dual_and_no_other(dual, slip):
    weights = [2**place for place in range(40)]

    def circuit(bound, flip):
        builder = CircuitBuilder(f"x{i}" for i in range(40))
        literals = [x ^ flip for x in builder.input_literals]
        return builder.finish({"y": builder.at_least(bound, literals, weights) ^ flip})

    one = circuit(3**24, 0)
    other = circuit((2**40 - 3**24 if dual else 3**24) + slip, dual)
    assert are_equal(one, other, output_claims(one, other), inf) == (not slip)
