"""One visit to every neuron, in topological order."""

from logic2neuron.runtime.kernels import kernel, routine, wide
from logic2neuron.runtime.records import Int32s, Records
from logic2neuron.synthesis.search.fitting import aim_at
from logic2neuron.synthesis.search.graph import (
    NONE,
    Graph,
    earliest_level,
    inline_buffers,
    is_neuron,
    log_is_full,
    random_below,
    terms,
)
from logic2neuron.synthesis.search.moves import Bench, refit, refit_with_helper
from logic2neuron.synthesis.search.window import GOAL, Window, open_window


@kernel
def sweep(graph: Graph, window: Window, benches: Records[Bench], order: Int32s) -> int:
    """Visit the nodes of `order` until the log is nearly full; return how many were visited."""
    bench = benches[0]
    for visited in range(len(order)):
        node = wide(order[visited])
        record = graph.nodes[node]
        if log_is_full(graph, node):
            return visited
        if record.refs:
            inline_buffers(graph, node)
            if record.count > 1 and bench.plan.refits:
                _visit(graph, window, bench, node)
            record.level = earliest_level(graph, node)
    return len(order)


@routine
def _visit(graph: Graph, window: Window, bench: Bench, node: int) -> None:
    if not open_window(graph, window, node, bench.plan):
        return
    aim_at(window, bench.fitter, GOAL)
    for _ in range(bench.plan.refits * (1 + (window.frame[0].slots > 2 * bench.plan.window_nodes))):
        refit(
            graph, window, bench, node, _source_to_shun(graph, node) if bench.plan.shuns else NONE
        )
        if graph.nodes[node].count < 2:
            return
    for _ in range(bench.plan.helper_refits):
        if refit_with_helper(graph, window, bench, node, _source_to_shun(graph, node)):
            return


@routine
def _source_to_shun(graph: Graph, node: int) -> int:
    """A random source, more often one that few others read."""
    chosen, least = NONE, 1 << 30
    for term in terms(graph, node):
        source = term.literal >> 1
        readers = min(graph.nodes[source].refs, 5) if is_neuron(graph, source) else 6
        draw = random_below(graph, 64 * readers)
        if draw < least:
            chosen, least = source, draw
    return chosen
