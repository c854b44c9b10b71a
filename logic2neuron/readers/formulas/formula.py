"""The formula language."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial

from lark import Token

from logic2neuron.core.circuit import Circuit
from logic2neuron.readers.formulas.rules import FormulaRules, Statement, bracketed
from logic2neuron.readers.formulas.tokens import prepare
from logic2neuron.readers.grammar import Grammar, offset_of
from logic2neuron.readers.names import natural_order
from logic2neuron.readers.netlist import Netlist
from logic2neuron.readers.operations import flatten
from logic2neuron.readers.text import Document, quoted

_GRAMMAR = Grammar("logic", FormulaRules(), "a formula looks like y = a & (b | ~c)", lexer="basic")
_SUMS = "sums are compared in square brackets, as in [a + b >= 2]"
_HINTS = {
    "<=": f"for 'a if b' write b -> a, and for equivalence <->; {_SUMS}",
    "<<": "for 'a if b' write b -> a",
    "<-": "for 'a if b' write b -> a",
    ">>": "for implication write ->",
    ">=": _SUMS,
    "==": f"for equivalence write <->; {_SUMS}",
    "!=": "for exclusive or write ^",
    "=": "only a name can be defined; for equivalence write <->",
    ">": _SUMS,
    "<": _SUMS,
    "-": "for not write ~",
    "/\\": "for and write &",
    "\\/": "for or write |",
    "/": "for not write ~",
    ".": "for and write &",
    "\ufffd": "save the file as UTF-8",
}


def parse(document: Document, textbook: bool = False) -> Circuit:
    return parse_netlist(document, textbook).resolve()


def parse_netlist(document: Document, textbook: bool = False) -> Netlist:
    document = Document(unicodedata.normalize("NFC", document.text), document.file)
    starts: list[int] = []

    def rewrite(stream: Iterable[Token]) -> list[Token]:
        tokens = prepare(stream, textbook)
        before = ["_END", *(token.type for token in tokens)]
        pairs = zip(before, tokens, strict=False)
        starts.extend(offset_of(token) for kind, token in pairs if kind == "_END" != token.type)
        return tokens

    statements = _GRAMMAR.parse(document, rewrite, partial(_hint, document))
    return _netlist(document, list(zip(statements, starts, strict=True)))


def _hint(document: Document, culprit: str, offset: int) -> str | None:
    for start in (max(offset - 1, 0), offset):
        for symbol, hint in _HINTS.items():
            if document.text.startswith(symbol, start) and start + len(symbol) > offset:
                return f"unexpected {quoted(symbol)}; {hint}"
    if culprit in ("", "\n", ";") and re.search(r"[^\w\s)\]]", document.text[offset - 1 : offset]):
        return "an operand is missing here; to run on over lines, put the formula in brackets"
    return None


def _netlist(document: Document, statements: list[tuple[Statement, int]]) -> Netlist:
    netlist = Netlist(document)
    initial = _initial_values(document, statements)
    results: list[tuple[str, int, str]] = []
    for (kind, names, formula), offset in statements:
        if kind in ("inputs", "outputs"):
            for token in names:
                declare = netlist.add_input if kind == "inputs" else netlist.add_output
                declare(str(token), offset_of(token))
            continue
        name = net = str(names[0]) if names else "out"
        netlist.reading.append(
            f"{kind + ' ' if kind in ('next', 'init') else ''}{name} = {bracketed(formula)}"
        )
        if kind == "init":
            continue
        operation, operands = flatten(formula)
        if kind == "next":
            netlist.add_latch(name, f"next {name}", initial.get(name, 0), offset)
            netlist.drive(f"next {name}", operation, operands, offset)
        else:
            if kind == "bare":
                net = _unnamed(document, results, operands, offset)
            netlist.drive(net, operation, operands, offset)
        results.append((name, offset, net))
    if not results and not netlist.outputs:
        raise document.error("there is no formula here; write one such as a & b", document.end)
    if not netlist.inputs:
        read = {name for operands in netlist.reads.values() for name in operands}
        for name in natural_order(read - netlist.offsets.keys()):
            netlist.add_input(name, 0)
    if not netlist.outputs:
        for result in results:
            netlist.add_output(*result)
    return netlist


def _unnamed(
    document: Document, results: list[tuple[str, int, str]], operands: list[str], offset: int
) -> str:
    """The net of a formula without a name, which must differ from an input called out."""
    if any(name == "out" for name, _, _ in results):
        message = "there is already a result called out; name this one, as in y = a & b"
        raise document.error(message, offset)
    return "the formula" if "out" in operands else "out"


def _initial_values(document: Document, statements: list[tuple[Statement, int]]) -> dict[str, int]:
    latches = {str(names[0]) for (kind, names, _), _ in statements if kind == "next"}
    values: dict[str, int] = {}
    for (kind, names, formula), offset in statements:
        if kind != "init":
            continue
        name, value = str(names[0]), bracketed(formula)
        if name not in latches:
            raise document.error(f"{quoted(name)} holds no state; add next {name} = ...", offset)
        if name in values or value not in ("0", "1"):
            raise document.error(f"{quoted(name)} needs one initial value, 0 or 1", offset)
        values[name] = int(value)
    return values
