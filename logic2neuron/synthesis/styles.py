"""Each style as its list of passes."""

from dataclasses import replace

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.derivation import Derivation
from logic2neuron.core.minimality import Minimality
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions
from logic2neuron.synthesis import exact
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
    if limits.weighted and exact.is_small(circuit):
        return _from_truth_table(circuit, limits, options)
    return _from_gates(circuit, limits, options)


def _from_truth_table(circuit: Circuit, limits: Limits, options: CompileOptions) -> Network:
    """The best of exact synthesis, the gates as written and, if need be, the compiled search."""

    def cost(network: Network) -> tuple[float, ...]:
        depth = network.depth if options.optimize == "depth" else 0
        return depth, len(network.names), len(network.sources), network.weight_sums.sum()

    def is_good_enough(network: Network) -> bool:
        if options.optimize == "depth" and network.depth > 1 + bool(found.contradiction):
            return False
        return len(network.names) == found.fewest or (
            options.effort <= CompileOptions.effort
            and len(network.names) <= exact.MOST_NEURONS
            and not exact.are_tight(limits, len(circuit.inputs))
        )

    found = exact.synthesize_small(circuit, limits, options.optimize, options.effort)
    rivals = [lower(circuit, limits).narrow] if _has_only_narrow_sums(circuit) else []
    rivals += [found.circuit] if found.circuit else []
    networks = [emit_threshold(rival) for rival in rivals]
    if not found.circuit or not is_good_enough(min(networks, key=cost)):
        networks.append(_from_gates(circuit, limits, options))
    best, minimality = min(networks, key=cost), None
    # Another encoding of the state might need fewer neurons, so nothing is claimed of a machine.
    if circuit.latches:
        return best
    if len(best.names) == found.fewest:
        is_limited = found.fewest_of_any_weights < found.fewest
        within = (limits.fan_in, limits.weight_sum) if is_limited else None
        minimality = Minimality(within, fills_free_rows=bool(circuit.dont_cares.any()))
    return best.with_findings(minimality, found.contradiction)


def _has_only_narrow_sums(circuit: Circuit) -> bool:
    """The least weights of a wider sum need SciPy, which is slow to import."""
    return all(len(weights) <= exact.MOST_INPUTS for weights, _ in circuit.sums.values())


def _from_gates(circuit: Circuit, limits: Limits, options: CompileOptions) -> Network:
    lowering = lower(without_constant_outputs(circuit) if limits.weighted else circuit, limits)
    result, derivation = lowering.narrow, Derivation(lowering)
    if limits.weighted and len(result.kinds) > 1:
        from logic2neuron.synthesis.search.schedule import optimize

        result, rewriting = optimize(result, limits, options.optimize, options.effort)
        derivation = Derivation(lowering, rewriting, merge_junctions(result, limits.fan_in))
        result = derivation.merged[0] if derivation.merged else result
    emit = {"gates": emit_gates, "literal": emit_literal, "threshold": emit_threshold}
    return replace(emit[options.style](result), derivation=derivation)
