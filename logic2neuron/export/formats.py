"""The table of output formats, by file suffix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.memory import collector_paused
from logic2neuron.core.network import Network
from logic2neuron.core.options import RowCount, flag
from logic2neuron.core.signals import Stimulus
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.runtime.files import PathLike, suffix_of, write


@dataclass(frozen=True)
class ExportOptions:
    deck: DeckOptions = DeckOptions()  # noqa: RUF009 - it is frozen
    subcircuit: bool = False  # without a test bench
    name: str | None = None  # the subcircuit's; by default made from the file's
    stimulus: Stimulus | None = None
    rows: RowCount = None
    seed: int = 0
    clocked: bool = False  # NIR only
    boundary: str | None = None  # the neuron that a picture shows, in place of the diagram


@dataclass(frozen=True)
class Format:
    render: Callable[[Network, Path, ExportOptions], str | bytes]
    takes: frozenset[str] = frozenset()  # the options that mean something to it


def _plain(module: str, *settings: str, latches: bool = False) -> Format:
    """A format without `latches` of its own gets them as neurons."""

    def render(network: Network, path: Path, options: ExportOptions) -> str | bytes:
        network = network if latches else close(network)
        content: str | bytes = import_module(f"{__package__}.{module}").render(network, *settings)
        return content

    return Format(render)


def _spice(alone: bool, network: Network, path: Path, options: ExportOptions) -> str:
    from logic2neuron.export.spice import netlist
    from logic2neuron.export.spice.design import Design

    design = Design.of(network, options.deck, netlist.subcircuit_name(path.stem, options.name))
    if not (alone or options.subcircuit):
        return netlist.self_checking_deck(design, options.stimulus, options.rows, options.seed)
    if options.stimulus is not None or options.rows is not None:
        raise InputError("a subcircuit alone has no test bench to take rows or a stimulus")
    return netlist.subcircuit(design)


def _nir(network: Network, path: Path, options: ExportOptions) -> bytes:
    from logic2neuron.export.nir_graph import render

    return render(network, options.deck.tau, clocked=options.clocked)


_SPICE_OPTIONS = frozenset(
    {"dialect", "level", "vdd", "tau", "models", "comparator", "activation", "gain", "deck_timeout"}
    | {"subcircuit", "name", "stimulus", "rows", "seed", "measure"}
)
FORMATS = {
    **dict.fromkeys([".cir", ".sp", ".spice"], Format(partial(_spice, False), _SPICE_OPTIONS)),
    **dict.fromkeys([".lib", ".sub"], Format(partial(_spice, True), _SPICE_OPTIONS)),
    ".json": _plain("network_file", latches=True),
    ".blif": _plain("blif", latches=True),
    ".v": _plain("verilog", latches=True),
    ".nir": Format(_nir, frozenset({"tau", "clocked"})),
    ".npz": _plain("matrices"),
    ".dot": _plain("diagram", "dot"),
    **{
        f".{kind}": replace(_plain("diagram", kind), takes=frozenset({"boundary"}))
        for kind in ("svg", "png", "pdf")
    },
}


def format_of(path: PathLike) -> Format:
    return FORMATS[suffix_of(path, FORMATS, "the suffix chooses the format, so the name")]


def check_options(path: PathLike, given: Iterable[str]) -> None:
    """Refuse options that the file's format would ignore."""
    for name in sorted(set(given) - format_of(path).takes):
        message = f"{flag(name)} means nothing for a {Path(path).suffix} file; leave it out"
        raise InputError(message, Place(str(path)))


@collector_paused()
def save(network: Network, path: PathLike, options: ExportOptions | None = None) -> None:
    """Write `network` in the format that the suffix names, or leave the file as it was."""
    if options and options.boundary is not None:
        from logic2neuron.export.boundary import save_boundary

        save_boundary(network, options.boundary, path)
        return
    write(path, format_of(path).render(network, Path(path), options or ExportOptions()))
