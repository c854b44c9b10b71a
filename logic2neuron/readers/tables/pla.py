"""Espresso's PLA format, of every .type."""

import logging
import re

import numpy as np
from lark import Token

from logic2neuron.core.arrays import Bits, Ints
from logic2neuron.core.circuit import FALSE, Circuit
from logic2neuron.readers.grammar import Grammar, Tokens, offset_of
from logic2neuron.readers.names import distinct
from logic2neuron.readers.tables.cubes import FREE, OFF, ON, SILENT, Cubes, marks_of
from logic2neuron.readers.text import Document

_GRAMMAR = Grammar(
    "pla",
    Tokens(),
    "expected .i, .o, .p, .ilb, .ob, .type (f, r, fd, fr, dr, fdr or esop), cubes or .e; "
    "multiple-valued and symbolic tables are not read",
)
_MEANINGS = {"0": OFF, "1": ON, "4": ON, "~": SILENT, "3": SILENT} | dict.fromkeys("-2xX", FREE)
_SETS = {"f": ON, "d": FREE, "r": OFF}
_log = logging.getLogger(__name__)


def parse(document: Document) -> Circuit:
    tokens: list[Token] = _GRAMMAR.parse(document)
    keywords = _keywords(document, tokens)
    inputs = _count(document, keywords, ".i", "inputs")
    outputs = _count(document, keywords, ".o", "outputs")
    if not outputs:
        raise document.error("a PLA needs an output", offset_of(keywords[".o"]))
    table, offsets = _table(document, [t for t in tokens if t.type == "CUBES"], inputs, outputs)
    if ".p" in keywords and len(table) < (promised := _count(document, keywords, ".p", "cubes")):
        message = (
            f"the file is cut short: .p promises {promised:,} cubes, and there are {len(table):,}"
        )
        raise document.error(message, document.end)
    kind = keywords[".type"].split()[1].lower() if ".type" in keywords else "fd"
    given = [_SETS[letter] for letter in ("f" if "sop" in kind else kind)]
    cubes = Cubes(
        _labels(document, keywords.get(".ilb"), "x", inputs),
        _labels(document, keywords.get(".ob") or keywords.get(".olb"), "z", outputs),
        table[:, :inputs],
        np.where(np.isin(table[:, inputs:], given), table[:, inputs:], np.uint8(SILENT)),
    )
    if kind in ("fr", "fdr") and (
        found := cubes.contradiction(lambda row: document.line(int(offsets[row])))
    ):
        raise document.error(found[0], int(offsets[found[1]]))
    # With no cubes, a short header can declare millions of outputs, which are all alike.
    constant = None if len(table) else _function(cubes, 0, kind)
    functions = {
        name: constant or _function(cubes, index, kind) for index, name in enumerate(cubes.outputs)
    }
    return cubes.builder.finish(
        {name: value for name, (value, _) in functions.items()},
        dont_cares={name: free for name, (_, free) in functions.items()},
    )


def _keywords(document: Document, tokens: list[Token]) -> dict[str, Token]:
    keywords: dict[str, Token] = {}
    for token in tokens:
        if token.type in ("COUNT", "LABELS", "TYPE"):
            word = token.split(maxsplit=1)[0].lower()
            if keywords.setdefault(word, token) is not token:
                raise document.error(f"{word} is given twice", offset_of(token))
        elif token.type == "TITLE" and re.fullmatch(r"[-01~]+[ \t|]+[-01~]+\s*", token):
            raise document.error("a cube must come after .i and .o", offset_of(token))
    return keywords


def _count(document: Document, keywords: dict[str, Token], word: str, what: str) -> int:
    if word not in keywords:
        raise document.error(f"the number of {what} is missing; give it as {word} N", 0)
    return document.count(keywords[word].split()[1], what, offset_of(keywords[word]))


def _labels(document: Document, token: Token | None, letter: str, count: int) -> list[str]:
    names = re.sub(r"\\[ \t]*\n", " ", token).split()[1:] if token else []
    if token and (len(names) > count or len(set(names)) < len(names)):
        raise document.error(f"expected {count} different names", offset_of(token))
    if token and len(names) < count:
        _log.warning(
            "%s names only %d of %d columns", document.place(offset_of(token)), len(names), count
        )
    digits = len(str(count - 1))
    return distinct(names + [f"{letter}{index:0{digits}}" for index in range(len(names), count)])


def _table(document: Document, blocks: list[Token], inputs: int, outputs: int) -> tuple[Bits, Ints]:
    """The cubes' marks, and the offset of each cube. One may wrap, but must end with a line."""
    width = inputs + outputs
    codes = np.frombuffer("".join(f"{block}\n" for block in blocks).encode(), np.uint8)
    places = np.flatnonzero((codes > ord(" ")) & (codes != ord("|")))
    firsts = places[::width]
    starts = np.cumsum([0] + [len(block) + 1 for block in blocks])
    owners = np.searchsorted(starts, firsts, side="right") - 1
    offsets = firsts - starts[owners] + np.array(list(map(offset_of, blocks)), np.int64)[owners]
    breaks = np.flatnonzero(codes == ord("\n"))
    lasts = places[width - 1 : -1 : width]
    crowded = np.searchsorted(breaks, lasts) == np.searchsorted(breaks, firsts[1:])
    if crowded.any() or len(places) % width:
        problem = "has another number" if crowded.any() else "is cut short"
        message = f"a cube needs {inputs} + {outputs} symbols, and this one {problem}"
        raise document.error(message, int(offsets[crowded.argmax() if crowded.any() else -1]))
    table = marks_of(codes[places], _MEANINGS).reshape(-1, width)
    if (silent := (table[:, :inputs] == SILENT).any(axis=1)).any():
        raise document.error("an input must be 0, 1 or -", int(offsets[silent.argmax()]))
    return table, offsets


def _function(cubes: Cubes, output: int, kind: str) -> tuple[int, int]:
    """The literals of an output's value and of its don't-cares."""
    builder = cubes.builder
    if "sop" in kind:
        return builder.parity(cubes.products(cubes.marks[:, output] == ON)), FALSE
    free = cubes.union(output, FREE)
    if "f" not in kind:
        return cubes.union(output, OFF, FREE) ^ 1, free
    if "r" in kind:
        free = builder.any_of([free, cubes.union(output, ON, OFF) ^ 1])
    return cubes.union(output, ON), free
