"""The table of formats, and the three ways into it."""

import logging
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.memory import collector_paused
from logic2neuron.core.network import Network
from logic2neuron.readers.text import (
    PACKED_SUFFIXES,
    Document,
    decode,
    quoted,
    read_bytes,
    read_stream,
)
from logic2neuron.runtime.files import PathLike


class Format(NamedTuple):
    """`module.parse` takes a Document, or bytes and a file name, and then the `options`."""

    module: str
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ()
    binary: bool = False


FORMATS = {
    "logic": Format("formulas.formula", ("logic",), options=("textbook",)),
    "network": Format("networks.network_file", ("json",)),
    "npz": Format("networks.matrices", ("npz",), options=("units",), binary=True),
    "nir": Format("networks.nir_graph", ("nir",), binary=True),
    "cnf": Format("circuits.dimacs", ("cnf", "dimacs")),
    "bench": Format("circuits.bench", ("bench",)),
    "blif": Format("circuits.blif", ("blif",), options=("top",)),
    "aiger": Format("circuits.aiger", ("aig", "aag"), binary=True),
    "pla": Format("tables.pla", ("pla",)),
    "eqn": Format("circuits.eqn", ("eqn",)),
    "bnet": Format("genes.bnet", ("bnet",)),
    "verilog": Format("circuits.verilog", ("v",), options=("top",)),
    "csv": Format("tables.truth_table", ("csv", "tsv", "txt", "md", "tex"), options=("outputs",)),
    "xlsx": Format("tables.workbook", ("xlsx", "ods"), options=("outputs",), binary=True),
}
_BY_SUFFIX = {suffix: entry for entry in FORMATS.values() for suffix in entry.suffixes}
_CHOICES = ", ".join(FORMATS)
# No formula looks like this, so it is a file's name even when there is no such file.
_PATH = re.compile(r"(~?[\w.-]*/)+[\w.-]+|[\w-]+\.[a-z]{2,}")


def parse(text: str | bytes, *, format: str = "logic", **given: object) -> Circuit | Network:
    """Read a formula, or the contents of a file in another `format`."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    file = "formula" if format == "logic" else f"<{format}>"
    return _read(data, file, _named(format), given)


def load(path: PathLike, *, format: str | None = None, **given: object) -> Circuit | Network:
    """Read a file, which may be compressed. Its suffix gives the format, unless `format` does."""
    data, stem = read_bytes(path), _split(path)[0]
    logic = _read(data, str(path), _of_file(path, format), given)
    if isinstance(logic, Circuit) and logic.name == "circuit" and stem.isprintable():
        return replace(logic, name=stem)
    return logic


def read_source(argument: str, *, format: str | None = None, **given: object) -> Circuit | Network:
    """Read what a command was given: a file, a formula, or - for standard input."""
    if argument == "-":
        if format is None:
            raise InputError(f"standard input needs its format; give one with --from: {_CHOICES}")
        entry = _named(format)
        return _read(read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>", entry, given)
    if _is_file(argument):
        return load(argument, format=format, **given)
    return parse(argument, format=format or "logic", **given)


def reading_options(argument: str, format: str | None = None) -> tuple[str, ...]:
    """The keywords besides `format` that `read_source` takes for this argument."""
    entry = _of_file(argument, format) if _is_file(argument) else _named(format or "logic")
    return entry.options


def _is_file(argument: str) -> bool:
    exists = os.path.exists(argument) and not os.path.isdir(argument)
    looks_like_file = _split(argument)[1] in _BY_SUFFIX or _PATH.fullmatch(argument)
    return exists or bool(looks_like_file and not re.search(r"[\n\0]|\s#", argument))


def _of_file(path: PathLike, format: str | None) -> Format:
    if entry := _named(format) if format else _BY_SUFFIX.get(_split(path)[1]):
        return entry
    message = f"the suffix names no format; give one with --from: {_CHOICES}"
    raise InputError(message, Place(str(path)))


def _split(path: PathLike) -> tuple[str, str]:
    name = Path(path)
    if name.suffix.lower() in PACKED_SUFFIXES:
        name = Path(name.stem)
    return name.stem, name.suffix[1:].lower()


def _named(format: str) -> Format:
    key = format.lower().removeprefix(".")
    if entry := FORMATS.get(key) or _BY_SUFFIX.get(key):
        return entry
    raise InputError(f"unknown format {quoted(format)}; choose from {_CHOICES}")


def _read(data: bytes, file: str, entry: Format, given: Mapping[str, object]) -> Circuit | Network:
    given = {option: value for option, value in given.items() if value not in (None, False)}
    for option in given:
        if option not in entry.options:
            takers = ", ".join(name for name, other in FORMATS.items() if option in other.options)
            message = f"--{option} does not apply to this format; it is for {takers}"
            raise InputError(message, Place(file))
    reader = import_module(f"logic2neuron.readers.{entry.module}")
    source = (data, file) if entry.binary else (Document(decode(data, file), file),)
    with collector_paused():
        logic: Circuit | Network = reader.parse(*source, **given)
    if "\ufffd" in "".join(ports := logic.inputs + logic.outputs):
        name = next(port for port in ports if "\ufffd" in port)
        raise InputError(f"the name {quoted(name)} is not UTF-8; save it as UTF-8", Place(file))
    if unknown := sum(latch.initial is None for latch in logic.latches):
        logging.getLogger(__name__).warning(
            "%s gives no initial value for %d of its %d latches; runs start them at 0",
            file,
            unknown,
            len(logic.latches),
        )
    return logic
