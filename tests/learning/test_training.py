from itertools import pairwise

import numpy as np
import pytest

from benchmarks.circuits import ripple_adder
from examples.e_or_not_e import letters
from logic2neuron import InputError, parse
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.evaluation import evaluate
from logic2neuron.learning.backpropagation import loss_and_gradients
from logic2neuron.learning.examples import Examples
from logic2neuron.learning.training import train
from logic2neuron.proof.outcomes import Proved
from tests.support import truth_table


@pytest.mark.parametrize("sizes", [(3, 2), (3, 4, 2), (3, 4, 3, 2)])
def test_gradients_match_finite_differences(sizes):
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=(a + 1, b)) for a, b in pairwise(sizes)]
    data = rng.choice([-1.0, 1.0], (9, 3)), rng.integers(2, size=(9, 2)), rng.random((9, 2)) < 0.8
    for layer, gradient in zip(layers, loss_and_gradients(layers, *data, 1.7)[1], strict=True):
        for place in np.ndindex(layer.shape):
            losses = []
            for change in 1e-6, -2e-6, 1e-6:
                layer[place] += change
                losses.append(loss_and_gradients(layers, *data, 1.7)[0])
            assert gradient[place] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-7)


@pytest.mark.parametrize("spec", [parse("a ^ b"), parse("a ^ b ^ c ^ d"), ripple_adder(2)])
def test_nineteen_of_twenty_seeds_learn(spec):
    runs = [training for seed in range(20) if (training := train(spec, seed=seed)).succeeded]
    assert len(runs) >= 19
    for training in runs:
        weights = training.network.weights
        assert isinstance(training.proof, Proved) and (weights == weights.round()).all()
        assert np.array_equal(truth_table(training.network.to_circuit()), truth_table(spec))


def test_a_seed_fixes_the_result_and_layers_the_depth():
    one, two = (train("a ^ b ^ c", layers=[6, 4], seed=3).network for _ in range(2))
    assert np.array_equal(one.weights, two.weights) and one.depth == 3
    assert one.settle(counting_rows(3))[:, 0].tolist() == [0, 1, 1, 0, 1, 0, 0, 1]


def test_one_neuron_cannot_learn_xor():
    training = train("a ^ b", layers=[], restarts=1, steps=200)
    assert not training.succeeded and training.proof is None and len(training.losses) == 2
    assert training.trained.right <= 3


def test_fitting_a_sample_is_no_success():
    training = train(" & ".join(f"x{i}" for i in range(30)), layers=[2], restarts=0)
    assert training.trained.accuracy == 1 and not training.succeeded


@pytest.mark.parametrize("width", [6, 40])
def test_a_table_of_examples_is_scored_and_not_proved(width):
    rows = np.unique(np.random.default_rng(0).integers(2, size=(60, width)), axis=0)
    lines = [",".join(map(str, [*row, row[0] | row[1]])) for row in rows]
    header = ",".join([*(f"x{i}" for i in range(width)), "y"])
    table = parse("\n".join([header, *lines]), format="csv", outputs=["y"])
    training = train(table)
    assert training.succeeded and training.proof is None
    assert training.held_out.rows == -(-len(rows) // 5) == len(rows) - training.trained.rows
    right = evaluate(training.network.to_circuit(), rows)[:, 0] == rows[:, 0] | rows[:, 1]
    assert right.sum() == training.trained.right + training.held_out.right
    assert train(table, hold_out=0).trained.right == len(rows)


def test_repeated_rows_do_not_leak_into_the_held_out_ones():
    rows = np.tile(counting_rows(4), (5, 1))
    taught, unseen = Examples.of(rows, rows[:, 0]).split(0.25, np.random.default_rng(0))
    assert len(unseen.rows) == 20
    assert not set(map(bytes, taught.rows)) & set(map(bytes, unseen.rows))


def test_e_or_not_e():
    network = train(letters(3000), layers=[24], hold_out=0).network
    pictures, is_e = letters(600, seed=1)
    assert (network.settle(pictures.reshape(600, -1))[:, 0] == is_e).mean() >= 0.95


@pytest.mark.parametrize(
    "options",
    [{"layers": [0]}, {"layers": [10**6, 10**6]}, {"hold_out": 1}, {"seed": -1}, {"accuracy": 2}],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        train("a & b", **options)
