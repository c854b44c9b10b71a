"""BLIF: covers, latches, hierarchies and external don't-cares."""

import logging
import re
from itertools import chain

from lark import Token

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit
from logic2neuron.readers.circuits.hierarchy import Instance, Module, expand, expanded_sizes
from logic2neuron.readers.grammar import Grammar, Tokens, offset_of
from logic2neuron.readers.operations import Operation, wire
from logic2neuron.readers.text import Document, quoted

_GRAMMAR = Grammar(
    "blif",
    Tokens(),
    "expected .model, .inputs, .outputs, .names with rows of 0, 1 and -, .latch, .subckt or .end",
)
_NOT_READ = re.compile(r"#[^\n]*|\\[ \t]*(?:#[^\n]*)?\n")
_LATCH = re.compile(r"(\S+) (\S+)(?: (fe|re|ah|al|as) \S+)?(?: ([0-3]))?")
_UNMAP = "add its .model to the file, or write plain .names (unmap in ABC, dffunmap in Yosys)"
_log = logging.getLogger(__name__)


def parse(document: Document) -> Circuit:
    blanked = _NOT_READ.sub(lambda match: " " * len(match[0]), document.text)
    reader = _Reader(document)
    for token in _GRAMMAR.parse(document, text=blanked):
        reader.take(token)
    return reader.finish()


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.modules: dict[str, Module] = {}
        self.current: Module | None = None
        self.exdc: Module | None = None  # of the first model
        self.covers: dict[tuple[int, str], Operation] = {}
        self.clocked = False

    def take(self, token: Token) -> None:
        offset = offset_of(token)
        line, _, rows = token.partition("\n")
        fields = line.split()[1:]
        if token.type == "MODEL" or not self.modules:
            self._open(fields[0] if token.type == "MODEL" and fields else "circuit", offset)
        if (module := self.current) is None:
            raise self.document.error("this stands after .end, outside any .model", offset)
        match token.type, fields:
            case "NAMES", [*operands, net]:
                cover = self.covers.get((len(operands), rows))
                cover = cover or self._cover(len(operands), rows, offset + len(line) + 1)
                module.drive(net, cover, operands, offset)
            case "INPUTS", _:
                for net in fields:
                    module.add_input(net, offset)
            case "OUTPUTS", _:
                for net in fields:
                    module.add_output(net, offset)
            case "LATCH", _:
                self._latch(module, fields, offset)
            case "SUBCKT", [name, *pins]:
                module.instances.append(Instance(name, name, self._pins(pins, offset), offset))
            case "CONN", [source, net]:
                module.drive(net, wire, [source], offset)
            case "EXDC", _:
                self._open_exdc(module, offset)
            case "END", _:
                self.current = None
            case "NAMES" | "SUBCKT" | "CONN", _:
                raise self.document.error(f"{line.split()[0]} lacks its names", offset)

    def finish(self) -> Circuit:
        top = next(iter(self.modules.values()), None)
        if top is None or not (top.outputs or top.latches):
            raise self.document.error(
                "there is no output; is the file cut short?", self.document.end
            )
        sizes = expanded_sizes(self.modules, _UNMAP)
        netlist = expand(top, self.modules, sizes[top.name])
        if self.exdc:
            _add_dont_cares(top, self.exdc)
        circuit = netlist.resolve()
        file = self.document.file
        if self.current:
            _log.warning("%s has no .end; make sure that it is not cut short", file)
        if self.clocked:
            _log.warning("%s: latch types and clocks are left aside; all tick together", file)
        if "$undef" in top.reads and "$undef" in chain.from_iterable(top.reads.values()):
            _log.warning("%s uses $undef, Yosys's unknown value, and defines it as 0", file)
        return circuit

    def _open(self, name: str, offset: int) -> None:
        if name in self.modules:
            raise self.document.error(f"the model {quoted(name)} is defined twice", offset)
        self.current = self.modules[name] = Module(self.document, name)

    def _open_exdc(self, module: Module, offset: int) -> None:
        if module is not self.modules[module.name]:
            raise self.document.error("a model may have only one .exdc", offset)
        self.current = Module(self.document, module.name)
        if len(self.modules) == 1:
            self.exdc = self.current
        else:
            _log.warning("%s: an inner model's .exdc is left aside", self.document.file)

    def _latch(self, module: Module, fields: list[str], offset: int) -> None:
        match = _LATCH.fullmatch(" ".join(fields))
        if match is None:
            message = "expected .latch INPUT OUTPUT [TYPE CLOCK] [0, 1, 2 or 3]"
            raise self.document.error(message, offset)
        self.clocked |= bool(match[3])
        module.add_latch(match[2], match[1], {"0": 0, "1": 1}.get(match[4]), offset)

    def _pins(self, fields: list[str], offset: int) -> dict[str, str]:
        pins: dict[str, str] = {}
        for field in fields:
            port, _, net = field.partition("=")
            if not port or not net or port in pins:
                message = f"expected PORT=NET, once for each port, and found {quoted(field)}"
                raise self.document.error(message, self.document.find(field, offset))
            pins[port] = net
        return pins

    def _cover(self, width: int, rows: str, offset: int) -> Operation:
        cubes, value = [], None
        for row in re.finditer(r"\S[^\n]*", rows):
            *cube, result = list("".join(row[0].split()))
            if len(cube) != width or result == "-":
                message = f"expected {width} of 0, 1 or - for the inputs, and then 0 or 1"
                raise self.document.error(message, offset + row.start())
            if value not in (None, result):
                message = "the rows of one .names must all end in 1, or all in 0"
                raise self.document.error(message, offset + row.start())
            cubes.append([(pin, int(mark == "0")) for pin, mark in enumerate(cube) if mark != "-"])
            value = result
        self.covers[width, rows] = _sum_of_products(cubes, inverted=int(value == "0"))
        return self.covers[width, rows]


def _sum_of_products(cubes: list[list[tuple[int, int]]], inverted: int) -> Operation:
    """Each cube lists its pins, with 1 where the pin is negated."""
    if cubes == [[(0, inverted)]]:
        return wire

    def cover(builder: CircuitBuilder, operands: list[int]) -> int:
        terms = [builder.all_of([operands[pin] ^ sign for pin, sign in cube]) for cube in cubes]
        return (terms[0] if len(terms) == 1 else builder.any_of(terms)) ^ inverted

    return cover


def _add_dont_cares(top: Module, exdc: Module) -> None:
    """The .exdc network shares the model's inputs, and has nets of its own otherwise."""
    if extra := [part.offset for part in exdc.instances] + [
        exdc.offsets[latch.name] for latch in exdc.latches
    ]:
        raise top.document.error("an .exdc may hold only .names", extra[0])
    for net, operation in exdc.operations.items():
        operands = [f".exdc {name}" if name in exdc.reads else name for name in exdc.reads[net]]
        top.drive(f".exdc {net}", operation, operands, exdc.offsets[net])
    for port, (_, offset) in exdc.outputs.items():
        if port not in exdc.reads or port not in top.outputs:
            message = f"{quoted(port)} must be an output of the model, with .names in the .exdc"
            raise top.document.error(message, offset)
    top.dont_cares = {port: f".exdc {port}" for port in top.outputs if port in exdc.reads}
