"""The statements of a `.model` file, and its expressions as trees."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any, NamedTuple

from lark import Token, v_args

from logic2neuron.core.errors import InputError
from logic2neuron.readers.grammar import Grammar, Refusal, Rules, offset_of
from logic2neuron.readers.text import Document, quoted

BUILT_IN_NAMES = ("t", "pi")
_DEEPEST = 200
_SPELLINGS = {"**": "^", "−": "-"}
_BINDING = {"<": 0, "<=": 0, ">": 0, ">=": 0, "+": 1, "-": 1, "*": 2, "/": 2, "@": 2, "^": 4}
_NEGATION, _ATOM = 3, 5
_NOWHERE = Document("", "<model>")


@dataclass(frozen=True, eq=False)
class Node:
    """An operator or function over `operands`, or else a "number" or a "name" with its `value`."""

    operation: str
    operands: tuple[Node, ...] = ()
    value: Any = None
    offset: int = 0
    document: Document = _NOWHERE
    depth: int = 0

    def error(self, message: str) -> InputError:
        return self.document.error(message, self.offset)

    def over(self, operation: str, *operands: Node, value: Any = None) -> Node:
        """A new node, whose errors point here."""
        return Node(operation, operands, value, self.offset, self.document)

    def names(self) -> Iterator[Node]:
        if self.operation == "name" and self.value not in BUILT_IN_NAMES:
            yield self
        for operand in self.operands:
            yield from operand.names()

    def scoped(self, prefix: str = "", document: Document | None = None) -> Node:
        """This tree with `prefix` before each of the model's own names."""
        own = self.operation == "name" and self.value not in BUILT_IN_NAMES
        return replace(
            self,
            operands=tuple([operand.scoped(prefix, document) for operand in self.operands]),
            value=prefix + self.value if own else self.value,
            document=document or self.document,
        )

    def text(self, timed: frozenset[str] = frozenset(), binding: int = 0) -> str:
        """As it would be typed, with [t] after the `timed` names."""
        operation, parts, own = self.operation, self.operands, _ATOM
        if operation == "number":
            text = repr(self.value).removesuffix(".0")
        elif operation == "name":
            text = self.value + "[t]" * (self.value in timed)
        elif operation in _BINDING:
            own = _BINDING[operation]
            left = parts[0].text(timed, own + (own == 0 or operation == "^"))
            text = f"{left} {operation} {parts[1].text(timed, own + 1)}".replace(" ^ ", "^")
        elif operation == "-x":
            own, text = _NEGATION, "-" + parts[0].text(timed, _NEGATION)
        elif operation == "x'":
            text = parts[0].text(timed, _ATOM) + "'"
        elif operation == "x[]":
            text = f"{parts[0].text(timed, _ATOM)}[{parts[1].text()}]"
        else:
            listed = ", ".join([part.text(timed) for part in parts])
            text = f"[{listed}]" if operation == "[]" else f"{self.value}({listed})"
        return f"({text})" if own < binding else text


class Statement(NamedTuple):
    kind: str  # a keyword, a notation, "about" or "definition"
    subject: Node  # the name that it is about
    nodes: tuple[Node, ...] = ()  # its expression, then any sizes; an include's names and values
    label: str = ""  # a unit, a description's text or an include's prefix


def _node(operation: str, token: Token, *operands: Node, value: Any = None) -> Node:
    depth = 1 + max((operand.depth for operand in operands), default=0)
    if depth > _DEEPEST:
        message = f"this is more than {_DEEPEST} operations deep; give a part of it a name"
        raise Refusal(message, token)
    return Node(operation, operands, value, offset_of(token), depth=depth)


def _name(token: Token, text: str | None = None) -> Node:
    return _node("name", token, value=str(token) if text is None else text)


def _at(node: Node) -> Token:
    return Token("NAME", "", node.offset)


@v_args(inline=True)
class _Rules(Rules):
    def start(self, *statements: Statement) -> tuple[Statement, ...]:
        return statements

    def about(self, token: Token) -> Statement:
        key, _, text = token.partition(":")
        return Statement("about", _name(token, key.strip().lower()), label=text.strip())

    def until(self, token: Token, value: Node) -> Statement:
        return Statement("about", _name(token, "until"), (value,))

    def declaration(
        self, kind: Token, name: Token, sizes: tuple[Node, ...], value: Node, unit: Token | None
    ) -> Statement:
        return Statement(kind.lower(), _name(name), (value, *sizes), (unit or "")[1:].strip())

    def definition(self, name: Token, value: Node, unit: Token | None) -> Statement:
        return Statement("definition", _name(name), (value,), (unit or "")[1:].strip())

    def sizes(self, *sizes: Node) -> tuple[Node, ...]:
        return sizes

    def include(self, token: Token, alias: Token | None, *settings: tuple[Node, Node]) -> Statement:
        target = _name(token, token.split(None, 1)[1].strip('"'))
        nodes = tuple(node for setting in settings for node in setting)
        return Statement("include", target, nodes, f"{alias}." if alias else "")

    def setting(self, name: Token, value: Node) -> tuple[Node, Node]:
        return _name(name), value

    def differential(self, factor: Token | None, derivative: Token, rate: Node) -> Statement:
        state = _name(derivative, derivative[1:].partition("/")[0].strip())
        rate = _node("/", factor, rate, _name(factor)) if factor else rate
        return Statement("differential", state, (rate,))

    def difference(self, name: Token, value: Node) -> Statement:
        return Statement("difference", _name(name), (value,))

    def update(self, name: Token, value: Node) -> Statement:
        return Statement("update", _name(name), (value,))

    def binary(self, left: Node, sign: Token, right: Node) -> Node:
        return _node(_SPELLINGS.get(sign, str(sign)), sign, left, right)

    def negative(self, sign: Token, operand: Node) -> Node:
        return _node("-x", sign, operand)

    def positive(self, _: Token, operand: Node) -> Node:
        return operand

    def transposed(self, operand: Node, prime: Token) -> Node:
        return _node("x'", prime, operand)

    def element(self, array: Node, index: Node) -> Node:
        is_now = (array.operation, index.operation, index.value) == ("name", "name", "t")
        return array if is_now else _node("x[]", _at(index), array, index)

    def number(self, token: Token) -> Node:
        if not isfinite(float(token)):
            raise Refusal(f"{quoted(token)} is too large a number", token)
        return _node("number", token, value=float(token))

    def name(self, token: Token) -> Node:
        return _name(token)

    def call(self, function: Token, *operands: Node) -> Node:
        return _node("f()", function, *operands, value=str(function))

    def array(self, *elements: Node) -> Node:
        return _node("[]", _at(elements[0]), *elements)


_GRAMMAR = Grammar(
    "model",
    _Rules(),
    "lines read like 'parameter tau = 2 : ms', 'state x = 0' or 'dx/dt = -2 * x / tau'",
)


def statements(document: Document) -> Iterator[Statement]:
    for kind, subject, nodes, label in _GRAMMAR.parse(document):
        placed = tuple(node.scoped(document=document) for node in nodes)
        yield Statement(kind, subject.scoped(document=document), placed, label)
