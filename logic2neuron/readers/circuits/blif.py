"""BLIF: covers, latches, hierarchies and external don't-cares."""

import logging
import re

from lark import Token

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit
from logic2neuron.readers.circuits.clocks import check_clocks
from logic2neuron.readers.circuits.hierarchy import (
    Clock,
    Instance,
    Module,
    choose_top,
    expand,
    expanded_sizes,
)
from logic2neuron.readers.grammar import Grammar, Tokens, offset_of
from logic2neuron.readers.operations import GATES, Operation, wire
from logic2neuron.readers.text import Document, quoted
from logic2neuron.readers.unknowns import unknown

_GRAMMAR = Grammar(
    "blif",
    Tokens(),
    "expected .model, .inputs, .outputs, .names with rows of 0, 1 and -, .latch, .subckt or .end",
)
_NOT_READ = re.compile(r"#[^\n]*|\\[ \t]*(?:#[^\n]*)?\n")
_LATCH = re.compile(r"(\S+) (\S+)(?: (fe|re|ah|al|as) (\S+))?(?: ([0-3]))?")
_EDGES = {None: "rising", "re": "rising", "fe": "falling"}
_UNMAP = (
    "add its .model to the file, or write plain .names "
    "(`unmap` in ABC, `synth; async2sync; dffunmap` in Yosys)"
)
# Yosys's own cells of one bit, each with its input pins.
_CELLS = {
    spelling: (GATES[name], "A" if name in ("buf", "not") else "AB")
    for name in ("buf", "not", "and", "nand", "or", "nor", "xor", "xnor")
    for spelling in (f"${name}", f"$_{name.upper()}_")
} | dict.fromkeys(["$mux", "$_MUX_"], (GATES["ite"], "SBA"))
_FLIP_FLOPS = {"$_DFF_P_": "rising", "$_DFF_N_": "falling"}


def parse(document: Document, top: str | None = None) -> Circuit:
    blanked = _NOT_READ.sub(lambda match: " " * len(match[0]), document.text)
    reader = _Reader(document)
    for token in _GRAMMAR.parse(document, text=blanked):
        reader.take(token)
    return reader.finish(top)


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.modules: dict[str, Module] = {}
        self.current: Module | None = None
        self.exdcs: dict[str, Module] = {}
        self.black_boxes: dict[str, int] = {}  # each with its offset
        self.covers: dict[tuple[int, str], Operation] = {}

    def take(self, token: Token) -> None:
        offset = offset_of(token)
        line, _, rows = token.partition("\n")
        fields = line.split()[1:]
        if token.type == "SEARCH":
            message = (
                ".search names a second file, which is not read; append its models to this one"
            )
            raise self.document.error(message, offset)
        if token.type == "MODEL" or not self.modules:
            self._open(fields[0] if token.type == "MODEL" and fields else "circuit", offset)
        if (module := self.current) is None:
            raise self.document.error("this stands after .end, outside any .model", offset)
        match token.type, fields:
            case "NAMES", ["$undef"] if not rows.strip():
                module.drive("$undef", unknown, (), offset)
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
            case "CLOCK", _:
                module.global_clocks.update(fields)
            case "BLACKBOX", _:
                self.black_boxes[module.name] = offset
            case "EXDC", _:
                self._open_exdc(module, offset)
            case "END", _:
                self.current = None
            case "NAMES" | "SUBCKT" | "CONN", _:
                raise self.document.error(
                    f"{line.split()[0]} has the wrong number of names", offset
                )

    def finish(self, asked: str | None) -> Circuit:
        document = self.document
        if self.current or not self.modules:
            message = "there is no .end, so the file may be cut short; if it is whole, add .end"
            raise document.error(message, document.end)
        for module in self.modules.values():
            module.instances = [
                part
                for part in module.instances
                if part.module in self.modules or not _add_cell(module, part)
            ]
        top = choose_top(self.modules, asked, customary=next(iter(self.modules)))
        sizes = expanded_sizes(top, self.modules, _UNMAP)
        for name in sizes:
            if name in self.black_boxes:
                message = f"{quoted(name)} is a .blackbox, so its logic is not in the file"
                raise document.error(message, self.black_boxes[name])
            if name in self.exdcs and name != top.name:
                logging.getLogger(__name__).warning(
                    "%s: the .exdc of the inner model %s frees no output of the top one",
                    document.file,
                    quoted(name),
                )
        expand(top, self.modules, sizes[top.name])
        if not top.outputs and not top.latches:
            raise document.error(f"the model {quoted(top.name)} has no output", document.end)
        if top.name in self.exdcs:
            _add_dont_cares(top, self.exdcs[top.name])
        circuit = top.resolve(spare_unread=True)
        check_clocks(top, circuit)
        return circuit

    def _open(self, name: str, offset: int) -> None:
        if name in self.modules:
            raise self.document.error(f"the model {quoted(name)} is defined twice", offset)
        self.current = self.modules[name] = Module(self.document, name)

    def _open_exdc(self, module: Module, offset: int) -> None:
        if module is not self.modules[module.name]:
            raise self.document.error("a model may have only one .exdc", offset)
        self.current = self.exdcs[module.name] = Module(self.document, module.name)

    def _latch(self, module: Module, fields: list[str], offset: int) -> None:
        match = _LATCH.fullmatch(" ".join(fields))
        if match is None:
            message = "expected .latch INPUT OUTPUT [TYPE CLOCK] [0, 1, 2 or 3]"
            raise self.document.error(message, offset)
        following, net, kind, clock, initial = match.groups()
        if kind not in _EDGES:
            raise self.document.error(
                f"the latch type {quoted(kind)} follows a level or no clock, and only re and fe, "
                "which tick on an edge, are read; `async2sync` in Yosys converts it",
                self.document.find(kind, offset),
            )
        module.add_latch(net, following, {"0": 0, "1": 1}.get(initial), offset)
        module.clocks[net] = Clock("" if clock in (None, "NIL") else clock, _EDGES[kind])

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


def _add_cell(module: Module, cell: Instance) -> bool:
    """Add `cell` as a gate or a latch, if it is one of Yosys's."""
    pins = cell.pins
    if cell.module in _FLIP_FLOPS and set(pins) == set("CDQ"):
        module.add_latch(pins["Q"], pins["D"], None, cell.offset)
        module.clocks[pins["Q"]] = Clock(pins["C"], _FLIP_FLOPS[cell.module])
        return True
    operation, inputs = _CELLS.get(cell.module, (None, ""))
    if operation and set(pins) == {*inputs, "Y"}:
        module.drive(pins["Y"], operation, [pins[pin] for pin in inputs], cell.offset)
        return True
    return False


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
