"""A network in the Neuromorphic Intermediate Representation.

A layer is a Threshold node, which sums the Linear nodes that lead to it, followed by its state:
an LI node for the ODE, or a Delay of one tick for the clocked form. Instant neurons have no
state, and a Scale node of ones in its place.
"""

import io
import json
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.export.sums import as_sums, layers
from logic2neuron.readers.networks.nir_package import nir

_MOST_WEIGHTS = 1 << 26
_MOST_NODES = 20_000
_RELAY_SWITCH_POINT = 0.5

type Wires = tuple[Ints, Ints, Floats]  # places in the target, source signals, weights


def render(network: Network, tau: float, *, clocked: bool = False) -> bytes:
    file = io.BytesIO()
    nir.write(file, to_nir(network, tau, clocked=clocked))
    return file.getvalue()


def to_nir(network: Network, tau: float = 1e-6, *, clocked: bool = False) -> Any:
    """A `nir.NIRGraph`, with a time constant or a tick of `tau` seconds."""
    network = close(network)
    summing, note = as_sums(network), logging.getLogger(__name__).warning
    if summing is not network:
        note("NIR holds these gates as summing neurons: the table is the same, the waveforms not")
    if network.initial.any():
        note("NIR has no initial state; it is kept in each layer's metadata")
    graph = _Graph(summing, tau, clocked)
    if not network.is_feed_forward:
        network.require_margins()
        graph.add_loops()
    elif clocked:
        last_use = _last_use(summing)
        for level, (neurons, synapses) in enumerate(layers(summing), 1):
            earlier = graph.groups[-1]
            graph.add_layer(neurons, synapses, relayed=earlier[last_use[earlier] > level].tolist())
    else:
        for neurons, synapses in layers(summing):
            graph.add_layer(neurons, synapses)
    return graph.finish()


def _last_use(network: Network) -> Ints:
    """For each signal, the last level that reads it. The outputs come after every level."""
    last = np.zeros(len(network.signals), np.int64)
    np.maximum.at(last, network.sources, network.levels[len(network.inputs) + network.targets])
    last[network.output_signals] = network.depth + 1
    return last


class _Graph:
    """Group 0 is the inputs, and group k the k-th layer. A signal is read from its latest group."""

    def __init__(self, network: Network, tau: float, clocked: bool) -> None:
        self._network, self._tau, self._clocked = network, tau, clocked
        width = len(network.inputs)
        self._nodes = {"input": nir.Input(np.array([width]))}
        self._edges: list[tuple[str, str]] = []
        self._weight_count = 0
        self._group_of = np.zeros(len(network.signals), np.int64)
        self._place_of = np.arange(len(network.signals))
        self.groups: list[Ints] = [np.arange(width)]

    def add_loops(self) -> None:
        """One layer of all neurons with a delay, which is read before it is wired, comes first."""
        network = self._network
        parts = [np.flatnonzero(network.taus), *network.instant_layers]
        parts = [neurons for neurons in parts if len(neurons)]
        for neurons in parts:
            self._register(len(network.inputs) + neurons)
        for number, neurons in enumerate(parts, 1):
            self._wire(number, neurons, np.flatnonzero(np.isin(network.targets, neurons)), ())

    def add_layer(self, neurons: Ints, synapses: Ints, relayed: Sequence[int] = ()) -> None:
        self._register(self._wire(len(self.groups), neurons, synapses, relayed))

    def _wire(self, number: int, neurons: Ints, synapses: Ints, relayed: Sequence[int]) -> Ints:
        """A relay is one more neuron, which repeats a signal for a later layer to read in step."""
        network, relays = self._network, np.array(relayed, np.int64)
        signals = np.append(len(network.inputs) + neurons, relays)
        places = np.searchsorted(neurons, network.targets[synapses])
        wires = (
            np.append(places, np.arange(len(neurons), len(signals))),
            np.append(network.sources[synapses], relays),
            np.append(network.weights[synapses], np.ones(len(relays))),
        )
        points = np.append(network.switch_points[neurons], [_RELAY_SWITCH_POINT] * len(relays))
        target, state = f"threshold{number}", _state_name(number)
        self._nodes[target], self._nodes[state] = (
            nir.Threshold(points),
            self._state(neurons, relays),
        )
        self._edges.append((target, state))
        self._connect(wires, target, len(signals), number - 1)
        return signals

    def finish(self) -> Any:
        network, count = self._network, len(self._network.outputs)
        self._nodes["output"] = nir.Output(np.array([count]))
        wires = np.arange(count), network.output_signals, np.ones(count)
        self._connect(wires, "output", count, len(self.groups) - 1)
        metadata: dict[str, Any] = {
            "layout": "logic2neuron-nir-1",
            "form": "clocked" if self._clocked else "ode",
            "name": json.dumps(network.name),
            "inputs": json.dumps(network.inputs),
            "outputs": json.dumps(network.outputs),
            "tau": self._tau,
        }
        if self._clocked and network.is_feed_forward:
            metadata["latency"] = network.depth
        return nir.NIRGraph(self._nodes, self._edges, metadata)

    def _state(self, neurons: Ints, relays: Ints) -> Any:
        network, ones = self._network, np.ones(len(neurons) + len(relays))
        names = [network.names[neuron] for neuron in neurons]
        metadata: dict[str, Any] = {"neurons": json.dumps(names)}
        if len(relays):
            metadata["relays"] = json.dumps([network.signals[signal] for signal in relays])
        if network.initial[neurons].any():
            metadata["initial"] = np.append(network.initial[neurons], np.zeros(len(relays)))
        if len(neurons) and not network.taus[neurons].any():
            return nir.Scale(ones, metadata=metadata)
        if self._clocked:
            return nir.Delay(self._tau * ones, metadata=metadata)
        return nir.LI(self._tau * network.taus[neurons], ones, 0 * ones, metadata=metadata)

    def _register(self, signals: Ints) -> None:
        self._group_of[signals], self._place_of[signals] = len(self.groups), np.arange(len(signals))
        self.groups.append(signals)

    def _connect(self, wires: Wires, target: str, size: int, previous: int) -> None:
        """`previous` is wired even if it is not read, as NIR takes a loose end for a port."""
        places, sources, weights = wires
        groups = self._group_of[sources]
        for group in np.union1d(groups, previous).tolist():
            self._weight_count += size * len(self.groups[group])
            if self._weight_count > _MOST_WEIGHTS or len(self._nodes) > _MOST_NODES:
                raise InputError(
                    f"NIR's matrices are dense, and this network needs over {_MOST_WEIGHTS:,} "
                    f"entries or {_MOST_NODES:,} nodes; export it as .npz, which is sparse"
                )
            matrix, read = np.zeros((size, len(self.groups[group]))), groups == group
            matrix[places[read], self._place_of[sources[read]]] = weights[read]
            name = f"{_state_name(group)}_to_{target}"
            self._nodes[name] = nir.Linear(matrix)
            self._edges += [(_state_name(group), name), (name, target)]


def _state_name(group: int) -> str:
    return f"state{group}" if group else "input"
