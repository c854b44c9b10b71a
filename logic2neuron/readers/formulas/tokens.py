"""Between the formula's lexer and its parser: brackets over lines, and textbook notation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from lark import Token

from logic2neuron.readers.grammar import Refusal
from logic2neuron.readers.text import quoted

_VALUES = {"NAME", "NUMBER", "TRUE", "FALSE"}
_ENDS_OPERAND = _VALUES | {"PRIME", "_CLOSE", "_CLOSE_SUM"}
_STARTS_OPERAND = _VALUES | {"NOT", "_OPEN", "_OPEN_SUM", "FUNCTION", "COUNTING"}
_CLOSES = {"_CLOSE": "_OPEN", "_CLOSE_SUM": "_OPEN_SUM"}
_DECLARATIONS = ("INPUTS", "OUTPUTS")
_LETTER = re.compile(r".[\d_₀-₉]*(?:\[\d+\])*")


def prepare(stream: Iterable[Token], textbook: bool) -> list[Token]:
    """The tokens as the grammar expects them."""
    tokens = list(_join_lines(stream))
    whole = _introduced_names(tokens)
    if textbook:
        tokens = [part for token in tokens for part in _letters(token, whole)]
    tokens = list(_join_operands(tokens, textbook))
    kinds = {token.type for token in tokens}
    if not textbook and "PLUS" in kinds and not kinds & {"AND", "TIMES", "INPUTS", "_OPEN_SUM"}:
        _refuse_products([t for t in tokens if t.type == "NAME" and str(t) not in whole])
    return tokens


def _join_lines(tokens: Iterable[Token]) -> Iterator[Token]:
    opened: list[Token] = []
    for token in tokens:
        if token.type in ("_OPEN", "_OPEN_SUM"):
            opened.append(token)
        elif token.type in _CLOSES and (not opened or opened.pop().type != _CLOSES[token.type]):
            raise Refusal(f"this {quoted(token)} has no opening bracket to match it", token)
        if token != "\n" or not opened:
            yield token
    if opened:
        raise Refusal(f"this {quoted(opened[-1])} is never closed", opened[-1])


def _introduced_names(tokens: list[Token]) -> set[str]:
    """The names that are declared or defined, and so are meant as they are spelled."""
    names, declaring = set(), False
    for token, following in pairwise([*tokens, Token("_END", "")]):
        declaring = token.type in _DECLARATIONS or (declaring and token.type != "_END")
        if token.type == "NAME" and (declaring or following.type == "EQUALS"):
            names.add(str(token))
    return names


def _letters(token: Token, whole: set[str]) -> Iterator[Token]:
    if token.type != "NAME" or str(token) in whole:
        yield token
        return
    for letter in _LETTER.finditer(token):
        yield Token("NAME", letter[0], (token.start_pos or 0) + letter.start())


def _join_operands(tokens: list[Token], textbook: bool) -> Iterator[Token]:
    """Insert the AND between adjacent operands, or refuse them."""
    declaring, sums = False, 0
    for previous, token in pairwise([Token("_END", ""), *tokens]):
        declaring = token.type in _DECLARATIONS or (declaring and token.type != "_END")
        adjacent = previous.type in _ENDS_OPERAND and token.type in _STARTS_OPERAND
        if adjacent and not declaring and not (sums and previous.type == "NUMBER"):
            if not textbook:
                raise _adjacency(previous, token)
            yield Token.new_borrow_pos("AND", "&", token)
        sums += (token.type == "_OPEN_SUM") - (token.type == "_CLOSE_SUM")
        yield token


def _adjacency(previous: Token, token: Token) -> Refusal:
    advice = "write & between them, or pass --textbook to read AB as A & B"
    if previous.type == "NAME" and token.type == "_OPEN" and len(previous) > 1:
        return Refusal(
            f"{quoted(previous)} is not a function such as maj, ite, atleast, atmost or exactly; "
            f"for a product {advice}",
            previous,
        )
    return Refusal(f"no operator joins {quoted(previous)} and {quoted(token)}; {advice}", token)


def _refuse_products(tokens: list[Token]) -> None:
    """In a sum with no AND, a name like AB beside A is most likely a product."""
    spelled = {str(token): _LETTER.findall(token) for token in tokens}
    uses = Counter(letter for letters in spelled.values() for letter in set(letters))
    for token in tokens:
        name, letters = str(token), spelled[str(token)]
        numbered = {len(letter) > 1 for letter in letters}
        if not 1 < len(set(letters)) == len(letters) or len(numbered) > 1:
            continue
        unlike_a_word = len(letters) == 2 or letters == sorted(letters)
        parts = (*letters, "".join(letters[1:]), "".join(letters[:-1]))
        if all(letter in spelled for letter in letters) or (
            unlike_a_word
            and (any(part in spelled for part in parts) or min(map(uses.__getitem__, letters)) > 1)
        ):
            raise Refusal(
                f"{quoted(name)} looks like the product {' & '.join(letters)}; pass --textbook "
                "to read it so, or list it on an inputs line to keep it as one name",
                token,
            )
