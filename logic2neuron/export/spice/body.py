"""What the behavioural and the transistor netlist share: node names and component values."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from logic2neuron.core.arrays import Floats
from logic2neuron.core.network import Network
from logic2neuron.export.spice.text import identifier

SUPPLY = "vdd"


@dataclass(frozen=True)
class Nodes:
    """Generated names, as SPICE folds case, reserves words and chokes on punctuation."""

    inputs: list[str]
    outputs: list[str]
    signals: list[str]  # a neuron's node is the port of the first output that names it
    copies: list[tuple[str, str]]  # the other output ports, each with the node that it follows

    @classmethod
    def of(cls, network: Network) -> Self:
        inputs = [identifier(f"i{place}", name) for place, name in enumerate(network.inputs)]
        outputs = [identifier(f"o{place}", name) for place, name in enumerate(network.outputs)]
        signals = inputs + [f"n{neuron}" for neuron in range(len(network.names))]
        copies = []
        for port, signal in zip(outputs, network.output_signals.tolist(), strict=True):
            if signals[signal].startswith("n"):
                signals[signal] = port
            else:
                copies.append((port, signals[signal]))
        return cls(inputs, outputs, signals, copies)


class Values(NamedTuple):
    """A network's numbers as they are built, which for a Monte Carlo sample are not nominal."""

    weights: Floats
    switch_points: Floats
    taus: Floats

    @classmethod
    def nominal(cls, network: Network) -> Self:
        return cls(network.weights, network.switch_points, network.taus)


class Body(NamedTuple):
    """The devices between the ports, and statements that belong outside a subcircuit."""

    devices: list[str]
    shared: list[str]


def quickest_tau(network: Network) -> float:
    """Of the neurons that are not instant."""
    taus = network.taus
    return float(taus[taus > 0].min()) if taus.any() else 1.0
