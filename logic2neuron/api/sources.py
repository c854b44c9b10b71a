"""From what a user gives as a source to logic, and on to a network."""

import logging
import os
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from logic2neuron.api import values
from logic2neuron.api.options import Compiling, Parsing, Reading
from logic2neuron.compiler import as_logic, compile
from logic2neuron.core import network as core
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError, printable
from logic2neuron.core.options import CompileOptions, Tighten, flag
from logic2neuron.core.overrides import override, state_names
from logic2neuron.core.units import in_taus
from logic2neuron.network import Network

FORMAT_OPTIONS = Parsing.__optional_keys__
_STATEMENTS_SHOWN, _STATEMENT_WIDTH = 12, 300


def read(source: object, options: Reading, label: str = "read as") -> Circuit | Network:
    """The logic of `source`. How a formula was understood goes to the log, under `label`."""
    keywords = format_keywords(options)
    if isinstance(source, str | os.PathLike):
        logic = as_logic(source, format=options.get("from_"), **keywords)
        _echo(logic, label)
    else:
        for name in options.keys() & {"from_", *keywords}:
            raise InputError(f"{flag(name)} is for reading text, and this source has been read")
        logic = as_logic(source)
    if options.keys() & {"fix", "init", "gene_tau"}:
        logic = _overridden(logic, options)
    return public(logic)


def format_keywords(options: Parsing) -> dict[str, Any]:
    """Those of the options that go to a format's reader."""
    given = {name: value for name, value in options.items() if name in FORMAT_OPTIONS}
    return given | ({"outputs": values.names(options["outputs"])} if "outputs" in options else {})


def compile_options(options: Compiling) -> CompileOptions:
    known = {field.name for field in fields(CompileOptions)}
    asked: dict[str, Any] = {name: value for name, value in options.items() if name in known}
    if "tolerance" in asked:
        asked["tolerance"] = values.share(asked["tolerance"])
    return CompileOptions(**asked)


def compiled(
    logic: Circuit | Network, options: Compiling, limits: Iterable[Tighten] = ()
) -> Network:
    return Network.adopt(compile(logic, compile_options(options), limits).network)


def network_of(source: object, options: Compiling, limits: Iterable[Tighten] = ()) -> Network:
    return compiled(read(source, options), options, limits)


def public(logic: Circuit | core.Network) -> Circuit | Network:
    return logic if isinstance(logic, Circuit) else Network.adopt(logic)


def _overridden(logic: Circuit | core.Network, options: Reading) -> Circuit | core.Network:
    from logic2neuron.readers.stimulus import level

    names, what = state_names(logic), "a gene, a latch or a neuron of a network with loops"
    return override(
        logic,
        fix=values.settings(options.get("fix"), names, level, what),
        initial=values.settings(options.get("init"), names, level, what),
        taus=values.settings(options.get("gene_tau"), names, lambda x: in_taus(x, None), what),
    )


def _echo(logic: Circuit | core.Network, label: str) -> None:
    statements = logic.reading if isinstance(logic, Circuit) else ()
    shown = [
        text[:_STATEMENT_WIDTH] + " ..." * (len(text) > _STATEMENT_WIDTH)
        for text in statements[:_STATEMENTS_SHOWN]
    ]
    if len(statements) > len(shown):
        shown.append(f"... and {len(statements) - len(shown):,} more")
    for place, text in enumerate(shown):
        line = f"{'' if place else label:<10}{printable(text)}"
        logging.getLogger(__name__).info("%s", line, extra={"is_labelled": True})
