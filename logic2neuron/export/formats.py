"""The table of output formats, by file suffix."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.memory import collector_paused
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.rows import RowCount
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.runtime.files import PathLike, replacing

_DECK_FIELDS = frozenset(field.name for field in fields(DeckOptions))


@dataclass(frozen=True)
class ExportOptions:
    deck: DeckOptions = DeckOptions()  # noqa: RUF009 - it is frozen
    subcircuit: bool = False  # without a test bench
    name: str | None = None  # the subcircuit's; by default made from the file's
    stimulus: Stimulus | None = None
    rows: RowCount = None
    seed: int = 0
    clocked: bool = False  # NIR only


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


_SPICE_OPTIONS = _DECK_FIELDS | {"subcircuit", "name", "stimulus", "rows", "seed"}
FORMATS = {
    **dict.fromkeys([".cir", ".sp", ".spice"], Format(partial(_spice, False), _SPICE_OPTIONS)),
    **dict.fromkeys([".lib", ".sub"], Format(partial(_spice, True), _SPICE_OPTIONS)),
    ".json": _plain("network_file", latches=True),
    ".blif": _plain("blif", latches=True),
    ".v": _plain("verilog", latches=True),
    ".nir": Format(_nir, frozenset({"tau", "clocked"})),
    ".npz": _plain("matrices"),
    **{f".{kind}": _plain("diagram", kind) for kind in ("dot", "svg", "png", "pdf")},
}


def format_of(path: PathLike) -> Format:
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"the suffix chooses the format, and must be one of {' '.join(FORMATS)}",
            Place(str(path)),
        )
    return FORMATS[suffix]


@collector_paused()
def save(network: Network, path: PathLike, **options: Any) -> None:
    """Write `network` in the format that the suffix of `path` names, or leave the file as it was.

    The options are the fields of ExportOptions and of DeckOptions.
    """
    chosen, settings = format_of(path), _gathered(options)
    if not isinstance(network, Network):
        raise InputError("only a Network can be saved; make one with `compile`")
    for name in _changed(settings):
        if name not in chosen.takes:
            raise InputError(
                f"the option {name!r} means nothing for a {Path(path).suffix} file; leave it out",
                Place(str(path)),
            )
    content = chosen.render(network, Path(path), settings)
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def _gathered(options: dict[str, Any]) -> ExportOptions:
    known = _DECK_FIELDS | {field.name for field in fields(ExportOptions)}
    if unknown := options.keys() - known:
        raise InputError(f"unknown option {min(unknown)!r}; choose from {', '.join(sorted(known))}")
    settings = ExportOptions(**{k: v for k, v in options.items() if k not in _DECK_FIELDS})
    deck = replace(settings.deck, **{k: v for k, v in options.items() if k in _DECK_FIELDS})
    return replace(settings, deck=deck)


def _changed(settings: ExportOptions) -> list[str]:
    default = ExportOptions()
    given, usual = ({**vars(each), **vars(each.deck)} for each in (settings, default))
    return [name for name in given if name != "deck" and given[name] != usual[name]]
