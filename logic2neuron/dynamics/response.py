"""f(drive - switch_point) of all neurons at once, in plain numpy."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from logic2neuron.core.arrays import Bits, Floats, Ints
from logic2neuron.core.network import Network
from logic2neuron.dynamics.bounds import check_activation, gains


class Response:
    """Called with the inputs and the neurons' states, it gives the level that each heads for.

    An instant neuron has no state: its entry is ignored, and its readers see its response.
    """

    def __init__(self, network: Network, activation: str = "step", gain: float | None = None):
        check_activation(network, activation, gain)
        slopes = None if activation == "step" else gains(network, gain)
        self._width = len(network.inputs)
        self._instant = [_Group(network, layer, slopes) for layer in network.instant_layers]
        self._all = _Group(network, np.arange(len(network.names)), slopes)

    def __call__(self, inputs: Bits, states: Floats) -> Floats:
        return self._all(self.signals(inputs, states))

    def signals(self, inputs: Bits, states: Floats) -> Floats:
        """Every signal, with the instant neurons worked out."""
        signals = np.concatenate([inputs, states], dtype=np.float64)
        for group in self._instant:
            signals[self._width + group.neurons] = group(signals)
        return signals


class _Group:
    def __init__(self, network: Network, neurons: Ints, slopes: Floats | None) -> None:
        shape = len(network.names), len(network.signals)
        matrix = csr_array((network.weights, network.sources, network.starts), shape)
        self.neurons, self._matrix = neurons, matrix[neurons]
        self._points = network.switch_points[neurons]
        self._slopes = None if slopes is None else slopes[neurons]
        self._products = np.flatnonzero(network.products[neurons])
        factors = self._matrix[self._products]
        self._factors = factors.indices
        self._factor_owners = np.repeat(self._products, np.diff(factors.indptr))

    def __call__(self, signals: Floats) -> Floats:
        drives = self._matrix @ signals
        if len(self._products):
            drives[self._products] = 1
            np.multiply.at(drives, self._factor_owners, signals[self._factors])
        excess = drives - self._points
        return np.asarray(
            excess > 0 if self._slopes is None else expit(self._slopes * excess), float
        )
