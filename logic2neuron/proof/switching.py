"""Checking that a compiled neuron's equation switches where its threshold says."""

import numpy as np

from logic2neuron.core.network import Network


def switches_at_thresholds(network: Network) -> bool:
    """Whether each drive is on its threshold's side of the switch point, by the margin or more.

    The weights must be integers.
    """
    points, margins, thresholds = network.switch_points, network.margins, network.thresholds
    # No drive may lie from `first` to `last`, the integers that would be misread or too close.
    first = np.minimum(np.floor(points - margins) + 1, thresholds)
    last = np.maximum(np.maximum(np.ceil(points + margins) - 1, np.floor(points)), thresholds - 1)
    for index in np.flatnonzero(first <= last).tolist():
        neuron = network.neurons[index]
        weights = [1] if neuron.product else list(map(int, neuron.weights))
        lowest, drives = sum(min(weight, 0) for weight in weights), 1
        for weight in weights:
            drives |= drives << abs(weight)
        below_last = drives % (1 << max(0, int(last[index]) + 1 - lowest))
        if below_last >> max(0, int(first[index]) - lowest):
            return False
    return True
