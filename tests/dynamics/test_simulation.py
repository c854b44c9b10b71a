import tracemalloc
from dataclasses import replace
from math import log, sqrt

import numpy as np
import pytest

from benchmarks.circuits import array_multiplier
from logic2neuron import compile
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import stimuli
from logic2neuron.dynamics.integrators.numeric import sample_rows
from logic2neuron.dynamics.integrators.reference import trajectory
from logic2neuron.dynamics.simulation import Simulation
from tests.dynamics.networks import chain, hazard, random_network, simulate

pytestmark = pytest.mark.usefixtures("each_route")


def hurried(seed):
    """Inputs that change before the network has settled."""
    rng = np.random.default_rng(seed)
    times = np.append(0, rng.uniform(0.2, 2.5, 6).cumsum())
    return Stimulus(times, rng.integers(0, 2, (7, 4), np.uint8), times[-1] + 4)


@pytest.mark.parametrize(
    ("kind", "activation", "error"),
    [
        ("products", "step", 2e-6),
        ("real", "step", 2e-6),
        ("taus", "step", 1e-4),
        ("products", "sigmoid", 1e-4),
        ("taus", "sigmoid", 1e-4),
    ],
)
def test_waveforms_match_solve_ivp(kind, activation, error):
    for seed in range(6):
        network = random_network(seed, starts=True, **{kind: True})
        ours = simulate(network, hurried(seed), activation=activation, signals=network.signals)
        theirs = trajectory(network, hurried(seed), ours.times, activation, tolerance=1e-11)
        assert np.abs(ours.values - theirs.values).max() < error


def test_the_glitches_of_a_multiplier_match_solve_ivp():
    network, rows = array_multiplier(4), np.random.default_rng(0).integers(0, 2, (8, 8), np.uint8)
    stimulus = Stimulus(np.arange(8) * 2.7, rows | rows[::-1], 32)
    ours = simulate(network, stimulus, signals=network.signals)
    theirs = trajectory(network, stimulus, ours.times, tolerance=1e-11)
    assert np.abs(ours.values - theirs.values).max() < 1e-5


@pytest.mark.parametrize(("activation", "gain", "order"), [("sigmoid", 8.0, 4), ("step", None, 2)])
def test_order_of_convergence(activation, gain, order):
    network = replace(chain(12), taus=np.linspace(0.7, 1.6, 12))
    times, steps = np.arange(1.0, 17), np.array([1 / 3, 1 / 4, 1 / 6, 1 / 8, 1 / 12])
    expected = trajectory(network, [1], times, activation, gain, tolerance=1e-11)["n11"]
    found = [sample_rows(network, [[1]], times, step, activation, gain).ravel() for step in steps]
    errors = np.abs(np.array(found) - expected).max(axis=1)
    assert np.polyfit(np.log(steps), np.log(errors), 1)[0] == pytest.approx(order, abs=0.5)


def test_a_pulse_travels_down_a_deep_chain_unharmed():
    stimulus = Stimulus(np.array([0.0, 50.0]), np.array([[1], [0]], np.uint8), 1500)
    waves = simulate(chain(2000), stimulus, signals=["out"], step=0.5)
    since = waves.times - 1999 * log(2)
    expected = np.exp(-(since - 50).clip(0)) - np.exp(-since.clip(0))
    assert np.abs(waves["out"] - expected).max() < 1e-9


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
def test_long_pauses_cost_nothing_and_lose_nothing(activation):
    stimulus = Stimulus(np.array([0, 1e8]), np.array([[0], [1]], np.uint8), 2e8)
    waves = simulate(hazard(), stimulus, activation=activation)
    assert len(waves.times) < 1000
    soon = simulate(
        hazard(), replace(stimulus, times=np.array([0, 30]), until=40), activation=activation
    )
    assert waves["out"].max() == pytest.approx(soon["out"].max(), abs=1e-4)
    assert waves["out"].max() > 0.6


def test_a_long_run_streams_in_bounded_memory():
    run = Simulation(hazard(), stimuli.constant(hazard(), {"a": 1}, 1e5), step=0.05)
    next(iter(run))
    tracemalloc.start()
    count = sum(len(piece.times) for piece in run)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2_000_001
    assert peak < 2e6


def test_a_literal_network_keeps_its_limit_however_long_it_runs():
    neurons = [Neuron("and", [0, 1], [1, 1], 1, product=True), Neuron("not", [2], [-1], 0)]
    naive = Network.of("ab", neurons, {"out": 3}, literal=True)
    waves = simulate(naive, stimuli.constant(naive, {"a": 1, "b": 1}, 5000), step=0.5)
    assert waves["out"] == pytest.approx(1 - np.exp(-waves.times))
    with pytest.raises(InputError, match="constant inputs"):
        simulate(naive)


def test_a_ring_of_three_inverters_has_the_golden_period():
    neurons = [Neuron(f"n{k}", [(k - 1) % 3], [-1], 0, initial=0.3 * k) for k in range(3)]
    ring = Network.of("", neurons, {"out": 0})
    waves = simulate(ring, stimuli.constant(ring, {}, 40), step=0.002)
    rises = waves.times[1:][np.diff((waves["out"] > 0.5).astype(int)) == 1]
    assert np.diff(rises[3:]).mean() == pytest.approx(6 * log((1 + sqrt(5)) / 2), abs=0.001)


def test_the_difference_equation_clocks_at_one_and_nears_the_ode_below():
    blinker = Network.of("", [Neuron("n", [0], [-1], 0)], {"out": 0})
    assert simulate(blinker, stimuli.constant(blinker, {}, 4), dt=1)["n"].tolist() == [
        0,
        1,
        0,
        1,
        0,
    ]
    assert simulate(chain(1), {"a": 1}, dt=0.5)["out"][:4].tolist() == [0, 0.5, 0.75, 0.875]
    network = random_network(1, products=True, taus=True)
    ticks = simulate(network, hurried(1), activation="sigmoid", dt=0.002, signals=network.names)
    expected = trajectory(network, hurried(1), ticks.times, "sigmoid").values[:, 4:]
    assert np.abs(ticks.values - expected).max() < 0.03
    with pytest.raises(InputError, match="must not exceed 1"):
        simulate(blinker, dt=1.5)


def test_a_gray_walk_changes_one_free_input_at_a_time():
    rows = stimuli.walk(compile("a & b & c & d"), gray=True, held={"b": 1}).rows
    assert len(np.unique(rows, axis=0)) == 8
    assert rows[:, 1].all()
    assert ((rows[1:] != rows[:-1]).sum(axis=1) == 1).all()


@pytest.mark.parametrize(("times", "until"), [([1, 2], 5), ([0, 0], 5), ([0], 5), ([0, 1], np.inf)])
def test_a_malformed_stimulus_is_refused(times, until):
    with pytest.raises(InputError):
        simulate(chain(1), Stimulus(np.array(times), np.array([[0], [1]]), until))
