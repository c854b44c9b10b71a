"""The network as a difference equation: x[t+1] = (1 - L) x[t] + L f(drive[t]), with L = dt/tau."""

import numpy as np
from scipy.special import expit

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.bounds import gains


class Tracer:
    """Samples `signals` at consecutive ticks. All neurons update at once, so loops are fine."""

    def __init__(
        self,
        network: Network,
        stimulus: Stimulus,
        signals: Ints,
        activation: str,
        gain: float | None,
        dt: float,
    ) -> None:
        self._network, self._stimulus, self._signals, self._dt = network, stimulus, signals, dt
        self._shares = dt / network.taus
        if (self._shares > 1 + 1e-12).any():
            raise InputError(
                f"L = dt/tau must not exceed 1, so dt can be {network.taus.min():g} tau at most"
            )
        self._gains = gains(network, gain) if activation == "sigmoid" else None
        self._values = np.append(np.zeros(len(network.inputs)), network.initial)
        self._fed = np.flatnonzero(np.diff(network.starts))
        self._multiplied = network.products[network.targets]

    def __call__(self, times: Floats) -> Floats:
        # A change that rounding has put just after its tick still belongs to that tick.
        rows = self._stimulus.times.searchsorted(times + 1e-6 * self._dt, "right") - 1
        samples, width = np.empty((len(times), len(self._signals))), len(self._network.inputs)
        inputs, states = self._values[:width], self._values[width:]
        for sample, row in zip(samples, rows, strict=True):
            inputs[:] = self._stimulus.rows[row]
            sample[:] = self._values[self._signals]
            states += self._shares * (self._goals() - states)
        return samples

    def _goals(self) -> Floats:
        network, fed = self._network, self._fed
        terms = network.weights * self._values[network.sources]
        drives = network.products.astype(np.float64)
        sums = np.add.reduceat(terms, network.starts[fed])
        products = np.multiply.reduceat(np.where(self._multiplied, terms, 0), network.starts[fed])
        drives[fed] = np.where(network.products[fed], products, sums)
        excess = drives - network.switch_points
        return np.asarray(excess > 0 if self._gains is None else expit(self._gains * excess), float)
