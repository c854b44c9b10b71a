"""Neurons as gates, one for one, with any loops cut open."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from logic2neuron.core.circuit import Gate, Kind, Latch
from logic2neuron.core.gaps import on_grid
from logic2neuron.core.network import Network, Neuron
from logic2neuron.readers.names import distinct
from logic2neuron.readers.networks.assembly import assemble


def neuron_gates(network: Network) -> dict[int, Gate]:
    """The gate of each neuron. Signal s is node s + 1, as in a Circuit."""
    first = len(network.inputs) + 1
    return {node: _gate(node, neuron) for node, neuron in enumerate(network.neurons, first)}


def _gate(node: int, neuron: Neuron) -> Gate:
    weights, bound, _ = on_grid(tuple(neuron.weights), neuron.threshold)
    bound = len(weights) if neuron.product else bound - sum(w for w in weights if w < 0)
    literals = [2 * s + 2 + (w < 0) for s, w in zip(neuron.sources, weights, strict=True) if w]
    sizes = tuple(abs(weight) for weight in weights if weight)
    if not 0 < bound <= sum(sizes):
        return Gate(node, Kind.AND if bound <= 0 else Kind.OR, [], (), int(bound > 0))
    return evened(Gate(node, Kind.THRESHOLD, literals, sizes, bound))


def evened(gate: Gate) -> Gate:
    """With unit weights, if the k lightest terms reach the bound and the k - 1 heaviest do not."""
    if gate.kind is not Kind.THRESHOLD:
        return gate
    weights, count, total = sorted(gate.weights), 0, 0
    while total < gate.bound:
        count, total = count + 1, total + weights[count]
    if sum(weights[len(weights) - count + 1 :]) >= gate.bound:
        return gate
    kind = {1: Kind.OR, len(weights): Kind.AND}.get(count, Kind.THRESHOLD)
    return gate._replace(kind=kind, weights=(1,) * len(weights), bound=count)


def loops_of(network: Network) -> list[list[int]]:
    """The signals of each largest set of neurons that all depend on one another."""
    if network.is_feed_forward:
        return []
    size, readers = len(network.signals), network.targets + len(network.inputs)
    edges = csr_array((np.ones(len(readers)), (readers, network.sources)), (size, size))
    labels = connected_components(edges, connection="strong")[1]
    inside = labels[readers] == labels[network.sources]
    loops: dict[int, list[int]] = {}
    for signal in np.unique(readers[inside]).tolist():
        loops.setdefault(labels[signal], []).append(signal)
    return list(loops.values())


def cut_open(network: Network, loops: Sequence[Sequence[int]]) -> Network:
    """Each slow neuron in a loop becomes a latch. The resting states stay, the timing not."""
    if network.is_feed_forward:
        return network
    width = len(network.inputs)
    held = sorted(signal for loop in loops for signal in loop if network.taus[signal - width])
    moved = [*range(width), *range(width + len(held), len(network.signals) + len(held))]
    neurons, latches = list(network.neurons), list(network.latches)
    updates = {}
    names = distinct((Latch(network.signals[signal]).next for signal in held), network.signals)
    for place, signal in enumerate(held):
        neuron = neurons[signal - width]
        latches.append(Latch(neuron.name, int(neuron.initial > 0.5)))
        neurons[signal - width] = neuron._replace(name=names[place])
        updates[latches[-1].next], moved[signal] = moved[signal], width + place
    ports = zip(network.outputs, network.output_signals.tolist(), strict=True)
    return assemble(
        [*network.inputs, *(network.signals[signal] for signal in held)],
        [n._replace(sources=[moved[source] for source in n.sources], tau=1) for n in neurons],
        {port: moved[signal] for port, signal in ports} | updates,
        latches=tuple(latches),
        name=network.name,
    )
