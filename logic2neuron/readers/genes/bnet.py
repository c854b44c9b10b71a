"""Gene networks in the `.bnet` format of BoolNet and PyBoolNet."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lark import Token

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import printable
from logic2neuron.readers.grammar import Grammar, Refusal, Tokens, offset_of
from logic2neuron.readers.netlist import Netlist, suggestion
from logic2neuron.readers.operations import Apply, Expression, gate
from logic2neuron.readers.text import Document, quoted

_CONSTANTS = {"0": gate("false"), "false": gate("false"), "1": gate("true"), "true": gate("true")}
_HEADER = re.compile(
    r"(target|gene|node|variable)s?,(factor|function|rule|formula|expression)s?", re.IGNORECASE
)
_CERTAIN = re.compile(r"1(\.0*)?")
# For a number n: the fewest operands that must be true, and the fewest that are too many.
_COUNTS = {"sumgt": (1, None), "sumlt": (None, 0), "sumis": (0, 1)}
_MOST_NAMED, _MOST_COMPARED = 8, 50


def _between(least: int | None, excess: int | None, operands: list[Expression]) -> Expression:
    def count(builder: CircuitBuilder, literals: list[int]) -> int:
        too_many = builder.at_least(len(literals) + 1 if excess is None else excess, literals)
        return builder.all_of([builder.at_least(least or 0, literals), too_many ^ 1])

    return Apply(count, operands)


def _value(part: Token | Expression) -> Expression:
    """Names stay tokens until it is known that they are no count's number."""
    if not isinstance(part, Token):
        return part
    if part.lower() in _CONSTANTS:
        return _CONSTANTS[part.lower()]
    if not part.strip("0123456789."):
        raise Refusal(
            f"a gene is 0 or 1, not {quoted(part)}; multi-valued rules are not read", part
        )
    return str(part)


class _Rules(Tokens):
    def rule(self, parts: list[Any]) -> tuple[Token, Expression, Token | None]:
        gene, rule, *share = parts
        return gene, _value(rule), share[0] if share else None

    def any_of(self, parts: list[Any]) -> Any:
        return gate("or", *map(_value, parts)) if len(parts) > 1 else parts[0]

    def all_of(self, parts: list[Any]) -> Any:
        return gate("and", *map(_value, parts)) if len(parts) > 1 else parts[0]

    def negation(self, parts: list[Any]) -> Expression:
        return gate("not", _value(parts[0]))

    def name(self, parts: list[Token]) -> Token:
        return parts[0]

    def call(self, parts: list[Any]) -> Expression:
        name, *arguments = parts
        if name.lower() in _COUNTS:
            last = arguments.pop()
            if not (isinstance(last, Token) and last.isdecimal() and len(last) < 10):
                raise Refusal(f"the last argument of {name.lower()} must be a whole number", name)
            least, excess = (None if n is None else n + int(last) for n in _COUNTS[name.lower()])
        else:
            bounds = {"all": len(arguments), "any": 1, "maj": len(arguments) // 2 + 1}
            if name.lower() not in bounds:
                known = ", ".join([*bounds, *_COUNTS])
                raise Refusal(f"unknown function {quoted(name)}; there are {known}", name)
            least, excess = bounds[name.lower()], None
        return _between(least, excess, list(map(_value, arguments)))


_GRAMMAR = Grammar("bnet", _Rules(), "a line holds a gene, a comma and its rule: c, a & !b | c")


def _explain(culprit: str, offset: int) -> str | None:
    delayed = culprit.startswith("[")
    return "time delays are not read; add a gene for each step of the delay" if delayed else None


def likely_slips(inputs: Sequence[str], genes: Sequence[str]) -> tuple[str, ...]:
    """A question about each of the first few `inputs` that is spelt much like one of `genes`."""
    hints = ((name, suggestion(name, genes)) for name in inputs[:_MOST_COMPARED])
    return tuple(f"{quoted(name)} has no rule{hint}" for name, hint in hints if hint)


def parse(document: Document) -> Circuit:
    netlist = Netlist(document)
    lines = _GRAMMAR.parse(document, explain=_explain, text=document.text + "\n")
    genes = dict.fromkeys(str(gene) for gene, _, _ in lines)
    for number, (gene, rule, share) in enumerate(lines):
        offset = offset_of(gene)
        if isinstance(rule, str) and rule not in genes and _HEADER.fullmatch(f"{gene},{rule}"):
            if number:
                raise document.error("a header must come before every rule", offset)
            continue
        if share and not _CERTAIN.fullmatch(share):
            raise document.error(_third_column(share), offset_of(share))
        if gene.lower() in _CONSTANTS or not gene.strip("0123456789."):
            raise document.error(f"{quoted(gene)} is a value, and names no gene", offset)
        netlist.add_latch(str(gene), f"next {gene}", 0, offset)
        netlist.assign(f"next {gene}", rule, offset)
    if not netlist.latches:
        raise document.error("there is no rule; is the file cut short?", document.end)
    _add_inputs(netlist)
    circuit = netlist.resolve()
    return replace(circuit, latches=tuple(replace(gene, tau=1.0) for gene in circuit.latches))


def _third_column(cell: Token) -> str:
    if cell.strip("0123456789."):
        return f"{quoted(cell)} stands after the rule; join regulators with & or |"
    return "probabilistic networks are not read; give each gene one rule"


def _add_inputs(netlist: Netlist) -> None:
    """In this format, a name that has no rule is an input."""
    read = dict.fromkeys(name for names in netlist.reads.values() for name in names)
    inputs = [name for name in read if name not in netlist.offsets]
    if not inputs:
        return
    names = printable(", ".join(inputs[:_MOST_NAMED])) + ", ..." * (len(inputs) > _MOST_NAMED)
    slips = likely_slips(inputs, [gene.name for gene in netlist.latches])
    for note in f"these have no rule, and are inputs: {names}", *slips:
        logging.getLogger(__name__).warning("%s: %s", netlist.document.file, note)
    for name in inputs:
        netlist.add_input(name, 0)
