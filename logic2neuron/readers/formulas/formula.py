"""The formula language."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial

from lark import Token

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError, printable
from logic2neuron.readers.formulas.rules import FormulaRules
from logic2neuron.readers.formulas.spelling import MayBeProduct
from logic2neuron.readers.formulas.statements import netlist_of
from logic2neuron.readers.formulas.tokens import prepare
from logic2neuron.readers.grammar import Grammar, offset_of
from logic2neuron.readers.netlist import Netlist
from logic2neuron.readers.text import Document, quoted

_GRAMMAR = Grammar("logic", FormulaRules(), "a formula looks like y = a & (b | ~c)", lexer="basic")
_LONGEST_READING_SHOWN = 100
_SUMS = "sums are compared in square brackets, as in [a + b >= 2]"
_BARS = r"a bar stands over one letter; for a longer one write ~(A + B) or \overline{A + B}"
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
    "-": 'for not write ~, and put a name such as "a-b" in quotes',
    "/": 'for not write ~, and put a name such as "r/w" in quotes',
    "?": "a choice is written s ? a : b, in brackets beside -> or <->",
    '"': "a quoted name is not empty, and ends on its line",
    **dict.fromkeys("\u0304\u0305¯‾", _BARS),
    "\ufffd": "save the file as UTF-8",
}


def parse(document: Document, textbook: bool = False) -> Circuit:
    return parse_netlist(document, textbook).resolve()


def parse_netlist(document: Document, textbook: bool = False) -> Netlist:
    document = Document(unicodedata.normalize("NFC", document.text), document.file)
    starts: list[int] = []

    def rewrite(stream: Iterable[Token]) -> list[Token]:
        try:
            tokens = prepare(stream, textbook)
        except MayBeProduct as doubt:
            advice = "" if textbook else _textbook_advice(document)
            raise document.error(f"{doubt}{advice}", doubt.offset) from None
        before = ["_END", *(token.type for token in tokens)]
        pairs = zip(before, tokens, strict=False)
        starts.extend(offset_of(token) for kind, token in pairs if kind == "_END" != token.type)
        return tokens

    statements = _GRAMMAR.parse(document, rewrite, partial(_hint, document))
    return netlist_of(document, list(zip(statements, starts, strict=True)))


def _textbook_advice(document: Document) -> str:
    """The flag is tried before it is advised."""
    try:
        reading = printable("; ".join(parse(document, textbook=True).reading))
    except InputError:
        return ""
    if len(reading) > _LONGEST_READING_SHOWN:
        reading = f"{reading[:_LONGEST_READING_SHOWN]}..."
    return f". With --textbook it is read as {reading}"


def _hint(document: Document, culprit: str, offset: int) -> str | None:
    for start in (max(offset - 1, 0), offset):
        for symbol, hint in _HINTS.items():
            reaches = start + len(symbol) > offset and (culprit or symbol != '"')
            if reaches and document.text.startswith(symbol, start):
                return f"unexpected {quoted(symbol)}; {hint}"
    if culprit in ("", "\n", ";") and re.search(r"[^\w\s)\]]", document.text[offset - 1 : offset]):
        return "an operand is missing here; to run on over lines, put the formula in brackets"
    return None
