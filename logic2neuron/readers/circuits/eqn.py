"""ABC's equation format."""

from typing import Any

from lark import Token

from logic2neuron.core.circuit import Circuit
from logic2neuron.readers.grammar import Grammar, Tokens, offset_of
from logic2neuron.readers.netlist import Netlist
from logic2neuron.readers.operations import Expression, gate
from logic2neuron.readers.text import Document

_CONSTANTS = {"0": gate("false"), "1": gate("true")}


def _joined(name: str, operands: list[Expression]) -> Expression:
    return gate(name, *operands) if len(operands) > 1 else operands[0]


class _Rules(Tokens):
    def ports(self, parts: list[Token]) -> tuple[Token, list[Token]]:
        return parts[0], parts[1:]

    def equation(self, parts: list[Any]) -> tuple[Token, Expression]:
        return parts[0], parts[1]

    def any_of(self, operands: list[Expression]) -> Expression:
        return _joined("or", operands)

    def odd(self, operands: list[Expression]) -> Expression:
        return _joined("xor", operands)

    def all_of(self, operands: list[Expression]) -> Expression:
        return _joined("and", operands)

    def negation(self, operands: list[Expression]) -> Expression:
        return gate("not", *operands)

    def name(self, parts: list[Token]) -> Expression:
        return _CONSTANTS.get(parts[0].value) or str(parts[0])


_GRAMMAR = Grammar("eqn", _Rules(), "an equation looks like y = a * !b + c; with its semicolon")


def parse(document: Document) -> Circuit:
    netlist = Netlist(document)
    for head, body in _GRAMMAR.parse(document):
        for token in body if head.type == "ORDER" else [head]:
            if token.value in _CONSTANTS:
                raise document.error("0 and 1 are constants, and name no net", offset_of(token))
            if head.type != "ORDER":
                netlist.assign(token.value, body, offset_of(token))
            elif head.upper() == "INORDER":
                netlist.add_input(token.value, offset_of(token))
            else:
                netlist.add_output(token.value, offset_of(token))
    if not netlist.outputs:
        raise document.error("no OUTORDER names an output; is the file cut short?", document.end)
    return netlist.resolve(spare_unread=True)
