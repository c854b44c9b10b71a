"""What each rule of the formula grammar means, and how it is echoed."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

from lark import Token

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.readers.formulas.row_lists import RowList, row_list
from logic2neuron.readers.formulas.spelling import name_of, shown
from logic2neuron.readers.grammar import Refusal, Rules
from logic2neuron.readers.operations import GATES, Apply, Expression, Operation, gate
from logic2neuron.readers.text import quoted

_MOST_DIGITS = 100
_SYNONYMS = {"PLUS": "or", "TIMES": "and"}
_SYMBOLS = {"and": "&", "or": "|", "xor": "^", "implies": "->", "iff": "<->"}
_RELATIONS = {"atleast": ">=", "atmost": "<=", "exactly": "==", "≥": ">=", "≤": "<=", "=": "=="}
_ARITIES = {"implies": 2, "iff": 2, "ite": 3}


def all_equal(builder: CircuitBuilder, operands: list[int]) -> int:
    return builder.any_of([builder.all_of(operands), builder.any_of(operands) ^ 1])


_OPERATIONS: dict[str, Operation] = GATES | {
    "equivalent": all_equal,
    "iff": GATES["xnor"],
    "maj": lambda builder, operands: builder.at_least(len(operands) // 2 + 1, operands),
}


class Statement(NamedTuple):
    """`kind` is inputs, outputs, next, init or definition."""

    kind: str
    name: str = ""
    ports: Sequence[Token] = ()  # those that are declared, or the arguments in F(A, B) = ...
    formula: Expression | RowList = gate("false")
    free: RowList | None = None


def bracketed(formula: Expression) -> str:
    """The formula with brackets around every operator but the outermost."""
    pieces, pending = [], [formula]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            pieces.append(shown(part))
            continue
        pending.append(part.spelling[-1])
        for operand, text in zip(part.operands[::-1], part.spelling[-2::-1], strict=True):
            pending += operand, text
    return "".join(pieces[1:-1] if pieces[0] == "(" else pieces)


def _word(token: Token) -> str:
    if token.type in ("FUNCTION", "COUNTING"):
        return token.lower()
    return _SYNONYMS.get(token.type, token.type.lower())


def _infix(word: str, operands: list[Expression]) -> Apply:
    between = [f" {_SYMBOLS.get(word, word)} "] * (len(operands) - 1)
    return Apply(_OPERATIONS[word], operands, ["(", *between, ")"])


def _prefix(opening: str, operation: Operation, operands: list[Expression]) -> Apply:
    return Apply(operation, operands, [opening, *[", "] * (len(operands) - 1), ")"])


def _number(token: Token) -> Fraction:
    if len(token) > _MOST_DIGITS:
        raise Refusal(f"a number may have at most {_MOST_DIGITS} digits", token)
    return Fraction(str(token))


def _comparison(weights: list[Fraction], relation: str, limit: Fraction) -> Operation:
    scale = lcm(limit.denominator, *(weight.denominator for weight in weights))
    integers, bound = [int(weight * scale) for weight in weights], int(limit * scale)

    def compare(builder: CircuitBuilder, operands: list[int]) -> int:
        def reaches(least: int) -> int:
            return builder.at_least(least, operands, integers)

        if relation == "==":
            return builder.all_of([reaches(bound), reaches(bound + 1) ^ 1])
        return reaches(bound + (relation in (">", "<="))) ^ (relation in ("<", "<="))

    return compare


def _ambiguous(operands: list[Expression], operators: list[Token], first: int) -> Refusal:
    texts = (bracketed(Apply(GATES["buf"], [part], ["", ""])) for part in operands[first:][:3])
    a, b, c = (text if len(text) <= 30 else "..." for text in texts)
    one, two = operators[first : first + 2]
    return Refusal(
        "tools disagree on how this chain groups; "
        f"write ({a} {one} {b}) {two} {c} or {a} {one} ({b} {two} {c})",
        two,
    )


class FormulaRules(Rules):
    def start(self, statements: list[Statement]) -> list[Statement]:
        return statements

    def declaration(self, parts: list[Token]) -> Statement:
        return Statement(_word(parts[0]), ports=parts[1:])

    def definition(self, parts: list[Any]) -> Statement:
        head, formula, free = parts
        name, arguments = head or ("", ())
        if isinstance(formula, Token):
            formula = row_list(formula)
        return Statement("definition", name, arguments, formula, free and row_list(free))

    def head(self, parts: list[Token]) -> tuple[str, list[Token]]:
        return name_of(parts[0]), parts[1:-1]

    def state(self, parts: list[Any]) -> Statement:
        return Statement(_word(parts[0]), name_of(parts[1]), formula=parts[3])

    def choice(self, parts: list[Expression]) -> Apply:
        return _prefix("ite(", GATES["ite"], parts)

    def chain(self, parts: list[Any]) -> Expression:
        operands: list[Expression] = parts[::2]
        words = [_word(operator) for operator in parts[1::2]]
        for index, word in enumerate(words):
            if word in ("iff", "nand", "nor") and len(words) > 1:
                raise _ambiguous(operands, parts[1::2], max(index - 1, 0))
        if words[0] == "implies":
            while len(operands) > 1:
                operands[-2:] = [_infix("implies", operands[-2:])]
            return operands[0]
        if "xnor" not in words:
            return _infix(words[0], operands)
        result = operands[0]
        for word, operand in zip(words, operands[1:], strict=True):
            result = _infix(word, [result, operand])
        return result

    def negation(self, parts: list[Any]) -> Apply:
        return Apply(GATES["not"], parts[1:], ["~", ""])

    def primed(self, parts: list[Any]) -> Apply:
        return self.negation(parts[::-1])

    def name(self, parts: list[Token]) -> str:
        return name_of(parts[0])

    def stray_subscript(self, parts: list[Any]) -> Apply:
        raise Refusal("only a name can have a subscript", parts[1])

    def constant(self, parts: list[Token]) -> Apply:
        (token,) = parts
        if token.type == "NUMBER" and token not in ("0", "1"):
            raise Refusal(
                f"{quoted(token)} is neither 0 nor 1; names start with a letter, "
                "and weights go in square brackets, as in [2*a + b >= 2]",
                token,
            )
        value = token.type == "TRUE" or token == "1"
        return Apply(GATES["true" if value else "false"], (), [str(int(value))])

    def call(self, parts: list[Any]) -> Apply:
        token, *operands = parts
        word, count = _word(token), len(operands)
        if count != _ARITIES.get(word, max(count, 2)):
            wanted = _ARITIES.get(word, "2 or more")
            raise Refusal(f"{word} takes {wanted} arguments, not {count}", token)
        if word == "maj" and count % 2 == 0:
            advice = f"write atleast({count // 2}, ...) or atleast({count // 2 + 1}, ...)"
            raise Refusal(f"a majority of {count} can tie; {advice}", token)
        return _prefix(f"{word}(", _OPERATIONS[word], operands)

    def counting(self, parts: list[Any]) -> Apply:
        token, count, *operands = parts
        weights = [Fraction(1)] * len(operands)
        operation = _comparison(weights, _RELATIONS[_word(token)], _number(count))
        return _prefix(f"{_word(token)}({count}, ", operation, operands)

    def term(self, parts: list[Any]) -> tuple[Fraction, str, Expression]:
        if len(parts) == 1:
            return Fraction(1), "", parts[0]
        return _number(parts[0]), f"{parts[0]}*", parts[-1]

    def weighted(self, parts: list[Any]) -> Apply:
        *terms, token, minus, number = parts
        weights, spelling = [], []
        operands: list[Expression] = []
        for sign, (weight, text, operand) in zip(terms[::2], terms[1::2], strict=True):
            negative = sign is not None and sign.type == "MINUS"
            lead = (" + ", " - ") if operands else ("[", "[-")
            weights.append(-weight if negative else weight)
            operands.append(operand)
            spelling.append(lead[negative] + text)
        relation = _RELATIONS.get(token, str(token))
        limit = -_number(number) if minus else _number(number)
        spelling.append(f" {relation} {'-' if minus else ''}{number}]")
        return Apply(_comparison(weights, relation, limit), operands, spelling)
