"""How a name is spelled in a formula, and the refusal of what has two readings."""

from lark import Token

from logic2neuron.readers.grammar import Refusal, offset_of


class Quoted(str):
    """A name that was written in quotes, and is echoed so."""


class MayBeProduct(Refusal):
    """A refusal that textbook notation may settle."""


def name_of(text: str) -> str:
    """The name that a token spells. LaTeX's x_{1} is x_1."""
    if text[0] == '"':
        return Quoted(text[1:-1].replace('""', '"'))
    if text[0] == "“":
        return Quoted(text[1:-1])
    return text.replace("{", "").replace("}", "") if "{" in text else str(text)


def in_quotes(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def shown(name: str) -> str:
    return in_quotes(name) if type(name) is Quoted else name


def brief(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:57]}..."


def part_of(token: Token, kind: str, text: str, shift: int = 0) -> Token:
    """A token that stands for a part of `token`, so that errors still point at it."""
    return Token(kind, text, offset_of(token) + shift)


def touch(first: Token, second: Token) -> bool:
    return offset_of(first) + len(first) >= offset_of(second)
