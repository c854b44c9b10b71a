"""The exact integrator on long lists of switches, and on first layers of every kind."""

import numpy as np
import pytest

from logic2neuron import Network, Neuron
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators import events, exact
from logic2neuron.dynamics.settling import run_changes, run_rows


def flickering(seed, length):
    """Sums that tap three chains with alternating signs, and a sum of those sums."""
    rng, neurons = np.random.default_rng(seed), []
    for port in range(3):
        for link in range(length):
            source = 2 + len(neurons) if link else port
            neurons.append(Neuron(f"n{len(neurons)}", [source], [port + 2], 2))
    for port in range(3):
        taps = 3 + port * length + np.flatnonzero(rng.random(length) < 0.7)
        weights = np.resize([4, -4], len(taps))
        shuffled = rng.permutation(len(taps))
        neurons.append(Neuron(f"s{port}", taps[shuffled].tolist(), weights[shuffled].tolist(), 3))
    sums = [3 + 3 * length + port for port in range(3)]
    neurons.append(Neuron("carry", sums, [1, 1, 1], 1))
    neurons.append(Neuron("odd", [*sums, sums[-1] + 1], [1, 1, 1, -2], 0))
    return Network.of("abc", neurons, {f"y{k}": sums[0] + k for k in range(5)})


@pytest.mark.parametrize("length", [12, 30, 60, 180, 500])
def test_long_lists_give_the_waveforms_of_the_event_integrator(length):
    times = np.linspace(0, 0.8 * length + 5, 2000)
    for seed in range(3):
        network = flickering(seed, length)
        stimulus = Stimulus(np.zeros(1), np.ones((1, 3), np.uint8), times[-1])
        arguments = network, stimulus, network.output_signals
        expected = events.Tracer(*arguments)(times)
        turns = np.diff(np.diff(expected[:, 0]) > 0).sum()
        assert turns > length / 4
        assert exact.Tracer(*arguments)(times) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("length", [30, 180])
def test_rows_with_lists_of_unlike_lengths_do_not_disturb_each_other(length):
    network, rows = flickering(length, length), counting_rows(3)
    together = run_changes(network, rows[::-1], rows)
    assert (together.bits == evaluate(network.to_circuit(), rows)).all()
    for number, row in enumerate(rows):
        alone = run_changes(network, 1 - row[None], row[None])
        assert together.times[number] == pytest.approx(alone.times[0], abs=1e-4)
        assert together.glitches[number] == pytest.approx(alone.glitches[0], abs=1e-4)


@pytest.mark.parametrize("width", [5, 25, 26, 77])
def test_a_first_layer_of_any_weights_holds_over_many_blocks(width):
    rng, neurons = np.random.default_rng(width), []
    for number in range(200):
        sources = rng.choice(width, rng.integers(0, 5), replace=False).tolist()
        weights = rng.choice([-3, -1, -0.5, 0, 1, 1, 2], len(sources)).tolist()
        neurons.append(Neuron(f"n{number}", sources, weights, int(rng.integers(-3, 4))))
    outputs = {f"y{number}": width + number for number in range(200)}
    network = Network.of([f"x{port}" for port in range(width)], neurons, outputs)
    rows = rng.integers(0, 2, (2100, width), np.uint8)
    found = run_rows(network, rows)
    assert (found.bits == evaluate(network.to_circuit(), rows)).all()
    assert not found.times.any()
