"""The verbs that read logic and make a network of it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

from logic2neuron.api.options import Compiling, Parsing
from logic2neuron.api.values import File, Output, Source
from logic2neuron.api.verbs import verb

if TYPE_CHECKING:
    from logic2neuron.core.circuit import Circuit
    from logic2neuron.network import Network


@verb
def compile(
    source: Source, *, output: Output | None = None, **options: Unpack[Compiling]
) -> Network:
    """Compile a source to a network that is proved equal to it.

    A network is used as it stands, and takes none of the options for compiling.

    Args:
        source: A formula, a file, a sympy expression, a Circuit or a Network.
        output: Save the network in this file, such as net.json.
    """
    from logic2neuron.api.sources import network_of
    from logic2neuron.export import formats

    if output:
        formats.format_of(output)
    network = network_of(source, options)
    if output:
        formats.save(network, output)
    return network


@verb
def parse(
    text: str | bytes, *, format: str = "logic", **options: Unpack[Parsing]
) -> Circuit | Network:
    """Read a formula, or the contents of a file, without compiling it.

    Args:
        text: The formula or the contents.
        format: The format of the text, such as blif.
    """
    from logic2neuron.api.sources import format_keywords, public
    from logic2neuron.readers import formats

    return public(formats.parse(text, format=format, **format_keywords(options)))


@verb
def load(path: File, *, format: str | None = None, **options: Unpack[Parsing]) -> Circuit | Network:
    """Read a file without compiling it.

    Args:
        path: The file, which may be compressed.
        format: The file's format. By default its suffix decides.
    """
    from logic2neuron.api.sources import format_keywords, public
    from logic2neuron.readers import formats

    return public(formats.load(path, format=format, **format_keywords(options)))


@verb
def override(
    source: Source,
    *,
    fix: Mapping[str, int] | None = None,
    initial: Mapping[str, int] | None = None,
    taus: Mapping[str, float] | None = None,
) -> Circuit | Network:
    """Give a source with some of its genes or latches changed, to use in several calls.

    Args:
        source: A source with state.
        fix: Hold these at a value, as a knockout does.
        initial: Start these at a value.
        taus: Give these genes time constants of their own.
    """
    from logic2neuron.api.sources import read

    return read(source, {"fix": fix or {}, "init": initial or {}, "gene_tau": taus or {}})


@verb
def close(source: Source, *, show_state: bool = False, **options: Unpack[Compiling]) -> Network:
    """Give the network that runs a state machine or genes, with the state held by neurons.

    Args:
        source: A source with state.
        show_state: Make each latch or gene an output too.
    """
    from logic2neuron.api.sources import network_of
    from logic2neuron.core import closing
    from logic2neuron.network import Network

    return Network.adopt(closing.close(network_of(source, options), show_state=show_state))
