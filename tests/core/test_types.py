import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from logic2neuron import InputError, Network, Neuron
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.gaps import exact, gap
from tests.support import truth_table


def one_neuron(weights, threshold):
    inputs = [f"x{i}" for i in range(len(weights))]
    neuron = Neuron("y", range(len(weights)), weights, threshold)
    return Network.of(inputs, [neuron], {"y": len(weights)})


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(-9, 9)), max_size=7), st.integers(-9, 19))
def test_weighted_sums_over_repeats_negations_and_constants(terms, bound):
    builder = CircuitBuilder("abcd")
    gate = builder.at_least(bound, [x for x, _ in terms], [weight for _, weight in terms])
    expected = [
        sum(weight * ((0, *row)[x >> 1] ^ x & 1) for x, weight in terms) >= bound
        for row in product((0, 1), repeat=4)
    ]
    assert truth_table(builder.finish({"y": gate}))[:, 0].tolist() == expected


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 12]))
def test_the_gap_is_that_of_all_sums(seed, digits):
    rng = random.Random(seed)
    weights = tuple(round(rng.uniform(-5, 5), digits) for _ in range(6))
    threshold = round(rng.uniform(-2, 2), digits)
    sums = [
        sum(exact(w) * bit for w, bit in zip(weights, row, strict=True))
        for row in product((0, 1), repeat=6)
    ]
    silent, firing = (
        [s for s in sums if (s >= exact(threshold)) == side] for side in (False, True)
    )
    if silent and firing:
        assert gap(weights, threshold) == (max(silent), min(firing))


@given(
    st.lists(
        st.sampled_from([1 / 3, 0.1, -0.7, 1e-30, 3e-17, 1e40]) | st.floats(0.001, 9), max_size=9
    ),
    st.integers(0, 511),
    st.sampled_from([0, 1e-30, -1e-16, 1e-13, 0.01]),
)
def test_the_gap_is_exact_among_sums_that_all_but_tie(weights, row, nudge):
    sums = [0]
    for weight in weights:
        sums += [partial + exact(weight) for partial in sums]
    threshold = float(sums[row % len(sums)]) + nudge
    silent, firing = ([s for s in sums if (s >= exact(threshold)) == side] for side in (0, 1))
    if silent and firing:
        assert gap(tuple(weights), threshold) == (max(silent), min(firing))


def test_decimal_weights_mean_what_they_say():
    network = one_neuron([0.1, 0.7], 0.8)
    assert truth_table(network.to_circuit())[:, 0].tolist() == [0, 0, 0, 1]
    assert (network.switch_points[0], network.margins[0]) == (0.75, 0.05)


def test_rows_count_with_the_first_input_most_significant():
    assert counting_rows(3, 3, 5).tolist() == [[0, 1, 1], [1, 0, 0]]
    assert counting_rows(0).shape == (1, 0)


@pytest.mark.parametrize(
    "rows", [[0, 1], [[0, 1, 1]], [[0, 2]], [[0.5, 1]], np.full((1, 2), 2, "u1")]
)
def test_bad_rows_are_refused(rows):
    with pytest.raises(InputError):
        one_neuron([1, 1], 2).settle(rows)


def test_networks_are_immutable():
    with pytest.raises(ValueError, match="read-only"):
        one_neuron([1, 1], 2).weights[0] = 5
