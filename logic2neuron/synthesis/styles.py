"""Each style as its list of passes."""

from dataclasses import replace

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.derivation import Derivation
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions
from logic2neuron.synthesis.emission import emit_gates, emit_literal, emit_threshold
from logic2neuron.synthesis.lowering import Limits, lower
from logic2neuron.synthesis.merging import merge_junctions
from logic2neuron.synthesis.tables import without_constant_outputs
from logic2neuron.synthesis.two_level import flatten

_MOST_WEIGHT_SUM = 1 << 24  # sums stay exact in 32 bits


def synthesize(circuit: Circuit, options: CompileOptions) -> Network:
    """An unchecked network, carrying the derivation that lets it be checked."""
    if options.style == "two-level":
        return emit_threshold(flatten(circuit, options.fan_in_limit))
    weight_sum = min(options.weight_limit, _MOST_WEIGHT_SUM)
    limits = Limits(min(options.fan_in_limit, weight_sum), weight_sum, options.style == "threshold")
    lowering = lower(without_constant_outputs(circuit) if limits.weighted else circuit, limits)
    result, derivation = lowering.narrow, Derivation(lowering)
    if limits.weighted and len(result.kinds) > 1:
        from logic2neuron.synthesis.search.schedule import optimize

        result, rewriting = optimize(result, limits, options.optimize, options.effort)
        derivation = Derivation(lowering, rewriting, merge_junctions(result, limits.fan_in))
        result = derivation.merged[0] if derivation.merged else result
    emit = {"gates": emit_gates, "literal": emit_literal, "threshold": emit_threshold}
    return replace(emit[options.style](result), derivation=derivation)
