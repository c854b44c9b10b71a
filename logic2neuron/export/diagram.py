"""Diagrams through Graphviz: each neuron of a small network, or the levels of a large one."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

import graphviz
import numpy as np

from logic2neuron.core.arrays import Flags, Ints
from logic2neuron.core.errors import ToolError, counted, printable
from logic2neuron.core.network import Network, Neuron
from logic2neuron.runtime.files import PathLike, suffix_of, write

_MOST_NEURONS, _MOST_SYNAPSES, _MOST_PORTS = 80, 240, 80
_MOST_ORDERED_INPUTS = 4  # with more, keeping their order costs too many crossings
_MOST_BANDS = 6
_LONGEST_NAME = 24
FONT = "Helvetica,Arial,sans-serif"
_INK, FAINT, _INHIBITION = "#334155", "#64748b", "#c2410c"
INPUT = {"shape": "box", "style": "rounded,filled", "fillcolor": "#f1f5f9", "color": FAINT}
OUTPUT = {"shape": "box", "style": "rounded,filled", "fillcolor": "#dcfce7", "color": "#15803d"}
NEURON = {"style": "filled", "fillcolor": "#dbeafe", "color": "#1d4ed8"}
_OUTLINE = {
    "style": "rounded,dashed",
    "color": "#7c3aed",
    "fontcolor": "#7c3aed",
    "fontname": FONT,
    "fontsize": "11",
}
_SUFFIXES = (".dot", ".svg", ".png", ".pdf")
_INHIBITORY = {"color": _INHIBITION, "fontcolor": _INHIBITION, "arrowhead": "dot"}


class Outline(Protocol):
    """A labelled frame around the named neurons, with frames for its parts inside."""

    @property
    def label(self) -> str: ...
    @property
    def neurons(self) -> Sequence[str]: ...
    @property
    def parts(self) -> Sequence[Outline]: ...


def format_of(path: PathLike) -> str:
    return suffix_of(path, _SUFFIXES, "a diagram's name")[1:]


def save_outlined(network: Network, outlines: Sequence[Outline], path: PathLike) -> None:
    """Write the diagram with `outlines`, such as the motifs of an explanation."""
    write(path, render(network, format_of(path), outlines))


def render(network: Network, format: str = "svg", outlines: Sequence[Outline] = ()) -> bytes:
    return draw(diagram(network, outlines), format)


def draw(graph: graphviz.Digraph, format: str) -> bytes:
    """The graph as dot, svg, png or pdf. All but the first need the `dot` program."""
    if format == "dot":
        return str(graph.source).encode()
    if format == "png":
        graph.attr(dpi="144")
    try:
        return bytes(graph.pipe(format=format, quiet=True))
    except graphviz.ExecutableNotFound:
        raise ToolError(
            "drawing needs Graphviz; install it with `apt install graphviz` or "
            "`brew install graphviz`, or export a .dot file"
        ) from None
    except graphviz.CalledProcessError as error:
        said = printable(error.stderr.decode("utf-8", "replace"))[:200]
        raise ToolError(f"Graphviz failed: {said}") from None


def diagram(network: Network, outlines: Sequence[Outline] = ()) -> graphviz.Digraph:
    graph = graphviz.Digraph(
        "network",
        graph_attr={"rankdir": "LR", "pad": "0.2", "nodesep": "0.3", "ranksep": "0.3"},
        node_attr={"fontname": FONT, "fontsize": "12", "height": "0.36", "width": "0.5"},
        edge_attr={"fontname": FONT, "fontsize": "11", "arrowsize": "0.7"},
    )
    graph.attr(nslimit="10")  # dot would spend seconds on nudging the nodes of a deep network.
    graph.attr("edge", color=_INK, fontcolor=_INK)
    small = (
        len(network.names) <= _MOST_NEURONS
        and len(network.sources) <= _MOST_SYNAPSES
        and len(network.inputs) + len(network.outputs) <= _MOST_PORTS
    )
    caption = _draw_neurons(graph, network) if small else _draw_bands(graph, network)
    if small:
        nodes = {name: f"s{signal}" for signal, name in enumerate(network.signals)}
        _draw_outlines(graph, outlines, nodes)
    elif outlines:
        logging.getLogger(__name__).warning("the network is too large to outline its motifs")
    graph.attr(label=rf"\n{caption}", fontname=FONT, fontsize="10", fontcolor=FAINT)
    return graph


def _draw_neurons(graph: graphviz.Digraph, network: Network) -> str:
    graph.attr(ranksep="0.8" if network.is_feed_forward and network.depth < 4 else "0.45")
    with graph.subgraph(graph_attr={"rank": "source"}) as side:
        for signal, name in enumerate(network.inputs):
            side.node(f"s{signal}", label_text(name), **INPUT)
            if signal and len(network.inputs) <= _MOST_ORDERED_INPUTS:
                side.edge(f"s{signal - 1}", f"s{signal}", style="invis")
    with graph.subgraph(graph_attr={"rank": "sink"}) as side:
        for place, name in enumerate(network.outputs):
            side.node(f"o{place}", label_text(name), **OUTPUT)
    gates = _gate_names(network)
    for signal, neuron in enumerate(network.neurons, len(network.inputs)):
        bound = f"{'>' if network.literal else '≥'} {neuron.threshold - network.literal:.15g}"
        rule = f"{'Π' if neuron.product else 'Σ'} {bound}".replace("-", "−")
        if gate := gates[signal - len(network.inputs)]:
            rule = f"{gate}: {rule}"
        pace = [] if neuron.tau == 1 else [f"τ × {neuron.tau:g}"]
        graph.node(f"s{signal}", label_text(neuron.name, rule, *pace), margin="0.06,0.05", **NEURON)
        for source, weight in zip(neuron.sources, neuron.weights, strict=True):
            label = None if weight == 1 else f"{weight:.15g}".replace("-", "−")
            style = _INHIBITORY if weight < 0 else {}
            width = "1.8" if abs(weight) > 1 else "1"
            graph.edge(f"s{source}", f"s{signal}", label, penwidth=width, **style)
    for place, signal in enumerate(network.output_signals.tolist()):
        graph.edge(f"s{signal}", f"o{place}", color=OUTPUT["color"])
    inhibition = " A dot marks inhibition." * bool((network.weights < 0).any())
    return f"Unmarked weights are 1.{inhibition}"


def _gate_names(network: Network) -> list[str]:
    """For each neuron AND, OR, NOT or nothing. A network file does not say what its style was."""
    gates = [_gate_name(neuron) for neuron in network.neurons]
    only_gates = all(gate or not n.sources for gate, n in zip(gates, network.neurons, strict=True))
    return gates if only_gates or network.products.any() else [""] * len(gates)


def _gate_name(neuron: Neuron) -> str:
    if neuron.product:
        return "AND"
    if len(neuron.weights) > 1 and {*neuron.weights, neuron.threshold} == {1}:
        return "OR"
    return "NOT" if (*neuron.weights, neuron.threshold) == (-1, 0) else ""


def _draw_outlines(
    graph: graphviz.Digraph, outlines: Sequence[Outline], free: dict[str, str]
) -> None:
    """Frames cannot overlap, so a neuron that serves two motifs is drawn in the first."""
    for outline in outlines:
        if own := {name: free.pop(name) for name in outline.neurons if name in free}:
            name = f"cluster_{len(outline.parts)}_{min(own.values())}"
            style = {"label": label_text(outline.label), **_OUTLINE}
            with graph.subgraph(name=name, graph_attr=style) as frame:
                _draw_outlines(frame, outline.parts, own)
                for node in own.values():
                    frame.node(node)


def _draw_bands(graph: graphviz.Digraph, network: Network) -> str:
    bands, width = _bands(network), len(network.inputs)
    graph.node("s0", label_text(counted(width, "input"), _span(network.inputs)), **INPUT)
    with graph.subgraph(graph_attr={"rank": "sink"}) as side:
        label = label_text(counted(len(network.outputs), "output"), _span(network.outputs))
        side.node("o", label, **OUTPUT)
    for band in np.unique(bands[width:]).tolist():
        graph.node(f"s{band}", _band_label(network, bands[width:] == band), shape="box", **NEURON)
    ends = bands[network.sources].tolist(), bands[width + network.targets].tolist()
    synapses = Counter(zip(*ends, strict=True))
    for (source, target), count in sorted(synapses.items()):
        if source != target:
            thickness = f"{0.8 + 3 * count / max(synapses.values()):.1f}"
            pull = "10" if target == source + 1 else "1"
            graph.edge(f"s{source}", f"s{target}", f"{count:,}", penwidth=thickness, weight=pull)
    for band, count in sorted(Counter(bands[network.output_signals].tolist()).items()):
        graph.edge(f"s{band}", "o", f"{count:,}", color=OUTPUT["color"], fontcolor=OUTPUT["color"])
    size = f"{counted(len(network.names), 'neuron')} and {counted(len(network.sources), 'synapse')}"
    return f"A summary of {size}. Each arrow counts the connections between two groups."


def _bands(network: Network) -> Ints:
    """For each signal its group: 0 for an input, and then runs of levels."""
    if not network.is_feed_forward:
        return (np.arange(len(network.signals)) >= len(network.inputs)).astype(np.int64)
    return -(-network.levels * min(_MOST_BANDS, network.depth) // max(network.depth, 1))


def _band_label(network: Network, members: Flags) -> str:
    where = "with feedback"
    if network.is_feed_forward:
        levels = network.levels[len(network.inputs) :][members]
        low, high = levels.min(), levels.max()
        where = f"level {low:,}" if low == high else f"levels {low:,}–{high:,}"
    weights, thresholds = network.weights[members[network.targets]], network.thresholds[members]
    return label_text(
        where,
        counted(int(members.sum()), "neuron"),
        counted(len(weights), "synapse"),
        f"{int((weights < 0).sum()):,} inhibitory",
        f"thresholds {thresholds.min():g} to {thresholds.max():g}".replace("-", "−"),
    )


def _span(names: tuple[str, ...]) -> str:
    return ", ".join(names) if len(names) < 3 else f"{names[0][:10]} … {names[-1][:10]}"


def label_text(*lines: str) -> str:
    """Graphviz would otherwise read backslashes, entities and <...> in a name as markup."""
    cut = (
        line if len(line) <= _LONGEST_NAME else line[: _LONGEST_NAME - 1] + "…" for line in lines
    )
    escaped = (printable(line).replace("\\", "\\\\").replace("&", "&amp;") for line in cut)
    label: str = graphviz.nohtml(r"\n".join(escaped))
    return label
