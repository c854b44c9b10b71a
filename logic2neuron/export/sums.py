"""A network as weighted sums alone, for targets that cannot multiply or switch at exactly 0."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logic2neuron.core.arrays import Bits, Floats, Ints
from logic2neuron.core.network import Network

_VALUES_IN_MEMORY = 1 << 24


def as_sums(network: Network) -> Network:
    """The same Boolean function from summing neurons that switch in the middle of their gaps."""
    if not network.literal and not network.products.any():
        return network
    fan_in = np.diff(network.starts).astype(np.float64)
    return replace(
        network,
        thresholds=np.where(network.products, fan_in, network.thresholds),
        products=np.zeros_like(network.products),
        literal=False,
        derivation=None,
    )


def layers(network: Network) -> Iterator[tuple[Ints, Ints]]:
    """The neurons of each level, the first level first, with their synapses."""
    levels = network.levels[len(network.inputs) :]
    yield from zip(
        _grouped(levels, network.depth),
        _grouped(levels[network.targets], network.depth),
        strict=True,
    )


def longest_path(network: Network, delays: Floats) -> float:
    """The largest sum of the neurons' `delays` along any path."""
    arrivals = [0.0] * len(network.inputs)
    sources, starts = network.sources.tolist(), network.starts.tolist()
    for start, stop, delay in zip(starts, starts[1:], delays.tolist(), strict=False):
        arrivals.append(delay + max(map(arrivals.__getitem__, sources[start:stop]), default=0))
    return max(arrivals, default=0)


def boolean_outputs(network: Network, rows: Bits) -> Bits:
    """Rows x outputs. Far quicker than `to_circuit`, but the margins must outweigh rounding."""
    summing, width = as_sums(network), len(network.inputs)
    values = np.zeros((len(network.signals), len(rows)), np.uint8)
    values[:width] = rows.T
    for neurons, synapses in layers(network):
        places = np.searchsorted(neurons, network.targets[synapses])
        sources, weights = network.sources[synapses], network.weights[synapses, None]
        block = max(1, _VALUES_IN_MEMORY // max(len(synapses), 1))
        for start in range(0, len(rows), block):
            some = values[:, start : start + block]
            drives = np.zeros((len(neurons), some.shape[1]))
            np.add.at(drives, places, weights * some[sources])
            some[width + neurons] = drives > summing.switch_points[neurons, None]
    return np.ascontiguousarray(values[network.output_signals].T)


def _grouped(levels: Ints, depth: int) -> list[Ints]:
    order = np.argsort(levels, kind="stable")
    return np.split(order, np.searchsorted(levels[order], np.arange(1, depth + 1)))[1:]
