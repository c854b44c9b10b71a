"""A network as plain gates on named nets, for the BLIF and Verilog writers."""

import logging
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, TRUE, Kind
from logic2neuron.core.gaps import on_grid
from logic2neuron.core.network import Network, Neuron
from logic2neuron.readers.expansion import without_thresholds
from logic2neuron.readers.names import distinct
from logic2neuron.readers.text import quoted

type Shape = list[tuple[Kind, list[int]]]


class PlainGate(NamedTuple):
    """An AND of no pins is true, and an OR of none is false."""

    net: str
    kind: Kind
    pins: list[tuple[str, int]]  # a net, with 1 if it is negated


class GateLevel(NamedTuple):
    name: str
    inputs: list[str]
    outputs: list[str]
    latches: list[tuple[str, str, int | None]]  # the state's net, the next value's, the start
    gates: list[PlainGate]
    clock: str  # a name that no net has


def gate_level(network: Network, legal: Callable[[str], str], feedthrough: bool) -> GateLevel:
    """Each neuron keeps a net. With `feedthrough`, one port may be an input and an output."""
    network.with_delays().require_feed_forward("a netlist of gates, which have no delays,")
    given, shown = len(network.inputs), network.free_outputs
    signals = network.output_signals.tolist()
    ports = list(zip(network.outputs[:shown], signals, strict=False))
    # An output takes over the net of the signal that already has its name.
    owned = [
        port == network.signals[signal] and (feedthrough or signal >= network.free_inputs)
        for port, signal in ports
    ]
    extra = [port for (port, _), shared in zip(ports, owned, strict=True) if not shared]
    public = {signal for (_, signal), shared in zip(ports, owned, strict=True) if shared}
    first = sorted(public | set(range(given)))
    later = [signal for signal in range(given, len(network.signals)) if signal not in public]
    wanted = [network.signals[signal] for signal in first] + extra
    names = _legal_names(wanted, [network.signals[signal] for signal in later], legal)
    nets = dict(zip(first + later, names[: len(first)] + names[len(wanted) :], strict=True))
    fresh = _fresh_names(set(names))
    gates = [
        gate
        for index, neuron in enumerate(network.neurons)
        for gate in _gates(neuron, nets[given + index], [nets[s] for s in neuron.sources], fresh)
    ]
    outputs, spare = [], iter(names[len(first) :])
    for (_, signal), shared in zip(ports, owned, strict=True):
        outputs.append(nets[signal] if shared else next(spare))
        if not shared:
            gates.append(PlainGate(outputs[-1], Kind.AND, [(nets[signal], 0)]))
    inputs = [nets[signal] for signal in range(given)]
    free = network.free_inputs
    state = zip(inputs[free:], signals[shown:], network.latches, strict=True)
    latches = [(net, nets[signal], latch.initial) for net, signal, latch in state]
    clock = distinct(["clock"], reserved=names)[0]
    return GateLevel(legal(network.name), inputs[:free], outputs, latches, gates, clock)


def _legal_names(ports: list[str], inner: list[str], legal: Callable[[str], str]) -> list[str]:
    """Ports have the first claim on a name, and among them those that are legal as they stand."""
    wanted = list(map(legal, ports + inner))
    order = sorted(range(len(wanted)), key=lambda i: i >= len(ports) or wanted[i] != ports[i])
    granted = dict(zip(order, distinct(wanted[index] for index in order), strict=True))
    names = [granted[index] for index in range(len(wanted))]
    if changed := [pair for pair in zip(ports, names, strict=False) if pair[0] != pair[1]]:
        logging.getLogger(__name__).warning(
            "%d port name(s) had to change in this format, such as %s to %s",
            len(changed),
            *map(quoted, changed[0]),
        )
    return names


def _fresh_names(taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"t{number}") not in taken)


def _gates(neuron: Neuron, net: str, sources: list[str], fresh: Iterator[str]) -> list[PlainGate]:
    threshold = len(sources) if neuron.product else neuron.threshold
    shape = _shape(tuple(neuron.weights), threshold)
    nodes = ["", *sources, *(next(fresh) for _ in shape[1:]), net]
    return [
        PlainGate(nodes[node], kind, [(nodes[literal >> 1], literal & 1) for literal in literals])
        for node, (kind, literals) in enumerate(shape, len(sources) + 1)
    ]


@lru_cache(maxsize=1 << 12)
def _shape(weights: tuple[float, ...], threshold: float) -> Shape:
    """The gates of one neuron, numbered as in a Circuit. The last gives its value."""
    integers, bound, _ = on_grid(weights, threshold)
    builder = CircuitBuilder([""] * len(weights))
    fires = builder.at_least(bound, builder.input_literals, integers)
    circuit = without_thresholds(builder.finish({"": fires}))
    shape = [(gate.kind, gate.literals) for gate in circuit.gates()]
    result = int(circuit.output_literals[0])
    if result in (FALSE, TRUE):
        return [(Kind.AND if result else Kind.OR, [])]
    if not shape or result != 2 * (circuit.node_count - 1):
        shape.append((Kind.AND, [result]))
    return shape
