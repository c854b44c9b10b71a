"""AIGER 1.9, ASCII and binary."""

import logging
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Ints
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, Latch
from logic2neuron.core.errors import InputError, Place
from logic2neuron.readers import limits
from logic2neuron.readers.names import distinct
from logic2neuron.readers.netlist import Netlist
from logic2neuron.readers.operations import GATES, Operation
from logic2neuron.readers.text import Document, quoted

_HEADER = re.compile(r"\s*(aag|aig)((?:[ \t]+[0-9]+){5,9})[ \t]*(?:\n|\Z)")
_NUMBERS = re.compile(r"\s*((?:[0-9]{1,18}+\b[ \t]*)+)(?:\n|\Z)")
_SYMBOL = re.compile(r"\s*([ilobcjf])([0-9]{1,18}) ([^\n]*)")
_COMMENT_OR_END = re.compile(r"\s*(c|\Z)")
_SECTIONS = {
    "i": "inputs",
    "l": "latches",
    "o": "outputs",
    "a": "gates",
    "b": "bad states",
    "c": "constraints",
    "j": "justice properties",
    "f": "fairness constraints",
}
_LONGEST_NUMBER = 5  # bytes of seven bits
_log = logging.getLogger(__name__)


class _Line(NamedTuple):
    numbers: list[int]
    offset: int


type Shown = dict[str, list[list[_Line]]]  # by section, the literals of each entry


class _Cursor:
    """A place in the file, which is held as one character to a byte."""

    def __init__(self, document: Document) -> None:
        header = _HEADER.match(document.text)
        if header is None:
            raise document.error("expected a header like 'aag 3 2 0 1 1' or 'aig 3 2 0 1 1'", 0)
        variables, *declared = header[2].split()
        self.document, self.offset, self.binary = document, header.end(), header[1] == "aig"
        self.counts = dict.fromkeys(_SECTIONS, 0)
        for (key, what), digits in zip(_SECTIONS.items(), declared, strict=False):
            most = limits.MOST_NETS if key == "a" else limits.MOST_PORTS
            self.counts[key] = document.count(digits, what, 0, most)
        self.variables = document.count(variables, "variables", 0, 1 << 40)
        defined = sum(self.counts[key] for key in "ila")
        if self.variables < defined or (self.binary and self.variables > defined):
            message = f"the header defines {defined:,} variables, and declares {self.variables:,}"
            raise document.error(message, 0)

    def section(self, key: str, widths: tuple[int, ...] = (1,)) -> list[_Line]:
        return [self.literals(_SECTIONS[key], widths) for _ in range(self.counts[key])]

    def literals(self, what: str, widths: tuple[int, ...] = (1,)) -> _Line:
        line = self.line(what, widths)
        if (largest := max(line.numbers)) >> 1 > self.variables:
            message = f"the literal {largest} is beyond the header's {self.variables} variables"
            raise self.document.error(message, line.offset)
        return line

    def line(self, what: str, widths: tuple[int, ...] = (1,)) -> _Line:
        match = _NUMBERS.match(self.document.text, self.offset)
        numbers = list(map(int, match[1].split())) if match else []
        if match is None or len(numbers) not in widths:
            wanted = " or ".join(map(str, widths))
            message = f"expected a line of the {what}, with {wanted} number(s)"
            if not self.document.text[match.end() if match else self.offset :].strip():
                message = f"the file is cut short: {message}"
            raise self.document.error(message, match.start(1) if match else self.offset)
        could_go_on = len(numbers) < max(widths) or 0 < 5 * numbers[-1] <= self.variables
        if could_go_on and not match[0].endswith("\n"):
            message = "the last line has no end, so the file may be cut short; if not, add one"
            raise self.document.error(message, match.end())
        self.offset = match.end()
        return _Line(numbers, match.start(1))


def parse(data: bytes, file: str) -> Circuit:
    if not data.startswith(b"aig"):
        data = re.sub(b"\r\n?", b"\n", data.removeprefix(b"\xef\xbb\xbf"))
    cursor = _Cursor(Document(data.decode("latin-1"), file))
    inputs = [] if cursor.binary else cursor.section("i")
    latches = _latches(cursor)
    shown = _shown(cursor)
    outputs = [line for groups in shown.values() for group in groups for line in group]
    if cursor.binary:
        circuit = _binary(cursor, data, latches, outputs)
    else:
        circuit = _ascii(cursor, inputs, latches, outputs)
    return _named(cursor, circuit, latches, shown)


def _latches(cursor: _Cursor) -> list[_Line]:
    """Each as its literal, its next value and its reset value."""
    latches = []
    for index, line in enumerate(cursor.section("l", (1, 2) if cursor.binary else (2, 3))):
        own = [2 * (cursor.counts["i"] + 1 + index)] if cursor.binary else []
        literal, following, reset = [*own, *line.numbers, 0][:3]
        if reset not in (0, 1, literal):
            raise cursor.document.error("a latch resets to 0, 1 or its own literal", line.offset)
        latches.append(_Line([literal, following, reset], line.offset))
    return latches


def _shown(cursor: _Cursor) -> Shown:
    """The outputs, and the properties, whose literals become outputs too."""
    shown = {key: [[line] for line in cursor.section(key)] for key in "obc"}
    sizes = [cursor.line(_SECTIONS["j"]).numbers[0] for _ in range(cursor.counts["j"])]
    shown["j"] = [[cursor.literals(_SECTIONS["j"]) for _ in range(size)] for size in sizes]
    shown["f"] = [[line] for line in cursor.section("f")]
    if found := [f"{_SECTIONS[key]} ({len(shown[key])})" for key in "bcjf" if shown[key]]:
        _log.info("%s: read as plain outputs: %s", cursor.document.file, ", ".join(found))
    return shown


def _conjunction(first: int, second: int) -> Operation:
    return lambda builder, operands: builder.all_of([operands[0] ^ first, operands[1] ^ second])


def _ascii(
    cursor: _Cursor, inputs: list[_Line], latches: list[_Line], outputs: list[_Line]
) -> Circuit:
    given = inputs + latches
    lines = (cursor.literals(_SECTIONS["a"], (3,)) for _ in range(cursor.counts["a"]))
    gates = np.fromiter(((*numbers, offset) for numbers, offset in lines), (np.int64, 4))
    own = np.append([line.numbers[0] for line in given], gates[:, 0]).astype(np.int64)
    if len(wrong := np.flatnonzero(own & 1 | (own == 0))):
        offset = [*(line.offset for line in given), *gates[:, 3].tolist()][wrong[0]]
        raise cursor.document.error("only an even literal above 0 can be defined", offset)
    # Most files are numbered as a binary one must be, and need no search for an order.
    is_dense = len(own) == cursor.variables and (own >> 1 == np.arange(len(own)) + 1).all()
    if is_dense and (gates[:, 1:3] < gates[:, :1]).all():
        return _in_order(len(given), gates[:, 1], gates[:, 2], latches, outputs)
    netlist = Netlist(cursor.document)
    netlist.drive("0", GATES["false"], (), 0)
    for numbers, offset in given:
        netlist.add_input(str(numbers[0]), offset)
    conjunctions = [[_conjunction(first, second) for second in (0, 1)] for first in (0, 1)]
    for literal, a, b, offset in gates.tolist():
        netlist.drive(str(literal), conjunctions[a & 1][b & 1], (str(a & ~1), str(b & ~1)), offset)
    results = [(numbers[0], offset) for numbers, offset in outputs]
    results += [(numbers[1], offset) for numbers, offset in latches]
    for index, (literal, offset) in enumerate(results):
        netlist.add_output(str(index), offset, str(literal & ~1))
    circuit = netlist.resolve()
    signs = np.array([literal & 1 for literal, _ in results], np.int64)
    return replace(circuit, output_literals=circuit.output_literals ^ signs)


def _binary(cursor: _Cursor, data: bytes, latches: list[_Line], outputs: list[_Line]) -> Circuit:
    given = cursor.counts["i"] + cursor.counts["l"]
    deltas = _deltas(cursor, data)
    firsts = 2 * (given + 1 + np.arange(cursor.counts["a"])) - deltas[::2]
    seconds = firsts - deltas[1::2]
    if len(wrong := np.flatnonzero((deltas[::2] == 0) | (seconds < 0))):
        message = f"gate {wrong[0] + 1:,} reads no earlier literal; the file is damaged"
        raise InputError(message, Place(cursor.document.file))
    return _in_order(given, firsts, seconds, latches, outputs)


def _in_order(
    given: int, firsts: Ints, seconds: Ints, latches: list[_Line], outputs: list[_Line]
) -> Circuit:
    """Gates that are numbered straight after the `given` signals, and read only earlier ones."""
    builder = CircuitBuilder([""] * given)
    image = list(range(2 * given + 2))  # the literal here of each literal in the file
    for first, second in zip(firsts.tolist(), seconds.tolist(), strict=True):
        literal = builder.all_of((image[first], image[second]))
        image += literal, literal ^ 1
    results = [line.numbers[0] for line in outputs] + [line.numbers[1] for line in latches]
    return builder.finish({str(index): image[literal] for index, literal in enumerate(results)})


def _deltas(cursor: _Cursor, data: bytes) -> Ints:
    """Two numbers for each gate, in groups of seven bits; a byte under 128 is a number's last."""
    count = 2 * cursor.counts["a"]
    codes = np.frombuffer(data, np.uint8)[cursor.offset :][: count * _LONGEST_NUMBER]
    ends = np.flatnonzero(codes < 128)[:count] + 1
    lengths = np.diff(ends, prepend=0)
    if len(ends) < count or lengths.max(initial=0) > _LONGEST_NUMBER:
        message = f"the file is cut short or damaged within its {count // 2:,} gates"
        raise InputError(message, Place(cursor.document.file, cursor.document.line(cursor.offset)))
    deltas = np.zeros(count, np.int64)
    for place in range(_LONGEST_NUMBER):
        longer = np.flatnonzero(lengths > place)
        groups = codes[ends[longer] - lengths[longer] + place] & 127
        deltas[longer] |= groups.astype(np.int64) << (7 * place)
    cursor.offset += int(lengths.sum())
    return deltas


def _symbols(cursor: _Cursor) -> dict[str, list[str]]:
    """By section, the name of each entry."""
    document, seen = cursor.document, set()
    names = {key: [f"{key}{index}" for index in range(cursor.counts[key])] for key in "ilobcjf"}
    while match := _SYMBOL.match(document.text, cursor.offset):
        key, index, name = match[1], int(match[2]), match[3].encode("latin-1").strip()
        if index >= cursor.counts[key]:
            message = f"the header declares only {cursor.counts[key]} {_SECTIONS[key]}"
            raise document.error(message, match.start(1))
        if (key, index) in seen:
            raise document.error(f"{key}{index} is named twice", match.start(1))
        if cursor.binary and match.end() == len(document.text):
            raise document.error("the file is cut short within this name", match.start(3))
        seen.add((key, index))
        if name:
            names[key][index] = name.decode(errors="replace")
        cursor.offset = match.end()
    if not _COMMENT_OR_END.match(document.text, cursor.offset):
        rest = document.text[cursor.offset :].lstrip()
        message = f"unexpected {quoted(rest[:20])}; after the header's gates come symbols or c"
        raise document.error(message, len(document.text) - len(rest))
    return names


def _named(cursor: _Cursor, circuit: Circuit, lines: list[_Line], shown: Shown) -> Circuit:
    names = _symbols(cursor)
    ports = [
        name if len(group) == 1 else f"{name}[{place}]"
        for key, groups in shown.items()
        for name, group in zip(names[key], groups, strict=True)
        for place in range(len(group))
    ]
    inputs = distinct(names["i"] + names["l"])
    resets = (line.numbers[2] if line.numbers[2] < 2 else None for line in lines)
    latches = tuple(map(Latch, inputs[len(names["i"]) :], resets))
    nexts = [latch.next for latch in latches]
    outputs = distinct(ports, reserved=nexts)
    if inputs + outputs != names["i"] + names["l"] + ports:
        _log.warning("%s: ports that share a name have been numbered", cursor.document.file)
    return replace(circuit, inputs=tuple(inputs), outputs=(*outputs, *nexts), latches=latches)
