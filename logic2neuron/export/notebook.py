"""Pieces of HTML, for Jupyter and for the report."""

from base64 import b64encode

from logic2neuron.core.closing import close
from logic2neuron.core.errors import ToolError, counted
from logic2neuron.core.network import Network
from logic2neuron.export.html import Html, html


def network_html(network: Network) -> Html:
    content = html(t"<p><b>{network.name}</b>: {size(network)}</p>{diagram_html(network)}")
    return notebook_block(content)


def notebook_block(content: Html) -> Html:
    """The classes keep MathJax from typesetting a name that holds dollar signs."""
    return html(t'<div class="tex2jax_ignore mathjax_ignore">{content}</div>')


def size(network: Network) -> str:
    parts = {
        "input": network.inputs,
        "output": network.outputs,
        "neuron": network.names,
        "synapse": network.sources,
    }
    counts = ", ".join(counted(len(items), thing) for thing, items in parts.items())
    return f"{counts}, {f'depth {network.depth:,}' if network.is_feed_forward else 'with loops'}"


def diagram_html(network: Network) -> Html:
    from logic2neuron.export import diagram

    try:
        return image(diagram.render(close(network)), "Diagram of the network")
    except ToolError as error:
        return html(t"<p>No diagram: {error}.</p>")


def image(svg: bytes, description: str, width: str = "auto") -> Html:
    """As an image, a drawing can run no script and share no identifier with the page."""
    source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return html(t'<img src="{source}" alt="{description}" style="width:{width};max-width:100%">')
