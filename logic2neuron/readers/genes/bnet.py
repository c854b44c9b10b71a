"""Gene networks in the `.bnet` format of BoolNet and PyBoolNet."""

import logging
from dataclasses import replace
from typing import Any

from lark import Token

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import printable
from logic2neuron.readers.grammar import Grammar, Refusal, Tokens, offset_of
from logic2neuron.readers.netlist import Netlist
from logic2neuron.readers.operations import Apply, Expression, gate
from logic2neuron.readers.text import Document, quoted

_CONSTANTS = {"0": gate("false"), "false": gate("false"), "1": gate("true"), "true": gate("true")}
_HEADERS = {("targets", "factors"), ("targets", "functions")}
# For a number n: the fewest operands that must be true, and the fewest that are too many.
_COUNTS = {"sumgt": (1, None), "sumlt": (None, 0), "sumis": (0, 1)}
_MOST_NAMED = 8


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
    def rule(self, parts: list[Any]) -> tuple[Token, Expression]:
        gene, rule, *share = parts
        if share and share[0].lower() not in ("probabilities", "1", "1.0"):
            raise Refusal("probabilistic networks are not read; give each gene one rule", share[0])
        return gene, _value(rule)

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


def parse(document: Document) -> Circuit:
    netlist = Netlist(document)
    for gene, rule in _GRAMMAR.parse(document, explain=_explain, text=document.text + "\n"):
        if isinstance(rule, str) and (gene.lower(), rule.lower()) in _HEADERS:
            continue
        if gene.lower() in _CONSTANTS or not gene.strip("0123456789."):
            raise document.error(f"{quoted(gene)} is a value, and names no gene", offset_of(gene))
        _add_gene(netlist, str(gene), rule, offset_of(gene))
    if not netlist.latches:
        raise document.error("there is no rule; is the file cut short?", document.end)
    read = dict.fromkeys(name for names in netlist.reads.values() for name in names)
    if unruled := [name for name in read if name not in netlist.offsets]:
        names = printable(", ".join(unruled[:_MOST_NAMED])) + ", ..." * (len(unruled) > _MOST_NAMED)
        logging.getLogger(__name__).warning(
            "%s: these have no rule, and keep their value: %s", document.file, names
        )
    for name in unruled:
        _add_gene(netlist, name, name, 0)
    circuit = netlist.resolve()
    return replace(circuit, latches=tuple(replace(gene, tau=1.0) for gene in circuit.latches))


def _add_gene(netlist: Netlist, gene: str, rule: Expression, offset: int) -> None:
    netlist.add_latch(gene, f"next {gene}", 0, offset)
    netlist.assign(f"next {gene}", rule, offset)
