"""The transistor neuron: a resistor divider, a capacitor and a chain of three inverters.

An input reaches the summing node through a conductance of |w| units, from its own rail if w > 0
and from its complement if w < 0. A bias resistor puts the switch point at VDD/2. With D units in
all, the node's time constant is tau and every Boolean input leaves it VDD/(2D) from VDD/2.
"""

import logging
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.circuit import Gate
from logic2neuron.core.derivation import Derivation
from logic2neuron.core.errors import FaultError, InputError
from logic2neuron.core.network import Network
from logic2neuron.export.spice.behavioral import initial_voltage
from logic2neuron.export.spice.body import SUPPLY, Body, Nodes, Values
from logic2neuron.export.spice.options import CMOS_CONDUCTANCE_LIMIT, CMOS_WEIGHT_LIMIT, DeckOptions
from logic2neuron.export.spice.parts import Models, read_comparator, read_models
from logic2neuron.export.spice.text import comment, number
from logic2neuron.export.sums import as_sums, longest_path
from logic2neuron.proof.outcomes import Proved

_UNIT_OHMS = 1e6
_LOAD = "20f"
_DRIVER_MICRONS = 4
_UNITS_PER_DRIVER = 8  # a driver of about 1 kohm then sags by under 1%
_INVERTER_SECONDS = 30e-9  # ample for the three inverters, at the least overdrive and supply
_ROUNDING = 1e-9


class _Divider(NamedTuple):
    """Conductances in units: each synapse's, and each neuron's bias, positive towards VDD."""

    synapses: Floats
    biases: Floats
    totals: Floats


@lru_cache(maxsize=8)
def bearable(network: Network) -> Network:
    """`network` as summing neurons, with those split that have too little margin."""
    if network.literal:
        raise InputError(
            "the literal style switches at exactly 0, which no comparator can; "
            "use --style threshold or --style gates with --level cmos"
        )
    summing = as_sums(network)
    totals = _divider(summing).totals
    if totals.max(initial=0) <= CMOS_CONDUCTANCE_LIMIT + _ROUNDING:
        return summing
    fault = (
        f"{network.names[totals.argmax()]!r} needs {totals.max():.3g} unit conductances, "
        f"and a transistor neuron bears {CMOS_CONDUCTANCE_LIMIT}"
    )
    if not network.is_feed_forward:
        raise InputError(f"{fault}; splitting it would change the timing of the network's loops")
    smaller = _split(network)
    logging.getLogger(__name__).warning(
        f"{fault}, so the deck holds an equal network of {len(smaller.names):,} smaller neurons"
    )
    return smaller


def _split(network: Network) -> Network:
    from logic2neuron.proof.equivalence import prove
    from logic2neuron.proof.switching import switches_at_thresholds
    from logic2neuron.synthesis.emission import emit_threshold
    from logic2neuron.synthesis.lowering import Limits, lower

    circuit = network.to_circuit()
    lowering = lower(circuit, Limits(CMOS_WEIGHT_LIMIT, CMOS_WEIGHT_LIMIT), _is_bearable)
    smaller = replace(emit_threshold(lowering.narrow), derivation=Derivation(lowering))
    if not (switches_at_thresholds(smaller) and isinstance(prove(circuit, smaller), Proved)):
        raise FaultError(
            "the network of smaller neurons failed its check and is withheld; "
            "this is a fault in logic2neuron, so please report it"
        )
    return smaller


def _is_bearable(gate: Gate) -> bool:
    """D is at most twice the distance from the switch point to the farther extreme of the sum."""
    return 2 * max(gate.bound, sum(gate.weights) + 1 - gate.bound) - 1 <= CMOS_CONDUCTANCE_LIMIT


def stage_time(options: DeckOptions) -> float:
    """What the inverters add to each neuron's delay, in tau."""
    return _INVERTER_SECONDS / options.tau


def settling_time(network: Network, options: DeckOptions) -> float:
    """In tau: from any start, a summing node has half its margin after ln(4D) time constants."""
    delays = network.taus * np.log(4 * _divider(network).totals) + stage_time(options)
    return longest_path(network, delays) + stage_time(options)


def body(network: Network, nodes: Nodes, values: Values, options: DeckOptions, name: str) -> Body:
    inverters = _Inverters(network, options, name)
    divider, width = _divider(network), len(nodes.inputs)
    # A Monte Carlo sample puts the error of each number on the one part that stands for it.
    synapses = divider.synapses * _ratio(values.weights, network.weights)
    biases = divider.biases * _ratio(values.switch_points, network.switch_points)
    farads = (values.taus * options.tau * divider.totals / _UNIT_OHMS).tolist()
    ohms = cache(lambda units: number(_UNIT_OHMS / abs(units)))
    rails = (2 * network.sources + (network.weights < 0)).tolist()
    rail_nodes = [rail for node in nodes.signals for rail in (node, f"c{node}")]
    units, starts = synapses.tolist(), network.starts.tolist()
    lines = [*inverters.definitions]
    for signal in np.unique(network.sources[network.weights < 0]).tolist():
        if signal < width:
            lines.append(inverters.complement(f"i{signal}", signal, nodes.signals[signal]))
    for j, (bias, start) in enumerate(zip(biases.tolist(), network.initial.tolist(), strict=True)):
        node, volts = nodes.signals[width + j], start * options.swing
        lines.append(comment(f"{node}: {network.names[j]}"))
        lines += (
            f"R{j}_{k - starts[j]} {rail_nodes[rails[k]]} z{j} {ohms(units[k])}"
            for k in range(starts[j], starts[j + 1])
            if units[k]
        )
        if bias:
            lines.append(f"Rb{j} {SUPPLY if bias > 0 else 0} z{j} {ohms(bias)}")
        charge = initial_voltage(f"z{j}", volts, options.dialect) if volts else ""
        if farads[j]:
            lines.append(f"Cz{j} z{j} 0 {number(farads[j])}{charge}")
        lines.append(inverters.comparator(j, width + j, node))
    lines += (f"R{port} {port} {node} 1" for port, node in nodes.copies)
    return Body(lines, inverters.shared)


class _Inverters:
    """The active parts: the built-in transistors, or the user's models or comparator."""

    def __init__(self, network: Network, options: DeckOptions, name: str) -> None:
        self._custom = read_comparator(options.comparator) if options.comparator else None
        self._models = read_models(options.models) if options.models else _built_in(name)
        # The user's names stay inside the subcircuit, so that two subcircuits can share a deck.
        self.shared = [] if options.models else self._models.lines
        self.definitions = list(self._models.lines if options.models else [])
        if self._custom and self._custom.lines != self.definitions:
            self.definitions += self._custom.lines
        loads = np.bincount(network.sources, _divider(network).synapses, len(network.signals))
        self._microns = (_DRIVER_MICRONS * np.ceil(loads / _UNITS_PER_DRIVER).clip(1)).tolist()

    def comparator(self, j: int, signal: int, node: str) -> str:
        if self._custom:
            ground = " 0" * self._custom.has_ground_pin
            return f"X{j} z{j} {node} c{node} {SUPPLY}{ground} {self._custom.name}"
        sense = self._inverter(f"{j}a", f"z{j}", f"m{j}", 1)
        driver = self._inverter(f"{j}b", f"m{j}", node, self._microns[signal])
        return f"{sense}\n{driver}\n{self.complement(f'{j}c', signal, node)}"

    def complement(self, label: str, signal: int, node: str) -> str:
        return self._inverter(label, node, f"c{node}", self._microns[signal])

    def _inverter(self, label: str, gate: str, drain: str, microns: float) -> str:
        return (
            f"Mn{label} {drain} {gate} 0 0 {self._models.nmos} W={microns:g}u L=1u\n"
            f"Mp{label} {drain} {gate} {SUPPLY} {SUPPLY} {self._models.pmos} "
            f"W={2 * microns:g}u L=1u\n"
            f"C{label} {drain} 0 {_LOAD}"
        )


def _built_in(name: str) -> Models:
    cards = [
        f".model {name}_nch nmos level=1 vto=0.7 kp=100u lambda=0.05",
        f".model {name}_pch pmos level=1 vto=-0.7 kp=50u lambda=0.05",
    ]
    return Models(f"{name}_nch", f"{name}_pch", cards)


def _divider(network: Network) -> _Divider:
    """A unit is the gap between the silent and the firing sums, so weights may be any reals."""
    gaps = 2 * network.margins
    synapses = np.abs(network.weights) / gaps[network.targets]
    net_weights = np.bincount(network.targets, network.weights, len(network.names))
    biases = (net_weights - 2 * network.switch_points) / gaps
    biases[np.abs(biases) < _ROUNDING] = 0
    return _Divider(synapses, biases, network.weight_sums / gaps + np.abs(biases))


def _ratio(varied: Floats, nominal: Floats) -> Floats:
    return np.abs(np.divide(varied, nominal, out=np.ones(len(nominal)), where=nominal != 0))
