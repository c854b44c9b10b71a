"""Random networks with every kind of neuron that a file can hold."""

import numpy as np

from logic2neuron import Network, Neuron
from logic2neuron.dynamics.simulation import Simulation


def random_network(seed, *, products=False, real=False, taus=False, starts=False, size=14):
    """Four inputs, and every neuron as an output."""
    rng, neurons = np.random.default_rng(seed), []
    for number in range(size):
        count = int(rng.integers(1, 5))
        sources = rng.choice(np.arange(max(0, number - 4), 4 + number), count, False).tolist()
        weights = rng.choice([-2, -1, 1, 1, 2, 3], count).astype(float)
        if real:
            weights = (weights + rng.uniform(-0.3, 0.3, count)).round(1)
        threshold = float(rng.integers(weights.clip(max=0).sum(), weights.clip(0).sum() + 1) + 1)
        product = products and rng.random() < 0.4
        if product:
            weights, threshold = np.ones(count), 1.0
        tau = float(rng.uniform(0.5, 2)) if taus else 1.0
        initial = float(rng.random()) if starts else 0.0
        neurons.append(
            Neuron(f"n{number}", sources, weights.tolist(), threshold, product, tau, initial)
        )
    return Network.of("abcd", neurons, {f"y{n}": 4 + n for n in range(size)})


def chain(length, tau=1.0):
    """Buffers in a row: from rest, the k-th switches at (k - 1) * tau * log 2."""
    neurons = [Neuron(f"n{k}", [k], [1], 1, tau=tau) for k in range(length)]
    return Network.of("a", neurons, {"out": length})


def hazard():
    """a & !a, with the negation late: a rising input gives a pulse of width 2 log 2."""
    neurons = [
        Neuron("same", [0], [1], 1),
        Neuron("not", [1], [-1], 0),
        Neuron("both", [0, 2], [1, 1], 2),
    ]
    return Network.of("a", neurons, {"out": 3})


def simulate(network, stimulus=None, **options):
    return Simulation(network, stimulus, **options).waveforms()
