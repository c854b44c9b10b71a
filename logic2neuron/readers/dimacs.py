"""DIMACS CNF: one output, true where every clause is."""

import logging
import re

import numpy as np
from lark import Token

from logic2neuron.core.arrays import Ints
from logic2neuron.core.circuit import FALSE, TRUE, Circuit, Kind
from logic2neuron.readers import limits
from logic2neuron.readers.grammar import Grammar, Refusal, Rules, offset_of
from logic2neuron.readers.text import Document

_STRAY_SIGN = re.compile(r"[-+](?:(?![1-9])|(?<=[0-9].))")


class _Rules(Rules):
    def start(self, tokens: list[Token]) -> list[Token]:
        for token in tokens:
            if token.type == "CLAUSES" and (stray := _STRAY_SIGN.search(token)):
                place = Token("", "", offset_of(token) + stray.start())
                raise Refusal("a sign must start a variable's number, as in -3", place)
        return tokens


_GRAMMAR = Grammar(
    "dimacs", _Rules(), "expected one 'p cnf VARIABLES CLAUSES' line, then clauses like 1 -2 0"
)


def parse(document: Document) -> Circuit:
    tokens: list[Token] = _GRAMMAR.parse(document)
    blocks = [token for token in tokens if token.type == "CLAUSES"]
    header = tokens[0] if tokens and tokens[0].type == "HEADER" else None
    if not header and not blocks:
        raise document.error("there is no 'p cnf' line and no clause here", document.end)
    numbers = np.fromstring(blocks[0] if len(blocks) == 1 else " ".join(blocks), np.int64, sep=" ")
    most = limits.MOST_PORTS
    if header:
        most = document.count(header.split()[2], "variables", offset_of(header))
    largest = max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))
    if largest > most:
        beyond = np.flatnonzero((numbers > most) | (numbers < -most))
        message = f"this variable is beyond the {'header' if header else 'reader'}'s {most:,}"
        raise document.error(message, _offset(blocks, int(beyond[0])))
    numbers = numbers.astype(np.int32)  # Half the width is twice the speed from here on.
    if len(numbers) and numbers[-1]:
        end = offset_of(blocks[-1]) + len(blocks[-1].rstrip())
        raise document.error("the last clause has no closing 0; is the file cut short?", end)
    if header:
        _check_count(document, header, int(np.count_nonzero(numbers == 0)))
    return _circuit(most if header else largest, numbers)


def _check_count(document: Document, header: Token, found: int) -> None:
    promised = document.count(header.split()[3], "clauses", offset_of(header), limits.MOST_BYTES)
    counts = f"the header promises {promised:,} clauses, and there are {found:,}"
    if found < promised:
        raise document.error(f"the file is cut short: {counts}", document.end)
    if found > promised:
        logging.getLogger(__name__).warning("%s: %s; all are read", document.file, counts)


def _offset(blocks: list[Token], index: int) -> int:
    """Where the number with this index stands."""
    for block in blocks:
        digits = np.frombuffer(f" {block}".encode(), np.uint8) > ord(" ")
        starts = np.flatnonzero(digits[1:] & ~digits[:-1])
        if index < len(starts):
            break
        index -= len(starts)
    return offset_of(block) + int(starts[index])


def _circuit(variables: int, numbers: Ints) -> Circuit:
    """An OR for each clause of two or more literals, and an AND of all the clauses."""
    is_literal = numbers != 0
    sizes = np.diff(np.flatnonzero(~is_literal), prepend=-1) - 1
    signed = numbers[is_literal]
    literals = np.abs(signed)
    literals <<= 1
    literals |= signed < 0
    wide = sizes > 1
    in_gate = np.repeat(wide, sizes)
    clauses = np.full(len(sizes), FALSE, np.int64)
    clauses[wide] = 2 * (variables + 1 + np.arange(np.count_nonzero(wide)))
    clauses[sizes == 1] = literals[~in_gate]
    literals, sizes = literals[in_gate], sizes[wide]
    kinds = np.full(len(sizes), Kind.OR, np.uint8)
    if len(clauses) > 1 and clauses.all():
        output = 2 * (variables + 1 + len(sizes))
        literals, sizes = np.append(literals, clauses), np.append(sizes, len(clauses))
        kinds = np.append(kinds, np.uint8(Kind.AND))
    else:
        output = int(clauses.min()) if len(clauses) else TRUE
    return Circuit(
        inputs=tuple(f"x{number}" for number in range(1, variables + 1)),
        outputs=("out",),
        kinds=kinds,
        starts=np.append(0, np.cumsum(sizes)),
        literals=literals.astype(np.int64, copy=False),
        output_literals=np.array([output], np.int64),
        dont_cares=np.array([FALSE], np.int64),
    )
