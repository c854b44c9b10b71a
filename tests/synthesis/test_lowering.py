import random

import numpy as np
import pytest
from hypothesis import given, strategies as st

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Kind
from logic2neuron.core.evaluation import evaluate
from logic2neuron.proof.expansions import check_expansion
from logic2neuron.synthesis.lowering import Limits, lower
from logic2neuron.synthesis.merging import merge_junctions
from logic2neuron.synthesis.weights import least_size, smallest_weights
from tests.support import random_circuit, truth_table


def wide_gates(width, seed):
    rng = random.Random(seed)
    builder = CircuitBuilder(f"x{i}" for i in range(width))
    literals = [literal ^ rng.randrange(2) for literal in builder.input_literals]
    weights = [rng.randint(1, 10 ** rng.randint(0, 12)) for _ in literals]
    return builder.finish(
        {
            "parity": builder.parity(literals),
            "half": builder.at_least(width // 2, literals),
            "weighted": builder.at_least(sum(weights) // 2, literals, weights),
            "any": builder.any_of(literals),
        }
    )


@given(st.integers(0, 10**6), st.integers(2, 70), st.integers(2, 33), st.booleans())
def test_wide_gates_keep_their_function_within_the_limits(seed, width, weight_sum, weighted):
    circuit, fan_in = wide_gates(width, seed), random.Random(seed).randint(2, weight_sum)
    expansion = lower(circuit, Limits(fan_in, weight_sum, weighted))
    rows = np.random.default_rng(seed).integers(0, 2, (300, width))
    assert (evaluate(expansion.narrow, rows) == evaluate(circuit, rows)).all()
    check_expansion(circuit, expansion)
    for gate in expansion.narrow.gates():
        assert len(gate.literals) <= fan_in and sum(gate.weights) <= weight_sum
        assert gate.kind in (
            [Kind.AND, Kind.OR, Kind.THRESHOLD] if weighted else [Kind.AND, Kind.OR]
        )


@pytest.mark.parametrize(("inputs", "neurons"), [(2, 2), (3, 2), (7, 3), (15, 4)])
def test_parity_takes_logarithmically_many_neurons(inputs, neurons):
    builder = CircuitBuilder(f"x{i}" for i in range(inputs))
    circuit = builder.finish({"odd": builder.parity(builder.input_literals)})
    assert len(lower(circuit, Limits(32, 32)).narrow.cone()) == neurons


@pytest.mark.parametrize(
    ("given_form", "least"),
    [
        (((100, 101, 1), 150), ((1, 1, 0), 2)),
        (((10**30, 7, 9), 10**30), ((1, 0, 0), 1)),
        (((50, 31, 29), 50), ((2, 1, 1), 2)),
    ],
)
def test_weights_become_the_smallest(given_form, least):
    assert smallest_weights(*given_form) == least


@given(st.integers(0, 10**6), st.integers(3, 12))
def test_merging_keeps_the_function_and_the_limit(seed, fan_in):
    narrow = lower(random_circuit(seed, gates=30), Limits(2, 2)).narrow
    if merging := merge_junctions(narrow, fan_in):
        merged, expansion = merging
        check_expansion(merged, expansion)
        assert (truth_table(merged) == truth_table(narrow)).all()
        assert np.diff(merged.starts).max() <= fan_in


def test_merging_flattens_a_chain_through_negations():
    builder = CircuitBuilder(f"x{i}" for i in range(30))
    chain, *rest = builder.input_literals
    for step, literal in enumerate(rest):
        both = builder.all_of([chain, literal])
        chain = both if step % 2 else builder.any_of([chain ^ 1, literal ^ 1]) ^ 1
    merged, _ = merge_junctions(builder.finish({"all": chain}), 32)
    assert np.diff(merged.starts).tolist() == [30]


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), st.floats(0, 1))
def test_the_quick_bound_never_rules_out_the_smallest_weights(weights, share):
    bound = max(1, round(share * sum(weights)))
    smallest, _ = smallest_weights(tuple(weights), bound)
    inputs, weight_sum = least_size(weights, bound)
    assert inputs == np.count_nonzero(smallest)
    assert inputs <= weight_sum <= sum(smallest)
