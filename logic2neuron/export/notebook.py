"""Pieces of HTML, for Jupyter and for the report."""

import html
from base64 import b64encode

from logic2neuron.core.closing import close
from logic2neuron.core.errors import ToolError, counted, printable
from logic2neuron.core.network import Network
from logic2neuron.export import diagram


def network_html(network: Network) -> str:
    heading = f"<p><b>{escaped(network.name)}</b>: {size(network)}</p>"
    return notebook_block(heading + diagram_html(network))


def notebook_block(content: str) -> str:
    """The classes keep MathJax from typesetting a name that holds dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def size(network: Network) -> str:
    parts = {
        "input": network.inputs,
        "output": network.outputs,
        "neuron": network.names,
        "synapse": network.sources,
    }
    counts = ", ".join(counted(len(items), thing) for thing, items in parts.items())
    return f"{counts}, {f'depth {network.depth:,}' if network.is_feed_forward else 'with loops'}"


def diagram_html(network: Network) -> str:
    try:
        return image(diagram.render(close(network)), "Diagram of the network")
    except ToolError as error:
        return f"<p>No diagram: {escaped(str(error))}.</p>"


def image(svg: bytes, description: str, width: str = "auto") -> str:
    """As an image, a drawing can run no script and share no identifier with the page."""
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return f'<img src="{source}" alt="{escaped(description)}" style="width:{width};max-width:100%">'


def escaped(text: str) -> str:
    return html.escape(printable(text))
