"""The graph of a small network's states, each with an arrow to the next."""

from collections.abc import Sequence

import graphviz
import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.errors import InputError
from logic2neuron.export.diagram import (
    FAINT,
    FONT,
    INPUT,
    NEURON,
    OUTPUT,
    draw,
    format_of,
    label_text,
)
from logic2neuron.runtime.files import PathLike, write

MOST_VARIABLES = 10
_MOST_LABELLED = 6  # with more variables, only an attractor's states are spelled out


def save(variables: Sequence[str], successors: NDArray[np.int32] | None, path: PathLike) -> None:
    """`successors` numbers the states with the first variable most significant."""
    if successors is None or len(variables) > MOST_VARIABLES:
        raise InputError(
            f"a state graph is drawn for up to {MOST_VARIABLES} variables, "
            f"and this network has {len(variables)}"
        )
    write(path, draw(state_graph(variables, successors), format_of(path)))


def state_graph(variables: Sequence[str], successors: NDArray[np.int32]) -> graphviz.Digraph:
    width, far = len(variables), successors
    for _ in variables:  # After as many ticks as there are states, only attractors are left.
        far = far[far]
    recurring, labelled = set(far.tolist()), width <= _MOST_LABELLED
    order = ", ".join(label_text(name) for name in variables)
    graph = graphviz.Digraph(
        "states",
        graph_attr={"rankdir": "LR", "pad": "0.2", "fontname": FONT, "fontsize": "11"},
        node_attr={"fontname": FONT, "fontsize": "11", "height": "0.3", "width": "0.3"},
        edge_attr={"color": FAINT, "arrowsize": "0.6" if labelled else "0.2"},
    )
    graph.attr(label=rf"\nDigits: {order}\nGreen: a fixed point. Blue: a cycle.", nodesep="0.1")
    if not labelled:
        graph.attr(layout="sfdp", overlap="prism", outputorder="edgesfirst")
    for state, following in enumerate(successors.tolist()):
        style = INPUT if labelled else {"shape": "point", "width": "0.05", "color": FAINT}
        if state in recurring:
            style = OUTPUT if following == state else NEURON
        graph.node(str(state), f"{state:0{width}b}", **style)
        graph.edge(str(state), str(following), penwidth="2" if state in recurring else "0.6")
    return graph
