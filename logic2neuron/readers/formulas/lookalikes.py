"""Names that may be something else: the dot of A.B, the v of p v q, and the constants T and F."""

from collections.abc import Collection, Iterator

from lark import Token

from logic2neuron.readers.formulas.products import SIGNALS, letters_of, without_bars
from logic2neuron.readers.formulas.spelling import (
    MayBeProduct,
    brief,
    in_quotes,
    name_of,
    part_of,
    touch,
)
from logic2neuron.readers.grammar import Refusal
from logic2neuron.readers.text import quoted

_VALUES = {"NAME", "QUOTED", "NUMBER", "TRUE", "FALSE"}
ENDS_OPERAND = _VALUES | {"PRIME", "_CLOSE", "_CLOSE_SUM"}
STARTS_OPERAND = _VALUES | {"NOT", "BAR", "_OPEN", "_OPEN_SUM", "FUNCTION", "COUNTING"}
# Each constant's token and digit, and the letters beside which it is one variable of a series.
_CONSTANTS = {"T": ("TRUE", "1", {"S", "U"}), "F": ("FALSE", "0", {"E", "G"})}


def read_dots(
    token: Token, introduced: Collection[str], has_and: bool, textbook: bool
) -> Iterator[Token]:
    """A.B is a product, and door.open beside an & is a name."""
    parts = token.split(".")
    plain = (without_bars(part) for part in parts if name_of(part) not in introduced)
    wordy = any(
        len(letters_of(part)) > 2 and not part.isupper() and part.lower() not in SIGNALS
        for part in plain
    )
    if wordy and has_and:
        yield part_of(token, "QUOTED", in_quotes(token))
        return
    if (wordy or has_and) and not textbook:
        raise MayBeProduct(
            f"{quoted(token)} may be a product or one name; "
            f"write {brief(' & '.join(parts))} or {brief(in_quotes(token))}",
            token,
        )
    shift = 0
    for part in parts:
        if shift:
            yield part_of(token, "TIMES", ".", shift - 1)
        yield part_of(token, "NAME", part, shift)
        shift += len(part) + 1


def read_vees(tokens: list[Token], vee: str, names: Collection[str]) -> None:
    """Turn each v that stands apart between two operands into OR."""
    operators: list[int] = []
    for index in range(1, len(tokens) - 1):
        before, token, after = tokens[index - 1 : index + 2]
        if token.type != "NAME" or token != vee or index - 1 in operators[-1:]:
            continue
        between = before.type in ENDS_OPERAND and after.type in STARTS_OPERAND
        apart = not touch(before, token) and not touch(token, after)
        if between and (apart or (before.type, after.type) == ("_CLOSE", "_OPEN")):
            operators.append(index)
    if not operators:
        return
    uses = sum(token.type == "NAME" and token == vee for token in tokens)
    in_series = {"u", "w"} <= {name.lower() for name in names}
    first = tokens[operators[0]]
    if uses > len(operators) or in_series or any(t.type in ("OR", "PLUS") for t in tokens):
        message = f"this {vee!r} may mean or, or be a variable; write | or & {vee} &"
        raise Refusal(message, first)
    for caret in (token for token in tokens if token.type == "XOR" and token == "^"):
        message = f"beside {vee!r} for or, '^' may mean and or exclusive or; write & or xor"
        raise Refusal(message, caret)
    for index in operators:
        tokens[index] = part_of(tokens[index], "OR", vee)


def read_constants(tokens: list[Token], inputs: set[str], declared: bool) -> None:
    """Among p and q, T and F are constants. Where they may be variables too, ask."""
    others = inputs - _CONSTANTS.keys()
    propositional = all(len(letters_of(name)) == 1 and name[0].islower() for name in others)
    kinds = {token.type for token in tokens}
    if kinds & {"NEXT", "_OPEN_SUM"}:
        return
    for index, token in enumerate(tokens):
        if token.type != "NAME" or token not in _CONSTANTS or token not in inputs:
            continue
        kind, digit, series = _CONSTANTS[token]
        if propositional and not declared:
            tokens[index] = part_of(token, kind, token)
        elif not declared and not series & others:
            raise Refusal(
                f"{quoted(token)} may be the constant {kind.lower()} or an input; "
                f"write {digit} for the constant, or {in_quotes(token)} for the input",
                token,
            )
