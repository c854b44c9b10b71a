"""The verbs that read logic and make a network of it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

from logic2neuron.api import values
from logic2neuron.api.options import Compiling, Units
from logic2neuron.api.values import File, Names, Output, Source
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
    text: str | bytes,
    *,
    format: str = "logic",
    textbook: bool = False,
    outputs: Names | None = None,
    top: str | None = None,
    units: Units | None = None,
) -> Circuit | Network:
    """Read a formula, or the contents of a file, without compiling it.

    Args:
        text: The formula or the contents.
        format: The format of the text, such as blif.
        textbook: Read each letter as a variable, so that AB' means A and not B.
        outputs: The output columns of a truth table.
        top: The top module of Verilog or BLIF.
        units: The kind of unit that the layers of an .npz archive have.
    """
    from logic2neuron.api.sources import public
    from logic2neuron.readers import formats

    columns = None if outputs is None else values.names(outputs)
    return public(
        formats.parse(text, format=format, textbook=textbook, outputs=columns, top=top, units=units)
    )


@verb
def load(
    path: File,
    *,
    format: str | None = None,
    textbook: bool = False,
    outputs: Names | None = None,
    top: str | None = None,
    units: Units | None = None,
) -> Circuit | Network:
    """Read a file without compiling it.

    Args:
        path: The file, which may be compressed.
        format: The file's format. By default its suffix decides.
        textbook: Read each letter as a variable, so that AB' means A and not B.
        outputs: The output columns of a truth table.
        top: The top module of Verilog or BLIF.
        units: The kind of unit that the layers of an .npz archive have.
    """
    from logic2neuron.api.sources import public
    from logic2neuron.readers import formats

    columns = None if outputs is None else values.names(outputs)
    return public(
        formats.load(path, format=format, textbook=textbook, outputs=columns, top=top, units=units)
    )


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
