"""Settling takes long strides wherever it can, and must miss nothing that way."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.circuits import array_multiplier
from logic2neuron import Network, Neuron
from logic2neuron.core.arrays import counting_rows
from logic2neuron.dynamics.integrators import numeric
from logic2neuron.dynamics.integrators.numeric import sample_rows
from logic2neuron.dynamics.integrators.reference import trajectory
from logic2neuron.dynamics.settling import run_rows
from tests.dynamics.networks import chain, random_network

TIMES = np.arange(0.5, 16, 0.5)


@pytest.mark.parametrize("gain", [None, 3.0])
@pytest.mark.parametrize("kind", ["products", "starts", "taus"])
def test_the_waveforms_of_settling_match_solve_ivp(kind, gain):
    for seed in range(6):
        network, row = random_network(seed, **{kind: True}), counting_rows(4)[seed * 3]
        if kind == "taus":  # so that the steps divide the times
            network = replace(network, taus=network.taus / network.taus.min())
        waves = trajectory(network, row, TIMES, "sigmoid", gain, tolerance=1e-9)
        expected = np.transpose([waves[name] for name in network.names])
        assert sample_rows(network, [row], TIMES, gain=gain)[0] == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
def test_strides_follow_single_steps_through_glitches(activation):
    network, rows = array_multiplier(4), counting_rows(8)[::3]
    expected = sample_rows(network, rows, TIMES, 1 / 16, activation)
    for some in slice(None), *(slice(row, row + 1) for row in range(5, len(rows), 9)):
        found = sample_rows(network, rows[some], TIMES, activation=activation)
        assert found == pytest.approx(expected[some], abs=2e-4)


@pytest.mark.parametrize(("activation", "gain"), [("step", None), ("sigmoid", 2000.0)])
def test_a_pulse_inside_one_long_stride_is_found(activation, gain):
    """Two neurons switch close together, once strides are long, and a third sees the gap."""
    rng = np.random.default_rng(0)
    for first in rng.uniform(2, 4.5, 12):
        levels = 1 - np.exp(-np.array([first, first + 0.3]))
        neurons = [Neuron("rise", [0], [1], 1)]
        neurons += [Neuron(name, [1], [1], 1) for name in ("early", "late")]
        neurons.append(Neuron("gap", [2, 3], [1, -1], 1))
        network = Network.of("a", neurons, {"out": 4})
        points = np.array([[0.5, *levels, 0.15]])
        found = numeric.run_varied(
            network, [[1]], network.weights[None], points, np.ones((1, 4)), activation, gain
        )
        # The gap between the two decays from its peak to the switch point.
        expected = first + 0.3 + np.log((1 - np.exp(-0.3)) / 0.15)
        assert found.times[0, 0] == pytest.approx(expected, abs=0.005 if gain is None else 1 / 16)


def test_a_network_too_large_for_long_strides_takes_short_ones(monkeypatch):
    expected = run_rows(chain(20), [[0], [1]], "sigmoid")
    monkeypatch.setattr(numeric, "_MOST_POINTS", 10)
    found = run_rows(chain(20), [[0], [1]], "sigmoid")
    assert found.times == pytest.approx(expected.times, abs=1e-3)
    assert found.levels == pytest.approx(expected.levels, abs=5e-5)
