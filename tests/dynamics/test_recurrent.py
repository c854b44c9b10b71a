from math import log, sqrt
from pathlib import Path

import numpy as np
import pytest

from logic2neuron import InputError, Network, Neuron, compile, load, parse, simulate
from logic2neuron.core.closing import close
from logic2neuron.core.overrides import override
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators import events, exact, reference
from logic2neuron.dynamics.recurrent import run
from logic2neuron.export.network_file import render
from tests.support import random_circuit

pytestmark = pytest.mark.usefixtures("each_route")

EXAMPLES = Path(__file__).parents[2] / "examples"
RING_PERIOD = 6 * log((1 + sqrt(5)) / 2)


def genes(text, initial=None, taus=None, **options):
    return compile(override(parse(text, format="bnet"), initial=initial, taus=taus), **options)


def test_the_blinker_alternates_when_clocked_and_slides_in_the_ode():
    blinker = load(EXAMPLES / "blinker.json")
    assert simulate(blinker, mode="clocked")["x"][:4].tolist() == [0, 1, 0, 1]
    clocked, ode = run(blinker, mode="clocked"), run(blinker)
    assert (clocked.ending, clocked.period) == ("oscillating", 2)
    assert (ode.ending, ode.sliding) == ("sliding", ("x",))
    waves = simulate(blinker)
    assert waves["x"] == pytest.approx(np.minimum(0.5, -np.expm1(-waves.times)), abs=1e-3)


@pytest.mark.parametrize("start", [None, [0, 0, 0], [0.3, 0.9, 0.6]])
def test_the_period_of_the_ring(start):
    assert run(load(EXAMPLES / "ring.json"), start).period == pytest.approx(RING_PERIOD, abs=1e-9)


def test_the_modes_differ_on_a_released_latch():
    latch = load(EXAMPLES / "sr_latch.json")
    modes = "ode", "clocked", "asynchronous"
    ode, clocked, single = (run(latch, [0, 0], inputs=[0, 0], mode=mode) for mode in modes)
    assert (ode.ending, ode.raced, ode.state.sum()) == ("settled", True, 1)
    assert (clocked.period, single.ending, single.state.sum()) == (2, "settled", 1)
    setting = run(latch, inputs=[1, 0])
    assert (setting.state.tolist(), setting.raced) == ([1, 0], False)
    assert setting.time == pytest.approx(log(2))


def test_a_spiral_ends_as_sliding_and_a_slide_can_end():
    assert run(genes("a, !b\nb, a")).sliding == ("a", "b")
    released = run(genes("a, !a | b\nb, 1", taus={"b": 20}))
    assert (released.ending, released.state[-2:].tolist()) == ("settled", [1, 1])


def test_runs_that_never_repeat_are_undecided():
    rings = "a, !c\nb, a\nc, b\nx, !z\ny, x\nz, y"
    network = genes(rings, taus=dict.fromkeys("xyz", sqrt(2)))
    assert run(network, until=5000).ending == "undecided"
    assert run(network, mode="clocked", until=2).ending == "undecided"


@pytest.mark.parametrize("seed", range(12))
def test_loops_products_and_time_constants_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    neurons = []
    for j in range(7):
        # A slow loop through all neurons, as SciPy cannot follow one that chatters.
        sources = [2 + (j - 1) % 7, *rng.choice(max(2, j + 1), 2, replace=False).tolist()]
        weights = [(-3, 3)[j > 0], *rng.uniform(-1, 1, 2).round(2)]
        neuron = Neuron(f"n{j}", sources, weights, 1.5 if j else -1.5)
        if j == 3 and seed % 2:
            neuron = Neuron("n3", [4, 3], [1, 1], 1, product=True)
        tau = rng.choice([1, 1, 0.4, 2.5]) if seed % 3 else 1
        neurons.append(neuron._replace(tau=tau, initial=rng.random()))
    network = Network.of("ab", neurons, {"y": 8})
    stimulus = Stimulus(np.array([0, 2.2, 5.0]), rng.integers(0, 2, (3, 2), np.uint8), 12)
    found = simulate(network, stimulus, show="all")
    expected = reference.trajectory(network, stimulus, found.times, tolerance=1e-10)
    assert np.ptp(found.values[:, 2:], axis=0).max() > 0.5
    assert found.values[:, :9] == pytest.approx(expected.values, abs=1e-5)


@pytest.mark.parametrize("style", ["threshold", "gates"])
@pytest.mark.parametrize("seed", range(6))
def test_without_loops_the_queue_agrees_with_the_exact_integrator(seed, style):
    network = compile(random_circuit(seed, gates=25), style=style, effort=0)
    rng, times = np.random.default_rng(seed), np.arange(0, 700, 0.37)
    changes = np.append(0, np.sort(rng.uniform(0, 700, 300)))
    stimulus = Stimulus(changes, rng.integers(0, 2, (301, 5), np.uint8), 700)
    arguments = network, stimulus, np.arange(len(network.signals))
    expected = exact.Tracer(*arguments)(times)
    assert np.abs(events.Tracer(*arguments)(times) - expected).max() < 1e-7


@pytest.mark.parametrize("options", [{}, {"style": "gates"}, {"max_fan_in": 2}])
def test_helper_neurons_add_no_delay_to_a_gene_with_fifty_regulators(options):
    regulators = [f"r{n}" for n in range(50)]
    rules = "".join(f"{name}, 1\n" for name in regulators) + "g, " + " & ".join(regulators)
    network = genes(rules, taus={"r7": 3, "g": 0.5}, **options)
    assert np.count_nonzero(close(network).taus) == 51
    waves = simulate(network, show=["g"])
    expected = -np.expm1(-np.maximum(0, waves.times - 3 * log(2)) / 0.5)
    assert waves["g"] == pytest.approx(expected, abs=1e-9)


def test_genes_with_steep_sigmoids_and_small_steps_approach_the_exact_ode():
    network = genes("a, !c\nb, a & !c\nc, b", {"a": 1}, {"b": 0.7})
    stimulus = Stimulus(np.zeros(1), np.zeros((1, 0), np.uint8), 3)
    waves = simulate(network, stimulus, step=0.002)
    smooth = simulate(network, stimulus, step=0.002, activation="sigmoid", gain=500)
    assert smooth["c"] == pytest.approx(waves["c"], abs=0.01)
    assert simulate(network, stimulus, dt=0.0004)["c"][::5] == pytest.approx(waves["c"], abs=0.02)


def test_a_saved_file_keeps_genes_and_instant_neurons():
    network = genes("a, !b & c\nb, a\nc, 1", {"b": 1}, {"a": 2.5})
    for saved in network, close(network):
        again = parse(render(saved), format="network")
        assert (again.latches, again.neurons) == (saved.latches, saved.neurons)
    with pytest.raises(InputError, match="reads itself with no delay"):
        blinker = (EXAMPLES / "blinker.json").read_text()
        parse(blinker.replace('"threshold"', '"tau": 0, "threshold"'), format="network")


@pytest.mark.parametrize("mode", ["ode", "asynchronous"])
def test_a_dense_symmetric_network_recalls_its_pattern(mode):
    rng = np.random.default_rng(1)
    patterns = rng.choice([-1, 1], (5, 120))
    weights = (patterns.T @ patterns - 5 * np.eye(120)) / 100
    neurons = [Neuron(f"x{j}", range(120), w, w.sum() / 2) for j, w in enumerate(weights)]
    cue = (patterns[0] > 0) ^ (rng.random(120) < 0.15)
    found = run(Network.of([], neurons, {}), cue, mode=mode)
    assert found.ending == "settled" and (found.state == (patterns[0] > 0)).all()
