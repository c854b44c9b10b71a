"""The syntax tree of structural Verilog."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from lark import Token

from logic2neuron.readers import limits
from logic2neuron.readers.grammar import Refusal, Rules, offset_of
from logic2neuron.readers.text import quoted

_BITS_PER_DIGIT = {"b": 1, "o": 3, "h": 4}
_UNSIZED_BITS = 32

type Range = tuple[int, int]  # left and right, as written


@dataclass(eq=False, slots=True)
class Term:
    """An expression. `kind` is an operator, or net, number, join, repeat or choice."""

    kind: str
    offset: int
    parts: list[Term] = field(default_factory=list)
    text: str = ""  # a net's name, or a number's bits from the lowest up
    numbers: tuple[int, ...] = ()  # a select's indices, a repeat's count or a number's width
    width: int = 0  # filled in once the declarations are known


class Declaration(NamedTuple):
    name: str
    words: list[str]  # such as input and wire
    span: Range | None
    offset: int


class Assignment(NamedTuple):
    target: Term
    value: Term


class Use(NamedTuple):
    """An instance of a primitive or a module. Pins are keyed by name or by position."""

    kind: str
    is_primitive: bool
    label: str
    pins: list[tuple[str | int, Term | None]]
    offset: int


class Definition(NamedTuple):
    name: str
    ports: list[str]
    declarations: list[Declaration]
    statements: list[Assignment | Use]
    offset: int


def _name(token: Token) -> str:
    return str(token).removeprefix("\\")


def _index(token: Token) -> int:
    if len(token) > limits.MOST_DIGITS:
        raise Refusal(f"an index has at most {limits.MOST_DIGITS} digits", token)
    return int(token)


def _number(token: Token) -> tuple[str, int]:
    """Its written bits from the lowest up, and its width."""
    size, _, written = re.sub(r"[\s_]", "", token.lower()).rpartition("'")
    base, digits = (written[0], written[1:]) if "'" in token else ("d", written)
    if len(size) > limits.MOST_DIGITS or not 0 < int(size or 1) <= limits.MOST_VECTOR_BITS:
        raise Refusal(f"a number has 1 to {limits.MOST_VECTOR_BITS:,} bits", token)
    try:
        if base == "d":
            bits = "x" if digits in ("x", "z", "?") else f"{int(digits):b}"
        else:
            step = _BITS_PER_DIGIT[base]
            bits = "".join(
                "x" * step if digit in "xz?" else f"{int(digit, 1 << step):0{step}b}"
                for digit in digits
            )
    except ValueError:
        raise Refusal(f"{quoted(token)} is not a number in its base", token) from None
    width = int(size) if size else max(_UNSIZED_BITS, len(bits))
    return bits[::-1][:width], width


class VerilogRules(Rules):
    def start(self, definitions: list[Definition]) -> list[Definition]:
        return definitions

    def module(self, parts: list[Any]) -> Definition:
        name, ports, *groups = parts
        items = [item for group in groups for item in group]
        declarations = [item for item in ports + items if isinstance(item, Declaration)]
        return Definition(
            _name(name),
            [port.name for port in ports],
            [declaration for declaration in declarations if declaration.words],
            [item for item in items if not isinstance(item, Declaration)],
            offset_of(name),
        )

    def header(self, ports: list[Declaration]) -> list[Declaration]:
        for index in range(1, len(ports)):
            if not ports[index].words:  # as in: input [3:0] a, b
                before = ports[index - 1]
                span = ports[index].span or before.span
                ports[index] = ports[index]._replace(words=before.words, span=span)
        return ports

    def port(self, parts: list[Any]) -> Declaration:
        *words, span, name = parts
        return Declaration(_name(name), [str(w) for w in words if w], span, offset_of(name))

    def declaration(self, parts: list[Any]) -> list[Declaration | Assignment]:
        words = [str(part) for part in parts[:2] if isinstance(part, Token)]
        span, *declared = parts[len(words) :]
        items: list[Declaration | Assignment] = []
        for name, value in declared:
            items.append(Declaration(_name(name), words, span, offset_of(name)))
            if value:
                if words not in (["wire"], ["tri"], ["output", "wire"]):
                    raise Refusal(
                        "only a wire follows the value in its declaration; use assign", name
                    )
                items.append(Assignment(self.net([name]), value))
        return items

    def range(self, parts: list[Token]) -> Range:
        left, right = map(_index, parts)
        if abs(left - right) >= limits.MOST_VECTOR_BITS:
            raise Refusal(f"a vector may have at most {limits.MOST_VECTOR_BITS:,} bits", parts[0])
        return left, right

    def declared(self, parts: list[Any]) -> list[Any]:
        return parts

    assignments = instance = declared

    def assignment(self, parts: list[Term]) -> Assignment:
        return Assignment(*parts)

    def pin(self, parts: list[Any]) -> tuple[str, Term | None]:
        return _name(parts[0]), parts[1]

    def instances(self, parts: list[Any]) -> list[Use]:
        kind, uses = parts[0], []
        for label, *pins in parts[1:]:
            keyed = [pin if isinstance(pin, tuple) else (i, pin) for i, pin in enumerate(pins)]
            named, offset = _name(label or kind), offset_of(kind)
            uses.append(Use(_name(kind), kind.type == "PRIMITIVE", named, keyed, offset))
        return uses

    def choice(self, parts: list[Any]) -> Term:
        return Term("choice", offset_of(parts[1]), [parts[0], *parts[2:]])

    def binary(self, parts: list[Any]) -> Term:
        left, operator, right = parts
        if left.kind == operator and left.kind in ("&", "|", "^") and len(left.parts) > 1:
            left.parts.append(right)  # a & b & c stays one gate
            return cast(Term, left)
        return Term(str(operator), offset_of(operator), [left, right])

    def unary(self, parts: list[Any]) -> Term:
        return Term(str(parts[0]), offset_of(parts[0]), parts[1:])

    def number(self, parts: list[Token]) -> Term:
        bits, width = _number(parts[0])
        return Term("number", offset_of(parts[0]), [], bits, (width,))

    def net(self, parts: list[Token]) -> Term:
        name, *indices = parts
        return Term("net", offset_of(name), [], _name(name), tuple(map(_index, indices)))

    def concatenation(self, parts: list[Term]) -> Term:
        return Term("join", parts[0].offset, parts)

    def replication(self, parts: list[Any]) -> Term:
        bits = _number(parts[0])[0][::-1]
        if "x" in bits or not int(bits, 2):
            raise Refusal("a replication needs a count of 1 or more", parts[0])
        return Term("repeat", offset_of(parts[0]), parts[1:], numbers=(int(bits, 2),))
