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
_PHASE = re.compile(r"^[ \t]*#\.phase(?!\S)(.*)", re.MULTILINE)
_CUBE_LINE = r"[ \t|xX]*[-0-4~][-0-4~|xX \t]*(?:#.*)?$"
_MORE_TABLE = re.compile(
    rf"^(?:{_CUBE_LINE}|[ \t]*\.(?!e(?:nd)?\b)[a-z])", re.MULTILINE | re.IGNORECASE
)
_log = logging.getLogger(__name__)


def parse(document: Document) -> Circuit:
    tokens: list[Token] = _GRAMMAR.parse(document)
    keywords = _keywords(document, tokens)
    inputs = _count(document, keywords, ".i", "inputs")
    outputs = _count(document, keywords, ".o", "outputs")
    if not outputs:
        raise document.error("a PLA needs an output", offset_of(keywords[".o"]))
    table, offsets = _table(document, [t for t in tokens if t.type == "CUBES"], inputs, outputs)
    promised = _count(document, keywords, ".p", "cubes") if ".p" in keywords else len(table)
    counts = f".p promises {promised:,} cubes, and there are {len(table):,}"
    if len(table) < promised:
        raise document.error(f"the file is cut short: {counts}", document.end)
    if len(table) > promised:
        _log.warning("%s: %s; all are read", document.file, counts)
    kind = keywords[".type"].split()[1].lower() if ".type" in keywords else "fd"
    if "sop" in kind and (free := (table[:, inputs:] == FREE).any(axis=1)).any():
        raise document.error("an output of .type esop cannot be -", int(offsets[free.argmax()]))
    given = [_SETS[letter] for letter in ("f" if "sop" in kind else kind)]
    cubes = Cubes(
        _labels(document, keywords.get(".ilb"), "x", inputs),
        _labels(document, keywords.get(".ob"), "z", outputs),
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
    negated = {cubes.outputs[index] for index in _complemented(document, outputs)}
    return cubes.builder.finish(
        {name: value ^ (name in negated) for name, (value, _) in functions.items()},
        dont_cares={name: free for name, (_, free) in functions.items()},
    )


def _complemented(document: Document, outputs: int) -> list[int]:
    """The outputs whose complement the cubes describe, which Espresso records in a comment."""
    if (match := _PHASE.search(document.text)) is None:
        return []
    phases = "".join(match[1].split())
    if _PHASE.search(document.text, match.end()) or len(phases) != outputs or phases.strip("01"):
        message = f"expected one #.phase line, with a 0 or a 1 for each of {outputs} output(s)"
        raise document.error(message, match.start())
    if "0" in phases:
        _log.info("%s: the cubes give the complement where #.phase has a 0", document.file)
    return [index for index, phase in enumerate(phases) if phase == "0"]


def _keywords(document: Document, tokens: list[Token]) -> dict[str, Token]:
    keywords: dict[str, Token] = {}
    for token in tokens:
        if token.type in ("COUNT", "LABELS", "TYPE"):
            word = token.split(maxsplit=1)[0].lower().replace(".olb", ".ob")
            if keywords.setdefault(word, token) is not token:
                raise document.error(f"{word} is given twice", offset_of(token))
        elif token.type == "TITLE" and re.match(_CUBE_LINE, token) and token.strip("- \t"):
            raise document.error("a cube must come after .i and .o", offset_of(token))
        elif token.type == "END" and (more := _MORE_TABLE.search(token)):
            message = "the table goes on after .e; remove that .e, or split the file"
            raise document.error(message, offset_of(token) + more.start())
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
    only_for_outputs = np.isin(codes[places].reshape(-1, width)[:, :inputs], list(b"~34"))
    if (wrong := only_for_outputs.any(axis=1)).any():
        raise document.error("an input must be 0, 1 or -", int(offsets[wrong.argmax()]))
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
