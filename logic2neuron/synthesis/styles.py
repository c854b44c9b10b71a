"""Each style as its list of passes."""

from dataclasses import replace

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.derivation import Derivation
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions
from logic2neuron.synthesis.emission import emit_gates, emit_literal, emit_threshold
from logic2neuron.synthesis.lowering import Limits, lower


def synthesize(circuit: Circuit, options: CompileOptions) -> Network:
    """An unchecked network, carrying the derivation that lets it be checked."""
    limits = Limits(options.fan_in_limit, options.weight_limit, options.style == "threshold")
    lowering = lower(circuit, limits)
    emit = {"gates": emit_gates, "literal": emit_literal}.get(options.style, emit_threshold)
    return replace(emit(lowering.narrow), derivation=Derivation(lowering))
