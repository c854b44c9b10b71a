"""The equations as a circuit: a neuron is a current source into 1 ohm in parallel with tau farads.

A step in a voltage source would be as short to write, but it stalls Xyce.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.dynamics.bounds import certify, check_activation, gains
from logic2neuron.export.spice.body import Body, Nodes, Values, quickest_tau
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.export.spice.text import comment, number, wrapped

_FINEST_MARGIN = 1e-9  # of the weight sum: ngspice keeps 11 digits of a constant
_WIDEST_EXPRESSION = 32  # a simulator differentiates an expression by each of its nodes
_UNCERTIFIED_FACTOR = 4
_INSTANT = 1e-4  # of the quickest neuron's tau: no time step is short enough for a true jump


def check(network: Network, options: DeckOptions) -> None:
    check_activation(network, options.activation, options.gain)
    if not network.is_feed_forward:
        network.require_margins()
    narrow = network.margins < _FINEST_MARGIN * network.weight_sums
    if narrow.any() and not network.literal:
        raise InputError(
            f"the margin of {network.names[narrow.argmax()]!r} is under a billionth of its "
            "weights, which a simulator rounds away; compile with a smaller --max-weight-sum"
        )


def settling_time(network: Network, options: DeckOptions) -> float:
    """In tau. Without a certificate, ample time to show what the network does instead."""
    certificate = certify(network, options.activation, options.gain)
    if certificate.holds:
        return certificate.settling_time
    return _UNCERTIFIED_FACTOR * certify(replace(network, literal=False)).settling_time


def body(network: Network, nodes: Nodes, values: Values, options: DeckOptions) -> Body:
    swing, shown = options.swing, cache(number)
    signed = cache(lambda value: f"{value:+.12g}")
    factor = cache(lambda weight: {1: "+", -1: "-"}.get(weight) or f"{signed(weight)}*")
    voltages = [f"V({node})" for node in nodes.signals]
    sources, starts = network.sources.tolist(), network.starts.tolist()
    jumps = options.activation == "step" and not network.literal
    taus = np.where(values.taus > 0, values.taus, jumps * _INSTANT * quickest_tau(network))
    weights, capacitances = values.weights.tolist(), (taus * options.tau).tolist()
    terms = [factor(w) + voltages[source] for w, source in zip(weights, sources, strict=True)]
    offsets, slopes = _offsets(network, values, swing), _slopes(network, options)
    products, starting = network.products.tolist(), (network.initial * swing).tolist()
    widest = len(sources) if network.literal else _WIDEST_EXPRESSION
    scale = "" if swing == 1 else f"{number(swing)}*"
    lines = []
    for j, (name, node) in enumerate(
        zip(network.names, nodes.signals[len(nodes.inputs) :], strict=True)
    ):
        start, stop = starts[j], starts[j + 1]
        lines.append(comment(f"{node}: {name}"))
        if products[j]:
            drive = [_product([voltages[source] for source in sources[start:stop]], swing)]
        elif slopes or stop - start > widest:
            lines += (
                f"G{j}_{k - start} 0 z{j} {nodes.signals[sources[k]]} 0 {shown(weights[k])}"
                for k in range(start, stop)
            )
            lines.append(f"Rz{j} z{j} 0 1")
            drive = [f"V(z{j})"]
        else:
            drive = terms[start:stop]
        excess = wrapped([*drive, signed(offsets[j])], "").removeprefix("+")
        response = f"0.5+0.5*tanh({shown(slopes[j])}*({excess}))" if slopes else f"{excess}>0"
        lines.append(f"B{j} 0 {node} I={{{scale}({response})}}\nR{j} {node} 0 1")
        if capacitances[j]:
            charge = initial_voltage(node, starting[j], options.dialect) if starting[j] else ""
            lines.append(f"C{j} {node} 0 {shown(capacitances[j])}{charge}")
    for port, node in nodes.copies:
        lines.append(f"G{port} 0 {port} {node} 0 1\nR{port} {port} 0 1")
    return Body(lines, [])


def initial_voltage(node: str, volts: float, dialect: str) -> str:
    """The end of a capacitor's line. Only Xyce honours IC= in a transient without `uic`."""
    return f" IC={number(volts)}" + f"\n.ic V({node})={number(volts)}" * (dialect != "xyce")


def _product(voltages: Sequence[str], swing: float) -> str:
    """The product of the levels, in volts."""
    scale = "" if swing == 1 else f"/{number(swing)}"
    first, *others = voltages or [number(swing)]
    return wrapped([first, *(f"*{voltage}{scale}" for voltage in others)], "")


def _offsets(network: Network, values: Values, swing: float) -> list[float]:
    points = values.switch_points
    if network.literal:
        # f(1 - A) switches exactly at A = 1, and two readings of "3.3" can differ in the last bit.
        points = points + _FINEST_MARGIN * np.abs(points) * (swing != 1)
    offsets: list[float] = (0.0 - swing * points).tolist()
    return offsets


def _slopes(network: Network, options: DeckOptions) -> list[float]:
    """Per volt, for 1/(1 + exp(-gain z)) written with tanh. Empty for a step."""
    if options.activation == "step":
        return []
    slopes: list[float] = (gains(network, options.gain) / 2 / options.swing).tolist()
    return slopes
