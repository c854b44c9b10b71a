"""DIMACS CNF: one output, true where every clause is."""

import logging
import re
from typing import NamedTuple

import numpy as np
from lark import Token
from numpy.typing import NDArray

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, TRUE, Circuit, Kind, translate
from logic2neuron.readers import limits
from logic2neuron.readers.grammar import Grammar, Refusal, Rules, offset_of
from logic2neuron.readers.text import Document

_STRAY_SIGN = re.compile(r"[-+](?:(?![1-9])|(?<=[0-9].))")
_COMMENT = re.compile(r"[cC][^\n]*")
_VARIABLE = re.compile(r"[-+]?0*[1-9][0-9]*")
_TOO_LARGE = limits.MOST_PORTS + 1


class _Block(NamedTuple):
    """A run of the text, which need not start or end with a clause."""

    literals: NDArray[np.int32]
    closings: NDArray[np.int32]  # for each 0, how many of the literals stand before it
    start: int
    end: int
    is_xor: bool = False  # then it is one whole clause


class _Rules(Rules):
    def start(self, parts: list[Token | _Block]) -> list[Token | _Block]:
        return parts

    def CLAUSES(self, token: Token) -> _Block:
        text = _without_comments(token)
        if stray := _STRAY_SIGN.search(text):
            place = Token("", "", offset_of(token) + stray.start())
            raise Refusal("a sign must start a variable's number, as in -3", place)
        numbers = np.fromstring(text, np.int64, sep=" ").clip(-_TOO_LARGE, _TOO_LARGE)
        signed, zeros = numbers[numbers != 0].astype(np.int32), np.flatnonzero(numbers == 0)
        closings, start = (zeros - np.arange(len(zeros))).astype(np.int32), offset_of(token)
        return _Block(2 * abs(signed) + (signed < 0), closings, start, start + len(text.rstrip()))

    def XOR(self, token: Token) -> _Block:
        return self.CLAUSES(token.update(value=f" {token[1:]}"))._replace(is_xor=True)


_GRAMMAR = Grammar(
    "dimacs", _Rules(), "expected one 'p cnf VARIABLES CLAUSES' line, then clauses like 1 -2 0"
)


def parse(document: Document) -> Circuit:
    parts: list[Token | _Block] = _GRAMMAR.parse(document)
    blocks = [part for part in parts if isinstance(part, _Block)]
    header = next((p for p in parts[:1] if isinstance(p, Token) and p.type == "HEADER"), None)
    if not header and not blocks:
        raise document.error("there is no 'p cnf' line and no clause here", document.end)
    most = limits.MOST_PORTS
    if header:
        most = document.count(header.split()[2], "variables", offset_of(header))
    largest, count, ends = 0, 0, [np.zeros(1, np.int32)]
    closed, clauses, xors = 0, 0, []  # the literals in closed clauses, and how many those are
    for block in blocks:
        if block.is_xor:
            if closed < count:
                raise document.error("the clause before this one has no closing 0", block.start)
            xors.append(clauses)
        largest = max(largest, int(block.literals.max(initial=0)) >> 1)
        if largest > most:
            text = _without_comments(document.text[block.start : block.end])
            culprit = list(_VARIABLE.finditer(text))[np.argmax(block.literals >> 1 > most)]
            message = f"this variable is beyond the {'header' if header else 'reader'}'s {most:,}"
            raise document.error(message, block.start + culprit.start())
        ends.append(count + block.closings)
        closed = int(ends[-1].max(initial=closed))
        count, clauses = count + len(block.literals), clauses + len(block.closings)
    if closed < count:
        _check_open_clause(document, header, clauses + 1, blocks[-1].end)
        ends.append(np.array([count], np.int32))
    bounds = np.concatenate(ends)
    if header:
        _check_count(document, header, len(bounds) - 1)
    literals = np.concatenate([np.empty(0, np.int32), *(block.literals for block in blocks)])
    circuit = _circuit(most if header else largest, literals, np.diff(bounds), xors)
    if not xors:
        return circuit
    builder = CircuitBuilder(circuit.inputs)  # which takes negations and repeats out of XORs
    image = builder.include(circuit, builder.input_literals)
    return builder.finish_like(circuit, translate(circuit.output_literals.tolist(), image))


def _without_comments(text: str) -> str:
    """Blanks take their place, so that offsets hold."""
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), text)


def _check_open_clause(document: Document, header: Token | None, found: int, end: int) -> None:
    """It counts as whole if its line ends, and it is the last one that the header promises."""
    if not header or _promised(document, header) != found or "\n" not in document.text[end:]:
        raise document.error("the last clause has no closing 0; is the file cut short?", end)
    logging.getLogger(__name__).warning("%s: the last clause has no closing 0", document.file)


def _promised(document: Document, header: Token) -> int:
    return document.count(header.split()[3], "clauses", offset_of(header), limits.MOST_BYTES)


def _check_count(document: Document, header: Token, found: int) -> None:
    promised = _promised(document, header)
    counts = f"the header promises {promised:,} clauses, and there are {found:,}"
    if found < promised:
        raise document.error(f"the file is cut short: {counts}", document.end)
    if found > promised:
        logging.getLogger(__name__).warning("%s: %s; all are read", document.file, counts)


def _circuit(
    variables: int, literals: NDArray[np.int32], sizes: NDArray[np.int32], xors: list[int]
) -> Circuit:
    """An OR or an XOR for each clause of two or more literals, and an AND of all the clauses."""
    wide = sizes > 1
    in_gate = np.repeat(wide, sizes)
    clauses = np.full(len(sizes), FALSE, np.int32)
    clauses[wide] = 2 * (variables + 1 + np.arange(np.count_nonzero(wide), dtype=np.int32))
    clauses[sizes == 1] = literals[~in_gate]
    kinds = np.full(len(sizes), Kind.OR, np.uint8)
    kinds[xors] = Kind.XOR
    literals, sizes, kinds = literals[in_gate], sizes[wide], kinds[wide]
    if len(clauses) > 1 and clauses.all():
        output = 2 * (variables + 1 + len(sizes))
        literals, sizes = np.append(literals, clauses), np.append(sizes, np.int32(len(clauses)))
        kinds = np.append(kinds, np.uint8(Kind.AND))
    else:
        output = int(clauses.min()) if len(clauses) else TRUE
    return Circuit(
        inputs=tuple(f"x{number}" for number in range(1, variables + 1)),
        outputs=("out",),
        kinds=kinds,
        starts=np.cumsum(np.append(np.int32(0), sizes), dtype=np.int64),
        literals=literals.astype(np.int64),
        output_literals=np.array([output], np.int64),
        dont_cares=np.array([FALSE], np.int64),
    )
