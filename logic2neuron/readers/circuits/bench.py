"""ISCAS BENCH, with the look-up tables and constants that ABC adds."""

import logging

from lark import Token

from logic2neuron.core.circuit import Circuit
from logic2neuron.readers.grammar import Grammar, Tokens, offset_of
from logic2neuron.readers.netlist import Netlist
from logic2neuron.readers.operations import GATES, Operation, look_up
from logic2neuron.readers.text import Document, quoted

_GRAMMAR = Grammar("bench", Tokens(), "expected INPUT(a), OUTPUT(y) or a gate like y = AND(a, b)")
_MANY_INPUTS = {name: GATES[name] for name in ("and", "nand", "or", "nor", "xor", "xnor")}
_ONE_INPUT = {"not": GATES["not"], "inv": GATES["not"], "buf": GATES["buf"], "buff": GATES["buf"]}
_CONSTANTS = {"gnd": GATES["false"], "vdd": GATES["true"]}
_FLIP_FLOPS = {"dff": None, "dff0": 0, "dff1": 1}  # each with its initial value
_MOST_TABLE_INPUTS = 16
_log = logging.getLogger(__name__)


def parse(document: Document) -> Circuit:
    netlist = Netlist(document)
    for token in _GRAMMAR.parse(document):
        head, _, arguments = "".join(token.split()).partition("(")
        if token.type == "GATE":
            _gate(netlist, token, head, arguments[:-1].split(",") if arguments else [])
        elif head.lower() == "input":
            netlist.add_input(arguments[:-1], offset_of(token))
        elif arguments[:-1] in netlist.outputs:
            _log.warning("%s lists the output %s twice", document.file, quoted(arguments[:-1]))
        else:
            netlist.add_output(arguments[:-1], offset_of(token))
    if not netlist.outputs and not netlist.latches:
        raise document.error("there is no OUTPUT; is the file cut short?", document.end)
    if GATES["ite"] in netlist.operations.values():
        _log.warning("%s: MUX(s, a, b) is read as ABC reads it: a if s is 1, else b", document.file)
    return netlist.resolve(spare_unread=True)


def _gate(netlist: Netlist, token: Token, head: str, operands: list[str]) -> None:
    net, _, written = head.partition("=")
    kind, offset = written.lower(), offset_of(token)
    if kind == "dffrse" and operands[1:] == ["gnd"] * 4:  # ABC's spelling of a plain flip-flop
        kind, operands = "dff", operands[:1]
    if kind in _FLIP_FLOPS and len(operands) == 1:
        netlist.add_latch(net, operands[0], _FLIP_FLOPS[kind], offset)
        return
    operation = _operation(kind, len(operands))
    if operation is None:
        raise netlist.document.error(
            f"unknown gate {quoted(written)} with {len(operands)} inputs; BENCH has AND, NAND, "
            "OR, NOR, XOR and XNOR, MUX with three inputs, and NOT, BUFF and DFF with one",
            netlist.document.find(written, offset),
        )
    netlist.drive(net, operation, operands, offset)


def _operation(kind: str, inputs: int) -> Operation | None:
    if not inputs:
        return _CONSTANTS.get(kind)
    if kind in _MANY_INPUTS:
        return _MANY_INPUTS[kind]
    if kind == "mux" and inputs == 3:
        return GATES["ite"]
    digits = kind.removeprefix("lut0x")
    if digits != kind and digits and not digits.strip("0123456789abcdef"):
        table = int(digits, 16)
        if inputs > _MOST_TABLE_INPUTS or table >> max(4, 1 << inputs):
            return None
        return lambda builder, operands: look_up(
            builder, operands[::-1], [table >> row & 1 for row in range(1 << inputs)]
        )
    return _ONE_INPUT.get(kind) if inputs == 1 else None
